"""Signs of an endless site. Size alone is never one: a rule fires on an absurd address, or on pages that repeat.

Rules that need memory take a `Tally`, which the job keeps on disk.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from typing import Protocol

from msgspec import Struct

from netrake.scope.address import split
from netrake.scope.calendars import FIGURE, date_in, is_dated, is_far

MOST_FOLDERS = 60
MOST_REPEATS_OF_A_FOLDER = 5
MOST_NESTED = 4  # as in /login?next=/login?next=…
MOST_MIRRORS = 3  # pages in a row with the title and the very hrefs of the page before
MOST_COPIES, MOST_TOKEN_COPIES = 25, 2
MOST_EMPTY_DATES = 150  # more than ten years of months, should an archive look like a calendar
MOST_EMPTY_LISTINGS, MOST_ECHOES, MOST_NUMBERED_THINGS = 1_000, 10_000, 100_000
MOST_BRANCHES = 1_000  # more than the inner folders of a full tree that is three hex digits deep
SUSPECT_DEPTH = 8  # a page's text is compared only where a trap may be; real sites are seldom this deep

COUNTS_OF_PAGES = ("calendar ", "token ", "copy ", "echo ", "branch ")  # how the names of `in_page`'s tallies begin

CALENDAR = "a calendar whose dates hold nothing new"
COUNTER = "numbered pages that differ only in their number"
COPIES = "the same page at ever more addresses"
BRANCHES = "folders that hold only the same folders again"

# A session's id or a nonce: a long value, a short one in hex, a time, a random fraction, or a folder.
_TOKEN = re.compile(
    r"=(?:(?=[\w-]*\d)[\w-]{16,}|(?=\d*[a-f])(?=[a-f]*\d)[\da-f]{8,}|\d{10,}|0\.\d{6,})(?![^&])"
    r"|/(?=[A-Za-z]*\d)[A-Za-z\d]{20,}(?=/[^?])"
)
_TIMING = re.compile(
    r"(?<![\d.,])\d++(?:[.,]\d++)?(?= ?(?:[mµ]?s\b|se[ckg]|сек|秒))|\b\d\d?:\d\d:\d\d\b", re.IGNORECASE
)
_ESCAPED_AGAIN = ("amp;" * 3, "amp%3B" * 3, "%" + "25" * MOST_NESTED)
PAGING = re.compile(r"(?:^|[/?&_-])(?:page[dn]?|pg|offset|start|from|skip)[=/_-]?\d", re.IGNORECASE)
_THING = re.compile(r"id[=/]\d", re.IGNORECASE)
_QUERY_START = re.compile(r"(?:\?|%(?:25)*+3F)[\w-]++(?:=|%(?:25)*+3D)", re.IGNORECASE)
_DIGITS = re.compile(r"\d+")
_WORD = re.compile(r"\w+")


class Tally(Protocol):
    def add(self, name: str) -> int:
        """Count one more, and give the count."""

    def lowest(self, name: str, value: int | None = None) -> int | None:
        """The lowest value offered under this name, this one included."""


class Likeness(Struct, array_like=True, gc=False):
    """Digests of a suspect page's text, pictures and links."""

    exact: str
    unnumbered: str  # the same, less the numbers that only echo its address or time its making; "" if not `is_suspect`
    words: str = ""  # of a page that `branches`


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


def branches(url: str, links: Collection[str]) -> bool:
    """Whether /a/b/ links to /a/b/b/, as on a site that offers the same folders under every path."""
    own = url.rstrip("/")
    inner = own + own[own.rfind("/") :]
    return inner in links or f"{inner}/" in links


def words_in(text: str, links: Iterable[str]) -> str:
    """Each word once. On such a site that hides the page's own path, as its links hold the same names anyway."""
    return " ".join(sorted(set(_WORD.findall(" ".join([_TIMING.sub("", text), *links])))))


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
    if likeness.words and (trap := _in_branches(host, rest, likeness, tally)):
        return trap
    if not likeness.unnumbered:
        return None
    if date := date_in(rest):
        calendar = f"calendar {host}{date.string[: date.start()].partition('?')[0]}"
        empty = tally.add(f"{calendar} {likeness.unnumbered}") > 1
        return CALENDAR if (empty or is_far(date[0])) and tally.add(calendar) > MOST_EMPTY_DATES else None
    untokened, tokens = _TOKEN.subn("", rest)
    if tokens and tally.add(f"token {host}{untokened} {likeness.unnumbered}") > MOST_TOKEN_COPIES:
        return COPIES
    if tally.add(f"copy {host} {likeness.exact}") > MOST_COPIES:
        return COPIES
    most = MOST_EMPTY_LISTINGS if PAGING.search(rest) else MOST_NUMBERED_THINGS if _THING.search(rest) else MOST_ECHOES
    return COUNTER if tally.add(f"echo {host}{shape_of(rest)} {likeness.unnumbered}") > most else None


def _in_branches(host: str, rest: str, likeness: Likeness, tally: Tally) -> str | None:
    """Equal pages at one level may be a real index by letters, so only a copy below that level is a trap."""
    level = rest.rstrip("/").count("/")
    is_below = tally.lowest(f"branch level {host} {likeness.exact}", level) != level
    if tally.add(f"branch copy {host} {likeness.exact}") > MOST_COPIES and is_below:
        return COPIES
    return BRANCHES if tally.add(f"branch words {host} {likeness.words}") > MOST_BRANCHES else None


def leads_deeper(trap: str, page: str, link: str) -> bool:
    """Whether a link on a trapped page goes on into the trap. Its other links are followed as ever."""
    if trap == CALENDAR:
        return is_dated(link)
    if trap == BRANCHES:
        return link.startswith(page.rstrip("/") + "/")
    return shape_of(link) == shape_of(page) if trap == COUNTER else True
