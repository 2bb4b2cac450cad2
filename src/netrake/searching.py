"""`search`: the engines' fused ranking for some words, with no result visited."""

import time
from collections.abc import Callable
from math import inf
from typing import Any

from netrake.engine.opening import start
from netrake.engine.run import Run
from netrake.engine.stream import completed, to_the_end
from netrake.errors import UsageError
from netrake.recipes.ranking import Ranking
from netrake.settings import BROWSER, MANNERS, NETWORK, RECIPES, SEARCH, Settings, checked, described, names_in

FEWEST_ON_A_PAGE = 5  # results; it tells how many pages an engine may have to be asked for
_TAKES = {*names_in(SEARCH, RECIPES, MANNERS, NETWORK, BROWSER), "max_time"} - {"search"}


def search(words: str, **settings: Any) -> Ranking:
    """Ask the engines side by side. The keywords are the command's flags. Raises NothingRead if none answers."""
    return completed(search_async(words, **settings))


async def search_async(words: str, **settings: Any) -> Ranking:
    """`search`, to be awaited."""
    ranking = await ask_engines(words, settings)
    ranking.require_answer()
    return ranking


async def ask_engines(words: str, given: dict[str, Any], note: Callable[[str], None] = lambda _: None) -> Ranking:
    """Whatever came of it. `note` is told which engines are left out, before any is asked."""
    values = checked(given)
    for name in values.keys() - _TAKES:
        raise UsageError(f"A search visits no result, so {described()[name].flag} does not apply. Use crawl --search.")
    with start(values | {"search": [words], "keep_pages": False}, temporary=True) as job:
        run = Run(job, follow=False)
        for line in run.opening_notes:
            note(line)
        searches = run.coordinator.searches
        assert searches
        patience = _Patience(job.settings)

        def on_tick() -> None:
            if patience.is_over(searches.has_results):
                run.interrupt()

        await to_the_end(run, on_tick)
        return searches.finished[0]


class _Patience:
    """One dead or slow engine must not hold up the answer of the others."""

    def __init__(self, settings: Settings) -> None:
        paging = settings.delay * settings.results / FEWEST_ON_A_PAGE
        self._grace = settings.timeout / 3 + paging
        self._until, self._first = time.monotonic() + settings.timeout + self._grace, inf

    def is_over(self, has_results: Callable[[], bool]) -> bool:
        now = time.monotonic()
        if self._first == inf and has_results():
            self._first = now
        return now > min(self._until, self._first + self._grace)
