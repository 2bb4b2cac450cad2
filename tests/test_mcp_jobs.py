"""The MCP tools for jobs."""

import threading
from pathlib import Path

import pytest
from helpers import crawled, wait_for
from mcp_client import gaps, in_process
from server import Answer, Site, page

import netrake
from netrake.engine.opening import guests
from netrake.engine.visits import visitor
from netrake.mcp import background

PICTURE = (Path(__file__).parent.parent / "examples/forum/files/oak.png").read_bytes()


@pytest.fixture
def call(tmp_path):
    with in_process(tmp_path / "jobs") as call:
        yield call


def every_row(call, **arguments):
    answers = [call("job_rows", **arguments)]
    while answers[-1]["more"]:
        answers.append(call("job_rows", **arguments, cursor=answers[-1]["cursor"]))
    return [row for answer in answers for row in answer["rows"]], answers


def test_a_job_is_stopped_goes_on_and_is_read_as_it_grows(call, tmp_path):
    pages = {"/": page("Home", "/a", "/b", "/closed"), "/a": [Answer(hang=True), page("A")], "/b": page("B")}
    with Site({**pages, "/robots.txt": "User-agent: *\nDisallow: /closed"}) as site:
        job = {"job": "yard", "urls": [site.url()], "fields": {"name": "h1"}}
        assert call("start_job", **job)["state"] == "running"
        assert "running now" in call.refused("start_job", **job)
        wait_for(lambda: site.asked("/a"))
        first = call("job_rows", job="yard", columns=["name"])
        assert (first["state"], first["rows"], first["more"]) == ("running", [{"name": "Home"}], False)
        stopped = call("stop_job", job="yard")
        assert (stopped["state"], stopped["stopped_by"], stopped["pages"]) == ("stopped", "stop_job", 1)

        call("start_job", **job, max_pages=2)
        assert call("job_status", job="yard", wait=30)["stopped_by"] == "max_pages"
        # What the job's owner allowed it at the command line does not carry over to a caller.
        toml = tmp_path / "jobs/yard/job.toml"
        toml.write_text("ignore_robots = true\ndelay = 0\n" + toml.read_text())
        call("start_job", **job)
        done = call("job_status", job="yard", wait=30)
    assert (done["state"], done["pages"], done["not_taken"][0]["code"]) == ("done", 3, "refused_by_robots")
    assert (site.asked("/"), site.asked("/closed")) == (1, 0) and min(gaps(site)) >= 0.99
    assert call("job_rows", job="yard", columns=["name"], cursor=first["cursor"])["rows"] == [
        {"name": "A"},
        {"name": "B"},
    ]
    assert "another job" in call.refused("start_job", job="yard", urls=[site.url("/b")])
    assert [(each["job"], each["pages"]) for each in call("job_status")["jobs"]] == [("yard", 3)]


def test_a_download_puts_its_files_under_the_folder_of_jobs(call, tmp_path):
    with Site({"/": '<img src="oak.png">', "/oak.png": Answer(PICTURE, headers={"Content-Type": "image/png"})}) as site:
        name = call("start_job", urls=[site.url()], kind="download", types=["pictures"])["job"]
        status = call("job_status", job=name, wait=30)
    (row,) = call("job_rows", job=name)["rows"]
    assert Path(status["folder"]).parent == tmp_path / "jobs"
    assert Path(status["folder"], row["path"]).read_bytes() == PICTURE


@pytest.mark.parametrize(("links", "state"), [((), "done"), (("/more",), "stopped")])
def test_the_same_call_on_a_job_that_finished_or_met_its_limit_asks_again(call, links, state):
    with Site({"/": [page("Old", *links), page("New", *links)]}) as site:
        for title in ("Old", "New"):
            call("start_job", job="news", urls=[site.url()], fields={"name": "h1"}, max_pages=1)
            assert call("job_status", job="news", wait=30)["state"] == state
            assert call("job_rows", job="news", columns=["name"])["rows"] == [{"name": title}]


def test_paging_gives_every_row_once_under_the_cap(call, tmp_path):
    links = [f"/{'long-' * 40}{number}" for number in range(400)]
    text = "<title>Text</title><article><p>" + "Leaves fall on the lawn, and we rake them up. " * 3000
    with Site({"/": page("Home", "/text", "/last", *links), "/text": text, "/last": page("Last", *links)}) as site:
        job = crawled(tmp_path / "jobs/made", site.url(), exclude="*/long-*", markdown=True)
    for limit in (170, 1000):
        rows, answers = every_row(call, job="made", table="links", limit=limit)
        assert [(row["page"], row["url"]) for row in rows] == [(row["page"], row["url"]) for row in job.rows("links")]
        assert len(answers) > 3
    rows, answers = every_row(call, job="made", columns=["title", "markdown"])
    assert [row["title"] for row in rows] == ["Home", "Text", "Last"] and rows[1] == {"title": "Text"}
    assert ["markdown"] in [answer.get("row_left_out") for answer in answers]
    assert "Did you mean title" in call.refused("job_rows", job="made", columns=["titel"])
    assert "cursor" in call.refused("job_rows", job="made", cursor="next")
    assert "another job" in call.refused("start_job", job="made", urls=[site.url()])


def test_no_name_leads_out_of_the_folder_of_jobs(call, tmp_path):
    (saved := tmp_path / "saved.html").write_text(page("Secret"))
    crawled(tmp_path / "outside", saved)
    (tmp_path / "jobs/notes").mkdir(parents=True)
    (tmp_path / "jobs/notes/mine.txt").touch()
    (tmp_path / "jobs/link").symlink_to(tmp_path / "outside")
    with Site({}) as site:
        for name in ("../outside", str(tmp_path / "outside"), "..", "", "link", "notes", "a\n"):
            for tool in ("job_rows", "job_status", "stop_job"):
                call.refused(tool, job=name)
            call.refused("start_job", job=name, urls=[site.url()])
    assert call("job_status")["jobs"] == [] and not site.log


def test_only_so_many_jobs_run_and_all_stop_with_the_server(tmp_path, monkeypatch):
    monkeypatch.setattr(background, "MOST_RUNNING", 2)
    with Site({"/robots.txt": Answer(hang=True)}) as site, in_process(tmp_path) as call:
        names = [call("start_job", urls=[site.url()])["job"] for _ in range(2)]
        assert "2 jobs are running" in call.refused("start_job", urls=[site.url()])
    assert names == ["127-0-0-1", "127-0-0-1-2"]
    assert [netrake.Job(tmp_path / name).status().state for name in names] == ["stopped"] * 2


@pytest.mark.parametrize(("module", "slow"), [(guests, "checked"), (visitor, "read_body")], ids=["opening", "parsing"])
def test_calls_are_answered_while_a_job_is_busy(call, tmp_path, monkeypatch, module, slow):
    real, busy, may_end = getattr(module, slow), threading.Event(), threading.Event()

    def held_up(*arguments):
        busy.set()
        may_end.wait()
        return real(*arguments)

    monkeypatch.setattr(module, slow, held_up)
    with Site({"/": page("Home")}) as site:
        started = call.begin("start_job", job="yard", urls=[site.url()])
        rescue = threading.Timer(60, may_end.set)
        rescue.start()
        assert busy.wait(60) and call("job_status")["ok"] and not may_end.is_set()
        rescue.cancel()
        may_end.set()
        assert started.result()["ok"] and call("job_status", job="yard", wait=30)["pages"] == 1


def test_jobs_that_are_started_at_once_get_names_of_their_own(call):
    with Site({"/robots.txt": Answer(hang=True)}) as site:
        started = [call.begin("start_job", urls=[site.url()]) for _ in range(3)]
        assert len({each.result()["job"] for each in started}) == 3
