"""The faults of a recipe that can be seen before it runs."""

import difflib
import re
from collections.abc import Collection, Iterator
from graphlib import CycleError, TopologicalSorter
from itertools import accumulate

from msgspec import structs

from netrake.read.fields import selectors
from netrake.recipes.bounded import json_path, pattern
from netrake.recipes.format import KEY_NAME, NAME, SEARCH_VALUES, SIGNS, CallRule, Pick, Recipe, Rule, Step, chains_of
from netrake.recipes.keys import origin_for
from netrake.recipes.matching import first_match
from netrake.recipes.picks import DECODINGS, GUESSES, MAKINGS, STAGES, stages_of
from netrake.recipes.planning import templates_of, tokens_of
from netrake.recipes.templates import COUNTERS, PLACE, names_in, web_address

_BUILT_IN = {*COUNTERS, "REGION", "version"}
_RESERVED = {*_BUILT_IN, "url", "status", "uuid"}
_HEADER = re.compile(r"[A-Za-z0-9_-]+")
_FRAMING = re.compile(r"host|content-length|transfer-encoding|connection|upgrade|expect|te|proxy-.*", re.IGNORECASE)
# These run Python's patterns, which can take for ever, or make text of any length.
_OPEN_ENDED = re.compile(r"(?<![\w-])(?:[\w-]+:[\w-]+|matches|replace|tokenize)\s*\(")
_CHOICES: dict[str, Collection[str]] = {"decode": DECODINGS, "make": MAKINGS, "guess": GUESSES}


class Fault(Exception):
    def __init__(self, where: str, what: str) -> None:
        super().__init__(f"{where}: {what}")


def check(recipe: Recipe) -> None:
    _check_heading(recipe)
    known = _BUILT_IN | set(SEARCH_VALUES)
    for number, address in enumerate(recipe.addresses, 1):
        try:
            known |= set(pattern(address.match).groupindex) | set(address.values)
        except ValueError as error:
            raise Fault(f"addresses[{number}].match", str(error)) from None
    for step in recipe.steps.values():
        known |= {name for _, rule in _rules(step) if isinstance(rule, CallRule) for name in rule.values}
    for name, step in recipe.steps.items():
        _check_request(recipe, f"steps.{name}", step, known | {"uuid"})
        _check_reading(recipe, name, step, known | {"url", "status"})
    for name, token in recipe.tokens.items():
        _check_target(recipe, f"tokens.{name}", token.step, has_url=False, for_token=True)
        if tokens_of(recipe.steps[token.step]):
            raise Fault(f"steps.{token.step}", "a step that gets a token cannot use one; take it out of this step")
        _check_pick(f"tokens.{name}.value", token.value, known)
        _check_pick(f"tokens.{name}.seconds", token.seconds, known)
    _check_addresses(recipe, known | {"url"})
    _check_order(recipe)


def _check_heading(recipe: Recipe) -> None:
    if not NAME.fullmatch(recipe.name):
        raise Fault("name", "use small letters, digits, dots and dashes")
    if not re.fullmatch(r"(?:reference|\d{4}-\d\d-\d\d)?", recipe.checked):
        raise Fault("checked", 'give the date of the real answer that it was checked against, or "reference"')
    if recipe.own:
        raise Fault("top level", "the key `own` has no meaning here; leave it out")
    if not recipe.steps:
        raise Fault("steps", "add a table such as [steps.page]")
    if recipe.kind == "engine":
        _check_target(recipe, "steps", next(iter(recipe.steps)), has_url=False)
    elif not (recipe.hosts and recipe.addresses):
        raise Fault("top level", "a site or a host needs `hosts` and at least one [[addresses]]")
    for host in recipe.hosts:
        if not NAME.fullmatch(host):
            raise Fault("hosts", f"{host!r} is no host; write it as example.com, which covers its subdomains")
    for name, key in recipe.keys.items():
        if not KEY_NAME.fullmatch(name) or key.address == bool(key.hosts):
            raise Fault(f"keys.{name}", "use small letters, digits and dashes, and give `hosts` or `address = true`")
    for name, hosts in [(name, each.hosts) for table in (recipe.keys, recipe.tokens) for name, each in table.items()]:
        if not all(map(origin_for, hosts)):
            raise Fault(f"{name}.hosts", "write each host in full, as api.example.com")


def _check_addresses(recipe: Recipe, known: set[str]) -> None:
    for number, address in enumerate(recipe.addresses, 1):
        where = f"addresses[{number}]"
        _check_target(recipe, where, address.step, has_url=True)
        _check_values(where, address.values, known)
        if taken := _RESERVED & set(pattern(address.match).groupindex):
            raise Fault(f"{where}.match", f"`{min(taken)}` is a built-in value; choose another name")
    for number, address in enumerate(recipe.addresses, 1):
        found = first_match(recipe, address.example)
        if found is None:
            raise Fault(f"addresses[{number}].example", "it does not fit `hosts`, `match` and `values`; mend one")
        if found[0] is not address:
            raise Fault(f"addresses[{number}].example", f"{found[0].match} takes it first; move this address up")


def _check_target(recipe: Recipe, where: str, name: str, has_url: bool, for_token: bool = False) -> None:
    if name not in recipe.steps:
        raise Fault(f"{where}.step", f"there is no step {name!r}; the steps are {', '.join(recipe.steps)}")
    if not has_url and not recipe.steps[name].url:
        raise Fault(where, f"nothing gives the step {name} an address; add `url` to it")
    if not for_token and any(token.step == name for token in recipe.tokens.values()):
        raise Fault(where, f"the step {name} gets a token and runs by itself when one is needed; name another")


def _check_request(recipe: Recipe, where: str, step: Step, known: set[str]) -> None:
    secrets = {f"key:{name}" for name, key in recipe.keys.items() if not key.address}
    secrets |= {f"token:{name}" for name in recipe.tokens}
    bases = tuple(f"{{key:{name}}}" for name, key in recipe.keys.items() if key.address)
    url = next((step.url.replace(base, "https://x", 1) for base in bases if step.url.startswith(base)), step.url)
    if any(":" in name for name in names_in(url)):
        raise Fault(f"{where}.url", "an address is stored and shown; put the key under `query` or `headers`")
    if url and not PLACE.match(url) and not web_address(PLACE.sub("1", url)):
        raise Fault(f"{where}.url", "it must be an http or https address without a password")
    for template in templates_of(structs.replace(step, url=url)):
        _check_template(where, template, known | secrets)
    for name in step.headers:
        if not _HEADER.fullmatch(name) or _FRAMING.fullmatch(name):
            raise Fault(f"{where}.headers", f"a recipe cannot set {name!r}; leave it out")
    if step.form is not None and step.json is not None:
        raise Fault(where, "a request has one body; keep `form` or `json`")
    has_secret = any(name in secrets for template in templates_of(step) for name in names_in(template))
    if step.browser and (has_secret or step.form is not None or step.json is not None):
        raise Fault(f"{where}.browser", "the browser only opens addresses; leave out the body and any key")


def _rules(step: Step) -> Iterator[tuple[str, Rule]]:
    for key in ("files", "links", "results", "calls"):
        for number, rule in enumerate(getattr(step, key), 1):
            yield f"{key}[{number}]", rule
    if step.next:
        yield "next", step.next


def _check_reading(recipe: Recipe, name: str, step: Step, known: set[str]) -> None:
    for sign in (*SIGNS, "empty"):
        _check_pick(f"steps.{name}.{sign}", getattr(step, sign), known)
    if not any(key != "next" for key, _ in _rules(step)) and all(each.step != name for each in recipe.tokens.values()):
        raise Fault(f"steps.{name}", "it takes nothing from its answer; add files, links, results or calls")
    for key, rule in _rules(step):
        where, names = f"steps.{name}.{key}", known | set(rule.values)
        _check_values(where, rule.values, names)
        for field in set(rule.__struct_fields__) - {"values", "step", "kind", "gone_size"}:
            _check_pick(f"{where}.{field}", getattr(rule, field), names)
        if isinstance(rule, CallRule):
            _check_target(recipe, where, rule.step or (name if key == "next" else ""), has_url=bool(rule.url))


def _check_values(where: str, values: dict[str, Pick], known: set[str]) -> None:
    for name, pick in values.items():
        if name in _RESERVED or not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII):
            raise Fault(f"{where}.values", f"`{name}` is built in or no plain word; choose another name")
        _check_pick(f"{where}.values.{name}", pick, known)


def _check_template(where: str, template: str, known: set[str]) -> None:
    for place in PLACE.finditer(template):
        if place["name"] not in known:
            choices = ", ".join(sorted(known - {""}))
            raise Fault(where, f"{place[0]} has no value here; declare it, or use one of {choices}")
        if (place["times"] or place["plus"]) and place["name"] not in COUNTERS:
            raise Fault(where, f"{place[0]}: only page and later_page can be counted with")


def _check_pick(where: str, pick: Pick, known: set[str]) -> None:
    for kind, argument in (stage for chain in chains_of(pick) for stage in stages_of(chain)):
        if kind in ("text", "url", "is", "$"):
            _check_template(where, f"{{{argument}}}" if kind == "$" else argument, known | {""})
        elif fault := _stage_fault(kind, argument):
            raise Fault(where, f"`{argument}`: {fault}")


def _stage_fault(kind: str, argument: str) -> str | None:
    if not argument:
        return "a stage is empty; write something on both sides of >>"
    if kind in _CHOICES and argument not in _CHOICES[kind]:
        return f"after {kind}: write one of {', '.join(_CHOICES[kind])}"
    if kind in ("css", "xpath", "xml"):
        bare = re.sub(r"\"[^\"]*\"|'[^']*'", "", argument)
        if kind != "css" and _OPEN_ENDED.search(bare):
            return "only XPath 1.0 functions are offered; add a regex: stage"
        opening, closing = "()" if kind == "css" else "[]"
        if max(accumulate((char == opening) - (char == closing) for char in bare), default=0) > 2:
            return "its conditions nest more than two deep; split it into stages"
        fault = selectors.fault(argument, kind != "css")
        return fault and (_slip(bare) or fault)
    try:
        if kind in ("regex", "json"):
            (pattern if kind == "regex" else json_path)(argument)
    except ValueError as error:
        return str(error)
    return None


def _slip(selector: str) -> str | None:
    """Any stage that is not understood counts as a selector, and then fails as one."""
    if ">>" in selector:
        return "put a space on each side of >>"
    if "::text" in selector or "::attr" in selector:
        return "an element counts as its text; for an attribute, add >> @NAME"
    close = difflib.get_close_matches(selector.partition(":")[0], STAGES, 1, 0.7) if ":" in selector else []
    return f"did you mean {close[0]}:?" if close else None


def _check_order(recipe: Recipe) -> None:
    """Only `next` may repeat a step, since the job counts pages and can end a listing."""
    leads = {name: {rule.step for rule in step.calls} for name, step in recipe.steps.items()}
    try:
        TopologicalSorter(leads).prepare()
    except CycleError as error:
        raise Fault(f"steps.{error.args[1][0]}.calls", "they lead back to this step; page with `next`") from None
