"""aiohttp's errors as failures with a cause that a user can act on."""

import os
import socket
import ssl
from dataclasses import dataclass

import aiohttp
from aiohttp.http import HttpProcessingError

from netrake.fetch.exchange import FetchFailed, Network
from netrake.fetch.proxies import Proxy
from netrake.reasons import Problem

CONNECT_SECONDS = 10.0

NETWORK_ERRORS = (aiohttp.ClientError, HttpProcessingError, OSError)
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
class Attempt:
    """How far a request has come, which decides what an error means."""

    name: str
    proxy: Proxy | None = None
    connected: bool = False


class Refused(OSError):
    """All have the same text, because only then is one raised as it is when a name has several addresses."""

    def __init__(self, network: int) -> None:
        super().__init__("a refused address")
        self.network = network


def failure(error: Exception, attempt: Attempt, timeout: float, in_body: bool) -> FetchFailed:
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


def _not_connected(error: Exception, attempt: Attempt, timeout: float) -> FetchFailed:
    name, proxy = attempt.name, attempt.proxy
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        fault = error.certificate_error
        cause = _CERTIFICATE_FAULTS.get(getattr(fault, "verify_code", 0))
        cause = cause or f"cannot be trusted ({getattr(fault, 'verify_message', 'it is not valid')})"
        message = f"the certificate of {error.host} {cause}; name a trusted issuer with --ca-file, or use --insecure"
        return FetchFailed(Problem("certificate", message))
    reason = error.os_error if isinstance(error, aiohttp.ClientConnectorError) else error
    if isinstance(reason, Refused):
        return refusal(name, reason.network)
    if proxy and isinstance(error, aiohttp.ClientHttpProxyError):
        return proxy_failure(proxy, f"refused to connect to {name} with status {error.status}")
    if proxy and not (isinstance(error, aiohttp.ClientSSLError) and error.host == name.strip("[]")):
        return proxy_failure(proxy, f"gave no connection: {_cause(reason)}")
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


def refusal(name: str, network: int) -> FetchFailed:
    message = f"{name} is a {_NETWORK_NAMES[Network(network)]} address; --allow-private permits it"
    return FetchFailed(Problem("refused_address", message), connected=False)


def proxy_failure(proxy: Proxy, what: str) -> FetchFailed:
    return FetchFailed(Problem("proxy_failed", f"the proxy {proxy.url} {what}", retryable=True), connected=False)
