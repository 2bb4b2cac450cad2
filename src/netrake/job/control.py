"""Talking to a job's run from another process, through small files in its folder, which works on every system.

`job.stop` asks the run to stop, `job.exclusions/` holds patterns to add, and `job.run.json` is the run's report.
"""

import time
import uuid
from collections.abc import Iterator
from contextlib import suppress

import msgspec
from msgspec import Struct

from netrake.errors import JobError
from netrake.job.database import explained
from netrake.job.folder import Folder, replacing
from netrake.scope.patterns import Patterns
from netrake.settings import Settings, changed, checked

TIME_TO_STOP = 15.0


class Report(Struct, omit_defaults=True):
    """How the last run is going, or how it went."""

    samples: list[tuple[float, int]] = []  # seconds into the run, and the pages or files that the job then had
    seconds_left: float | None = None
    limited_by: str = ""
    replayed: tuple[int, int] | None = None  # kept pages read again so far, and in all
    notes: list[str] = []
    problem: str = ""  # why it read nothing, or could not go on


def read_report(folder: Folder) -> Report:
    try:
        return msgspec.json.decode(folder.report.read_bytes(), type=Report)
    except (OSError, msgspec.DecodeError):
        return Report()


def write_report(folder: Folder, report: Report) -> None:
    # A report is not worth a run: the disk may be full, and on Windows a reader holds the old one.
    with suppress(OSError), replacing(folder.report) as partial:
        partial.write_bytes(msgspec.json.encode(report))


def stop(folder: Folder, seconds: float = TIME_TO_STOP) -> None:
    """Stop the job's run as Ctrl-C would, whichever program runs it, and wait for that."""
    until = time.monotonic() + seconds
    with explained(folder.path):
        while folder.is_running():
            folder.stop.touch()  # each time, as a run that has only just begun clears it
            if time.monotonic() > until:
                raise JobError(
                    f"{folder.name} was asked to stop, and has not yet. It may be writing an export or waiting in a "
                    "sign-in window. Try again, or end the program that runs it."
                )
            time.sleep(0.05)


def exclude(folder: Folder, pattern: str) -> None:
    """Add an --exclude pattern. A run that is under way takes it up within a moment, also for its queue."""
    Patterns(checked({"exclude": pattern})["exclude"])
    with explained(folder.path):
        folder.exclusions.mkdir(exist_ok=True)
        with replacing(folder.exclusions / f"{time.time_ns()}-{uuid.uuid4().hex}.txt") as partial:
            partial.write_text(pattern.strip(), "utf-8")
        if not folder.is_running():
            with folder.locked():
                settings = Settings(**folder.read_settings())
                for each in take_exclusions(folder):
                    folder.write_settings(settings := changed(settings, {"exclude": (each,)}))


def take_exclusions(folder: Folder) -> Iterator[str]:
    """For the holder of the lock. Each is removed once the caller has dealt with it, so a kill loses none."""
    for path in sorted(folder.exclusions.glob("*.txt")):
        yield path.read_text("utf-8")
        path.unlink()
