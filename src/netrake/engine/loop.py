"""The fastest event loop that the system has, and the tuning of a process that is netrake's own."""

import asyncio
import gc
import sys
from collections.abc import Coroutine
from math import inf
from typing import Any, TypeVar

from netrake.fetch.browser.losses import is_driver_lost

T = TypeVar("T")


def tune_process() -> None:
    """Call it once the imports are done. Never for a process that belongs to the caller of the Python API."""
    gc.freeze()
    gc.set_threshold(20_000, 20, 50)  # a crawl makes many short-lived objects and few cycles
    gc.enable()
    # Once it has freed a block this large, glibc stops handing each page's memory back to the system (mallopt(3)).
    bytes(30 << 20)


def most_sockets() -> float:
    """What the limit on open files leaves for requests, beside idle connections, the job's files and look-ups."""
    if sys.platform == "win32":
        return inf
    import resource

    soft = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return inf if soft == resource.RLIM_INFINITY else max(0.7 * soft - 100, 4)


def new_loop() -> asyncio.AbstractEventLoop:
    if sys.platform == "win32":
        loop = asyncio.new_event_loop()
    else:
        import uvloop

        loop = uvloop.new_event_loop()
    loop.set_exception_handler(_report)
    return loop


def _report(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """When Playwright's driver ends, as by Ctrl-C while it starts, calls fail in tasks that nobody awaits."""
    if not ((error := context.get("exception")) and is_driver_lost(error)):
        loop.default_exception_handler(context)


def run_loop(main: Coroutine[Any, Any, T]) -> T:
    with asyncio.Runner(loop_factory=new_loop) as runner:
        return runner.run(main)
