"""An HTTP answer whose body is still arriving."""

import asyncio
from contextlib import suppress

import aiohttp
from aiohttp.connector import Connection as Link
from aiohttp.http import RawResponseMessage

from netrake.fetch.decoding import too_large
from netrake.fetch.exchange import head_of
from netrake.fetch.failures import NETWORK_ERRORS, Attempt, failure

BYTES_PER_SECOND = 10_000  # each so many bytes of body earn one more second

_BODY_ERRORS = (*NETWORK_ERRORS, RuntimeError)  # after a broken chunk, aiohttp only closes the connection
_SMALL_BODY = 32_768  # an unwanted body this small costs less to read than a new connection would
_SMALL_BODY_SECONDS = 0.2


class Answer:
    """The body is given as it was sent, still packed. Reading it raises FetchFailed."""

    def __init__(
        self,
        link: Link,
        message: RawResponseMessage,
        content: aiohttp.StreamReader,
        network: int,
        attempt: Attempt,
        timeout: float,
        deadline: float,
    ) -> None:
        self._link, self._content = link, content
        self._attempt, self._timeout, self._deadline = attempt, timeout, deadline
        self._peeked = b""
        status_line = f"HTTP/{message.version.major}.{message.version.minor} {message.code} {message.reason or ''}"
        self.head = head_of(status_line.encode(errors="surrogateescape"), message.raw_headers, network)

    @property
    def length(self) -> int | None:
        """The body's size, where the site states it."""
        stated = self.head.headers.get("content-length")
        return None if stated is None else int(stated)

    async def piece(self) -> bytes:
        """What has come since the last call; nothing at the end."""
        if piece := self._peeked:
            self._peeked = b""
            return piece
        try:
            if not (piece := self._content.read_nowait()) and not self._content.is_eof():
                # Time earned by a fast start cannot be spent on a longer silence than the timeout.
                async with asyncio.timeout_at(min(self._deadline, asyncio.get_running_loop().time() + self._timeout)):
                    piece = await self._content.readany()
        except _BODY_ERRORS as error:
            raise failure(error, self._attempt, self._timeout, in_body=True) from error
        self._deadline += len(piece) / BYTES_PER_SECOND
        return piece

    async def peek(self, size: int) -> bytes:
        """At least this much of the start, if the body is that long. It is still there to be read."""
        start = b""
        while (piece := await self.piece()) and len(start := start + piece) < size:
            pass
        self._peeked = start
        return start

    async def read(self, limit: int, cut: bool = False) -> bytes:
        """The whole body. A longer one than `limit` is a failure, or with `cut` is cut to that length."""
        if not cut and not self._content.is_eof() and (self.length or 0) > limit:
            raise too_large(limit)
        parts, size = [], 0
        while (self._peeked or not self._content.at_eof()) and not (cut and size >= limit):
            parts.append(await self.piece())
            size += len(parts[-1])
            if size > limit and not cut:
                raise too_large(limit)
        return b"".join(parts)[:limit]

    async def discard(self) -> None:
        """Give a small unwanted body a moment to arrive, so that its connection can be used again."""
        if not self._content.is_eof() and 0 < (self.length or 0) <= _SMALL_BODY:
            with suppress(*_BODY_ERRORS):
                async with asyncio.timeout(_SMALL_BODY_SECONDS):
                    await self._content.read()

    def close(self) -> None:
        """After a whole body, the connection is already back in the pool."""
        self._link.close()
