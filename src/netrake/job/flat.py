"""Page records, and the records in them, as rows of a spreadsheet."""

import sqlite3
from collections import Counter
from collections.abc import Iterator
from typing import Any

import msgspec

from netrake.job import tracking
from netrake.job.changes import GONE, rounds
from netrake.job.database import fact
from netrake.read.fields import Fields, joined_fields
from netrake.read.meta import TAGS
from netrake.settings import Settings

FIXED = ("url", "landed", "root", "depth", "status", "canonical", "h1", *TAGS)
ANSWERS = (
    "title", "author", "published", "modified", "price", "currency", "availability", "brand", "sku", "gtin", "mpn",
    "rating", "type", "image", "language", "site_name", "publisher", "breadcrumb", "description", "url",
)  # fmt: skip
SEARCHED = ("keyword", "engines", "rank")
MOST_NAMED_COLUMNS = 200  # many sites together use thousands of names; the rarer ones share a column
OTHER_META, OTHER_FIELDS = "other_meta", "other_fields"
_RESERVED = frozenset({*FIXED, "guessed", "links", "markdown", "change", "error", OTHER_META})


def fields_of(settings: Settings) -> Fields | None:
    return joined_fields(settings.fields or None, settings.field)


def reading_of(settings: Settings) -> dict[str, Any]:
    """The fact that tells a job's tables which columns its settings ask for, before any page has them."""
    fields = fields_of(settings) or Fields()
    return {
        "table": "files" if settings.download else "records" if settings.induce or fields.rows else "pages",
        "row_fields" if fields.rows else "fields": list(fields.fields),
        "markdown": settings.markdown,
        "search": bool(settings.search),
        "records": settings.records or settings.induce or bool(fields.rows),
    }


def usual_table(db: sqlite3.Connection) -> str:
    """The job's table when none is named."""
    return str(fact(db, "reading", {}).get("table", "pages"))


class _Names(msgspec.Struct):
    """The keys of a stored record that decide the columns. Their values are passed over."""

    meta: dict[str, msgspec.Raw]
    markdown: msgspec.Raw = msgspec.Raw()


class PageLayout:
    """The columns of a job's pages, and a record's row in them."""

    def __init__(self, db: sqlite3.Connection, columns: list[str] | None = None) -> None:
        """Finding the columns reads every record. Given the `columns` to fill, it reads none."""
        meta: Counter[str] = Counter()
        reading = fact(db, "reading", {})
        fields: dict[str, object] = dict.fromkeys(reading.get("fields", ()))
        markdown, decode = reading.get("markdown", False), msgspec.json.Decoder(_Names).decode
        for (record,) in db.execute("SELECT CAST(record AS BLOB) FROM pages") if columns is None else ():
            names = decode(record)
            meta.update(names.meta.keys())
            markdown = markdown or bool(names.markdown)
        # The user's own field keeps its name, unless that is a column that must stay as tagged.
        searched = SEARCHED if reading.get("search") else ()
        self._fields = {name: f"fields.{name}" if name in _RESERVED or name in searched else name for name in fields}
        self._answers = {key: "headline" if key == "title" else key for key in ANSWERS}
        self._answers |= {
            key: f"summary.{key}" for key, name in self._answers.items() if name in _RESERVED or name in fields
        }
        tags = [name for name, _ in meta.most_common() if name not in TAGS]
        self._meta = {name: name for name in TAGS} | {
            name: f"meta.{name}" for name in sorted(tags[:MOST_NAMED_COLUMNS])
        }
        self.columns = [
            *FIXED,
            *["change"] * bool(rounds(db)),
            *searched,
            *self._fields.values(),
            *self._answers.values(),
            "guessed",
            "links",
            *["markdown"] * markdown,
        ]
        self.columns += [*list(self._meta.values())[len(TAGS) :], *[OTHER_META] * (len(tags) > MOST_NAMED_COLUMNS)]
        self._meta |= {name[5:]: name for name in columns or () if name.startswith("meta.") and name[5:] not in TAGS}

    def row(self, record: dict[str, Any]) -> dict[str, Any]:
        take, summary, visible = record.get, record["summary"], record["visible"]
        row = {
            "url": take("url"), "landed": take("landed"), "root": take("root"), "depth": take("depth"),
            "canonical": take("canonical"), "h1": take("h1"), "links": take("links"),
            "status": record["fetch"]["status"], "guessed": "",
        }  # fmt: skip
        for name in ("markdown", "change"):
            if name in record:
                row[name] = record[name]
        if search := take("search"):
            row |= search | {"engines": ", ".join(search["engines"])}
        for key, answer in (visible | summary).items():
            value = answer["value"]
            row[self._answers[key]] = " > ".join(map(str, value)) if isinstance(value, list) else value
        if visible:
            row["guessed"] = ", ".join([self._answers[key] for key in visible if key not in summary])
        if fields := take("fields"):
            row |= {self._fields.get(name, name): value for name, value in fields.items()}
        for name, content in record["meta"].items():
            if name in self._meta:
                row[self._meta[name]] = content
            else:
                row.setdefault(OTHER_META, {})[name] = content
        return row


def records_of(db: sqlite3.Connection, after: int = 0) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each declared, induced or user-defined record as a row, with its page's place in the order of reading."""
    is_updated = bool(rounds(db))
    for record in tracking.current(db, after, is_updated):
        yield record.seq, _record_row(record, tracking.change_of(db, record) if is_updated else None)
    for record in tracking.gone(db, after):
        yield record.seq, _record_row(record, GONE)


def _record_row(record: tracking.Tracked, change: str | None) -> dict[str, Any]:
    fields = {_field_column(name): value for name, value in record.fields.items()}
    return {"url": record.url, "type": record.type, **({"change": change} if change else {}), **fields}


def _field_column(name: str) -> str:
    return f"fields.{name}" if name in ("url", "type", "change", OTHER_FIELDS) else name


def record_columns(db: sqlite3.Connection) -> list[str]:
    """In the order first met, which is the order of the user's fields and of a listing's own columns."""
    own = map(_field_column, fact(db, "reading", {}).get("row_fields", ()))
    always = dict.fromkeys(["url", "type", *["change"] * bool(rounds(db)), *own], 1 << 60)
    names = Counter(always)
    for _, row in records_of(db):
        names.update(row.keys())
    common = {name for name, _ in names.most_common(len(always) + MOST_NAMED_COLUMNS)}
    return [name for name in names if name in common] + [OTHER_FIELDS] * (len(names) > len(common))


def record_rows(db: sqlite3.Connection, columns: list[str], after: int) -> Iterator[tuple[int, dict[str, Any]]]:
    known = frozenset(columns)
    for seq, row in records_of(db, after):
        if OTHER_FIELDS in known:
            row[OTHER_FIELDS] = {name: value for name, value in row.items() if name not in known} or None
        yield seq, row
