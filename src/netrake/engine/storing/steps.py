"""A recipe's requests as addresses: each call has a row, so it is paced, retried and resumed like any page."""

from collections.abc import Iterator

import msgspec
from msgspec.structs import replace

from netrake.engine.shared.core import Core
from netrake.engine.storing.download_modes import Modes
from netrake.engine.visits.messages import Outcome, StepOrder
from netrake.errors import NeedsYou, NetrakeError
from netrake.fetch.browser.finding import why_not_drawn
from netrake.fetch.exchange import ANY_NETWORK
from netrake.fetch.guard import network_of_name
from netrake.job.addresses import CALL, Address, State
from netrake.job.steps import call_of, key_of, result_of, store_step
from netrake.job.store import Tallies
from netrake.recipes.book import Book
from netrake.recipes.calls import Call, Onward, Plan, Secret, StepResult
from netrake.recipes.needs import require_consent
from netrake.scope.address import name_of, split
from netrake.scope.reach import Refusal
from netrake.scope.ways import HOSTED, RECIPE, SEARCH, TURN, Area, Role, Way, Zone, wanted_as

MOST_RESULT_PAGES = 100


class Steps:
    """The interpreter is imported only once a recipe is met."""

    def __init__(self, core: Core, modes: Modes | None, book: Book) -> None:
        self._store, self._secrets, self._admission, self._reach = core.store, core.secrets, core.admission, core.reach
        self._modes, self._settings, self._note, self.book = modes, core.settings, core.note, book
        self._known: dict[str, Secret] | None = None

    @property
    def secrets(self) -> dict[str, Secret]:
        """The user's keys and the job's tokens."""
        if self._known is None:
            from netrake.recipes.keys import load_keys

            self._known = self._tokens() | load_keys()
        return self._known

    def notes(self) -> Iterator[str]:
        """Which recipes the roots were given to, and what their sites do not allow."""
        sql = "SELECT substr(name, 13) FROM tallies WHERE name BETWEEN 'mode recipe ' AND 'mode recipe~'"
        for (name,) in self._store.run(sql).fetchall():
            yield f"Recipe: {name}. {self.book[name].note if name in self.book else ''}".strip()

    def first_call(self, address: Address) -> Call | None:
        """The call that stands for an address, if a recipe knows it."""
        ways = address.ways
        if not self._modes or not ways or not address.site or any(way.zone.mode == RECIPE for way in ways):
            return None
        role = wanted_as(ways)
        return self._modes.call_for(address.url, role is Role.ROOT) if role in (Role.ROOT, Role.FILE) else None

    def hand_over(self, address: Address, call: Call) -> None:
        """The address itself is not asked for."""
        for way in address.ways:
            is_root = way.zone.role is Role.ROOT
            # A search result is one among many, like a link to an image host: it must not pause the job.
            found = is_root and self._store.run("SELECT 1 FROM results WHERE url = ?", (way.root,)).fetchone()
            mode = RECIPE if is_root and not found else HOSTED
            zone = Zone(Role.STEP, Area("host", split(address.url)[1]), None, 0, way.zone.opens, mode)
            address.target = self.offer(call, Way(zone, way.root, way.depth, 0, way.place), address).id
            if is_root and Tallies(self._store).add(f"entered {address.id}") == 1:
                Tallies(self._store).add(f"mode recipe {call.recipe}")
                self._note(f"recipe {call.recipe} for {address.url}. {self.book[call.recipe].note}".strip())
        self._store.settle(address, State.LISTED, "recipe", call.recipe)

    def offer(
        self, call: Call, way: Way, parent: Address | None, redirects: int = 0, refusal: Refusal | None = None
    ) -> Address:
        from netrake.recipes.planning import shown_address

        try:
            url, own = shown_address(self.book[call.recipe], call, self.secrets)
        except NetrakeError:  # `order` will raise it again, for this call's own row
            url, own = parent.url if parent else f"https://{call.recipe}.invalid/", False
        if own:
            way = replace(way, zone=replace(way.zone, opens=ANY_NETWORK))
        elif way.zone.opens == ANY_NETWORK and split(url)[1] != way.zone.area.host:
            # The user chose the root's host. A recipe may be a stranger's, so its own choice opens nothing.
            name = name_of(way.zone.area.host)
            way = replace(way, zone=replace(way.zone, opens=network_of_name(name) if name else 0))
        key = key_of(call, redirects)
        known, verdict = self._store.find(key), self._reach.excluded(url) or refusal or way
        lacked = known and not known.ways and known.state == State.FAILED and known.reason == "needs_you"
        address = self._admission.offer(url, key, known, verdict, way, parent.id if parent else None, None, redirects)
        if lacked and address.ways:
            self._admission.queue(address)  # the settings have changed, perhaps by the consent that it lacked
        return address

    def order(self, address: Address) -> tuple[Plan, StepOrder] | StepResult:
        """The request for a call, or the call that must go in its place. Raises NeedsYou and UsageError."""
        from netrake.recipes.planning import plan, shown_address

        call = call_of(address.key)
        recipe = self.book[call.recipe]
        require_consent(recipe, self._settings.accept)
        planned = plan(recipe, call, self.secrets)
        if planned.browser and (lack := why_not_drawn(self._settings)):
            raise NeedsYou(f"{recipe.title or recipe.name} needs a browser, but {lack}")
        if call.then and plan(recipe, call.then, self.secrets).call.step != call.step:  # its token came meanwhile
            instead = replace(call.then, turn=call.then.turn + 1)
        elif planned.call != call:
            instead = planned.call
        elif shown_address(recipe, call, self.secrets)[0] != address.url:
            # The recipe or a saved address has changed. Cookies, robots.txt and the guard go by the row's address.
            instead = replace(call, turn=call.turn + 1)
        else:
            return planned, StepOrder(recipe, call, planned.shown_url, planned.hidden, planned.keep)
        return StepResult(calls=[Onward(instead)])

    def settle(self, address: Address, outcome: Outcome) -> None:
        """Store a step's answer, even a useless one, as the recipe may be mended by it."""
        result = outcome.step or StepResult()
        if result.secrets:
            self.secrets.update(result.secrets)
            self._secrets.put("tokens", msgspec.json.encode(self._tokens() | result.secrets))
        store_step(self._store, address, replace(result, secrets={}), outcome.head, outcome.body)
        if not outcome.problem:
            self._store.settle(address, State.LISTED)
            self._walk(address)

    def walks(self, address: Address) -> bool:
        """Offer again what an answered address leads to, if a recipe read it."""
        if address.key.startswith(CALL):
            self._walk(address)
        elif address.reason != "recipe":
            return False
        elif call := self.first_call(address):
            self.hand_over(address, call)
        elif address.ways:
            self._admission.queue(address)  # its recipe is gone
        return True

    def _walk(self, address: Address) -> None:
        call, result = call_of(address.key), result_of(self._store.db, address.id)
        for way in address.ways:
            if way.zone.opens == ANY_NETWORK and address.status:
                way = replace(way, zone=replace(way.zone, opens=address.network))
            if result.location:
                onward = call.redirected(result.location, address.status or 302)
                address.target = self.offer(onward, way, address, address.redirects + 1).id
                self._store.settle(address, State.LISTED)
            self._offer_calls(address, way, result)
            if self._modes and way.zone.mode != SEARCH:
                for url, verdict in self._modes.from_step(way, result):
                    self._offer_file(address, way, url, verdict)

    def _offer_calls(self, address: Address, way: Way, result: StepResult) -> None:
        pages = self._settings.listing_pages
        for index, each in enumerate(result.calls, len(result.files) + len(result.links) + 1):
            if way.zone.mode == SEARCH:
                if not each.next_page or (each.call.page <= MOST_RESULT_PAGES and self._wants_results(address)):
                    self.offer(each.call, way, address)
            elif not self._is_wanted(each.call):
                continue
            elif not each.next_page:
                # A call that stands in for this one, such as a token's, keeps its place.
                alone = index == len(result.calls) == 1
                self.offer(each.call, way if alone else way.at(index), address)
            else:
                onward = way if way.place % TURN else replace(way, place=way.place + TURN)
                self.offer(
                    each.call, onward, address, 0, Refusal("listing_pages") if 0 < pages < each.call.page else None
                )

    def _is_wanted(self, call: Call) -> bool:
        """Judged here and not when the answer is read, so that wider --types on `resume` take effect."""
        step = self.book[call.recipe].steps.get(call.step) if call.recipe in self.book else None
        return not (step and step.only_for and self._modes) or any(map(self._modes.sieve.wants, step.only_for))

    def _wants_results(self, address: Address) -> bool:
        """Whether an engine's pages up to this one hold too few."""
        from netrake.recipes.fusion import distinct

        results = result_of(self._store.db, address.id).results
        while address.parent:
            address = self._store.get(address.parent)
            results += result_of(self._store.db, address.id).results
        return len(distinct(results)) < self._settings.results

    def _offer_file(self, step: Address, way: Way, url: str, verdict: Way | Refusal) -> None:
        key = self._reach.key(url)
        file = self._admission.offer(url, key, self._store.find(key), verdict, way, step.id)
        if file.reason == "recipe" and file.state == State.LISTED and not self.first_call(file):
            self._admission.queue(file)  # what looked like a page in front of a picture is the picture

    def _tokens(self) -> dict[str, Secret]:
        return msgspec.json.decode(self._secrets.get("tokens") or b"{}", type=dict[str, Secret])
