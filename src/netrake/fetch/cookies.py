"""The cookies of one site, kept as a browser keeps them, and the cookies.txt that browsers export."""

import re
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec

from netrake.errors import UsageError
from netrake.scope.address import is_ip, name_of, site_of, split

if TYPE_CHECKING:
    from urllib.request import Request

LONGEST_FILE = 20_000_000  # characters of a cookies.txt
MOST_COOKIES = 180
LARGEST_COOKIE = 4096

_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")  # these could not be sent back in a header
# http.cookiejar also obeys Version and Port, which browsers ignore.
_OBEYED = re.compile(r"(?:path|expires)\s*=.*|max-age\s*=\s*-?\d{1,18}|secure(?:\s*=.*)?", re.IGNORECASE)
_FILE_LINE = re.compile(
    r"([^\t]+)\t(TRUE|FALSE)\t([^\t]*)\t(TRUE|FALSE)\t(-?\d{1,20})?(?:\.\d*)?\t([^\t]*)(?:\t(.*))?", re.IGNORECASE
)


class _Saved(NamedTuple):
    domain: str  # begins with a dot if subdomains get the cookie too
    path: str
    name: str
    value: str | None
    secure: bool
    expires: int | None


class SiteCookies:
    """A full jar takes no new names, so a flood of cookies cannot push out a sign-in."""

    def __init__(self, saved: bytes | None = None) -> None:
        from http.cookiejar import CookieJar, DefaultCookiePolicy

        self._jar = CookieJar(DefaultCookiePolicy(strict_ns_domain=DefaultCookiePolicy.DomainStrictNonDomain))
        if saved:
            self._add(msgspec.json.decode(saved, type=list[_Saved]))

    def header(self, url: str) -> str | None:
        """The Cookie header for this address."""
        request = _request(url)
        self._jar.add_cookie_header(request)
        return request.get_header("Cookie")

    def take(self, url: str, set_cookie_values: list[str]) -> bool:
        """Stores what an answer from `url` set. Returns whether anything changed."""
        self._jar.clear_expired_cookies()
        before = self._saved()
        name, request = name_of(split(url)[1]), _request(url)
        for value in set_cookie_values:
            if accepted := _accepted(value, name):
                self._jar.extract_cookies(_answer(accepted), request)
        after = self._saved()
        if len(after) > MOST_COOKIES:
            old = {cookie[:3] for cookie in before}
            self._jar.clear()
            self._add(sorted(after, key=lambda cookie: cookie[:3] not in old))
            after = self._saved()
        return set(after) != set(before)

    def dump(self) -> bytes:
        return msgspec.json.encode(self._saved())

    def update(self, other: "SiteCookies") -> None:
        """Adds the other's cookies, which win over those of the same name."""
        self._add(other._saved())

    def _saved(self) -> list[_Saved]:
        return [_Saved(c.domain, c.path, c.name, c.value, c.secure, c.expires) for c in self._jar]

    def _add(self, cookies: list[_Saved]) -> None:
        from http.cookiejar import Cookie

        held = {cookie[:3] for cookie in self._saved()}
        for domain, path, name, value, secure, expires in cookies:
            wide = domain.startswith(".")
            cookie = Cookie(
                0, name, value, None, False, domain, wide, wide, path, True, secure, expires, False, None, None, {}
            )
            if not cookie.is_expired() and (len(held) < MOST_COOKIES or (domain, path, name) in held):
                held.add((domain, path, name))
                self._jar.set_cookie(cookie)


def read_cookies_file(path: str | Path) -> dict[str, SiteCookies]:
    """The cookies in a cookies.txt, by site."""
    try:
        with Path(path).open(encoding="utf-8-sig", errors="replace") as file:
            text = file.read(LONGEST_FILE + 1)
    except OSError as error:
        raise UsageError(f"cannot read the cookies file {path}: {error.strerror}; check the path") from error
    if len(text) > LONGEST_FILE:
        raise UsageError(f"{path} has over {LONGEST_FILE:,} characters: export only the cookies of the job's sites")
    by_site: dict[str, list[_Saved]] = {}
    for number, line in enumerate(text.split("\n"), 1):
        line = line.lstrip().rstrip(" ").removeprefix("#HttpOnly_")
        if not line or line.startswith("#"):
            continue
        if "\ufffd" in line or "\0" in line:
            raise UsageError(f"line {number} of {path} is not UTF-8 text: save the file as UTF-8")
        found = _FILE_LINE.fullmatch(line)
        if not found or _CONTROL.search(line):
            raise UsageError(
                f"line {number} of {path} is not a cookie: export the cookies in the Netscape cookies.txt format, "
                "which has seven fields separated by tabs"
            )
        domain, subdomains, folder, secure, expires, name, value = found.groups("")
        host = domain.lower().lstrip(".")
        host = f"[{host.strip('[]')}]" if host.count(":") > 1 else name_of(host)
        if subdomains.upper() == "TRUE" and _has_subdomains(host):
            domain = f".{host}"
        else:
            domain = host if "." in host else f"{host}.local"  # http.cookiejar's spelling of a name without dots
        until = max(int(expires or 0), 0) or None  # 0 marks a session cookie
        cookie = _Saved(domain, folder or "/", name or value, value if name else None, secure.upper() == "TRUE", until)
        by_site.setdefault(site_of(host), []).append(cookie)
    if not by_site:
        raise UsageError(f"{path} holds no cookie: sign in with your browser, then export its cookies again")
    jars = {site: SiteCookies() for site in by_site}
    for site, cookies in by_site.items():
        jars[site]._add(cookies)
    return jars


def _has_subdomains(name: str) -> bool:
    return "." in name and not is_ip(name)


def _accepted(value: str, host: str) -> str | None:
    """A Set-Cookie value cut down to what a browser obeys, or None if a browser would refuse it from this host."""
    pair, *attributes = (part.strip() for part in value.split(";"))
    if len(pair) > LARGEST_COOKIE or _CONTROL.search(value):
        return None
    kept = [pair]
    domain = ""
    for attribute in attributes:
        key, _, setting = attribute.partition("=")
        if key.strip().lower() == "domain":
            domain = setting.strip().lstrip(".").lower()
        elif len(attribute) <= 1024 and _OBEYED.fullmatch(attribute):
            kept.append(attribute)
    if domain and not (f".{host}".endswith(f".{domain}") and f".{domain}".endswith(f".{site_of(host)}")):
        return None  # another host's domain, or one wider than the site
    if _has_subdomains(domain):
        kept.append(f"Domain={domain}")
    return "; ".join(kept)


def _request(url: str) -> "Request":
    from urllib.request import Request

    return Request(url)


def _answer(set_cookie: str) -> Any:
    """As much of a urllib response as http.cookiejar reads."""
    headers = SimpleNamespace(get_all=lambda name, default: [set_cookie] if name == "Set-Cookie" else default)
    return SimpleNamespace(info=lambda: headers)
