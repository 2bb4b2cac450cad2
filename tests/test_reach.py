"""Where a job may go, from end to end."""

import gzip
import socket
from contextlib import ExitStack
from random import Random

import pytest
from helpers import crawled, downloaded, paths, reasons
from server import Answer, Site, page, redirect

DAIRY = """/ /contact.htm /about.htm /product/ /product/support.htm /product/milk/ /product/water/ /product/milk/baby/
/product/milk/baby/page1.htm /product/milk/baby/page2.htm /product/water/mineral/ /product/water/mineral/news.htm""".split()  # noqa: E501
ALL = list(range(1, 13))


@pytest.fixture
def dairy():
    """Twelve pages, titled by number. Each links home, and a folder links what is directly in it."""
    pages = {}
    for number, path in enumerate(DAIRY, 1):
        inside = [other for other in DAIRY if other.rstrip("/").rpartition("/")[0] + "/" == path]
        pages[path] = page(str(number), "/", *inside)
    with Site(pages) as site:
        yield site


def numbers(job):
    return sorted(int(row["title"]) for row in job.rows())


def titles(job):
    return sorted(row["title"] for row in job.rows())


@pytest.mark.parametrize(
    ("flags", "wanted"),
    [
        ({"depth": 0}, [6]),
        ({}, [6, 8, 9, 10]),
        ({"scope": "host"}, ALL),
        ({"base_url_only": True, "depth": 0}, [1]),
        ({"folder_depth": 1}, [1, 2, 3]),
        ({"folder_depth": 2}, [1, 2, 3, 4, 5]),
        ({"folder_depth": 0}, ALL),
        ({"scope": "page"}, [6]),
        ({"depth": 1}, [6, 8]),
        ({"scope": "host", "depth": 2}, [1, 2, 3, 4, 6, 8, 9, 10]),
        ({"exclude": "*/page1.htm"}, [6, 8, 10]),
        ({"only": ["*/baby/", "*2.htm"]}, [6, 8, 10]),
        ({"also": "127.0.0.1/*", "exclude": "*/water/*"}, [1, 2, 3, 4, 5, 6, 8, 9, 10]),
    ],
    ids=str,
)
def test_the_flags_choose_the_pages(tmp_path, dairy, flags, wanted):
    assert numbers(crawled(tmp_path, dairy.url("/product/milk/"), **flags)) == wanted
    assert len(dairy.log) == len(wanted) + 1


@pytest.mark.parametrize("root", ["/blog", "/blog/", "/blog/a.html"])
def test_a_folder_covers_what_sits_under_it(tmp_path, root):
    with Site(lambda request: page(request.path, "/blog/b", "/blogger", "/")) as site:
        assert paths(crawled(tmp_path, site.url(root))) == sorted([root, "/blog/b"])


@pytest.mark.parametrize(("scope", "wanted"), [("host", ["shop", "www"]), ("domain", ["blog", "shop", "www"])])
def test_www_is_the_same_host_and_a_subdomain_the_same_domain(tmp_path, scope, wanted):
    names = "shop.test", "www.shop.test", "blog.shop.test", "other.test"

    def answer(request):
        links = (f"http://{name}:{site.port}/" for name in names)
        return page(request.headers["host"].partition(".")[0], *links)

    with Site(answer) as site:
        job = crawled(
            tmp_path, f"http://shop.test:{site.port}/", scope=scope, resolve=[f"{n}=127.0.0.1" for n in names]
        )
    assert titles(job) == wanted


@pytest.mark.parametrize(("ignore_case", "wanted"), [(False, ["/", "/A", "/a"]), (True, ["/", "/A"])])
def test_case_counts_unless_it_is_ignored(tmp_path, ignore_case, wanted):
    with Site({"/": page("Home", "/A", "/a"), "/A": page("A"), "/a": page("a")}) as site:
        assert paths(crawled(tmp_path, site.url(), ignore_case=ignore_case)) == wanted


def test_an_exclusion_wins_over_a_redirect_and_files_are_not_fetched(tmp_path):
    with Site({"/": page("Home", "/go", "/a.jpg"), "/go": redirect("/print/1")}) as site:
        job = crawled(tmp_path, site.url(), exclude="*/print/*")
    assert reasons(job) == {"/print/1": "excluded", "/a.jpg": "file"}
    assert len(site.log) == 3


@pytest.fixture
def directory():
    """A listing links site A, which links B, which links C, which links back."""
    with ExitStack() as stack:
        listing, *others = (stack.enter_context(Site({}, f"127.0.0.{n}")) for n in range(1, 5))
        listing.pages |= {"/dir/": page("dir", "more", others[0].url("/in")), "/dir/more": page("more")}
        listing.pages["/"] = page("home")
        for name, site, onward in zip("ABC", others, [*others[1:], listing], strict=True):
            site.pages["/in"] = page(name, "/2", onward.url("/in"), listing.url("/"))
            site.pages |= {"/": page(name + "0"), "/2": page(name + "2", "/3"), "/3": page(name + "3")}
        yield listing


@pytest.mark.parametrize(
    ("flags", "wanted"),
    [
        ({"external": "ignore"}, "dir more"),
        ({"external": "files"}, "dir more"),
        ({}, "A dir more"),
        ({"depth": 0}, "A dir"),
        ({"external_hops": 2}, "A B dir more"),
        ({"external_hops": "unlimited"}, "A B C dir more"),
        ({"external_depth": 1}, "A A2 dir more"),
        ({"external_depth": "unlimited"}, "A A2 A3 dir more"),
        ({"base_url_only": True}, "A0 dir more"),
        ({"external_hops": "unlimited", "external_only": ["127.0.0.2", "127.0.0.4"]}, "A dir more"),
    ],
    ids=str,
)
def test_a_directory_leads_to_outside_sites(tmp_path, directory, flags, wanted):
    job = crawled(tmp_path, directory.url("/dir/"), **{"external": "follow", **flags})
    assert titles(job) == wanted.split()
    assert not job.status().failed


def test_each_root_has_its_own_scope_and_names_its_rows(tmp_path, dairy):
    job = crawled(tmp_path, dairy.url("/product/milk/baby/"), dairy.url("/product/water/"))
    assert numbers(job) == [7, 8, 9, 10, 11, 12]
    assert all(row["url"].startswith(row["root"]) for row in job.rows())


def test_a_root_inside_another_root_has_its_own_depth(tmp_path, dairy):
    job = crawled(tmp_path, dairy.url("/product/"), dairy.url("/product/milk/"), depth=1)
    assert numbers(job) == [4, 5, 6, 7, 8]
    assert len(dairy.log) == 6


@pytest.mark.parametrize(("flags", "wanted"), [({}, [6]), ({"depth": 1}, [6, 8]), ({"scope": "folder"}, [6, 8, 9, 10])])
def test_a_listed_root_is_read_alone_unless_told_otherwise(tmp_path, dairy, flags, wanted):
    (tmp_path / "list.txt").write_text(dairy.url("/product/milk/"))
    assert numbers(crawled(tmp_path / "job", lists=tmp_path / "list.txt", **flags)) == wanted


@pytest.mark.parametrize(
    ("first", "then", "wanted"),
    [
        ({"depth": 0}, {"depth": "unlimited"}, [6, 8, 9, 10]),
        ({}, {"scope": "host"}, ALL),
        ({"folder_depth": 1}, {"folder_depth": 2}, [1, 2, 3, 4, 5]),
        ({"max_pages": 2}, {"max_pages": 9, "exclude": "*/page1.htm"}, [6, 8, 10]),
        ({"max_pages_per_root": 2}, {"max_pages_per_root": 9}, [6, 8, 9, 10]),
    ],
    ids=str,
)
def test_new_flags_on_resume_apply_and_no_page_is_asked_for_again(tmp_path, dairy, first, then, wanted):
    job = crawled(tmp_path, dairy.url("/product/milk/"), **first)
    assert job.resume(**then).run().status.state == "done"
    assert numbers(job) == wanted
    assert max(map(dairy.asked, DAIRY)) == 1


@pytest.mark.parametrize("seed", range(6))
def test_on_a_random_site_depths_are_the_shortest_ways_whatever_answers_first(tmp_path, seed):
    random, names = Random(seed), [f"/{n}" for n in range(80)]
    links = {name: random.sample(names, 3) for name in names}
    pages = {f"/go{name}": Answer("", 302, {"Location": name}, random.choice([0, 0.03])) for name in names}
    for name in names:
        written = (random.choice(["", "/go"]) + link for link in links[name])
        pages[name] = Answer(page(name, *written), delay=random.choice([0, 0, 0.06]))
    shortest = dict.fromkeys(names[:2], 0)
    for depth in range(4):
        shortest = {link: depth + 1 for name in shortest for link in links[name]} | shortest
    with Site(pages) as site:
        job = crawled(tmp_path, *map(site.url, names[:2]), scope="host", depth=3, per_site=16)
        job.resume(depth=4).run()
    assert sorted((row["title"], row["depth"]) for row in job.rows()) == sorted(shortest.items())
    assert max(map(site.asked, pages)) == 1


def test_outside_sites_can_be_added_on_resume(tmp_path, directory):
    job = crawled(tmp_path, directory.url("/dir/"))
    job.resume(external="follow").run()
    job.resume(external_depth=1).run()
    assert titles(job) == ["A", "A2", "dir", "more"]
    assert directory.asked("/dir/") == 1


def test_page_limits_are_exact_with_many_requests_at_once(tmp_path):
    with Site(lambda request: page(request.path, *(f"{request.path[:3]}{n}" for n in range(30)))) as site:
        whole = crawled(tmp_path / "whole", site.url("/a/"), max_pages=7, per_site=8)
        assert (whole.status().pages, whole.status().state, len(site.log)) == (7, "stopped", 8)
        each = crawled(tmp_path / "each", site.url("/a/"), site.url("/b/"), max_pages_per_root=4, per_site=8)
    assert paths(each, column="root") == ["/a/"] * 4 + ["/b/"] * 4


def test_a_time_limit_stops_resumably(tmp_path):
    with Site({"/": Answer(hang=True)}) as site:
        job = crawled(tmp_path, site.url(), max_time=0.3)
        assert (job.status().state, job.status().queued) == ("stopped", 1)
        site.pages["/"] = page("Home")
        assert job.resume(max_time=0).run().status.pages == 1


@pytest.mark.parametrize(("plain", "www"), [("127.0.0.1", "127.0.0.2"), ("127.0.0.2", "127.0.0.1")])
def test_a_bare_name_takes_the_spelling_that_connects(tmp_path, plain, www):
    with Site({"/": page("Home", "/a"), "/a": page("A")}) as site, socket.socket() as closed:
        closed.bind(("127.0.0.2", site.port))
        job = crawled(tmp_path, f"shop.test:{site.port}", resolve=[f"shop.test={plain}", f"www.shop.test={www}"])
    root = f"http://{'www.' * (www == site.host)}shop.test:{site.port}/"
    assert [(row["landed"], row["root"]) for row in job.rows()] == [(root, root), (root + "a", root)]


def urlset(*urls):
    return "<urlset>" + "".join(f"<url><loc>{url}</loc></url>" for url in urls) + "</urlset>"


def test_sitemaps_of_every_kind_add_pages_within_the_scope(tmp_path):
    with Site({f"/in/{name}": page(name, "/in/linked") for name in ("", "gz", "text", "rss", "atom")}) as site:
        url = site.url
        site.pages |= {
            "/robots.txt": "".join(f"Sitemap: {url(path)}\n" for path in ("/index.xml", "/map.txt", "/rss", "/atom")),
            "/index.xml": urlset("/a.xml.gz", "/index.xml").replace("urlset", "sitemapindex").replace("url", "sitemap"),
            "/a.xml.gz": Answer(
                gzip.compress(urlset(url("/in/gz"), url("/out")).encode()), headers={"Content-Type": "application/gzip"}
            ),
            "/map.txt": Answer(url("/in/text"), headers={"Content-Type": "text/plain"}),
            "/rss": f"<rss><channel><item><link>{url('/in/rss')}</link></item></channel></rss>",
            "/atom": f'<feed><entry><link href="{url("/in/atom")}"/></entry></feed>',
        }
        job = crawled(tmp_path, url("/in/"), sitemap=True, depth=0)
    assert paths(job) == ["/in/", "/in/atom", "/in/gz", "/in/rss", "/in/text"]
    assert reasons(job) == {"/out": "scope", "/in/linked": "depth"}
    assert site.asked("/index.xml") == 1


@pytest.mark.parametrize(
    ("robots", "table", "code"), [("", "skipped", "no_sitemap"), ("Sitemap: /sitemap.xml", "failed", "http_error")]
)
def test_a_missing_sitemap_is_a_failure_only_if_it_was_named(tmp_path, robots, table, code):
    with Site({"/": page("Home"), "/robots.txt": robots}) as site:
        assert reasons(crawled(tmp_path, site.url(), sitemap=True), table) == {"/sitemap.xml": code}


@pytest.mark.parametrize("path", ["/maps/all.xml", "/maps/all.xml.gz"])
def test_a_sitemap_may_be_the_source(tmp_path, path):
    body = gzip.compress(urlset("/a").encode()) if path.endswith("gz") else urlset("/a")
    with Site({path: Answer(body, headers={"Content-Type": "application/octet-stream"}), "/a": page("A")}) as site:
        assert titles(crawled(tmp_path, site.url(path))) == ["A"]


@pytest.mark.parametrize("answer", [page("Home"), redirect("/")], ids=["a page", "a redirect to one"])
def test_a_page_that_comes_in_place_of_a_sitemap_is_no_row(tmp_path, answer):
    with Site({"/in/": page("In"), "/": page("Home"), "/sitemap.xml": answer}) as site:
        job = crawled(tmp_path, site.url("/in/"), sitemap=True)
    assert (paths(job), list(reasons(job).values())) == (["/in/"], ["no_sitemap"])


@pytest.mark.parametrize("ignore_robots", [False, True])
def test_sitemaps_can_be_added_on_resume(tmp_path, ignore_robots):
    with Site({"/": page("Home"), "/robots.txt": "Sitemap: /map", "/map": urlset("/a"), "/a": page("A")}) as site:
        job = crawled(tmp_path, site.url(), ignore_robots=ignore_robots)
        job.resume(sitemap=True).run()
    assert (paths(job), reasons(job, "failed"), site.asked("/")) == (["/", "/a"], {}, 1)


def test_a_sitemap_that_redirects_is_read(tmp_path):
    pages = {"/": page("Home", "/map"), "/sitemap.xml": redirect("/map"), "/a": page("A")}
    with Site({**pages, "/map": Answer(urlset("/a"), headers={"Content-Type": "text/xml"})}) as site:
        job = crawled(tmp_path, site.url(), sitemap=True, per_site=1)
    assert titles(job) == ["A", "Home"]


@pytest.fixture
def folder(tmp_path):
    files = {"outside.html": page("outside"), "site/logo.png": "", "site/sub/deep/c #1.html": page("c")}
    files |= {
        "site/index.html": page("index", "sub/b.htm", "../outside.html", "gone.html"),
        "site/sub/b.htm": page("b"),
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    return tmp_path / "site"


@pytest.mark.parametrize(
    ("source", "flags", "wanted"),
    [
        ("", {}, "b c index"),
        ("", {"depth": 0}, "index"),
        ("", {"depth": 1}, "b index"),
        ("", {"exclude": "*/deep/*"}, "b index"),
        ("index.html", {}, "b index"),
        ("index.html", {"scope": "host", "external": "follow"}, "b index"),
    ],
    ids=str,
)
def test_local_pages_stay_in_their_folder(tmp_path, folder, source, flags, wanted):
    assert titles(crawled(tmp_path / "job", folder / source, **flags)) == wanted.split()


def test_a_local_folder_goes_deeper_on_resume_and_checks_its_links(tmp_path, folder):
    job = crawled(tmp_path / "job", folder, depth=0)
    job.resume(depth=5, check_links=True).run()
    assert titles(job) == ["b", "c", "index"]
    assert [row["status"] for row in job.rows("links")] == [200, 200, "failed"]


@pytest.mark.parametrize("on_resume", [False, True])
def test_checked_links_get_a_status_and_are_not_read(tmp_path, on_resume):
    def no_head(request):
        return Answer(status=405) if request.method == "HEAD" else page("Shy", "/never")

    with Site({"/ok": page("OK", "/never"), "/shy": no_head, "/moved": redirect("/gone")}, "127.0.0.2") as other:
        links = [*map(other.url, ("/ok", "/shy", "/dead", "/moved")), "/a.pdf", "/print/1"]
        with Site({"/": page("Home", *links), "/a.pdf": b"%PDF-"}) as site:
            job = crawled(tmp_path, site.url(), exclude="*/print/*", check_links=not on_resume)
            job.resume(check_links=True).run()
    assert [(row["status"], row["error"]) for row in job.rows("links")] == [
        (200, None), (200, None), (404, "http_error"), (302, "http_error"), (200, None), ("unchecked", None)
    ]  # fmt: skip
    assert (paths(job), site.asked("/"), other.asked("/never")) == (["/"], 1, 0)


def test_the_rest_of_the_depth_also_bounds_the_way_out_of_a_local_folder(tmp_path):
    with Site({"/": page("One", "/two"), "/two": page("Two", "/three"), "/three": page("Three")}) as site:
        (tmp_path / "saved").mkdir()
        (tmp_path / "saved/a.html").write_text(page("Saved", site.url()))
        flags = {"depth": 2, "external": "follow", "external_depth": "rest", "allow_private": True}
        job = crawled(tmp_path / "job", tmp_path / "saved", **flags)
    assert [each.title for each in job.pages()] == ["Saved", "One", "Two"]


def test_a_check_that_is_told_to_ignore_other_sites_asks_none(tmp_path):
    with Site({}, "127.0.0.2") as other:
        home = page("Home", "/own.pdf", other.url("/page"), other.url("/a.pdf")) + f"<img src={other.url('/a.png')}>"
        with Site({"/": home + "<img src=/own.png>"}) as site:
            job = crawled(tmp_path / "job", site.url(), check_links=True, external="ignore")
    assert (reasons(job, "failed").keys(), other.log) == ({"/own.pdf", "/own.png"}, [])


@pytest.mark.parametrize("on_resume", [False, True])
def test_check_links_asks_for_the_files_in_a_list(tmp_path, on_resume):
    with Site({"/": page("Home"), "/a.pdf": b"%PDF-1.4"}) as site:
        (tmp_path / "list.txt").write_text("\n".join(map(site.url, ["/", "/a.pdf", "/gone.pdf"])))
        job = crawled(tmp_path / "job", lists=tmp_path / "list.txt", check_links=not on_resume)
        job.resume(check_links=True).run()
    errors = [row.get("error") for row in job.rows("inputs")]
    assert errors[1:] == ["file: a picture or other file, not a page (it answered 200)", "http_error: 404 Not Found"]


def test_a_list_of_files_is_marked_by_an_update(tmp_path):
    with Site({"/a.pdf": [b"%PDF-1.4 one", b"%PDF-1.4 two"]}) as site:
        job = downloaded(tmp_path, site.url("/a.pdf"))
        job.update().run()
    assert [row["change"] for row in job.rows("inputs")] == ["changed"]


def test_a_checked_source_opens_only_its_own_class_of_address(tmp_path):
    with Site({"http://shop.example/a.pdf": lambda _: redirect(site.url("/inner"))}) as site:
        crawled(tmp_path, "http://shop.example/a.pdf", check_links=True, proxy=site.url())
        asked = [request.path for request in site.log]
    assert "http://shop.example/a.pdf" in asked
    assert not [path for path in asked if path.endswith("/inner")]
