"""Signs that an answer is not the page that was asked for, and what a page forbids.

Each rule wants telling words and little else on the page, so an article about such pages is still read.
"""

import re
from math import inf

from netrake.read.document import Document, squash
from netrake.read.patterns import pattern
from netrake.reasons import Problem

_CHALLENGE_TITLE = pattern(
    r"just a moment\W*|attention required!?(?: \| cloudflare)?|one moment,? please\W*|ddos-guard|robot check"
    r"|pardon our interruption|(?:human|bot) verification|security check(?:point)?|vercel security checkpoint"
    r"|access to this page has been denied\W*|client challenge|making sure you.re not a bot!?|captcha"
)
_CHALLENGE_WORDS = pattern(
    r"(?:check|verif|confirm|prov|mak\w+ sure)\w* (?:that |if |whether )?you(?: are|.re) (?:an? |"
    r"not an? )?(?:human|robot|bot)\b"
    r"|are you (?:a )?(?:human|robot)\b|(?:checking|verifying) your browser|enable javascript and cookies to continue"
    r"|unusual traffic from your|(?:complete|solve) the (?:security check|captcha)|incapsula incident"
    r"|dass sie (?:ein mensch|kein roboter) sind|que vous (?:êtes (?:un )?humain|n.êtes pas un robot)"
    r"|que (?:eres|usted es) (?:un )?(?:ser )?humano|что вы не робот"
)
_NOT_FOUND = (
    r"not found|(?:not|cannot|can.t|couldn.t) be found|(?:does not|doesn.t|no longer) exists?|nicht gefunden"
    r"|introuvable|non trouvée|no encontrad[ao]|non trovata|não encontrada|niet gevonden|не найдена"
)
_MISSING_HEADING = pattern(
    r"(?:(?:oops|sorry|error|fehler|erreur|http|404)\W*)*"
    r"(?:(?:the |that |this )?(?:page|file|product|article|seite|pagina|página|страница) (?:was |"
    rf"could )?)?(?:{_NOT_FOUND})"
    r"(?:\W*(?:404|error))*\W*|(?:error |fehler |erreur )?404(?: error)?|nothing (?:was )?found|页面不存在|"
    r"ページが見つかりません"
)
_MISSING_SENTENCE = pattern(rf"\b(?:page|url|seite|pagina|página|страница)\b[^.!?]{{0,60}}?(?:{_NOT_FOUND})")
_ABOUT_MISSING = pattern(r"(?<![\w=:])404(?!\d)|not.?found", re.IGNORECASE)
_TITLE_PARTS = pattern(r" [-–—|·•:»]+ ")
_FEW_LINKS = 10
_SIGN_IN_WORDS = pattern(
    r"\b(?:log|sign)[ -]?[io]n\b|password|anmeld|connexion|connecter|iniciar sesi|accedi|entrar|inloggen|вход|войти"
    r"|ログイン|登录",
    re.IGNORECASE,
)


def false_page(document: Document, heading: str, links: int) -> Problem | None:
    """A challenge or a "not found" notice that came in place of a page."""
    title, heading = document.title.lower(), heading.lower()
    text = shown_text(document).lower() if links <= _FEW_LINKS else None
    length = inf if text is None else len(text)
    if (length < 1000 and _CHALLENGE_TITLE.fullmatch(title)) or (
        length < 500 and _CHALLENGE_WORDS.search(f"{title} {text}")
    ):
        return Problem("blocked", "a check for humans came instead of the page")
    if any(_MISSING_HEADING.fullmatch(part) for part in (heading, *_TITLE_PARTS.split(title)) if len(part) < 80):
        linked = sum(len(squash(link.text)) for link in document.tree.select("a"))
        missing = len(shown_text(document)) - linked < 1500 and not (
            title.isdigit() or (heading.isdigit() and "404" in document.url)
        )
    else:
        missing = text is not None and len(text) < 200 and bool(_MISSING_SENTENCE.search(text))
    if missing and not _ABOUT_MISSING.search(document.url.partition("://")[2].partition("/")[2]):
        return Problem(
            "likely_missing", f'answered 200 with a "not found" page ({document.title[:80] or heading[:80]})'
        )
    return None


def is_sign_in_form(document: Document) -> bool:
    """A form for a password with little around it. Forms that set a password ask for it twice."""
    fields = document.tree.select('input[type="password" i]')
    if len(fields) != 1:
        return False
    aside = sum(len(squash(part.text)) for part in document.tree.select("form, a:not(form a)"))
    named = [document.title, *(heading.text for heading in document.tree.select("h1, h2:not(form h2)")[:1])]
    return len(shown_text(document)) - aside < (1500 if _SIGN_IN_WORDS.search(" ".join(named)) else 100)


def shown_text(document: Document) -> str:
    body = document.tree.select_one("body")
    return squash(body.to_text()) if body else ""


def forbids_following(document: Document, header: str) -> bool:
    """Page-level nofollow, from meta robots or X-Robots-Tag (one header a line), for everyone or for netrake."""
    stated = [content for name, content, _ in document.metas if name in ("robots", "netrake")]
    for line in header.lower().splitlines():
        bot = re.match(r"\s*(?!max-|unavailable_after)([\w-]+)\s*:", line)
        if not bot or bot[1] == "netrake":
            stated.append(line[bot.end() :] if bot else line)
    # `max-image-preview: none` is one rule, and not the rule `none`.
    return any(re.search(r"\bnofollow\b|(?:^|,)\s*none\s*(?:,|$)", rules.lower()) for rules in stated)
