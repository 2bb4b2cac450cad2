"""Matching records across an update by their key, wherever in the site they have moved."""

import sqlite3
from collections.abc import Collection, Generator, Iterator
from typing import Any, NamedTuple

import msgspec

from netrake.errors import UsageError
from netrake.job import changes
from netrake.job.addresses import State
from netrake.job.changes import CHANGED, GONE, NEW, NOT_GONE, OUTDATED, SAME, UNCHECKED
from netrake.job.database import fact, set_fact
from netrake.job.packing import unpack_ways
from netrake.job.repeats import Repeats
from netrake.read.differences import differences, fields_of, fingerprint
from netrake.scope.address import WEB, normal_form, site_of, split
from netrake.scope.ways import Role

_KEYS = ("sku", "gtin", "link", "url", "@id", "id")
_NAMES = ("title", "name")
_OF_ROWS = ("induced", "fields")
_MOST_COMPARED = 20  # records that share a key
_MOST_MISSES = 2  # updates in a row, so that a page which always fails does not keep all records from being gone
_SITE_IF_ASKED = f"""SELECT site FROM pages CROSS JOIN addresses ON id = address
    WHERE seq = ? AND state != {State.SKIPPED:d}"""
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
    """The records that are not gone. Those that may have moved to a page which gave no answer come last."""
    for record in _on_pages(db, after, keyed):
        if record.is_checked or not keyed or not _has_moved(db, record):
            yield record
    yield from _stored(db, f"missed NOT NULL AND change = '{UNCHECKED}'", after)


def _has_moved(db: sqlite3.Connection, unchecked: Tracked) -> bool:
    """Whether a page that answered has it now. Keyless rows and declared items may well be equal on several pages."""
    change = _stored_change(db, unchecked)
    is_one_thing = unchecked.type == "row" and unchecked.key != fingerprint(unchecked.fields)
    return change == OUTDATED or (is_one_thing and change in (NEW, CHANGED, SAME))


def _on_pages(db: sqlite3.Connection, after: int = 0, keyed: bool = True) -> Iterator[Tracked]:
    chosen, repeats = fact(db, "key"), Repeats(db, after)
    sql = f"""SELECT seq, url, json_extract(record, '$.records'), id IN (SELECT address FROM marks)
        FROM pages CROSS JOIN addresses ON id = address WHERE seq > ? AND {NOT_GONE} ORDER BY seq"""
    for seq, url, records, is_checked in db.execute(sql, (after,)):
        for record in repeats.left_out_of(msgspec.json.decode(records), seq, url) if records else ():
            fields = fields_of(record)
            key = _key(url, record, fields, chosen) if keyed else ""
            yield Tracked(seq, url, record["type"], fields, key, bool(is_checked))


def gone(db: sqlite3.Connection, after: int) -> Iterator[Tracked]:
    return _stored(db, f"change = '{GONE}'", after)


def _stored(db: sqlite3.Connection, where: str, after: int) -> Iterator[Tracked]:
    """Records that no page holds share the place behind the last page."""
    last = db.execute("SELECT coalesce(max(seq), 0) + 1 FROM pages").fetchone()[0]
    if after < last:
        for url, kind, fields, key in db.execute(f"SELECT url, type, fields, key FROM tracked WHERE {where}"):
            yield Tracked(last, url, kind, msgspec.json.decode(fields), key, False)


def change_of(db: sqlite3.Connection, record: Tracked) -> str | None:
    change = _stored_change(db, record) if record.is_checked else None
    return change if change in (NEW, CHANGED, SAME) else None


def _stored_change(db: sqlite3.Connection, record: Tracked) -> str | None:
    row = db.execute(f"SELECT change FROM tracked WHERE {_IS}", record.identity).fetchone()
    return row[0] if row else None


def remember(db: sqlite3.Connection, key: str | None, strict: bool = True) -> None:
    """Before an update, as its pages take the place of the old ones. If `strict`, some record must have the key."""
    set_fact(db, "key", key)
    db.execute("DELETE FROM tracked WHERE coalesce(change, '') NOT IN (?, ?) AND missed IS NULL", (GONE, OUTDATED))
    names: dict[str, None] = {}
    for record in _on_pages(db) if fact(db, "reading", {}).get("records") else ():
        if record.is_checked or _stored_change(db, record) != OUTDATED:
            _keep(db, record, None)
        if key not in names:
            names |= dict.fromkeys(record.fields)
    if strict and key and (fault := key_fault(key, names)):
        raise UsageError(fault)


def key_fault(key: str, names: Collection[str]) -> str | None:
    """What is wrong with a --key for records that have these fields."""
    if not names or key in names:
        return None
    return f"No record has the field '{key}'. Give --key one of {', '.join(list(names)[:30])}."


def field_names(db: sqlite3.Connection, until: str) -> Collection[str]:
    """Those of the job's records, up to the first record that has this one."""
    names: dict[str, None] = {}
    for record in _on_pages(db, keyed=False):
        names |= dict.fromkeys(record.fields)
        if until in names:
            break
    return names


def compare(db: sqlite3.Connection) -> Generator[None, None, None]:
    """After an update, a record at a time. Equal records pair off first, as several may share a key."""
    if not fact(db, "reading", {}).get("records"):
        return
    # Failed pages may have been read since.
    db.execute("UPDATE tracked SET change = NULL WHERE change IN (?, ?)", (SAME, UNCHECKED))
    pair_off = f"""UPDATE tracked SET change = ?, missed = NULL
        WHERE {_IS} AND coalesce(change, '{UNCHECKED}') = '{UNCHECKED}'"""
    last_seen: dict[str, int] = {}  # the page, by type
    places: set[tuple[str, str | None]] = {(site, None) for site in _with_new_failures(db)}
    for record in _on_pages(db):
        db.execute(pair_off, (SAME if record.is_checked else UNCHECKED, *record.identity))
        if not record.is_checked and (record.type == "row" or last_seen.get(record.type) == record.seq):
            places.update((site, record.type) for (site,) in db.execute(_SITE_IF_ASKED, (record.seq,)))
        last_seen[record.type] = record.seq
        yield
    for record in _on_pages(db):
        if record.is_checked and not change_of(db, record):
            _match(db, record)
        yield
    yield from _settle_missing(db, places)


def _with_new_failures(db: sqlite3.Connection) -> Iterator[str]:
    """The sites where a page that this update came upon failed in a way that may pass."""
    sql = """SELECT site, ways FROM failures CROSS JOIN addresses ON id = address
        WHERE address > ? AND (retryable OR reason IN ('blocked', 'empty'))"""
    for site, ways in db.execute(sql, (fact(db, "known", 0),)):
        if any(way.zone.role <= Role.ROOT for way in unpack_ways(ways)):
            yield site


def _settle_missing(db: sqlite3.Connection, places: set[tuple[str, str | None]]) -> Iterator[None]:
    """A record that was not found is gone, unless it may have moved to a page that gave no answer.

    `places` has the sites of such pages, each with the type of record that it listed, or None for a page never read.
    """
    now = changes.rounds(db)
    sql = "SELECT type, key, digest, url, coalesce(missed, ?) FROM tracked WHERE change IS NULL"
    for kind, key, digest, url, missed in db.execute(sql, (now,)):
        site = site_of(split(url)[1])
        may_hide = (site, kind) in places or (site, None) in places
        is_in_doubt = may_hide and now - missed < _MOST_MISSES and key != normal_form(url)  # not its page's own
        if not is_in_doubt:
            changes.log(db, "record", url, GONE, key=key)
        settled = (UNCHECKED, missed) if is_in_doubt else (GONE, None)
        db.execute(f"UPDATE tracked SET change = ?, missed = ? WHERE {_IS}", (*settled, kind, key, digest))
        yield


def _match(db: sqlite3.Connection, record: Tracked) -> None:
    """Of several with its key, it follows the most similar, and one of its own page before any other."""
    sql = f"SELECT digest, fields, change FROM tracked WHERE type = ? AND key = ? AND %s LIMIT {_MOST_COMPARED}"
    alike = db.execute(sql % "change IS NULL AND url = ?", (record.type, record.key, record.url)).fetchall()
    alike = alike or db.execute(sql % "change IS NULL", (record.type, record.key)).fetchall()
    alike = alike or db.execute(sql % "change = ?", (record.type, record.key, UNCHECKED)).fetchall()
    old = min(alike, key=lambda row: len(differences(msgspec.json.decode(row[1]), record.fields)), default=None)
    if old and old[2]:  # the last reading of its page still has it
        db.execute(f"UPDATE tracked SET change = ? WHERE {_IS}", (OUTDATED, record.type, record.key, old[0]))
    elif old:
        db.execute(f"DELETE FROM tracked WHERE {_IS}", (record.type, record.key, old[0]))
    else:
        db.execute("DELETE FROM tracked WHERE type = ? AND key = ? AND change = ?", (record.type, record.key, GONE))
    found = differences(msgspec.json.decode(old[1]), record.fields) if old else ()
    changes.log(db, "record", record.url, CHANGED if old else NEW, found, record.key)
    _keep(db, record, CHANGED if old else NEW)


def _keep(db: sqlite3.Connection, record: Tracked, change: str | None) -> None:
    row = *record.identity, change, record.url, msgspec.json.encode(record.fields).decode()
    db.execute("INSERT OR REPLACE INTO tracked VALUES (?, ?, ?, ?, ?, ?, NULL)", row)


def _key(url: str, record: dict[str, Any], fields: dict[str, Any], chosen: str | None) -> str:
    """With no key of its own, a declared item belongs to its page, and a row is known by its name or its content."""
    named = (fields.get(name) for name in (chosen, *_KEYS) if name)
    key = next(filter(None, named), None)
    if key is None and any(field["source"] in _OF_ROWS for field in record["fields"].values()):
        links = (value for name, value in fields.items() if name.endswith(("link", "url")))
        key = next(filter(None, [*links, *map(fields.get, _NAMES)]), None) or fingerprint(fields)
    text = str(key or url)
    return normal_form(text) if text.startswith(WEB) else text
