"""Messages over a socket: four bytes of length, then MessagePack."""

import asyncio
from collections.abc import Callable
from typing import cast

import msgspec

_encode = msgspec.msgpack.Encoder().encode


class Channel(asyncio.Protocol):
    def __init__(self, received: Callable[[memoryview], None], lost: Callable[[], None]) -> None:
        self._received, self._lost = received, lost
        self._pieces: list[bytes] = []
        self._have, self._need = 0, 4

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)

    def connection_lost(self, exc: Exception | None) -> None:
        self._lost()

    def send(self, message: object) -> None:
        """The loop may hold the bytes until its turn ends, and so sends many messages in one write."""
        if not self._transport.is_closing():
            data = _encode(message)
            self._transport.writelines((len(data).to_bytes(4), data))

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
