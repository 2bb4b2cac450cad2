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


class Flattener:
    """References and nested properties let a small page describe a vast tree, so the output has a budget."""

    def __init__(self, document: Document, graph: Graph) -> None:
        self.document, self.graph = document, graph
        self.budget = 1_000_000 + 10 * document.size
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
        fields = {}
        for key, value, element in self._fields(node, "", (node.get("@id"),)):
            if key != "@type":
                fields[key] = Value(value, item.source, where=self._place(element or item.element))
        return Record(encodable(next(iter(types_of(node)), item.source)), fields)

    def _fields(self, node: Node, prefix: str, path: tuple[Any, ...]) -> Iterator[tuple[str, Any, Element | None]]:
        """One nested item gives dotted names; several stay a list of objects, so that each keeps its own values."""
        for name in node:
            if self.budget <= 0:
                return
            key = prefix + encodable(name)
            values = types_of(node) if name == "@type" else self.graph.values(node, name, None)
            self.budget -= len(key) + _VALUE_COST * (1 + len(values))
            if name in ("@context", "@graph"):
                continue
            if len(values) == 1 and isinstance(values[0], dict):
                yield from self._inner(values[0], key + ".", path)
            elif found := [plain for value in values if (plain := self._plain(value, path)) not in (None, "", {}, [])]:
                element = values[0].element if isinstance(values[0], Leaf) else None
                yield key, found[0] if len(found) == 1 else found, element

    def _inner(self, node: Node, prefix: str, path: tuple[Any, ...]) -> Iterator[tuple[str, Any, Element | None]]:
        name = node.get("@id")
        if isinstance(name, str) and name in path:  # a reference back to an item that holds this one
            node = {"@id": name}
        if len(path) <= _DEEPEST:
            yield from self._fields(node, prefix, (*path, name))

    def _plain(self, value: Any, path: tuple[Any, ...]) -> Any:
        if self.budget <= 0:
            return None
        if isinstance(value, Leaf):
            text = encodable(value.read())
            self.budget -= len(text) if value.attribute else len(value.element.html)
            return self.document.absolute(text) if value.is_address else text
        if isinstance(value, Number):
            return float(value) if isfinite(float(value)) else None
        if isinstance(value, str):
            self.budget -= len(value)
            return encodable(unescaped(value).strip())
        if isinstance(value, dict):
            return {key: inner for key, inner, _ in self._inner(value, "", path)}
        if isinstance(value, list):
            self.budget -= _VALUE_COST * len(value)
            return [self._plain(inner, (*path, None)) for inner in value] if len(path) <= _DEEPEST else None
        return value

    def _place(self, element: Element) -> str:
        if element not in self.places and len(self.places) < _MOST_PLACES:
            self.places[element] = place(element)
        return self.places.get(element, "")
