"""When a page was published and changed, from the dates that it shows."""

from collections.abc import Iterator
from itertools import islice

from turbohtml import Element, Text

from netrake.read.dates import MAY_HOLD_DATE, find_dates, normalise_date
from netrake.read.document import squash
from netrake.read.patterns import pattern
from netrake.read.regions import names_of
from netrake.read.values import Value
from netrake.read.visible.page import ClassWords, Line, Page, guess, holder
from netrake.read.wording import shown_text

_CLASSES = ClassWords(("date", "publish", "time", "meta"), ("datum", "fecha"))
_ATTRIBUTES = ("datetime", "content", "data-time", "data-timestamp", "title")
_UPDATED = pattern(r"updat|modifi|edited|revis|reviewed|aktualis|geändert|à jour|actualiz|aggiorn|atualiz|обновл|更新")
_PUBLISHED = pattern(r"publi|posted|created|veröffentl|erstellt")
_CALLED_PUBLISHED = pattern(
    r"\W*(?:first |originally |date (?:de |of )?)?"
    r"(?:publi|pubblic|gepubliceerd|opublikowan|posted|veröffentlich|erschienen|mise? en ligne|опубликован|发布)"
)
_OTHER_DATE = pattern(
    r"joined|regist|since|founded|(?:dabei|mitglied) seit|inscri|"
    r"last (?:seen|active|visit)|expire|deadline|deliver|until|©"
)
_IN_ADDRESS = pattern(r"/((?:19|20)\d\d)[-/]?(\d\d)[-/]?(\d\d)(?=[-/_.+]|$)")
_NEAR = 60
_SHORT_LINE = 60  # characters

Candidates = Iterator[tuple[str, str, Element]]  # a date, the lower-case words that label it, and its place


def guess_dates(page: Page, wanted: frozenset[str]) -> dict[str, Value]:
    found: dict[str, Value] = {}
    # Without a word of an update beside the heading, the search ends as soon as the date of publication is known.
    needed = {"published"} & wanted
    if "modified" in wanted and _UPDATED.search(" ".join([text[:60] for text, _ in page.lines_after(40)]).lower()):
        needed.add("modified")
    if not needed:
        return found
    aside = []
    for date, label, element in _candidates(page):
        key = "modified" if _UPDATED.search(label) and not _PUBLISHED.search(label) else "published"
        if key not in wanted or key in found or _OTHER_DATE.search(label):
            continue
        if page.regions.is_aside(element):
            aside.append((date, label, element))
        else:
            found[key] = guess(date, element)
            if needed <= found.keys():
                break
    if "published" in needed and "published" not in found and (only := _only_one_called_published(aside)):
        found["published"] = only
    return found


def _only_one_called_published(aside: list[tuple[str, str, Element]]) -> Value | None:
    """A box of facts about the page may be named like a sidebar. Teasers show such dates too, but several."""
    called = {date[:10]: (date, element) for date, label, element in aside if _CALLED_PUBLISHED.match(label)}
    return guess(*called.popitem()[1]) if len(called) == 1 else None


def date_in_address(url: str) -> Value | None:
    match = _IN_ADDRESS.search(url)
    day = match and normalise_date("-".join(match.groups()))
    return Value(day) if day else None


def _candidates(page: Page) -> Candidates:
    # Many templates mark the date as microdata and forget the item that it would belong to.
    for element in page.document.tree.select("meta[itemprop=datePublished]")[:1]:
        yield from _marked(page, element)
    marked = page.marked(_CLASSES, 10, also=page.document.tree.select("time")[:4])
    for distance, element in marked:
        if distance <= _NEAR:
            yield from _marked(page, element)
    yield from _in_lines(page, page.nearest_lines())
    for distance, element in marked:
        if distance > _NEAR:
            yield from _marked(page, element)


def _marked(page: Page, element: Element) -> Candidates:
    if page.regions.holds_heading(element) or len(element) > 40:
        return
    for stated in filter(None, map(element.attr, _ATTRIBUTES)):
        if MAY_HOLD_DATE.search(stated) and (date := normalise_date(stated, page.language)):
            yield date, _label(element, element.text[:20]), element
            return
    text = element.text
    if (
        len(text) < 2000
        and MAY_HOLD_DATE.search(text)
        and not element.select_one("time[datetime]")
        and len(line := shown_text(element)) < 160
    ):
        yield from _in_line(page, line, element, element)


def _in_lines(page: Page, lines: list[Line]) -> Candidates:
    # The dates in sentences are more often those of events, so short lines come first.
    for text, node in sorted(lines, key=lambda line: len(line[0]) > _SHORT_LINE):
        # In running text only a date line counts, as in "Berlin, 3 March 2024 - The council has ..."
        line = text if len(text) < 160 else text[:36]
        if MAY_HOLD_DATE.search(line) and (element := holder(node)):
            yield from _in_line(page, squash(line), element, node)


def _in_line(page: Page, line: str, element: Element, node: Element | Text) -> Candidates:
    end = 0
    for date, start in find_dates(line, page.language):
        yield date, _label(node, line[max(end, start - 40) : start]), element
        end = start


def _label(node: Element | Text, words: str) -> str:
    """The words before a date, which may stand in an element of their own, and its class names."""
    if not any(map(str.isalpha, words)) or (isinstance(node, Element) and node.tag == "time"):
        texts = (text.data.strip() for text in islice(node.preceding, 5) if isinstance(text, Text))
        before = next(filter(None, texts), "")
        if len(before) < 30 and not MAY_HOLD_DATE.search(before):
            words = f"{before} {words}"
    words = words.lower()
    return f"{words} {names_of(node)}" if isinstance(node, Element) and not _UPDATED.search(words) else words
