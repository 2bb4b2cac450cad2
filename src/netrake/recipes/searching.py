"""Which engines a search asks, and its first call to each."""

import difflib
import re
from collections.abc import Collection, Mapping, Sequence

from msgspec import Struct, structs

from netrake.errors import NeedsYou, UsageError
from netrake.recipes.book import Book
from netrake.recipes.calls import Call, Secret
from netrake.recipes.format import Recipe
from netrake.recipes.needs import check_accepted, is_accepted, missing_consent, missing_key
from netrake.recipes.own import engine_at

LONGEST_WORDS = 499  # DuckDuckGo takes no more
_LANG = re.compile(r"(?:([a-z]{2,3})(?:[-_]([a-z]{2}))?)?")


class LeftOut(Struct, frozen=True):
    name: str
    reason: str  # consent, key, cost, browser, language or special
    message: str


class Choice(Struct, frozen=True):
    engines: list[Recipe]
    left_out: list[LeftOut]


def choose_engines(
    book: Book,
    named: Sequence[str],
    keys: Mapping[str, Secret],
    accepted: Collection[str] = (),
    lang: str | None = None,
    browser: bool = True,
) -> Choice:
    """`named` holds names and addresses; an address joins the book. `browser` is whether one can be used."""
    engines: list[Recipe] = []
    left_out = []
    chosen = [engine_named(book, text) for text in named]
    check_accepted(book, accepted)
    for engine in chosen or book.engines:
        why = (None if named else _not_usual(engine, _locale(lang, None)[0])) or _lack(engine, keys, accepted, browser)
        if why and named:
            raise NeedsYou(why[1])
        if not why and not named and engine.may_charge and not is_accepted(engine, accepted):
            why = "cost", f"{charges(engine)}. To ask it, give --engine {engine.name} or --accept {engine.name}"
        if why:
            left_out.append(LeftOut(engine.name, *why))
        elif engine not in engines:
            engines.append(engine)
    return Choice(engines, left_out)


def charges(engine: Recipe) -> str:
    return f"{engine.title or engine.name} may charge for each use of your key"


def require_permitted(book: Book, named: Sequence[str], permitted: Sequence[str]) -> None:
    """For engines that someone other than the keys' owner names. Raises UsageError."""
    allowed = [engine_named(book, text) for text in permitted]
    for engine in (engine_named(book, text) for text in named):
        if engine.may_charge and engine not in allowed:
            raise UsageError(f"{charges(engine)}, so netrake must have been started with --engine {engine.name}.")


def search_call(engine: Recipe, words: str, lang: str | None = None, region: str | None = None) -> Call:
    """A search starts at the recipe's first step."""
    words = " ".join(words.split())
    if not 0 < len(words) <= LONGEST_WORDS:
        raise UsageError(f"a search needs at least one word, and takes at most {LONGEST_WORDS} characters")
    values = zip(("lang", "region", "words"), (*_locale(lang, region), words), strict=True)
    return Call(engine.name, next(iter(engine.steps)), {name: value for name, value in values if value})


def _locale(lang: str | None, region: str | None) -> tuple[str, str]:
    found = _LANG.fullmatch((lang or "").strip().lower())
    if not found:
        raise UsageError(f"{lang!r} is no language code; write it as en, de or pt-BR")
    region = (region or found[2] or "").strip().lower()
    if not re.fullmatch(r"(?:[a-z]{2})?", region):
        raise UsageError(f"{region!r} is no country code; write it as us, de or br")
    return found[1] or "", region


def engine_named(book: Book, text: str) -> Recipe:
    """An engine that is named by its address joins the book."""
    if re.search(r"[/{?]", text):
        engine = engine_at(text)
        name, number = engine.name, 1
        while engine.name in book and book[engine.name] != engine:  # two searches on one host
            number += 1
            engine = structs.replace(engine, name=f"{name}-{number}")
        book.add(engine)
        return engine
    name = text.strip().lower()
    if name in book and book[name].kind == "engine":
        return book[name]
    close = difflib.get_close_matches(name, [engine.name for engine in book.engines], 1)
    fix = f"did you mean {close[0]}?" if close else "`netrake recipe list` shows them all"
    raise UsageError(f"there is no search engine named {text!r}; {fix}")


def _not_usual(engine: Recipe, lang: str) -> tuple[str, str] | None:
    title, way = engine.title or engine.name, f"To ask it, give --engine {engine.name}"
    if not engine.general:
        return "special", f"{title} does not search the whole web. {way}"
    if engine.language not in ("", lang):
        return "language", f"{title} is for one language. {way} or --lang {engine.language}"
    return None


def _lack(
    engine: Recipe, keys: Mapping[str, Secret], accepted: Collection[str], browser: bool
) -> tuple[str, str] | None:
    if said := missing_consent(engine, accepted):
        return "consent", said
    for name in engine.keys:
        if said := missing_key(engine, name, keys):
            return "key", said
    if not browser and any(step.browser for step in engine.steps.values()):
        return "browser", f"{engine.title or engine.name} needs a browser. `netrake doctor` says how to get one"
    return None
