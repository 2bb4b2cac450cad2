"""One value for each key, chosen from all that a page declares about its own subject."""

import re
from collections.abc import Callable, Iterable, Iterator
from datetime import date, datetime
from itertools import chain, groupby, islice

from msgspec.structs import replace
from turbohtml import Element

from netrake.read.authors import declared_name
from netrake.read.dates import normalise_date
from netrake.read.declared import Declared
from netrake.read.declared.items import Item, Number
from netrake.read.declared.jsonld import SCRIPTS
from netrake.read.document import Document
from netrake.read.patterns import pattern
from netrake.read.prices import find_currency, normalise_currency, normalise_price
from netrake.read.summary.breadcrumb import breadcrumb_claim
from netrake.read.summary.claims import Claim, claims_at, item_claims, item_keys, tag_claims, time_claims
from netrake.read.summary.offers import best_variant_first, normalise_availability, offer_claims
from netrake.read.summary.subject import find_subjects, kind_of
from netrake.read.titles import titles_of
from netrake.read.values import Value
from netrake.read.visible.dates import guess_dates
from netrake.read.visible.page import Page
from netrake.read.wording import encodable, fold, place, plain, unescaped

_CANONICAL = "link[rel~=canonical i][href]"
_LANGUAGE = pattern(r"([a-z]{2,3})(?:[-_]([a-z]{4}))?(?:[-_]([a-z]{2}|\d{3}))?(?![a-z])", re.IGNORECASE | re.ASCII)
_DECIMAL = pattern(r"\d{1,15}(?:\.\d{1,20})?", re.ASCII)
_GTIN = pattern(r"\d{8}|\d{9}[\dX]|\d{12,14}", re.ASCII)


def summarise(document: Document, declared: Declared) -> dict[str, Value]:
    return _Summary(document, declared).values


class _Summary:
    def __init__(self, document: Document, declared: Declared) -> None:
        self.document, self.graph = document, declared.graph
        self.subjects: list[Item] = []
        self.item_keys: set[str] = set()
        self.claims = tag_claims(document)
        self.values: dict[str, Value] = {}
        self.language = ""
        self.places: dict[Element, str] = {}
        self._add_page_claims()
        if "price" in self.claims:
            self.claims.setdefault("currency", [])  # the price may name it
        if declared.items:
            self._add_item_claims(declared)

        self._choose_title()
        for key in _NORMALISERS:
            if key in self.claims or key in self.item_keys:
                self._choose(key)
        if "published" in self.values:
            self._prefer_shown_day()
            self._prefer_local_time()
        if "price" not in self.values:
            self.values.pop("currency", None)

    def _add_page_claims(self) -> None:
        tree = self.document.tree
        if tree.root and (language := tree.root.attr("lang") or tree.root.attr("xml:lang")):
            self.claims.setdefault("language", []).insert(0, Claim(language, "html", "lang", tree.root, "html"))
        if link := tree.select_one(_CANONICAL):
            self.claims.setdefault("url", []).insert(
                0, Claim(link.attr("href") or "", "html", "canonical", link, _CANONICAL)
            )

    def _add_item_claims(self, declared: Declared) -> None:
        claims = self.claims
        if script := self.document.tree.select_one(SCRIPTS):
            self.places[script] = SCRIPTS
        subjects = find_subjects(self.document, declared, claims["url"][0].text if "url" in claims else "")
        self.subjects = best_variant_first(self.graph, subjects, self.document.url)
        self.item_keys = item_keys(self.subjects)
        # Themes put microformat classes on whatever they want styled, so meta tags are trusted more.
        self.strong = [item for item in self.subjects if item.source != "microformats"]
        self.weak = [item for item in self.subjects if item.source == "microformats"]
        for key, found in offer_claims(self.graph, self.subjects, self.document.url).items():
            claims[key] = found + claims.get(key, [])
        for item in self.subjects[:1]:
            claims.setdefault("type", []).insert(0, Claim(item.types[0], item.source, "@type", item.element))
        if site := next((item for item in declared.items if "WebSite" in item.types), None):
            claims.setdefault("site_name", []).extend(claims_at(self.graph, site, site.node, "name"))
        if trail := breadcrumb_claim(declared, self.subjects):
            claims["breadcrumb"] = [trail]

    def _claims(self, key: str) -> Iterable[Claim]:
        tagged = self.claims.get(key, [])
        if key not in self.item_keys:
            return tagged
        if key in ("url", "language"):
            return chain(tagged, item_claims(self.graph, self.subjects, key))
        claims = chain(item_claims(self.graph, self.strong, key), tagged)
        return chain(claims, item_claims(self.graph, self.weak, key)) if self.weak else claims

    def _keep(self, key: str, value: str, claim: Claim) -> None:
        where = (
            claim.where or self.places.get(claim.element) or self.places.setdefault(claim.element, place(claim.element))
        )
        self.values[key] = Value(encodable(value), claim.source, claim.key, where)

    def _choose(self, key: str) -> None:
        claims = self._claims(key)
        if key == "author":
            # Many sites put their own name in every page's author tag.
            is_site = titles_of(self.document).is_site_name
            claims = _joined_authors(one for one in claims if one.source != "html" or not is_site(fold(one.text)))
        elif key == "currency":
            claims = chain(
                claims,
                (
                    replace(claim, text=find_currency(claim.text, self.language) or "")
                    for claim in self.claims.get("price", ())
                ),
            )
        for claim in claims:
            if value := _NORMALISERS[key](self, claim.text):
                self._keep(key, value, claim)
                return

    def _prefer_shown_day(self) -> None:
        """Two formats may give days further apart than time zones explain. The one that the page also shows wins."""
        chosen = self.values["published"]
        day = chosen.value[:10]
        rivals = [
            (stated, claim)
            for claim in islice(self._claims("published"), 1, 5)
            if claim.source not in (chosen.source, "microformats") and not claim.text.startswith(day)
            if (stated := self.date(claim.text))
            and abs(date.fromisoformat(stated[:10]) - date.fromisoformat(day)).days > 1
        ]
        if rivals and (shown := guess_dates(Page(self.document, self.values), frozenset(["published"]))):
            for stated, claim in rivals:
                if stated[:10] == shown["published"].value[:10]:
                    self._keep("published", stated, claim)
                    return

    def _prefer_local_time(self) -> None:
        """In UTC a moment may fall on another day than the page shows. Many pages state it in their own zone too."""
        stated = self.values["published"].value
        if not stated.endswith("+00:00"):
            return
        moment = datetime.fromisoformat(stated)
        for claim in chain(islice(self._claims("published"), 1, 5), time_claims(self.document)):
            local = None if claim.text.endswith(("Z", "+00:00")) else self.date(claim.text)
            if local and datetime.fromisoformat(local) == moment:
                self._keep("published", local, claim)
                return

    def _choose_title(self) -> None:
        """A title that the heading repeats wins. The title element counts only then, or if there is no heading."""
        titles, element = titles_of(self.document), self.document.title_element
        claims: dict[str, Claim] = {}
        for claim in islice(self._claims("title"), 12):
            claims.setdefault(plain(claim.text), claim)
        declared = len(claims)
        if element:
            claims.setdefault(
                self.document.title,
                Claim(
                    self.document.title, "html", "title", element, "head > title" if element.matches("head > *") else ""
                ),
            )
        if exact := claims.get(titles.heading_text or "\n"):
            self._keep("title", titles.heading_text, exact)
            return
        for text, claim in claims.items():
            if part := titles.as_heading(text):
                self._keep("title", part, claim)
                return
        named = [text for text in claims if text and not titles.is_site_name(fold(text))]
        if titles.heading and not any(text in named for text in islice(claims, declared)):
            return
        if named := named or list(filter(None, claims)):
            text = max(named, key=titles.likeness) if titles.heading and len(named) > 1 else named[0]
            title = titles.without_site(text)
            # Publishing tools copy the wording meant for search engines into every tag. The headline is the one shown.
            if titles.heading and titles.rewords_heading(title) and self._is_article():
                self._keep("title", titles.heading_text, Claim("", "html", titles.heading.tag, titles.heading))
            else:
                self._keep("title", title, claims[text])

    def _is_article(self) -> bool:
        return kind_of([claim.text for claim in self.claims.get("type", ())]) == "article"

    def text(self, text: str) -> str:
        return plain(text)

    def address(self, text: str) -> str | None:
        text = encodable(unescaped(text).strip())
        if text.startswith(("https://", "http://")):
            return text
        return self.document.absolute(text) if text and not text.startswith(("#", "data:")) else None

    def language_tag(self, text: str) -> str:
        if match := _LANGUAGE.match(text.strip()):
            first, script, region = match.groups("")
            self.language = "-".join(filter(None, (first.lower(), script.title(), region.upper())))
        return self.language

    def date(self, text: str) -> str | None:
        return normalise_date(text.strip(), self.language)

    def currency(self, text: str) -> str | None:
        return normalise_currency(plain(text), self.language)

    def price(self, text: str) -> str | None:
        if isinstance(text, Number):
            return str(text) if _DECIMAL.fullmatch(text) else None
        currency = self.values.get("currency")
        return normalise_price(plain(text), self.language, currency.value if currency else "")

    def availability(self, text: str) -> str | None:
        return normalise_availability(text)

    def code(self, text: str) -> str | None:
        text = plain(text)
        text = text.partition(":")[2].strip() if text[:4].lower() in ("sku:", "mpn:") else text
        return text if len(text) <= 80 and text.lower() not in ("n/a", "null", "none", "undefined", "0") else None

    def gtin(self, text: str) -> str | None:
        digits = text.replace("-", "").replace(" ", "")
        return digits if _GTIN.fullmatch(digits) else None

    def rating(self, text: str) -> str | None:
        match = _DECIMAL.search(text[:40].replace(",", "."))
        return match[0] if match and float(match[0]) else None


def _joined_authors(claims: Iterable[Claim]) -> Iterator[Claim]:
    """Repeats of one property or tag are co-authors."""
    for _, group in groupby(claims, lambda claim: (claim.source, claim.key.removesuffix(".name"))):
        named = {name: claim for claim in group if (name := declared_name(plain(claim.text)))}
        if named:
            mark = "; " if any("," in name for name in named) else ", "
            yield replace(next(iter(named.values())), text=mark.join(named))


# In order: dates and money are read in the page's language, and a price in its currency.
_NORMALISERS: dict[str, Callable[[_Summary, str], str | None]] = {
    "description": _Summary.text,
    "url": _Summary.address,
    "image": _Summary.address,
    "author": _Summary.text,
    "language": _Summary.language_tag,
    "published": _Summary.date,
    "modified": _Summary.date,
    "site_name": _Summary.text,
    "publisher": _Summary.text,
    "type": _Summary.text,
    "currency": _Summary.currency,
    "price": _Summary.price,
    "availability": _Summary.availability,
    "brand": _Summary.text,
    "sku": _Summary.code,
    "gtin": _Summary.gtin,
    "mpn": _Summary.code,
    "rating": _Summary.rating,
    "breadcrumb": _Summary.text,
}
