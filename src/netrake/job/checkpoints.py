"""Copying the write-ahead log into `job.db` on a thread, so that the crawl does not wait for the disk."""

import sqlite3
import threading
from contextlib import closing, suppress
from pathlib import Path

from netrake.job.database import connect

EVERY = 0.2


class Checkpoints:
    """The writer still makes its own checkpoint when the log is long, but finds little left to copy."""

    def __init__(self, database: Path) -> None:
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._copy, args=(database,), daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._stopped.set()
        self._thread.join()

    def _copy(self, database: Path) -> None:
        if self._stopped.wait(EVERY):
            return
        with suppress(sqlite3.Error), closing(connect(database)) as db:  # the writer meets the fault too, and tells
            while not self._stopped.wait(EVERY):
                db.execute("PRAGMA wal_checkpoint(PASSIVE)")
