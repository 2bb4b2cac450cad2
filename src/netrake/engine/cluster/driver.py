"""The Ray driver's process: it keeps actors running, and passes batches between them and the coordinator.

It ends when the coordinator's socket closes, and Ray ends the actors of a driver that has gone.
"""

import asyncio
import os
import shutil
import signal
import sys
import tempfile
from contextlib import suppress
from itertools import count
from typing import Any, NoReturn

import msgspec

from netrake.engine.cluster import ray_start
from netrake.engine.cluster.actor import machine
from netrake.engine.cluster.messages import Begin, Done, Failed, Joined, Left, Order
from netrake.engine.loop import run_loop
from netrake.engine.visits.channel import Channel
from netrake.errors import JobError
from netrake.version import VERSION

TIME_TO_CONNECT, TIME_TO_JOIN = 5, 45  # seconds; Ray itself goes on trying for minutes
TIME_TO_CLOSE = 0.4
LOOK_EVERY = 1.0

_decode_visit = msgspec.msgpack.Decoder(tuple[int, msgspec.Raw]).decode


class Actor:
    """Ray sends a class of `__main__` by value, so this one runs even where netrake is missing, and can say so."""

    async def start(self, version: str, brief: bytes, home: str) -> tuple[str, str, bool, bool]:
        """Its node, what is wrong there if anything, whether it is near, and whether it draws."""
        import ray

        address = ray.util.get_node_ip_address()  # type: ignore[no-untyped-call]
        node = f"Ray node {address} ({ray.get_runtime_context().get_node_id()[:8]})"
        try:
            import netrake.version

            if version != netrake.version.VERSION:
                return node, f"has netrake {netrake.version.VERSION}", False, False
            from netrake.engine.cluster.actor import FarVisits
            from netrake.engine.loop import tune_process

            self._visits = FarVisits(brief, home)
        except ImportError as error:
            return node, f"cannot import netrake ({error})", False, False
        tune_process()
        return node, "", self._visits.near, self._visits.draws

    async def give(self, visits: bytes) -> None:
        self._visits.give(visits)

    async def take(self) -> bytes:
        return await self._visits.take()

    async def close(self) -> None:
        await self._visits.close()


class Driver:
    def __init__(self) -> None:
        self.folder: str | None = None  # of a local cluster
        self._order: asyncio.Future[Order] = asyncio.Future()
        self._handles: dict[int, Any] = {}
        self._unsent: dict[int, asyncio.Queue[msgspec.Raw]] = {}  # of the actors that have joined
        self._numbers = count(1)
        self.dismissed = asyncio.Event()
        self.channel = Channel(self._received, self.dismissed.set)

    def _received(self, message: memoryview) -> None:
        if not self._order.done():
            self._order.set_result(msgspec.msgpack.decode(message, type=Order))
            return
        number, visit = _decode_visit(message)
        if number in self._unsent:  # or else the coordinator is about to hear that it left
            self._unsent[number].put_nowait(visit)

    async def work(self) -> None:
        order = await self._order
        try:
            await self._connect(order)
            async with asyncio.TaskGroup() as group:
                await self._keep_staffed(order, group)
        except* Exception as errors:
            error = errors.exceptions[0]
            cause = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
            self.channel.send(Failed(f"{cause}." if isinstance(error, JobError) else f"Ray failed: {cause:.800}."))

    async def close(self) -> None:
        """A browser that is only killed leaves its profile behind."""
        closing = [self._handles[number].close.remote() for number in self._unsent]
        with suppress(TimeoutError):
            await asyncio.wait_for(asyncio.gather(*closing, return_exceptions=True), TIME_TO_CLOSE)

    async def _connect(self, order: Order) -> None:
        address = order.address
        if address == "local":
            # Ray's sockets are in it, and macOS's own temporary folder is too long a path for those.
            self.folder = tempfile.mkdtemp(prefix="netrake-", dir="/tmp" if sys.platform == "darwin" else None)
            await asyncio.to_thread(ray_start.start_local, self.folder, order.actors)
            return
        if address != "auto":
            host, _, port = address.rpartition(":")
            try:
                async with asyncio.timeout(TIME_TO_CONNECT):
                    (await asyncio.open_connection(host.strip("[]"), int(port)))[1].close()
            except (OSError, UnicodeError):
                raise JobError(
                    f"No Ray cluster answers at {address}. Give the address that `ray start --head` printed"
                ) from None
        try:
            await asyncio.wait_for(asyncio.to_thread(ray_start.join, address), TIME_TO_JOIN)
        except TimeoutError:
            raise JobError(
                f"Could not join a Ray cluster at {address}. This machine must be one of its nodes: "
                f"run `ray start --address={address}` here"
            ) from None

    async def _keep_staffed(self, order: Order, group: asyncio.TaskGroup) -> None:
        """One actor for each CPU, also of nodes that come later. One that finds no room waits in Ray for it."""
        import ray

        kind: Any = ray.remote(num_cpus=1, scheduling_strategy="SPREAD")(Actor)
        group.create_task(self._begin(order.time_for_the_rest))
        while True:
            wanted = order.actors or int((await asyncio.to_thread(ray.cluster_resources)).get("CPU", 1))
            while len(self._handles) < max(wanted, 1):
                self._handles[number := next(self._numbers)] = kind.remote()
                group.create_task(self._employ(number, order.brief))
            await asyncio.sleep(LOOK_EVERY)

    async def _begin(self, seconds: float) -> None:
        """A node that cannot serve is then known before the first request."""
        while not self._unsent:
            await asyncio.sleep(0.02)
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while len(self._unsent) < len(self._handles):
                    await asyncio.sleep(0.02)
        self.channel.send(Begin())

    async def _employ(self, number: int, brief: bytes) -> None:
        import ray
        from ray.exceptions import RayError, RayTaskError

        handle = self._handles[number]
        try:
            node, wrong, near, draws = await handle.start.remote(VERSION, brief, machine())
            if wrong:
                raise JobError(f"{node} {wrong}. Install netrake {VERSION} on every node")
            self._unsent[number] = asyncio.Queue()
            self.channel.send(Joined(number, node, near, draws))
            async with asyncio.TaskGroup() as group:
                group.create_task(self._give(handle, self._unsent[number]))
                while True:
                    self.channel.send(Done(number, await handle.take.remote()))
        except* RayTaskError as errors:  # it lives, and another would fail alike
            raise JobError(f"A Ray actor failed: {getattr(errors.exceptions[0], 'cause', '')!r:.300}") from None
        except* RayError:
            ray.kill(self._handles.pop(number))  # it may only be out of reach
            if self._unsent.pop(number, None) is not None:
                self.channel.send(Left(number))

    async def _give(self, handle: Any, unsent: asyncio.Queue[msgspec.Raw]) -> None:
        """One call at a time, so the busier an actor is, the larger its batches."""
        while True:
            batch = [await unsent.get()]
            batch += (unsent.get_nowait() for _ in range(unsent.qsize()))
            await handle.give.remote(msgspec.msgpack.encode(batch))


def leave(folder: str | None) -> NoReturn:
    """Ray's own shutdown takes seconds. The children of this process are the local cluster, if there is one."""
    import psutil

    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            child.kill()
    if folder:
        shutil.rmtree(folder, ignore_errors=True)
    os._exit(0)


async def serve(port: int, token: str) -> None:
    driver = Driver()
    try:
        await asyncio.get_running_loop().create_connection(lambda: driver.channel, "127.0.0.1", port)
        driver.channel.send(token)
        working = asyncio.create_task(driver.work())
        await driver.dismissed.wait()
        working.cancel()
        await driver.close()
    finally:
        leave(driver.folder)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the coordinator's to handle
    if sys.platform != "win32":
        os.setsid()  # nor may it reach the processes of a local cluster
    os.chdir(os.sep)  # Ray puts the driver's folder on the actors' import path
    port, token = sys.stdin.readline().split()
    run_loop(serve(int(port), token))


if __name__ == "__main__":
    main()
