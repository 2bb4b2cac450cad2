"""A file survives a dropped connection and a kill, and is never seen half."""

import hashlib
import random
import sys
import time

import pytest
from helpers import command, downloaded, paths, read_table, running, saved, wait_for
from media import picture, png, ranged, served, showing
from server import Site

import netrake

BODY = png("big", 600_000)
STALLS = {"cut_after": 250_000, "hang": True}


def killed_midway(site, job):
    with running("download", site.url("/big.png"), "--delay=0", "-o", job):
        wait_for(
            lambda: (
                [*job.glob("partial/*.head")] and [p for p in job.glob("partial/*.part") if p.stat().st_size == 250_000]
            )
        )
    assert not list(job.glob("files/*"))


def ranges(site):
    return [request.headers.get("range") for request in site.log if request.path == "/big.png"]


@pytest.mark.parametrize("size", [600_000, 40_000_000])
def test_a_dropped_connection_goes_on_by_range(tmp_path, size):
    body = png("big", size)
    with Site({"/big.png": [ranged(body, {"cut_after": size // 2})]}) as site:
        job = downloaded(tmp_path / "job", site.url("/big.png"))
    assert saved(job) == {"big.png": body}
    assert next(job.rows())["sha256"] == hashlib.sha256(body).hexdigest()
    first, second = ranges(site)
    assert first is None and 0 < int(second.removeprefix("bytes=").rstrip("-")) <= size // 2


@pytest.mark.parametrize(
    ("later", "expected"),
    [
        (ranged(BODY), BODY),
        (served(BODY, headers={"ETag": '"v1"'}), BODY),
        (ranged(png("new", 300_000), tag='"v2"'), png("new", 300_000)),
    ],
    ids=["resumes", "ignores range", "has changed"],
)
def test_a_killed_file_ends_whole(tmp_path, later, expected):
    with Site({"/big.png": [ranged(BODY, STALLS), later]}) as site:
        killed_midway(site, tmp_path / "job")
        job = downloaded(tmp_path / "job", site.url("/big.png"))
    assert saved(job) == {"big.png": expected}
    assert ranges(site) == [None, "bytes=250000-"]
    assert next(job.rows())["width"] == 640


def test_a_partial_file_that_is_whole_is_kept_at_416(tmp_path):
    with Site({"/big.png": ranged(BODY, STALLS)}) as site:
        killed_midway(site, tmp_path / "job")
        next(tmp_path.glob("job/partial/*.part")).write_bytes(BODY)
        assert saved(downloaded(tmp_path / "job", site.url("/big.png"))) == {"big.png": BODY}
    assert ranges(site) == [None, "bytes=600000-"]


@pytest.mark.parametrize("seed", range(2))
def test_kills_at_random_moments_lose_and_double_no_file(tmp_path, seed):
    chance = random.Random(seed)
    files = {f"/{n}/image.png": picture(n % 250, 30_000) for n in range(300)}
    pages = {f"/p{n}": showing(*list(files)[n::10]) for n in range(10)}
    with Site({"/": showing(links=pages), **pages, **files}) as site:
        call = ["download", site.url(), "--delay=0", "--per-site=4", "-o", tmp_path / "job"]
        call += ["--export", tmp_path / "out.csv", *["--keep-folders"] * seed]
        for requests in sorted(chance.sample(range(5, 310), 4)):
            with running(*call) as run:
                wait_for(lambda: len(site.log) >= requests or run.poll() is not None)  # noqa: B023
                time.sleep(chance.random() * 0.02)
        assert command(*call).returncode == 0
    job = netrake.Job(tmp_path / "job")
    assert paths(job, "files") == sorted(files)
    assert len(saved(job)) == (300 if seed else 250)
    for row in read_table(tmp_path / "out.csv"):
        assert (job.path / row["path"]).read_bytes() == files[row["url"].removeprefix(site.url(""))].body


@pytest.mark.skipif(sys.platform != "linux", reason="uses a limit on file size")
def test_a_full_disk_stops_the_job_and_loses_nothing(tmp_path):
    import resource

    body = png("large", 3_000_000)
    with Site({"/big.png": ranged(body)}) as site:
        call = ["download", site.url("/big.png"), "--delay=0", "-o", tmp_path / "job"]
        with running(*call, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10**6, 10**6))) as run:
            said = run.communicate()[1]
        assert (run.returncode, len(said.splitlines())) == (1, 1), said
        assert command(*call).returncode == 0
    assert saved(netrake.Job(tmp_path / "job")) == {"big.png": body}
    assert ranges(site) == [None, "bytes=1000000-"]


def test_a_site_that_never_continues_a_file_is_not_asked_for_ever(tmp_path):
    cut = served(png(1, 500_000), headers={"ETag": '"v1"'}, cut_after=300_000)
    with Site({"/a.png": cut}) as site:
        job = downloaded(tmp_path / "job", site.url("/a.png"), retries=1, max_time=8)
    assert (job.status().failed, site.asked("/a.png")) == (1, 2)


def test_resuming_a_finished_download_leaves_no_partial_folder(tmp_path):
    with Site({"/a.png": served(png(1))}) as site:
        downloaded(tmp_path, site.url("/a.png")).resume().run()
    assert not (tmp_path / "partial").exists()
