"""A page record as one row of a spreadsheet."""

import sqlite3
from typing import Any

TAGS = ("title", "description", "keywords", "robots")
COLUMNS = ("url", "landed", "root", "depth", "status", "canonical", "h1", *TAGS, "links")
MOST_META_COLUMNS = 200  # many sites together use thousands of names; the rarer ones share a column
OTHER_META = "other_meta"


def page_columns(db: sqlite3.Connection) -> list[str]:
    sql = "SELECT key FROM pages, json_each(record, '$.meta') GROUP BY key ORDER BY count(*) DESC, key"
    names = [name for (name,) in db.execute(sql) if name not in TAGS]
    meta = [f"meta.{name}" for name in sorted(names[:MOST_META_COLUMNS])]
    return [*COLUMNS, *meta, *[OTHER_META] * (len(names) > MOST_META_COLUMNS)]


def flatten(record: dict[str, Any], columns: frozenset[str]) -> dict[str, Any]:
    row = {name: record[name] for name in ("url", "landed", "root", "depth", "canonical", "h1", "links")}
    row["status"] = record["fetch"]["status"]
    for name, content in record["meta"].items():
        if name in TAGS:
            row[name] = content
        elif (column := f"meta.{name}") in columns:
            row[column] = content
        else:
            row.setdefault(OTHER_META, {})[name] = content
    return row
