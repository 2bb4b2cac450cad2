"""The values that cross the seam to the network: one request in, one answer or one failure out."""

from enum import IntFlag

from msgspec import Struct

from netrake.reasons import Problem


class Network(IntFlag):
    """The classes of address that the guard keeps closed until a root opens them. Public addresses are 0."""

    LOOPBACK = 1
    PRIVATE = 2
    LINK_LOCAL = 4


ANY_NETWORK = 7


class Connection(Struct, frozen=True):
    """How a run connects. The same for all of its requests."""

    user_agent: str
    timeout: float = 30.0
    proxy: str | None = None
    insecure: bool = False
    ca_file: str | None = None
    resolve: dict[str, str] = {}  # name to IP address, in place of a look-up


class Request(Struct, array_like=True, gc=False):
    url: str  # absolute and already encoded: it is sent as written
    opens: int = 0  # the `Network` classes that this request may connect to
    headers: dict[str, str] | None = None  # the user's headers and the cookies for this address
    method: str = "GET"
    keep_alive: bool = True


class Head(Struct, array_like=True, gc=False):
    """An answer up to its body."""

    status: int
    reason: str
    version: str  # such as "HTTP/1.1"
    headers: dict[str, str]  # by lower-case name; repeats joined by ", " (X-Robots-Tag by a newline); no Set-Cookie
    raw: bytes  # the status line and headers as received, with the closing empty line and without Set-Cookie
    cookies: list[str]  # the Set-Cookie values
    network: int  # the class of the address that answered; only worked out when the request opens ANY_NETWORK


class FetchFailed(Exception):
    """No whole answer came."""

    def __init__(self, problem: Problem, connected: bool = True) -> None:
        super().__init__(problem.message)
        self.problem = problem
        self.connected = connected  # False if nothing took the connection, or it did not speak TLS
