"""The other pages of a listing or topic: which links lead to them, and this page's place among them."""

import re
from collections import Counter, defaultdict
from math import gcd
from typing import NamedTuple

from turbohtml import Element

from netrake.read.finds.forums import Engine
from netrake.read.finds.labels import Label, current_in, label_of, pager_of
from netrake.read.finds.markup import Markup
from netrake.read.finds.numbering import LOOSE_FORMS, USUAL_FORMS, Form, Numbered, numbered
from netrake.read.finds.sighting import Sighting
from netrake.read.finds.values import Mark
from netrake.scope.address import split

_MAY_BE_PAGED = re.compile(r"pag|Pag|pg=|seite|start=|offset=|skip=|st=")
_NO_PAGE = re.compile(
    r"[?&;](?:view|goto|do|action|mode|prev_next)=(?:print|reply|newreply|quote|next|prev|unread|newpost|lastpost|find)"
    r"|[?&;]print(?:able)?\b|/(?:print|reply|post-\d+|latest|unread)/?(?:\?|$)|[.;]msg\d"
)
_IDENTITY = re.compile(r"\d{4,}")
_UNLABELLED = Label("", 9)


class _Lead(NamedTuple):
    """A link that may lead to another page."""

    link: Sighting
    label: Label
    place: Numbered


class Paging:
    """Sets NEXT, EARLIER and THREAD, and holds this page's `number` and the `first` page's address."""

    def __init__(self, markup: Markup, engine: Engine | None) -> None:
        document = markup.document
        self._engine = engine
        self._forms = (*USUAL_FORMS, Form(re.compile(engine.offset), True)) if engine and engine.offset else USUAL_FORMS
        self._addresses = [document.url.partition("#")[0]]
        for link in document.tree.iter_elements("link"):
            if link.attr("rel") == "canonical" and (canonical := document.absolute(link.attr("href") or "")):
                self._addresses.append(canonical.partition("#")[0])
                break
        self._own = [numbered(url, self._forms) for url in self._addresses]
        self._leads = self._find_leads(markup.links)
        self._use_loose_forms()
        self._pager = self._find_pager()

        members = self._members()
        self._step, self._origin = self._scale(members)
        self.number = self._own_number(members)
        pages: dict[int, Sighting] = {}  # one address for each page, that of the clearest link
        for lead in sorted(members, key=lambda lead: lead.label.doubt):
            pages.setdefault(self._number(lead.place), lead.link)
        if not engine and self._pager and not pages.keys() - {self.number}:
            # The addresses follow no known form, so the pager's own numbers are all there is.
            self.number, pages = self._pager
        pages.pop(self.number, None)
        for number, page in pages.items():
            page.number = number
            page.marks |= Mark.THREAD.value
            if number == self.number + 1:
                page.marks |= Mark.NEXT.value
            elif number in (1, self.number - 1):
                page.marks |= Mark.EARLIER.value
        if not engine:
            self._mark_by_labels(pages, {lead.link for lead in members})

        self.first = pages[1].url if 1 in pages else None
        if engine and self.number > 1 and not self.first:
            places = [*self._own, *(lead.place for lead in members)]
            self.first = next((place.bare for place in places if place.value is not None), None)

    def _find_leads(self, links: list[Sighting]) -> list[_Lead]:
        hosts = {split(url)[1] for url in self._addresses}
        firsts = {place.bare for place in self._own if place.value is not None}
        leads = []
        for link in links:
            label = label_of(link, link.element) if link.element else None
            if (
                (label or link.url in firsts or _MAY_BE_PAGED.search(link.url))
                and split(link.url)[1] in hosts
                and not link.is_file
                and not _NO_PAGE.search(link.url)
            ):
                leads.append(_Lead(link, label or _UNLABELLED, numbered(link.url, self._forms)))
        return leads

    def _use_loose_forms(self) -> None:
        """Reads topic-7-2.html as page 2 of topic-7.html, if a link with the text "2" (or "1") shows that it is."""
        plain = {place.family for place in self._own}
        numbers = [lead for lead in self._leads if lead.label.number and lead.place.value is None]
        if not numbers or any(place.value is not None for place in self._own):
            return
        for form in LOOSE_FORMS:
            own = [numbered(url, [form]) for url in self._addresses]
            shorter = {place.family for place in own if place.value is not None}
            for link, label, place in numbers:
                loose = numbered(link.url, [form])
                if loose.value == label.number and loose.family in plain:
                    families = plain
                elif (loose.value == label.number and loose.family in shorter) or (
                    label.number == 1 and place.family in shorter
                ):
                    families, self._own = shorter, own
                else:
                    continue
                self._leads = [
                    lead if lead.place.family in families else lead._replace(place=numbered(lead.link.url, [form]))
                    for lead in self._leads
                ]
                return

    def _find_pager(self) -> tuple[int, dict[int, Sighting]] | None:
        """The first row of page numbers that shows which is current: that number, and the links by theirs."""
        pagers: dict[Element, dict[int, Sighting]] = defaultdict(dict)
        topic = self._topic()
        # A long number in this page's address names the topic, and the pager of another one would lack it.
        identity = "" if topic else max(_IDENTITY.findall(split(self._own[0].bare)[2]), key=len, default="")
        for link, label, _ in self._leads:
            related = self._topic_in(link.url) == topic and identity in link.url and link.url != self._addresses[0]
            if label.number and link.element and related:
                pagers[pager_of(link.element, link.text)][label.number] = link
        for pager, links in pagers.items():
            if current := current_in(pager, set(links)):
                return current, links
        return None

    def _topic_in(self, url: str) -> str | None:
        found = re.search(self._engine.topic, url) if self._engine else None
        return found[1] if found else None

    def _topic(self) -> str | None:
        """The topic's number. A post's permalink lacks it, and then the page numbers' links tell."""
        if stated := next(filter(None, map(self._topic_in, self._addresses)), None):
            return stated
        topics = Counter(filter(None, (self._topic_in(lead.link.url) for lead in self._leads if lead.label.number)))
        return topics.most_common(1)[0][0] if topics else None

    def _members(self) -> list[_Lead]:
        """The leads that differ from this page, or from its pager's links, in their page number alone."""
        topic, own = self._topic(), {place.family for place in self._own}
        families = {place.family for place in self._own if place.value is not None}
        for link, label, place in self._leads:
            same_topic = topic and self._topic_in(link.url) == topic
            if place.value is not None:
                if place.family in own or (label.way and same_topic) or (label.number and _extends(place.family, own)):
                    families.add(place.family)
            elif label.number == 1 and same_topic and not re.search(r"[?&]p=", link.url):
                families.add(place.family)
        return [lead for lead in self._leads if lead.place.family in families]

    def _scale(self, members: list[_Lead]) -> tuple[int, int]:
        """By how much the value in an address grows with each page, and what it is on the first."""
        for _, label, place in members:
            if label.number > 1 and place.value:
                if place.value == label.number and not place.is_offset:
                    return 1, 1
                if place.value % (label.number - 1) == 0:
                    return place.value // (label.number - 1), 0
        places = [place for place in (*self._own, *(lead.place for lead in members)) if place.value is not None]
        if any(place.is_offset for place in places):
            return gcd(*(place.value or 0 for place in places)) or 1, 0
        # Some sites count from zero: then a link to the next page may say 1, or one to the previous say nothing.
        own = self._own[0].value
        from_zero = any(place.value == 0 for place in places) or any(
            (label.way, own, place.value) in (("next", None, 1), ("previous", 1, None)) for _, label, place in members
        )
        return 1, 0 if from_zero else 1

    def _number(self, place: Numbered) -> int:
        return 1 if place.value is None else max(1, (place.value - self._origin) // self._step + 1)

    def _own_number(self, members: list[_Lead]) -> int:
        if stated := next((place for place in self._own if place.value is not None), None):
            return self._number(stated)
        if not members or any(lead.place.family == self._own[0].family for lead in members):
            return 1
        # The address is a permalink, so only the pager can tell.
        for _, label, place in members:
            if label.way in ("next", "previous") and label.doubt < 2:
                return max(1, self._number(place) + (1 if label.way == "previous" else -1))
        return self._pager[0] if self._pager else 1

    def _mark_by_labels(self, pages: dict[int, Sighting], members: set[Sighting]) -> None:
        """For listings whose addresses show no order, such as those with a cursor."""
        here = {(place.family, place.value) for place in self._own}
        others = [
            lead
            for lead in sorted(self._leads, key=lambda lead: lead.label.doubt)
            if lead.link not in members and (lead.place.family, lead.place.value) not in here
            # An arrow may mean anything. It is believed only where it stays close and no numbers say otherwise.
            if lead.label.doubt < 2 or (not pages and lead.place.family.startswith(self._own[0].folder))
        ]
        for way, mark, number in (
            ("next", Mark.NEXT, self.number + 1),
            ("previous", Mark.EARLIER, self.number - 1),
            ("first", Mark.EARLIER, 1),
        ):
            if number not in pages and (link := next((one.link for one in others if one.label.way == way), None)):
                link.marks |= mark.value


def _extends(family: str, own: set[str]) -> bool:
    """Whether an address is one of this page's with more parameters, such as the forum's number or the order."""
    path, _, query = family.partition("?")
    parameters = {"", *query.split("&")}
    return any(
        path == own_path and parameters.issuperset(own_query.split("&"))
        for own_path, _, own_query in (one.partition("?") for one in own)
    )
