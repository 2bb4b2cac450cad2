"""Storing what a visit came to, together with the addresses that it found."""

from netrake.engine.shared.core import Core
from netrake.engine.storing.harvest import Harvest
from netrake.engine.storing.sign_ins import SignIns
from netrake.engine.storing.steps import Steps
from netrake.engine.storing.updating import Updating
from netrake.engine.storing.walk import Walk
from netrake.engine.visits.messages import Outcome, Purpose
from netrake.fetch.heads import leads_to_sign_in, may_lead_to_sign_in, names_sign_in
from netrake.job.addresses import TWIN, Address, State, hops, landing
from netrake.job.changes import NOT_GONE
from netrake.job.steps import call_of
from netrake.job.store import Tallies
from netrake.reasons import SKIPS, Problem
from netrake.scope import traps
from netrake.scope.address import split
from netrake.scope.ways import RECIPE, Role, wanted_as

MOST_REDIRECTS = 20  # as in browsers
# A site may redirect back to an address once it has set a cookie, so a loop is gone round, but only twice.
COST_OF_A_LOOP = 7
_INDEX_PAGES = ("index.html", "index.htm", "index.php")


class Settling:
    def __init__(self, core: Core, walk: Walk, harvest: Harvest | None, updating: Updating | None) -> None:
        self.harvest, self.steps, self.sign_ins = harvest, walk.steps, SignIns(core.store, core.frontier, self.need)
        self.updating = updating
        self.needs: dict[str, str] = {}  # what the user must do, by site
        self.halted: set[str] = set()  # the sites that are asked nothing more until then
        self._store, self._admission, self._walk, self._reach = core.store, core.admission, walk, core.reach
        self._follow, self._note, self._tallies = core.follow, core.note, Tallies(core.store)

    def outcome(self, address: Address, purpose: Purpose, outcome: Outcome, retries: int) -> None:
        store = self._store
        address.status = outcome.status
        if outcome.same and self.updating:
            address.status = 200 if address.site else None
            self.updating.same(address)
            self.sign_ins.end_row(address.site)
            self._admission.reconsider(address)  # a better way may have come while it was queued
            return
        is_whole = outcome.record or outcome.file or outcome.links or outcome.finds
        if is_whole or not (outcome.problem and outcome.problem.retryable):
            address.validators = outcome.validators if is_whole else None
        is_fresh = True
        if purpose is Purpose.STEP and self.steps:
            self._step(address, outcome, retries, self.steps)
        elif outcome.record and purpose is Purpose.SITEMAP and all(way.zone.role > Role.ROOT for way in address.ways):
            store.settle(address, State.SKIPPED, "no_sitemap")  # many sites answer every path with a page
        elif outcome.is_form and self._is_in_the_way(address, purpose):
            self._refused(address, Problem("sign_in_required", "a sign-in form came instead of the page"), retries)
        elif outcome.record and self._follow and (twin := self._twin(address, outcome)):
            address.target = self._walk.from_redirect(address, twin)
            address.validators = None  # it has no page of its own that could still hold
            store.settle(address, State.MOVED, TWIN, twin)
        elif outcome.record and outcome.links:
            is_fresh = not self.updating or self.updating.page_read(address, outcome)
            store.add_page(address, outcome.record, retries, outcome.text)
            if self._follow:
                self._links(address, outcome, outcome.links)
        elif outcome.file and self.harvest:
            self.harvest.keep(address, outcome.file)
        elif outcome.location and not outcome.finds:
            self._redirect(address, purpose, outcome.location, retries)
        elif outcome.finds or outcome.links:
            self._listing(address, outcome)
        else:
            self._nothing(address, purpose, outcome, retries)
        if self.updating and address.state not in (State.READ, State.FILED) and not self._is_locked(address, outcome):
            for other in self.updating.settled(address):
                self._admission.queue(other)
        if self._reach.signed_in and address.state in (State.READ, State.FILED):
            self.sign_ins.end_row(address.site)
        if address.state == State.MOVED and purpose <= Purpose.ROOT:
            store.add_redirect(address, outcome.head, outcome.body)
        if address.state == State.READ:
            if outcome.head is not None and outcome.body:
                store.add_body(address, outcome.head, outcome.body)
            if outcome.file and self.harvest:
                self.harvest.keep(address, outcome.file, is_same=not is_fresh)
            if self._reach.settings.sitemap:
                self._walk.to_sitemaps(address)
        if purpose is Purpose.SITEMAP and address.parent and self._walk.is_guess(address.url):
            # A root that was read under --ignore-robots may have had its robots.txt asked for only now.
            self._walk.to_sitemaps(store.get(address.parent))

    def problem(self, address: Address, problem: Problem, retries: int) -> None:
        if problem.code in SKIPS:
            self._store.settle(address, State.SKIPPED, problem.code, problem.message)
            if problem.code == "dimensions":  # unlike most refusals, it cost a request
                self._note(f"left {address.url}: {problem.message}")
        elif problem.code == "sign_in_required":
            self._refused(address, problem, retries)
        else:
            self._fail(address, problem, retries)
        if self._reach.settings.sitemap and problem.code != "refused_address":
            self._walk.to_sitemaps(address)  # a closed or missing home page may still have a sitemap

    def excluded_since(self, address: Address) -> Problem | None:
        """The refusal of a queued address by a pattern that came in mid-run."""
        refusal = self._reach.has_narrowed and self._reach.excluded(address.url)
        return Problem(*refusal) if refusal else None

    def need(self, site: str, message: str, halts: bool = True) -> None:
        """Only the user can help this site on."""
        if halts:
            self.halted.add(site)
        if site not in self.needs:
            self.needs[site] = message
            self._note(f"needs you: {message}")

    def for_the_user(self, address: Address, problem: Problem) -> None:
        """A root's recipe waits for the user. An engine or an image host is one among many, and only fails."""
        if any(way.zone.mode == RECIPE for way in address.ways):
            self.need(address.site, problem.message, problem.code == "sign_in_required")
            self._store.settle(address, State.PARKED)
        else:
            self.problem(address, problem, 0)

    def _listing(self, address: Address, outcome: Outcome) -> None:
        """A stylesheet, sitemap or feed: it leads on, but is no page."""
        self._store.settle(address, State.LISTED)
        if outcome.finds:
            self._store.add_finds(address, outcome.finds)
        elif outcome.links:
            self._store.add_links(address, outcome.links, False, None, 0)
        self._admission.reconsider(address)

    def _nothing(self, address: Address, purpose: Purpose, outcome: Outcome, retries: int) -> None:
        """Whether an answer with nothing to keep is a failure depends on why it was asked for."""
        store, problem = self._store, outcome.problem
        may_exist = problem and (problem.retryable or problem.code == "too_large")
        if purpose is Purpose.SITEMAP and not may_exist and self._was_guessed(address):
            store.settle(address, State.SKIPPED, "no_sitemap")
        elif problem and purpose is Purpose.STYLE and not problem.retryable:
            store.settle(address, State.SKIPPED, "stylesheet", problem.message)
        elif problem:
            self.problem(address, problem, retries)
            if (problem.code, outcome.status) == ("http_error", 403) and self._follow:
                self.sign_ins.note_forbidden(address.site)
        elif purpose is Purpose.SITEMAP:
            self.problem(address, Problem("bad_answer", "it is not a sitemap or a feed"), retries)
        elif purpose is Purpose.CHECK:
            self._checked(address)
        else:
            store.settle(address, State.SKIPPED, "file", outcome.other)

    def _checked(self, address: Address) -> None:
        """It stays skipped. An earlier failure has taken the place of the reason why."""
        why = (address.reason, address.detail) if address.reason in SKIPS else ("checked", None)
        self._store.settle(address, State.SKIPPED, *why)

    def _fail(self, address: Address, problem: Problem, retries: int) -> None:
        self._store.fail(address, problem, retries)
        self._note(f"failed {address.url}: {problem.code}, {problem.message}")

    def _is_locked(self, address: Address, outcome: Outcome) -> bool:
        """A page that may be behind a lost sign-in is not gone."""
        return self._reach.signed_in and may_lead_to_sign_in(address.url, outcome.location or "")

    def _is_in_the_way(self, form: Address, purpose: Purpose) -> bool:
        if purpose is Purpose.ROOT or not self._follow:
            return bool(form.asked) or not names_sign_in(split(form.url)[2])  # or else the user asked for this form
        return self.sign_ins.is_for(form.site) or bool(self.sign_ins.sent_to(form))

    def _refused(self, address: Address, problem: Problem, retries: int) -> None:
        """It is the addresses that were asked for that fail, so that a fresh sign-in gets them, not the form."""
        refused = self.sign_ins.sent_to(address)
        is_known_form = address.status == 200 and names_sign_in(split(address.url)[2])
        if is_known_form or (refused and address.asked):
            self._store.settle(address, State.SKIPPED, "sign_in_form")
        else:
            refused.append(address)
        for each in refused:
            if each is address or not names_sign_in(split(each.url)[2]):
                each.target = None
                self._fail(each, problem, retries)
                if self._follow:
                    self.sign_ins.note_refusal(each)

    def _ends_at_sign_in(self, address: Address, url: str) -> bool:
        """For a redirect to an address that will not be asked for, as it has been or is out of reach."""
        if (
            not address.target
            or not self._reach.signed_in
            or (not address.asked and names_sign_in(split(address.url)[2]))
        ):
            return False
        end = landing(self._store.db, self._store.get(address.target))
        if (end.state, end.reason) in ((State.SKIPPED, "sign_in_form"), (State.FAILED, "sign_in_required")):
            return True
        is_unasked = end.state == State.SKIPPED and end.reason != "file"
        return is_unasked and self.sign_ins.is_for(address.site) and may_lead_to_sign_in(address.url, url)

    def _step(self, address: Address, outcome: Outcome, retries: int, steps: Steps) -> None:
        if outcome.step and outcome.step.location and address.redirects >= MOST_REDIRECTS:
            outcome.problem = Problem("too_many_redirects", f"{call_of(address.key).label}: its redirects never end")
        if outcome.step:
            steps.settle(address, outcome)
        if outcome.problem and outcome.problem.code == "sign_in_required":
            self.for_the_user(address, outcome.problem)
        elif outcome.problem:
            self.problem(address, outcome.problem, retries)

    def alias(self, bare: Address, url: str) -> None:
        """A bare name stands for `url`, which connected."""
        bare.target = self._walk.from_redirect(bare, url)
        self._store.settle(bare, State.MOVED, None, url)

    def _twin(self, page: Address, outcome: Outcome) -> str | None:
        """A folder and its index page are one page if their titles, links and any kept bytes are the same."""
        folder, _, name = page.key.rpartition("/")
        if (name and name not in _INDEX_PAGES) or outcome.differences is not None:
            return None
        sql = f"""SELECT url FROM addresses JOIN links ON links.address = id LEFT JOIN bodies USING (address)
            WHERE key IN (?, ?, ?) AND outline = ? AND coalesce(body = ?, 1) AND {NOT_GONE}"""
        keys = [f"{folder}/{other}" for other in (("",) * 3 if name else _INDEX_PAGES)]
        row = self._store.run(sql, (*keys, outcome.outline, outcome.body)).fetchone()
        return row[0] if row else None

    def _links(self, page: Address, outcome: Outcome, packed: bytes) -> None:
        trap = traps.in_page(page.url, outcome.likeness, self._tallies) if outcome.likeness else None
        if trap and not self._reach.settings.ignore_traps and self._tallies.add(f"noted {page.site} {trap}") == 1:
            self._note(f"trap at {page.url}: {trap}")
        self._store.add_links(page, packed, outcome.nofollow, trap, outcome.outline)
        if outcome.finds:
            self._store.add_finds(page, outcome.finds)
        self._walk.after_reading(page, outcome.urls, outcome.nofollow, trap, outcome.outline)

    def _redirect(self, address: Address, purpose: Purpose, url: str, retries: int) -> None:
        store = self._store
        known = store.find(self._reach.key(url))
        loops = known is not None and any(hop.id == address.id for hop in hops(store.db, known))
        redirects = address.redirects + (COST_OF_A_LOOP if loops else 1)
        if redirects > MOST_REDIRECTS:
            said = "it redirects in a loop" if loops else f"more than {MOST_REDIRECTS} redirects"
            self.problem(address, Problem("too_many_redirects", said), retries)
            return
        to_form = Problem("sign_in_required", f"it redirects to a sign-in form, {url.partition('?')[0]}")
        if purpose is not Purpose.CHECK and leads_to_sign_in(address.url, url):
            self.problem(address, to_form, retries)
            return

        address.target = known.id if known and loops else self._walk.from_redirect(address, url)
        if wanted_as(address.ways) is Role.CHECK:
            self._checked(address)
        elif self._ends_at_sign_in(address, url):
            self.problem(address, to_form, retries)
        else:
            store.settle(address, State.MOVED, None, url)
        if known and loops:
            again = store.get(known.id)
            again.url, again.redirects = url, redirects
            store.save_ways(again)
            self._admission.queue(again)

    def _was_guessed(self, sitemap: Address) -> bool:
        asked = self._store.get(sitemap.asked) if sitemap.asked else sitemap
        return self._walk.is_guess(asked.url)
