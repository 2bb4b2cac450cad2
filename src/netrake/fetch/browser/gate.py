"""Chromium's only way out: a proxy on loopback that lets nothing through but the WebSockets a page has announced.

What else the relay does not intercept, such as preconnects and shared workers, fails at the rules for names.
"""

import asyncio
import re
import secrets
from contextlib import closing, suppress

from playwright.async_api import ProxySettings
from yarl import URL

from netrake.fetch.exchange import Connection
from netrake.fetch.failures import CONNECT_SECONDS
from netrake.fetch.guard import network_of, network_of_name
from netrake.fetch.names import Names
from netrake.fetch.proxies import Proxies
from netrake.fetch.tls import tls_of

# The one name that Chromium can resolve. It leads to loopback, so no page may be able to guess it.
GATE_NAME = f"{secrets.token_hex(16)}.invalid"

_CONNECT = re.compile(rb"CONNECT ([!-~]+):(\d{1,5}) ")
_NOTICE_SECONDS = 2.0  # a socket's connection can come before the news of it
_Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]


class Gate:
    def __init__(self, connection: Connection) -> None:
        self._names, self._proxies = Names(connection.resolve), Proxies(connection.proxy)
        self._connection = connection
        self._expected: dict[tuple[str, int], tuple[str, int]] = {}  # name and port, to scheme and `opens`
        self._news = asyncio.Event()
        self._tunnels: set[asyncio.Task[None]] = set()
        self._server: asyncio.Server | None = None

    async def start(self) -> ProxySettings:
        self._server = await asyncio.start_server(self._accept, "127.0.0.1", 0)
        port = self._server.sockets[0].getsockname()[1]
        # Only ws: and wss: are sent here. "<-loopback>" includes those to loopback and link-local addresses.
        return {"server": f"http://{GATE_NAME}:{port}", "bypass": "<-loopback>,http://*,https://*"}

    def expect(self, socket_url: str, opens: int) -> None:
        with suppress(ValueError):
            url = URL(socket_url, encoded=True)
            self._expected[url.raw_host or "", url.port or 0] = ("https" if url.scheme == "wss" else "http", opens)
            self._news.set()
            self._news.clear()

    def shut(self) -> None:
        """Ends every socket, and forgets those announced."""
        self._expected.clear()
        for tunnel in self._tunnels:
            tunnel.cancel()

    async def close(self) -> None:
        if self._server:
            self._server.close()
        self.shut()
        await asyncio.gather(*self._tunnels, self._names.close(), return_exceptions=True)

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        tunnel = asyncio.create_task(self._serve(reader, writer))
        self._tunnels.add(tunnel)
        tunnel.add_done_callback(self._tunnels.discard)
        tunnel.add_done_callback(lambda _: writer.close())

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError, EOFError, asyncio.LimitOverrunError):
            async with asyncio.timeout(_NOTICE_SECONDS):
                if not (asked := _CONNECT.match(await reader.readuntil(b"\r\n\r\n"))):
                    return
                host, port = asked[1].decode(), int(asked[2])
                while (host.strip("[]"), port) not in self._expected:
                    await self._news.wait()
            async with asyncio.timeout(CONNECT_SECONDS):
                far = await self._connect(host, port, writer)
            if far:
                with closing(far[1]):
                    await asyncio.gather(_copy(reader, far[1]), _copy(far[0], writer))

    async def _connect(self, host: str, port: int, near: asyncio.StreamWriter) -> _Streams | None:
        name = host.strip("[]")
        scheme, opens = self._expected[name, port]
        opens &= ~self._connection.closed
        if proxy := self._proxies.choose(scheme, f"{host}:{port}"):
            if network_of_name(name) & ~opens:
                return None
            url = URL(proxy.url)
            tls = (tls_of(self._connection) or True) if url.scheme == "https" else None
            far = await asyncio.open_connection(url.raw_host, url.port, ssl=tls)
            fields = "".join(f"{key}: {value}\r\n" for key, value in proxy.headers.items())
            far[1].write(f"CONNECT {host}:{port} HTTP/1.1\r\nHost: {host}:{port}\r\n{fields}\r\n".encode())
            return far  # Chromium reads that proxy's reply as ours
        for found in await self._names.resolve(name):
            if not network_of(found["host"]) & ~opens:
                with suppress(OSError):
                    far = await asyncio.open_connection(found["host"], port)
                    near.write(b"HTTP/1.1 200 OK\r\n\r\n")
                    return far
        return None


async def _copy(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with suppress(OSError), closing(writer):
        while (piece := await reader.read(65_536)) and not writer.is_closing():
            writer.write(piece)
            await writer.drain()
