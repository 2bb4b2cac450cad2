"""Prices as plain decimals and currencies as ISO 4217 codes. One that is open to two readings gives None."""

import re
from itertools import groupby
from operator import itemgetter
from string import ascii_lowercase

from netrake.read.locales import decimal_mark, local_currency
from netrake.read.patterns import pattern

_SIGNS = {
    "€": "EUR", "£": "GBP", "₹": "INR", "₽": "RUB", "₩": "KRW", "₺": "TRY", "₴": "UAH", "₸": "KZT", "₪": "ILS",
    "₫": "VND", "đ": "VND", "฿": "THB", "₱": "PHP", "₦": "NGN", "US$": "USD", "US $": "USD", "CA$": "CAD",
    "C$": "CAD", "AU$": "AUD", "AU $": "AUD", "A$": "AUD", "NZ$": "NZD", "HK$": "HKD", "S$": "SGD", "NT$": "TWD",
    "MX$": "MXN", "R$": "BRL", "zł": "PLN", "Kč": "CZK", "Ft": "HUF", "lei": "RON", "Lei": "RON", "лв": "BGN",
    "руб": "RUB", "грн": "UAH", "тг": "KZT", "TL": "TRY", "kn": "HRK", "Kn": "HRK", "円": "JPY", "원": "KRW",
    "Rp": "IDR", "RM": "MYR", "ر.س": "SAR", "د.إ": "AED", "Euro": "EUR", "euro": "EUR",
}  # fmt: skip
# Signs that several currencies share. The country in the page's language tag may tell which is meant.
_SHARED_SIGNS = {
    "$": "USD CAD AUD NZD MXN ARS CLP COP SGD HKD TWD",
    "¥": "JPY CNY",
    "￥": "JPY CNY",
    "元": "CNY TWD",
    "kr": "SEK NOK DKK ISK",
    "Rs": "INR PKR LKR NPR",
    "р.": "RUB BYN",
}
_CODES = (
    "AED ARS BDT BGN BHD BYN CHF CLP CNY COP DKK EGP ISK JOD KES KWD LKR MAD NOK OMR PEN PKR QAR RSD SEK TND ZAR "
    + " ".join(sorted(set(_SIGNS.values())))
).split()
_THREE_DECIMALS = {"BHD", "JOD", "KWD", "OMR", "TND"}
_WHOLE_UNITS = {"CLP", "COP", "HUF", "IDR", "ISK", "JPY", "KRW", "VND"}

_ALL_SIGNS = sorted([*_SIGNS, *_SHARED_SIGNS, *_CODES], key=len, reverse=True)
_LETTER = "[A-Za-zА-яà-ỹ]"
_CURRENCY = pattern(rf"(?<!{_LETTER})(?:{'|'.join(map(re.escape, _ALL_SIGNS))})(?!{_LETTER})|[$€£]")
# Several times quicker on a long text, as `re` can skip to the characters that open a sign. At each of those it tries
# every branch, so the few signs that open with a common letter are sought apart.
_MAY_SHOW_WORD = pattern("|".join(sign for sign in _ALL_SIGNS if sign[0] in ascii_lowercase))
_MAY_SHOW_SIGN = pattern(
    "|".join(
        f"{re.escape(first)}(?:{'|'.join(re.escape(sign[1:]) for sign in signs)})"
        for first, signs in groupby(sorted(set(_ALL_SIGNS)), itemgetter(0))
        if first not in ascii_lowercase
    )
)
_NUMBER = pattern(r"(?:(?<![\w.])\.)?\d++(?:[.,]\d++|[ '’]\d{3}(?!\d))*+")
_GROUPED = pattern(r"\d+|\d{1,3}(?:([.,' ’])\d{3}(?:\1\d{3})*|(?:,\d\d)+,\d{3})")  # the last is India's 1,23,456
_PLAIN = pattern(r"(?:0|[1-9]\d{0,14})(?:\.\d\d?)?", re.ASCII)
_ARABIC_MARKS = str.maketrans("٫٬", ".,")
_SIGN_AS_MARK = pattern(r"(?<=\d) ?€ ?(?=\d\d$)")  # 19€90


def normalise_price(text: str, language: str = "", currency: str = "", shown: bool = False) -> str | None:
    """`1.299,00 €` gives `1299.00`. `shown` is for text meant for people, which follows the page's language."""
    if _PLAIN.fullmatch(text):
        return text
    text = _SIGN_AS_MARK.sub(",", " ".join(text[:100].translate(_ARABIC_MARKS).split()))
    numbers = set(_NUMBER.findall(text))
    if len(numbers) != 1 or text.startswith(("-", "−")):
        return None
    number = numbers.pop()
    at = max(number.rfind("."), number.rfind(","))
    whole, fraction = number, ""
    if at >= 0 and number.count(number[at]) == 1:
        whole, fraction = number[:at] or "0", number[at + 1 :]
        if len(fraction) == 3 and len(whole) <= 3 and int(whole):
            currency = currency or find_currency(text, language) or ""
            if currency not in _THREE_DECIMALS:
                if not _groups_thousands(number[at], language, currency, shown or bool(_CURRENCY.search(text))):
                    return None
                whole, fraction = number, ""
    if not _GROUPED.fullmatch(whole) or (fraction and not fraction.isdecimal()):
        return None
    digits = str(int("".join(filter(str.isdecimal, whole))))
    return f"{digits}.{int(fraction):0{len(fraction)}}" if fraction else digits


def _groups_thousands(mark: str, language: str, currency: str, shown: bool) -> bool:
    """Whether the mark in `1,299` or `1.299` surely stands between thousands."""
    if currency in _WHOLE_UNITS:
        return True
    if mark == "." and not shown:  # schema.org calls it a decimal point, but many shops mean thousands by it
        return False
    decimal = decimal_mark(language)
    return decimal != mark if decimal else shown and mark == "," and currency != "EUR"


def shows_currency(text: str) -> bool:
    return bool((_MAY_SHOW_SIGN.search(text) or _MAY_SHOW_WORD.search(text)) and _CURRENCY.search(text))


def find_currency(text: str, language: str = "") -> str | None:
    """The currency that a price names by code or sign."""
    match = _CURRENCY.search(text[:100])
    if not match:
        return None
    if users := _SHARED_SIGNS.get(match[0]):
        local = {"en-US": "USD", "ja": "JPY"}.get(language) or local_currency(language)
        return local if local and local in users else None
    return _SIGNS.get(match[0], match[0])


def normalise_currency(text: str, language: str = "") -> str | None:
    """A value that is meant to be a currency."""
    is_code = len(text) == 3 and text.isascii() and text.isalpha() and text not in _SIGNS
    return text.upper() if is_code else find_currency(text, language)
