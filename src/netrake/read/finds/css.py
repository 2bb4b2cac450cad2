"""The pictures and further stylesheets that CSS names."""

import re
from collections.abc import Iterator
from itertools import chain, islice

from netrake.read.finds.icons import is_icon_in
from netrake.read.finds.sighting import EMBEDDED, ICON, SUPERSEDED
from netrake.read.finds.values import Mark
from netrake.read.finds.versions import is_fetched
from netrake.scope.kinds import FILE_KINDS, ending_of

_MOST_JUDGED = 10_000  # addresses in one sheet; reading a rule costs far more than finding an address
_COMMENT = r"/\*.*?(?:\*/|\Z)"
_STRING = r""""(?:[^"\\\n]++|\\.)*+"?|'(?:[^'\\\n]++|\\.)*+'?"""
_URL_REST = rf"\s*+(?:{_STRING}|(?:[^)\\]++|\\.)*+)\s*+\)?"
# Comments and strings are matched so that nothing inside them is. Every branch starts with a fixed
# sign, which lets the regex engine skip the rest of a large sheet quickly.
_TOKEN = re.compile(
    rf"""{_COMMENT}|{_STRING}|\\.
    |@(?i:font-face)[^}}]*+|@(?i:namespace)[^;]*+
    |@(?i:import)(?:\s++|{_COMMENT})*+(?:(?i:url)\((?P<sheet_url>{_URL_REST})|(?P<sheet>{_STRING}))
    |\((?<=(?i:url)\()(?P<url>{_URL_REST})
    |\((?<=(?i:image-set)\()(?P<set>(?:[^()"';}}]++|{_STRING}|\((?:[^()"']++|{_STRING})*+\))*+)""",
    re.VERBOSE | re.DOTALL,
)
_OPTION = re.compile(
    rf"(?:url\(({_URL_REST})|({_STRING}))(?:\s*+type\([^)]*+\))?\s*+(?:(\d*\.\d+|\d+)(x|dppx|dpi))?(?:\s*+type\([^)]*+\))?",
    re.IGNORECASE | re.DOTALL,
)
_ESCAPE = re.compile(r"\\(?:([0-9a-fA-F]{1,6})\s?|\n|(.))", re.DOTALL)


def css_references(css: str) -> Iterator[tuple[str, int]]:
    """Each address as written, with its marks. Fonts and data written into the sheet are left out."""
    return ((reference, marks) for reference, marks, _ in _references(css))


def sheet_references(css: str) -> Iterator[tuple[str, int]]:
    """The same for whole rules, which also tell icons. One rule that shows a file as a picture outweighs the others."""
    found = _references(css)
    first = list(islice(found, _MOST_JUDGED))
    said = {(one, is_icon_in(css, *token.span(), one)) for one, marks, token in first if marks & EMBEDDED}
    icons = {reference for reference, is_icon in said if is_icon and (reference, False) not in said}
    return ((one, marks | ICON if one in icons else marks) for one, marks, _ in chain(first, found))


def _references(css: str) -> Iterator[tuple[str, int, re.Match[str]]]:
    for token in _TOKEN.finditer(css):
        if (name := token.lastgroup) is None:
            continue
        written = _largest_first(token[name]) if name == "set" else [token[name]]
        references = list(filter(is_fetched, map(_value, written)))
        for place, reference in enumerate(references):
            ending = ending_of(reference.partition("#")[0])
            if name.startswith("sheet"):
                yield reference, Mark.STYLESHEET.value, token
            elif FILE_KINDS.get(ending) != "other" and ending != "htc":
                yield reference, EMBEDDED | SUPERSEDED if place else EMBEDDED, token


def _largest_first(options: str) -> list[str]:
    sized = [
        (float(size or 1) / (96 if unit.lower() == "dpi" else 1), url or string)
        for url, string, size, unit in _OPTION.findall(options)
    ]
    return [written for _, written in sorted(sized, key=lambda option: -option[0])]


def _value(written: str) -> str:
    """The text of a string, or of what follows `url(`."""
    text = written.removesuffix(")").strip()
    if text.startswith(('"', "'")):
        text = text[1:].removesuffix(text[0])
    return (_ESCAPE.sub(_unescaped, text) if "\\" in text else text).strip()


def _unescaped(escape: re.Match[str]) -> str:
    if not escape[1]:
        return escape[2] or ""
    code = int(escape[1], 16)
    return chr(code) if 0 < code < 0xD800 or 0xDFFF < code <= 0x10FFFF else "\ufffd"
