import asyncio
import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from apps import app, text
from helpers import children_of, has_ended, wait_for
from server import Answer, Site

from netrake.errors import UsageError
from netrake.fetch.browser.finding import why_no_browser
from netrake.fetch.exchange import FetchFailed

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses POSIX signals and /proc")

DRAWN = app("out.textContent = 'Drawn'")
OWNER = """
import asyncio, ctypes, sys
from netrake.fetch.browser.rendering import Browser
from netrake.fetch.exchange import Connection, Request, head_from

async def main():
    browser = Browser(Connection("netrake/test"), None, 1)
    await browser.draw(Request(sys.argv[1], 1), head_from(b"HTTP/1.1 200 OK"), b"<p>Drawn")
    input("drawn\\n")
    await browser.close()
    input("closed\\n")

ctypes.CDLL(None).prctl(36, 1)  # PR_SET_CHILD_SUBREAPER: Chromium's daemons stay among our descendants
asyncio.run(main())
"""


def descendants(parent):
    """Each one's command line, by id."""
    found = {}
    with suppress(OSError):
        for child in children_of(parent):
            found |= {child: Path(f"/proc/{child}/cmdline").read_text(), **descendants(child)}
    return found


@pytest.mark.parametrize(
    "part", ["--type=renderer", "--remote-debugging-pipe", "run-driver"], ids=["tab", "browser", "driver"]
)
def test_a_crash_fails_its_page_for_a_retry_and_the_next_is_drawn(start, part):
    others, driver = descendants(os.getpid()), start()

    def crash(_):
        ours = {pid: line for pid, line in descendants(os.getpid()).items() if pid not in others}
        for pid, line in ours.items():
            if part in line and ("--type" in part or "--type" not in line):
                os.kill(pid, signal.SIGKILL)
        return Answer(hang=True)

    with Site({"/": DRAWN, "/crashing": app("fetch('/crash')"), "/crash": crash}) as site:
        with pytest.raises(FetchFailed, match="crashed") as failed:
            driver.render(site.url("/crashing"))
        assert failed.value.problem.retryable
        assert text(driver.render(site.url())) == "Drawn"


def test_a_script_that_never_ends_costs_only_its_page(start):
    render = start(timeout=3).render
    with Site({"/": DRAWN, "/stuck": app("for (;;);")}) as site:
        with pytest.raises(FetchFailed) as failed:
            render(site.url("/stuck"))
        assert (failed.value.problem.code, text(render(site.url()))) == ("timeout", "Drawn")


def test_many_pages_share_a_few_tabs(start):
    driver = start(tabs=2)

    async def render_all(urls):
        return await asyncio.gather(*(driver.draw(url) for url in urls))

    script = "out.textContent = location.pathname + ' ' + (sessionStorage.tab ??= Math.random())"
    with Site(lambda _: app(script)) as site:
        paths, tabs = zip(
            *(text(each).split() for each in driver.run(render_all(site.url(f"/{n}") for n in range(8)))), strict=True
        )
    assert (list(paths), len(set(tabs))) == ([f"/{n}" for n in range(8)], 2)


@pytest.mark.parametrize("ending", ["close", "kill"])
def test_no_process_or_profile_is_left_behind(needs, tmp_path_factory, ending):
    folder = tmp_path_factory.mktemp("t")  # short, for the name of a socket in it
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "env": os.environ | {"TMPDIR": str(folder)}}
    with Site({"/": DRAWN}) as site, subprocess.Popen([sys.executable, "-c", OWNER, site.url()], **pipes) as owner:
        assert owner.stdout.readline() == b"drawn\n"
        started = descendants(owner.pid)
        assert any("--type=renderer" in line for line in started.values())
        if ending == "kill":
            owner.kill()
        else:
            os.write(owner.stdin.fileno(), b"\n")
            assert owner.stdout.readline() == b"closed\n"
        wait_for(lambda: all(map(has_ended, started)))
        owner.kill()
    assert not list(folder.glob("playwright*"))


@pytest.mark.parametrize("user", [0, 1000])
def test_only_root_goes_without_the_sandbox(start, tmp_path, monkeypatch, user):
    program = tmp_path / "chromium"
    program.write_text(f'#!/bin/sh\necho "$@" >"{tmp_path}/flags"\n')
    program.chmod(0o755)
    monkeypatch.setattr(os, "geteuid", lambda: user)
    with Site({"/": DRAWN}) as site, pytest.raises(UsageError, match="did not start"):
        start(path=str(program)).render(site.url())
    assert ("--no-sandbox" in (tmp_path / "flags").read_text()) == (user == 0)


def test_a_missing_browser_is_named_with_the_way_to_get_one(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path))
    assert "playwright install chromium" in why_no_browser(None)
    assert "/no/such is not a program" in why_no_browser("/no/such")
