"""Sites that trip crawlers up, each crawled from end to end."""

import gzip
import re
import secrets
import ssl
from datetime import datetime
from urllib.parse import unquote

import pytest
import trustme
from helpers import crawled, paths, reasons
from server import Answer, Site, page, redirect

# "hello" in a brotli stream, and in a zstd frame that states no size; neither is compressed.
HELLO = b"<title>hello</title>"
BROTLI = ((len(HELLO) - 1) << 4 | 1 << 20).to_bytes(3, "little") + HELLO + b"\x03"
ZSTD = b"\x28\xb5\x2f\xfd\x00\x00" + (len(HELLO) << 3 | 1).to_bytes(3, "little") + HELLO


def requested(site):
    return sorted(request.path for request in site.log if request.path != "/robots.txt")


def traps_of(job):
    return {row["detail"] for row in job.rows("skipped") if row["reason"] == "trap"}


@pytest.mark.parametrize(
    ("markup", "wanted"),
    [
        ('<base href="/forum/"><a href="file/9">x</a>', "/forum/file/9"),
        ('<base href="../"><a href="file/9">x</a>', "/forum/t/file/9"),
        ('<a href="/docs/">x</a>', "/docs/"),
        ('<a href="\n\t/next.html\n  ">x</a>', "/next.html"),
        ('<a href="/files/a%2Fb">x</a>', "/files/a%2Fb"),
        ('<a href="/item#top">x</a><a href="/item#specs">y</a>', "/item"),
        ('<a href="/find?b=2&a=%7e&utm_source=x">x</a><a href="/find?a=~&b=2">y</a>', "/find?b=2&a=%7e&utm_source=x"),
        ('<meta content="0;url=next.html" http-equiv="refresh">', "/forum/t/7/next.html"),
    ],
)
def test_a_link_is_asked_for_once_as_a_browser_would_send_it(tmp_path, markup, wanted):
    with Site({"/forum/t/7/": markup, wanted: page("Found")}) as site:
        job = crawled(tmp_path, site.url("/forum/t/7/"), scope="host")
    assert requested(site) == sorted(["/forum/t/7/", wanted])
    assert "Found" in [row["title"] for row in job.rows()]


def test_both_spellings_of_an_international_name_are_one_host(tmp_path):
    name = "xn--e1afmkfd.xn--80akhbyknj4f"
    with Site({"/": page("Home")}) as site:
        roots = f"http://пример.испытание:{site.port}/", f"http://{name}:{site.port}/"
        job = crawled(tmp_path, *roots, resolve=f"{name}=127.0.0.1")
    assert requested(site) == paths(job) == ["/"]
    assert {request.headers["host"] for request in site.log} == {f"{name}:{site.port}"}


def test_links_that_are_no_web_addresses_are_neither_fetched_nor_failures(tmp_path):
    (tmp_path / "own.html").write_text(page("Own"))
    odd = (
        "http://[your-site/",
        (tmp_path / "own.html").as_uri(),
        "mailto:a@b.test",
        "javascript:f()",
        "data:,x",
        "tel:1",
    )
    with Site({"/": page("Home", "/a", *odd, "/b"), "/a": page("A"), "/b": page("B")}) as site:
        job = crawled(tmp_path / "job", site.url(), external="follow", check_links=True)
    assert paths(job) == ["/", "/a", "/b"]
    assert not reasons(job, "failed")


def test_fresh_session_ids_make_no_new_pages(tmp_path):
    def forum(request):
        other = {"/a": "/b", "/b": "/a"}.get(request.path.partition("?")[0])
        return other and page(f"To {other}", f"{other}?sid={secrets.token_hex(16)}")

    with Site(forum) as site:
        job = crawled(tmp_path, site.url("/a"), scope="host", max_pages=20)
    assert job.status().pages == len(requested(site)) == 2


@pytest.mark.parametrize("cycle", [{"/loop": "/loop"}, {"/loop": "/x", "/x": "/y", "/y": "/loop"}])
def test_a_redirect_loop_is_one_failure(tmp_path, cycle):
    pages = {path: redirect(to) for path, to in cycle.items()}
    with Site({"/": page("Home", "/loop", "/ok"), "/ok": page("OK"), **pages}) as site:
        job = crawled(tmp_path, site.url())
    assert paths(job) == ["/", "/ok"]
    assert reasons(job, "failed") == {"/loop": "too_many_redirects"}
    assert len(site.log) <= 24


def test_a_root_that_moves_to_another_host_is_crawled_there(tmp_path):
    with Site({"/home": page("Home", "/a", "/b"), "/a": page("A"), "/b": page("B")}) as new:
        moved = redirect(f"http://www.new.test:{new.port}/home", 301)
        with Site({"/": moved}) as old:
            job = crawled(
                tmp_path, f"http://old.test:{old.port}/", resolve=["old.test=127.0.0.1", "www.new.test=127.0.0.1"]
            )
    assert paths(job, column="landed") == ["/a", "/b", "/home"]


def test_a_link_that_redirects_to_another_site_is_not_followed_there(tmp_path):
    with (
        Site({"/": page("Other", "/more")}, "127.0.0.2") as other,
        Site({"/": page("Home", "/out?id=1"), "/out?id=1": redirect(other.url())}) as site,
    ):
        job = crawled(tmp_path, site.url())
    assert not other.log
    assert job.why(site.url("/out?id=1")).reason == "external"


@pytest.mark.parametrize(
    ("answer", "title"),
    [
        (Answer('<meta charset="gb2312"><title>新闻</title>'.encode("gb2312")), "新闻"),
        (Answer("moved", 302, {"Location": "/there", "Content-Encoding": "gzip"}), "There"),
        (Answer(BROTLI, headers={"Content-Encoding": "br"}), "hello"),
        (Answer(ZSTD, headers={"Content-Encoding": "zstd"}, chunked=True), "hello"),
    ],
    ids=["gb2312", "a redirect that is not gzip", "br", "zstd"],
)
def test_an_encoded_answer_is_read(tmp_path, answer, title):
    with Site({"/": answer, "/there": page("There")}) as site:
        assert [row["title"] for row in crawled(tmp_path, site.url()).rows()] == [title]


@pytest.mark.parametrize(
    ("answer", "code", "said"),
    [
        (Answer("x" * 100_000, cut_after=40_000), "cut_off", "ended"),
        (Answer("<title>Gone</title><h1>Page not found</h1>"), "likely_missing", "not found"),
        (Answer("<p>We are checking that you are human.</p><a href='/pass'>go</a>"), "blocked", "humans"),
        (Answer(page("Slow"), drip=10), "timeout", "slowly"),
        (Answer(hang=True), "timeout", "no answer"),
        (Answer(gzip.compress(bytes(10**6)) * 10_000, headers={"Content-Encoding": "gzip"}), "too_large", "32,000,000"),
    ],
    ids=["cut off", "soft 404", "challenge", "drip", "silence", "10 GB of gzip"],
)
def test_a_false_page_is_one_failure_and_the_rest_go_on(tmp_path, answer, code, said):
    with Site({"/": page("Home", "/bad", "/ok"), "/bad": answer, "/ok": page("OK")}) as site:
        job = crawled(tmp_path, site.url(), retries=0, timeout=2 if code == "timeout" else 30)
    [failure] = job.rows("failed")
    assert (failure["code"], said in failure["message"]) == (code, True)
    assert paths(job) == ["/", "/ok"]
    assert requested(site) == ["/", "/bad", "/ok"]


def test_a_page_nested_100000_deep_is_read(tmp_path):
    with Site({"/": "<title>Deep</title>" + "<div>" * 100_000 + "<a href='/a'>a</a>", "/a": page("A")}) as site:
        assert paths(crawled(tmp_path, site.url())) == ["/", "/a"]


def test_robots_wildcards_and_end_marks_are_obeyed(tmp_path):
    rules = "User-agent: *\nDisallow: /*?order=\nDisallow: /shop/\nAllow: /shop/$"
    with Site({"/robots.txt": rules, "/": page("Home", "/shop/", "/shop/x", "/list?order=a"), "/shop/": "S"}) as site:
        job = crawled(tmp_path, site.url())
    assert requested(site) == ["/", "/shop/"]
    assert reasons(job) == {"/shop/x": "refused_by_robots", "/list?order=a": "refused_by_robots"}


def test_sitemaps_are_known_by_content_despite_a_blank_line_or_a_wrong_type(tmp_path):
    pages = {"/": page("Home"), "/hidden": page("Hidden")}
    with Site(pages) as site:
        index = f"<sitemapindex><sitemap><loc>{site.url('/map?part=1')}</loc></sitemap></sitemapindex>"
        pages["/sitemap.xml"] = '\n<?xml version="1.0"?>' + index
        pages["/map?part=1"] = f"<urlset><url><loc>{site.url('/hidden')}</loc></url></urlset>"
        assert paths(crawled(tmp_path, site.url(), sitemap=True)) == ["/", "/hidden"]


def test_the_sitemaps_of_an_index_fill_the_queue(tmp_path):
    def answer(request):
        if request.path == "/sitemap.xml":
            return "<sitemapindex>" + "".join(f"<sitemap><loc>/map{n}</loc></sitemap>" for n in range(3))
        if request.path.startswith("/map"):
            return "<urlset>" + "".join(f"<url><loc>/p{request.path}/{n}</loc></url>" for n in range(2500))
        return None

    with Site(answer) as site:
        job = crawled(tmp_path, site.url("/sitemap.xml"), exclude="*/p/*")
    assert job.status().skipped == 7500


def month_links(pattern, year, month):
    return [pattern.format(n // 12, n % 12 + 1) for n in (year * 12 + month - 2, year * 12 + month)]


@pytest.mark.parametrize("pattern", ["/cal/{}/{:02}", "/cal?year={}&month={}", "/cal?d={}-{:02}-01"])
def test_an_endless_calendar_ends_and_is_named(tmp_path, pattern):
    def answer(request):
        if request.path.startswith("/cal"):
            year, month = map(int, re.findall(r"\d+", request.path)[:2])
            return page(f"Events in {month}/{year}", *month_links(pattern, year, month), "/about")
        return {"/": page("Home", pattern.format(2026, 5)), "/about": page("About")}.get(request.path)

    with Site(answer) as site:
        job = crawled(tmp_path, site.url(), max_pages=400)
    assert job.status().state == "done"
    assert "/about" in paths(job)
    assert traps_of(job) == {"a calendar whose dates hold nothing new"}


def test_filter_mixes_are_capped_and_the_next_page_is_read(tmp_path):
    def answer(request):
        held = re.findall(r"f\[\d+\]=(\w)", unquote(request.path))
        mixes = ["&".join(f"f[{n}]={f}" for n, f in enumerate([*held, new])) for new in "abcdefgh" if new not in held]
        return page("List", *(f"/list?{mix}" for mix in mixes), "?page=2")

    with Site(answer) as site:
        job = crawled(tmp_path, site.url("/list"), max_pages=300, ignore_robots=True)
    assert job.status().state == "done"
    assert "/list?page=2" in paths(job)
    assert traps_of(job) == {"a mix of three or more filters"}


def test_a_relative_link_on_a_site_that_answers_every_path_ends(tmp_path):
    with Site(lambda _: page("Same", "a/", "b/")) as site:
        job = crawled(tmp_path, site.url(), max_pages=100)
        assert job.status().state == "done"
        assert job.resume(ignore_traps=True).run().status.pages == 100


def tree(names, depth, title):
    """A site with the same folders under every path, down to `depth`."""

    def answer(request):
        if request.path.count("/") > depth:
            return page(f"Leaf {request.path}")
        return f"<title>{title(request.path)}</title>" + "".join(f'<a href="{request.path}{n}/">{n}</a>' for n in names)

    return Site(answer)


@pytest.mark.parametrize(
    ("title", "trap"),
    [
        (lambda _: "Same", "the same page at ever more addresses"),
        (str, "folders that hold only the same folders again"),
    ],
)
def test_the_same_folders_under_every_path_end(tmp_path, monkeypatch, title, trap):
    monkeypatch.setattr("netrake.scope.traps.MOST_BRANCHES", 30)
    with tree("abcdefg", 99, title) as site:
        job = crawled(tmp_path, site.url(), max_pages=300, ignore_robots=True)
    assert (job.status().state, traps_of(job)) == ("done", {trap})


def test_a_full_tree_that_ends_is_no_trap_however_often_it_is_updated(tmp_path, monkeypatch):
    monkeypatch.setattr("netrake.scope.traps.MOST_BRANCHES", 5)
    monkeypatch.setattr("netrake.scope.traps.MOST_COPIES", 2)
    with tree("abcd", 2, lambda _: "Index") as site:
        for _ in ("crawl", "update"):
            job = crawled(tmp_path, site.url(), ignore_robots=True)
            assert (job.status().pages, traps_of(job)) == (21, set())


def test_a_catalogue_and_ten_years_of_archives_are_no_trap(tmp_path):
    pages = {"/": page("Home", "/item?id=1", "/2010/01/")}
    pages |= {f"/item?id={n}": page(f"Item {n}", f"/item?id={min(n + 1, 300)}") for n in range(1, 301)}
    for n in range(2010 * 12, 2024 * 12):
        year, month = n // 12, n % 12 + 1
        around = [link for link in month_links("/{}/{:02}/", year, month) if "/2010" < link < "/2024"]
        pages[f"/{year}/{month:02}/"] = page("Archive", *around, f"/post-{n}")
        pages[f"/post-{n}"] = page(f"Post {n}")
    with Site(pages) as site:
        job = crawled(tmp_path, site.url())
    assert paths(job) == sorted(pages)


def test_daily_pages_that_differ_only_in_their_figures_are_no_trap(tmp_path):
    days = [f"/rates/2020-{month:02}-{day:02}" for month in range(1, 9) for day in range(1, 29)]
    pages = {day: page("Rates", *days[n + 1 : n + 2]) + f"<p>EUR 1.{n * 37:04}" for n, day in enumerate(days)}
    with Site(pages) as site:
        assert paths(crawled(tmp_path, site.url(days[0]), scope="host")) == days


def test_the_shortest_way_counts_though_it_answers_last(tmp_path):
    pages = {"/": page("Home", "/slow", "/q1"), "/q1": page("1", "/q2"), "/q2": page("2", "/x")}
    pages |= {"/slow": Answer(page("Slow", "/x"), delay=0.5), "/x": page("X", "/y"), "/y": page("Y", "/z")}
    with Site(pages) as site:
        job = crawled(tmp_path, site.url(), depth=3, per_site=4)
    depths = {row["title"]: row["depth"] for row in job.rows()}
    assert (depths["X"], depths["Y"], site.asked("/x")) == (2, 3, 1)
    assert reasons(job) == {"/z": "depth"}


@pytest.mark.parametrize("expired", [False, True])
def test_an_untrusted_certificate_names_its_cause_and_the_flag(tmp_path, expired):
    issuer, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    issuer.issue_cert("127.0.0.1", not_after=datetime(2020, 1, 1) if expired else None).configure_cert(tls)
    issuer.cert_pem.write_to_path(tmp_path / "ca.pem")
    with Site({"/": page("Home")}, tls=tls) as site:
        job = crawled(tmp_path / "job", site.url(), ca_file=tmp_path / "ca.pem" if expired else None)
        [failure] = job.rows("failed")
        assert failure["code"] == "certificate"
        assert re.search(("expired" if expired else "issuer") + ".*--insecure", failure["message"])
        assert job.resume(insecure=True).run().status.pages == 1


@pytest.mark.parametrize(("index", "expected"), [("Home", ["/"]), ("Another page", ["/", "/index.html"])])
def test_a_folder_and_its_index_page_are_one_page_if_they_are_alike(tmp_path, index, expected):
    with Site({"/": page("Home", "/index.html"), "/index.html": page(index, "/index.html")}) as site:
        job = crawled(tmp_path / "job", site.url())
    assert (paths(job), paths(job, "redirects")) == (expected, [])
    assert job.why("/index.html").state == "read"


def test_a_broken_link_in_a_local_folder_is_a_failure(tmp_path):
    (tmp_path / "site/a/b").mkdir(parents=True)
    (tmp_path / "site/index.html").write_text(page("Home", "lost.html", "a/b/deep.html"))
    (tmp_path / "site/a/b/deep.html").write_text(page("Deep"))
    job = crawled(tmp_path / "job", tmp_path / "site", depth=1)
    assert (list(reasons(job, "failed").values()), job.status().pages) == (["gone"], 1)
