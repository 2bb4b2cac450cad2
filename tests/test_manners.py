"""Manners and safety, judged by the server's own log. Pauses are only ever tested for being long enough."""

import gzip
import os
import socket
import threading
from itertools import pairwise

import pytest
from helpers import crawled, paths, reasons
from server import Answer, Site, page, redirect

import netrake

THREE = {"/": page("Home", "/a", "/b"), "/a": page("A"), "/b": page("B")}
CLOSED = "User-agent: *\nDisallow: /a"
SLACK = 0.005  # some systems' clocks are coarse


@pytest.fixture(autouse=True)
def no_proxy_variables(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


def gaps(log):
    return [later - earlier + SLACK for earlier, later in pairwise(sorted(request.time for request in log))]


def journal(job):
    return (job.path / "journal.log").read_text()


def sent(site, header):
    return {request.path: request.headers.get(header) for request in site.log}


def test_robots_txt_redirects_and_retries_all_keep_the_delay(tmp_path):
    pages = {
        "/robots.txt": redirect("/rules"),
        "/a": redirect("/b2"),
        "/b2": page("B2"),
        "/b": [Answer(drop=True), "B"],
    }
    with Site(THREE | pages) as site:
        crawled(tmp_path, site.url(), delay=0.1)
    assert len(site.log) == 7
    assert min(gaps(site.log)) >= 0.1
    assert all(request.headers["user-agent"].startswith("netrake/") for request in site.log)


def test_the_hosts_of_one_domain_share_a_pace(tmp_path):
    with Site({"/": page("Home")}) as site:
        names = "a.shop.test", "b.shop.test"
        roots = (f"http://{name}:{site.port}/" for name in names)
        crawled(tmp_path, *roots, delay=0.1, resolve=[f"{name}=127.0.0.1" for name in names])
    assert len(site.log) == 4
    assert min(gaps(site.log)) >= 0.1


@pytest.mark.parametrize(("delay", "stated"), [(0.01, 0.15), (0.15, 0.01)])
def test_the_longer_of_delay_and_crawl_delay_counts(tmp_path, delay, stated):
    with Site(THREE | {"/robots.txt": f"User-agent: *\nCrawl-delay: {stated}"}) as site:
        crawled(tmp_path, site.url(), delay=delay)
    assert min(gaps(site.log)) >= 0.15


def test_crawl_delay_holds_with_several_requests_allowed_at_once(tmp_path):
    with Site(THREE | {"/robots.txt": "User-agent: *\nCrawl-delay: 0.3"}) as site:
        crawled(tmp_path, site.url(), per_site=8)
    assert sum(gaps(site.log)) >= 0.6  # three pauses, less any hold-up of the first request


@pytest.mark.parametrize(
    ("flag", "wanted"), [("ignore_robots", ["/", "/a", "/b"]), ("ignore_crawl_delay", ["/", "/b"])]
)
def test_a_waived_rule_is_journalled(tmp_path, flag, wanted):
    with Site(THREE | {"/robots.txt": CLOSED + "\nCrawl-delay: 500"}) as site:
        job = crawled(tmp_path, site.url(), max_time=30, **{flag: True})
    assert paths(job) == wanted
    assert "--" + flag.replace("_", "-") in journal(job)


def test_the_run_delay_holds_across_sites(tmp_path):
    with Site(THREE) as one, Site(THREE, "127.0.0.2") as two:
        crawled(tmp_path, one.url(), two.url(), run_delay=0.1, concurrency=1)
    assert sum(gaps(one.log + two.log)[1:]) >= 0.4


@pytest.mark.parametrize(("flags", "most"), [({}, 1), ({"per_site": 3}, 3), ({"per_site": 3, "concurrency": 2}, 2)])
def test_a_site_gets_as_many_requests_at_once_as_allowed(tmp_path, flags, most):
    together = threading.Barrier(most, timeout=20)

    def held(_):
        together.wait()
        return Answer(page("Held"), delay=0.05)

    pages = {f"/{n}": held for n in range(6)}
    with Site({"/": page("Home", *pages), **pages}) as site:
        assert crawled(tmp_path, site.url(), **flags).status().pages == 7
    times = sorted(request.time for request in site.log[2:])
    assert all(later - earlier + SLACK >= 0.05 for earlier, later in zip(times, times[most:], strict=False))


@pytest.mark.parametrize("status", [401, 403, 404, 410])
def test_an_unavailable_robots_txt_allows_everything(tmp_path, status):
    with Site(THREE | {"/robots.txt": Answer(CLOSED, status)}) as site:
        assert paths(crawled(tmp_path, site.url())) == ["/", "/a", "/b"]


@pytest.mark.parametrize("status", [429, 500, 503])
def test_an_unreachable_robots_txt_closes_the_site_while_it_lasts(tmp_path, status):
    with Site(THREE | {"/robots.txt": [Answer(page("Down"), status), CLOSED]}) as site:
        job = crawled(tmp_path, site.url(), retries=0)
        assert (len(site.log), reasons(job, "failed")) == (1, {"/": "robots_unreachable"})
        assert str(status) in job.why(site.url()).message
        assert paths(crawled(tmp_path, site.url(), retries=0)) == ["/", "/b"]


@pytest.mark.parametrize("answer", [Answer(CLOSED, cut_after=5), Answer(CLOSED, headers={"Content-Encoding": "br"})])
def test_a_broken_robots_txt_is_named_and_can_be_waived(tmp_path, answer):
    with Site(THREE | {"/robots.txt": answer}) as site:
        job = crawled(tmp_path, site.url(), retries=0, sitemap=True)
        assert reasons(job, "failed") == {"/": "robots_unreachable"}
        assert job.resume(retry_failed=True, ignore_robots=True).run().status.pages == 3


@pytest.mark.parametrize(("hops", "wanted"), [(5, ["/", "/b"]), (6, ["/", "/a", "/b"])])
def test_robots_txt_is_followed_through_five_redirects_across_hosts(tmp_path, hops, wanted):
    chain = {f"/{n}": redirect(f"/{n + 1}") for n in range(1, hops)} | {f"/{hops}": CLOSED}
    with Site(chain, "127.0.0.2") as other, Site(THREE | {"/robots.txt": redirect(other.url("/1"))}) as site:
        assert paths(crawled(tmp_path, site.url())) == wanted


def test_each_port_has_its_own_robots_txt_and_a_redirect_passes_it(tmp_path):
    with Site(THREE | {"/robots.txt": CLOSED}) as strict, Site({"/a": redirect(strict.url("/a"))}) as lax:
        job = crawled(tmp_path, lax.url("/a"))
    assert (lax.asked("/a"), strict.asked("/a"), reasons(job)) == (1, 0, {"/a": "refused_by_robots"})


def test_a_huge_packed_robots_txt_is_obeyed_as_far_as_it_is_read(tmp_path):
    rules = gzip.compress(("# x\n" * 120_000 + CLOSED + "\n# x" * 500_000).encode())
    with Site(THREE | {"/robots.txt": Answer(rules, headers={"Content-Encoding": "gzip"})}) as site:
        assert paths(crawled(tmp_path, site.url())) == ["/", "/b"]


@pytest.mark.parametrize(
    ("tag", "header", "followed"),
    [
        ('<meta name="ROBOTS" content="noindex, NOFOLLOW">', None, False),
        ('<meta name="robots" content="none">', None, False),
        ("", ["otherbot: noindex", "nofollow"], False),
        ("", "netrake: nofollow", False),
        ("", "otherbot: nofollow", True),
        ('<meta name="robots" content="noindex">', None, True),
    ],
)
def test_nofollow_holds_a_pages_links_back(tmp_path, tag, header, followed):
    with Site(THREE | {"/": Answer(tag + THREE["/"], headers={"X-Robots-Tag": header})}) as site:
        job = crawled(tmp_path, site.url())
        assert reasons(job) == ({} if followed else {"/a": "nofollow", "/b": "nofollow"})
        assert job.resume(ignore_robots=True).run().status.pages == 3


def test_a_link_held_back_by_one_page_is_followed_from_another(tmp_path):
    shy = '<meta name="robots" content="nofollow">' + page("A", "/c")
    with Site(THREE | {"/a": shy, "/b": page("B", "/c"), "/c": page("C")}) as site:
        assert "/c" in paths(crawled(tmp_path, site.url()))


@pytest.mark.parametrize("status", [429, 503])
def test_retry_after_leaves_the_whole_site_alone(tmp_path, status):
    busy = Answer(status=status, headers={"Retry-After": "2" if status == 429 else None})
    with Site(THREE | {"/a": [busy, page("A")]}) as site:
        job = crawled(tmp_path, site.url())
    assert paths(job) == ["/", "/a", "/b"]
    assert gaps(site.log)[2] >= (2 if status == 429 else 1)
    assert f"answered {status}, so we slow down" in journal(job)


def test_a_site_that_asks_for_a_day_is_left_for_later_even_on_resume(tmp_path):
    busy = Answer(status=429, headers={"Retry-After": "86400"})
    with Site(THREE | {"/a": busy}) as site, Site(THREE, "127.0.0.2") as other:
        job = crawled(tmp_path, site.url(), other.url())
        status = job.resume().run().status
    assert (status.pages, status.queued, status.state, len(site.log)) == (4, 2, "stopped", 3)
    assert "left for a later run" in journal(job)


@pytest.mark.parametrize(("stated", "said"), [("3600", "60 min"), ("1e308", "7 days")])
def test_a_very_long_crawl_delay_gives_one_page_and_holds_up_no_run(tmp_path, stated, said):
    with Site(THREE | {"/robots.txt": f"User-agent: *\nCrawl-delay: {stated}"}) as site:
        job = crawled(tmp_path, site.url())
        status = job.resume().run().status
        assert (status.pages, status.queued, status.state, len(site.log)) == (1, 2, "stopped", 2)
        assert f"left alone for {said}, by its Crawl-delay" in journal(job)
        assert job.resume(ignore_crawl_delay=True).run().status.pages == 3


def test_waiving_the_crawl_delay_waives_no_retry_after(tmp_path):
    busy = Answer(status=429, headers={"Retry-After": 1800})
    with Site({"/": busy, "/robots.txt": "User-agent: *\nCrawl-delay: 3600"}) as site:
        job = crawled(tmp_path, site.url())
        with pytest.raises(netrake.NothingRead):
            job.resume(ignore_crawl_delay=True).run()
    assert site.asked("/") == 1


def test_only_failures_that_may_pass_are_retried(tmp_path):
    pages = {"/": page("Home", "/a", "/b", "/c"), "/a": [Answer(status=502), page("A")], "/b": Answer(status=500)}
    with Site(pages) as site:
        job = crawled(tmp_path, site.url())
    assert [site.asked(path) for path in ("/a", "/b", "/c")] == [2, 3, 1]
    first, second = gaps(request for request in site.log if request.path == "/b")
    assert (first >= 0.5, second >= 1) == (True, True)
    assert [page.to_dict().get("retries") for page in job.pages()] == [None, 1]


def test_slow_and_dead_sites_hold_up_no_other(tmp_path):
    finished = threading.Event()
    with (
        Site({"/": lambda _: page("Slow") if finished.wait(20) else None}) as slow,
        Site(THREE | {"/b": lambda _: finished.set() or page("B")}, "127.0.0.2") as quick,
        socket.socket() as dead,
    ):
        dead.bind(("127.0.0.3", 0))
        job = crawled(tmp_path, slow.url(), f"http://127.0.0.3:{dead.getsockname()[1]}/", quick.url(), retries=0)
    assert job.status().pages == 4
    assert reasons(job, "failed") == {"/": "connection_failed"}


def test_an_outage_does_not_use_up_the_queue(tmp_path):
    pages = {f"/{n}": page(str(n)) for n in range(30)}
    with Site({"/": page("Home", *pages)}) as site:
        job = crawled(tmp_path, site.url(), max_pages=1, retries=0)
        site.pages = lambda request: Answer(drop=True) if len(site.log) > 3 else None
        status = job.resume(max_pages=99).run().status
        assert (status.state, status.queued) == ("stopped", 30)
        site.pages = pages
        assert job.resume().run().status.pages == 31


def test_a_cookie_set_by_a_redirect_to_itself_opens_the_page(tmp_path):
    def door(request):
        return THREE["/"] if "cookie" in request.headers else Answer("", 302, {"Location": "/", "Set-Cookie": "a=1"})

    with Site(THREE | {"/": door}) as site:
        assert paths(crawled(tmp_path, site.url())) == ["/", "/a", "/b"]


def test_secrets_go_to_their_own_site_survive_a_resume_and_are_written_nowhere_else(tmp_path):
    (tmp_path / "cookies.txt").write_text("127.0.0.1\tFALSE\t/\tFALSE\t0\tgiven\tSECRET1\n")
    with Site({"/linked": page("Linked"), "/led": page("Led")}, "127.0.0.2") as other:
        home = Answer(
            page("Home", "/a", "/out", "/logout", other.url("/linked")), headers={"Set-Cookie": "set=SECRET2"}
        )
        with Site({"/": home, "/a": page("A"), "/out": redirect(other.url("/led"))}) as site:
            job = crawled(
                tmp_path / "job", site.url().replace("//", "//ann:SECRET4@"), header="X-Key: SECRET3",
                cookies=tmp_path / "cookies.txt", external="follow", max_pages=1,
            )  # fmt: skip
            assert job.resume(max_pages=9).run().status.pages == 4
    assert sorted(sent(site, "cookie")["/a"].split("; ")) == ["given=SECRET1", "set=SECRET2"]
    assert (sent(site, "x-key")["/a"], sent(site, "authorization")["/a"]) == ("SECRET3", "Basic YW5uOlNFQ1JFVDQ=")
    assert reasons(job) == {"/logout": "sign_out"}
    assert not any({"cookie", "x-key", "authorization"} & request.headers.keys() for request in other.log)

    for name in ("pages.jsonl", "pages.warc.gz"):
        job.export(job.path / name)
    (job.path / "pages.warc").write_bytes(gzip.decompress((job.path / "pages.warc.gz").read_bytes()))
    [holder] = [file for file in job.path.iterdir() if file.is_file() and b"SECRET" in file.read_bytes()]
    assert holder.name.startswith("secrets")
    assert os.name == "nt" or not holder.stat().st_mode & 0o077


def test_a_redirect_to_a_sign_in_form_is_no_success(tmp_path):
    with Site(THREE | {"/a": redirect("/login?next=/a"), "/login?next=/a": page("Sign in")}) as site:
        assert reasons(crawled(tmp_path, site.url()), "failed") == {"/a": "sign_in_required"}


@pytest.mark.parametrize("by_variable", [False, True])
def test_every_request_goes_through_the_proxy(tmp_path, monkeypatch, by_variable):
    with Site({}) as site, Site({site.url(path): body for path, body in THREE.items()}, "127.0.0.2") as proxy:
        address = proxy.url("").replace("//", "//ann:SECRET@")
        if by_variable:
            monkeypatch.setenv("http_proxy", address)
        job = crawled(tmp_path, site.url(), proxy=None if by_variable else address)
    assert (paths(job), site.log) == (["/", "/a", "/b"], [])
    assert set(sent(proxy, "proxy-authorization").values()) == {"Basic YW5uOlNFQ1JFVA=="}
    assert "SECRET" not in journal(job) + (tmp_path / "job.toml").read_text()


@pytest.mark.parametrize("by_redirect", [False, True])
def test_a_public_site_leads_to_loopback_only_with_permission(tmp_path, by_redirect):
    """Behind a proxy the guard goes by the name, so our own proxy can play a public site."""
    with Site({}, "127.0.0.2") as inner, Site({}) as proxy:
        root = "http://public.test/"
        proxy.pages[root] = redirect(inner.url()) if by_redirect else page("Public", inner.url())
        proxy.pages[inner.url()] = page("Inner")
        job = crawled(tmp_path, root, proxy=proxy.url(""), external="follow")
        assert reasons(job) == {"/": "refused_address"}
        assert all(request.path.startswith(root) for request in proxy.log)
        job.resume(allow_private=True).run()
    assert "Inner" in [row["title"] for row in job.rows()]


def test_a_local_page_opens_no_loopback_name(tmp_path):
    with Site(THREE) as site:
        (tmp_path / "a.html").write_text(page("Local", f"http://shop.test:{site.port}/"))
        job = crawled(tmp_path / "job", tmp_path / "a.html", external="follow", resolve="shop.test=127.0.0.1")
    assert (reasons(job), site.connections) == ({"/": "refused_address"}, 0)


def test_a_job_that_read_nothing_tries_again_when_resumed_with_new_flags(tmp_path):
    with Site(THREE | {"/robots.txt": Answer(status=500)}) as site:
        job = crawled(tmp_path, site.url(), retries=0)
        assert job.resume(ignore_robots=True).run().status.pages == 3
