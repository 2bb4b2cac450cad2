"""Ranges in an address: `img[001-120].jpg`, `[a-z]`, `[0-100:10]`."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from netrake.errors import UsageError

MOST = 10_000_000

# The hyphen sets a range apart from an IPv6 host and from a parameter such as `f[0]=`.
_RANGE = re.compile(r"\[([0-9]{1,100}-[0-9]{1,100}|[a-z]-[a-z]|[A-Z]-[A-Z])(?::([0-9]{1,100}))?\]")


class _Range(NamedTuple):
    first: int
    step: int
    size: int
    style: str  # a format specification


def count(text: str) -> int:
    """How many addresses the text stands for. Raises UsageError if they cannot be listed."""
    total = math.prod(_read(found).size for found in _RANGE.finditer(text))
    if total > MOST:
        raise UsageError(f"The ranges in {text} make more than {MOST:,} addresses. Narrow them, or use several jobs.")
    return total


def expand(text: str) -> Iterator[str]:
    """Each address in turn; the last range changes fastest.

    >>> list(expand("img[08-10].jpg"))
    ['img08.jpg', 'img09.jpg', 'img10.jpg']
    """
    ranges = [_read(found) for found in _RANGE.finditer(text)]
    *before, tail = _RANGE.split(text)[:: _RANGE.groups + 1]
    backwards = list(zip(before, ranges, strict=True))[::-1]
    # Counted off by division, because itertools.product would hold every value of every range.
    for position in range(count(text)):
        address = tail
        for literal, (first, step, size, style) in backwards:
            position, index = divmod(position, size)
            address = f"{literal}{first + index * step:{style}}{address}"
        yield address


def _read(found: re.Match[str]) -> _Range:
    low, high = found[1].split("-")
    if low.isdigit():
        first, last, style = int(low), int(high), f"0{len(low)}d"
    else:
        first, last, style = ord(low), ord(high), "c"
    step = int(found[2] or 1)
    if last < first:
        raise UsageError(f"The range {found[0]} runs backward. Write it as [{high}-{low}].")
    if not step:
        raise UsageError(f"The range {found[0]} has a step of 0. Give a step of 1 or more.")
    return _Range(first, step, (last - first) // step + 1, style)
