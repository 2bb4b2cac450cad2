"""A visit: one exchange and the reading of its answer. A value goes in and a value comes out.

It knows nothing of the database, so the same code runs in the coordinator and in workers.
"""

import asyncio
import re
import time
from typing import TYPE_CHECKING

from netrake.engine.visits.file import Taker
from netrake.engine.visits.messages import Brief, Draw, Drawn, Kept, Outcome, Purpose, Shell, StepOrder, Visit
from netrake.engine.visits.reading import LARGEST_ERROR_PAGE, is_blank, is_challenge, read_body, read_styles
from netrake.engine.visits.update import compare
from netrake.fetch import heads
from netrake.fetch.decoding import decode
from netrake.fetch.exchange import FetchFailed, Head, head_of, validators_of
from netrake.fetch.local import read_file
from netrake.fetch.robots import LARGEST as LARGEST_POLICY
from netrake.files.partial import Partial
from netrake.files.sniff import ENOUGH_TO_SNIFF
from netrake.job.packing import pack_body, unpack_kept
from netrake.read.document import TooManyTags
from netrake.read.drawn import Doubt
from netrake.reasons import Problem
from netrake.scope.kinds import is_file
from netrake.sources import sitemaps

if TYPE_CHECKING:
    from netrake.engine.visits.browser import Drawer
    from netrake.fetch.answer import Answer
    from netrake.fetch.http import HttpFetcher

_SCRIPT = re.compile(rb"<\0?s\0?c\0?r|\sonload\s*=", re.IGNORECASE)  # also in UTF-16


class Visitor:
    def __init__(self, brief: Brief, taking: type[Taker] = Taker) -> None:
        self.brief = brief
        self._http: HttpFetcher | None = None
        self._drawer: Drawer | None = None
        self.taker = taking(brief.downloading, brief.wanted.markdown, brief.respect_tdm) if brief.downloading else None

    async def visit(self, visit: Visit) -> Outcome:
        outcome = Outcome(visit.number)
        try:
            if visit.kept:
                self._visit_kept(visit, outcome, visit.kept)
            elif visit.draw and (shell := visit.draw.shell):
                outcome.status, outcome.network = shell.head.status, shell.head.network
                body = decode(shell.received, shell.head.coding, self.brief.max_page_size)
                outcome.validators = validators_of(shell.head)
                outcome = await self._read(visit, outcome, shell.head, shell.received, body, shell.seconds)
            elif visit.request.url.startswith("file:"):
                await self._visit_file(visit, outcome)
            else:
                outcome = await self._visit_web(visit, outcome)
            if visit.before and outcome.record:
                outcome.differences = compare(visit.request.url, visit.before, outcome, self.brief.max_page_size)
        except FetchFailed as failure:
            outcome.problem, outcome.connected = failure.problem, failure.connected
            outcome.record = outcome.links = outcome.finds = outcome.file = None  # a page may fail while it is drawn
        except TooManyTags as error:
            return Outcome(visit.number, outcome.status, problem=error.problem)
        except OSError as error:  # those of the network and of local sources are failures by now
            outcome.disk_error = error.errno or 0, error.strerror or str(error)
        except Exception as error:  # one strange page must not end the job
            return Outcome(visit.number, problem=Problem("unreadable", f"netrake failed on it: {error!r:.200}"))
        return outcome

    async def close(self) -> None:
        if self.taker:
            self.taker.close()
        if self._http:
            await self._http.close()
        if self._drawer:
            await self._drawer.close()

    def _visit_kept(self, visit: Visit, outcome: Outcome, kept: Kept) -> None:
        head, body = unpack_kept(kept.head, kept.body, self.brief.max_page_size)
        was_drawn = head is None and not visit.request.url.startswith("file:")
        read_body(self.brief, visit, outcome, head, body, 0, [] if was_drawn else None)

    async def _visit_file(self, visit: Visit, outcome: Outcome) -> None:
        url, started = visit.request.url, time.perf_counter()
        if self.taker and visit.take and (visit.purpose is Purpose.FILE or is_file(url)):
            await self.taker.copy(visit, visit.take, outcome)
            return
        checking = visit.purpose is Purpose.CHECK
        body = read_file(url, None if checking else visit.within, None if checking else self.brief.max_page_size)
        if checking:
            outcome.status = 200
        elif body is None:
            outcome.location = url.partition("?")[0].rstrip("/") + "/index.html"
        else:
            await self._read(visit, outcome, None, body, body, time.perf_counter() - started)

    async def _visit_web(self, visit: Visit, outcome: Outcome) -> Outcome:
        if self._http is None:
            from netrake.fetch.http import HttpFetcher  # a tenth of a second that local files do not need

            self._http = HttpFetcher(self.brief.connection)
        partial = await self.taker.prepare(visit) if self.taker else None
        started = time.perf_counter()
        answer = await self._http.open(visit.request)
        head = answer.head
        outcome.status, outcome.network, outcome.cookies = head.status, head.network, head.cookies or None
        outcome.validators = validators_of(head)
        try:
            if visit.validators and _still_holds(visit.validators, head):
                outcome.same = True
                await answer.discard()
            elif visit.step:
                await self._read_step(visit, visit.step, outcome, answer)
            elif head.status != 200 and (lack := _lack_in(visit, head)):
                outcome.problem = lack
            elif self.taker and partial and await _is_file(visit, answer, partial):
                await self.taker.receive(visit, outcome, answer, partial, self.brief.max_page_size)
            elif head.status >= 300:
                await self._refused(visit, outcome, answer)
            elif visit.purpose is Purpose.POLICY:
                received = await answer.read(LARGEST_POLICY, cut=True)
                outcome.body = decode(received, head.coding, LARGEST_POLICY, cut=True)
            elif _is_to_be_read(visit, head):
                largest = sitemaps.LARGEST if visit.purpose is Purpose.SITEMAP else self.brief.max_page_size
                received = await answer.read(largest)
                seconds = time.perf_counter() - started
                await asyncio.sleep(0)  # answers that came together are read together, which suits the CPU's caches
                return await self._read(visit, outcome, head, received, decode(received, head.coding, largest), seconds)
            else:
                outcome.other = None if visit.purpose is Purpose.CHECK else heads.media_type(head)
                await answer.discard()
        finally:
            answer.close()
        return outcome

    async def _drawn(
        self, visit: Visit, draw: Draw, outcome: Outcome, head: Head, body: bytes
    ) -> tuple[Outcome, bytes]:
        if draw.always or _SCRIPT.search(body):
            return await self._browser().better_of(visit, draw, outcome, head, body)
        outcome.drawn = Drawn(note="it has no script, so it would be the same", found=(outcome.found, outcome.found))
        return outcome, body

    def _browser(self) -> "Drawer":
        if self._drawer is None:
            from netrake.engine.visits.browser import Drawer

            self._drawer = Drawer(self.brief, bool(self.taker and self.taker.saves_pages))
        return self._drawer

    async def _read_step(self, visit: Visit, order: StepOrder, outcome: Outcome, answer: "Answer") -> None:
        from netrake.engine.visits.step import read_answer

        head, limit = answer.head, self.brief.max_page_size
        outcome.retry_after = heads.retry_after(head, time.time())
        body = b"" if head.status in heads.REDIRECTS else decode(await answer.read(limit), head.coding, limit)
        if visit.draw and head.status < 300 and heads.is_page(head, body) and not is_challenge(head, body):
            from netrake.engine.visits.browser import as_bytes

            if (rendered := await self._browser().render(visit, visit.draw, outcome, head, body)) is None:
                lack = outcome.drawn.lack if outcome.drawn else ""
                outcome.problem = Problem("needs_you", f"{order.recipe.name} needs a browser, but {lack}")
                return
            body = as_bytes(rendered)
            if rendered.location:
                head = head_of(b"HTTP/1.1 302 Found", [(b"Location", rendered.location.encode())])
        read_answer(order, outcome, head, body, self.brief.keep_pages)

    async def _refused(self, visit: Visit, outcome: Outcome, answer: "Answer") -> None:
        """A redirect or an error."""
        head, start = answer.head, b""
        outcome.retry_after = heads.retry_after(head, time.time())
        if head.status in heads.MAY_CHALLENGE and visit.purpose is not Purpose.POLICY and heads.may_be_page(head):
            start = await answer.read(LARGEST_ERROR_PAGE, cut=True)
        await answer.discard()
        if head.status in heads.REDIRECTS:
            outcome.location = heads.location(head, visit.request.url)
            if visit.purpose <= Purpose.ROOT:
                outcome.location += heads.route_after(head, visit.request.url)
                outcome.head = head.raw if self.brief.keep_pages else None
        else:
            outcome.problem = heads.error_of(head, is_challenge(head, _start_of(head, start)))

    async def _read(
        self, visit: Visit, outcome: Outcome, head: Head | None, received: bytes, body: bytes, seconds: float
    ) -> Outcome:
        if visit.purpose is Purpose.STYLE:
            read_styles(visit, outcome, body)
            return outcome
        read_body(self.brief, visit, outcome, head, body, seconds)
        if head and outcome.doubt:
            outcome.shell = Shell(head, received, seconds)
        if outcome.doubt is Doubt.STRONG:
            outcome.validators = None  # an update may have the browser that this run lacks
        if (outcome.record or outcome.location) and self.brief.keep_pages:
            outcome.head, outcome.body = head.raw if head else b"", pack_body(received, len(received) < len(body))
        if visit.draw and head and outcome.record:
            outcome, body = await self._drawn(visit, visit.draw, outcome, head, body)
        if self.taker and visit.take:
            if outcome.record:
                outcome.file = await self.taker.save_page(visit.take, visit.request.url, body)
            elif outcome.other:
                outcome.file = await self.taker.save(visit.take, visit.request.url, head, body)
        return outcome


async def _is_file(visit: Visit, answer: "Answer", partial: Partial) -> bool:
    head = answer.head
    if head.status >= 300:
        return head.status == 416 and partial.head is not None
    if head.status == 206 or visit.purpose is Purpose.FILE or (visit.take and visit.take.kind):
        return True
    if not heads.may_be_page(head):
        return True
    if head.coding:
        return False
    start = await answer.peek(ENOUGH_TO_SNIFF)
    return not heads.is_page(head, start) and not (len(start) < ENOUGH_TO_SNIFF and is_blank(start))


def _lack_in(visit: Visit, head: Head) -> Problem | None:
    if head.status == 206 and (visit.take or "Range" in (visit.request.headers or {})):
        return None
    may_be_empty = visit.purpose in (Purpose.CHECK, Purpose.POLICY, Purpose.STYLE)
    return None if may_be_empty and head.status in (204, 205) else heads.lack_in(head)


def _still_holds(validators: str, head: Head) -> bool:
    """Some servers state a strong ETag and yet pass over the condition."""
    tag = validators.partition("\n")[0]
    return head.status == 304 or (head.status == 200 and tag.startswith('"') and head.headers.get("etag") == tag)


def _start_of(head: Head, received: bytes) -> bytes:
    try:
        return decode(received, head.coding, LARGEST_ERROR_PAGE, cut=True)
    except FetchFailed:
        return b""


def _is_to_be_read(visit: Visit, head: Head) -> bool:
    if visit.purpose is Purpose.ROOT and heads.may_be_sitemap(head, visit.request.url):
        return True
    return visit.purpose in (Purpose.SITEMAP, Purpose.STYLE) or (
        visit.purpose <= Purpose.ROOT and heads.may_be_page(head)
    )
