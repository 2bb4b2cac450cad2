"""A visit: one exchange and the reading of its answer. A value goes in and a value comes out.

It knows nothing of the database, so the same code runs in the coordinator and in workers.
"""

import asyncio
import time
from typing import TYPE_CHECKING

from netrake.engine import answers
from netrake.engine.messages import Brief, Kept, Outcome, Purpose, Visit
from netrake.engine.reading import is_challenge, read_body
from netrake.fetch.decoding import decode
from netrake.fetch.exchange import FetchFailed, Head, head_from
from netrake.fetch.local import read_file
from netrake.fetch.robots import LARGEST as LARGEST_POLICY
from netrake.job.packing import pack_body, unpack_body
from netrake.reasons import Problem
from netrake.sources import sitemaps

if TYPE_CHECKING:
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
        purpose, url = visit.purpose, visit.request.url
        policy = purpose is Purpose.POLICY
        largest = (
            LARGEST_POLICY if policy else sitemaps.LARGEST if purpose is Purpose.SITEMAP else self.brief.max_page_size
        )

        def body_limit(head: Head) -> int:
            if head.status in answers.MAY_CHALLENGE and not policy:
                return largest if visit.request.method == "GET" and answers.may_be_page(head) else 0
            if not 200 <= head.status < 300 or purpose is Purpose.CHECK:
                return 0
            wanted = purpose > Purpose.ROOT or answers.may_be_page(head)
            return largest if wanted or (purpose is Purpose.ROOT and answers.may_be_sitemap(head, url)) else 0

        started = time.perf_counter()
        head, received = await self._http.fetch(visit.request, body_limit, policy)
        seconds = time.perf_counter() - started
        outcome.status, outcome.network, outcome.cookies = head.status, head.network, head.cookies or None
        coding = head.headers.get("content-encoding", "")

        if head.status >= 300:
            outcome.retry_after = answers.retry_after(head, time.time())
            if head.status in answers.REDIRECTS:
                outcome.location = answers.location(head, url)
            else:
                outcome.problem = answers.error_of(head, is_challenge(head, received))
        elif policy:
            outcome.body = decode(received, coding, largest, cut=True)
        elif purpose is Purpose.CHECK:
            pass
        elif not received and not body_limit(head):
            outcome.other = answers.media_type(head)
        else:
            await asyncio.sleep(0)  # answers that came together are then read together, which suits the CPU's caches
            self._read(visit, outcome, head, received, decode(received, coding, largest), seconds)

    def _read(
        self, visit: Visit, outcome: Outcome, head: Head | None, received: bytes, body: bytes, seconds: float
    ) -> None:
        read_body(self.brief, visit, outcome, head, body, seconds)
        if outcome.record and self.brief.keep_pages:
            outcome.head, outcome.body = head.raw if head else b"", pack_body(received, len(received) < len(body))


def unpack_kept(raw_head: bytes, packed: bytes, limit: int) -> tuple[Head | None, bytes]:
    """A kept page as it was first read. A local file has no head."""
    head, received = head_from(raw_head) if raw_head else None, unpack_body(packed)
    return head, decode(received, head.headers.get("content-encoding", ""), limit) if head else received
