"""A page's own heading, and its titles without the site's name."""

import re

from turbohtml import Element

from netrake.read.document import Document
from netrake.read.once import once_a_page
from netrake.read.wording import fold, plain, shown_text

_SEPARATOR = re.compile(r"( [-|–—·•»«›>/:~]{1,2} | ?[|｜] ?|: )")
_LOGO = (
    '[class*=logo i], [id*=logo i], .site-title, .site-name, #site-title, .blog-title-link, nav, dialog, a[href="/"]'
)
_LONGEST = 400


class Titles:
    """What the title tags and the headings say of each other."""

    def __init__(self, document: Document) -> None:
        self._host = document.url.partition("//")[2].partition("/")[0].removeprefix("www.")
        self._site_names = []
        tagged = [document.title]
        for name, content, _ in document.metas:
            if name in ("og:title", "twitter:title"):
                tagged.append(plain(content))
            elif name in ("og:site_name", "application-name") and len(self._site_names) < 4:
                self._site_names.append(fold(content))
        self.tagged = [fold(title[:_LONGEST]) for title in dict.fromkeys(tagged[:4]) if title]
        self.heading: Element | None = None
        self.heading_text = self.folded_heading = ""
        self._find_heading(document)

    def _find_heading(self, document: Document) -> None:
        best = 0.0
        for tag in ("h1", "h2", "h3"):
            for element in document.tree.select(tag)[:12]:
                text = shown_text(element).rstrip("¶#\u200b ") if tag == "h1" else " ".join(element.text.split())
                folded = fold(text) if len(text) <= _LONGEST else ""
                if not folded:
                    continue
                score = 0.0
                for title in self.tagged:
                    if folded in title:
                        score = max(score, len(folded) / len(title))
                if score < 1 and (self.is_site_name(folded) or (tag == "h1" and _is_logo(element))):
                    continue
                if tag == "h1":
                    score += 0.3
                elif score < 0.4:
                    continue
                if score > best:
                    best, self.heading, self.heading_text, self.folded_heading = score, element, text, folded
            if best > 0.3:
                return

    def is_site_name(self, folded: str) -> bool:
        if folded in self._site_names:
            return True
        host = self._host.replace("-", "")
        return folded.removeprefix("www") == host.replace(".", "") or folded in host.split(".")[:-1]

    def names_page(self, name: str) -> bool:
        """Whether the heading or a title tag says much the same as this name."""
        folded = fold(name[:_LONGEST])
        return bool(folded) and any(
            title
            and (
                (folded in title and len(folded) > 0.3 * len(title))
                or (title in folded and len(title) > 0.6 * len(folded))
            )
            for title in (self.folded_heading, *self.tagged)
        )

    def as_heading(self, title: str) -> str | None:
        """The parts of a title that the heading repeats: `Kettles | Shop` under the heading `Kettles` gives `Kettles`."""
        if title == self.heading_text:
            return title
        if not self.folded_heading or self.folded_heading not in fold(title[:_LONGEST]):
            return None
        pieces = _SEPARATOR.split(title[:_LONGEST], 8)
        for start in range(0, len(pieces), 2):
            for end in range(start + 1, len(pieces) + 1, 2):
                if fold(part := "".join(pieces[start:end])) == self.folded_heading:
                    return part
        return None

    def without_site(self, title: str) -> str:
        pieces = _SEPARATOR.split(title, 8)
        if len(pieces) > 1 and self.is_site_name(fold(pieces[0])) and pieces[1] != ": ":
            return "".join(pieces[2:])
        for at in range(2, len(pieces), 2):
            if self.is_site_name(fold(pieces[at])) or self.is_site_name(fold("".join(pieces[at:]))):
                return "".join(pieces[: at - 1])
        # Headlines hardly ever hold a bar, so what follows one is the site or its section.
        first, bar, rest = title.partition(" | ")
        return first if bar and len(first) >= len(rest.partition(" | ")[0]) * 0.6 else title


def _is_logo(heading: Element) -> bool:
    parent, link = heading.parent, heading.select_one("a")
    return any(
        isinstance(part, Element) and part.tag != "body" and part.matches(_LOGO) for part in (heading, parent, link)
    )


titles_of = once_a_page(Titles)
