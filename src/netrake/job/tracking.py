"""Matching records across an update by their key, wherever in the site they have moved."""

import sqlite3
from collections.abc import Generator, Iterator
from typing import Any, NamedTuple

import msgspec

from netrake.errors import UsageError
from netrake.job import changes
from netrake.job.changes import CHANGED, GONE, NEW, NOT_GONE, SAME, UNCHECKED
from netrake.job.database import fact, set_fact
from netrake.read.differences import differences, fields_of, fingerprint
from netrake.scope.address import WEB, normal_form

_KEYS = ("sku", "gtin", "link", "url", "@id", "id")
_NAMES = ("title", "name")
_OF_ROWS = ("induced", "fields")
_MOST_COMPARED = 20  # records that share a key
_IS = "type = ? AND key = ? AND digest = ?"


class Tracked(NamedTuple):
    seq: int  # of its page
    url: str
    type: str
    fields: dict[str, Any]
    key: str
    is_checked: bool = True  # whether its page answered in the last update

    @property
    def identity(self) -> tuple[str, str, str]:
        return self.type, self.key, fingerprint(self.fields)


def current(db: sqlite3.Connection, after: int = 0, keyed: bool = True) -> Iterator[Tracked]:
    """The records of all pages that are not gone."""
    chosen = fact(db, "key")
    sql = f"""SELECT seq, url, json_extract(record, '$.records'), id IN (SELECT address FROM marks)
        FROM pages CROSS JOIN addresses ON id = address WHERE seq > ? AND {NOT_GONE} ORDER BY seq"""
    for seq, url, records, is_checked in db.execute(sql, (after,)):
        for record in msgspec.json.decode(records or "[]"):
            fields = fields_of(record)
            key = _key(url, record, fields, chosen) if keyed else ""
            yield Tracked(seq, url, record["type"], fields, key, bool(is_checked))


def gone(db: sqlite3.Connection) -> Iterator[Tracked]:
    for url, kind, fields, key in db.execute("SELECT url, type, fields, key FROM tracked WHERE change = ?", (GONE,)):
        yield Tracked(0, url, kind, msgspec.json.decode(fields), key)


def change_of(db: sqlite3.Connection, record: Tracked) -> str | None:
    row = db.execute(f"SELECT change FROM tracked WHERE {_IS}", record.identity).fetchone()
    return row[0] if row and record.is_checked and row[0] not in (GONE, UNCHECKED) else None


def remember(db: sqlite3.Connection, key: str | None, strict: bool = True) -> None:
    """Before an update, as its pages take the place of the old ones. If `strict`, some record must have the key."""
    set_fact(db, "key", key)
    db.execute("DELETE FROM tracked WHERE change IS NOT ?", (GONE,))
    names: dict[str, None] = {}
    for record in current(db) if fact(db, "reading", {}).get("records") else ():
        _keep(db, record, None)
        if key not in names:
            names |= dict.fromkeys(record.fields)
    if strict and key and names and key not in names:
        raise UsageError(f"No record has the field '{key}'. Give --key one of {', '.join(list(names)[:30])}.")


def compare(db: sqlite3.Connection) -> Generator[None, None, None]:
    """After an update, a record at a time. Equal records pair off first, as several may share a key."""
    if not fact(db, "reading", {}).get("records"):
        return
    # Failed pages may have been read since.
    db.execute("UPDATE tracked SET change = NULL WHERE change IN (?, ?)", (SAME, UNCHECKED))
    for record in current(db):
        sql = f"UPDATE tracked SET change = ? WHERE {_IS} AND coalesce(change, '{UNCHECKED}') = '{UNCHECKED}'"
        db.execute(sql, (SAME if record.is_checked else UNCHECKED, *record.identity))
        yield
    for record in current(db):
        if record.is_checked and not change_of(db, record):
            _match(db, record)
        yield
    for url, key in db.execute("SELECT url, key FROM tracked WHERE change IS NULL"):
        changes.log(db, "record", url, GONE, key=key)
        yield
    db.execute("UPDATE tracked SET change = ? WHERE change IS NULL", (GONE,))


def _match(db: sqlite3.Connection, record: Tracked) -> None:
    """Of several with its key, it follows the most similar, and one of its own page before any other."""
    sql = f"SELECT digest, fields FROM tracked WHERE type = ? AND key = ? AND change IS NULL %s LIMIT {_MOST_COMPARED}"
    alike = db.execute(sql % "AND url = ?", (record.type, record.key, record.url)).fetchall()
    alike = alike or db.execute(sql % "", (record.type, record.key)).fetchall()
    old = min(alike, key=lambda row: len(differences(msgspec.json.decode(row[1]), record.fields)), default=None)
    if old:
        db.execute(f"DELETE FROM tracked WHERE {_IS}", (record.type, record.key, old[0]))
    else:
        db.execute("DELETE FROM tracked WHERE type = ? AND key = ? AND change = ?", (record.type, record.key, GONE))
    found = differences(msgspec.json.decode(old[1]), record.fields) if old else ()
    changes.log(db, "record", record.url, CHANGED if old else NEW, found, record.key)
    _keep(db, record, CHANGED if old else NEW)


def _keep(db: sqlite3.Connection, record: Tracked, change: str | None) -> None:
    row = *record.identity, change, record.url, msgspec.json.encode(record.fields).decode()
    db.execute("INSERT OR REPLACE INTO tracked VALUES (?, ?, ?, ?, ?, ?)", row)


def _key(url: str, record: dict[str, Any], fields: dict[str, Any], chosen: str | None) -> str:
    """With no key of its own, a declared item belongs to its page, and a row is known by its name or its content."""
    named = (fields.get(name) for name in (chosen, *_KEYS) if name)
    key = next(filter(None, named), None)
    if key is None and any(field["source"] in _OF_ROWS for field in record["fields"].values()):
        links = (value for name, value in fields.items() if name.endswith(("link", "url")))
        key = next(filter(None, [*links, *map(fields.get, _NAMES)]), None) or fingerprint(fields)
    text = str(key or url)
    return normal_form(text) if text.startswith(WEB) else text
