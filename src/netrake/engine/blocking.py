"""The one wrapper that makes the async core block."""

import asyncio
import sys
import threading
from collections.abc import AsyncGenerator, Awaitable, Iterator
from concurrent import futures
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from netrake.engine.loop import new_loop

LOOK_EVERY = 0.1
T = TypeVar("T")
GIVEN_UP: ContextVar[threading.Event | None] = ContextVar("given_up", default=None)


def completed(work: Awaitable[T]) -> T:
    """The result of `work`, for a caller that cannot await it."""

    async def once() -> AsyncGenerator[tuple[T], None]:
        yield (await work,)  # None alone would mean the end

    ((result,),) = blocking(once())
    return result


@contextmanager
def loop_beside() -> Iterator[asyncio.AbstractEventLoop]:
    """An event loop that runs in a thread of its own."""
    loop = new_loop()
    thread = threading.Thread(target=loop.run_forever, name="netrake", daemon=True)
    thread.start()
    try:
        yield loop
    finally:
        if not sys.is_finalizing():
            loop.call_soon_threadsafe(loop.stop)
            thread.join()
            loop.close()


def blocking(source: AsyncGenerator[T, None]) -> Iterator[T]:
    """Run on a loop in another thread, so that it works in a notebook and goes on while the caller is busy."""
    pulling: list[asyncio.Task[T | None]] = []

    async def pull() -> T | None:
        pulling[:] = [asyncio.ensure_future(anext(source, None))]
        return await pulling[0]

    async def close() -> None:
        if pulling and not pulling[0].done():  # Ctrl-C came while we waited
            pulling[0].cancel()
            await asyncio.wait(pulling)
        await source.aclose()
        await loop.shutdown_default_executor()

    with loop_beside() as loop:
        try:
            while (item := _awaited(asyncio.run_coroutine_threadsafe(pull(), loop))) is not None:
                yield item
        finally:
            if not sys.is_finalizing():  # by then the thread no longer runs, and the job is as safe as after a kill
                asyncio.run_coroutine_threadsafe(close(), loop).result()


def _awaited(future: futures.Future[T]) -> T:
    """No cancellation reaches a thread, so one that opens a job and waits for the window looks for it here."""
    given_up = GIVEN_UP.get()
    while not futures.wait([future], LOOK_EVERY).done:
        if given_up and given_up.is_set():
            raise asyncio.CancelledError
    return future.result()
