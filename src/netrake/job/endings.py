"""How a job's last run ended, and so whether the next one goes on or asks everything again."""

import sqlite3
import time

from netrake.job.database import fact, set_fact

CUT_SHORT = (None, "interrupted", "--max-time")  # after any other ending, the run had asked all that it could
WAITING = ("parked", "needs-you")
LONGEST_WAIT = 12 * 3600  # seconds for which one site may keep the others from an update; less than a nightly job's day


def note_ending(db: sqlite3.Connection, ending: str) -> None:
    set_fact(db, "ended", ending)
    set_fact(db, "waiting", (fact(db, "waiting") or time.time()) if ending in WAITING else None)


def was_cut_short(db: sqlite3.Connection) -> bool:
    return fact(db, "ended") in CUT_SHORT


def is_due_for_update(db: sqlite3.Connection) -> bool:
    """Whether the job's own command would otherwise hand back what it already has."""
    if fact(db, "ended") in WAITING:
        return bool(time.time() - (fact(db, "waiting") or 0) > LONGEST_WAIT)
    return not was_cut_short(db)
