"""Which files are kept. A file is refused only on what is known of it, so it can be asked about at each stage."""

import fnmatch
import re

from msgspec import Struct

from netrake.errors import UsageError
from netrake.files.facts import KINDS, Facts, kind_named
from netrake.files.names import fold
from netrake.files.rules import Rule
from netrake.scope.kinds import FILE_KINDS
from netrake.scope.patterns import Patterns
from netrake.scope.reach import Refusal
from netrake.settings import Settings


class Filters(Struct, frozen=True):
    """The flags as they were given. A size or dimension of 0 is no limit."""

    types: tuple[str, ...] = ()  # none: pictures, or any kind if there are names
    names: tuple[str, ...] = ()
    file_rules: tuple[str, ...] = ()
    min_size: int | None = None  # None: the mode's default
    max_size: int = 0
    min_width: int = 0
    min_height: int = 0
    no_keep_when: tuple[str, ...] = ()


def filters_of(settings: Settings) -> Filters:
    types, names, file_rules, no_keep_when = map(
        tuple, (settings.types, settings.name, settings.file_rule, settings.no_keep_when)
    )
    limits = settings.min_size, settings.max_size, settings.min_width, settings.min_height
    return Filters(types, names, file_rules, *limits, no_keep_when)


class Sieve:
    def __init__(self, filters: Filters) -> None:
        self.filters = filters
        self._names = _items(filters.names)
        self._name_matches = re.compile("|".join(map(_name_pattern, self._names))).match
        self._kinds = _kinds(_items(filters.types)) or (KINDS if self._names else ("pictures",))
        self._file_rules = [_file_rule(text) for text in filters.file_rules]
        self._rules = [Rule(text, "--no-keep-when") for text in filters.no_keep_when]
        self.needs_dimensions = bool(filters.min_width or filters.min_height) or any(
            rule.needs & {"width", "height"} for rule in self._rules
        )
        self.needs_answer = bool(self.needs_dimensions or filters.min_size or filters.max_size) or any(
            rule.needs & {"size", "media_type"} for rule in self._rules
        )
        if filters.min_size and 0 < filters.max_size < filters.min_size:
            raise UsageError(
                f"--min-size {filters.min_size:,} is above --max-size {filters.max_size:,}, so no file would be kept."
            )

    def wants(self, kind: str | None) -> bool:
        """Whether --types lets this kind through. An unknown one always passes."""
        return not kind or kind in self._kinds

    def ruled_kind(self, url: str) -> str | None:
        """The kind that the first --file-rule to cover the address gives it."""
        for patterns, kind in self._file_rules:
            if patterns.match(url):
                return kind
        return None

    def refusal(self, facts: Facts, min_size_default: int = 0) -> Refusal | None:
        if not self.wants(facts.kind):
            return Refusal("type", f"{facts.kind}, and --types is {','.join(self._kinds)}")
        if self._names and facts.name is not None and not self._name_matches(fold(facts.name)):
            return Refusal("name", f"{facts.name} does not match --name {','.join(self._names)}")
        if facts.size is not None and (refused := self._by_size(facts.size, min_size_default)):
            return refused
        if self.needs_dimensions and (refused := self._by_dimensions(facts)):
            return refused
        for rule in self._rules:
            if rule.holds(facts):
                return Refusal("keep_rule", f"--no-keep-when {rule.text}")
        return None

    def _by_size(self, size: int, default: int) -> Refusal | None:
        given, most = self.filters.min_size, self.filters.max_size
        if 0 < most < size:
            return Refusal("too_big", f"{size:,} bytes, over --max-size {most:,}")
        if given is not None and size < given:
            return Refusal("too_small", f"{size:,} bytes, under --min-size {given:,}")
        # Someone who asks for files smaller than the mode's default has overruled it.
        if given is None and size < default and not 0 < most < default:
            return Refusal("too_small", f"{size:,} bytes, under this mode's default --min-size {default:,}")
        return None

    def _by_dimensions(self, facts: Facts) -> Refusal | None:
        if facts.kind and facts.kind != "pictures":
            return None
        if facts.width is not None and facts.width < self.filters.min_width:
            return Refusal("dimensions", f"{facts.width:,} pixels wide, under --min-width {self.filters.min_width:,}")
        if facts.height is not None and facts.height < self.filters.min_height:
            return Refusal(
                "dimensions", f"{facts.height:,} pixels high, under --min-height {self.filters.min_height:,}"
            )
        return None


def _items(values: tuple[str, ...]) -> list[str]:
    return [item for value in values for part in re.split("[,;]", value) if (item := part.strip())]


def _name_pattern(text: str) -> str:
    if "/" in text:
        raise UsageError(f"--name '{text}' holds a '/', but it tests only a file's name. For addresses use --only.")
    # A bare `.pdf` is an ending. Brackets are common in names, so they stand for themselves.
    return fnmatch.translate(("*" if re.fullmatch(r"\.\w+", text) else "") + fold(text).replace("[", "[[]"))


def _kinds(words: list[str]) -> tuple[str, ...]:
    kinds: list[str] = []
    for word in words:
        try:
            kinds += KINDS if word.lower() == "all" else [kind_named(word)]
        except ValueError as error:
            ending = word.lower().lstrip("*.")
            cause = f"'{word}' is an ending. Use --name '*.{ending}'." if ending in FILE_KINDS else error
            raise UsageError(f"--types cannot be read: {cause}") from None
    return tuple(dict.fromkeys(kinds))


def _file_rule(text: str) -> tuple[Patterns, str]:
    pattern, _, word = map(str.strip, text.rpartition("="))  # the last one: a pattern may hold a query
    try:
        if not pattern:
            raise ValueError("it needs an address pattern, '=' and a type.")
        return Patterns([pattern]), kind_named(word)
    except ValueError as error:
        raise UsageError(
            f"--file-rule {text!r} cannot be read: {error} Example: 'site.com/get-image/* = pictures'."
        ) from None
