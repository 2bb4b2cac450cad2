"""Opening a job for a caller who does not own the folder of jobs, as an assistant does not."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any

from netrake.engine import opening
from netrake.engine.identity import is_guests_job
from netrake.errors import UsageError
from netrake.job.database import reading
from netrake.job.endings import is_due_for_update
from netrake.job.folder import Folder
from netrake.settings import Settings, changed, checked

_UNATTENDED = {"untrusted_sources": True, "sign_in": False, "show_page": "never"}


def open_as_guest(
    folder: Folder, urls: Sequence[str], wanted: Mapping[str, Any], imposed: Mapping[str, Any]
) -> AbstractContextManager[opening.OpenJob]:
    """A new job, or a guest's earlier one with the `wanted` settings laid over it. `imposed` are the owner's."""
    asked, name = checked(wanted), folder.path.name
    given = {**asked, **imposed, **_UNATTENDED}
    if not folder.toml.exists():
        if folder.path.exists() and (not folder.path.is_dir() or any(folder.path.iterdir())):
            raise UsageError(f"The name {name} is taken by something that is not a job. Give another name.")
        return opening.start({**given, "sources": urls, "output": folder.path}, temporary=False)
    folder.require()
    stored = Settings(**folder.read_settings())
    if not is_guests_job(stored, urls, given.get("download", False)):
        raise UsageError(f"{name} is another job. To go on with it, give its addresses and kind; or use a new name.")
    with reading(folder.database) as db:
        update = changed(stored, asked) == stored and is_due_for_update(db)
    return opening.resume(folder, given, False, update)
