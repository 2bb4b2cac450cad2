"""One navigation: what the page may load, what it is waiting for, and where it tried to go."""

import asyncio
from base64 import b64decode
from collections import defaultdict
from collections.abc import Callable

from netrake.fetch.browser.jar import with_given
from netrake.fetch.browser.relay import Paused, Relay, Reply, request_of
from netrake.fetch.cookies import SiteCookies
from netrake.fetch.exchange import FetchFailed, Request
from netrake.scope.address import WEB, is_route, origin_of, without_credentials

MOST_REQUESTS = 5000
MOST_DATA = 8_000_000  # bytes
PER_ORIGIN = 6  # requests at once, as in browsers
AWAITED = ("Script", "Stylesheet", "XHR", "Fetch", "EventSource")

_PAGES_OWN = ("If-None-Match", "If-Modified-Since", "If-Range", "Range", "Referer")  # not for what the page loads
_FETCHED = (*AWAITED, "Document", "Preflight", "Other")  # a worker's script is "Other"
# A picture that failed would make many pages swap its address for a placeholder's.
_PIXEL = Reply(
    200,
    [("content-type", "image/gif"), ("access-control-allow-origin", "*")],
    b64decode("R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7"),
)


class Load:
    def __init__(
        self, relay: Relay, request: Request, cookies: bytes | None, may_load: Callable[[str], bool], document: Reply
    ) -> None:
        self.url, self.opens, self.cookies, self.may_load = request.url, request.opens, cookies, may_load
        self.location: str | None = None
        self.loaded: dict[str, None] = {}
        self.data: list[bytes] = []  # what its scripts fetched, where that may describe a set of pictures
        self._data_room = MOST_DATA
        self.notes: dict[str, None] = {}
        self.waiting: dict[str, str] = {}  # addresses on their way, by request id
        self.activity = 0  # rises whenever an awaited request starts or ends
        self.news = asyncio.Event()
        self.answered: set[str] = set()  # paths; asking one again is polling, which is not progress
        self._relay, self._origin = relay, origin_of(request.url)
        self._document: Reply | None = document
        self._headers = {name: value for name, value in (request.headers or {}).items() if name not in _PAGES_OWN}
        # The jar's cookies are in the browser, where the page can change them. The rest came with --header.
        in_jar = (SiteCookies(cookies).header(request.url) or "").split("; ") if cookies else []
        pairs = (pair.strip() for pair in self._headers.pop("Cookie", "").split(";"))
        self._given_cookies = [pair for pair in pairs if pair and pair not in in_jar]
        self._endless: set[str] = set()
        self._sheets: set[str] = set()
        self._requests = 0
        self._turns: defaultdict[str, asyncio.Semaphore] = defaultdict(lambda: asyncio.Semaphore(PER_ORIGIN))

    def began(self, name: str, url: str) -> None:
        if url.startswith(WEB) and url.partition("?")[0] not in self._endless:
            self.waiting[name] = url
            self.activity += 1

    def ended(self, name: str) -> None:
        if url := self.waiting.pop(name, None):
            self.answered.add(url.partition("?")[0])
            self.activity += 1
            self.news.set()

    def stop_waiting(self) -> None:
        """For what is on its way, and for any further request to the same paths."""
        for url in self.waiting.values():
            self._endless.add(path := url.partition("?")[0])
            self.notes[f"it was read without waiting for {path[:200]}"] = None
        self.waiting.clear()

    async def answer(self, paused: Paused, in_main_frame: bool) -> Reply | None:
        url, kind = without_credentials(paused["request"]["url"]), paused["resourceType"]
        if kind == "Document" and in_main_frame:
            return self._navigate(url + paused["request"].get("urlFragment", ""), paused["request"]["method"])
        if not url.startswith(WEB) or not self.may_load(url):
            return None
        if kind in ("Image", "Media"):
            if paused["request"]["headers"].get("Referer") not in self._sheets:  # a sheet's pictures are read from it
                self.loaded[url] = None
            return _PIXEL if kind == "Image" else None
        # Nothing in another origin's frame can be read, and the tab's own icon is not part of the page.
        if kind not in _FETCHED or (kind == "Document" and origin_of(url) != self._origin) or _is_icon(paused):
            return None
        if kind == "Stylesheet":
            self._sheets.add(url)
        self._requests += 1
        if self._requests > MOST_REQUESTS:
            self.notes[f"it was allowed no more than {MOST_REQUESTS:,} requests"] = None
            return None
        self.began(paused["requestId"], url)  # the page announces its own requests, but not its workers'
        try:
            async with self._turns[origin_of(url)]:
                _, reply = await self._relay.fetch(self._request(paused), keep=kind in ("Script", "Stylesheet"))
            if kind in ("XHR", "Fetch") and len(reply.body) <= self._data_room and b'"thumb' in reply.body:
                self.data.append(reply.body)
                self._data_room -= len(reply.body)
            return reply
        except FetchFailed as failure:
            self.notes[f"{url.partition('?')[0][:200]} did not load: {failure.problem.message}"] = None
            return None
        finally:
            self.ended(paused["requestId"])

    def _navigate(self, url: str, method: str) -> Reply | None:
        document, self._document = self._document, None
        if document is None and method != "GET":
            self.notes["it tried to submit a form, which was not sent"] = None
        elif document is None and url.startswith(WEB):
            address, _, fragment = url.partition("#")
            self.location = url if is_route(fragment) else address
            self.news.set()
        return document

    def _request(self, paused: Paused) -> Request:
        request = request_of(paused, self.opens)
        if origin_of(request.url) == self._origin:
            headers = request.headers = self._headers | (request.headers or {})
            # The user's headers replace the browser's, but not a token that the page has fetched for itself.
            headers |= {name: value for name, value in self._headers.items() if name != "Authorization"}
            if cookie := with_given(headers.get("Cookie", ""), self._given_cookies):
                headers["Cookie"] = cookie
        return request


def _is_icon(paused: Paused) -> bool:
    accepted: str = paused["request"]["headers"].get("Accept", "")
    return paused["resourceType"] == "Other" and accepted.startswith("image/")
