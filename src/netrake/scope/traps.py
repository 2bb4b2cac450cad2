"""Signs of an endless site. Size alone is never one: a rule fires on an absurd address, or on pages that repeat.

Rules that need memory take a `Tally`, which the job keeps on disk.
"""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Protocol

from msgspec import Struct

from netrake.scope.address import split
from netrake.scope.calendars import FIGURE, date_in, is_dated, is_far

MOST_FOLDERS = 60
MOST_REPEATS_OF_A_FOLDER = 5
MOST_NESTED = 4  # as in /login?next=/login?next=…
MOST_MIRRORS = 3  # pages in a row with the title and the very hrefs of the page before
MOST_COPIES, MOST_TOKEN_COPIES = 25, 2
MOST_ORDERS = 100  # of one listing: 50 columns, up and down
MOST_EMPTY_DATES = 150  # more than ten years of months, should an archive look like a calendar
MOST_EMPTY_LISTINGS, MOST_ECHOES, MOST_NUMBERED_THINGS = 1_000, 10_000, 100_000
SUSPECT_DEPTH = 8  # a page's text is compared only where a trap may be; real sites are seldom this deep

CALENDAR = "a calendar whose dates hold nothing new"
COUNTER = "numbered pages that differ only in their number"
COPIES = "the same page at ever more addresses"
FILTERS = "a mix of three or more filters"
ORDERS = "a listing in ever more orders"

# A session's id or a nonce: a long value, a short one in hex, a time, a random fraction, or a folder.
_TOKEN = re.compile(
    r"=(?:(?=[\w-]*\d)[\w-]{16,}|(?=\d*[a-f])(?=[a-f]*\d)[\da-f]{8,}|\d{10,}|0\.\d{6,})(?![^&])"
    r"|/(?=[A-Za-z]*\d)[A-Za-z\d]{20,}(?=/[^?])"
)
_TIMING = re.compile(
    r"(?<![\d.,])\d++(?:[.,]\d++)?(?= ?(?:[mµ]?s\b|se[ckg]|сек|秒))|\b\d\d?:\d\d:\d\d\b", re.IGNORECASE
)
_ESCAPED_AGAIN = ("amp;" * 3, "amp%3B" * 3, "%" + "25" * MOST_NESTED)
_PAGING = re.compile(r"(?:^|[/?&_-])(?:page[dn]?|pg|offset|start|from|skip)[=/_-]?\d", re.IGNORECASE)
_THING = re.compile(r"id[=/]\d", re.IGNORECASE)
_QUERY_START = re.compile(r"(?:\?|%(?:25)*+3F)[\w-]++(?:=|%(?:25)*+3D)", re.IGNORECASE)
_DIGITS = re.compile(r"\d+")
_ORDER = re.compile(
    r"(?:sort|sort_?by|order_?by)(?:\[\d*\]|%5B\d*%5D)?=[^;]*$"
    r"|(?:order|dir|direction|sort_?(?:order|dir))=(?:asc|desc)(?:ending)?$",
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
    unnumbered: str  # the same, less the numbers that only echo its address or time its making


def in_address(rest: str) -> str | None:
    """A trap that shows in the address alone."""
    if len(rest) > 40 and "?" in rest and _is_nested(rest):
        return "an address that keeps nesting itself in its query"
    if rest.count("/") > MOST_REPEATS_OF_A_FOLDER:
        if rest.partition("?")[0].count("/") - 1 > MOST_FOLDERS:
            return f"more than {MOST_FOLDERS} folders deep"
        if _most_repeats(rest) > MOST_REPEATS_OF_A_FOLDER:
            return "a folder name that keeps repeating"
    return None


def _most_repeats(rest: str) -> int:
    """How often the commonest name occurs in the path."""
    names = [name for name in rest.partition("?")[0].split("/") if name and not name.isdigit()]
    return 1 if len(set(names)) == len(names) else max(Counter(names).values())


def _is_nested(rest: str) -> bool:
    if "%" not in rest and ";" not in rest and rest.count("?") <= MOST_NESTED:  # nearly every address
        return False
    return len(_QUERY_START.findall(rest)) > MOST_NESTED or any(map(rest.__contains__, _ESCAPED_AGAIN))


def is_suspect(url: str, depth: int) -> bool:
    """Whether a page is worth comparing with others. A trap that branches must be seen long before it is deep."""
    if (
        depth >= SUSPECT_DEPTH
        or date_in(rest := split(url)[2])
        or (("=" in rest or len(rest) > 20) and _TOKEN.search(rest))
    ):
        return True
    return rest.count("/") > 2 and _most_repeats(rest[3:] if rest[3:4] == "/" else rest) > 1  # /fr/fr/ is a locale


def shape_of(url: str) -> str:
    return _DIGITS.sub("0", url)


def without_echo(url: str, text: str, links: Iterable[str]) -> str:
    """A page's text and links, less what a script could print from the address alone."""
    if is_dated(url):
        words = " ".join(_DIGITS.sub(" ", text).split())
        return "\n".join([words, *FIGURE.findall(text), *(link for link in links if not is_dated(link))])
    if _TOKEN.search(split(url)[2]):
        return "\n".join([_TIMING.sub("", text), *dict.fromkeys(_TOKEN.sub("", link) for link in links)])
    own = {str(int(number[:18]) + step) for number in _DIGITS.findall(split(url)[2]) for step in (-1, 0, 1)}
    shape = shape_of(url)
    masked = _DIGITS.sub(lambda number: "" if number[0] in own else number[0], text)
    return "\n".join([masked, *(link for link in links if shape_of(link) != shape)])


def in_page(url: str, likeness: Likeness, tally: Tally) -> str | None:
    """A trap that shows when a page is compared with those before it."""
    _, host, rest = split(url)
    if date := date_in(rest):
        calendar = f"calendar {host}{date.string[: date.start()].partition('?')[0]}"
        empty = tally.add(f"{calendar} {likeness.unnumbered}") > 1
        return CALENDAR if (empty or is_far(date[0])) and tally.add(calendar) > MOST_EMPTY_DATES else None
    untokened, tokens = _TOKEN.subn("", rest)
    if tokens and tally.add(f"token {host}{untokened} {likeness.unnumbered}") > MOST_TOKEN_COPIES:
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
