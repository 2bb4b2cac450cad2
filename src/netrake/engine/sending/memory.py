"""What runs that share a `SiteMemory` know of each site: its pace, and its robots.txt and tdmrep.json."""

import threading
from collections import OrderedDict

from netrake.engine.sending.pace import Pace, SitePace
from netrake.engine.visits.messages import Outcome

KEPT_FOR = 3600  # seconds that a site's rules serve later runs
MOST_KEPT, MOST_KEPT_BYTES = 5000, 16_000_000
LOOK_AGAIN = 0.02  # seconds between looks at a site that another run has
PLACE_KEPT_FOR = 0.5  # seconds after its turn was due that a run still has its place in line


class SiteMemory:
    """Give one as `memory=` to several calls, and they treat each site as one run would.

    They keep one pace, take turns, and ask for robots.txt once an hour. They may run at once, in any threads.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._sites = Pace(0, 1)  # only for its table of sites, which forgets those long unasked
        self._rules: OrderedDict[tuple[str, int], tuple[float, Outcome]] = OrderedDict()
        self._bytes = 0

    def pace(self, delay: float, per_site: int, run_delay: float) -> Pace:
        """For one run."""
        return _SharedPace(delay, per_site, run_delay, self._sites, self._lock)

    def recall(self, url: str, opens: int, now: float) -> Outcome | None:
        """The answer that a request for a site's rules had, under the same permission of the guard."""
        until, outcome = self._rules.get((url, opens), (now, None))
        return outcome if now < until else None

    def keep(self, url: str, opens: int, outcome: Outcome, now: float) -> None:
        """A failure that may pass is not kept, so the next run asks again."""
        status, problem = outcome.status or 0, outcome.problem
        if not status or (problem and (problem.retryable or not 400 <= status < 500)):
            return
        with self._lock:
            if old := self._rules.pop((url, opens), None):
                self._bytes -= len(old[1].body or b"")
            self._rules[url, opens] = now + KEPT_FOR, outcome
            self._bytes += len(outcome.body or b"")
            while len(self._rules) > MOST_KEPT or self._bytes > MOST_KEPT_BYTES:
                self._bytes -= len(self._rules.popitem(last=False)[1][1].body or b"")


class _SharedPace(Pace):
    """Runs that want one site stand in line for it, so that a long job cannot keep a short call waiting."""

    def __init__(self, delay: float, per_site: int, run_delay: float, sites: Pace, lock: threading.Lock) -> None:
        super().__init__(delay, per_site, run_delay)
        self._shared, self._lock = sites, lock
        self._own: dict[SitePace, int] = {}

    def of(self, site: str, now: float) -> SitePace:
        if not site:
            return super().of(site, now)  # local files have no pace to share
        with self._lock:
            return self._shared.of(site, now)

    def flying(self, pace: SitePace) -> int:
        return self._own.get(pace, 0)

    def claim(self, pace: SitePace, now: float) -> float:
        with self._lock:
            wait = self.wait(pace, now)
            line = pace.line = {run: until for run, until in (pace.line or {}).items() if until > now}
            line[self] = now + max(wait, 0) + PLACE_KEPT_FOR
            is_free = next(iter(line)) is self and pace.active < self.slots(pace)
            return wait if is_free else max(wait, LOOK_AGAIN)

    def begin(self, pace: SitePace, now: float) -> None:
        with self._lock:
            if pace.line:
                pace.line.pop(self, None)
            self._own[pace] = self.flying(pace) + 1
            super().begin(pace, now)

    def end(self, pace: SitePace, now: float, reached: bool = True) -> None:
        with self._lock:
            if (left := self._own.pop(pace) - 1) > 0:
                self._own[pace] = left
            super().end(pace, now, reached)
