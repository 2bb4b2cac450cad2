"""A selector is CSS or XPath. This file tells them apart, checks them and runs them."""

import re
from functools import lru_cache

import turbohtml
from turbohtml import Element, Node

# XPath gives text nodes and attributes as strings.
Match = Element | str

_LITERAL = re.compile(r"\"[^\"]*\"|'[^']*'")
_CALL = re.compile(r"(?<![\w:-])(?:[\w-]+::)?([a-zA-Z][\w:-]*)\s*\(")
_OPERATORS = {"and", "or", "div", "mod"}
_FROM_ROOT = re.compile(r"^(\(*)//")


def is_xpath(selector: str) -> bool:
    """No CSS selector can begin in any of these ways."""
    return selector == "." or selector.startswith(("/", "./", "..", "("))


def find(scope: Node, selector: str) -> list[Match]:
    """Every match inside the scope, in page order."""
    return find_xpath(scope, selector) if is_xpath(selector) else [*scope.select(selector)]


def find_xpath(scope: Node, expression: str) -> list[Match]:
    """A leading `//` stays inside the scope: otherwise every row would get the first row's value."""
    try:
        found = scope.xpath(_FROM_ROOT.sub(r"\1.//", expression))
    except (ValueError, TypeError, re.error):  # a predicate's arguments are checked only once a page reaches it
        return []
    if isinstance(found, bool):
        return [str(found).lower()]
    if isinstance(found, float):
        return [] if found != found else [str(found).removesuffix(".0")]
    if isinstance(found, str):
        return [found]
    nodes = (node.root if isinstance(node, turbohtml.Document) else node for node in found)
    return [node for node in nodes if isinstance(node, Element | str)]


@lru_cache(maxsize=1024)
def fault(selector: str, xpath: bool) -> str | None:
    """What is wrong with the selector, if anything."""
    page = turbohtml.parse("")
    bare = _LITERAL.sub("", selector)
    if re.search("[“”‘’„]", bare):
        return "it has curly quotes; type straight ones"
    try:
        page.xpath(selector) if xpath else page.select(selector)
    except (ValueError, TypeError, re.error) as error:
        if not xpath and re.search(r"::(text|attr)", bare):
            return 'leave out ::text, and for ::attr(NAME) write @NAME (in a fields file, take = "@NAME")'
        return " ".join(str(error).removeprefix(f'invalid CSS selector "{selector}": ').split())
    return _unknown_name(page, bare) if xpath else None


def _unknown_name(page: Node, expression: str) -> str | None:
    """XPath looks up the names in a predicate only when a node reaches it, so each is tried alone."""
    if "$" in expression:
        return "XPath variables have no value here"
    for name in _CALL.findall(expression):
        try:
            page.xpath(f"{name}()")
        except (ValueError, TypeError) as error:
            if name not in _OPERATORS and "unknown function" in str(error):
                return f"XPath has no function {name}()"
    return None
