"""The set of pictures that a page hands to its slideshow as data, such as `[{thumb: "t/1.jpg", big: "1.jpg"}, …]`."""

import re
from collections.abc import Iterator

from netrake.read.finds.markup import Markup
from netrake.read.finds.sighting import EMBEDDED, ITEM, SUPERSEDED, Sighting, absolute, kind_by_address
from netrake.read.finds.values import Mark

_OBJECT = re.compile(r"\{[^{}]*+\}")
_SIZES = "original orig full big large src image img medium thumb thumbnail".split()  # the largest first
_VERSION = re.compile(rf"""\b({"|".join(_SIZES)})["']?\s*+:\s*+["']([^"'\s]++)["']""")
_SUBJECT = Mark.SUBJECT.value


def mark_scripted(markup: Markup) -> None:
    """Scripts also hold teasers and adverts, so their set counts only where the markup shows a smaller one."""
    slides = list(_slides(markup))
    if len(slides) < 2 or len(slides) <= len({one.url for one in markup.sightings if one.marks & ITEM}):
        return
    best = {urls[0]: Sighting(urls[0], "", EMBEDDED | ITEM, "pictures") for urls in slides}
    lesser = {url: best[urls[0]] for urls in slides for url in urls[1:] if url not in best}
    for one in markup.sightings:
        if larger := lesser.get(one.url):
            larger.marks |= one.marks & _SUBJECT
            one.marks |= SUPERSEDED
    markup.sightings += best.values()


def _slides(markup: Markup) -> Iterator[list[str]]:
    """The versions of each picture that has a thumbnail and a larger size, the best first."""
    base, local = markup.document.base, markup.document.url.startswith("file:")
    for script in markup.document.tree.iter_elements("script"):
        if "thumb" not in (code := script.text):
            continue
        for written in _OBJECT.findall(code):
            if "thumb" in written and (sizes := dict(_VERSION.findall(written))).keys() & {"thumb", "thumbnail"}:
                urls = (absolute(base, sizes[size].replace("\\/", "/"), local) for size in _SIZES if size in sizes)
                pictures = list(dict.fromkeys(url for url in urls if url and kind_by_address(url) == "pictures"))
                if len(pictures) > 1:
                    yield pictures
