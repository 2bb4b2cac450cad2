"""An update: all that a job was answered is asked for again, and each answer is held against the stored one."""

from pathlib import Path

from netrake.engine.messages import Before, Outcome, Visit
from netrake.fetch.exchange import conditions
from netrake.job import changes, tracking
from netrake.job.addresses import CALL, TWIN, Address, State
from netrake.job.changes import CHANGED, GONE, NEW, SAME
from netrake.job.database import set_fact
from netrake.job.packing import pack_ways
from netrake.job.steps import retire_calls
from netrake.job.store import Store, Taken
from netrake.read.differences import Difference, differences
from netrake.reasons import FILTERED

_MISSING = ("gone", "likely_missing")
_NOT_ASKED_AGAIN = (TWIN, "sign_in_form", *FILTERED)
_COUNT_PAGES = ("calendar ", "token ", "copy ", "echo ", "noted ", "nothing ")  # each page must count once


def begin_update(store: Store, key: str | None) -> None:
    """Nothing stored is touched until its new answer has come. Raises UsageError."""
    db = store.db
    tracking.remember(db, key)
    db.execute("DELETE FROM marks WHERE change != ?", (GONE,))
    # A recipe's calls hold cursors that no longer fit, and a listed local file has no way: both are found anew.
    db.execute(
        f"""UPDATE addresses SET state = {State.SKIPPED:d}, reason = 'unreached', detail = NULL, status = NULL,
        target = NULL, ways = ?1 WHERE key LIKE '{CALL}%' OR (ways = ?1 AND state != {State.SKIPPED:d})""",
        (pack_ways([]),),
    )
    db.execute(
        f"""UPDATE addresses SET state = 0, status = NULL, target = NULL WHERE ways != ?
        AND coalesce(reason, '') NOT IN ({", ".join(map(repr, _NOT_ASKED_AGAIN))})""",
        (pack_ways([]),),
    )
    store.recount()
    store.files = store.bytes = 0
    # With robots.txt forgotten, a site that has died since is a failure, and not an outage to wait for.
    for table in ("failures", "robots", "tdm", "pending"):
        db.execute(f"DELETE FROM {table}")
    db.executemany("DELETE FROM tallies WHERE name BETWEEN ?1 AND ?1 || char(1114111)", zip(_COUNT_PAGES))
    db.execute("DELETE FROM facts WHERE name IN ('fed', 'undrawn')")
    set_fact(db, "round", changes.rounds(db) + 1)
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
        if address.validators and not is_drawn and not self._has_lost_file(address):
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
        file = self._file(address)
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
        if address.state != State.READ:
            self._mark(address, "file", NEW if not old else SAME if old[1:] == new[1:] else CHANGED, found)

    def settled(self, address: Address) -> None:
        """An address gave no page or file. A failure that may pass leaves what is stored as it is."""
        if address.reason == "tdm_reserved":
            self._store.forget_page(address.id)
        elif address.state == State.MOVED or address.status in (404, 410) or address.reason in _MISSING:
            self._is_gone(address)

    def finish(self) -> None:
        """What a local folder no longer lists is gone."""
        retire_calls(self._store)
        sql = """SELECT id FROM files CROSS JOIN addresses ON id = address
            WHERE reason = 'unreached' AND site = ''"""
        for (number,) in self._db.execute(sql).fetchall():
            self._is_gone(self._store.get(number))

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

    def _file(self, address: Address) -> tuple[str | None, str | None, int | None] | None:
        sql = "SELECT path, sha256, bytes FROM files WHERE address = ?"
        row: tuple[str | None, str | None, int | None] | None = self._store.run(sql, (address.id,)).fetchone()
        return row

    def _has_lost_file(self, address: Address) -> bool:
        file = self._file(address)
        return bool(file and file[0] and not (self._job / file[0]).is_file())
