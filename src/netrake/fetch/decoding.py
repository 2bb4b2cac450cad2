"""Undoes a Content-Encoding, and never unpacks much more than the limit."""

import re
import sys
import zlib
from collections.abc import Callable
from typing import Any

from isal import isal_zlib

from netrake.fetch.exchange import FetchFailed
from netrake.reasons import Problem

_MOST_CODINGS = 4
_MOST_MEMBERS = 20_000
_SLICE = 65_536  # each member copies the input left after it, so the input is fed in slices

# What misconfigured servers write there for a body that is not packed: "no", a character set, or a media type.
_NOT_PACKED = re.compile(
    r"|identity|none|no|null|off|false|0|raw|plain|text|binary|[78]bit|chunked|.+/.+"
    r"|(?:charset=)?(?:utf|iso|windows|cp|latin|euc|koi8|gb|big5|shift.jis|(?:us-)?ascii)[\w-]*"
)

_Unpacked = tuple[bytes, bool]  # the bytes, and whether the stream came to its end


def decode(body: bytes, content_encoding: str, limit: int, cut: bool = False) -> bytes:
    """The body unpacked. With `cut`, its first `limit` bytes, and the stream may end early. Raises FetchFailed."""
    if body and content_encoding:
        codings = content_encoding.lower().split(",")
        if len(codings) > _MOST_CODINGS:
            raise FetchFailed(Problem("bad_answer", f"the body is packed more than {_MOST_CODINGS} times over"))
        for coding in reversed(codings):
            body = _undo(coding.strip(), body, limit, cut)
    if len(body) > limit and not cut:
        raise too_large(limit)
    return body[:limit]


def too_large(limit: int) -> FetchFailed:
    return FetchFailed(Problem("too_large", f"the body is larger than the limit of {limit:,} bytes"))


def _undo(coding: str, body: bytes, limit: int, cut: bool) -> bytes:
    unpack = _CODINGS.get(coding)
    if unpack is None:
        if _NOT_PACKED.fullmatch(coding):
            return body
        raise FetchFailed(Problem("bad_answer", f"the body has an unknown Content-Encoding, {coding[:40]!r}"))
    try:
        body, whole = unpack(body, limit + 1)
    except ValueError as error:
        raise FetchFailed(Problem("bad_answer", f"the body is not the {coding} data it claims to be")) from error
    if not cut and len(body) > limit:
        raise too_large(limit)
    if not cut and not whole:
        raise FetchFailed(Problem("cut_off", f"the {coding} data ended early", retryable=True))
    return body


def _members(
    body: bytes, most: int, start: Callable[[], Any], error: Any, magic: re.Pattern[bytes] | None
) -> _Unpacked:
    """Unpacks one stream, then each that follows it and begins with `magic`. Anything else after it is ignored."""
    parts = []
    at = 0
    for _ in range(_MOST_MEMBERS):
        stream = start()
        while not stream.eof and at < len(body) and most > 0:
            piece = body[at : at + _SLICE]
            try:
                parts.append(stream.decompress(piece, most))
            except error as cause:
                raise ValueError from cause
            at += len(piece) - len(stream.unused_data)
            most -= len(parts[-1])
        if not stream.eof or not magic or not magic.match(body, at):
            return b"".join(parts), stream.eof
    raise FetchFailed(Problem("bad_answer", f"the body is packed in more than {_MOST_MEMBERS:,} streams"))


_GZIP_MAGIC = re.compile(rb"\x1f\x8b")
_ZSTD_MAGIC = re.compile(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18")  # a frame, or one to skip


def _gzip(body: bytes, most: int) -> _Unpacked:
    if not b"\x1f\x8b".startswith(body[:2]):  # isal would wait for a whole header, and a short text would seem cut off
        raise ValueError
    return _members(body, most, lambda: isal_zlib.decompressobj(31), isal_zlib.error, _GZIP_MAGIC)


def _deflate(body: bytes, most: int) -> _Unpacked:
    # RFC 9110 asks for the zlib wrapper (RFC 1950 section 2.2), but some servers leave it off.
    wrapped = body[:1] != b"" and body[0] & 0x0F == 8 and int.from_bytes(body[:2]) % 31 == 0
    return _members(body, most, lambda: zlib.decompressobj(15 if wrapped else -15), zlib.error, None)


def _brotli(body: bytes, most: int) -> _Unpacked:
    import brotli

    stream = brotli.Decompressor()
    try:
        return stream.process(body, output_buffer_limit=most), stream.is_finished()
    except brotli.error as cause:
        raise ValueError from cause


def _zstd(body: bytes, most: int) -> _Unpacked:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd

    return _members(body, most, zstd.ZstdDecompressor, zstd.ZstdError, _ZSTD_MAGIC)


_CODINGS = {"gzip": _gzip, "x-gzip": _gzip, "deflate": _deflate, "br": _brotli, "zstd": _zstd}
