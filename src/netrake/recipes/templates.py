"""Text with {names} in it. Each value is escaped for the place where it goes."""

import base64
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any
from urllib.parse import quote

from ada_url import URL

from netrake.recipes.calls import Call
from netrake.scope.address import LONGEST, WEB
from netrake.version import VERSION

# No space may follow the brace, which leaves GraphQL's `{ id }` alone.
PLACE = re.compile(
    r"\{(?P<name>(?:key:|token:)[\w-]+|\w*)(?:\*(?P<times>[0-9]{1,6}))?(?P<plus>[+-][0-9]{1,6})?"
    r"(?:\|(?P<default>[^{}]{0,200}))?\}",
    re.ASCII,
)
COUNTERS = ("page", "later_page")
LONGEST_VALUE = 20_000


def values_of(call: Call) -> dict[str, str]:
    page, region = str(call.page), call.values.get("region", "")
    later = page if call.page > 1 else ""
    return call.values | {"page": page, "later_page": later, "REGION": region.upper(), "version": VERSION}


def names_in(template: str) -> list[str]:
    return [place["name"] for place in PLACE.finditer(template)]


def strings_in(tree: Any) -> Iterator[str]:
    if isinstance(tree, str):
        yield tree
    elif isinstance(tree, dict | list):
        for branch in tree.values() if isinstance(tree, dict) else tree:
            yield from strings_in(branch)


def fill(template: str, values: Mapping[str, str], escape: Callable[[str, int], str] | None = None) -> str | None:
    """None if a value is missing or too long. `escape` gets each value and its place in the template."""
    pieces, end, size = [], 0, 0
    for place in PLACE.finditer(template):
        value = values.get(place["name"]) or place["default"]
        if value is None or (size := size + len(value)) > LONGEST_VALUE:
            return None
        if place["name"] in COUNTERS and values.get(place["name"]):
            value = str(int(value) * int(place["times"] or 1) + int(place["plus"] or 0))
        pieces += [template[end : place.start()], escape(value, place.start()) if escape else value]
        end = place.end()
    return "".join(pieces) + template[end:]


def fill_url(template: str, values: Mapping[str, str]) -> str | None:
    """A value that opens the template is an address already. Any other stays one piece of a path or query."""
    if any(values.get(name) in (".", "..") for name in names_in(template.partition("?")[0])):
        return None  # no escape keeps these from climbing the path
    return fill(template, values, lambda value, at: quote(value, safe="", errors="replace") if at else value)


def fill_table(table: Mapping[str, str], values: Mapping[str, str]) -> dict[str, str]:
    """An entry that lacks a value is left out."""
    return {name: text for name, template in table.items() if (text := fill(template, values)) is not None}


def fill_json(tree: Any, values: Mapping[str, str]) -> Any:
    if isinstance(tree, dict):
        return {name: filled for name, branch in tree.items() if (filled := fill_json(branch, values)) is not None}
    if isinstance(tree, list):
        return [filled for branch in tree if (filled := fill_json(branch, values)) is not None]
    if not isinstance(tree, str):
        return tree
    text, place = fill(tree, values), PLACE.fullmatch(tree)
    return int(text) if text and place and place["name"] in COUNTERS and not place["default"] else text


def from_base64(text: str) -> str | None:
    """In either alphabet, padded or not."""
    try:
        return base64.urlsafe_b64decode(text + "==").decode()
    except ValueError:
        return None


def web_address(written: str | None, base: str | None = None) -> str | None:
    """The address as it is sent, if it is an http or https one without a password."""
    if not written or len(written) > LONGEST:
        return None
    try:
        url = URL(written, base) if base else URL(written)
    except ValueError:
        return None
    return url.href.partition("#")[0] if url.href.startswith(WEB) and not (url.username or url.password) else None
