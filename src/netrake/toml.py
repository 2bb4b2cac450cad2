"""TOML that people edit: fields files, recipes, keys and `job.toml`. Each fault is a ValueError with the way out."""

import re
import tomllib
import unicodedata
from pathlib import Path
from typing import Any

from netrake.text import printable

# What a file picks up on its way through a web page or a word processor.
_HINTS = {
    "^```": "take out the lines of ```",
    "[“”‘’„]": "replace the curly quotes with straight quotes",
    "\r.": "save it with LF or CRLF line ends",
    "\0": "save it as UTF-8",
    r"\\": "put text with a backslash in 'single quotes'",
}
_MOST_PARTS = 50  # of a dotted key; tomllib's time and memory grow with the square of their number
_PART = r"""[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+"""
_LONG_KEY = rf"(?:^|[\[{{,])(?:{_PART}\.){{{_MOST_PARTS}}}"


def read_text(path: Path, largest: int) -> str:
    """Also raises OSError."""
    with path.open("rb") as file:
        data = file.read(largest + 1)
    if len(data) > largest:
        raise ValueError(f"it is too long; such a file has at most {largest:,} bytes")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise ValueError("it is not UTF-8 text; save it as UTF-8") from None


def parse(text: str) -> dict[str, Any]:
    if re.search(_LONG_KEY, text, re.MULTILINE):
        raise ValueError(f"not usable: a key has over {_MOST_PARTS} parts; take out its dots, or put it in quotes")
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise ValueError("not valid TOML: its brackets are nested too deeply") from None
    except tomllib.TOMLDecodeError as error:
        raise ValueError(printable(f"not valid TOML: {error}; {_way_out(text, str(error))}")) from None
    except ValueError:
        raise ValueError("not valid TOML: a number has too many digits") from None


def _way_out(text: str, said: str) -> str:
    number = re.search(r"at line (\d+)", said)
    line = text.split("\n")[int(number[1]) - 1 if number else -1]
    if odd := re.search("[\xa0\u200b\u202f\u3000\ufeff]", line):
        return f"take out the {unicodedata.name(odd[0]).lower()}, U+{ord(odd[0]):04X}"
    return next((hint for sign, hint in _HINTS.items() if re.search(sign, line)), "a line is [name] or key = 'value'")
