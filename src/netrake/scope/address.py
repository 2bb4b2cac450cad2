"""Addresses: what is sent is what was written, and only comparisons use the normal form."""

import re
from functools import cache, lru_cache
from typing import Any
from urllib.parse import quote, unquote, unquote_to_bytes

from ada_url import URL

WEB = ("http://", "https://")
LONGEST = 8000  # RFC 9110 section 4.1 asks servers to take this many octets

_TRACKING = re.compile(
    r"(?:utm_\w+|[gdf]b?clid|gclsrc|[gw]braid|gad_source|srsltid|msclkid|yclid|twclid|ttclid|igshid|mc_[ce]id|_ga|_gl"
    r"|_hsenc|_hsmi|mkt_tok|mtm_\w+|pk_(?:campaign|kwd|source|medium)"
    r"|phpsessid|jsessionid|aspsessionid\w*|cfid|cftoken|oscsid|zenid)="
    # These names also stand for stories and conference sessions, so the value must be a token, not words and numbers.
    r"|(?:sid|sess|session|sess_?id|session_?id)=(?!(?:(?:\d++|[a-z]{1,15}+)(?:[_-]|$))++$)[\w,%-]{16,}$"
    r"|s=[0-9a-f]{32}$",
    re.IGNORECASE,
)
_PATH_SESSION = re.compile(r";(?:jsessionid|phpsessid|sid)=[^/;]*|/\([a-z]\(\w{24}\)\)(?=/)", re.IGNORECASE)
_ESCAPE = re.compile(r"%[0-9a-fA-F]{2}")
_BEYOND_ASCII = re.compile(r"(?:%[89A-F][0-9A-F])+")
_UNRESERVED = re.compile(r"[A-Za-z0-9._~-]")
_CREDENTIALS = re.compile(r"(?<=://)[^/?#\s]*@")  # up to the last @, as browsers read it
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(?:[/?#]|$))", re.IGNORECASE)
_IP = re.compile(r"[\d.]+|\[.*\]")


def split(url: str) -> tuple[str, str, str]:
    """The scheme, the host with any port, and the rest of an absolute address."""
    scheme, _, rest = url.partition("://")
    host, _, path = rest.partition("/")
    return scheme, host, "/" + path


def origin_of(url: str) -> str:
    return url[: url.find("/", url.find("://") + 3)]


def name_of(host: str) -> str:
    """A host without its port."""
    return host if host.endswith("]") else host.rpartition(":")[0] or host


def is_ip(name: str) -> bool:
    return bool(_IP.fullmatch(name))


@lru_cache(maxsize=20_000)
def site_of(host: str) -> str:
    """The registrable domain or IP address that a host belongs to; empty for local files."""
    name = name_of(host).rstrip(".")
    return name if not name or is_ip(name) else _suffixes().privatesuffix(name) or name


def has_public_suffix(name: str) -> bool:
    return bool(_suffixes().privatesuffix(name, accept_unknown=False)) or (
        "." in name and _suffixes().is_public(name, accept_unknown=False)
    )


@cache
def _suffixes() -> Any:
    from publicsuffixlist import PublicSuffixList  # 50 ms that a job on IP addresses or files never needs

    return PublicSuffixList()


def normal_form(url: str, ignore_case: bool = False) -> str:
    """What two spellings of one address share. `url` is absolute, and any fragment is a route.

    >>> normal_form("http://example.com/%7eann?b=2&utm_source=x&a=1")
    'http://example.com/~ann?a=1&b=2'
    """
    if url.startswith("file:"):
        return normal_path(unquote_to_bytes(url.partition("?")[0]))
    if "#" in url:
        address, _, route = url.partition("#")
        return f"{normal_form(address, ignore_case)}#{route.lower() if ignore_case else route}"
    if "%" in url:
        url = _ESCAPE.sub(_normal_escape, url)
    if ignore_case:
        url = _BEYOND_ASCII.sub(_lower_escapes, url).lower()
    path, _, query = url.partition("?")
    if ";" in path or "(" in path:
        path = _PATH_SESSION.sub("", path)
    if query:
        pairs = [pair for pair in query.split("&") if pair and not _TRACKING.match(pair)]
        pairs.sort(key=lambda pair: pair.partition("=")[0])  # stable: one name's values keep their order
        query = "&".join(pairs)
    return f"{path}?{query}" if query else path


def normal_path(path: bytes) -> str:
    """A local path as the normal form spells it."""
    return quote(path, " :/").replace(" ", "%20")  # with nothing else to escape, quote takes a far shorter way


def _lower_escapes(found: re.Match[str]) -> str:
    return quote(unquote(found[0], errors="surrogateescape").lower(), errors="surrogateescape")


def _normal_escape(found: re.Match[str]) -> str:
    character = chr(int(found[0][1:], 16))
    return character if _UNRESERVED.match(character) else found[0].upper()


def without_credentials(text: str) -> str:
    return _CREDENTIALS.sub("", text) if "@" in text else text


def parse_typed(text: str, whole: bool = False) -> tuple[str, bool]:
    """An address as a person typed it, and whether it was a bare name (which becomes https, unless it must be `whole`).

    Raises ValueError with the cause. A name and password in it are dropped: see `credentials_in`.
    """
    text = text.strip()
    bare = not _SCHEME.match(text)
    if bare and whole:
        raise ValueError("it does not begin with http:// or https://")
    if len(text) > LONGEST:
        raise ValueError(f"it is longer than {LONGEST:,} characters")
    try:
        url = URL("https://" + text.removeprefix("//") if bare else text)
    except ValueError:
        raise ValueError("it is not a valid web address") from None
    if url.protocol not in ("http:", "https:"):
        raise ValueError(f"{url.protocol} addresses are not read, only http: and https:")
    if bare and (url.username or not re.search(r"\w\.\w|:|^localhost", text.lower().partition("/")[0] or text)):
        raise ValueError("it is not a web address or a domain name")
    url.username = url.password = ""
    address, _, fragment = url.href.partition("#")
    return f"{address}#{fragment}" if is_route(fragment) else address, bare


def is_route(fragment: str) -> bool:
    """Whether a fragment names a view of an application, as #/one does, and not a place on a page."""
    return fragment.startswith(("/", "!")) and bool(fragment.strip("!/"))


def credentials_in(text: str) -> str | None:
    """The `name:password` written into an address, if any."""
    found = _CREDENTIALS.search(text) if "@" in text else None
    return unquote(found[0][:-1]) if found else None
