"""The fields file. Users keep these files, so a key may be added but never removed or given another meaning."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from netrake import toml
from netrake.errors import UsageError
from netrake.read.fields.selectors import fault, is_xpath
from netrake.settings import full_path

LARGEST = 1_000_000
_TAKE = re.compile(r"text|html|images|markdown|@[^\s@\"'<>/=]+")
_QUICK_ATTRIBUTE = re.compile(r"(.*)(@[\w:.-]+)", re.DOTALL)


class Field(Struct, frozen=True, omit_defaults=True):
    """Where one value is, and what to take from there."""

    select: str
    take: str = "text"
    xpath: str | None = None
    without: tuple[str, ...] = ()
    after: str | None = None
    before: str | None = None
    all: bool = False


class Fields(Struct, omit_defaults=True, kw_only=True):
    """Named fields, read once from a page or once from each match of `rows`."""

    rows: str | None = None
    fields: dict[str, Field] = {}

    def to_dict(self) -> dict[str, Any]:
        """The fields file's content."""
        return dict(msgspec.json.decode(msgspec.json.encode(self)))

    def to_toml(self) -> str:
        """The text of the fields file."""
        return msgspec.toml.encode(self).decode()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the fields file."""
        try:
            Path(path).write_text(self.to_toml(), encoding="utf-8")
        except OSError as error:
            raise UsageError(f"cannot write {path}: {error.strerror}; choose another place") from error


Given = str | os.PathLike[str] | Mapping[str, Any] | Fields


def load_fields(given: Given) -> Fields:
    """Checked fields, from the path of a fields file, a dict of the same shape, or fields."""
    if isinstance(given, Fields):
        return _checked(given)
    if isinstance(given, Mapping):
        if given and given.keys().isdisjoint(Fields.__struct_fields__) and set(map(type, given.values())) == {str}:
            raise UsageError("fields takes a dict shaped like a fields file; for names and selectors, use field=")
        return _checked(_from_table(given))
    if not isinstance(given, str | os.PathLike):
        raise UsageError(f"fields are a file's path, a dict or what learn gave, not {type(given).__name__}")
    try:
        return _checked(_from_table(_read_toml(Path(full_path(given)))))
    except UsageError as error:
        raise UsageError(f"{given}: {error}") from error


def quick_fields(given: Iterable[str], onto: Fields | None = None) -> Fields:
    """Fields from `NAME=SELECTOR` and `NAME=SELECTOR@ATTRIBUTE`. They replace those of `onto` with the same name."""
    added: dict[str, Field] = {}
    for text in given:
        name, _, selector = (part.strip() for part in text.partition("="))
        if not name or not selector or "[" in name:
            raise UsageError(f"the field {text!r} is not NAME=SELECTOR; write it like price=.price or link=a@href")
        if name in added:
            raise UsageError(f"field {name!r} is given twice; rename one")
        if parts := _QUICK_ATTRIBUTE.fullmatch(selector):
            added[name] = Field(parts[1].rstrip("/ ") or ".", take=parts[2])
        else:
            added[name] = Field(selector)
    onto = onto or Fields()
    return _checked(Fields(rows=onto.rows, fields=onto.fields | added))


def joined_fields(whole: Given | None, quick: Sequence[str]) -> Fields | None:
    """Those of `--fields` with those of `--field`; None if there are neither."""
    fields = None if whole is None else load_fields(whole)
    return quick_fields(quick, fields) if quick else fields


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        return toml.parse(toml.read_text(path, LARGEST))
    except OSError as error:
        raise UsageError(f"cannot read the fields file: {error.strerror}; check the path") from error
    except ValueError as error:
        raise UsageError(str(error)) from None


def _from_table(table: Mapping[str, Any]) -> Fields:
    for key in table:
        if key not in Fields.__struct_fields__:
            raise UsageError(f"unknown key {key!r}; the top level has rows and fields, as in [fields.{key}]")
    rows, fields = table.get("rows"), table.get("fields", {})
    if not isinstance(rows, str | None):
        raise UsageError("rows is one selector, as in rows = 'div.product'")
    if not isinstance(fields, Mapping):
        raise UsageError("fields is a table of named fields; begin each with [fields.NAME]")
    return Fields(rows=rows, fields={name: _field(name, spec) for name, spec in fields.items()})


def _field(name: str, spec: object) -> Field:
    if not isinstance(spec, Mapping) or "select" not in spec:
        raise UsageError(f"field {name!r} has no select; put select = 'SELECTOR' under [fields.{name}]")
    for key in spec:
        if key not in Field.__struct_fields__:
            way_out = f"use {', '.join(Field.__struct_fields__)}"
            if key == "rows":
                way_out = "move it above the first field"
            raise UsageError(f"field {name!r} has the unknown key {key!r}; {way_out}")
    try:
        return msgspec.convert(spec, Field)
    except msgspec.ValidationError as error:
        key = next(iter(re.findall(r"\$\.(\w+)", str(error))), "a value")
        wanted = {"all": "true or false", "without": "a list, such as ['.advert']"}.get(key, "text in quotes")
        raise UsageError(f"field {name!r}: {key} takes {wanted}") from error


def _checked(fields: Fields) -> Fields:
    if not fields.fields:
        raise UsageError("there are no fields; add one, such as [fields.price] with select = '.price'")
    if fields.rows is not None:
        _check_selector("rows", fields.rows, is_xpath(fields.rows))
    for name, field in fields.fields.items():
        owner = f"field {name!r}"
        for selector in (field.select, *field.without):
            _check_selector(owner, selector, is_xpath(selector))
        if field.xpath is not None:
            _check_selector(owner, field.xpath, xpath=True)
        if not _TAKE.fullmatch(field.take):
            raise UsageError(f"{owner} cannot take {field.take!r}; use text, html, images, markdown or @ATTRIBUTE")
        if field.take == "images" and (field.after or field.before):
            raise UsageError(f"{owner} takes images, which after and before cannot cut; remove them")
    return fields


def _check_selector(owner: str, selector: str, xpath: bool) -> None:
    if problem := fault(selector, xpath):
        kind = "XPath" if xpath else "CSS (XPath begins with / or ./)"
        raise UsageError(f"{owner}: the selector {selector!r} is not valid {kind}: {problem}")
