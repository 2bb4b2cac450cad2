"""A visit: one exchange and the reading of its answer. A value goes in and a value comes out.

It knows nothing of the database, so the same code runs in the coordinator and in workers.
"""

import asyncio
import time
from typing import TYPE_CHECKING

from netrake.engine import answers
from netrake.engine.messages import Brief, Kept, Outcome, Purpose, Visit
from netrake.engine.reading import LARGEST_ERROR_PAGE, is_challenge, read_body
from netrake.fetch.decoding import decode
from netrake.fetch.exchange import FetchFailed, Head, head_from
from netrake.fetch.local import read_file
from netrake.fetch.robots import LARGEST as LARGEST_POLICY
from netrake.job.packing import pack_body, unpack_body
from netrake.reasons import Problem
from netrake.sources import sitemaps

if TYPE_CHECKING:
    from netrake.fetch.answer import Answer
    from netrake.fetch.http import HttpFetcher


class Visitor:
    def __init__(self, brief: Brief) -> None:
        self.brief = brief
        self._http: HttpFetcher | None = None

    async def visit(self, visit: Visit) -> Outcome:
        outcome = Outcome(visit.number)
        try:
            if visit.kept:
                self._visit_kept(visit, outcome, visit.kept)
            elif visit.request.url.startswith("file:"):
                self._visit_file(visit, outcome)
            else:
                await self._visit_web(visit, outcome)
        except FetchFailed as failure:
            outcome.problem, outcome.connected = failure.problem, failure.connected
        except Exception as error:  # one strange page must not end the job
            return Outcome(visit.number, problem=Problem("unreadable", f"netrake failed on it: {error!r:.200}"))
        return outcome

    async def close(self) -> None:
        if self._http:
            await self._http.close()

    def _visit_kept(self, visit: Visit, outcome: Outcome, kept: Kept) -> None:
        head, body = unpack_kept(kept.head, kept.body, self.brief.max_page_size)
        outcome.status = head.status if head else None
        read_body(self.brief, visit, outcome, head, body, kept.seconds)

    def _visit_file(self, visit: Visit, outcome: Outcome) -> None:
        url, started = visit.request.url, time.perf_counter()
        checking = visit.purpose is Purpose.CHECK
        body = read_file(url, None if checking else visit.within, None if checking else self.brief.max_page_size)
        if checking:
            outcome.status = 200
        elif body is None:
            outcome.location = url.partition("?")[0].rstrip("/") + "/index.html"
        else:
            self._read(visit, outcome, None, body, body, time.perf_counter() - started)

    async def _visit_web(self, visit: Visit, outcome: Outcome) -> None:
        if self._http is None:
            from netrake.fetch.http import HttpFetcher  # a quarter of a second that local files do not need

            self._http = HttpFetcher(self.brief.connection)
        started = time.perf_counter()
        answer = await self._http.open(visit.request)
        head = answer.head
        outcome.status, outcome.network, outcome.cookies = head.status, head.network, head.cookies or None
        try:
            if head.status >= 300:
                await self._refused(visit, outcome, answer)
            elif visit.purpose is Purpose.POLICY:
                received = await answer.read(LARGEST_POLICY, cut=True)
                outcome.body = decode(received, head.coding, LARGEST_POLICY, cut=True)
            elif _is_to_be_read(visit, head):
                largest = sitemaps.LARGEST if visit.purpose is Purpose.SITEMAP else self.brief.max_page_size
                received = await answer.read(largest)
                seconds = time.perf_counter() - started
                await asyncio.sleep(0)  # answers that came together are read together, which suits the CPU's caches
                self._read(visit, outcome, head, received, decode(received, head.coding, largest), seconds)
            else:
                outcome.other = None if visit.purpose is Purpose.CHECK else answers.media_type(head)
                await answer.discard()
        finally:
            answer.close()

    async def _refused(self, visit: Visit, outcome: Outcome, answer: "Answer") -> None:
        """A redirect or an error."""
        head, start = answer.head, b""
        outcome.retry_after = answers.retry_after(head, time.time())
        if head.status in answers.MAY_CHALLENGE and visit.purpose is not Purpose.POLICY and answers.may_be_page(head):
            start = await answer.read(LARGEST_ERROR_PAGE, cut=True)
        await answer.discard()
        if head.status in answers.REDIRECTS:
            outcome.location = answers.location(head, visit.request.url)
        else:
            outcome.problem = answers.error_of(head, is_challenge(head, start))

    def _read(
        self, visit: Visit, outcome: Outcome, head: Head | None, received: bytes, body: bytes, seconds: float
    ) -> None:
        read_body(self.brief, visit, outcome, head, body, seconds)
        if outcome.record and self.brief.keep_pages:
            outcome.head, outcome.body = head.raw if head else b"", pack_body(received, len(received) < len(body))


def _is_to_be_read(visit: Visit, head: Head) -> bool:
    if visit.purpose is Purpose.ROOT and answers.may_be_sitemap(head, visit.request.url):
        return True
    return visit.purpose is Purpose.SITEMAP or (visit.purpose <= Purpose.ROOT and answers.may_be_page(head))


def unpack_kept(raw_head: bytes, packed: bytes, limit: int) -> tuple[Head | None, bytes]:
    """A kept page as it was first read. A local file has no head."""
    head, received = head_from(raw_head) if raw_head else None, unpack_body(packed)
    return head, decode(received, head.coding, limit) if head else received
