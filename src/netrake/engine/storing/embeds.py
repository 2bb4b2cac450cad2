"""What pages embed is asked for its status, and is never followed as a page."""

import time

from netrake.engine.shared.core import Core
from netrake.job.addresses import Address
from netrake.job.packing import kept_document, pack_links
from netrake.read.embedded import EMBEDDED_REL, with_embedded
from netrake.read.links import Links
from netrake.scope.address import site_of, split
from netrake.scope.reach import Refusal
from netrake.scope.ways import Way


class Embeds:
    def __init__(self, core: Core) -> None:
        self._store, self._admission, self._reach = core.store, core.admission, core.reach
        self._settings, self._began = core.settings, time.time()

    def check(self, page: Address, ways: list[Way], links: Links) -> None:
        if not ways:
            return
        urls = _urls(links, embedded=True) or _urls(self._from_kept(page, links), embedded=True)
        by_key = {self._reach.key(url): url for url in urls}
        for way in ways:
            onward, known = Way(way.zone, way.root, way.depth + 1), self._store.find_all(by_key)
            for key, url in by_key.items():
                self._admission.offer(url, key, known.get(key), self._refusal(page, url), onward, page.id)

    def _refusal(self, page: Address, url: str) -> Refusal:
        if refusal := self._reach.excluded(url):
            return refusal
        if self._settings.external == "ignore" and site_of(split(url)[1]) != page.site:
            return Refusal("external")
        return Refusal("sign_out" if self._reach.ends_sign_in(url) else "checked")

    def _from_kept(self, page: Address, links: Links) -> Links:
        """An earlier run may have read the page without --check-links. This run's visits have looked already."""
        sql = "SELECT head, body FROM bodies WHERE address = ? AND time <= ?"
        if kept := self._store.run(sql, (page.id, self._began)).fetchone():
            # It was within the limit when it came.
            links = with_embedded(links, kept_document(page.url.partition("#")[0], kept[0], kept[1], 1 << 40))
            self._store.run("UPDATE links SET packed = ? WHERE address = ?", (pack_links(links), page.id))
        return links


def linked_urls(links: Links) -> list[str]:
    return _urls(links, embedded=False)


def _urls(links: Links, embedded: bool) -> list[str]:
    return [url for url, rel in zip(links.urls, links.rels, strict=True) if rel.startswith(EMBEDDED_REL) == embedded]
