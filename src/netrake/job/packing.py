"""How bodies, links and ways are packed into the database. docs/job-format.md states the same for users."""

import msgspec
from isal import isal_zlib

from netrake.fetch import heads
from netrake.fetch.decoding import decode
from netrake.fetch.exchange import Head, head_from
from netrake.read.document import Document
from netrake.read.finds.values import Finds
from netrake.read.links import Links
from netrake.scope.ways import Way

_PLAIN, _DEFLATED = b"\0", b"\1"
_WORTH_PACKING = 2000  # below this, setting up the compressor costs more than the disk saved

_encode = msgspec.msgpack.Encoder().encode
_decode_links = msgspec.msgpack.Decoder(Links).decode
_decode_finds = msgspec.msgpack.Decoder(Finds).decode

pack_ways = _encode
unpack_ways = msgspec.msgpack.Decoder(list[Way]).decode


def pack_body(body: bytes, compressed: bool = False) -> bytes:
    if compressed or len(body) < _WORTH_PACKING:
        return _PLAIN + body
    return _DEFLATED + isal_zlib.compress(body, 1)


def unpack_body(packed: bytes) -> bytes:
    return packed[1:] if packed.startswith(_PLAIN) else isal_zlib.decompress(packed[1:])


def unpack_kept(raw_head: bytes, packed: bytes, limit: int) -> tuple[Head | None, bytes]:
    """A kept page as it was first read. A local file has no head."""
    head, received = head_from(raw_head) if raw_head else None, unpack_body(packed)
    return head, decode(received, head.coding, limit) if head else received


def kept_document(url: str, raw_head: bytes, packed: bytes, limit: int) -> Document:
    head, body = unpack_kept(raw_head, packed, limit)
    return Document(body, url, heads.charset(head) if head else None)


def pack_links(links: Links) -> bytes:
    return pack_body(_encode(links))


def pack_finds(finds: Finds) -> bytes:
    return pack_body(_encode(finds))


def unpack_finds(packed: bytes) -> Finds:
    return _decode_finds(unpack_body(packed))


def unpack_links(packed: bytes) -> Links:
    return _decode_links(unpack_body(packed))
