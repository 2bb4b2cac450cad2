"""What pages embed is asked for its status, and is never followed as a page."""

from itertools import compress

from netrake.engine.shared.core import Core
from netrake.fetch import heads
from netrake.job.addresses import Address
from netrake.job.packing import pack_links, unpack_kept
from netrake.read.document import Document
from netrake.read.embedded import EMBEDDED_REL, with_embedded
from netrake.read.links import Links
from netrake.scope.address import site_of, split
from netrake.scope.reach import Refusal
from netrake.scope.ways import Way


def linked_urls(links: Links) -> list[str]:
    return [url for url, rel in zip(links.urls, links.rels, strict=True) if not rel.startswith(EMBEDDED_REL)]


def check_embedded(core: Core, page: Address, way: Way, links: Links) -> None:
    if not any(rel.startswith(EMBEDDED_REL) for rel in links.rels[-1:]):
        links = _from_kept(core, page, links)
    reach, onward = core.reach, Way(way.zone, way.root, way.depth + 1)
    by_key = {reach.key(url): url for url in compress(links.urls, (rel.startswith(EMBEDDED_REL) for rel in links.rels))}
    known = core.store.find_all(by_key)
    for key, url in by_key.items():
        is_ignored = core.settings.external == "ignore" and site_of(split(url)[1]) != page.site
        reason = "external" if is_ignored else "sign_out" if reach.ends_sign_in(url) else "checked"
        refusal = reach.excluded(url) or Refusal(reason)
        core.admission.offer(url, key, known.get(key), refusal, onward, page.id)


def _from_kept(core: Core, page: Address, links: Links) -> Links:
    """For a page that may have been read before --check-links was given."""
    if kept := core.store.run("SELECT head, body FROM bodies WHERE address = ?", (page.id,)).fetchone():
        head, body = unpack_kept(kept[0], kept[1], 1 << 40)  # it was within the limit when it came
        links = with_embedded(links, Document(body, page.url.partition("#")[0], heads.charset(head) if head else None))
        core.store.run("UPDATE links SET packed = ? WHERE address = ?", (pack_links(links), page.id))
    return links
