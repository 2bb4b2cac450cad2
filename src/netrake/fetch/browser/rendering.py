"""A page drawn in a browser. Where its script leads is returned, never followed."""

import asyncio
from collections.abc import Callable

from msgspec import Struct, structs
from playwright.async_api import Error

from netrake.fetch import heads
from netrake.fetch.browser import jar
from netrake.fetch.browser.chromium import Chromium, first_line
from netrake.fetch.browser.load import Load
from netrake.fetch.browser.losses import is_driver_lost
from netrake.fetch.browser.relay import LARGEST, Relay, Reply, fields_of, opened_by
from netrake.fetch.browser.tab import CRASHED, Tab
from netrake.fetch.exchange import Connection, FetchFailed, Head, Request
from netrake.reasons import Problem

USES_OF_A_TAB = 200  # a tab's memory and storage grow with use
_MOST_NOTES = 3


class Rendered(Struct):
    html: str
    location: str | None  # where the page's script leads
    cookies: jar.Changes  # every change to this site's cookies
    loaded: list[str]  # the media that the page asked for, and its pictures if the browser lists them
    note: str | None  # why the page may not be whole
    data: list[bytes] = []  # see `Load.data`


class Browser:
    """Chromium starts at the first page. Raises UsageError if it is missing or does not start.

    A request that opens every network is a root, whose page may reach only its own, unless `allow_private` is set.
    Listing a page's `pictures` in `Rendered.loaded` costs a round trip to Chromium for each.
    """

    def __init__(
        self,
        connection: Connection,
        path: str | None,
        tabs: int,
        largest: int = LARGEST,
        allow_private: bool = False,
        pictures: bool = False,
    ) -> None:
        self._connection, self._largest, self._allow_private = connection, largest, allow_private
        self._chromium, self._relay = Chromium(connection, path, pictures=pictures), Relay(connection)
        self._pictures = pictures
        self._turns = asyncio.Semaphore(tabs)
        self._idle: list[Tab] = []

    async def draw(
        self,
        request: Request,
        head: Head,
        body: bytes,
        cookies: bytes | None = None,
        scrolls: int = 0,
        may_load: Callable[[str], bool] = lambda url: True,
    ) -> Rendered:
        """Draw the page that came for a request. `cookies` is the dump of the site's jar. Raises FetchFailed."""
        # With a type left unstated, Chromium might show something of its own instead.
        kind = heads.media_type(head) if "html" in heads.media_type(head) else "text/html"
        kind += f"; charset={charset}" if (charset := heads.charset(head)) else ""
        fields = [field for field in fields_of(head) if field[0] != "content-type"]
        document = Reply(200, [*fields, ("content-type", kind)], body)
        opens = opened_by(head, request.opens, self._allow_private)
        load = Load(self._relay, structs.replace(request, opens=opens), cookies, may_load, document)
        async with self._turns:
            html, changes = await self._draw(load, scrolls)
        note = "; ".join(list(load.notes)[-_MOST_NOTES:]) or None
        return Rendered(html, load.location, changes, list(load.loaded), note, load.data)

    async def close(self) -> None:
        await self._chromium.close()
        while self._idle:
            await self._idle.pop().close()
        await self._relay.http.close()

    async def _draw(self, load: Load, scrolls: int) -> tuple[str, jar.Changes]:
        tab = await self._idle_tab(load.opens) or Tab(self._connection, load.opens)
        try:
            if not tab.uses:
                await tab.open(self._chromium, self._pictures)
            drawn = await tab.draw(load, scrolls, self._largest)
        except BaseException as error:
            crashed = tab.dead.done() or not tab.uses or "closed" in str(error)
            await tab.close()
            if isinstance(error, Error | TimeoutError) or is_driver_lost(error):
                unread = Problem("unreadable", f"the browser could not read it ({first_line(error)})")
                raise FetchFailed(CRASHED if crashed else unread) from error
            raise
        self._idle.append(tab)
        return drawn

    async def _idle_tab(self, opens: int) -> Tab | None:
        for tab in self._idle:
            if tab.opens == opens and tab.uses < USES_OF_A_TAB and not tab.dead.done():
                self._idle.remove(tab)
                return tab
        if self._idle:
            await self._idle.pop(0).close()  # to make room for a new one
        return None
