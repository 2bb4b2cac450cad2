"""How much a few repeated elements look like records, and not like a menu, a layout or the sections of an article."""

from collections import Counter
from itertools import islice

from turbohtml import Element

from netrake.read.rows.markup import DATE, HEADINGS, LEADERS, PRICE, kind_of, parts_of

# A link that stands by itself. One in a sentence, or to a place on this page, is no sign of a record.
_OWN_LINK = "a[href]:not([href^='#'], p a), p > a:only-child[class]"
_TITLE_LINK = ":is(h2,h3,h4,h5,dt,[class*=title]) a[href]:not([href*='#']), a[href] :is(h2,h3,h4,h5)"
_BYLINE = "time,[class*=author],[class*=avatar],[class*=username]"


def shape_of(row: Element) -> set[tuple[str, str]]:
    """The tags and classes with which the row begins."""
    elements = (element for part in parts_of(row) for element in part.iter_elements(None, True))
    return {(element.tag, kind_of(element.attr("class"))) for element in islice(elements, 30)}


def likeness(rows: list[Element], texts: list[list[str]]) -> float:
    """From 0 to 1. `texts` has each row's pieces of text."""
    seen = Counter(piece for pieces in texts for piece in set(pieces))
    varying = sorted(sum(seen[piece] < len(rows) for piece in pieces) for pieces in texts)[(len(rows) - 1) // 2]
    if not varying:
        return 0.0
    shapes = [shape_of(row) for row in rows]
    usual = {step for step, count in Counter(s for shape in shapes for s in shape).items() if count > 0.6 * len(rows)}
    alike = sum(len(shape & usual) / len(shape) for shape in shapes) / len(shapes)

    def most(selector: str) -> bool:
        return sum(row.matches(selector) or row.select_one(selector) is not None for row in rows) > 0.6 * len(rows)

    brief = ["\n".join(piece for piece in pieces[:60] if len(piece) < 60) for pieces in texts]
    priced = sum(PRICE.search(text) is not None for text in brief) > len(rows) / 2
    signed = most(_BYLINE) or sum(DATE.search(text) is not None for text in brief) > 0.6 * len(rows)
    linked, pictured = most(_OWN_LINK), most("img")
    signs = linked + priced + signed + pictured / 2 + any(tag in HEADINGS for tag, _ in usual) / 2
    score = alike * min(1.0, (varying + pictured) / 3) * min(1.0, 0.3 + 0.3 * signs + 0.02 * len(usual))

    size = sum(sum(map(len, pieces)) for pieces in texts) / len(rows)
    if rows[0].tag in HEADINGS:
        return score if most(_TITLE_LINK) or (size < 400 and (priced or signed)) else 0.1 * score
    if size > 350 and rows[0].tag not in LEADERS and not (signed or most(_TITLE_LINK) or (priced and size < 1500)):
        return 0.3 * score
    return score if linked or priced or signed or varying > 2 else 0.5 * score
