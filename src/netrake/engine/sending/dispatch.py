"""Every request passes here: limits, robots.txt and pace on the way out; cookies and slowing down on the way in."""

import time
from collections import deque
from contextlib import suppress
from functools import reduce
from itertools import count
from operator import or_
from pathlib import Path
from typing import NamedTuple

from netrake.engine.loop import most_sockets
from netrake.engine.sending.browser_choice import BrowserChoice
from netrake.engine.sending.clearance import Clearance, long_hold
from netrake.engine.sending.memory import SiteMemory
from netrake.engine.sending.pace import Pace, SitePace
from netrake.engine.sending.retries import Retries
from netrake.engine.shared.core import Core
from netrake.engine.shared.frontier import Entry, Line
from netrake.engine.storing.settling import Settling
from netrake.engine.visits.messages import Outcome, Purpose, Visit
from netrake.fetch.exchange import ANY_NETWORK, Request
from netrake.fetch.heads import SLOW_DOWN
from netrake.job.addresses import Address, State
from netrake.scope.address import origin_of
from netrake.scope.ways import TURN, Role, wanted_as
from netrake.settings import limit
from netrake.text import duration

FAILURES_BEFORE_DOUBT = 5  # in a row, before robots.txt is asked whether the whole site is down
LONGEST_STORED_HOLD = 7 * 86_400  # or one mistaken header would close a site to its job for good
MOST_KEPT_ALIVE = 200  # with more sites than this, idle connections would use up the open files


class Flight(NamedTuple):
    entry: Entry
    visit: Visit
    pace: SitePace
    began: float


class Dispatch:
    def __init__(self, core: Core, pace: Pace, settling: Settling, memory: SiteMemory | None) -> None:
        self._settings = settings = core.settings
        self._store, self._frontier, self._gate = core.store, core.frontier, core.gate
        self._credentials, self._follow, self._note = core.credentials, core.follow, core.note
        self._pace, self._settling, self._memory = pace, settling, memory
        self._clearance, self._retries = Clearance(core, settling), Retries(core)
        self._browser_choice = BrowserChoice(core)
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
        if settings.ignore_crawl_delay:
            self._store.run("DELETE FROM holds WHERE cause = 'Crawl-delay'")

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
        if address and pace.long_delay:
            self._hold(site, pace, "Crawl-delay", pace.long_delay, now)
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
        if outcome.lost and self._retries.after_loss(entry):
            if address:
                self._clearance.landed(entry, visit.purpose, False)
            return
        if outcome.cookies:
            self._credentials.take_cookies(entry.url, line.site, outcome.cookies)
        if outcome.retry_after and (outcome.location or status in SLOW_DOWN):
            self._hold(line.site, pace, "Retry-After", outcome.retry_after, now)
        if status in SLOW_DOWN and problem and problem.retryable:
            if self._pace.slow_down(pace, began, now):
                wait = duration(self._pace.wait(pace, now))
                self._note(f"{line.site} answered {status}, so we slow down: next request in {wait}")
        elif status and pace.eased:
            self._pace.recover(pace)

        if address is None:
            if self._memory and entry.is_shared:
                self._memory.keep(entry.url, visit.request.opens, outcome, now)
            if entry.settle and not self._retries.errand(entry, outcome):
                entry.settle(entry, outcome)
            return
        to_be_drawn = self._browser_choice.asks_again(entry, visit, outcome)
        self._clearance.landed(entry, visit.purpose, bool(outcome.record or outcome.same) and not to_be_drawn)
        if to_be_drawn:
            self._frontier.again(entry)
            return
        if problem and problem.retryable:
            self._note_failure(entry, address, visit.request.opens)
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
        opens = visit.request.opens
        if not outcome.record and not outcome.links and not outcome.file:
            purpose, now_opens = self._wanted(address)
            if purpose is not visit.purpose or (now_opens & ~opens and not outcome.status):
                self._frontier.again(entry)  # a better way came while it was in flight
                return
            if self._retries.address(entry, visit, outcome):
                return
        self._frontier.finish(entry)
        address.network = outcome.opened(opens)
        self._settling.outcome(address, visit.purpose, outcome, entry.tries)

    def _hold(self, site: str, pace: SitePace, cause: str, seconds: float, now: float) -> None:
        """Stored too, so that a resumed job keeps to it."""
        seconds = min(seconds, LONGEST_STORED_HOLD)
        pace.held_until = max(pace.held_until, now + seconds)
        sql = "INSERT INTO holds VALUES (?, ?, ?) ON CONFLICT (site, cause) DO UPDATE SET until = max(until, ?)"
        self._store.run(sql, (site, cause, until := time.time() + seconds, until))

    def _note_failure(self, entry: Entry, address: Address, opens: int) -> None:
        failing = entry.line.failing
        failing.append(address.id)
        is_more_than_one = len(set(failing[-FAILURES_BEFORE_DOUBT:])) > 1
        if is_more_than_one and len(failing) % FAILURES_BEFORE_DOUBT == 0 and entry.line.site:
            self._gate.ask(origin_of(entry.url), opens)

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
