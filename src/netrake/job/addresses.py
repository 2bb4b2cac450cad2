"""An address's row, and the reading of rows. Its life:

         ┌─> READ, FILED, LISTED or MOVED
QUEUED ──┼─> FAILED ───(--retry-failed)──> QUEUED
   ^     ├─> PARKED ───(the next run)────> QUEUED
   │     └─> SKIPPED
   └───────── SKIPPED (a shorter way, another root or wider flags)
"""

import sqlite3
from collections.abc import Iterator
from enum import IntEnum
from typing import Any

from msgspec import Struct

from netrake.job.packing import unpack_ways
from netrake.scope.ways import Way

BARE = "bare:"  # starts the key of a bare name, which stands for whichever of its spellings connects
TWIN = "twin"  # the reason of an index page that stands for its folder, or the other way round
CALL = "call:"  # starts the key of a recipe's request
IS_CALL = f"key BETWEEN '{CALL}' AND '{CALL}~'"  # as SQL that can use the index
SPENT = "spent:"  # starts the key of an address that held a cursor or a signature, and was replaced by another


class State(IntEnum):
    QUEUED = 0
    READ = 1
    SKIPPED = 2
    FAILED = 3
    MOVED = 4  # a redirect
    LISTED = 5  # a sitemap, feed, stylesheet or recipe's step that was read, or an address that a recipe took over
    PARKED = 6  # queued, but not for this run
    FILED = 7  # a file that was taken or listed


class Address(Struct, gc=False):
    id: int
    key: str
    url: str
    site: str
    state: int
    root: str
    depth: int
    parent: int | None = None  # the page that links here
    asked: int | None = None  # the address whose redirects led here
    redirects: int = 0
    reason: str | None = None
    detail: str | None = None  # more on the reason; for a redirect, where it leads
    status: int | None = None
    target: int | None = None
    network: int = 0  # the guard's classes that its answer may have come from
    place: int = 0  # that of its best way
    validators: str | None = None  # with which an update asks whether its answer still holds
    ways: list[Way] = []


def address_from(row: tuple[Any, ...]) -> Address:
    values: list[Any] = [*row[:-1], unpack_ways(row[-1])]
    return Address(*values)


def by_id(db: sqlite3.Connection, number: int) -> Address:
    return address_from(db.execute("SELECT * FROM addresses WHERE id = ?", (number,)).fetchone())


def by_key(db: sqlite3.Connection, key: str) -> Address | None:
    row = db.execute("SELECT * FROM addresses WHERE key = ?", (key,)).fetchone()
    return address_from(row) if row else None


def hops(db: sqlite3.Connection, address: Address) -> Iterator[Address]:
    """An address and each one that its redirects lead to."""
    seen = {address.id}
    yield address
    while address.target and address.target not in seen:
        seen.add(address.target)
        address = by_id(db, address.target)
        yield address


def landing(db: sqlite3.Connection, address: Address) -> Address:
    return list(hops(db, address))[-1] if address.target else address
