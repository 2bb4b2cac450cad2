"""The coordinator's side of a download: what a visit is told about a file, and what becomes of one that it took."""

from netrake.engine.shared.frontier import Entry
from netrake.engine.storing.download_modes import LEAST_IN_FORUM, Modes
from netrake.engine.storing.updating import Updating
from netrake.engine.visits.messages import Purpose, Take
from netrake.fetch.local import media_type_of, path_of
from netrake.files.names import folders_for, name_for, renamed, safe_part
from netrake.files.partial import remove
from netrake.files.sniff import kind_by_ending
from netrake.job.addresses import Address, State
from netrake.job.filing import Filing
from netrake.job.folder import Folder
from netrake.job.store import Store, Taken
from netrake.scope.address import origin_of, split, without_credentials
from netrake.scope.ways import Role, Way


class Harvest:
    def __init__(self, store: Store, folder: Folder, modes: Modes, updating: Updating | None) -> None:
        self._store, self._modes, self._settings = store, modes, modes.settings
        self._note, self._updating = folder.note, updating
        self.filing = Filing(store, folder, self._settings.keep_folders)

    def order(self, address: Address, purpose: Purpose, plain: bool = False) -> Take:
        """How to treat the answer if it is a file."""
        url = address.url
        way = _as_file(address)
        kind = self._modes.kind_of(url) or ("" if address.site else kind_by_ending(media_type_of(url)))
        always = purpose is Purpose.ROOT or (kind == "pages" and self._settings.save_pages)
        least = LEAST_IN_FORUM if all(way.zone.mode == "forum" for way in address.ways) else 0
        partial = self.filing.partial_for(address.key)
        return Take(partial, kind, way.hint, way.text, always, least, plain, way.name, way.gone_size)

    def referer(self, entry: Entry, address: Address) -> str | None:
        """As browsers send it: another origin learns the origin alone, and plain http learns nothing of https."""
        asked = address.asked or address.id
        sql = "SELECT coalesce((SELECT url FROM addresses WHERE id = ?), (SELECT page FROM inputs WHERE address = ?))"
        page = _as_file(address).page or self._store.run(sql, (address.parent, asked)).fetchone()[0]
        if entry.without_referer or not page or not page.isascii() or not page.isprintable():
            return None
        scheme = split(page)[0]
        if scheme == "file" or (scheme == "https" and entry.url.startswith("http:")):
            return None
        page = without_credentials(page).partition("#")[0]  # RFC 9110 section 10.1.3
        return page if origin_of(page) == origin_of(entry.url) else f"{origin_of(page)}/"

    def needs_no_request(self, address: Address, purpose: Purpose) -> bool:
        """With --list-only, an address may tell all that the filters ask."""
        if not self._settings.list_only or purpose not in (Purpose.FILE, Purpose.ROOT) or not address.site:
            return False
        take = self.order(address, purpose)
        return bool(take.kind) and (take.always or not (take.least or self._modes.sieve.needs_answer))

    def list_unasked(self, address: Address) -> None:
        name = renamed(name_for(address.url, None, "", ""), _as_file(address).name)
        self.keep(address, Taken(name, self._modes.kind_of(address.url)))

    def keep(self, address: Address, taken: Taken, is_same: bool = False) -> None:
        """A saved page `is_same` if it differs by no more than a nonce."""
        if address.state != State.READ:
            self._store.settle(address, State.FILED)
        taken.page = _as_file(address).page or None
        if self._updating and self._updating.keeps_file(address, taken, is_same):
            remove(self.filing.partial_for(address.key))
            return
        path = self.filing.place(address, taken, self._folders(address) if self._settings.keep_folders else [])
        if self._updating:
            self._updating.file_taken(address, taken, path)
        self._store.add_file(address, path, taken)
        if taken.note:
            self._note(f"{address.url}: {taken.note}")

    def _folders(self, address: Address) -> list[str]:
        return folders_for(address.url) if address.site else local_folders(address.url, address.root)


def local_folders(url: str, root: str) -> list[str]:
    """Where --keep-folders files a local file: its root's folder, and those below."""
    top, folder = path_of(root.rpartition("/")[0]), path_of(url).parent
    parts = [top.name, *folder.relative_to(top).parts] if folder.is_relative_to(top) else []
    return [safe_part(part) for part in parts if part]


def _as_file(address: Address) -> Way:
    return max(address.ways, key=lambda way: (bool(way.page), way.zone.role is Role.FILE))
