"""A run as Python callers hold it: something to iterate over, or to run to its end."""

import asyncio
import time
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterator
from contextlib import AbstractContextManager, aclosing

from netrake.engine.blocking import blocking, completed
from netrake.engine.run import Run
from netrake.engine.sending.memory import SiteMemory
from netrake.engine.shared.open_job import OpenJob
from netrake.engine.stream import Watcher, opened, records, to_the_end
from netrake.job.folder import Folder
from netrake.job.summary import Summary
from netrake.page import Page, decode_page

TIME_TO_LET_GO = 2.0  # seconds that a run may take to stop


class Crawl:
    """A crawl that runs as it is iterated over, with `for` or `async for`. Leaving the loop stops it, resumably."""

    def __init__(
        self,
        opening: Callable[[], AbstractContextManager[OpenJob]],
        folder: Folder | None,
        memory: SiteMemory | None,
        progress: Watcher | None,
    ) -> None:
        self._opening, self._folder, self._memory, self._progress = opening, folder, memory, progress
        self.summary: Summary | None = None  # set when the run ends

    def __iter__(self) -> Iterator[Page]:
        for batch in blocking(self._batches()):
            yield from map(decode_page, batch)

    async def __aiter__(self) -> AsyncIterator[Page]:
        await wait_for_a_loop_just_left(self._folder)
        async with aclosing(self._batches()) as batches:
            async for batch in batches:
                for line in batch:
                    yield decode_page(line)

    def run(self) -> Summary:
        """Run to the end without looking at the pages."""
        return completed(self.run_async())

    async def run_async(self) -> Summary:
        """`run`, to be awaited. Cancelling it stops the job, resumably."""
        await wait_for_a_loop_just_left(self._folder)
        async with opened(self._opening()) as job:
            self.summary = await to_the_end(Run(job, True, self._memory), self._progress)
        self.summary.require_success()
        return self.summary

    async def _batches(self) -> AsyncGenerator[list[bytes], None]:
        def finished(summary: Summary) -> None:
            self.summary = summary

        async with aclosing(records(self._opening(), True, finished, self._memory, self._progress)) as batches:
            async for batch in batches:
                yield batch
        if self.summary:
            self.summary.require_success()


async def wait_for_a_loop_just_left(folder: Folder | None) -> None:
    """After `break`, Python closes an async generator only in later turns of the event loop."""
    until = time.monotonic() + TIME_TO_LET_GO
    while folder and folder.database.exists() and folder.is_running() and time.monotonic() < until:
        await asyncio.sleep(0.02)
