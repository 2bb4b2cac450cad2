"""Files whose bytes had not reached the disk are taken again. What the user did to the others stays."""

import os
import sqlite3
import time
from contextlib import closing

import pytest
from helpers import command, downloaded, saved
from media import png, served, showing
from server import Site

BODIES = {f"{n}.png": png(n, 5000) for n in range(6)}


@pytest.fixture
def site():
    pictures = {f"/{name}": served(body, headers={"ETag": f'"{name}"'}) for name, body in BODIES.items()}
    with Site({"/": showing(*BODIES), **pictures}) as site:
        yield site


def before_the_restart(job, changed, older=()):
    """Date the job to before the machine's start, with these files as the disk has them."""
    then = time.time() - time.monotonic() - 3600
    for name, body in changed.items():
        file = job.path / "files" / name
        file.unlink() if body is None else file.write_bytes(body)
    for file in (job.path / "files").iterdir():
        os.utime(file, (then, then - (1000 if file.name in older else 5)))
    with closing(sqlite3.connect(job.path / "job.db")) as db, db:
        db.execute("UPDATE facts SET value = ? WHERE name = 'written'", (then,))


def resumed(site, job):
    """The pictures that a resume asks for."""
    site.log.clear()
    assert command("resume", job.path).returncode == 0
    return sorted(request.path[1:] for request in site.log if request.path.endswith(".png"))


def test_empty_zeroed_and_vanished_files_are_taken_again_under_their_names(site, tmp_path):
    job = downloaded(tmp_path / "job", site.url("/"))
    before_the_restart(job, {"3.png": b"", "4.png": bytes(5000), "5.png": None})
    assert resumed(site, job) == ["3.png", "4.png", "5.png"]
    assert saved(job) == BODIES
    assert job.status().files == len(list(job.rows())) == 6
    assert resumed(site, job) == []


def test_a_replay_does_not_hide_a_zeroed_file_from_the_next_run(site, tmp_path):
    job = downloaded(tmp_path / "job", site.url("/"))
    before_the_restart(job, {"4.png": bytes(5000)})
    job.replay()
    assert resumed(site, job) == ["4.png"]
    assert saved(job) == BODIES


def test_an_update_does_not_take_a_zeroed_file_for_the_same(site, tmp_path):
    job = downloaded(tmp_path / "job", site.url("/"))
    before_the_restart(job, {"4.png": bytes(5000)})
    assert saved(downloaded(tmp_path / "job", site.url("/"))) == BODIES
    assert job.status().files == 6


def test_files_that_the_user_changed_or_removed_are_left(site, tmp_path):
    job = downloaded(tmp_path / "job", site.url("/"))
    before_the_restart(job, {"0.png": b"edited during the job", "2.png": None}, older=["0.png"])
    (job.path / "files/4.png").write_bytes(b"edited since")
    assert resumed(site, job) == []
    assert saved(job)["4.png"] == b"edited since"


def test_files_that_the_user_changed_while_the_job_ran_are_left(site, tmp_path):
    job = downloaded(tmp_path / "job", site.url("/"))
    edited = {"3.png": BODIES["3.png"][:3001], "4.png": BODIES["4.png"] + b"a tag", "5.png": BODIES["0.png"]}
    before_the_restart(job, edited | {"2.png": BODIES["2.png"][:4096]})
    assert resumed(site, job) == ["2.png"]
    assert saved(job) == BODIES | edited


def test_a_job_whose_files_were_all_moved_away_asks_for_none(site, tmp_path):
    job = downloaded(tmp_path / "job", site.url("/"))
    before_the_restart(job, dict.fromkeys(BODIES))
    assert resumed(site, job) == []
