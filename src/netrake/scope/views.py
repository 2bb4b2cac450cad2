"""Links to another view of a page: its editor, its history, a folder's files in another order.

Wikis, blogs and directory listings put up to ten on every page, and none holds anything that the pages do not.
Only the query is read, and only words that content is not called by, unless the link names the page that it is on.
"""

import re
from urllib.parse import unquote, unquote_plus

from netrake.scope.traps import ORDERS, Tally, is_order_too_many

TOOL = "a page's form, history or other tool"
REORDERED = "the same directory listing in another order"

_ACTION = r"[?&;](?:do|action|veaction)="
_TOOL = re.compile(
    rf"{_ACTION}(?:edit|login|register|resendpwd|revisions|diff|backlink|purge|(?:un)?watch|export_(?:raw|xhtml\w*))(?![^&;])"
    r"|[?&](?:(?:oldid|replytocom|add-to-cart)=\d+|printable=yes)(?![^&;])"
    r"|(?:login|createaccount)&returnto=",
    re.IGNORECASE,
)
# A firm has a history and a product has info too.
_MAY_BE_TOOL = re.compile(rf"{_ACTION}(history|info|raw|recent|media|index)(?![^&;])", re.IGNORECASE)
_PAGE_NAME = re.compile(r"[?&;](?:id|title|page)=(?!\d+(?![^&;]))([^&;]+)")
# Apache's listings, old and new, and those that copy them. They show every file in any order.
_FOLDER_ORDER = re.compile(r"C=[NMSD]|O=[AD]|[NMSD]=[AD]")
_SEPARATOR = re.compile("[&;]")


def other_view(page: str, number: int, link: str, tally: Tally) -> str | None:
    """Why a link is only another view. `number` is that of the page that it is on: lower for an earlier page."""
    path, _, query = link.partition("?")
    pairs = _pairs(query)
    # With nothing to act on, an action is one page of the site, and not one for each page.
    if len(pairs) > 1 and _TOOL.search(link):
        return TOOL
    if (action := _MAY_BE_TOOL.search(link)) and _names(link, page):
        # An index leads to pages that nothing else links, so one copy of it is read.
        return None if action[1] == "index" and tally.lowest(f"index {path}", number) == number else TOOL
    page_path, _, page_query = page.partition("?")
    if path == page_path and (kept := _unordered(pairs)) != pairs and kept == _unordered(_pairs(page_query)):
        return REORDERED
    return ORDERS if is_order_too_many(page, link, tally) else None


def _names(link: str, page: str) -> bool:
    """Whether a link's query holds the name of the page."""
    if not (found := _PAGE_NAME.search(link)):
        return False
    name, (path, _, query) = unquote_plus(found[1]), page.partition("?")
    return unquote(path).endswith("/" + name) or any(unquote_plus(pair).endswith("=" + name) for pair in _pairs(query))


def _pairs(query: str) -> set[str]:
    return set(filter(None, _SEPARATOR.split(query)))


def _unordered(pairs: set[str]) -> set[str]:
    return {pair for pair in pairs if not _FOLDER_ORDER.fullmatch(pair)}
