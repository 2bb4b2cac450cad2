"""Telling a theme's icons from the pictures that CSS names, by the rule that names each.

The file is not asked for: a theme has hundreds, and each would cost the site's pause.
"""

import re

from netrake.read.finds.places import words_in
from netrake.scope.kinds import ending_of

_PHOTOS = frozenset("jpg jpeg jfif webp avif jxl".split())
_DRAWINGS = frozenset("svg svgz gif ico cur".split())
_PARTS = frozenset(
    """icon ico sprite bullet arrow caret chevron button btn toolbar spinner loading loader throbber cursor checkbox
    radio handle smiley emoji emoticon shadow border corner gradient separator divider control ui
    close next prev toggle search""".split()
)
# Only as a file's whole name: a folder or class called "info" holds pictures too.
_NOTICES = frozenset("error warning info success notify notice alert help".split())
_PICTURES = frozenset("hero banner masthead jumbotron cover slide gallery photo picture wallpaper poster".split())
_NEAR = 1000  # characters of a rule that are read on each side of the address

_ICON_PROPERTY = re.compile(r"list-style|cursor|content|mask|border-image", re.IGNORECASE)
_FILLS = re.compile(r"background[\w-]*+\s*+:[^;]*?(?<![\w.-])(?:cover|fixed)\s*+(?![\w./-])")
_SIDE = re.compile(r"(?<![\w-])(?:width|height|background-size)\s*+:\s*+(\d*\.?\d+)(px|r?em)")
_SMALL, _LARGE, _EM = 64, 200, 16  # pixels
# A strip that is repeated along one side, or a sprite that is shifted to show one of its parts.
_PIECE = re.compile(r"repeat-[xy]|background(?:-position)?\s*+:(?:[^;]*?\s)?-\d++px")
# Room on one side of the text. Of four paddings, the second and fourth are the sides.
_BESIDE_TEXT = re.compile(
    r"padding-(?:left|right|inline-)|text-indent|padding\s*+:\s*+[\w.]++ ([\w.]++) [\w.]++ (?!\1(?![\w.]))[\d.]"
)
_CONTROL = re.compile(r"(?:^|[\s>+~,])(?:a|li|button|input|select|label|th|span)(?![\w-])[^\s>+~]*+\s*+$|:hover|:focus")


def is_icon_in(css: str, start: int, end: int, reference: str) -> bool | None:
    """Whether the address between `start` and `end` is an icon's. None if its rule says nothing either way."""
    path = reference.partition("?")[0].partition("#")[0]
    ending, named = ending_of(path), _words(" ".join(path.split("/")[-3:]))
    if ending in _PHOTOS:
        return "sprite" in named

    before = css[max(start - _NEAR, 0) : start].rpartition("}")[2]
    selector, _, earlier = before.rpartition("{")
    selector = selector.rpartition("{")[2].rpartition("*/")[2]
    rule = f"{earlier} {css[end : end + _NEAR].partition('}')[0]}".lower()
    sides = [float(size) * (1 if unit == "px" else _EM) for size, unit in _SIDE.findall(rule)]
    if _ICON_PROPERTY.search(earlier.rpartition(";")[2].partition(":")[0]) or any(0 < side <= _SMALL for side in sides):
        return True
    if _FILLS.search(rule) or min(sides, default=0) >= _LARGE:
        return False
    own = named | _words(selector.rstrip().rpartition(" ")[2])
    if not _PARTS.isdisjoint(own) or path.rpartition("/")[2].partition(".")[0].lower() in _NOTICES:
        return True
    if not _PICTURES.isdisjoint(own):
        return False
    if _PIECE.search(rule) or ("no-repeat" in rule and _BESIDE_TEXT.search(rule)):
        return True
    words = _words(selector)
    is_likely = ending in _DRAWINGS or _CONTROL.search(selector) or not _PARTS.isdisjoint(words)
    return True if is_likely and _PICTURES.isdisjoint(words) else None


def _words(text: str) -> set[str]:
    return {word.removesuffix("s") for word in words_in(text)}
