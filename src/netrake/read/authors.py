"""Names out of bylines."""

import re

from netrake.read.patterns import pattern

BY = (
    r"(?:(?:written|posted|published|authored|words|story|article|text|submitted|(?:last )?updated|started|created"
    r"|geschrieben|verfasst|veröffentlicht|erstellt|(?:ein |blog ?)?(?:artikel|beitrag|kommentar)"
    r"|gastbeitrag|pressemitteilung|interview|(?:guest )?post|review|reporting|compiled"
    r"|écrit|publié|rédigé|escrito|publicado) )?(?:by|von|par|por|door)(?![\w-]):?"
    r"|(?:author|autor|autorin|auteur|autore|автор|yazar|text|作者|著者)(?:\(s\)|s|en)? ?(?:[:：]|$)"
    r"|autor(?:in|en|innen)\b:?"
)
_LEAD = pattern(
    rf"(?:{BY}|(?:about|meet) the author:?|(?:view )?(?:all|more) (?:posts|articles) by|author\b)\s*", re.IGNORECASE
)
_DECLARED_LEAD = pattern(r"^(?:(?:written |posted )?by|author:) ", re.IGNORECASE)  # Von and Par also open names
_TAIL = pattern(
    r" [-|–—·•/] | ?[|·•(]| [<@]| is an? |,? (?:on|am|le|el|in|at|for|für|from)(?: |$)|,? \d"
    r"|,? ?\b(?i:updated|published|posted|last|reviewed|edited|follow)\b"
    r"|(?:^|,? )(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.? \d"
    r"|, (?=(?:[A-Z][A-Za-z]?\.?[A-Z][A-Z.]*|Senior|Staff|Head|Editor|Director|Founder|Chief)\b)"  # MD, PhD, CEO
)
_NOBODY = {"", "author", "authors", "autor", "unknown", "null", "none", "undefined", "n/a", "name", "by", "super user"}
_PARTICLES = set("and with und et y e & de da di do dos du del der den ten ter van von zu la le al bin the".split())
_NOT_IN_NAMES = pattern(
    r"\b(?:share|comments?|read|more|about|posts?|profile|log ?in|sign|subscribe|search|view|our|your|all|menu|home"
    r"|reply|contact|date|category|price|popularity|rating|authors?|views?|connect|follow|website"
    r"|veröffentlicht)\b|[?!:=<>{}$€£%]",
    re.IGNORECASE,
)


def declared_name(text: str) -> str | None:
    """A declared author without a leading `By`. An address or a placeholder is not a name."""
    text = _DECLARED_LEAD.sub("", text)
    is_address = "://" in text or "www." in text or text.startswith(("/", "#")) or "@" in text
    return None if is_address or text.lower() in _NOBODY or text.isdecimal() or len(text) > 300 else text


def shown_name(text: str, handle: bool = False) -> str | None:
    """The names at the start of a byline, if they look like names. A `handle` may be one word in lower case."""
    if lead := _LEAD.match(text):
        text = text[lead.end() :]
    name = declared_name(_TAIL.split(text[:200], 1)[0].strip(" ,;:-–—|"))
    if not name or len(name) < 2 or _NOT_IN_NAMES.search(name):
        return None
    words = name.split()
    if len(words) > (10 if "," in name or not _PARTICLES.isdisjoint(words) else 5) or not any(map(str.isalpha, name)):
        return None
    lower = [word for word in words if word.islower() and word not in _PARTICLES]
    return name if not lower or (handle and len(words) <= 2) else None
