"""One listing under many addresses: its filters, its orders and its pages."""

import re
from collections import Counter
from collections.abc import Iterable

from netrake.scope.traps import PAGING, Tally

MOST_ORDERS = 100  # of one listing: 50 columns, up and down

FILTERS = "a mix of three or more filters"
ORDERS = "a listing in ever more orders"
PAGED_ANYWAY = "another order of a listing whose pages show all its rows"

_ORDER = re.compile(
    r"(?:sort|sort_?by|order_?by)(?:\[\d*\]|%5B\d*%5D)?=[^;]*$"
    r"|(?:order|dir|direction|sort_?(?:order|dir))=(?:asc|desc)(?:ending)?$",
    re.IGNORECASE,
)
_PAGE_FOLDER = re.compile(r"/page[/_-]?\d+/?$", re.IGNORECASE)
_FIRST = re.compile(r"(?<!\d)0*[01]/?$")
_IS_VIEW = re.compile(r"/?\?|/page", re.IGNORECASE).match  # a quick test of what follows a listing's path
_INDEX = re.compile(r"(?:\[|%5B)\d*(?:\]|%5D)")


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


def listing_of(url: str) -> str:
    """What all orders and pages of a listing share."""
    path, _, query = url.partition("?")
    return f"{_PAGE_FOLDER.sub('', path).rstrip('/')}?{'&'.join(sorted(_filters(query)))}"


def order_of(url: str) -> str:
    """The part of the query that sorts, if any."""
    return "&".join(filter(_ORDER.match, url.partition("?")[2].split("&")))


def needless_orders(page: str, links: Iterable[str], tally: Tally) -> dict[str, str]:
    """Why some of a page's links that sort it anew are left. `links` holds all of them, those judged before too.

    With no pager each order is read: a list of the top ten shows other rows in each, and only its answer can tell.
    """
    listing, own = listing_of(page), order_of(page)
    path = listing.partition("?")[0]
    near = [
        link for link in links if link.startswith(path) and _IS_VIEW(link, len(path)) and listing_of(link) == listing
    ]
    orders = {link: order for link in near if (order := order_of(link)) not in ("", own)}
    if orders and any(map(_later, [page, *near])):
        # A link to another of the later pages is the pager's own, which may spell out the usual order.
        return {link: PAGED_ANYWAY for link in orders if _later(link) in ([], _later(page))}
    return {link: ORDERS for link, order in orders.items() if _number(f"orders {listing}", order, tally) > MOST_ORDERS}


def _later(url: str) -> list[str]:
    """The parts that name a listing's second page, or one after that."""
    path, _, query = url.partition("?")
    numbered = [*_PAGE_FOLDER.findall(path), *filter(PAGING.match, query.split("&"))]
    return [each.rstrip("/") for each in numbered if not _FIRST.search(each)]


def _number(listing: str, order: str, tally: Tally) -> int:
    """An order keeps its number, as links are judged again on a shorter way and on `resume`."""
    name = f"{listing} {order}"
    return tally.lowest(name) or tally.lowest(name, tally.add(listing)) or 0


def _filters(query: str) -> list[str]:
    pairs = filter(None, query.split("&"))
    return [_INDEX.sub("", pair) for pair in pairs if not PAGING.match(pair) and not _ORDER.match(pair)]
