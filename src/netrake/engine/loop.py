"""The fastest event loop that the system has, and the tuning of a process that is netrake's own."""

import asyncio
import gc
import sys
from collections.abc import Coroutine
from math import inf
from traceback import walk_tb
from typing import Any, TypeVar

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
    """When Playwright's driver dies, as by Ctrl-C while it starts, tasks of its own fail that nobody awaits."""
    error = context.get("exception")
    packages = {
        frame.f_globals.get("__name__", "").split(".")[0] for frame, _ in walk_tb(error and error.__traceback__)
    }
    is_its_own = "playwright" in packages and "netrake" not in packages
    if not is_its_own and "from the driver" not in str(error):
        loop.default_exception_handler(context)


def run_loop(main: Coroutine[Any, Any, T]) -> T:
    with asyncio.Runner(loop_factory=new_loop) as runner:
        return runner.run(main)
