"""What to ask for next. The queue is on disk; memory holds a short line for each of a bounded number of sites."""

import asyncio
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

from netrake.engine.visits.messages import Outcome, Shell, StepOrder
from netrake.job.addresses import Address
from netrake.job.store import Store
from netrake.reasons import Problem
from netrake.recipes.calls import Plan
from netrake.scope.address import site_of, split

MOST_LINES = 10_000
MOST_SET_ASIDE = 16  # a site with this many addresses waiting for a retry or for robots.txt hands out no more


@dataclass(slots=True, eq=False)
class Line:
    """One site's share of the queue."""

    site: str
    queued: int = 0  # on disk, those held here included
    out: int = 0  # taken and not finished
    awake: bool = False  # in `ready`, or about to be by a timer
    batch: int = 2
    buffer: deque[Address] = field(default_factory=deque)
    front: deque["Entry"] = field(default_factory=deque)  # taken before, and due again
    failing: list[int] = field(default_factory=list)  # the address of each failed try since the last good answer


@dataclass(slots=True, eq=False)
class Entry:
    """An address that has been taken from the queue, or an errand: a request for a site's own rules."""

    line: Line
    url: str
    address: Address | None
    tries: int = 0
    losses: int = 0  # visits whose actor ended
    method: str = "HEAD"  # for a check
    cause: Problem | None = None  # for a bare name, the most telling failure of its spellings so far
    as_file: bool = False  # its last answer showed that it is one
    shell: Shell | None = None  # its answer, if that looked as if it needs the browser
    without_referer: bool = False
    step: tuple[Plan, StepOrder] | None = None  # for a recipe's request, made when it is cleared
    reserved: bool = False  # by the site's tdmrep.json
    root: str = ""  # the root whose allowance of pages it counts against while in flight
    settle: "Callable[[Entry, Outcome], None] | None" = None  # an errand's taker of its last outcome
    origin: str = ""  # for an errand: whose rules these are, the guard's classes, and the redirects so far
    opens: int = 0
    redirects: int = 0
    is_shared: bool = True  # an errand's answer holds for other runs too
    hasty: bool = False  # not worth a retry if nothing connects, as another spelling is still to be tried


class Frontier:
    def __init__(self, store: Store, per_site: int, on_ready: Callable[[], None]) -> None:
        self._store, self._on_ready = store, on_ready
        self._most_out = per_site + MOST_SET_ASIDE
        self.lines: dict[str, Line] = {}
        self._ready: deque[Line] = deque()
        store.run("CREATE TEMP TABLE waiting (site TEXT UNIQUE, queued INTEGER)")
        sql = (
            "INSERT INTO waiting SELECT site, count(*) FROM addresses INDEXED BY queue WHERE state = 0 GROUP BY site "
            "ORDER BY min(id)"
        )
        store.run(sql)
        self._overflow = True
        self._admit_waiting()

    def added(self, site: str) -> None:
        """One more of a site's addresses is queued on disk."""
        if site in self.lines or not (self._overflow or len(self.lines) >= MOST_LINES):
            line = self._line(site)
            line.queued += 1
            self.wake(line)
        else:
            self._overflow = True
            sql = "INSERT INTO waiting VALUES (?, 1) ON CONFLICT (site) DO UPDATE SET queued = queued + 1"
            self._store.run(sql, (site,))

    def take(self, has_slot: Callable[[Line], bool]) -> Entry | None:
        """The next entry of the site whose turn it is."""
        ready = self._ready
        while ready:
            line = ready[0]
            entry = self._next(line) if has_slot(line) else None
            if entry:
                ready.rotate(-1)
                return entry
            ready.popleft()
            line.awake = False
            if not line.out and not line.queued:
                del self.lines[line.site]
                self._admit_waiting()
        return None

    def pause(self, entry: Entry, seconds: float) -> None:
        """Give back the entry just taken, and leave its site alone for a while."""
        line = entry.line
        line.front.appendleft(entry)
        self._ready.pop()  # `take` left it last
        asyncio.get_running_loop().call_later(seconds + 0.001, self._ring, line)

    def again(self, entry: Entry, seconds: float = 0) -> None:
        """Offer a taken entry once more. Its site's other addresses go on meanwhile."""
        if seconds:
            asyncio.get_running_loop().call_later(seconds, self.again, entry)
        else:
            entry.line.front.append(entry)
            self.wake(entry.line)

    def errand(
        self, url: str, settle: Callable[[Entry, Outcome], None], origin: str, opens: int, redirects: int = 0
    ) -> Entry:
        """An entry with no row, ahead of all else for its site."""
        entry = Entry(
            self._line(site_of(split(url)[1])),
            url,
            None,
            settle=settle,
            origin=origin,
            opens=opens,
            redirects=redirects,
        )
        entry.line.out += 1
        entry.line.front.appendleft(entry)
        self.wake(entry.line)
        return entry

    def finish(self, entry: Entry) -> None:
        """The entry's address is about to leave the queue."""
        entry.line.out -= 1
        if entry.address:
            entry.line.queued -= 1
            del self._store.live[entry.address.id]
        self.wake(entry.line)

    def wake(self, line: Line) -> None:
        if not line.awake:
            line.awake = True
            self._ring(line)

    def _ring(self, line: Line) -> None:
        self._ready.append(line)
        self._on_ready()

    def _next(self, line: Line) -> Entry | None:
        if line.front:
            return line.front.popleft()
        if line.out >= self._most_out:
            return None
        if not line.buffer and line.queued:
            # Reading far ahead suits one busy site; with many sites it would fill memory.
            line.batch = min(2 * line.batch, 128, max(2, 20_000 // len(self.lines)))
            line.buffer.extend(self._store.queued(line.site, line.out + line.batch))
            self._store.live.update((address.id, address) for address in line.buffer)
        if not line.buffer:
            return None
        address = line.buffer.popleft()
        line.out += 1
        return Entry(line, address.url, address)

    def _line(self, site: str) -> Line:
        if site not in self.lines:
            line = self.lines[site] = Line(site)
            if self._overflow and (
                row := self._store.run("SELECT queued FROM waiting WHERE site = ?", (site,)).fetchone()
            ):
                line.queued = row[0]
                self._store.run("DELETE FROM waiting WHERE site = ?", (site,))
        return self.lines[site]

    def _admit_waiting(self) -> None:
        while self._overflow and len(self.lines) < MOST_LINES:
            row = self._store.run("SELECT site FROM waiting ORDER BY rowid LIMIT 1").fetchone()
            if row:
                self.wake(self._line(row[0]))
            else:
                self._overflow = False
