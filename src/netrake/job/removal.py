"""Deleting a job. Its folder may hold the user's own things too, so only what netrake put there goes."""

import os
import shutil
from contextlib import suppress
from itertools import count, takewhile
from pathlib import Path

from netrake.errors import JobError
from netrake.files.names import fold
from netrake.job.database import explained, reading
from netrake.job.folder import Folder


def delete_job(folder: Folder, keep_files: bool = False) -> bool:
    """Whether the folder itself is gone."""
    with explained(folder.path):
        if not folder.toml.is_file():
            folder.require()
        with folder.locked():
            if not keep_files:
                with suppress(JobError):  # with no database to name them, the files stay
                    _delete_files(folder)
            for own in (folder.view, folder.exclusions):
                shutil.rmtree(own, ignore_errors=True)
            for path in (*_working_files(folder), folder.toml):  # last, so that a job half deleted is still listed
                path.unlink(missing_ok=True)
        (folder.path / "lock").unlink(missing_ok=True)
    for path in (folder.list_copy(0).parent, folder.partials, folder.path):
        with suppress(OSError):
            path.rmdir()
    return not folder.path.exists()


def _working_files(folder: Folder) -> list[Path]:
    databases = (folder.database, folder.secrets)
    return [
        *takewhile(Path.is_file, map(folder.list_copy, count())),
        *folder.partials.glob("[0-9a-f]" * 24 + ".part*"),
        *(Path(f"{path}{ending}") for path in databases for ending in ("", "-wal", "-shm", "-journal")),
        *(folder.journal, folder.report, folder.stop, folder.fields),
    ]


def _delete_files(folder: Folder) -> None:
    with reading(folder.database) as db:
        for top, _, names in os.walk(folder.path / "files", topdown=False):
            for path in (Path(top, name) for name in names):
                folded = fold(path.relative_to(folder.path).as_posix())
                if db.execute("SELECT 1 FROM names WHERE folded = ?", (folded,)).fetchone():
                    path.unlink()
            with suppress(OSError):
                Path(top).rmdir()
