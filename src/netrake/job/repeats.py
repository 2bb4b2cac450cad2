"""A listing that was read in several orders gives each of its records once."""

import sqlite3
from collections import OrderedDict
from typing import Any

import msgspec

from netrake.job.changes import NOT_GONE
from netrake.read.differences import fields_of, fingerprint
from netrake.scope.listings import listing_of, order_of

MOST_LISTINGS = 1000  # the orders of one are linked from one page, so they are read close together

_PARENT = f"""SELECT url, json_extract(record, '$.records') FROM pages CROSS JOIN addresses ON id = address
    WHERE address = (SELECT parent FROM pages CROSS JOIN addresses ON id = address WHERE seq = ?) AND {NOT_GONE}"""

Records = list[dict[str, Any]]


class Repeats:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._shown: OrderedDict[str, set[str]] = OrderedDict()

    def left_out_of(self, records: Records, seq: int, url: str) -> Records:
        """A page's records, less those that another order of it has given."""
        if "?" not in url or not (order := order_of(url)):
            return records
        listing = listing_of(url)
        parent, its_records = self._db.execute(_PARENT, (seq,)).fetchone() or ("", None)
        if listing_of(parent) != listing or order_of(parent) == order:  # the next page of one order repeats nothing
            return records
        shown = self._shown.setdefault(listing, set())
        if len(self._shown) > MOST_LISTINGS:
            self._shown.popitem(last=False)
        shown.update(map(_digest, msgspec.json.decode(its_records or "[]")))
        fresh = [record for record in records if _digest(record) not in shown]
        shown.update(map(_digest, fresh))
        return fresh


def _digest(record: dict[str, Any]) -> str:
    return f"{record['type']} {fingerprint(fields_of(record))}"
