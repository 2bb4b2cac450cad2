"""One place where a page names an address, and how such places become one list."""

from collections.abc import Iterable
from functools import lru_cache

from ada_url import join_url
from msgspec import Struct
from turbohtml import Element

from netrake.read.finds.values import Find, Mark
from netrake.read.links import resolve
from netrake.scope.address import LONGEST
from netrake.scope.kinds import FILE_KINDS, ending_of, is_file

# Plain integers, as arithmetic on an IntFlag is some thirty times slower.
EMBEDDED, SUPERSEDED, PREVIEW = Mark.EMBEDDED.value, Mark.SUPERSEDED.value, Mark.PREVIEW.value
ITEM, IN_POST, POSTED, ICON = Mark.ITEM.value, Mark.IN_POST.value, Mark.POSTED.value, Mark.ICON.value


class Sighting(Struct, gc=False, eq=False):
    url: str
    text: str = ""
    marks: int = 0
    kind: str = ""
    element: Element | None = None  # None for what is only declared, or named in a stylesheet
    number: int = 0
    link: str = ""

    @property
    def is_file(self) -> bool:
        return bool(self.marks & EMBEDDED) or kind_by_address(self.url) is not None

    @property
    def is_visual(self) -> bool:
        """Whether the markup or the address says that it is a picture or a video."""
        return (self.kind or kind_by_address(self.url)) in ("pictures", "video")


class Shown(Struct, gc=False, eq=False):
    """A picture or video in the page's layout."""

    element: Element
    seen: Sighting  # the best version that the layout itself loads
    best: Sighting  # the same, or the larger file that it stands for
    link: Sighting | None = None  # round it, to a page or to something of unknown kind


@lru_cache(maxsize=20_000)
def kind_by_address(url: str) -> str | None:
    """None unless the address alone shows a file; empty for a local file of no known kind."""
    return FILE_KINDS.get(ending_of(url), "") if is_file(url) else None


def absolute(base: str, reference: str, local: bool) -> str | None:
    """A web address or, from a local page, a file's."""
    url = resolve(base, reference)
    if url or not local:
        return url
    try:
        url = join_url(base, reference).partition("#")[0]
    except ValueError:
        return None
    return url if url.startswith("file:///") and len(url) <= LONGEST else None


def merged(sightings: Iterable[Sighting], declared: Iterable[Sighting] = ()) -> list[Find]:
    """Each address once. Standing alone anywhere lifts SUPERSEDED; being declared does not, as sites
    routinely declare a thumbnail or poster of what they show."""
    weak = set(declared)
    finds: dict[str, Find] = {}
    alone, lesser = set(), set()
    for one in sightings:
        if one.marks & SUPERSEDED:
            lesser.add(one.url)
        elif one not in weak:
            alone.add(one.url)
        if find := finds.get(one.url):
            find.marks = (find.marks | one.marks) & ~ICON | find.marks & one.marks & ICON  # an icon only if all agree
            find.text, find.kind, find.number = find.text or one.text, find.kind or one.kind, find.number or one.number
        else:
            finds[one.url] = Find(one.url, one.text, one.marks, one.kind, one.number, one.link)
    for url in lesser:
        finds[url].marks &= ~SUPERSEDED if url in alone else EMBEDDED | SUPERSEDED
    return list(finds.values())
