"""One HTTP exchange on aiohttp. Redirects, retries, cookies and pace are the caller's business."""

import asyncio
import socket
import ssl
from contextvars import ContextVar
from functools import partial
from typing import Any

import aiohttp
from yarl import URL

from netrake.errors import UsageError
from netrake.fetch.answer import Answer
from netrake.fetch.exchange import ANY_NETWORK, Connection, FetchFailed, Request
from netrake.fetch.failures import CONNECT_SECONDS, NETWORK_ERRORS, Attempt, Refused, failure, proxy_failure, refusal
from netrake.fetch.guard import network_of, network_of_name
from netrake.fetch.names import Names
from netrake.fetch.proxies import Proxies
from netrake.reasons import Problem
from netrake.scope.address import name_of, split

_LONGEST_LINE = 65_536 + 1024  # a value of 64 KB, and its name
_MOST_HEADERS = 1000
_READ_AHEAD = 1 << 20  # with aiohttp's 64 KB, a large file would pause and resume its socket at every piece
_ACCEPT = {
    "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
    "Accept-Encoding": "gzip, br, zstd",
}


_attempt: ContextVar[Attempt] = ContextVar("attempt")


class _Connector(aiohttp.TCPConnector):
    async def connect(self, *args: Any, **kwargs: Any) -> aiohttp.connector.Connection:
        connection = await super().connect(*args, **kwargs)
        attempt = _attempt.get()
        attempt.connected = True
        if not attempt.request.keep_alive and connection.protocol is not None:
            connection.protocol.force_close()  # even if the server does not repeat our "Connection: close"
        if attempt.request.opens == ANY_NETWORK:
            if attempt.proxy:
                attempt.network = network_of_name(attempt.name)
            elif connection.transport and (peer := connection.transport.get_extra_info("peername")):
                attempt.network = network_of(peer[0])
        return connection


class HttpFetcher:
    """Raises UsageError if the proxy or the file of certificates cannot be used."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._proxies = Proxies(connection.proxy)
        self._names = Names(connection.resolve)
        self._tls = _tls(connection)
        # A pool for each permission, or a connection made under a wide one could be reused under a narrow one.
        self._sessions: dict[int, aiohttp.ClientSession] = {}

    async def open(self, request: Request) -> Answer:
        """The answer, once its head has come. The caller closes it. Raises FetchFailed."""
        scheme, host, path = split(request.url.partition("#")[0])
        attempt, timeout = Attempt(request, name_of(host), self._proxies.choose(scheme, host)), self._connection.timeout
        _attempt.set(attempt)
        try:
            async with asyncio.timeout(timeout) as clock:
                # With the query as part of the path, yarl leaves all of it alone, even a bare "?".
                response = await self._send(attempt, URL.build(scheme=scheme, authority=host, path=path, encoded=True))
        except NETWORK_ERRORS as error:
            raise failure(error, attempt, timeout, in_body=False) from error
        except ValueError as error:
            problem = Problem("connection_failed", "the address or a header cannot be sent as written")
            raise FetchFailed(problem, connected=False) from error
        if response.status == 407 and attempt.proxy:
            response.close()
            raise proxy_failure(attempt.proxy, "refused the request with status 407")
        return Answer(response, attempt, timeout, clock.when() or 0)

    async def close(self) -> None:
        while self._sessions:
            await self._sessions.popitem()[1].close()
        await self._names.close()

    def _send(self, attempt: Attempt, url: URL) -> "aiohttp.client._RequestContextManager":
        request, proxy = attempt.request, attempt.proxy
        headers = request.headers if request.keep_alive else {**(request.headers or {}), "Connection": "close"}
        opens = request.opens & ~self._connection.closed
        if proxy is None:
            session = self._session(opens)
            return session.request(request.method, url, headers=headers, data=request.body, allow_redirects=False)
        if closed := network_of_name(attempt.name) & ~opens:
            raise refusal(attempt.name, closed)
        if url.scheme == "http":  # https goes through a tunnel, where the site would read these
            headers = {**(headers or {}), **proxy.headers}
        return self._session(ANY_NETWORK).request(
            request.method,
            url,
            headers=headers,
            data=request.body,
            allow_redirects=False,
            proxy=proxy.url,
            proxy_headers=proxy.headers,
        )

    def _session(self, opens: int) -> aiohttp.ClientSession:
        if opens not in self._sessions:
            session = self._sessions[opens] = aiohttp.ClientSession(
                connector=_Connector(
                    limit=0,
                    resolver=self._names,
                    use_dns_cache=False,
                    ssl=self._tls,
                    socket_factory=partial(_guarded_socket, opens),
                ),
                headers={"User-Agent": self._connection.user_agent, **_ACCEPT},
                cookie_jar=aiohttp.DummyCookieJar(),
                timeout=aiohttp.ClientTimeout(connect=CONNECT_SECONDS, ceil_threshold=float("inf")),
                auto_decompress=False,
                read_bufsize=_READ_AHEAD,
                max_line_size=_LONGEST_LINE,
                max_field_size=_LONGEST_LINE,
                max_headers=_MOST_HEADERS,
            )
            # Otherwise aiohttp asks again at once after a disconnect, outside the site's pace. It has no public switch.
            session._retry_connection = False
        return self._sessions[opens]


def _tls(connection: Connection) -> ssl.SSLContext | bool:
    if connection.insecure or not connection.ca_file:
        return not connection.insecure
    context = ssl.create_default_context()
    try:
        context.load_verify_locations(
            None if connection.certificates else connection.ca_file, None, connection.certificates
        )
    except OSError as error:
        raise UsageError(f"cannot read certificates from {connection.ca_file}: give --ca-file a PEM file") from error
    return context


def _guarded_socket(opens: int, target: aiohttp.AddrInfoType) -> socket.socket:
    family, kind, protocol, _, address = target
    if closed := network_of(str(address[0])) & ~opens:
        raise Refused(closed)
    return socket.socket(family, kind, protocol)
