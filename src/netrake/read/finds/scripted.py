"""The set of pictures that a page hands to its slideshow as data, such as `[{thumb: "t/1.jpg", big: "1.jpg"}, …]`."""

import re
from collections.abc import Iterator, Sequence

from netrake.read.finds.markup import Markup
from netrake.read.finds.sighting import EMBEDDED, ITEM, SUPERSEDED, Sighting, absolute, kind_by_address
from netrake.read.finds.values import Mark

_OBJECT = re.compile(r"\{[^{}]*+\}")
_SIZES = "original orig full big large src image img medium thumb thumbnail blur".split()  # the largest first
_VERSION = re.compile(rf"""\b({"|".join(_SIZES)})["']?\s*+:[\s\[]*+["']([^"'\s]++)["']""")
_SUBJECT = Mark.SUBJECT.value


def mark_scripted(markup: Markup, data: Sequence[bytes]) -> None:
    """Scripts also hold teasers and adverts, so their set counts only if the markup shows it, or a smaller one."""
    if len(slides := list(_slides(markup, data))) < 2:
        return
    shown = {one.url for one in markup.sightings if one.marks & ITEM}
    if len(slides) <= len(shown) and all(map(shown.isdisjoint, slides)):
        return
    best = {urls[0]: Sighting(urls[0], "", EMBEDDED | ITEM, "pictures") for urls in slides}
    lesser = {url: best[urls[0]] for urls in slides for url in urls[1:] if url not in best}
    for one in markup.sightings:
        if larger := lesser.get(one.url):
            larger.marks |= one.marks & _SUBJECT
            one.marks |= SUPERSEDED
    markup.sightings += best.values()
    # A slideshow may also load them unseen.
    markup.sightings += (Sighting(url, "", EMBEDDED | SUPERSEDED, "pictures") for url in lesser)


def _slides(markup: Markup, data: Sequence[bytes]) -> Iterator[list[str]]:
    """The versions of each picture that has a thumbnail and a larger size, the best first."""
    base, local = markup.document.base, markup.document.url.startswith("file:")
    scripts = [script.text for script in markup.document.tree.iter_elements("script")]
    for code in scripts + [body.decode(errors="replace") for body in data]:
        for written in _OBJECT.findall(code) if "thumb" in code else ():
            if "thumb" in written and (sizes := dict(_VERSION.findall(written))).keys() & {"thumb", "thumbnail"}:
                urls = (absolute(base, sizes[size].replace("\\/", "/"), local) for size in _SIZES if size in sizes)
                pictures = list(dict.fromkeys(url for url in urls if url and kind_by_address(url) == "pictures"))
                if len(pictures) > 1:
                    yield pictures
