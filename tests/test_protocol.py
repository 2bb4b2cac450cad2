"""What an answer means by RFC 9110, as a job sees it."""

import asyncio
import gzip

import pytest
import trustme
from helpers import crawled, downloaded, path_of, paths, reasons, saved
from media import served, showing
from server import Answer, Site, page, redirect
from tunnel import secure_proxy, tls_for

from netrake.fetch.exchange import Connection, conditions, head_of, validators_of
from netrake.fetch.heads import retry_after

BODY = page("Whole")
NOON, BEFORE, AFTER = (f"Mon, 01 Jun 2020 {time} GMT" for time in ("12:00:00", "11:59:59", "12:00:01"))


def head(**fields):
    return head_of(b"HTTP/1.1 200 OK", [(name.replace("_", "-").encode(), fields[name].encode()) for name in fields])


def crawl_of(tmp_path, pages, **more):
    with Site({"/": page("Home", *pages), **pages, **more}) as site:
        return crawled(tmp_path / "job", site.url(), retries=0, browser="no")


def test_an_answer_with_nothing_or_only_a_part_is_no_page(tmp_path):
    empty = {
        "/nothing": "",
        "/space": "\ufeff \r\n",
        "/untyped": Answer(headers={"Content-Type": None}),
        "/packed": Answer(gzip.compress(b"\n"), headers={"Content-Encoding": "gzip"}),
        "/202": Answer(status=202),
        "/204": Answer(status=204, headers={"Content-Type": "text/plain"}),
        "/205": Answer(status=205),
    }
    others = {
        "/101": Answer(raw=b"HTTP/1.1 101 Switching\r\nUpgrade: x\r\nConnection: upgrade\r\n\r\n"),
        "/part": Answer(BODY[:60], 206, {"Content-Range": f"bytes 0-59/{len(BODY)}"}),
        "/whole": Answer(BODY, 206, {"Content-Range": f"bytes 0-{len(BODY) - 1}/{len(BODY)}"}),
        "/hinted": Answer(raw=b"HTTP/1.1 103 Early Hints\r\n\r\nHTTP/1.1 200 OK\r\n\r\n" + BODY.encode()),
        "/two-types": Answer(BODY, headers={"Content-Type": ["text/plain", 'text/html; name=", a/b"']}),
    }
    job = crawl_of(tmp_path, empty | others, **{"/robots.txt": Answer(status=204)})
    assert reasons(job, "failed") == dict.fromkeys(empty, "empty") | {"/101": "bad_answer", "/part": "cut_off"}
    assert paths(job) == ["/", "/hinted", "/two-types", "/whole"]


def test_a_download_saves_nothing_for_no_content(tmp_path):
    empty = {"/a.pdf": Answer(status=204), "/page": Answer(headers={"Content-Type": None})}
    with Site({"/": showing(links=list(empty)), **empty}) as site:
        job = downloaded(tmp_path / "job", site.url(), types=["documents"])
    assert (reasons(job, "failed"), saved(job)) == (dict.fromkeys(empty, "empty"), {})


def test_a_page_that_comes_empty_in_an_update_keeps_its_row(tmp_path):
    with Site({"/": page("Home", "/a"), "/a": [page("A"), ""]}) as site:
        job = crawled(tmp_path / "job", site.url())
        job.update().run()
    assert {row["title"]: row["change"] for row in job.rows()} == {"Home": "same", "A": None}


def test_a_redirect_keeps_a_route_and_a_refresh_header_leads_on(tmp_path):
    pages = {
        "/place": redirect("/1#top"),
        "/route": redirect("/hop#/a b"),
        "/dropped": redirect("/hop2#/a"),
        "/refresh": Answer(headers={"Refresh": "3; url=/4?a&copy"}),
    }
    more = {"/hop": redirect("/2"), "/hop2": redirect("/3#")} | {path: page(path) for path in ("/1", "/2", "/3")}
    job = crawl_of(tmp_path, pages, **more, **{"/4?a&copy": BODY})
    landed = {path_of(row["url"]): path_of(row["landed"]) for row in job.rows()}
    assert landed == {"/": "/", "/place": "/1", "/route": "/2#/a%20b", "/dropped": "/3", "/refresh": "/4?a&copy"}


@pytest.mark.parametrize(
    ("modified", "date", "is_sent"),
    [
        (BEFORE, NOON, True),
        (BEFORE, "", True),
        (NOON, NOON, False),
        ("Monday, 01-Jun-20 12:00:00 GMT", NOON, False),
        (AFTER, NOON, False),
        ("0", "", False),
    ],
)
def test_a_date_that_could_hide_a_change_is_no_condition(modified, date, is_sent):
    sent = conditions(validators_of(head(etag='W/"1"', last_modified=modified, date=date)))
    assert sent == {"If-None-Match": 'W/"1"'} | ({"If-Modified-Since": modified} if is_sent else {})


@pytest.mark.parametrize(
    ("value", "seconds"), [("7, 7", 7), ("9" * 400, 1e9), ("Mon Jun  1 12:00:01 2020", 1), (BEFORE, 0), ("-1", None)]
)
def test_retry_after_in_each_of_its_forms(value, seconds):
    assert retry_after(head(retry_after=value, date=NOON), 0) == seconds


EMBEDDING = """<title>Home</title><link rel="Shortcut Icon" href=/i.ico><link rel=stylesheet href=/s.css>
    <link rel=preconnect href=/no><script src=/gone.js></script><style>p { background: url(/b.png) }</style>
    <a href=/a>A</a><img src=/avatar alt=Ann srcset="/big.png 2x" data-lazy=true><img src="data:,"><img src="">
    <video poster=/p.jpg><source src=/v.mp4></video><p style="background: url('/b.png')">"""


def test_a_check_of_links_covers_what_pages_embed(tmp_path):
    there = dict.fromkeys(("/i.ico", "/s.css", "/avatar", "/b.png", "/p.jpg"), served(b"x", "image/png"))
    pages = {"/": EMBEDDING, "/a": page("A") + "<img src=/b.png>", "/v.mp4": [Answer(status=404)] * 2 + [b""]}
    with Site(pages | there) as site:
        assert paths(crawled(tmp_path / "plain", site.url(), browser="no"), "links") == ["/a"]
        job = crawled(tmp_path / "job", site.url(), check_links=True, browser="no")
        rows = {
            path_of(row["url"]): (row["rel"], row["status"]) for row in job.rows("links") if row["page"] == site.url()
        }
        assert (site.asked("/b.png"), paths(job), next(job.rows())["links"]) == (1, ["/", "/a"], 1)
        job.update().run()
    assert {path for path, (_, status) in rows.items() if status != 200} == {"/gone.js", "/big.png", "/v.mp4"}
    assert (len(rows), rows["/avatar"][0], rows["/s.css"][0]) == (9, "embedded:img", "embedded:link")
    assert (paths(job, "failed"), reasons(job)["/v.mp4"]) == (["/big.png", "/gone.js"], "checked")


@pytest.mark.parametrize("is_secure", [False, True])
def test_an_https_proxy_carries_a_crawl_once_it_is_trusted(tmp_path, is_secure):
    (issuer := trustme.CA()).cert_pem.write_to_path(tmp_path / "ca.pem")
    site = Site(lambda asked: page("Home", "/a"), tls=tls_for(issuer, "site.example") if is_secure else None)
    with site, secure_proxy(tls_for(issuer, "127.0.0.1")) as (port, heads):
        url, proxy = site.url().replace("127.0.0.1", "site.example"), f"https://ann:pw@127.0.0.1:{port}"
        assert reasons(crawled(tmp_path / "refused", url, proxy=proxy), "failed") == {"/": "certificate"}
        assert paths(crawled(tmp_path / "job", url, proxy=proxy, ca_file=tmp_path / "ca.pem")) == ["/", "/a"]
    assert heads and all(head.startswith("CONNECT") == is_secure and "Basic YW5uOnB3" in head for head in heads)


@pytest.mark.parametrize("trust", ["ca_file", "insecure", None])
def test_a_websocket_passes_an_https_proxy_on_the_same_trust(tmp_path, trust):
    gate_module = pytest.importorskip("netrake.fetch.browser.gate", exc_type=ImportError)
    (issuer := trustme.CA()).cert_pem.write_to_path(tmp_path / "ca.pem")

    async def reply(connection, target):
        gate = gate_module.Gate(connection)
        port = int((await gate.start())["server"].rpartition(":")[2])
        gate.expect(f"ws://{target}/", 0)
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        writer.write(f"CONNECT {target} HTTP/1.1\r\n\r\n".encode())
        line = await reader.readline()
        writer.close()
        await gate.close()
        return line

    with Site({}) as site, secure_proxy(tls_for(issuer, "127.0.0.1")) as (port, _):
        ca_file = str(tmp_path / "ca.pem") if trust == "ca_file" else None
        connection = Connection("netrake", 5, f"https://127.0.0.1:{port}", trust == "insecure", ca_file)
        assert asyncio.run(reply(connection, f"site.example:{site.port}")) == (b"HTTP/1.1 200 OK\r\n" if trust else b"")


@pytest.mark.parametrize("at_first", [True, False])
def test_what_a_page_embeds_is_checked_also_on_resume_and_is_never_a_page(tmp_path, at_first):
    with Site({"/": page("Home") + "<img src=/avatar><img src=/gone.png>", "/avatar": page("App", "/on")}) as site:
        job = crawled(tmp_path / "job", site.url(), check_links=at_first)
        job.resume(check_links=True).run()
    assert (paths(job), paths(job, "failed"), paths(job, "links")) == (["/"], ["/gone.png"], ["/avatar", "/gone.png"])
