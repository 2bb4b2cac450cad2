"""A page's main set of pictures, and the one picture that a page may exist to show."""

import re
from collections import defaultdict
from itertools import islice
from math import prod

from turbohtml import Element

from netrake.read.finds.markup import Markup
from netrake.read.finds.numbering import USUAL_FORMS, numbered
from netrake.read.finds.places import COMMENT, SIDE, TRIM, Places, is_furniture, stated_size
from netrake.read.finds.sighting import EMBEDDED, ITEM, PREVIEW, SUPERSEDED, Shown, Sighting
from netrake.read.finds.values import Mark
from netrake.scope.address import split
from netrake.scope.kinds import FILE_KINDS, LOCAL_PAGE_ENDINGS, ending_of, is_file
from netrake.scope.traps import shape_of

# The clearest wording first.
_ORIGINAL = [
    re.compile(words, re.IGNORECASE)
    for words in (
        r"\boriginal(?:e|größe|bild)?\b|origineel|oryginał|оригинал|原图|原寸|원본",
        r"full[ -]?(?:size|res|image)|hi(?:gh)?[ -]?res|volle größe|taille réelle|tamaño completo|полный размер",
        r"download|herunterladen|télécharger|descargar|scarica|скачать|下载|ダウンロード",
    )
]
_SERVES_FILE = re.compile(
    r"[/?&=](?:original|orig|full|raw|image|(?:download|file)(?=\.\w+\?|[/=?]\w*\W?\d))(?![\w-])|[?&]download\b"
)
_A_SIZE = re.compile(r"[\d,.]+ ?[x×] ?[\d,.]+(?: ?px| pixels?)?")
_THUMBNAIL = re.compile(r"thumb|(?<![a-z])(?:tn|th|small)(?![a-z])", re.IGNORECASE)
_PAGER = (Mark.NEXT | Mark.EARLIER | Mark.THREAD).value
_AWAY = SIDE | COMMENT | TRIM
_FEW = 3
_LONGEST_WORDING = 60
_LARGE = 500  # pixels on the longer side: more than a thumbnail has


class Gallery:
    """Sets ITEM and SUBJECT."""

    def __init__(self, markup: Markup, places: Places) -> None:
        self._markup, self._places, self._url = markup, places, markup.document.url
        self._declared = {one.url for one in markup.declared}
        content = [one for one in markup.shown if not places.of(one.element)[0] & _AWAY and not is_furniture(one)]
        originals = self._original_links()
        self._pair(content, originals)

        firsts: dict[str, Shown] = {}
        for one in content:
            if not one.link and self._is_visual(one):
                firsts.setdefault(one.best.url, one)
        own = list(firsts.values())
        linked = [one for one in content if one.link]
        previews = self._largest_set(linked)
        if not own and len(previews) <= _FEW:
            # A page's picture often links to the next page, or back to the album.
            whole = [one for one in linked if self._is_no_thumbnail(one, alone=len(previews) <= 1)]
            if len(whole) == 1:
                own, previews = whole, []
                whole[0].link = None
                whole[0].seen.marks &= ~PREVIEW
        subjects = self._subjects(own)
        if subjects and (neighbour := next((one.link for one in previews if one.link), None)):
            if self._is_twin(neighbour.url) or self._is_namesake(subjects[0]):
                previews = []  # a strip of the album's other pictures
            elif not self._may_lead(subjects[0], neighbour.url):
                subjects = []  # a listing's banner
        if len(subjects) == 1 and originals:
            self._prefer(subjects[0], originals)
        for subject in subjects:
            subject.best.marks |= Mark.SUBJECT.value
        named = self._named_files(set(originals))
        if len(subjects) == 1 and subjects[0].best is not subjects[0].seen:
            other_sizes = {link for link in named if _A_SIZE.fullmatch(link.text)}
            named = [link for link in named if link not in other_sizes]
            if any(link.url == subjects[0].best.url for link in originals):
                for link in other_sizes:
                    link.marks |= SUPERSEDED
        self._mark_items(own, previews, named)
        for one in linked:
            if one.link and self._is_cover(one.seen.url, one.link.url):
                one.link.marks |= ITEM

    def _is_cover(self, picture: str, link: str) -> bool:
        """Whether a picture stands for an album in a subfolder, where it lies itself."""
        here, there = self._url.removesuffix("index.html"), link.removesuffix("index.html")
        is_below = here.endswith("/") and there.endswith("/") and there != here and there.startswith(here)
        return is_below and picture.startswith(there)

    @staticmethod
    def _is_visual(shown: Shown) -> bool:
        """A cover that links to a PDF is no member of a set of pictures. An attachment of unknown kind may be."""
        return shown.best.is_visual or not is_file(shown.best.url)

    def _original_links(self) -> list[Sighting]:
        """Text links that offer a picture's best version, the clearest first."""
        ranked = []
        for link in self._markup.links:
            if not link.element or len(link.text) > _LONGEST_WORDING or not (link.is_visual or _may_serve_file(link)):
                continue
            rank = next((rank for rank, words in enumerate(_ORIGINAL) if words.search(link.text)), None)
            # An alt text or a file's name that holds one of the words offers nothing.
            if rank is not None and link.element.text.strip() and ending_of(link.text) not in FILE_KINDS:
                ranked.append((rank, link))
        return [link for _, link in sorted(ranked, key=lambda one: one[0])]

    def _pair(self, content: list[Shown], originals: list[Sighting]) -> None:
        """An "original" link that shares a box with a single picture is that picture's best version."""
        waiting = {one.element: one for one in content} if originals else {}
        for link in originals:
            if link.element and link.is_file:
                boxes = (box for box in islice(link.element.ancestors, 3) if isinstance(box, Element))
                inside = next(filter(None, map(self._markup.pictures_in, boxes)), [])
                if len(inside) == 1 and (shown := waiting.pop(inside[0], None)):
                    self._prefer(shown, [link])

    @staticmethod
    def _prefer(shown: Shown, originals: list[Sighting]) -> None:
        link = originals[0]
        if link.url != shown.best.url and shown.best not in originals:
            if link.is_file:
                for lesser in (shown.seen, shown.best):
                    lesser.marks |= SUPERSEDED
            shown.best, shown.link = link, None

    def _largest_set(self, linked: list[Shown]) -> list[Shown]:
        """Of the pictures that link to pages, the most that sit alike in the markup and lead to one site."""
        sets: dict[tuple[int, str], dict[str, Shown]] = defaultdict(dict)
        for one in linked:
            if one.link and not one.link.marks & _PAGER and not self._leads_up(one.link.url):
                sets[self._places.of(one.element)[1], split(one.link.url)[1]].setdefault(one.link.url, one)
        # Several links to another site may be to an image host; one or two are adverts.
        host = split(self._url)[1]
        kept = [found for (_, site), found in sets.items() if site == host or len(found) >= _FEW]
        if not kept:
            return []
        largest = max(kept, key=len)
        # A lead picture, or a last row, may sit differently, but its link and picture are addressed alike.
        shapes = {(shape_of(url), shape_of(one.seen.url)) for url, one in largest.items()}
        rest = (item for found in kept if found is not largest for item in found.items())
        return [*largest.values(), *(one for url, one in rest if (shape_of(url), shape_of(one.seen.url)) in shapes)]

    def _leads_up(self, url: str) -> bool:
        folder = url.removesuffix("index.html")
        return url == self._url or (folder.endswith("/") and self._url.startswith(folder))

    def _is_no_thumbnail(self, shown: Shown, alone: bool) -> bool:
        if not shown.link or _THUMBNAIL.search(split(shown.seen.url)[2]):
            return False
        _, host, path = split(shown.link.url)
        onward = shown.link.marks & _PAGER or self._is_twin(shown.link.url) or self._leads_up(shown.link.url)
        return self._is_namesake(shown) or bool(alone and onward and host == split(self._url)[1] and path != "/")

    def _is_twin(self, url: str) -> bool:
        """Whether an address differs from this page's in its digits alone."""
        return shape_of(url) == shape_of(self._url) and numbered(self._url, USUAL_FORMS).value is None

    def _is_namesake(self, shown: Shown) -> bool:
        """Whether the page is named after the picture's file."""
        return _stem(shown.seen.url) == _stem(self._url) not in ("", "index")

    def _is_featured(self, shown: Shown) -> bool:
        return shown.seen.url in self._declared or shown.best.url in self._declared

    def _subjects(self, own: list[Shown]) -> list[Shown]:
        """The picture that stands out from the page's own, or all of a few that are shown alike."""
        if len(own) < 2:
            return own
        by_area = sorted(((prod(stated_size(one.element)), one) for one in own), key=lambda pair: -pair[0])
        if by_area[-1][0] and by_area[0][0] >= 4 * by_area[1][0]:
            return [by_area[0][1]]
        if len(own) > _FEW:
            return []
        if len(named := list(filter(self._is_namesake, own))) == 1:
            return named
        if len(featured := list(filter(self._is_featured, own))) == 1 and len(set(map(_folder, own))) > 1:
            return featured
        return own if all(one.best is one.seen for one in own) else []

    def _may_lead(self, shown: Shown, neighbour: str) -> bool:
        """Whether a picture is prominent, and the thumbnails near it lead to pages beside this one."""
        here, there = numbered(self._url, USUAL_FORMS), numbered(neighbour, ())
        prominent = self._is_featured(shown) or max(stated_size(shown.element)) >= _LARGE
        return shown.best is not shown.seen or (prominent and here.value is None and here.folder == there.folder)

    def _named_files(self, originals: set[Sighting]) -> list[Sighting]:
        """Text links to pictures, as in a directory listing."""
        taken = {one.best.url for one in self._markup.shown} | {one.seen.url for one in self._markup.shown}
        return [
            link
            for link in self._markup.links
            if link.is_visual and link.url not in taken and link not in originals and not link.marks & SUPERSEDED
            if link.element and not self._places.of(link.element)[0] & _AWAY
        ]

    def _mark_items(self, own: list[Shown], previews: list[Shown], named: list[Sighting]) -> None:
        """Thumbnails of files always count. Each other sort counts unless a sort twice as large overshadows it."""
        enlarged = [one for one in own if one.best is not one.seen]
        bare = [one for one in own if one.best is one.seen]
        most = max(len(enlarged), len(bare), len(previews), len(named))
        chosen = enlarged + (previews if 2 * len(previews) > most else [])
        paths = {self._places.of(one.element)[1] for one in chosen}
        chosen += [one for one in bare if 2 * len(bare) > most or self._places.of(one.element)[1] in paths]
        for item in [*(one.link or one.best for one in chosen), *(named if 2 * len(named) > most else [])]:
            item.marks |= ITEM


def _may_serve_file(link: Sighting) -> bool:
    """Whether an address of unknown kind looks like that of a script that sends a picture."""
    if not link.marks & EMBEDDED and not _SERVES_FILE.search(link.url):
        return False
    return not is_file(link.url) and ending_of(link.url) not in LOCAL_PAGE_ENDINGS


def _stem(url: str) -> str:
    return url.partition("?")[0].rstrip("/").rpartition("/")[2].partition(".")[0]


def _folder(shown: Shown) -> str:
    return shown.seen.url.rpartition("/")[0]
