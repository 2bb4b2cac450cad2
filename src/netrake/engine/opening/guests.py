"""Runs for a caller who does not own the folder of jobs, as an assistant does not."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from netrake.engine import opening
from netrake.engine.opening.checks import check
from netrake.engine.opening.identity import is_guests_job
from netrake.engine.shared.open_job import OpenJob
from netrake.errors import UsageError
from netrake.job.database import reading
from netrake.job.endings import is_due_for_update
from netrake.job.folder import Folder
from netrake.settings import MANNERS, Settings, changed, checked, described, names_in

_UNATTENDED = {"sign_in": False, "show_page": "never"}


def imposed_on_guests(given: Mapping[str, Any]) -> dict[str, Any]:
    """The owner's settings with the guard and the manners, for every run. Raises UsageError.

    Defaults are written out, so that they also replace whatever a job was given at the command line meanwhile.
    """
    manners = {name: described()[name].default for name in names_in(MANNERS) if not described()[name].for_download}
    settings = {"allow_private": False, "insecure": False, **checked(given), **manners, "untrusted_sources": True}
    check(Settings(**settings, sources=["https://example.com/"]))
    return settings


@contextmanager
def open_as_guest(
    folder: Folder, urls: Sequence[str], wanted: Mapping[str, Any], imposed: Mapping[str, Any]
) -> Iterator[OpenJob]:
    """A new job, or a guest's earlier one with the `wanted` settings and then the `imposed` laid over it."""
    asked, name = checked(wanted), folder.path.name
    given = {**asked, **imposed, **_UNATTENDED}
    if not folder.toml.exists():
        if folder.path.exists() and (not folder.path.is_dir() or any(folder.path.iterdir())):
            raise UsageError(f"The name {name} is taken by something that is not a job. Give another name.")
        chosen = opening.start({**given, "sources": urls, "output": folder.path}, temporary=False)
    else:
        folder.require()
        stored = Settings(**folder.read_settings())
        if not is_guests_job(stored, urls, given.get("download", False)):
            raise UsageError(
                f"{name} is another job. To go on with it, give its addresses and kind; or use a new name."
            )
        with reading(folder.database) as db:
            update = changed(stored, asked) == stored and is_due_for_update(db)
        chosen = opening.resume(folder, given, False, update)
    with chosen as job:
        yield job
