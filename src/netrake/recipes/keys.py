"""The user's own keys, each with the hosts that it may be sent to."""

import difflib
import os
from collections.abc import Collection, Iterable

from netrake.errors import UsageError
from netrake.recipes.book import load_book, shipped_book
from netrake.recipes.calls import Secret
from netrake.recipes.config import drop_entry, read_table, write_table
from netrake.recipes.format import KEY_NAME, Key
from netrake.recipes.templates import web_address
from netrake.scope.address import origin_of

KEYS_FILE = "keys.toml"
_PREFIX = "NETRAKE_KEY_"


def load_keys() -> dict[str, Secret]:
    """Variables win over the saved keys."""
    keys = read_table(KEYS_FILE, Secret)
    for variable, value in os.environ.items():
        if variable.startswith(_PREFIX) and not variable.endswith("_HOSTS") and value.strip():
            name = variable.removeprefix(_PREFIX).lower().replace("_", "-")
            stated = os.environ.get(f"{variable}_HOSTS", "").replace(",", " ").split()
            keys[name] = Secret(value.strip(), stated or (keys[name] if name in keys else _usual(name)).hosts)
    return keys


def save_key(name: str, value: str, hosts: Iterable[str] = ()) -> Secret:
    """Without hosts, a key is for those of the shipped recipe that uses it."""
    usual = _usual(name)
    key = Secret(value.strip(), list(hosts) or usual.hosts)
    if not KEY_NAME.fullmatch(name):
        raise UsageError("a key needs a name of small letters, digits and dashes")
    if not key.value:
        raise UsageError("a key needs a value; type or paste it at the prompt, or pipe it in")
    if usual.address and (key.hosts or not web_address(key.value)):
        raise UsageError(f"{name} is an address, such as http://localhost:8080, with no password and no hosts")
    if not key.hosts and not web_address(key.value):
        raise UsageError(f"name the hosts that the key {name} may be sent to, such as api.example.com")
    for host in key.hosts:
        if origin_for(host) is None:
            raise UsageError(f"{host!r} is no host; write api.example.com, or http://HOST:PORT for plain http")
    write_table(KEYS_FILE, read_table(KEYS_FILE, Secret) | {name: key})
    return key


def what_to_enter(name: str, hosts: Collection[str]) -> str:
    """Raises UsageError before the user has typed a key that could not be saved."""
    if usual := _usual(name).get:
        return usual
    keys = {each: key for recipe in load_book() for each, key in recipe.keys.items()}
    if hosts or (name in keys and keys[name].address):
        return f"your {name}"
    if name in keys:
        flags = " ".join(f"--host {host}" for host in keys[name].hosts)
        raise UsageError(f"say where the key {name} may be sent. If you trust the hosts that its recipe names: {flags}")
    close = difflib.get_close_matches(name, keys, 1)
    fix = f"did you mean {close[0]}?" if close else "for a recipe of your own, name where it may be sent with --host"
    raise UsageError(f"no recipe at hand uses a key named {name!r}; {fix}")


def forget_key(name: str) -> bool:
    """Whether it was there."""
    return drop_entry(KEYS_FILE, name)


def variable_of(name: str) -> str:
    return _PREFIX + name.upper().replace("-", "_")


def _usual(name: str) -> Key:
    """Only a shipped recipe is trusted to say where a key belongs."""
    return next((recipe.keys[name] for recipe in shipped_book() if name in recipe.keys), Key(get=""))


def origin_for(host: str) -> str | None:
    url = web_address(host if "://" in host else f"https://{host}")
    return origin_of(url) if url and url == origin_of(url) + "/" and "*" not in url else None


def is_for(secret: Secret, url: str) -> bool:
    """Scheme, name and port must all agree."""
    return origin_of(url) in map(origin_for, secret.hosts)
