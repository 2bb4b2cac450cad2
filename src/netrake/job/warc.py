"""Kept pages as a WARC file."""

import io
import mimetypes
import re
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import quote

from isal import igzip

from netrake.job.archiving import Kept
from netrake.scope.address import origin_of
from netrake.version import VERSION

_LINE_END = re.compile(rb"\r?\n(?![ \t])")  # a folded header stays in one piece
# Browsers send these as they are, but a WARC's addresses must keep to RFC 3986.
_NOT_IN_URI = re.compile(r"[^\w.~:/?#@!$&'()*+,;=%-]|%(?![0-9A-Fa-f]{2})", re.ASCII)
_COOKIES = (b"set-cookie", b"set-cookie2")
_NO_BODY = re.compile(rb"\ncontent-length: 0\r", re.IGNORECASE)


def write_warc(path: Path, pages: Iterable[Kept], redirects: Iterable[Kept] = ()) -> int:
    """Writes a record for each, and returns the number of pages.

    An empty head stands for a local file or a drawn page, which is not what any server sent.
    """
    from warcio.statusandheaders import StatusAndHeaders
    from warcio.warcwriter import WARCWriter

    class RawHead(StatusAndHeaders):  # type: ignore[misc]
        """Written byte for byte: warcio would percent-encode some bytes that are not ASCII, and fail on others."""

        def to_ascii_bytes(self, filter_func: object = None) -> bytes:
            return bytes(self.statusline)

    with path.open("wb") as file:
        writer = WARCWriter(plain := io.BytesIO(), gzip=False, warc_version="1.1")
        # A resource's payload is its block, which has a digest. FastWARC and warcat fail on a second one.
        writer.NO_PAYLOAD_DIGEST_TYPES += ("resource",)

        def write(record: object) -> None:
            """Each record is a gzip member of its own. warcio would pack it with zlib's slowest level."""
            writer.write_record(record)
            file.write(igzip.compress(plain.getvalue(), 2, mtime=0))
            plain.seek(0)
            plain.truncate()

        def write_answers(kept: Iterable[Kept]) -> int:
            count = 0
            for url, time, head, body in kept:
                is_cut = body is None and not _NO_BODY.search(head)
                fields = {"WARC-Date": f"{datetime.fromtimestamp(time, UTC):%Y-%m-%dT%H:%M:%SZ}"}
                record = writer.create_warc_record(
                    _as_uri(url),
                    "response" if head else "resource",
                    payload=io.BytesIO(body or b""),
                    length=len(body or b""),
                    warc_content_type="" if head else _type_of(url),
                    warc_headers_dict=fields | {"WARC-Truncated": "unspecified"} if is_cut else fields,
                    http_headers=RawHead(_archived_head(head, is_cut), []) if head else None,
                )
                write(record)
                count += 1
            return count

        about = {"software": f"netrake/{VERSION}", "format": "WARC File Format 1.1"}
        write(writer.create_warcinfo_record("", about))
        count = write_answers(pages)
        write_answers(redirects)
    return count


def _as_uri(url: str) -> str:
    origin = origin_of(url)  # an IPv6 address keeps its brackets
    return origin + _NOT_IN_URI.sub(lambda found: quote(found[0]), url[len(origin) :])


def _type_of(url: str) -> str:
    if not url.startswith("file:"):
        return "text/html; charset=utf-8"
    return mimetypes.guess_type(url)[0] or "application/octet-stream"


def _archived_head(head: bytes, is_cut: bool) -> bytes:
    """Without cookies, which may hold a sign-in, and without the claims on the body that the record does not meet."""
    lines, unmet = [], (b"transfer-encoding", *(b"content-length", b"content-encoding") * is_cut)
    for line in filter(None, _LINE_END.split(head)):
        name = line.partition(b":")[0].strip().lower()
        if name not in _COOKIES:
            lines.append(b"X-Crawler-" + line if name in unmet else line)
    return b"\r\n".join(lines) + b"\r\n\r\n"
