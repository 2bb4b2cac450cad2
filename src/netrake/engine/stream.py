"""A run as a stream of page records, for `async for` and, through one wrapper, for `for`."""

import asyncio
import sys
import threading
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterator
from contextlib import AbstractContextManager
from typing import TypeVar

from netrake.engine.loop import new_loop
from netrake.engine.opening import OpenJob
from netrake.engine.run import Run
from netrake.job.addresses import State
from netrake.job.records import input_line, page_lines
from netrake.job.summary import Summary

BATCH = 200
MOST_AHEAD = 1000  # pages fetched beyond those that the caller has taken
T = TypeVar("T")


async def records(
    opening: AbstractContextManager[OpenJob], follow: bool, finished: Callable[[Summary], None]
) -> AsyncGenerator[list[bytes], None]:
    """Batches of records: a crawl's pages as they are read or, with `follow` off, each source's own in order."""
    with opening as job:
        run, stored, db = Run(job, follow), asyncio.Event(), job.store.db
        cursor = 0

        def on_tick() -> None:
            run.coordinator.paused = follow and job.store.counts[State.READ] - cursor > MOST_AHEAD
            stored.set()

        def next_pages() -> Iterator[tuple[int, bytes]]:
            return page_lines(db, cursor, BATCH)

        def next_inputs() -> Iterator[tuple[int, bytes]]:
            sql = """SELECT id, text, address FROM inputs AS i WHERE id > ? AND address IS NOT NULL
                AND id = (SELECT min(id) FROM inputs WHERE address = i.address) ORDER BY id LIMIT ?"""
            for number, text, address in db.execute(sql, (cursor, BATCH)).fetchall():
                if (line := input_line(db, text, address, None)) is None:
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
                    break
                else:
                    await stored.wait()
        finally:
            run.interrupt()
            finished(await task)


async def to_the_end(run: Run) -> Summary:
    """A run that stops as at Ctrl-C when its caller is cancelled."""
    task = asyncio.create_task(run.go())
    try:
        return await asyncio.shield(task)
    except asyncio.CancelledError:
        run.interrupt()
        await task
        raise


def completed(work: Awaitable[T]) -> T:
    """The result of `work`, for a caller that cannot await it."""

    async def once() -> AsyncGenerator[tuple[T], None]:
        yield (await work,)  # None alone would mean the end

    ((result,),) = blocking(once())
    return result


def blocking(source: AsyncGenerator[T, None]) -> Iterator[T]:
    """Run on a loop in another thread, so that it works in a notebook and goes on while the caller is busy."""
    loop = new_loop()
    thread = threading.Thread(target=loop.run_forever, name="netrake", daemon=True)
    thread.start()
    pulling: list[asyncio.Task[T | None]] = []

    async def pull() -> T | None:
        pulling[:] = [asyncio.ensure_future(anext(source, None))]
        return await pulling[0]

    async def close() -> None:
        if pulling and not pulling[0].done():  # Ctrl-C came while we waited
            pulling[0].cancel()
            await asyncio.wait(pulling)
        await source.aclose()
        await loop.shutdown_default_executor()

    try:
        while (item := asyncio.run_coroutine_threadsafe(pull(), loop).result()) is not None:
            yield item
    finally:
        if not sys.is_finalizing():  # by then the thread no longer runs, and the job is as safe as after a kill
            try:
                asyncio.run_coroutine_threadsafe(close(), loop).result()
            finally:
                loop.call_soon_threadsafe(loop.stop)
                thread.join()
                loop.close()
