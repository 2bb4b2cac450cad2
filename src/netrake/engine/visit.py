"""A visit: one exchange and the reading of its answer. A value goes in and a value comes out.

It knows nothing of the database, so the same code runs in the coordinator and in workers.
"""

import time
from enum import IntEnum
from hashlib import blake2b
from typing import TYPE_CHECKING

import msgspec
from isal import isal_zlib
from msgspec import Struct

from netrake.engine import answers
from netrake.fetch.decoding import decode
from netrake.fetch.exchange import Connection, FetchFailed, Head, Request
from netrake.fetch.local import read_file
from netrake.fetch.robots import LARGEST as LARGEST_ROBOTS
from netrake.job.packing import pack_body, pack_links
from netrake.read.document import Document
from netrake.read.links import Links, read_links, read_refresh, resolve
from netrake.read.page import read_page
from netrake.read.signs import false_page, forbids_following, shown_text
from netrake.reasons import Problem
from netrake.scope import traps
from netrake.sources import sitemaps

if TYPE_CHECKING:
    from netrake.fetch.http import HttpFetcher

LARGEST_ERROR_PAGE = 300_000


class Purpose(IntEnum):
    PAGE = 0
    ROOT = 1  # a page, unless it turns out to be a sitemap or a feed
    SITEMAP = 2
    CHECK = 3
    ROBOTS = 4


class Brief(Struct, frozen=True):
    """What all visits of a run share."""

    connection: Connection
    max_page_size: int
    keep_pages: bool


class Visit(Struct, array_like=True, gc=False):
    number: int
    request: Request
    purpose: Purpose
    depth: int = 0
    within: str | None = None  # for a local file, the folder that it must lie in


class Outcome(Struct, omit_defaults=True, gc=False):
    """One of: a `problem`, a `location` to go on to, a `record`, a sitemap's `links`, or what `other` thing came."""

    number: int
    status: int | None = None
    network: int = 0
    cookies: list[str] | None = None
    retry_after: float | None = None
    problem: Problem | None = None
    connected: bool = True
    location: str | None = None
    other: str | None = None
    record: bytes | None = None  # JSON
    links: bytes | None = None  # packed for the store
    urls: list[str] = []  # the links without repeats
    sitemaps: list[str] = []
    nofollow: bool = False
    outline: int = 0  # equal for pages with the same title and hrefs
    likeness: traps.Likeness | None = None
    head: bytes | None = None
    body: bytes | None = None


class Visitor:
    def __init__(self, brief: Brief) -> None:
        self.brief = brief
        self._http: HttpFetcher | None = None

    async def visit(self, visit: Visit) -> Outcome:
        outcome = Outcome(visit.number)
        try:
            if visit.request.url.startswith("file:"):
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
        robots = purpose is Purpose.ROBOTS
        largest = (
            LARGEST_ROBOTS if robots else sitemaps.LARGEST if purpose is Purpose.SITEMAP else self.brief.max_page_size
        )

        def body_limit(head: Head) -> int:
            if head.status in answers.MAY_CHALLENGE and not robots:
                return largest if visit.request.method == "GET" and answers.may_be_page(head) else 0
            if not 200 <= head.status < 300 or purpose is Purpose.CHECK:
                return 0
            wanted = purpose > Purpose.ROOT or answers.may_be_page(head)
            return largest if wanted or (purpose is Purpose.ROOT and answers.may_be_sitemap(head, url)) else 0

        started = time.perf_counter()
        head, received = await self._http.fetch(visit.request, body_limit, robots)
        seconds = time.perf_counter() - started
        outcome.status, outcome.network, outcome.cookies = head.status, head.network, head.cookies or None
        coding = head.headers.get("content-encoding", "")

        if head.status >= 300:
            outcome.retry_after = answers.retry_after(head, time.time())
            if head.status in answers.REDIRECTS:
                outcome.location = answers.location(head, url)
            else:
                outcome.problem = answers.error_of(head, _is_challenge(head, received, coding))
        elif robots:
            outcome.body = decode(received, coding, largest, cut=True)
        elif purpose is Purpose.CHECK:
            pass
        elif not body_limit(head):
            outcome.other = answers.media_type(head)
        else:
            self._read(visit, outcome, head, received, decode(received, coding, largest), seconds)

    def _read(
        self, visit: Visit, outcome: Outcome, head: Head | None, received: bytes, body: bytes, seconds: float
    ) -> None:
        url = visit.request.url
        if visit.purpose is not Purpose.PAGE and _read_sitemap(visit, outcome, body):
            return
        if not answers.is_page(head, body):
            outcome.other = (head and answers.media_type(head)) or "not HTML"
            return

        document = Document(body, url, answers.charset(head) if head else None)
        links, written = read_links(document)
        if refresh := read_refresh(document):
            if refresh[0] == 0 and set(links.urls) <= {refresh[1]}:
                outcome.location = refresh[1]
                return
            links = Links([*links.urls, refresh[1]], [*links.texts, ""], [*links.rels, "refresh"])
        record = read_page(document, len(links.urls))
        if head and (problem := false_page(document, record["h1"], len(links.urls))):
            outcome.problem = problem
            return

        fetch = {"via": "http" if head else "file", "status": outcome.status, "seconds": round(seconds, 4)}
        outcome.record = msgspec.json.encode({"fetch": fetch, **record})
        outcome.links, outcome.urls = pack_links(links), list(dict.fromkeys(links.urls))
        outcome.nofollow = forbids_following(document, head.headers.get("x-robots-tag", "") if head else "")
        outcome.outline = isal_zlib.crc32("\n".join([document.title, *written]).encode())
        if head and traps.is_suspect(url, visit.depth):
            outcome.likeness = _likeness(document, outcome.urls)
        if self.brief.keep_pages:
            outcome.head, outcome.body = head.raw if head else b"", pack_body(received, len(received) < len(body))


def _read_sitemap(visit: Visit, outcome: Outcome, body: bytes) -> bool:
    url, expected = visit.request.url, visit.purpose is Purpose.SITEMAP
    if body.startswith(b"\x1f\x8b"):
        body = decode(body, "gzip", sitemaps.LARGEST)
    sitemap = sitemaps.read_sitemap(body, expected) if expected or sitemaps.looks_like_sitemap(body[:2048]) else None
    if sitemap is None:
        return False
    outcome.urls, outcome.sitemaps = (
        list(dict.fromkeys(filter(None, (resolve(url, address) for address in written))))
        for written in (sitemap.pages, sitemap.sitemaps)
    )
    rels = [""] * len(outcome.urls) + ["sitemap"] * len(outcome.sitemaps)
    outcome.links = pack_links(Links(outcome.urls + outcome.sitemaps, [], rels))
    return True


def _is_challenge(head: Head, received: bytes, coding: str) -> bool:
    if head.headers.get("cf-mitigated") == "challenge":
        return True
    try:
        document = Document(decode(received, coding, LARGEST_ERROR_PAGE, cut=True), "", answers.charset(head))
    except FetchFailed:
        return False
    problem = false_page(document, "", 0)
    return problem is not None and problem.code == "blocked"


def _likeness(document: Document, links: list[str]) -> traps.Likeness:
    pictures = (picture.attr("src") or "" for picture in document.tree.select("img"))
    text = " ".join([document.title, shown_text(document), *pictures])
    texts = text, traps.without_echo(document.url, text, links)
    return traps.Likeness(*(blake2b(each.encode(errors="replace"), digest_size=8).hexdigest() for each in texts))
