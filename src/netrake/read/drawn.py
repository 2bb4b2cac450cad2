"""Pages that a script draws: telling their empty shells, and finding their routes."""

import re
from enum import IntEnum

from ada_url import join_url

from netrake.read.document import Document, squash
from netrake.read.links import LONGEST_TEXT, Links, resolve
from netrake.read.patterns import pattern
from netrake.read.signs import shown_text
from netrake.scope.address import LONGEST, is_route

_MOST_LINKS = 40  # a shell may come with its menu and footer
_FEW_LINKS = 5
_LITTLE_TEXT = 200
_SOME_TEXT = 1000
_CODE = 'script:not([type]), script[type=""], script[type="module"], script[type*="script" i]'
_MOUNTS = "#root, #app, #__next, #__nuxt, #___gatsby, #svelte, #app-root, app-root, [ng-view], [ui-view], main"
# Text in `noscript`, or streamed into a `hidden` element, is meant to be read as it is.
_UNSEEN = (
    '[style*="display:none"], [style*="display: none"], [style*="visibility:hidden"], [style*="visibility: hidden"]'
)
_MOST_UNSEEN = 20  # each costs a pass over the text
_WAITING = pattern(r"\bloading\b|please wait|(?:enable|requires?|turn on|without) javascript", re.IGNORECASE)


class Doubt(IntEnum):
    """That a page is whole without its scripts."""

    NONE = 0
    SLIGHT = 1  # it is short
    STRONG = 2  # it is blank, has an empty place for an application, or says that it waits


def read_routes(document: Document) -> Links:
    """Links to an application's views, such as #/one, which are pages only where scripts run."""
    routes = Links()
    for anchor in document.tree.select('a[href*="#/"], a[href*="#!"]'):
        reference, _, fragment = (anchor.attr("href") or "").partition("#")
        if is_route(fragment) and (url := resolve(document.base, reference)):
            routes.urls.append(join_url(url, "#" + fragment[:LONGEST]))
            routes.texts.append(squash(anchor.text)[:LONGEST_TEXT])
            routes.rels.append("")
    return routes


def looks_script_drawn(document: Document, links: int) -> Doubt:
    """A false alarm costs one reading in a browser, and a miss costs the page."""
    if links > _MOST_LINKS or not document.tree.select_one("script"):
        return Doubt.NONE
    if not any(code.attr("src") or code.text.strip() for code in document.tree.select(_CODE)):
        return Doubt.NONE
    seen = seen_text(document)
    if len(seen) > _SOME_TEXT:
        return Doubt.NONE
    is_blank = not seen.strip() and document.tree.select_one("img, video, audio") is None
    if is_blank or _WAITING.search(seen) or any(not mount.text.strip() for mount in document.tree.select(_MOUNTS)):
        return Doubt.STRONG
    return Doubt.SLIGHT if links <= _FEW_LINKS and len(seen) < _LITTLE_TEXT else Doubt.NONE


def seen_text(document: Document) -> str:
    """The page's text, less what a style attribute hides."""
    seen = shown_text(document)
    for element in document.tree.select(_UNSEEN)[:_MOST_UNSEEN]:
        seen = seen.replace(squash(element.to_text()), "", 1)
    return seen
