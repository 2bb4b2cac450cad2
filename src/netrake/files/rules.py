"""Conditions on a link or a file, such as `width < 200 and not name ~ logo*`.

    either = both {"or" both}
    both   = one {"and" one}
    one    = "not" one | "(" either ")" | fact operator value

A test gives None while its fact is unknown, and `and`, `or` and `not` treat that as SQL treats NULL.
"""

import operator
import re
from collections.abc import Callable, Set
from typing import Any
from urllib.parse import unquote

from netrake.errors import UsageError
from netrake.files.facts import Facts, kind_named
from netrake.files.names import fold
from netrake.files.sniff import bare_type
from netrake.scope.patterns import Patterns, glob
from netrake.settings import UNITS

__all__ = ["ALL_FACTS", "Facts", "Rule"]

ALL_FACTS = frozenset(Facts.__struct_fields__)
Test = Callable[[Facts], bool | None]
Check = Callable[[Any], bool]

_DEEPEST = 30
_FACTS = {"url": "url", "address": "url", "text": "text", "link text": "text", "name": "name", "type": "kind"}
_FACTS |= {name: name for name in ("size", "width", "height")}
_EXAMPLES = {
    "url": "url ~ */print/*",
    "text": 'text contains "next page"',
    "name": "name = logo.png",
    "kind": "type = video",
    "size": "size > 5MB",
    "width": "width < 200",
    "height": "height < 200",
}
_OPERATORS = {
    spelling: meaning
    for meaning, spellings in {
        "=": "=, ==, is, equals",
        "!=": "!=, is not",
        "~": "~, matches",
        "!~": "!~, does not match",
        "contains": "contains",
        "!contains": "does not contain",
        "starts": "starts with",
        "!starts": "does not start with",
        "ends": "ends with",
        "!ends": "does not end with",
        "<": "<, under, is under, below, is below, less than, is less than",
        ">": ">, over, is over, above, is above, more than, is more than",
        "<=": "<=, at most, is at most",
        ">=": ">=, at least, is at least",
    }.items()
    for spelling in spellings.split(", ")
}
_ORDER = {"=": operator.eq, "<": operator.lt, ">": operator.gt, "<=": operator.le, ">=": operator.ge}
_WITHIN: dict[str, Callable[[str, str], bool]] = {
    "contains": str.__contains__,
    "starts": str.startswith,
    "ends": str.endswith,
}
_SCALES = {"size": {"": 1, "b": 1, "bytes": 1, **UNITS["BYTES"]}}
_PIXELS = {"": 1, "px": 1, "pixels": 1}


def _any_of(spellings: Set[str]) -> str:
    longest_first = sorted(spellings, key=len, reverse=True)
    return "|".join(word.replace(" ", r"\s+") + (r"\b" if word[-1].isalpha() else "") for word in longest_first)


class Rule:
    """`allowed` names the fields of `Facts` that are ever known where `flag` applies."""

    def __init__(self, text: str, flag: str, allowed: Set[str] = ALL_FACTS) -> None:
        self.text = text
        parser = _Parser(text, allowed)
        try:
            self.holds: Test = parser.whole()
        except ValueError as error:
            cause = str(error).rstrip(".")
            stop = "" if cause.endswith("?") else "."
            raise UsageError(f"{flag} {text!r} cannot be read: {cause}{stop} Example: '{parser.example}'.") from None
        self.needs = frozenset(parser.needs)


class _Parser:
    def __init__(self, text: str, allowed: Set[str]) -> None:
        self.rest, self.allowed = text.strip(), allowed
        self.needs: set[str] = set()
        self.example = next(example for fact, example in _EXAMPLES.items() if fact in allowed)

    def whole(self) -> Test:
        test = self._either(0)
        if self.rest:
            raise self._expected("'and' or 'or'", ". A value with spaces needs quotes")
        return test

    def _take(self, pattern: str) -> str | None:
        found = re.match(pattern, self.rest, re.IGNORECASE)
        if found:
            self.rest = self.rest[found.end() :].lstrip()
        return found[0] if found else None

    def _word(self, spellings: Set[str]) -> str:
        return " ".join((self._take(_any_of(spellings)) or "").casefold().split())

    def _expected(self, what: str, hint: str = "") -> ValueError:
        return ValueError(f"{what} is due {f'at {self.rest[:30]!r}' if self.rest else 'at the end'}{hint}")

    def _either(self, depth: int) -> Test:
        tests = [self._both(depth)]
        while self._take(r"or\b|\|\|"):
            tests.append(self._both(depth))
        return _joined(tests, True)

    def _both(self, depth: int) -> Test:
        tests = [self._one(depth)]
        while self._take(r"and\b|&&"):
            tests.append(self._one(depth))
        return _joined(tests, False)

    def _one(self, depth: int) -> Test:
        if depth > _DEEPEST:
            raise ValueError(f"it is nested more than {_DEEPEST} deep")
        if self._take(r"not\b"):
            return _negated(self._one(depth + 1))
        if not self._take(r"\("):
            return self._comparison()
        test = self._either(depth + 1)
        if not self._take(r"\)"):
            raise self._expected("')'")
        return test

    def _comparison(self) -> Test:
        usable = ", ".join(example.split()[0] for fact, example in _EXAMPLES.items() if fact in self.allowed)
        word = self._word(_FACTS.keys())
        if not (fact := _FACTS.get(word)):
            raise self._expected(f"one of {usable}")
        if fact not in self.allowed:
            raise ValueError(f"{word} is not known when this is decided, only {usable}")
        self.example = _EXAMPLES[fact]
        is_number = fact in ("size", "width", "height")
        meaning = _OPERATORS.get(self._word(_OPERATORS.keys()), "")
        sign = meaning.removeprefix("!")
        if sign not in (_ORDER if is_number else ("=", "~", *_WITHIN)):
            signs = "<, <=, >, >=, = or !=" if is_number else "=, !=, ~, !~, contains, starts with or ends with"
            raise ValueError(f"{word} must be followed by {signs}")

        fact, check = (fact, self._number(fact, sign)) if is_number else self._words(fact, sign)
        self.needs.add(fact)
        test = _on(fact, check)
        return _negated(test) if meaning != sign else test

    def _number(self, fact: str, sign: str) -> Check:
        units = _SCALES.get(fact, _PIXELS)
        number = self._take(rf"(?:\d*+\.)?\d++(?=\s*(?:{_any_of(units.keys() - {''})})|[\s)&|]|$)")
        if not number:
            raise self._expected("a number of bytes, KB, MB or GB" if fact == "size" else "a number of pixels")
        limit, compare = round(float(number) * units[self._word(units.keys() - {""})], 3), _ORDER[sign]
        return lambda value: compare(value, limit)

    def _value(self) -> str:
        if self.rest.startswith(("'", '"')):
            if not (quoted := self._take(r"\"[^\"]*\"|'[^']*'")):
                raise ValueError("a quote is not closed")
            return quoted[1:-1]
        # Brackets in pairs belong to the value, as in photo(1).jpg.
        if not (value := self._take(r"(?:[^\s()]|\([^\s()]*\))++")):
            raise self._expected("a value")
        return value

    def _words(self, fact: str, sign: str) -> tuple[str, Check]:
        value = self._value()
        if fact == "url":
            return fact, _address_check(sign, value)
        if fact == "kind" and sign in ("=", "~") and not re.search("[/*]", value):
            kind = kind_named(value)
            return fact, lambda found: found == kind
        check = _text_check(sign, value)
        return ("media_type", lambda found: check(bare_type(found))) if fact == "kind" else (fact, check)


def _text_check(sign: str, value: str) -> Check:
    wanted = _plain(value)
    if within := _WITHIN.get(sign):
        return lambda found: within(_plain(found), wanted)
    matches = re.compile(glob(wanted)).fullmatch
    return lambda found: bool(matches(_plain(found)))


def _address_check(sign: str, value: str) -> Check:
    if sign == "~" or (sign == "=" and "*" in value):
        patterns = Patterns([value], ignore_case=True)
        return lambda url: patterns.match(url) is not None
    if sign == "=":
        wanted = _bare_address(value).rstrip("/")
        return lambda url: _bare_address(url).rstrip("/") == wanted
    if sign == "starts":
        start = _bare_address(value)
        return lambda url: _bare_address(url).startswith(start)
    check = _text_check(sign, unquote(value))
    return lambda url: check(unquote(url))


def _bare_address(url: str) -> str:
    return fold(unquote(url)).removeprefix("https://").removeprefix("http://").removeprefix("www.")


def _plain(text: str) -> str:
    return fold(" ".join(text.split()))


def _on(fact: str, check: Check) -> Test:
    unknown = (None, "") if fact in ("kind", "media_type") else (None,)
    return lambda facts: None if (value := getattr(facts, fact)) in unknown else check(value)


def _negated(test: Test) -> Test:
    return lambda facts: None if (result := test(facts)) is None else not result


def _joined(tests: list[Test], decisive: bool) -> Test:
    """One true test decides an `or`, and one false test an `and`, whatever else is unknown."""

    def joined(facts: Facts) -> bool | None:
        results = [test(facts) for test in tests]
        return decisive if decisive in results else None if None in results else not decisive

    return joined if len(tests) > 1 else tests[0]
