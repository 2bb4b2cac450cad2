"""Reading a job's kept pages and recipe answers again, with no request. It happens whole or not at all."""

import asyncio
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from typing import Any

from msgspec.structs import replace

from netrake.engine.notes import missed_fields, missed_key
from netrake.engine.opening import held
from netrake.engine.opening.checks import check
from netrake.engine.opening.identity import as_json, changed_job
from netrake.engine.opening.shelf import book_of
from netrake.engine.sending.reservations import stored_rules
from netrake.engine.visits.crew import Crew, spare_cores
from netrake.engine.visits.file import WITH_TEXT, read_text
from netrake.engine.visits.messages import Kept, Outcome, Purpose, Visit
from netrake.errors import JobError, Stopped, UsageError
from netrake.fetch.exchange import Request
from netrake.files.converters import Converters
from netrake.job import summary, tracking
from netrake.job.addresses import State
from netrake.job.changes import rounds
from netrake.job.database import fact, set_fact
from netrake.job.endings import was_cut_short
from netrake.job.export import export_of
from netrake.job.flat import reading_of
from netrake.job.folder import Folder
from netrake.job.steps import kept_steps, result_of, revise_step
from netrake.job.store import Store, Taken
from netrake.job.summary import Summary
from netrake.recipes.book import recipes_in
from netrake.scope.address import origin_of
from netrake.settings import OUTPUT, READING, Settings, checked, described, names_in
from netrake.text import counted

AT_ONCE = 32
WORTH_WORKERS = 500
_BY_READING = ("tdm_reserved", "recipe_found_nothing", "recipe_error")
_OF_RECORDS = ["records", "induce", "fields", "field"]
TAKES = [name for name in names_in(READING, OUTPUT) if name not in ("keep_pages", "output")] + ["recipe"]


async def replay(
    folder: Folder,
    given: Mapping[str, Any],
    on_page: Callable[[int, int], None] | None = None,
) -> Summary:
    """Apply these reading settings, laid over the job's own, to every kept page. `on_page` gets (done, all).

    It raises Stopped at `netrake stop`.
    """

    def look() -> None:
        if folder.stop.exists():
            raise Stopped(f"The replay was stopped, so nothing in {folder.name} changed.")

    def page_done(done: int) -> None:
        look()
        if on_page:
            on_page(done, kept)

    started, values = time.monotonic(), checked(given)
    for name in values.keys() - TAKES:
        raise UsageError(f"replay asks for nothing, so {described()[name].flag} does not apply. Use it with resume.")
    folder.require()
    with held(folder) as store:
        stored = Settings(**folder.read_settings())
        settings = _laid_over(stored, values)
        is_tracked = bool(rounds(store.db)) and as_json(stored, _OF_RECORDS) != as_json(settings, _OF_RECORDS)
        if is_tracked and was_cut_short(store.db) and fact(store.db, "reading")["records"]:
            raise UsageError(
                f"An update of {folder.name} is under way, and other fields would hide what it finds. "
                f"Finish it first with `netrake resume {folder.name}`."
            )
        export = export_of(settings)
        kept = store.run("SELECT count(*) FROM bodies JOIN pages USING (address)").fetchone()[0]
        answers, changed = _read_steps_again(store, settings, values.get("recipe", ()))
        changes_text = settings.markdown != stored.markdown
        has_documents = changes_text and await _read_documents(store, folder, settings.markdown, look)
        if not kept and not answers and not has_documents:
            raise JobError(f"{folder.name} has no kept pages. Run it into a new folder without --no-keep-pages.")
        unchanged = store.counts[State.READ] - await _read_again(store, settings, kept, page_done)
        set_fact(store.db, "reading", reading_of(settings))
        if is_tracked:  # or else every record would count as changed when the update's failures are asked again
            tracking.remember(store.db, settings.key, strict=False)
        if export and export.chosen:
            export.columns(store.db)  # while a refusal still changes nothing
        store.commit()
        folder.write_settings(settings)
        folder.note(f"replayed {counted(kept, 'kept page')}" + f" and {counted(answers, 'answer')}" * bool(answers))

        result = Summary(folder.name, summary.status_of(store.db, False), "replayed", time.monotonic() - started)
        result.table, result.earlier_ending = reading_of(settings)["table"], fact(store.db, "ended")
        result.size, result.listed, result.steps = store.bytes, settings.list_only, summary.steps_of(store.db)
        if answers:
            result.notes.append(f"Of {counted(answers, 'kept answer')} to a recipe, {changed:,} now read differently.")
        if unchanged:
            result.notes.append(f"Left {counted(unchanged, 'page')} as before: not kept, or no longer readable.")
        result.notes += _unknown_rights(store, folder) if settings.respect_tdm else ()
        result.notes += missed_fields(store.db) + missed_key(store.db, settings.key)
        result.failed = [tally for tally in summary.tallies(store.db, State.FAILED) if tally.reason in _BY_READING]
        if export:
            store.db.commit()
            result.exported = export.write(store.db)
        return result


def _unknown_rights(store: Store, folder: Folder) -> Iterator[str]:
    pages = store.run(
        "SELECT url FROM bodies JOIN pages USING (address) JOIN addresses ON id = address WHERE site != ''"
    )
    origins = {origin_of(url) for (url,) in pages}
    if unknown := origins.difference(origin for (origin,) in store.run("SELECT origin FROM tdm")):
        which = f"{counted(len(unknown), 'site')}, such as " * (len(unknown) > 1) + min(unknown)
        yield (
            f"tdmrep.json was never fetched for {which}, so only headers and meta tags were heeded. "
            f"`netrake update {folder.name}` fetches and applies it."
        )


def _laid_over(stored: Settings, values: Mapping[str, Any]) -> Settings:
    if "fields" in values:  # a new fields file replaces all the old fields
        stored = replace(stored, field=())
    return changed_job(stored, values)


def _read_steps_again(store: Store, settings: Settings, named: Sequence[str]) -> tuple[int, int]:
    """Gives the number of answers, and of those that changed. The next run goes on from what they now give."""
    if not named and not store.run("SELECT 1 FROM steps").fetchone():
        return 0, 0
    from netrake.recipes.steps import read_step

    book, names, answers, changed = book_of(settings), set[str](), 0, 0
    for number, call, url, head, body in kept_steps(store.db):
        address, answers = store.get(number), answers + 1
        names.add(call.recipe)
        if address.state not in (State.LISTED, State.FAILED):
            continue  # it will be asked for again
        result = replace(read_step(book[call.recipe], call, url, head, body), secrets={})
        if result != result_of(store.db, number):
            changed += 1
            revise_step(store, number, result)
            if result.problem:
                store.fail(address, result.problem, 0)
            else:
                store.settle(address, State.LISTED)
    if named and names.isdisjoint(mended := [recipe.name for recipe in recipes_in(named)]):
        has = f"It has answers to {', '.join(sorted(names))}" if names else "Give it to a new job with --recipe"
        raise UsageError(f"The job has no kept answer to the recipe {', '.join(mended)}. {has}.")
    if changed:
        store.forget_ways()
        set_fact(store.db, "done", False)
    return answers, changed


async def _read_documents(store: Store, folder: Folder, markdown: bool, look: Callable[[], None]) -> bool:
    """Add or drop the text of a download's documents. False if it has none."""
    sql = f"SELECT address, path, name, kind FROM files WHERE path NOT NULL AND kind IN {WITH_TEXT}"
    documents = store.run(sql).fetchall()
    with closing(Converters()) as converters:
        for number, path, name, kind in documents:
            look()
            taken = Taken(name, kind)
            if markdown and (folder.path / path).is_file():
                await read_text(taken, str(folder.path / path), converters)
            elif markdown:
                taken.note = "its text could not be read: the file has been removed"
            sql = "UPDATE files SET title = ?, markdown = ?, note = ? WHERE address = ?"
            store.run(sql, (taken.title, taken.markdown, taken.note, number))
    return bool(documents)


async def _read_again(store: Store, settings: Settings, kept: int, page_done: Callable[[int], None]) -> int:
    """Gives the number of pages that got a new reading."""
    outcomes: asyncio.Queue[Outcome] = asyncio.Queue()
    # A drawn page was kept as it was drawn, and other fields may lack the key, which only `update` can change.
    brief = check(replace(settings, browser="no", key=None))
    crew, visits, renewed = Crew(brief, outcomes.put_nowait), _visits(store, settings.respect_tdm), 0
    try:
        if kept > WORTH_WORKERS and (workers := spare_cores() if settings.workers is None else settings.workers):
            await crew.hire(workers)
        for done in range(-AT_ONCE, kept):
            if visit := next(visits, None):
                crew.submit(visit)
            if done >= 0:
                renewed += _store(store, await outcomes.get())
                page_done(done + 1)
    finally:
        await crew.close()
    return renewed


def _visits(store: Store, respect_tdm: bool) -> Iterator[Visit]:
    sql = """SELECT bodies.seq, id, url, head, body, json_extract(record, '$.fetch')
        FROM bodies CROSS JOIN pages USING (address) CROSS JOIN addresses ON id = address
        WHERE bodies.seq > ? ORDER BY bodies.seq LIMIT 1"""
    seq = 0
    while row := store.run(sql, (seq,)).fetchone():
        seq, number, url, *kept = row
        visit = Visit(number, Request(url), Purpose.PAGE, kept=Kept(*kept))
        if respect_tdm and (rules := stored_rules(store, origin_of(url))):
            visit.reserved = rules.reserves(url)
        yield visit


def _store(store: Store, outcome: Outcome) -> bool:
    if outcome.record:
        store.run("UPDATE pages SET record = CAST(? AS TEXT) WHERE address = ?", (outcome.record, outcome.number))
    elif outcome.problem and outcome.problem.code == "tdm_reserved":
        store.forget_page(outcome.number)
        store.fail(store.get(outcome.number), outcome.problem, 0)
    else:
        return False
    return True
