"""The MCP tools that read pages, and the server around them."""

import json
import ssl
import subprocess
import time
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
import trustme
from helpers import command, refusal, running, wait_for
from mcp_client import codes, gaps, in_process, launched
from server import Answer, Site, page, redirect

from netrake.engine import coordinator
from netrake.fetch import http

KEYS = {"ok", "url", "landed", "fetch", "canonical", "summary", "sources", "types", "links"}
ITEMS = "".join(f'<li><a href="/p/{n}">Rake number {n}</a> <span class="price">${n}.50</span></li>' for n in range(6))
LISTING = page("Rakes").replace("</body>", f"<ul>{ITEMS}</ul></body>")


def product(name, description="A rake"):
    item = {"@context": "https://schema.org", "@type": "Product", "name": name, "description": description}
    return page(name, "/more").replace("</head>", f'<script type="application/ld+json">{json.dumps(item)}</script>')


@pytest.fixture
def sites():
    """Makes sites, each on a loopback address of its own."""
    with ExitStack() as stack:
        hosts = (f"127.0.0.{number}" for number in range(1, 200))
        yield lambda pages: stack.enter_context(Site(pages, next(hosts)))


@pytest.fixture
def call(tmp_path):
    with in_process(tmp_path) as call:
        yield call


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_real_server_lists_reads_reports_and_cancels(sites, tmp_path, mode):
    slow, quick = sites({"/": Answer(product("Slow"), delay=0.5)}), sites({"/": product("Quick")})
    missing, stuck = sites({}), sites({"/robots.txt": [Answer(hang=True), None], "/after": page("After")})
    reports = []

    async def progress(done, total, message):
        reports.append((done, total))

    with launched("--allow-private", "--jobs", tmp_path, mode=mode) as call:
        tool = call.portal.call(call.client.list_tools).tools[0]
        assert (tool.name, tool.annotations.read_only_hint) == ("extract_many", True)
        assert [*tool.input_schema["properties"]] == ["urls", "records", "induce", "respect_tdm"]
        assert {*tool.output_schema["properties"]} == {"ok", "error", "pages", "stopped", "pages_left_out"}
        assert (tool.input_schema["required"], tool.output_schema["required"]) == (["urls"], ["ok"])

        abandoned = call.begin("extract_many", urls=[stuck.url("/never")])
        wait_for(lambda: stuck.log)
        abandoned.cancel()
        after = call.begin("extract_many", urls=[stuck.url("/after")])
        urls = [slow.url(), missing.url(), quick.url(), slow.url("/#again"), "ftp://127.0.0.1/", slow.url()]
        answer = call("extract_many", urls=urls, progress=progress)
        assert codes(after.result(timeout=20)) == [True]  # so the cancelled call let go of the site

    assert (answer.keys(), answer["ok"], answer["stopped"]) == ({"ok", "pages", "stopped"}, True, "done")
    assert codes(answer) == [True, "http_error", True, "bad_address"]
    assert [each["url"] for each in answer["pages"]] == [*urls[:3], urls[4]]
    assert [each.keys() for each in answer["pages"][:2]] == [KEYS, {"ok", "url", "error"}]
    assert answer["pages"][0]["summary"]["title"]["value"] == "Slow"
    assert (slow.asked("/"), slow.asked("/more"), stuck.asked("/never")) == (1, 0, 0)
    assert len(reports) > 1 and reports == sorted(set(reports)) and reports[-1] == (3, 3)


def test_each_switch_and_each_manner_shows_in_the_pages(sites, call):
    shop, listing = sites({"/": product("Rake")}), sites({"/": LISTING})
    flaky = sites({"/": [Answer(status=500), page("At last")]})
    closed = sites({"/robots.txt": "User-agent: *\nDisallow: /", "/": page("Closed")})
    reserved = sites({"/.well-known/tdmrep.json": '[{"location": "/", "tdm-reservation": 1}]', "/": page("Mine")})
    urls = [each.url() for each in (shop, listing, flaky, closed, reserved)]
    answer = call("extract_many", urls=urls, records=True, induce=True, respect_tdm=True)
    assert codes(answer) == [True, True, True, "refused_by_robots", "tdm_reserved"]
    declared, induced, retried = answer["pages"][:3]
    assert declared.keys() == KEYS | {"records"} and declared["records"][0]["type"] == "Product"
    assert {field["source"] for row in induced["records"] for field in row["fields"].values()} == {"induced"}
    assert retried["retries"] == 1 and not closed.asked("/")

    again = call("extract_many", urls=urls[3:], respect_tdm=True)
    assert (again["ok"], again["error"]) == (False, again["pages"][0]["error"])
    assert codes(again) == ["refused_by_robots", "tdm_reserved"]
    assert (closed.asked("/robots.txt"), reserved.asked("/.well-known/tdmrep.json")) == (1, 1)


def test_the_pace_holds_over_calls_at_once_later_calls_and_jobs(sites, call):
    plain = sites(lambda asked: page("Page", *map(str, range(50))))
    strict = sites(lambda asked: "User-agent: *\nCrawl-delay: 1.5" if asked.path == "/robots.txt" else page("Page"))
    call("start_job", urls=[plain.url()])
    for begun in [call.begin("extract_many", urls=[plain.url(path), strict.url(path)]) for path in ("/a", "/b")]:
        assert codes(begun.result()) == [True, True]
    assert call("read_page", url=strict.url("/c"))["ok"]
    assert min(gaps(plain)) >= 0.99 and min(gaps(strict)) >= 1.49
    assert (plain.asked("/robots.txt"), strict.asked("/robots.txt")) == (1, 1)
    assert {"/a", "/b"} <= {asked.path for asked in plain.log[:5]}  # the job did not keep them waiting


def test_after_a_minute_the_answer_has_the_pages_read_so_far(sites, call, monkeypatch):
    clock = SimpleNamespace(**vars(time), ahead=0)
    clock.monotonic = lambda: time.monotonic() + clock.ahead
    monkeypatch.setattr(coordinator, "time", clock)

    def at(seconds, answer):
        def jump(_):
            clock.ahead = seconds - (time.monotonic() - started)
            return answer

        return jump

    stuck = sites({"/robots.txt": Answer(hang=True)})
    site = sites({"/a": at(55, page("A")), "/b": page("B"), "/c": at(61, Answer(hang=True))})
    started = time.monotonic()
    answer = call("extract_many", urls=[stuck.url(), *map(site.url, ("/a", "/b", "/c", "/d"))])
    assert (answer["ok"], answer["stopped"]) == (True, "time_budget")
    assert [each["url"] for each in answer["pages"]] == [site.url("/a"), site.url("/b")]

    silent, started = sites({"/robots.txt": at(200, Answer(hang=True))}), time.monotonic()
    answer = call("extract_many", urls=[silent.url()])
    assert (answer["ok"], answer["pages"], answer["error"]["code"]) == (False, [], "timeout")


def test_heavy_and_odd_pages_do_not_push_out_the_others(sites, call):
    types = json.dumps([{"@type": f"Kind{number}" * 9, "name": "x"} for number in range(3000)])
    odd = f'<link rel="canonical" href="/{"c" * 90_000}"><script type="application/ld+json">{types}</script>'
    bodies = [odd, product("Big", "é" * 20_000), product("Small")]
    answer = call("extract_many", urls=[*(sites({"/": body}).url() for body in bodies), "x" * 90_000], records=True)
    assert codes(answer) == [True, True, True, "bad_address"]
    assert answer["pages"][0]["records_left_out"] > 0 and answer["pages"][0]["summary_left_out"] == ["url"]
    assert answer["pages"][2]["summary"]["title"]["value"] == "Small"


def test_what_json_libraries_dislike_in_a_page_still_reaches_the_client(sites, tmp_path):
    values = ["1e999", "NaN", "9" * 40, '"\\ud800"', '{"part": ' * 400 + "1" + "}" * 400, "[" * 300 + "1" + "]" * 300]
    script = '<script type="application/ld+json">{"@type": "Product", "name": "Odd", "size": %s}</script>'
    urls = [sites({"/": script % value}).url() for value in values]
    with launched("--allow-private", "--jobs", tmp_path) as call:
        assert codes(call("extract_many", urls=urls, records=True)) == [True] * len(values)


def test_nothing_private_or_local_is_read_unless_the_operator_allows_it(sites, tmp_path):
    (saved := tmp_path / "saved.html").write_text(page("Secret"))
    site = sites({"/": page("Home")})
    named = [f"http://{name}:{site.port}/" for name in ("localhost", "127.1", "shop.example")]
    local = [str(saved), saved.as_uri(), tmp_path.as_uri() + "/"]
    with in_process(tmp_path, allow_private=False, resolve="shop.example=127.0.0.1") as call:
        assert codes(call("extract_many", urls=named + local)) == ["refused_address"] * 3 + ["bad_address"] * 3
        assert call("read_page", url=site.url())["error"]["code"] == "refused_address"
        job = call("start_job", urls=[site.url()], kind="download")["job"]
        assert call("job_status", job=job, wait=20)["not_taken"][0]["code"] == "refused_address"
    assert site.connections == 0
    with in_process(tmp_path) as call:
        assert codes(call("extract_many", urls=local)) == ["bad_address"] * 3
        assert "file:" in call.refused("start_job", urls=[site.url(), saved.as_uri()])


def test_the_guard_holds_on_every_hop_and_a_range_is_one_address(sites, tmp_path, monkeypatch):
    inner = sites({"/": page("Inner")})
    outer = [
        sites({"/": redirect(inner.url())}),
        sites({"/": f'<meta http-equiv="refresh" content="0; url={inner.url()}">'}),
        sites({"/robots.txt": redirect(inner.url()), "/?n=[1-99]": page("Outer")}),
        sites({"/": redirect(tmp_path.as_uri())}),
    ]
    real = http.network_of  # all but the inner site stand in for public ones
    monkeypatch.setattr(http, "network_of", lambda ip: real(ip) if ip == inner.host else 0)
    with in_process(tmp_path, allow_private=False) as call:
        answer = call("extract_many", urls=[outer[0].url(), outer[1].url(), outer[2].url("/?n=[1-99]"), outer[3].url()])
    assert codes(answer) == ["refused_address", "refused_address", True, "bad_redirect"]
    assert inner.connections == 0


def test_a_wrong_call_says_what_is_wrong(call):
    url = "http://127.0.0.1/"  # never asked for
    assert ">= 1" in call.refused("extract_many", urls=[])
    assert "<= 25" in call.refused("extract_many", urls=[url] * 26)
    assert "array" in call.refused("extract_many", urls=url)
    assert "needs `fields`" in call.refused("read_page", url=url, rows="li")
    assert "selector" in call.refused("read_page", url=url, fields={"price": "..["})
    assert "object" in call.refused("read_page", url=url, fields="fields.toml")
    for tool in ("extract_many", "start_job"):
        for name in ("ignore_robots", "ignore_crawl_delay", "allow_private", "delay", "output"):
            assert f"unknown field `{name}`" in call.refused(tool, urls=[url], **{name: True})


def test_a_long_page_comes_in_parts_from_one_request(sites, call):
    paragraphs = [f"Paragraph {n} tells, at some length, of leaves, lawns and the 熊手. " * 5 for n in range(400)]
    site = sites({"/": "<title>Long</title><article><p>" + "<p>".join(paragraphs)})
    first = call("read_page", url=site.url(), fields={"first": "p", "all": "article"})
    assert (first["title"], first["fields_left_out"]) == ("Long", ["all"])
    assert first["fields"] == {"first": paragraphs[0].strip()}
    rest = [call("read_page", url=site.url(), part=part)["markdown"] for part in range(2, first["parts"] + 1)]
    assert len(rest) > 1 and all(part.startswith("Paragraph") for part in rest)
    assert "".join([first["markdown"], *rest]).split() == " ".join(paragraphs).split()
    assert f"has {first['parts']} parts" in call.refused("read_page", url=site.url(), part=99)
    assert site.asked("/") == 1


def test_rows_of_fields_are_cut_at_the_cap_and_counted(sites, call):
    site = sites({"/": f"<ul>{ITEMS * 500}</ul>"})
    answer = call("read_page", url=site.url(), rows="li", fields={"price": ".price", "link": "a@href"})
    assert answer["rows"][1] == {"price": "$1.50", "link": site.url("/p/1")}
    assert len(answer["rows"]) + answer["rows_left_out"] == 3000


@pytest.mark.parametrize("ending", ["end of input", "terminate"])
def test_only_protocol_is_printed_and_the_server_leaves_its_jobs_stopped(sites, tmp_path, ending):
    site = sites({"/robots.txt": Answer(hang=True)})
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "start_job", "arguments": {"urls": [site.url()]}}},
    ]
    with running("mcp", "--allow-private", "--jobs", tmp_path, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as run:
        for message in messages:
            print(json.dumps({"jsonrpc": "2.0", **message}), file=run.stdin, flush=True)
            assert "id" not in message or json.loads(run.stdout.readline())["id"] == message["id"]
        wait_for(lambda: site.log)
        run.terminate() if ending == "terminate" else run.stdin.close()
        assert run.wait(20) == (130 if ending == "terminate" else 0)
        assert (run.stdout.read(), run.stderr.read()) == ("", "")
    assert "Interrupted" in (tmp_path / "127-0-0-1" / "journal.log").read_text()


def test_the_command_has_no_flag_that_waives_manners():
    assert "No such option" in refusal(command("mcp", "--ignore-robots"))


def test_messages_advise_only_flags_that_the_server_takes(call):
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(tls)
    with Site({}, tls=tls) as site:
        said = call("read_page", url=site.url())["error"]["message"]
        job = call("start_job", urls=[site.url()])["job"]
        call("job_status", job=job, wait=30)
    assert said.endswith("name a trusted issuer with --ca-file")
    assert [row["message"] for row in call("job_rows", job=job, table="failed")["rows"]] == [said]
