"""How each language writes dates and money, from the Unicode CLDR tables that Babel ships.

Babel and each of its locales take milliseconds to load, so callers come here only after their fast paths fail.
"""

from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

if TYPE_CHECKING:
    from babel import Locale

# Loading thirteen locales for their months would cost each process 40 ms. `bench/common_months.py` writes them here.
COMMON_MONTHS_FILE = Path(__file__).with_name("common_months.json")


@lru_cache(maxsize=256)
def _locale(language: str) -> "Locale | None":
    from babel import Locale, localedata

    first, *rest = language.split("-")
    names = (f"{first}_{rest[-1].upper()}", first) if rest else (first,)
    known = (name for name in names if name.replace("_", "").isalnum() and localedata.exists(name))
    return next((Locale(*name.split("_")) for name in known), None)


@lru_cache(maxsize=256)
def months_of(language: str) -> dict[str, int]:
    if not (locale := _locale(language)):
        return {}
    return {
        name.casefold().removeprefix("de ").removeprefix("d’").rstrip("."): number
        for context in ("format", "stand-alone")
        for width in ("abbreviated", "wide")
        for number, name in locale.months[context][width].items()
    }


@cache
def _common_months() -> dict[str, int]:
    return msgspec.json.decode(COMMON_MONTHS_FILE.read_bytes(), type=dict[str, int])


def month_number(word: str, language: str) -> int | None:
    """The month that a case-folded word names. Templates say `en` whatever the text, so that counts as unknown."""
    return (_common_months() if language[:2] in ("", "en") else months_of(language)).get(word)


def writes_day_first(language: str) -> bool:
    """Whether 03/04/2024 is surely in April. Sites all over the world state `en-US`, so that settles nothing."""
    locale = None if language in ("", "en", "en-US") else _locale(language)
    return locale is not None and locale.date_formats["short"].pattern.startswith("d")


def decimal_mark(language: str) -> str | None:
    if language in ("en", "en-US", "en-GB"):
        return "."
    locale = _locale(language) if language else None
    return str(locale.number_symbols["latn"]["decimal"]) if locale else None


def local_currency(language: str) -> str | None:
    """The currency of the country in a tag such as `en-CA`."""
    if "-" not in language:
        return None
    from babel.numbers import get_territory_currencies

    return next(iter(get_territory_currencies(language.rpartition("-")[2])), None)
