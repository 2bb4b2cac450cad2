"""One `netrake ui`, one Chromium and one stand-in for the web serve all of these tests."""

import os
import subprocess
from contextlib import suppress
from urllib.parse import urlencode

import pytest
from helpers import crawled, downloaded, require, running
from server import Site

import netrake
from netrake.fetch.browser.finding import find_browser, why_no_browser

from .web import ALBUM_RECIPE, Web

FLAGS = [
    "--disable-background-networking",
    "--disable-gpu",
    "--disable-quic",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


class App:
    def __init__(self, address, top, site):
        self.address, self.site = address, site
        self.home, self.config, self.cwd = top / "jobs", top / "config", top / "cwd"

    def link(self, job, tab="results"):
        return f"{self.address}#/job?{urlencode({'path': job.path, 'tab': tab})}"

    def crawled(self, name, *sources, **settings):
        return crawled(self.home / name, *sources, proxy=self.site.url(), **settings)

    def downloaded(self, name, *sources, **settings):
        return downloaded(self.home / name, *sources, proxy=self.site.url(), **settings)

    def asked(self, text):
        return [request.path for request in self.site.log if text in request.path]


@pytest.fixture(scope="package")
def app(tmp_path_factory):
    top = tmp_path_factory.mktemp("ui")
    (top / "cwd").mkdir()
    (top / "config" / "recipes").mkdir(parents=True)
    (top / "config" / "recipes" / "albums.toml").write_text(ALBUM_RECIPE)
    with Site(Web()) as site, pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.lower().endswith("_proxy") or name.startswith("NETRAKE_KEY_") or name.endswith("DISPLAY"):
                patch.delenv(name)
        patch.setenv("NETRAKE_HOME", str(top / "config"))
        flags = "--no-open", "--jobs", top / "jobs", "--delay", 0, "--proxy", site.url()
        with running("ui", *flags, stdout=subprocess.PIPE, cwd=top / "cwd") as server:
            address = server.stdout.readline().strip()
            assert address, server.stderr.read()
            yield App(address, top, site)
            server.terminate()
            assert "Traceback" not in server.stderr.read()
        for folder in top.glob("jobs/*"):
            with suppress(netrake.NetrakeError):
                netrake.Job(folder).stop()


@pytest.fixture(scope="package")
def browser():
    require(why_no_browser(None))
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=find_browser(None), args=FLAGS)
        yield chromium.new_context(viewport={"width": 1360, "height": 900})
        chromium.close()


@pytest.fixture
def tab(browser, app):
    """No test may end with a fault in the page's scripts, or an answer from anywhere but netrake."""
    page, faults = browser.new_page(), []
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("response", lambda answer: answer.url.startswith(app.address) or faults.append(answer.url))
    yield page
    page.close()
    assert not faults
