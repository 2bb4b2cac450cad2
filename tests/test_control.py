"""Reaching a job from another program, and deleting one."""

import pytest
from helpers import command, crawled, downloaded, paths, reasons, running, saved, wait_for
from server import Answer, Site, page

import netrake
from netrake.assist.detached import Order, launch
from netrake.job.control import read_report
from netrake.job.delivery import copy_file
from netrake.job.folder import Folder
from netrake.job.removal import delete_job

PICTURE = Answer(b"GIF89a\1\0\1\0\0\0\0;", headers={"Content-Type": "image/gif"})


def test_stop_ends_a_run_that_is_waiting_and_does_not_touch_the_next(tmp_path):
    with Site({"/": page("Home", "/a"), "/a": [Answer(hang=True), page("A")]}) as site:
        with running("crawl", site.url(), "-o", tmp_path, "--delay", 0) as process:
            wait_for(lambda: site.asked("/a"))
            assert command("stop", tmp_path).returncode == 0
            assert process.wait() == 130
        job = netrake.Job(tmp_path)
        job.stop()
        assert job.resume().run().ending == "done"
        assert read_report(Folder(tmp_path)).samples[-1][1] == 2


def test_an_exclusion_between_runs_holds_for_the_queue(tmp_path):
    with Site({"/": page("Home", "/a", "/print/a"), "/a": page("A")}) as site:
        job = crawled(tmp_path, site.url(), max_pages=1)
        with pytest.raises(netrake.UsageError, match="names no host"):
            job.exclude("print")
        job.exclude("*/print/*")
        job.resume(max_pages="unlimited").run()
    assert (paths(job), reasons(job)) == (["/", "/a"], {"/print/a": "excluded"})


def test_a_detached_run_is_refused_as_the_same_call_would_be(tmp_path):
    with pytest.raises(netrake.UsageError, match="--depth takes a whole number"):
        launch(Order("start", str(tmp_path), {"sources": [str(tmp_path)], "depth": "deep"}))


@pytest.mark.parametrize("keep_files", [False, True])
def test_deleting_a_job_leaves_what_is_not_its_own(tmp_path, keep_files):
    (tmp_path / "files").mkdir()
    (tmp_path / "files" / "mine.gif").write_text("mine")
    with Site({"/": '<img src="/art/a.gif">', "/art/a.gif": PICTURE}) as site:
        job = downloaded(tmp_path, site.url(), keep_folders=True, header="X-Key: secret")
    before = saved(job)
    with Folder(tmp_path).locked(), pytest.raises(netrake.JobError, match="running"):
        delete_job(Folder(tmp_path))
    assert not delete_job(Folder(tmp_path), keep_files)
    assert saved(job) == (before if keep_files else {"mine.gif": b"mine"})
    assert [path.name for path in tmp_path.iterdir()] == ["files"]


def test_a_delivered_file_never_overwrites_another(tmp_path):
    (tmp_path / "new").write_text("new")
    (tmp_path / "plan.txt").write_text("old")
    for _ in range(2):
        copy_file(tmp_path / "new", tmp_path / "plan.txt")
    assert {path.name: path.read_text() for path in tmp_path.glob("plan*")} == {"plan.txt": "old", "plan-2.txt": "new"}
