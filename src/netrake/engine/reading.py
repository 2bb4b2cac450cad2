"""The reading half of a visit: a body becomes a page record and its links, a sitemap's list, or a problem."""

from hashlib import blake2b

import msgspec
from isal import isal_zlib

from netrake.engine import answers
from netrake.engine.messages import Brief, Outcome, Purpose, Visit
from netrake.fetch.decoding import decode
from netrake.fetch.exchange import FetchFailed, Head
from netrake.job.packing import pack_links
from netrake.read.document import Document
from netrake.read.links import Links, read_links, read_refresh, resolve
from netrake.read.meta import read_heading
from netrake.read.page import read_page
from netrake.read.signs import false_page, forbids_following, shown_text
from netrake.read.tdm import reserved_by, tdm_problem
from netrake.reasons import Problem
from netrake.scope import traps
from netrake.sources import sitemaps

LARGEST_ERROR_PAGE = 300_000


def read_body(brief: Brief, visit: Visit, outcome: Outcome, head: Head | None, body: bytes, seconds: float) -> None:
    """Fill in the outcome. A local file has no head."""
    url, headers = visit.request.url, head.headers if head else {}
    if visit.purpose is not Purpose.PAGE and _read_sitemap(visit, outcome, body):
        return
    if not answers.is_page(head, body):
        outcome.other = (head and answers.media_type(head)) or "not HTML"
        return

    document = Document(body, url, answers.charset(head) if head else None)
    if brief.respect_tdm and (place := reserved_by(visit.reserved, headers.get("tdm-reservation", ""), document)):
        outcome.problem = tdm_problem(place)
        return
    links, written = read_links(document)
    if refresh := read_refresh(document):
        if refresh[0] == 0 and set(links.urls) <= {refresh[1]}:
            outcome.location = refresh[1]
            return
        links = Links([*links.urls, refresh[1]], [*links.texts, ""], [*links.rels, "refresh"])
    if head and (problem := false_page(document, read_heading(document), len(links.urls))):
        outcome.problem = problem
        return

    fetch = {"via": "http" if head else "file", "status": outcome.status, "seconds": round(seconds, 4)}
    outcome.record = msgspec.json.encode({"fetch": fetch, **read_page(document, len(links.urls), brief.wanted)})
    outcome.links, outcome.urls = pack_links(links), list(dict.fromkeys(links.urls))
    outcome.nofollow = forbids_following(document, headers.get("x-robots-tag", ""))
    outcome.outline = isal_zlib.crc32("\n".join([document.title, *written]).encode())
    if head and traps.is_suspect(url, visit.depth):
        outcome.likeness = _likeness(document, outcome.urls)


def is_challenge(head: Head, received: bytes) -> bool:
    """Whether an error answer is a check for humans."""
    if head.headers.get("cf-mitigated") == "challenge":
        return True
    try:
        body = decode(received, head.coding, LARGEST_ERROR_PAGE, cut=True)
    except FetchFailed:
        return False
    problem = false_page(Document(body, "", answers.charset(head)), "", 0)
    return problem is not None and problem.code == "blocked"


def _read_sitemap(visit: Visit, outcome: Outcome, body: bytes) -> bool:
    url, expected = visit.request.url, visit.purpose is Purpose.SITEMAP
    if body.startswith(b"\x1f\x8b"):
        body = decode(body, "gzip", sitemaps.LARGEST)
    sitemap = sitemaps.read_sitemap(body, expected) if expected or sitemaps.looks_like_sitemap(body[:2048]) else None
    if sitemap is None:
        return False
    if sitemap.cut:
        raise FetchFailed(Problem("too_large", "the sitemap lists over a million addresses; 50,000 are allowed"))
    outcome.urls, outcome.sitemaps = (
        list(dict.fromkeys(filter(None, (resolve(url, address) for address in written))))
        for written in (sitemap.pages, sitemap.sitemaps)
    )
    rels = [""] * len(outcome.urls) + ["sitemap"] * len(outcome.sitemaps)
    outcome.links = pack_links(Links(outcome.urls + outcome.sitemaps, [], rels))
    return True


def _likeness(document: Document, links: list[str]) -> traps.Likeness:
    pictures = (picture.attr("src") or "" for picture in document.tree.select("img"))
    text = " ".join([document.title, shown_text(document), *pictures])
    texts = text, traps.without_echo(document.url, text, links)
    return traps.Likeness(*(blake2b(each.encode(errors="replace"), digest_size=8).hexdigest() for each in texts))
