"""One Chromium process, started so that it can reach nothing but its gates, and started again if it dies."""

import asyncio
import os
import re
from contextlib import suppress
from importlib.resources import files

from playwright.async_api import Browser, BrowserContext, Error, Playwright, ProxySettings, async_playwright

from netrake.errors import UsageError
from netrake.fetch.browser.finding import NO_SCREEN, find_browser, why_no_browser, why_no_window
from netrake.fetch.browser.gate import GATE_NAME, Gate
from netrake.fetch.exchange import Connection

_FLAGS = [
    "--disable-background-networking",
    # Every connection passes these rules, one to a literal address too. Whatever they let through to the resolver
    # makes it probe a public IPv6 address. That includes "~NOTFOUND", which today's Chromium takes for a name.
    f"--host-resolver-rules=MAP {GATE_NAME} 127.0.0.1, MAP * ^NOTFOUND",
    # UDP would go around the proxy. Chrome and its headless shell spell the WebRTC switch differently.
    "--disable-quic",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
]
# Chromium heeds only the last such list, so this one repeats what matters of Playwright's.
_FEATURES_OFF = (
    "AimEnabled,AvoidCorsURLLoaderRestartOnRedirect,AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,"
    "HttpsFirstBalancedModeAutoEnable,HttpsUpgrades,LensOverlay,MediaRouter,NetworkTimeServiceQuerying,"
    "OptimizationHints,PaintHolding,PreconnectToSearch,Translate,"
    # A new frame for each page, a process kept in reserve, and an address bar that nobody sees: a third of the CPU.
    "RenderDocument,SpareRendererForSitePerProcess,InitialWebUI,PreloadTopChromeWebUI,WebUIReloadButton,"
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup"
)
_UNSEEN_FLAGS = ["--disable-gpu", f"--disable-features={_FEATURES_OFF}"]
_NO_PICTURES = "--blink-settings=imagesEnabled=false"
_CLOSE_SECONDS = 10

REPLY_SECONDS = 30  # a browser that takes longer to open a tab has hung


def script(name: str) -> str:
    return files("netrake.fetch.browser").joinpath(name).read_text("utf-8")


def first_line(error: BaseException) -> str:
    """Playwright's messages go on with a log."""
    return str(error).partition("\n")[0][:200]


class Chromium:
    """Raises UsageError if there is none, or it does not start."""

    def __init__(self, connection: Connection, path: str | None, visible: bool = False, pictures: bool = True) -> None:
        if missing := (why_no_window if visible else why_no_browser)(path):
            raise UsageError(missing)
        self._connection, self._program, self._visible = connection, find_browser(path), visible
        self._flags = _FLAGS + ([] if visible else _UNSEEN_FLAGS) + ([] if pictures else [_NO_PICTURES])
        self._driver: asyncio.Task[Playwright] | None = None
        self._browser: Browser | None = None
        self._starting = asyncio.Lock()

    async def running(self) -> Browser:
        async with self._starting:
            if self._browser is None or not self._browser.is_connected():
                await self.close()
                self._browser = await self._start()
            return self._browser

    async def new_context(self, gate: Gate) -> BrowserContext:
        """A private window: it shares no cookies, storage or connections with any other."""
        proxy, browser = await gate.start(), None
        try:
            return await self._context_in(browser := await self.running(), proxy)
        except Exception:  # it or Playwright's driver died, perhaps as it started, or hangs
            if self._browser is browser:  # which may still count as connected
                self._browser = None
            return await self._context_in(await self.running(), proxy)

    async def close(self) -> None:
        driver = self._driver
        self._driver = self._browser = None
        if driver:
            # The driver closes its browser and removes the profile when its pipe closes, so also if we are killed.
            with suppress(Exception):  # it died as it started
                await (await driver).stop()

    async def _context_in(self, browser: Browser, proxy: ProxySettings) -> BrowserContext:
        async with asyncio.timeout(REPLY_SECONDS):
            return await browser.new_context(
                proxy=proxy,
                user_agent=self._connection.user_agent,
                ignore_https_errors=self._connection.insecure,
                no_viewport=self._visible,
                accept_downloads=False,
                service_workers="block",
            )

    async def _start(self) -> Browser:
        self._driver = asyncio.create_task(async_playwright().start())
        playwright = await asyncio.shield(self._driver)  # a start that is cancelled leaves nothing to stop it by
        try:
            return await playwright.chromium.launch(
                executable_path=self._program,
                headless=not self._visible,
                args=self._flags,
                ignore_default_args=["--disable-popup-blocking"],
                chromium_sandbox=not (hasattr(os, "geteuid") and os.geteuid() == 0),  # as root it cannot start
                proxy={"server": "http://nowhere.invalid", "bypass": "<-loopback>"},  # for its own calls home
                handle_sigint=False,
            )
        except Error as error:
            if self._visible and re.search("X ?server", str(error), re.IGNORECASE):
                raise UsageError(NO_SCREEN) from error
            cause = "this system does not let it use its sandbox" if "sandboxing" in str(error) else first_line(error)
            raise UsageError(f"{self._program} did not start ({cause}): name another with --browser-path") from error


async def close_context(context: BrowserContext) -> None:
    """It may have gone already, or hang with its browser."""
    with suppress(Exception):
        await asyncio.wait_for(context.close(), _CLOSE_SECONDS)
