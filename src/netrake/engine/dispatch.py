"""Every request passes here: limits, robots.txt and pace on the way out; cookies, slowing and retries on the way in."""

import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import reduce
from itertools import count
from operator import or_
from pathlib import Path
from random import random
from typing import NamedTuple

from netrake.engine.clearance import Clearance, long_hold
from netrake.engine.credentials import Credentials
from netrake.engine.browser_choice import BrowserChoice
from netrake.engine.frontier import Entry, Frontier, Line
from netrake.engine.gate import Gate
from netrake.engine.loop import most_sockets
from netrake.engine.memory import SiteMemory
from netrake.engine.messages import Outcome, Purpose, Visit
from netrake.engine.pace import Pace, SitePace
from netrake.engine.settling import Settling
from netrake.fetch.exchange import ANY_NETWORK, Request
from netrake.fetch.heads import SLOW_DOWN
from netrake.job.addresses import Address, State
from netrake.job.store import Store
from netrake.reasons import Problem
from netrake.scope.address import origin_of
from netrake.scope.ways import TURN, Role, wanted_as
from netrake.settings import Settings, limit
from netrake.text import duration

FAILURES_BEFORE_DOUBT = 5  # in a row, before robots.txt is asked whether the whole site is down
WORTH_A_TRY = 100_000  # bytes; a file that keeps gaining this much is asked for until it is whole
FREE_LOSSES = 5  # of one address with its actor; after that, the page itself may be what ends them
MOST_KEPT_ALIVE = 200  # with more sites than this, idle connections would use up the open files


class Flight(NamedTuple):
    entry: Entry
    visit: Visit
    pace: SitePace
    began: float


class Dispatch:
    def __init__(
        self, settings: Settings, store: Store, frontier: Frontier, gate: Gate, pace: Pace, credentials: Credentials,
        settling: Settling, follow: bool, note: Callable[[str], None], memory: SiteMemory | None,
    ) -> None:  # fmt: skip
        self._memory = memory
        self._settings, self._store, self._frontier, self._gate, self._pace = settings, store, frontier, gate, pace
        self._credentials, self._settling, self._follow, self._note = credentials, settling, follow, note
        self._clearance = Clearance(settings, store, frontier, gate, settling, follow, note)
        self._browser_choice = BrowserChoice(settings, store, gate, credentials, note)
        self.flights: dict[int, Flight] = {}
        self.parked = self._clearance.parked
        self._concurrency = int(min(settings.concurrency, most_sockets()))
        self._most_kept_alive = min(MOST_KEPT_ALIVE, most_sockets() / 3)
        self._numbers = count(1)
        self._now = 0.0
        # A download goes on past its last page, to that page's files.
        self._most_pages = limit(None if settings.download else settings.max_pages)
        self._most_files = limit(settings.max_files)
        self._files_flying = 0
        self._files_waiting: deque[Entry] = deque()

    def limit_met(self) -> str:
        if self._store.files >= self._most_files:
            return "--max-files"
        return "--max-pages" if self._store.counts[State.READ] >= limit(self._settings.max_pages) else ""

    def is_full(self, flying: int = 0) -> bool:
        store = self._store
        return store.counts[State.READ] + flying >= self._most_pages or store.files + flying >= self._most_files

    def bytes_arriving(self) -> int:
        """Read off the partial files, as workers tell of a file only when it is whole."""
        total = 0
        for flight in self.flights.values():
            if flight.visit.take:
                with suppress(OSError):
                    total += Path(flight.visit.take.partial).stat().st_size
        return total

    def step(self, now: float) -> Visit | bool:
        """A visit to make; True if an address was dealt with in some other way; False if nothing can be done now."""
        flying = len(self.flights)
        if flying >= self._concurrency or self.is_full(flying) or now < self._pace.not_before:
            return False
        self._now = now
        entry = self._frontier.take(self._has_slot)
        if entry is None:
            if not self._files_waiting or self._files_flying >= self._settings.file_concurrency:
                return False
            self._frontier.again(self._files_waiting.popleft())
            return True
        address, site = entry.address, entry.line.site
        origin, pace = origin_of(entry.url), self._pace.of(site, now)
        purpose, opens = self._wanted(address) if address else (Purpose.POLICY, entry.opens)
        if self._settings.allow_private:
            opens = ANY_NETWORK
        if address and not self._clearance.allows(entry, address, origin, purpose, opens, pace, now):
            return True
        # After failures, robots.txt is asked for to learn whether the site is down, which no memory can tell.
        memory = None if entry.line.failing else self._memory
        if memory and entry.settle and (known := memory.recall(entry.url, opens, now)):
            entry.settle(entry, known)
            return True
        if site and (wait := self._pace.claim(pace, now)) > 0:
            if entry.settle and (problem := long_hold(pace, now)):
                entry.settle(entry, Outcome(0, problem=problem))
            else:
                self._frontier.pause(entry, wait)
            return True
        if purpose is Purpose.FILE:
            if self._files_flying >= self._settings.file_concurrency:
                self._files_waiting.append(entry)
                return True
            self._files_flying += 1

        self._pace.begin(pace, now)
        visit = self._visit(entry, origin, purpose, opens)
        self.flights[visit.number] = Flight(entry, visit, pace, now)
        return visit

    def _visit(self, entry: Entry, origin: str, purpose: Purpose, opens: int) -> Visit:
        address, site, url = entry.address, entry.line.site, entry.url
        method = entry.method if purpose is Purpose.CHECK else "GET"
        headers = self._credentials.headers_for(url, origin, site) if site else None
        request = Request(url, opens, headers, method, len(self._frontier.lines) <= self._most_kept_alive)
        visit = Visit(next(self._numbers), request, purpose)
        visit.draw = self._browser_choice.order(entry, purpose)
        if entry.step:
            plan, visit.step = entry.step
            request.url, request.method, request.body = plan.url, plan.method, plan.body
            request.headers = (headers or {}) | {name.title(): value for name, value in plan.headers.items()}
            if headers and "Cookie" in headers and "cookie" in plan.headers:
                request.headers["Cookie"] += "; " + headers["Cookie"]
        elif address:
            # A listing's next page costs no step, but a long run of them is as suspect as any deep page.
            visit.depth, visit.reserved = address.depth + address.place // TURN, entry.reserved
            self._clearance.took_off(entry, address.root, purpose)
            if not site and purpose not in (Purpose.ROOT, Purpose.CHECK) and address.ways[0].zone.area.path:
                visit.within = f"file://{address.ways[0].zone.area.path}/"
            if harvest := self._settling.harvest:
                visit.take = harvest.order(address, purpose, entry.as_file) if purpose in _MAY_BE_FILE else None
                if site and (referer := harvest.referer(entry, address)):
                    request.headers = {"Referer": referer, **(headers or {})}
            if self._settling.updating and purpose is not Purpose.CHECK:
                self._settling.updating.prepare(visit, address)
        return visit

    def landed(self, outcome: Outcome, now: float) -> None:
        entry, visit, pace, began = self.flights.pop(outcome.number)
        line, address, problem, status = entry.line, entry.address, outcome.problem, outcome.status
        self._pace.end(pace, now, not problem or problem.code not in ("name_not_found", "refused_address"))
        self._frontier.wake(line)
        if visit.purpose is Purpose.FILE:
            self._files_flying -= 1
            if self._files_waiting:
                self._frontier.again(self._files_waiting.popleft())
        if outcome.disk_error:
            raise OSError(*outcome.disk_error)
        if outcome.lost and entry.losses < FREE_LOSSES:
            if address:
                self._clearance.landed(entry, visit.purpose, False)
            entry.losses += 1
            self._frontier.again(entry, entry.losses * random())  # apart from the others that were lost with it
            return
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
            if self._memory and entry.is_shared:
                self._memory.keep(entry.url, visit.request.opens, outcome, now)
            if entry.settle and not (problem and self._retried(entry, problem, self._errand_retries(entry, outcome))):
                entry.settle(entry, outcome)
            return
        to_be_drawn = self._browser_choice.asks_again(entry, visit, outcome)
        self._clearance.landed(entry, visit.purpose, bool(outcome.record or outcome.same) and not to_be_drawn)
        if to_be_drawn:
            self._frontier.again(entry)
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

    def abandon(self, now: float) -> None:
        """The run is over. Other runs may have the sites that it was still asking."""
        for flight in self.flights.values():
            self._pace.end(flight.pace, now)

    def _land(self, entry: Entry, address: Address, visit: Visit, outcome: Outcome) -> None:
        problem, opens = outcome.problem, visit.request.opens
        if not outcome.record and not outcome.links and not outcome.file:
            purpose, now_opens = self._wanted(address)
            if purpose is not visit.purpose or (now_opens & ~opens and not outcome.status):
                return self._frontier.again(entry)  # a better way came while it was in flight
            if problem and visit.request.method == "HEAD" and outcome.connected and outcome.status not in SLOW_DOWN:
                entry.method = "GET"  # many servers answer HEAD wrongly
                return self._frontier.again(entry)
            if visit.take and _asks_otherwise(entry, visit, outcome):
                return self._frontier.again(entry)
            if outcome.gained >= WORTH_A_TRY:
                entry.tries = 0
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
        # A long list has sites that take a connection and never answer, and each would hold the job up twice.
        is_mute = outcome.connected and not outcome.status and outcome.problem and outcome.problem.code == "timeout"
        return 0 if is_mute or (entry.hasty and not outcome.connected) else self._settings.retries

    def _has_slot(self, line: Line) -> bool:
        pace = self._pace.of(line.site, self._now)
        if not line.site:
            return True  # local files have no pace, and the frontier bounds how many are out
        # No site may hold the slots that the others need.
        flying = self._pace.flying(pace)
        return flying < self._pace.slots(pace) and (
            not flying or flying * len(self._frontier.lines) < self._concurrency
        )

    def _wanted(self, address: Address) -> tuple[Purpose, int]:
        ways = address.ways
        role = wanted_as(ways)
        opens = ways[0].zone.opens if len(ways) == 1 else reduce(or_, (way.zone.opens for way in ways))
        opens = 0 if self._settings.untrusted_sources else opens
        return _PURPOSES[role] if self._follow or role is Role.STEP else Purpose.PAGE, opens


_PURPOSES = {role: Purpose[role.name] for role in Role}
_MAY_BE_FILE = (Purpose.PAGE, Purpose.ROOT, Purpose.FILE)


def _asks_otherwise(entry: Entry, visit: Visit, outcome: Outcome) -> bool:
    """Change the entry for one more try, if that may help. Each change is made once."""
    if outcome.ask_as_file and not entry.as_file:
        entry.as_file = True
        return True
    referer = (visit.request.headers or {}).get("Referer")
    foreign = referer and origin_of(referer) != origin_of(entry.url)
    if outcome.status == 403 and foreign and not entry.without_referer and outcome.problem:
        entry.without_referer = outcome.problem.code != "blocked"  # a host that refuses to be linked from elsewhere
        return entry.without_referer
    return False
