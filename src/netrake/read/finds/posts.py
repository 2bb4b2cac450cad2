"""The files in a thread's posts."""

import re

from turbohtml import Element

from netrake.read.document import Document
from netrake.read.finds.markup import Markup
from netrake.read.finds.places import POST, SIDE, TRIM, Places, is_furniture, is_icon
from netrake.read.finds.sighting import EMBEDDED, IN_POST, POSTED, SUPERSEDED

_LIKELY_POSTS = """article, .post, .message, .comment, .reply, .answer, .question, .postbody, .post-body, .post-content,
.Message, .Comment, [class*=reply-content], [class*=topic-content], [id^=postmessage]"""
_ATTACHMENT = re.compile(r"[/?&=](?:attach(?:ments?)?|download|(?:get)?file)(?:\.\w+\?|[/=&;?])\D{0,200}\d")


def likely_posts(document: Document) -> set[Element]:
    """Boxes that are named as posts, in unknown software. A single one may as well be a notice."""
    places = Places(document, (), False, ())
    posts = [post for post in document.tree.select(_LIKELY_POSTS) if not places.of(post)[0] & SIDE]
    return set(posts) if len(posts) > 1 else set()


def mark_posts(markup: Markup, places: Places, told: bool, certain: bool) -> None:
    """If no posts were `told`, the whole of the main content counts."""
    unwanted = TRIM if certain else TRIM | SIDE  # some engines put a quote in an aside element
    is_trim = is_icon if certain else is_furniture  # a writer may give a file any name
    pictures = {shown.best: shown for shown in markup.shown}
    for shown in markup.shown:
        # One script sends both an attachment and its thumbnail. A link alone may as well lead to a page about the file.
        if shown.link and _ATTACHMENT.search(shown.link.url) and _script(shown.link.url) == _script(shown.seen.url):
            shown.link.marks |= EMBEDDED
            shown.seen.marks |= SUPERSEDED
    for one in markup.sightings:
        if one.element is None or one.marks & SUPERSEDED:
            continue
        flags, _ = places.of(one.element)
        if flags & unwanted or (told and not flags & POST):
            continue
        if not one.is_file and (certain or not _ATTACHMENT.search(one.url)):
            one.marks |= POSTED
        elif not (one in pictures and is_trim(pictures[one])):
            one.marks |= IN_POST


def _script(url: str) -> str:
    return url.partition("?")[0]
