"""Storing a verdict on an address. An address is fetched once, but no refusal is final."""

from msgspec.structs import replace

from netrake.engine.shared.frontier import Frontier
from netrake.job.addresses import Address, State
from netrake.job.store import Store
from netrake.scope.address import WEB, site_of, split
from netrake.scope.reach import Refusal
from netrake.scope.ways import Area, Role, Way, Zone, merged, wanted_as
from netrake.settings import Settings

_NEVER_CHECKED = ("excluded", "nofollow", "trap", "sign_out")
_ANSWERED = (State.READ, State.LISTED, State.MOVED)


class Admission:
    def __init__(self, store: Store, frontier: Frontier, settings: Settings) -> None:
        self._store, self._frontier, self._check_links = store, frontier, settings.check_links
        self._unchecked = (*_NEVER_CHECKED, "external") if settings.external == "ignore" else _NEVER_CHECKED
        self.pending = True  # whether the `pending` table may hold rows

    def offer(
        self,
        url: str,
        key: str,
        known: Address | None,
        verdict: Way | Refusal,
        onward: Way,
        parent: int | None = None,
        asked: int | None = None,
        redirects: int = 0,
    ) -> Address:
        """Record that `onward` leads to an address, which `verdict` admits or refuses. `known` is its row, if any."""
        way, refusal = (verdict, None) if isinstance(verdict, Way) else (None, verdict)
        if refusal and self._check_links and (parent or url.startswith(WEB)) and refusal.reason not in self._unchecked:
            way = replace(onward, zone=Zone(Role.CHECK, Area("page"), 0, 0, onward.zone.opens), steps=0)
        if known is None:
            site = site_of(split(url)[1])
            known = Address(
                0,
                key,
                url,
                site,
                State.QUEUED if way else State.SKIPPED,
                onward.root,
                (way or onward).depth,
                parent,
                asked,
                redirects,
            )
            known.ways, known.place = ([way], way.place) if way else ([], 0)
            known.reason, known.detail = (refusal.reason, refusal.detail or None) if refusal else (None, None)
            self._store.add(known)
            if way:
                self._frontier.added(site)
            return known

        if refusal and known.state == State.SKIPPED and _says_more(refusal, onward, known):
            known.root, known.depth, known.parent, known.asked = onward.root, onward.depth, parent, asked
            self._store.save_ways(known)
            self._store.settle(known, State.SKIPPED, refusal.reason, refusal.detail or None)
        if way is None or (ways := merged(known.ways, way)) is None:
            return known
        checking = way.zone.role is Role.CHECK
        if checking and (known.state != State.SKIPPED or known.status):
            return known

        # An answer that was refused is not asked for again for the same purpose under the same settings.
        answered = known.status and known.ways and wanted_as(known.ways) is wanted_as(ways)
        known.ways = ways
        if ways[0] is way:
            self._store.revised |= known.state in (State.READ, State.FILED)
            known.root, known.depth, known.parent, known.place = way.root, way.depth, parent, way.place
            known.asked, known.redirects = asked if asked != known.id else None, redirects
        found_no_page = known.reason == "file" and known.status and way.zone.role is Role.PAGE
        if known.state == State.SKIPPED and not found_no_page and not answered:
            known.url = url
            self.queue(known)
        elif known.state in _ANSWERED or way.zone.role is Role.ROOT:
            self.reconsider(known)
        self._store.save_ways(known)
        return known

    def queue(self, address: Address) -> None:
        address.status = address.target = None
        self._store.settle(address, State.QUEUED, address.reason, address.detail)
        self._frontier.added(address.site)

    def reconsider(self, address: Address) -> None:
        """Have the links that are stored for an address judged (again), with no request."""
        self._store.run("INSERT OR IGNORE INTO pending VALUES (?)", (address.id,))
        self.pending = True


def _says_more(refusal: Refusal, onward: Way, known: Address) -> bool:
    """Of two refusals, the row keeps the one that tells best how to get the address."""
    if known.reason == "unreached":
        return True
    if known.ways:
        return False
    if refusal.reason == known.reason:
        return onward.depth < known.depth
    return known.reason in ("external", "mode")
