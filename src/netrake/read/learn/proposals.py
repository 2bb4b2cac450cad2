"""Fields that might read a value at the place where it was seen."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace
from turbohtml import Element, Node, Text

from netrake.read.document import squash
from netrake.read.fields import Field
from netrake.read.learn.labels import label_test, labelled
from netrake.read.learn.paths import css_selectors, lineage, place, tag_of
from netrake.read.learn.sightings import Sighting, folded, locate

_FIRST_TEXT = "descendant::text()[normalize-space()][1]"


class Proposal(NamedTuple):
    """A field, and how well its kind holds on pages that nobody has seen."""

    field: Field
    weight: float
    label: str = ""  # the text that it is anchored on
    plain: bool = False  # the markup says that this text is a label


def proposals(sighting: Sighting, top: Node) -> Iterator[Proposal]:
    """Fields that lead to the sighting's text, before any cut."""
    element, node = sighting.element, sighting.node
    take = f"@{sighting.attribute}" if sighting.attribute else "text"
    alone = node is None or folded(element.text) == folded(node.data)
    narrowings: list[tuple[str | None, float]] = [(None, 0.0)]
    if node is not None and not alone:
        number = 1 + sum(isinstance(n, Text) and bool(n.data.strip(" \t\r\n")) for n in node.previous_siblings)
        narrowings = [(f"text()[normalize-space()][{number}]", -0.1 if number == 1 else -0.6), (None, -0.2)]
    elif node is None and not sighting.attribute:
        narrowings.append(("normalize-space()", -0.05))  # with no space between the pieces, as in $19<sup>.90</sup>
    for selector, weight in css_selectors(element, top):
        for xpath, cost in narrowings:
            yield Proposal(Field(selector, take, xpath), weight + cost)
    if sighting.attribute and re.fullmatch(r"[a-z][a-z-]*", sighting.attribute):
        yield Proposal(Field(f"{tag_of(element)}[{sighting.attribute}]", take), 2.2)

    for way in labelled(element if alone or node is None else node, top):
        for path, xpath, cost in _ways_down(way.target, sighting, narrowings):
            yield Proposal(Field(way.path + path, take, xpath), way.weight + cost, way.label, way.plain)
    if node is not None and not sighting.whole:
        labels = re.findall(r"([^\W\d][\w .#/-]{1,40}):", squash(node.data))
        if len(labels) == 1 and squash(node.data).startswith(labels[0]):
            field = Field(f"//text(){label_test(labels[0], whole=False)}", after=f"{labels[0]}:")
            yield Proposal(field, 4.7, labels[0], plain=True)
        # Among several labels in one text, a label may be only the last words before its colon.
        for words in (label.split() for label in labels[:12]):
            for label in dict.fromkeys(" ".join(words[-count:]) + ":" for count in (1, 2, 3)):
                yield Proposal(Field(f"//text()[contains(., '{label}')]", after=label), 4.4, label, plain=True)


def cuts(value: str, text: str) -> Iterator[tuple[str | None, str | None, float]]:
    """Marks that might cut the value out of the text, as `after`, `before` and a weight."""
    if folded(text) == folded(value):
        yield None, None, 0.0 if squash(value).lower() == text.lower() else -0.3
        return
    span = locate(value, text) if len(text) < 2000 else None
    if span is None:
        return
    head, tail = text[: span[0]], text[span[1] :]
    afters: dict[str | None, float] = {} if head else {None: 0.0}
    tokens = list(re.finditer(r"\w+|\S", head))
    for count, token in enumerate(reversed(tokens[-5:])):
        mark = head[token.start() :].rstrip()
        # A whole label is the surest mark: a bare colon could be any label's.
        if token is tokens[0] and not any(map(str.isalnum, mark)):
            afters[mark] = 1.3  # the colon or dash of a label that is in another element
        elif mark.endswith(":"):
            starts_label = token is tokens[0] or mark[0].isupper()
            afters[mark] = (1.4 if starts_label else 0.8 if len(mark) > 1 else 0.0) - 0.05 * count
        else:
            afters[mark] = 0.2 * (token is tokens[0]) - 0.05 * count
    if head.endswith(" "):
        afters[" "] = -0.5
    befores: dict[str | None, float] = {} if tail else {None: 0.0}
    for count, token in enumerate(list(re.finditer(r"\w+|\S", tail))[:3]):
        befores[tail[: token.end()]] = -0.05 * count - 0.1 * token[0].isalnum() - (":" in tail[: token.end() + 2])
    if tail.startswith(" "):
        befores[" "] = -0.5
    for after, first in afters.items():
        for before, second in befores.items():
            yield after, before, first + second - 0.3


def with_cut(proposal: Proposal, after: str | None, before: str | None, weight: float) -> Proposal:
    """The proposal, cut at these marks. A label among the marks anchors it as well as one in the selector."""
    field, weight = (
        replace(proposal.field, after=after or proposal.field.after, before=before),
        proposal.weight + weight,
    )
    if not (after and len(after) > 2 and after.endswith(":")):
        return proposal._replace(field=field, weight=weight)
    # With two different labels, the field would fail wherever either is missing.
    return Proposal(field, weight - (proposal.label not in ("", after)), after, plain=True)


def _ways_down(
    target: Node, sighting: Sighting, narrowings: list[tuple[str | None, float]]
) -> Iterator[tuple[str, str | None, float]]:
    """From the node beside the label to the value: more of the path, the field's xpath, and a weight."""
    if not isinstance(target, Element):
        yield "", None, 0.0
        return
    line = lineage(sighting.element, target)
    if line and not sighting.attribute:
        # One name of several, each in a link of its own; or all that the cell says.
        yield "", _FIRST_TEXT, 0.0 if sighting.element.closest("a,li") in line else -0.15
        yield "", None, -0.1
    path = "".join(f"/{tag_of(element)}[{place(element)}]" for element in reversed(line))
    for xpath, cost in narrowings:
        yield path, xpath, cost - 0.2 * bool(line) - 0.3 * sum(place(element) > 1 for element in line)
