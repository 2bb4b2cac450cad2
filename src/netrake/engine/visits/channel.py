"""Messages over a socket: four bytes of length, then MessagePack."""

import asyncio
import time
from collections.abc import Callable
from typing import cast

import msgspec

LONGEST_WAIT = 0.004  # the other side may have nothing else to do

_encode = msgspec.msgpack.Encoder().encode


class Channel(asyncio.Protocol):
    def __init__(self, received: Callable[[memoryview], None], lost: Callable[[], None]) -> None:
        self._received, self._lost = received, lost
        self._pieces: list[bytes] = []
        self._have, self._need = 0, 4
        self._loop = asyncio.get_running_loop()
        self._unsent: list[bytes] = []
        self._since = 0.0

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)

    def connection_lost(self, exc: Exception | None) -> None:
        self._lost()

    def send(self, message: object) -> None:
        """Messages wait for the loop's turn to end, or for a few more, so that many go in one write."""
        if not self._unsent:
            self._since = time.monotonic()
            self._loop.call_soon(self._flush)
        data = _encode(message)
        self._unsent += len(data).to_bytes(4), data
        if time.monotonic() - self._since > LONGEST_WAIT:
            self._flush()

    def _flush(self) -> None:
        unsent, self._unsent = self._unsent, []
        if unsent and not self._transport.is_closing():
            self._transport.write(b"".join(unsent))

    def close(self) -> None:
        self._transport.abort()

    def data_received(self, data: bytes) -> None:
        self._pieces.append(data)
        self._have += len(data)
        if self._have < self._need:
            return
        view = memoryview(b"".join(self._pieces))
        while len(view) >= (end := 4 + int.from_bytes(view[:4]) if len(view) >= 4 else 4):
            self._received(view[4:end])
            view = view[end:]
        self._pieces, self._have, self._need = [bytes(view)], len(view), end
