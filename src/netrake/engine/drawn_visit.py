"""The browser's half of a visit: a page that came by HTTP is drawn, and read again."""

import codecs
import time
from collections.abc import Callable
from functools import lru_cache

from msgspec.structs import replace

from netrake.engine.messages import Brief, Draw, Drawn, Outcome, Visit
from netrake.engine.reading import read_body
from netrake.errors import UsageError
from netrake.fetch.browser.rendering import Browser, Rendered
from netrake.fetch.exchange import FetchFailed, Head
from netrake.fetch.robots import Robots
from netrake.job.packing import pack_body
from netrake.scope.address import origin_of
from netrake.scope.patterns import Patterns

_robots = lru_cache(maxsize=50)(Robots)


class Drawer:
    def __init__(self, brief: Brief) -> None:
        self._brief, browsing = brief, brief.browsing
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
            rendered = await self._browser.draw(visit.request, head, body, draw.cookies, draw.scrolls, may_load)
        except UsageError as error:
            outcome.drawn = Drawn(lack=str(error))
            return None
        outcome.drawn = Drawn(rendered.cookies, rendered.note)
        return rendered

    async def better_of(self, visit: Visit, draw: Draw, plain: Outcome, head: Head, body: bytes) -> Outcome:
        """The reading that found more, or with `draw.always` the browser's."""
        started, is_shell = time.perf_counter(), draw.always or plain.undrawn
        try:
            rendered = await self.render(visit, draw, plain, head, body)
        except FetchFailed as failed:
            if is_shell:
                raise
            plain.drawn = Drawn(note=failed.problem.message)
            return plain
        if rendered is None or plain.drawn is None:
            return plain
        drawn = Outcome(plain.number, plain.status, plain.network, plain.cookies, drawn=plain.drawn)
        if rendered.location:
            return replace(drawn, location=rendered.location) if is_shell else plain
        page = as_bytes(rendered)
        read_body(self._brief, visit, drawn, head, page, time.perf_counter() - started, rendered.loaded)
        if drawn.record and not draw.always:
            plain.drawn.found = plain.found, drawn.found
        if not (draw.always or (drawn.found > plain.found if drawn.record else is_shell)):
            return plain
        if drawn.record:
            drawn.file = plain.file
            drawn.head, drawn.body = (b"", pack_body(page)) if self._brief.keep_pages else (None, None)
        return drawn

    def _may_load(self, page: str, draw: Draw) -> Callable[[str], bool]:
        origin, rules = origin_of(page), _robots(draw.robots, self._brief.connection.user_agent)
        return lambda url: not self._excluded.match(url) and (origin_of(url) != origin or rules.allows(url))


def as_bytes(rendered: Rendered) -> bytes:
    """The mark overrules any encoding that the page or its head still states."""
    return codecs.BOM_UTF8 + rendered.html.encode(errors="replace")
