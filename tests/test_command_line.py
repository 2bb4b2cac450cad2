"""The commands as a user types them: what they print, and their exit codes."""

import json
import re
import shlex
import subprocess

import pytest
from helpers import NETRAKE, command, crawled, path_of, paths, refusal, running
from server import Answer, Site, page, redirect

import netrake

PAGES = {
    "/robots.txt": Answer("User-agent: *\nDisallow: /docs/private", headers={"Content-Type": "text/plain"}),
    "/docs/": page("Docs", "a", "gone", "private", "old", "/blog/1", "/blog/2", "/about"),
    "/docs/a": page("A", "b"),
    "/docs/b": page("B"),
    "/docs/old": redirect("/docs/a", 301),
    "/blog/1": page("One"),
    "/blog/2": page("Two"),
    "/about": page("About"),
}
ROWS = {"rows": "li", "fields": {"price": {"select": "b"}}}
DOCS = ["/docs/", "/docs/a", "/docs/b"]


@pytest.fixture
def site():
    with Site(PAGES) as site:
        yield site


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def crawl(site, *flags):
    return command("crawl", site.url("/docs/"), "--delay=0", "-o", "job", *flags)


def advice(said, purpose):
    """The arguments of the next step that the summary offers for this purpose."""
    return shlex.split(re.search(rf"netrake (.*)  # {purpose}", said)[1])


def test_a_crawl_ends_with_counts_reasons_and_next_steps(site, tmp_path):
    done = command("crawl", site.url("/docs/"), "--delay=0")
    assert (done.returncode, done.stdout) == (0, "")
    assert "3 pages read, 4 skipped, 1 failed" in done.stderr
    assert re.search(r"1  http_error.*\n.*/docs/gone", done.stderr)
    assert re.search(r"1  refused_by_robots.*--ignore-robots", done.stderr)
    assert command(*advice(done.stderr, "a row for each page")).returncode == 0
    assert {path.name for path in tmp_path.iterdir()} == {f"127.0.0.1-{site.port}-docs-job", "pages.xlsx"}


@pytest.mark.parametrize(
    ("flags", "taken"),
    [((), ["/blog/1", "/blog/2"]), (("--scope=host", "--depth=1"), ["/docs/b"]), (("--depth=0",), ["/docs/a"])],
)
def test_the_flag_offered_for_a_group_left_out_takes_it(site, flags, taken):
    said = crawl(site, *flags).stderr
    before = paths(netrake.Job("job"))
    assert command(*advice(said, "take the largest group")).returncode == 0
    assert paths(netrake.Job("job")) == sorted(before + taken)
    assert site.asked("/docs/") == 1


def test_a_limit_stops_the_job_and_the_offered_command_goes_on(site):
    done = crawl(site, "--max-pages=1")
    assert done.returncode == 0
    assert "Stopped at --max-pages" in done.stderr
    assert "stopped" in command("status", "job").stdout
    assert command(*advice(done.stderr, "go on")).returncode == 0
    assert paths(netrake.Job("job")) == DOCS
    assert "3 same" in crawl(site, "--max-pages=1").stderr


def test_the_command_offered_for_a_group_also_lifts_the_limit_that_was_met(site):
    said = crawl(site, "--max-pages-per-root=1").stderr
    assert "--max-pages-per-root" in netrake.Job("job").why(site.url("/docs/a")).message
    command(*advice(said, "take the largest group"))
    assert "/blog/1" in paths(netrake.Job("job"))


def test_resuming_a_finished_job_fetches_nothing_but_exports(site, tmp_path):
    assert crawl(site, "--quiet").stderr == ""
    requests = len(site.log)
    again = command("resume", "job", "--export", "out.csv", "--per-site=2")
    assert (again.returncode, len(site.log)) == (0, requests)
    assert "already finished" in again.stderr
    assert len((tmp_path / "out.csv").read_text().splitlines()) == 4


def test_a_different_command_on_a_job_is_refused_with_the_way_out(site):
    job = crawled("job", site.url("/docs/"))
    assert re.search("--depth.*netrake resume job", refusal(crawl(site, "--depth=1")))
    assert re.search("--induce.*netrake replay job", refusal(crawl(site, "--induce")))
    assert re.search("the sources.*-o", refusal(crawl(site, site.url("/about"))))
    assert "netrake replay job" in refusal(command("resume", "job", "--markdown"))
    assert paths(job) == DOCS


def test_resume_applies_new_flags_and_can_turn_a_switch_off(site):
    job = crawled("job", site.url("/docs/"), max_pages=1, ignore_robots=True)
    assert command("resume", "job", "--max-pages=9", "--exclude=*/b", "--no-ignore-robots").returncode == 0
    assert paths(job) == ["/docs/", "/docs/a"]
    assert not site.asked("/docs/private")


def test_a_header_is_kept_privately_and_a_new_value_replaces_it(site, tmp_path):
    job = crawled("job", site.url("/docs/"), max_pages=1, header=["X-Key: stale", "X-Team: blue"])
    command("resume", "job", "--max-pages=9", "-H", "x-key: fresh")
    assert (site.log[-1].headers["x-key"], site.log[-1].headers["x-team"]) == ("fresh", "blue")
    assert [file.name for file in job.path.iterdir() if b"fresh" in file.read_bytes()] == ["secrets.db"]


def test_failures_are_asked_again_only_on_request():
    with Site({"/": page("Home", "/late"), "/late": [None, page("Late")]}) as site:
        job = crawled("job", site.url())
        command("resume", "job")
        assert paths(job) == ["/"]
        command("resume", "job", "--retry-failed")
    assert (paths(job), job.status().failed) == (["/", "/late"], 0)


def test_nothing_read_is_exit_1_and_the_same_command_tries_again():
    with Site({"/docs/": [None, page("Docs")]}) as site:
        assert re.search("Nothing could be read.*404", refusal(crawl(site, "-q"), 1))
        assert crawl(site).returncode == 0


def test_why_tells_the_rule_the_chain_and_the_flag(site):
    job = crawled("job", site.url("/docs/"))
    answer = json.loads(command("why", "job", site.url("/docs/b#top"), "--json").stdout)
    assert (answer["state"], list(map(path_of, answer["chain"]))) == ("read", ["/docs/", "/docs/a"])
    assert re.search(r"skipped \(scope\).*\n.*--scope host", command("why", "job", site.url("/about")).stdout)
    assert job.why(site.url("/docs/old")).redirects == [site.url("/docs/a")]
    assert job.why(site.url("/docs/gone")).reason == "http_error"
    assert "--ignore-robots" in job.why(site.url("/docs/private")).way_out
    assert job.why(site.url("/never")).state == "unknown"
    assert "Cannot use" in refusal(command("why", "job", "http://["))


@pytest.mark.parametrize(
    ("call", "named"),
    [
        ("crawl", "Nothing to read"),
        ("crawl URL --dept 1", "--depth"),
        ("crawl URL --depth=-1", "--depth takes a whole number"),
        ("crawl URL --export out.pdf", ".xlsx"),
        ("crawl URL --export out.csv --columns url,titel", "Did you mean title"),
        ("extract URL --field price=..[", "'price'"),
        ("crawl --from missing.txt", "no file"),
        ("status ~nowhere", "not a job folder"),
        ("crawll URL", "No such command"),
    ],
)
def test_a_wrong_call_is_exit_2_with_one_line_and_leaves_nothing(site, tmp_path, call, named):
    assert named in refusal(command(*call.replace("URL", site.url("/docs/")).split()))
    assert not site.log
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"sources": "http://["}, "Cannot use"),
        ({"sources": ""}, "Cannot use"),
        ({"sources": "missing.html"}, "no file or folder"),
        ({"sources": "-"}, "--from -"),
        ({"delay": "soon"}, "--delay takes seconds"),
        ({"delay": "nan"}, "--delay takes seconds"),
        ({"delay": float("nan")}, "--delay takes seconds"),
        ({"max_pages": "9" * 400}, "--max-pages"),
        ({"per_site": 0}, "from 1"),
        ({"scope": "site"}, "page or folder or host or domain"),
        ({"max_page_size": "big"}, "50MB"),
        ({"header": "no colon"}, "--header"),
        ({"header": "A: b\r\nC: d"}, "--header"),
        ({"user_agent": "a\nb"}, "--user-agent"),
        ({"proxy": "ftp://127.0.0.1:1"}, "proxy"),
        ({"resolve": "name"}, "NAME=IP"),
        ({"cookies": "missing.txt"}, "cookies file"),
        ({"ca_file": "missing.pem"}, "PEM"),
        ({"fields": "~missing.toml"}, "fields file"),
        ({"external_depth": 1}, "--external follow"),
        ({"column": "A"}, "--from"),
        ({"table": "links"}, "--export"),
        ({"export": "out.csv", "table": "link"}, "no table"),
        ({"export": "out.warc.gz", "keep_pages": False}, "--no-keep-pages"),
        ({"export": "out.csv", "table": "inputs", "columns": "input,titel"}, "Did you mean title"),
        ({"export": "out.csv", "fields": ROWS, "columns": "prise"}, "Did you mean price"),
        ({"lists": ["-", "-"]}, "once"),
        ({"export": ""}, "--export"),
        ({"output": ""}, "--output"),
        ({"output": "pages.csv"}, "--export pages.csv"),
        ({"exclude": ""}, "pattern"),
    ],
)
def test_a_bad_value_is_named_before_any_request(site, tmp_path, settings, named):
    with pytest.raises(netrake.UsageError, match=named):
        netrake.crawl(**{"sources": site.url("/docs/"), "output": "job", "delay": 0, **settings}).run()
    assert not site.log
    assert not list(tmp_path.iterdir())


def test_extract_prints_in_the_order_given_with_failures_in_place(tmp_path):
    (tmp_path / "saved.html").write_text(page("Saved"))
    with Site({"/slow": Answer(page("Slow", "/more"), delay=0.3), "/quick": page("Quick")}) as site:
        sources = [site.url("/slow"), site.url("/gone"), "saved.html", site.url("/quick")]
        done = command("extract", *sources, "--delay=0", "--per-site=4")
        assert not site.asked("/more")
    records = list(map(json.loads, done.stdout.splitlines()))
    assert done.returncode == 0
    titles = [record["meta"]["title"] if record["ok"] else record["error"]["code"] for record in records]
    assert titles == ["Slow", "http_error", "Saved", "Quick"]
    assert [path.name for path in tmp_path.iterdir()] == ["saved.html"]


def test_extract_reads_a_list_from_stdin(site):
    done = command(
        "extract", "--from", "-", "--delay=0", input=f"My list\n{site.url('/about')}\n\n{site.url('/blog/1')}"
    )
    assert [json.loads(line)["meta"]["title"] for line in done.stdout.splitlines()] == ["About", "One"]
    assert "My list" in done.stderr


def test_extract_of_nothing_readable_prints_the_failure_and_exits_1(site):
    done = command("extract", site.url("/docs/private"), "--delay=0")
    assert (done.returncode, json.loads(done.stdout)["error"]["code"]) == (1, "refused_by_robots")


def test_extract_ends_quietly_when_its_reader_does(tmp_path):
    for number in range(500):
        (tmp_path / f"{number}.html").write_text(page("Long " * 100))
    with subprocess.Popen([*NETRAKE, "extract", "."], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
        assert json.loads(run.stdout.readline())["ok"]
        run.stdout.close()
        assert run.stderr.read() == b""


def test_a_slow_job_says_how_long_it_expects_and_what_limits_it():
    pages = {"/": page("Home", *map(str, range(300)))}
    with Site(pages) as site, running("crawl", site.url()) as run:
        line = run.stderr.readline()
    assert re.match(r"1 done, \d+ queued.*About \d min.* limited by --delay 1\.$", line)


def test_what_a_site_says_cannot_steer_the_terminal():
    with Site({"/": Answer(raw=b"HTTP/1.1 404 \x1b[2Jgone\r\nContent-Length: 0\r\n\r\n")}) as site:
        assert "\x1b" not in command("crawl", site.url(), "--delay=0", "--retries=0").stderr


@pytest.mark.parametrize("group", [[], ["recipe"]])
def test_help_gives_each_summary_whole(group):
    listed = command(*group, "--help").stdout.partition("Commands:")[2]
    assert listed and "..." not in listed


def test_a_link_check_says_where_its_findings_are(tmp_path):
    with Site(PAGES) as site:
        summary = netrake.crawl(site.url("/about"), output=tmp_path, check_links=True, delay=0).run()
    assert "--table links" in "".join(summary.lines())


def test_an_address_with_no_command_is_told_the_commands():
    done = command("example.com/blog/")
    assert done.returncode == 2
    assert "crawl, download or extract" in done.stderr


def test_stop_says_when_there_was_nothing_to_stop(tmp_path):
    (tmp_path / "a.html").write_text(page("A"))
    crawled(tmp_path / "job", tmp_path / "a.html")
    done = command("stop", "job", cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, "job was not running.\n")
