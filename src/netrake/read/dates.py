"""Dates as ISO 8601. One that is partial, relative or open to two readings gives None."""

import re
from collections.abc import Iterator
from datetime import UTC, date, datetime

from netrake.read.locales import month_number, writes_day_first
from netrake.read.patterns import pattern

_MONTHS = "january february march april may june july august september october november december"
_ENGLISH = {name[:size]: number for number, name in enumerate(_MONTHS.split(), 1) for size in (3, 4, 9)}
_ZONES = {"Z": "+00:00", "UTC": "+00:00", "GMT": "+00:00"}
_FIRST_YEAR, _LAST_YEAR = 1000, 2200  # outside these lie the placeholders 0001-01-01 and 9999-12-31

_WORD = r"(?:[^\W\d_]|[\u0900-\u0dff\u0e31-\u0e4e]){3,14}+"  # Indic and Thai vowel signs are not letters to `re`
_ORDINAL = r"(?:st|nd|rd|th|er|º|°|\.)?"
_FORMS = pattern(
    rf"""
    (?<![\d.])(?:
        (?P<y1>\d{{4}}) (?:[-/.]\ ?|\ ?[年년]\ ?) (?P<m1>\d\d?) (?:[-/.]\ ?|\ ?[月월]\ ?) (?P<d1>\d\d?) (?:\ ?[日일])?
      | (?P<d2>\d\d?) (?P<mark>[-/.])\ ? (?P<m2>\d\d?) (?P=mark)\ ? (?P<y2>\d{{4}}|\d\d(?![.:/-]\d))
      | (?P<d3>\d\d?) {_ORDINAL} [-/\ ]? (?:(?:de|of)\ |d[’'])? (?P<m3>{_WORD})
        [-/.,\ ]{{1,3}} (?:del?\ )? (?P<y3>\d{{4}})
      | \b(?P<m4>{_WORD}) [-/.\ ]{{1,2}} (?P<d4>\d\d?) {_ORDINAL} (?:\ ?,\ ?|[-/\ ])
        (?:(?P<clock>\d\d:\d\d:\d\d\ (?:[A-Z]{{3,4}}\ )?))? (?P<y4>\d{{4}})
      | (?P<y5>\d{{4}}) (?:\.?\ |-|\ m\.\ ) (?P<m5>{_WORD}) \.?[-\ ] (?P<d5>\d\d?)
      | (?P<d6>\d\d?) \ tháng\  (?P<m6>\d\d?) ,?\ (?:năm\ )? (?P<y6>\d{{4}})
    )(?!\d)""",
    re.VERBOSE | re.IGNORECASE,
)
_TIME = pattern(
    r"(?:T|[ ,|@-]{1,3}(?:\w{1,3} )?)?(\d\d?):(\d\d)(?::(\d\d)(?:[.,]\d{1,9})?)? ?(?:([ap])\.?m\b\.?)? ?"
    r"(?:(?:GMT|UTC)?([-+](?:0\d|1[0-4])):?([0-5]\d)?(?![\d:])|(Z|UTC|GMT)\b)?",
    re.IGNORECASE,
)
_ISO = pattern(r"[12]\d{3}-\d\d-\d\d(?:T\d\d:\d\d:\d\d(?:Z|[-+]\d\d:\d\d)?)?|[12]\d{7}(?:T?\d{6}Z?)?", re.ASCII)
_EPOCH = pattern(r"(1\d{9})(?:\d{3})?", re.ASCII)
# Every form holds a year or three numbers. This is far quicker to look for than the forms are.
MAY_HOLD_DATE = pattern(r"[0-9](?:[0-9]{3}|[-/.][0-9][0-9]?[-/.][0-9]{2})")


def normalise_date(text: str, language: str = "") -> str | None:
    """A value that is meant to be a date: `3. März 2024, 14:05` gives `2024-03-03T14:05:00`."""
    if text.startswith("1970-01-01"):  # a time stamp of zero
        return None
    if epoch := _EPOCH.fullmatch(text):
        return datetime.fromtimestamp(int(epoch[1]), UTC).isoformat()
    if _ISO.fullmatch(text):
        try:
            moment = datetime.fromisoformat(text)
        except ValueError:
            return None
        return (moment if len(text) > 10 else moment.date()).isoformat() if moment.year <= _LAST_YEAR else None
    return next((found for found, _ in find_dates(" ".join(text[:200].split()), language, is_date=True)), None)


def find_dates(text: str, language: str = "", is_date: bool = False) -> Iterator[tuple[str, int]]:
    """Each date in a line, with the offset at which it starts. `is_date` says that it is meant to hold one."""
    for match in _FORMS.finditer(text):
        if day := _day(match, language, is_date):
            clock = _TIME.match(match["clock"]) if match["clock"] else _TIME.match(text, match.end())
            yield day.isoformat() + (_time(clock) if clock else ""), match.start()


def _day(match: re.Match[str], language: str, is_date: bool) -> date | None:
    form = next(form for form in "123456" if match["y" + form])
    year, day, name = int(match["y" + form]), int(match["d" + form]), match["m" + form].casefold()
    month = int(name) if name.isdecimal() else _ENGLISH.get(name)
    # English text is full of the likes of "Top 10 Films 2024", which are not worth loading month tables for.
    if not month and (is_date or language[:2] != "en" or ". " in match[0] or " de " in match[0]):
        month = month_number(name, language)
    if not month:
        return None
    if form == "2":
        dotted = match["mark"] == "."
        if len(match["y2"]) == 2:
            if dotted and len(match["d2"] + name) < 4:  # a version number, such as 3.1.12
                return None
            year += 2000 if year < 70 else 1900
        if month > 12:
            day, month = month, day
        elif day <= 12 and day != month and not dotted and not writes_day_first(language):
            return None
    if language.startswith("th") and year > _LAST_YEAR:
        year -= 543  # the Buddhist era
    try:
        return date(year, month, day) if _FIRST_YEAR <= year <= _LAST_YEAR else None
    except ValueError:
        return None


def _time(match: re.Match[str]) -> str:
    hour, minute, second = (int(part or 0) for part in match.group(1, 2, 3))
    if match[4] and hour <= 12:
        hour = hour % 12 + (12 if match[4] in "pP" else 0)
    if hour > 23 or minute > 59 or second > 59:
        return ""
    zone = f"{match[5]}:{match[6] or '00'}" if match[5] else _ZONES.get((match[7] or "").upper(), "")
    return f"T{hour:02}:{minute:02}:{second:02}{zone}"
