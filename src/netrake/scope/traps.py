"""Signs of an endless site. Size alone is never one: a rule fires on an absurd address, or on pages that repeat.

Rules that need memory take a `Tally`, which the job keeps on disk.
"""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Protocol
from urllib.parse import unquote

from msgspec import Struct

from netrake.scope.address import split

MOST_FOLDERS = 60
MOST_REPEATS_OF_A_FOLDER = 5
MOST_NESTED = 4  # as in /login?next=/login?next=…
MOST_MIRRORS = 3  # pages in a row with the title and the very hrefs of the page before
MOST_COPIES = 25
MOST_ORDERS = 100  # of one listing: 50 columns, up and down
MOST_EMPTY_DATES = 150  # more than ten years of months, should an archive look like a calendar
MOST_EMPTY_LISTINGS, MOST_ECHOES, MOST_NUMBERED_THINGS = 1_000, 10_000, 100_000
SUSPECT_DEPTH = 8  # a page's text is compared only where a trap may be; real sites are seldom this deep

CALENDAR = "a calendar whose dates hold nothing new"
COUNTER = "numbered pages that differ only in their number"
COPIES = "the same page at ever more addresses"
FILTERS = "a mix of three or more filters"
ORDERS = "a listing in ever more orders"

_YEAR = r"[12]\d{3}"
_DATED = re.compile(
    rf"[/=_-]{_YEAR}(?:[/_.-]w?[01-5]?\d(?:[/_.-][0-3]?\d)?)?(?:\.[a-z]+|/)?(?=$|[?&])"
    rf"|[/=](?:{_YEAR}-[01]\d|[0-3]?\d[./-][0-3]?\d[./-]{_YEAR})|[?&]\w*(?:date|day|week|month|year)\w*=\d",
    re.IGNORECASE,
)
_MONTHLY = re.compile(rf"{_YEAR}[/_.-]w?\d|\d[./-]{_YEAR}|date|day|week|month|year|cal|event|agenda", re.IGNORECASE)
_TOKEN = re.compile(r"=(?=[\w-]*\d)[\w-]{16,}(?:&|$)")
_PAGING = re.compile(r"(?:^|[/?&_-])(?:page[dn]?|pg|offset|start|from|skip)[=/_-]?\d", re.IGNORECASE)
_THING = re.compile(r"id[=/]\d", re.IGNORECASE)
_QUERY_START = re.compile(r"(?:\?|%(?:25)*+3F)[\w-]++(?:=|%(?:25)*+3D)", re.IGNORECASE)
_DIGITS = re.compile(r"\d+")
# Numbers that no date explains: a picture's, or a decimal that is neither a date nor what the page took to make.
_FIGURE = re.compile(
    rf"(?<![\d.,])(?:\d++\.(?:jpe?g|png|gif|webp)|(?!{_YEAR}\.|\d\d?\.{_YEAR}|[0-3]\d\.[01]\d\b)"
    r"\d++[.,]\d++(?!\.|,\d| ?(?:[mµ]?s\b|se[ckg]|сек|秒|[km]i?b\b)))",
    re.IGNORECASE,
)
_ORDER = re.compile(
    r"(?:sort|sort_?by|order_?by)(?:\[\d*\]|%5B\d*%5D)?=|(?:order|dir|direction|sort_?(?:order|dir))=(?:asc|desc)",
    re.IGNORECASE,
)
_INDEX = re.compile(r"(?:\[|%5B)\d*(?:\]|%5D)")


class Tally(Protocol):
    def add(self, name: str) -> int:
        """Count one more, and give the count."""

    def lowest(self, name: str, value: int | None = None) -> int | None:
        """The lowest value offered under this name, this one included."""


class Likeness(Struct, array_like=True, gc=False):
    """Digests of a suspect page's text, pictures and links."""

    exact: str
    unnumbered: str  # the same, less the numbers that only echo its address


def in_address(rest: str) -> str | None:
    """A trap that shows in the address alone."""
    if len(rest) > 40 and "?" in rest and len(_QUERY_START.findall(rest)) > MOST_NESTED:
        return "an address that keeps nesting itself in its query"
    if rest.count("/") > MOST_REPEATS_OF_A_FOLDER:
        folders = rest.partition("?")[0].split("/")
        if len(folders) > MOST_FOLDERS:
            return f"more than {MOST_FOLDERS} folders deep"
        named = Counter(folder for folder in folders if folder and not folder.isdigit())
        if named and max(named.values()) > MOST_REPEATS_OF_A_FOLDER:
            return "a folder name that keeps repeating"
    return None


def _date_in(url: str) -> re.Match[str] | None:
    rest = unquote(split(url)[2])
    return _DATED.search(rest) if _MONTHLY.search(rest) else None


def is_dated(url: str) -> bool:
    """Whether the address ends in a date or asks for one, as a calendar's or an archive's does."""
    return _date_in(url) is not None


def is_suspect(url: str, depth: int) -> bool:
    return depth >= SUSPECT_DEPTH or is_dated(url) or ("?" in url and bool(_TOKEN.search(url)))


def shape_of(url: str) -> str:
    return _DIGITS.sub("0", url)


def without_echo(url: str, text: str, links: Iterable[str]) -> str:
    """A page's text and links, less what a script could print from the address alone."""
    if is_dated(url):
        words = " ".join(_DIGITS.sub(" ", text).split())
        return "\n".join([words, *_FIGURE.findall(text), *(link for link in links if not is_dated(link))])
    own = {str(int(number[:18]) + step) for number in _DIGITS.findall(split(url)[2]) for step in (-1, 0, 1)}
    shape = shape_of(url)
    masked = _DIGITS.sub(lambda number: "" if number[0] in own else number[0], text)
    return "\n".join([masked, *(link for link in links if shape_of(link) != shape)])


def in_page(url: str, likeness: Likeness, tally: Tally) -> str | None:
    """A trap that shows when a page is compared with those before it."""
    _, host, rest = split(url)
    if date := _date_in(url):
        calendar = f"calendar {host}{date.string[: date.start()].partition('?')[0]}"
        empty = tally.add(f"{calendar} {likeness.unnumbered}") > 1
        far = any(not 1600 < int(year) < 2200 for year in re.findall(_YEAR, date[0])[:1]) and "/" in date[0][1:]
        return CALENDAR if (empty or far) and tally.add(calendar) > MOST_EMPTY_DATES else None
    if _TOKEN.search(rest) and tally.add(f"token {host}{rest.partition('?')[0]} {likeness.exact}") > 2:
        return COPIES
    if tally.add(f"copy {host} {likeness.exact}") > MOST_COPIES:
        return COPIES
    most = MOST_EMPTY_LISTINGS if _PAGING.search(rest) else MOST_NUMBERED_THINGS if _THING.search(rest) else MOST_ECHOES
    return COUNTER if tally.add(f"echo {host}{shape_of(rest)} {likeness.unnumbered}") > most else None


def leads_deeper(trap: str, page: str, link: str) -> bool:
    """Whether a link on a trapped page goes on into the trap. Its other links are followed as ever."""
    if trap == CALENDAR:
        return is_dated(link)
    return shape_of(link) == shape_of(page) if trap == COUNTER else True


def filter_mixes(page: str, links: Iterable[str], tally: Tally) -> set[str]:
    """The links that add a third filter to a listing. All addresses are in normal form.

    Filters are told from a drill-down (forum, then topic, then post) by being offered side by side: each could
    be added at the same level. So whatever a refused link adds has been taken in a plainer address.
    """
    path, _, query = page.partition("?")
    held, mixes = _filters(query), set()
    levels = Counter(tally.lowest(f"filter {path} {pair}") for pair in held)
    for link in links:
        link_path, _, link_query = link.partition("?")
        pairs = _filters(link_query)
        if link_path == path and len(pairs) == len(held) + 1 and len(added := Counter(pairs) - Counter(held)) == 1:
            level = tally.lowest(f"filter {path} {next(iter(added))}", len(held))
            if levels[level] >= 2:
                mixes.add(link)
    return mixes


def is_order_too_many(page: str, link: str, tally: Tally) -> bool:
    """Whether a link sorts its own listing in one more way than MOST_ORDERS.

    Up to there each order is read: a list of the top ten shows other rows in each, and only its answer can tell.
    """
    (path, _, query), (link_path, _, link_query) = page.partition("?"), link.partition("?")
    order = list(filter(_ORDER.match, link_query.split("&"))) if link_path == path else None
    if not order or (filters := sorted(_filters(link_query))) != sorted(_filters(query)):
        return False
    listing = f"orders {path}?{'&'.join(filters)}"
    name = f"{listing} {'&'.join(order)}"
    # An order keeps its number, as links are judged again on a shorter way and on `resume`.
    return (tally.lowest(name) or tally.lowest(name, tally.add(listing)) or 0) > MOST_ORDERS


def _filters(query: str) -> list[str]:
    pairs = filter(None, query.split("&"))
    return [_INDEX.sub("", pair) for pair in pairs if not _PAGING.match(pair) and not _ORDER.match(pair)]
