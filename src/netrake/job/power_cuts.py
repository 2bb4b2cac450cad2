"""Finding the files that a power cut left unwritten, so that they are taken again.

A system holds what was written in memory for a while, and a file's row may reach the disk before its bytes do. To wait
for the disk at every file would cost more than taking it. So the last files are looked at, and only when the machine
has started anew since the job was last written.
"""

import hashlib
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from netrake.job.addresses import State
from netrake.job.database import fact, set_fact
from netrake.job.filing import Filing
from netrake.job.folder import Folder
from netrake.job.store import Store
from netrake.text import counted

HELD_BACK = 300  # seconds; Linux begins to write a file out after 30, and a slow disk may be far behind
COARSEST_CLOCK = 2  # seconds, in a FAT file's time
BLOCK = 4096  # bytes; a system writes a file out in whole multiples of this

# A file that repeats another's bytes has that one's time, so it says nothing of how far back the search has come.
_NEWEST_FIRST = """SELECT path, bytes, sha256 FROM files AS f WHERE sha256 NOT NULL
    AND sha256 NOT IN (SELECT sha256 FROM superseded)
    AND seq = (SELECT min(seq) FROM files WHERE sha256 = f.sha256) ORDER BY seq DESC"""


def mend(store: Store, folder: Folder) -> None:
    """Remove each such file and queue its address again."""
    written = fact(store.db, "written", 0.0)
    started = time.time() - time.monotonic()  # later than the true start after a sleep, which only costs a look
    if written > started or not store.run("SELECT 1 FROM files WHERE sha256 NOT NULL LIMIT 1").fetchone():
        return
    Filing(store, folder)  # makes the moves that were due
    lost = list(_unwritten(store, folder.path, written))
    for first, digest in lost:
        sql = "SELECT address, path, bytes FROM files WHERE sha256 = ?"
        for number, path, size in store.run(sql, (digest,)).fetchall():
            file = folder.path / path
            if path == first or not file.is_file() or _is_torn(file, size, digest, written):
                file.unlink(missing_ok=True)
                _queue_again(store, number, size)
    if lost:
        set_fact(store.db, "done", False)
        folder.note(f"{counted(len(lost), 'file')} had not reached the disk when the machine stopped; taking again")
    store.commit()


def _unwritten(store: Store, job: Path, written: float) -> Iterator[tuple[str, str]]:
    """A power cut can make only the very last files vanish. Any others that are missing, the user took away."""
    vanished: list[tuple[str, str]] | None = []
    for path, size, digest in store.db.execute(_NEWEST_FIRST):
        file = job / path
        if not file.is_file():
            if vanished is not None:
                vanished.append((path, digest))
        elif file.stat().st_mtime < written - HELD_BACK:
            return
        elif not _is_users(file, written):
            yield from vanished or ()
            vanished = None
            if _is_torn(file, size, digest, written):
                yield path, digest


def _is_torn(file: Path, size: int, digest: str, written: float) -> bool:
    """Whether it lacks whole blocks. A file that differs in any other way was edited, and must not be removed."""
    if _is_users(file, written):
        return False
    if (actual := file.stat().st_size) != size:
        return actual < size and actual % BLOCK == 0
    hasher, has_hole = hashlib.sha256(), False
    with file.open("rb") as content:
        for block in iter(partial(content.read, BLOCK), b""):
            hasher.update(block)
            has_hole = has_hole or block == bytes(len(block))
    return has_hole and hasher.hexdigest() != digest


def _is_users(file: Path, written: float) -> bool:
    """Whether it was changed after the job's last run."""
    return file.stat().st_mtime > written + COARSEST_CLOCK


def _queue_again(store: Store, number: int, size: int) -> None:
    address = store.get(number)
    if address.state in (State.READ, State.FILED) and address.ways:
        address.status = None
        store.settle(address, State.QUEUED)
        store.files -= 1
        store.bytes -= size
