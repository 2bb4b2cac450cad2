"""What crosses the seam between deciding and visiting."""

from enum import IntEnum

from msgspec import Struct

from netrake.fetch.exchange import ANY_NETWORK, Connection, Head, Request
from netrake.files.filters import Filters
from netrake.job.store import Taken
from netrake.read.differences import Difference
from netrake.read.drawn import Doubt
from netrake.read.page import Wanted
from netrake.reasons import Problem
from netrake.recipes.calls import Call, StepResult
from netrake.recipes.format import Recipe
from netrake.scope.traps import Likeness


class Purpose(IntEnum):
    PAGE = 0
    ROOT = 1  # a page, unless it turns out to be a sitemap or a feed
    SITEMAP = 2
    CHECK = 3
    POLICY = 4  # robots.txt or tdmrep.json
    FILE = 5
    STYLE = 6
    STEP = 7


class Downloading(Struct, frozen=True):
    filters: Filters
    list_only: bool
    save_pages: bool


class Browsing(Struct, frozen=True):
    path: str | None = None
    tabs: int = 1
    allow_private: bool = False
    exclude: tuple[str, ...] = ()
    ignore_case: bool = False


class Brief(Struct, frozen=True):
    """What all visits of a run share."""

    connection: Connection
    max_page_size: int
    keep_pages: bool
    wanted: Wanted
    respect_tdm: bool
    downloading: Downloading | None = None
    browsing: Browsing = Browsing()
    prints_text: bool = False  # an update of pages that are not kept needs a fingerprint of their text
    signed_in: bool = False
    lists_embedded: bool = False  # among a page's links, so that they are checked too


class Kept(Struct, array_like=True, gc=False):
    """A stored answer, which takes the place of the exchange."""

    head: bytes
    body: bytes
    fetch: str  # that part of its record, as JSON


class Before(Struct, array_like=True, gc=False):
    """A page as it is stored, for an update to compare with."""

    record: bytes
    text: str | None
    head: bytes | None
    body: bytes | None


class Take(Struct, array_like=True, gc=False):
    """How to treat the answer, if it is a file."""

    partial: str  # the path to stream it to
    kind: str  # as its address shows
    hint: str  # as the markup promised
    text: str
    always: bool  # the user named it, so no filter applies
    least: int  # the mode's least size
    plain: bool = False  # ask for it unpacked, as its last answer was a large file
    stem: str = ""  # a recipe's name for it
    gone_size: int = 0


class StepOrder(Struct, array_like=True):
    """How to read the answer to a recipe's request."""

    recipe: Recipe
    call: Call
    url: str  # without any secret
    hidden: list[str]
    keep: bool


class Shell(Struct, array_like=True):
    """An answer that may need the browser, whole, so that it is not asked for again."""

    head: Head
    received: bytes
    seconds: float


class Draw(Struct, array_like=True):
    """How to draw the answer, if it is a page."""

    always: bool  # or else only if that finds more
    cookies: bytes | None
    robots: bytes  # which also holds for what the page loads from its own origin
    scrolls: int
    shell: Shell | None = None  # takes the place of the exchange


class Drawn(Struct):
    """What the browser had to tell."""

    cookies: dict[str, list[str]] = {}
    note: str | None = None
    found: tuple[int, int] | None = None  # without it and with it, where they were compared
    lack: str | None = None  # why it did not start
    kept: bool = False  # the outcome is the browser's reading


class Visit(Struct, array_like=True, gc=False):
    number: int
    request: Request
    purpose: Purpose
    depth: int = 0
    within: str | None = None  # for a local file, the folder that it must lie in
    reserved: bool = False  # by the site's tdmrep.json
    kept: Kept | None = None
    take: Take | None = None
    step: StepOrder | None = None
    draw: Draw | None = None
    before: Before | None = None
    validators: str | None = None  # of the stored answer, if that may be kept


class Outcome(Struct, omit_defaults=True, gc=False):
    """One of: a `problem`, a `location`, a `record`, a `file`, `links`, `finds`, a `step`, or an `other` thing."""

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
    finds: bytes | None = None  # packed for the store
    file: Taken | None = None
    step: StepResult | None = None
    is_form: bool = False  # the page is a sign-in form; looked for only in a job that has a sign-in
    doubt: Doubt = Doubt.NONE  # that the page is whole without its scripts
    shell: Shell | None = None  # the answer, if there is such doubt
    found: int = 0  # how much is on the page; counted only where it may be drawn
    drawn: Drawn | None = None
    validators: str | None = None
    same: bool = False  # the stored answer still holds
    differences: list[Difference] | None = None  # from `Visit.before`
    text: str | None = None  # see `Brief.prints_text`
    ask_as_file: bool = False  # the answer could not be used, but one to a plain request for the whole file may be
    gained: int = 0  # bytes that a failed try added to a file that can be resumed
    lost: bool = False  # its actor ended, which says nothing about the page
    page_to_save: bytes | None = None  # the bytes of `file`, from a machine that does not have the job's disk
    disk_error: tuple[int, str] | None = None  # the job cannot go on

    def opened(self, opens: int) -> int:
        """The guard's classes for what this answer leads to. A root that the user gave opens its own alone."""
        return self.network if opens == ANY_NETWORK else opens
