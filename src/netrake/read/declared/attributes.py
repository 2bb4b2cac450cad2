"""Microdata and RDFa Lite, which nest items in the same way under different attribute names."""

from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from turbohtml import Element

from netrake.read.declared.items import VALUE_ATTRIBUTES, Item, Node, leaf, short_name, types_of
from netrake.read.document import Document

_MOST_SHARED = 10_000  # values copied by itemref, which could otherwise multiply without bound
_MOST_LOOSE = 1000  # each costs a walk to the root


class _Syntax(NamedTuple):
    source: str
    scope: str
    type: str
    property: str
    id: str


_MICRODATA = _Syntax("microdata", "itemscope", "itemtype", "itemprop", "itemid")
_RDFA = _Syntax("rdfa", "typeof", "typeof", "property", "resource")


def read_attributes(document: Document) -> list[Item]:
    items = []
    scopes = document.tree.select("[itemscope], [typeof]")
    for syntax in (_MICRODATA, _RDFA) if scopes else ():
        if any(element.attr(syntax.scope) is not None for element in scopes):
            items += _read(document.tree.select(f"[{syntax.property}], [{syntax.scope}]"), syntax)
    return items


def _read(marked: list[Element], syntax: _Syntax) -> list[Item]:
    scope_selector = f"[{syntax.scope}]"
    nodes: dict[Element, Node] = {}
    loose: dict[Element, tuple[list[str], object]] = {}  # properties outside every item
    tops: list[Element] = []
    for element in marked:
        names = _names(element.attr(syntax.property) or "")
        value: object
        if element.attr(syntax.scope) is not None:
            value = nodes[element] = {"@type": (element.attr(syntax.type) or "").split()}
            if name := element.attr(syntax.id):
                nodes[element]["@id"] = name
        elif names:
            value = leaf(element, "content", VALUE_ATTRIBUTES.get(element.tag), "datetime", "resource")
        else:
            continue
        parent = element.parent
        owner = parent.closest(scope_selector) if names and isinstance(parent, Element) else None
        if owner in nodes:
            _add(nodes[owner], names, value)
        else:
            if element in nodes:
                tops.append(element)
            if names:
                loose[element] = (names, value)
    if syntax is _MICRODATA and loose:
        _follow_itemrefs(nodes, loose)
    items = [Item(syntax.source, nodes[top], top, types_of(nodes[top])) for top in tops]
    return [item for item in items if any(not key.startswith("@") for key in item.node)]


@lru_cache(maxsize=256)
def _names(written: str) -> list[str]:
    """An element's property names, without those of meta tags that only look like RDFa."""
    names = (
        short_name(name) for name in written.split() if not name.startswith(("og:", "article:", "fb:", "twitter:"))
    )
    return [name for name in names if not name.startswith("@")]


def _add(node: Node, names: list[str], value: object) -> None:
    for name in names:
        node.setdefault(name, []).append(value)


def _follow_itemrefs(nodes: dict[Element, Node], loose: dict[Element, tuple[list[str], object]]) -> None:
    wanted = {element: ids.split() for element in nodes if (ids := element.attr("itemref"))}
    if not wanted:
        return
    under: dict[str, list[tuple[list[str], object]]] = {}
    for element, found in islice(loose.items(), _MOST_LOOSE):
        for holder in (element, *element.ancestors):
            if isinstance(holder, Element) and (name := holder.attr("id")):
                under.setdefault(name, []).append(found)
    shared = ((element, found) for element, ids in wanted.items() for name in ids for found in under.get(name, ()))
    for element, (names, value) in islice(shared, _MOST_SHARED):
        _add(nodes[element], names[:10], value)
