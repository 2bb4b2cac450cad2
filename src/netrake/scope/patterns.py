"""Address patterns such as `site.com/gallery/*`, `*.site.com/*` and `*/print/*`. Only `*` is special."""

import re
from collections.abc import Sequence
from urllib.parse import unquote

from ada_url import idna

from netrake.errors import UsageError
from netrake.scope.address import split


class Patterns:
    """Any of several patterns. The scheme and a leading `www.` never matter."""

    def __init__(self, patterns: Sequence[str], ignore_case: bool = False) -> None:
        flags = re.DOTALL | (re.IGNORECASE if ignore_case else 0)
        self._compiled = [(pattern, re.compile(_translate(pattern), flags)) for pattern in patterns]

    def __bool__(self) -> bool:
        return bool(self._compiled)

    def match(self, url: str) -> str | None:
        """The first pattern that covers the address."""
        _, host, rest = split(url)
        text = host.removeprefix("www.") + unquote(rest)
        for pattern, regex in self._compiled:
            # A pattern that starts with a star keeps any `www.` that it holds.
            if regex.fullmatch(text) or ("www." in pattern and regex.fullmatch("www." + text)):
                return pattern
        return None


def _translate(pattern: str) -> str:
    text = re.sub(r"^(?:https?|file|\*)://", "", pattern.strip(), flags=re.IGNORECASE)
    host, slash, path = text.partition("/")
    if not re.search(r"[.*/:]|^localhost$", text):
        raise UsageError(f"The pattern '{pattern}' names no host. For addresses that hold it, write '*{text}*'.")
    names_hosts = re.fullmatch(r"\*\.[^*?=]+", host)
    if host.startswith("*") and not names_hosts:
        return glob(unquote(text))

    host = host.lower().removeprefix("www.")
    if not host.isascii():
        host = ".".join(label if label.isascii() else idna.encode(label).decode() for label in host.split("."))
    if names_hosts:
        hosts = r"(?:[^/]*\.)?" + re.escape(host[2:])
    else:
        hosts = "[^/]*".join(map(re.escape, re.split(r"\*+", host))) if host else "[^/]*"
    path = unquote(path)
    # With no star, the address itself and what sits under it.
    under = "" if "*" in path else ".*" if path.endswith("/") or not path else "(?:[/?&].*)?"
    rest = glob(path) + under
    whole = rf"{hosts}(?::\d+)?/{rest}"
    # `*.pdf` reads as well as an ending as `*.org` does as hosts.
    return rf"{whole}|[^?]*{re.escape(text[1:])}(?:\?.*)?" if names_hosts and not slash else whole


def glob(text: str) -> str:
    """Atomic groups take the first place for each piece between stars, so no pattern can backtrack for long."""
    if "*" not in text:
        return re.escape(text)
    first, *middle, last = map(re.escape, text.split("*"))
    return first + "".join(f"(?>.*?{piece})" for piece in middle) + ".*" + last
