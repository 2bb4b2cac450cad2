"""Documents from local folders."""

import os
import sys

import pytest
from helpers import command, downloaded, read_table, saved
from media import pdf, png

TREE = {
    "Plan.PDF": pdf(1),
    "notes #1.txt": b"Raking\n\nLeaves fall in autumn.\n",
    "tool.py": b"print()\n",
    "2024/plan.pdf": pdf(2),
    "2024/photo.png": png(3),
    "2024/may/100% sure.pdf": pdf(4),
    "2024/may/index.html": b"<title>May</title>",
}


@pytest.fixture
def docs(tmp_path):
    for name, body in TREE.items():
        (tmp_path / "docs" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "docs" / name).write_bytes(body)
    return tmp_path / "docs"


def state_of(folder):
    return {path: (path.stat().st_mtime_ns, path.stat().st_nlink) for path in folder.rglob("*")}


@pytest.mark.parametrize(
    ("settings", "names"),
    [
        ({"name": "*.pdf"}, ["Plan.PDF", "2024/plan.pdf", "2024/may/100% sure.pdf"]),
        ({"name": "*.pdf", "depth": 1}, ["Plan.PDF", "2024/plan.pdf"]),
        ({"name": "*.pdf", "exclude": "*/2024/*"}, ["Plan.PDF"]),
        ({}, ["2024/photo.png"]),
        ({"types": "all"}, list(TREE)),
    ],
)
def test_files_are_copied_with_their_folders_and_the_source_is_unchanged(docs, tmp_path, settings, names):
    before = state_of(docs)
    job = downloaded(tmp_path / "job", docs, keep_folders=True, **settings)
    assert saved(job) == {f"docs/{name}": TREE[name] for name in names}
    assert state_of(docs) == before


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "jsonl"])
def test_a_listing_of_many_roots_can_be_given_back(docs, tmp_path, suffix):
    (tmp_path / "more").mkdir()
    (tmp_path / "more/a.pdf").write_bytes(pdf(5))
    call = ["download", "docs", "more", "--list-only", "--name=*.pdf", "-o", "list", "--export", f"list.{suffix}"]
    assert "4 files listed" in command(*call, cwd=tmp_path).stderr
    assert [row["root"].split("/")[-2] for row in read_table(tmp_path / f"list.{suffix}")] == ["docs"] * 3 + ["more"]
    assert not (tmp_path / "list/files").exists()
    job = downloaded(tmp_path / "job", lists=tmp_path / f"list.{suffix}", keep_folders=True)
    assert sorted(saved(job)) == ["docs/2024/may/100% sure.pdf", "docs/2024/plan.pdf", "docs/Plan.PDF", "more/a.pdf"]


def test_a_document_named_as_a_source_is_taken_with_its_text(docs, tmp_path):
    job = downloaded(tmp_path / "job", docs / "notes #1.txt", docs / "Plan.PDF", markdown=True)
    text, broken = sorted(job.rows(), key=lambda row: row["name"].lower())
    assert (text["title"], text["markdown"].split("\n")[-1]) == ("Raking", "Leaves fall in autumn.")
    assert broken["markdown"] is None and "could not be read" in broken["note"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs symbolic links and pipes")
@pytest.mark.parametrize("list_only", [False, True])
def test_a_folder_full_of_snares(docs, tmp_path, list_only):
    (tmp_path / "secret.pdf").write_bytes(pdf("secret"))
    (docs / "out.pdf").symlink_to(tmp_path / "secret.pdf")
    (docs / "loop").symlink_to(docs)
    (docs / "self.pdf").symlink_to(docs / "self.pdf")
    os.mkfifo(docs / "pipe.pdf")
    deep = os.open(docs, os.O_RDONLY)  # a path too long to list stands for a closed folder, which root could read
    for _ in range(20):
        os.mkdir("d" * 250, dir_fd=deep)
        above, deep = deep, os.open("d" * 250, os.O_RDONLY, dir_fd=deep)
        os.close(above)
    os.close(deep)
    job = downloaded(docs / "job", docs, types="all", depth="unlimited", list_only=list_only)
    assert sorted(row["name"] for row in job.rows()) == sorted(name.rpartition("/")[2] for name in TREE)
    failed = {row["url"].rstrip("/").rpartition("/")[2] for row in job.rows("failed")}
    assert failed - {"self.pdf"} == {"pipe.pdf", "d" * 250}
