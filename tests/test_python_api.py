"""netrake from Python."""

import asyncio
import json
import os
import sqlite3
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import pairwise

import anyio
import pytest
from helpers import command, crawled, paths, wait_for
from server import Answer, Site, page

import netrake

TITLES = ["Home", "A", "B"]


@pytest.fixture
def site():
    with Site({"/": page("Home", "/a"), "/a": page("A", "/b", "/gone"), "/b": page("B")}) as site:
        yield site


@pytest.fixture
def stuck():
    with Site({"/": page("Home", "/a"), "/a": [Answer(hang=True), page("A")]}) as site:
        yield site


def script(tmp_path, text):
    (tmp_path / "script.py").write_text(text)
    return subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True, timeout=60)


def test_a_for_loop_gives_pages_and_leaves_nothing_behind(site, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    crawl = netrake.crawl(site.url(), delay=0)
    assert [(each.title, each.depth) for each in crawl] == [("Home", 0), ("A", 1), ("B", 2)]
    assert (crawl.summary.status.pages, crawl.summary.status.failed) == (3, 1)
    assert not list(tmp_path.iterdir())
    assert capfd.readouterr() == ("", "")
    assert "netrake" not in [thread.name for thread in threading.enumerate()]


def test_both_kinds_of_loop_work_inside_a_running_event_loop(site):
    async def notebook():
        crawl = netrake.crawl(site.url(), delay=0)
        return [each.title async for each in crawl], [each.title for each in crawl]

    assert asyncio.run(notebook()) == (TITLES, TITLES)


def test_leaving_the_loop_stops_the_job_and_the_same_call_goes_on(stuck, tmp_path):
    for _ in netrake.crawl(stuck.url(), delay=0, output=tmp_path):
        wait_for(lambda: stuck.asked("/a"))
        break
    assert netrake.Job(tmp_path).status().state == "stopped"
    assert [each.title for each in netrake.crawl(stuck.url(), delay=0, output=tmp_path)] == ["Home", "A"]
    assert stuck.asked("/") == 1


def test_the_same_call_goes_on_straight_after_leaving_an_async_loop(stuck, tmp_path):
    async def twice():
        async for _ in netrake.crawl(stuck.url(), delay=0, output=tmp_path):
            await asyncio.to_thread(wait_for, lambda: stuck.asked("/a"))
            break
        return [each.title async for each in netrake.crawl(stuck.url(), delay=0, output=tmp_path)]

    assert asyncio.run(twice()) == ["Home", "A"]


def test_a_job_can_be_replayed_straight_after_leaving_an_async_loop(stuck, tmp_path):
    async def replayed():
        async for _ in netrake.crawl(stuck.url(), delay=0, output=tmp_path):
            break
        return await netrake.Job(tmp_path).replay_async(markdown=True)

    assert asyncio.run(replayed()).ending == "replayed"


def test_a_cancelled_task_lets_go_of_its_job(stuck, tmp_path):
    async def cancelled():
        async def read():
            return [each async for each in netrake.crawl(stuck.url(), delay=0, output=tmp_path)]

        task = asyncio.create_task(read())
        await asyncio.to_thread(wait_for, lambda: stuck.asked("/a"))
        task.cancel()
        await asyncio.wait([task])
        return netrake.Job(tmp_path).status()

    status = asyncio.run(cancelled())
    assert (status.state, status.pages) == ("stopped", 1)


def test_a_script_with_no_main_guard_runs_once_even_with_workers(tmp_path):
    with Site(lambda asked: page("Page", *map(str, range(1500 * (asked.path == "/"))))) as site:
        call = f"netrake.crawl({site.url()!r}, delay=0, per_site=16, workers=1)"
        done = script(tmp_path, f"import netrake\nprint('start')\nprint(len(list({call})))")
    assert (done.stdout, done.stderr) == ("start\n1501\n", "")


@pytest.mark.parametrize(
    "ending",
    [
        "pages = iter(crawl)\nprint(next(pages).title)",
        "async def main():\n async for page in crawl:\n  print(page.title)\n  break\nasyncio.run(main())",
    ],
)
def test_a_script_may_end_in_mid_crawl(stuck, tmp_path, ending):
    done = script(tmp_path, f"import asyncio, netrake\ncrawl = netrake.crawl({stuck.url()!r}, delay=0)\n{ending}")
    assert (done.returncode, done.stdout, done.stderr) == (0, "Home\n", "")


def test_sources_may_be_several_a_list_or_paths(site, tmp_path):
    (saved := tmp_path / "saved.html").write_text(page("Saved"))
    for sources in ([site.url("/b"), saved], [[site.url("/b"), saved]], [iter([site.url("/b"), saved])]):
        assert sorted(each.title for each in netrake.crawl(*sources, delay=0)) == ["B", "Saved"]


def test_a_job_can_be_read_exported_and_resumed(site, tmp_path):
    job = crawled(tmp_path / "job", site.url(), depth=1)
    assert (job.status().state, job.why(site.url("/b")).reason) == ("done", "depth")
    assert job.resume(depth=2).run().status.pages == 3
    assert [each.title for each in job.pages()] == TITLES
    assert paths(job, "failed") == ["/gone"]
    assert job.export(tmp_path / "out.csv", columns=["title"]).path.read_text().split() == ["title", *TITLES]


def test_a_stream_and_extract_give_the_same_record(site):
    (crawled_page,) = netrake.crawl(site.url("/b"), delay=0, records=True, markdown=True)
    extracted = netrake.extract(page("B"), url=site.url("/b"), markdown=True)
    assert extracted.to_dict() == crawled_page.to_dict() | {"fetch": None}


def test_learned_fields_serve_extract_and_crawl(site):
    fields = netrake.learn([page("First"), page("Second").encode()], want={"name": "First"})
    assert netrake.extract(page("Third"), fields=fields).fields == {"name": "Third"}
    assert [each.fields["name"] for each in netrake.crawl(site.url(), delay=0, fields=fields)] == TITLES


def test_each_kind_of_trouble_has_its_exception(site, tmp_path):
    with pytest.raises(netrake.UsageError, match="Did you mean depth"):
        netrake.crawl(site.url(), dept=1)
    with pytest.raises(netrake.UsageError, match="not a job folder"):
        netrake.Job(tmp_path)
    with pytest.raises(netrake.UsageError, match="read_bytes"):
        netrake.extract(tmp_path)
    with pytest.raises(netrake.NothingRead, match="404"):
        list(netrake.crawl(site.url("/gone"), delay=0))
    job = crawled(tmp_path, site.url())
    with pytest.raises(netrake.UsageError, match="no table"):
        list(job.rows("nope"))
    with pytest.raises(netrake.UsageError, match="the sources cannot change"):
        job.resume(sources=site.url("/a")).run()


def test_an_error_in_the_callers_loop_is_the_callers_own(site, tmp_path):
    with pytest.raises(FileNotFoundError):
        for _ in netrake.crawl(site.url(), delay=0, output=tmp_path):
            (tmp_path / "missing").read_text()
    assert netrake.Job(tmp_path).status().state != "running"


def test_extract_many_keeps_the_order_with_failures_in_place(site, tmp_path, capfd):
    (saved := tmp_path / "saved.html").write_text(page("Saved"))
    urls = [site.url("/b"), "not an address", site.url("/gone"), saved, site.url("/b#again"), site.url()]
    reports = []
    pages = netrake.extract_many(iter(urls), delay=0, progress=reports.append)
    titles = [each.title if each.ok else each.error.code for each in pages]
    assert (titles, pages.stopped) == (["B", "bad_address", "http_error", "Saved", "Home"], "done")
    assert (site.asked("/b"), site.asked("/a"), capfd.readouterr()) == (1, 0, ("", ""))
    assert str(reports[-1]) == "3 pages read, 0 skipped, 1 failed, 0 queued"
    assert netrake.extract_many([]) == [] and not netrake.extract_many("ftp://ann:secret@127.0.0.1/")[0].ok
    with pytest.raises(netrake.UsageError, match="takes no output"):
        netrake.extract_many(urls, output=tmp_path)
    with pytest.raises(netrake.UsageError, match="such as print"):
        netrake.extract_many(urls, progress=True)


def test_untrusted_sources_open_no_file_window_or_private_address(site, tmp_path):
    (saved := tmp_path / "saved.html").write_text(page("Saved"))
    (listed := tmp_path / "list.txt").write_text(f"{site.url('/a')}\n{saved.as_uri()}\n")
    pages = netrake.extract_many(site.url(), saved, lists=listed, untrusted_sources=True)
    assert [each.error.code for each in pages] == ["refused_address", "bad_address", "refused_address"]
    with pytest.raises(netrake.UsageError, match="No window"):
        netrake.crawl(site.url(), untrusted_sources=True, sign_in=True).run()
    assert site.connections == 0


def test_one_slow_site_does_not_hold_up_the_fetching_of_others():
    with Site(lambda _: page("Quick"), "127.0.0.2") as quick:

        def last(_):
            wait_for(lambda: quick.asked("/1499"), 20)
            return page("Slow")

        with Site({"/": last}) as slow:
            done = command("extract", slow.url(), quick.url("/[0-1499]"), "--delay=0")
    urls = [record["ok"] and record["url"] for record in map(json.loads, done.stdout.splitlines())]
    assert urls == [slow.url(), *(quick.url(f"/{number}") for number in range(1500))]


def test_calls_in_threads_that_share_a_memory_keep_one_pace():
    memory = netrake.SiteMemory()
    with Site(lambda _: Answer(page("Page"), delay=0.03)) as site, ThreadPoolExecutor(4) as pool:

        def read(name):
            return netrake.extract_many(site.url(f"/{name}[1-3]"), delay=0.05, memory=memory)

        assert [sum(each.ok for each in pages) for pages in pool.map(read, "abcd")] == [3] * 4
    assert min(later.time - earlier.time for earlier, later in pairwise(site.log)) >= 0.075
    assert site.asked("/robots.txt") == 1


def test_a_memory_keeps_a_sites_pause_but_not_its_passing_trouble():
    memory, busy = netrake.SiteMemory(), Answer(status=429, headers={"Retry-After": 3600})
    with Site({"/robots.txt": [Answer(status=500), None], "/": page("Home"), "/busy": busy}) as site:
        pages = [
            netrake.extract_many(site.url(path), delay=0, retries=0, memory=memory)[0]
            for path in ("/", "/", "/busy", "/")
        ]
    assert [each.ok or each.error.code for each in pages] == ["robots_unreachable", True, *["rate_limited"] * 2]
    assert site.asked("/") == 1


def test_a_call_that_anyio_cancels_stops_its_job_in_good_order(stuck, tmp_path):
    async def cancelled():
        async with anyio.create_task_group() as group:
            group.start_soon(netrake.crawl(stuck.url(), delay=0, output=tmp_path).run_async)
            await asyncio.to_thread(wait_for, lambda: stuck.asked("/a"))
            group.cancel_scope.cancel()
        return (tmp_path / "journal.log").read_text()

    assert "Interrupted" in asyncio.run(cancelled())


def test_an_error_in_the_progress_function_ends_the_run_and_reaches_the_caller(stuck, tmp_path):
    with pytest.raises(ZeroDivisionError):
        list(netrake.crawl(stuck.url(), delay=0, output=tmp_path, progress=lambda _: 1 / 0))
    assert netrake.Job(tmp_path).status().state == "stopped"


def test_each_column_of_a_table_has_one_type(tmp_path):
    with Site({"/": page("Home", "/a", "/a.png"), "/a": page("A")}) as site:
        job = crawled(tmp_path, site.url(), fields={"fields": {"links": {"select": "a", "all": True}}})
    assert job.table(columns="depth,fields.links") == {"depth": [0, 1], "fields.links": ['["/a","/a.png"]', None]}
    assert job.table("links")["status"] == ["200", "unchecked"]
    assert job.table("failed")["code"] == []


def test_a_part_of_a_table_is_read_without_the_rest(tmp_path):
    pages = {"/": page("Home", "/a", "/b"), "/a": page("A") + "<meta name=late content=yes>", "/b": page("B")}
    with Site(pages) as site:
        job = crawled(tmp_path, site.url())
    whole = [{name: cell for name, cell in row.items() if cell not in (None, "")} for row in job.rows()]
    (cursor, first), *_ = job.rows_after(None)
    with closing(sqlite3.connect(tmp_path / "job.db")) as db, db:
        db.execute("UPDATE pages SET record = 'unreadable' WHERE seq = 3")
    assert [first, next(job.rows_after(cursor))[1]] == whole[:2]
    assert next(job.rows_after(cursor, columns="title,meta.late"))[1] == {"title": "A", "meta.late": "yes"}


def test_an_address_is_not_taken_for_a_page_s_html():
    for call in (lambda: netrake.extract("https://example.com/"), lambda: netrake.learn(["http://a.test"], {"a": "a"})):
        with pytest.raises(netrake.UsageError, match="not its address"):
            call()


def test_an_empty_cell_among_the_sources_names_no_flag():
    with pytest.raises(netrake.UsageError, match=r"^A source is an address or a path, not nan"):
        netrake.extract_many([float("nan")])


def test_selectors_may_be_given_as_a_dict(site):
    field = {"next": "a@href"}
    assert netrake.extract(page("Home", "/a"), site.url(), field=field).fields == {"next": site.url("/a")}
    assert netrake.extract_many(site.url(), field=field, delay=0)[0].fields == {"next": site.url("/a")}
    with pytest.raises(netrake.UsageError, match="use field="):
        netrake.extract("", fields=field)


def test_a_job_can_stop_following_other_sites(site, tmp_path):
    job = crawled(tmp_path, site.url(), external="Follow", external_hops=2, external_depth=1, external_only="a.test")
    assert job.resume(external="ignore").run().status.state == "done"
    with pytest.raises(netrake.UsageError, match="need --external follow"):
        job.resume(external="ignore", external_hops=2).run()


@pytest.mark.parametrize(
    ("name", "content", "way_out"),
    [
        ("map.xml", "<urlset><url><loc>https://example.com/</loc></url></urlset>", "use --from"),
        ("saved.mhtml", "From: <Saved by Blink>", "Save the page as HTML"),
        ("pipe", None, "is a pipe"),
    ],
)
def test_a_local_source_that_is_no_page_is_refused(tmp_path, name, content, way_out):
    (tmp_path / name).write_text(content) if content else os.mkfifo(tmp_path / name)
    with pytest.raises(netrake.UsageError, match=way_out):
        netrake.extract_many(tmp_path / name)


def test_a_page_with_no_address_has_its_absolute_links():
    assert netrake.extract(page("A", "https://example.com/", "/relative", "mailto:a@example.com")).links == 1
