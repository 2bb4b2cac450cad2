"""What crosses the seam between deciding and visiting."""

from enum import IntEnum

from msgspec import Struct

from netrake.fetch.exchange import ANY_NETWORK, Connection, Request
from netrake.read.page import Wanted
from netrake.reasons import Problem
from netrake.scope.traps import Likeness


class Purpose(IntEnum):
    PAGE = 0
    ROOT = 1  # a page, unless it turns out to be a sitemap or a feed
    SITEMAP = 2
    CHECK = 3
    POLICY = 4  # robots.txt or tdmrep.json


class Brief(Struct, frozen=True):
    """What all visits of a run share."""

    connection: Connection
    max_page_size: int
    keep_pages: bool
    wanted: Wanted
    respect_tdm: bool


class Kept(Struct, array_like=True, gc=False):
    """A stored answer, which takes the place of the exchange."""

    head: bytes
    body: bytes
    seconds: float


class Visit(Struct, array_like=True, gc=False):
    number: int
    request: Request
    purpose: Purpose
    depth: int = 0
    within: str | None = None  # for a local file, the folder that it must lie in
    reserved: bool = False  # by the site's tdmrep.json
    kept: Kept | None = None


class Outcome(Struct, omit_defaults=True, gc=False):
    """One of: a `problem`, a `location` to go on to, a `record`, a sitemap's `links`, or what `other` thing came."""

    number: int
    status: int | None = None
    network: int = 0
    cookies: list[str] | None = None
    retry_after: float | None = None
    problem: Problem | None = None
    connected: bool = True
    location: str | None = None
    other: str | None = None
    record: bytes | None = None  # JSON
    links: bytes | None = None  # packed for the store
    urls: list[str] = []  # the links without repeats
    sitemaps: list[str] = []
    nofollow: bool = False
    outline: int = 0  # equal for pages with the same title and hrefs
    likeness: Likeness | None = None
    head: bytes | None = None
    body: bytes | None = None

    def opened(self, opens: int) -> int:
        """The guard's classes for what this answer leads to. A root that the user gave opens its own alone."""
        return self.network if opens == ANY_NETWORK else opens
