"""Where on a page a picture or link sits: in the content, in a post, or in the trimmings."""

import re
from collections.abc import Container
from functools import lru_cache

from turbohtml import Element

from netrake.read.document import Document
from netrake.read.finds.sighting import Shown

SIDE, COMMENT, TRIM, POST = 1, 2, 4, 8

_SIDE_TAGS = frozenset(("nav", "aside", "footer", "header", "template", "dialog"))
_TRIM_WORDS = frozenset(
    """logo logos avatar avatars gravatar userpics icon icons smiley smileys smilie smilies emoji emojis emoticon
    emoticons rank ranks badges ad ads adv advert adverts advertisement adsbygoogle
    sponsor sponsors sponsored""".split()
)
_BOXES = {
    **dict.fromkeys(
        """nav navbar navigation menu megamenu sidebar footer masthead breadcrumb breadcrumbs related recommended
        recommendations similar popular trending upsell upsells filmstrip newsletter cookie share sharing
        social banner pager pagination""".split(),
        SIDE,
    ),
    **dict.fromkeys(("comment", "comments"), COMMENT),
    **dict.fromkeys([*_TRIM_WORDS, *"sig postprofile userinfo author".split()], TRIM),
}
_FURNITURE_NAMES = _TRIM_WORDS.union("spinner loading loader next prev previous arrow button btn banner".split())
# Classes such as has-sidebar and tag-icons describe the content, not the box.
# So does gallery-icon, which WordPress puts round each thumbnail.
_DESCRIPTIVE = re.compile(r"(?<!\S)(?:has|with|no|is|tag|category|author(?=-))[-_]\S*|gallery-icon|\S*\[\S*")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
_PERSONAL = re.compile(r"avatar|signature|userpic|profile-?(?:photo|pic)|(?<!\S)sign(?!\S)", re.IGNORECASE)
_PERSONAL_FOLDER = re.compile(r"/(?:avatars?|user_avatar|userpics)/")
_PIXELS = re.compile(r"\s*(\d{1,9})(?:\.\d+)?(?:px)?\s*")
_LARGEST_ICON = 48


class Places:
    """`posts` are boxes to be told by POST. If they are `certain`, nothing round them counts."""

    def __init__(self, document: Document, posts: Container[Element], certain: bool, trim: Container[Element]) -> None:
        self._posts, self._certain, self._trim = posts, certain, trim
        # A wrapper that holds the page's heading or main part says nothing about its contents.
        cores = [core for tag in ("h1", "main", "body") if (core := next(document.tree.iter_elements(tag), None))]
        self._wrappers = {one for core in cores for one in (core, *core.ancestors)}
        self._known: dict[object, tuple[int, int]] = {}

    def of(self, element: Element) -> tuple[int, int]:
        """The flags of all boxes round the element, and a number that is equal for equal paths of tags."""
        unknown = []
        node: object = element
        while node not in self._known and isinstance(node, Element):
            unknown.append(node)
            node = node.parent
        flags, path = self._known.get(node, (0, 0))
        for node in reversed(unknown):
            tag = node.tag
            if node in self._posts:
                flags = POST if self._certain else flags | POST
            if node in self._trim:
                flags |= TRIM
            elif tag in _SIDE_TAGS:
                flags |= 0 if tag == "header" and node.closest("article, main") else SIDE
            elif node not in self._wrappers and (names := f"{node.attr('class', '')} {node.attr('id', '')}") != " ":
                flags |= _flags_of(names[:300])
            if tag not in ("a", "picture", "noscript"):
                path = hash((path, tag))
            self._known[node] = flags, path
        return flags, path


def stated_size(element: Element) -> tuple[int, int]:
    """The width and height attributes in pixels; 0 where there is none."""
    width, height = (_PIXELS.fullmatch(element.attr(side) or "") for side in ("width", "height"))
    return int(width[1]) if width else 0, int(height[1]) if height else 0


def is_icon(shown: Shown) -> bool:
    """Whether a picture's stated size or its folder shows it to be an icon, smiley or avatar."""
    if shown.best.url != shown.seen.url:
        return False
    address = shown.seen.url.partition("?")[0].lower()
    if address.rsplit("/", 2)[1] in _TRIM_WORDS or _PERSONAL_FOLDER.search(address):
        return True
    return not shown.link and 1 < max(stated_size(shown.element)) <= _LARGEST_ICON


def is_furniture(shown: Shown) -> bool:
    """Whether a picture is an icon, or is named as a logo, advert or button."""
    if shown.best.url != shown.seen.url:
        return False
    name = shown.seen.url.partition("?")[0].rpartition("/")[2]
    words = _WORD.findall((name.rpartition(".")[0] or name).lower())
    # A name of many words, such as next-day-at-the-lake.jpg, is a caption.
    if "logo" in words or (len(words) <= 2 and not _FURNITURE_NAMES.isdisjoint(words)):
        return True
    return shown.seen.text.lower().rpartition(" ")[2] in ("logo", "avatar", "advertisement") or is_icon(shown)


def words_in(names: str) -> set[str]:
    """The words of names such as `nextButton main-menu`, in lower case."""
    return {word.lower() for word in _WORD.findall(names)}


@lru_cache(maxsize=10_000)
def _flags_of(names: str) -> int:
    telling = _DESCRIPTIVE.sub("", names)
    flags = TRIM if _PERSONAL.search(telling) else 0
    words = words_in(telling)
    for word in words - {"menu"} if "thumbnail" in words else words:  # a menu of albums is the page's content
        flags |= _BOXES.get(word, 0)
    return flags | SIDE if not {"header", "site-header"}.isdisjoint(names.split()) else flags
