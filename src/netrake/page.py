"""The page record as Python sees it."""

from typing import Any

import msgspec
from msgspec import Struct

from netrake.reasons import Problem


class Fetch(Struct):
    via: str
    status: int | None
    seconds: float


class Page(Struct):
    """One page record. A page that could not be read has only `url` and `error`."""

    ok: bool
    url: str
    landed: str | None = None
    root: str | None = None
    depth: int = 0
    fetch: Fetch | None = None
    canonical: str | None = None
    meta: dict[str, str] = {}
    h1: str = ""
    links: int = 0
    retries: int = 0
    error: Problem | None = None

    @property
    def title(self) -> str:
        """The title element, as tagged."""
        return self.meta.get("title", "")

    def to_dict(self) -> dict[str, Any]:
        """The record as JSON lines hold it."""
        record: dict[str, Any] = msgspec.to_builtins(self)
        wanted = record if self.ok else ("ok", "url", "error", "retries")
        return {key: record[key] for key in wanted if record[key] or key not in ("retries", "error")}


decode_page = msgspec.json.Decoder(Page).decode
