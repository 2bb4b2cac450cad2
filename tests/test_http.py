import asyncio
import gzip
import os
import socket
import ssl
import subprocess
import sys
import threading
import time
from contextlib import closing
from datetime import datetime
from functools import partial

import msgspec
import pytest
import trustme
from aiohttp.client_proto import ResponseHandler
from server import Answer, Site, redirect

from netrake.errors import UsageError
from netrake.fetch import names
from netrake.fetch.exchange import ANY_NETWORK, Connection, FetchFailed, Network, Request
from netrake.fetch.http import HttpFetcher
from netrake.fetch.mending import Mender
from netrake.fetch.proxies import Proxies, check_proxy

LOCAL = {"site.example": "127.0.0.1"}
CA = trustme.CA()
CHUNKED = {"Transfer-Encoding": "chunked", "Content-Length": None}  # for a body that holds its own framing


@pytest.fixture(autouse=True)
def no_proxy_variables(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


async def exchanges(requests, limit=1_000_000, cut=False, **settings):
    fetcher = HttpFetcher(Connection("netrake/test", resolve=LOCAL, **settings))
    results = []
    for request in requests:
        try:
            request = Request(request, Network.LOOPBACK) if isinstance(request, str) else request
            with closing(await fetcher.open(request)) as answer:
                results.append((answer.head, await answer.read(limit, cut) if limit else await answer.discard() or b""))
        except FetchFailed as failed:
            results.append(failed)
    await fetcher.close()
    return results


def fetch_all(*requests, **settings):
    return asyncio.run(exchanges(requests, **settings))


def fetch(request, **settings):
    return fetch_all(request, **settings)[0]


def served(answer, **settings):
    with Site({"/": answer}) as site:
        return fetch(site.url(), **settings)


def verdict(failed):
    return failed.problem.code, failed.problem.retryable, failed.connected


def closed_port():
    with Site({}) as site:
        return site.port


def tls(name="site.example", **options):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    CA.issue_cert(name, **options).configure_cert(context)
    return context


@pytest.fixture
def ca_file(tmp_path):
    CA.cert_pem.write_to_path(tmp_path / "ca.pem")
    return str(tmp_path / "ca.pem")


@pytest.mark.parametrize("path", ["/a%2Fb/%7e?q=%2f+x&&b", "/a?", "//a/../b;c", "/100%", "/a|b?c[]=^"])
def test_the_address_is_sent_as_written(path):
    with Site({path: "here"}) as site:
        assert fetch(site.url(path))[1] == b"here"


def test_our_headers_are_sent_and_the_users_win_in_any_case():
    with Site({"/": "x"}) as site:
        fetch_all(site.url(), Request(site.url(), 1, {"user-AGENT": "mine", "Cookie": 'a="b c"; d'}))
    first, second = (request.headers for request in site.log)
    assert (first["user-agent"], first["accept-encoding"]) == ("netrake/test", "gzip, br, zstd")
    assert first["accept"].startswith("text/html")
    assert (second["user-agent"], second["cookie"]) == ("mine", 'a="b c"; d')


@pytest.mark.parametrize("body", [None, b"a=1", b"x" * 3_000_000], ids=["none", "short", "long"])
def test_only_the_body_says_how_long_a_request_is(body):
    framing = {"content-length": "2", "Transfer-Encoding": "chunked"}
    with Site({"/": "x"}) as site:
        fetch_all(Request(site.url(), 1, framing, "POST", body=body), Request(site.url(), 1, framing))
    assert [(request.method, request.body) for request in site.log] == [("POST", body or b""), ("GET", b"")]
    assert [request.headers.get("content-length") for request in site.log] == [str(len(body or b"")), None]
    assert site.connections == 1


def test_a_header_with_a_line_break_is_never_sent():
    with Site({"/": "x"}) as site:
        failed = fetch(Request(site.url(), 1, {"X-A": "a\r\nX-B: b"}))
    assert (failed.problem.retryable, site.log) == (False, [])


def test_redirects_cookies_and_packing_are_left_to_the_caller():
    packed = gzip.compress(b"moved")
    answer = Answer(packed, 302, {"Location": "/b", "Set-Cookie": ["a=1", "b=2"], "Content-Encoding": "gzip"})
    with Site({"/": answer}) as site:
        (head, body), _ = fetch_all(site.url(), site.url())
    assert (head.status, head.reason, head.version, body) == (302, "Found", "HTTP/1.1", packed)
    assert head.cookies == ["a=1", "b=2"]
    assert "set-cookie" not in head.headers and b"a=1" not in head.raw
    assert [(request.path, "cookie" in request.headers) for request in site.log] == [("/", False)] * 2


def test_repeated_headers_are_joined():
    head, _ = served(Answer(headers={"Vary": ["a", "b"], "X-Robots-Tag": ["x: a", "b"], "Location": ["/1", "/2"]}))
    assert [head.headers[name] for name in ("vary", "x-robots-tag", "location")] == ["a, b", "x: a\nb", "/1"]


def test_bytes_that_are_not_utf8_give_text_that_can_be_stored():
    raw = b"HTTP/1.1 302 Trouv\xe9\r\nLocation: /caf\xe9?a=%20\r\nServer: \xe9\r\nContent-Length: 0\r\n\r\n"
    head, _ = served(Answer(raw=raw))
    assert (head.headers["location"], head.headers["server"], head.raw) == ("/caf%E9?a=%20", "é", raw)
    msgspec.json.encode(head)
    assert served(redirect("/café"))[0].headers["location"] == "/café"


def test_long_and_many_headers_are_read():
    head, _ = served(Answer(headers={"Link": "x" * 65_536} | {f"X-{n}": n for n in range(500)}))
    assert (len(head.headers["link"]), head.headers["x-499"]) == (65_536, "499")


@pytest.mark.parametrize(
    "raw",
    [
        b"HTTP/1.0 200 OK\r\n\r\nbody",
        b"HTTP/1.1 200\nContent-Length: 4\n\nbody",
        b"HTTP/1.1 103 Early Hints\r\n\r\nHTTP/1.1 200 OK\r\nContent-Length: 4\r\n\r\nbody",
        b"HTTP/1.1 200 OK\r\nContent-Type: a\r\nContent-Type: b\r\nX: a\r\n b\r\n\r\nbody",
    ],
)
def test_old_and_sloppy_answers_are_read(raw):
    head, body = served(Answer(raw=raw))
    assert (head.status, body) == (200, b"body")


OK, FOUR, IN_CHUNKS = b"HTTP/1.1 200 OK\r\n", b"Content-Length: 4\r\n", b"Transfer-Encoding: chunked\r\n"
BODY, CHUNKS = b"\r\nbody", b"\r\n4\r\nbody\r\n0\r\n\r\n"
AS_BROWSERS_READ_THEM = [
    OK + FOUR + FOUR + BODY,
    OK + b"content-length: 4, 4\r\n" + BODY,
    OK + b"Content-Length: 9\r\n" + IN_CHUNKS + CHUNKS,
    OK + IN_CHUNKS + FOUR + CHUNKS,
    OK + b"Transfer-Encoding: identity\r\n" + FOUR + BODY,
    OK + b"Content-Length : 4\r\n" + BODY + b" and more",
    OK + b"Content-Length : 4\r\n" + FOUR + BODY,
    OK + OK + b"Cache Control: no\r\nWarning from a script\r\n: x\r\nX: a\r\r\n" + FOUR + BODY,
    OK + FOUR + BODY + b"\n<!-- cached -->",
    OK + IN_CHUNKS + CHUNKS + b"more",
    b"http/1.0  200\nContent-Length: 4\nX: a\n b\n\nbody",
    b"HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n" + OK + FOUR + FOUR + BODY,
]


@pytest.mark.parametrize("raw", AS_BROWSERS_READ_THEM)
@pytest.mark.parametrize("piece", [1, 7, 1000])
def test_what_browsers_accept_is_read_however_it_arrives(raw, piece):
    async def read():
        protocol = ResponseHandler(asyncio.get_running_loop())
        Mender(protocol, partial(protocol.set_response_params, read_until_eof=True))
        for start in range(0, len(raw), piece):
            protocol.data_received(raw[start : start + piece])
        while (answer := await protocol.read())[0].code != 200:
            pass
        return answer[1].read_nowait(), answer[1].is_eof()

    assert asyncio.run(read()) == (b"body", True)


def test_a_mended_answer_keeps_its_headers_and_is_the_last_on_its_connection():
    body = os.urandom(3_000_000)
    twice = Answer(body, headers={"Content-Length": [len(body)] * 2, "Set-Cookie": "a=1", "ETag": ['"x"'] * 2})
    with Site({"/": twice, "/next": "next"}) as site:
        (head, got), (_, following) = fetch_all(site.url(), site.url("/next"), limit=len(body))
    assert (got == body, following, site.connections) == (True, b"next", 2)
    assert (head.cookies, head.headers["etag"], head.headers["content-length"]) == (["a=1"], '"x"', "3000000")


def test_a_space_before_the_colon_hides_no_header():
    head, _ = served(Answer(headers={"Location ": "/a", "Set-Cookie ": "a=1"}))
    assert (head.headers["location"], head.cookies, b"a=1" in head.raw) == ("/a", ["a=1"], False)


@pytest.mark.parametrize("chunked", [False, True])
def test_a_body_past_the_limit_is_refused_or_cut(chunked):
    body = os.urandom(600_000)
    answer = Answer(body, chunked=chunked)
    failed = served(answer, limit=599_999)
    assert verdict(failed) == ("too_large", False, True) and "599,999" in str(failed)
    assert served(answer, limit=600_000)[1] == body
    assert served(answer, limit=1000, cut=True)[1] == body[:1000]


def test_a_declared_length_past_the_limit_is_refused_without_waiting():
    assert served(Answer("x" * 2000, cut_after=0, hang=True), limit=1000).problem.code == "too_large"


def test_the_length_in_an_answer_to_head_is_no_body():
    with Site({"/": "x" * 2000}) as site:
        head, body = fetch(Request(site.url(), 1, method="HEAD"), limit=10)
    assert (head.headers["content-length"], body) == ("2000", b"")


@pytest.mark.parametrize(
    ("answer", "connections"),
    [(Answer("abc"), 1), (Answer("abc", drip=0.001), 1), (Answer("abc", drip=9), 2), (Answer(bytes(9_000_000)), 2)],
)
def test_an_unwanted_body_keeps_its_connection_only_if_it_is_small_and_prompt(answer, connections):
    with Site({"/": answer}) as site:
        assert [body for _, body in fetch_all(site.url(), site.url(), limit=0)] == [b"", b""]
    assert site.connections == connections


def test_without_keep_alive_the_connection_is_used_one_last_time():
    with Site({"/": Answer("x", headers={"Connection": None})}) as site:
        results = fetch_all(site.url(), Request(site.url(), 1, keep_alive=False), site.url())
    assert [body for _, body in results] == [b"x"] * 3
    assert ([request.headers.get("connection") for request in site.log], site.connections) == ([None, "close", None], 2)


@pytest.mark.parametrize(
    ("answer", "code", "retryable"),
    [
        (Answer(drop=True), "connection_failed", True),
        (Answer("x" * 100, cut_after=10), "cut_off", True),
        (Answer("x" * 100, chunked=True, cut_after=50), "cut_off", True),
        # aiohttp does not tell a waiting reader about a broken chunk.
        (Answer("1\r\na\r\nzz\r\n", 200, CHUNKED, drip=0.02, piece=6, hang=True, cut_after=10), "timeout", True),
        (Answer(raw=b"SSH-2.0-\xff\xfe\r\n\r\n"), "bad_answer", False),
        (Answer(headers={"Content-Length": "many"}), "bad_answer", False),
        (Answer(headers={"Content-Length ": "many", "Content-Length": None}), "bad_answer", False),
        (Answer("abc", headers={"Content-Length": [3, 2]}), "bad_answer", False),
        (Answer("abc", headers={"Content-Length": "3, 2"}), "bad_answer", False),
        (Answer("abc", headers={"Content-Length": [3, 3]}, cut_after=2), "cut_off", True),
        (Answer(raw=b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\nzz\r\n"), "bad_answer", False),
        (Answer(headers={"Link": "x" * 200_000}), "bad_answer", False),
        (Answer(hang=True), "timeout", True),
        (Answer("x" * 1000, drip=0.02), "timeout", True),
        (Answer("x" * 900_000, cut_after=800_000, hang=True), "timeout", True),
    ],
)
def test_a_broken_answer_fails_with_its_cause_after_one_request(answer, code, retryable):
    with Site({"/": answer}) as site:
        began = time.monotonic()
        failed = fetch(site.url(), timeout=0.3 if code == "timeout" else 20)
    assert verdict(failed) == (code, retryable, True)
    assert len(str(failed).encode()) < 150 and site.asked("/") == 1 and time.monotonic() - began < 10


def test_a_chunk_that_breaks_while_nobody_reads_cuts_the_answer_off():
    async def read_late(url):
        fetcher = HttpFetcher(Connection("netrake/test"))
        with (
            closing(await fetcher.open(Request(url, Network.LOOPBACK))) as answer,
            pytest.raises(FetchFailed) as failed,
        ):
            await asyncio.sleep(0.2)
            await answer.read(100)
        await fetcher.close()
        return failed.value

    with Site({"/": Answer("1\r\na\r\nzz\r\n", 200, CHUNKED, drip=0.02, piece=6)}) as site:
        assert verdict(asyncio.run(read_late(site.url()))) == ("cut_off", True, True)


def test_an_answer_that_nobody_asked_for_is_not_taken_for_the_next():
    stray = "HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\nstray"
    twice = Answer("x" * 101 + stray, headers={"Content-Length": 101}, drip=0.02, piece=100)
    with Site({"/": twice, "/a": "a", "/b": "b"}) as site:
        results = fetch_all(site.url(), site.url("/a"), site.url("/b"))
    assert [body for _, body in results] == [b"x" * 101, b"a", b"b"]


def test_a_large_page_on_a_slow_line_outlasts_the_timeout():
    assert len(served(Answer("x" * 100_000, drip=0.05, piece=5000), timeout=0.6)[1]) == 100_000


def test_a_closed_port_is_a_failed_connection():
    failed = fetch(f"http://127.0.0.1:{closed_port()}/")
    assert verdict(failed) == ("connection_failed", True, False) and "refused" in str(failed)


def test_a_port_that_does_not_speak_tls_counts_as_not_connected():
    with Site({}) as site:
        failed = fetch(f"https://127.0.0.1:{site.port}/")
    assert verdict(failed) == ("connection_failed", True, False) and "TLS" in str(failed)


@pytest.mark.parametrize(
    ("options", "trusted", "cause"),
    [
        ({}, False, "unknown issuer"),
        ({"name": "other.example"}, True, "wrong name"),
        ({"not_before": datetime(2001, 1, 1), "not_after": datetime(2002, 1, 1)}, True, "expired"),
    ],
)
def test_a_bad_certificate_is_named_with_the_ways_out(options, trusted, cause, ca_file):
    with Site({"/": "secret"}, tls=tls(**options)) as site:
        url = f"https://site.example:{site.port}/"
        failed = fetch(url, ca_file=ca_file if trusted else None)
        assert fetch(url, insecure=True)[1] == b"secret"
    assert verdict(failed) == ("certificate", False, True)
    assert all(words in str(failed) for words in (cause, "--ca-file", "--insecure"))


def test_a_named_issuer_is_trusted_and_a_missing_file_is_a_usage_error(ca_file):
    with Site({"/": "secret"}, tls=tls()) as site:
        assert fetch(f"https://site.example:{site.port}/", ca_file=ca_file)[1] == b"secret"
    with pytest.raises(UsageError, match="--ca-file"):
        HttpFetcher(Connection("netrake", ca_file=ca_file + ".gone"))


@pytest.mark.parametrize("host", ["127.0.0.1", "site.example", "localhost"])
@pytest.mark.parametrize("opens", [0, Network.PRIVATE | Network.LINK_LOCAL])
def test_a_closed_network_is_never_connected_to(host, opens):
    with Site({"/": "x"}) as site:
        failed = fetch(Request(f"http://{host}:{site.port}/", opens))
    assert verdict(failed) == ("refused_address", False, False) and "loopback" in str(failed)
    assert site.connections == 0


def test_an_open_connection_is_not_reused_under_a_narrower_permission():
    with Site({"/": "x"}) as site:
        first, again, narrow = fetch_all(*(Request(site.url(), opens) for opens in (ANY_NETWORK, ANY_NETWORK, 0)))
    assert first[0].network == again[0].network == Network.LOOPBACK
    assert (narrow.problem.code, site.asked("/")) == ("refused_address", 2)


def system_names(monkeypatch, answer):
    """Puts `answer(name)`, a list of IP addresses, in the place of the system's look-up."""
    real = socket.getaddrinfo

    def look_up(name, *args, **kwargs):
        return real(name, *args, **kwargs) if name == "127.0.0.1" else [(0, 0, 0, "", (ip, 0)) for ip in answer(name)]

    monkeypatch.setattr(socket, "getaddrinfo", look_up)


def test_a_name_with_several_closed_addresses_is_refused(monkeypatch):
    system_names(monkeypatch, lambda name: ["::1", "127.0.0.1"])
    with Site({}) as site:
        assert fetch(Request(f"http://two.example:{site.port}/")).problem.code == "refused_address"


@pytest.mark.parametrize(
    ("error", "retryable"),
    [
        (socket.gaierror(socket.EAI_NONAME, ""), False),
        (socket.gaierror(socket.EAI_AGAIN, ""), True),
        (UnicodeError(), False),
    ],
)
def test_only_a_passing_failure_of_a_look_up_is_worth_a_retry(monkeypatch, error, retryable):
    def fail(name):
        raise error

    system_names(monkeypatch, fail)
    assert verdict(fetch("http://gone.example/")) == ("name_not_found", retryable, False)


def test_names_are_remembered_across_permissions_up_to_a_bound(monkeypatch):
    asked = []
    system_names(monkeypatch, lambda name: asked.append(name) or ["127.0.0.1"])
    monkeypatch.setattr(names, "KEPT_NAMES", 2)
    with Site({"/": "x"}) as site:
        fetch_all(
            *(
                Request(f"http://{n}.example:{site.port}/", 1 + 2 * (i % 2), keep_alive=False)
                for i, n in enumerate("aabca")
            )
        )
    assert [name[0] for name in asked] == list("abca")


def test_hanging_look_ups_hold_up_no_other_site(monkeypatch):
    release, asked = threading.Event(), []

    def answer(name):
        asked.append(name)
        return ["127.0.0.1"] if name == "ok.example" or release.wait() else []

    system_names(monkeypatch, answer)

    async def run(port):
        fetcher = HttpFetcher(Connection("netrake", timeout=60))
        hung = [asyncio.create_task(fetcher.open(Request(f"http://h{n}.example:{port}/", 1))) for n in range(50)]
        while len(asked) < 50 and not any(task.done() for task in hung):
            await asyncio.sleep(0.01)
        answer = await fetcher.open(Request(f"http://ok.example:{port}/", 1))
        results = await answer.read(9), sum(task.cancel() for task in hung)
        await fetcher.close()
        return results

    with Site({"/": "x"}) as site:
        assert asyncio.run(run(site.port)) == (b"x", 50)
        assert verdict(fetch(f"http://h0.example:{site.port}/", timeout=0.2)) == ("timeout", True, False)
    release.set()


def test_a_hanging_look_up_does_not_delay_the_exit():
    program = """
import asyncio, socket, time
from netrake.fetch.names import Names
socket.getaddrinfo = lambda *args, **kwargs: time.sleep(100)
async def main():
    await asyncio.wait([asyncio.create_task(Names({}).resolve("slow.example"))], timeout=0.05)
asyncio.run(main())
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=30)
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_proxy_gets_the_whole_address_and_its_credentials():
    with Site(lambda request: "via") as proxy:
        address = f"http://ann:p%40ss@127.0.0.1:{proxy.port}"
        public, named = fetch_all(
            Request("http://site.example/a%2F?"), Request("http://site.example/", 7), proxy=address
        )
    assert (public[1], named[0].network) == (b"via", 0)
    assert proxy.log[0].path == "http://site.example/a%2F?"
    assert [request.headers["proxy-authorization"] for request in proxy.log] == ["Basic YW5uOnBAc3M="] * 2
    assert proxy.connections == 1


def test_behind_a_proxy_the_name_is_guarded():
    with Site(lambda request: "via") as proxy:
        url = f"http://localhost:{proxy.port}/"
        closed, opened = fetch_all(Request(url), Request(url, ANY_NETWORK), proxy=proxy.url())
    assert (closed.problem.code, opened[0].network, len(proxy.log)) == ("refused_address", Network.LOOPBACK, 1)


def test_a_tunnel_keeps_the_proxys_credentials_from_the_site(ca_file):
    greetings = []

    async def pipe(reader, writer):
        try:
            while data := await reader.read(65_536):
                writer.write(data)
        finally:
            writer.close()

    async def tunnel(reader, writer):
        greetings.append(await reader.readuntil(b"\r\n\r\n"))
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", site.port)
        writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        await asyncio.gather(pipe(reader, far_writer), pipe(far_reader, writer), return_exceptions=True)

    async def run():
        async with await asyncio.start_server(tunnel, "127.0.0.1", 0) as server:
            address = f"ann:p%40ss@127.0.0.1:{server.sockets[0].getsockname()[1]}"
            return await exchanges([Request("https://site.example/")], proxy=address, ca_file=ca_file)

    with Site({"/": "secret"}, tls=tls()) as site:
        assert asyncio.run(run())[0][1] == b"secret"
    assert greetings[0].startswith(b"CONNECT site.example:443 ") and b"Basic YW5uOnBAc3M=" in greetings[0]
    assert not any("authorization" in name for name in site.log[0].headers)


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_proxy_that_refuses_or_is_gone_is_named_without_its_password(scheme):
    with Site(lambda request: Answer(status=407)) as proxy:
        for port in (proxy.port, closed_port()):
            failed = fetch(f"{scheme}://site.example/", proxy=f"http://ann:hunter2@127.0.0.1:{port}")
            assert verdict(failed) == ("proxy_failed", True, False)
            assert f"127.0.0.1:{port}" in str(failed) and "hunter2" not in str(failed)


def test_the_variables_choose_a_proxy_unless_one_is_given(monkeypatch):
    monkeypatch.setenv("http_proxy", "localhost:1")
    monkeypatch.setenv("ALL_PROXY", "http://localhost:2")
    monkeypatch.setenv("no_proxy", ".inside.example, ::1")
    proxies = Proxies(None)
    assert [proxies.choose(scheme, "a.example").url[-1] for scheme in ("http", "https")] == ["1", "2"]
    assert proxies.choose("http", "a.inside.example:81") is proxies.choose("http", "[::1]:81") is None
    assert Proxies("localhost:3").choose("http", "a.inside.example").url == "http://localhost:3"


@pytest.mark.parametrize(
    "address", ["socks5://a:hunter2@h:1", "http://a:hunter2@", "ftp://h", "http://a:1/hunter2@h", "h:x"]
)
def test_an_unusable_proxy_is_a_usage_error_that_hides_the_password(monkeypatch, address):
    with pytest.raises(UsageError, match="--proxy") as raised:
        check_proxy(address)
    assert "hunter2" not in str(raised.value)
    monkeypatch.setenv("https_proxy", address)
    with pytest.raises(UsageError, match="https_proxy"):
        check_proxy(None)
