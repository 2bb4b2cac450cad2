"""How a run is going, how long it will take, and which setting decides that."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from netrake.engine.sending.pace import Pace
from netrake.engine.shared.frontier import Frontier
from netrake.job.addresses import State
from netrake.job.store import Store
from netrake.settings import Settings, limit
from netrake.text import counted

WINDOW = 10.0  # seconds over which the rate is taken


@dataclass(frozen=True)
class Progress:
    pages: int
    queued: int
    failed: int
    skipped: int
    rate: float  # pages a second
    sites_waiting: int  # those with addresses queued and no request under way
    seconds_left: float | None  # for the addresses known so far
    limited_by: str
    files: int | None = None  # None in a crawl
    size: int = 0  # bytes, those of files under way included
    speed: float = 0  # bytes a second

    def __str__(self) -> str:
        files = "" if self.files is None else f"{counted(self.files, 'file')}, "
        counts = f"{self.skipped:,} skipped, {self.failed:,} failed, {self.queued:,} queued"
        return f"{files}{counted(self.pages, 'page')} read, {counts}"


class Meter:
    def __init__(
        self, settings: Settings, store: Store, frontier: Frontier, pace: Pace, arriving: Callable[[], int]
    ) -> None:
        """`arriving` gives the bytes of the files under way."""
        self._arriving = arriving
        self._settings, self._store, self._frontier, self._pace = settings, store, frontier, pace
        self._samples: deque[tuple[float, int, int, int]] = deque()
        self._answered_before = self._answered()

    def _answered(self) -> int:
        """A failure or a redirect shortens the queue as a page does."""
        return sum(self._store.counts[state] for state in (State.READ, State.FAILED, State.MOVED, State.FILED))

    def is_quick(self) -> bool:
        """Whether the manners allow a rate at which reading, and not waiting, is the limit."""
        sites = self._frontier.lines
        return not self._settings.run_delay and ("" in sites or len(sites) >= 50 * self._settings.delay)

    def read(self, now: float, flying: int) -> Progress:
        counts, settings = self._store.counts, self._settings
        pages, queued = counts[State.READ], counts[State.QUEUED]
        answered = self._answered()
        size = self._store.bytes + self._arriving()
        self._samples.append((now, pages, answered, size))
        while len(self._samples) > 2 and self._samples[0][0] < now - WINDOW:
            self._samples.popleft()
        then, pages_then, answered_then, size_then = self._samples[0]
        rate = (pages - pages_then) / (now - then) if now > then else 0.0

        room = limit(settings.max_files) - self._store.files if settings.download else limit(settings.max_pages) - pages
        to_do = min(queued, room)
        estimates = [(to_do * settings.run_delay, f"--run-delay {settings.run_delay:g}")]
        waiting, longest, crowded = 0, (0.0, ""), False
        for site, line in self._frontier.lines.items():
            pace = self._pace.of(site, now)
            waiting += bool(line.queued and not pace.active)
            crowded |= bool(site) and pace.active >= settings.per_site
            gap = self._pace.gap(pace)
            if site and (seconds := min(line.queued, to_do) * gap + max(pace.held_until - now, 0)) > longest[0]:
                if pace.held_until > now or gap == pace.eased:
                    longest = seconds, f"{site}, which asked us to slow down"
                else:
                    longest = (
                        seconds,
                        f"--delay {gap:g}" if gap == settings.delay else f"the Crawl-delay of {site}, {gap:g} s",
                    )
        paced, cause = max(*estimates, longest)
        measured = to_do * (now - then) / (answered - answered_then) if answered > answered_then else 0.0
        if measured > 3 * paced:  # most of the time goes on answers, not on pauses
            cause = (
                f"--concurrency {settings.concurrency}"
                if flying >= settings.concurrency
                else f"--per-site {settings.per_site}"
                if crowded
                else ""
            )
        left = max(paced, measured if measured > 3 * paced or answered - self._answered_before > 20 else 0.0)
        return Progress(
            pages,
            queued + counts[State.PARKED],
            counts[State.FAILED],
            counts[State.SKIPPED],
            rate,
            waiting,
            left or None,
            cause if left else "",
            self._store.files if settings.download else None,
            size,
            max(size - size_then, 0) / (now - then) if now > then else 0.0,
        )
