"""What an update found: each page's and file's mark, and the dated table of changes."""

import sqlite3
import time
from collections.abc import Iterable

from netrake.job.database import fact
from netrake.read.differences import Difference

NEW, CHANGED, SAME, GONE = "new", "changed", "same", "gone"
UNCHECKED = "unchecked"  # stored for a record whose page gave no answer; it is shown as no mark at all
OUTDATED = "outdated"  # such a record, once another page has given a newer version of it
MARK = "(SELECT change FROM marks WHERE address = a.id)"  # of a row in `addresses AS a`
NOT_GONE = f"NOT EXISTS (SELECT 1 FROM marks WHERE marks.address = id AND change = '{GONE}')"  # of a row in `addresses`


def rounds(db: sqlite3.Connection) -> int:
    """How many updates the job has begun."""
    return int(fact(db, "round", 0))


def mark(db: sqlite3.Connection, address: int, change: str) -> None:
    db.execute("INSERT OR REPLACE INTO marks VALUES (?, ?)", (address, change))


def mark_of(db: sqlite3.Connection, address: int) -> str | None:
    row = db.execute("SELECT change FROM marks WHERE address = ?", (address,)).fetchone()
    return row[0] if row else None


def log(
    db: sqlite3.Connection, kind: str, url: str, change: str, found: Iterable[Difference] = (), key: str | None = None
) -> None:
    """A row for each field that differs, or one for the whole thing."""
    start = time.time(), kind, url, key, change
    fields: list[tuple[str | None, ...]] = [*found] or [(None, None, None)]
    rows = [(*start, *each) for each in fields]
    db.executemany("INSERT INTO changes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", rows)


def lines(db: sqlite3.Connection, noun: str) -> list[str]:
    """The last update's counts, for the summary."""
    said = []
    for table, name in (("marks", noun), ("tracked", "records")):
        counts = dict(db.execute(f"SELECT change, count(*) FROM {table} WHERE change NOT NULL GROUP BY 1").fetchall())
        if table == "marks":
            sql = """SELECT count(*) FROM (SELECT address FROM pages UNION SELECT address FROM files)
                WHERE address NOT IN (SELECT address FROM marks)"""
            counts[UNCHECKED] = db.execute(sql).fetchone()[0]
        if any(counts.values()):
            each = ", ".join(f"{counts.get(change, 0):,} {change}" for change in (NEW, CHANGED, SAME, GONE))
            unchecked = f", {counts[UNCHECKED]:,} not checked" if counts.get(UNCHECKED) else ""
            said.append(f"Update of {name}: {each}{unchecked}.")
    return said
