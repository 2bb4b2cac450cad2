"""Lining up the parts of rows that have no headers.

All rows are walked together. The elements at the same place in every row are a slot, which either is one column or
divides into the slots of its children. Deciding once for all rows keeps a post's text in one field, whether it has one
paragraph or twenty.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from turbohtml import Element, Node, Text

from netrake.read.document import Document, squash
from netrake.read.fields.content import UNSHOWN, image_address, text_of
from netrake.read.rows.markup import HEADINGS, LEADERS, PRICE, kind_of, link_address, shown_text, trailing
from netrake.read.rows.names import meaning_of, own_name, slug

_SKIPPED = frozenset({*UNSHOWN, "svg", "button", "select", "input", "textarea", "meta", "link", "source", "nav", "hr"})
_UNSEEN_KINDS = frozenset({"sr-only", "visually-hidden", "visuallyhidden", "screen-reader-text", "u-srOnly"})
_PROSE = frozenset({"p", "br", "blockquote", "pre"})
_LISTED = frozenset({"a", "li", "img"})  # several of these side by side are one list
_WIDEST = 40  # slots under one slot

_Children = list[tuple[int, Sequence[Node]]]  # with the number of the row


@dataclass(slots=True, eq=False)
class Column:
    """What the rows have at one place."""

    kind: str  # text, url or image
    name: str  # the usual name that the markup suggests, if any
    own: str  # the site's own word for it, if any
    values: dict[int, str]  # by the number of the row
    linked: bool = False  # it is the text of a link
    remnant: bool = False  # it is the text left between other columns
    labelled: bool = False  # its name is a label that the page shows
    link_text: "Column | None" = None  # of a url column, if the link is one piece of text


@dataclass(slots=True)
class _Slot:
    members: list[tuple[int, Element]]  # with the number of the row
    name: str = ""
    own: str = ""
    linked: bool = False
    label: str = ""

    def column(self, kind: str, values: Iterable[tuple[int, str | None]], remnant: bool = False) -> Column:
        """Several texts of one row are joined; of several addresses, the first is kept."""
        found: dict[int, list[str]] = {}
        for row, value in values:
            if value:
                found.setdefault(row, []).append(value)
        joined = {row: ", ".join(dict.fromkeys(v)) if kind == "text" else v[0] for row, v in found.items()}
        return Column(kind, slug(self.label) or self.name, self.own, joined, self.linked, remnant, bool(self.label))


def columns_of(rows: list[Element], document: Document) -> Iterator[Column]:
    """The columns, in page order."""
    whole, nested = _Slot(list(enumerate(rows)), linked=rows[0].tag == "a"), set(rows)
    if rows[0].tag in LEADERS:
        whole.name = "title"
    slots = [*reversed(_slots(_continuations(rows), _Slot(whole.members), nested)), whole]
    while slots:
        slot = slots.pop()
        members, first = slot.members, slot.members[0][1]
        if first.tag == "img":
            yield slot.column("image", ((row, image_address(image, document)) for row, image in members))
            continue
        if slot.label:
            yield slot.column("text", ((row, text_of(e).removeprefix(slot.label).strip()) for row, e in members))
            continue
        inner: list[_Slot] = []
        if not _is_one_value(first) or (slot is whole and not slot.name):
            children = [(row, element.children) for row, element in members]
            inner = _slots(children, slot, nested)
        text = None
        if not inner:
            slot.linked = slot.linked or (first.tag in HEADINGS and first.select_one("a") is not None)
            yield (text := slot.column("text", ((row, _value(element)) for row, element in members)))
        elif _has_prose(children, inner):
            short = all(len(element.text) < 400 for _, element in members[:20])
            inner = [child for child in inner if _stands_apart(child, slot, short)]
            apart = {element for child in inner for _, element in child.members}
            yield slot.column("text", ((row, _text_around(e, apart)) for row, e in members), remnant=bool(apart))
        if first.tag == "a" or (not inner and slot.name in ("title", "author", "name")):
            links = ((row, e if e.tag == "a" else e.select_one("a")) for row, e in members)
            addresses = slot.column("url", ((row, link_address(link, document)) for row, link in links))
            addresses.link_text = text if text and text.values else None
            yield addresses
        slots.extend(reversed(inner))


def _continuations(rows: list[Element]) -> _Children:
    """The siblings that belong to each row: after a heading or a dt, or the second line of a two-line table row."""
    if rows[0].tag not in LEADERS and rows[0].tag != "tr":
        return []
    following = [trailing(row) for row in rows]
    counts = [len(parts) for parts in following[:-1]]
    # Nothing marks the end of the last row.
    most = max(counts) if rows[0].tag in LEADERS else Counter(counts).most_common(1)[0][0]
    return [(row, parts[:most]) for row, parts in enumerate(following)]


def _slots(children: _Children, above: _Slot, rows: set[Element]) -> list[_Slot]:
    """Sorts the children by tag, class and order; or by their label, which holds when the order changes."""
    found = [
        (row, node, tag, _label(node, tag))
        for row, nodes in children
        for node in nodes
        if isinstance(node, Element) and (tag := node.tag) not in _SKIPPED and node not in rows
    ]
    labels = Counter(label for *_, label in found if label)
    slots: dict[tuple[str, str, int], _Slot] = {}
    seen: dict[tuple[int, str, str], int] = {}
    for row, element, tag, label in found:
        kind = kind_of(element.attr("class"))
        if kind in _UNSEEN_KINDS or (tag == "dt" and shown_text(element) in labels):
            continue
        if label and labels[label] >= max(2, len(children) / 5):
            key = "", label, 0
        else:
            place = seen[row, tag, kind] = seen.get((row, tag, kind), 0) + 1
            key, label = (tag, kind, 1 if tag in _LISTED else min(place, 12)), ""
        if key not in slots:
            if len(slots) == _WIDEST:
                continue
            own = own_name(element.attr("class")) or above.own
            slots[key] = _Slot([], _name(element, above.name), own, above.linked or tag == "a", label)
        slots[key].members.append((row, element))
    return list(slots.values())


def _label(element: Element, tag: str) -> str:
    """The label of `<li><b>Joined:</b> 2019</li>` or of a dd."""
    if tag == "dd":
        term = next((node for node in element.previous_siblings if isinstance(node, Element)), None)
        if term and term.tag == "dt" and not term.select_one("a,img") and len(text := shown_text(term)) < 30:
            return text
    if len(element) < 2:
        return ""
    pieces = element.stripped_strings
    first = next(pieces, "")
    if not first.endswith(":") or len(first) > 30:
        return ""
    rest = list(pieces)
    return squash(first) if 0 < len(rest) < 5 and not any(piece.endswith(":") for piece in rest) else ""


def _name(element: Element, above: str) -> str:
    meant = meaning_of(element)
    if (above, meant) in (("author", "name"), ("author", "title"), ("old_price", "price"), ("avatar", "author")):
        return above
    return meant or above


def _is_one_value(element: Element) -> bool:
    """A heading, a date or a price stays whole, however many spans draw it."""
    if element.tag in HEADINGS:
        return not element.select_one("div,img,time,[class*=price]") and len(element.select("a")) < 2
    if element.tag == "time":
        return True
    if len(element) < 2:
        return False
    text = squash(element.text[:400])
    return len(text) < 30 and bool(PRICE.fullmatch(text)) and not element.select_one("img,a,del,s")


def _has_prose(children: _Children, inner: list[_Slot]) -> bool:
    if any(e.tag in _PROSE and not e.attr("class") for e in (slot.members[0][1] for slot in inner)):
        return True
    return any(isinstance(node, Text) and not node.data.isspace() for _, nodes in children for node in nodes)


def _stands_apart(child: _Slot, parent: _Slot, short: bool) -> bool:
    """Whether an element amid running text is a field of its own. In a long text, only what the template puts there."""
    first = child.members[0][1]
    if first.tag in ("br", "blockquote", "pre", "b", "em", "i", "mark", "code") and not child.name:
        return False
    regular = len({row for row, _ in child.members}) >= max(2, 0.8 * len({row for row, _ in parent.members}))
    if child.label or first.tag in HEADINGS or first.tag == "time":
        return regular or (short and first.tag not in HEADINGS)
    if first.attr("class"):
        return (regular and (short or first.tag != "a")) or (short and meaning_of(first) != "")
    if first.tag == "p":
        return regular and short and parent.members[0][1].select_one("h2,h3,h4,:scope > a") is not None
    return regular and (first.tag == "div" or (short and first.tag in ("a", "img", "span", "ul", "small")))


def _text_around(element: Element, apart: set[Element]) -> str:
    if not apart:
        return shown_text(element)
    pieces = []
    for node in element.children:
        if isinstance(node, Text):
            pieces.append(node.data)
        elif isinstance(node, Element) and node not in apart and node.tag not in _SKIPPED:
            pieces.append(text_of(node))
    return squash(" ".join(pieces))


def _value(element: Element) -> str:
    return (element.tag == "time" and element.attr("datetime")) or shown_text(element)
