"""Sources into roots, a little at a time, so that fetching starts before a long list has been read.

Feeding a line twice changes nothing, so a run may be killed at any line.
"""

import json
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any

from netrake.engine.feeding.folders import Folders
from netrake.engine.shared.core import Core
from netrake.engine.storing.download_modes import Modes
from netrake.fetch.exchange import ANY_NETWORK
from netrake.fetch.guard import network_of_name
from netrake.job.addresses import BARE, Address
from netrake.job.database import fact, set_fact
from netrake.scope.address import credentials_in, name_of, parse_typed, site_of, split, without_credentials
from netrake.scope.kinds import is_file
from netrake.scope.reach import Refusal
from netrake.sources import ranges

if TYPE_CHECKING:
    from netrake.recipes.fusion import Hit

SHOWN_LINES = 3
_ADD_INPUT = """INSERT INTO inputs VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)
    ON CONFLICT (source, place) DO UPDATE SET address = excluded.address"""


class Feeder:
    def __init__(self, core: Core, modes: Modes | None) -> None:
        self._store = store = core.store
        self._settings, self._admission, self._reach = core.settings, core.admission, core.reach
        self._credentials, self._folder = core.credentials, core.folder
        self._folders = Folders(core, modes, self._add_page_of_folder)
        self._shown: dict[str, str] = fact(store.db, "shown", {})  # where the user ended up, by source
        self._source, self._done = fact(store.db, "fed", (0, 0))
        left_out: list[Any] = fact(store.db, "left_out", [0]) if self._source or self._done else [0]
        self._left_out, self._first_left_out = left_out[0], left_out[1:]
        # A list's lines and a folder's files all get their rows, even those that a limit leaves unread.
        self.has_only_addresses = not self._settings.lists and not any(map(self._is_local, self._settings.sources))

    def feed(self) -> Iterator[None]:
        """Yields after each line."""
        sources, lists = self._settings.sources, self._settings.lists
        while self._source < len(sources) + len(lists):
            if self._source >= len(sources):
                yield from self._feed_list(self._source - len(sources))
            elif self._is_local(source := sources[self._source]) and source.endswith("/"):
                yield from self._folders.feed(source)
            else:
                as_written = self._settings.untrusted_sources or source.startswith("file:")
                for text in islice([source] if as_written else ranges.expand(source), self._done, None):
                    self._feed_source(text)
                    self._done += 1
                    yield
            self._source, self._done = self._source + 1, 0

    def feed_result(self, search: int, words: str, hit: "Hit", opens: int) -> None:
        """The user did not choose it, so it gets none of their headers and opens only what its engine does."""
        cells = {"input": hit.url, "keyword": words, "engines": ", ".join(hit.engines), "rank": str(hit.rank)}
        self._add_columns(cells)
        address = self._offer_root(self._reach.start(hit.url), False, hit.url, True, opens)
        self._store.run(_ADD_INPUT, (-1 - search, hit.url, hit.url, json.dumps(cells), None, address.id, None))

    def save(self) -> None:
        """Note how far the feeding is, in the transaction that holds what it fed."""
        set_fact(self._store.db, "fed", (self._source, self._done))
        set_fact(self._store.db, "left_out", [self._left_out, *self._first_left_out])

    def _is_local(self, text: str) -> bool:
        return text.startswith("file:") and not self._settings.untrusted_sources

    def _feed_list(self, number: int) -> Iterator[None]:
        from netrake.sources.lists import AddressList

        listed = AddressList(self._folder.list_copy(number), self._settings.lists[number], self._settings.column)
        self._add_columns(listed.columns)
        for index, line in enumerate(listed):
            if index >= self._done:
                if line.left_out:
                    self._leave_out(line.number, line.address)
                else:
                    cells = json.dumps(dict(zip(listed.columns, map(without_credentials, line.cells), strict=False)))
                    if not self._feed_line(index, line.address, True, cells, line.root, line.page):
                        self._leave_out(line.number, line.address or "(no address)")
                self._done += 1
            yield

    def _add_columns(self, names: Iterable[str]) -> None:
        db = self._store.db
        set_fact(db, "columns", list(dict.fromkeys([*fact(db, "columns", []), *names])))

    def _leave_out(self, number: int, text: str) -> None:
        self._left_out += 1
        if len(self._first_left_out) < SHOWN_LINES:
            self._first_left_out.append(f"line {number}: {without_credentials(text)[:80]}")

    def _feed_source(self, text: str) -> None:
        ended = self._shown.get(text)
        typed = parse_typed(text)[0] if ended else text
        if ended and site_of(split(ended)[1]) != site_of(host := split(typed)[1]):
            # A page may have led the window there, so it gets none of the user's headers and opens nothing more.
            address = self._offer_root(self._reach.start(ended), False, ended, False, network_of_name(name_of(host)))
            self._add_input(self._done, ended, None, None, address, None)
        else:
            self._feed_line(self._done, ended or text, listed=False)

    def _feed_line(
        self,
        place: int,
        text: str,
        listed: bool,
        cells: str | None = None,
        root: str | None = None,
        page: str | None = None,
    ) -> bool:
        try:
            url, bare = (text, False) if self._is_local(text) else parse_typed(text, self._settings.untrusted_sources)
        except ValueError as error:
            self._add_input(place, text, cells, page, None, str(error) if text else "the address is missing")
            return False
        url = self._reach.start(url)
        # An address in an export was found on a site, and was not the user's choice unless it is on its root's host.
        given = not root or split(root)[1] == split(url)[1]
        opens = (
            0 if url.startswith("file:") else ANY_NETWORK if given else network_of_name(name_of(split(root or "")[1]))
        )
        address = self._offer_root(url, bare, root or ("" if bare else url), listed, opens)
        if given and address.site:
            self._credentials.trust(url, address.site, credentials_in(text), bare)
        self._add_input(place, text, cells, page, address, None)
        return True

    def _offer_root(self, url: str, bare: bool, root: str, listed: bool, opens: int) -> Address:
        key, way = BARE * bare + self._reach.key(url), self._reach.root_way(url, root, listed, opens)
        refusal = self._reach.excluded(url)
        if not self._settings.download and is_file(url) and not url.startswith("file:") and not url.endswith(".xml.gz"):
            refusal = refusal or Refusal("file")
        return self._admission.offer(url, key, self._store.find(key), refusal or way, way)

    def _add_page_of_folder(self, page: Address) -> None:
        self._add_input(page.url, page.url, None, None, page, None)

    def _add_input(
        self,
        place: int | str,
        text: str,
        cells: str | None,
        page: str | None,
        address: Address | None,
        error: str | None,
    ) -> None:
        self._store.run(
            _ADD_INPUT,
            (self._source, place, without_credentials(text), cells, page, address and address.id, error),
        )
