"""The values that cross the seam to the network: one request in, one answer or one failure out."""

import re
from collections.abc import Iterable
from datetime import UTC
from enum import IntFlag
from urllib.parse import quote_from_bytes

from msgspec import Struct

from netrake.reasons import Problem


class Network(IntFlag):
    """The classes of address that the guard keeps closed until a root opens them. Public addresses are 0."""

    LOOPBACK = 1
    PRIVATE = 2
    LINK_LOCAL = 4


ANY_NETWORK = 7

# Two values of one of these, joined, would be neither. A site and its proxy may each send one.
_SINGLE = frozenset("location refresh etag last-modified date content-length content-range content-disposition".split())

# A cookie is bytes, but jars, workers and Chromium hold text. As in the x-user-defined encoding, bytes that are not
# UTF-8 stand in it as characters of a private area.
_STAND_INS = {byte: 0xF700 + byte for byte in range(128, 256)}
_ESCAPES = {stand_in: 0xDC00 + byte for byte, stand_in in _STAND_INS.items()}
_NOT_PLAIN = re.compile("[\udc80-\udcff\uf780-\uf7ff]")


class Connection(Struct, frozen=True):
    """How a run connects. The same for all of its requests."""

    user_agent: str
    timeout: float = 30.0
    proxy: str | None = None
    insecure: bool = False
    ca_file: str | None = None
    resolve: dict[str, str] = {}  # name to IP address, in place of a look-up
    closed: int = 0  # the `Network` classes that stay closed whatever a request opens
    certificates: str | None = None  # the text of `ca_file`, for a machine that lacks the file


class Request(Struct, array_like=True, gc=False):
    url: str  # absolute and already encoded: it is sent as written
    opens: int = 0  # the `Network` classes that this request may connect to
    headers: dict[str, str] | None = None  # the user's headers and the cookies for this address
    method: str = "GET"
    keep_alive: bool = True
    body: bytes | None = None


class Head(Struct, array_like=True, gc=False):
    """An answer up to its body."""

    status: int
    reason: str
    version: str  # such as "HTTP/1.1"
    headers: dict[str, str]  # by lower-case name; lists joined by ", " (X-Robots-Tag by a newline); no Set-Cookie
    raw: bytes  # the status line and headers as received, with the closing empty line and without Set-Cookie
    cookies: list[str]  # the Set-Cookie values, as `cookie_text`
    network: int  # the class of the address that answered; only worked out when the request opens ANY_NETWORK

    @property
    def coding(self) -> str:
        return self.headers.get("content-encoding", "")


def head_of(status_line: bytes, fields: Iterable[tuple[bytes, bytes]], network: int = 0) -> Head:
    lines = [status_line]
    headers: dict[str, str] = {}
    cookies = []
    for field in fields:
        name = field[0].decode("latin-1").lower().rstrip()  # the parser lets a space before the colon pass
        try:
            value = field[1].decode()
        except UnicodeDecodeError:
            value = quote_from_bytes(field[1], bytes(range(128))) if name == "location" else field[1].decode("latin-1")
        if name == "set-cookie":
            cookies.append(cookie_text(field[1]))
            continue
        lines.append(b": ".join(field))
        if name not in headers:
            headers[name] = value
        elif name not in _SINGLE:
            headers[name] += ("\n" if name == "x-robots-tag" else ", ") + value
    version, status, reason = status_line.decode(errors="replace").split(" ", 2)
    return Head(int(status), reason, version, headers, b"\r\n".join(lines) + b"\r\n\r\n", cookies, network)


def cookie_text(sent: bytes) -> str:
    text = sent.decode(errors="surrogateescape")
    return sent.decode("latin-1").translate(_STAND_INS) if _NOT_PLAIN.search(text) else text


def cookie_bytes(text: str) -> bytes:
    return text.translate(_ESCAPES).encode(errors="surrogateescape")


def head_from(raw: bytes) -> Head:
    """The head whose `raw` this is."""
    status_line, *lines = raw.removesuffix(b"\r\n\r\n").split(b"\r\n")
    return head_of(status_line, (line.partition(b": ")[::2] for line in lines))


def validators_of(head: Head) -> str | None:
    """The ETag, Last-Modified and Date, on a line each. Only an update goes to the cost of comparing the dates."""
    tag, modified = head.headers.get("etag", ""), head.headers.get("last-modified", "")
    lines = f"{tag}\n{modified}\n{modified and head.headers.get('date', '')}"
    return lines if (tag or modified) and lines.isascii() else None


def conditions(validators: str) -> dict[str, str]:
    """The headers that ask whether an answer still holds. Unlike If-Range, they may hold weak validators."""
    tag, modified, date = validators.split("\n")
    may_hide_a_change = not is_strong_date(modified, date) if date else moment(modified) is None
    pairs = ("If-None-Match", tag), ("If-Modified-Since", "" if may_hide_a_change else modified)
    return {name: value for name, value in pairs if value}


def is_strong_date(modified: str, date: str) -> bool:
    """Whether any later version must have a later Last-Modified: its second was over (RFC 9110 section 8.8.2.2)."""
    then, now = moment(modified), moment(date)
    return then is not None and now is not None and now - then >= 1


def moment(text: str) -> float | None:
    """An HTTP date as Unix time."""
    from email.utils import parsedate_to_datetime

    try:
        parsed = parsedate_to_datetime(text)
    except (ValueError, OverflowError):
        return None
    return (parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC)).timestamp()


class FetchFailed(Exception):
    """No whole answer came."""

    def __init__(self, problem: Problem, connected: bool = True) -> None:
        super().__init__(problem.message)
        self.problem = problem
        self.connected = connected  # False if nothing took the connection, or it did not speak TLS
