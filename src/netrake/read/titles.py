"""A page's own heading, and its titles without the site's name."""

from turbohtml import Element

from netrake.read.dates import MAY_HOLD_DATE
from netrake.read.document import Document
from netrake.read.once import once_a_page
from netrake.read.patterns import pattern
from netrake.read.wording import fold, plain, shown_text

_SEPARATOR = pattern(r"( [-|–—·•»«›>/:~]{1,2} | ?[|｜│] ?|: )")
_LOGO = (
    '[class*=logo i], [id*=logo i], .site-title, .site-name, #site-title, .blog-title-link, nav, dialog, a[href="/"]'
)
_WORD = pattern(r"\w+")
_LONGEST = 400
# A heading scores the share of a title that it repeats. An h1 starts ahead, and a lesser heading needs a large share.
_ANY_H1, _CLOSING_H1, _LEAST_SHARE = 0.3, 0.05, 0.4


class Titles:
    """What the title tags and the headings say of each other."""

    def __init__(self, document: Document) -> None:
        self._url = document.url
        self._home = "/".join(document.url.split("/", 3)[:3])
        self._site_names: list[str] = []
        self._tagged = [document.title]
        for name, content, _ in document.metas:
            if name in ("og:title", "twitter:title") and len(self._tagged) < 4:
                self._tagged.append(plain(content))
            elif name in ("og:site_name", "application-name") and len(self._site_names) < 4:
                self._site_names.append(fold(content))
        self.heading, self.heading_text = self._find_heading(document)

    def _find_heading(self, document: Document) -> tuple[Element | None, str]:
        """The heading that the title tags repeat best; failing that, the first h1 that is not the site's logo."""
        best = 0.0
        found: tuple[Element | None, str] = None, ""
        for tag in ("h1", "h2", "h3"):
            for element in document.tree.select(tag)[: 12 if tag == "h1" else 6]:
                text = shown_text(element).rstrip("¶#\u200b ")
                # Some blogs give every page the blog's name as its title element and h1, but not as its og:title.
                if text and text == self._tagged[-1] and not (self._site_names and fold(text) in self._site_names):
                    return element, text
                folded = fold(text) if len(text) <= _LONGEST else ""
                if not folded or self.is_site_name(folded) or (tag == "h1" and self._is_logo(element)):
                    continue
                shares = [len(folded) / len(title) for title in map(fold, self._tagged) if folded in title]
                score = max(shares, default=0)
                if tag == "h1":
                    # What closes a title is more often the site's name, so any other heading in the title beats it.
                    score = _ANY_H1 + (_CLOSING_H1 if score and self._closes_title(text) else score)
                if score > best and (tag == "h1" or score > _LEAST_SHARE):
                    best, found = score, (element, text)
            if best > _ANY_H1 + _CLOSING_H1:
                break
        return found

    def _closes_title(self, text: str) -> bool:
        endings = tuple(f" {mark} {text}" for mark in "|-–—")
        return self._tagged[0].endswith(endings) and not any(title.startswith(text) for title in self._tagged)

    def _is_logo(self, heading: Element) -> bool:
        parent, link = heading.parent, heading.select_one("a")
        if link and self._home and (link.attr("href") or "").rstrip("/") == self._home:
            return True
        parts = (heading, parent, link)
        return any(isinstance(part, Element) and part.tag != "body" and part.matches(_LOGO) for part in parts)

    def is_site_name(self, folded: str) -> bool:
        if folded in self._site_names:
            return True
        host = self._url.partition("//")[2].partition("/")[0].removeprefix("www.").replace("-", "")
        return folded.removeprefix("www") == host.replace(".", "") or folded in host.split(".")[:-1]

    def _names_site(self, piece: str) -> bool:
        """Whether a few words open with the site's name, as `Acme Forums` does on acme.example."""
        words = piece.replace("'s", "").split()
        return len(words) <= 5 and any(self.is_site_name(fold("".join(words[:end]))) for end in (1, 2, 3))

    def names_page(self, name: str) -> bool:
        """Whether the heading or a title tag says much the same as this name."""
        folded = fold(name)
        return bool(folded) and any(
            title
            and (
                (folded in title and len(folded) > 0.3 * len(title))
                or (title in folded and len(title) > 0.6 * len(folded))
            )
            for title in map(fold, (self.heading_text, *self._tagged))
        )

    def as_heading(self, title: str) -> str | None:
        """The part of a title that the heading repeats: `Kettles | Shop` over `Kettles` gives `Kettles`."""
        heading = fold(self.heading_text)
        if not heading or heading not in fold(title):
            return None
        pieces = _SEPARATOR.split(title[:_LONGEST], 8)
        for start in range(0, len(pieces), 2):
            for end in range(start + 1, len(pieces) + 1, 2):
                if fold(part := "".join(pieces[start:end])) == heading:
                    return part
        # Titles for search engines add words with no separator, as in "Zero waste for beginners Archives".
        at = title.lower().find(self.heading_text.lower())
        if at >= 0 and self.heading_text.count(" ") >= 2 and len(self.heading_text) >= 0.4 * len(title):
            return title[at : at + len(self.heading_text)]
        return None

    def likeness(self, title: str) -> float:
        """From 0 to 1, how far a title and the heading use the same words. A few words in common mean nothing."""
        ours, theirs = _words(self.heading_text), _words(self.without_site(title))
        share = len(ours & theirs) / (len(ours | theirs) or 1)
        return share if share > 0.4 else 0

    def rewords_heading(self, title: str) -> bool:
        """Whether a title is the title element's text, and that says in other words what a full headline says."""
        if fold(title) not in fold(self._tagged[0]):
            return False
        ours, theirs = _words(self.heading_text), _words(title)
        if theirs <= ours and MAY_HOLD_DATE.search(self.heading_text) and not MAY_HOLD_DATE.search(title):
            return False  # the heading's element also holds the date line
        return len(ours) >= 3 and 2 * len(ours & theirs) >= min(len(ours), len(theirs))

    def without_site(self, title: str) -> str:
        pieces = _SEPARATOR.split(title, 8)
        if len(pieces) > 1 and self.is_site_name(fold(pieces[0])) and pieces[1] != ": ":
            return "".join(pieces[2:])
        for at in range(2, len(pieces), 2):
            if self.is_site_name(fold(pieces[at])) or self.is_site_name(fold("".join(pieces[at:]))):
                return "".join(pieces[: at - 1])
        if len(pieces) > 2 and pieces[-2] != ": " and self._names_site(pieces[-1]):
            return "".join(pieces[:-2])
        # Headlines hardly ever hold a bar, so what follows one is the site or its section.
        first, bar, rest = title.partition(" | ")
        return first if bar and len(first) >= len(rest.partition(" | ")[0]) * 0.6 else title


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text[:_LONGEST].lower()))


titles_of = once_a_page(Titles)
