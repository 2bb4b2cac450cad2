"""The visible window, on a virtual screen, used with a real pointer."""

import asyncio
import os
import shutil
import subprocess
import sys
from urllib.parse import parse_qs, urlsplit

import pytest
from apps import NAMES
from helpers import wait_for
from server import Answer, Site

from netrake.errors import UsageError
from netrake.fetch.cookies import SiteCookies
from netrake.fetch.exchange import ANY_NETWORK, Connection

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Xvfb")

# Each page tells the server where its bottom right corner is on the screen.
CORNER = """<script>setInterval(() => fetch(`/corner?page=${location.pathname}&x=${screenX + outerWidth}`
    + `&y=${screenY + outerHeight}`), 100)</script>"""
FORM = "<form method=post action=/sign-in><button name=user value=me style='position:fixed;inset:0'></button></form>"
FROM_CORNER = {"Continue": (65, 30), "Cancel": (185, 30), "the form": (300, 200)}


@pytest.fixture(scope="module")
def screen(needs):
    needs(not (shutil.which("Xvfb") and shutil.which("xdotool")) and "Xvfb and xdotool are not installed")
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "1280x900x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server, pytest.MonkeyPatch.context() as patch:
        patch.setenv("DISPLAY", f":{server.stdout.readline().strip()}")
        patch.delenv("WAYLAND_DISPLAY", raising=False)
        yield
        server.terminate()


def show(url, cookies=None):
    from netrake.fetch.browser.showing import show_page

    return show_page(Connection("netrake/test", resolve=NAMES), None, url, cookies, ANY_NETWORK)


def corner(site, path):
    queries = (parse_qs(urlsplit(asked.path).query) for asked in reversed(site.log))
    return next(((int(query["x"][0]), int(query["y"][0])) for query in queries if query.get("page") == [path]), None)


def use(site, steps, cookies=None):
    """Shows the site and clicks, each thing until it has had its effect."""

    async def user():
        shown = asyncio.create_task(show(f"http://site.example:{site.port}/", cookies))
        for path, thing in steps:
            x, y = await asyncio.to_thread(wait_for, lambda path=path: corner(site, path))
            left, up = FROM_CORNER[thing]
            while not shown.done() and not (thing == "the form" and site.asked("/sign-in")):
                subprocess.run(["xdotool", "mousemove", str(x - left), str(y - up), "click", "1"], check=True)
                await asyncio.wait([shown], timeout=0.5)
        return await shown

    return asyncio.run(user())


def test_continue_gives_where_the_user_ended_up_and_the_cookies(screen):
    pages = {
        "/": FORM + CORNER,
        "/sign-in": Answer(status=303, headers={"Location": "/account", "Set-Cookie": "session=1; HttpOnly"}),
        "/account": "<script>window.decide?.('Cancel')</script>" + CORNER,
    }
    jar = SiteCookies()
    jar.take("http://site.example/", ["earlier=1"])
    with Site(pages) as site:
        shown = use(site, [("/", "the form"), ("/account", "Continue")], jar.dump())
    posted = next(asked for asked in site.log if asked.method == "POST")
    assert (posted.body, posted.headers["cookie"]) == (b"user=me", "earlier=1")
    assert shown.url == f"http://site.example:{site.port}/account"
    assert set(shown.cookies["site.example"].header(shown.url).split("; ")) == {"earlier=1", "session=1"}


def test_cancel_gives_nothing(screen):
    with Site({"/": CORNER}) as site:
        assert use(site, [("/", "Cancel")]) is None


@pytest.mark.parametrize("display", ["", os.devnull], ids=["unset", "dead"])
def test_with_no_screen_the_way_out_is_a_cookies_file(needs, monkeypatch, display):
    monkeypatch.setenv("DISPLAY", display)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    with Site({}) as site, pytest.raises(UsageError, match=r"no screen.*--cookies FILE"):
        asyncio.run(show(site.url()))
