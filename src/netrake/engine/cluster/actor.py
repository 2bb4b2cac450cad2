"""What a Ray actor does: visits come and outcomes go in batches, on a machine that may not be the job's."""

import asyncio
import hashlib
import socket
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
from msgspec.structs import replace

from netrake.engine.visits.file import Taker
from netrake.engine.visits.messages import Brief, Downloading, Outcome, Take, Visit
from netrake.engine.visits.visitor import Visitor
from netrake.fetch.browser.finding import find_browser, why_no_browser
from netrake.fetch.exchange import FetchFailed, Head, Network
from netrake.files.partial import Partial
from netrake.job.store import Taken
from netrake.reasons import Problem

if TYPE_CHECKING:
    from netrake.fetch.answer import Answer

# These name something else on each machine, so a job opens them on its own machine alone.
OWN_NETWORKS = (Network.LOOPBACK | Network.LINK_LOCAL).value
LINGER = 0.003  # seconds that an outcome waits for others, as a call to Ray costs about as much as reading a page

_IS_FILE = Problem("file", "it is a file, which the job's own machine takes")
_decode_visits = msgspec.msgpack.Decoder(list[Visit]).decode


def machine() -> str:
    """Equal for processes that share one loopback, which containers on one host do not."""
    try:
        return Path("/proc/sys/kernel/random/boot_id").read_text() + str(Path("/proc/self/ns/net").readlink())
    except OSError:
        return socket.gethostname()


class _Diskless(Taker):
    """Leaves files unread, and holds the pages that are to be saved, by their partial path."""

    def __init__(self, downloading: Downloading, markdown: bool, respect_tdm: bool) -> None:
        super().__init__(replace(downloading, list_only=True), markdown, respect_tdm)
        self._saves = not downloading.list_only
        self.pages: dict[str, bytes] = {}

    async def prepare(self, visit: Visit) -> Partial | None:
        return Partial(visit.take.partial) if visit.take else None

    async def receive(self, visit: Visit, outcome: Outcome, answer: "Answer", partial: Partial, limit: int) -> None:
        raise FetchFailed(_IS_FILE)

    async def save(self, take: Take, url: str, head: Head | None, body: bytes) -> Taken:
        raise FetchFailed(_IS_FILE)

    async def save_page(self, take: Take, url: str, body: bytes) -> Taken | None:
        if (taken := await super().save_page(take, url, body)) and self._saves:
            taken.sha256, self.pages[take.partial] = hashlib.sha256(body).hexdigest(), body
        return taken


class FarVisits:
    """`home` is the `machine` of the job."""

    def __init__(self, packed_brief: bytes, home: str) -> None:
        import netrake.fetch.http  # noqa: F401  (loaded before the actor joins, so that no visit waits for it)

        brief = msgspec.msgpack.decode(packed_brief, type=Brief)
        browser = find_browser(brief.browsing.path) or find_browser(None)
        self.near, self.draws = machine() == home, not why_no_browser(browser)
        connection = replace(brief.connection, closed=0 if self.near else OWN_NETWORKS)
        brief = replace(brief, connection=connection, browsing=replace(brief.browsing, path=browser))
        self._visitor = Visitor(brief, _Diskless)
        self._tasks: set[asyncio.Task[None]] = set()
        self._outcomes: list[Outcome] = []
        self._some = asyncio.Event()

    def give(self, visits: bytes) -> None:
        self._tasks.update(asyncio.create_task(self._visit(visit)) for visit in _decode_visits(visits))

    async def take(self) -> bytes:
        """The outcomes so far, once there is one. No page waits for a slower one of its batch."""
        await self._some.wait()
        if self._tasks:
            await asyncio.sleep(LINGER)
        self._some.clear()
        outcomes, self._outcomes = self._outcomes, []
        return msgspec.msgpack.encode(outcomes)

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await self._visitor.close()

    async def _visit(self, visit: Visit) -> None:
        outcome = await self._visitor.visit(visit)
        if outcome.problem is _IS_FILE:
            outcome.ask_as_file = True
        if visit.take and isinstance(taker := self._visitor.taker, _Diskless):
            page = taker.pages.pop(visit.take.partial, None)
            outcome.page_to_save = page if outcome.file else None
        self._tasks.discard(asyncio.current_task())
        self._outcomes.append(outcome)
        self._some.set()
