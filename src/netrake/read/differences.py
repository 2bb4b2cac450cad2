"""What differs between two readings of a page, leaving out what differs in every answer."""

import re
from collections import Counter
from hashlib import blake2b
from typing import Any, NamedTuple

import msgspec

from netrake.read.meta import TAGS
from netrake.scope.address import WEB, normal_form

LONGEST = 10_000  # characters of a text's changed lines

_OF_THE_ANSWER = re.compile(r"csrf|xsrf|token|nonce|request|session|trace|baggage|generated|timestamp|server")
_TOKEN = re.compile(r"(?=.*\d)[\w+/=:.-]{8,}", re.ASCII)
_DESCRIBES = re.compile(r"title|description|keywords|robots|[.:]|citation_")
_LINK_TARGET = re.compile(r"\]\([^\s)]*\)")
_PLACE = ("position", "rank", "index")  # a row that only moved is the same row


class Difference(NamedTuple):
    field: str
    old: str | None
    new: str | None


def page_differences(old: dict[str, Any], new: dict[str, Any]) -> list[Difference]:
    """Between two page records, apart from their main text."""
    found = differences(_values(old), _values(new))
    found = [each for each in found if not (each.field.startswith("meta.") and _is_noise(each))]
    before, after = ([fingerprint(fields_of(row)) for row in page.get("records", ())] for page in (old, new))
    if before != after:
        found.append(Difference("records", str(len(before)), str(len(after))))
    return found


def differences(old: dict[str, Any], new: dict[str, Any]) -> list[Difference]:
    return [
        Difference(name, _as_text(old.get(name)), _as_text(new.get(name)))
        for name in old | new
        if name not in _PLACE and _compared(old.get(name)) != _compared(new.get(name))
    ]


def words_of(markdown: str) -> str:
    """A main text without its links' targets, which often hold a session or a nonce."""
    return _LINK_TARGET.sub("]", markdown)


def text_difference(old: str, new: str) -> Difference:
    """The lines that only one of them has. There are none if the lines only moved."""
    before, after = (Counter(filter(None, text.splitlines())) for text in (old, new))
    return Difference("text", *("\n".join(only)[:LONGEST] for only in (before - after, after - before)))


def fields_of(record: dict[str, Any]) -> dict[str, Any]:
    return {name: field["value"] for name, field in record["fields"].items()}


def fingerprint(value: str | dict[str, Any]) -> str:
    if isinstance(value, dict):
        value = {name: _compared(each) for name, each in value.items() if name not in _PLACE and each is not None}
    return blake2b(msgspec.json.encode(value, order="sorted"), digest_size=12).hexdigest()


def _values(record: dict[str, Any]) -> dict[str, Any]:
    """By the names of the flat columns."""
    values = {"canonical": record["canonical"], "h1": record["h1"]}
    for name, content in record["meta"].items():
        values[name if name in TAGS else f"meta.{name}"] = content
    for key, answer in (record["visible"] | record["summary"]).items():
        values[{"title": "headline", "description": "summary.description"}.get(key, key)] = answer["value"]
    own = record.get("fields", {})
    return values | {f"fields.{name}" if name in values else name: value for name, value in own.items()}


def _is_noise(tag: Difference) -> bool:
    name = tag.field.removeprefix("meta.")
    if _OF_THE_ANSWER.search(name):
        return True
    return not _DESCRIBES.search(name) and all(_TOKEN.fullmatch(value or "") for value in (tag.old, tag.new))


def _compared(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_compared, value))
    return normal_form(value) if isinstance(value, str) and value.startswith(WEB) and " " not in value else value


def _as_text(value: Any) -> str | None:
    return value if isinstance(value, str | None) else msgspec.json.encode(value).decode()
