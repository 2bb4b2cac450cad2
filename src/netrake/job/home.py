"""A folder that holds jobs, for the faces in which the user does not say where each one goes."""

from contextlib import suppress
from itertools import count
from pathlib import Path

from netrake.job.folder import Folder


def jobs_in(home: Path) -> list[Folder]:
    """Those last run come first."""
    found = []
    with suppress(OSError):
        for path in home.iterdir():
            with suppress(OSError):  # no job, or one that was deleted just now
                found.append(((path / "job.toml").stat().st_mtime, path))
    return [Folder(path) for _, path in sorted(found, reverse=True)]


def free_name(home: Path, stem: str) -> str:
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(name for name in names if not (home / name).exists())
