"""The coordinator's hold on `job.db`. A transaction is always open, and `commit` is called only between outcomes."""

import json
import sqlite3
import time
from collections.abc import Collection
from typing import Any

from msgspec import Struct
from msgspec.structs import astuple

from netrake.job.addresses import Address, State, address_from
from netrake.job.database import fact, set_fact
from netrake.job.packing import pack_ways
from netrake.reasons import Problem
from netrake.scope.reach import Refusal
from netrake.scope.ways import Way

_ROOM_STEP, _MOST_ROOM = 500, 4000  # of the database's pages, which have 8 KB
_ADDRESSES_A_STEP = 10_000
_ADD_FILE = "INSERT OR REPLACE INTO files VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
_NEXT_PAGE = "(SELECT coalesce(max(seq), 0) + 1 FROM pages)"  # also where the last row is the one that is replaced


class Taken(Struct, array_like=True, gc=False):
    """A file that has passed the filters. With a digest it lies under its partial name; without, it is only listed."""

    name: str
    kind: str
    media_type: str = ""
    size: int | None = None
    width: int | None = None
    height: int | None = None
    sha256: str | None = None
    title: str | None = None
    markdown: str | None = None
    note: str | None = None
    page: str | None = None  # where that is not the address that led to it


class Store:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db
        # In WAL mode NORMAL survives a kill whole; a power cut can lose the last commits but never the file.
        db.executescript("PRAGMA synchronous = NORMAL; BEGIN")
        self.run = db.cursor().execute  # for statements whose rows are fetched at once
        self.counts: list[int] = fact(db, "counts", [0] * len(State))  # by state; kept so that `status` is instant
        self.files, self.bytes = fact(db, "files", (0, 0))
        self.live: dict[int, Address] = {}  # rows that the frontier holds, so that there is one object for each
        self.revised = False  # whether a page's root or depth changed after it was stored
        self._committed = db.total_changes
        self._room = 0
        self._make_room()

    def commit(self) -> None:
        if self.db.total_changes != self._committed:
            set_fact(self.db, "counts", self.counts)
            set_fact(self.db, "files", (self.files, self.bytes))
            set_fact(self.db, "written", time.time())
            self.run("COMMIT")
            self.run("BEGIN")
            self._committed = self.db.total_changes
            self._make_room()

    def _make_room(self) -> None:
        """The cache and the log serve the index of addresses. Any more would only fill with pages' bodies."""
        room = min(_ROOM_STEP * (1 + sum(self.counts) // _ADDRESSES_A_STEP), _MOST_ROOM)
        if room > self._room:
            self._room = room
            self.run(f"PRAGMA cache_size = {room}")
            self.run(f"PRAGMA wal_autocheckpoint = {room + _ROOM_STEP}")

    def rollback(self) -> None:
        self.run("ROLLBACK")
        self.run("BEGIN")

    def get(self, number: int) -> Address:
        return self._address(self.run("SELECT * FROM addresses WHERE id = ?", (number,)).fetchone())

    def find(self, key: str) -> Address | None:
        row = self.run("SELECT * FROM addresses WHERE key = ?", (key,)).fetchone()
        return self._address(row) if row else None

    def find_all(self, keys: Collection[str]) -> dict[str, Address]:
        sql = "SELECT a.* FROM json_each(?) AS wanted CROSS JOIN addresses AS a ON a.key = wanted.value"
        return {row[1]: self._address(row) for row in self.run(sql, (json.dumps(list(keys)),)).fetchall()}

    def queued(self, site: str, count: int) -> list[Address]:
        """A site's next addresses, nearest to a root first, apart from those held already."""
        sql = "SELECT * FROM addresses INDEXED BY queue WHERE state = 0 AND site = ? ORDER BY depth, place, id LIMIT ?"
        return [address_from(row) for row in self.run(sql, (site, count)).fetchall() if row[0] not in self.live]

    def _address(self, row: tuple[Any, ...]) -> Address:
        return self.live.get(row[0]) or address_from(row)

    def add(self, new: Address) -> None:
        row = new.key, new.url, new.site, int(new.state), new.root, new.depth, new.parent, new.asked, new.redirects
        sql = "INSERT INTO addresses VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL, NULL, 0, ?, NULL, ?)"
        new.id = self.run(sql, (*row, new.reason, new.detail, new.place, pack_ways(new.ways))).lastrowid or 0
        self.counts[new.state] += 1

    def save_ways(self, address: Address) -> None:
        row = address.url, address.root, address.depth, address.parent, address.asked, address.redirects, address.place
        sql = """UPDATE addresses SET url = ?, root = ?, depth = ?, parent = ?, asked = ?, redirects = ?, place = ?,
            ways = ? WHERE id = ?"""
        self.run(sql, (*row, pack_ways(address.ways), address.id))

    def settle(self, address: Address, state: int, reason: str | None = None, detail: str | None = None) -> None:
        """Give an address its new state, and store what its answer said."""
        if address.state == State.FAILED:
            self.run("DELETE FROM failures WHERE address = ?", (address.id,))
        self.counts[address.state] -= 1
        self.counts[state] += 1
        address.state, address.reason, address.detail = state, reason, detail
        self.run(
            """UPDATE addresses SET state = ?, reason = ?, detail = ?, status = ?, target = ?, network = ?,
            validators = ? WHERE id = ?""",
            (
                int(state),
                reason,
                detail,
                address.status,
                address.target,
                address.network,
                address.validators,
                address.id,
            ),
        )

    def fail(self, address: Address, problem: Problem, retries: int) -> None:
        self.settle(address, State.FAILED, problem.code, problem.message)
        self.run("INSERT INTO failures VALUES (NULL, ?, ?, ?)", (address.id, problem.retryable, retries))

    def add_page(self, address: Address, record: bytes, retries: int, text: str | None) -> None:
        self.settle(address, State.READ)
        sql = f"INSERT OR REPLACE INTO pages VALUES ({_NEXT_PAGE}, ?, ?, ?, CAST(? AS TEXT))"
        self.run(sql, (address.id, retries, text, record))

    def renew_page(self, address: Address) -> bool:
        """Move an address's page, if it has one, to the end of the order of reading."""
        return bool(self.run(f"UPDATE pages SET seq = {_NEXT_PAGE} WHERE address = ?", (address.id,)).rowcount)

    def forget_page(self, number: int) -> None:
        for table in ("pages", "links", "bodies", "redirects", "finds"):
            self.run(f"DELETE FROM {table} WHERE address = ?", (number,))

    def add_links(self, address: Address, packed: bytes, nofollow: bool, trap: str | None, outline: int) -> None:
        self.run(
            "INSERT OR REPLACE INTO links VALUES (?, ?, ?, ?, ?)", (address.id, int(nofollow), trap, outline, packed)
        )

    def add_body(self, address: Address, head: bytes, body: bytes) -> None:
        self.run("INSERT OR REPLACE INTO bodies VALUES (NULL, ?, ?, ?, ?)", (address.id, time.time(), head, body))

    def add_redirect(self, address: Address, head: bytes | None, body: bytes | None) -> None:
        """With no head, as when a script led on, an earlier answer no longer holds."""
        if head:
            self.run("INSERT OR REPLACE INTO redirects VALUES (?, ?, ?, ?)", (address.id, time.time(), head, body))
        else:
            self.run("DELETE FROM redirects WHERE address = ?", (address.id,))

    def add_finds(self, address: Address, packed: bytes) -> None:
        self.run("INSERT OR REPLACE INTO finds VALUES (?, ?)", (address.id, packed))

    def add_file(self, address: Address, path: str | None, taken: Taken) -> None:
        self.run(_ADD_FILE, (address.id, path, *astuple(taken)))
        self.count_file(taken.size)

    def count_file(self, size: int | None) -> None:
        self.files += 1
        self.bytes += size or 0

    def add_decided(self, way: Way, decided: list[tuple[str, str, Taken | Refusal]]) -> None:
        """New local files, by key and address, that were listed or refused with no visit."""
        number = self.run("SELECT coalesce(max(id), 0) FROM addresses").fetchone()[0]
        listed, refused, files = [], [], []
        for number, (key, url, fate) in enumerate(decided, number + 1):  # noqa: B020
            if isinstance(fate, Taken):
                listed.append((number, key, url, way.root))
                files.append((number, fate.name, fate.kind, fate.media_type, fate.size))
                self.bytes += fate.size or 0
            else:
                refused.append((number, key, url, way.root, *fate))
        # What is the same for all is written into the statement, as binding a value costs more than storing it.
        values = (
            f"?, ?, ?, '', %d, ?, {way.depth:d}, NULL, NULL, 0, %s, NULL, NULL, 0, 0, NULL, x'{pack_ways([]).hex()}'"
        )
        sql = f"INSERT INTO addresses VALUES ({values})"
        self.db.executemany(sql % (State.FILED, "NULL, NULL"), listed)
        self.db.executemany(sql % (State.SKIPPED, "?, nullif(?, '')"), refused)
        self.db.executemany("INSERT INTO files (address, name, kind, type, bytes) VALUES (?, ?, ?, ?, ?)", files)
        self.counts[State.FILED] += len(listed)
        self.counts[State.SKIPPED] += len(refused)
        self.files += len(files)

    def requeue(self, state: State) -> None:
        """Put every failed or parked address back in the queue."""
        if self.counts[state]:
            self.run("UPDATE addresses SET state = 0, status = NULL WHERE state = ?", (int(state),))
            if state == State.FAILED:
                self.run("DELETE FROM failures")
            self.counts[State.QUEUED] += self.counts[state]
            self.counts[state] = 0

    def recount(self) -> None:
        counts = dict(self.run("SELECT state, count(*) FROM addresses GROUP BY state").fetchall())
        self.counts[:] = [counts.get(state, 0) for state in State]

    def clear(self) -> None:
        for (table,) in self.run("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            self.run(f"DELETE FROM {table}")
        self.counts, self.files, self.bytes = [0] * len(State), 0, 0

    def forget_inputs(self) -> None:
        """Read the sources afresh, as a list has changed."""
        self.run("DELETE FROM inputs WHERE source >= 0")  # the others are a search's results
        self.run("DELETE FROM facts WHERE name IN ('columns', 'done')")
        self.forget_ways()

    def forget_ways(self) -> None:
        """Start the walk afresh under new settings. What was fetched stays, and is walked with no request."""
        self.run("UPDATE addresses SET ways = ?", (pack_ways([]),))
        waiting = int(State.SKIPPED), int(State.QUEUED), int(State.PARKED)
        self.run(
            "UPDATE addresses SET state = ?1, reason = 'unreached', detail = NULL WHERE state IN (?1, ?2, ?3) "
            "AND status IS NULL OR state IN (?2, ?3)",
            waiting,
        )
        self.run("DELETE FROM pending")
        self.run("DELETE FROM facts WHERE name = 'fed'")
        for state in (State.QUEUED, State.PARKED):
            self.counts[State.SKIPPED] += self.counts[state]
            self.counts[state] = 0


class Tallies:
    """Counters on disk, for the trap rules and for each root's pages."""

    def __init__(self, store: Store) -> None:
        self._run = store.run

    def add(self, name: str) -> int:
        self._run("INSERT INTO tallies VALUES (?, 1) ON CONFLICT (name) DO UPDATE SET value = value + 1", (name,))
        return self.get(name) or 0

    def lowest(self, name: str, value: int | None = None) -> int | None:
        known = self.get(name)
        if value is None or (known is not None and known <= value):
            return known
        self._run("INSERT OR REPLACE INTO tallies VALUES (?, ?)", (name, value))
        return value

    def get(self, name: str) -> int | None:
        row = self._run("SELECT value FROM tallies WHERE name = ?", (name,)).fetchone()
        return int(row[0]) if row else None

    def recount_roots(self) -> None:
        sql = (
            "INSERT OR REPLACE INTO tallies SELECT 'root ' || root, count(*) FROM addresses WHERE state = ? "
            "GROUP BY root"
        )
        self._run(sql, (int(State.READ),))
