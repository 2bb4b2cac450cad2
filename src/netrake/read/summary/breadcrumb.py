"""The trail of sections that leads to a page."""

from netrake.read.declared import Declared
from netrake.read.declared.items import Graph, Item, Node
from netrake.read.summary.claims import Claim, nodes_at
from netrake.read.summary.subject import first_text


def breadcrumb_claim(declared: Declared, subjects: list[Item]) -> Claim | None:
    graph = declared.graph
    trails = [(item, item.node) for item in declared.items if "BreadcrumbList" in item.types]
    trails = trails or [(item, node) for item in subjects for node in nodes_at(graph, item.node, "breadcrumb")]
    for item, trail in trails[:5]:
        steps = sorted(nodes_at(graph, trail, "itemListElement"), key=lambda step: _position(graph, step))
        if names := [name for step in steps if (name := _name(graph, step))]:
            return Claim(" > ".join(names), item.source, "itemListElement.name", item.element)
    return None


def _position(graph: Graph, step: Node) -> int:
    text = first_text(graph, step, "position")[:6]
    return int(text) if text.isdecimal() else 0


def _name(graph: Graph, step: Node) -> str:
    return first_text(graph, step, "name") or "".join(
        first_text(graph, inner, "name") for inner in nodes_at(graph, step, "item")[:1]
    )
