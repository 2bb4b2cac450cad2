"""Opening `job.db`, and saying what went wrong with it in the user's terms."""

import errno
import json
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, cast

import msgspec
from isal import isal_zlib

from netrake.errors import JobError

FORMAT = 1
OLDEST_SQLITE = (3, 26)  # Python on Linux uses the system's, and this is that of RHEL 8
APPLICATION_ID = int.from_bytes(b"NRAK")
# From a stored value that SQLite cannot check. isal's stubs declare its error as an instance.
_GARBLED = (msgspec.DecodeError, json.JSONDecodeError, cast(type[Exception], isal_zlib.error))


def connect(path: Path, create: bool = False) -> sqlite3.Connection:
    """A connection with no implicit transactions. Only the holder of the job's lock may `create`."""
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        raise JobError(
            f"This Python has SQLite {sqlite3.sqlite_version}, and netrake needs {'.'.join(map(str, OLDEST_SQLITE))} "
            "or later. Use a Python that has its own, as those of conda and uv do."
        )
    db = sqlite3.connect(
        f"{path.absolute().as_uri()}?mode={'rwc' if create else 'rw'}",
        uri=True,
        isolation_level=None,
        timeout=20,
        check_same_thread=False,  # a job may be opened on one thread, and then run on another
    )
    try:
        if create and not db.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]:
            db.executescript(
                f"""PRAGMA page_size = 8192; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; BEGIN; {_schema()}
                PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT}; COMMIT;"""
            )
        version = db.execute("PRAGMA user_version").fetchone()[0]
        if db.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
            raise JobError(f"{path} is empty or is not netrake's. Run the job's command again, or use another folder.")
        if version > FORMAT:
            raise JobError(
                f"{path.parent} was written by a newer netrake (format {version}). Upgrade netrake to open it."
            )
    except BaseException:
        db.close()
        raise
    return db


@contextmanager
def reading(path: Path) -> Iterator[sqlite3.Connection]:
    """A connection for a look at a job, which may be running."""
    with explained(path.parent), closing(connect(path)) as db:
        yield db


def blank() -> sqlite3.Connection:
    """An empty job in memory, to ask what its tables would hold."""
    db = sqlite3.connect(":memory:")
    db.executescript(_schema())
    return db


def _schema() -> str:
    return Path(__file__).with_name("schema.sql").read_text()


def fact(db: sqlite3.Connection, name: str, default: Any = None) -> Any:
    row = db.execute("SELECT value FROM facts WHERE name = ?", (name,)).fetchone()
    return json.loads(row[0]) if row else default


def set_fact(db: sqlite3.Connection, name: str, value: object) -> None:
    db.execute("INSERT OR REPLACE INTO facts VALUES (?, ?)", (name, json.dumps(value)))


@contextmanager
def explained(folder: Path) -> Iterator[None]:
    """Turn a failure of the disk or the database into a `JobError`."""
    try:
        yield
    except (sqlite3.Error, OSError, *_GARBLED) as error:
        name = getattr(error, "sqlite_errorname", "")
        if (
            name == "SQLITE_FULL"
            or getattr(error, "errno", 0) in (errno.ENOSPC, errno.EFBIG)
            or (name and _is_full(folder))
        ):
            message = f"The disk is full. What {folder} had stored is safe: make room, then run the same command again."
        elif (
            name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))
            or isinstance(error, _GARBLED)
            or "no such" in str(error)
        ):
            message = (
                f"{folder / 'job.db'} is damaged ({error}). Restore it from a copy, or start again with another -o."
            )
        elif isinstance(error, OSError | sqlite3.OperationalError):
            cause = f"{error.strerror}: {error.filename}" if isinstance(error, OSError) and error.filename else error
            message = (
                f"Cannot use {folder} ({cause}). Check that the disk has room and that you may write there, "
                "then try again."
            )
        else:
            raise
        raise JobError(message) from error


def _is_full(folder: Path) -> bool:
    return folder.exists() and shutil.disk_usage(folder).free < 1 << 16
