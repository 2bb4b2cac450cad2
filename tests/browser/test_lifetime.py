import asyncio
import gc
import os
import signal
import subprocess
import sys

import pytest
from apps import app, descendants, text
from helpers import crawled, has_ended, running, wait_for
from server import Answer, Site

import netrake
from netrake.engine.loop import run_loop
from netrake.errors import UsageError
from netrake.fetch.browser.finding import find_browser
from netrake.fetch.exchange import Connection, FetchFailed

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses POSIX signals and /proc")

DRAWN = app("out.textContent = 'Drawn'")
WAITING = app("fetch('/wait').then(() => out.textContent = (document.title = 'Drawn') + ' at last')")


@pytest.mark.parametrize("part", ["--type=renderer", "run-driver"], ids=["tab", "driver and browser"])
def test_a_page_is_drawn_again_after_a_crash(needs, tmp_path, part):
    others = descendants(os.getpid())

    def crash(_):
        ours = {pid: line for pid, line in descendants(os.getpid()).items() if pid not in others}
        for pid, line in ours.items():
            if part in line and ("--type" in part or "--type" not in line):
                os.kill(pid, signal.SIGKILL)
        return Answer(hang=True)

    with Site({"/": WAITING, "/wait": [crash, ""]}) as site:
        job = crawled(tmp_path, site.url())
    assert ([row["title"] for row in job.rows("pages")], site.asked("/wait")) == (["Drawn"], 2)


def test_a_script_that_never_ends_costs_only_its_page(start):
    render = start(timeout=2).render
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


def test_a_call_that_outlives_the_driver_is_not_reported_but_a_fault_of_ours_is(needs, caplog):
    async def faulty():
        raise RuntimeError("the handler is closed")

    async def main():
        from netrake.fetch.browser.chromium import Chromium

        chromium = Chromium(Connection("netrake/test"), None)
        session = await (await chromium.running()).new_browser_cdp_session()
        closing = asyncio.create_task(chromium.close())
        calls = [asyncio.create_task(faulty())]
        while not closing.done():
            calls.append(asyncio.create_task(session.send("Browser.getVersion")))
            await asyncio.sleep(0.002)
        await asyncio.wait(calls)

    gc.collect()
    caplog.clear()  # of what earlier tests left
    run_loop(main())
    gc.collect()
    assert ["faulty" in record.message for record in caplog.records] == [True]


def test_a_driver_that_dies_as_the_browser_starts_is_started_again(start, tmp_path):
    program, once = tmp_path / "chromium", tmp_path / "once"
    program.write_text(f'#!/bin/sh\nmkdir "{once}" && exec kill -9 $PPID\nexec "{find_browser(None)}" "$@"\n')
    program.chmod(0o755)
    with Site({"/": DRAWN}) as site:
        assert (text(start(path=str(program)).render(site.url())), once.exists()) == ("Drawn", True)


@pytest.mark.parametrize(
    ("end", "when"), [("SIGINT", "starting"), ("SIGINT", "drawing"), ("SIGTERM", "drawing"), ("SIGKILL", "drawing")]
)
def test_a_stopped_run_leaves_its_page_queued_and_no_process_or_profile(needs, tmp_path_factory, end, when):
    folder = tmp_path_factory.mktemp("t")  # short, for the name of a socket in it
    options = {"env": os.environ | {"TMPDIR": str(folder)}, "start_new_session": True}
    with Site({"/": WAITING, "/wait": [Answer(hang=True), ""]}) as site:
        with running("crawl", site.url(), "--delay=0", "--retries=0", "-o", folder / "job", **options) as process:
            wait_for(lambda: site.asked("/wait") if when == "drawing" else descendants(process.pid))
            started = descendants(process.pid)
            if end == "SIGKILL":
                process.kill()
            else:
                os.killpg(process.pid, getattr(signal, end))  # as a terminal or a service manager sends it
                said = process.stderr.read()
                assert (process.wait(), said.startswith("Interrupted"), "Error" in said) == (130, True, False), said
        wait_for(lambda: all(map(has_ended, started)))
        assert not list(folder.glob("playwright*"))
        status = netrake.Job(folder / "job").status()
        assert (status.failed, status.queued) == (0, 1)
        if end == "SIGKILL":
            assert [row["title"] for row in crawled(folder / "job", site.url(), retries=0).rows("pages")] == ["Drawn"]


def test_a_python_call_that_is_interrupted_as_the_browser_starts_ends_quietly(needs, tmp_path):
    with Site({"/": WAITING, "/wait": Answer(hang=True)}) as site:
        script = (
            f"import netrake\ntry: netrake.crawl({site.url()!r}, delay=0).run()\nexcept KeyboardInterrupt: exit(130)"
        )
        with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path, stderr=subprocess.PIPE) as process:
            try:
                wait_for(lambda: descendants(process.pid))
                process.send_signal(signal.SIGINT)
                assert (process.communicate(timeout=60)[1], process.returncode) == (b"", 130)
            finally:
                process.kill()


@pytest.mark.parametrize("user", [0, 1000])
def test_only_root_goes_without_the_sandbox(start, tmp_path, monkeypatch, user):
    program = tmp_path / "chromium"
    program.write_text(f'#!/bin/sh\necho "$@" >"{tmp_path}/flags"\n')
    program.chmod(0o755)
    monkeypatch.setattr(os, "geteuid", lambda: user)
    with Site({"/": DRAWN}) as site, pytest.raises(UsageError, match="did not start"):
        start(path=str(program)).render(site.url())
    assert ("--no-sandbox" in (tmp_path / "flags").read_text()) == (user == 0)
