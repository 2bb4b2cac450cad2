"""The links of a page, resolved as a browser would resolve them."""

import codecs
import re
from functools import lru_cache
from urllib.parse import quote

from ada_url import join_url
from msgspec import Struct

from netrake.read.document import Document
from netrake.scope.address import LONGEST, WEB, origin_of, without_credentials

LONGEST_TEXT = 300

_REFRESH = re.compile(r"""\s*([\d.]+)(?:[\s;,]+(?:url\s*=\s*)?["']?([^"']*))?""", re.IGNORECASE)


class Links(Struct, array_like=True, gc=False):
    """Three columns of equal length."""

    urls: list[str] = []
    texts: list[str] = []
    rels: list[str] = []


def read_links(document: Document) -> tuple[Links, list[str]]:
    """Each link to a web address (or, from a local page, to a file), and the hrefs as they were written."""
    base, local = document.base, document.url.startswith("file:")
    origin, folder = origin_of(base) + "/", base[: base.partition("?")[0].partition("#")[0].rfind("/") + 1]
    links, written = Links(), []
    urls, texts, rels = links.urls, links.texts, links.rels

    found = [(element.attr("href"), element.text, element) for element in document.tree.select("a[href]")]
    for element in document.tree.iter_elements(("area", "frame", "iframe", "link")):
        if element.tag != "link" or element.attr("rel") in ("next", "prev"):
            found.append((element.attr("src") or element.attr("href"), "", element))
    for href, text, element in found:
        if not href or href[0] == "#":
            continue
        if not href.isascii() and "?" in href:
            href = _query_in_page_encoding(href, document)
        # Giving the cache no more of the base than matters lets a site's menus be resolved once.
        url = _resolve(
            origin if href[0] == "/" or href.startswith(WEB) else folder if href[0] > "?" else base, href, local
        )
        if url:
            if not (text := " ".join(text[: 10 * LONGEST_TEXT].split())):
                picture = element.select_one("img[alt]") or element
                text = picture.attr("alt") or element.attr("aria-label") or element.attr("title") or ""
            urls.append(url)
            texts.append(text[:LONGEST_TEXT])
            rels.append(element.attr("rel") or "")
            written.append(href)
    return links, written


def read_refresh(document: Document) -> tuple[float, str] | None:
    """The seconds and address of a meta refresh to another page. One meant for browsers with no script is left."""
    for name, content, element in document.metas:
        if name == "refresh" and (parts := _REFRESH.match(content)) and parts[2] and not element.closest("noscript"):
            url = _resolve(document.base, parts[2], document.url.startswith("file:"))
            if url and url != document.url:
                return float(parts[1].partition(".")[0] or 0), url
    return None


def resolve(base: str, reference: str) -> str | None:
    """A web address with no fragment, or None."""
    return _resolve.__wrapped__(base, reference, False)


@lru_cache(maxsize=30_000)
def _resolve(base: str, reference: str, local: bool) -> str | None:
    try:
        url = join_url(base or reference, reference).partition("#")[0]
    except ValueError:
        return None
    if len(url) <= LONGEST and (url.startswith(WEB) or (local and url.startswith("file:///"))):
        return without_credentials(url) if "@" in origin_of(url) else url
    return None


def _query_in_page_encoding(href: str, document: Document) -> str:
    """The URL standard encodes a query, unlike a path, in the encoding of the page."""
    try:
        encoding = codecs.lookup(document.tree.encoding or "utf-8").name
    except LookupError:
        return href
    path, _, query = href.partition("?")
    if encoding.startswith("utf"):
        return href
    return f"{path}?" + re.sub(r"[^\0-\x7f]+", lambda run: quote(run[0], "", encoding, "xmlcharrefreplace"), query)
