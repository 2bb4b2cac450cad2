"""Chromium's requests, made by netrake's own HTTP client, so the guard, names, proxy and certificates are the same."""

import asyncio
from base64 import b64decode, b64encode
from collections import OrderedDict
from collections.abc import Awaitable, Callable
from contextlib import closing, suppress
from typing import Any, NamedTuple

from playwright.async_api import CDPSession, Error

from netrake.fetch.answer import Answer
from netrake.fetch.decoding import decode
from netrake.fetch.exchange import ANY_NETWORK, Connection, FetchFailed, Head, Request
from netrake.fetch.http import HttpFetcher
from netrake.reasons import Problem
from netrake.scope.address import WEB, without_credentials

LARGEST = 50_000_000
_KEPT_BYTES = 50_000_000
_NOT_SENT = ("User-Agent", "Accept-Encoding", "Connection", "Content-Length", "Host")  # the client writes these
# The body is handed over whole and unpacked, and nothing may start a download.
_NOT_PASSED = ("content-encoding", "content-length", "transfer-encoding", "connection", "content-disposition")
_NOT_KEPT = ("no-store", "no-cache", "max-age=0")

Paused = dict[str, Any]  # the DevTools event Fetch.requestPaused


class Reply(NamedTuple):
    status: int
    fields: list[tuple[str, str]]
    body: bytes


class Relay:
    """Scripts and style sheets are kept, as a browser's cache would keep them."""

    def __init__(self, connection: Connection) -> None:
        self.http = HttpFetcher(connection)
        self._kept: OrderedDict[tuple[object, ...], Reply] = OrderedDict()
        self._kept_bytes = 0

    async def fetch(self, request: Request, keep: bool = False) -> tuple[Head | None, Reply]:
        """The head is None for a kept reply. Raises FetchFailed."""
        sent = request.headers or {}
        key = (request.url, request.opens, sent.get("Origin"), sent.get("Authorization"))
        keep = keep and request.method == "GET"
        if keep and key in self._kept:
            self._kept.move_to_end(key)
            return None, self._kept[key]
        with closing(await self.http.open(request)) as answer:
            head, reply = answer.head, await read_reply(answer, LARGEST)
        if keep and _may_keep(head) and key not in self._kept:
            self._kept[key] = reply
            self._kept_bytes += _size(reply)
            while self._kept_bytes > _KEPT_BYTES:
                self._kept_bytes -= _size(self._kept.popitem(last=False)[1])
        return head, reply


class Interception:
    """Hands each request of a DevTools session to `answer`. A request with no reply fails in the page."""

    def __init__(self, answer: Callable[[Paused], Awaitable[Reply | None]]) -> None:
        self._answer = answer
        self._tasks: set[asyncio.Task[None]] = set()

    async def start(self, session: CDPSession) -> None:
        session.on("Fetch.requestPaused", lambda paused: self._paused(session, paused))
        await session.send("Fetch.enable")

    async def drop(self) -> None:
        """Gives up the requests in flight."""
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _paused(self, session: CDPSession, paused: Paused) -> None:
        task = asyncio.create_task(self._serve(session, paused))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _serve(self, session: CDPSession, paused: Paused) -> None:
        name = {"requestId": paused["requestId"]}
        with suppress(Error, FetchFailed):
            if reply := await self._answer(paused):
                given = {
                    "responseCode": reply.status,
                    "responsePhrase": " ",  # without one, Chromium refuses a status that it does not know
                    "responseHeaders": [{"name": key, "value": value} for key, value in reply.fields],
                    "body": b64encode(reply.body).decode(),
                }
                await session.send("Fetch.fulfillRequest", name | given)
                return
        with suppress(Error):  # the page has moved on
            # An aborted navigation leaves the present page in place; any other reason shows an error page.
            await session.send("Fetch.failRequest", name | {"errorReason": "Aborted"})


def request_of(paused: Paused, opens: int) -> Request:
    """Raises FetchFailed."""
    asked = paused["request"]
    if not asked["url"].startswith(WEB):
        raise FetchFailed(Problem("refused_address", "only http: and https: addresses are opened"))
    parts = asked.get("postDataEntries", [])
    if asked.get("hasPostData") and not (parts and all("bytes" in part for part in parts)):
        raise FetchFailed(Problem("connection_failed", "files and streams are not uploaded"))
    body = b"".join(b64decode(part["bytes"]) for part in parts) or None
    headers = {name.title(): value for name, value in asked["headers"].items() if name.title() not in _NOT_SENT}
    return Request(without_credentials(asked["url"]), opens, headers, asked["method"], body=body)


def opened_by(head: Head, opens: int, allow_private: bool) -> int:
    """The guard's classes for what a page loads. A root that the user gave opens its own alone."""
    return head.network if opens == ANY_NETWORK and not allow_private else opens


async def read_reply(answer: Answer, limit: int) -> Reply:
    head = answer.head
    if head.headers.get("content-type", "").startswith("text/event-stream"):
        body = decode(await answer.piece(), head.coding, limit, cut=True)  # it never ends; the page will ask again
    else:
        body = decode(await answer.read(limit), head.coding, limit)
    return Reply(head.status, fields_of(head), body)


def fields_of(head: Head) -> list[tuple[str, str]]:
    fields = [(name, value.replace("\n", ", ")) for name, value in head.headers.items() if name not in _NOT_PASSED]
    return fields + [("set-cookie", value) for value in head.cookies]


def _may_keep(head: Head) -> bool:
    rules = head.headers.get("cache-control", "").lower()
    varies = {name.strip() for name in head.headers.get("vary", "").lower().split(",")}
    plain = head.status == 200 and not head.cookies and varies <= {"", "accept-encoding", "origin"}
    return plain and not any(rule in rules for rule in _NOT_KEPT)


def _size(reply: Reply) -> int:
    return len(reply.body) + sum(len(name) + len(value) + 200 for name, value in reply.fields)
