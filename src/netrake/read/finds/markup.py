"""One walk over a page for everything that it links, shows, plays or embeds."""

import re
from collections.abc import Container, Iterable
from itertools import islice

from turbohtml import Element

from netrake.read.document import Document, squash
from netrake.read.finds.css import css_references, sheet_references
from netrake.read.finds.declared import declarations
from netrake.read.finds.sighting import EMBEDDED, PREVIEW, SUPERSEDED, Shown, Sighting, absolute, kind_by_address
from netrake.read.finds.srcset import parse_srcset
from netrake.read.finds.values import Mark
from netrake.read.finds.versions import LAZY, full_sizes, is_fetched, opened_by_script, recordings, shown_sizes, stated
from netrake.read.links import LONGEST_TEXT, read_links
from netrake.scope.address import split
from netrake.scope.kinds import FILE_KINDS, LOCAL_PAGE_ENDINGS, ending_of, is_file, size_asked

_BACKGROUNDS = "data-bg data-background data-background-image data-bg-image data-bg-src background".split()
_TAGS = (
    "a,area,link,img,image,input,video,audio,object,embed,iframe,frame,style,meta,script,amp-img,amp-video,amp-audio"
)
_PAINTED = ",".join(["[style*='(']", "[data-src]", "[data-bgset]", *(f"[{name}]" for name in _BACKGROUNDS)])
_MEDIA_TYPES = {"image/": "pictures", "video/": "video", "audio/": "audio", "application/pdf": "documents"}
_PIXEL_STYLE = re.compile(r"(?<![\w-])(width|height)\s*:\s*[01](?:px)?\s*(?:;|!|$)")
_PIXEL_NAME = re.compile(r"(?:^|/)(?:(?:1x1|spacer)\.png|(?:1x1|spacer|blank|pixel|clear|transparent)\.gif)(?:\?|$)")
_SLIDE = re.compile(r"slide(?!r)|carousel-(?:item|cell)|gallery[-_]+(?:item|image)", re.IGNORECASE)
_PLACEHOLDER = re.compile(r"lazy|placeholder|blank|spacer|loading", re.IGNORECASE)


class Markup:
    """`attachments` are the links that the page's software is known to use for files."""

    def __init__(self, document: Document, attachments: Container[Element]) -> None:
        self.document = document
        self.sightings: list[Sighting] = []  # in page order
        self.links: list[Sighting] = []
        self.declared: list[Sighting] = []
        self.shown: list[Shown] = []
        self._local = document.url.startswith("file:")
        self._urls: dict[str, str | None] = {}
        self._lone: dict[Element, list[Element]] = {}
        self._held: dict[Element, list[str]] = {}
        self._anchors = _anchors(document)
        self._fallbacks = _fallbacks(document)
        self._used_fallbacks = set(self._fallbacks.values())

        declared = declarations(document)
        painted = set(document.tree.select(_PAINTED))
        for element in document.tree.select(f"{_TAGS},{_PAINTED}"):
            tag = element.tag
            if tag == "a":
                if link := self._anchors.get(element):
                    if element.attr("download") is not None or element in attachments:
                        link.marks, link.kind = EMBEDDED, _kind_of_type(element)
                    self.sightings.append(link)
                    self.links.append(link)
            elif tag in _READERS:
                _READERS[tag](self, element)
            elif tag in ("meta", "script"):
                for reference, marks, kind in declared.get(element, ()):
                    self.declared += self._add([reference], None, kind, marks)
                continue
            if element in painted:
                self._read_backgrounds(element)

    def pictures_in(self, element: Element) -> list[Element]:
        """The first two img elements inside, which tells none from one from many."""
        if element not in self._lone:
            found = (one for one in element.iter_elements("img") if one not in self._used_fallbacks)
            self._lone[element] = list(islice(found, 2))
        return self._lone[element]

    def _add(
        self, references: Iterable[str | None], element: Element | None, kind: str = "", marks: int = EMBEDDED
    ) -> list[Sighting]:
        """Versions of one thing, the best first; the rest are superseded."""
        added: dict[str, Sighting] = {}
        for reference in references:
            if not reference or not is_fetched(reference := reference.strip()):
                continue
            if reference not in self._urls:
                self._urls[reference] = absolute(self.document.base, reference, self._local)
            url = self._urls[reference]
            if url and url not in added and not (marks & EMBEDDED and self._is_no_file(url)):
                added[url] = Sighting(url, "", marks | SUPERSEDED if added else marks, kind, element)
        self.sightings += added.values()
        return list(added.values())

    def _is_no_file(self, url: str) -> bool:
        return url == self.document.url or url.startswith("favicon", url.rfind("/") + 1)

    def _read_image(self, image: Element) -> None:
        if image in self._used_fallbacks:
            return
        references = shown_sizes(image)
        if fallback := self._fallbacks.get(image):
            # Without a better address of its own, the picture beside a fallback is only a placeholder.
            more = shown_sizes(fallback)
            references = references + more if len(references) > 1 else more + references
        elif references == [(image.attr("src") or "").strip()] and _is_pixel(image):
            return
        versions = self._add(references, image, "pictures")
        larger = full_sizes(image)
        for holder in islice(image.ancestors, 3):
            if isinstance(holder, Element) and (found := self._held_by(holder)) and len(self.pictures_in(holder)) == 1:
                larger += found
        if "open" in (image.attr("onclick") or "").lower():  # other calls swap pictures
            larger += opened_by_script(image)
        self._show(image, versions, self._add(larger, image, "pictures") if larger else [])

    def _held_by(self, holder: Element) -> list[str]:
        """The originals that a box or link round a picture names."""
        if holder not in self._held:
            found = full_sizes(holder) + (stated(holder, ["data-src"]) if holder.tag not in _READERS else [])
            if holder.tag == "a" and holder not in self._anchors:
                found += opened_by_script(holder)[:1]
            self._held[holder] = [
                one for one in found if ending_of(one) not in LOCAL_PAGE_ENDINGS and not _is_player(one)
            ]
        return self._held[holder]

    def _link_of(self, picture: Element) -> Sighting | None:
        """The link round a picture, or else a wordless one that is laid over it."""
        if anchor := picture.closest("a"):
            return self._anchors.get(anchor)
        for box in islice(picture.ancestors, 2):
            if not isinstance(box, Element) or box.tag == "body" or self.pictures_in(box) != [picture]:
                break
            links = [self._anchors[one] for one in islice(box.iter_elements("a"), 4) if one in self._anchors]
            wordless = [link for link in links if link.element and not link.element.text.strip()]
            if file := next((link for link in wordless if link.is_visual), None):
                return file
            if wordless and len({link.url for link in links}) == 1 and not wordless[0].is_file:
                # One to another site shares the picture.
                return wordless[0] if split(wordless[0].url)[1] == split(self.document.url)[1] else None
        return None

    def _show(self, element: Element, versions: list[Sighting], larger: list[Sighting]) -> None:
        """Settles which of a picture's versions, and of the link round it, is the one to take."""
        if not (versions := versions or larger):
            return
        seen = versions[0]
        link = self._link_of(element)
        if link and _is_unsized(link.url, seen.url):
            link.marks, link.kind = link.marks | EMBEDDED, "pictures"
        to_file = link if link and link.is_file else None
        best = larger[0] if larger else to_file or seen
        if to_file and larger and to_file.url != best.url and kind_by_address(to_file.url) == "pictures":
            to_file.marks |= SUPERSEDED
        if best.url != seen.url:
            seen.marks |= SUPERSEDED
        if link and not to_file and not larger:
            seen.marks |= PREVIEW
            seen.link = link.url
        seen.text = squash((element.attr("alt") or "")[:LONGEST_TEXT])
        best.text = best.text or seen.text
        self.shown.append(Shown(element, seen, best, link if seen.marks & PREVIEW else None))

    def _read_backgrounds(self, element: Element) -> None:
        lazy = [one for value in stated(element, _BACKGROUNDS) for one in _lazy_background(value)]
        if sizes := element.attr("data-bgset"):
            lazy += [one.reference for one in sorted(parse_srcset(sizes), key=lambda one: one[1:], reverse=True)]
        if element.tag not in _READERS and (sources := stated(element, ["data-src"])) and not self.pictures_in(element):
            lazy += [one for one in sources if kind_by_address(one) == "pictures"]
        styled = list(css_references(element.attr("style") or ""))
        if lazy:
            layers = self._add([*lazy, *(reference for reference, _ in styled)], element, "pictures")
        else:
            layers = [one for reference, marks in styled for one in self._add([reference], element, "pictures", marks)]
        # A background is decoration, except as a thumbnail inside a link or as a slide.
        stands = layers and (element.closest("a") or _SLIDE.search(element.attr("class") or ""))
        if stands and element.tag != "img" and not self.pictures_in(element):
            self._show(element, layers, self._add(full_sizes(element), element, "pictures"))

    def _read_style(self, style: Element) -> None:
        for reference, marks in sheet_references(style.text):
            self._add([reference], None, "pictures" if marks & EMBEDDED else "", marks)

    def _read_svg_image(self, image: Element) -> None:
        self._show(image, self._add([image.attr("href") or image.attr("xlink:href")], image, "pictures"), [])

    def _read_input(self, field: Element) -> None:
        if (field.attr("type") or "").lower() == "image":
            self._add([field.attr("src")], None, "pictures")

    def _read_player(self, player: Element) -> None:
        kind = player.tag.removeprefix("amp-")
        versions = self._add(recordings(player), player, kind)
        posters = [*stated(player, ["data-poster"]), player.attr("poster")]
        self._add(posters, player, "pictures", EMBEDDED | SUPERSEDED if versions else EMBEDDED)
        if versions and kind == "video":
            self.shown.append(Shown(player, versions[0], versions[0]))

    def _read_embed(self, element: Element) -> None:
        """A frame holds a page unless its address says otherwise. For an object or embed it is the reverse."""
        reference = (*stated(element, LAZY), element.attr("src") or element.attr("data") or "")[0]
        kind, path = _kind_of_type(element), reference.partition("#")[0]
        is_page = "frame" in element.tag or "html" in (element.attr("type") or "") or _is_player(path)
        is_page = is_page or ending_of(path) in LOCAL_PAGE_ENDINGS
        self._add([reference], element, kind, EMBEDDED if kind or is_file(path) or not is_page else 0)

    def _read_link(self, element: Element) -> None:
        """A link or area element."""
        href, rels = [element.attr("href")], (element.attr("rel") or "").lower().split()
        if "stylesheet" in rels:
            self._add(href, None, marks=Mark.STYLESHEET.value)
        elif "image_src" in rels:
            self.declared += self._add(href, None, "pictures")
        elif element.tag == "area" or not {"next", "prev", "previous", "first"}.isdisjoint(rels):
            for link in self._add(href, element, marks=0 if element.attr("download") is None else EMBEDDED):
                link.text = squash((element.attr("alt") or "")[:LONGEST_TEXT])
                self.links.append(link)


_READERS = {
    **dict.fromkeys(("img", "amp-img"), Markup._read_image),
    "image": Markup._read_svg_image,
    "input": Markup._read_input,
    "style": Markup._read_style,
    **dict.fromkeys(("video", "audio", "amp-video", "amp-audio"), Markup._read_player),
    **dict.fromkeys(("object", "embed", "iframe", "frame"), Markup._read_embed),
    **dict.fromkeys(("link", "area"), Markup._read_link),
}


def _anchors(document: Document) -> dict[Element, Sighting]:
    """`read_links` lists the usable `a` elements first and in order, so walking both lists pairs them up."""
    links, written = read_links(document)
    anchors: dict[Element, Sighting] = {}
    for element in document.tree.select("a[href]"):
        if (at := len(anchors)) == len(written):
            break
        href = element.attr("href") or ""
        # A query that is not ASCII comes back in the page's encoding.
        if href == written[at] or (not href.isascii() and written[at].startswith(href.partition("?")[0] + "?")):
            anchors[element] = Sighting(links.urls[at], links.texts[at], 0, "", element)
    return anchors


def _fallbacks(document: Document) -> dict[Element, Element]:
    """For each lazy picture, its copy in the noscript element beside it."""
    pairs: dict[Element, Element] = {}
    for noscript in document.tree.iter_elements("noscript"):
        copies = list(islice(noscript.iter_elements("img"), 2))
        if len(copies) != 1 or _is_pixel(copies[0]):
            continue
        for siblings in (noscript.previous_siblings, noscript.next_siblings):
            twin = next((one for one in siblings if isinstance(one, Element)), None)
            if twin and twin.tag == "img" and twin not in pairs and _is_same_picture(twin, copies[0]):
                pairs[twin] = copies[0]
                break
    return pairs


def _is_same_picture(image: Element, copy: Element) -> bool:
    sizes = shown_sizes(image)
    if not sizes or not set(sizes).isdisjoint(shown_sizes(copy)):
        return True
    return len(sizes) == 1 and bool(_PLACEHOLDER.search(f"{image.attr('class')} {sizes[0].rpartition('/')[2]}"))


def _is_pixel(image: Element) -> bool:
    if _PIXEL_NAME.search(image.attr("src") or ""):
        return True
    sides = {side for side in ("width", "height") if image.attr(side) in ("0", "1", "2", "0px", "1px", "2px")}
    return len(sides.union(_PIXEL_STYLE.findall(image.attr("style") or ""))) == 2


def _is_unsized(link: str, picture: str) -> bool:
    """Whether a link asks the script that sent a picture for the same one, with no size."""
    path, _, query = picture.partition("?")
    if not link.startswith(path + "?") or not size_asked(query):
        return False
    pairs = set(link[len(path) + 1 :].split("&"))
    return (
        pairs < set(query.split("&"))
        and not size_asked("&".join(pairs))
        and any(FILE_KINDS.get(ending_of(pair)) == "pictures" for pair in pairs)
    )


def _is_player(reference: str) -> bool:
    """Video sites' pages, which lightboxes open from the same attributes as pictures."""
    return not is_file(reference) and any(word in reference for word in ("/embed/", "/watch?", "/video/", "youtu.be/"))


def _lazy_background(value: str) -> list[str]:
    return [reference for reference, _ in css_references(value)] if "url(" in value else [value]


def _kind_of_type(element: Element) -> str:
    media_type = (element.attr("type") or "").lower()
    return next((kind for start, kind in _MEDIA_TYPES.items() if media_type.startswith(start)), "")
