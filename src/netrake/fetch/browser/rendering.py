"""A request drawn in a browser. One navigation is one request: where it leads is returned, never followed."""

import asyncio
from collections.abc import Callable
from contextlib import closing

from msgspec import Struct, structs
from playwright.async_api import Error

from netrake.engine import answers
from netrake.fetch.browser import jar
from netrake.fetch.browser.chromium import Chromium, first_line
from netrake.fetch.browser.load import Load
from netrake.fetch.browser.relay import LARGEST, Relay, Reply, opened_by, read_reply
from netrake.fetch.browser.tab import CRASHED, Tab
from netrake.fetch.cookies import SiteCookies
from netrake.fetch.exchange import Connection, FetchFailed, Head, Request
from netrake.reasons import Problem
from netrake.scope.address import WEB

USES_OF_A_TAB = 200  # a tab's memory and storage grow with use
_MOST_NOTES = 3


class Rendered(Struct):
    head: Head
    html: str = ""  # empty for a redirect, and for what is not a page
    location: str | None = None  # where an HTTP redirect or the page's script leads
    cookies: jar.Changes = {}  # every change to this site's cookies, those in `head` included
    loaded: list[str] = []  # the media that the page asked for, and its pictures if the browser lists them
    note: str | None = None  # why the page may not be whole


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

    async def render(
        self,
        request: Request,
        cookies: bytes | None = None,
        scrolls: int = 0,
        may_load: Callable[[str], bool] = lambda url: True,
    ) -> Rendered:
        """`cookies` is the dump of the site's jar. Raises FetchFailed."""
        if not request.url.startswith(WEB):
            raise FetchFailed(Problem("refused_address", "the browser opens only http: and https: addresses"), False)
        head, document = await self._fetch(request, cookies)
        rendered = Rendered(head, cookies={request.url.partition("#")[0]: head.cookies} if head.cookies else {})
        if head.status in answers.REDIRECTS:
            rendered.location = answers.location(head, request.url)
        elif document:
            opens = opened_by(head, request.opens, self._allow_private)
            load = Load(self._relay, structs.replace(request, opens=opens), cookies, may_load, document)
            async with self._turns:
                rendered.html, rendered.cookies = await self._draw(load, scrolls)
            rendered.location, rendered.loaded = load.location, list(load.loaded)
            rendered.note = "; ".join(list(load.notes)[-_MOST_NOTES:]) or None
        return rendered

    async def close(self) -> None:
        await self._chromium.close()
        while self._idle:
            await self._idle.pop().close()
        await self._relay.http.close()

    async def _fetch(self, request: Request, cookies: bytes | None) -> tuple[Head, Reply | None]:
        """The document comes before a tab is taken, so a failure, a redirect or a file costs none."""
        url, headers = request.url.partition("#")[0], request.headers or {}
        if cookies and "Cookie" not in headers and (cookie := SiteCookies(cookies).header(url)):
            headers = {**headers, "Cookie": cookie}
        with closing(await self._relay.http.open(structs.replace(request, url=url, headers=headers))) as answer:
            head = answer.head
            if head.status in answers.REDIRECTS or not answers.may_be_page(head):
                await answer.discard()
                return head, None
            reply = await read_reply(answer, self._largest)
        if not reply.body or not answers.is_page(head, reply.body):
            return head, None
        # With the real status, or a type left unstated, Chromium might show something of its own instead.
        kind = head.headers["content-type"] if "html" in answers.media_type(head) else "text/html"
        fields = [field for field in reply.fields if field[0] != "content-type"]
        return head, Reply(200, [*fields, ("content-type", kind)], reply.body)

    async def _draw(self, load: Load, scrolls: int) -> tuple[str, jar.Changes]:
        tab = await self._idle_tab(load.opens) or Tab(self._connection, load.opens)
        try:
            if not tab.uses:
                await tab.open(self._chromium, self._pictures)
            drawn = await tab.draw(load, scrolls, self._largest)
        except BaseException as error:
            crashed = tab.dead.done() or not tab.uses or "closed" in str(error)
            await tab.close()
            if isinstance(error, Error | TimeoutError) or "from the driver" in str(
                error
            ):  # that one is a bare Exception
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
