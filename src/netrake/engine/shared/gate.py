"""robots.txt for each origin: asking for it, remembering it, and knowing from it that a site is down."""

import time
from collections import OrderedDict
from dataclasses import dataclass

from netrake.engine.shared.frontier import Entry, Frontier
from netrake.engine.visits.messages import Outcome
from netrake.fetch.robots import Robots
from netrake.job.store import Store
from netrake.reasons import Problem
from netrake.scope.address import origin_of
from netrake.settings import Settings

MOST_REDIRECTS = 5  # RFC 9309 section 2.3.1.2
OPEN_FOR, CLOSED_FOR = 86_400, 300  # seconds that an answer, or the lack of one, is believed
MOST_CACHED, MOST_CACHED_BYTES = 5000, 4_000_000


@dataclass(slots=True)
class Door:
    """What is known of an origin: its rules, or the problem that closes it."""

    until: float
    rules: Robots | None = None
    network: int = 0
    size: int = 0
    problem: Problem | None = None
    connected: bool = True
    retries: int = 0
    opens: int = 0  # the permission under which the guard refused it


class Gate:
    def __init__(self, store: Store, frontier: Frontier, settings: Settings) -> None:
        self._store, self._frontier, self._settings = store, frontier, settings
        self._started = time.time()
        self._doors: OrderedDict[str, Door] = OrderedDict()
        self._bytes = 0
        self._waiting: dict[str, list[Entry]] = {}
        self._unasked = Door(float("inf"))

    def door(self, entry: Entry, origin: str, opens: int, needed: bool, hasty: bool) -> Door | None:
        """The origin's door; or None, and the entry is offered again once robots.txt has been asked for."""
        if origin not in self._waiting:
            door = self._doors.get(origin)
            if (
                door
                and door.until > time.time()
                and not (door.problem and door.problem.code == "refused_address" and opens & ~door.opens)
            ):
                return door
            if not needed:
                return self._unasked
            if door := self._stored(origin):
                return door
            self.ask(origin, opens, hasty)
        self._waiting[origin].append(entry)
        return None

    def ask(self, origin: str, opens: int, hasty: bool = False) -> None:
        if origin not in self._waiting:
            self._waiting[origin] = []
            self._frontier.errand(origin + "/robots.txt", self.settle, origin, opens).hasty = hasty

    def has_answered(self, origin: str) -> bool:
        """Whether the origin ever answered this job. If so, silence is an outage and not a dead address."""
        return bool(self._store.run("SELECT 1 FROM robots WHERE origin = ?", (origin,)).fetchone())

    def note_answer(self, origin: str) -> None:
        """For runs that do not ask for robots.txt."""
        self._store.run("INSERT OR IGNORE INTO robots VALUES (?, 0, 0, x'')", (origin,))

    def rules_of(self, origin: str) -> bytes:
        """The robots.txt that holds for an origin."""
        return b"" if self._settings.ignore_robots else self._body(origin) or b""

    def sitemaps_of(self, origin: str) -> list[str] | None:
        body = self._body(origin)
        return None if body is None else Robots(body, self._settings.user_agent).sitemaps

    def settle(self, entry: Entry, outcome: Outcome) -> None:
        """Take the last outcome of a request for robots.txt."""
        self._frontier.finish(entry)
        problem, status = outcome.problem, outcome.status
        network = outcome.opened(entry.opens)
        if outcome.location and entry.redirects < MOST_REDIRECTS:
            self._frontier.errand(outcome.location, self.settle, entry.origin, network, entry.redirects + 1)
            return

        if problem and (status or problem.code == "cut_off"):
            unavailable = self._settings.ignore_robots or (status in range(300, 500) and status not in (407, 429))
            gave = problem.message if status and status >= 300 else f"a broken answer ({problem.message})"
            said = Problem("robots_unreachable", f"robots.txt gave {gave}, which closes the site while it lasts", True)
            problem = None if unavailable else problem if problem.code in ("blocked", "proxy_failed") else said
        elif problem and entry.redirects and problem.code == "refused_address":
            problem = None
        if problem:
            connected = outcome.connected or entry.redirects > 0
            self._keep(
                entry.origin, Door(time.time() + CLOSED_FOR, None, 0, 0, problem, connected, entry.tries, entry.opens)
            )
        else:
            self._open(entry.origin, outcome.body or b"", network)
            if (
                entry.redirects
                and not outcome.location
                and status
                and entry.url == origin_of(entry.url) + "/robots.txt"
            ):
                # The root's own redirect is likely to lead there next.
                self._open(origin_of(entry.url), outcome.body or b"", network)
        for waiting in self._waiting.pop(entry.origin):
            self._frontier.again(waiting)

    def _body(self, origin: str) -> bytes | None:
        row = self._store.run("SELECT body FROM robots WHERE origin = ?", (origin,)).fetchone()
        return row[0] if row else None

    def _open(self, origin: str, body: bytes, network: int) -> None:
        self._store.run("INSERT OR REPLACE INTO robots VALUES (?, ?, ?, ?)", (origin, time.time(), network, body))
        self._stored(origin)

    def _stored(self, origin: str) -> Door | None:
        """Each run asks afresh, so only rules from this run count."""
        sql = "SELECT time, network, body FROM robots WHERE origin = ? AND time >= ?"
        row = self._store.run(sql, (origin, max(self._started, time.time() - OPEN_FOR))).fetchone()
        if row is None:
            return None
        rules = Robots(row[2], self._settings.user_agent) if row[2] and not self._settings.ignore_robots else None
        return self._keep(origin, Door(row[0] + OPEN_FOR, rules, row[1], len(row[2])))

    def _keep(self, origin: str, door: Door) -> Door:
        if door.problem:
            self._store.run("UPDATE robots SET time = 0 WHERE origin = ?", (origin,))
        if old := self._doors.pop(origin, None):
            self._bytes -= old.size
        self._doors[origin] = door
        self._bytes += door.size
        while len(self._doors) > MOST_CACHED or self._bytes > MOST_CACHED_BYTES:
            self._bytes -= self._doors.popitem(last=False)[1].size
        return door
