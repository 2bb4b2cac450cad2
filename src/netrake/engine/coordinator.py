"""The crawl loop: store what came back, feed the frontier, send what may be sent, commit."""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Iterator
from math import inf
from typing import TYPE_CHECKING

from netrake.engine.feeding.feeder import Feeder
from netrake.engine.progress import Meter, Progress
from netrake.engine.sending.dispatch import Dispatch
from netrake.engine.sending.memory import SiteMemory
from netrake.engine.sending.pace import Pace
from netrake.engine.shared.core import Core
from netrake.engine.shared.open_job import OpenJob
from netrake.engine.storing.download_modes import Modes
from netrake.engine.storing.download_walk import DownloadWalk
from netrake.engine.storing.harvest import Harvest
from netrake.engine.storing.settling import Settling
from netrake.engine.storing.steps import Steps
from netrake.engine.storing.updating import Updating
from netrake.engine.storing.walk import Walk
from netrake.engine.visits.crew import Crew, spare_cores
from netrake.engine.visits.messages import Outcome, Visit
from netrake.job.addresses import State
from netrake.job.changes import rounds
from netrake.job.checkpoints import Checkpoints
from netrake.scope.address import site_of, split

if TYPE_CHECKING:
    from netrake.engine.feeding.searches import Searches
    from netrake.recipes.searching import Choice

TICK = 0.05  # seconds between commits, at most, and so about what a kill repeats
SLICE = 0.02  # seconds of background work between looks at the network
ENOUGH_QUEUED = 10_000  # past this, feeding gives way to visits, or ends if the job is at its limit
WORTH_WORKERS = 300  # queued addresses; a worker takes about as long to start as reading that many


class Coordinator:
    """One run of a job."""

    def __init__(self, job: OpenJob, follow: bool, memory: SiteMemory | None) -> None:
        self._woken = asyncio.Event()
        core, settings, store = Core(job, follow, self._woken.set), job.settings, job.store
        self._job, self._settings, self._store, self._admission = job, settings, store, core.admission
        self._pace = (memory.pace if memory else Pace)(settings.delay, settings.per_site, settings.run_delay)

        book, choice = job.shelf
        modes = Modes(job.reach, book) if book and settings.download else None
        self.updating = Updating(store, job.folder.path) if rounds(store.db) else None
        self._harvest = Harvest(store, job.folder, modes, self.updating) if modes else None
        self.steps = Steps(core, modes, book) if book else None
        self._walk = DownloadWalk(core, self.steps, modes) if modes else Walk(core, self.steps)
        self._feeder = Feeder(core, modes)
        self.searches = _searches(core, self.steps, choice, self._feeder) if choice and self.steps else None
        self._settling = Settling(core, self._walk, self._harvest, self.updating)
        self._dispatch = Dispatch(core, self._pace, self._settling, memory)
        self._crew = _crew(job, self._came_back)
        self._meter = Meter(settings, store, core.frontier, self._pace, self._dispatch.bytes_arriving)

        self._outcomes: list[Outcome] = []
        self._feeding: Iterator[None] | None = self._feeder.feed()
        self._judging: Iterator[None] | None = None
        self._unhired = spare_cores() if settings.workers is None else settings.workers
        self._usage: deque[tuple[float, float]] = deque(maxlen=4)  # the clock and CPU time at the last ticks
        self._checkpoints: Checkpoints | None = None
        self._only_searches = not follow
        self.parked, self.needs = self._dispatch.parked, self._settling.needs
        self.interrupted = False
        self.paused = False

    def progress(self) -> Progress:
        return self._meter.read(time.monotonic(), len(self._dispatch.flights))

    async def run(self, on_tick: Callable[[], None]) -> str:
        """Work until there is no more to do, and say why it ended: done, parked, needs-you, interrupted or a limit."""
        self._recall_pace()
        if self._harvest:
            self._harvest.filing.open()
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
        # The signal also reaches the browser and the workers, and their end must not pass for the page's failure.
        if not self.interrupted:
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
            # With plenty queued, a whole slice would keep answers waiting and the workers idle.
            is_urgent = self._store.counts[State.QUEUED] <= ENOUGH_QUEUED or not self._dispatch.flights
            self._feeding = _advance(self._feeding, SLICE if is_urgent else SLICE / 10)
            self._feeder.save()
        if self._judging is None and self._admission.pending:
            self._admission.pending, self._judging = False, self._walk.pending()
        if self._judging:
            self._judging = _advance(self._judging, SLICE)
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


def _searches(core: Core, steps: Steps, choice: "Choice", feeder: Feeder) -> "Searches":
    from netrake.engine.feeding.searches import Searches

    for origin in (engine.own for engine in choice.engines if engine.own and core.settings.engine):
        core.credentials.trust(origin + "/", site_of(split(origin + "/")[1]), None, False)  # the user named it
    return Searches(core.store, steps, core.settings, choice, feeder.feed_result if core.follow else None)


def _crew(job: OpenJob, came_back: Callable[[Outcome], None]) -> Crew:
    if job.settings.ray == "no":
        return Crew(job.brief, came_back)
    from netrake.engine.cluster.crew import Cluster

    return Cluster(job.brief, came_back, job.settings.ray, job.settings.workers, job.folder.note)


def _advance(work: Iterator[None], seconds: float) -> Iterator[None] | None:
    until = time.monotonic() + seconds
    return work if any(time.monotonic() > until for _ in work) else None
