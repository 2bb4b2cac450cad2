"""Name look-ups for aiohttp.

A look-up cannot be interrupted, and asyncio's own run on a small pool that is joined at exit. A few dead name
servers would hold up every other site and then the exit, so these run on daemon threads.
"""

import asyncio
import socket
import threading
import time
from collections import OrderedDict
from concurrent.futures import Future

from aiohttp.abc import AbstractResolver, ResolveResult

AT_ONCE = 64
KEPT_NAMES = 10_000
KEPT_SECONDS = 300

_Found = list[str] | OSError  # a failure is a value, since everyone who waited for it may have given up


class Names(AbstractResolver):
    def __init__(self, fixed: dict[str, str]) -> None:
        self._fixed = {name.lower().rstrip("."): ip.strip("[]") for name, ip in fixed.items()}
        self._known: OrderedDict[str, tuple[float, list[str]]] = OrderedDict()
        self._running: dict[str, asyncio.Task[_Found]] = {}
        self._threads = asyncio.Semaphore(AT_ONCE)

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_UNSPEC
    ) -> list[ResolveResult]:
        return [
            ResolveResult(
                hostname=host,
                host=ip,
                port=port,
                family=socket.AF_INET6 if ":" in ip else socket.AF_INET,
                proto=0,
                flags=socket.AI_NUMERICHOST,
            )
            for ip in await self._addresses(host)
        ]

    async def close(self) -> None:
        for task in self._running.values():
            task.cancel()
        await asyncio.gather(*self._running.values(), return_exceptions=True)

    async def _addresses(self, name: str) -> list[str]:
        if fixed := self._fixed.get(name.rstrip(".")):
            return [fixed]
        until, known = self._known.get(name, (0.0, []))
        if time.monotonic() < until:
            return known
        if name not in self._running:
            self._running[name] = asyncio.create_task(self._look_up(name))
        found = await asyncio.shield(self._running[name])
        if isinstance(found, OSError):
            raise found
        return found

    async def _look_up(self, name: str) -> _Found:
        try:
            async with self._threads:
                result: Future[_Found] = Future()
                result.set_running_or_notify_cancel()
                threading.Thread(target=lambda: result.set_result(_ask_system(name)), daemon=True).start()
                found = await asyncio.wrap_future(result)
        finally:
            del self._running[name]
        if isinstance(found, list):
            self._known[name] = (time.monotonic() + KEPT_SECONDS, found)
            self._known.move_to_end(name)
            if len(self._known) > KEPT_NAMES:
                self._known.popitem(last=False)
        return found


def _ask_system(name: str) -> _Found:
    try:
        return [str(found[4][0]) for found in socket.getaddrinfo(name, None, type=socket.SOCK_STREAM)]
    except OSError as error:
        return error
    except ValueError:  # an empty or overlong label
        return socket.gaierror(socket.EAI_NONAME, "not a valid name")
