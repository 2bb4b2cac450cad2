"""Sitemaps and feeds, recognised by their content.

They are scanned, not parsed. Real ones are often not well-formed, and a scan has no entities to expand.
Every pattern either stops at the next `<` or consumes what it has looked at, which keeps the time linear.
"""

import re
import string
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from urllib.parse import quote_from_bytes

LARGEST = 52_428_800  # bytes after decompression, from the sitemaps.org protocol
MOST = 1_000_000  # addresses taken from one file: 20 times what the protocol allows

_START = 4096
_PROLOG_LONGEST = 65_536
_UTF16 = {b"\xff\xfe": "utf-16", b"\xfe\xff": "utf-16", b"<\0": "utf-16-le", b"\0<": "utf-16-be"}

_PROLOG = rb"(?:\s++|\xef\xbb\xbf|<\?[^>]*+>|<!--.*?-->|<!(?i:doctype(?! html))[^>\[]*+(?:\[.*?\]\s*+)?>)*+"
_ROOT = re.compile(_PROLOG + rb"<(?:[\w.-]++:)?(urlset|sitemapindex|rss|feed|RDF)[\s/>]", re.DOTALL)
_ASIDE = rb"!--.*?(?:-->|\Z)|!\[CDATA\[.*?(?:\]\]>|\Z)"
_TAG = rb"<(?:%s|(/?)(?:([\w.-]++):)?(%s)(?=[\s/>])([^<>]*+)>)"
_MAP_TAG = re.compile(_TAG % (_ASIDE, b"loc|url|sitemap|image|video"), re.DOTALL)
_FEED_TAG = re.compile(_TAG % (_ASIDE, b"link|guid|item|entry|source"), re.DOTALL)
_CONTENT = re.compile(rb"(?:[^<]++|<(?:%s))*+(?=<)" % _ASIDE, re.DOTALL)
_ATTRIBUTE = re.compile(rb"""\s(href|rel|isPermaLink)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)')""")
_ESCAPED = re.compile(
    r"<!\[CDATA\[(.*?)(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)|&(amp|lt|gt|quot|apos|#[0-9]{1,7}|#x[0-9a-fA-F]{1,6});", re.DOTALL
)
_ENTITIES = {"amp": "&", "lt": "<", "gt": ">", "quot": '"', "apos": "'"}
_TEXT_START = re.compile(rb"(?:\s++|\xef\xbb\xbf|#[^\r\n]*+)*+(?=https?://)", re.IGNORECASE)
_TEXT_LINE = re.compile(rb"[^\r\n]++")


@dataclass(slots=True)
class Sitemap:
    """Addresses as written, which may be relative."""

    pages: list[str] = field(default_factory=list)
    sitemaps: list[str] = field(default_factory=list)
    cut: bool = False  # the file lists more than MOST


def looks_like_sitemap(start: bytes) -> bool:
    """Whether a body that begins so is an XML sitemap or a feed."""
    return _ROOT.match(_as_utf8(start[:_START])) is not None


def read_sitemap(body: bytes, allow_text: bool) -> Sitemap | None:
    """What a sitemap, an index or a feed lists, or None if the body is none of them."""
    start = _as_utf8(body[:_PROLOG_LONGEST])
    root = _ROOT.match(start)
    if root:
        found = (_locations if root[1] in (b"urlset", b"sitemapindex") else _feed_links)(_as_utf8(body), root.end())
    elif allow_text and (first := _TEXT_START.match(start)):
        found = _lines(_as_utf8(body), first.end())
    else:
        return None
    found = filter(None, found)
    addresses = list(islice(found, MOST))
    cut = next(found, None) is not None
    if root and root[1] == b"sitemapindex":
        return Sitemap(sitemaps=addresses, cut=cut)
    if root and root[1] == b"RDF" and not addresses:  # most RDF is no feed
        return None
    return Sitemap(pages=addresses, cut=cut)


def _as_utf8(body: bytes) -> bytes:
    wide = _UTF16.get(body[:2])
    return body.decode(wide, "replace").encode() if wide else body


def _locations(body: bytes, start: int) -> Iterator[str]:
    in_media = False
    for tag in _MAP_TAG.finditer(body, start):
        closing, prefix, name, rest = tag.groups()
        if name == b"loc":
            if not closing and not in_media and prefix not in (b"image", b"video"):
                yield _content(body, tag)
        elif name:
            in_media = name in (b"image", b"video") and not closing and not rest.endswith(b"/")


def _feed_links(body: bytes, start: int) -> Iterator[str]:
    """One address for each item or entry: its link, or else a guid that is a permalink."""
    inside = in_source = False
    link = guid = ""
    for tag in _FEED_TAG.finditer(body, start):
        closing, _, name, rest = tag.groups()
        if name in (b"item", b"entry"):
            yield link or guid
            inside, in_source, link, guid = not closing, False, "", ""
        elif name == b"source":  # the feed that an entry was copied from
            in_source = not closing and not rest.endswith(b"/")
        elif name and inside and not (closing or in_source or link):
            stated = {key: double or single for key, double, single in _ATTRIBUTE.findall(rest)}
            if name == b"guid":
                text = _content(body, tag)
                guid = text if stated.get(b"isPermaLink") != b"false" and text.startswith("http") else ""
            elif b"href" not in stated:
                link = _content(body, tag)
            elif stated.get(b"rel", b"alternate") == b"alternate":
                link = _unescape(stated[b"href"])
    yield link or guid


def _lines(body: bytes, start: int) -> Iterator[str]:
    for line in _TEXT_LINE.finditer(body, start):
        text = line[0].strip()
        if text[:8].lower().startswith((b"http://", b"https://")):
            yield _decode(text)


def _content(body: bytes, tag: re.Match[bytes]) -> str:
    """The text after a start tag; empty if the file breaks off in it, since half an address is a wrong one."""
    found = None if tag[4].endswith(b"/") else _CONTENT.match(body, tag.end())
    return _unescape(found[0]) if found else ""


def _unescape(raw: bytes) -> str:
    # Not html.unescape, which would turn the `&copy=1` of a careless sitemap into `©=1`.
    text = _decode(raw)
    return (_ESCAPED.sub(_unescaped, text) if "&" in text or "<" in text else text).strip()


def _unescaped(found: re.Match[str]) -> str:
    literal, entity = found.groups()
    if not entity:
        return literal or ""
    if entity in _ENTITIES:
        return _ENTITIES[entity]
    code = int(entity[2:], 16) if entity[1] == "x" else int(entity[1:])
    return chr(code) if 0 < code <= sys.maxunicode and not 0xD800 <= code <= 0xDFFF else found[0]


def _decode(raw: bytes) -> str:
    try:
        return raw.decode()
    except UnicodeDecodeError:  # the protocol demands UTF-8; other bytes go back to the site as it wrote them
        return quote_from_bytes(raw, string.punctuation + string.whitespace)
