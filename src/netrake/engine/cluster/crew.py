"""A crew whose page visits run in Ray actors. What needs the job's disk stays in this process.

Ray is never imported here. Its driver takes over signals, blocks for a minute on a silent address and ends its process
when the cluster goes, so it has a process of its own: `driver.py`.
"""

import asyncio
import secrets
import subprocess
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count, product
from pathlib import Path

import msgspec
from msgspec.structs import replace

from netrake.engine.cluster.actor import OWN_NETWORKS
from netrake.engine.cluster.messages import Begin, Done, Failed, Joined, Left, Order, Report
from netrake.engine.visits.channel import Channel
from netrake.engine.visits.crew import Crew
from netrake.engine.visits.messages import Brief, Outcome, Purpose, Visit
from netrake.errors import JobError
from netrake.fetch.browser.finding import find_browser
from netrake.fetch.exchange import ANY_NETWORK
from netrake.fetch.guard import network_of_name
from netrake.fetch.proxies import Proxies
from netrake.reasons import Problem
from netrake.scope.address import name_of, split
from netrake.settings import full_path
from netrake.text import counted

PATIENCE = 120  # seconds with no actor at all; enough for a node to be replaced
TIME_FOR_THE_REST = 5  # seconds from the first actor to the first visit, if others are still starting
TIME_TO_LEAVE = 0.8  # seconds for the driver to close browsers and clear a local cluster away
HERE = "the job's own process"

_LOST = Problem("unreadable", "the Ray actor that had it ended, time after time", retryable=True)
_decode_report = msgspec.msgpack.Decoder(Report).decode
_decode_outcomes = msgspec.msgpack.Decoder(list[Outcome]).decode


@dataclass(slots=True)
class _Actor:
    about: Joined
    open: dict[int, Visit] = field(default_factory=dict)


class Cluster(Crew):
    driver = "netrake.engine.cluster.driver"

    def __init__(
        self,
        brief: Brief,
        done: Callable[[Outcome], None],
        address: str,
        actors: int | None,
        note: Callable[[str], None],
    ) -> None:
        super().__init__(brief, done)
        self._order, self._note = Order(address, actors, _for_other_machines(brief), TIME_FOR_THE_REST), note
        self._actors: dict[int, _Actor] = {}
        self._able: dict[tuple[bool, bool], list[_Actor]] = {}  # by whether a visit must be near, and is drawn
        self._turns = count()
        self._shares: Counter[str] = Counter()
        self._starting: asyncio.Task[None] | None = None
        self._channel: Channel | None = None
        self._has_begun = False
        self._last_ready = time.monotonic()
        self._failure = ""
        proxy = Proxies(brief.connection.proxy).choose("http", "") if brief.connection.proxy else None
        self._proxy_is_near = bool(proxy and self._is_own(split(proxy.url + "/")[1]))

    def is_ready(self) -> bool:
        """The first call starts the driver. Raises JobError if the cluster cannot be used."""
        if self._starting is None:
            self._starting = asyncio.create_task(self._start(self.driver, 1, self._answer))
        if self._starting.done():
            self._starting.result()
        if self._has_begun and self._actors and not self._failure:
            self._last_ready = time.monotonic()
            return True
        if any(process.poll() is not None for process in self._processes) and not self._channel:
            self._fail(f"The Ray cluster is gone (--ray {self._order.address}).")
        if time.monotonic() - self._last_ready > PATIENCE:
            self._fail(f"Ray has run no actor for {PATIENCE} seconds. Each needs a free CPU; see `ray status`.")
        if self._failure:
            raise JobError(f"{self._failure} The job can be resumed, also with --ray no.")
        return False

    def submit(self, visit: Visit) -> None:
        request, take = visit.request, visit.take
        if request.url.startswith("file:") or (take and (visit.purpose is Purpose.FILE or take.kind or take.plain)):
            self._keep(visit)
        elif request.opens == ANY_NETWORK:  # a root, whose class shows only now or when an actor looks its name up
            answered = visit.draw.shell.head.network if visit.draw and visit.draw.shell else 0
            self._deal(visit, bool(answered & OWN_NETWORKS) or self._is_own(split(request.url)[1]))
        else:
            self._deal(visit, bool(request.opens & OWN_NETWORKS))

    async def hire(self, count: int) -> None:
        """The actors are the workers."""

    async def close(self) -> None:
        if self._starting:
            await asyncio.wait([self._starting])
        if self._channel:
            self._channel.close()
            await asyncio.sleep(0)
            with suppress(subprocess.TimeoutExpired):
                await asyncio.to_thread(self._processes[0].wait, TIME_TO_LEAVE)
        await super().close()
        total = self._shares.total()
        for place, visits in self._shares.most_common() if total else ():
            self._note(f"{place} made {counted(visits, 'visit')} ({visits / total:.0%})")

    def _keep(self, visit: Visit) -> None:
        self._shares[HERE] += 1
        super().submit(visit)

    def _is_own(self, host: str) -> bool:
        """Whether the name shows an address that means another thing on each machine."""
        name = name_of(host)
        return bool(network_of_name(self.brief.connection.resolve.get(name, name)) & OWN_NETWORKS)

    def _deal(self, visit: Visit, near: bool) -> None:
        """A host stays with one actor, and so with its connection, unless the next in turn has less to do."""
        able = self._able.get((near or self._proxy_is_near, bool(visit.draw)))
        if not able or not self._channel:
            self._keep(visit)
            return
        usual, other = able[hash(split(visit.request.url)[1]) % len(able)], able[next(self._turns) % len(able)]
        actor = other if len(other.open) < len(usual.open) else usual
        actor.open[visit.number] = visit
        self._channel.send((actor.about.actor, visit))

    def _answer(self) -> Channel:
        def received(message: memoryview) -> None:
            if channel is self._channel:
                self._heard(_decode_report(message))
            elif secrets.compare_digest(bytes(message), msgspec.msgpack.encode(self.token)):
                self._channel = channel
                channel.send(self._order)
            else:
                channel.close()

        def lost() -> None:
            if channel is self._channel:
                self._channel, self._has_begun = None, False

        channel = Channel(received, lost)
        return channel

    def _heard(self, report: Report) -> None:
        match report:
            case Done():
                actor = self._actors[report.actor]
                for outcome in _decode_outcomes(report.outcomes):
                    self._came_back(actor.about, actor.open.pop(outcome.number), outcome)
            case Joined():
                self._actors[report.actor] = _Actor(report)
                self._sort_actors()
                self._shares[report.node] += 0
                self._note(f"actor {report.actor} began on {report.node}")
            case Left():
                actor = self._actors.pop(report.actor)
                self._sort_actors()
                lost = counted(len(actor.open), "visit")
                self._note(f"actor {report.actor} ended on {actor.about.node}, with {lost} to repeat")
                for number in actor.open:
                    self.done(Outcome(number, problem=_LOST, lost=True))
            case Begin():
                self._has_begun = True
            case Failed():
                self._fail(report.message)

    def _came_back(self, actor: Joined, visit: Visit, outcome: Outcome) -> None:
        may_be_own = not actor.near and not outcome.status and visit.request.opens & OWN_NETWORKS
        if may_be_own and outcome.problem and outcome.problem.code in ("refused_address", "name_not_found"):
            self._deal(visit, near=True)  # nothing was sent, so its turn still holds
            return
        self._shares[actor.node] += 1
        if outcome.page_to_save is not None and visit.take:
            try:
                Path(visit.take.partial).write_bytes(outcome.page_to_save)
            except OSError as error:
                outcome.disk_error = error.errno or 0, error.strerror or str(error)
        self.done(outcome)

    def _sort_actors(self) -> None:
        self._able = {
            (near, drawn): [
                each for each in self._actors.values() if each.about.near >= near and each.about.draws >= drawn
            ]
            for near, drawn in product((False, True), repeat=2)
        }

    def _fail(self, message: str) -> None:
        self._failure = self._failure or message


def _for_other_machines(brief: Brief) -> bytes:
    connection, browsing = brief.connection, brief.browsing
    if connection.ca_file:  # a bundle's comments may be in any script
        connection = replace(connection, certificates=Path(connection.ca_file).read_text("ascii", "ignore"))
    if browsing.path and (found := find_browser(browsing.path)):
        browsing = replace(browsing, path=full_path(found))
    return msgspec.msgpack.encode(replace(brief, connection=connection, browsing=browsing))
