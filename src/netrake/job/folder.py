"""The job folder: its files, its lock and its journal."""

import os
import shlex
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import filelock
import tomli_w

from netrake import toml
from netrake.errors import JobError, UsageError
from netrake.job.database import FORMAT
from netrake.settings import Settings, checked, described
from netrake.text import printable

_LOOKING = threading.Lock()  # or one thread would take another's look at the lock for a run
LARGEST_TOML = 200_000_000  # a call from Python may name a million sources


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.toml, self.database = path / "job.toml", path / "job.db"
        self.secrets, self.journal = path / "secrets.db", path / "journal.log"
        self.partials = path / "partial"
        # These are written over and removed unasked, so they have names that no user's file has.
        self.view, self.fields, self.report = path / "job.view", path / "job.fields.toml", path / "job.run.json"
        self.stop, self.exclusions = path / "job.stop", path / "job.exclusions"

    @property
    def name(self) -> str:
        """As it would be typed in a command."""
        return shlex.quote(shown(self.path))

    def list_copy(self, number: int) -> Path:
        return self.path / "lists" / str(number + 1)

    def require(self) -> None:
        if not self.toml.is_file() and not self.database.is_file():
            raise UsageError(
                f"{self.name} is not a job folder. Give the folder that crawl or download made, which holds job.db."
            )
        if not self.database.is_file():
            raise JobError(f"{self.name} has no job.db. Restore it, or run the job's command again to start afresh.")

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Hold the job for one run. The system lets go of the lock when a run is killed."""
        lock = filelock.FileLock(self.path / "lock", thread_local=False)
        try:
            lock.acquire(timeout=0.3)  # `is_running` holds it for a moment
        except filelock.Timeout:
            raise JobError(
                f"{self.name} is running now. Watch it with `netrake status {self.name}`, or stop that run first."
            ) from None
        try:
            self.stop.unlink(missing_ok=True)  # it was meant for an earlier run
            yield
        finally:
            lock.release()

    def is_running(self) -> bool:
        try:
            with _LOOKING, filelock.FileLock(self.path / "lock", timeout=0.02, poll_interval=0.005):
                return False
        except filelock.Timeout:
            return True
        except OSError:  # a folder that cannot be written is not being run
            return False

    def read_settings(self) -> dict[str, Any]:
        try:
            stored = toml.parse(toml.read_text(self.toml, LARGEST_TOML))
            if not isinstance(version := stored.pop("format", FORMAT), int):
                raise ValueError(f"format takes a whole number, not {version!r}")
            if version > FORMAT:
                raise JobError(
                    f"{self.name} was written by a newer netrake (format {version}). Upgrade netrake to open it."
                )
            if not any(map(stored.get, ("sources", "lists", "search"))):
                raise ValueError("it names no sources")
            return checked(stored, by_key=True)
        except (FileNotFoundError, ValueError) as error:
            cause = "it is missing" if isinstance(error, FileNotFoundError) else str(error).rstrip(".")
            cause += "" if cause.endswith("?") else "."
            raise JobError(
                f"Cannot read {shown(self.toml)}: {cause} Mend it, or delete it and run the job's first command again."
            ) from error

    def write_settings(self, settings: Settings) -> None:
        stored = {
            name: value
            for name, setting in described().items()
            if (value := getattr(settings, name)) != setting.default and not setting.about.secret and name != "output"
        }
        with replacing(self.toml, lasting=True) as partial:
            partial.write_text(tomli_w.dumps({"format": FORMAT, **stored}), "utf-8")

    def note(self, text: str) -> None:
        with self.journal.open("a", encoding="utf-8") as journal:
            journal.write(f"{time.strftime('%Y-%m-%dT%H:%M:%SZ', time.gmtime())} {printable(text)}\n")


def shown(path: Path) -> str:
    """A path as short as it can be from where the user stands."""
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def partial_of(path: Path) -> Path:
    return path.with_name(f".{path.name}.part")


@contextmanager
def replacing(path: Path, lasting: bool = False) -> Iterator[Path]:
    """A name to write to. The file takes its real name only when it is whole and, if `lasting`, on the disk."""
    partial = partial_of(path)
    try:
        yield partial
        if lasting:
            with partial.open("ab") as file, suppress(OSError):  # some network and FUSE disks cannot
                os.fsync(file)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
