"""The page number in an address, and what is left without it."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from netrake.scope.address import normal_form


class Form(NamedTuple):
    """The part of an address that pages it; the first group is the number."""

    pattern: re.Pattern[str]
    is_offset: bool = False  # it counts the entries skipped, not pages


class Numbered(NamedTuple):
    bare: str  # the address without its paging part
    family: str  # equal for all pages of one listing
    value: int | None = None
    is_offset: bool = False

    @property
    def folder(self) -> str:
        return self.family.partition("?")[0].rpartition("/")[0]


_PAGE = "page|paged|pg|page_?(?:no|num|number)|pagina|seite"
USUAL_FORMS = (
    Form(re.compile(rf"(?<=[?&;])(?:{_PAGE})=(\d{{1,9}})(?:[&;]|$)", re.IGNORECASE)),
    Form(re.compile(r"(?<=[?&;])(?:start|offset|skip|st)=(\d{1,9})(?:[&;]|$)", re.IGNORECASE), True),
    Form(re.compile(r"[/_-](?:page|pagina|seite)[/_-]?(\d{1,9})(?=$|[/?&]|\.[a-z])", re.IGNORECASE)),
)
# These also number topics, posts and pictures, so they count only where a link's text shows the same number.
LOOSE_FORMS = (
    Form(re.compile(r"(?<=[?&;])p=(\d{1,6})(?:[&;]|$)")),
    Form(re.compile(r"(?:[/_-]p?|(?<=[a-z]))(\d{1,6})(?=(?:/|\.[a-z]+)?(?:\?|$))")),
)
_SESSION = re.compile(r"(?<=[?&;])(?:sid|csrfKey|PHPSESSID)=[^&;]*[&;]?")
_ENDING = re.compile(r"(?:/index)?(?:\.html?)?/?(?=\?|$)")


def numbered(url: str, forms: Iterable[Form]) -> Numbered:
    for pattern, is_offset in forms:
        if part := pattern.search(url):
            bare = (url[: part.start()] + url[part.end() :]).rstrip("?&;")
            return Numbered(bare, _family(bare), int(part[1]), is_offset)
    return Numbered(url, _family(url))


def _family(url: str) -> str:
    url = normal_form(_SESSION.sub("", url).rstrip("?&;"))
    return _ENDING.sub("", url.partition("://")[2]).rstrip("/")
