"""The user's own search engines, of which only the address is known."""

import re

from netrake.errors import UsageError
from netrake.recipes.book import shipped_book
from netrake.recipes.config import config_folder, drop_entry, read_table, write_table
from netrake.recipes.format import NAME, CallRule, Recipe, ResultRule, Step
from netrake.scope.address import credentials_in, name_of, origin_of, parse_typed, split

KEYWORD = "{SEARCH_KEYWORD}"
_FILE = "engines.toml"
_WRITTEN = re.compile(r"(?:\{|%7B)SEARCH_KEYWORD(?:\}|%7D)", re.IGNORECASE)  # a browser's bar escapes the braces
_STAND_IN = "netrakesearchkeyword"  # passes through the address parser unchanged


def engine_at(address: str, name: str | None = None) -> Recipe:
    """Without a name, it is named after its host."""
    marked = _WRITTEN.sub(_STAND_IN, address)
    try:
        url = parse_typed(marked)[0]
    except ValueError:
        url = ""
    _, host, rest = split(url)
    if _STAND_IN not in rest or _STAND_IN in host:
        raise UsageError(
            f"an engine's address is a web address with {KEYWORD} after the host and before any #, "
            f"as in https://search.example/?q={KEYWORD}"
        )
    if credentials_in(marked):
        raise UsageError("an engine's address is stored and shown, so it cannot hold a password; use --header")
    name = name or re.sub(r"[^a-z0-9.]+", "-", name_of(host).removeprefix("www.")).strip("-.")
    if not NAME.fullmatch(name):
        raise UsageError(f"{name!r} cannot name an engine; use small letters, digits, dots and dashes")
    step = Step(
        url=url.replace("{", "%7B").replace("}", "%7D").replace(_STAND_IN, "{words}"),
        results=[ResultRule(each="guess:results", url="json:url", title="json:title", snippet="json:snippet")],
        next=CallRule(url="guess:next"),
        empty="$later_page",
    )
    return Recipe(format=1, name=name, kind="engine", general=True, own=origin_of(url), steps={"search": step})


def save_engine(address: str, name: str | None = None) -> Recipe:
    """It replaces any engine of its name."""
    engine, shipped = engine_at(address, name), shipped_book()
    if engine.name in shipped and shipped[engine.name].kind != "engine":
        raise UsageError(f"{engine.name} is the name of a site's recipe; give the engine another")
    write_table(_FILE, read_table(_FILE, str) | {engine.name: address.strip()})
    return engine


def forget_engine(name: str) -> bool:
    """Whether it was there."""
    return drop_entry(_FILE, name)


def saved_engines() -> list[Recipe]:
    saved = read_table(_FILE, str)
    try:
        return [engine_at(address, name) for name, address in saved.items()]
    except UsageError as error:
        raise UsageError(f"{config_folder() / _FILE}: {error}") from None
