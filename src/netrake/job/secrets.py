"""`secrets.db`: the job's cookies, headers, proxy and passwords, readable by its owner alone."""

import sqlite3
from pathlib import Path


class Secrets:
    """Named values. The file exists only once there is one to keep."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._db: sqlite3.Connection | None = None
        if path.exists():
            self._open()

    def _open(self) -> sqlite3.Connection:
        self._path.touch(mode=0o600)  # SQLite gives its journal the same mode
        self._db = sqlite3.connect(self._path, check_same_thread=False)
        self._db.executescript(
            "PRAGMA synchronous = OFF; PRAGMA secure_delete = ON;"
            "CREATE TABLE IF NOT EXISTS secrets (name TEXT PRIMARY KEY, value BLOB NOT NULL)"
        )
        return self._db

    def get(self, name: str) -> bytes | None:
        row = self._db.execute("SELECT value FROM secrets WHERE name = ?", (name,)).fetchone() if self._db else None
        return bytes(row[0]) if row else None

    def put(self, name: str, value: bytes | None) -> None:
        if value is not None:
            (self._db or self._open()).execute("INSERT OR REPLACE INTO secrets VALUES (?, ?)", (name, value))
        elif self._db:
            self._db.execute("DELETE FROM secrets WHERE name = ?", (name,))

    def commit(self) -> None:
        if self._db:
            self._db.commit()

    def close(self) -> None:
        if self._db:
            self._db.close()
