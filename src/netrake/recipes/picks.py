"""Picks: chains of stages, such as `a.result >> @href >> param:to`, that take values out of an answer."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any
from urllib.parse import parse_qsl, unquote

from netrake.read.document import Document, Element, Node, parse_xml
from netrake.read.fields import selectors
from netrake.recipes import guess
from netrake.recipes.bounded import Budget, pattern, search_json
from netrake.recipes.format import Pick, chains_of
from netrake.recipes.templates import LONGEST_VALUE, fill, fill_url, from_base64

THEN = re.compile(r"\s>>\s")
_BASE58 = "123456789abcdefghijkmnopqrstuvwxyzABCDEFGHJKLMNPQRSTUVWXYZ"


@dataclass
class Answer:
    """What a pick starts from. It is parsed as each stage needs it, once."""

    url: str
    body: bytes = b""
    headers: dict[str, str] = field(default_factory=dict)
    charset: str | None = None
    budget: Budget = field(default_factory=Budget)

    @cached_property
    def document(self) -> Document:
        return Document(self.body, self.url, self.charset)

    @cached_property
    def text(self) -> str:
        return self.body.decode("utf-8-sig", errors="replace")

    @cached_property
    def data(self) -> Any:
        return _parse_json(self.text)

    @cached_property
    def xml(self) -> Node | None:
        return parse_xml(self.text)


@dataclass
class Scope:
    """An answer or one item of it, with the values that templates may name."""

    answer: Answer
    item: Any
    values: dict[str, str]

    def all(self, pick: Pick) -> list[Any]:
        for chain in chains_of(pick):
            items = [self.item]
            for kind, argument in stages_of(chain):
                items = self._run(kind, argument, items)
            if items:
                return items
        return []

    def one(self, pick: Pick) -> str | None:
        items = self.all(pick)
        return text_of(items[0]).strip() if items else None

    def holds(self, pick: Pick) -> bool:
        return any(item != "false" for item in self.all(pick))  # XPath's false() comes as text

    def take(self, picks: dict[str, Pick]) -> bool:
        """Add a value for each pick, in order. False if one is missing."""
        for name, pick in picks.items():
            value = self.one(pick)
            if value is None or len(value) > LONGEST_VALUE:
                return False
            self.values[name] = value
        return True

    def _run(self, kind: str, argument: str, items: list[Any]) -> list[Any]:
        if (kind, argument) == ("make", "joined"):
            return ["".join(map(text_of, items))] if items else []
        kept = []
        for item in items:
            self.answer.budget.spend_on(item)
            for found in STAGES[kind](self, argument, item):
                self.answer.budget.spend_on(found)
                if not (found is None or found is False or found in ("", [], {})) or (kind, found) == ("text", ""):
                    kept.append(found)
        return kept

    def text(self, item: Any) -> str:
        text = text_of(item)
        self.answer.budget.spend_on(text)
        return text


@lru_cache(maxsize=4096)
def stages_of(chain: str) -> list[tuple[str, str]]:
    stages = []
    for stage in map(str.strip, THEN.split(chain)):
        kind, colon, argument = stage.partition(":")
        if stage.startswith(("@", "$")):
            kind, argument = stage[0], stage[1:]
        elif not colon or kind not in STAGES:
            kind, argument = "xpath" if selectors.is_xpath(stage) else "css", stage
        stages.append((kind, argument))
    return stages


def text_of(item: Any) -> str:
    if isinstance(item, Answer | Element):
        return item.text
    text = item if isinstance(item, str) else json.dumps(item, ensure_ascii=False)
    return text.encode(errors="replace").decode()  # JSON can spell half a character


def _parse_json(text: str) -> Any:
    """What follows the value is ignored, since in a script more code does."""
    try:
        return json.JSONDecoder(strict=False).raw_decode(text.lstrip())[0]
    except (ValueError, RecursionError):
        return None


def _html(scope: Scope, item: Any) -> Node:
    if isinstance(item, Answer):
        return item.document.tree
    return item if isinstance(item, Element) else Document(scope.text(item)).tree


def _xml(scope: Scope, path: str, item: Any) -> Iterable[Any]:
    tree = item.xml if isinstance(item, Answer) else item if isinstance(item, Element) else parse_xml(scope.text(item))
    return [] if tree is None else selectors.find_xpath(tree, path)


def _json(scope: Scope, path: str, item: Any) -> Iterable[Any]:
    if isinstance(item, Answer | Element | str):
        item = item.data if isinstance(item, Answer) else _parse_json(scope.text(item))
    found = None if item is None else search_json(path, item, scope.answer.budget)
    return found if isinstance(found, list) else [found]


def _regex(scope: Scope, source: str, item: Any) -> Iterator[Any]:
    compiled = pattern(source)
    for found in compiled.finditer(scope.text(item).encode()):  # as bytes, which RE2 need not map back to characters
        scope.answer.budget.spend(10)
        yield (found[1 if compiled.groups else 0] or b"").decode(errors="replace")


def _param(scope: Scope, name: str, item: Any) -> Iterable[str]:
    query = scope.text(item).partition("#")[0].partition("?")[2]
    return [value for key, value in parse_qsl(query) if key == name]


def _base58(text: str) -> str | None:
    if len(text) > 64 or not set(text) <= set(_BASE58):
        return None
    return str(sum(_BASE58.index(digit) * 58**place for place, digit in enumerate(reversed(text))))


DECODINGS: dict[str, Callable[[str], Any]] = {
    "base64": from_base64,
    "base58": _base58,
    "percent": unquote,
    "json": lambda text: _parse_json(f'"{text}"'),
}
MAKINGS: dict[str, Callable[[str], str]] = {
    "slug": lambda text: "-".join(re.findall(r"[^\W_]+", text.lower())),
    "lower": str.lower,
    "joined": str,  # works on all items together: see Scope._run
}
GUESSES: dict[str, Callable[[Answer], Iterable[Any]]] = {
    "results": lambda answer: guess.results(answer.data or answer.document),
    "next": lambda answer: [guess.next_page(answer.url, answer.data or answer.document)],
}


def _with_item(scope: Scope, template: str, item: Any) -> dict[str, str]:
    return scope.values | {"": scope.text(item)} if "{}" in template else scope.values


STAGES: dict[str, Callable[[Scope, str, Any], Iterable[Any]]] = {
    "css": lambda scope, selector, item: _html(scope, item).select(selector),
    "xpath": lambda scope, path, item: selectors.find_xpath(_html(scope, item), path),
    "xml": _xml,
    "json": _json,
    "regex": _regex,
    "param": _param,
    "@": lambda scope, name, item: [item.attr(name)] if isinstance(item, Element) else [],
    "$": lambda scope, name, item: [scope.values.get(name)],
    "header": lambda scope, name, item: [scope.answer.headers.get(name.lower())],
    "decode": lambda scope, how, item: [DECODINGS[how](scope.text(item))],
    "make": lambda scope, how, item: [MAKINGS[how](scope.text(item))],
    "guess": lambda scope, what, item: GUESSES[what](scope.answer),
    "is": lambda scope, template, item: [item] if scope.text(item).strip() == fill(template, scope.values) else [],
    "text": lambda scope, template, item: [fill(template, _with_item(scope, template, item))],
    "url": lambda scope, template, item: [fill_url(template, _with_item(scope, template, item))],
}
