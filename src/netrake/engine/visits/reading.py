"""The reading half of a visit: a body becomes a page record and its links, a sitemap's list, or a problem."""

import re
from collections.abc import Sequence
from hashlib import blake2b
from html import escape

import msgspec
from isal import isal_zlib

from netrake.engine.visits.messages import Brief, Outcome, Purpose, Visit
from netrake.engine.visits.update import main_words
from netrake.fetch import heads
from netrake.fetch.decoding import decode
from netrake.fetch.exchange import FetchFailed, Head
from netrake.job.packing import pack_finds, pack_links
from netrake.read.differences import fingerprint
from netrake.read.document import Document
from netrake.read.drawn import looks_script_drawn, read_routes, seen_text
from netrake.read.finds.values import Find, Mark
from netrake.read.links import Links, read_links, read_refresh, resolve
from netrake.read.meta import read_heading
from netrake.read.page import read_page
from netrake.read.signs import false_page, forbids_following, is_sign_in_form, shown_text
from netrake.read.tdm import reserved_by, tdm_problem
from netrake.reasons import Problem
from netrake.scope import traps
from netrake.scope.address import origin_of
from netrake.scope.kinds import is_file, kind_of
from netrake.sources import sitemaps

LARGEST_ERROR_PAGE = 300_000

is_blank = re.compile(rb"[ \t\r\n\f\0\xef\xbb\xbf\xff\xfe]*+").fullmatch  # white space and byte order marks


def read_body(
    brief: Brief,
    visit: Visit,
    outcome: Outcome,
    head: Head | None,
    body: bytes,
    seconds: float,
    loaded: list[str] | None = None,
    data: Sequence[bytes] = (),
) -> None:
    """Fill in the outcome. A local file has no head. A drawn page comes with the media and `data` it `loaded`."""
    url, headers = visit.request.url.partition("#")[0], head.headers if head else {}
    stated_refresh = _refresh_of(headers["refresh"], url) if "refresh" in headers else None
    if is_blank(body):
        if stated_refresh:
            outcome.location = stated_refresh[1]
        else:
            outcome.problem = Problem(
                "empty", f"answered {head.status} with no content" if head else "the file is empty"
            )
        return
    may_list = visit.purpose is Purpose.SITEMAP or (visit.purpose is Purpose.ROOT and not brief.downloading)
    if may_list and _read_sitemap(visit, outcome, body):
        return
    if not heads.is_page(head, body):
        outcome.other = (head and heads.media_type(head)) or "not HTML"
        return

    document = Document(body, url, heads.charset(head) if head else None)
    if brief.respect_tdm and (place := reserved_by(visit.reserved, headers.get("tdm-reservation", ""), document)):
        outcome.problem = tdm_problem(place)
        return
    links, written = read_links(document)
    if refresh := stated_refresh or read_refresh(document):
        if refresh[0] == 0 and set(links.urls) <= {refresh[1]}:
            outcome.location = refresh[1]
            return
        links = Links([*links.urls, refresh[1]], [*links.texts, ""], [*links.rels, "refresh"])
    if loaded is not None and (routes := read_routes(document)).urls:
        links = Links(links.urls + routes.urls, links.texts + routes.texts, links.rels + routes.rels)
    if head and (problem := false_page(document, read_heading(document), len(links.urls))):
        outcome.problem = problem
        return

    via = "browser" if loaded is not None else "http" if head else "file"
    fetch: object = {"via": via, "status": outcome.status, "seconds": round(seconds, 4)}
    if visit.kept:
        fetch = msgspec.Raw(visit.kept.fetch)
    outcome.record = msgspec.json.encode({"fetch": fetch, **read_page(document, len(links.urls), brief.wanted)})
    outcome.links, outcome.urls = pack_links(links), list(dict.fromkeys(links.urls))
    outcome.nofollow = forbids_following(document, headers.get("x-robots-tag", ""))
    outcome.outline = isal_zlib.crc32("\n".join([document.title, *written]).encode())
    if brief.prints_text:
        outcome.text = fingerprint(main_words(document))
    outcome.is_form = brief.signed_in and is_sign_in_form(document)
    if via == "http":
        outcome.doubt = looks_script_drawn(document, len(links.urls))
    if brief.downloading:
        _read_finds(visit, outcome, document, loaded or [], data)
    elif visit.draw:
        outcome.found = len(outcome.urls) + len(seen_text(document).split())
    if head:
        outcome.likeness = _likeness(document, outcome.urls, visit.depth)
    if brief.lists_embedded:
        from netrake.read.embedded import with_embedded

        links = with_embedded(links, document)
        outcome.links, outcome.urls = pack_links(links), list(dict.fromkeys(links.urls))


def _refresh_of(header: str, url: str) -> tuple[float, str] | None:
    """The HTML standard gives the Refresh header the meaning of the meta tag."""
    return read_refresh(Document(f'<meta http-equiv=refresh content="{escape(header)}">', url))


def _read_finds(visit: Visit, outcome: Outcome, document: Document, loaded: list[str], data: Sequence[bytes]) -> None:
    from netrake.read.finds.reader import read_finds

    found = read_finds(document, data)
    if visit.draw:
        known, origin = {find.url for find in found.finds}, origin_of(document.url)
        fresh = [Find(url, "", Mark.EMBEDDED) for url in loaded if url not in known]
        found.finds += [find for find in fresh if kind_of(find.url) in ("video", "audio")]
        found.finds += [Find(url, "", 0) for url in outcome.urls if "#" in url]
        # Advertisers' links are no reason for a browser, nor are pictures that a stylesheet names as well.
        counted = (find for find in found.finds if not find.marks & (Mark.SUPERSEDED | Mark.STYLESHEET))
        outcome.found = sum(bool(find.kind or is_file(find.url) or find.url.startswith(origin)) for find in counted)
        found.finds += [find for find in fresh if kind_of(find.url) not in ("video", "audio")]
    outcome.finds = pack_finds(found)


def read_styles(visit: Visit, outcome: Outcome, body: bytes) -> None:
    from netrake.read.finds.reader import read_stylesheet

    outcome.finds = pack_finds(read_stylesheet(body.decode("utf-8-sig", "replace"), visit.request.url))


def is_challenge(head: Head, body: bytes) -> bool:
    """Whether an answer that is not read as a page is a check for humans."""
    if head.headers.get("cf-mitigated") == "challenge":
        return True
    problem = false_page(Document(body, "", heads.charset(head)), "", 0)
    return problem is not None and problem.code == "blocked"


def _read_sitemap(visit: Visit, outcome: Outcome, body: bytes) -> bool:
    url, expected = visit.request.url, visit.purpose is Purpose.SITEMAP or visit.request.url.endswith(".txt")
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


def _likeness(document: Document, links: list[str], depth: int) -> traps.Likeness | None:
    is_suspect, branches = traps.is_suspect(document.url, depth), traps.branches(document.url, links)
    if not is_suspect and not branches:
        return None
    pictures = (picture.attr("src") or "" for picture in document.tree.select("img"))
    text = " ".join([document.title, shown_text(document), *pictures])
    return traps.Likeness(
        _digest(text),
        _digest(traps.without_echo(document.url, text, links)) if is_suspect else "",
        _digest(traps.words_in(text, links)) if branches else "",
    )


def _digest(text: str) -> str:
    return blake2b(text.encode(errors="replace"), digest_size=8).hexdigest()
