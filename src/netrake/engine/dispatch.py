"""Every request passes here: limits, robots.txt and pace on the way out; cookies, slowing and retries on the way in."""

import time
from collections.abc import Callable
from functools import reduce
from itertools import count
from operator import or_
from typing import NamedTuple

from netrake.engine.answers import SLOW_DOWN
from netrake.engine.clearance import Clearance, long_hold
from netrake.engine.credentials import Credentials
from netrake.engine.frontier import Entry, Frontier, Line
from netrake.engine.gate import Gate
from netrake.engine.messages import Outcome, Purpose, Visit
from netrake.engine.pace import Pace, SitePace
from netrake.engine.settling import Settling
from netrake.fetch.exchange import ANY_NETWORK, Request
from netrake.job.addresses import Address, State
from netrake.job.store import Store
from netrake.reasons import Problem
from netrake.scope.address import origin_of
from netrake.scope.ways import Role, wanted_as
from netrake.settings import Settings, limit
from netrake.text import duration

FAILURES_BEFORE_DOUBT = 5  # in a row, before robots.txt is asked whether the whole site is down
MOST_KEPT_ALIVE = 200  # with more sites than this, idle connections would use up the open files


class Flight(NamedTuple):
    entry: Entry
    visit: Visit
    pace: SitePace
    began: float


class Dispatch:
    def __init__(
        self, settings: Settings, store: Store, frontier: Frontier, gate: Gate, pace: Pace, credentials: Credentials,
        settling: Settling, follow: bool, note: Callable[[str], None],
    ) -> None:  # fmt: skip
        self._settings, self._store, self._frontier, self._gate, self._pace = settings, store, frontier, gate, pace
        self._credentials, self._settling, self._follow, self._note = credentials, settling, follow, note
        self._clearance = Clearance(settings, store, frontier, gate, settling, follow, note)
        self.flights: dict[int, Flight] = {}
        self.parked = self._clearance.parked
        self._numbers = count(1)
        self._now = 0.0
        self._most_pages = limit(settings.max_pages)

    def is_full(self) -> bool:
        return self._store.counts[State.READ] >= self._most_pages

    def step(self, now: float) -> Visit | bool:
        """A visit to make; True if an address was dealt with in some other way; False if nothing can be done now."""
        flying = len(self.flights)
        if (
            flying >= self._settings.concurrency
            or self._store.counts[State.READ] + flying >= self._most_pages
            or now < self._pace.not_before
        ):
            return False
        self._now = now
        entry = self._frontier.take(self._has_slot)
        if entry is None:
            return False
        address, site, url = entry.address, entry.line.site, entry.url
        origin, pace = origin_of(url), self._pace.of(site, now)
        purpose, opens = self._wanted(address) if address else (Purpose.POLICY, entry.opens)
        if self._settings.allow_private:
            opens = ANY_NETWORK
        if address and not self._clearance.allows(entry, address, origin, purpose, opens, pace, now):
            return True
        if site and (wait := self._pace.wait(pace, now)) > 0:
            if entry.settle and (problem := long_hold(pace, now)):
                entry.settle(entry, Outcome(0, problem=problem))
            else:
                self._frontier.pause(entry, wait)
            return True

        self._pace.begin(pace, now)
        method = entry.method if purpose is Purpose.CHECK else "GET"
        headers = self._credentials.headers_for(url, origin, site) if site else None
        request = Request(url, opens, headers, method, len(self._frontier.lines) <= MOST_KEPT_ALIVE)
        visit = Visit(next(self._numbers), request, purpose)
        if address:
            visit.depth, visit.reserved = address.depth, entry.reserved
            self._clearance.took_off(entry, address.root)
            if not site and purpose is Purpose.PAGE and address.ways[0].zone.role is Role.PAGE:
                visit.within = f"file://{address.ways[0].zone.area.path}/"
        self.flights[visit.number] = Flight(entry, visit, pace, now)
        return visit

    def landed(self, outcome: Outcome, now: float) -> None:
        entry, visit, pace, began = self.flights.pop(outcome.number)
        line, address, problem, status = entry.line, entry.address, outcome.problem, outcome.status
        self._pace.end(pace, now, not problem or problem.code not in ("name_not_found", "refused_address"))
        self._frontier.wake(line)
        if outcome.cookies:
            self._credentials.take_cookies(entry.url, line.site, outcome.cookies)
        if outcome.retry_after and (outcome.location or status in SLOW_DOWN):
            pace.held_until = max(pace.held_until, now + outcome.retry_after)
            self._store.run(
                "INSERT OR REPLACE INTO holds VALUES (?, ?)", (line.site, time.time() + pace.held_until - now)
            )
        if status in SLOW_DOWN and problem and problem.retryable:
            if self._pace.slow_down(pace, began, now):
                self._note(
                    f"{line.site} answered {status}, so we slow down: next request in "
                    f"{duration(self._pace.wait(pace, now))}"
                )
        elif status and pace.eased:
            self._pace.recover(pace)

        if address is None:
            if entry.settle and not (problem and self._retried(entry, problem, self._errand_retries(entry, outcome))):
                entry.settle(entry, outcome)
            return
        self._clearance.landed(entry, bool(outcome.record))
        if problem and problem.retryable:
            line.failing.append(address.id)
            if (
                len(set(line.failing[-FAILURES_BEFORE_DOUBT:])) > 1
                and len(line.failing) % FAILURES_BEFORE_DOUBT == 0
                and line.site
            ):
                self._gate.ask(origin_of(entry.url), visit.request.opens)
        elif status:
            line.failing.clear()
            if self._settings.ignore_robots and line.site:
                self._gate.note_answer(origin_of(entry.url))
        self._land(entry, address, visit, outcome)

    def _land(self, entry: Entry, address: Address, visit: Visit, outcome: Outcome) -> None:
        problem, opens = outcome.problem, visit.request.opens
        if not outcome.record and not outcome.links:
            purpose, now_opens = self._wanted(address)
            if purpose is not visit.purpose or (now_opens & ~opens and not outcome.status):
                return self._frontier.again(entry)  # a better way came while it was in flight
            if problem and visit.request.method == "HEAD" and outcome.connected and outcome.status not in SLOW_DOWN:
                entry.method = "GET"  # many servers answer HEAD wrongly
                return self._frontier.again(entry)
            if problem and self._retried(entry, problem, self._settings.retries):
                return None
        self._frontier.finish(entry)
        address.network = outcome.opened(opens)
        self._settling.outcome(address, visit.purpose, outcome, entry.tries)
        return None

    def _retried(self, entry: Entry, problem: Problem, retries: int) -> bool:
        # A time-out has already cost a long wait, during which its site was asked nothing else.
        if not problem.retryable or entry.tries >= (min(retries, 1) if problem.code == "timeout" else retries):
            return False
        self._frontier.again(entry, min(0.5 * 2 ** min(entry.tries, 7), 60))
        entry.tries += 1
        return True

    def _errand_retries(self, entry: Entry, outcome: Outcome) -> int:
        if self._follow and self._gate.has_answered(entry.origin):
            return 3 * self._settings.retries  # a site that was up gets half a minute to come back
        return 0 if entry.hasty and not outcome.connected else self._settings.retries

    def _has_slot(self, line: Line) -> bool:
        pace = self._pace.of(line.site, self._now)
        if not line.site:
            return True  # local files have no pace, and the frontier bounds how many are out
        # No site may hold the slots that the others need.
        return pace.active < self._pace.slots(pace) and (
            not pace.active or pace.active * len(self._frontier.lines) < self._settings.concurrency
        )

    def _wanted(self, address: Address) -> tuple[Purpose, int]:
        ways = address.ways
        role = wanted_as(ways)
        opens = ways[0].zone.opens if len(ways) == 1 else reduce(or_, (way.zone.opens for way in ways))
        return _PURPOSES[role] if self._follow else Purpose.PAGE, opens


_PURPOSES = {Role.PAGE: Purpose.PAGE, Role.ROOT: Purpose.ROOT, Role.SITEMAP: Purpose.SITEMAP, Role.CHECK: Purpose.CHECK}
