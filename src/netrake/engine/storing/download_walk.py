"""The walk of a download: from a page's stored finds to its files and further pages."""

from collections.abc import Iterator
from itertools import islice
from math import inf

from msgspec.structs import replace

from netrake.engine.shared.core import Core
from netrake.engine.storing.download_modes import Modes
from netrake.engine.storing.steps import Steps
from netrake.engine.storing.walk import MOST_REMEMBERED, SLICE, Walk
from netrake.job.addresses import Address
from netrake.job.packing import unpack_finds
from netrake.read.finds.values import Find, Finds, Mark
from netrake.scope.reach import Refusal
from netrake.scope.ways import Role, Way, Zone


class DownloadWalk(Walk):
    def __init__(self, core: Core, steps: Steps | None, modes: Modes) -> None:
        super().__init__(core, steps)
        self._modes, self._note = modes, core.note
        self._offered: dict[tuple[str, Zone | str], tuple[int, int]] = {}  # the best steps and place of each verdict

    def after_reading(self, page: Address, urls: list[str], nofollow: bool, trap: str | None, outline: int) -> None:
        self._admission.reconsider(page)

    def _redirected(self, way: Way, url: str, key: str) -> Way | Refusal:
        return self._modes.redirect(way, url, key)

    def _listed(self, onward: Way, url: str, key: str) -> Way | Refusal:
        if self._modes.kind_of(url):
            return self._modes.file(onward, Find(url, "", 0))
        return super()._listed(onward, url, key)

    def _from_links(self, address: Address) -> Iterator[None]:
        sql = """SELECT finds.packed, nofollow, trap, outline FROM finds LEFT JOIN links USING (address)
            WHERE address = ?"""
        row = self._store.run(sql, (address.id,)).fetchone()
        if row is None:
            yield from super()._from_links(address)
            return
        finds, leads = unpack_finds(row[0]), False
        for way in address.ways:
            if way.zone.role is Role.ROOT:
                way = self._entered(way, address, finds)
            if way.zone.role in (Role.PAGE, Role.STYLE):
                verdicts = self._modes.verdicts(way, finds)
                while batch := list(islice(verdicts, SLICE)):
                    leads |= self._offer(address, way, batch, *row[1:])
                    yield
        if not leads and row[3] is not None and self._tallies.add(f"nothing {address.id}") == 1:
            self._note(f"nothing found on {address.url}: it has no file that is wanted, or it needs a browser")

    def _entered(self, way: Way, root: Address, finds: Finds) -> Way:
        mode = self._modes.mode_of(way, finds)
        if self._tallies.add(f"entered {root.id}") == 1:
            self._tallies.add(f"mode {mode}")
            self._note(f"mode {mode} for {root.url}" + (f", a {finds.forum} thread" if finds.forum else ""))
        way = self._landed(way, root)
        return replace(way, zone=replace(way.zone, mode=mode))

    def _offer(
        self,
        page: Address,
        way: Way,
        batch: list[tuple[Find, Way | Refusal | None]],
        nofollow: bool,
        trap: str | None,
        outline: int,
    ) -> bool:
        """Whether the page gave a file, or led on to the pages of a gallery or thread."""
        links = [find.url for find, verdict in batch if verdict is None]
        pages = [find.url for find, verdict in batch if isinstance(verdict, Way) and verdict.zone.role is Role.PAGE]
        held = self._held_back(page, pages, pages, nofollow, trap, outline) if pages else {}
        closed = nofollow and not self._settings.ignore_robots  # what a page shows is not a link to follow
        fresh: dict[str, tuple[str, Way | Refusal]] = {}
        leads = False
        name: tuple[str, Zone | str]
        for find, verdict in batch:
            if verdict is None:
                continue
            if isinstance(verdict, Way):
                linked = not find.marks & (Mark.EMBEDDED | Mark.STYLESHEET)
                verdict = Refusal("nofollow") if closed and linked else held.get(find.url, verdict)
            if isinstance(verdict, Way):
                leads |= verdict.zone.role is Role.FILE or (
                    verdict.zone is not way.zone and verdict.zone.role is Role.PAGE
                )
                name, rank = (find.url, verdict.zone), (verdict.steps, verdict.place)
            else:
                name, rank = (find.url, verdict.reason), (0, 0)
            if rank < self._offered.get(name, (inf, inf)):
                self._offered[name] = rank
                key = self._reach.key(find.url)
                if key not in fresh or isinstance(fresh[key][1], Refusal):
                    fresh[key] = find.url, verdict
        known = self._store.find_all(fresh)
        for key, (url, verdict) in fresh.items():
            self._admission.offer(url, key, known.get(key), verdict, way, page.id)
        if len(self._offered) > MOST_REMEMBERED // 3:
            self._offered.clear()
        if links:
            self._follow(page, way, links, nofollow, trap, outline)
        return leads
