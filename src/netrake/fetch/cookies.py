"""The cookies of one site, kept by RFC 6265, and the cookies.txt that browsers export.

http.cookiejar follows older rules. It keeps a cookie that was deleted with a date in 1969 or "70", never sends one
whose Path is relative, and prints a traceback for an unknown month.
"""

import re
import time
from collections.abc import Iterable
from pathlib import Path
from string import punctuation
from typing import NamedTuple
from urllib.parse import quote

import msgspec

from netrake.errors import UsageError
from netrake.fetch.exchange import cookie_bytes, cookie_text, moment
from netrake.scope.address import is_ip, name_of, site_of, split

LONGEST_FILE = 20_000_000  # characters of a cookies.txt
MOST_COOKIES = 180
LARGEST_COOKIE = 4096

_LONGEST_ATTRIBUTE = 1024
_LATEST = 253_402_300_799  # the end of the year 9999
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")  # these could not be sent back in a header
_MAX_AGE = re.compile(r"-?[0-9]+")
_FILE_LINE = re.compile(
    r"([^\t]+)\t(TRUE|FALSE)\t([^\t]*)\t(TRUE|FALSE)\t(-?\d{1,20})?(?:\.\d*)?\t([^\t]*)(?:\t(.*))?", re.IGNORECASE
)


class _Cookie(NamedTuple):
    domain: str  # begins with a dot if subdomains get the cookie too
    path: str
    name: str
    value: str | None  # None for a cookie that was set with no "="
    secure: bool
    expires: int | None

    def has_expired(self, now: float) -> bool:
        return self.expires is not None and self.expires <= now

    def is_for(self, host: str, path: str) -> bool:
        """Sections 5.1.3 and 5.1.4."""
        own = self.path
        return (host == self.domain or (self.domain[0] == "." and f".{host}".endswith(self.domain))) and (
            path.startswith(own) and (own.endswith("/") or path[len(own) : len(own) + 1] in "/")
        )


class SiteCookies:
    """A full jar takes no new names, so a flood of cookies cannot push out a sign-in."""

    def __init__(self, saved: bytes | None = None) -> None:
        self._held: dict[tuple[str, str, str], _Cookie] = {}  # oldest first
        if saved:
            self._add(msgspec.json.decode(saved, type=list[_Cookie]))

    def header(self, url: str) -> str | None:
        """The Cookie header for this address (section 5.4)."""
        (host, path), now, is_secure = _place(url), time.time(), url.startswith("https:")
        sent = [
            cookie
            for cookie in self._held.values()
            if cookie.is_for(host, path) and (is_secure or not cookie.secure) and not cookie.has_expired(now)
        ]
        sent.sort(key=lambda cookie: -len(cookie.path))
        return "; ".join(one.name if one.value is None else f"{one.name}={one.value}" for one in sent) or None

    def take(self, url: str, set_cookie_values: list[str]) -> bool:
        """Stores what an answer from `url` set. Returns whether anything changed."""
        place, now = _place(url), time.time()
        before = {key: cookie for key, cookie in self._held.items() if not cookie.has_expired(now)}
        self._held = before.copy()
        self._add(filter(None, (_parsed(value, *place) for value in set_cookie_values)))
        return self._held != before

    def dump(self) -> bytes:
        return msgspec.json.encode(list(self._held.values()))

    def update(self, other: "SiteCookies") -> None:
        """Adds the other's cookies, which win over those of the same name."""
        self._add(other._held.values())

    def _add(self, cookies: Iterable[_Cookie]) -> None:
        now = time.time()
        for cookie in cookies:
            key = cookie.domain, cookie.path, cookie.name
            if cookie.has_expired(now):
                self._held.pop(key, None)
            elif key in self._held or len(self._held) < MOST_COOKIES:
                self._held[key] = cookie


def read_cookies_file(path: str | Path) -> dict[str, SiteCookies]:
    """The cookies in a cookies.txt, by site."""
    try:
        with Path(path).open(encoding="utf-8-sig", errors="surrogateescape") as file:
            text = file.read(LONGEST_FILE + 1)
    except OSError as error:
        raise UsageError(f"cannot read the cookies file {path}: {error.strerror}; check the path") from error
    if len(text) > LONGEST_FILE:
        raise UsageError(f"{path} has over {LONGEST_FILE:,} characters: export only the cookies of the job's sites")
    by_site: dict[str, list[_Cookie]] = {}
    for number, line in enumerate(text.split("\n"), 1):
        line = line.lstrip().rstrip(" ").removeprefix("#HttpOnly_")
        if not line or line.startswith("#"):
            continue
        if "\0" in line:
            raise UsageError(f"line {number} of {path} is not UTF-8 text: save the file as UTF-8")
        found = _FILE_LINE.fullmatch(cookie_text(line.encode(errors="surrogateescape")))  # curl saves them as sent
        if not found or _CONTROL.search(line):
            raise UsageError(
                f"line {number} of {path} is not a cookie: export the cookies in the Netscape cookies.txt format, "
                "which has seven fields separated by tabs"
            )
        domain, subdomains, folder, secure, expires, name, value = found.groups("")
        host = domain.lower().lstrip(".")
        host = f"[{host.strip('[]')}]" if host.count(":") > 1 else name_of(host)
        domain = f".{host}" if subdomains.upper() == "TRUE" and _has_subdomains(host) else host
        until = max(int(expires or 0), 0) or None  # 0 marks a session cookie
        folder = quote(cookie_bytes(folder), punctuation) or "/"
        cookie = _Cookie(domain, folder, name or value, value if name else None, secure.upper() == "TRUE", until)
        by_site.setdefault(site_of(host), []).append(cookie)
    if not by_site:
        raise UsageError(f"{path} holds no cookie: sign in with your browser, then export its cookies again")
    jars = {site: SiteCookies() for site in by_site}
    for site, cookies in by_site.items():
        jars[site]._add(cookies)
    return jars


def _has_subdomains(name: str) -> bool:
    return "." in name and not is_ip(name)


def _place(url: str) -> tuple[str, str]:
    _, host, rest = split(url.partition("#")[0])
    return name_of(host), rest.partition("?")[0] or "/"


def _parsed(set_cookie: str, host: str, asked_path: str) -> _Cookie | None:
    """None if a browser would refuse it from this host (sections 5.2 and 5.3). The last usable attribute counts."""
    pair, *attributes = set_cookie.split(";")
    name, equals, value = (part.strip(" \t") for part in pair.partition("="))
    if not name or len(pair) > LARGEST_COOKIE or _CONTROL.search(set_cookie):
        return None
    domain, path, secure, by_age, by_date = "", "", False, None, None
    for attribute in (each for each in attributes if len(each) <= _LONGEST_ATTRIBUTE):
        key, _, setting = (part.strip() for part in attribute.partition("="))
        match key.lower():
            case "domain" if setting:
                domain = setting.removeprefix(".").lower()
            case "path":
                path = quote(cookie_bytes(setting), punctuation) if setting.startswith("/") else ""
            case "secure":
                secure = True
            case "max-age" if _MAX_AGE.fullmatch(setting):
                by_age = max(0, min(int(time.time()) + int(setting), _LATEST))
            case "expires" if (when := moment(setting.strip('"'))) is not None:
                by_date = int(min(when, _LATEST))
    if domain and not (f".{host}".endswith(f".{domain}") and f".{domain}".endswith(f".{site_of(host)}")):
        return None  # another host's domain, or one wider than the site
    domain, path = f".{domain}" if _has_subdomains(domain) else host, path or asked_path.rpartition("/")[0] or "/"
    return _Cookie(domain, path, name, value if equals else None, secure, by_date if by_age is None else by_age)
