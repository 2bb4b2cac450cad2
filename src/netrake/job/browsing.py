"""A screenful of a job's table, sorted and filtered. It works while the job runs, and is quick on large ones."""

import json
import re
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct

from netrake.errors import UsageError
from netrake.job.database import fact, reading
from netrake.job.export import Exported, table_named
from netrake.job.folder import Folder
from netrake.job.tables import TABLES, usual_columns
from netrake.job.view import Copy, exact_copy, first_cursor, viewing
from netrake.job.writers import write_table

MOST_IN_GRID = 40
_ROUTINE = ("landed", "root", "canonical", "sha256", "guessed")
_COMPARISON = re.compile(r"([<>]=?) *(-?\d+(?:\.\d+)?)")


class Query(Struct, frozen=True):
    table: str
    sort: str = ""  # a column; without one, the job's own order
    descending: bool = False
    text: Annotated[str, Meta(max_length=1000)] = ""  # in a `column`, also =TEXT, <N, <=N, >N and >=N
    column: str = ""  # where to look; without one, anywhere in the row
    offset: Annotated[int, Meta(ge=0, le=10**15)] = 0
    limit: Annotated[int, Meta(ge=1, le=1000)] = 100


class Screenful(Struct):
    columns: list[str] = []  # those that have a value in some row
    shown: list[str] = []  # of those, the ones to show in a grid, the most telling first
    rows: list[list[Any]] = []  # each begins with its number in the table
    offset: int = 0
    matched: int = 0
    total: int = 0
    preparing: bool = False  # more or newer rows are on their way


def browse(folder: Folder, query: Query) -> Screenful:
    table = table_named(query.table)
    with reading(folder.database) as job:
        usual = ["input", *usual_columns(job, table)]
        own = fact(job, "reading", {}).get("fields", [])
    with viewing(folder, table) as (copy, preparing):
        if copy is None or not copy.rows:
            return Screenful(preparing=preparing)
        columns = [name for name in dict.fromkeys([*usual, *copy.names]) if name in copy.names]
        source, matched = _matching(copy, query)
        offset = min(query.offset, max(matched - 1, 0) // query.limit * query.limit)
        cells = ", ".join(["id", *(f"c{copy.names[name]}" for name in columns)])
        rows = [
            list(copy.db.execute(f"SELECT {cells} FROM cells WHERE id = ?", (number,)).fetchone())
            for number in _numbers(copy, query, source, matched, offset, query.limit)
        ]
        return Screenful(columns, _in_grid(table, columns, own), rows, offset, matched, copy.rows, preparing)


def export_matching(folder: Folder, query: Query, path: Path) -> Exported:
    """All rows that pass the filter, in the query's order. The cells come from the job, as a copy cuts long ones."""
    name = table_named(query.table)
    table = TABLES[name]
    with reading(folder.database) as job:
        job.execute("BEGIN")
        columns = table.columns(job)
        with exact_copy(job, name) as copy:
            source, matched = _matching(copy, query)
            places = {number: place for place, number in enumerate(_numbers(copy, query, source, matched, 0, matched))}
            copy.db.execute("CREATE TABLE picked (place INTEGER PRIMARY KEY, cells TEXT NOT NULL)")
            rows = enumerate((row for _, row in table.rows(job, columns, first_cursor(job, name))), 1)
            copy.db.executemany(
                "INSERT INTO picked VALUES (?, ?)",
                ((places[number], json.dumps([*map(row.get, columns)])) for number, row in rows if number in places),
            )
            picked = (json.loads(cells) for (cells,) in copy.db.execute("SELECT cells FROM picked ORDER BY place"))
            return Exported(path, name, *write_table(path, path.suffix, columns, picked, table.numeric(job), name))


def _in_grid(table: str, columns: list[str], own: list[str]) -> list[str]:
    """An export's order suits a program. On a screen, what the user came for must not be out of sight."""
    fields = [column for name in own for column in (f"fields.{name}", name)]
    first = {"pages": ["url", "change", *fields, "title", "description"], "files": ["name", "change", "kind", "bytes"]}
    last = {"records": ["type", "url"], "inputs": []}.get(table, _ROUTINE)
    places = {name: place - 1000 for place, name in enumerate(first.get(table, ()))} | dict.fromkeys(last, 1)
    return sorted(columns, key=lambda name: places.get(name, 0))[:MOST_IN_GRID]


def _matching(copy: Copy, query: Query) -> tuple[str, int]:
    """The table of the rows that pass the filter, and their count. One pass serves both the count and the order."""
    if not (text := query.text.strip()):
        return "cells", copy.rows
    number = copy.names.get(query.column)
    value: str | float
    if not query.column:
        where, value = "texts WHERE folded GLOB ?", "*" + re.sub(r"[*?\[]", r"[\g<0>]", text.casefold()) + "*"
    elif number is None:
        return "cells", 0
    elif text.startswith("="):
        where, value = f"cells WHERE coalesce(CAST(c{number} AS TEXT), '') = ? COLLATE NOCASE", text[1:].strip()
    elif comparison := _COMPARISON.fullmatch(text):
        amount = _key(number)
        where, value = f"cells WHERE {amount} {comparison[1]} ? AND {amount} < ''", float(comparison[2])
    elif text.isascii():
        where, value = f"cells WHERE c{number} LIKE ? ESCAPE '\\'", "%" + re.sub(r"[%_\\]", r"\\\g<0>", text) + "%"
    else:  # LIKE knows the case of ASCII letters only
        where, value = f"cells WHERE c{number} GLOB ?", "*" + "".join(map(_either_case, text)) + "*"
    copy.db.execute("CREATE TEMP TABLE hits (id INTEGER PRIMARY KEY)")
    try:
        return "hits", copy.db.execute(f"INSERT INTO hits SELECT id FROM {where}", (value,)).rowcount
    except UnicodeError:
        raise UsageError("The filter is not valid text. Type it again.") from None


def _either_case(character: str) -> str:
    cases = {character, *(case for case in (character.lower(), character.upper()) if len(case) == 1)}
    return f"[{''.join(cases)}]" if len(cases) > 1 or character in "*?[" else character


def _key(number: int) -> str:
    """SQLite puts numbers before text."""
    return f"coalesce(n{number}, c{number})"


def _numbers(copy: Copy, query: Query, source: str, matched: int, offset: int, most: int) -> list[int]:
    """Empty cells come last either way. The far half is counted from the end, as sorting costs by the rows passed."""
    count = min(most, matched - offset)
    from_end = offset > matched / 2
    backward = query.descending != from_end
    way = "DESC" if backward else "ASC"
    if number := copy.names.get(query.sort):
        source += " CROSS JOIN cells USING (id)" * (source != "cells")
        empty_last = "" if query.descending else f"{_key(number)} IS NULL {way}, "  # to SQLite, null is the least
        order = f"{empty_last}{_key(number)} COLLATE NOCASE {way}, id {way}"
    else:
        order = f"id {way}"
    skipped = matched - offset - count if from_end else offset
    found = copy.db.execute(f"SELECT id FROM {source} ORDER BY {order} LIMIT ? OFFSET ?", (count, skipped))
    return [number for (number,) in found][:: -1 if from_end else 1]
