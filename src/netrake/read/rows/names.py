"""Names for induced fields. They come from the markup, which stays the same from page to page of a site."""

import re
from collections.abc import Container
from functools import lru_cache

from turbohtml import Element

from netrake.read.rows.markup import HEADINGS

# Words in a class that say what its element holds, under the name that the field gets. Earlier lines win.
_MEANINGS = {
    "old_price": "oldprice compareat was strike strikethrough msrp rrp",
    "price": "price prices pricing cost amount money",
    "date": "date time datetime timestamp published posted pubdate ago",
    "avatar": "avatar",
    "rank": "usertitle rank",
    "author": "author username byline poster creator nickname",
    "rating": "rating stars",
    "signature": "signature",
    "description": "description desc excerpt summary snippet teaser abstract subtitle dek",
    "title": "title headline heading subject",
    "brand": "brand vendor manufacturer",
    "category": "category categories",
    "tags": "tags tag",
    "location": "location city",
    "availability": "availability stock",
    "text": "bbwrapper postcontent messagetext commentcontent cooked",
    **{word: word for word in ("sku", "company", "address", "phone", "salary", "year", "reviews", "replies")},
    **{word: word for word in ("views", "likes", "votes", "score", "comments", "badge", "name")},
}
_NAME_OF = {word: name for name, words in _MEANINGS.items() for word in words.split()}
_ORDER = list(_MEANINGS)

_UTILITY = {"text", "font", "flex", "items", "justify", "css", "show", "hide"}
# Words of layout, which say nothing of what an element holds.
_LOOKS = re.compile(
    r"(?:wrap|wrapp|contain|hold)(?:er)?|inner|outer|row|col|column|cell|grid|flex|box|block|inline|item|items|list|card"
    r"|left|right|top|bottom|center|middle|main|small|large|big|bold|muted|light|dark|hidden|clear|clearfix|pull|float"
    r"|font|text|txt|link|body|content|contents|post|message|info|details|meta|header|footer|section|group|element|value"
    r"|relative|absolute|truncate|rounded|border|justify|leading|tracking|overflow|object|css|jsx|odd|even|first|last"
    r"|active|primary|secondary|uppercase|underline|gap|space|line|min|max|has|not|btn|img|image|icon|lazy|lazyload"
    r"|button|links|normal|reset|nowrap|notranslate|semibold|grow|shrink|opposite|(?:float|align|post)(?:left|right)"
)


def slug(text: str) -> str:
    """A header or a label as a field name."""
    return "_".join(re.findall(r"[^\W_]+", text[:200].lower().replace("#", " number ").replace("%", " percent "))[:6])


def unique(name: str, taken: Container[str]) -> str:
    """The name, numbered from 2 if it is taken."""
    free, number = name, 1
    while free in taken:
        number += 1
        free = f"{name}_{number}"
    return free


def meaning_of(element: Element) -> str:
    """The usual name for what the element holds, if its markup says."""
    if element.tag == "time":
        return "date"
    if element.tag in ("del", "s"):
        return "old_price" if re.search(r"\d", element.text) else ""
    stated = _meaning(element.attr("class")) or _meaning(element.attr("itemprop") or element.attr("data-testid"))
    if element.tag not in HEADINGS or stated not in ("", "name"):
        return stated
    return "author" if element.select_one("[class*=username],[class*=author]") else "title"


@lru_cache(maxsize=4096)
def own_name(classes: str | None) -> str:
    """The site's own word for an element, unless its class is generated or only about looks."""
    first = next(iter((classes or "").split()), "").partition("--")[0].rpartition("__")[2]
    if not re.fullmatch(r"[a-zA-Z_-]{3,40}", first):
        return ""
    words = _words(first)
    if not words or _LOOKS.fullmatch(words[-1]) or _UTILITY.intersection(words):
        return ""
    if any(len(word) < 3 or not re.search("[aeiouy]", word) for word in words):
        return ""
    return "_".join([word for word in words if not _LOOKS.fullmatch(word)][-2:])


@lru_cache(maxsize=4096)
def _meaning(classes: str | None) -> str:
    for name in (classes or "").split()[:4]:
        # In `price-box__label` and `author-avatar` it is the end that says what the element is.
        words = _words(name.partition("--")[0].rpartition("__")[2])[-2:]
        if words in (["old", "price"], ["price", "old"], ["list", "price"], ["original", "price"]):
            return "old_price"
        meant = [_NAME_OF[word] for word in (*words, "".join(words)) if word in _NAME_OF]
        if meant and ":" not in name and not {"show", "hide", "no", "has", "with"}.intersection(words):
            return min(meant, key=_ORDER.index)
    return ""


def _words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]", name[:80])]
