"""The browser's half of a visit: a page that came by HTTP is drawn, and read again."""

import codecs
import time
from collections.abc import Callable
from functools import lru_cache

from msgspec.structs import replace

from netrake.engine.visits.messages import Brief, Draw, Drawn, Outcome, Visit
from netrake.engine.visits.reading import read_body
from netrake.errors import UsageError
from netrake.fetch import heads
from netrake.fetch.browser.rendering import Browser, Rendered
from netrake.fetch.exchange import FetchFailed, Head
from netrake.fetch.robots import Robots
from netrake.job.packing import pack_body
from netrake.read.document import Document
from netrake.read.drawn import Doubt
from netrake.scope.address import origin_of
from netrake.scope.patterns import Patterns

_robots = lru_cache(maxsize=50)(Robots)


class Drawer:
    def __init__(self, brief: Brief, saves_pages: bool) -> None:
        self._brief, self._saves_pages, browsing = brief, saves_pages, brief.browsing
        self._excluded = Patterns(browsing.exclude, browsing.ignore_case)
        self._browser = Browser(
            brief.connection,
            browsing.path,
            browsing.tabs,
            brief.max_page_size,
            browsing.allow_private,
            bool(brief.downloading),
        )

    async def close(self) -> None:
        await self._browser.close()

    async def render(self, visit: Visit, draw: Draw, outcome: Outcome, head: Head, body: bytes) -> Rendered | None:
        """None if the browser does not start. Raises FetchFailed."""
        try:
            may_load = self._may_load(visit.request.url, draw)
            rendered = await self._browser.draw(
                visit.request, _with_encoding(head, body), body, draw.cookies, draw.scrolls, may_load
            )
        except UsageError as error:
            outcome.drawn = Drawn(lack=str(error))
            return None
        outcome.drawn = Drawn(rendered.cookies, rendered.note)
        return rendered

    async def better_of(
        self, visit: Visit, draw: Draw, plain: Outcome, head: Head, body: bytes
    ) -> tuple[Outcome, bytes]:
        """The reading that found more, or with `draw.always` the browser's, and the page that it was made from."""
        started, is_shell = time.perf_counter(), draw.always or bool(plain.doubt)
        try:
            rendered = await self.render(visit, draw, plain, head, body)
        except FetchFailed as failed:
            if draw.always or plain.doubt is Doubt.STRONG:
                raise
            plain.drawn = Drawn(note=failed.problem.message)
            return plain, body
        if rendered is None or (told := plain.drawn) is None:
            return plain, body
        drawn, page = Outcome(plain.number, plain.status, plain.network, plain.cookies, drawn=told), as_bytes(rendered)
        if rendered.location:
            drawn.location = rendered.location
        else:
            seconds = time.perf_counter() - started
            read_body(self._brief, visit, drawn, head, page, seconds, rendered.loaded, rendered.data)
        if drawn.problem and drawn.problem.code == "blocked":
            told.cookies = {}  # they might let us past the check
        if not drawn.record:
            told.kept = is_shell
        elif draw.always:
            told.kept = True
        else:
            told.found = plain.found, drawn.found
            # A download counts no words, and they are what a saved page is for.
            told.kept = drawn.found > plain.found or (self._saves_pages and plain.doubt is Doubt.STRONG)
        if not told.kept:
            return plain, body
        if drawn.record and self._brief.keep_pages:
            drawn.head, drawn.body = b"", pack_body(page)
        return drawn, page

    def _may_load(self, page: str, draw: Draw) -> Callable[[str], bool]:
        origin, rules = origin_of(page), _robots(draw.robots, self._brief.connection.user_agent)
        return lambda url: not self._excluded.match(url) and (origin_of(url) != origin or rules.allows(url))


def _with_encoding(head: Head, body: bytes) -> Head:
    """Where a page states none, Chromium would guess otherwise than the plain reading did."""
    if body.isascii() or heads.charset(head):
        return head
    stated = f"{heads.media_type(head)}; charset={Document(body).tree.encoding or 'utf-8'}"
    return replace(head, headers=head.headers | {"content-type": stated})


def as_bytes(rendered: Rendered) -> bytes:
    """The mark overrules any encoding that the page or its head still states."""
    return codecs.BOM_UTF8 + rendered.html.encode(errors="replace")
