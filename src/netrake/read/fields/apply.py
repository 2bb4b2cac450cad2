"""Reading a page with the user's fields."""

import copy
from collections.abc import Iterator
from typing import Any

from turbohtml import Element, Node

from netrake.read.document import Document, squash
from netrake.read.fields.content import attribute_of, image_address, text_of
from netrake.read.fields.selectors import Match, find, find_xpath
from netrake.read.fields.spec import Field, Fields
from netrake.read.values import Record, Value


def read_fields(document: Document, fields: Fields) -> tuple[dict[str, Any], list[Record]]:
    """The page's fields, or with `rows` its records. A field that matches nothing is None."""
    if fields.rows is None:
        return _read_all(document, document.tree, fields), []
    rows = (row for row in find(document.tree, fields.rows) if isinstance(row, Element))
    return {}, [
        Record("row", {name: Value(value, "fields") for name, value in values.items()})
        for values in (_read_all(document, row, fields) for row in rows)
        if any(values.values())
    ]


def field_values(document: Document, within: Node, field: Field) -> Iterator[str]:
    """The value of each match that has one."""
    for scope in find(within, field.select):
        parts = _narrowed(scope, field)
        if field.take == "images":
            images = (i for part in parts if isinstance(part, Element) for i in part.iter_elements("img", True))
            yield from filter(None, (image_address(image, document) for image in images))
        else:
            joint = {"html": "", "markdown": "\n\n"}.get(field.take, " ")
            whole = joint.join(filter(None, (_take(document, part, field.take) for part in parts)))
            if value := cut(whole, field.after, field.before):
                yield value


def cut(text: str, after: str | None, before: str | None) -> str:
    """What lies between the marks. `after` is a label and must be there; `before` may be missing at a line's end."""
    if after:
        text = text.partition(after)[2].lstrip()
    if before:
        text = text.partition(before)[0]
    return text.strip()


def _read_all(document: Document, within: Node, fields: Fields) -> dict[str, Any]:
    read: dict[str, Any] = {}
    for name, field in fields.fields.items():
        values = field_values(document, within, field)
        if field.take == "images":
            read[name] = list(dict.fromkeys(values)) or None
        else:
            read[name] = (list(values) or None) if field.all else next(values, None)
    return read


def _narrowed(scope: Match, field: Field) -> list[Match]:
    if isinstance(scope, str):
        return [scope]
    if field.without:
        scope = _pruned(scope, field.without)
    return find_xpath(scope, field.xpath) if field.xpath else [scope]


def _pruned(scope: Element, without: tuple[str, ...]) -> Element:
    """A copy without those subtrees. They are found in the page itself, where a selector can see the ancestors."""
    unwanted = {match for selector in without for match in find(scope, selector)}
    if not unwanted:
        return scope
    twin = copy.deepcopy(scope)
    for original, copied in list(zip(scope.iter_elements(), twin.iter_elements(), strict=True)):
        if original in unwanted:
            copied.extract()
    return twin


def _take(document: Document, part: Match, take: str) -> str | None:
    if isinstance(part, str):
        return None if take.startswith("@") else squash(part)
    if take == "text":
        return attribute_of(part, "content", document) if part.tag == "meta" else text_of(part)
    if take == "html":
        return part.html
    if take == "markdown":
        from netrake.read.text import element_markdown

        return element_markdown(part, document)
    return attribute_of(part, take[1:], document)
