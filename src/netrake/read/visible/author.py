"""Who wrote a page, from the byline that it shows."""

import re
from collections.abc import Iterator

from turbohtml import Element

from netrake.read.authors import BY, shown_name
from netrake.read.document import squash
from netrake.read.patterns import pattern
from netrake.read.regions import names_of
from netrake.read.values import Value
from netrake.read.visible.page import ClassWords, Line, Page, guess, holder
from netrake.read.wording import shown_text

_CLASSES = ClassWords(("author", "byline", "username"), ("autor", "auteur"))
_NOT_A_NAME = pattern(r"bio\b|desc|avatar|label|role|job|position|social|(?<!and)date(?!-?a)|authori[zt]|prefix")
_NAME_INSIDE = ("[class*=name i], .fn, [rel~=author]", "a, strong, b, h2, h3, h4, h5", "p, span, div")
_BYLINE = pattern(rf"(?:^|[|·•,–—-] ?|\d )(?:{BY}) ?", re.IGNORECASE)
_MAY_HOLD_BYLINE = pattern(r"by\b|By\b|BY\b|von\b|Von\b|p[ao]r\b|P[ao]r\b|door\b|Door\b|:|：|Aut[ho]")
_NEAR = 60

Candidates = Iterator[tuple[str | None, Element]]


def guess_author(page: Page, is_dated: bool) -> Value | None:
    return next((guess(name, element) for name, element in _candidates(page, is_dated) if name), None)


def _candidates(page: Page, is_dated: bool) -> Candidates:
    marked = page.marked(_CLASSES, 8)
    yield from _marked(page, [element for distance, element in marked if distance <= _NEAR])
    for lines in page.nearby():
        yield from _introduced(page, lines)
    # Far from the heading of an undated page, names are those of testimonials and teasers.
    if not is_dated and not page.kind.lower().endswith(("article", "posting")):
        return
    links = page.document.tree.select('a[href*="/aut"]') + page.document.tree.select("a[rel~=author]")
    yield from _marked(
        page, [link for link in links[:8] if link.matches('[rel~=author], [href*="/author"], [href*="/autor"]')]
    )
    yield from _marked(page, [element for distance, element in marked if distance > _NEAR])


def _marked(page: Page, elements: list[Element]) -> Candidates:
    for element in elements:
        if page.regions.holds_heading(element) or len(element) > 40 or _NOT_A_NAME.search(names_of(element)):
            continue
        if not page.regions.is_aside(element) and len(element.text) < 3000:
            for selector in _NAME_INSIDE[:2]:
                for part in element.select(selector)[:3]:
                    yield shown_name(shown_text(part), handle=True), part
            yield shown_name(shown_text(element), handle=len(element) == 1), element
            for part in element.select(_NAME_INSIDE[2])[:4]:
                yield shown_name(shown_text(part)), part


def _introduced(page: Page, lines: list[Line]) -> Candidates:
    """Names after a word such as `By`, which may stand in an element of its own."""
    for at, (text, node) in enumerate(lines):
        match = len(text) < 160 and _MAY_HOLD_BYLINE.search(text, 0, 60) and _BYLINE.search(squash(text))
        if not match or not (element := holder(node)) or page.regions.is_aside(element):
            continue
        if rest := match.string[match.end() :]:
            yield shown_name(rest, handle=" " not in rest), element
        elif at + 1 < len(lines) and (element := holder(lines[at + 1][1])):
            yield shown_name(squash(lines[at + 1][0]), handle=element.tag == "a"), element
