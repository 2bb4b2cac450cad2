"""One HTTP exchange on aiohttp. Redirects, retries, cookies and pace are the caller's business."""

import asyncio
import os
import socket
import ssl
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from typing import Any

import aiohttp
from aiohttp.http import HttpProcessingError
from yarl import URL

from netrake.errors import UsageError
from netrake.fetch.decoding import too_large
from netrake.fetch.exchange import ANY_NETWORK, Connection, FetchFailed, Head, Network, Request, head_of
from netrake.fetch.guard import network_of, network_of_name
from netrake.fetch.names import Names
from netrake.fetch.proxies import Proxies, Proxy
from netrake.reasons import Problem
from netrake.scope.address import name_of, split

CONNECT_SECONDS = 10.0
BYTES_PER_SECOND = 10_000  # each so many bytes of body earn one more second

_LONGEST_LINE = 65_536 + 1024  # a value of 64 KB, and its name
_MOST_HEADERS = 1000
_SMALL_BODY = 32_768  # an unwanted body this small costs less to read than a new connection would
_SMALL_BODY_SECONDS = 0.2
_ACCEPT = {
    "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
    "Accept-Encoding": "gzip, br, zstd",
}
_NETWORK_ERRORS = (aiohttp.ClientError, HttpProcessingError, OSError)
_NETWORK_NAMES = {Network.LOOPBACK: "loopback", Network.PRIVATE: "private", Network.LINK_LOCAL: "link-local"}
_CERTIFICATE_FAULTS = {  # by OpenSSL's X509_V_ERR numbers
    9: "is not valid yet",
    10: "has expired",
    18: "is self-signed",
    19: "comes from a self-signed issuer",
    20: "comes from an unknown issuer",
    62: "is for the wrong name",
    64: "is for the wrong name",
}


@dataclass(slots=True)
class _Attempt:
    """One request, and what the connector learns about it, which aiohttp has no way to hand back."""

    request: Request
    name: str
    proxy: Proxy | None
    connected: bool = False
    network: int = 0


_attempt: ContextVar[_Attempt] = ContextVar("attempt")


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


class _Refused(OSError):
    """All have the same text, because only then is one raised as it is when a name has several addresses."""

    def __init__(self, network: int) -> None:
        super().__init__("a refused address")
        self.network = network


class HttpFetcher:
    """Raises UsageError if the proxy or the file of certificates cannot be used."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._proxies = Proxies(connection.proxy)
        self._names = Names(connection.resolve)
        self._tls = _tls(connection)
        # A pool for each permission, or a connection made under a wide one could be reused under a narrow one.
        self._sessions: dict[int, aiohttp.ClientSession] = {}

    async def fetch(self, request: Request, body_limit: Callable[[Head], int], cut: bool = False) -> tuple[Head, bytes]:
        """The answer, with its body still packed as it came. Raises FetchFailed.

        `body_limit` says how many bytes of the body are wanted, which may be 0. A longer body is a failure, or with
        `cut` is cut to that length.
        """
        scheme, host, path = split(request.url)
        attempt = _Attempt(request, name_of(host), self._proxies.choose(scheme, host))
        _attempt.set(attempt)
        response = None
        try:
            async with asyncio.timeout(self._connection.timeout) as clock:
                try:
                    # With the query as part of the path, yarl leaves all of it alone, even a bare "?".
                    response = await self._send(
                        attempt, URL.build(scheme=scheme, authority=host, path=path, encoded=True)
                    )
                except ValueError as error:
                    if isinstance(error, ssl.SSLError):  # a certificate error is a ValueError too
                        raise
                    problem = Problem("connection_failed", "the address or a header cannot be sent as written")
                    raise FetchFailed(problem, connected=False) from error
                if response.status == 407 and attempt.proxy:
                    raise _proxy_failed(attempt.proxy, "refused the request with status 407")
                head = _head(response, attempt.network)
                if limit := body_limit(head):
                    return head, await _body(response, limit, cut, clock, self._connection.timeout)
            await _discard(response)
            return head, b""
        except _NETWORK_ERRORS as error:
            raise _failure(error, attempt, self._connection.timeout, response is not None) from error
        finally:
            if response is not None:
                response.close()  # after a whole body, the connection is already back in the pool

    async def close(self) -> None:
        while self._sessions:
            await self._sessions.popitem()[1].close()
        await self._names.close()

    def _send(self, attempt: _Attempt, url: URL) -> "aiohttp.client._RequestContextManager":
        request, proxy = attempt.request, attempt.proxy
        headers = request.headers if request.keep_alive else {**(request.headers or {}), "Connection": "close"}
        if proxy is None:
            return self._session(request.opens).request(request.method, url, headers=headers, allow_redirects=False)
        if closed := network_of_name(attempt.name) & ~request.opens:
            raise _refused(attempt.name, closed)
        if url.scheme == "http":  # https goes through a tunnel, where the site would read these
            headers = {**(headers or {}), **proxy.headers}
        return self._session(ANY_NETWORK).request(
            request.method, url, headers=headers, allow_redirects=False, proxy=proxy.url, proxy_headers=proxy.headers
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
        context.load_verify_locations(connection.ca_file)
    except OSError as error:
        raise UsageError(f"cannot read certificates from {connection.ca_file}: give --ca-file a PEM file") from error
    return context


def _guarded_socket(opens: int, target: aiohttp.AddrInfoType) -> socket.socket:
    family, kind, protocol, _, address = target
    if closed := network_of(str(address[0])) & ~opens:
        raise _Refused(closed)
    return socket.socket(family, kind, protocol)


def _head(response: aiohttp.ClientResponse, network: int) -> Head:
    major, minor = response.version or (1, 1)
    status_line = f"HTTP/{major}.{minor} {response.status} {response.reason or ''}".encode(errors="surrogateescape")
    return head_of(status_line, response.raw_headers, network)


async def _body(
    response: aiohttp.ClientResponse, limit: int, cut: bool, clock: asyncio.Timeout, timeout: float
) -> bytes:
    content = response.content
    if not cut and not content.is_eof() and (response.content_length or 0) > limit:
        raise too_large(limit)
    parts = []
    size = 0
    deadline = clock.when() or 0
    while not content.at_eof():
        part = await content.readany()
        parts.append(part)
        size += len(part)
        if cut and size >= limit:
            break
        if size > limit:
            raise too_large(limit)
        if not content.is_eof() and not clock.expired():
            # Time earned by a fast start cannot be spent on a longer silence than the timeout.
            clock.reschedule(min(deadline + size / BYTES_PER_SECOND, asyncio.get_running_loop().time() + timeout))
    return b"".join(parts)[:limit]


async def _discard(response: aiohttp.ClientResponse) -> None:
    """Gives a small unwanted body a moment to arrive, so that its connection can be used again."""
    if not response.content.is_eof() and 0 < (response.content_length or 0) <= _SMALL_BODY:
        with suppress(*_NETWORK_ERRORS):
            async with asyncio.timeout(_SMALL_BODY_SECONDS):
                await response.content.read()


def _failure(error: Exception, attempt: _Attempt, timeout: float, in_body: bool) -> FetchFailed:
    if not attempt.connected:
        return _not_connected(error, attempt, timeout)
    if isinstance(error, TimeoutError):
        message = "the answer stalled, or came too slowly" if in_body else f"no answer came within {timeout:g} s"
        problem = Problem("timeout", message, retryable=True)
    elif isinstance(error, aiohttp.ClientResponseError | HttpProcessingError):
        # The parser's message goes on to quote the site's bytes.
        cause = ascii(error.message.strip().partition("\n")[0].partition(":")[0][:80])[1:-1]
        problem = Problem("bad_answer", f"the answer is not valid HTTP ({cause})")
    elif in_body:
        problem = Problem("cut_off", "the connection ended before the whole body came", retryable=True)
    else:
        problem = Problem(
            "connection_failed", f"{attempt.name} closed the connection without an answer", retryable=True
        )
    return FetchFailed(problem)


def _not_connected(error: Exception, attempt: _Attempt, timeout: float) -> FetchFailed:
    name, proxy = attempt.name, attempt.proxy
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        fault = error.certificate_error
        cause = _CERTIFICATE_FAULTS.get(getattr(fault, "verify_code", 0))
        cause = cause or f"cannot be trusted ({getattr(fault, 'verify_message', 'it is not valid')})"
        message = f"the certificate of {error.host} {cause}; name a trusted issuer with --ca-file, or use --insecure"
        return FetchFailed(Problem("certificate", message))
    reason = error.os_error if isinstance(error, aiohttp.ClientConnectorError) else error
    if isinstance(reason, _Refused):
        return _refused(name, reason.network)
    if proxy and isinstance(error, aiohttp.ClientHttpProxyError):
        return _proxy_failed(proxy, f"refused to connect to {name} with status {error.status}")
    if proxy and not (isinstance(error, aiohttp.ClientSSLError) and error.host == name.strip("[]")):
        return _proxy_failed(proxy, f"gave no connection: {_cause(reason)}")
    if isinstance(error, aiohttp.ClientConnectorDNSError):
        passing = not isinstance(reason, socket.gaierror) or reason.errno == socket.EAI_AGAIN
        message = f"the look-up of {name} failed for now" if passing else f"the name {name} is not known"
        problem = Problem("name_not_found", message, retryable=passing)
    elif isinstance(error, TimeoutError) and timeout <= CONNECT_SECONDS:
        problem = Problem("timeout", f"no connection to {name} within {timeout:g} s", retryable=True)
    else:
        problem = Problem("connection_failed", f"cannot connect to {name}: {_cause(reason)}", retryable=True)
    return FetchFailed(problem, connected=False)


def _cause(error: Exception) -> str:
    if isinstance(error, TimeoutError):
        return "it did not respond in time"
    if isinstance(error, ssl.SSLError):
        return f"the TLS handshake failed ({(error.reason or 'no cause given').lower().replace('_', ' ')})"
    if isinstance(error, socket.gaierror):
        return "its name does not resolve"
    if isinstance(error, OSError) and error.errno:
        return os.strerror(error.errno).lower()
    return "the connection was refused or dropped"


def _refused(name: str, network: int) -> FetchFailed:
    message = f"{name} is a {_NETWORK_NAMES[Network(network)]} address; --allow-private permits it"
    return FetchFailed(Problem("refused_address", message), connected=False)


def _proxy_failed(proxy: Proxy, what: str) -> FetchFailed:
    return FetchFailed(Problem("proxy_failed", f"the proxy {proxy.url} {what}", retryable=True), connected=False)
