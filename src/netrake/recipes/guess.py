"""The results and the next page of a search engine that no recipe describes."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from netrake.read.document import Document, Element, Node, squash
from netrake.recipes.templates import from_base64, web_address
from netrake.scope.address import WEB, site_of, split

_FURNITURE = "nav, footer, aside, [role=navigation], [role=contentinfo], [role=banner], body > header"
_ADVERT = "[rel~=sponsored], .ad, .ads, .advert, .sponsored, [class*='--ad ' i], [class$='--ad' i], [data-ad]"
_PAID = re.compile(r"/(?:aclk|aclick|pagead|adclick)\b|[?&](?:ad_domain|ad_provider|adurl)=")
_PLAIN = re.compile(r"=(https?%3A%2F%2F[^&/]+|https?://[^&]+)", re.IGNORECASE)
_BASE64 = re.compile(r"=\w{0,2}?(aHR0c[\w-]+)", re.ASCII)  # "http", after a short mark of the version
_HEADING = "h2, h3, h4"
_SNIPPET = "p, [class*=snippet i], [class*=description i], [class*=abstract i]"
_NEXT = re.compile(r"\W*(?:next(?: page)?|more results|weiter|suivant|siguiente)\W*|[›»>→]", re.IGNORECASE)
_NAMES = {
    "url": ("url", "link", "href", "html_url", "uri"),
    "title": ("title", "name"),
    "snippet": ("snippet", "description", "content", "summary", "text"),
}
_NEXT_NAMES = ("next", "next_page", "nextpage", "next_url", "nexturl")


def results(answer: Any) -> list[dict[str, str]]:
    """`answer` is a Document or parsed JSON."""
    if not isinstance(answer, Document):
        return max(_json_groups(answer), key=lambda rows: _weight({r["url"]: r["title"] for r in rows}), default=[])
    links = max(_link_groups(answer), key=_weight_of_links, default={})
    above: Counter[Node] = Counter(element for link in links.values() for element in link.ancestors)
    return [{"url": url, "title": _title(link), "snippet": _snippet(link, above)} for url, link in links.items()]


def next_page(url: str, answer: Any) -> str | None:
    if isinstance(answer, Document):
        anchors = answer.tree.select("a[href]")
        marked = answer.tree.select("[rel~=next][href], a.next[href], .next > a[href]")
        named = (a for a in anchors if _NEXT.fullmatch(squash(a.attr("aria-label") or a.text)[:40]))
        found = (web_address(link.attr("href"), answer.base) for link in (*marked, *named))
    else:
        tables = [answer, *answer.values()] if isinstance(answer, dict) else []
        written = (_first_text(table, _NEXT_NAMES) for table in tables if isinstance(table, dict))
        found = (web_address(text, url) for text in written if text.startswith((*WEB, "/", "?")))
    return next((target for target in found if target and target != url and _site(target) == _site(url)), None)


def _weight(titles: dict[str, str]) -> int:
    """Results are many and have long titles; a row of share buttons has neither."""
    return sum(min(len(title), 60) + 5 for title in titles.values())


def _weight_of_links(links: dict[str, Element]) -> int:
    """Headings count double, which sets results above a strip of news."""
    return _weight({url: _title(link) for url, link in links.items()}) * (
        2 if all(map(_heading, links.values())) else 1
    )


def _heading(link: Element) -> Element | None:
    return link.closest(_HEADING) or link.select_one(_HEADING)


def _title(link: Element) -> str:
    return squash((_heading(link) or link).text)


def _snippet(link: Element, above: Counter[Node]) -> str:
    """The longest passage in the largest element that holds no other result."""
    row = [link, *(element for element in link.ancestors if above[element] == 1)][-1]
    passages = (each for each in row.select(_SNIPPET)[:20] if not each.select_one(_HEADING))
    return max((squash(each.text) for each in passages), key=len, default="")


def _site(url: str) -> str:
    return site_of(split(url)[1])


def _link_groups(document: Document) -> list[dict[str, Element]]:
    """Links out of the engine, grouped by their place in the markup. A site's own search has only headings."""
    outside: dict[Any, dict[str, Element]] = defaultdict(dict)
    inside: dict[Any, dict[str, Element]] = defaultdict(dict)
    own = _site(document.url)
    for anchor in document.tree.select("a[href]"):
        url = web_address(anchor.attr("href"), document.base)
        if not url or anchor.closest(_FURNITURE) or anchor.closest(_ADVERT):
            continue
        if _site(url) == own:
            if _PAID.search(url):
                continue
            url = _carried(url) or url
        if _site(url) != own or _heading(anchor):
            (inside if _site(url) == own else outside)[_place(anchor)].setdefault(url, anchor)
    return [*outside.values(), *(group for group in inside.values() if len(group) > 1)]


def _carried(url: str) -> str | None:
    """The target of an engine's own redirect link, in its query or its path."""
    if plain := _PLAIN.search(url):
        return web_address(unquote(plain[1]))
    found = _BASE64.search(url)
    return web_address(from_base64(found[1])) if found else None


def _place(anchor: Element) -> tuple[str, ...]:
    """Tags alone above the link, since classes there often number the rows."""
    return (anchor.attr("class") or "", *(above.tag for above in anchor.ancestors if isinstance(above, Element)))


def _json_groups(data: Any) -> Iterator[list[dict[str, str]]]:
    waiting = [data]
    while waiting:
        value = waiting.pop()
        if isinstance(value, dict):
            waiting += value.values()
        elif isinstance(value, list):
            waiting += value
            rows = (row if isinstance(row, dict) else {"url": row} for row in value)
            found = ({key: _first_text(row, names) for key, names in _NAMES.items()} for row in rows)
            yield [result for result in found if result["url"].startswith(WEB)]


def _first_text(row: dict[str, Any], names: tuple[str, ...]) -> str:
    texts = {name.lower(): value for name, value in row.items() if isinstance(value, str)}
    return next((texts[name] for name in names if texts.get(name)), "")
