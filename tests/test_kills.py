"""A job survives whatever ends its run: a kill, Ctrl-C, a full disk."""

import json
import os
import random
import signal
import socket
import sqlite3
import subprocess
import sys
import time
import zlib
from contextlib import closing
from urllib.parse import urlsplit

import pytest
from helpers import (
    NETRAKE,
    children_of,
    command,
    crawled,
    has_ended,
    path_of,
    paths,
    read_table,
    refusal,
    running,
    wait_for,
)
from media import readable_pdf, served
from server import Answer, Site, page

import netrake

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses POSIX signals and /proc")


def tree(count, fan=8, padding=0):
    """Pages /0 to /count-1, each linking its children and the root."""
    noise = random.Random(0)
    return {
        f"/{n}": page(f"Page {n}", "/0", *(f"/{m}" for m in range(n * fan + 1, min(n * fan + fan + 1, count))))
        + noise.randbytes(padding).hex()
        for n in range(count)
    }


def stuck_chain():
    """Three pages in a row. The second never answers the first time."""
    return Site({"/": page("One", "/2"), "/2": [Answer(hang=True), page("Two", "/3")], "/3": page("Three")})


def exported(file):
    return sorted(path_of(row["url"]) for row in read_table(file))


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "xlsx"])
def test_kills_at_random_moments_lose_and_double_nothing(tmp_path, suffix):
    chance, file, pages = random.Random(suffix), tmp_path / f"out.{suffix}", tree(400)
    with Site(pages) as site:
        call = ["crawl", site.url("/0"), "--scope=host", "--delay=0", "--per-site=4", "-o", tmp_path / "job"]
        call += ["--export", file]
        with running(*call):  # while the job is being made
            wait_for((tmp_path / "job").exists)
            time.sleep(chance.random() * 0.02)
        for requests in [*sorted(chance.sample(range(1, 400), 2)), 400]:  # the last falls near the export
            with running(*call) as run:
                wait_for(lambda: len(site.log) >= requests or run.poll() is not None)  # noqa: B023
                time.sleep(chance.random() * 0.03)
        assert command(*call).returncode == 0
    assert exported(file) == paths(netrake.Job(tmp_path / "job")) == sorted(pages)
    assert {path.name for path in tmp_path.iterdir()} == {"job", file.name}
    with closing(sqlite3.connect(tmp_path / "job/job.db")) as db:
        assert db.execute("PRAGMA integrity_check").fetchone() == ("ok",)


@pytest.mark.parametrize("victim", ["run", "worker"])
def test_a_kill_with_workers_loses_nothing_and_leaves_no_process(tmp_path, victim):
    pages, file = tree(3000, fan=1000), tmp_path / "out.jsonl"
    with Site(pages) as site:
        call = ["crawl", site.url("/0"), "--scope=host", "--delay=0", "--per-site=16", "--workers=1"]
        call += ["-o", tmp_path / "job", "--export", file]
        with running(*call) as run:
            workers = wait_for(lambda: run.poll() is not None or children_of(run.pid))
            if workers is True:
                pytest.skip("the machine was too busy for a worker to be worth starting")
            wait_for(lambda: len(site.log) > 2500)
            if victim == "worker":
                os.kill(workers[0], signal.SIGKILL)
                assert run.wait() == 0
        wait_for(lambda: all(map(has_ended, workers)), 20)
        assert command(*call).returncode == 0
    assert exported(file) == sorted(pages)


@pytest.mark.parametrize("end", [signal.SIGKILL, signal.SIGINT, signal.SIGTERM])
def test_a_run_ended_in_mid_request_goes_on_without_asking_again(tmp_path, end):
    with stuck_chain() as site:
        call = ["crawl", site.url(), "--delay=0", "-o", "job", "--export", "out.csv"]
        with running(*call, cwd=tmp_path) as run:
            wait_for(lambda: site.asked("/2"))
            run.send_signal(end)
            said = run.communicate(timeout=10)[1]  # far less than the request's time-out
        if end != signal.SIGKILL:
            assert run.returncode == 130
            assert "Interrupted" in said
            assert "netrake resume job" in said
            assert exported(tmp_path / "out.csv") == ["/"]
        assert netrake.Job(tmp_path / "job").status().state == "stopped"
        assert command(*call, cwd=tmp_path).returncode == 0
        assert (site.asked("/"), site.asked("/3")) == (1, 1)
    assert exported(tmp_path / "out.csv") == ["/", "/2", "/3"]


@pytest.mark.parametrize("end", [signal.SIGINT, signal.SIGTERM])
def test_a_document_whose_reading_is_interrupted_does_not_pass_for_damaged(tmp_path, end):
    paper = served(readable_pdf(zlib.compress(b"BT /F 12 Tf (Leaves rot) Tj ET")), "application/pdf")
    with Site({"/a.pdf": paper, "/stuck.pdf": [Answer(hang=True), None]}) as site:
        call = ["download", site.url("/a.pdf"), site.url("/stuck.pdf"), "--markdown", "--delay=0", "--per-site=2"]
        with running(*call, "-o", tmp_path, start_new_session=True) as run:
            wait_for(lambda: site.asked("/stuck.pdf") and (children_of(run.pid) or any(tmp_path.glob("files/a.pdf"))))
            os.killpg(run.pid, end)  # as a terminal or a service manager sends it
            assert run.wait(30) == 130
        assert command(*call, "-o", tmp_path).returncode == 0
    assert [(row["markdown"], row["note"]) for row in netrake.Job(tmp_path).rows("files")] == [("Leaves rot", None)]


@pytest.mark.parametrize("end", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_extract_leaves_no_temporary_job(tmp_path, end):
    with (
        stuck_chain() as site,
        running("extract", site.url("/2"), "--delay=0", env=os.environ | {"TMPDIR": str(tmp_path)}) as run,
    ):
        wait_for(lambda: site.asked("/2"))
        run.send_signal(end)
        assert run.wait(10) == 130
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("end", [signal.SIGINT, *[signal.SIGTERM] * 4])  # where it strikes is a matter of chance
def test_a_busy_web_page_ends_quietly(tmp_path, end):
    with running("ui", "--no-open", "--jobs", tmp_path, stdout=subprocess.PIPE) as server:
        url = urlsplit(server.stdout.readline().strip())
        with socket.create_connection((url.hostname, url.port)) as link:
            link.sendall(f"HEAD {url.path} HTTP/1.1\r\nHost: {url.netloc}\r\n\r\n".encode() * 200)
            assert link.recv(12) == b"HTTP/1.1 200"
            server.send_signal(end)
            said = server.communicate(timeout=60)[1]
    assert (server.returncode, said.strip().splitlines()[1:]) == (130, [])


def test_a_running_job_can_be_looked_at_but_not_run_again(tmp_path):
    job = tmp_path / "job"
    with stuck_chain() as site, running(*(call := ["crawl", site.url(), "--delay=0", "-o", job])):
        wait_for(lambda: site.asked("/2"))
        status = json.loads(command("status", job, "--json").stdout)
        assert status == {"state": "running", "pages": 1, "files": 0, "skipped": 0, "failed": 0, "queued": 1}
        assert "queued" in command("why", job, site.url("/2")).stdout
        assert command("export", job, "-o", tmp_path / "now.xlsx").returncode == 0
        assert exported(tmp_path / "now.xlsx") == ["/"]
        for second in (call, ["resume", job], ["replay", job]):
            assert "is running now" in refusal(command(*second), 1)
        assert site.asked("/2") == 1


def with_room_for(size, *arguments):
    import resource

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    return subprocess.run([*NETRAKE, *map(str, arguments)], preexec_fn=limit, capture_output=True, text=True)


@pytest.mark.parametrize("room", [0, 50_000, 700_000])
def test_a_full_disk_gets_one_line_and_the_job_goes_on_later(tmp_path, room):
    pages, file = tree(100, padding=10_000), tmp_path / "out.csv"
    with Site(pages) as site:
        call = ["crawl", site.url("/0"), "--scope=host", "--delay=0", "-o", tmp_path / "job", "--export", file]
        assert "room" in refusal(with_room_for(room, *call, "--quiet"), 1)
        assert command(*call).returncode == 0
        assert len(site.log) <= len(pages) + 5
    assert exported(file) == sorted(pages)


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "xlsx", "parquet", "warc.gz"])
def test_an_export_with_no_room_leaves_the_earlier_file(tmp_path, suffix):
    noise, file = random.Random(0), tmp_path / f"out.{suffix}"
    with Site(
        {"/": page("Home", "/a", "/b")} | {at: page(noise.randbytes(15_000).hex()) for at in ("/a", "/b")}
    ) as site:
        job = crawled(tmp_path / "job", site.url())
    file.write_text("earlier")
    assert "make room" in refusal(with_room_for(33_000, "export", job.path, "-o", file), 1)
    assert file.read_text() == "earlier"
    assert {path.name for path in tmp_path.iterdir()} == {"job", file.name}


DAMAGE = {
    "overwritten": lambda data: b"not a database " * 1000,
    "cut short": lambda data: data[: len(data) // 3],
    "zeroed within": lambda data: data[:8192] + bytes(len(data) - 8192),
}


@pytest.mark.parametrize("how", DAMAGE)
def test_a_damaged_job_gets_one_line_and_is_left_as_it_is(tmp_path, how):
    with Site({"/": page("Home")}) as site:
        job = crawled(tmp_path / "job", site.url())
        database = job.path / "job.db"
        database.write_bytes(damaged := DAMAGE[how](database.read_bytes()))
        assert "damaged" in refusal(command("crawl", site.url(), "-o", job.path), 1)
    for use in (job.status, job.replay, job.resume().run, lambda: job.export(tmp_path / "out.csv")):
        with pytest.raises(netrake.JobError, match="damaged"):
            use()
    assert database.read_bytes() == damaged


def test_a_damaged_kept_page_is_named_as_damage(tmp_path):
    with Site({"/": page("Home " * 1000)}) as site:
        job = crawled(tmp_path / "job", site.url())
    with closing(sqlite3.connect(job.path / "job.db")) as db, db:
        db.execute("UPDATE bodies SET body = substr(body, 1, 12)")
    assert "damaged" in refusal(command("export", job.path, "-o", tmp_path / "out.warc.gz"), 1)
    assert "Left 1 page as before" in job.replay().notes[0]
    assert paths(job) == ["/"]


@pytest.mark.parametrize("text", ["depth = = 1", "", 'format = "1"'])
def test_a_broken_job_toml_is_named_and_the_way_out_works(tmp_path, text):
    with Site({"/": page("Home", "/a"), "/a": page("A")}) as site:
        job = crawled(tmp_path / "job", site.url())
        (job.path / "job.toml").write_text(text)
        with pytest.raises(netrake.JobError, match=r"job\.toml.*delete it"):
            job.resume().run()
        (job.path / "job.toml").unlink()
        assert [row["change"] for row in crawled(job.path, site.url()).rows()] == ["same", "same"]


@pytest.mark.parametrize(
    ("line", "encoding", "said"),
    [
        ('max_pages = "many"', "utf-8", "max_pages takes a whole number"),
        ("depth =\xa01", "utf-8", "no-break space"),
        ("user_agent = “me”", "utf-8", "curly quotes"),
        ('ca_file = "\\u0000"', "utf-8", "null character"),
        ("# café", "cp1252", "save it as UTF-8"),
        ("", "utf-16", "save it as UTF-8"),
    ],
)
def test_a_fault_in_job_toml_is_named_as_it_stands_in_the_file(tmp_path, line, encoding, said):
    (tmp_path / "a.html").write_text(page("A"))
    job = crawled(tmp_path / "job", tmp_path / "a.html")
    (job.path / "job.toml").write_text(f"{(job.path / 'job.toml').read_text()}{line}\n", encoding)
    with pytest.raises(netrake.JobError, match=said):
        job.resume().run()
