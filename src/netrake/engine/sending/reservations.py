"""tdmrep.json for each origin: asking for it before any page there is read, and keeping it for `replay`."""

import time
from functools import lru_cache

from netrake.engine.shared.frontier import Entry, Frontier
from netrake.engine.shared.gate import MOST_REDIRECTS, OPEN_FOR
from netrake.engine.visits.messages import Outcome
from netrake.job.store import Store
from netrake.read.tdm import WELL_KNOWN, SiteRules
from netrake.reasons import Problem

_rules_in = lru_cache(maxsize=200)(SiteRules)


class Reservations:
    def __init__(self, store: Store, frontier: Frontier) -> None:
        self._store, self._frontier, self._started = store, frontier, time.time()
        self._waiting: dict[str, list[Entry]] = {}
        self._unknown: dict[str, Problem] = {}

    def rules(self, entry: Entry, origin: str, opens: int) -> SiteRules | Problem | None:
        """The origin's rules, or why they are unknown; or None, and the entry is offered again once they are in."""
        if origin in self._unknown:
            return self._unknown[origin]
        if rules := stored_rules(self._store, origin, max(self._started, time.time() - OPEN_FOR)):
            return rules
        if origin not in self._waiting:
            self._frontier.errand(origin + WELL_KNOWN, self.settle, origin, opens)
        self._waiting.setdefault(origin, []).append(entry)
        return None

    def settle(self, entry: Entry, outcome: Outcome) -> None:
        """Take the last outcome of a request for the file. A site that has none reserves nothing in it."""
        self._frontier.finish(entry)
        if outcome.location and entry.redirects < MOST_REDIRECTS:
            opens = outcome.opened(entry.opens)
            self._frontier.errand(outcome.location, self.settle, entry.origin, opens, entry.redirects + 1)
            return
        problem = outcome.problem
        if problem and (problem.retryable or not (outcome.connected or entry.redirects)):
            message = f"tdmrep.json could not be read, so what the site reserves is unknown: {problem.message}"
            self._unknown[entry.origin] = Problem(problem.code, message, problem.retryable)
        else:
            sql = "INSERT OR REPLACE INTO tdm VALUES (?, ?, ?)"
            self._store.run(sql, (entry.origin, time.time(), outcome.body or b""))
        for waiting in self._waiting.pop(entry.origin):
            self._frontier.again(waiting)


def stored_rules(store: Store, origin: str, since: float = 0) -> SiteRules | None:
    row = store.run("SELECT body FROM tdm WHERE origin = ? AND time >= ?", (origin, since)).fetchone()
    return _rules_in(row[0]) if row else None
