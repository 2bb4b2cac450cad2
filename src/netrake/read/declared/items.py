"""The one shape that every format is read into: JSON-LD's, with elements standing for the values in markup."""

from typing import Any

from msgspec import Struct
from turbohtml import Element

from netrake.read.wording import shown_text

Node = dict[str, Any]

_WRAPPERS = ("@value", "@list", "@set")


class Number(str):
    """A JSON number with a fraction, as written: 19.90 keeps its zero, and 1.299 is known not to be grouped."""


class Leaf(Struct, gc=False):
    """A value in markup. Its text is read only on demand, as it may be a whole article."""

    element: Element
    attribute: str | None = None

    def read(self) -> str:
        return (self.element.attr(self.attribute) or "").strip() if self.attribute else shown_text(self.element)

    @property
    def is_address(self) -> bool:
        return self.attribute in ("href", "src", "data", "resource")


class Item(Struct):
    source: str
    node: Node
    element: Element
    types: list[str]


# The attribute that holds an element's value in place of its text.
VALUE_ATTRIBUTES = {
    **dict.fromkeys(("a", "area", "link"), "href"),
    **dict.fromkeys(("img", "audio", "video", "source", "track", "embed", "iframe"), "src"),
    **dict.fromkeys(("data", "meter", "input"), "value"),
    "object": "data",
    "time": "datetime",
}


def leaf(element: Element, *attributes: str | None) -> Leaf:
    """The value in the first of these attributes that the element has, or else in its text."""
    for name in attributes:
        if name and element.attr(name):
            return Leaf(element, name)
    return Leaf(element)


def short_name(name: str) -> str:
    """`https://schema.org/Product` and `schema:Product` give `Product`."""
    return name if name.isalnum() else name.rstrip("/").rpartition("/")[2].rpartition("#")[2].rpartition(":")[2]


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def types_of(node: Node) -> list[str]:
    stated = node.get("@type")
    if type(stated) is str and stated.isalnum():
        return [stated]
    return [short_name(name) for name in as_list(stated) if type(name) is str and name]  # a Number is a str too


class Graph:
    """Follows references by id, across all the blocks of a page."""

    def __init__(self, items: list[Item]) -> None:
        self._items = items
        self._by_id: dict[str, Node] | None = None

    def resolve(self, node: Node) -> Node:
        """The full description of a node that is only a reference; any other node as it is."""
        name = node.get("@id")
        if not isinstance(name, str) or len(node) > 1 + ("@type" in node):
            return node
        if self._by_id is None:
            self._by_id = self._index()
        return self._by_id.get(name, node)

    def _index(self) -> dict[str, Node]:
        by_id: dict[str, Node] = {}
        seen: set[int] = set()  # itemref can make a loop
        waiting: list[Any] = [item.node for item in self._items]
        for value in waiting:
            if isinstance(value, list):
                waiting.extend(value)
            elif isinstance(value, dict) and id(value) not in seen:
                seen.add(id(value))
                if isinstance(name := value.get("@id"), str):
                    merged = by_id.setdefault(name, {})  # one thing may be described in several places
                    for key in value:
                        merged.setdefault(key, value[key])
                waiting += [inner for inner in value.values() if type(inner) in (dict, list)]
        return by_id

    def values(self, node: Node, name: str, limit: int | None = 50) -> list[Any]:
        """A property's first values, with references followed and `@value` and `@list` wrappers taken off."""
        stated = node.get(name)
        if stated is None:
            return []
        if isinstance(stated, str):
            return [stated]
        if type(stated) is dict and stated.keys().isdisjoint(_WRAPPERS):
            return [self.resolve(stated)]
        found = []
        for value in as_list(stated)[:limit]:
            if not isinstance(value, dict):
                found.append(value)
            elif "@value" in value:
                found.append(value["@value"])
            else:
                wrapped = as_list(value.get("@list") or value.get("@set") or value)[:limit]
                found += [self.resolve(inner) if isinstance(inner, dict) else inner for inner in wrapped]
        return found[:limit]
