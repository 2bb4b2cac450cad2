"""The files in a thread's posts."""

import re

from turbohtml import Element

from netrake.read.document import Document
from netrake.read.finds.markup import Markup
from netrake.read.finds.places import POST, SIDE, TRIM, Places, is_furniture, is_icon
from netrake.read.finds.sighting import IN_POST, SUPERSEDED

_LIKELY_POSTS = ".post, .message, .comment, .reply, .answer, .question, .postbody, .post-body, .post-content, article"
_ATTACHMENT = re.compile(r"[/?&=](?:attach(?:ments?)?|download|(?:get)?file)(?:\.\w+\?|[/=&;?])\D{0,200}\d")


def likely_posts(document: Document) -> set[Element]:
    """Boxes that are named as posts, in unknown software. A single one may as well be a notice."""
    posts = document.tree.select(_LIKELY_POSTS)
    return set(posts) if len(posts) > 1 else set()


def mark_posts(markup: Markup, places: Places, told: bool, certain: bool) -> None:
    """If no posts were `told`, the whole of the main content counts."""
    unwanted = TRIM if certain else TRIM | SIDE  # some engines put a quote in an aside element
    is_trim = is_icon if certain else is_furniture  # a writer may give a file any name
    pictures = {shown.best: shown for shown in markup.shown}
    for one in markup.sightings:
        if one.element is None or one.marks & SUPERSEDED:
            continue
        if one.is_file or (not certain and _ATTACHMENT.search(one.url)):
            flags, _ = places.of(one.element)
            if not flags & unwanted and (flags & POST or not told) and not (one in pictures and is_trim(pictures[one])):
                one.marks |= IN_POST
