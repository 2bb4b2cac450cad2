"""Every request passes here: limits, robots.txt and pace on the way out; cookies, slowing and retries on the way in."""

import time
from collections.abc import Callable
from functools import reduce
from itertools import count
from operator import or_
from typing import NamedTuple

from netrake.engine.answers import SLOW_DOWN
from netrake.engine.credentials import Credentials
from netrake.engine.frontier import Entry, Frontier, Line
from netrake.engine.gate import Door, Gate
from netrake.engine.pace import Pace, SitePace
from netrake.engine.settling import Settling
from netrake.engine.visit import Outcome, Purpose, Visit
from netrake.fetch.exchange import ANY_NETWORK, Request
from netrake.job.addresses import BARE, Address, State
from netrake.job.store import Store, Tallies
from netrake.reasons import Problem
from netrake.scope.address import origin_of
from netrake.scope.ways import Role, wanted_as
from netrake.settings import Settings, limit
from netrake.sources.given import spellings
from netrake.text import duration

LONGEST_HOLD = 600  # a site that asks for a longer pause is left for a later run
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
        self.flights: dict[int, Flight] = {}
        self.parked: dict[str, str] = {}  # why addresses were left for a later run, by site
        self._numbers = count(1)
        self._now = 0.0
        self._most_pages, self._most_per_root = limit(settings.max_pages), limit(settings.max_pages_per_root)
        self._tallies = Tallies(store)
        if settings.max_pages_per_root != "unlimited":
            self._tallies.recount_roots()

    def is_full(self) -> bool:
        return self._store.counts[State.READ] >= self._most_pages

    def step(self, now: float) -> Visit | bool:
        """A visit to make; or True, if an address was dealt with some other way; or False, if nothing can be done now."""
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
        purpose, opens = self._wanted(address) if address else (Purpose.ROBOTS, entry.opens)
        if address and not self._may_ask(entry, address, origin, purpose, opens, pace):
            return True
        if site and (wait := self._pace.wait(pace, now)) > 0:
            if address or pace.held_until - now <= LONGEST_HOLD:
                self._frontier.pause(entry, wait)
            else:
                self._gate.settle(entry, Outcome(0, problem=_held(pace, now)))
            return True

        self._pace.begin(pace, now)
        method = entry.method if purpose is Purpose.CHECK else "GET"
        headers = self._credentials.headers_for(url, origin, site) if site else None
        request = Request(
            url,
            ANY_NETWORK if self._settings.allow_private else opens,
            headers,
            method,
            len(self._frontier.lines) <= MOST_KEPT_ALIVE,
        )
        visit = Visit(next(self._numbers), request, purpose)
        if address:
            visit.depth = address.depth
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
            if not (problem and self._retried(entry, problem, self._robots_retries(entry, outcome))):
                self._gate.settle(entry, outcome)
            return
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
        address.network = outcome.network if opens == ANY_NETWORK else opens
        self._settling.outcome(address, visit.purpose, outcome, entry.tries)
        if outcome.record and self._settings.max_pages_per_root != "unlimited":
            self._tallies.add(f"root {address.root}")
        return None

    def _retried(self, entry: Entry, problem: Problem, retries: int) -> bool:
        # A time-out has already cost a long wait, during which its site was asked nothing else.
        if not problem.retryable or entry.tries >= (min(retries, 1) if problem.code == "timeout" else retries):
            return False
        self._frontier.again(entry, min(0.5 * 2 ** min(entry.tries, 7), 60))
        entry.tries += 1
        return True

    def _robots_retries(self, entry: Entry, outcome: Outcome) -> int:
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

    def _may_ask(
        self, entry: Entry, address: Address, origin: str, purpose: Purpose, opens: int, pace: SitePace
    ) -> bool:
        """Whether a request may be made. If not, the entry has been settled or set aside."""
        settings, bare = self._settings, address.key.startswith(BARE)
        if pace.held_until - self._now > LONGEST_HOLD:
            return self._park(entry, address, _held(pace, self._now))
        if address.site:
            needed = not settings.ignore_robots or bare or (settings.sitemap and purpose is Purpose.ROOT)
            door = self._gate.door(
                entry,
                origin,
                ANY_NETWORK if settings.allow_private else opens,
                needed,
                bare and entry.url != spellings(address.url)[-1],
            )
            if door is None:
                return False
            if bare or door.problem:
                return self._not_open(entry, address, origin, door)
            if door.rules:
                if not settings.ignore_crawl_delay:
                    pace.crawl_delay = max(pace.crawl_delay, door.rules.delay)
                if not door.rules.allows(entry.url):
                    address.network = door.network
                    return self._refuse(entry, address, Problem("refused_by_robots", f"{origin}/robots.txt closes it"))
        return settings.max_pages_per_root == "unlimited" or self._root_has_room(entry, address, purpose)

    def _not_open(self, entry: Entry, address: Address, origin: str, door: Door) -> bool:
        """The origin is closed, or the address is a bare name that is still to find its spelling."""
        problem = door.problem
        if problem is None:
            self._frontier.finish(entry)
            self._settling.alias(address, entry.url)
            return False
        if self._gate.has_answered(origin) and problem.code != "refused_address":
            if self._follow:
                for failed in map(self._store.get, set(entry.line.failing)):
                    if failed.state == State.FAILED:
                        self._store.settle(failed, State.PARKED)
                entry.line.failing.clear()
            return self._park(entry, address, problem)
        if address.key.startswith(BARE):
            entry.cause = (
                entry.cause
                if entry.cause
                and entry.cause.code != "name_not_found"
                and problem.code != "certificate"
                and not door.connected
                else problem
            )
            others = spellings(address.url)
            others = others[others.index(entry.url) + 1 :]
            # A bad certificate may belong to the www name, but it is never a reason to go on without TLS.
            if (
                others
                and (not door.connected or problem.code == "certificate")
                and (entry.cause.code != "certificate" or others[0].startswith("https"))
            ):
                entry.url = others[0]
                self._frontier.again(entry)
                return False
        return self._refuse(entry, address, entry.cause or problem, door.retries)

    def _root_has_room(self, entry: Entry, address: Address, purpose: Purpose) -> bool:
        taken = self._tallies.get(f"root {address.root}") or 0
        if purpose > Purpose.ROOT:
            return True
        if taken >= self._most_per_root:
            return self._park(entry, address, None)
        flying = sum(
            flight.entry.address is not None and flight.entry.address.root == address.root
            for flight in self.flights.values()
        )
        if taken + flying >= self._most_per_root:
            self._frontier.again(entry, 0.05)  # those in flight may yet fail
            return False
        return True

    def _refuse(self, entry: Entry, address: Address, problem: Problem, retries: int = 0) -> bool:
        self._frontier.finish(entry)
        self._settling.problem(address, problem, retries)
        return False

    def _park(self, entry: Entry, address: Address, problem: Problem | None) -> bool:
        """Leave an address for a later run, so that an outage does not use up the queue."""
        if problem and not self._follow:
            return self._refuse(entry, address, problem)
        if problem and address.site not in self.parked:
            self.parked[address.site] = problem.message
            self._note(f"{address.site} is left for a later run: {problem.message}")
        self._frontier.finish(entry)
        self._store.settle(address, State.PARKED, address.reason, address.detail)
        return False


_PURPOSES = {Role.PAGE: Purpose.PAGE, Role.ROOT: Purpose.ROOT, Role.SITEMAP: Purpose.SITEMAP, Role.CHECK: Purpose.CHECK}


def _held(pace: SitePace, now: float) -> Problem:
    return Problem("rate_limited", f"it asked to be left alone for {duration(pace.held_until - now)}", True)
