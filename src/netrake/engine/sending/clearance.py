"""Whether an address may be asked for now. One that may not is refused, parked, or set aside until more is known."""

from collections import Counter

from netrake.engine.sending.pace import SitePace
from netrake.engine.sending.reservations import Reservations
from netrake.engine.shared.core import Core
from netrake.engine.shared.frontier import Entry
from netrake.engine.shared.gate import Door
from netrake.engine.storing.settling import Settling
from netrake.engine.storing.steps import Steps
from netrake.engine.visits.messages import Outcome, Purpose
from netrake.errors import NeedsYou, NetrakeError
from netrake.job.addresses import BARE, Address, State
from netrake.job.store import Tallies
from netrake.reasons import Problem
from netrake.recipes.calls import StepResult
from netrake.recipes.needs import is_accepted
from netrake.scope.ways import SEARCH
from netrake.settings import limit
from netrake.sources.given import spellings
from netrake.text import duration

LONGEST_HOLD = 600  # a site that asks for a longer pause is left for a later run


class Clearance:
    def __init__(self, core: Core, settling: Settling) -> None:
        settings, store = core.settings, core.store
        self._settings, self._store, self._frontier, self._gate = settings, store, core.frontier, core.gate
        self._settling, self._follow, self._note = settling, core.follow, core.note
        self._reservations = Reservations(store, core.frontier) if settings.respect_tdm else None
        self.parked: dict[str, str] = {}  # why addresses were left for a later run, by site
        self._tallies, self._flying = Tallies(store), Counter[str]()
        self._pages_flying, self._most_pages = 0, limit(settings.max_pages)
        self._most_per_root = settings.max_pages_per_root if isinstance(settings.max_pages_per_root, int) else 0
        if self._most_per_root:
            self._tallies.recount_roots()

    def allows(
        self, entry: Entry, address: Address, origin: str, purpose: Purpose, opens: int, pace: SitePace, now: float
    ) -> bool:
        if problem := self._settling.excluded_since(address):
            return self._refuse(entry, address, problem)
        if (steps := self._settling.steps) and (call := steps.first_call(address)):
            self._frontier.finish(entry)
            steps.hand_over(address, call)
            return False
        if address.site in self._settling.halted:
            return self._park(entry, address, None)
        if steps and purpose is Purpose.STEP and not self._is_planned(entry, address, steps):
            return False
        if (harvest := self._settling.harvest) and harvest.needs_no_request(address, purpose):
            self._frontier.finish(entry)
            harvest.list_unasked(address)
            return False
        if problem := long_hold(pace, now):
            return self._park(entry, address, problem)
        if (
            harvest
            and purpose <= Purpose.ROOT
            and not self._has_room(entry, address, self._store.counts[State.READ], self._pages_flying, self._most_pages)
        ):
            return False  # the files of the pages that were read are still taken
        if address.site:
            if not self._is_open(entry, address, origin, purpose, opens, pace):
                return False
            if self._reservations and purpose in (Purpose.PAGE, Purpose.ROOT, Purpose.FILE):
                rules = self._reservations.rules(entry, origin, opens)
                if rules is None:
                    return False
                if isinstance(rules, Problem):
                    return self._refuse(entry, address, rules)
                entry.reserved = rules.reserves(entry.url)
        if not self._most_per_root or purpose > Purpose.ROOT:
            return True
        taken = self._tallies.get(f"root {address.root}") or 0
        return self._has_room(entry, address, taken, self._flying[address.root], self._most_per_root)

    def took_off(self, entry: Entry, root: str, purpose: Purpose) -> None:
        self._pages_flying += purpose <= Purpose.ROOT
        if self._most_per_root and purpose <= Purpose.ROOT:
            entry.root = root
            self._flying[root] += 1

    def landed(self, entry: Entry, purpose: Purpose, read: bool) -> None:
        self._pages_flying -= purpose <= Purpose.ROOT
        if self._most_per_root and purpose <= Purpose.ROOT:
            self._flying -= Counter([entry.root])
            if read:
                self._tallies.add(f"root {entry.root}")

    def _is_planned(self, entry: Entry, address: Address, steps: Steps) -> bool:
        try:
            planned = steps.order(address)
        except NetrakeError as error:
            self._frontier.finish(entry)
            if isinstance(error, NeedsYou):
                self._settling.for_the_user(address, Problem("needs_you", str(error)))
            else:
                self._settling.problem(address, Problem("recipe_error", str(error)), 0)
            return False
        if isinstance(planned, StepResult):
            self._frontier.finish(entry)
            steps.settle(address, Outcome(0, step=planned))
            return False
        entry.step = planned
        return True

    def _is_open(
        self, entry: Entry, address: Address, origin: str, purpose: Purpose, opens: int, pace: SitePace
    ) -> bool:
        settings, bare = self._settings, address.key.startswith(BARE)
        recipe = entry.step[1].recipe if entry.step else None
        waived = settings.ignore_robots or bool(recipe and is_accepted(recipe, settings.accept))
        needed = not waived or bare or (settings.sitemap and purpose in (Purpose.ROOT, Purpose.SITEMAP))
        door = self._gate.door(entry, origin, opens, needed, bare and entry.url != spellings(address.url)[-1])
        if door is None:
            return False
        if door.problem and not (recipe and waived and door.problem.code in ("robots_unreachable", "blocked")):
            return self._closed(entry, address, origin, door, door.problem)
        if bare:
            self._frontier.finish(entry)
            self._settling.alias(address, entry.url)
            return False
        if door.rules:
            delay = 0 if settings.ignore_crawl_delay else door.rules.delay
            if delay > LONGEST_HOLD:
                pace.long_delay = delay
            else:
                pace.crawl_delay = max(pace.crawl_delay, delay)
            if not waived and not door.rules.allows(entry.url):
                address.network = door.network
                return self._disallowed(entry, address, origin, recipe.name if recipe else None)
        return True

    def _disallowed(self, entry: Entry, address: Address, origin: str, recipe: str | None) -> bool:
        said = f"{origin}/robots.txt closes it"
        if recipe is None:
            return self._refuse(entry, address, Problem("refused_by_robots", said))
        self._frontier.finish(entry)
        said += f". To go on all the same, give --accept {recipe}"
        self._settling.for_the_user(address, Problem("needs_you", said))
        return False

    def _closed(self, entry: Entry, address: Address, origin: str, door: Door, problem: Problem) -> bool:
        if self._gate.has_answered(origin) and problem.code != "refused_address":
            if self._follow:  # the failures that raised the doubt were the outage's doing too
                for failed in map(self._store.get, set(entry.line.failing)):
                    if failed.state == State.FAILED:
                        self._store.settle(failed, State.PARKED)
                entry.line.failing.clear()
            return self._park(entry, address, problem)
        if address.key.startswith(BARE) and self._tries_next_spelling(entry, address, door, problem):
            return False
        return self._refuse(entry, address, entry.cause or problem, door.retries)

    def _tries_next_spelling(self, entry: Entry, bare: Address, door: Door, problem: Problem) -> bool:
        untrusted = problem.code == "certificate"
        if entry.cause is None or entry.cause.code == "name_not_found" or untrusted or door.connected:
            entry.cause = problem
        others = spellings(bare.url)
        others = others[others.index(entry.url) + 1 :]
        if not others or (door.connected and not untrusted):
            return False
        # A bad certificate may belong to the www name, but it is never a reason to go on without TLS.
        if entry.cause.code == "certificate" and not others[0].startswith("https"):
            return False
        entry.url = others[0]
        self._frontier.again(entry)
        return True

    def _has_room(self, entry: Entry, address: Address, taken: int, flying: int, most: float) -> bool:
        if taken >= most:
            return self._park(entry, address, None)
        if taken + flying >= most:
            self._frontier.again(entry, 0.05)  # those in flight may yet fail
            return False
        return True

    def _refuse(self, entry: Entry, address: Address, problem: Problem, retries: int = 0) -> bool:
        self._frontier.finish(entry)
        self._settling.problem(address, problem, retries)
        return False

    def _park(self, entry: Entry, address: Address, problem: Problem | None) -> bool:
        """Leave an address for a later run, so that an outage does not use up the queue."""
        if problem and (not self._follow or address.ways[0].zone.mode == SEARCH):  # no job waits for one engine
            return self._refuse(entry, address, problem)
        if problem and address.site not in self.parked:
            self.parked[address.site] = problem.message
            self._note(f"{address.site} is left for a later run: {problem.message}")
        self._frontier.finish(entry)
        self._store.settle(address, State.PARKED, address.reason, address.detail)
        return False


def long_hold(pace: SitePace, now: float) -> Problem | None:
    if (left := pace.held_until - now) <= LONGEST_HOLD:
        return None
    cause = ", by its Crawl-delay" if left <= pace.long_delay else ""
    return Problem("rate_limited", f"it asked to be left alone for {duration(left)}{cause}", True)
