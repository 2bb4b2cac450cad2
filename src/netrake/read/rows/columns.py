"""Lining up the parts of rows that have no headers.

All rows are walked together. The elements at the same place in every row are a slot, which either is one column or
divides into the slots of its children. Deciding once for all rows keeps a post's text in one field, whether it has one
paragraph or twenty.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from turbohtml import Element, Node, Text

from netrake.read.document import Document, squash
from netrake.read.fields.content import UNSHOWN, image_address, text_of
from netrake.read.rows.groups import LEADERS
from netrake.read.rows.markup import HEADINGS, PRICE, kind_of, link_address, shown_text, trailing
from netrake.read.rows.names import meaning_of, own_name, slug, unique

_SKIPPED = frozenset({*UNSHOWN, "svg", "button", "select", "input", "textarea", "meta", "link", "source", "nav", "hr"})
_UNSEEN_KINDS = frozenset({"sr-only", "visually-hidden", "visuallyhidden", "screen-reader-text", "u-srOnly"})
_PROSE = frozenset({"p", "br", "blockquote", "pre"})
_LISTED = frozenset({"a", "li", "img"})  # several of these side by side are one list
_MOST_COLUMNS = 80


@dataclass(slots=True)
class _Slot:
    members: list[tuple[int, Element]]  # with the number of the row
    name: str  # from the nearest element above that has one


@dataclass(slots=True)
class _Column:
    kind: str  # text, url or image
    name: str
    values: dict[int, str]  # by the number of the row
    tag: str = ""


def read_columns(rows: list[Element], document: Document) -> list[dict[str, str]]:
    """The fields of each row."""
    columns = _named(list(_columns(rows, document)), len(rows))
    return [{name: values[row] for name, values in columns.items() if row in values} for row in range(len(rows))]


def _columns(rows: list[Element], document: Document) -> Iterator[_Column]:
    slots = [*reversed(_slots(_continuations(rows), "")), _Slot(list(enumerate(rows)), "")]
    while slots:
        slot = slots.pop()
        members, first = slot.members, slot.members[0][1]
        name = "" if first is rows[0] and first.tag not in LEADERS else _name(first, slot.name)
        if first.tag == "img":
            yield _column("image", name, ((row, image_address(image, document)) for row, image in members))
            continue
        children = [(row, element.children) for row, element in members]
        inner = _slots(children, name)
        if not inner or (first is not rows[0] and _is_one_value(first)):
            inner = []
            yield _column("text", name, ((row, _value(element)) for row, element in members), first.tag)
        elif _has_prose(children, inner):
            inner = [child for child in inner if _stands_apart(child, slot)]
            apart = {element for child in inner for _, element in child.members}
            yield _column("text", name, ((row, _text_around(element, apart)) for row, element in members), first.tag)
        if first.tag == "a" or (not inner and name in ("title", "author", "name")):
            links = ((row, e if e.tag == "a" else e.select_one("a")) for row, e in members)
            yield _column("url", name, ((row, link_address(link, document)) for row, link in links))
        slots.extend(reversed(inner))


def _continuations(rows: list[Element]) -> list[tuple[int, Sequence[Node]]]:
    """The siblings that belong to each row: after a heading or a dt, or the second line of a two-line table row."""
    if rows[0].tag not in LEADERS and rows[0].tag != "tr":
        return []
    following = [trailing(row) for row in rows]
    usual = Counter(map(len, following)).most_common(1)[0][0]
    return [(row, parts if rows[0].tag in LEADERS else parts[:usual]) for row, parts in enumerate(following)]


def _slots(children: list[tuple[int, Sequence[Node]]], name: str) -> list[_Slot]:
    slots: dict[tuple[str, str, int], _Slot] = {}
    for row, nodes in children:
        seen: dict[tuple[str, str], int] = {}
        for node in nodes:
            if not isinstance(node, Element) or (tag := node.tag) in _SKIPPED:
                continue
            kind = kind_of(node.attr("class"))
            if kind in _UNSEEN_KINDS:
                continue
            place = seen[tag, kind] = seen.get((tag, kind), 0) + 1
            key = tag, kind, 1 if tag in _LISTED else min(place, 12)
            if key not in slots:
                slots[key] = _Slot([], name)
            slots[key].members.append((row, node))
    return list(slots.values())


def _name(element: Element, above: str) -> str:
    meant = meaning_of(element)
    if meant in ("name", "title") and above == "author":
        return above
    if above == "old_price" and meant == "price":
        return above
    return meant or (above if above in ("title", "price", "author") else own_name(element.attr("class")) or above)


def _is_one_value(element: Element) -> bool:
    """A date or a price stays whole, however many spans draw it."""
    if element.tag in ("time", "p") and not element.select_one("[class],a,time,b,strong,img"):
        return True
    text = element.text
    return len(text) < 60 and bool(PRICE.fullmatch(squash(text))) and not element.select_one("img,a,del,s")


def _has_prose(children: list[tuple[int, Sequence[Node]]], inner: list[_Slot]) -> bool:
    if any(e.tag in _PROSE and not e.attr("class") for e in (slot.members[0][1] for slot in inner)):
        return True
    return any(isinstance(node, Text) and not node.data.isspace() for _, nodes in children for node in nodes)


def _stands_apart(child: _Slot, parent: _Slot) -> bool:
    """Whether an element amid running text is a field of its own. In a long text, only what the template puts there."""
    first = child.members[0][1]
    if first.tag == "br":
        return False
    regular = len({row for row, _ in child.members}) >= 0.8 * len({row for row, _ in parent.members})
    short = all(len(element.text) < 400 for _, element in parent.members[:20])
    if first.tag in ("b", "strong", "dt", "span") and first.text.rstrip().endswith(":"):
        return short and regular
    if first.tag in HEADINGS or first.tag == "time" or (first.attr("class") and first.tag != "blockquote"):
        return regular or (short and meaning_of(first) != "")
    if first.tag == "p":
        return regular and parent.members[0][1].select_one("h2,h3,h4,img,a") is not None and short
    return regular and (short or first.tag == "div") and first.tag in ("a", "img", "div", "span", "ul", "small")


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


def _column(kind: str, name: str, values: Iterable[tuple[int, str | None]], tag: str = "") -> _Column:
    """Several texts of one row are joined; of several addresses, the first is kept."""
    found: dict[int, list[str]] = {}
    for row, value in values:
        if value:
            found.setdefault(row, []).append(value)
    return _Column(kind, name, {row: ", ".join(v) if kind == "text" else v[0] for row, v in found.items()}, tag)


def _named(columns: list[_Column], count: int) -> dict[str, dict[int, str]]:
    """The columns that hold data, each under a name of its own."""
    kept = sorted(enumerate(_data_columns(columns, count)), key=lambda entry: len(entry[1].values) < count / 2)
    named: dict[str, dict[int, str]] = {}
    places: dict[str, int] = {}
    for place, column in kept[:_MOST_COLUMNS]:
        if any(column.values.items() <= other.items() for other in named.values()) and column.kind != "text":
            continue  # the picture and the title lead to the same page
        # Variants of one part, such as a name with and without a link, never meet in a row and share a column.
        clashing = {name for name, other in named.items() if not other.keys().isdisjoint(column.values)}
        name = unique(column.name, clashing)
        named.setdefault(name, {}).update(column.values)
        places.setdefault(name, place)
    return {name: named[name] for name in sorted(named, key=places.__getitem__)}


def _data_columns(columns: list[_Column], count: int) -> Iterator[_Column]:
    """Drops the template's own words. A label among them names the column after it."""
    titled = any(column.name == "title" and column.kind == "text" and column.values for column in columns)
    label, control = "", False
    for column in columns:
        if not column.values:
            continue
        sample = next(iter(column.values.values()))
        constant = len(set(column.values.values())) == 1 and len(column.values) > min(2, count - 1)
        if column.kind == "image":
            column.name = "avatar" if column.name in ("avatar", "author") else "image"
        elif column.kind == "url":
            if control:
                continue
            column.name = f"{column.name}_url" if column.name in ("author", "avatar", "category", "tags") else "url"
        else:
            control = constant and column.tag == "a" and not column.name
            if constant and len(sample) < 40 and (sample.endswith(":") or column.tag in ("dt", "th", "label")):
                label = slug(sample)
                continue
            if control or not any(re.search(r"[^\s|•·,/()»–—:-]", value) for value in column.values.values()):
                continue
            if constant and not column.name and not re.search(r"\d", sample):
                continue
            if not label and not column.name and column.tag == "a" and not titled and len(column.values) > count / 2:
                column.name, titled = "title", True
            column.name = label or column.name or ("price" if PRICE.fullmatch(sample) else "text")
            label = ""
        yield column
