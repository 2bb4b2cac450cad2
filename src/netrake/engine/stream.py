"""A run as its callers want it: awaited or streamed."""

import asyncio
import threading
import time
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, asynccontextmanager
from math import inf
from typing import TypeVar

from netrake.engine.blocking import GIVEN_UP
from netrake.engine.progress import Progress
from netrake.engine.run import Run
from netrake.engine.sending.memory import SiteMemory
from netrake.engine.shared.open_job import OpenJob
from netrake.job.addresses import State
from netrake.job.database import fact
from netrake.job.records import input_lines, page_lines
from netrake.job.summary import Summary

BATCH = 200
MOST_AHEAD = 1000  # pages fetched beyond those that the caller has taken
REPORT_EVERY = 0.2
T = TypeVar("T")
Watcher = Callable[[Progress], object]


class _Reports:
    """Tells the caller's watcher, if there is one, when a run's counts have changed."""

    def __init__(self, run: Run, watcher: Watcher | None) -> None:
        self._run, self._watcher = run, watcher
        self._told: list[int] = []
        self._when = -inf

    def tick(self, last: bool = False) -> None:
        if self._watcher and (last or time.monotonic() - self._when >= REPORT_EVERY):
            store = self._run.job.store
            if (counts := [*store.counts, store.files]) != self._told:
                self._told, self._when = counts, time.monotonic()
                self._watcher(self._run.coordinator.progress())


@asynccontextmanager
async def opened(opening: AbstractContextManager[OpenJob]) -> AsyncIterator[OpenJob]:
    """Opening may copy a long list or wait for the user in a window, so it takes another thread meanwhile."""
    given_up = threading.Event()

    def enter() -> OpenJob:
        GIVEN_UP.set(given_up)
        return stack.enter_context(opening)

    with ExitStack() as stack:
        task = asyncio.create_task(asyncio.to_thread(enter))
        try:
            await asyncio.wait([task])
        finally:
            given_up.set()
            job = await outlasted(task)
        yield job


async def records(
    opening: AbstractContextManager[OpenJob],
    follow: bool,
    finished: Callable[[Summary], None],
    memory: SiteMemory | None = None,
    watcher: Watcher | None = None,
) -> AsyncGenerator[list[bytes], None]:
    """Batches of records: a crawl's pages as they are read or, with `follow` off, each source's own in order."""
    async with opened(opening) as job:
        run, stored, db = Run(job, follow, memory), asyncio.Event(), job.store.db
        cursor = since = fact(db, "since", 0)  # an update gives each page as it is asked for again
        reports = _Reports(run, watcher)

        def on_tick() -> None:
            run.coordinator.paused = follow and job.store.counts[State.READ] - (cursor - since) > MOST_AHEAD
            stored.set()
            reports.tick()

        def next_pages() -> Iterator[tuple[int, bytes]]:
            return page_lines(db, cursor, BATCH)

        def next_inputs() -> Iterator[tuple[int, bytes]]:
            for number, line in input_lines(db, cursor, BATCH):
                if line is None:
                    return
                yield number, line

        task = asyncio.create_task(run.go(on_tick))
        task.add_done_callback(lambda _: stored.set())
        try:
            while not (task.done() and task.exception()):
                stored.clear()
                if batch := list(next_pages() if follow else next_inputs()):
                    cursor = batch[-1][0]
                    yield [line for _, line in batch]
                    await asyncio.sleep(0)
                elif task.done():
                    reports.tick(last=True)
                    break
                else:
                    await stored.wait()
        finally:
            finished(await _stopped(run, task))


async def to_the_end(run: Run, watcher: Watcher | None = None, on: asyncio.AbstractEventLoop | None = None) -> Summary:
    """A run that stops as at Ctrl-C when its caller is cancelled. It may run `on` the loop of another thread."""
    reports = _Reports(run, watcher)
    going = run.go(reports.tick)
    task = asyncio.wrap_future(asyncio.run_coroutine_threadsafe(going, on)) if on else asyncio.create_task(going)
    try:
        await asyncio.wait([task])
    finally:
        summary = await _stopped(run, task)
    reports.tick(last=True)
    return summary


async def _stopped(run: Run, task: asyncio.Future[Summary]) -> Summary:
    run.interrupt()
    return await outlasted(task)


async def outlasted(task: asyncio.Future[T]) -> T:
    """The job closes next, so this waits even if cancelled again, as anyio does at every await."""
    cancelled = None
    while not task.done():
        try:
            await asyncio.wait([task])
        except asyncio.CancelledError as error:
            cancelled = error
    if cancelled:
        raise cancelled
    return task.result()
