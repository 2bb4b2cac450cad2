"""What a download wants of a page, by its mode: each find becomes a way to a file or a page, or a refusal."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from netrake.files.facts import Facts
from netrake.files.filters import Sieve, filters_of
from netrake.files.names import name_for
from netrake.files.rules import Rule
from netrake.read.finds.values import Find, Finds, Mark
from netrake.recipes.book import Book
from netrake.recipes.calls import Call, StepResult
from netrake.scope.address import site_of, split
from netrake.scope.kinds import LOCAL_PAGE_ENDINGS, MAY_BE_DOCUMENT, PAGE_ENDINGS, ending_of, kind_of
from netrake.scope.reach import Reach, Refusal
from netrake.scope.ways import RECIPE, TURN, Area, Role, Way, Zone

LEAST_IN_FORUM = 20_480  # bytes; in a post, smilies and badges are ordinary pictures too

# The stages of a mode, after its first page.
ITEM, THREAD = "item", "thread"

_LINK_FACTS = {"url", "text", "name"}
_SERVES_FILES = re.compile(r"download|attachment|(?:get|view|show)[-_]?(?:file|doc|image|pdf)|/(?:file|dl)\b", re.I)
_OTHER_MODE = Refusal("mode")

Verdict = Way | Refusal | None  # None is an ordinary link, which scope and depth decide


class Modes:
    def __init__(self, reach: Reach, book: Book) -> None:
        self._book = book
        self._reach, settings = reach, reach.settings
        self.settings, self.sieve = settings, Sieve(filters_of(settings))
        self._follow = [Rule(text, "--follow-when", _LINK_FACTS) for text in settings.follow_when]
        self._no_follow = [Rule(text, "--no-follow-when", _LINK_FACTS) for text in settings.no_follow_when]
        self._keeps_text = bool(settings.no_keep_when)

    def call_for(self, url: str, is_root: bool) -> Call | None:
        """The first call of the recipe that knows an address. A site's recipe is for roots alone."""
        settings = self.settings
        kinds = ["site"] * (is_root and settings.recipes and not settings.mode) + ["host"] * settings.image_hosts
        return self._book.match(url, kinds)

    def from_step(self, way: Way, result: StepResult) -> Iterator[tuple[str, Way | Refusal]]:
        """A recipe's files are wanted wherever they lie. Its links are, if they may be files."""
        zone = Zone(Role.FILE, Area("host"), 0, 0, way.zone.opens, RECIPE)
        for index, file in enumerate(result.files, 1):
            said = file.kind, "", file.name or "", file.page, file.gone_size
            onward = Way(zone, way.root, way.depth, 0, way.at(index).place, *said)
            yield file.url, self._reach.excluded(file.url) or self.sieve.refusal(Facts(kind=file.kind)) or onward
        for index, url in enumerate(result.links, len(result.files) + 1):
            is_file = self.kind_of(url) or self.call_for(url, False)
            yield url, self.file(way, Find(url, "", 0), way.at(index).place) if is_file else Refusal("external")

    def _through_hosts(self, finds: Finds) -> Finds:
        """A link to an image host's page stands for the picture on it, and its thumbnail for nothing."""
        wanted = self.settings.image_hosts and (self.sieve.wants("pictures") or self.sieve.wants("video"))
        hosted = {find.url for find in finds.finds if wanted and self.call_for(find.url, False)}

        def marked(find: Find) -> Find:
            if find.link in hosted:
                return replace(find, marks=Mark.EMBEDDED | Mark.SUPERSEDED)
            in_post = Mark.IN_POST if find.marks & Mark.POSTED else 0
            return replace(find, marks=find.marks | Mark.EMBEDDED | in_post) if find.url in hosted else find

        return replace(finds, finds=list(map(marked, finds.finds))) if hosted else finds

    def mode_of(self, root: Way, finds: Finds) -> str:
        return self.settings.mode or ("forum" if finds.forum and root.zone.most_steps != 0 else "site")

    def kind_of(self, url: str) -> str:
        """The kind that an address gives away."""
        return self.sieve.ruled_kind(url) or kind_of(url)

    def verdicts(self, way: Way, finds: Finds) -> Iterator[tuple[Find, Verdict]]:
        mode, finds = way.zone.mode, self._through_hosts(finds)
        if mode in ("forum", THREAD):
            return self._in_thread(way, finds)
        if mode in ("gallery", ITEM):
            return self._in_gallery(way, finds)
        return ((find, self._in_site(way, find)) for find in finds.finds)

    def redirect(self, way: Way, url: str, key: str) -> Way | Refusal:
        role = way.zone.role
        if role is not Role.PAGE:
            return self._reach.excluded(url) or (way if role is Role.ROOT else self._elsewhere(way, url) or way)
        if self.kind_of(url):
            return self.file(way, Find(url, way.text, 0), way.place)
        if way.zone.mode in ("gallery", ITEM, THREAD):
            verdict: Way | Refusal = self._reach.excluded(url) or (way if _is_home(way, url) else Refusal("external"))
        else:
            verdict = self._reach.redirect(way, url, key)
        if isinstance(verdict, Refusal) and verdict.reason in ("scope", "external") and not _is_plainly_page(url):
            return self.file(way, Find(url, way.text, 0), way.place)  # as to a CDN
        return verdict

    def _in_site(self, way: Way, find: Find) -> Verdict:
        """Also a single page, and a stylesheet."""
        url, marks, alone = find.url, find.marks, way.zone.mode == "page" or way.zone.role is Role.STYLE
        if marks & Mark.STYLESHEET:
            return self._stylesheet(way, find)
        if self._is_file(find) or (alone and self._ends_as_file(url)):
            return self.file(way, find)
        if alone:
            return _OTHER_MODE
        if refusal := self._unfollowed(find):
            return refusal
        if marks & Mark.NEXT and way.zone.most_steps != 0:
            verdict = self._reach.follow(way, url, self._reach.key(url))
            if isinstance(verdict, Way) and verdict.zone is way.zone:
                return self._turned(way)
        if self._ends_as_file(url) or (_is_home(way, url) and self._may_be_file(url)):
            # Only its answer can tell. As a page it may be out of reach, but a file costs no step.
            verdict = self._reach.follow(replace(way, steps=way.steps + 1), url, self._reach.key(url))
            if isinstance(verdict, Refusal) and verdict.reason in ("scope", "depth", "external", "external_depth"):
                return self.file(way, find)
        return None

    def _in_gallery(self, way: Way, finds: Finds) -> Iterator[tuple[Find, Verdict]]:
        present = {mark for mark in (Mark.ITEM, Mark.SUBJECT) if any(find.marks & mark for find in finds.finds)}
        if way.zone.mode == ITEM:
            # The strip of neighbours is not this page's; but a page with no subject may hold its picture as a set.
            wanted = Mark.SUBJECT if Mark.SUBJECT in present else Mark.ITEM
        else:
            wanted = Mark.ITEM if Mark.ITEM in present else Mark.SUBJECT
        turning = 0 if way.zone.most_steps == 0 else Mark.NEXT | (0 if self.settings.listing_pages else Mark.EARLIER)
        for index, find in enumerate(finds.finds, 1):
            marks, place = find.marks, way.place + (0 if way.zone.mode == ITEM else min(index, TURN - 1))
            verdict: Verdict = _OTHER_MODE
            if marks & Mark.STYLESHEET:
                pass
            elif self._is_file(find):
                picture = (self.kind_of(find.url) or find.kind) == "pictures"
                if marks & Mark.PREVIEW and not marks & wanted and present:
                    verdict = Refusal("thumbnail")
                elif marks & (wanted | Mark.SUPERSEDED) or not present or not picture:
                    verdict = self.file(way, find, place)
            elif marks & wanted & Mark.SUBJECT:
                verdict = self.file(way, find, place)
            elif way.zone.mode == ITEM and not (present == {Mark.ITEM} and self._is_under(way, find)):
                pass  # but what stood as a picture's page may be an album, whose pages lie in the scope
            elif marks & Mark.ITEM:
                if _is_home(way, find.url) or self._reach.follows_outside:
                    verdict = self._unfollowed(find) or self._elsewhere(way, find.url) or _staged(way, ITEM, place, 1)
                else:
                    verdict = self.file(way, find, place)
            elif present and marks & turning and _is_home(way, find.url):
                verdict = self._unfollowed(find) or self._turned(way)
            yield find, verdict

    def _is_under(self, way: Way, find: Find) -> bool:
        """Whether a link is within the scope, and its page within the depth."""
        verdict = self._reach.follow(replace(way, steps=way.depth), find.url, self._reach.key(find.url), may_hop=False)
        return isinstance(verdict, Way)

    def _in_thread(self, way: Way, finds: Finds) -> Iterator[tuple[Find, Verdict]]:
        """A later page that was given waits for its turn, so that files come in the order of the posts."""
        paged = way.zone.most_steps != 0
        early = paged and way.zone.mode != THREAD and finds.first is not None
        number = max(finds.number, way.place // TURN)
        if paged and finds.first:
            first = Find(finds.first, "", Mark.THREAD, number=1)
            yield first, self._thread_page(way, first)
        for index, find in enumerate(finds.finds, 1):
            if find.marks & Mark.THREAD and paged:
                if find.number != 1 or not (finds.first or number == 1):  # the first page has one spelling
                    yield find, self._thread_page(way, find)
            elif not find.marks & Mark.IN_POST:
                yield find, Refusal("thumbnail") if find.marks & Mark.SUPERSEDED else _OTHER_MODE
            elif not early:
                yield find, self.file(way, find, number * TURN + min(index, TURN - 1))

    def _thread_page(self, way: Way, find: Find) -> Way | Refusal:
        if 0 < self.settings.listing_pages < find.number:
            return Refusal("listing_pages")
        home = None if _is_home(way, find.url) else Refusal("external")
        return home or self._unfollowed(find) or _staged(way, THREAD, find.number * TURN, 0)

    def _turned(self, way: Way) -> Way | Refusal:
        turns = way.place // TURN + 1
        if 0 < self.settings.listing_pages <= turns:
            return Refusal("listing_pages")
        return replace(way, place=turns * TURN)

    def _unfollowed(self, find: Find) -> Refusal | None:
        """What the user's patterns and rules say of a link to a page."""
        if refusal := self._reach.excluded(find.url):
            return refusal
        if self._reach.ends_sign_in(find.url):
            return Refusal("sign_out")
        if self._follow or self._no_follow:
            facts = Facts(find.url, find.text, name_for(find.url, None, "", ""), "pages")
            if rule := next((rule for rule in self._no_follow if rule.holds(facts)), None):
                return Refusal("follow_rule", f"--no-follow-when '{rule.text}'")
            if self._follow and not any(rule.holds(facts) for rule in self._follow):
                return Refusal("follow_rule", "no --follow-when rule holds")
        return None

    def _is_file(self, find: Find) -> bool:
        return bool(find.marks & (Mark.EMBEDDED | Mark.SUPERSEDED) or self.kind_of(find.url))

    def _ends_as_file(self, url: str) -> bool:
        """Such as notes.txt, or a name that --name asks for. A page may have such an address too."""
        ending = ending_of(url)
        if self.settings.name:
            return bool(ending) and self._is_named(url)
        return ending in MAY_BE_DOCUMENT and self.sieve.wants("documents")

    def _may_be_file(self, url: str) -> bool:
        """A script that serves files; or, for a job that takes every sort, an ending such as .py or .dwg."""
        is_odd = self.sieve.wants("other") and not self.settings.name and ending_of(url) not in ("", *PAGE_ENDINGS)
        return is_odd or bool(_SERVES_FILES.search(split(url)[2]))

    def _is_named(self, url: str) -> bool:
        return not _is_plainly_page(url) and not self.sieve.refusal(Facts(name=name_for(url, None, "", "")))

    def file(self, way: Way, find: Find, place: int = 0) -> Way | Refusal:
        url = find.url
        if find.marks & Mark.SUPERSEDED:
            return Refusal("thumbnail")
        if find.marks & Mark.ICON and not self.settings.icons:
            return Refusal("icon")
        name = name_for(url, None, "", "") if kind_of(url) and (self.settings.name or self._keeps_text) else None
        facts = Facts(url, find.text, name, self.kind_of(url) or find.kind or None)
        if refusal := self._reach.excluded(url) or self.sieve.refusal(facts) or self._elsewhere(way, url):
            return refusal
        if self._reach.ends_sign_in(url):
            return Refusal("sign_out")
        mode = "forum" if way.zone.mode in ("forum", THREAD) else ""
        text = find.text if self._keeps_text else ""
        return Way(_zone_for(Role.FILE, way.zone, mode), way.root, way.depth, 0, place, find.kind, text)

    def _stylesheet(self, way: Way, find: Find) -> Way | Refusal:
        if self.sieve.refusal(Facts(kind="pictures")):
            return Refusal("type", "a stylesheet leads only to pictures")
        refusal = self._reach.excluded(find.url) or self._elsewhere(way, find.url)
        return refusal or Way(_zone_for(Role.STYLE, way.zone, ""), way.root, way.depth)

    def _elsewhere(self, way: Way, url: str) -> Refusal | None:
        """Whether something on another site is out of bounds. On its own site, a page's files may lie anywhere."""
        reach = self._reach
        if way.zone.mode == RECIPE or _is_home(way, url) or (reach.also and reach.also.match(url)):
            return None
        if self.settings.external == "ignore":
            return Refusal("external")
        return Refusal("external_only") if reach.external_only and not reach.external_only.match(url) else None


def _is_home(way: Way, url: str) -> bool:
    host, area = split(url)[1].removeprefix("www."), way.zone.area
    return (site_of(host) if area.kind == "domain" else host) == area.host


def _is_plainly_page(url: str) -> bool:
    return ending_of(url) in LOCAL_PAGE_ENDINGS or url.endswith("/")


def _staged(way: Way, stage: str, place: int, steps: int) -> Way:
    return replace(way, zone=replace(way.zone, mode=stage), depth=way.depth + steps, place=place)


def _zone_for(role: Role, zone: Zone, mode: str) -> Zone:
    """Less than the page's zone, so that all pages of a site lead to a file in one way."""
    area = zone.area if not zone.area.host else Area("domain" if zone.area.kind == "domain" else "host", zone.area.host)
    return Zone(role, area, 0, zone.hops, zone.opens, mode)
