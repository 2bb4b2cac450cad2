"""A search by itself: the engines are asked, none is awaited for long, and no result is visited."""

import asyncio
from collections.abc import Callable, Mapping
from typing import Any

from netrake.engine.opening import start
from netrake.engine.run import Run
from netrake.engine.sending.memory import SiteMemory
from netrake.engine.stream import opened, to_the_end
from netrake.errors import UsageError
from netrake.keywords import SearchKeywords
from netrake.recipes.ranking import Ranking
from netrake.settings import checked

FEWEST_ON_A_PAGE = 5  # results; it tells how many pages an engine may have to be asked for


async def ask_engines(
    words: str, given: Mapping[str, Any], memory: SiteMemory | None = None, note: Callable[[str], None] | None = None
) -> Ranking:
    """Whatever came of it. `note` is told which engines are left out, before any is asked."""
    values = checked(given)
    for name in sorted(values.keys() - SearchKeywords.__optional_keys__):
        raise UsageError(f"search visits no result, so it takes no {name}. Use crawl with search.")
    async with opened(start(values | {"search": [words], "keep_pages": False}, temporary=True)) as job:
        run, settings, later = Run(job, False, memory), job.settings, asyncio.get_running_loop().call_later
        searches = run.coordinator.searches
        assert searches
        if note:
            for line in run.opening_notes:
                note(line)

        # One dead or slow engine must not hold up the answer of the others.
        grace = settings.timeout / 3 + settings.delay * settings.results / FEWEST_ON_A_PAGE
        deadlines = [later(settings.timeout + grace, run.interrupt)]

        def on_progress(_: object) -> None:
            if len(deadlines) == 1 and searches.has_results():
                deadlines.append(later(grace, run.interrupt))

        try:
            await to_the_end(run, on_progress)
        finally:
            for deadline in deadlines:
                deadline.cancel()
        return searches.finished[0]
