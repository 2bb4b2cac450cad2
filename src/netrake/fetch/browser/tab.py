"""One reusable tab: it opens a document, waits until that has settled, scrolls it and reads it."""

import asyncio
import time
from contextlib import suppress
from typing import Any

from playwright.async_api import BrowserContext, CDPSession, Error, Page

from netrake.fetch.browser import jar
from netrake.fetch.browser.chromium import REPLY_SECONDS, Chromium, close_context, script
from netrake.fetch.browser.gate import Gate
from netrake.fetch.browser.load import AWAITED, Load
from netrake.fetch.browser.relay import Interception, Paused, Reply
from netrake.fetch.decoding import too_large
from netrake.fetch.exchange import Connection, FetchFailed
from netrake.reasons import Problem
from netrake.scope.address import site_of, split

TIMER_SECONDS = 2.1  # how long after a page last grew its timers are waited for
STEP_TIMER_SECONDS = 0.3  # the same, in the middle of a listing
REQUEST_SECONDS = 5.0  # the same, for its requests; a page that is still blank has three times as long
SETTLE_SECONDS = 15.0  # for a page that never stops growing
MOST_SCROLLS = 200
SCROLL_SECONDS = 120.0

CRASHED = Problem("connection_failed", "the browser or its tab crashed", retryable=True)


class Tab:
    """It has a context of its own, since cookies belong to a context, and serves one value of `opens`."""

    _context: BrowserContext | None = None
    _session: CDPSession
    _frame: str

    def __init__(self, connection: Connection, opens: int) -> None:
        self.opens, self.uses = opens, 0
        self._gate, self._timeout = Gate(connection), connection.timeout
        self._load: Load | None = None
        self._interception = Interception(self._answer)
        self.dead: asyncio.Future[None] = asyncio.get_running_loop().create_future()

    async def open(self, chromium: Chromium, pictures: bool) -> None:
        scripts = ["alone.js", "watch.js"] + ([] if pictures else ["pictures.js"])
        self._context = context = await chromium.new_context(self._gate)
        try:
            await asyncio.wait_for(self._prepare(context, scripts), REPLY_SECONDS)
        except TimeoutError as error:
            raise FetchFailed(CRASHED) from error

    async def draw(self, load: Load, scrolls: int, largest: int) -> tuple[str, jar.Changes]:
        """The page, and what became of its site's cookies. Raises FetchFailed, after which the tab is of no use."""
        self.uses += 1
        work = asyncio.create_task(self._draw(load, scrolls, largest))
        try:
            ends: list[asyncio.Future[Any]] = [work, self.dead]  # a crashed tab never replies
            await asyncio.wait(ends, return_when=asyncio.FIRST_COMPLETED)
            if not work.done():
                raise FetchFailed(CRASHED)
            return work.result()
        except TimeoutError as error:
            message = f"the page was not drawn within {self._timeout:g} s"
            raise FetchFailed(Problem("timeout", message, retryable=True)) from error
        finally:
            self._load = None
            work.cancel()

    async def close(self) -> None:
        if self._context:
            await close_context(self._context)
        await self._interception.drop()
        await self._gate.close()

    async def _prepare(self, context: BrowserContext, scripts: list[str]) -> None:
        page = await context.new_page()
        page.on("crash", self._died)
        page.on("close", self._died)
        context.on("page", _close_pop_up)
        self._session = session = await context.new_cdp_session(page)
        # The page announces a request in step with its scripts, while the interception hears of it later.
        session.on("Network.requestWillBeSent", self._began)
        session.on("Network.webSocketCreated", self._socket)  # Playwright's own event comes only once it has connected
        for event in ("responseReceived", "loadingFinished", "loadingFailed"):
            session.on(f"Network.{event}", self._ended)
        await self._interception.start(session)
        await session.send("Network.enable", {"maxTotalBufferSize": 0, "maxResourceBufferSize": 0})
        await session.send("Page.enable")
        await session.send("Page.addScriptToEvaluateOnNewDocument", {"source": "".join(map(script, scripts))})
        self._frame = (await session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]

    async def _draw(self, load: Load, scrolls: int, largest: int) -> tuple[str, jar.Changes]:
        session = self._session
        async with asyncio.timeout(self._timeout) as clock:
            before = []
            if load.cookies:
                await jar.fill(session, jar.for_chromium(load.cookies))
                before = await jar.held(session)
            self._load = load
            if fault := (await session.send("Page.navigate", {"url": load.url})).get("errorText"):
                raise FetchFailed(Problem("unreadable", f"the browser would not open it ({fault})"))
            await self._settle(load, TIMER_SECONDS, clock)
            await self._scroll(load, scrolls, clock)
            self._extend(clock)
            html, after = await asyncio.gather(self._call(f"html().slice(0, {largest + 1})"), jar.held(session))
            if len(html) > largest:
                raise too_large(largest)
            self._load = None
            self._gate.shut()
            await session.send("Page.navigate", {"url": "about:blank"})
            await self._interception.drop()
            if after:
                await session.send("Network.clearBrowserCookies")
        return html, jar.changes(before, after, site_of(split(load.url)[1]))

    async def _settle(self, load: Load, horizon: float, clock: asyncio.Timeout) -> None:
        # Waiting ends before the time-out would, so that a page that is merely restless is still read.
        now = asyncio.get_running_loop().time
        end = now() + min(SETTLE_SECONDS, ((clock.when() or 0) - now()) * 0.8)
        answers = len(load.answered)
        while not load.location:
            activity, answered, answers = load.activity, len(load.answered) > answers, len(load.answered)
            load.news.clear()
            state = await self._call(f"settle({horizon * 1000}, {int(answered)})")
            if state["quiet"] and not load.waiting and load.activity == activity:
                return
            patience = REQUEST_SECONDS * (3 if state["blank"] else 1)
            if not state["parsing"] and (state["stalled"] > patience or now() > end):
                load.stop_waiting()
                return
            if load.waiting:
                with suppress(TimeoutError):
                    await asyncio.wait_for(load.news.wait(), 0.25)

    async def _scroll(self, load: Load, scrolls: int, clock: asyncio.Timeout) -> None:
        """A scroll counts when the listing grows at its end; the steps on the way there do not."""
        end, left = time.monotonic() + SCROLL_SECONDS, scrolls or MOST_SCROLLS
        extent = await self._call("extent()")
        untried, stuck = extent["watched"], False
        while not load.location and (untried or (extent["more"] and not stuck)):
            if not left or time.monotonic() > end:
                limit = f"{SCROLL_SECONDS:g} s" if left else f"{scrolls or MOST_SCROLLS} scrolls"
                load.notes[f"scrolling stopped at its limit of {limit}, and the page may have more"] = None
                return
            self._extend(clock)
            stuck = await self._call("scroll()")
            await self._settle(load, TIMER_SECONDS if stuck else STEP_TIMER_SECONDS, clock)
            height, extent = extent["height"], await self._call("extent()")
            untried = extent["watched"] and extent["height"] > height
            left -= untried
            stuck = stuck and not extent["more"]

    def _extend(self, clock: asyncio.Timeout) -> None:
        clock.reschedule(asyncio.get_running_loop().time() + self._timeout)

    async def _call(self, call: str) -> Any:
        asked = {"expression": f"__netrake.{call}", "awaitPromise": True, "returnByValue": True}
        reply = await self._session.send("Runtime.evaluate", asked)
        if "exceptionDetails" in reply:
            raise FetchFailed(Problem("unreadable", "its scripts kept it from being read; try --browser no"))
        return reply["result"].get("value")

    async def _answer(self, paused: Paused) -> Reply | None:
        return await self._load.answer(paused, paused["frameId"] == self._frame) if self._load else None

    def _began(self, event: dict[str, Any]) -> None:
        if self._load and event.get("type") in AWAITED and event["loaderId"]:  # a worker's script has no loader
            self._load.began(event["requestId"], event["request"]["url"])

    def _ended(self, event: dict[str, Any]) -> None:
        # A fetch whose body nobody reads never finishes, so its head counts as its end.
        if self._load and ("response" not in event or event["type"] in ("Fetch", "EventSource")):
            self._load.ended(event["requestId"])

    def _socket(self, event: dict[str, Any]) -> None:
        if self._load and self._load.may_load("http" + event["url"].removeprefix("ws")):
            self._gate.expect(event["url"], self.opens)

    def _died(self, _: Page) -> None:
        if not self.dead.done():
            self.dead.set_result(None)


async def _close_pop_up(page: Page) -> None:
    with suppress(Error):
        await page.close()
