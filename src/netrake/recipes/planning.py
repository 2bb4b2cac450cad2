"""A call becomes a request. A secret goes into it only if the request goes to a host that the secret is for."""

import base64
import json
import re
import time
import uuid
from collections.abc import Mapping
from urllib.parse import quote, unquote_plus, urlencode

from netrake.errors import NeedsYou, UsageError
from netrake.recipes.calls import Call, Plan, Secret, token_name
from netrake.recipes.format import Recipe, Step
from netrake.recipes.keys import is_for, variable_of
from netrake.recipes.needs import missing_key
from netrake.recipes.templates import (
    fill,
    fill_json,
    fill_table,
    fill_url,
    names_in,
    strings_in,
    values_of,
    web_address,
)
from netrake.scope.address import origin_of

_NOT_IN_HEADERS = re.compile(r"[^ -~]+")


def shown_address(recipe: Recipe, call: Call, secrets: Mapping[str, Secret]) -> tuple[str, bool]:
    """Where a call goes, without any secret, and whether the user gave that host."""
    step, values = step_of(recipe, call), values_of(call)
    address, own = _address(recipe, step, call, values | {"uuid": "uuid"}, secrets)
    return _with_query(address, step, call, values), own


def _address(
    recipe: Recipe, step: Step, call: Call, values: dict[str, str], secrets: Mapping[str, Secret]
) -> tuple[str, bool]:
    bases = {f"key:{name}": _base(recipe, name, secrets) for name in _used(step, "key") if recipe.keys[name].address}
    address = web_address(call.url or fill_url(step.url, values | bases))
    if address is None:
        raise UsageError(f"{call.label}: its values make no web address of `url`")
    return address, origin_of(address) in (recipe.own, *(origin_of(base + "/") for base in bases.values()))


def plan(recipe: Recipe, call: Call, secrets: Mapping[str, Secret]) -> Plan:
    """`secrets` holds the user's keys and the job's tokens. UsageError if the call's values make no address."""
    step = step_of(recipe, call)
    values = values_of(call) | {"uuid": str(uuid.uuid4())}
    address, own = _address(recipe, step, call, values, secrets)

    sent = {}
    for name in _used(step, "token"):
        token = secrets.get(token_name(recipe.name, name))
        if not token or not token.value or (token.expires is not None and token.expires <= time.time()):
            return plan(recipe, Call(recipe.name, recipe.tokens[name].step, then=call), secrets)
        if is_for(token, address):
            sent[f"token:{name}"] = token.value
    for name in _used(step, "key"):
        if recipe.keys[name].address:
            continue
        if is_for(_key(recipe, name, secrets), address):
            sent[f"key:{name}"] = secrets[name].value
        elif not call.url:  # a redirect or a link that leads elsewhere goes on without the key
            hosts = ", ".join(secrets[name].hosts) or "no host"
            raise NeedsYou(
                f"recipe {recipe.name} would send your key {name} to {origin_of(address)}, but it is saved for "
                f"{hosts}. If you trust that host, save the key for it too, or name it in {variable_of(name)}_HOSTS"
            )

    body, headers = _body(step, call, values | sent)
    hidden = list(sent.values())
    for name, text in fill_table(step.headers, values | sent).items():
        headers[name.lower()] = _NOT_IN_HEADERS.sub(lambda found: quote(found[0], errors="replace"), text)
    if pair := fill(step.basic_auth, values | sent):
        hidden.append(base64.b64encode(pair.encode()).decode())
        headers["authorization"] = f"Basic {hidden[-1]}"
    return Plan(
        url=_with_query(address, step, call, values | sent),
        shown_url=_with_query(address, step, call, values),
        method="GET" if body is None else "POST",
        headers=headers,
        body=body,
        browser=step.browser,
        call=call,
        hidden=hidden,
        keep=call.then is None,
        own=own,
    )


def step_of(recipe: Recipe, call: Call) -> Step:
    if call.step not in recipe.steps:
        raise UsageError(f"recipe {recipe.name} no longer has the step {call.step}; put it back, or start a new job")
    return recipe.steps[call.step]


def templates_of(step: Step) -> list[str]:
    return list(strings_in([step.url, step.query, step.headers, step.basic_auth, step.form, step.json]))


def tokens_of(step: Step) -> list[str]:
    return _used(step, "token")


def _used(step: Step, kind: str) -> list[str]:
    names = (name.partition(":") for template in templates_of(step) for name in names_in(template))
    return list(dict.fromkeys(name for prefix, colon, name in names if colon and prefix == kind))


def _key(recipe: Recipe, name: str, secrets: Mapping[str, Secret]) -> Secret:
    if said := missing_key(recipe, name, secrets):
        raise NeedsYou(said)
    return secrets[name]


def _base(recipe: Recipe, name: str, secrets: Mapping[str, Secret]) -> str:
    """What was saved for certain hosts is a secret, even if it looks like an address."""
    saved = _key(recipe, name, secrets)
    base = None if saved.hosts else web_address(saved.value)
    if base is None:
        raise NeedsYou(f"recipe {recipe.name} needs {name} to be an http or https address without a password")
    return base.partition("?")[0].rstrip("/")


def _with_query(address: str, step: Step, call: Call, values: Mapping[str, str]) -> str:
    if call.url:
        # An address from an answer is complete but for its secrets, which were taken out of it.
        secret = {name: text for name, text in step.query.items() if any(":" in each for each in names_in(text))}
        path, mark, query = address.partition("?")
        kept = [pair for pair in query.split("&") if unquote_plus(pair.partition("=")[0]) not in secret]
        address, added = path + (mark + "&".join(kept) if kept else ""), fill_table(secret, values)
    else:
        added = fill_table(step.query, values)
    if step.form is None and step.json is None and not call.get:
        added = call.fields | added
    return address + ("&" if "?" in address else "?") + urlencode(added, errors="replace") if added else address


def _body(step: Step, call: Call, values: Mapping[str, str]) -> tuple[bytes | None, dict[str, str]]:
    if step.json is not None and not call.get:
        return json.dumps(call.fields | fill_json(step.json, values)).encode(), {"content-type": "application/json"}
    if step.form is not None and not call.get:
        form = urlencode(call.fields | fill_table(step.form, values), errors="replace")
        return form.encode(), {"content-type": "application/x-www-form-urlencoded"}
    return None, {}
