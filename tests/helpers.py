"""Running netrake as a user does."""

import subprocess
import sys
from contextlib import suppress

import netrake

NETRAKE = [sys.executable, "-m", "netrake"]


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
