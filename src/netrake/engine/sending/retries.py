"""Whether a request that came to nothing is made again, how and when. True means that the frontier has it back."""

from random import random

from netrake.engine.shared.core import Core
from netrake.engine.shared.frontier import Entry
from netrake.engine.visits.messages import Outcome, Visit
from netrake.fetch.heads import SLOW_DOWN
from netrake.reasons import Problem
from netrake.scope.address import origin_of

WORTH_A_TRY = 100_000  # bytes; a file that keeps gaining this much is asked for until it is whole
FREE_LOSSES = 5  # of one address with its actor; after that, the page itself may be what ends them


class Retries:
    def __init__(self, core: Core) -> None:
        self._frontier, self._gate, self._follow = core.frontier, core.gate, core.follow
        self._most = core.settings.retries

    def address(self, entry: Entry, visit: Visit, outcome: Outcome) -> bool:
        problem = outcome.problem
        if problem and visit.request.method == "HEAD" and outcome.connected and outcome.status not in SLOW_DOWN:
            entry.method = "GET"  # many servers answer HEAD wrongly
        elif not (visit.take and _asks_otherwise(entry, visit, outcome)):
            if outcome.gained >= WORTH_A_TRY:
                entry.tries = 0
            return problem is not None and self._later(entry, problem, self._most)
        self._frontier.again(entry)
        return True

    def errand(self, entry: Entry, outcome: Outcome) -> bool:
        """For robots.txt and tdmrep.json."""
        if (problem := outcome.problem) is None:
            return False
        if self._follow and self._gate.has_answered(entry.origin):
            return self._later(entry, problem, 3 * self._most)  # a site that was up gets half a minute to come back
        # A long list has sites that take a connection and never answer, and each would hold the job up twice.
        is_mute = outcome.connected and not outcome.status and problem.code == "timeout"
        return not (is_mute or (entry.hasty and not outcome.connected)) and self._later(entry, problem, self._most)

    def after_loss(self, entry: Entry) -> bool:
        """For a visit whose actor ended."""
        if entry.losses >= FREE_LOSSES:
            return False
        entry.losses += 1
        self._frontier.again(entry, entry.losses * random())  # apart from the others that were lost with it
        return True

    def _later(self, entry: Entry, problem: Problem, retries: int) -> bool:
        # A time-out has already cost a long wait, during which its site was asked nothing else.
        if not problem.retryable or entry.tries >= (min(retries, 1) if problem.code == "timeout" else retries):
            return False
        self._frontier.again(entry, min(0.5 * 2 ** min(entry.tries, 7), 60))
        entry.tries += 1
        return True


def _asks_otherwise(entry: Entry, visit: Visit, outcome: Outcome) -> bool:
    """Change the entry for one more try, if that may help. Each change is made once."""
    if outcome.ask_as_file and not entry.as_file:
        entry.as_file = True
        return True
    referer = (visit.request.headers or {}).get("Referer")
    foreign = referer and origin_of(referer) != origin_of(entry.url)
    if outcome.status == 403 and foreign and not entry.without_referer and outcome.problem:
        entry.without_referer = outcome.problem.code != "blocked"  # a host that refuses to be linked from elsewhere
        return entry.without_referer
    return False
