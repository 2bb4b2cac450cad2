"""Which pages are drawn in the browser."""

from netrake.engine.shared.core import Core
from netrake.engine.shared.frontier import Entry
from netrake.engine.visits.messages import Draw, Outcome, Purpose, Visit
from netrake.errors import JobError
from netrake.fetch.browser.finding import why_not_drawn
from netrake.job.database import fact, set_fact
from netrake.read.drawn import Doubt
from netrake.scope.address import origin_of

SURE = 3  # comparisons in a row that settle a site's way
SURE_OF_SHELLS = 20  # losses in a row after which not even a blank page is drawn


class BrowserChoice:
    """A site's score counts the browser's wins in a row, or below zero its losses."""

    def __init__(self, core: Core) -> None:
        self._settings, self._store, self._gate = core.settings, core.store, core.gate
        self._credentials, self._note = core.credentials, core.note
        self._scores: dict[str, int] = dict(core.store.run("SELECT site, score FROM drawn").fetchall())
        self._lack: str | None = None
        self._looked = False

    def order(self, entry: Entry, purpose: Purpose) -> Draw | None:
        settings, site = self._settings, entry.line.site
        if entry.step:  # the recipe's consent covers robots.txt
            draws = entry.step[0].browser
            return Draw(True, self._credentials.jar_of(site), b"", settings.listing_pages) if draws else None
        if purpose > Purpose.ROOT or not site:
            return None
        shell, entry.shell = entry.shell, None  # a retry asks afresh
        always = settings.browser == "yes" or "#" in entry.url or self._scores.get(site, 0) >= SURE
        is_first = settings.download and purpose is Purpose.ROOT and site not in self._scores
        if not (always or is_first or shell) or self._lacks():
            return None
        robots = self._gate.rules_of(origin_of(entry.url))
        return Draw(always, self._credentials.jar_of(site), robots, settings.listing_pages, shell)

    def asks_again(self, entry: Entry, visit: Visit, outcome: Outcome) -> bool:
        """Take note of an outcome, and tell whether its page is to be drawn."""
        site, drawn = entry.line.site, outcome.drawn
        score = self._scores.get(site, 0)
        if drawn is None:
            if outcome.shell and not visit.draw:
                if self._lacks():
                    self._missed(entry.url, outcome.doubt)
                elif score > -(SURE_OF_SHELLS if outcome.doubt is Doubt.STRONG else SURE):
                    entry.shell = outcome.shell
            elif outcome.record and 0 < score < SURE:
                self._score(site, 0)
            return entry.shell is not None

        for url, cookies in drawn.cookies.items():
            self._credentials.take_cookies(url, site, cookies)
        if drawn.note:
            self._note(f"{entry.url} in the browser: {drawn.note}")
        if drawn.lack and self._settings.browser == "yes":
            raise JobError(f"{drawn.lack.rstrip('.')}. The job can be resumed, also with --browser no.")
        if drawn.lack:
            self._lack = drawn.lack
            self._note(f"going on without a browser: {drawn.lack}")
            if outcome.shell:
                self._missed(entry.url, outcome.doubt)
        elif drawn.found:
            self._compared(entry, score, drawn.kept, *drawn.found)
        return False

    def _compared(self, entry: Entry, score: int, won: bool, plain: int, drawn: int) -> None:
        site = entry.line.site
        what = "files and links" if self._settings.download else "words and links"
        kept = "the browser's reading" if won else "plain HTTP"
        self._note(f"{entry.url} has {plain:,} {what} by plain HTTP and {drawn:,} in the browser; keeping {kept}")
        if won and self._settings.download and site not in self._scores:
            self._score(site, SURE)
        elif score < SURE:
            self._score(site, max(score, 0) + 1 if won else min(score, 0) - 1)

    def _score(self, site: str, score: int) -> None:
        self._scores[site] = score
        self._store.run("INSERT OR REPLACE INTO drawn VALUES (?, ?)", (site, score))

    def _lacks(self) -> str | None:
        if not self._looked:
            self._looked, self._lack = True, why_not_drawn(self._settings)
        return self._lack

    def _missed(self, url: str, doubt: Doubt) -> None:
        if self._settings.browser == "no" and doubt is Doubt.SLIGHT:
            return
        count, first, _ = fact(self._store.db, "undrawn", [0, url, ""])
        set_fact(self._store.db, "undrawn", [count + 1, first, self._lack])
        self._note(f"{url} may need a browser")
