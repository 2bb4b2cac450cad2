"""The parts of a page record: values that say where they came from."""

from typing import Any

from msgspec import Struct


class Value(Struct, omit_defaults=True, gc=False):
    """One answer of `summary` or `visible`, or one field of a record."""

    value: Any
    source: str = ""  # jsonld, microdata, rdfa, opengraph, ..., induced, fields; empty for a guess
    key: str = ""  # where in that source, such as offers.price
    where: str = ""  # a CSS selector for its place on the page


class Record(Struct, gc=False):
    """A declared item, an induced row or a row of the user's fields."""

    type: str
    fields: dict[str, Value]
