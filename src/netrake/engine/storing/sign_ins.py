"""Telling a lost sign-in from a page that the user may not see."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator

from netrake.engine.shared.frontier import Entry, Frontier
from netrake.engine.visits.messages import Outcome
from netrake.fetch.heads import may_lead_to_sign_in
from netrake.job.addresses import BARE, Address, State
from netrake.job.changes import NOT_GONE
from netrake.job.database import fact, set_fact
from netrake.job.store import Store, Tallies
from netrake.read.document import Document, TooManyTags
from netrake.read.signs import is_sign_in_form
from netrake.scope.address import origin_of

IN_A_ROW = 3
MOST_TESTED = 20  # of a site's last pages
WAY_OUT = "Sign in again: resume with --sign-in, --cookies FILE or --header"

_MOVED_TO = f"SELECT id FROM addresses INDEXED BY moved WHERE state = {State.MOVED} AND target = ?"
_FORMS = f"SELECT id FROM addresses WHERE state = {State.SKIPPED} AND reason = 'sign_in_form'"
_REFUSED = """SELECT id FROM failures CROSS JOIN addresses ON id = address
    WHERE (reason = 'sign_in_required'
    OR reason = 'http_error' AND status = 403 AND site IN (SELECT site FROM given))"""
_UNFOLLOWED = f"SELECT id FROM addresses WHERE state IN ({State.QUEUED}, {State.PARKED}) AND asked IS NOT NULL"
_LAST_READ = """SELECT id FROM pages CROSS JOIN addresses ON id = address
    WHERE site = ? AND json_extract(record, '$.fetch.via') = 'http' ORDER BY seq DESC LIMIT 1"""
_LAST_PAGES = f"""SELECT id, state, 'doubted ' || id || ' ' || seq FROM pages CROSS JOIN addresses ON id = address
    WHERE site = ? AND state != {State.SKIPPED} AND {NOT_GONE} ORDER BY seq DESC LIMIT {MOST_TESTED}"""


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
    A 403 mostly means a page that is not for this user, so it never pauses a site without that test.
    """

    def __init__(self, store: Store, frontier: Frontier, need: Callable[[str, str], None]) -> None:
        self._store, self._frontier, self._need, self._tallies = store, frontier, need, Tallies(store)
        self._given: int = fact(store.db, "signed_in", 0)  # how often the user gave one
        self._refused: defaultdict[str, list[int]] = defaultdict(list)  # by site, the addresses since its last page
        self._forbidden = Counter[str]()  # the same for 403
        self._tests = Counter[str]()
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
            self._refused[site].append(address.id)
            if len(self._refused[site]) >= IN_A_ROW or site in self._lost:
                self._judge(site)

    def note_forbidden(self, site: str) -> None:
        if self.is_for(site):
            self._forbidden[site] += 1
            if self._forbidden[site] >= IN_A_ROW or site in self._lost:
                self._judge_forbidden(site)

    def end_row(self, site: str) -> None:
        """The site's refusals so far count no further."""
        self._refused.pop(site, None)
        self._forbidden.pop(site, None)

    def conclude(self) -> bool:
        """With nothing left in the queue, judge the last refusals. False while a test is under way."""
        for site in list(self._refused):
            self._judge(site)
        for site in list(self._forbidden):
            self._judge_forbidden(site)
        return not self._testing

    def _judge(self, site: str) -> None:
        if site in self._testing:
            return
        refused = self._refused[site]
        earlier = [given for number in refused if (given := self._tallies.get(f"locked {number}"))]
        row = self._store.run(_LAST_READ, (site,)).fetchone()
        page = self._store.get(row[0]) if row else None
        if site in self._lost:
            self._lose(site)
        # The test misleads if its page is open to all, as a root often is, so the user is asked once before it.
        elif page and (earlier or site in self._held or (len(refused) < IN_A_ROW and page.depth)):
            self._test(page, self._tested)
        elif not page and earlier and min(earlier) < self._given and self._has_read(site):
            del self._refused[site]  # a drawn page cannot be tested so, and a fresh sign-in did not open these either
        else:
            self._lose(site)

    def _judge_forbidden(self, site: str) -> None:
        """Each test takes another page, as some are open to all."""
        if site in self._testing:
            return
        if site in self._lost:
            self._lose(site)
        elif pages := self._witnesses(site):
            self._test(self._store.get(pages[self._tests[site] % len(pages)]), self._tested_forbidden)
            self._tests[site] += 1
        else:
            del self._forbidden[site]

    def _witnesses(self, site: str) -> list[int]:
        """In an update, pages from before it count too, unless they led to a pause that a fresh sign-in followed."""
        pages = [
            (number, state)
            for number, state, doubted in self._store.run(_LAST_PAGES, (site,)).fetchall()
            if self._tallies.get(doubted) in (None, self._given)
        ]
        # Where all have been refused by now, one alone proves nothing.
        return [number for number, state in pages if state != State.FAILED] or [number for number, _ in pages[1:]]

    def _test(self, page: Address, settle: Callable[[Entry, Outcome], None]) -> None:
        self._testing.add(page.site)
        self._frontier.errand(page.url, settle, origin_of(page.url), page.network).is_shared = False

    def _tested_forbidden(self, entry: Entry, outcome: Outcome) -> None:
        site = entry.line.site
        self._frontier.finish(entry)
        self._testing.remove(site)
        is_sent_away = may_lead_to_sign_in(entry.url, outcome.location or "")
        is_refused = outcome.status in (401, 403) or is_sent_away or (outcome.body and _is_form(outcome.body))
        if self._forbidden.pop(site, None) and is_refused:
            for _, state, doubted in self._store.run(_LAST_PAGES, (site,)).fetchall():
                if state != State.READ:
                    self._tallies.lowest(doubted, self._given)
            self._lose(site)

    def _tested(self, entry: Entry, outcome: Outcome) -> None:
        site = entry.line.site
        self._frontier.finish(entry)
        self._testing.remove(site)
        if outcome.body is not None and not outcome.problem and not _is_form(outcome.body):
            self._held.add(site)
            self._refused.pop(site, None)
        elif site in self._refused:
            self._lose(site)

    def _lose(self, site: str) -> None:
        """Put the site's refused addresses aside for the next run."""
        self._lost.add(site)
        self.end_row(site)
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
