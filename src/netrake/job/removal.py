"""Deleting a job. Its folder may hold the user's own things too, so only what netrake put there goes."""

import os
import shutil
from contextlib import suppress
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
            for pattern in ("lists/[0-9]*", "partial/*.part*", "exclusions/*.txt"):
                for path in folder.path.glob(pattern):
                    path.unlink()
            if any(folder.view.glob("*.lock")):
                shutil.rmtree(folder.view, ignore_errors=True)
            databases = (Path(f"{path}{end}") for path in (folder.database, folder.secrets) for end in _COMPANIONS)
            for path in (*databases, folder.journal, folder.report, folder.stop, folder.toml):
                path.unlink(missing_ok=True)
        (folder.path / "lock").unlink(missing_ok=True)
    for path in (folder.path / "lists", folder.partials, folder.exclusions, folder.path):
        with suppress(OSError):
            path.rmdir()
    return not folder.path.exists()


_COMPANIONS = ("", "-wal", "-shm", "-journal")


def _delete_files(folder: Folder) -> None:
    with reading(folder.database) as db:
        for top, _, names in os.walk(folder.path / "files", topdown=False):
            for path in (Path(top, name) for name in names):
                folded = fold(path.relative_to(folder.path).as_posix())
                if db.execute("SELECT 1 FROM names WHERE folded = ?", (folded,)).fetchone():
                    path.unlink()
            with suppress(OSError):
                Path(top).rmdir()
