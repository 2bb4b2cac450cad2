"""One run of an open job from start to summary: the crawl, its export and its journal."""

import asyncio
import sqlite3
import time
from collections.abc import Callable
from contextlib import closing, suppress
from math import inf

from netrake.engine.coordinator import Coordinator
from netrake.engine.notes import closing_notes, opening_notes
from netrake.engine.sending.memory import SiteMemory
from netrake.engine.shared.open_job import OpenJob
from netrake.engine.steering import Steering
from netrake.job import summary, tracking
from netrake.job.addresses import State
from netrake.job.database import connect, fact, set_fact
from netrake.job.delivery import content_folder, deliver
from netrake.job.endings import CUT_SHORT, note_ending
from netrake.job.export import Abandoned, Export, Exported, Growing, export_of
from netrake.job.folder import shown
from netrake.job.summary import Summary
from netrake.settings import described

GROW_EVERY = 0.2
TIME_TO_TIDY = 1.0  # seconds after Ctrl-C for the export and the summary
_JOURNALLED = ("ignore_robots", "ignore_crawl_delay", "insecure", "allow_private", "ignore_traps")


class Run:
    def __init__(self, job: OpenJob, follow: bool = True, memory: SiteMemory | None = None) -> None:
        self.job, settings = job, job.settings
        self.coordinator = Coordinator(job, follow, memory)
        self._export = export_of(settings)
        # During an update, the last whole file is worth more than a part of the next.
        grows = self._export and self._export.suffix in (".csv", ".jsonl") and not self.coordinator.updating
        self._growing = Growing(self._export, job.store.db) if self._export and grows else None
        self._steering = Steering(job, self.coordinator.progress, self.interrupt) if follow else None
        self._grown = 0.0
        self._deadline = inf
        self.opening_notes = list(opening_notes(job, follow))

    def interrupt(self) -> None:
        """Stop soon, resumably. Safe in a signal handler and from another thread."""
        self.coordinator.interrupted = True
        self._deadline = min(self._deadline, time.monotonic() + TIME_TO_TIDY)

    async def go(self, on_tick: Callable[[], None] = lambda: None) -> Summary:
        job, started = self.job, time.monotonic()
        try:
            result = self._summary("finished-before" if job.was_done else await self._crawl(on_tick), started)
            if self._export:
                await self._write_export(self._export, result)
            if target := content_folder(job.store.db):
                await asyncio.to_thread(deliver, job.folder, target)
                result.notes.append(f"Copied the files to {target}.")
        finally:
            if self._growing:
                self._growing.discard()
        self._add_reasons(result)
        if not job.was_done:
            job.folder.note(next(result.lines()))
            if self._steering:
                self._steering.finish(result)
        # Only now, as a run that was killed over its export must not be followed by an update.
        note_ending(job.store.db, result.ending)
        job.store.commit()
        return result

    async def _crawl(self, on_tick: Callable[[], None]) -> str:
        """Gives the ending."""
        job = self.job

        def tick() -> None:
            if self._growing and time.monotonic() - self._grown > GROW_EVERY:
                complete = self._growing.grow(0.03)
                self._grown = time.monotonic() if complete else 0.0
            if self._steering:
                self._steering.tick()
            on_tick()

        began = "update began" if self.coordinator.updating else "run began"
        waived = " ".join(described()[name].flag for name in _JOURNALLED if getattr(job.settings, name))
        for line in (f"{began}, with {waived}" if waived else began, *self.opening_notes):
            job.folder.note(line)
        if self._steering:
            self._steering.tick()
        ending = await self.coordinator.run(tick)
        if ending not in CUT_SHORT and not await self._compared():
            ending = "interrupted"
        set_fact(job.store.db, "done", ending == "done")
        set_fact(job.store.db, "needs", self.coordinator.needs)
        job.store.commit()
        return ending

    def _summary(self, ending: str, started: float) -> Summary:
        job, db = self.job, self.job.store.db
        return Summary(
            job.folder.name,
            summary.status_of(db, False),
            ending,
            time.monotonic() - started,
            notes=list(closing_notes(job, self.coordinator)),
            table=fact(db, "reading")["table"],
            size=job.store.bytes,
            is_update=bool(self.coordinator.updating),
            has_list=bool(job.settings.lists),
            checks_links=job.settings.check_links,
            listed=job.settings.list_only,
            steps=summary.steps_of(db),
            needs=list(dict.fromkeys(self.coordinator.needs.values())),
        )

    async def _compared(self) -> bool:
        """Mark an update's records, all or none. False if the run was interrupted."""
        if not self.coordinator.updating:
            return True
        store = self.job.store
        self.coordinator.updating.finish()
        with closing(tracking.compare(store.db)) as comparing:
            for number, _ in enumerate(comparing):
                if number % 500 == 0:
                    await asyncio.sleep(0)
                if self.coordinator.interrupted:
                    break
            else:
                return True
        store.rollback()
        store.recount()
        return False

    def _out_of_time(self) -> bool:
        return time.monotonic() > self._deadline

    async def _caught_up(self, growing: Growing) -> bool:
        while not self._out_of_time():
            rows = growing.rows
            if (complete := growing.grow(0.1)) or growing.rows == rows:
                return complete
            await asyncio.sleep(0)
        return False

    async def _write_export(self, export: Export, result: Summary) -> None:
        growing = self._growing
        store = self.job.store
        if growing and export.grows_whole(store.db) and not store.revised and await self._caught_up(growing):
            result.exported = Exported(export.path, export.table, growing.rows)
            return

        def write() -> Exported:
            with closing(connect(self.job.folder.database)) as db:
                return export.write(db, self._out_of_time)

        try:
            result.exported = await asyncio.to_thread(write)
        except Abandoned:
            result.ending = "interrupted"
            result.notes.append(
                f"There was no time to finish {shown(export.path)}. Resuming writes it, and so does `netrake export`."
            )

    def _add_reasons(self, result: Summary) -> None:
        db = self.job.store.db
        db.set_progress_handler(self._out_of_time, 100_000)
        with suppress(sqlite3.OperationalError):  # out of time: the counts alone must do
            if result.status.failed:
                result.failed = summary.tallies(db, State.FAILED)
            if result.status.skipped:
                result.skipped = summary.tallies(db, State.SKIPPED)
                is_alone = self.job.reach.lists_alone and not self.job.settings.sources
                result.left_out = [] if self.coordinator.interrupted or is_alone else summary.left_out(db)
        db.set_progress_handler(None, 0)
