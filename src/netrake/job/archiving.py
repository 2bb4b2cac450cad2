"""Which of a job's kept answers belong in a WARC."""

import re
import sqlite3
from collections.abc import Iterator

from netrake.fetch.exchange import head_from
from netrake.job.addresses import State, by_id, landing
from netrake.job.changes import NOT_GONE
from netrake.job.packing import unpack_body

Kept = tuple[str, float, bytes, bytes | None]  # address, Unix time, raw head, and the de-chunked body if it was read

_MAY_BE_SECRET = re.compile(r"//[^/?#]*@|[?;][^#]*|#[^=]*=.*")
_KEPT_PAGES = f"FROM bodies CROSS JOIN addresses ON id = address WHERE {NOT_GONE}"


def kept_pages(db: sqlite3.Connection) -> Iterator[Kept]:
    for url, time, head, body in db.execute(f"SELECT url, time, head, body {_KEPT_PAGES} ORDER BY seq"):
        yield url, time, head, unpack_body(body)


def kept_redirects(db: sqlite3.Connection) -> Iterator[Kept]:
    """Those that lead to a kept page. A query that shows only on the way there may be a sign-in's ticket."""
    for number, time, head, body in db.execute("SELECT address, time, head, body FROM redirects"):
        address = by_id(db, number)
        end = landing(db, address)
        if address.state != State.MOVED or not db.execute(f"SELECT 1 {_KEPT_PAGES} AND id = ?", (end.id,)).fetchone():
            continue
        asked = by_id(db, address.asked) if address.asked else address
        location = head_from(head).headers.get("location") or address.detail or ""
        if _private_parts(address.url, location) <= _private_parts(asked.url, end.url):
            yield address.url, time, head, body and unpack_body(body)


def _private_parts(*urls: str) -> set[str]:
    return {part for url in urls for part in _MAY_BE_SECRET.findall(url)}
