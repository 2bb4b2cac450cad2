"""A table read in parts. Finding all its columns would read every row for each part, so each row brings its own."""

import re
import sqlite3
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

from netrake.errors import UsageError
from netrake.job.export import columns_of
from netrake.job.tables import TABLES, spread_tags, usual_columns


def rows_after(
    db: sqlite3.Connection, cursor: str | None, table: str, chosen: list[str]
) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each row's filled cells, or the `chosen` among them, and its cursor."""
    if not (found := re.fullmatch(r"([0-9]{1,15})\.([0-9]{1,15})", cursor or "1.0")):
        raise UsageError("That cursor is not one that this job gave. Leave it out to start at the first row.")
    first, taken = map(int, found.groups())
    usual = usual_columns(db, table)
    if not cursor and not set(chosen) <= set(usual):
        columns_of(db, table, chosen)  # it refuses a name that no row has
    # One page gives many rows of records or links, and they share its place.
    for place, rows in groupby(TABLES[table].rows(db, usual, max(first - 1, 0)), itemgetter(0)):
        for number, (_, row) in enumerate(rows, 1):
            if place != first or number > taken:
                cells = spread_tags(row)
                names = chosen or dict.fromkeys([*usual, *cells])
                yield f"{place}.{number}", {name: cells[name] for name in names if cells.get(name) not in (None, "")}
