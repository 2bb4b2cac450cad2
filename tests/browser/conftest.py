import asyncio
import os

import pytest
from apps import NAMES

from netrake.engine.loop import new_loop
from netrake.fetch.browser.finding import why_no_browser
from netrake.fetch.exchange import Connection, Network, Request


class Driver:
    """A Browser and the loop that it lives on."""

    def __init__(self, runner, tabs=1, path=None, pictures=False, **settings):
        from netrake.fetch.browser.rendering import Browser

        self.run = runner.run
        self.browser = Browser(Connection("netrake/test", resolve=NAMES, **settings), path, tabs, pictures=pictures)

    def render(self, url, opens=Network.LOOPBACK, headers=None, **options):
        return self.run(self.browser.render(Request(url, opens, headers), **options))


@pytest.fixture(scope="module")
def needs():
    """Skips for something missing, unless scripts/test was able to install it."""

    def check(missing):
        if missing:
            (pytest.fail if os.environ.get("NETRAKE_TEST_BROWSER") else pytest.skip)(missing)

    check(why_no_browser(None))
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
            patch.delenv(name)
        yield check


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
