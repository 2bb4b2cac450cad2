"""Each site's pace. The clock is an argument. For the pace that several runs share, see `memory.py`."""

from dataclasses import dataclass
from math import inf

SLOWEST = 60.0  # seconds between requests that slowing down alone can reach


@dataclass(slots=True, eq=False)
class SitePace:
    active: int = 0
    last: float = -inf  # when the last request began or, one at a time, ended
    crawl_delay: float = 0.0
    long_delay: float = 0.0  # a Crawl-delay too long for a run to wait out
    eased: float = 0.0  # the pause since the site asked us to slow down
    eased_at: float = -inf
    held_until: float = -inf
    line: "dict[Pace, float] | None" = None  # the runs that wait for it, and until when each keeps its place


class Pace:
    def __init__(self, delay: float, per_site: int, run_delay: float = 0.0) -> None:
        self.delay, self.per_site, self.run_delay = delay, per_site, run_delay
        self.not_before = -inf  # for any site
        self._sites: dict[str, SitePace] = {}
        self._prune_at = 1000

    def of(self, site: str, now: float) -> SitePace:
        if site not in self._sites:
            if len(self._sites) >= self._prune_at:
                self._sites = {
                    name: pace for name, pace in self._sites.items() if pace.active or self.wait(pace, now) > -SLOWEST
                }
                self._prune_at = 2 * len(self._sites) + 1000
            self._sites[site] = SitePace()
        return self._sites[site]

    def gap(self, pace: SitePace) -> float:
        return max(self.delay, pace.crawl_delay, pace.eased)

    def slots(self, pace: SitePace) -> int:
        return 1 if pace.eased else self.per_site

    def wait(self, pace: SitePace, now: float) -> float:
        """Seconds until the site may be asked, given a free slot. Zero or less is now."""
        return max(pace.last + self.gap(pace), pace.held_until) - now

    def flying(self, pace: SitePace) -> int:
        """This run's requests to the site that are under way."""
        return pace.active

    def claim(self, pace: SitePace, now: float) -> float:
        """As `wait`, for a run that has a request ready and will `begin` it at zero or less."""
        return self.wait(pace, now)

    def begin(self, pace: SitePace, now: float) -> None:
        pace.active += 1
        pace.last = now
        self.not_before = now + self.run_delay

    def end(self, pace: SitePace, now: float, reached: bool = True) -> None:
        """Counting the pause from the answer keeps it whole in the site's own log, however long connecting took."""
        pace.active -= 1
        if self.slots(pace) == 1:
            pace.last = now if reached else -inf

    def slow_down(self, pace: SitePace, began: float, now: float) -> bool:
        """Ease off, unless the request `began` before we last did: a burst of refusals is one signal."""
        if began < pace.eased_at:
            return False
        pace.eased, pace.eased_at, pace.last = min(max(2 * self.gap(pace), 1.0), SLOWEST), now, now
        return True

    def recover(self, pace: SitePace) -> None:
        pace.eased = pace.eased * 0.7 if pace.eased * 0.7 > max(self.delay, 0.1) else 0.0
