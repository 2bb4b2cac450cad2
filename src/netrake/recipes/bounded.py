"""Patterns and JSON paths whose work is bounded, whoever wrote them."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import jmespath
import re2
from jmespath.exceptions import JMESPathError
from jmespath.functions import Functions
from jmespath.visitor import TreeInterpreter

MOST_WORK = 3_000_000  # a listing of 500 photos takes about a hundredth of this


class TooMuch(Exception):
    """A step asks for more work or output than any real one needs."""


class Budget:
    def __init__(self) -> None:
        self._left = MOST_WORK

    def spend(self, work: int) -> None:
        self._left -= work
        if self._left < 0:
            raise TooMuch

    def spend_on(self, value: Any, deep: bool = False) -> None:
        if isinstance(value, str):
            self.spend(1 + len(value) // 64)
        elif isinstance(value, list | dict):
            self.spend(1 + len(value))
            if deep:
                for part in value.values() if isinstance(value, dict) else value:
                    self.spend_on(part, deep)
        else:
            self.spend(1)


@lru_cache(maxsize=1024)
def pattern(source: str) -> Any:
    """RE2 never backtracks. Raises ValueError."""
    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(source, options)
    except re2.error as error:
        said = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else error.args[0]
        raise ValueError(f"{said}; patterns are RE2, without look-around or back-references") from None


@lru_cache(maxsize=1024)
def json_path(source: str) -> Any:
    """Raises ValueError."""
    try:
        tree = jmespath.compile(source).parsed
    except (JMESPathError, RecursionError) as error:
        raise ValueError(f"it is no JMESPath: {str(error).splitlines()[0].rstrip(':')}") from None
    for name in _functions(tree):
        if name == "join":  # a long separator makes its output quadratic in one move
            raise ValueError("join() is not offered; use the stage make:joined")
        if name not in Functions.FUNCTION_TABLE:
            raise ValueError(f"JMESPath has no function {name}()")
    return tree


def search_json(source: str, data: Any, budget: Budget) -> Any:
    try:
        return _Metered(budget).visit(json_path(source), data)
    except (TypeError, ValueError, OverflowError):  # the answer has another shape than the path expects
        return None


def _functions(node: Any) -> Iterator[str]:
    if isinstance(node, dict):
        if node["type"] == "function_expression":
            yield node["value"]
        for child in node["children"]:
            yield from _functions(child)


class _Metered(TreeInterpreter):
    def __init__(self, budget: Budget) -> None:
        super().__init__()
        self._budget = budget

    def visit(self, node: Any, *args: Any, **kwargs: Any) -> Any:
        value = super().visit(node, *args, **kwargs)
        # `[@, @]` doubles the data at no cost of its own, so it pays for all that it holds.
        self._budget.spend_on(value, deep=node["type"].startswith("multi_select"))
        return value
