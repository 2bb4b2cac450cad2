"""What a file is, by the site's answer and by its first bytes."""

import io
import re
from functools import lru_cache
from typing import NamedTuple

import filetype

from netrake.scope.kinds import FILE_KINDS

ENOUGH_TO_SNIFF = 8192  # an Office file names its kind in its third or fourth part


class Sniffed(NamedTuple):
    kind: str = ""
    ending: str = ""


_BY_FAMILY = {"image": "pictures", "video": "video", "audio": "audio", "font": "other"}
# Formats that the table for addresses leaves out, since pages end so too or they are rare.
_KINDS = FILE_KINDS | {
    ending: kind
    for kind, endings in {
        "pages": "html",
        "documents": "txt md tsv ps dwg",
        "archives": "cab ar z lz lz4 lzo br crx elf",
        "other": "js json xml sqlite nes dcm",
    }.items()
    for ending in endings.split()
}
_USUAL = {"apng": "png", "midi": "mid", "Z": "z"}
_ENDINGS = {known.mime: _USUAL.get(known.extension, known.extension) for known in filetype.types} | {
    media_type: ending
    for ending, media_types in {
        "": "application/octet-stream",
        "html": "text/html application/xhtml+xml",
        "jpg": "image/jpg image/pjpeg",
        "svg": "image/svg+xml",
        "ico": "image/vnd.microsoft.icon",
        "jxl": "image/jxl",
        "heif": "image/heif",
        "ogv": "video/ogg",
        "m3u8": "application/vnd.apple.mpegurl application/x-mpegurl",
        "mp3": "audio/mp3",
        "wav": "audio/wav audio/wave",
        "flac": "audio/flac",
        "opus": "audio/opus",
        "pdf": "application/x-pdf",
        "rtf": "text/rtf",
        "txt": "text/plain",
        "md": "text/markdown",
        "csv": "text/csv",
        "tsv": "text/tab-separated-values",
        "ics": "text/calendar",
        "vcf": "text/vcard",
        "mobi": "application/x-mobipocket-ebook",
        "djvu": "image/vnd.djvu",
        "zip": "application/x-zip-compressed",
        "rar": "application/vnd.rar",
        "gz": "application/x-gzip",
        "iso": "application/x-iso9660-image",
        "apk": "application/vnd.android.package-archive",
        "jar": "application/java-archive",
        "torrent": "application/x-bittorrent",
        "css": "text/css",
        "js": "text/javascript application/javascript application/x-javascript",
        "json": "application/json application/ld+json application/manifest+json",
        "xml": "text/xml application/xml application/rss+xml application/atom+xml",
    }.items()
    for media_type in media_types.split()
}
# Download scripts send this for any file at all.
del _ENDINGS["application/x-msdownload"]

_BINARY = re.compile(rb"[\x00-\x08\x0b\x0e-\x1a\x1c-\x1f]")  # as the MIME Sniffing standard has it
_MARKUP = re.compile(
    rb"(?:\xef\xbb\xbf)?(?:\s++|<\?[^>]*+>|<!--.*?-->)*+<(?:(?P<svg>(?:!doctype\s+)?(?:\w+:)?svg)"
    rb"|!doctype\s+html|html|head|body|title|meta|link|script|style|iframe|table|center|font|div|h1|br|[abp])[\s/>]",
    re.IGNORECASE | re.DOTALL,
)
_OFFICE_PARTS = (b"[Content_Types].xml", b"_rels/", b"docProps/")


def bare_type(media_type: str) -> str:
    """A Content-Type without its parameters, in lower case."""
    return media_type.partition(";")[0].strip().lower()


@lru_cache(maxsize=500)
def stated(media_type: str) -> Sniffed:
    """The kind and usual ending that a Content-Type stands for."""
    bare = bare_type(media_type)
    ending = _ENDINGS.get(bare, "")
    return Sniffed(_KINDS.get(ending) or _BY_FAMILY.get(bare.partition("/")[0], ""), ending)


def kind_by_ending(media_type: str) -> str:
    """For the type that a name's ending stands for. One that is known and has no kind is no picture in disguise."""
    return kind_of_type(media_type) or ("other" if media_type not in ("", "application/octet-stream") else "")


def kind_of_type(media_type: str) -> str:
    return stated(media_type).kind


def sniff(first_bytes: bytes) -> Sniffed:
    """What the first `ENOUGH_TO_SNIFF` bytes, or all of a shorter file, show. Both parts are empty if nothing."""
    head = first_bytes[:ENOUGH_TO_SNIFF]
    if markup := _MARKUP.match(head):
        return Sniffed("pictures", "svg") if markup["svg"] else Sniffed("pages", "html")
    # Some signatures are two letters long: a table that starts with "BMW" is no bitmap.
    if not _BINARY.search(head) and not head.startswith((b"%", b"{\\rtf", b"\xff\xd8\xff")):
        return Sniffed()
    if head.startswith((b"\xff\x0a", b"\0\0\0\x0cJXL ")):
        return Sniffed("pictures", "jxl")
    if head[4:12] == b"ftypavis":
        return Sniffed("pictures", "avif")
    if head.startswith(b"OggS") and b"\x80theora" in head:
        return Sniffed("video", "ogv")
    try:
        found = filetype.guess(head)
    except IndexError:  # some of its matchers read past the end of a very short file
        found = None
    if found is None or (found.extension == "zip" and head.startswith(_OFFICE_PARTS, 30)):
        return Sniffed()
    ending = _USUAL.get(found.extension, found.extension)
    return Sniffed(_KINDS.get(ending) or kind_of_type(found.mime), ending)


def dimensions(first_bytes: bytes) -> tuple[int, int] | None:
    """Width and height as displayed. None until the header is whole, and for ever if it states none."""
    import imagesize

    width, height = map(round, imagesize.get(io.BytesIO(first_bytes)))
    return (width, height) if width > 0 and height > 0 else None
