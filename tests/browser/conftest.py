import asyncio
import os

import pytest
from apps import NAMES
from helpers import require

from netrake.engine.loop import new_loop
from netrake.fetch.browser.finding import why_no_browser
from netrake.fetch.cookies import SiteCookies
from netrake.fetch.exchange import Connection, Network, Request
from netrake.fetch.http import HttpFetcher


class Driver:
    """A Browser and the loop that it lives on."""

    def __init__(self, runner, tabs=1, path=None, pictures=False, **settings):
        from netrake.fetch.browser.rendering import Browser

        self.run = runner.run
        self.connection = Connection("netrake/test", resolve=NAMES, **settings)
        self.browser = Browser(self.connection, path, tabs, pictures=pictures)

    async def draw(self, url, opens=Network.LOOPBACK, headers=None, **options):
        if options.get("cookies"):
            headers = {"Cookie": SiteCookies(options["cookies"]).header(url), **(headers or {})}
        request, http = Request(url, opens, headers), HttpFetcher(self.connection)
        try:
            answer = await http.open(request)
            body = await answer.read(10**7)
        finally:
            await http.close()
        return await self.browser.draw(request, answer.head, body, **options)

    def render(self, *arguments, **options):
        return self.run(self.draw(*arguments, **options))


@pytest.fixture(scope="module")
def needs():
    require(why_no_browser(None))
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
            patch.delenv(name)
        yield require


@pytest.fixture(scope="module")
def start(needs):
    drivers = []
    with asyncio.Runner(loop_factory=new_loop) as runner:
        yield lambda **settings: drivers.append(Driver(runner, **settings)) or drivers[-1]
        for driver in drivers:
            driver.run(driver.browser.close())


@pytest.fixture(scope="module")
def render(start):
    return start().render
