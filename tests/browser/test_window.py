"""The visible window, through the command, on a virtual screen and with a real pointer."""

import asyncio
import os
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from urllib.parse import parse_qs, urlsplit

import pytest
from apps import RECIPE, descendants
from helpers import command, has_ended, paths, refusal, running, saved, wait_for
from media import picture
from server import Answer, Site, page, redirect

import netrake
from netrake.job.folder import Folder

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


def corner(site, path):
    queries = (parse_qs(urlsplit(asked.path).query) for asked in reversed(site.log))
    return next(((int(query["x"][0]), int(query["y"][0])) for query in queries if query.get("page") == [path]), None)


def use(site, steps, *arguments):
    """Runs the command and clicks, each thing until it has had its effect. Gives its exit code and messages."""
    site.log.clear()
    with running(*arguments, "--delay", 0, "--resolve", "site.example=127.0.0.1") as process:
        for path, thing in steps:
            x, y = wait_for(lambda path=path: corner(site, path))
            left, up = FROM_CORNER[thing]
            while process.poll() is None and not (thing == "the form" and site.asked("/sign-in")):
                subprocess.run(["xdotool", "mousemove", str(x - left), str(y - up), "click", "1"], check=True)
                with suppress(subprocess.TimeoutExpired):
                    process.wait(0.3)
        return process.wait(), process.stderr.read()


def test_a_run_starts_where_the_user_ended_up_and_signs_in_again_when_that_is_lost(screen, tmp_path):
    def members(answer):
        return lambda asked: answer if f"session={session}" in asked.headers.get("cookie", "") else redirect("/login")

    session, later = 1, [redirect("/login"), page("B")]
    pages = {
        "/": FORM + CORNER,
        "/sign-in": lambda _: Answer(status=303, headers={"Location": "/my/", "Set-Cookie": f"session={session}"}),
        "/my/": members(page("Mine", "/my/b", "/") + "<script>window.decide?.('Cancel')</script>" + CORNER),
        "/my/b": members(later),
    }
    steps = [("/", "the form"), ("/my/", "Continue")]
    with Site(pages) as site:
        url = f"http://site.example:{site.port}/"
        code, said = use(site, steps, "crawl", url, "--sign-in", "--browser", "no", "-o", tmp_path)
        assert (code, "resume with --sign-in" in said) == (3, True), said
        session = 2
        assert use(site, steps, "resume", tmp_path, "--sign-in")[0] == 0
    posted = next(asked for asked in site.log if asked.method == "POST")
    assert (posted.body, posted.headers["cookie"]) == (b"user=me", "session=1")
    assert paths(netrake.Job(tmp_path)) == ["/my/", "/my/b"]


def test_a_recipe_that_needs_the_user_shows_its_page_and_cancel_fetches_nothing(screen, tmp_path):
    (tmp_path / "album.toml").write_text(RECIPE + '[needs]\nuser = "pick an album"')
    with Site({"/album": "<img src=/a.png>" + CORNER, "/a.png": picture(1)}) as site:
        call = "download", f"http://site.example:{site.port}/album", "--recipe", tmp_path / "album.toml"
        call += "-o", tmp_path / "job"
        assert "pick an album, or --show-page never" in refusal(command(*call, env=os.environ | {"DISPLAY": ""}), 3)
        code, said = use(site, [("/album", "Cancel")], *call)
        assert (code, "cancelled" in said, site.asked("/robots.txt")) == (3, True, 0)
        assert use(site, [], *call, "--show-page", "never")[0] == 0
    assert list(saved(netrake.Job(tmp_path / "job"))) == ["a.png"]


def test_ctrl_c_closes_the_window(screen, tmp_path):
    with Site({"/": CORNER}) as site:
        call = "crawl", site.url(), "--show-page", "always", "-o", tmp_path
        with running(*call, start_new_session=True) as process:
            wait_for(lambda: corner(site, "/"))
            started = descendants(process.pid)
            os.killpg(process.pid, signal.SIGINT)
            assert (process.wait(), process.stderr.read().strip()) == (130, "")
    wait_for(lambda: all(map(has_ended, started)))


@pytest.mark.parametrize("call", ["crawl.run()", "list(crawl)", "asyncio.run(crawl.run_async())"])
def test_ctrl_c_closes_the_window_of_a_python_call(screen, tmp_path, call):
    with Site({"/": CORNER}) as site:
        script = f"import asyncio, netrake\ncrawl = netrake.crawl({site.url()!r}, sign_in=True, output='job')\n{call}"
        with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path, stderr=subprocess.PIPE) as process:
            try:
                wait_for(lambda: corner(site, "/"))
                started = descendants(process.pid)
                process.send_signal(signal.SIGINT)  # to Python alone, as a notebook sends it
                assert process.communicate(timeout=30)[1].endswith(b"KeyboardInterrupt\n")
            finally:
                process.kill()
    wait_for(lambda: all(map(has_ended, started)))


def test_the_callers_event_loop_goes_on_while_the_window_is_open_and_may_close_it(screen, tmp_path):
    async def main():
        before = set(descendants(os.getpid()))
        task = asyncio.create_task(netrake.crawl(site.url(), sign_in=True, output=tmp_path).run_async())
        await asyncio.to_thread(wait_for, lambda: corner(site, "/"))
        started = set(descendants(os.getpid())) - before
        task.cancel()
        await asyncio.wait([task])
        return task.cancelled(), started

    with Site({"/": CORNER}) as site:
        cancelled, started = asyncio.run(main())
    assert cancelled and started and not Folder(tmp_path).is_running()
    wait_for(lambda: all(map(has_ended, started)))


@pytest.mark.parametrize("display", ["", os.devnull], ids=["unset", "dead"])
def test_with_no_screen_the_way_out_is_a_cookies_file(needs, tmp_path, display):
    env = os.environ | {"DISPLAY": display, "WAYLAND_DISPLAY": ""}
    (tmp_path / "cookies.txt").write_text("127.0.0.1\tFALSE\t/\tFALSE\t0\tid\t1\n")
    with Site({"/": page("Home")}) as site:
        call = "crawl", site.url(), "--sign-in", "--delay", 0, "-o", tmp_path / "job"
        assert "--cookies FILE" in refusal(command(*call, env=env), 3)
        assert command(*call, "--cookies", tmp_path / "cookies.txt", env=env).returncode == 0
    assert [asked.headers["cookie"] for asked in site.log] == ["id=1"] * 2
