"""CSS selectors for an element, from its own marks and its ancestors'."""

import re
from collections.abc import Iterator

from turbohtml import Element, Node

# Long numbers belong to one page or one build, and would not be found again.
_LASTING = re.compile(r"(?!.*\d{3})[A-Za-z_][\w-]{0,80}", re.ASCII)
_NAMING_ATTRIBUTES = ("itemprop", "property", "name", "rel", "data-testid", "data-test", "data-field", "data-label")


def tag_of(element: Element) -> str:
    """The tag as a selector can spell it."""
    return element.tag if re.fullmatch(r"[a-z][a-z0-9-]*", element.tag) else "*"


def marks(element: Element) -> Iterator[str]:
    """Simple selectors that name the element by what it is, the most telling first."""
    tag = tag_of(element)
    for name in _NAMING_ATTRIBUTES:
        if re.fullmatch(r"[\w:. -]{1,60}", value := element.attr(name) or ""):
            yield f"{tag}[{name}='{value}']"
    if _LASTING.fullmatch(identifier := element.attr("id") or ""):
        yield f"#{identifier}"
    classes = [name for name in (element.attr("class") or "").split() if _LASTING.fullmatch(name)][:4]
    yield from (f"{tag}.{name}" for name in classes)
    if len(classes) > 1:
        yield ".".join([tag, *classes])


def lineage(element: Element, top: Node) -> list[Element]:
    """The element and its ancestors below `top`, innermost first."""
    line: list[Element] = []
    for node in (element, *element.ancestors):
        if node is top or not isinstance(node, Element):
            break
        line.append(node)
    return line


def place(element: Element) -> int:
    """Its number among the siblings with its tag, from 1."""
    return 1 + sum(isinstance(node, Element) and node.tag == element.tag for node in element.previous_siblings)


def counted_step(element: Element) -> str:
    """One step of a path that counts its way down."""
    alone = place(element) == 1 and not any(
        isinstance(node, Element) and node.tag == element.tag for node in element.next_siblings
    )
    return tag_of(element) if alone else f"{tag_of(element)}:nth-of-type({place(element)})"


def css_selectors(element: Element, top: Node) -> Iterator[tuple[str, float]]:
    """Selectors that find the element inside `top`, each with how well its kind lasts from page to page."""
    line = lineage(element, top)
    if not line:
        yield ".", 3.0
        return
    own = [(mark, _mark_weight(mark)) for mark in marks(element)]
    own.append((tag_of(element), 3.0 if element.tag in ("h1", "title", "time") else 2.0))
    # Links to authors, brands or genres begin alike.
    if kind := re.match(r"(?:https?://[^/]+)?(/?[A-Za-z_.-]{2,30}[/?])", element.attr("href") or ""):
        own.append((f"{tag_of(element)}[href*='{kind[1]}']", 2.4))
    yield from own

    anchors = [(depth, mark) for depth, above in enumerate(line) if depth for mark in list(marks(above))[:3]][:8]
    anchors += [(depth, above.tag) for depth, above in enumerate(line) if depth and above.tag in ("h1", "h2", "h3")]
    steps = [counted_step(above) for above in line[:40]]
    for depth, anchor in anchors:
        far = 0.04 * depth + 0.5 * counts_places(anchor)
        for mark, weight in own:
            yield f"{anchor} {mark}", (weight if counts_places(mark) else max(weight, 2.7)) - 0.1 - far
        if depth <= len(steps):
            yield " > ".join([anchor, *map(tag_of, reversed(line[:depth]))]), 2.6 - far
            yield _counted([anchor, *reversed(steps[:depth])], 2.0 - far)
    start = [":scope"] if isinstance(top, Element) and len(line) == len(steps) else []
    yield _counted([*start, *reversed(steps)], 1.6)


def counts_places(selector: str) -> bool:
    """Whether it tells an element by its number, as `#spec_12` does. ASP.NET begins every id with ctl00."""
    return ":nth-of-type" in selector or re.search(r"[#.][\w-]*\d", selector.replace("ctl00", "")) is not None


def _mark_weight(mark: str) -> float:
    if counts_places(mark):
        return 2.2
    return 3.7 if mark.startswith("#") or "[" in mark else 3.0


def _counted(steps: list[str], weight: float) -> tuple[str, float]:
    path = " > ".join(steps)
    return path, weight - min(1.2, 0.3 * path.count(":nth-of-type"))
