"""netrake from Python."""

import asyncio
import subprocess
import sys
import tempfile
import threading

import pytest
from helpers import crawled, paths, wait_for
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
