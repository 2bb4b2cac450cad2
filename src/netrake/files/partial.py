"""A file while it arrives. Its first answer's head lies beside it, so that a later request can go on by range."""

import asyncio
import hashlib
import re
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from netrake.fetch.exchange import Head, head_from, moment

FIRST_BYTES = 1 << 20  # enough for a picture's header behind its thumbnails and colour profiles
WORTH_RESUMING = 0.05  # seconds; most files are whole sooner, and their heads are never written

_BATCH = 8 << 20
_RANGE = re.compile(r"bytes +(?:(\d{1,19})-\d+|\*)/(\d{1,19}|\*)", re.IGNORECASE)


class Partial:
    def __init__(self, path: str) -> None:
        self.path, self._head_path = path, path + ".head"
        self.head: Head | None = None  # of the answer that the bytes came from, if it can be resumed
        self.size = 0
        self.start = b""
        self._hash = hashlib.sha256()
        self._unhashed: list[bytes] = []
        self._hashed = 0
        self._hashing: asyncio.Future[None] | None = None
        self._file: BinaryIO | None = None
        self._timer: asyncio.TimerHandle | None = None

    async def recall(self) -> dict[str, str]:
        """Take in what an earlier try left, and give the headers that ask for the rest."""
        with suppress(FileNotFoundError, ValueError):
            with open(self._head_path, "rb") as file:  # noqa: PTH123  (pathlib would double the cost of a miss)
                head = head_from(file.read())
            with Path(self.path).open("rb") as file:
                while piece := await asyncio.to_thread(file.read, _BATCH):
                    await self._count(piece)
            if self.size and (validator := _validator(head)):
                self.head = head
                return {"Range": f"bytes={self.size}-", "If-Range": validator, "Accept-Encoding": "identity"}
        return {}

    def continues(self, head: Head) -> bool:
        """Whether a 206 holds the rest of this very file, or a 416 shows that there is no rest."""
        stated = _RANGE.fullmatch(head.headers.get("content-range", "").strip())
        if self.head is None:
            return False
        if head.status == 416:
            return (stated[2] if stated else self.head.headers.get("content-length")) == str(self.size)
        total = self.head.headers.get("content-length")
        same = all(
            head.headers[name] == self.head.headers[name]
            for name in ("etag", "last-modified")
            if name in head.headers and name in self.head.headers
        )  # some servers honour Range and pass over If-Range
        return bool(stated and stated[1] == str(self.size) and total in (None, stated[2]) and same and not head.coding)

    def is_whole_in(self, head: Head) -> bool:
        """Whether a 206 holds the file from its first byte to its last, as some servers send unasked."""
        return (
            head.status == 206
            and (total := self.total(head)) is not None
            and f" 0-{total - 1}/" in head.headers["content-range"]
        )

    def total(self, head: Head) -> int | None:
        """The whole file's size, by an answer that continues it."""
        stated = _RANGE.fullmatch(head.headers.get("content-range", "").strip())
        return int(stated[2]) if stated and stated[2] != "*" else None

    async def begin(self, head: Head | None) -> None:
        """Start from the first byte."""
        if self.size:
            await self._settle_hash()
            self.discard()
            self._hash, self.size, self._hashed, self.start = hashlib.sha256(), 0, 0, b""
        self.head = head if head and not head.coding and _validator(head) else None
        if self.head:
            self._timer = asyncio.get_running_loop().call_later(WORTH_RESUMING, self._write_head)

    async def add(self, piece: bytes) -> None:
        if self._file is None:
            self._file = open(self.path, "ab" if self.size else "wb")  # noqa: PTH123, SIM115
        self._file.write(piece)
        self._file.flush()
        await self._count(piece)

    async def finish(self) -> str:
        """The whole file's SHA-256. The head stays until the file has its name, in case the run is killed first."""
        await self._settle_hash()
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
        """A large file is hashed on a thread, one batch behind."""
        if self.size < FIRST_BYTES:
            self.start += piece[:FIRST_BYTES]
        self.size += len(piece)
        self._unhashed.append(piece)
        if self.size - self._hashed >= _BATCH:
            if self._hashing:
                await self._hashing
            batch, self._unhashed, self._hashed = self._unhashed, [], self.size
            self._hashing = asyncio.get_running_loop().run_in_executor(None, self._digest, batch)

    async def _settle_hash(self) -> None:
        if self._hashing:
            await self._hashing
        self._digest(self._unhashed)
        self._unhashed = []

    def _digest(self, pieces: list[bytes]) -> None:
        for piece in pieces:
            self._hash.update(piece)


def remove(path: str) -> None:
    """The head goes first: bytes with no head are never resumed."""
    for each in (path + ".head", path):
        Path(each).unlink(missing_ok=True)


def _validator(head: Head) -> str | None:
    """What If-Range may hold (RFC 9110 sections 13.1.5 and 8.8.2.2)."""
    if tag := head.headers.get("etag"):
        return None if tag.startswith("W/") else tag
    modified, now = moment(head.headers.get("last-modified", "")), moment(head.headers.get("date", ""))
    return head.headers["last-modified"] if modified and now and now - modified >= 1 else None
