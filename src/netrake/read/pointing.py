"""Fields by pointing: a page as inert parts to draw, and lasting selectors for the part that was pointed at."""

from collections.abc import Container, Iterator, Sequence
from itertools import count
from statistics import fmean
from typing import Any

from msgspec.structs import replace
from turbohtml import Element, Namespace, Node, Text

from netrake.errors import UsageError
from netrake.read.document import Document
from netrake.read.fields import Field, Fields
from netrake.read.fields.content import text_of
from netrake.read.fields.selectors import find
from netrake.read.learn.choice import Sample, best_field
from netrake.read.learn.listing import rows_selector
from netrake.read.learn.paths import counts_places, css_selectors, lineage, marks
from netrake.read.learn.sightings import sightings_of
from netrake.read.rows.groups import Outline

MOST_PARTS = 60_000
MOST_COMPARED = 8  # other rows or pages on which a selector is tried

# What is drawn as itself. None of these can load, run or lead to anything with the attributes below.
_TAGS = frozenset(
    """a abbr address article aside b bdi bdo big blockquote body br button caption center cite code col colgroup dd del
    details dfn div dl dt em fieldset figcaption figure font footer h1 h2 h3 h4 h5 h6 header hgroup hr i img ins kbd
    label legend li main mark menu nav ol p picture pre q rp rt ruby s samp section small span strike strong sub summary
    sup table tbody td tfoot th thead time tr tt u ul var wbr""".split()
)
_ATTRIBUTES = "class id style alt width height colspan rowspan align dir lang hidden start".split()
_UNDRAWN = frozenset("head script style template noscript link meta base title source track param datalist".split())
_OPAQUE = frozenset("iframe frame frameset object embed video audio canvas select textarea input".split())


class Pointing:
    """`parts` has `[parent, text]` and `[parent, tag, attributes]`, in page order. A part's place is its number."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.parts: list[list[Any]] = []
        self._elements: dict[int, Element] = {}
        body = document.tree.select_one("body")
        waiting: list[tuple[int, Node]] = [(-1, body)] if body is not None else []
        while waiting and len(self.parts) < MOST_PARTS:
            parent, node = waiting.pop()
            if isinstance(node, Text):
                self.parts.append([parent, node.data])
            elif isinstance(node, Element) and node.tag not in _UNDRAWN:
                self._elements[number := len(self.parts)] = node
                is_html = node.namespace is Namespace.HTML
                attributes = {name: value for name in _ATTRIBUTES if (value := node.attr(name)) is not None}
                tag = node.tag if is_html and node.tag in _TAGS else "div" if node.tag == "form" else "span"
                self.parts.append([parent, tag, attributes])
                if is_html and node.tag not in _OPAQUE:
                    waiting += ((number, child) for child in reversed(list(node.children)))
        self.is_whole = not waiting
        self._numbers = {element: number for number, element in self._elements.items()}

    def styles(self) -> list[str]:
        """The page's own style sheets. Whoever draws them must keep them from loading anything."""
        return [element.text for element in self.document.tree.select("style")]

    def matches(self, fields: Fields) -> dict[str, Any]:
        """The numbers of the rows, and for each field those of its scopes and of the parts that it leaves out."""
        tops = self._tops(fields.rows)
        found = {}
        for name, field in fields.fields.items():
            scopes = [scope for top in tops for scope in _scopes(top, field)]
            left_out = [part for scope in scopes for selector in field.without for part in find(scope, selector)]
            found[name] = {"scopes": self._numbered(scopes), "without": self._numbered(left_out)}
        return {"rows": self._numbered(tops), "fields": found}

    def field_at(
        self, number: int, rows: str | None, others: Sequence[Document], taken: Container[str]
    ) -> tuple[str, Field]:
        """A free name for the part, and the field that reads it here and its like in the other rows or pages."""
        element = self._element(number)
        take = "images" if element.tag == "img" or (not text_of(element) and element.select_one("img")) else "text"
        names = (_name_for(element) + f"_{number}" * (number > 1) for number in count(1))
        return next(name for name in names if name not in taken), Field(self._selector(element, rows, others), take)

    def without_at(self, number: int, rows: str | None, field: Field) -> Field:
        """The field with that part left out, or taken in again if it was left out."""
        element = self._element(number)
        scopes = {scope for top in self._tops(rows) for scope in _scopes(top, field)}
        scope = next((above for above in element.ancestors if above in scopes), None)
        if scope is None:
            raise UsageError("That is not inside this field. Click a part of what is marked, or make the field wider.")
        line = lineage(element, scope)
        kept = tuple(selector for selector in field.without if set(find(scope, selector)).isdisjoint(line))
        if kept != field.without:
            return replace(field, without=kept)
        named = (mark for mark in marks(element) if not counts_places(mark))  # its like goes with it
        return replace(field, without=(*kept, next(named, None) or _best(element, scope, [], alone=True)))

    def rows_at(self, number: int) -> str:
        """The selector of the repeating rows of which one holds that part."""
        line = lineage(self._element(number), self.document.tree)
        for group in Outline(self.document).groups():
            if not set(group.rows).isdisjoint(line):
                return rows_selector(self.document, group.rows)
        for element in line:
            beside = element.parent.children if element.parent is not None else ()
            alike = [each for each in beside if isinstance(each, Element) and _kind(each) == _kind(element)]
            if len(alike) > 1:
                return rows_selector(self.document, alike)
        raise UsageError("Nothing repeats there. Click inside one item of a list or one row of a table.")

    def with_rows(self, fields: Fields, rows: str | None, others: Sequence[Document]) -> Fields:
        """The same fields under other rows, or none. Selectors look inside the row, so each is worked out again."""
        moved = {}
        for name, field in fields.fields.items():
            first = next((scope for top in self._tops(fields.rows) for scope in _scopes(top, field)), None)
            moved[name] = field if first is None else replace(field, select=self._selector(first, rows, others))
        return Fields(rows=rows, fields=moved)

    def _selector(self, element: Element, rows: str | None, others: Sequence[Document]) -> str:
        tops, line = self._tops(rows), set(lineage(element, self.document.tree))
        top = next((top for top in reversed(tops) if top in line), None) if rows else tops[0]
        if top is None:
            return element.xpath_path()  # from the root, so every row gets it
        compared = [(self.document, row) for row in tops if row != top] if rows else [(o, o.tree) for o in others]
        samples = [Sample(*each) for each in compared[:MOST_COMPARED]]
        learned = _learned(element, Sample(self.document, top), samples)
        if learned and (not samples or _finds_in(samples, learned)):
            return learned
        # A label that no other page has is more likely an item's name. But a mere place would give wrong values.
        plain = _best(element, top, samples)
        is_better = _finds_in(samples, plain) and not counts_places(plain) and not plain.startswith("/")
        return plain if is_better or not learned else learned

    def _tops(self, rows: str | None) -> list[Node]:
        tree = self.document.tree
        return [row for row in find(tree, rows) if isinstance(row, Element)] if rows else [tree]

    def _element(self, number: int) -> Element:
        if number not in self._elements:
            raise UsageError("The page has changed since it was shown. Choose it again.")
        return self._elements[number]

    def _numbered(self, found: Sequence[object]) -> list[int]:
        return [self._numbers[each] for each in found if isinstance(each, Element) and each in self._numbers]


def _scopes(top: Node, field: Field) -> Iterator[Element]:
    found = [match for match in find(top, field.select) if isinstance(match, Element)]
    return iter(found if field.all or field.take == "images" else found[:1])


def _finds_in(samples: list[Sample], selector: str) -> bool:
    return any(find(sample.top, selector) for sample in samples)


def _learned(element: Element, example: Sample, others: list[Sample]) -> str | None:
    """For a short text, what `learn` would choose, as that can anchor on a label."""
    value = text_of(element)
    seen = (
        [each for each in sightings_of(value, example.document) if each.element == element]
        if 0 < len(value) < 200
        else []
    )
    field = best_field("", value, {example: seen}, [example, *others]) if seen else None
    is_plain = field is not None and field == Field(field.select) and find(example.top, field.select)[:1] == [element]
    return field.select if field and is_plain else None


def _best(element: Element, top: Node, others: list[Sample], alone: bool = False) -> str:
    def worth(candidate: tuple[str, float]) -> float:
        selector, weight = candidate
        found = find(top, selector)
        if found[:1] != [element] or (alone and len(found) > 1):
            return -1.0
        elsewhere = fmean(bool(find(other.top, selector)) for other in others) if others else 0.0
        return weight + 0.8 * (len(found) == 1) + 2 * elsewhere - len(selector) / 2000

    best = max(css_selectors(element, top), key=worth)
    return best[0] if worth(best) > 0 else element.xpath_path()


def _kind(element: Element) -> tuple[str, list[str]]:
    return element.tag, (element.attr("class") or "").split()[:1]


def _name_for(element: Element) -> str:
    for word in (element.attr("itemprop"), *_kind(element)[1], element.attr("id")):
        if word and word.replace("-", "").replace("_", "").isalpha() and len(word) < 25:
            return word.replace("-", "_").lower()
    if element.closest("h1,h2,h3,h4") is not None:
        return "name"
    return {"img": "picture", "a": "link", "time": "date"}.get(element.tag, "text")
