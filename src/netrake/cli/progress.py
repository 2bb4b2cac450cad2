"""Progress on stderr: one live line on a terminal, and a plain line now and then elsewhere."""

import sys
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Self

from netrake.cli.messages import say
from netrake.engine.progress import Progress
from netrake.text import amount, counted, duration, printable

if TYPE_CHECKING:
    from rich.live import Live

FIRST_PLAIN_LINE, PLAIN_EVERY = 5.0, 10.0


class _Lines:
    def __init__(self) -> None:
        self._live_wanted = sys.stderr.isatty()
        self._live: Live | None = None
        self._next_reading = time.monotonic() + 0.3
        self._next_line = time.monotonic() + FIRST_PLAIN_LINE

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._live:
            self._live.stop()

    def _offer(self, lines: Callable[[], tuple[str, str]]) -> None:
        now = time.monotonic()
        if now < self._next_reading:
            return
        self._next_reading = now + (0.25 if self._live_wanted else 1.0)
        counts, outlook = lines()
        if self._live_wanted:
            self._draw(counts, outlook)
        elif now >= self._next_line:
            self._next_line = now + PLAIN_EVERY
            say(f"{counts}. {outlook}".strip())

    def _draw(self, counts: str, outlook: str) -> None:
        from rich.console import Console
        from rich.live import Live
        from rich.text import Text

        if self._live is None:
            self._live = Live(console=Console(stderr=True), auto_refresh=False, transient=True)
            self._live.start()
        self._live.update(Text.assemble((counts, "bold"), "\n", (printable(outlook), "dim")), refresh=True)


class Display(_Lines):
    """A run's progress."""

    def __init__(self, read: Callable[[], Progress]) -> None:
        super().__init__()
        self._read = read

    def tick(self) -> None:
        self._offer(lambda: describe(self._read()))


class Count(_Lines):
    """Progress through a known number of pages."""

    def show(self, done: int, total: int) -> None:
        self._offer(lambda: (f"{done:,} of {counted(total, 'page')}", ""))


def describe(progress: Progress) -> tuple[str, str]:
    rate = f"{progress.rate:,.0f}" if progress.rate >= 10 else f"{progress.rate:.1f}"
    done, rate = f"{progress.pages:,} done", f"{rate} pages/s"
    if progress.files is not None:
        done = f"{counted(progress.files, 'file')} ({amount(progress.size)}), {counted(progress.pages, 'page')}"
        rate = f"{amount(progress.speed)}/s"
    counts = (
        f"{done}, {progress.queued:,} queued, {progress.failed:,} failed, {progress.skipped:,} skipped, "
        f"{rate}, {counted(progress.sites_waiting, 'site')} waiting"
    )
    if progress.seconds_left is None:
        return counts, ""
    limit = f", limited by {progress.limited_by}" if progress.limited_by else ""
    return counts, f"About {duration(progress.seconds_left)} left for the addresses found so far{limit}."
