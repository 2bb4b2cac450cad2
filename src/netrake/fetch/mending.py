"""Answers that browsers accept and aiohttp's parser refuses. The head is tidied and given to that parser again.

Its strictness guards a proxy against one answer passing for two. Here the connection is closed after such an answer.
"""

import re
from collections.abc import Callable
from typing import Any

from aiohttp.client_proto import ResponseHandler
from aiohttp.http import HttpProcessingError

INTERIM = frozenset(range(100, 200)) - {101}  # such as Early Hints; RFC 9110 section 15.2

_LONGEST_HEAD = 262_144  # Chromium's limit
_MOST_READS = 200  # each one searches all that has come
_STATUS = re.compile(rb"\s*+HTTP/(\d)(?:\.(\d))? ++(\d{3})(?!\d) *+([^\r\n]*+)", re.IGNORECASE)
_END = re.compile(rb"\n\r?\n")
_FOLD = re.compile(rb"\r?\n[ \t]++")
_FIELD = re.compile(rb"^([\w!#$%&'*+.^`|~-]++)[ \t]*+:([^\r\n]*+)", re.MULTILINE)
_NOTHING: tuple[list[Any], bool, bytes] = [], False, b""


def mended(head: bytes) -> bytes:
    """Without lines that are no header, and with one statement of the body's length (RFC 9112 section 6.3)."""
    status = _STATUS.match(head)
    assert status is not None
    lines = [b"HTTP/1.%d %b %b" % (status.group(1, 2) != (b"1", b"0"), status[3], status[4])]
    lengths: set[bytes] = set()
    is_chunked = False
    for name, value in _FIELD.findall(_FOLD.sub(b" ", head[status.end() :])):
        match name.lower(), value.strip().lower():
            case b"content-length", stated:
                lengths.update(each.strip() for each in stated.split(b","))
            case b"transfer-encoding", b"identity":
                pass
            case known, stated:
                is_chunked |= known == b"transfer-encoding" and stated.endswith(b"chunked")
                lines.append(b"%b:%b" % (name, value))
    if lengths and not is_chunked:
        if len(lengths) > 1:
            raise HttpProcessingError(message="it states different lengths")
        lines.append(b"Content-Length: " + lengths.pop())
    return b"\r\n".join([*lines, b"", b""])


class Mender:
    """Takes the place of a protocol's parser until the head has come. `renew` gives the protocol a new parser."""

    __slots__ = ("_parser", "_protocol", "_reads", "_received", "_refusal", "_renew")

    def __init__(self, protocol: ResponseHandler, renew: Callable[[], None]) -> None:
        renew()
        self._protocol: Any = protocol
        self._parser: Any = protocol._parser
        self._renew = renew
        self._received, self._reads = b"", 0
        self._refusal: HttpProcessingError | None = None
        protocol._parser = self  # type: ignore[assignment]

    def feed_data(self, data: bytes) -> Any:
        self._protocol._parser = self._parser  # a full body's reader pauses it through the protocol
        self._received += data
        try:
            fed = _NOTHING if self._refusal else self._parser.feed_data(data)
        except HttpProcessingError as error:
            self._refusal = error
        if self._refusal:
            fed = self._again(self._refusal)
        if not fed[0] or fed[0][-1][0].code in INTERIM:
            self._reads += 1
            if self._reads < _MOST_READS and len(self._received) <= _LONGEST_HEAD:
                self._protocol._parser = self
            elif self._refusal:
                raise self._refusal
        return fed

    def feed_eof(self) -> Any:
        return self._parser.feed_eof()

    def _again(self, refusal: HttpProcessingError) -> Any:
        received, start = self._received.lstrip(), 0
        while end := _END.search(received, start, _LONGEST_HEAD):
            if not (status := _STATUS.match(received, start, end.end())):
                raise refusal
            if int(status[3]) not in INTERIM:
                return self._parsed(mended(received[start : end.end()]), received[end.end() :])
            start = end.end()
        if not b"HTTP/".startswith(received[:5].upper()):
            raise refusal
        return _NOTHING

    def _parsed(self, head: bytes, rest: bytes) -> Any:
        self._protocol.force_close()
        self._renew()
        parser = self._protocol._parser
        fed = parser.feed_data(head)
        try:
            parser.feed_data(rest)
        except HttpProcessingError:
            if not fed[0][0][1].is_eof():  # or else it only sent more than it announced
                raise
        return fed
