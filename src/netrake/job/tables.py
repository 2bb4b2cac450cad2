"""The tables of a job, as streams of rows. Each row comes with a cursor, from which a later call can go on."""

import json
import sqlite3
from collections.abc import Callable, Collection, Iterator
from contextlib import closing
from functools import lru_cache
from typing import Any, NamedTuple

import msgspec

from netrake.job import flat
from netrake.job.addresses import State, by_key, landing
from netrake.job.changes import MARK, NOT_GONE, rounds
from netrake.job.database import blank, fact
from netrake.job.packing import unpack_links
from netrake.job.records import input_line, page_lines
from netrake.scope.address import normal_form

Rows = Iterator[tuple[int, dict[str, Any]]]
_PAGE_NUMBERS = ("depth", "status", "links")
NOT_YET = "queued: not read yet"


class Table(NamedTuple):
    columns: Callable[[sqlite3.Connection], list[str]]
    rows: Callable[[sqlite3.Connection, list[str], int], Rows]  # (db, columns, the cursor to start after)
    numeric: Callable[[sqlite3.Connection], Collection[str]] = lambda _: ()  # the columns of whole numbers


def _pages(db: sqlite3.Connection, columns: list[str], after: int) -> Rows:
    layout = flat.PageLayout(db, columns)
    return ((seq, layout.row(msgspec.json.decode(line))) for seq, line in page_lines(db, after))


def _own_columns(db: sqlite3.Connection) -> list[str]:
    sources = db.execute("SELECT 1 FROM inputs WHERE cells IS NULL LIMIT 1").fetchone()
    return list(dict.fromkeys([*["input"] * bool(sources), *fact(db, "columns", [])]))


def _renamed(own: list[str]) -> Callable[[str], str]:
    """The user's columns keep their names, so ours give way."""
    taken = {name.lower() for name in own}

    @lru_cache(maxsize=1000)
    def rename(name: str) -> str:
        return rename(f"page.{name}") if name.lower() in taken else name

    return rename


def _input_columns(db: sqlite3.Connection) -> list[str]:
    own, page = _own_columns(db), flat.PageLayout(db).columns
    first = ["title", "description", "keywords", "error"]  # what the user came for sits beside their own columns
    if flat.usual_table(db) == "files":
        first = ["path", "bytes", "error"]
    return [*own, *map(_renamed(own), dict.fromkeys([*first, *page]))]


def _inputs(db: sqlite3.Connection, columns: list[str], after: int) -> Rows:
    rename, layout = _renamed(_own_columns(db)), flat.PageLayout(db, [name.removeprefix("page.") for name in columns])
    for number, text, cells, *outcome in db.execute(
        "SELECT id, text, cells, address, error FROM inputs WHERE id > ?", (after,)
    ):
        line = input_line(db, text, *outcome)
        record = msgspec.json.decode(line) if line else None
        if record is None:
            page = {"error": NOT_YET}
        elif "file" in record:
            page = {name: record.get(name) for name in ("url", "landed", "root", "change")} | record["file"]
        elif record["ok"]:
            page = layout.row(record)
        else:
            page = {"url": record["url"], "error": "{code}: {message}".format(**record["error"])}
        yield (
            number,
            (json.loads(cells) if cells else {"input": text}) | {rename(name): value for name, value in page.items()},
        )


def _links(db: sqlite3.Connection, columns: list[str], after: int) -> Rows:
    ignore_case = fact(db, "walk", {}).get("ignore_case", False)

    @lru_cache(maxsize=100_000)
    def fate(url: str) -> dict[str, Any]:
        address = by_key(db, normal_form(url, ignore_case))
        if address is None:
            return {"status": "unchecked", "final_status": "unchecked"}
        end = landing(db, address)
        error = end.reason if end.state == State.FAILED else None
        is_local = not address.site and address.state in (State.READ, State.FILED)
        status = address.status or ("failed" if error else 200 if is_local else "unchecked")
        landed = end.url if end is not address else None
        return {"status": status, "landed": landed, "final_status": end.status or status, "error": error}

    sql = (
        "SELECT seq, url, packed FROM pages CROSS JOIN links USING (address) CROSS JOIN addresses ON id = address "
        f"WHERE seq > ? AND {NOT_GONE} ORDER BY seq"
    )
    for seq, page, packed in db.execute(sql, (after,)):
        links = unpack_links(packed)
        for url, text, rel in zip(links.urls, links.texts, links.rels, strict=True):
            yield seq, {"page": page, "url": url, "text": text, "rel": rel, **fate(url)}


def _query(columns: str, sql: str) -> Table:
    names = columns.split()

    def rows(db: sqlite3.Connection, _: list[str], after: int) -> Rows:
        return ((cursor, dict(zip(names, row, strict=True))) for cursor, *row in db.execute(sql, (after,)))

    return Table(lambda _: names, rows, lambda _: ("status", "retries", "rank"))


_PAGE = "coalesce((SELECT url FROM addresses WHERE id = a.parent), (SELECT page FROM inputs WHERE address = a.id))"
_ROOT = "coalesce(nullif(a.root, ''), a.url)"

_ENGINES = "(SELECT group_concat(value, ', ') FROM json_each(engines))"
_RESULT = "(SELECT {} FROM results WHERE url = a.root)"
_FILES = {
    "url": "coalesce((SELECT url FROM addresses WHERE id = a.asked), a.url)", "root": _ROOT,
    "page": f"coalesce(page, {_PAGE})",
    **{name: name for name in ("path", "kind", "bytes", "width", "height", "sha256", "name", "type")},
    "landed": "CASE WHEN a.asked THEN a.url END",
    "change": MARK,
    "keyword": _RESULT.format("keyword"), "engines": _RESULT.format(_ENGINES), "rank": _RESULT.format("rank"),
    "title": "title", "markdown": "markdown", "note": "note",
}  # fmt: skip
_OF_DOCUMENTS = ("title", "markdown", "note")
FINAL = -1  # as a cursor: all rows, in their final order


def _file_columns(db: sqlite3.Connection) -> list[str]:
    reading = fact(db, "reading", {})
    unused = _OF_DOCUMENTS * (not reading.get("markdown")) + flat.SEARCHED * (not reading.get("search"))
    return [name for name in _FILES if name not in unused and (name != "change" or rounds(db))]


def roots_by_mode(db: sqlite3.Connection) -> dict[str, int]:
    """The modes that a download has taken its roots in."""
    return dict(db.execute("SELECT substr(name, 6), value FROM tallies WHERE name BETWEEN 'mode ' AND 'mode~'"))


def files_have_places(db: sqlite3.Connection) -> bool:
    """Whether files belong in the order of their gallery or thread, and not in that of their arrival."""
    return not roots_by_mode(db).keys() <= {"site", "page"}


def _files(db: sqlite3.Connection, columns: list[str], after: int) -> Rows:
    order = "min(a.id) OVER (PARTITION BY a.root), place, a.id" if after == FINAL and files_have_places(db) else "seq"
    sql = f"""SELECT {", ".join(map(_FILES.__getitem__, columns))}, seq
        FROM files CROSS JOIN addresses AS a ON a.id = address WHERE seq > ? ORDER BY {order}"""
    return ((row[-1], dict(zip(columns, row, strict=False))) for row in db.execute(sql, (after,)))


TABLES = {
    "pages": Table(lambda db: flat.PageLayout(db).columns, _pages, lambda _: _PAGE_NUMBERS),
    "files": Table(_file_columns, _files, lambda _: ("bytes", "width", "height", "rank")),
    "records": Table(flat.record_columns, flat.record_rows),
    "inputs": Table(_input_columns, _inputs, lambda db: list(map(_renamed(_own_columns(db)), _PAGE_NUMBERS))),
    "links": Table(lambda _: ["page", "url", "text", "rel", "status", "landed", "final_status", "error"], _links),
    "results": _query(
        "url keyword rank engines title snippet",
        f"SELECT seq, url, keyword, rank, {_ENGINES}, title, snippet FROM results WHERE seq > ?",
    ),
    "changes": _query(
        "date kind url key change field old new",
        """SELECT seq, strftime('%Y-%m-%dT%H:%M:%SZ', time, 'unixepoch'), kind, url, key, change, field, old, new
        FROM changes WHERE seq > ?""",
    ),
    "redirects": _query(
        "url status to page root",
        f"""SELECT id, url, status, detail, {_PAGE}, {_ROOT} FROM addresses AS a
        WHERE id > ? AND state = {State.MOVED:d} AND key NOT LIKE 'bare:%' AND reason IS NULL""",
    ),
    "skipped": _query(
        "url page reason detail root",
        f"SELECT id, url, {_PAGE}, reason, detail, {_ROOT} FROM addresses AS a WHERE id > ? "
        f"AND state = {State.SKIPPED:d}",
    ),
    "failed": _query(
        "url page code message status landed retries root",
        f"""SELECT seq, coalesce((SELECT url FROM addresses WHERE id = a.asked), a.url), {_PAGE}, reason, detail,
        status, a.url, retries, {_ROOT} FROM failures CROSS JOIN addresses AS a ON a.id = address
        WHERE seq > ? ORDER BY seq""",
    ),
}


def usual_columns(job: sqlite3.Connection, table: str) -> list[str]:
    """Those that the job's settings tell, with no look at its rows."""
    with closing(blank()) as empty:
        empty.executemany("INSERT INTO facts VALUES (?, ?)", job.execute("SELECT * FROM facts"))
        return TABLES[table].columns(empty)


def spread_tags(row: dict[str, Any]) -> dict[str, Any]:
    """A row of the usual columns, with a cell for each of its further meta tags."""
    if isinstance(tags := row.get(flat.OTHER_META), dict):
        del row[flat.OTHER_META]
        for name, content in tags.items():
            row[f"meta.{name}"] = content
    return row
