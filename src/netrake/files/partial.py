"""A file while it arrives. Its first answer's head lies beside it, so that a later request can go on by range."""

import asyncio
import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO

from netrake.fetch.exchange import Head, head_from, is_strong_date
from netrake.fetch.heads import range_of

FIRST_BYTES = 1 << 20  # enough for a picture's header behind its thumbnails and colour profiles
WORTH_RESUMING = 0.05  # seconds; most files are whole sooner, and their heads are never written

_BATCH = 8 << 20


class _Behind:
    """Work on a file's pieces, in order. For a large file it runs on a thread, while more arrives."""

    def __init__(self, work: Callable[[list[bytes]], None]) -> None:
        self._work = work
        self._waiting: list[bytes] = []
        self._size = 0
        self._running: asyncio.Future[None] | None = None

    async def put(self, piece: bytes, offset: int) -> None:
        if offset < _BATCH:
            return self._work([piece])
        self._waiting.append(piece)
        self._size += len(piece)
        if self._running and not self._running.done() and self._size < _BATCH:
            return None
        if self._running:
            await self._running
        batch, self._waiting, self._size = self._waiting, [], 0
        self._running = asyncio.get_running_loop().run_in_executor(None, self._work, batch)
        self._running.add_done_callback(lambda done: done.cancelled() or done.exception())  # if the visit is abandoned
        return None

    async def drain(self) -> None:
        if self._running:
            await self._running
            batch, self._waiting, self._size = self._waiting, [], 0
            self._work(batch)


class Partial:
    def __init__(self, path: str) -> None:
        self.path, self._head_path = path, path + ".head"
        self.head: Head | None = None  # of the answer that the bytes came from, if it can be resumed
        self.size = 0
        self.start = b""  # the first bytes of what an earlier try left
        self._begin_hash()
        self._writing: _Behind | None = None
        self._file: BinaryIO | None = None
        self._timer: asyncio.TimerHandle | None = None

    async def recall(self) -> dict[str, str]:
        """Take in what an earlier try left, and give the headers that ask for the rest."""
        with suppress(FileNotFoundError, ValueError):
            with open(self._head_path, "rb") as file:  # noqa: PTH123  (pathlib would double the cost of a miss)
                head = head_from(file.read())
            with Path(self.path).open("rb") as file:
                while piece := await asyncio.to_thread(file.read, _BATCH):
                    self.start = self.start or piece[:FIRST_BYTES]
                    await self._count(piece)
            if self.size and (validator := _validator(head)):
                self.head = head
                return {"Range": f"bytes={self.size}-", "If-Range": validator, "Accept-Encoding": "identity"}
        return {}

    def continues(self, head: Head) -> bool:
        """Whether a 206 holds the rest of this very file, or a 416 shows that there is no rest."""
        stated = range_of(head)
        if self.head is None:
            return False
        if head.status == 416:
            return (stated["total"] if stated else self.head.headers.get("content-length")) == str(self.size)
        total = self.head.headers.get("content-length")
        same = all(
            head.headers[name] == self.head.headers[name]
            for name in ("etag", "last-modified")
            if name in head.headers and name in self.head.headers
        )  # some servers honour Range and pass over If-Range
        follows = stated and stated["first"] == str(self.size) and total in (None, stated["total"])
        return bool(follows and same and not head.coding)

    def total(self, head: Head) -> int | None:
        """The whole file's size, by an answer that continues it."""
        stated = range_of(head)
        return int(stated["total"]) if stated and stated["total"] != "*" else None

    async def begin(self, head: Head | None) -> None:
        """Start from the first byte."""
        if self.size:
            await self.settle()
            self.discard()
            self._begin_hash()
            self.size, self.start = 0, b""
        self.head = head if head and not head.coding and _validator(head) else None
        if self.head:
            self._timer = asyncio.get_running_loop().call_later(WORTH_RESUMING, self._write_head)

    async def add(self, piece: bytes) -> None:
        if self._file is None or self._writing is None:
            self._file = open(self.path, "ab" if self.size else "wb")  # noqa: PTH123, SIM115
            self._writing = _Behind(partial(_write, self._file))
        await self._writing.put(piece, self.size)
        await self._count(piece)

    async def settle(self) -> None:
        """Wait until all that was added is written and hashed."""
        if self._writing:
            await self._writing.drain()
        await self._hashing.drain()

    async def finish(self) -> str:
        """The whole file's SHA-256. The head stays until the file has its name, in case the run is killed first."""
        await self.settle()
        self.close(whole=True)
        return self._hash.hexdigest()

    def close(self, whole: bool = False) -> None:
        if self._timer and self.size and not whole:
            self._write_head()
        if self._timer:
            self._timer.cancel()
            self._timer = None
        if self._file:
            with suppress(OSError):  # all that could be written has been flushed
                self._file.close()

    def discard(self) -> None:
        self.close(whole=True)
        self._file = None
        remove(self.path)

    def _write_head(self) -> None:
        if self.head:
            with suppress(OSError):  # the file then starts afresh
                Path(self._head_path).write_bytes(self.head.raw)

    async def _count(self, piece: bytes) -> None:
        await self._hashing.put(piece, self.size)
        self.size += len(piece)

    def _begin_hash(self) -> None:
        self._hash = hashlib.sha256()
        self._hashing = _Behind(partial(_each, self._hash.update))


def _each(take: Callable[[bytes], object], pieces: list[bytes]) -> None:
    for piece in pieces:
        take(piece)


def _write(file: BinaryIO, pieces: list[bytes]) -> None:
    file.writelines(pieces)
    file.flush()


def remove(path: str) -> None:
    """The head goes first: bytes with no head are never resumed."""
    for each in (path + ".head", path):
        Path(each).unlink(missing_ok=True)


def _validator(head: Head) -> str | None:
    """What If-Range may hold (RFC 9110 sections 13.1.5 and 8.8.2.2)."""
    if tag := head.headers.get("etag"):
        return None if tag.startswith("W/") else tag
    modified = head.headers.get("last-modified", "")
    return modified if is_strong_date(modified, head.headers.get("date", "")) else None
