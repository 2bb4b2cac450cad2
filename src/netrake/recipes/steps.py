"""An answer to a call becomes files, results, links, further calls, or a problem."""

import json
import time
import zlib
from collections.abc import Iterable, Iterator
from typing import TypeVar
from urllib.parse import quote, quote_plus

from msgspec import structs

from netrake.fetch import heads
from netrake.fetch.exchange import Head
from netrake.read.document import Element, squash
from netrake.recipes import signs
from netrake.recipes.bounded import TooMuch
from netrake.recipes.calls import Call, File, Onward, Result, Secret, StepResult, token_name
from netrake.recipes.format import SEARCH_VALUES, CallRule, Pick, Recipe, Rule, Step
from netrake.recipes.picks import Answer, Scope
from netrake.recipes.planning import step_of, tokens_of
from netrake.recipes.templates import LONGEST_VALUE, values_of, web_address

MOST_FOUND = 10_000
MOST_TURNS = 4  # a token that is fresh and refused twice will be refused again
_SHORTEST_SECRET = 6  # blanking anything shorter would spoil the answer

R = TypeVar("R", bound=Rule)


def read_step(recipe: Recipe, call: Call, url: str, head: Head, body: bytes, hidden: Iterable[str] = ()) -> StepResult:
    """`call`, `url` and `hidden` are the plan's `call`, `shown_url` and `hidden`."""
    hidden = list(hidden)
    headers = {name: without_secrets(value.encode(), hidden).decode() for name, value in head.headers.items()}
    answer = Answer(url, without_secrets(body, hidden), headers, heads.charset(head))
    scope = Scope(answer, answer, values_of(call) | {"url": url, "status": str(head.status)})
    try:
        result = _read(recipe, call, structs.replace(head, headers=headers), scope)
    except (TooMuch, RecursionError):
        return StepResult(problem=signs.problem(call, "recipe_error", "its picks take too much; narrow them"))
    if result.problem and result.problem.code == "sign_in_required":
        result.problem = signs.with_way_in(result.problem, recipe)
    return result


def without_secrets(data: bytes, hidden: Iterable[str]) -> bytes:
    """An answer may echo a key, and a recipe must not be able to pick it up there."""
    for secret in hidden:
        if len(secret) >= _SHORTEST_SECRET:
            in_json = json.dumps(secret)[1:-1]
            in_address = quote(secret), quote(secret, safe=""), quote(quote_plus(secret))
            for form in (secret, in_json, in_json.replace("/", "\\/"), *in_address):
                data = data.replace(form.encode(), b"HIDDEN")
    return data


def _read(recipe: Recipe, call: Call, head: Head, scope: Scope) -> StepResult:
    step = step_of(recipe, call)
    sign, said = signs.first_sign(step, scope)
    if sign == "expired" and tokens_of(step) and call.turn < MOST_TURNS:
        dropped = {token_name(recipe.name, name): Secret("") for name in tokens_of(step)}
        return StepResult(calls=[_again(call)], secrets=dropped)
    if sign:
        return StepResult(problem=signs.problem_of_sign(call, sign, said, head))
    redirect = head.status in heads.REDIRECTS
    if redirect and step.follow:
        if location := web_address(head.headers.get("location"), scope.answer.url):
            return StepResult(location=location)
        return StepResult(problem=signs.problem(call, "bad_redirect", f"{head.status} to no web address"))
    if head.status >= 300 and not redirect:
        return StepResult(problem=signs.problem_of_status(call, head, scope.answer))
    if call.then:
        return _read_token(recipe, call, call.then, scope)

    result = _findings(step, call, scope)
    found = [*(each.url for each in result.files), *(each.url for each in result.results), *result.links]
    found += [repr((each.call.step, each.call.values, each.call.url)) for each in result.calls]
    if len(found) > MOST_FOUND:
        said = f"it finds over {MOST_FOUND:,} things in one answer; ask for fewer at a time, or narrow its picks"
        return StepResult(problem=signs.problem(call, "recipe_error", said))
    if not found and not scope.holds(step.empty):
        return StepResult(problem=signs.problem_of_nothing(call, scope.answer))
    if found and _checksum(found) == call.previous:
        return StepResult()
    if following := _next_page(step, call, scope, found):
        result.calls.append(Onward(following, next_page=True))
    return result


def _again(call: Call) -> Onward:
    return Onward(structs.replace(call, turn=call.turn + 1))


def _read_token(recipe: Recipe, call: Call, waiting: Call, scope: Scope) -> StepResult:
    secrets = {}
    for name, token in recipe.tokens.items():
        if token.step == call.step:
            value, seconds = scope.one(token.value), scope.one(token.seconds) or ""
            if not value or len(value) > LONGEST_VALUE:
                return StepResult(problem=signs.problem_of_nothing(call, scope.answer))
            # A tenth early, so that it does not run out on the way.
            expires = time.time() + 0.9 * int(seconds[:9]) if seconds.isdecimal() else None
            secrets[token_name(recipe.name, name)] = Secret(value, token.hosts, expires)
    if waiting.turn > MOST_TURNS:
        return StepResult(problem=signs.problem(call, "recipe_error", "its tokens run out before they can be used"))
    return StepResult(calls=[_again(waiting)], secrets=secrets)


def _findings(step: Step, call: Call, scope: Scope) -> StepResult:
    files: dict[str, File] = {}
    results: dict[str, Result] = {}
    for file, item in _items(step.files, scope):
        if url := _address(item, file.url):
            page = _address(item, file.page) or scope.answer.url
            files.setdefault(url, File(url, _line(item, file.name, 200) or None, file.kind, page, file.gone_size))
    for result, item in _items(step.results, scope):
        if url := _address(item, result.url):
            results.setdefault(url, Result(url, _line(item, result.title, 300), _line(item, result.snippet, 1000)))
    links = dict.fromkeys(_address(item, rule.url) for rule, item in _items(step.links, scope))
    carried = {name: call.values[name] for name in SEARCH_VALUES if name in call.values}
    calls = (_call(rule, item, Call(call.recipe, rule.step, carried)) for rule, item in _items(step.calls, scope))
    onward = {repr(each): Onward(each) for each in calls if each}
    return StepResult(list(files.values()), list(onward.values()), list(filter(None, links)), list(results.values()))


def _items(rules: Iterable[R], scope: Scope) -> Iterator[tuple[R, Scope]]:
    """Each item that a rule applies to, with the rule's values picked from it."""
    for rule in rules:
        for found in scope.all(rule.each) if rule.each else [scope.item]:
            scope.answer.budget.spend(20)
            item = Scope(scope.answer, found, dict(scope.values))
            if (not rule.when or item.holds(rule.when)) and not item.holds(rule.unless) and item.take(rule.values):
                for part in item.all(rule.parts) if rule.parts else [found]:
                    yield rule, Scope(scope.answer, part, item.values)


def _address(item: Scope, pick: Pick) -> str | None:
    return web_address(item.one(pick), item.answer.url)


def _line(item: Scope, pick: Pick, longest: int) -> str:
    return squash(item.one(pick) or "")[:longest]


def _call(rule: CallRule, item: Scope, start: Call) -> Call | None:
    url = _address(item, rule.url)
    forms = [form for form in item.all(rule.fields) if isinstance(form, Element)]
    if (rule.url and not url) or (rule.fields and not forms):
        return None
    inputs = forms[0].select("input[type=hidden i][name]")[:100] if forms else []
    fields = {each.attr("name") or "": (each.attr("value") or "")[:LONGEST_VALUE] for each in inputs}
    values = start.values | {name: item.values[name] for name in rule.values}
    values = {name: value for name, value in sorted(values.items()) if value}
    return structs.replace(start, values=values, url=url or "", fields=fields)


def _next_page(step: Step, call: Call, scope: Scope, found: list[str]) -> Call | None:
    """A page with nothing on it leads on only where the site says that more is to come."""
    if not step.next or 0 < step.pages <= call.page or not (found or step.next.when):
        return None
    start = Call(call.recipe, step.next.step or call.step, call.values, call.page + 1)
    following = next(filter(None, (_call(rule, item, start) for rule, item in _items([step.next], scope))), None)
    if following is None:
        return None
    checksum = _checksum(found or [repr(following.values)])
    return None if checksum == call.previous else structs.replace(following, previous=checksum)


def _checksum(found: list[str]) -> int:
    return zlib.crc32("\n".join(sorted(found)).encode())
