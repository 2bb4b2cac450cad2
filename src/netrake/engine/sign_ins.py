"""Telling a lost sign-in from a page that the user may not see."""

import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterator

from netrake.engine.frontier import Entry, Frontier
from netrake.engine.messages import Outcome
from netrake.job.addresses import BARE, Address, State
from netrake.job.database import fact, set_fact
from netrake.job.store import Store, Tallies
from netrake.read.document import Document, TooManyTags
from netrake.read.signs import is_sign_in_form
from netrake.scope.address import origin_of

IN_A_ROW = 3
WAY_OUT = "Sign in again: resume with --sign-in, --cookies FILE or --header"

_MOVED_TO = f"SELECT id FROM addresses INDEXED BY moved WHERE state = {State.MOVED} AND target = ?"
_FORMS = f"SELECT id FROM addresses WHERE state = {State.SKIPPED} AND reason = 'sign_in_form'"
_REFUSED = "SELECT id FROM failures CROSS JOIN addresses ON id = address WHERE reason = 'sign_in_required'"
_UNFOLLOWED = f"SELECT id FROM addresses WHERE state IN ({State.QUEUED}, {State.PARKED}) AND asked IS NOT NULL"
_LAST_READ = """SELECT id FROM pages CROSS JOIN addresses ON id = address
    WHERE site = ? AND json_extract(record, '$.fetch.via') = 'http' ORDER BY seq DESC LIMIT 1"""


def count_sign_in(db: sqlite3.Connection) -> None:
    set_fact(db, "signed_in", fact(db, "signed_in", 0) + 1)


def ask_again(store: Store, is_fresh: bool) -> bool:
    """Before a run, undo what the lack of a sign-in did. Tells whether a failed address is to be tried again."""
    again, ends = [], _found(store, _FORMS)
    if is_fresh:
        again = _found(store, _REFUSED)
        for end in _found(store, _UNFOLLOWED):  # it may be a form that the old sign-in was sent to
            hops = list(_leading_to(store, end))
            ends += [end, *(hop for hop in hops if hop.asked)] if hops else []
            again += [hop for hop in hops if not hop.asked]
    for end in ends:  # with no way and no status, a redirect may lead there afresh
        end.ways, end.status, end.target = [], None, None
        store.save_ways(end)
        store.settle(end, State.SKIPPED, "sign_in_form" if end.reason == "sign_in_form" else "unreached")
    for address in again:
        address.target = None
        store.settle(address, State.PARKED)
    return bool(again)


def _found(store: Store, sql: str, *values: object) -> list[Address]:
    return [store.get(number) for (number,) in store.run(sql, values).fetchall()]


def _leading_to(store: Store, end: Address) -> Iterator[Address]:
    """Every address whose redirects lead to this one."""
    ends, seen = [end.id], {end.id}
    while ends:
        for (number,) in store.run(_MOVED_TO, (ends.pop(),)).fetchall():
            if number not in seen and not (hop := store.get(number)).key.startswith(BARE):
                seen.add(number)
                ends.append(number)
                yield hop


class SignIns:
    """A site that refuses several addresses in a row, or all that was left of it, may have lost our sign-in.

    Where there is doubt, the page that it gave last is asked for again. If that still comes, the sign-in holds.
    """

    def __init__(self, store: Store, frontier: Frontier, need: Callable[[str, str], None]) -> None:
        self._store, self._frontier, self._need, self._tallies = store, frontier, need, Tallies(store)
        self._given: int = fact(store.db, "signed_in", 0)  # how often the user gave one
        self.refused: defaultdict[str, list[int]] = defaultdict(list)  # by site, the addresses since its last page
        self._testing: set[str] = set()
        self._held: set[str] = set()  # sites that passed the test in this run
        self._lost: set[str] = set()

    def is_for(self, site: str) -> bool:
        return bool(self._given and self._store.run("SELECT 1 FROM given WHERE site = ?", (site,)).fetchone())

    def sent_to(self, address: Address) -> list[Address]:
        """The addresses that were asked for with a sign-in, and whose redirects lead to this one."""
        hops = _leading_to(self._store, address) if self._given else ()
        return [hop for hop in hops if not hop.asked and self.is_for(hop.site)]

    def note_refusal(self, address: Address) -> None:
        if self.is_for(site := address.site):
            self.refused[site].append(address.id)
            if len(self.refused[site]) >= IN_A_ROW or site in self._lost:
                self._judge(site)

    def conclude(self) -> bool:
        """With nothing left in the queue, judge the last refusals. False while a test is under way."""
        for site in list(self.refused):
            self._judge(site)
        return not self._testing

    def _judge(self, site: str) -> None:
        if site in self._testing:
            return
        refused = self.refused[site]
        earlier = [given for number in refused if (given := self._tallies.get(f"locked {number}"))]
        row = self._store.run(_LAST_READ, (site,)).fetchone()
        page = self._store.get(row[0]) if row else None
        if site in self._lost:
            self._lose(site)
        # The test misleads if its page is open to all, as a root often is, so the user is asked once before it.
        elif page and (earlier or site in self._held or (len(refused) < IN_A_ROW and page.depth)):
            self._testing.add(site)
            self._frontier.errand(page.url, self._tested, origin_of(page.url), page.network).is_shared = False
        elif not page and earlier and min(earlier) < self._given and self._has_read(site):
            del self.refused[site]  # a drawn page cannot be tested so, and a fresh sign-in did not open these either
        else:
            self._lose(site)

    def _tested(self, entry: Entry, outcome: Outcome) -> None:
        site = entry.line.site
        self._frontier.finish(entry)
        self._testing.remove(site)
        if outcome.body is not None and not outcome.problem and not _is_form(outcome.body):
            self._held.add(site)
            self.refused.pop(site, None)
        elif site in self.refused:
            self._lose(site)

    def _lose(self, site: str) -> None:
        """Put the site's refused addresses aside for the next run."""
        self._lost.add(site)
        del self.refused[site]
        for address in _found(self._store, _REFUSED + " AND site = ?", site):  # a late page may have broken the row
            self._tallies.lowest(f"locked {address.id}", self._given)
            self._store.settle(address, State.PARKED)
        self._need(site, f"{site} does not take the sign-in{' any more' * self._has_read(site)}. {WAY_OUT}")

    def _has_read(self, site: str) -> bool:
        sql = "SELECT 1 FROM pages CROSS JOIN addresses ON id = address WHERE site = ? ORDER BY seq DESC LIMIT 1"
        return bool(self._store.run(sql, (site,)).fetchone())


def _is_form(body: bytes) -> bool:
    try:
        return is_sign_in_form(Document(body))
    except TooManyTags:
        return False
