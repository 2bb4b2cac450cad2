"""Why an answer to a step is of no use."""

from netrake.fetch import heads
from netrake.fetch.exchange import Head
from netrake.read.document import squash
from netrake.read.signs import false_page
from netrake.reasons import Problem
from netrake.recipes.calls import Call
from netrake.recipes.format import SIGNS, Recipe, Step
from netrake.recipes.picks import Answer, Scope
from netrake.text import printable

_CHALLENGE_HEADERS = ["header:cf-mitigated >> is:challenge", "header:x-amzn-waf-action >> regex:challenge|captcha"]
_HUMANS = "a check for humans came instead of the answer"
_MEANINGS = {
    "expired": ("sign_in_required", "the site refuses even a fresh token"),
    "refused": ("sign_in_required", "the site refuses the key, or wants a sign-in"),
    "busy": ("rate_limited", "the site is busy"),
    "gone": ("gone", "it is gone or private"),
    "error": ("recipe_error", "the site reports an error"),
}


def first_sign(step: Step, scope: Scope) -> tuple[str, str]:
    """The first sign that the answer shows and what was picked for it, or two empty strings."""
    if scope.holds(_CHALLENGE_HEADERS):
        return "blocked", ""
    for sign in SIGNS:
        if scope.holds(getattr(step, sign)):
            return sign, squash(scope.one(getattr(step, sign)) or "")[:200]
    return "", ""


def problem(call: Call, code: str, message: str, retryable: bool = False) -> Problem:
    return Problem(code, printable(f"{call.label}: {message}"), retryable)


def with_way_in(refusal: Problem, recipe: Recipe) -> Problem:
    saving = " and ".join(f"`netrake recipe key {name}`" for name, key in recipe.keys.items() if not key.address)
    way = f"Save a valid key with {saving}" if saving else "Give your sign-in with --sign-in or --cookies FILE"
    return Problem(refusal.code, f"{refusal.message}. {way}")


def problem_of_sign(call: Call, sign: str, said: str, head: Head) -> Problem:
    if sign == "blocked":
        return problem(call, "blocked", _HUMANS)
    code, meaning = _MEANINGS[sign]
    retryable = sign == "busy"
    if sign == "error" and head.status >= 400:  # an API explains its 404 and 429 where it explains any error
        by_status = heads.error_of(head, False)
        code, retryable = _code_of(head, by_status), by_status.retryable
    return problem(call, code, meaning if said in ("", "true") else f"{meaning} ({said})", retryable)


def problem_of_status(call: Call, head: Head, answer: Answer) -> Problem:
    found = heads.error_of(head, head.status in heads.MAY_CHALLENGE and _is_challenge(answer))
    return problem(call, _code_of(head, found), found.message, found.retryable)


def problem_of_nothing(call: Call, answer: Answer) -> Problem:
    if _is_challenge(answer):
        return problem(call, "blocked", _HUMANS)
    cause = (
        "nothing matches the words, or the site has changed" if "words" in call.values else "the site may have changed"
    )
    return problem(call, "recipe_found_nothing", f"it found nothing: {cause}")


def _code_of(head: Head, found: Problem) -> str:
    return "gone" if head.status in (404, 410) else found.code


def _is_challenge(answer: Answer) -> bool:
    found = false_page(answer.document, "", 0)
    return found is not None and found.code == "blocked"
