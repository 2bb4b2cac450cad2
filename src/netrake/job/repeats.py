"""A listing that was read in several orders gives each of its records once."""

import sqlite3
from collections import OrderedDict
from typing import Any

import msgspec

from netrake.job.changes import NOT_GONE
from netrake.read.differences import fields_of, fingerprint
from netrake.scope.listings import listing_of, order_of

MOST_LISTINGS = 1000  # the orders of one are linked from one page, so they are read close together
NEAR = 2000  # pages; how far back a reading that starts in mid-table looks for a listing's other orders

_PARENT = f"""SELECT url, json_extract(record, '$.records') FROM pages CROSS JOIN addresses ON id = address
    WHERE address = (SELECT parent FROM pages CROSS JOIN addresses ON id = address WHERE seq = ?) AND {NOT_GONE}"""
_SKIPPED_OVER = f"""SELECT seq, url FROM pages CROSS JOIN addresses ON id = address
    WHERE seq BETWEEN ? AND ? AND instr(url, '?') AND instr(url, ?) = 1 AND {NOT_GONE} ORDER BY seq"""
_RECORDS = "SELECT json_extract(record, '$.records') FROM pages WHERE seq = ?"

Records = list[dict[str, Any]]


class Repeats:
    """Takes the pages in their order of reading, from the one that follows `after`."""

    def __init__(self, db: sqlite3.Connection, after: int) -> None:
        self._db, self._after = db, after
        self._shown: OrderedDict[str, set[str]] = OrderedDict()

    def left_out_of(self, records: Records, seq: int, url: str) -> Records:
        """A page's records, less those that another order of it has given."""
        if "?" not in url or not (order := order_of(url)):
            return records
        listing = listing_of(url)
        parent, its_records = self._db.execute(_PARENT, (seq,)).fetchone() or ("", None)
        if listing_of(parent) != listing or order_of(parent) == order:  # the next page of one order repeats nothing
            return records
        if listing not in self._shown:
            self._begin(listing, seq)
        shown = self._shown[listing]
        shown.update(map(_digest, msgspec.json.decode(its_records or "[]")))
        fresh = [record for record in records if _digest(record) not in shown]
        shown.update(map(_digest, fresh))
        return fresh

    def _begin(self, listing: str, seq: int) -> None:
        """What earlier parts of the table gave counts too."""
        self._shown[listing] = set()
        if len(self._shown) > MOST_LISTINGS:
            self._shown.popitem(last=False)
        path = listing.partition("?")[0]
        for earlier, url in self._db.execute(_SKIPPED_OVER, (seq - NEAR, self._after, path)).fetchall():
            if order_of(url) and listing_of(url) == listing:
                (records,) = self._db.execute(_RECORDS, (earlier,)).fetchone()
                self.left_out_of(msgspec.json.decode(records or "[]"), earlier, url)


def _digest(record: dict[str, Any]) -> str:
    return f"{record['type']} {fingerprint(fields_of(record))}"
