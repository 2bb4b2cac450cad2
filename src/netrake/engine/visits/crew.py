"""The seam between deciding and visiting: visits run in this process and, once it is busy, in workers too.

There is one browser, so the visits that may need it stay in this process.
"""

import asyncio
import os
import secrets
import subprocess
from collections.abc import Callable

import msgspec

from netrake.engine.visits.channel import Channel
from netrake.engine.visits.messages import Brief, Outcome, Visit
from netrake.engine.visits.visitor import Visitor
from netrake.processes import start_module
from netrake.reasons import Problem

MOST_WORKERS = 7  # one coordinator cannot feed more
# The coordinator has the deciding to do as well, and a worker idles while it is busy with a page.
OWN_WEIGHT = 3


def spare_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores - 1, MOST_WORKERS)


class _Worker:
    def __init__(self, crew: "Crew") -> None:
        self.crew = crew
        self.open: set[int] = set()
        self.known = False
        self.channel = Channel(self._received, self._lost)

    def _received(self, message: memoryview) -> None:
        if self.known:
            outcome = _decode_outcome(message)
            self.open.discard(outcome.number)
            self.crew.done(outcome)
        elif secrets.compare_digest(bytes(message), msgspec.msgpack.encode(self.crew.token)):
            self.known = True
            self.channel.send(self.crew.brief)
            self.crew.workers.append(self)
        else:
            self.channel.close()

    def _lost(self) -> None:
        if self in self.crew.workers:
            self.crew.workers.remove(self)
            for number in self.open:
                problem = Problem("unreadable", "the worker process that had it ended", retryable=True)
                self.crew.done(Outcome(number, problem=problem))


_decode_outcome = msgspec.msgpack.Decoder(Outcome).decode


class Crew:
    """Takes visits and calls `done` with each outcome, exactly once."""

    def __init__(self, brief: Brief, done: Callable[[Outcome], None]) -> None:
        self.brief, self.done = brief, done
        self.token = secrets.token_hex(16)
        self.workers: list[_Worker] = []
        self._visitor = Visitor(brief)
        self._own: set[asyncio.Task[None]] = set()
        self._processes: list[subprocess.Popen[bytes]] = []
        self._server: asyncio.Server | None = None

    def is_ready(self) -> bool:
        """Whether a visit would start at once. One that had to wait would leave outside its site's pace."""
        return True

    def submit(self, visit: Visit) -> None:
        worker = min(self.workers, key=lambda each: len(each.open), default=None)
        if worker and not visit.draw and len(worker.open) <= OWN_WEIGHT * len(self._own):
            worker.open.add(visit.number)
            worker.channel.send(visit)
        else:
            self._own.add(asyncio.create_task(self._visit_here(visit)))

    async def _visit_here(self, visit: Visit) -> None:
        outcome = await self._visitor.visit(visit)
        self._own.discard(asyncio.current_task())
        self.done(outcome)

    async def hire(self, count: int) -> None:
        await self._start("netrake.engine.visits.worker", count, lambda: _Worker(self).channel)

    async def _start(self, module: str, count: int, answer: Callable[[], Channel]) -> None:
        """Start processes. They call back over loopback, the one channel that is asynchronous on every system."""
        self._server = await asyncio.get_running_loop().create_server(answer, "127.0.0.1", 0)
        port = self._server.sockets[0].getsockname()[1]
        for _ in range(count):
            process = start_module(module)
            self._processes.append(process)
            assert process.stdin
            process.stdin.write(f"{port} {self.token}\n".encode())

    async def close(self) -> None:
        """Abandon what is in flight."""
        workers, self.workers = self.workers, []
        for worker in workers:
            worker.channel.close()
        if self._server:
            self._server.close()
        for process in self._processes:
            process.kill()
        for task in self._own:
            task.cancel()
        await asyncio.gather(*self._own, return_exceptions=True)
        await self._visitor.close()
        for process in self._processes:
            process.communicate()
