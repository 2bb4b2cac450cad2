"""The addresses that one picture or recording has in the markup, the best first."""

import re
from collections.abc import Iterable
from functools import lru_cache

from turbohtml import Element

from netrake.read.finds.srcset import Candidate, parse_srcset
from netrake.scope.kinds import FILE_KINDS, PAGE_ENDINGS, ending_of

# Zoom and lightbox scripts keep the original in these.
_FULL_SIZE = (
    *"data-orig-file data-full data-full-src data-full-url data-full-image data-fullsize data-fullsize-src".split(),
    *"data-zoom-image data-zoom-src data-zoom data-hires data-highres data-old-hires data-big".split(),
    *"data-large_image data-pswp-src data-mfp-src zoomfile".split(),
)
# Lazy loaders keep the real address in these, and a placeholder in src.
LAZY = (
    *"data-original data-src data-lazy-src data-lazy data-lazyload data-lazy-load data-original-src".split(),
    *"data-echo data-flickity-lazyload data-splide-lazy data-actualsrc data-img-src data-cfsrc".split(),
)
_LARGE = ("data-large", "data-large-src", "data-large-file")
_BEYOND_SRC = frozenset((*LAZY, *_LARGE, "srcset"))

# Every theme and plug-in coins its own attributes, so the rest are told by the words in their names.
_SAYS_LARGER = re.compile(r"data-(?:.*[-_])?(?:full|zoom|hi-?res|high|big|retina|2x)(?:$|[-_]|size|res|im|src|url)")
_SAYS_LAZY = re.compile(r"(?:src|url|img|image|file|lazy)$")
_SAYS_OTHER = re.compile(r"thumb|small|mob|tiny|low|blur|lqip|placeholder|fallback|error|hover|share|pin-|avatar")
_PLACEHOLDER = re.compile(
    r"(?:[^/]*[-_])?(?:lazy(?:load)?|placeholder|blank|spacer|loading|pixel|1x1|transparent)[-_\dx]*\.(?:gif|png|svg|jpg)"
    r"|(?:none|gr[ae]y|clear|empty)\.gif",
    re.IGNORECASE,
)
_QUOTED = re.compile(r"""["']([^"'\s]++)(?=["'])""")

# The same attributes also hold switches ("true", "1.5"), JSON and templates ("a_{width}.jpg").
_ADDRESS = re.compile(r"(?!data:|blob:)(?=[^{]*+$).*?(?:[/?]|\.[a-z])", re.IGNORECASE)
_LEAST_WIDTH = re.compile(r"min-width:\s*(\d{1,9})")
_NUMBER = re.compile(r"\d{1,9}")


def stated(element: Element, names: Iterable[str]) -> list[str]:
    """The addresses in these attributes, which no standard defines."""
    return [value.strip() for value in map(element.attr, names) if value and _ADDRESS.match(value.strip())]


def full_sizes(element: Element) -> list[str]:
    """The originals that an element keeps for a zoom or a lightbox."""
    known, coined = _full_size_names(tuple(element.attrs))
    return stated(element, known) + _pictures(stated(element, coined)) if known or coined else []


def opened_by_script(element: Element) -> list[str]:
    """The pictures that a click may open, where no link says so: in a call such as popup('a.jpg'), or in any data."""
    calls = _QUOTED.findall(f"{element.attr('href', '')} {element.attr('onclick', '')}")
    names = (name for name in element.attrs if name.startswith("data-") and not _SAYS_OTHER.search(name))
    data = (value for value in stated(element, names) if " " not in value)  # a caption may end in a file's name
    return _pictures([*calls, *data] if element.tag == "a" else calls)


def shown_sizes(image: Element) -> list[str]:
    """What an img element may load, now or once a script has run, as written."""
    src = (image.attr("src") or "").strip()
    picture = image.parent
    sources = picture.select("source") if isinstance(picture, Element) and picture.tag == "picture" else []
    waits = not is_fetched(src) or _PLACEHOLDER.fullmatch(src.partition("?")[0].rpartition("/")[2])
    sets = _lazy_sets(image)
    if not (sources or waits or sets) and _BEYOND_SRC.isdisjoint(image.attrs):
        return [src]

    lazy = stated(image, LAZY)
    if waits and not lazy:
        names = (name for name in image.attrs if name != "src" and _SAYS_LAZY.search(name))
        coined = stated(image, (name for name in names if not _SAYS_OTHER.search(name)))
        lazy = [one for one in coined if ending_of(one) not in PAGE_ENDINGS or "?" in one][:1]
    own = _candidates(image, lazy=bool(lazy))
    if (plain := lazy[0] if lazy else src) and (lazy or not (waits or any(map(image.attr, sets)))):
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


@lru_cache(maxsize=2000)
def _full_size_names(names: tuple[str, ...]) -> tuple[list[str], list[str]]:
    coined = [name for name in names if _SAYS_LARGER.match(name) and not _SAYS_OTHER.search(name)]
    return [name for name in _FULL_SIZE if name in names], [name for name in coined if name not in _FULL_SIZE]


def _pictures(references: list[str]) -> list[str]:
    return [one for one in references if FILE_KINDS.get(ending_of(one)) == "pictures" and is_fetched(one)]


def _lazy_sets(element: Element) -> list[str]:
    names = (name for name in element.attrs if name.endswith(("-srcset", "-original-set")))
    return [name for name in names if not _SAYS_OTHER.search(name)]


def _candidates(element: Element, lazy: bool = False) -> list[Candidate]:
    for name in _lazy_sets(element):
        if srcset := element.attr(name):
            return [one for one in parse_srcset(srcset) if "{" not in one.reference]
    found = parse_srcset(element.attr("srcset") or "")
    return [] if lazy and len(found) == 1 else found  # beside a lazy address, a lone candidate is the placeholder
