"""A page shown to the user, who signs in or sets it up and then chooses Continue or Cancel."""

import asyncio
from contextlib import suppress
from html import escape
from typing import Any, NamedTuple

from playwright.async_api import Error, Page

from netrake.fetch.browser import jar
from netrake.fetch.browser.chromium import Chromium, script
from netrake.fetch.browser.gate import Gate
from netrake.fetch.browser.relay import Interception, Paused, Relay, Reply, opened_by, request_of
from netrake.fetch.cookies import SiteCookies
from netrake.fetch.exchange import Connection, FetchFailed
from netrake.scope.address import WEB, without_credentials

_WORLD = "netrake"


class Shown(NamedTuple):
    url: str  # where the user ended up
    cookies: dict[str, SiteCookies]  # all that the window held, by site


async def show_page(
    connection: Connection, path: str | None, url: str, cookies: bytes | None, opens: int, allow_private: bool = False
) -> Shown | None:
    """None if the user cancels or closes the window. `cookies` is the dump of the site's jar.

    Raises UsageError if there is no screen or no browser, or it does not start.
    """
    window = _Window(connection, path, opens, allow_private)
    try:
        return await window.show(url, cookies)
    except Error:  # closed while it was being set up or read
        return None
    finally:
        await window.close()


class _Window:
    def __init__(self, connection: Connection, path: str | None, opens: int, allow_private: bool) -> None:
        self._chromium = Chromium(connection, path, visible=True)
        self._gate, self._relay = Gate(connection), Relay(connection)
        self._interception = Interception(self._answer)
        self._opens, self._allow_private = opens, allow_private
        self._choices: asyncio.Queue[str] = asyncio.Queue()

    async def show(self, url: str, cookies: bytes | None) -> Shown | None:
        context = await self._chromium.new_context(self._gate)
        context.on("dialog", lambda _: None)  # with a listener, Playwright leaves dialogs to the user
        page = await context.new_page()
        await self._admit_sockets(page)
        context.on("page", self._admit_sockets)
        page.on("close", lambda _: self._choices.put_nowait("Cancel"))
        # For the whole browser, since a sign-in may go through other sites' frames and pop-ups.
        await self._interception.start(await (await self._chromium.running()).new_browser_cdp_session())
        session = await context.new_cdp_session(page)
        session.on("Runtime.bindingCalled", self._decided)
        await session.send("Runtime.enable")
        await session.send("Runtime.addBinding", {"name": "decide", "executionContextName": _WORLD})
        await session.send("Page.enable")
        await session.send(
            "Page.addScriptToEvaluateOnNewDocument", {"source": script("controls.js"), "worldName": _WORLD}
        )
        await jar.fill(session, jar.for_chromium(cookies))
        if url.startswith(WEB):
            await session.send("Page.navigate", {"url": url})
        if await self._choices.get() != "Continue":
            return None
        ended = without_credentials(page.url) if page.url.startswith(WEB) else url
        return Shown(ended, jar.by_site(await jar.held(session)))

    async def close(self) -> None:
        await self._chromium.close()
        await self._interception.drop()
        await self._gate.close()
        await self._relay.http.close()

    async def _answer(self, paused: Paused) -> Reply | None:
        if "networkId" not in paused:  # Chromium's own request, not a page's
            return None
        try:
            head, reply = await self._relay.fetch(request_of(paused, self._opens))
        except FetchFailed as failure:
            if paused["resourceType"] != "Document":
                return None
            notice = f"<meta charset=utf-8><p>netrake cannot open this page: {escape(failure.problem.message)}."
            return Reply(502, [("content-type", "text/html")], notice.encode())
        if head:
            self._opens = opened_by(head, self._opens, self._allow_private)
        return reply

    async def _admit_sockets(self, page: Page) -> None:
        with suppress(Error):  # a pop-up may close at once
            session = await page.context.new_cdp_session(page)
            session.on("Network.webSocketCreated", lambda event: self._gate.expect(event["url"], self._opens))
            await session.send("Network.enable")

    def _decided(self, call: dict[str, Any]) -> None:
        if call["name"] == "decide":
            self._choices.put_nowait(call["payload"])
