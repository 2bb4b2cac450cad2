"""Dates in addresses, by which the pages of a calendar are known."""

import re
from urllib.parse import unquote

from netrake.scope.address import split

_YEAR = r"[12]\d{3}"
_LAST = r"(?:/(?:list|day|week|month|view|print|index))?(?:\.[a-z]+|/)?(?=$|[?&])"
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:r?uary|ch|il|[ety]|ust|t?ember|ober)?"
_COMPACT = r"(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:[0-3]\d)?"
_MAY_BE_DATED = re.compile(r"[/=_.-][12]\d{3}(?:\d\d){0,2}(?!\d)|=-?\d")
# Each form of date, after the sign without which it may as well be the number of a thing.
_DATES = [
    (re.compile(sign), re.compile(form))
    for sign, form in {
        rf"{_YEAR}[/_.-]w?\d|\d[./-]{_YEAR}|date|day|week|month|year|cal|event|agenda": (
            rf"[/=_-]{_YEAR}(?:[/_.-]w?[01-5]?\d(?:[/_.-][0-3]?\d)?)?{_LAST}"
            rf"|[/=](?:{_YEAR}-[01]\d|[0-3]?\d[./-][0-3]?\d[./-]{_YEAR})|[?&]\w*(?:date|day|week|month|year)\w*=\d"
        ),
        r"[/=_-](?:[ck]al(?:end[a-z]+)?|events?|agenda|day|week|month)(?![a-z])": (
            rf"[/=_-](?:{_COMPACT}|{_YEAR}[/_-]{_MONTH}(?:[/_-][0-3]?\d)?){_LAST}|[?&](?:time|timestamp|ts)=-?\d{{6}}"
        ),
        r"[?&]m(?:o|on|onat)?=\d": rf"[?&](?:(?:y|yr|jahr)={_YEAR}|m={_COMPACT})(?![^&])",
    }.items()
]
# Numbers that no date explains: a picture's, or a decimal that is neither a date nor what the page took to make.
FIGURE = re.compile(
    rf"(?<![\d.,])(?:\d++\.(?:jpe?g|png|gif|webp)|(?!{_YEAR}\.|\d\d?\.{_YEAR}|[0-3]\d\.[01]\d\b)"
    r"\d++[.,]\d++(?!\.|,\d| ?(?:[mµ]?s\b|se[ckg]|сек|秒|[km]i?b\b)))",
    re.IGNORECASE,
)


def date_in(rest: str) -> re.Match[str] | None:
    if _MAY_BE_DATED.search(rest := unquote(rest) if "%" in rest else rest):
        rest = rest.lower()
        for sign, form in _DATES:
            if sign.search(rest) and (date := form.search(rest)):
                return date
    return None


def is_dated(url: str) -> bool:
    """Whether the address ends in a date or asks for one, as a calendar's or an archive's does."""
    return date_in(split(url)[2]) is not None


def is_far(date: str) -> bool:
    """Whether a date that is written as folders lies where no archive reaches."""
    year = re.search(_YEAR, date)
    return year is not None and not 1600 < int(year[0]) < 2200 and "/" in date[1:]
