"""What the user is told before a run and after it, beside the counts."""

import sqlite3
from collections import Counter
from collections.abc import Iterator

import msgspec

from netrake.engine.coordinator import Coordinator
from netrake.engine.shared.open_job import OpenJob
from netrake.job import changes, tracking
from netrake.job.database import fact
from netrake.job.summary import status_of
from netrake.job.tables import roots_by_mode
from netrake.sources.given import may_be_list
from netrake.text import counted

MOST_PARKED = 5
MOST_SAMPLED = 5000  # about as many pages, evenly spread, tell whether a field matches


def opening_notes(job: OpenJob, follow: bool) -> Iterator[str]:
    settings = job.settings
    if follow and job.reach.lists_alone and not job.was_done:
        if settings.lists and not settings.download:
            yield "Addresses from a list are read alone. Give --depth or --scope to follow their links."
        if settings.search:
            yield "Search results are read alone. Give --depth or --scope to follow their links."
    if settings.key and not fact(job.store.db, "reading")["records"]:
        yield "--key has no effect, as this job reads no records. They come with --records, --induce or `rows`."
    yield from job.shelf.notes()
    if any(source.startswith("file:") and may_be_list(source) for source in settings.sources):
        yield "A file named as a source is itself taken. For the addresses in it, use --from."


def closing_notes(job: OpenJob, coordinator: Coordinator) -> Iterator[str]:
    db, parked = job.store.db, coordinator.parked
    count, *lines = fact(db, "left_out", [0])
    if count:
        yield f"Left out {counted(count, 'line')} of the list with no address: {'; '.join(lines)}"
    if coordinator.updating:
        yield from changes.lines(db, "files and pages" if job.settings.download else "pages")
    if not job.settings.mode:
        yield from _modes(db)
    if not coordinator.interrupted:
        yield from missed_fields(db)
        yield from missed_key(db, job.settings.key)
    if undrawn := fact(db, "undrawn"):
        count, first, lack = undrawn
        yield f"{counted(count, 'page')} may need a browser, such as {first}, but {lack}."
    if coordinator.steps:
        yield from coordinator.steps.notes()
    for search in coordinator.searches.finished if coordinator.searches else ():
        yield from search.lines()
    for site, cause in list(parked.items())[:MOST_PARKED]:
        yield f"{site} is left for a later run: {cause}"
    if len(parked) > MOST_PARKED:
        yield f"So are {len(parked) - MOST_PARKED:,} more sites; see the journal."


def _modes(db: sqlite3.Connection) -> list[str]:
    """A line on the modes that a download chose for its roots."""
    chosen = [row for row in roots_by_mode(db).items() if not row[0].startswith("recipe ")]
    said = [mode if len(chosen) == 1 else f"{mode} for {counted(roots, 'root')}" for mode, roots in chosen]
    return [f"Mode: {', '.join(said)}. --mode chooses between page, gallery, forum and site."] if said else []


def missed_key(db: sqlite3.Connection, key: str | None) -> list[str]:
    """Now, since the first update may be a week away."""
    if not key or not fact(db, "reading")["records"]:
        return []
    fault = tracking.key_fault(key, tracking.field_names(db, key))
    return [f"{fault} Until then, an update is refused."] if fault else []


def missed_fields(db: sqlite3.Connection) -> list[str]:
    """A line for each of the user's fields that matched nothing on most pages, or in most rows."""
    reading, found, total = fact(db, "reading", {}), Counter[str](), 0
    names = reading.get("fields") or reading.get("row_fields")
    if not names:
        return []
    sql = "SELECT CAST(record AS BLOB) FROM pages WHERE seq % max(1, (SELECT max(seq) FROM pages) / ?) = 0"
    for (record,) in db.execute(sql, (MOST_SAMPLED,)):
        page = msgspec.json.decode(record)
        rows = [page.get("fields", {})]
        if "row_fields" in reading:
            own = (row["fields"] for row in page.get("records", ()))
            rows = [{name: field["value"] for name, field in row.items() if field["source"] == "fields"} for row in own]
        for row in filter(None, rows):
            total += 1
            found.update(name for name, value in row.items() if value is not None)
    if not total and "row_fields" in reading and status_of(db, False).pages:
        return ["No page had a row with any of the fields. Check the selector for `rows`."]
    where = "in {:,} of {:,} rows" if "row_fields" in reading else "on {:,} of {:,} pages"
    where += " in a sample" * (status_of(db, False).pages >= 2 * MOST_SAMPLED)
    missed = {name: where.format(total - found[name], total) for name in names if 2 * found[name] < total}
    return [f"The field '{name}' matched nothing {count}. Check its selector." for name, count in missed.items()]
