"""Who wrote a page and when, from the byline that it shows."""

import re
from collections.abc import Iterator

from turbohtml import Element, Text

from netrake.read.authors import BY, shown_name
from netrake.read.dates import MAY_HOLD_DATE, find_dates, normalise_date
from netrake.read.document import squash
from netrake.read.regions import names_of
from netrake.read.values import Value
from netrake.read.visible.page import Page, guess, holder
from netrake.read.wording import shown_text

_AUTHOR_CLASSES = ("author", "byline", "autor", "auteur", "username", "writer")
_DATE_CLASSES = ("date", "datum", "publish", "posted", "time", "meta")
_NOT_A_NAME = re.compile(r"bio\b|desc|avatar|image|photo|label|role|job|position|social|date|authoriz|authorit|prefix")
_NAME_INSIDE = "[class*=name i], .fn, a, strong, b, h2, h3, h4, h5"
_BYLINE = re.compile(rf"(?:^|[|·•,–—-] ?|\d )(?:{BY}) ?", re.IGNORECASE)
_MAY_HOLD_BYLINE = re.compile(r"[bB][yY]\b|[vV]on\b|[pP][ao]r\b|oor\b|[:：]")
_UPDATED = re.compile(
    r"updat|modifi|edited|revis|review|aktualis|geändert|mis à jour|actualiz|aggiorn|atualiz|обновл|更新"
)
_PUBLISHED = re.compile(r"publi|posted|created|veröffentl|erstellt")
_OTHER_DATE = re.compile(r"joined|regist|member since|last (?:seen|active|visit)|expire|deadline|deliver|until|©")
_DATE_IN_ADDRESS = re.compile(r"/((?:19|20)\d\d)[-/](\d\d)[-/](\d\d)(?!\d)")
_LONGEST_LINE = 160


class Byline:
    def __init__(self, page: Page) -> None:
        self.page = page
        after, before = page.texts(after=250, before=30)
        self.texts = [(at, text) for at, text in enumerate(after) if not text.data.isspace()]
        self.texts += [(4 * at, text) for at, text in enumerate(before) if not text.data.isspace()]

    def author(self) -> Value | None:
        return next((guess(name, element) for name, element in self._authors() if name), None)

    def _authors(self) -> Iterator[tuple[str | None, Element]]:
        page = self.page
        marked = page.nearest(page.classes.positions(page.classes.containing(_AUTHOR_CLASSES)), 12)
        yield from self._marked_authors([element for distance, element in marked if distance <= 60])
        yield from self._introduced_authors()
        links = page.document.tree.select('a[rel~=author], a[href*="/author/"], a[href*="/autor"]')[:4]
        yield from self._marked_authors(links + [element for distance, element in marked if distance > 60])

    def _marked_authors(self, elements: list[Element]) -> Iterator[tuple[str | None, Element]]:
        for element in elements:
            if (
                element.tag in ("body", "article", "main")
                or _NOT_A_NAME.search(names_of(element))
                or self.page.is_aside(element)
            ):
                continue
            if len(element.text) < 3000:
                parts = element.select(_NAME_INSIDE)[:4]
                for part in (*parts, element):
                    yield shown_name(shown_text(part), handle=part.tag == "a" or not parts), part

    def _introduced_authors(self) -> Iterator[tuple[str | None, Element]]:
        for at, (_, text) in enumerate(self.texts):
            if len(text.data) > 400 or not _MAY_HOLD_BYLINE.search(text.data):
                continue
            line = squash(text.data)
            if (
                len(line) < _LONGEST_LINE
                and (match := _BYLINE.search(line))
                and (element := holder(text))
                and not self.page.is_aside(element)
            ):
                if rest := line[match.end() :]:
                    yield shown_name(rest), element
                elif at + 1 < len(self.texts) and (element := holder(self.texts[at + 1][1])):
                    yield shown_name(squash(self.texts[at + 1][1].data), handle=element.tag == "a"), element

    def dates(self, wanted: frozenset[str]) -> dict[str, Value]:
        found: dict[str, Value] = {}
        for date, context, element in self._dates():
            if _OTHER_DATE.search(context):
                continue
            is_update = _UPDATED.search(context) and not _PUBLISHED.search(context)
            key = "modified" if is_update else "published"
            if key in wanted and key not in found and not self.page.is_aside(element):
                found[key] = guess(date, element)
                if key == "published":
                    break
        if (
            "published" in wanted
            and "published" not in found
            and (match := _DATE_IN_ADDRESS.search(self.page.document.url))
            and (day := normalise_date("-".join(match.groups())))
        ):
            found["published"] = Value(day)
        return found

    def _dates(self) -> Iterator[tuple[str, str, Element]]:
        """Dates with the lower-case words that label them, the likeliest first."""
        page, classes = self.page, self.page.classes
        times = page.document.tree.select("time")[:20]
        positions = classes.positions(classes.containing(_DATE_CLASSES))
        marked = page.nearest({*positions, *(classes.elements.index(time) for time in times[:6])}, 14)
        for distance, element in marked:
            if distance <= 60:
                yield from self._marked_dates(element)
        for _, text in sorted(self.texts, key=lambda pair: pair[0]):
            yield from self._text_dates(text)
        for distance, element in marked:
            if distance > 60:
                yield from self._marked_dates(element)

    def _marked_dates(self, element: Element) -> Iterator[tuple[str, str, Element]]:
        for name in ("datetime", "content", "data-time", "data-timestamp", "title"):
            if (stated := element.attr(name)) and (date := normalise_date(stated, self.page.language)):
                yield date, _label(element, element.text[:20]), element
                return
        if len(text := element.text) < 2000 and not element.select_one("time[datetime]") and MAY_HOLD_DATE.search(text):
            yield from self._line_dates(shown_text(element), element, element)

    def _text_dates(self, text: Text) -> Iterator[tuple[str, str, Element]]:
        if len(text.data) < 400 and MAY_HOLD_DATE.search(text.data) and (element := holder(text)):
            yield from self._line_dates(squash(text.data), element, text)

    def _line_dates(self, line: str, element: Element, node: Element | Text) -> Iterator[tuple[str, str, Element]]:
        if len(line) < _LONGEST_LINE:
            end = 0
            for date, start in find_dates(line, self.page.language):
                yield date, _label(node, line[max(end, start - 30) : start]), element
                end = start


def _label(node: Element | Text, words: str) -> str:
    """What stands before a date, or failing that its class names."""
    if not any(map(str.isalpha, words)) or (isinstance(node, Element) and node.tag == "time"):
        for before, _ in zip(node.preceding, range(5), strict=False):
            if isinstance(before, Text) and not before.data.isspace():
                words = (before.data.strip() if len(before.data.strip()) < 30 else "") + " " + words
                break
    words = words.lower()
    if isinstance(node, Element) and not _UPDATED.search(words):
        return f"{words} {names_of(node)}"
    return words
