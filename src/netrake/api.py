"""`crawl`, the Python face of the engine."""

import asyncio
import os
import time
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterator
from contextlib import AbstractContextManager, aclosing
from pathlib import Path
from typing import Any, ParamSpec

from netrake.engine.opening import OpenJob, start
from netrake.engine.stream import blocking, records
from netrake.errors import NothingRead
from netrake.job.folder import Folder
from netrake.job.summary import Summary
from netrake.page import Page, decode_page
from netrake.settings import Settings, checked

TIME_TO_LET_GO = 2.0  # seconds that a run may take to stop
P = ParamSpec("P")


class Crawl:
    """A crawl that runs as it is iterated over, with `for` or `async for`. Leaving the loop stops it, resumably."""

    def __init__(self, opening: Callable[[], AbstractContextManager[OpenJob]], folder: Folder | None) -> None:
        self._opening, self._folder = opening, folder
        self.summary: Summary | None = None  # set when the run ends

    def __iter__(self) -> Iterator[Page]:
        for batch in blocking(self._batches()):
            yield from map(decode_page, batch)

    async def __aiter__(self) -> AsyncIterator[Page]:
        await self._wait_for_a_loop_just_left()
        async with aclosing(self._batches()) as batches:
            async for batch in batches:
                for line in batch:
                    yield decode_page(line)

    def run(self) -> Summary:
        """Run to the end without looking at the pages."""
        for _ in blocking(self._batches()):
            pass
        assert self.summary
        return self.summary

    async def _wait_for_a_loop_just_left(self) -> None:
        """After `break`, Python closes an async generator only in later turns of the event loop."""
        folder, until = self._folder, time.monotonic() + TIME_TO_LET_GO
        while folder and folder.database.exists() and folder.is_running() and time.monotonic() < until:
            await asyncio.sleep(0.02)

    async def _batches(self) -> AsyncGenerator[list[bytes], None]:
        async with aclosing(
            records(self._opening(), True, lambda summary: setattr(self, "summary", summary))
        ) as batches:
            async for batch in batches:
                yield batch
        if self.summary and not self.summary.status.pages:
            raise NothingRead(self.summary.cause())


def _takes_keywords_of(_: Callable[P, Settings]) -> Callable[[Callable[..., Crawl]], Callable[P, Crawl]]:
    """Lets an editor complete and check the keywords, with no second list of them."""
    return lambda function: function


@_takes_keywords_of(Settings)
def crawl(sources: Any = (), *more: str | os.PathLike[str], **settings: Any) -> Crawl:
    """Walk pages from one or more sources. The keywords are the command's flags.

    With `output`, the job is kept in that folder and the same call resumes it. Without, it is temporary.
    """
    given = checked({"sources": (*checked({"sources": sources})["sources"], *more), **settings})
    folder = Folder(Path(given["output"])) if "output" in given else None
    return Crawl(lambda: start(given, temporary=not folder), folder)
