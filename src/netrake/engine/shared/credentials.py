"""Cookies, passwords and the user's headers, each sent only to the site that it is for."""

import base64
import re
from collections import OrderedDict
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from netrake.errors import UsageError
from netrake.job.secrets import Secrets
from netrake.job.store import Store
from netrake.scope.address import name_of, split

if TYPE_CHECKING:
    from netrake.fetch.cookies import SiteCookies

MOST_JARS = 2000


def parse_headers(lines: Sequence[str]) -> dict[str, str]:
    headers = {}
    for number, line in enumerate(lines, 1):
        found = re.fullmatch(r"([\w!#$%&'*+.^`|~-]+) *:[ \t]*([^\x00-\x08\x0a-\x1f\x7f]*)", line.strip(), re.ASCII)
        if not found:  # the value may be a key, so it is not shown
            raise UsageError(f"--header number {number} is not one line of the form 'Name: value'.")
        headers[found[1].title()] = found[2]
    return headers


class Credentials:
    def __init__(self, store: Store, secrets: Secrets, header_lines: Sequence[str]) -> None:
        self._store, self._secrets = store, secrets
        self._headers = parse_headers(header_lines)
        self._jars: OrderedDict[str, SiteCookies | None] = OrderedDict()
        self._fixed = lru_cache(maxsize=MOST_JARS)(self._fixed_headers)

    def trust(self, url: str, site: str, login: str | None, bare: bool) -> None:
        """The user named this address, so their headers are for its site."""
        scheme, host, _ = split(url)
        sql = """INSERT INTO given VALUES (?, ?, ?)
            ON CONFLICT (site, host) DO UPDATE SET secure = min(secure, excluded.secure)"""
        self._store.run(sql, (site, host.removeprefix("www."), int(scheme == "https" and not bare)))
        if login:
            self.keep_login(self._secrets, url, login)
        self._fixed.cache_clear()

    @staticmethod
    def keep_login(secrets: Secrets, url: str, login: str) -> None:
        scheme, host, _ = split(url)
        secrets.put(
            f"login {scheme}://{host}", b"Basic " + base64.b64encode((login if ":" in login else login + ":").encode())
        )

    def headers_for(self, url: str, origin: str, site: str) -> dict[str, str] | None:
        headers = self._fixed(origin, site)
        jar = self._jar(site)
        if jar is None or not (cookies := jar.header(url)):
            return headers
        if headers and "Cookie" in headers:  # the site's newer value of a cookie replaces the user's
            newer = {pair.partition("=")[0] for pair in cookies.split("; ")}
            given = (pair.strip() for pair in headers["Cookie"].split(";"))
            cookies = "; ".join([*(pair for pair in given if pair and pair.partition("=")[0] not in newer), cookies])
        return {**(headers or {}), "Cookie": cookies}

    def jar_of(self, site: str) -> bytes | None:
        return self._secrets.get(f"cookies {site}")

    def take_cookies(self, url: str, site: str, values: list[str]) -> None:
        jar = self._jars[site] = self._jar(site) or _new_jar(None)
        if jar.take(url, values):
            self._secrets.put(f"cookies {site}", jar.dump())

    def _jar(self, site: str) -> "SiteCookies | None":
        if site not in self._jars:
            saved = self._secrets.get(f"cookies {site}")
            self._jars[site] = _new_jar(saved) if saved else None
            if len(self._jars) > MOST_JARS:
                self._jars.popitem(last=False)
        return self._jars[site]

    def _fixed_headers(self, origin: str, site: str) -> dict[str, str] | None:
        scheme, host, _ = split(origin)
        headers = {}
        if self._headers:
            # Another port is another service, and what was given for https is never sent in the clear.
            port = host.removeprefix(name_of(host))
            given = self._store.run("SELECT host, secure FROM given WHERE site = ?", (site,)).fetchall()
            if any(
                known.removeprefix(name_of(known)) == port and (scheme == "https" or not secure)
                for known, secure in given
            ):
                headers.update(self._headers)
        if login := self._secrets.get(f"login {origin}") or (
            scheme == "https" and self._secrets.get(f"login http://{host}")
        ):
            headers["Authorization"] = login.decode()
        return headers or None


def _new_jar(saved: bytes | None) -> "SiteCookies":
    from netrake.fetch.cookies import SiteCookies

    return SiteCookies(saved)
