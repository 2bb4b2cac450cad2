"""Script-drawn sites, through the engine and the command."""

import json
import os
import subprocess
import sys
from itertools import pairwise
from unittest.mock import patch

import pytest
from apps import RECIPE, app
from helpers import command, crawled, downloaded, path_of, paths, read_table, reasons, refusal, saved
from media import png
from server import Answer, Site, page, redirect
from warcio.archiveiterator import ArchiveIterator

import netrake

pytestmark = pytest.mark.usefixtures("needs")

STORY = "A sentence of the story that goes on for a while. " * 30
ROWS = "const rows = (a, n) => [...Array(n).keys()].map(i => `<p style='height:100px;margin:0'>row ${a + i}</p>`);"
PICTURES = {f"/{n}.png": Answer(png(n, 20_000), headers={"Content-Type": "image/png"}) for n in range(40)}


def drawing(html, script=""):
    return app(f"out.innerHTML = {json.dumps(html)}; {script}")


def linking(*links, script=""):
    return drawing("<h1>Drawn page</h1>" + "".join(f"<a href='{link}'>to it</a> " for link in links), script)


def by_path(job):
    job.export(file := job.path / "pages.jsonl")
    return {path_of(row["url"]): row for row in read_table(file)}


def journal(job):
    return (job.path / "journal.log").read_text()


@pytest.fixture(scope="module")
def mixed(needs, tmp_path_factory):
    """One crawl with default settings, of a site with a page of each kind."""
    virtual = (
        "<div id=box style='height:600px;overflow:auto'><div style='height:4000px'><div id=list></div></div></div>"
    )
    word = "<title>App</title><div id=out>Loading</div><script>out.innerHTML = '<h1>Привет, старый добрый мир</h1>'"
    word += " + '<a href=/plain?q=да>x</a>'</script>"
    pages = {
        "/robots.txt": "User-agent: *\nDisallow: /s/closed",
        "/s/plain": page("Plain"),
        "/s/short": page("Short") + "<script>1</script>",
        "/s/app?utm_source=a": app(
            "out.innerHTML = `<h1>View ${location.hash}</h1><a href=#/one>1</a> <a href=#/two>2</a>`"
        ),
        "/s/rows": app(
            f"""{ROWS} out.remove(); (box.onscroll = () => {{
              const first = Math.min(30, Math.floor(box.scrollTop / 100));
              list.style.transform = `translateY(${{first * 100}}px)`;
              list.innerHTML = rows(first, 10).join('') }})()""",
            virtual,
        ),
        "/s/hidden": app(
            "setTimeout(() => { story.style.visibility = ''; out.remove() }, 100)",
            f"<div id=story style='visibility:hidden'><p>{STORY}</div>",
        ),
        "/s/stated": Answer(("<meta charset=windows-1251>" + word).encode("cp1251")),
        "/s/header": Answer(word.encode("koi8-r"), headers={"Content-Type": "text/html; charset=koi8-r"}),
        "/s/unstated": Answer(word.encode()),
        "/s/loads": linking(script="for (const path of ['data', 'closed.json', 'private/a']) fetch(path)"),
        "/s/data": "{}",
        "/s/moves": app("location = '/s/landing#top'"),
        "/s/landing": page("Landing"),
        "/s/to-closed": app("location = '/s/closed'"),
        "/s/to-private": app("location = '/s/private/b'"),
        "/s/to-outside": app("location = '/outside'"),
        "/s/check": "<title>Just a moment...</title><script>fetch('/s/solved')</script>",
        "/s/late-check": drawing("Verify you are human", "document.cookie = 'passed=1; path=/'"),
        "/s/cookies": Answer(
            linking("after", script="document.cookie = 'script=1; path=/'; fetch('api')"),
            headers={"Set-Cookie": "page=1; Path=/; HttpOnly"},
        ),
        "/s/api": Answer(headers={"Set-Cookie": "api=1; Path=/"}),
        "/s/after": page("After"),
    }
    unlinked = ("/robots.txt", "/s/data", "/s/landing", "/s/api", "/s/after")
    pages["/s/"] = linking(*(path for path in pages if path not in unlinked))
    with Site(pages) as site:
        folder = tmp_path_factory.mktemp("mixed")
        yield site, crawled(folder, site.url("/s/"), exclude=["*/private/*"], markdown=True, field=["all=body"])


def test_only_what_needs_the_browser_is_drawn_and_no_page_is_asked_for_twice(mixed):
    site, job = mixed
    ways = {path: row["fetch"]["via"] for path, row in by_path(job).items()}
    assert [ways[path] for path in ("/s/", "/s/plain", "/s/short", "/s/loads")] == [
        "browser",
        "http",
        "http",
        "browser",
    ]
    assert {site.asked(path) for path in ways if "/app" not in path} == {1}


def test_each_route_is_a_page(mixed):
    views = [row["fields"]["all"] for path, row in by_path(mixed[1]).items() if "#" in path]
    assert views == ["View #/one 1 2", "View #/two 1 2"]
    assert not any("#" in asked.path for asked in mixed[0].log)


def test_a_virtual_list_is_whole_and_revealed_text_is_read(mixed):
    rows = by_path(mixed[1])
    assert " ".join(f"row {n}" for n in range(40)) in rows["/s/rows"]["fields"]["all"]
    assert rows["/s/hidden"]["markdown"].strip() == STORY.strip()


@pytest.mark.parametrize(("path", "query"), [("stated", "%E4%E0"), ("header", "%C4%C1"), ("unstated", "%D0%B4%D0%B0")])
def test_a_drawn_page_keeps_its_letters_in_any_encoding(mixed, path, query):
    site, job = mixed
    assert by_path(job)[f"/s/{path}"]["fields"]["all"].startswith("Привет, старый добрый мир")
    links = [row["url"] for row in job.rows("links") if row["page"] == site.url(f"/s/{path}")]
    assert links == [site.url(f"/plain?q={query}")]


def test_scope_robots_and_exclude_hold_for_what_scripts_load_and_where_they_lead(mixed):
    site, job = mixed
    expected = {"/s/closed": "refused_by_robots", "/s/private/b": "excluded", "/outside": "scope"}
    assert expected.items() <= reasons(job).items()
    assert [asked.path for asked in site.log if asked.path.startswith(("/s/closed", "/s/private", "/outside"))] == []
    assert (site.asked("/s/data"), by_path(job)["/s/moves"]["landed"]) == (1, site.url("/s/landing"))
    assert f"redirects to {site.url('/s/closed')}" in command("why", job.path, site.url("/s/to-closed")).stdout


def test_a_check_for_humans_is_neither_drawn_nor_passed(mixed):
    site, job = mixed
    assert reasons(job, "failed") == {"/s/check": "blocked", "/s/late-check": "blocked"}
    assert site.asked("/s/solved") == 0
    assert not any("passed" in asked.headers.get("cookie", "") for asked in site.log)


def test_cookies_go_both_ways(mixed):
    sent = {asked.path: set(asked.headers.get("cookie", "").split("; ")) for asked in mixed[0].log}
    assert (sent["/s/api"], sent["/s/after"]) == ({"page=1", "script=1"}, {"page=1", "script=1", "api=1"})


def test_drawn_pages_are_kept_as_drawn_for_replay_and_warc(mixed, tmp_path):
    site, job = mixed
    before, asked = by_path(job), len(site.log)
    assert command("replay", job.path, "--export", tmp_path / "a.warc.gz").returncode == 0
    assert (by_path(job), len(site.log)) == (before, asked)
    with (tmp_path / "a.warc.gz").open("rb") as file:
        record = next(each for each in ArchiveIterator(file) if each.rec_type == "resource")
        assert record.content_type == "text/html; charset=utf-8"
        assert b"<h1>Drawn page</h1>" in record.content_stream().read().partition(b"<script")[0]


def test_pace_holds_for_drawn_pages_and_their_redirects(tmp_path):
    pages = {"/": linking("/a", "/b"), "/a": app("location = '/c'"), "/b": linking(), "/c": page("C")}
    with Site(pages) as site:
        job = crawled(tmp_path, site.url(), browser="yes", delay=0.3)
    assert {row["fetch"]["via"] for row in by_path(job).values()} == {"browser"}
    assert len(site.log) == 5
    assert min(later.time - first.time for first, later in pairwise(site.log)) >= 0.3


def test_a_public_page_cannot_lead_its_browser_to_loopback(tmp_path):
    with Site({}) as local, Site({}) as proxy:
        proxy.pages = {"http://site.example/": app(f"fetch('{local.url()}'); location = '{local.url()}'")}
        with patch.dict(os.environ, {"http_proxy": proxy.url(), "no_proxy": "127.0.0.1"}):
            done = command("extract", "http://site.example/")
    assert (json.loads(done.stdout)["error"]["code"], local.connections) == ("refused_address", 0)


def test_extract_can_be_told_not_to_draw_and_says_what_that_may_miss():
    with Site({"/app": linking("/a"), "/plain": page("Plain")}) as site:
        done = command("extract", site.url("/app"), site.url("/plain"), "--browser", "no", "--delay", 0)
    assert [json.loads(line)["fetch"]["via"] for line in done.stdout.splitlines()] == ["http", "http"]
    assert "1 page may need a browser" in done.stderr


def test_short_pages_stop_being_drawn_but_a_shell_among_them_still_is(tmp_path):
    pages = {f"/{n}": page(f"Short {n}") + "<script>fetch('/ran')</script>" for n in range(8)} | {"/app": linking()}
    with Site(pages | {"/": page("Home", *pages)}) as site:
        job = crawled(tmp_path, site.url())
    assert (site.asked("/ran"), by_path(job)["/app"]["fetch"]["via"]) == (3, "browser")


def test_a_download_keeps_the_better_way_for_the_site_also_after_a_resume(tmp_path):
    def gallery(n):  # nothing about it looks script-drawn
        return app(f"out.innerHTML = '<img src=/{n}.png>'", f"<p>{STORY}<a href=/{n + 1}>on</a>")

    with Site({"/": gallery(0), "/1": gallery(1), "/2": gallery(2), **PICTURES}) as site:
        job = downloaded(tmp_path, site.url(), max_pages=1, save_pages=True)
        assert "has 1 files and links by plain HTTP and 2 in the browser; keeping the browser's" in journal(job)
        assert command("resume", tmp_path, "--max-pages", 9).returncode == 0
    files = saved(job)
    assert sorted(name for name in files if name.endswith("png")) == ["0.png", "1.png", "2.png"]
    assert [b'<img src="/' in body for name, body in files.items() if name.endswith("html")] == [True] * 3
    assert journal(job).count("in the browser;") == site.asked("/") == 1


def test_the_data_that_a_slideshow_fetches_gives_its_full_pictures(tmp_path):
    data = json.dumps([{"img": [f"{n}.png", [900, 600]], "thumb": [f"t{n}.png"]} for n in (0, 1)])
    draw = "all => out.innerHTML = all.map(one => `<img src=${one.thumb}>`).join('')"
    with Site({"/": app(f"fetch('/data').then(r => r.json()).then({draw})"), "/data": data, **PICTURES}) as site:
        job = downloaded(tmp_path, site.url(), mode="gallery")
    assert (paths(job, "files"), reasons(job, "failed")) == (["/0.png", "/1.png"], {})


def test_a_download_stays_with_http_where_that_finds_as_much(tmp_path):
    pages = dict.fromkeys(("/", "/a"), f"<img src=/1.png><a href=/a>{STORY}</a><script>fetch('/ran')</script>")
    with Site(pages | PICTURES) as site:
        job = downloaded(tmp_path, site.url())
    assert "has 2 files and links by plain HTTP and 2 in the browser; keeping plain HTTP" in journal(job)
    assert (site.asked("/ran"), list(saved(job))) == (1, ["1.png"])


def test_the_icons_that_the_browser_loads_for_a_stylesheet_are_left(tmp_path):
    styles = Answer("li{list-style:url(/1.png)} .hero{background:url(/2.png)}", headers={"Content-Type": "text/css"})
    shown = drawing("<link rel=stylesheet href=/s.css><li class=hero><img src=/3.png>", "new Image().src = '/4.png'")
    with Site({"/": shown, "/s.css": styles, **PICTURES}) as site:
        job = downloaded(tmp_path, site.url(), browser="yes")
    assert (paths(job, "files"), reasons(job)) == (["/2.png", "/3.png", "/4.png"], {"/1.png": "icon"})


def test_an_endless_listing_is_scrolled_up_to_the_limit(tmp_path):
    script = """let n = 0;
        const more = () => { for (let i = 0; i < 5; i++) out.innerHTML += `<p><img src=/${n++}.png height=300>` };
        out.innerHTML = ''; more();
        new IntersectionObserver(([seen]) => seen.isIntersecting && fetch('/more').then(more)).observe(end)"""
    with Site({"/": app(script, "<hr id=end>"), "/more": Answer(delay=0.1), **PICTURES}) as site:
        job = downloaded(tmp_path, site.url(), listing_pages=2)
    assert len(saved(job)) == 15
    assert "limit of 2 scrolls" in journal(job)


def test_a_sign_in_that_an_application_loses_pauses_the_job(tmp_path):
    script = "fetch('/api').then(r => r.ok ? out.innerHTML = '<a href=/a>to it</a>' : location = '/login')"
    with Site({"/": app(script), "/a": app(script), "/api": ["", Answer(status=401), ""]}) as site:
        with pytest.raises(netrake.NeedsYou):
            crawled(tmp_path, site.url(), header=["Cookie: id=old"])
        assert paths(crawled(tmp_path, site.url(), header=["Cookie: id=new"])) == ["/", "/a"]


def test_an_update_draws_what_was_missed_and_sees_through_an_unchanged_shell(tmp_path):
    shell = app("fetch('/data').then(r => r.text()).then(t => out.innerHTML = `<h1>${t}</h1>`)")
    with Site({"/": Answer(shell, headers={"ETag": '"1"'}), "/data": ["The first text", "The second text"]}) as site:
        titles = [
            [row["h1"] for row in crawled(tmp_path, site.url(), browser=when).rows("pages")]
            for when in ("no", "auto", "auto")
        ]
    assert titles[1:] == [["The first text"], ["The second text"]]
    assert not any("if-none-match" in asked.headers for asked in site.log)


@pytest.fixture
def broken(tmp_path):
    """A Chromium that does not start."""
    (tmp_path / "chromium").write_text("#!/bin/sh\nexit 1\n")
    (tmp_path / "chromium").chmod(0o755)
    return tmp_path / "chromium"


def test_a_recipes_step_is_drawn_or_waits_for_a_browser(tmp_path, broken):
    (tmp_path / "album.toml").write_text(RECIPE.replace("[steps.album]", "[steps.album]\nbrowser = true"))
    with Site({"/album": app("location = '/b'"), "/b": drawing("<img src=/1.png>"), **PICTURES}) as site:
        call = "download", f"http://site.example:{site.port}/album", "--resolve", "site.example=127.0.0.1"
        call += "--recipe", tmp_path / "album.toml", "--delay", 0, "-o", tmp_path / "job"
        for lack in (["--browser", "no"], ["--browser-path", broken]):
            done = command(*call, *lack)
            assert (done.returncode, "needs a browser" in done.stderr) == (3, True), done.stderr
        assert command(*call).returncode == 0
    assert list(saved(netrake.Job(tmp_path / "job"))) == ["1.png"]


@pytest.mark.parametrize("installed", [False, True], ids=["missing", "broken"])
def test_without_a_browser_the_job_goes_on_and_says_what_it_may_have_missed(tmp_path, broken, installed):
    env = os.environ | {"PATH": str(tmp_path if installed else os.devnull), "PLAYWRIGHT_BROWSERS_PATH": str(tmp_path)}
    with Site({"/": page("Home", "/a", "/b"), "/a": linking(), "/b": linking(), "/c": redirect("/")}) as site:
        done = command("crawl", site.url(), site.url("/a#/view"), "-o", tmp_path / "job", "--delay", 0, env=env)
        insisting = command("crawl", site.url(), "-o", tmp_path / "yes", "--delay", 0, "--browser", "yes", env=env)
    assert done.returncode == 0, done.stderr
    assert "3 pages may need a browser" in done.stderr
    assert ("--browser-path" if installed else "playwright install chromium") in done.stderr
    assert f"{site.url('/b')} may need a browser" in journal(netrake.Job(tmp_path / "job"))
    if installed:
        assert (insisting.returncode, "did not start" in insisting.stderr) == (1, True)
    else:
        assert "There is no browser" in refusal(insisting)


def test_a_plain_site_costs_no_import_and_no_request(tmp_path):
    code = """import netrake, sys
netrake.crawl(sys.argv[1], delay=0).run(); netrake.download(sys.argv[1], delay=0)
assert "playwright" not in sys.modules"""
    with Site({"/": page("Home", "/a"), "/a": f"<img src=/1.png>{STORY}<script>1</script>", **PICTURES}) as site:
        subprocess.run([sys.executable, "-c", code, site.url()], cwd=tmp_path, check=True)
    assert [asked.path for asked in site.log] == ["/robots.txt", "/", "/a"] * 2 + ["/1.png"]
