"""Giving whole files their names in `files/`.

A file's row is committed before the file is moved, and a move that a kill cut short is made by the next run. So
`files/` never holds a file that is partial, or that the job does not know.
"""

import os
from contextlib import suppress
from hashlib import blake2b
from itertools import count
from pathlib import Path

from netrake.files.names import fold, numbered
from netrake.job.addresses import Address
from netrake.job.folder import Folder
from netrake.job.store import Store, Taken, Tallies

_TWIN = """SELECT coalesce((SELECT path FROM files WHERE sha256 = ?1 ORDER BY seq DESC LIMIT 1),
    (SELECT path FROM superseded WHERE sha256 = ?1))"""


class Filing:
    def __init__(self, store: Store, folder: Folder, keep_folders: bool = False) -> None:
        self._store, self._tallies, self._keep_folders = store, Tallies(store), keep_folders
        self._job, self._partials = f"{folder.path}{os.sep}", f"{folder.partials}{os.sep}"
        self._due: dict[str, tuple[str, str | None]] = {}  # by partial name: its path, and that of an equal file
        self._promised: set[str] = set()
        self._due.update((name, (path, twin)) for name, path, twin in store.run("SELECT * FROM moves").fetchall())
        self.move()
        store.commit()

    def open(self) -> None:
        """Before any file is taken. `close` must follow."""
        Path(self._partials).mkdir(exist_ok=True)

    def partial_for(self, key: str) -> str:
        return self._partials + _partial_name(key)

    def place(self, address: Address, taken: Taken, folders: list[str]) -> str | None:
        """The path that the file gets at the next commit; None if it is only listed."""
        path = None
        if taken.sha256:
            (twin,) = self._store.run(_TWIN, (taken.sha256,)).fetchone()
            if twin and twin not in self._promised and not self._holds(twin, taken.size):
                twin = None  # the user has removed or changed it
            path = twin if twin and not self._keep_folders else self._lost_path(address, taken)
            path = path or self._free_path(folders, taken.name)
            self._promised.add(path)
            self._due[name := _partial_name(address.key)] = path, twin
            self._store.run("INSERT OR REPLACE INTO moves VALUES (?, ?, ?)", (name, path, twin))
        return path

    def move(self) -> None:
        """Call it after each commit."""
        if not self._due:
            return
        for name, (path, twin) in self._due.items():
            partial, target = self._partials + name, self._job + path
            with suppress(FileNotFoundError):
                os.unlink(partial + ".head")  # noqa: PTH108  (pathlib would double the cost of a file)
            if twin and twin != path:
                with suppress(OSError):  # a disk with no hard links gets a second copy
                    Path(target).parent.mkdir(parents=True, exist_ok=True)
                    os.link(self._job + twin, target)
            if os.path.lexists(target):
                Path(partial).unlink(missing_ok=True)
                continue
            try:
                os.rename(partial, target)  # noqa: PTH104
            except FileNotFoundError:
                if os.path.lexists(partial):
                    Path(target).parent.mkdir(parents=True, exist_ok=True)
                    Path(partial).rename(target)
        self._due.clear()
        self._promised.clear()
        self._store.run("DELETE FROM moves")

    def close(self, finished: bool) -> None:
        """Partial files stay unless the job has `finished` with no failure, as --retry-failed goes on from them."""
        if finished:
            for partial in Path(self._partials).iterdir():
                partial.unlink()
        with suppress(OSError):
            Path(self._partials).rmdir()

    def _lost_path(self, address: Address, taken: Taken) -> str | None:
        """Where this very file lay, if it has been removed."""
        sql = "SELECT path FROM files WHERE address = ? AND sha256 = ?"
        row = self._store.run(sql, (address.id, taken.sha256)).fetchone()
        return row[0] if row and not os.path.lexists(self._job + row[0]) else None

    def _holds(self, path: str, size: int | None) -> bool:
        with suppress(OSError):
            return Path(self._job + path).stat().st_size == size
        return False

    def _free_path(self, folders: list[str], name: str) -> str:
        path = "files"
        for folder in folders if self._keep_folders else ():
            path = self._claim_folder(path, folder)
        if not self._claim_file(wanted := f"{path}/{name}"):
            # So that ten thousand files called image.jpg do not each count from 2. A number may cut a long name short,
            # so names share a counter if they are equal once cut.
            counter = "name " + fold(f"{path}/{numbered(name, 10**6)}")
            while not self._claim_file(wanted := f"{path}/{numbered(name, self._tallies.add(counter) + 1)}"):
                pass
        return wanted

    def _claim_file(self, path: str) -> bool:
        if os.path.lexists(self._job + path):
            return False
        return bool(self._store.run("INSERT OR IGNORE INTO names VALUES (?, NULL)", (fold(path),)).rowcount)

    def _claim_folder(self, parent: str, name: str) -> str:
        """Folders that some disk would take as one are one, as first spelled. A folder gives way to a file."""
        for number in count(1):
            path = f"{parent}/{numbered(name, number) if number > 1 else name}"
            row = self._store.run("SELECT folder FROM names WHERE folded = ?", (fold(path),)).fetchone()
            if row and row[0]:
                return str(row[0])
            if not row and not Path(self._job + path).is_file():
                break
        self._store.run("INSERT INTO names VALUES (?, ?)", (fold(path), path))
        return path


def _partial_name(key: str) -> str:
    return blake2b(key.encode(), digest_size=12).hexdigest() + ".part"
