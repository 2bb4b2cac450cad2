"""Running netrake as a user does."""

import csv
import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

import netrake

NETRAKE = [sys.executable, "-m", "netrake"]


def require(missing):
    """Skips for something missing, unless scripts/test was able to install it."""
    if missing:
        (pytest.fail if os.environ.get("NETRAKE_TEST_BROWSER") else pytest.skip)(missing)


def command(*arguments, cwd=None, input=None, env=None, timeout=90):
    """The command line, to its end. No run may end in a traceback."""
    done = subprocess.run(
        [*NETRAKE, *map(str, arguments)], cwd=cwd, input=input, env=env, timeout=timeout, capture_output=True, text=True
    )
    assert "Traceback" not in done.stderr, done.stderr
    return done


def crawled(folder, *sources, **settings):
    """A finished job, crawled with no delay unless one is given."""
    with suppress(netrake.NothingRead):
        netrake.crawl(*sources, output=folder, **{"delay": 0, **settings}).run()
    return netrake.Job(folder)


def path_of(url):
    return "/" + url.split("/", 3)[3]


def paths(job, table="pages", column="url"):
    """The sorted paths in a column, repeats kept."""
    return sorted(path_of(row[column]) for row in job.rows(table))


def reasons(job, table="skipped"):
    """Each skipped or failed path with its reason or code."""
    return {path_of(row["url"]): row["reason" if table == "skipped" else "code"] for row in job.rows(table)}


@contextmanager
def running(*arguments, **options):
    """The command line in the background, with its messages in a pipe. It is killed if it outlasts the block."""
    with subprocess.Popen([*NETRAKE, *map(str, arguments)], stderr=subprocess.PIPE, text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)
    return result


def refusal(done, code=2):
    """The one line that a refused command printed."""
    assert (done.returncode, done.stdout) == (code, ""), done.stderr
    (line,) = done.stderr.splitlines()
    assert line.startswith("netrake: ")
    return line


def read_table(file):
    """An exported file's rows, read by a library other than the one that wrote it."""
    if file.suffix == ".jsonl":
        return [json.loads(line) for line in file.read_bytes().splitlines()]
    if file.suffix == ".csv":
        with file.open(encoding="utf-8", newline="") as lines:
            return list(csv.DictReader(lines))
    if file.suffix == ".parquet":
        import pyarrow.parquet

        return pyarrow.parquet.read_table(file).to_pylist()
    import openpyxl

    header, *rows = openpyxl.load_workbook(file).active.values
    return [dict(zip(header, row, strict=True)) for row in rows]


def children_of(parent):
    found = []
    for task in Path(f"/proc/{parent}/task").iterdir():
        with suppress(FileNotFoundError, ProcessLookupError):  # a thread that has just ended
            found += map(int, (task / "children").read_text().split())
    return found


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].startswith("Z")
    except OSError:
        return True


def downloaded(folder, *sources, **settings):
    """A finished download, with no delay unless one is given."""
    with suppress(netrake.NothingRead):
        netrake.download(*sources, output=folder, **{"delay": 0, **settings})
    return netrake.Job(folder)


def saved(job):
    """The bytes of everything in a job's folder of files, by path."""
    files = job.path / "files"
    return {path.relative_to(files).as_posix(): path.read_bytes() for path in files.rglob("*") if path.is_file()}
