"""Declared items as flat records."""

from collections.abc import Iterator
from math import isfinite
from typing import Any

from turbohtml import Element

from netrake.read.declared.items import Graph, Item, Leaf, Node, Number, types_of
from netrake.read.document import Document
from netrake.read.values import Record, Value
from netrake.read.wording import encodable, place, unescaped

_DEEPEST = 6
_MOST_PLACES = 2000  # a selector takes time in step with the element's siblings
_VALUE_COST = 20
# Reading a text takes time in step with its markup. Measuring that takes as long again, so the first few go without.
_UNMEASURED_TEXTS = 16
_EMPTY: tuple[Any, ...] = (None, "", {}, [])

Path = tuple[Any, ...]  # the ids of the items that hold a value, the outermost first


class Flattener:
    """References and nested properties let a small page describe a vast tree, so the output has a budget."""

    def __init__(self, document: Document, graph: Graph) -> None:
        self.document, self.graph = document, graph
        self.budget = 1_000_000 + 10 * document.size
        self.texts_read = 0
        self.places: dict[Element, str] = {}

    def records(self, item: Item) -> Iterator[Record]:
        """The item's record, then one for each entry if it is a list."""
        yield self._record(item, item.node)
        if "ItemList" in item.types and self.budget > 0:
            for entry in self.graph.values(item.node, "itemListElement", None):
                if isinstance(entry, dict):
                    inner = (value for value in self.graph.values(entry, "item") if isinstance(value, dict))
                    yield self._record(item, next(inner, entry))

    def _record(self, item: Item, node: Node) -> Record:
        found: dict[str, Any] = {}
        elements: dict[str, Element] = {}
        self._flatten(node, "", (node.get("@id"),), found, elements)
        found.pop("@type", None)
        source = item.source
        where = self.place(item.element) if len(elements) < len(found) else ""
        fields = {key: Value(value, source, "", where) for key, value in found.items()}
        for key, element in elements.items():
            if key in fields:
                fields[key].where = self.place(element)
        return Record(encodable(next(iter(types_of(node)), source)), fields)

    def _flatten(self, node: Node, prefix: str, path: Path, found: Node, elements: dict[str, Element]) -> None:
        """Add the node's values to `found`, and to `elements` the places of those that have one of their own.

        One nested item gives dotted names; several stay a list of objects, so that each keeps its own values.
        """
        for name, stated in node.items():
            if self.budget <= 0:
                return
            key = prefix + (name if name.isascii() else encodable(name))
            self.budget -= len(key) + 2 * _VALUE_COST
            if name == "@context" or name == "@graph":
                continue
            if type(stated) is str and (name != "@type" or stated.isalnum()):  # the commonest in JSON
                self.budget -= len(stated)
                if text := stated.strip() if stated.isascii() and "&" not in stated else _cleaned(stated):
                    found[key] = text
                continue
            if type(stated) is list and len(stated) == 1 and type(stated[0]) is Leaf:  # the commonest in markup
                if read := self._read(stated[0]):
                    found[key], elements[key] = read, stated[0].element
                continue
            values = types_of(node) if name == "@type" else self.graph.values(node, name, None)
            if len(values) != 1:
                self.budget -= _VALUE_COST * len(values)
                kept = [plain for value in values if (plain := self._plain(value, path)) not in _EMPTY]
                if not kept:
                    continue
                found[key] = kept[0] if len(kept) == 1 else kept
            elif isinstance(values[0], dict):
                self._flatten_inner(values[0], key + ".", path, found, elements)
            elif (plain := self._plain(values[0], path)) not in _EMPTY:
                found[key] = plain
            else:
                continue
            if isinstance(values[0], Leaf):
                elements[key] = values[0].element

    def _flatten_inner(self, node: Node, prefix: str, path: Path, found: Node, elements: dict[str, Element]) -> None:
        name = node.get("@id")
        if isinstance(name, str) and name in path:  # a reference back to an item that holds this one
            node = {"@id": name}
        if len(path) <= _DEEPEST:
            self._flatten(node, prefix, (*path, name), found, elements)

    def _plain(self, value: Any, path: Path) -> Any:
        if self.budget <= 0:
            return None
        if isinstance(value, Leaf):
            return self._read(value)
        if isinstance(value, dict):
            found: Node = {}
            self._flatten_inner(value, "", path, found, {})
            return found
        if isinstance(value, Number):
            return float(value) if isfinite(float(value)) else None
        if isinstance(value, str):
            self.budget -= len(value)
            return _cleaned(value)
        if isinstance(value, list):
            self.budget -= _VALUE_COST * len(value)
            return [self._plain(inner, (*path, None)) for inner in value] if len(path) <= _DEEPEST else None
        return value

    def _read(self, leaf: Leaf) -> str | None:
        text = leaf.read()
        self.budget -= len(text)
        if leaf.attribute:
            return self.document.absolute(text) if leaf.is_address else text
        self.texts_read += 1
        if self.texts_read > _UNMEASURED_TEXTS:
            self.budget -= len(leaf.element.html)
        return text

    def place(self, element: Element) -> str:
        where = self.places.get(element)
        if where is None and len(self.places) < _MOST_PLACES:
            where = self.places[element] = place(element)
        return where or ""


def _cleaned(text: str) -> str:
    return encodable(unescaped(text).strip())
