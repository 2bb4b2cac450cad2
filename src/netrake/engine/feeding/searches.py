"""Keywords as a source: the engines are asked side by side, and their fused results become roots."""

import json
from collections import defaultdict
from collections.abc import Callable
from functools import reduce
from operator import or_

from netrake.engine.storing.steps import Steps
from netrake.job.addresses import IS_CALL, Address, State, address_from
from netrake.job.packing import pack_ways
from netrake.job.steps import call_of, result_of
from netrake.job.store import Store
from netrake.reasons import Problem
from netrake.recipes.calls import Result
from netrake.recipes.fusion import Hit, fuse
from netrake.recipes.ranking import Ranking
from netrake.recipes.searching import Choice, search_call
from netrake.scope.ways import SEARCH, Area, Role, Way, Zone
from netrake.settings import Settings

_CALLS = f"SELECT * FROM addresses WHERE {IS_CALL} AND +root = ? AND ways != x'{pack_ways([]).hex()}'"
_READ_RESULTS = f"""SELECT keyword, rank, r.url, engines, title, snippet FROM results AS r
    CROSS JOIN inputs AS i ON source = ? AND i.place = r.url CROSS JOIN addresses AS a ON a.id = address
    WHERE keyword = ? AND state != {State.SKIPPED:d}"""
_TOO_SLOW = Problem("timeout", "it had not answered when the search ended", True)

Feed = Callable[[int, str, Hit, int], None]  # the search's number and words, a result, and the guard's classes


class Searches:
    def __init__(self, store: Store, steps: Steps, settings: Settings, choice: Choice, feed: Feed | None) -> None:
        """Without `feed`, the results are only stored."""
        self._store, self._settings, self._choice, self._feed = store, settings, choice, feed
        self.open = dict(enumerate(dict.fromkeys(" ".join(words.split()) for words in settings.search)))
        self.finished: list[Ranking] = []
        for words in self.open.values():
            way = Way(Zone(Role.STEP, Area("host"), None, mode=SEARCH), _root(words))
            for engine in choice.engines:
                steps.offer(search_call(engine, words, settings.lang, settings.region), way, None)

    def has_results(self) -> bool:
        return bool(self._store.run("SELECT 1 FROM steps WHERE json_type(result, '$.results') NOT NULL").fetchone())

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
        given: dict[str, list[Result]] = {engine.name: [] for engine in self._choice.engines}
        troubles: dict[str, Problem] = {}
        opens: defaultdict[str, int] = defaultdict(int)
        for address in sorted(calls, key=lambda each: (call_of(each.key).page, each.id)):
            engine = call_of(address.key).recipe
            if address.state == State.LISTED:
                given[engine] += result_of(store.db, address.id).results
                opens[engine] |= address.network
            else:
                troubles[engine] = _trouble(address)
        fused = fuse(given)
        hits = fused[: self._settings.results]
        self._keep(number, words, fused)
        if self._feed:
            for hit in hits:
                self._feed(number, words, hit, reduce(or_, (opens[engine] for engine in hit.engines)))
        counts = {engine: len(results) for engine, results in given.items()}
        self.finished.append(Ranking(words, hits, counts, troubles, self._choice.left_out))

    def _keep(self, number: int, words: str, fused: list[Hit]) -> None:
        """A result that a later run ranks out stays while the job has it, so that its pages keep their keyword."""
        run = self._store.run
        read = {row[2]: row for row in run(_READ_RESULTS, (-1 - number, words)).fetchall()}
        rows = read | {
            hit.url: (words, hit.rank, hit.url, json.dumps(hit.engines), hit.title, hit.snippet)
            for hit in fused
            if hit.rank <= self._settings.results or hit.url in read
        }
        run("DELETE FROM results WHERE keyword = ?", (words,))
        for row in sorted(rows.values()):
            run("INSERT INTO results VALUES (NULL, ?, ?, ?, ?, ?, ?)", row)


def _trouble(address: Address) -> Problem:
    if address.state in (State.QUEUED, State.PARKED) or not address.reason:
        return _TOO_SLOW
    call = call_of(address.key)
    message = (address.detail or "").removeprefix(f"{call.label}: ")
    return Problem(address.reason, f"on page {call.page}, {message}" if call.page > 1 else message)


def _root(words: str) -> str:
    return f"search:{words}"
