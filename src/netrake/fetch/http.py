"""One HTTP exchange, on aiohttp's connector, writer and parser.

Redirects, retries, cookies and pace are the caller's business. They are what aiohttp's session adds to those three, so
there is no session: it would double the cost of a request, and ask again after a disconnect outside the site's pace.
"""

import asyncio
import socket
from functools import lru_cache, partial

import aiohttp
from aiohttp.client_proto import ResponseHandler
from aiohttp.connector import Connection as Link
from aiohttp.http import RawResponseMessage, StreamWriter
from multidict import CIMultiDict
from yarl import URL

from netrake.fetch.answer import Answer
from netrake.fetch.exchange import ANY_NETWORK, Connection, FetchFailed, Request, cookie_bytes
from netrake.fetch.failures import CONNECT_SECONDS, NETWORK_ERRORS, Attempt, Refused, failure, proxy_failure, refusal
from netrake.fetch.guard import network_of, network_of_name
from netrake.fetch.mending import INTERIM, Mender
from netrake.fetch.names import Names
from netrake.fetch.proxies import Proxies, Proxy
from netrake.fetch.tls import tls_of
from netrake.reasons import Problem
from netrake.scope.address import name_of, split

_LONGEST_LINE = 65_536 + 1024  # a value of 64 KB, and its name
_MOST_HEADERS = 1000
_READ_AHEAD = 1 << 20  # with aiohttp's 64 KB, a large file would pause and resume its socket at every piece
_MOST_ORIGINS = 256
_TO_CONNECT = aiohttp.ClientTimeout(connect=CONNECT_SECONDS, ceil_threshold=float("inf"))
_ACCEPT = {
    "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
    "Accept-Encoding": "gzip, br, zstd",
}


class HttpFetcher:
    """Raises UsageError if the proxy or the file of certificates cannot be used."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._proxies = Proxies(connection.proxy)
        self._names = Names(connection.resolve)
        self._tls = tls_of(connection)
        self._origin = lru_cache(_MOST_ORIGINS)(self._new_origin)
        # A pool for each permission, or a connection made under a wide one could be reused under a narrow one.
        self._pools: dict[int, aiohttp.TCPConnector] = {}

    async def open(self, request: Request) -> Answer:
        """The answer, once its head has come. The caller closes it. Raises FetchFailed."""
        scheme, host, target = split(request.url.partition("#")[0])
        attempt, timeout = Attempt(name_of(host)), self._connection.timeout
        try:
            origin, attempt.proxy = self._origin(scheme, host)
            if attempt.proxy and scheme == "http":
                target = f"http://{host}{target}"
            async with asyncio.timeout(timeout) as clock:
                link = await _link(self._pool(request, attempt), origin)
                attempt.connected, network = True, _network_of(link, attempt) if request.opens == ANY_NETWORK else 0
                message, content = await _exchange(link, request, target, origin)
        except NETWORK_ERRORS as error:
            raise failure(error, attempt, timeout, in_body=False) from error
        except ValueError as error:
            problem = Problem("connection_failed", "the address or a header cannot be sent as written")
            raise FetchFailed(problem, connected=False) from error
        if message.code == 407 and attempt.proxy:
            link.close()
            raise proxy_failure(attempt.proxy, "refused the request with status 407")
        return Answer(link, message, content, network, attempt, timeout, clock.when() or 0)

    async def close(self) -> None:
        while self._pools:
            await self._pools.popitem()[1].close()
        await self._names.close()

    def _new_origin(self, scheme: str, host: str) -> tuple[aiohttp.ClientRequest, Proxy | None]:
        """What the connector needs to reach an origin, with the headers that every request to it starts from."""
        url, proxy = URL.build(scheme=scheme, authority=host, encoded=True), self._proxies.choose(scheme, host)
        agent = {"User-Agent": self._connection.user_agent}
        origin = aiohttp.ClientRequest("GET", url, headers=agent | _ACCEPT)
        if proxy:
            origin.update_proxy(URL(proxy.url), None, {"Host": origin.headers["Host"], **agent, **proxy.headers})
            if scheme == "http":  # https goes through a tunnel, where the site would read these
                origin.headers.update(proxy.headers)
        return origin, proxy

    def _pool(self, request: Request, attempt: Attempt) -> aiohttp.TCPConnector:
        opens = request.opens & ~self._connection.closed
        if attempt.proxy:
            if closed := network_of_name(attempt.name) & ~opens:
                raise refusal(attempt.name, closed)
            opens = ANY_NETWORK
        if opens not in self._pools:
            self._pools[opens] = aiohttp.TCPConnector(
                limit=0,
                resolver=self._names,
                use_dns_cache=False,
                ssl=self._tls or True,
                socket_factory=partial(_guarded_socket, opens),
            )
        return self._pools[opens]


async def _link(pool: aiohttp.TCPConnector, origin: aiohttp.ClientRequest) -> Link:
    """An answer that came unasked on a kept connection would pass for ours, and ours for that of the next request."""
    while len((link := await pool.connect(origin, [], _TO_CONNECT)).protocol or ()):
        link.close()
    return link


async def _exchange(
    link: Link, request: Request, target: str, origin: aiohttp.ClientRequest
) -> tuple[RawResponseMessage, aiohttp.StreamReader]:
    """Send the request and wait for the head of its answer. The link goes back to its pool after a whole body."""
    protocol = link.protocol
    assert protocol is not None
    try:
        if not request.keep_alive:
            protocol.force_close()  # even if the server does not repeat our "Connection: close"
        Mender(protocol, partial(_expect_answer, protocol, request.method))
        writer = StreamWriter(protocol, origin.loop)
        await writer.write_headers(f"{request.method} {target} HTTP/1.1", _headers(request, origin.headers))
        if request.headers and not (cookies := request.headers.get("Cookie", "")).isascii():
            assert writer._headers_buf is not None  # which aiohttp can only write as UTF-8
            writer._headers_buf = writer._headers_buf.replace(cookies.encode(), cookie_bytes(cookies))
        if request.body:
            await writer.write(request.body, drain=False)
        writer.set_eof()
        message, content = await protocol.read()
        while message.code in INTERIM:
            message, content = await protocol.read()
    except BaseException:
        link.close()
        raise
    content.on_eof(link.release)
    return message, content


def _expect_answer(protocol: ResponseHandler, method: str) -> None:
    protocol.set_response_params(
        skip_payload=method == "HEAD",
        read_until_eof=True,
        auto_decompress=False,
        read_bufsize=_READ_AHEAD,
        max_line_size=_LONGEST_LINE,
        max_field_size=_LONGEST_LINE,
        max_headers=_MOST_HEADERS,
    )


def _headers(request: Request, usual: CIMultiDict[str]) -> CIMultiDict[str]:
    headers = usual.copy()
    if request.headers:
        headers.update(request.headers)
        for name in ("Content-Length", "Transfer-Encoding"):  # only the body may say how long it is
            headers.popall(name, None)
    if request.body is not None or request.method in ("POST", "PUT", "PATCH"):
        headers["Content-Length"] = str(len(request.body or b""))
    if not request.keep_alive:
        headers["Connection"] = "close"
    return headers


def _network_of(link: Link, attempt: Attempt) -> int:
    if attempt.proxy:
        return network_of_name(attempt.name)
    peer = link.transport and link.transport.get_extra_info("peername")
    return network_of(peer[0]) if peer else 0


def _guarded_socket(opens: int, target: aiohttp.AddrInfoType) -> socket.socket:
    family, kind, protocol, _, address = target
    if closed := network_of(str(address[0])) & ~opens:
        raise Refused(closed)
    return socket.socket(family, kind, protocol)
