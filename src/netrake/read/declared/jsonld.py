"""JSON-LD blocks, including those that are not quite JSON."""

import re
from typing import Any

import msgspec

from netrake.read.declared.items import Item, Node, Number, as_list, short_name, types_of
from netrake.read.document import Document
from netrake.read.patterns import pattern
from netrake.read.wording import unescaped

SCRIPTS = 'script[type*="ld+json" i]'
_DECODER = msgspec.json.Decoder(float_hook=Number)
_DEEPEST = 100
# A quote ends a string only if what follows could follow a string, so unescaped quotes stay in the text.
_AFTER_STRING = r"""\s*+(?:[:}\]]|,\s*+(?:["'{\[}\],/\d-]|\w++\s*+:|\Z)|/[/*]|\Z)|\s++"|"[^"]{1,40}":"""
_TOKEN = pattern(
    rf"""
      /\*.*?(?:\*/|\Z) | //[^\n]* | <!\[CDATA\[ | <!--
    | "(?P<double>(?:[^"\\]++|\\.|"(?!{_AFTER_STRING}))*+)"?
    | '(?P<single>(?:[^'\\]++|\\.|'(?!\s*+[:,}}\]]))*+)'?
    | (?P<mark>[{{}}\[\],])
    | (?P<bare>[\w@.+-]++)
    """,
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = pattern(r"\\(?:u([\da-fA-F]{4})|(.))", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "b": "", "f": ""}
_CONSTANTS = {"true": True, "false": False}
_NUMBER = pattern(r"-?\d{1,30}(?:\.\d{1,30})?", re.ASCII)


def read_jsonld(document: Document) -> list[Item]:
    items = []
    for script in document.tree.select(SCRIPTS):
        waiting = [_decode(script.text)]
        for value in waiting:
            if isinstance(value, list):
                waiting.extend(value)
            elif isinstance(value, dict):
                node = _with_short_keys(value)
                waiting.extend(as_list(node.get("@graph")))
                if (types := types_of(node)) or node.keys() - {"@context", "@graph", "@id"}:
                    items.append(Item("jsonld", node, script, types))
    return items


def _with_short_keys(node: Node, depth: int = 0) -> Node:
    """`schema:name` and `type` become `name` and `@type`. A node's top level shows whether it is written that way."""
    if not depth and ("@type" in node or "type" not in node) and ":" not in "".join(node):
        return node
    short: Node = {}
    for key, value in node.items():
        if depth < 8:
            values = [_with_short_keys(one, depth + 1) if isinstance(one, dict) else one for one in as_list(value)]
            value = values if isinstance(value, list) or not values else values[0]
        short["@" + key if key in ("type", "id") and "@" + key not in node else short_name(key)] = value
    return short


def _decode(text: str) -> Any:
    try:
        return _DECODER.decode(text)
    except (ValueError, RecursionError):
        return _decode_leniently(
            text if text.count('"') > text.count("&quot;") + text.count("&#34;") else unescaped(text)
        )


def _decode_leniently(text: str) -> list[Any]:
    """Every value in the text. Commas and closing brackets may be missing or in excess."""
    found: list[Any] = []
    open_values: list[Any] = [found]
    key: str | None = None
    for token in _TOKEN.finditer(text):
        kind, holder = token.lastgroup, open_values[-1]
        if kind is None:
            continue
        word = token[kind]
        value: Any
        if kind == "mark":
            if word in ",}]":
                key = None
                if word != "," and holder is not found:
                    open_values.pop()
                continue
            if len(open_values) > _DEEPEST:
                break
            value = {} if word == "{" else []
            open_values.append(value)
        elif isinstance(holder, dict) and key is None:
            key = _string(word)
            continue
        elif kind == "bare":
            value = Number(word) if _NUMBER.fullmatch(word) else _CONSTANTS.get(word.lower())
        else:
            value = _string(word)
        if isinstance(holder, list):
            holder.append(value)
        elif key is not None:
            holder[key], key = value, None
    return found


def _string(written: str) -> str:
    if "\\" not in written:
        return written
    text = _ESCAPE.sub(lambda match: chr(int(match[1], 16)) if match[1] else _ESCAPED.get(match[2], match[2]), written)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # joins escaped surrogate pairs
