"""Found documents as a tree: each root, under it the pages or folders, and under those the documents."""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple
from urllib.parse import unquote

from msgspec import Struct

from netrake.assist.forms import shown_source
from netrake.scope.address import split


class Found(NamedTuple):
    number: int
    url: str
    root: str
    page: str | None


class Line(Struct):
    key: str
    level: int
    kind: str  # root, page, folder or document
    label: str
    note: str = ""


class _Branch(dict[tuple[str, str], "_Branch | Found"]):
    """By kind and address."""


def tree_lines(roots: Iterable[str], found: Iterable[Found]) -> list[Line]:
    """A root that has no documents yet is shown too."""
    top = _Branch({("root", root): _Branch() for root in roots})
    typed = {_bare(root): root for _, root in top}
    for each in found:
        branch = top
        for step in (("root", typed.get(_bare(each.root), each.root)), *_way(each)):
            below = branch.setdefault(step, _Branch())
            assert isinstance(below, _Branch)
            branch = below
        branch["document", str(each.number)] = each
    return list(_lines(top, 0, ""))


def document_line(found: Found, level: int = 0) -> Line:
    """Outside a tree, it shows its whole address and its root."""
    if level:
        return Line(str(found.number), level, "document", _name(found.url), shown_source(found.url))
    return Line(str(found.number), 0, "document", shown_source(found.url), shown_source(found.root))


def documents_under(lines: Iterable[Line], keys: Collection[str]) -> Iterator[int]:
    """The numbers of the chosen documents, and of all that sit under a chosen line."""
    chosen_level = None
    for line in lines:
        if chosen_level is not None and line.level <= chosen_level:
            chosen_level = None
        if chosen_level is None and line.key in keys:
            chosen_level = line.level
        if chosen_level is not None and line.kind == "document":
            yield int(line.key)


def _bare(root: str) -> str:
    """What a root as it was typed shares with the address that the job made of it."""
    return re.sub(r"^(?:https?://)?(?:www\.)?", "", unquote(root).casefold()).rstrip("/")


def _way(found: Found) -> Iterator[tuple[str, str]]:
    """From its root down."""
    if found.root.startswith("file:") and found.root.endswith("/") and found.url.startswith(found.root):
        yield from (("folder", name) for name in found.url[len(found.root) :].split("/")[:-1])
    elif found.page and found.page != found.root:
        yield "page", found.page


def _lines(branch: _Branch, level: int, above: str) -> Iterator[Line]:
    for (kind, address), below in sorted(branch.items(), key=lambda item: item[0][0] != "document"):
        if isinstance(below, Found):
            yield document_line(below, level)
        else:
            label = (
                shown_source(address) if kind == "root" else unquote(split(address)[2] if kind == "page" else address)
            )
            yield Line(key := f"{above}\n{address}", level, kind, label)
            yield from _lines(below, level + 1, key)


def root_in(key: str) -> str | None:
    """The root that a line's key names, if it is a root's."""
    return key[1:] if key.count("\n") == 1 else None


def _name(url: str) -> str:
    return unquote(url.rstrip("/").rpartition("/")[2]) + "/" * url.endswith("/")
