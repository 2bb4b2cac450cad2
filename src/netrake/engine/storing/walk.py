"""From an answered address to the addresses that it leads to, along each way that reached it."""

from collections.abc import Iterator
from math import inf

from msgspec.structs import replace

from netrake.engine.shared.core import Core
from netrake.engine.storing.embeds import Embeds, linked_urls
from netrake.engine.storing.steps import Steps
from netrake.fetch.exchange import ANY_NETWORK
from netrake.job.addresses import BARE, Address, State
from netrake.job.packing import unpack_links
from netrake.job.store import Tallies
from netrake.read.links import resolve
from netrake.scope import listings, traps
from netrake.scope.address import origin_of, site_of, split
from netrake.scope.reach import Refusal
from netrake.scope.views import other_view
from netrake.scope.ways import Area, Role, Way, Zone

SLICE = 2000  # links judged in one go; more would make Ctrl-C wait
MOST_REMEMBERED = 300_000
USUAL_SITEMAP = "/sitemap.xml"


class Walk:
    def __init__(self, core: Core, steps: Steps | None) -> None:
        self._store, self._admission, self._reach = core.store, core.admission, core.reach
        self._settings, self._tallies, self._sitemaps_of = core.settings, Tallies(core.store), core.gate.sitemaps_of
        self.steps, self._embeds = steps, Embeds(core) if core.settings.check_links else None
        # The fewest steps at which each link was judged in each zone. Nearly every link stops at this look-up.
        self._judged: dict[Zone, dict[str, int]] = {}
        self._remembered = 0

    def after_reading(self, page: Address, urls: list[str], nofollow: bool, trap: str | None, outline: int) -> None:
        if len(urls) > SLICE or self._embeds:  # stored links tell which are embedded
            self._admission.reconsider(page)
        else:
            self._from_page(page, urls, nofollow, trap, outline)

    def _from_page(self, page: Address, urls: list[str], nofollow: bool, trap: str | None, outline: int) -> None:
        for way in page.ways:
            if way.zone.role is Role.ROOT:
                way = self._landed(way, page)
            if way.zone.role is Role.PAGE:
                self._follow(page, way, urls, nofollow, trap, outline)

    def _follow(self, page: Address, way: Way, urls: list[str], nofollow: bool, trap: str | None, outline: int) -> None:
        if (judged := self._judged.get(way.zone)) is None:
            judged = self._judged[way.zone] = {}
        steps, seen = way.steps + 1, judged.get
        if fresh := [url for url in urls if seen(url, inf) > steps]:
            held = self._held_back(page, urls, fresh, nofollow, trap, outline)
            self._judge(page, Way(way.zone, way.root, way.depth + 1, steps), fresh, held)
            judged.update((url, steps) for url in fresh if url not in held)
            self._remembered += len(fresh)
        if self._remembered > MOST_REMEMBERED or len(self._judged) > MOST_REMEMBERED // 10:
            self._judged.clear()
            self._remembered = 0

    def _landed(self, way: Way, root: Address) -> Way:
        return self._reach.landed(_opened(way, root), root.url)

    def _redirected(self, way: Way, url: str, key: str) -> Way | Refusal:
        return self._reach.redirect(way, url, key)

    def _listed(self, onward: Way, url: str, key: str) -> Way | Refusal:
        """The verdict on an address in a sitemap."""
        return self._reach.follow(onward, url, key, may_hop=False)

    def from_redirect(self, address: Address, url: str) -> int | None:
        """Offer the address that a redirect leads to, and give its id."""
        key, target = self._reach.key(url), None
        bare = address.key.startswith(BARE)
        for way in address.ways:
            # A bare name is not a hop: the spelling that connected is the root itself.
            way = replace(way, root=way.root or url) if bare else _opened(way, address)
            verdict = self._redirected(way, url, key)
            if way.zone.role is Role.CHECK and verdict is way:
                verdict = Refusal(address.reason or "external")
            asked, redirects = (None, 0) if bare else (address.asked or address.id, address.redirects + 1)
            target = self._admission.offer(
                url, key, self._store.find(key), verdict, way, address.parent, asked, redirects
            ).id
        return target

    def to_sitemaps(self, root: Address) -> None:
        """Offer the sitemaps of a root's host: those that robots.txt names, or else the usual one."""
        origin = origin_of(root.url)
        for way in root.ways:
            if way.zone.role is Role.ROOT and (named := self._sitemaps_of(origin)) is not None:
                urls = [url for written in named or [USUAL_SITEMAP] if (url := resolve(origin, written))]
                self._offer_sitemaps(root, self._landed(way, root), urls)

    def is_guess(self, url: str) -> bool:
        """Whether a sitemap was only looked for, so that its absence is no failure."""
        origin = origin_of(url)
        named = (resolve(origin, written) for written in self._sitemaps_of(origin) or [])
        return url == origin + USUAL_SITEMAP and url not in named

    def pending(self) -> Iterator[None]:
        """Judge the stored links of each pending address, a slice at a time. A row goes only when it is done."""
        while row := self._store.run("SELECT address FROM pending LIMIT 1").fetchone():
            address = self._store.get(row[0])
            yield from self._from_store(address)
            if self._store.get(address.id).ways == address.ways:
                self._store.run("DELETE FROM pending WHERE address = ?", row)
            yield

    def _from_store(self, address: Address) -> Iterator[None]:
        if self.steps and address.state == State.LISTED and self.steps.walks(address):
            return
        if address.state == State.MOVED and address.detail:
            self.from_redirect(address, address.detail)
            return
        if self._settings.sitemap and address.state not in (State.LISTED, State.QUEUED):
            self.to_sitemaps(address)
        yield from self._from_links(address)

    def _from_links(self, address: Address) -> Iterator[None]:
        row = self._store.run(
            "SELECT packed, nofollow, trap, outline FROM links WHERE address = ?", (address.id,)
        ).fetchone()
        if row is None:
            return
        links = unpack_links(row[0])
        if address.state == State.READ:
            if self._embeds:
                ways = [_opened(way, address) for way in address.ways if way.zone.role <= Role.ROOT]
                self._embeds.check(address, ways, links)
            links.urls = linked_urls(links)
        for start in range(0, len(links.urls), SLICE):
            urls = links.urls[start : start + SLICE]
            if address.state == State.READ:
                self._from_page(address, urls, *row[1:])
            else:
                self._from_sitemap(address, urls, links.rels[start : start + SLICE])
            yield

    def _from_sitemap(self, sitemap: Address, urls: list[str], rels: list[str]) -> None:
        """A sitemap's pages cost no step, so `--sitemap --depth 0` reads just them."""
        for way in sitemap.ways:
            if way.zone.role is Role.ROOT:  # the user named the sitemap, whose own folder says nothing
                kind = "domain" if way.zone.area.kind == "domain" else "host"
                way = _opened(way, sitemap)
                way = self._reach.landed(replace(way, zone=replace(way.zone, area=Area(kind))), sitemap.url)
            elif way.zone.role is not Role.SITEMAP:
                continue
            self._offer_sitemaps(sitemap, way, [url for url, rel in zip(urls, rels, strict=True) if rel])
            pages = [url for url, rel in zip(urls, rels, strict=True) if not rel]
            self._judge(sitemap, replace(way, zone=replace(way.zone, role=Role.PAGE)), pages, {}, listed=True)

    def _offer_sitemaps(self, parent: Address, way: Way, urls: list[str]) -> None:
        way = replace(way, zone=replace(way.zone, role=Role.SITEMAP))
        for url in urls:
            key = self._reach.key(url)
            self._admission.offer(url, key, self._store.find(key), self._reach.excluded(url) or way, way, parent.id)

    def _judge(
        self, page: Address, onward: Way, urls: list[str], held: dict[str, Refusal], listed: bool = False
    ) -> None:
        reach, offer = self._reach, self._admission.offer
        by_key: dict[str, str] = {}
        for url in urls:
            by_key.setdefault(reach.key(url), url)
        known = self._store.find_all(by_key)
        homes: dict[str, Way] = {}
        for key, url in by_key.items():
            verdict = self._listed(onward, url, key) if listed else reach.follow(onward, url, key)
            # A greater depth would not take a held link, so the summary must not promise that.
            if url in held and (isinstance(verdict, Way) or verdict.reason == "depth" or self._settings.check_links):
                verdict = held[url]
            elif isinstance(verdict, Way) and verdict.zone is not onward.zone and not listed:
                if onward.zone.hops and self._is_given(key):
                    verdict = Refusal("scope")  # a root's own host is no outside site, whoever links back to it
                elif self._settings.base_url_only and split(key)[2] != "/":
                    homes[origin_of(url) + "/"], verdict = verdict, Refusal("base_url_only")
            offer(url, key, known.get(key), verdict, onward, page.id)
        for url, way in homes.items():
            key = reach.key(url)
            offer(url, key, self._store.find(key), reach.excluded(url) or way, onward, page.id)

    def _held_back(
        self, page: Address, urls: list[str], fresh: list[str], nofollow: bool, trap: str | None, outline: int
    ) -> dict[str, Refusal]:
        """The fresh links that this page may not hand on, though another page might."""
        if nofollow and not self._settings.ignore_robots:
            return dict.fromkeys(fresh, Refusal("nofollow"))
        if self._settings.ignore_traps:
            return {}
        if trap or (page.depth >= traps.MOST_MIRRORS - 1 and self._mirrors(page, outline) and (trap := traps.COPIES)):
            return {url: Refusal("trap", trap) for url in fresh if traps.leads_deeper(trap, page.url, url)}
        views = {url: other_view(page.url, page.id, url, self._tallies) for url in fresh if "?" in url}
        listing, mixed = page.url.partition("?")[0] + "?", {}
        if views:
            views |= listings.needless_orders(page.url, urls, self._tallies)
        if any(url.startswith(listing) for url in views):
            keys = {url: self._reach.key(url) for url in urls if url.startswith(listing)}
            mixes = listings.filter_mixes(page.key, set(keys.values()), self._tallies)
            mixed = {url: Refusal("trap", listings.FILTERS) for url, key in keys.items() if key in mixes}
        also = self._reach.also
        return {url: Refusal("trap", view) for url, view in views.items() if view and not also.match(url)} | mixed

    def _mirrors(self, page: Address, outline: int) -> bool:
        """Whether the pages before this one were the same again, as when a server answers every path alike."""
        sql = "SELECT outline, parent FROM links JOIN addresses ON id = address WHERE address = ?"
        parent = page.parent
        for _ in range(traps.MOST_MIRRORS - 1):
            before, parent = self._store.run(sql, (parent,)).fetchone() or (None, None)
            if before != outline:
                return False
        return True

    def _is_given(self, key: str) -> bool:
        host = split(key)[1].removeprefix("www.")
        return bool(
            self._store.run("SELECT 1 FROM given WHERE site = ? AND host = ?", (site_of(host), host)).fetchone()
        )


def _opened(way: Way, root: Address) -> Way:
    """A root that the user gave opens the class of address that it answered from, and no other."""
    if way.zone.role in (Role.ROOT, Role.CHECK) and way.zone.opens == ANY_NETWORK:
        return replace(way, zone=replace(way.zone, opens=root.network))
    return way
