"""What a flat table's cell may hold."""

from collections.abc import Sequence
from types import NoneType
from typing import Any

import msgspec

Row = Sequence[object]
Cell = str | int | float | None


def plain(cell: object) -> Cell:
    """A list or an object becomes JSON text."""
    return cell if cell is None or isinstance(cell, (str, int, float)) else msgspec.json.encode(cell).decode()


def as_text(column: Sequence[object]) -> list[str | None]:
    return [None if cell is None else str(plain(cell)) for cell in column]


def uniform(column: list[Any]) -> list[Any]:
    """A column whose cells are of one type, as data frames need: a mixed one becomes text."""
    kinds = set(map(type, column)) - {NoneType}
    if kinds <= {str} or kinds == {bool}:
        return column
    if kinds <= {int, float} and all(abs(cell) < 2**53 for cell in column if isinstance(cell, int)):
        return [float(cell) if isinstance(cell, int) else cell for cell in column] if float in kinds else column
    return as_text(column)
