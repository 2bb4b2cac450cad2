"""What there is to say of a job at a glance, whichever face ran it. Nothing here reads all of its rows."""

import os
import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from netrake.assist.forms import command_line, settings_in, shell_line, shown_source, values_of
from netrake.assist.wording import in_form_words
from netrake.errors import NetrakeError, UsageError
from netrake.job import summary
from netrake.job.addresses import State
from netrake.job.changes import rounds
from netrake.job.control import read_report
from netrake.job.database import fact, reading
from netrake.job.delivery import content_folder
from netrake.job.flat import usual_table
from netrake.job.folder import Folder
from netrake.job.why import explain
from netrake.read.fields import load_fields
from netrake.reasons import REASONS
from netrake.scope.reach import Reach
from netrake.settings import Settings

JOURNAL_BYTES = 50_000
MOST_TYPED = 1000  # sources; a shell may refuse a longer command
_LIMITS = ("--max-pages", "--max-pages-per-root", "--max-files")


def _settings_of(folder: Folder) -> Settings:
    """A screen asks twice a second, and a job from Python may name a million sources."""
    try:
        stat = folder.toml.stat()
    except OSError:
        return Settings(**folder.read_settings())  # which says what is wrong
    return _read(folder.path, (stat.st_ino, stat.st_mtime_ns, stat.st_size))


@lru_cache(maxsize=200)
def _read(path: Path, version: object) -> Settings:
    return Settings(**Folder(path).read_settings())


def glance(folder: Folder) -> dict[str, Any]:
    """For a list of jobs, in which a damaged one does not hide the others."""
    facts: dict[str, Any] = {"name": folder.path.name, "path": str(folder.path)}
    try:
        folder.require()
        running, settings = folder.is_running(), _settings_of(folder)
        with reading(folder.database) as db:
            facts |= vars(summary.status_of(db, running))
            facts |= {"last_run": fact(db, "written"), "size": fact(db, "files", (0, 0))[1]}
            ended = fact(db, "ended")
    except NetrakeError as error:
        return facts | {"state": "damaged", "problem": in_form_words(str(error))}
    sources = [
        *map(shown_source, settings.sources[:3]),
        *(Path(name).name for name in settings.lists),
        *settings.search,
    ]
    return facts | {
        "sources": sources,
        "more_sources": max(len(settings.sources) - 3, 0),
        "download": settings.download,
        "is_empty": facts["state"] == "done" and not facts["files" if settings.download else "pages"],
        "limit": in_form_words(ended) if ended in _LIMITS else None,
        "go_on": settings_in(f"{ended} unlimited") if ended in _LIMITS else {},  # what resuming must change
    }


def glances(folders: Iterable[Folder]) -> list[dict[str, Any]]:
    """Those last run come first."""
    return sorted(map(glance, folders), key=lambda job: -(job.get("last_run") or 0))


def overview(folder: Folder) -> dict[str, Any]:
    facts = glance(folder)
    if facts["state"] == "damaged":
        return facts
    settings = _settings_of(folder)
    with reading(folder.database) as db:
        needs = list(dict.fromkeys(fact(db, "needs", {}).values())) if facts["state"] == "needs-you" else []
        facts |= {
            "table": _first_table(db, settings),
            "tables": list(_tables(db, settings)),
            "content_folder": content_folder(db),
            "has_kept_pages": _has_rows(db, "bodies"),
            "has_steps": _has_rows(db, "steps"),
            "recipe_failed": facts["failed"] > 0 and _has_failed_step(db),
        }
    report = read_report(folder)
    return facts | {
        "files_folder": str(folder.path / "files"),
        "listed": settings.list_only,
        "needs": list(map(in_form_words, needs)),
        "needs_sign_in": any("sign-in" in need or "--cookies" in need for need in needs)
        or "(sign_in_required)" in report.problem,
        "to_accept": list(dict.fromkeys(re.findall(r"--accept ([\w.:-]*\w)", " ".join([*needs, report.problem])))),
        "report": replace(
            report,
            limited_by=in_form_words(report.limited_by),
            notes=list(map(in_form_words, report.notes)),
            problem=in_form_words(report.problem),
        ),
        "excluded": settings.exclude,
        "command": _command(folder, settings),
    }


def _command(folder: Folder, settings: Settings) -> str:
    if len(settings.sources) > MOST_TYPED:
        return shell_line(["netrake", "resume", str(folder.path)])
    return command_line(values_of(settings) | _files_of(folder, settings))


def _files_of(folder: Folder, settings: Settings) -> dict[str, str]:
    """The job's folder, and the saved fields file if that is what the job has."""
    with suppress(UsageError):
        if load_fields(folder.fields).to_dict() == settings.fields:
            return {"output": str(folder.path), "fields": str(folder.fields)}
    return {"output": str(folder.path)}


def _first_table(db: sqlite3.Connection, settings: Settings) -> str:
    """Whoever has a list read line by line wants it back with their own columns."""
    usual = usual_table(db)
    goes_further = settings.sitemap or settings.external == "follow" or not Reach(settings).lists_alone
    return "inputs" if usual == "pages" and settings.lists and not (goes_further or settings.search) else usual


def _tables(db: sqlite3.Connection, settings: Settings) -> Iterator[str]:
    """The tables of results that this job may have rows in."""
    yield from ["files"] * settings.download
    yield from ["records"] * bool(fact(db, "reading", {}).get("records"))
    yield "pages"
    yield from ["inputs"] * bool(settings.lists) + ["results"] * bool(settings.search) + ["changes"] * bool(rounds(db))
    yield "links"
    yield from ["redirects"] * bool(fact(db, "counts", [0] * len(State))[State.MOVED])


def _has_rows(db: sqlite3.Connection, table: str) -> bool:
    return bool(db.execute(f"SELECT 1 FROM {table} LIMIT 1").fetchone())


def _has_failed_step(db: sqlite3.Connection) -> bool:
    sql = """SELECT 1 FROM failures CROSS JOIN steps USING (address) CROSS JOIN addresses ON id = address
        WHERE reason IN ('recipe_found_nothing', 'recipe_error') LIMIT 1"""
    return _has_rows(db, "steps") and bool(db.execute(sql).fetchone())


def form_values(folder: Folder) -> dict[str, Any]:
    """The job's settings, to change them or to begin a job like it. A list that is gone is taken from its copy."""
    settings = _settings_of(folder)
    values = values_of(settings)
    if settings.lists:
        named = enumerate(settings.lists)
        values["lists"] = [name if Path(name).is_file() else str(folder.list_copy(number)) for number, name in named]
    return values


def not_taken(folder: Folder) -> list[dict[str, Any]]:
    """Failures and then skips, by reason."""
    with reading(folder.database) as db:
        counts = fact(db, "counts", [0] * len(State))
        return [
            {"table": table, "column": column, **tally._asdict()}
            | {name: in_form_words(text) for name, text in REASONS[tally.reason]._asdict().items()}
            for table, column, state in (("failed", "code", State.FAILED), ("skipped", "reason", State.SKIPPED))
            for tally in (summary.tallies(db, state) if counts[state] else ())
        ]


def left_out(folder: Folder) -> list[dict[str, Any]]:
    """The largest parts of the site that the job passed by, each with the settings that would take it."""
    with reading(folder.database) as db:
        return [
            {**group._asdict(), "flags": in_form_words(group.flags), "settings": settings_in(group.flags)}
            for group in summary.left_out(db)
        ]


def why(folder: Folder, address: str) -> dict[str, Any]:
    with reading(folder.database) as db:
        told = explain(db, address)
    return vars(told) | {"message": in_form_words(told.message), "way_out": in_form_words(told.way_out)}


def journal(folder: Folder) -> dict[str, Any]:
    """Its last lines, as time and text, the newest first."""
    try:
        with folder.journal.open("rb") as file:
            start = file.seek(max(file.seek(0, os.SEEK_END) - JOURNAL_BYTES, 0))
            lines = file.read().decode(errors="replace").splitlines()[bool(start) :]
    except FileNotFoundError:
        start, lines = 0, []
    return {"lines": [line.partition(" ")[::2] for line in reversed(lines)], "is_whole": not start}
