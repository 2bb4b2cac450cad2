"""An update: all that a job was answered is asked for again, and each answer is held against the stored one."""

from pathlib import Path

from netrake.engine.visits.messages import Before, Outcome, Visit
from netrake.fetch.exchange import conditions
from netrake.job import changes, tracking
from netrake.job.addresses import CALL, IS_CALL, SPENT, TWIN, Address, State, landing
from netrake.job.changes import CHANGED, GONE, NEW, SAME
from netrake.job.database import set_fact
from netrake.job.packing import pack_ways
from netrake.job.store import Store, Taken
from netrake.read.differences import Difference, differences
from netrake.reasons import FILTERED
from netrake.scope.traps import COUNTS_OF_PAGES

_MISSING = ("gone", "likely_missing")
_COUNT_PAGES = (*COUNTS_OF_PAGES, "noted ", "nothing ", "root ")  # each page counts once

_IS_SPENT = f"key BETWEEN '{SPENT}' AND '{SPENT}~'"
_IS_UNREACHED = f"state = {State.SKIPPED:d} AND reason = 'unreached'"
_HAS_FILE = "id IN (SELECT address FROM files)"
_IS_ASKED_AGAIN = f"""coalesce(reason, '') NOT IN ('{TWIN}', 'sign_in_form')
    AND (coalesce(reason, '') NOT IN {FILTERED} OR {_HAS_FILE})"""
# A recipe's calls hold cursors, and the files that they or a redirect lead to often have signed addresses. Both expire.
_MAY_EXPIRE = f"""({IS_CALL} OR id NOT IN (SELECT address FROM pages)
    AND (asked NOT NULL OR parent IN (SELECT id FROM addresses WHERE {IS_CALL} OR {_IS_SPENT})))"""
# These are not asked for unless the update comes to them. A file that was listed unasked has only its link to go by.
_IS_FOUND_ANEW = f"({_MAY_EXPIRE} OR id IN (SELECT address FROM files WHERE bytes IS NULL))"
_SPEND = f"UPDATE addresses SET key = '{SPENT}' || id, state = {State.LISTED:d}, reason = NULL"  # it may be a parent


def begin_update(store: Store, key: str | None) -> None:
    """Nothing stored is touched until its new answer has come. Raises UsageError."""
    db = store.db
    tracking.remember(db, key)
    db.execute("DELETE FROM marks WHERE change != ?", (GONE,))
    # A listed local file has no way, and nor has what other flags or an edited list no longer lead to.
    db.execute(
        f"""UPDATE addresses SET state = {State.SKIPPED:d}, reason = 'unreached', detail = NULL, status = NULL,
        target = NULL, ways = ?1 WHERE NOT {_IS_SPENT}
        AND CASE WHEN ways = ?1 THEN state != {State.SKIPPED:d} OR {IS_CALL}
            ELSE {_IS_FOUND_ANEW} AND {_IS_ASKED_AGAIN} END""",
        (pack_ways([]),),
    )
    db.execute(
        f"UPDATE addresses SET state = 0, status = NULL, target = NULL WHERE ways != ? AND {_IS_ASKED_AGAIN}",
        (pack_ways([]),),
    )
    store.recount()
    store.files = store.bytes = 0
    # With robots.txt forgotten, a site that has died since is a failure, and not an outage to wait for.
    for table in ("failures", "robots", "tdm", "pending"):
        db.execute(f"DELETE FROM {table}")
    db.executemany("DELETE FROM tallies WHERE name BETWEEN ?1 AND ?1 || char(1114111)", zip(_COUNT_PAGES))
    db.execute("DELETE FROM facts WHERE name IN ('fed', 'undrawn', 'waiting')")
    set_fact(db, "done", False)
    set_fact(db, "round", changes.rounds(db) + 1)
    set_fact(db, "known", db.execute("SELECT coalesce(max(id), 0) FROM addresses").fetchone()[0])
    set_fact(db, "since", db.execute("SELECT coalesce(max(seq), 0) FROM pages").fetchone()[0])


class Updating:
    """The coordinator's side of a run that is an update."""

    def __init__(self, store: Store, job: Path) -> None:
        self._store, self._db, self._job = store, store.db, job
        store.revised = True

    def prepare(self, visit: Visit, address: Address) -> None:
        """Make the visit conditional, and give it the page to compare with."""
        sql = """SELECT CAST(record AS BLOB), text, head, body FROM pages LEFT JOIN bodies USING (address)
            WHERE address = ?"""
        if page := self._store.run(sql, (address.id,)).fetchone():
            visit.before = Before(*page)
        is_drawn = page and visit.draw and visit.draw.always  # its shell says nothing of what is drawn into it
        # A reservation in tdmrep.json is weighed when the answer is read, and a 304 is not read.
        if address.validators and not is_drawn and not visit.reserved and not self._has_lost_file(address):
            visit.validators = address.validators
            if address.site:
                visit.request.headers = {**(visit.request.headers or {}), **conditions(address.validators)}

    def same(self, address: Address) -> None:
        """The site says that nothing has changed."""
        store, file = self._store, self._file(address)
        is_page = store.renew_page(address)
        store.settle(address, State.READ if is_page else State.FILED if file else State.LISTED)
        if file:
            store.count_file(file[2])
        if is_page or file:
            self._mark(address, "page" if is_page else "file", SAME)

    def page_read(self, address: Address, outcome: Outcome) -> bool:
        """Call it before the page is stored. False if it is the same as before."""
        change = NEW if outcome.differences is None else CHANGED if outcome.differences else SAME
        return self._mark(address, "page", change, outcome.differences or []) != SAME

    def keeps_file(self, address: Address, taken: Taken, is_same: bool = False) -> bool:
        """Whether the stored file stays this address's. If not, the new one is saved beside it."""
        file = self._file(address) or self._inherited(address, taken)
        if not file or self._has_lost_file(address):
            return False
        if not is_same and (file[1], file[2]) != (taken.sha256, taken.size):
            return False
        self._store.count_file(file[2])
        if address.state != State.READ:
            self._mark(address, "file", SAME)
        return True

    def file_taken(self, address: Address, taken: Taken, path: str | None) -> None:
        """Call it before the file's row is stored."""
        old, new = self._file(address), (path, taken.sha256, taken.size)
        found = (
            differences(*(dict(zip(("path", "sha256", "bytes"), each, strict=True)) for each in (old, new)))
            if old
            else []
        )
        if old and old[1] and old[1] != taken.sha256:  # its file stays, and another address may bring the same bytes
            self._store.run("INSERT OR REPLACE INTO superseded VALUES (?, ?)", (old[1], old[0]))
        if address.state != State.READ:
            self._mark(address, "file", NEW if not old else SAME if old[1:] == new[1:] else CHANGED, found)

    def settled(self, address: Address) -> list[Address]:
        """An address gave no page or file. A failure that may pass leaves what is stored as it is.

        Gives the twins that a gone page stood for, which must now be asked themselves.
        """
        if address.reason == "tdm_reserved":
            self._store.forget_page(address.id)
        elif address.reason != TWIN and (address.state == State.MOVED or _is_missing(address)):
            self._is_gone(address)
            sql = f"SELECT id FROM addresses WHERE state = {State.MOVED:d} AND target = ? AND reason = '{TWIN}'"
            return [self._store.get(number) for (number,) in self._store.run(sql, (address.id,)).fetchall()]
        return []

    def finish(self) -> None:
        """Settle what the update did not come to."""
        store, run = self._store, self._store.run
        sql = f"""SELECT DISTINCT root FROM addresses WHERE {_MAY_EXPIRE}
            AND (state IN ({State.QUEUED:d}, {State.PARKED:d}) OR reason LIKE 'refused%' OR (state = {State.FAILED:d}
            AND reason NOT IN {_MISSING} AND coalesce(status, 0) NOT IN (404, 410)))"""
        unfinished = {root for (root,) in run(sql).fetchall()}
        sql = f"SELECT id FROM addresses WHERE {_IS_UNREACHED} AND {_HAS_FILE} AND (site = '' OR {_IS_FOUND_ANEW})"
        for (number,) in run(sql).fetchall():
            if self._is_unlisted(file := store.get(number), unfinished):
                self._is_gone(file)
        stale = f"{_IS_UNREACHED} AND {_MAY_EXPIRE} AND NOT {_HAS_FILE}"
        run(f"DELETE FROM steps WHERE address IN (SELECT id FROM addresses WHERE {stale})")
        if run(f"{_SPEND} WHERE {stale}").rowcount:
            store.recount()
        # A page that is no longer redirected to goes by its own address.
        run(f"""UPDATE addresses AS a SET asked = NULL WHERE asked NOT NULL AND id IN (SELECT address FROM pages)
            AND (SELECT state FROM addresses WHERE id = a.asked) = {State.READ:d}""")

    def _is_unlisted(self, file: Address, unfinished: set[str]) -> bool:
        """Whether what led to a file has answered without it. The recipes of `unfinished` roots have not."""
        if not file.site or not (number := file.asked or file.parent):
            return not file.site
        via = self._store.get(number)
        if via.key.startswith((CALL, SPENT)) or (file.asked and via.reason == "unreached"):
            return file.root not in unfinished
        end = landing(self._db, via)
        return end.state in (State.READ, State.FILED, State.LISTED) or _is_missing(end)

    def _is_gone(self, address: Address) -> None:
        is_page = self._store.renew_page(address)
        if (is_page or self._file(address)) and changes.mark_of(self._db, address.id) != GONE:
            self._mark(address, "page" if is_page else "file", GONE)

    def _mark(self, address: Address, kind: str, change: str, found: list[Difference] | None = None) -> str:
        """What was gone and is back is new."""
        earlier = changes.mark_of(self._db, address.id)
        if earlier == GONE:
            change, found = NEW, None
        if change == SAME and earlier:  # asked twice in one update
            return change
        changes.mark(self._db, address.id, change)
        if change != SAME:
            changes.log(self._db, kind, address.url, change, found or ())
        return change

    def _inherited(self, address: Address, taken: Taken) -> tuple[str | None, str | None, int | None] | None:
        """A file whose signed address has changed takes over the row that it had under the old one."""
        sql = f"""SELECT id FROM files CROSS JOIN addresses ON id = address
            WHERE sha256 = ?1 AND root = ?2 AND asked IS ?3 AND {_IS_UNREACHED}
            UNION ALL SELECT id FROM addresses WHERE asked = ?3 AND {_IS_UNREACHED} AND {_HAS_FILE} LIMIT 1"""
        run = self._store.run
        if not (old := run(sql, (taken.sha256, address.root, address.asked)).fetchone()):
            return None
        for table in ("files", "marks"):
            run(f"UPDATE {table} SET address = ? WHERE address = ?", (address.id, *old))
        run(f"{_SPEND} WHERE id = ?", old)
        self._store.counts[State.SKIPPED] -= 1
        self._store.counts[State.LISTED] += 1
        return self._file(address)

    def _file(self, address: Address) -> tuple[str | None, str | None, int | None] | None:
        sql = "SELECT path, sha256, bytes FROM files WHERE address = ?"
        row: tuple[str | None, str | None, int | None] | None = self._store.run(sql, (address.id,)).fetchone()
        return row

    def _has_lost_file(self, address: Address) -> bool:
        file = self._file(address)
        return bool(file and file[0] and not (self._job / file[0]).is_file())


def _is_missing(address: Address) -> bool:
    return address.status in (404, 410) or address.reason in _MISSING
