"""Copying files into a folder of the user's. Nothing that is there is ever overwritten."""

import filecmp
import shutil
from itertools import count
from pathlib import Path

from netrake.files.names import numbered
from netrake.job.database import explained, reading
from netrake.job.folder import Folder, replacing


def deliver(folder: Folder, target: Path) -> None:
    """The job's files, in the folders that they have under `files/`."""
    with reading(folder.database) as db:
        for (path,) in db.execute("SELECT DISTINCT path FROM files WHERE path NOT NULL"):
            copy_file(folder.path / path, target / path.removeprefix("files/"))
    folder.note(f"copied the files to {target}")


def copy_file(source: Path, wanted: Path) -> None:
    """An equal file of that name is left as it is. Beside a different one, the copy gets a number."""
    with explained(wanted.parent):
        for number in count(1):
            path = wanted.with_name(numbered(wanted.name, number))
            if not path.exists():
                path.parent.mkdir(parents=True, exist_ok=True)
                with replacing(path) as partial:
                    shutil.copyfile(source, partial)
                return
            if filecmp.cmp(source, path, shallow=False):
                return
