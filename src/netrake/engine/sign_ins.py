"""Telling a lost sign-in from a page that the user may not see."""

import sqlite3
from collections import defaultdict

from netrake.job.addresses import Address, State
from netrake.job.database import fact, set_fact
from netrake.job.store import Store, Tallies

IN_A_ROW = 3
WAY_OUT = "Sign in again: resume with --sign-in, --cookies FILE or --header"


def count_sign_in(db: sqlite3.Connection) -> None:
    set_fact(db, "signed_in", fact(db, "signed_in", 0) + 1)


class SignIns:
    """A site that asks for a sign-in several times in a row, or for all that was left of it, has lost ours."""

    def __init__(self, store: Store) -> None:
        self._store, self._tallies = store, Tallies(store)
        self._given: int = fact(store.db, "signed_in", 0)  # how often the user gave one
        self.asking: defaultdict[str, list[int]] = defaultdict(list)  # by site, the addresses since its last page

    def asked(self, address: Address) -> bool:
        """Note a failed address, and tell whether the sign-in is now known to be lost."""
        if not self._given or not self._store.run("SELECT 1 FROM given WHERE site = ?", (address.site,)).fetchone():
            return False
        if self._tallies.lowest(f"locked {address.id}", self._given) != self._given:
            return False  # a fresh sign-in did not open it either
        self.asking[address.site].append(address.id)
        return len(self.asking[address.site]) >= IN_A_ROW

    def lost(self, site: str) -> str:
        """Put the site's refused addresses aside for the next run, and give the message for the user."""
        for address in map(self._store.get, self.asking.pop(site)):
            if address.state == State.FAILED:
                self._store.settle(address, State.PARKED)
        return f"{site} does not take the sign-in any more. {WAY_OUT}"
