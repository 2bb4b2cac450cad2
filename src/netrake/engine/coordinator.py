"""The crawl loop: store what came back, feed the frontier, send what may be sent, commit."""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Iterator
from math import inf
from typing import TYPE_CHECKING

from netrake.engine.admission import Admission
from netrake.engine.credentials import Credentials
from netrake.engine.dispatch import Dispatch
from netrake.engine.feeder import Feeder
from netrake.engine.frontier import Frontier
from netrake.engine.gate import Gate
from netrake.engine.download_modes import Modes
from netrake.engine.download_walk import DownloadWalk
from netrake.engine.harvest import Harvest
from netrake.engine.memory import SiteMemory
from netrake.engine.messages import Outcome, Visit
from netrake.engine.opening import OpenJob
from netrake.engine.pace import Pace
from netrake.engine.progress import Meter, Progress
from netrake.engine.settling import Settling
from netrake.engine.steps import Steps
from netrake.engine.updating import Updating
from netrake.engine.walk import Walk
from netrake.engine.workers import Crew, spare_cores
from netrake.job.addresses import State
from netrake.job.changes import rounds
from netrake.job.checkpoints import Checkpoints
from netrake.scope.address import site_of, split

if TYPE_CHECKING:
    from netrake.engine.searches import Searches

TICK = 0.05  # seconds between commits, at most, and so about what a kill repeats
SLICE = 0.02  # seconds of background work between looks at the network
ENOUGH_QUEUED = 10_000  # once a job is at its limit
WORTH_WORKERS = 300  # queued addresses; a worker takes about as long to start as reading that many


class Coordinator:
    """One run of a job. `follow` is off where only the sources themselves are read."""

    def __init__(self, job: OpenJob, follow: bool, memory: SiteMemory | None) -> None:
        self._job, self._settings, self._store = job, job.settings, job.store
        settings, store, note = job.settings, job.store, job.folder.note
        self._woken = asyncio.Event()
        self._outcomes: list[Outcome] = []
        self._pace = (memory.pace if memory else Pace)(settings.delay, settings.per_site, settings.run_delay)
        self._frontier = Frontier(store, settings.per_site, self._woken.set)
        self._admission = Admission(store, self._frontier, settings.check_links)
        gate = Gate(store, self._frontier, settings)
        credentials = Credentials(store, job.secrets, settings.header)
        walking = store, self._admission, job.reach, gate.sitemaps_of
        book, choice = job.shelf
        modes = Modes(job.reach, book) if book and settings.download else None
        self.updating = Updating(store, job.folder.path) if rounds(store.db) else None
        self._harvest = Harvest(store, job.folder, modes, self.updating) if modes else None
        self._walk = DownloadWalk(*walking, modes, note) if modes else Walk(*walking)
        self._feeder = Feeder(store, self._admission, job.reach, modes, credentials, job.folder)
        self.searches: Searches | None = None
        if book:
            self._walk.steps = Steps(store, job.secrets, self._admission, job.reach, modes, book, note)
        self.steps = self._walk.steps
        if choice and self.steps:
            from netrake.engine import searches

            for origin in (engine.own for engine in choice.engines if engine.own and settings.engine):
                credentials.trust(origin + "/", site_of(split(origin + "/")[1]), None, False)  # the user named it
            feed = self._feeder.feed_result if follow else None
            self.searches = searches.Searches(store, self.steps, settings, choice, feed)
        self._settling = settling = Settling(
            store, self._frontier, self._admission, self._walk, job.reach, self._harvest, follow, note, self.updating
        )
        self._dispatch = Dispatch(
            settings, store, self._frontier, gate, self._pace, credentials, settling, follow, note, memory
        )
        if settings.ray == "no":
            self._crew = Crew(job.brief, self._came_back)
        else:
            from netrake.engine.cluster import Cluster

            self._crew = Cluster(job.brief, self._came_back, settings.ray, settings.workers, note)
        self._meter = Meter(settings, store, self._frontier, self._pace, self._dispatch.bytes_arriving)
        self._feeding: Iterator[None] | None = self._feeder.feed()
        self._judging: Iterator[None] | None = None
        self._unhired = spare_cores() if settings.workers is None else settings.workers
        self._usage: deque[tuple[float, float]] = deque(maxlen=4)  # the clock and CPU time at the last ticks
        self.parked, self.needs = self._dispatch.parked, settling.needs
        self._checkpoints: Checkpoints | None = None
        self.interrupted = False
        self.paused = False
        self._only_searches = not follow

    def progress(self) -> Progress:
        return self._meter.read(time.monotonic(), len(self._dispatch.flights))

    async def run(self, on_tick: Callable[[], None]) -> str:
        """Work until there is no more to do, and say why it ended: done, parked, needs-you, interrupted or a limit."""
        self._recall_pace()
        deadline = time.monotonic() + (self._settings.max_time or inf)
        ticker = asyncio.create_task(self._tick())
        last_tick, ending = time.monotonic(), ""
        self._usage.append((last_tick, time.process_time()))
        try:
            while True:
                self._woken.clear()
                outcomes, self._outcomes = self._outcomes, []
                for outcome in outcomes:
                    self._dispatch.landed(outcome, time.monotonic())
                if self.interrupted or time.monotonic() >= deadline:
                    ending = "interrupted" if self.interrupted else "--max-time"
                    break
                busy = self._work_in_background()
                if outcomes and not self._dispatch.flights:
                    self._commit()  # one request at a time, nothing answered is ever asked again
                busy |= self._send()
                if not busy and not self._dispatch.flights and (ending := self._ending()):
                    break
                if self._unhired and self._store.counts[State.QUEUED] > WORTH_WORKERS:
                    await self._hire_if_busy()
                if (now := time.monotonic()) - last_tick >= TICK:
                    self._commit()
                    on_tick()
                    last_tick = now
                    self._usage.append((now, time.process_time()))
                await (asyncio.sleep(0) if busy else self._woken.wait())
            if self.searches and self._only_searches:
                self.searches.finish(cut_short=True)
            self._commit()
            return ending
        finally:
            ticker.cancel()
            self._dispatch.abandon(time.monotonic())
            await self._crew.close()
            if self._checkpoints:
                self._checkpoints.close()
            if self._harvest:
                self._harvest.filing.close(ending == "done" and not self._store.counts[State.FAILED])

    async def _hire_if_busy(self) -> None:
        then, cpu = self._usage[0]
        elapsed = time.monotonic() - then
        if elapsed > TICK and time.process_time() - cpu > 0.4 * elapsed and self._meter.is_quick():
            await self._crew.hire(self._unhired)
            self._unhired = 0
            self._checkpoints = Checkpoints(self._job.folder.database)

    def _ending(self) -> str:
        counts, sign_ins = self._store.counts, self._settling.sign_ins
        if self.searches and self.searches.open and not counts[State.QUEUED]:
            self._woken.set()
            return ""
        if not counts[State.QUEUED] and not sign_ins.conclude():
            return ""
        if not counts[State.QUEUED] and not counts[State.PARKED]:
            return "done"
        if self._dispatch.is_full():
            return self._dispatch.limit_met()
        if counts[State.QUEUED]:
            return ""
        if self.needs:
            return "needs-you"
        return "parked" if self.parked else self._dispatch.limit_met() or "--max-pages-per-root"

    def _came_back(self, outcome: Outcome) -> None:
        self._outcomes.append(outcome)
        self._woken.set()

    async def _tick(self) -> None:
        while True:
            await asyncio.sleep(TICK + 0.002)
            self._woken.set()

    def _send(self) -> bool:
        """Start every visit that may start. True if there is more to do at once."""
        until, may_send = time.monotonic() + SLICE, self._crew.is_ready() and not self.paused
        while may_send and (step := self._dispatch.step(now := time.monotonic())):
            if isinstance(step, Visit):
                self._crew.submit(step)
                if self._settings.run_delay:
                    asyncio.get_running_loop().call_later(self._settings.run_delay + 0.001, self._woken.set)
            if now > until:
                return True
        return self._admission.pending

    def _work_in_background(self) -> bool:
        """Read a little more of the sources, or else judge stored links. True if there is more."""
        is_fed_enough = self._store.counts[State.QUEUED] > ENOUGH_QUEUED and self._dispatch.is_full()
        may_feed = not (is_fed_enough and self._feeder.has_only_addresses)  # a range may go on for millions
        if self._feeding and may_feed:
            self._feeding = _advance(self._feeding)
            self._feeder.save()
        if self._judging is None and self._admission.pending:
            self._admission.pending, self._judging = False, self._walk.pending()
        if self._judging:
            self._judging = _advance(self._judging)
        if self.searches and self.searches.open and not self._judging and not self._admission.pending:
            self.searches.finish()
        return bool((self._feeding and may_feed) or self._judging)

    def _commit(self) -> None:
        self._job.secrets.commit()
        self._store.commit()
        if self._harvest:
            self._harvest.filing.move()

    def _recall_pace(self) -> None:
        """A pause that was due when the last run ended still holds."""
        now, clock = time.monotonic(), time.time()
        self._pace.not_before = now + min(self._job.last_written + 2 * TICK - clock, 0) + self._settings.delay
        self._store.run("DELETE FROM holds WHERE until < ?", (clock,))
        for site, until in self._store.run("SELECT site, until FROM holds").fetchall():
            pace = self._pace.of(site, now)
            pace.held_until = max(pace.held_until, now + until - clock)


def _advance(work: Iterator[None]) -> Iterator[None] | None:
    until = time.monotonic() + SLICE
    return work if any(time.monotonic() > until for _ in work) else None
