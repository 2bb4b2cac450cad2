"""Text for people."""

import re

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
# What a spreadsheet would run. Apostrophes in front count too, so that taking one off always gives the text back.
FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+@]|(?!-[0-9]+(?:\.[0-9]+)?\Z)\s*-)")


def printable(text: str) -> str:
    """One line that cannot steer a terminal, whatever a site put in it."""
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def without_formula_guard(cell: str) -> str:
    """The text of a cell in one of netrake's own CSV files."""
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell, 1) else cell


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "es" if noun.endswith("s") else "s")


def amount(size: float) -> str:
    """A number of bytes."""
    for unit, scale in (("TB", 1e12), ("GB", 1e9), ("MB", 1e6), ("KB", 1e3)):
        if size >= scale:
            return f"{size / scale:.{int(size < 100 * scale)}f} {unit}"
    return counted(round(size), "byte")


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.1f} s" if seconds < 10 else f"{seconds:.0f} s"
    if seconds < 5400:
        return f"{seconds / 60:.0f} min"
    return f"{seconds / 3600:.1f} h" if seconds < 172_800 else f"{seconds / 86400:.0f} days"
