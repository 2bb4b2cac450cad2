"""Recipe steps in the database: a call is its address's key, and `steps` holds each answer with what it gave."""

import sqlite3

import msgspec

from netrake.job.addresses import CALL, Address
from netrake.job.store import Store
from netrake.recipes.calls import Call, StepResult


def key_of(call: Call, redirects: int) -> str:
    """With the count of redirects, as a site may send a call back to itself once it has set a cookie."""
    return CALL + msgspec.json.encode((call, redirects), order="sorted").decode()


def call_of(key: str) -> Call:
    return msgspec.json.decode(key.removeprefix(CALL), type=tuple[Call, int])[0]


def store_step(store: Store, address: Address, result: StepResult, head: bytes | None, body: bytes | None) -> None:
    row = address.id, msgspec.json.encode(result).decode(), head, body
    store.run("INSERT OR REPLACE INTO steps VALUES (NULL, ?, ?, ?, ?)", row)


def result_of(db: sqlite3.Connection, address: int) -> StepResult:
    (stored,) = db.execute("SELECT result FROM steps WHERE address = ?", (address,)).fetchone()
    return msgspec.json.decode(stored, type=StepResult)
