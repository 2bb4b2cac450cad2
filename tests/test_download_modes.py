"""Where a download goes in each mode."""

from pathlib import Path

import pytest
from helpers import downloaded, path_of, paths, read_table, reasons
from media import picture, served, showing
from server import Answer, Site

EXAMPLES = Path(__file__).parents[1] / "examples"
TREES = ["beech", "birch", "maple", "oak", "rowan", "willow"]


def example(request):
    file = EXAMPLES / (request.path.lstrip("/") + "index.html" * request.path.endswith("/"))
    if not file.is_file():
        return None
    return served(file.read_bytes()) if file.suffix == ".png" else file.read_text("utf-8")


def names(job):
    return [row["name"].removesuffix(".png") for row in job.rows()]


def test_page_mode_probes_nothing(tmp_path):
    pages = {"/": showing("/a.png", links=["/b.png", "/next", "/get/7", "/script/8"])}
    with Site(pages | {path: picture(path) for path in ("/a.png", "/b.png", "/get/7", "/script/8")}) as site:
        job = downloaded(tmp_path / "job", site.url(), mode="page", file_rule="*/script/* = pictures")
    assert paths(job, "files") == ["/a.png", "/b.png", "/script/8"]
    assert not site.asked("/next") and not site.asked("/get/7")


def test_site_mode_goes_three_steps_and_turns_pages_for_free(tmp_path):
    pages = {f"/s/{n}": showing(f"/s{n}.png", links=[f"/s/{n + 1}"]) for n in range(1, 6)}
    for n in range(1, 7):
        pages[f"/?page={n}"] = showing(
            f"/p{n}.png", links=["/s/1"], head=f'<link rel=next href="/?page={n + 1}">' * (n < 6)
        )
    with Site(lambda request: pages.get(request.path) or picture(request.path)) as site:
        job = downloaded(tmp_path / "job", site.url("/?page=1"), ignore_robots=True)
        limited = downloaded(tmp_path / "two", site.url("/?page=1"), ignore_robots=True, listing_pages=2, depth=1)
    assert sorted(names(job)) == ["p1", "p2", "p3", "p4", "p5", "p6", "s1", "s2", "s3"]
    assert reasons(job) == {"/s/4": "depth"}
    assert sorted(names(limited)) == ["p1", "p2", "s1"]


def test_rules_decide_which_links_are_followed(tmp_path):
    links = '<a href="/a">Photos 2024</a><a href="/b">Photos 2023</a><a href="/print/c">Photos 2024</a>'
    pages = {"/": links, **{path: showing(f"{path}.png") for path in ("/a", "/b", "/print/c")}}
    with Site(lambda request: pages.get(request.path) or picture(request.path)) as site:
        rules = {"follow_when": "text contains 2024", "no_follow_when": "url ~ */print/*"}
        job = downloaded(tmp_path / "job", site.url(), ignore_robots=True, **rules)
    assert (names(job), reasons(job)) == (["a"], {"/b": "follow_rule", "/print/c": "follow_rule"})


@pytest.mark.parametrize("start", ["/gallery/", "/gallery/page-2.html"])
def test_a_gallery_gives_its_full_pictures_from_every_page(tmp_path, start):
    with Site(example) as site:
        job = downloaded(tmp_path / "job", site.url(start), mode="gallery", per_site=4)
    assert paths(job, "files") == [f"/gallery/pictures/{tree}.png" for tree in TREES]
    assert not [request for request in site.log if "thumbnails" in request.path or "logo" in request.path]


def test_a_gallery_stops_at_the_listing_limit(tmp_path):
    with Site(example) as site:
        job = downloaded(tmp_path / "job", site.url("/gallery/"), mode="gallery", listing_pages=1)
    assert 0 < job.status().files < len(TREES)
    assert reasons(job)["/gallery/page-2.html"] == "listing_pages"


def thread_page(number):
    posts = "".join(
        f'<div id="p{number}{n}" class="post"><dl class="postprofile"><img class="avatar" src="/avatar.png"></dl>'
        f'<div class="postbody"><div class="content"><img class="postimage" src="/download/file.php?id={number}{n}">'
        f'<img src="/badge.png"> See <a href="/viewtopic.php?t=8">another topic</a>.</div></div></div>'
        for n in range(2)
    )
    pager = "".join(
        f'<li><a href="/viewtopic.php?t=7{f"&start={2 * n}" * bool(n)}">{n + 1}</a></li>'
        for n in range(3)
        if n != number
    )
    return f'<body id="phpbb" class="section-viewtopic"><div class="pagination"><ul>{pager}</ul></div>{posts}</body>'


@pytest.mark.parametrize("start", ["", "&start=2", "&start=4"])
def test_a_thread_is_recognised_and_taken_in_the_order_of_its_posts(tmp_path, start):
    pages = {"/viewtopic.php?t=7" + f"&start={2 * n}" * bool(n): thread_page(n) for n in range(3)}
    files = {
        f"/download/file.php?id={p}{n}": picture((p, n), 30_000, delay=0.1 * (not n))
        for p in range(3)
        for n in range(2)
    }
    with Site(pages | files | {"/badge.png": picture(0), "/robots.txt": Answer(status=404)}) as site:
        job = downloaded(
            tmp_path / "job", site.url("/viewtopic.php?t=7" + start), per_site=4, export=tmp_path / "t.csv"
        )
    assert [path_of(row["url"]) for row in read_table(tmp_path / "t.csv")] == list(files)
    assert reasons(job)["/badge.png"] == "too_small"
    assert not site.asked("/viewtopic.php?t=8") and not site.asked("/avatar.png")


def test_a_thread_of_unknown_software(tmp_path):
    with Site(example) as site:
        job = downloaded(tmp_path / "job", site.url("/forum/page-2.html"), mode="forum")
    assert names(job) == ["maple", "oak", "birch"]
    assert not site.asked("/forum/willows.html")


@pytest.mark.parametrize(("types", "taken"), [("all", ["/plan.dwg"]), ("pictures", [])])
def test_a_file_with_an_unknown_ending_costs_no_step_when_all_are_wanted(tmp_path, types, taken):
    links = "".join(f"<a href='{href}'>x</a>" for href in ("plan.dwg", "Node.js", "?C=N;O=D"))
    plan = Answer(b"AC1032\0", headers={"Content-Type": "application/octet-stream"})
    with Site({"/": links, "/plan.dwg": plan, "/Node.js": "<title>A page</title>"}) as site:
        job = downloaded(tmp_path, site.url(), types=types, depth=0, browser="no")
        assert site.asked("/plan.dwg") == len(taken)
    assert [path for path in paths(job, "files") if path != "/"] == taken
    assert reasons(job)["/?C=N;O=D"] == "trap"
