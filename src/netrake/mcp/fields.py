"""The caller's own fields, as tools take them. They are never a path, so no call can name a file."""

from typing import Annotated

from msgspec import Meta

from netrake.errors import UsageError
from netrake.mcp.tool import about
from netrake.read.fields import Fields, quick_fields

Selectors = Annotated[
    dict[Annotated[str, Meta(max_length=50)], Annotated[str, Meta(max_length=2000)]],
    Meta(max_length=30),
    about('Values to pick out, by name: CSS or XPath, as {"price": ".price", "link": "h2 a@href"}.'),
]
Rows = Annotated[
    str, Meta(max_length=2000), about("A selector for a listing's items. `fields` are then read once in each.")
]


def fields_from(selectors: dict[str, str], rows: str) -> Fields | None:
    if rows and not selectors:
        raise UsageError('`rows` needs `fields`, such as {"name": "h2"}.')
    for name in selectors:
        if "=" in name:
            raise UsageError(f"The field name {name!r} holds an equals sign. Leave that out.")
    named = [f"{name}={selector}" for name, selector in selectors.items()]
    return quick_fields(named, Fields(rows=rows or None)) if named else None
