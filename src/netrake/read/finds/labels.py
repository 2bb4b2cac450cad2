"""What a link says about where it leads among the pages of a listing."""

import re
from functools import lru_cache
from typing import NamedTuple

from turbohtml import Element

from netrake.read.finds.sighting import Sighting

_PAGE = (
    "page|pages|seite|página|pagina|strona|strana|stránka|sida|side|sivu|sayfa|oldal|halaman|trang|страница|сторінка"
)
_MANY = "posts|entries|photos|pictures|images|results|items|articles|beiträge|bilder"
_WORDS = {
    "next": "next|older|(?:load|show) more|weiter|vor|vorwärts|nächste|ältere|suivante?|siguientes?|próxim[ao]|seguinte"
    "|successiv[ao]|avanti|prossima|volgende|następna|dalej|další|ďalšia|nästa|næste|neste|seuraava|sonraki|következő"
    "|următoarea|berikutnya|selanjutnya|sau|tiếp|далее|дальше|впер[её]д|след|следующая|наступна|далі|επόμενη|التالي|הבא"
    "|بعدی|अगला|ถัดไป|次へ?|次のページへ?|下一?[页頁]|后页|다음(?: 페이지)?",
    "previous": "prev|previous|newer|zurück|vorherige|neuere|précédente?|anterior|precedente|indietro|vorige|poprzednia"
    "|předchozí|föregående|forrige|edellinen|önceki|előző|sebelumnya|trước|назад|пред|предыдущая|попередня|προηγούμενη"
    "|السابق|הקודם|قبلی|पिछला|ก่อนหน้า|前へ?|前のページへ?|上一?[页頁]|이전(?: 페이지)?",
    "first": "first|erste|première|primera|primeira|prima|eerste|pierwsza|první|första|ilk|первая|最初|第一[页頁]|처음",
    "last": "last|letzte|dernière|última|ultima|laatste|ostatnia|poslední|sista|последняя|最後|[末尾][页頁]|마지막",
}
_WORDING = re.compile(
    rf"(?:go to )?(?:the )?(?:(?:{_PAGE}) )?"
    rf"(?:{'|'.join(f'(?P<{way}>{words})' for way, words in _WORDS.items())}|(?P<number>[0-9]{{1,6}}))"
    rf"(?: (?:{_PAGE}|{_MANY}|\d+))?"
)
_ARROWS = {
    **dict.fromkeys(("›", ">", "→", "❯", "▶", "►", "⟩", "->"), ("next", 2)),
    **dict.fromkeys(("»", ">>", "≫", "⇒"), ("next", 3)),  # beside a single arrow these mean the last page
    **dict.fromkeys(("‹", "<", "←", "❮", "◀", "◄", "⟨", "<-", "«", "<<", "≪", "⇐"), ("previous", 2)),
}
_ORNAMENTS = "".join(_ARROWS) + " .…|[]()"
_WAYS = {"next": "next", "prev": "previous", "previous": "previous", "first": "first"}
_CLASS = re.compile(r"(?<![a-z])(next|prev|previous)(?:page|link|postslink)?(?![a-z])")
_ELSEWHERE = re.compile(r"\b(?:topic|thread|thema|sujet|tema|post|article|album|gallery|story|month)\b", re.IGNORECASE)
_CURRENT = "[aria-current], .current, .active, .selected"
_NUMBER = re.compile(r"(?<!\d)\d{1,6}(?!\d)", re.ASCII)
_LONGEST_LABEL = 40
_LARGEST_PAGER = 200  # child nodes
_LONGEST_PAGER = 1000  # characters


class Label(NamedTuple):
    way: str  # next, previous, first, last or number
    doubt: int = 0  # of several links that point one way, the least doubtful is believed
    number: int = 0


def label_of(link: Sighting, element: Element) -> Label | None:
    text = link.text
    label = _read(text) if len(text) <= _LONGEST_LABEL else None
    if label and label.way == "number":
        return label
    rel = element.attr("rel")
    if rel and (ways := [_WAYS[one] for one in rel.lower().split() if one in _WAYS]):
        label = Label(ways[0])
    elif label is None or label.doubt > 1:
        title = element.attr("aria-label") or element.attr("title") or ""
        label = (_read(title) if 0 < len(title) <= _LONGEST_LABEL else None) or label
        if label is None and not text:  # an icon, drawn by a class of the link or of something inside it
            names = " ".join(one.attr("class") or "" for one in element.iter_elements(include_self=True)).lower()
            label = Label(_WAYS[named[1]], 2) if (named := _CLASS.search(names)) else None
    return None if label and _ELSEWHERE.search(f"{text} {element.attr('title') or ''}") else label


def pager_of(element: Element, text: str) -> Element:
    """The smallest box round a page number that holds more than that number."""
    for _ in range(3):
        if not isinstance(element.parent, Element):
            break
        element = element.parent
        if len(element) > _LARGEST_PAGER or element.text.strip() != text:
            break
    return element


def current_in(pager: Element, linked: set[int]) -> int | None:
    """The page that a pager marks as current, or else the only number beside its links that is not one."""
    if len(pager) > _LARGEST_PAGER:
        return None
    marked = pager.select_one(_CURRENT)
    if marked and (number := _NUMBER.search(marked.text)):
        return int(number[0])
    if len(text := " ".join(pager.stripped_strings)) > _LONGEST_PAGER:
        return None
    unlinked = set(map(int, _NUMBER.findall(text))) - linked
    beside = [number for number in unlinked if number and (number - 1 in linked or number + 1 in linked)]
    return beside[0] if len(beside) == 1 else None


@lru_cache(maxsize=10_000)
def _read(text: str) -> Label | None:
    if text in _ARROWS:
        return Label(*_ARROWS[text])
    said = _WORDING.fullmatch(text.lower().strip(_ORNAMENTS))
    return Label(said.lastgroup or "", 1, int(said["number"] or 0)) if said else None
