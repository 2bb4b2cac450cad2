"""How a job came to an address. One address may be reached in several ways, and the best of them counts."""

from enum import IntEnum

from msgspec import Struct
from msgspec.structs import replace

TURN = 1 << 20
# The modes of ways through a recipe: from a root, from a link to an image host, and from keywords.
RECIPE, HOSTED, SEARCH = "recipe", "hosted", "search"


class Role(IntEnum):
    """Why an address is wanted."""

    PAGE = 0
    ROOT = 1  # a page whose area is not known until its redirects end
    SITEMAP = 2
    CHECK = 3  # for its status alone
    FILE = 4
    STYLE = 5  # a stylesheet, for the pictures that it names
    STEP = 6  # a recipe's request


class Area(Struct, frozen=True, array_like=True, gc=False):
    """The addresses that belong to a root or an outside site."""

    kind: str  # a --scope value, or "tree" for a local folder, whose depth is in levels of folders
    host: str = ""  # without www; for the kind "domain", the site
    path: str = ""


class Zone(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """All that decides which links of a page are followed, apart from the steps taken.

    Roots with equal zones share their work, so a list of a thousand addresses on one host walks it once.
    """

    role: Role
    area: Area
    most_steps: int | None  # None is unlimited
    hops: int = 0  # sites away from the root
    opens: int = 0  # the guard's classes of address
    mode: str = ""  # of a download, or a later stage of that mode


class Way(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    zone: Zone
    root: str
    depth: int = 0  # links followed from the root
    steps: int = 0  # of those, the ones inside this zone
    place: int = 0  # in a listing or thread: TURN for each page before it, plus its place on its page
    hint: str = ""  # the kind of file that the markup promises
    text: str = ""  # the link's text, where a rule asks for it
    name: str = ""  # for a file, what a recipe calls it, and the page that a recipe says it is on
    page: str = ""
    gone_size: int = 0  # see `recipes.calls.File`

    def at(self, index: int) -> "Way":
        """To the n-th thing on a listing's page. What one item holds stays at that item's place."""
        return self if self.place % TURN else replace(self, place=self.place + min(index, TURN - 1))


def rank(way: Way) -> tuple[bool, int, int, int]:
    """Lower is better: the way that an address's row shows."""
    return way.zone.role is Role.CHECK, way.zone.hops, way.depth, way.place


def merged(ways: list[Way], new: Way) -> list[Way] | None:
    """The ways, best first, with the new one among them; None if it adds nothing."""
    if any(way.zone == new.zone and (way.steps, way.place) <= (new.steps, new.place) for way in ways):
        return None
    return sorted([*(way for way in ways if way.zone != new.zone), new], key=rank)


def wanted_as(ways: list[Way]) -> Role:
    """The most that any of the ways asks of a visit."""
    if len(ways) == 1:
        return ways[0].zone.role
    roles = {way.zone.role for way in ways}
    return next(
        role
        for role in (Role.ROOT, Role.SITEMAP, Role.PAGE, Role.STYLE, Role.FILE, Role.STEP, Role.CHECK)
        if role in roles
    )
