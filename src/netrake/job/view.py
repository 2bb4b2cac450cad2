"""A copy of one of a job's tables, laid out for sorting and filtering. It lives in `job.view/`, and may be deleted.

A job keeps its rows as JSON and packed links, which take many seconds to unpack for half a million. So they are
unpacked once, and new rows are appended. Rows also change in place, which no cursor shows, so a copy that is older than
its job is followed by a new one, and serves until that is whole. What cannot be done in a moment is left to a process
of its own, which runs this module.
"""

import json
import re
import sqlite3
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import lru_cache
from math import inf
from pathlib import Path
from typing import Any

import filelock
import msgspec

from netrake.job.changes import rounds
from netrake.job.database import explained, fact, reading, set_fact
from netrake.job.folder import Folder
from netrake.job.tables import FINAL, TABLES, spread_tags, usual_columns
from netrake.processes import start_module
from netrake.read.prices import normalise_price

LONGEST_CELL = 2000
MOST_COLUMNS = 300
MOMENT = 0.15  # seconds that a caller may be kept waiting
REST = 20  # during a run, making copies takes at most a twentieth of the time
MOST_PLACED = 5000  # files that are put in their gallery's order, which cannot be done in parts
BATCH = 1000

_SCHEMA = """PRAGMA page_size = 16384; PRAGMA journal_mode = WAL; BEGIN;
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE cells (id INTEGER PRIMARY KEY);
CREATE TABLE texts (id INTEGER PRIMARY KEY, folded TEXT NOT NULL); COMMIT;"""
_may_be_amount = re.compile(r"(?:[^\w\s]{0,2}|[A-Z]{3}) ?\d[\d.,\xa0 ]{0,20}(?:[^\w\s]|[A-Z]{3})?").fullmatch
_ONE_AT_A_TIME = threading.Lock()


class Copy:
    """Column number N is `cN` of `cells`, with `nN` for the amount that its text states. `texts` has each whole row."""

    def __init__(self, path: Path) -> None:
        self.db = sqlite3.connect(f"{path.as_uri()}?mode=rw", uri=True, isolation_level=None)
        try:
            self.db.executescript(f"PRAGMA synchronous = OFF; PRAGMA mmap_size = {1 << 31}; BEGIN")
            self.names: dict[str, int] = fact(self.db, "names", {})
            self.rows, self._cursor, self._cost, self._made = fact(self.db, "filled", (0, 0, 0.0, 0.0))
            self._oldest, self._newest = fact(self.db, "written", (None, None))  # the job's, as it was when copied
        except sqlite3.Error:
            self.close()
            raise

    def close(self) -> None:
        self.db.close()

    @property
    def is_whole(self) -> bool:
        return bool(self._made)

    def lacks_rows(self, job: sqlite3.Connection) -> bool:
        """An update stores each row again, so appending would double them."""
        return not self.is_whole or (self._newest != fact(job, "written", 0) and not rounds(job))

    def is_outdated(self, job: sqlite3.Connection, running: bool) -> bool:
        has_rested = not running or time.time() > self._made + REST * self._cost
        return bool(self._oldest != fact(job, "written", 0) and has_rested)

    def fill(self, job: sqlite3.Connection, table: str, until: float) -> bool:
        """Append the job's further rows. False if the time ran out first."""
        began, written = time.monotonic(), fact(job, "written", 0)
        self._oldest = written if self._oldest is None else self._oldest
        whole = not self.rows and first_cursor(job, table) == FINAL
        batch: list[dict[str, Any]] = []
        for cursor, row in TABLES[table].rows(job, usual_columns(job, table), FINAL if whole else self._cursor):
            if len(batch) >= BATCH and cursor != self._cursor and not whole:  # rows of one page share a cursor
                self._store(batch)
                batch = []
                if time.monotonic() > until:
                    self._cost += time.monotonic() - began
                    self._store([])
                    return False
            batch.append(row)
            self._cursor = max(cursor, self._cursor)
        if not self.is_whole:
            self._cost, self._made = self._cost + time.monotonic() - began, time.time()
        self._newest = written
        self._store(batch)
        return True

    def _store(self, rows: list[dict[str, Any]]) -> None:
        shapes: dict[tuple[int, ...], list[tuple[Any, ...]]] = {}  # binding an empty cell costs as much as a full one
        texts = []
        for number, row in enumerate(rows, self.rows + 1):
            cells = self._cells(row)
            shapes.setdefault(tuple(cells), []).append((number, *cells.values()))
            texts.append((number, "\n".join({f"{cell}": None for cell in cells.values()}).casefold()))
        for shape, values in shapes.items():
            columns = "".join(f", c{number}" if number > 0 else f", n{-number}" for number in shape)
            self.db.executemany(f"INSERT INTO cells (id{columns}) VALUES (?{', ?' * len(shape)})", values)
        self.db.executemany("INSERT INTO texts VALUES (?, ?)", texts)
        self.rows += len(rows)
        set_fact(self.db, "names", self.names)
        set_fact(self.db, "filled", (self.rows, self._cursor, self._cost, self._made))
        set_fact(self.db, "written", (self._oldest, self._newest))
        self.db.executescript("BEGIN")  # it commits first

    def _cells(self, row: dict[str, Any]) -> dict[int, Any]:
        """By the column's number, which is negative for an amount."""
        cells: dict[int, Any] = {}
        names = self.names
        for name, cell in spread_tags(row).items():
            if cell is None or cell == "" or not (number := names.get(name) or self._add_column(name)):
                continue
            if (kind := type(cell)) is not str:
                if kind is float or (kind is int and abs(cell) < 1 << 63):
                    cells[number] = cell
                    continue
                cell = msgspec.json.encode(cell).decode()
            if len(cell) > LONGEST_CELL:
                cell = cell[:LONGEST_CELL] + "…"
            if "\0" in cell or not cell.isascii():
                cell = cell.replace("\0", " ").encode(errors="replace").decode()
            if not cell[0].islower() and _may_be_amount(cell) and (amount := _amount_in(cell)) is not None:
                cells[-number] = amount
            cells[number] = cell
        return cells

    def _add_column(self, name: str) -> int:
        if len(self.names) >= MOST_COLUMNS:
            return 0
        number = self.names[name] = len(self.names) + 1
        self.db.execute(f"ALTER TABLE cells ADD COLUMN c{number}")
        self.db.execute(f"ALTER TABLE cells ADD COLUMN n{number}")
        return number


@lru_cache(maxsize=10_000)
def _amount_in(text: str) -> float | None:
    amount = normalise_price(text.lstrip("-"), shown=True)
    return None if amount is None else -float(amount) if text[0] == "-" else float(amount)


def first_cursor(job: sqlite3.Connection, table: str) -> int:
    """From where a new copy reads the table, which decides how its rows are numbered."""
    return FINAL if table == "files" and fact(job, "files", [0])[0] <= MOST_PLACED else 0


@contextmanager
def exact_copy(job: sqlite3.Connection, table: str) -> Iterator[Copy]:
    """A whole one for the caller alone, of the job as this connection's transaction sees it."""
    with (
        tempfile.TemporaryDirectory(prefix="netrake-") as scratch,
        closing(Copy(_made(Path(scratch, "copy.db")))) as copy,
    ):
        copy.fill(job, table, inf)
        yield copy


@contextmanager
def viewing(folder: Folder, table: str) -> Iterator[tuple[Copy | None, bool]]:
    """The best copy that there is now, and whether a better one is on its way."""
    with explained(folder.path):
        with _ONE_AT_A_TIME:
            try:
                is_current = _refresh(folder, table, time.monotonic() + MOMENT, 0)
                if not is_current:
                    _hand_over(folder, table)
            except filelock.Timeout:
                is_current = False
            copy = next(filter(None, map(_opened, _copies(folder, table))), None)  # the older goes once one is whole
        try:
            yield copy, not is_current
        finally:
            if copy:
                copy.close()


def _refresh(folder: Folder, table: str, until: float, patience: float) -> bool:
    """Whether it got done in time. Raises filelock.Timeout if another process is at it."""
    running = folder.is_running()
    folder.view.mkdir(exist_ok=True)
    with filelock.FileLock(folder.view / f"{table}.lock", timeout=patience), reading(folder.database) as job:
        job.execute("BEGIN")
        paths = _copies(folder, table)
        is_outdated = True
        if copy := _opened(paths[-1]) if paths else None:
            with closing(copy):
                if copy.lacks_rows(job) and not copy.fill(job, table, until):
                    return False
                is_outdated = copy.is_outdated(job, running)
            _drop(paths[:-1])
        if is_outdated:
            with closing(Copy(_new_file(folder, table))) as copy:
                if not copy.fill(job, table, until):
                    return False
            _drop(paths)
    return True


def _copies(folder: Folder, table: str) -> list[Path]:
    return sorted(folder.view.glob(f"{table}-*.db"), key=_number)


def _number(path: Path) -> int:
    return int(path.stem.rpartition("-")[2])


def _new_file(folder: Folder, table: str) -> Path:
    return _made(folder.view / f"{table}-{max(map(_number, _copies(folder, table)), default=0) + 1}.db")


def _made(path: Path) -> Path:
    with closing(sqlite3.connect(path)) as db:
        db.executescript("PRAGMA synchronous = OFF;" + _SCHEMA)
    return path


def _opened(path: Path) -> Copy | None:
    """None for one that is damaged, or is just being made or dropped."""
    try:
        return Copy(path)
    except sqlite3.Error:
        return None


def _drop(paths: list[Path]) -> None:
    for path in paths:
        with suppress(OSError):  # on Windows a reader holds it; a later call tries again
            for ending in ("", "-wal", "-shm"):
                Path(f"{path}{ending}").unlink(missing_ok=True)


def _hand_over(folder: Folder, table: str) -> None:
    process = start_module("netrake.job.view")
    order = json.dumps([str(folder.path), table]).encode()
    threading.Thread(target=process.communicate, args=(order,), daemon=True).start()


def main() -> None:
    path, table = json.load(sys.stdin)
    with suppress(filelock.Timeout):
        _refresh(Folder(Path(path)), table, inf, 1.0)


if __name__ == "__main__":
    main()
