"""Cookies between netrake's jars and Chromium's."""

import asyncio
from collections.abc import Iterable, Mapping
from email.utils import formatdate
from typing import Any

import msgspec
from playwright.async_api import CDPSession

from netrake.fetch.cookies import SiteCookies
from netrake.scope.address import site_of

Cookie = Mapping[str, Any]  # as the DevTools protocol has it
Changes = dict[str, list[str]]  # Set-Cookie values, by the address that `SiteCookies.take` should be given

_Dump = list[tuple[str, str, str, str | None, bool, int | None]]


def for_chromium(dump: bytes | None) -> list[Cookie]:
    cookies: list[Cookie] = []
    for domain, path, name, value, secure, expires in msgspec.json.decode(dump or b"[]", type=_Dump):
        cookie = {"domain": domain, "path": path, "secure": secure, "expires": expires or -1}
        cookie |= {"name": "", "value": name} if value is None else {"name": name, "value": value}
        cookies.append(cookie)
    return cookies


def changes(before: Iterable[Cookie], after: Iterable[Cookie], site: str) -> Changes:
    """What became of one site's cookies."""
    old, new = ({_key(cookie): cookie for cookie in jar if _site(cookie) == site} for jar in (before, after))
    gone = [{**cookie, "expires": 1} for key, cookie in old.items() if key not in new]
    changed = [cookie for key, cookie in new.items() if key not in old or _header(old[key]) != _header(cookie)]
    found: Changes = {}
    for cookie in gone + changed:
        found.setdefault(_address(cookie), []).append(_header(cookie))
    return found


def by_site(cookies: Iterable[Cookie]) -> dict[str, SiteCookies]:
    jars: dict[str, SiteCookies] = {}
    for cookie in cookies:
        jars.setdefault(_site(cookie), SiteCookies()).take(_address(cookie), [_header(cookie)])
    return jars


def _key(cookie: Cookie) -> tuple[str, str, str]:
    return cookie["domain"], cookie["path"], cookie["name"]


def _site(cookie: Cookie) -> str:
    return site_of(cookie["domain"].lstrip("."))


def _address(cookie: Cookie) -> str:
    return f"https://{cookie['domain'].lstrip('.')}/"


def _header(cookie: Cookie) -> str:
    parts = [f"{cookie['name']}={cookie['value']}" if cookie["name"] else cookie["value"], f"Path={cookie['path']}"]
    if cookie["domain"].startswith("."):
        parts.append(f"Domain={cookie['domain']}")
    if cookie["secure"]:
        parts.append("Secure")
    if cookie["expires"] > 0:
        parts.append(f"Expires={formatdate(cookie['expires'], usegmt=True)}")
    return "; ".join(parts)


def with_given(header: str, given: Iterable[str]) -> str:
    """A Cookie header, with those of the user's `name=value` pairs that it has no newer value for."""
    pairs = [pair for pair in header.split("; ") if pair]
    names = {pair.partition("=")[0] for pair in pairs}
    return "; ".join([*(pair for pair in given if pair.partition("=")[0] not in names), *pairs])


async def fill(session: CDPSession, cookies: list[Cookie]) -> None:
    """One by one, because Chromium refuses a whole batch for one cookie that it does not like."""
    await asyncio.gather(*(session.send("Network.setCookie", dict(each)) for each in cookies), return_exceptions=True)


async def held(session: CDPSession) -> list[Cookie]:
    return list((await session.send("Network.getAllCookies"))["cookies"])
