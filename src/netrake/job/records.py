"""Page records from the database. The stored part is spliced in as it is, with no decoding."""

import sqlite3
from collections.abc import Iterator
from typing import Any

import msgspec

from netrake.job.addresses import CALL, Address, State, by_id, landing
from netrake.job.changes import MARK, mark_of
from netrake.reasons import REASONS, Problem

_encode = msgspec.json.Encoder().encode
_SEARCH = """(SELECT json_object('keyword', keyword, 'engines', json(engines), 'rank', rank) FROM results
    WHERE url = a.root)"""


def page_lines(db: sqlite3.Connection, after: int = 0, most: int = -1) -> Iterator[tuple[int, bytes]]:
    """Each page's place in the order of reading, and its record as JSON."""
    is_search, is_update = db.execute("SELECT EXISTS (SELECT 1 FROM results), EXISTS (SELECT 1 FROM marks)").fetchone()
    sql = f"""SELECT seq, coalesce(asked.url, a.url), a.url, a.root, a.depth, retries, CAST(record AS BLOB),
        {_SEARCH if is_search else "NULL"}, {MARK if is_update else "NULL"}
        FROM pages CROSS JOIN addresses AS a ON a.id = address LEFT JOIN addresses AS asked ON asked.id = a.asked
        WHERE seq > ? ORDER BY seq LIMIT ?"""
    for row in db.execute(sql, (after, most)):
        yield row[0], _spliced(*row[1:])


def input_lines(db: sqlite3.Connection, after: int = 0, most: int = -1) -> Iterator[tuple[int, bytes | None]]:
    """`input_line` for each of the user's addresses in order, less repeats and a list's lines that hold none."""
    sql = """SELECT id, text, address, error FROM inputs AS i WHERE id > ?
        AND CASE WHEN address IS NULL THEN cells IS NULL
            ELSE id = (SELECT min(id) FROM inputs WHERE address = i.address) END
        ORDER BY id LIMIT ?"""
    for number, *row in db.execute(sql, (after, most)).fetchall():
        yield number, input_line(db, *row)


def input_line(db: sqlite3.Connection, text: str, number: int | None, error: str | None) -> bytes | None:
    """The record for one of the user's addresses, a failure's too; None while it is queued."""
    if number is None:
        return _failure(text, Problem("bad_address", error or ""), 0)
    address = by_id(db, number)
    end = landing(db, address)
    url = address.detail if address.state == State.MOVED and address.status is None and address.detail else address.url
    if end.state in (State.QUEUED, State.PARKED):
        return None
    if end.state == State.READ:
        sql = "SELECT retries, CAST(record AS BLOB) FROM pages WHERE address = ?"
        stored = db.execute(sql, (end.id,)).fetchone()
        return _spliced(
            url, end.url, address.root or url, address.depth, stored[0], stored[1], None, mark_of(db, end.id)
        )
    if end.state == State.FILED or (end.state == State.LISTED and end.key.startswith(CALL)):
        path, size = db.execute("SELECT path, bytes FROM files WHERE address = ?", (end.id,)).fetchone() or (None, None)
        file = _encode({"file": {"path": path, "bytes": size}})
        return _spliced(url, end.url, address.root or url, address.depth, 0, file, None, mark_of(db, end.id))
    retryable, retries = db.execute(
        "SELECT retryable, retries FROM failures WHERE address = ?", (end.id,)
    ).fetchone() or (0, 0)
    return _failure(url, problem_of(end, bool(retryable)), retries)


def problem_of(address: Address, retryable: bool = False) -> Problem:
    """Why an address gave no page."""
    code = address.reason or ("file" if address.state == State.LISTED else "too_many_redirects")
    if address.state == State.FAILED or code.startswith("refused_"):
        return Problem(code, address.detail or "", retryable)
    detail = address.detail or (address.status and f"it answered {address.status}")
    return Problem(code, REASONS[code].meaning + (f" ({detail})" if detail else ""))


def _spliced(
    url: str,
    landed: str,
    root: str,
    depth: int,
    retries: int,
    record: bytes,
    search: str | None = None,
    change: str | None = None,
) -> bytes:
    start: dict[str, Any] = {"ok": True, "url": url, "landed": landed, "root": root, "depth": depth}
    if retries:
        start["retries"] = retries
    if change:
        start["change"] = change
    if search:
        start["search"] = msgspec.Raw(search)
    return b"%b,%b" % (_encode(start)[:-1], record[1:])


def _failure(url: str, problem: Problem, retries: int) -> bytes:
    return _encode({"ok": False, "url": url, "error": problem, **({"retries": retries} if retries else {})})
