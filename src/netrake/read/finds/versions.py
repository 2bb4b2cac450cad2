"""The addresses that one picture or recording has in the markup, the best first."""

import re
from collections.abc import Iterable

from turbohtml import Element

from netrake.read.finds.srcset import Candidate, parse_srcset

# Zoom and lightbox scripts keep the original in these.
FULL_SIZE = (
    *"data-orig-file data-full data-full-src data-full-url data-full-image data-fullsize data-fullsize-src".split(),
    *"data-zoom-image data-zoom-src data-zoom data-hires data-highres data-old-hires data-big".split(),
    *"data-large_image data-pswp-src data-mfp-src".split(),
)
# Lazy loaders keep the real address in these, and a placeholder in src.
LAZY = (
    *"data-original data-src data-lazy-src data-lazy data-lazyload data-lazy-load data-original-src".split(),
    *"data-echo data-flickity-lazyload data-splide-lazy data-actualsrc data-img-src data-cfsrc".split(),
)
_LARGE = ("data-large", "data-large-src", "data-large-file")
_LAZY_SETS = ("data-srcset", "data-lazy-srcset", "data-original-set")
_BEYOND_SRC = frozenset((*LAZY, *_LARGE, *_LAZY_SETS, "srcset"))
_FULL_SIZE = frozenset(FULL_SIZE)

# The same attributes also hold switches ("true", "1.5"), JSON and templates ("a_{width}.jpg").
_ADDRESS = re.compile(r"(?!data:|blob:)(?=[^{]*+$).*?(?:[/?]|\.[a-z])", re.IGNORECASE)
_LEAST_WIDTH = re.compile(r"min-width:\s*(\d{1,9})")
_NUMBER = re.compile(r"\d{1,9}")


def stated(element: Element, names: Iterable[str]) -> list[str]:
    """The addresses in these attributes, which no standard defines."""
    return [value.strip() for value in map(element.attr, names) if value and _ADDRESS.match(value.strip())]


def full_sizes(element: Element) -> list[str]:
    return [] if _FULL_SIZE.isdisjoint(element.attrs) else stated(element, FULL_SIZE)


def shown_sizes(image: Element) -> list[str]:
    """What an img element may load, now or once a script has run, as written."""
    src = (image.attr("src") or "").strip()
    picture = image.parent
    sources = picture.select("source") if isinstance(picture, Element) and picture.tag == "picture" else []
    if not sources and _BEYOND_SRC.isdisjoint(image.attrs):
        return [src] if is_fetched(src) else []

    lazy = stated(image, LAZY)
    own = _candidates(image, lazy=bool(lazy))
    if (plain := lazy[0] if lazy else src) and (lazy or not any(map(image.attr, _LAZY_SETS))):
        own.append(Candidate(plain))
    sized = [(one.width, one.density, 0, one.reference) for one in own]
    for source in sources:
        least = _LEAST_WIDTH.search(source.attr("media") or "")
        sized += [(one.width, one.density, int(least[1]) if least else 0, one.reference) for one in _candidates(source)]
    # Among equals the img's own comes first: the others are usually conversions of it.
    sized.sort(key=lambda size: size[:3], reverse=True)
    return list(filter(is_fetched, [*stated(image, _LARGE), *(size[3] for size in sized), *lazy, src]))


def recordings(player: Element) -> list[str]:
    """The sources of a video or audio element: whole files before streaming manifests, then by stated height."""
    ranked = []
    for source in (player, *player.iter_elements("source")):
        height = _NUMBER.search(source.attr("size") or source.attr("res") or source.attr("label") or "")
        for reference in filter(is_fetched, [*stated(source, LAZY), (source.attr("src") or "").strip()]):
            manifest = reference.partition("?")[0].endswith((".m3u8", ".mpd"))
            ranked.append((manifest, -int(height[0]) if height else 0, reference))
    return [reference for *_, reference in sorted(ranked, key=lambda rank: rank[:2])]


def is_fetched(reference: str) -> bool:
    return bool(reference) and not reference[:6].lower().startswith(("data:", "blob:", "about:", "#"))


def _candidates(element: Element, lazy: bool = False) -> list[Candidate]:
    for name in _LAZY_SETS:
        if srcset := element.attr(name):
            return [one for one in parse_srcset(srcset) if "{" not in one.reference]
    found = parse_srcset(element.attr("srcset") or "")
    return [] if lazy and len(found) == 1 else found  # beside a lazy address, a lone candidate is the placeholder
