"""Recipe steps in the database: a call is its address's key, and `steps` holds each answer with what it gave."""

import sqlite3
from collections.abc import Iterator
from typing import NamedTuple

import msgspec

from netrake.fetch.exchange import Head, head_from
from netrake.job.addresses import CALL, Address
from netrake.job.packing import unpack_body
from netrake.job.store import Store
from netrake.recipes.calls import Call, StepResult

RECIPE_IN_KEY = f"json_extract(substr(key, {len(CALL) + 1}), '$[0].recipe')"  # in SQL


class KeptStep(NamedTuple):
    address: int
    call: Call
    url: str
    head: Head
    body: bytes  # with no content coding


def key_of(call: Call, redirects: int) -> str:
    """With the count of redirects, as a site may send a call back to itself once it has set a cookie."""
    return CALL + msgspec.json.encode((call, redirects), order="sorted").decode()


def call_of(key: str) -> Call:
    return msgspec.json.decode(key.removeprefix(CALL), type=tuple[Call, int])[0]


def store_step(store: Store, address: Address, result: StepResult, head: bytes | None, body: bytes | None) -> None:
    row = address.id, msgspec.json.encode(result).decode(), head, body
    store.run("INSERT OR REPLACE INTO steps VALUES (NULL, ?, ?, ?, ?)", row)


def kept_steps(db: sqlite3.Connection, first: int = 1) -> Iterator[KeptStep]:
    """From the address numbered `first` on. One at a time, so that the caller may write in between."""
    sql = """SELECT id, key, url, head, body FROM steps CROSS JOIN addresses ON id = address
        WHERE address > ? AND head IS NOT NULL ORDER BY address LIMIT 1"""
    number = first - 1
    while row := db.execute(sql, (number,)).fetchone():
        number, key, url, head, body = row
        yield KeptStep(number, call_of(key), url, head_from(head), unpack_body(body))


def revise_step(store: Store, address: int, result: StepResult) -> None:
    store.run("UPDATE steps SET result = ? WHERE address = ?", (msgspec.json.encode(result).decode(), address))


def result_of(db: sqlite3.Connection, address: int) -> StepResult:
    (stored,) = db.execute("SELECT result FROM steps WHERE address = ?", (address,)).fetchone()
    return msgspec.json.decode(stored, type=StepResult)
