"""References that need no URL parser.

Nine links in ten are a path from the root, or a whole address, in which the URL standard would change nothing.
"""

import re
from functools import lru_cache

from ada_url import join_url

# The counts keep such an address far shorter than the longest that is allowed.
_KEPT = r"[A-Za-z0-9_/?&=+,;:@~-]{0,300}+"
_HOST = r"(?:(?!xn--)[a-z0-9-]{1,63}+\.){1,8}+[a-z]{1,63}+"
_PLAIN = rf"(?:https?://{_HOST}|)/(?!/){_KEPT}(?:(?:\.(?<!/\.)|%(?!2[eE])){_KEPT}){{0,10}}+"
_NOT_PLAIN = re.compile(rf"\0(?!{_PLAIN}(?![^\0]))([^\0]*+)")
# Whatever follows such a start, the parser gives a web address. Escaping makes it at most 15 times as long.
_SURE_START = rf"/(?![/\\\t\n\r])|(?:https?:|)//{_HOST}(?![^/?#\0])"
_DOUBTFUL = re.compile(rf"\0(?!(?:{_SURE_START})[^\0]{{0,400}}+(?![^\0]))([^\0]*+)")
_BARE_ORIGIN = re.compile(r"https?://[^/?#@]{1,300}(?=/)")

is_plain = re.compile(_PLAIN).fullmatch


def not_plain(attributes: list[str]) -> list[str]:
    """Those that do need the parser, found in one search. No attribute holds a NUL."""
    return _NOT_PLAIN.findall("\0".join(["", *attributes]))


def doubtful(attributes: list[str]) -> list[str]:
    """Those that may not lead to a web address at all. They are fewer, and quicker to find."""
    return _DOUBTFUL.findall("\0".join(["", *attributes]))


def root_of(base: str) -> str:
    """What a plain path is joined to. Empty unless `base` is a web address with no credentials."""
    origin = _BARE_ORIGIN.match(base)
    return _normal_origin(origin[0]) if origin else ""


@lru_cache(maxsize=256)
def _normal_origin(origin: str) -> str:
    if is_plain(origin + "/"):
        return origin
    try:
        return join_url(origin, "/")[:-1]
    except ValueError:
        return ""
