"""What the head of an HTTP answer means."""

import re
from string import punctuation
from urllib.parse import quote, unquote

from netrake.fetch.exchange import FetchFailed, Head, moment
from netrake.read.links import resolve
from netrake.reasons import Problem
from netrake.scope.address import is_route, split

REDIRECTS = (301, 302, 303, 307, 308)
MAY_CHALLENGE = (403, 429, 503)
SLOW_DOWN = (429, 503)
PAGE_TYPES = ("text/html", "application/xhtml+xml")

_PASSING = (408, 429, 500, 502, 503, 504, 520, 521, 522, 523, 524)
_QUOTED = re.compile(r'"(?:[^"\\]|\\.)*+"?')
_MEDIA_TYPE = re.compile(r"(?:^|,)\s*+([\w.+-]++/[\w.+-]++)")
_RANGE = re.compile(r"bytes +(?:(?P<first>\d{1,19})-(?P<last>\d{1,19})|\*)/(?P<total>\d{1,19}|\*)", re.IGNORECASE)
_UNSTATED = ("", "unknown/unknown", "application/unknown", "*/*")
_SECONDS = re.compile(r"([0-9]++(?:\.[0-9]++)?)\s*+(?:,|$)")  # a site and its proxy may each add one
_LONGEST_WAIT = 1e9
_SITEMAP = re.compile(r"\.xml(?:\.gz)?$|sitemap[^/]*\.txt$", re.IGNORECASE)
_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w:.-]+)""", re.IGNORECASE)
_MARKUP = re.compile(rb"(?:\xef\xbb\xbf)?\s*<|\xff\xfe|\xfe\xff")
_BINARY = re.compile(rb"%PDF-|\x89PNG|\xff\xd8\xff|GIF8[79]a|PK\x03\x04|\x1f\x8b|RIFF|\0\0\0")
_SIGN_IN = re.compile(r"/(?:wp-)?(?:log|sign)[-_]?[io]n(?:\.\w+|/)?(?:$|[?#])", re.IGNORECASE)
_LIKE_SIGN_IN = re.compile(
    r"(?:log|sign)[-_]?[io]n(?![a-z])|\b(?:sso|saml2?|o?auth2?|authori[sz]e|authenticate|sessions?/new|anmelden|connexion)\b",
    re.IGNORECASE,
)


def media_type(head: Head) -> str:
    """Of several, the last one counts, as in browsers (RFC 9110 section 8.3)."""
    stated = head.headers.get("content-type", "")
    if "," in stated:
        stated = (_MEDIA_TYPE.findall(_QUOTED.sub("", stated)) or [""])[-1]
    return stated.partition(";")[0].strip().lower()


def charset(head: Head) -> str | None:
    found = _CHARSET.search(head.headers.get("content-type", ""))
    return found[1] if found else None


def may_be_page(head: Head) -> bool:
    kind = media_type(head)
    return kind in PAGE_TYPES or kind in _UNSTATED


def may_be_sitemap(head: Head, url: str) -> bool:
    return media_type(head).endswith("xml") or bool(_SITEMAP.search(url))


def is_page(head: Head | None, body: bytes) -> bool:
    """A local file, which has no head, is taken at the user's word unless it is plainly binary."""
    if head and media_type(head) in _UNSTATED:
        return bool(_MARKUP.match(body))
    return (head is None or may_be_page(head)) and not _BINARY.match(body)


def location(head: Head, url: str) -> str:
    stated = head.headers.get("location")
    target = resolve(url, stated) if stated else None
    if target is None:
        raise FetchFailed(
            Problem("bad_redirect", f"{head.status} to {stated[:200]}" if stated else f"{head.status} with no Location")
        )
    return target


def route_after(head: Head, url: str) -> str:
    """The #/route that a redirect leads to. A Location with no fragment keeps ours (RFC 9110 section 10.2.2)."""
    stated = head.headers["location"]
    fragment = (stated if "#" in stated else url).partition("#")[2]
    return "#" + quote(fragment, punctuation) if is_route(fragment) else ""


def lack_in(head: Head) -> Problem | None:
    """Why an answer below 300 is not the whole of what was asked for."""
    said = f"{head.status} {head.reason}".strip()
    if head.status < 200:  # the client passes over the others
        return Problem("bad_answer", f"{said}, which was not asked for")
    if head.status in (204, 205):
        return Problem("empty", said)
    if head.status == 206 and not is_whole_range(head):
        return Problem("cut_off", "the site sent only a part of it", retryable=True)
    return None


def range_of(head: Head) -> re.Match[str] | None:
    """The Content-Range. Its `total` may be "*", and that of a 416 has no `first` or `last`."""
    return _RANGE.fullmatch(head.headers.get("content-range", "").strip())


def is_whole_range(head: Head) -> bool:
    """Whether a 206 holds all from the first byte to the last, as some servers send unasked."""
    stated = range_of(head)
    if not stated or stated["first"] != "0" or stated["total"] == "*":
        return False
    return int(stated["last"]) + 1 == int(stated["total"])


def leads_to_sign_in(url: str, target: str) -> bool:
    """A page that redirects to a sign-in form was not read, whatever the form answers."""
    return bool(_SIGN_IN.search(target)) and not re.search(r"\b(?:log|sign)[-_]?[io]", split(url)[2], re.IGNORECASE)


def names_sign_in(url: str) -> bool:
    """A weaker sign than `leads_to_sign_in`, which counts only beside another."""
    return bool(_LIKE_SIGN_IN.search(url))


def may_lead_to_sign_in(url: str, target: str) -> bool:
    """By its name, or because it is told the way back."""
    path = split(url)[2]
    comes_back = len(path) > 1 and path in unquote(target.partition("?")[2])
    return not names_sign_in(path) and (comes_back or names_sign_in(target))


def error_of(head: Head, challenge: bool) -> Problem:
    said = f"{head.status} {head.reason}".strip()
    if challenge and "retry-after" not in head.headers:
        return Problem("blocked", f"{said}, with a check for humans")
    code = {401: "sign_in_required", 407: "proxy_failed", 429: "rate_limited"}.get(head.status, "http_error")
    return Problem(code, said, head.status in _PASSING)


def retry_after(head: Head, now: float) -> float | None:
    """Seconds to wait. A date counts from the site's own clock where it gives one."""
    value = head.headers.get("retry-after", "").strip()
    if seconds := _SECONDS.match(value):
        return min(float(seconds[1]), _LONGEST_WAIT)
    until = moment(value) if value else None
    return None if until is None else max(0.0, until - (moment(head.headers.get("date", "")) or now))
