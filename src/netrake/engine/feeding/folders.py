"""A local folder as a source: its pages for a crawl, and its files for a download."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from netrake.engine.shared.core import Core
from netrake.engine.storing.download_modes import Modes
from netrake.fetch.local import media_type_of, path_of
from netrake.files.facts import Facts
from netrake.files.names import safe_part
from netrake.files.sniff import kind_by_ending
from netrake.job.addresses import Address
from netrake.job.changes import rounds
from netrake.job.store import Taken
from netrake.reasons import Problem
from netrake.scope.address import split
from netrake.scope.kinds import FILE_KINDS, LOCAL_PAGE_ENDINGS
from netrake.scope.reach import Refusal
from netrake.scope.ways import Area, Role, Way, Zone
from netrake.settings import limit
from netrake.sources.folders import Listing, walk_folder


class Folders:
    def __init__(self, core: Core, modes: Modes | None, add_input: Callable[[Address], None]) -> None:
        self._store, self._admission, self._reach, self._modes = core.store, core.admission, core.reach, modes
        self._settings, self._job, self._add_input = core.settings, core.folder.path.resolve(), add_input
        self._kinds: dict[str, tuple[str, str]] = {}  # kind and media type, by ending

    def feed(self, root: str) -> Iterator[None]:
        area = Area("tree", "", split(self._reach.key(root))[2].rstrip("/"))
        zone = Zone(Role.FILE if self._modes else Role.PAGE, area, None)
        for listing in walk_folder(root, limit(self._reach.depth), self._job):
            way = Way(zone, root, listing.level)
            if listing.error is not None:
                refusal = Refusal("depth", f"--depth {listing.level}") if not listing.error else Refusal("unreached")
                address = self._offer(listing.url, self._reach.excluded(listing.url) or refusal, way)
                if address.reason == "unreached":
                    self._store.fail(address, Problem("unreadable", listing.error), 0)
            elif self._modes:
                self._files(listing, way, self._modes)
            else:
                self._pages(listing, way)
            yield

    def _pages(self, listing: Listing, way: Way) -> None:
        for url, entry in zip(listing.urls, listing.entries, strict=True):
            is_page = entry.name.rpartition(".")[2].lower() in LOCAL_PAGE_ENDINGS
            refusal = self._refusal(url) if is_page else self._reach.excluded(url) or Refusal("file")
            address = self._offer(url, refusal or way, way)
            if refusal is None:
                self._add_input(address)

    def _files(self, listing: Listing, way: Way, modes: Modes) -> None:
        """What the listing alone decides is stored in bulk, as a tree may hold millions of files."""
        settings, sieve, store = self._settings, modes.sieve, self._store
        patterned = bool(settings.exclude or settings.only)
        keys = list(map(self._reach.key, listing.urls)) if settings.ignore_case else listing.keys
        known = store.find_all(keys)
        # In an update, each file must be held against its row.
        needs_no_visit = settings.list_only and not sieve.needs_dimensions and not rounds(store.db)
        room = limit(settings.max_files) - store.files if needs_no_visit else 0
        decided: list[tuple[str, str, Taken | Refusal]] = []
        for url, key, entry in zip(listing.urls, keys, listing.entries, strict=True):
            name = safe_part(entry.name)
            kind, media_type = self._kind(name)
            if settings.file_rule:
                kind = sieve.ruled_kind(url) or kind
            size = _size(entry, way.root)
            if isinstance(size, Refusal):
                refusal: Refusal | None = size
            else:
                refusal = self._refusal(url) if patterned else None
                if not refusal and not (kind == "pages" and settings.save_pages):
                    refusal = sieve.refusal(Facts(url, "", name, kind, media_type, size))
                if not refusal and room > 0 and kind and size is not None and key not in known:
                    decided.append((key, url, Taken(name, kind, media_type, size)))
                    room -= 1
                    continue
            if refusal and key not in known:
                decided.append((key, url, refusal))
            else:
                self._admission.offer(url, key, known.get(key), refusal or way, way)
        store.add_decided(way, decided)

    def _kind(self, name: str) -> tuple[str, str]:
        _, dot, ending = name.rpartition(".")
        if (found := self._kinds.get(ending := ending if dot and len(ending) < 9 else "")) is None:
            media_type = media_type_of(f"file:///name.{ending}")
            found = self._kinds[ending] = FILE_KINDS.get(ending.lower()) or kind_by_ending(media_type), media_type
        return found

    def _refusal(self, url: str) -> Refusal | None:
        only = self._reach.only
        return self._reach.excluded(url) or (Refusal("only") if only and not only.match(url) else None)

    def _offer(self, url: str, verdict: Way | Refusal, way: Way) -> Address:
        key = self._reach.key(url)
        return self._admission.offer(url, key, self._store.find(key), verdict, way)


def _size(entry: os.DirEntry[str], root: str) -> int | Refusal | None:
    """None where the visit is left to find out what is wrong."""
    try:
        if entry.is_symlink() and not Path(entry.path).resolve().is_relative_to(path_of(root)):
            return Refusal("link", "it leads outside the folder")
        if not entry.is_file():
            return Refusal("link", "it leads to a folder, or to nothing") if entry.is_symlink() else None
        return entry.stat().st_size
    except (OSError, RuntimeError):
        return None
