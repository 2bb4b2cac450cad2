"""The page record as Python sees it."""

from collections.abc import Iterable
from typing import Any, Literal

import msgspec
from msgspec import Struct

from netrake.read.values import Record, Value
from netrake.reasons import Problem


class Fetch(Struct):
    via: str
    status: int | None
    seconds: float


class Found(Struct):
    keyword: str
    engines: list[str]
    rank: int


class Page(Struct):
    """One page record. A page that could not be read has only `url` and `error`."""

    ok: bool
    url: str | None
    landed: str | None = None
    root: str | None = None
    depth: int = 0
    fetch: Fetch | None = None
    canonical: str | None = None
    meta: dict[str, str] = {}
    h1: str = ""
    summary: dict[str, Value] = {}
    visible: dict[str, Value] = {}
    sources: list[str] = []
    types: list[str] = []
    links: int = 0
    records: list[Record] | None = None  # this and the next two are None unless asked for
    fields: dict[str, Any] | None = None
    markdown: str | None = None
    search: Found | None = None  # for a page whose root is a search result
    change: str | None = None  # in an update: new, changed, same or gone
    retries: int = 0
    error: Problem | None = None

    @property
    def title(self) -> str:
        """The title element, as tagged."""
        return self.meta.get("title", "")

    def to_dict(self) -> dict[str, Any]:
        """The record as JSON lines hold it."""
        record: dict[str, Any] = msgspec.to_builtins(self)
        for key in ("records", "fields", "markdown", "search", "change", "error"):
            if record[key] is None:
                del record[key]
        if not self.retries:
            del record["retries"]
        return record if self.ok else {key: record[key] for key in ("ok", "url", "error", "retries") if key in record}


class Pages(list[Page]):
    """A list of pages. `stopped` is "time_budget" if `max_time` passed first, and those unread by then are missing."""

    def __init__(self, pages: Iterable[Page], stopped: Literal["done", "time_budget"]) -> None:
        super().__init__(pages)
        self.stopped = stopped


decode_page = msgspec.json.Decoder(Page).decode
