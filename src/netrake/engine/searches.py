"""Keywords as a source: the engines are asked side by side, and their fused results become roots."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator

from netrake.engine.steps import Steps
from netrake.job.addresses import CALL, Address, State, address_from
from netrake.job.steps import call_of, result_of
from netrake.job.store import Store
from netrake.recipes.calls import Result
from netrake.recipes.fusion import Hit, fuse
from netrake.recipes.searching import Choice, search_call
from netrake.scope.ways import SEARCH, Area, Role, Way, Zone
from netrake.settings import Settings

_CALLS = f"SELECT * FROM addresses WHERE key BETWEEN '{CALL}' AND '{CALL}~' AND +root = ? AND ways != x'90'"

Feed = Callable[[int, str, Hit, int], None]  # the search's number and words, a result, and the guard's classes


class Searches:
    def __init__(self, store: Store, steps: Steps, settings: Settings, choice: Choice, feed: Feed | None) -> None:
        """Without `feed`, the results are only stored."""
        self._store, self._steps, self._settings, self._feed = store, steps, settings, feed
        self._engines = [engine.name for engine in choice.engines]
        self.open = dict(enumerate(settings.search))
        self.notes: list[str] = []
        for words in settings.search:
            way = Way(Zone(Role.STEP, Area("host"), None, mode=SEARCH), _root(words))
            for engine in choice.engines:
                steps.offer(search_call(engine, words, settings.lang, settings.region), way, None)

    def finish(self, cut_short: bool = False) -> None:
        """Fuse each search whose engines have all answered, or all that there is."""
        for number, words in list(self.open.items()):
            if not cut_short and self._store.run(f"{_CALLS} AND +state = 0 LIMIT 1", (_root(words),)).fetchone():
                return  # they are asked in order, so the later ones are not through either
            del self.open[number]
            self._fuse(number, words)

    def _fuse(self, number: int, words: str) -> None:
        store = self._store
        calls = [address_from(row) for row in store.run(_CALLS, (_root(words),)).fetchall()]
        rankings: defaultdict[str, list[Result]] = defaultdict(list)
        opens: defaultdict[str, int] = defaultdict(int)
        for address in sorted(calls, key=lambda each: (call_of(each.key).page, each.id)):
            if address.state == State.LISTED:
                engine = call_of(address.key).recipe
                rankings[engine] += result_of(store.db, address.id).results
                opens[engine] |= address.network
        store.run("DELETE FROM results WHERE keyword = ?", (words,))
        for hit in fuse(rankings, self._settings.results):
            row = words, hit.rank, hit.url, json.dumps(hit.engines), hit.title, hit.snippet
            store.run("INSERT INTO results VALUES (NULL, ?, ?, ?, ?, ?, ?)", row)
            if self._feed:
                self._feed(number, words, hit, max(opens[engine] for engine in hit.engines))
        gave = ", ".join(f"{name} {len(rankings[name])}" for name in self._engines if rankings[name])
        self.notes.append(f"Results for '{words}': {gave or 'none'}.")
        self.notes += _troubles(calls)


def _troubles(calls: list[Address]) -> Iterator[str]:
    for address in calls:
        if address.state != State.LISTED:
            said = f"{address.detail} ({address.reason})" if address.reason else "it was not asked yet"
            yield f"  {call_of(address.key).recipe}: {said}"


def _root(words: str) -> str:
    return f"search:{words}"
