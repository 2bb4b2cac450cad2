"""The pictures and further stylesheets that CSS names."""

import re
from collections.abc import Iterator

from netrake.read.finds.values import Mark
from netrake.read.finds.versions import is_fetched
from netrake.scope.kinds import FILE_KINDS, ending_of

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
    for token in _TOKEN.finditer(css):
        if (name := token.lastgroup) is None:
            continue
        written = _largest_first(token[name]) if name == "set" else [token[name]]
        references = list(filter(is_fetched, map(_value, written)))
        for place, reference in enumerate(references):
            ending = ending_of(reference.partition("#")[0])
            if name.startswith("sheet"):
                yield reference, Mark.STYLESHEET.value
            elif FILE_KINDS.get(ending) != "other" and ending != "htc":
                yield reference, (Mark.EMBEDDED | Mark.SUPERSEDED if place else Mark.EMBEDDED).value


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
