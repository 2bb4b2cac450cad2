"""A table of a job into a file, streamed. A file takes its name only when it is whole."""

import difflib
import os
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

import msgspec

from netrake.errors import JobError, UsageError
from netrake.job.archiving import kept_pages, kept_redirects
from netrake.job.database import fact
from netrake.job.flat import OTHER_META, reading_of
from netrake.job.folder import partial_of, replacing, shown
from netrake.job.records import page_lines
from netrake.job.tables import FINAL, NOT_YET, TABLES, Rows, files_have_places
from netrake.job.writers import check_width, check_writable, csv_line, write_table
from netrake.settings import Settings

FORMATS = (".csv", ".xlsx", ".jsonl", ".parquet", ".warc.gz")
T = TypeVar("T")


class Abandoned(Exception):
    """An export ran out of the time that it was given. The file is as it was before."""


@dataclass(frozen=True)
class Exported:
    path: Path
    table: str
    rows: int
    cut_cells: int = 0  # those longer than a spreadsheet allows
    hint: str = ""  # why the file has no rows


def table_named(name: str) -> str:
    if name.lower() not in TABLES:
        raise UsageError(f"There is no table '{name}'. The tables are {', '.join(TABLES)}.")
    return name.lower()


def names_in_list(text: str | None) -> list[str]:
    return list(dict.fromkeys(filter(None, map(str.strip, (text or "").split(",")))))


def columns_of(db: sqlite3.Connection, table: str, chosen: list[str]) -> list[str]:
    """The chosen columns, or else all. Any meta tag may be chosen, as a later page may have it."""
    known = TABLES[table].columns(db)
    for name in chosen:
        is_meta = name.startswith("meta.") or name == OTHER_META
        if name not in known and not (is_meta and table in ("pages", "inputs")):
            near = difflib.get_close_matches(name, known, 1)
            hint = f"Did you mean {near[0]}?" if near else f"It has {', '.join(known[:30])}."
            raise UsageError(f"The table {table} has no column '{name}'. {hint}")
    return chosen or known


class Export:
    """What to write. Raises UsageError if that cannot be done."""

    def __init__(self, path: Path, table: str | None = None, columns: str | None = None, usual: str = "pages") -> None:
        """`usual` is the job's table when none is named."""
        self.path = path
        self.chosen = names_in_list(columns)
        self.suffix = next((suffix for suffix in FORMATS if path.name.lower().endswith(suffix)), "")
        if not self.suffix:
            raise UsageError(f"Cannot tell the format of {shown(path)}. End its name in one of {', '.join(FORMATS)}.")
        self.table = table_named(table or ("pages" if self.suffix == ".warc.gz" else usual))
        if self.suffix == ".warc.gz" and (self.table != "pages" or self.chosen):
            raise UsageError("A WARC holds the kept pages whole. Leave out --table and --columns.")
        existing = next(folder for folder in path.absolute().parents if folder.exists())
        if path.is_dir() or not existing.is_dir() or not os.access(existing, os.W_OK):
            raise UsageError(f"Cannot write {shown(path)}. Give a file's name in a folder that you may write to.")
        check_writable(self.suffix)

    @property
    def is_records(self) -> bool:
        return self.suffix == ".jsonl" and self.table == "pages" and not self.chosen

    def grows_whole(self, db: sqlite3.Connection) -> bool:
        """Whether a file that grew with the job is the one that `write` would give, if no row was revised."""
        return self.is_records or (self.table == "files" and not files_have_places(db))

    def columns(self, db: sqlite3.Connection) -> list[str]:
        columns = [] if self.is_records else columns_of(db, self.table, self.chosen)
        check_width(self.suffix, columns, bool(db.execute("SELECT 1 FROM addresses LIMIT 1").fetchone()))
        return columns

    def write(self, db: sqlite3.Connection, give_up: Callable[[], bool] = lambda: False) -> Exported:
        """Write the whole file from one snapshot of the job, which may be running."""
        db.execute("BEGIN")
        db.set_progress_handler(give_up, 100_000)
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(self.path, lasting=True) as partial:
                written = self._write(db, partial, give_up)
            return written if written.rows else replace(written, hint=_why_empty(db, self.table))
        except sqlite3.OperationalError as error:
            raise Abandoned if give_up() else error from None
        except OSError as error:
            raise _unwritable(self.path, error) from error
        finally:
            db.set_progress_handler(None, 0)
            db.rollback()

    def lines(self, db: sqlite3.Connection, columns: list[str], after: int) -> Iterator[tuple[int, bytes]]:
        """Rows of a CSV or JSON lines file, each with its cursor."""
        if self.is_records:
            return ((cursor, line + b"\n") for cursor, line in page_lines(db, after))
        rows = self._rows(db, columns, after)
        if self.suffix == ".csv":
            return ((cursor, csv_line(map(row.get, columns))) for cursor, row in rows)
        return (
            (cursor, msgspec.json.encode({name: row.get(name) for name in columns}) + b"\n") for cursor, row in rows
        )

    def _rows(self, db: sqlite3.Connection, columns: list[str], after: int = FINAL) -> Rows:
        return TABLES[self.table].rows(db, columns, after)

    def _write(self, db: sqlite3.Connection, partial: Path, give_up: Callable[[], bool]) -> Exported:
        if self.suffix == ".warc.gz":
            from netrake.job.warc import write_warc

            if db.execute("SELECT EXISTS (SELECT 1 FROM pages) AND NOT EXISTS (SELECT 1 FROM bodies)").fetchone()[0]:
                raise UsageError(
                    "This job kept no pages (--no-keep-pages), so there is nothing for a WARC. Export a table."
                )
            pages = write_warc(partial, _until(give_up, kept_pages(db)), _until(give_up, kept_redirects(db)))
            return Exported(self.path, self.table, pages)
        columns = self.columns(db)
        if self.suffix == ".jsonl":
            with partial.open("wb") as file:
                return Exported(
                    self.path,
                    self.table,
                    sum(bool(file.write(line)) for _, line in _until(give_up, self.lines(db, columns, FINAL))),
                )
        cells = (list(map(row.get, columns)) for _, row in _until(give_up, self._rows(db, columns)))
        numeric = TABLES[self.table].numeric(db)
        written = write_table(partial, self.suffix, columns, cells, numeric, self.table)
        return Exported(self.path, self.table, written.rows, written.cut_cells)


def export_of(settings: Settings) -> Export | None:
    """The export that a run ends with."""
    if not settings.export:
        return None
    return Export(Path(settings.export), settings.table, settings.columns, reading_of(settings)["table"])


class Growing:
    """A CSV or JSON lines file that follows a running job. It is written anew each run, so a kill leaves no mark."""

    def __init__(self, export: Export, db: sqlite3.Connection) -> None:
        self._export, self._db = export, db
        self._begin()

    def _begin(self) -> None:
        self._target = partial_of(self._export.path)  # until it has caught up with the job
        self._columns: list[str] | None = None
        self._cursor = self.rows = self._size = 0

    def grow(self, seconds: float) -> bool:
        """Append what is new, for about this long. True if the file is now complete."""
        try:
            return self._grow(time.monotonic() + seconds)
        except PermissionError:  # a spreadsheet has it open on Windows; the end of the run will try again
            return False
        except OSError as error:
            raise _unwritable(self._export.path, error) from error

    def discard(self) -> None:
        partial_of(self._export.path).unlink(missing_ok=True)

    def _grow(self, until: float) -> bool:
        export = self._export
        if self._columns is not None and not (self._target.exists() and self._target.stat().st_size == self._size):
            self._begin()  # it was moved or saved over
        if self._columns is None:
            if not self._db.execute("SELECT 1 FROM pages UNION ALL SELECT 1 FROM files LIMIT 1").fetchone():
                return False
            columns = export.chosen or export.columns(self._db)
            export.path.parent.mkdir(parents=True, exist_ok=True)
            self._size = self._target.write_bytes(csv_line(columns) if export.suffix == ".csv" else b"")
            self._columns = columns
        lines, complete, last = [], True, self._cursor
        for cursor, line in export.lines(self._db, self._columns, last):
            if cursor != last and time.monotonic() > until:
                complete = False
                break
            if export.table == "inputs" and NOT_YET.encode() in line:
                break
            lines.append(line)
            last = cursor
        if lines:
            with self._target.open("ab") as file:
                self._size += file.write(b"".join(lines))
        self._cursor, self.rows = last, self.rows + len(lines)
        if complete and self._target != export.path:
            self._target = self._target.replace(export.path)
        return complete


def _why_empty(db: sqlite3.Connection, table: str) -> str:
    if table != "records" or not db.execute("SELECT 1 FROM pages LIMIT 1").fetchone():
        return ""
    if fact(db, "reading", {}).get("records"):
        return "No page had such records. `netrake learn` works out fields from values that you see, for `replay`."
    return "Records are read with --records, --induce or a fields file with rows. `netrake replay` adds them."


def _until(give_up: Callable[[], bool], rows: Iterable[T]) -> Iterator[T]:
    for row in rows:
        if give_up():
            raise Abandoned
        yield row


def _unwritable(path: Path, error: OSError) -> JobError:
    return JobError(
        f"Cannot write {shown(path)} ({error.strerror or error}). The job is safe: make room or close the file, "
        "then run the command again."
    )
