"""Which questions matter for the sources that a user has given so far. Nothing is fetched."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec import Struct

from netrake.assist.forms import command_line, filled, problems
from netrake.assist.wording import in_form_words
from netrake.errors import NetrakeError, UsageError
from netrake.fetch.browser.finding import why_no_browser, why_no_window
from netrake.recipes.book import Book, load_book
from netrake.recipes.describing import covers, needs
from netrake.recipes.format import Recipe
from netrake.recipes.keys import load_keys, save_key, usual_key
from netrake.recipes.needs import is_accepted
from netrake.recipes.searching import choose_engines
from netrake.scope.address import is_ip, name_of, parse_typed, site_of, split
from netrake.scope.reach import Reach
from netrake.settings import Settings, checked
from netrake.sources import ranges
from netrake.sources.given import may_be_list, settled
from netrake.sources.lists import AddressList

MOST_LOOKED_AT = 200  # sources; it is asked as the user types


class Area(Struct):
    """One answer to "Where may this go?", and the settings that it stands for."""

    label: str
    pattern: str = ""
    scope: str | None = None
    also: str | None = None


class KeyNeeded(Struct):
    name: str
    get: str
    hosts: list[str]
    is_address: bool
    is_saved: bool


class Wishes(Struct):
    """What one recipe or engine wants of the user."""

    name: str
    title: str
    covers: str
    note: str
    conditions: str
    closed_by_robots: bool
    accepted: bool
    by_hand: str
    keys: list[KeyNeeded]


class Engine(Struct):
    name: str
    title: str
    hint: str  # why it is not usual
    usual: bool  # asked when none is named


class Advice(Struct):
    problems: dict[str, str]
    command: str
    areas: list[Area] = []
    unanswered: str = ""  # a question that must be answered first
    asks_mode: bool = False  # only the user knows whether the page is a gallery or a thread
    on_the_web: bool = False
    known_to: list[str] = []  # the titles of the recipes that know the sources
    wishes: list[Wishes] = []
    engines: list[Engine] = []
    list_columns: list[str] = []
    no_window: str | None = None  # why no window can open to sign in


def advise(values: Mapping[str, Any]) -> Advice:
    given = filled(values)
    advice = Advice(problems(values), command_line(given), no_window=why_no_window(given.get("browser_path")))
    sources = list(_usable(given.get("sources", ())))
    urls = [source for source in sources if not source.startswith("file:")]
    advice.on_the_web = bool(urls)
    if "lists" in given or "search" in given:
        advice.areas = _LISTED if given.keys().isdisjoint(("mode", "depth", "folder_depth")) else _SEVERAL
    elif urls:
        advice.areas = areas_of(urls[0]) if len(sources) == 1 else _SEVERAL
    for name in checked({"lists": given.get("lists", ())})["lists"]:
        try:
            advice.list_columns += AddressList(Path(name), Path(name).name, given.get("column")).columns
        except UsageError as error:
            advice.problems["lists"] = in_form_words(str(error))
    with suppress(NetrakeError):  # `problems` tells of a broken recipe
        _add_recipes(advice, given, urls, load_book(checked({"recipe": given.get("recipe", ())})["recipe"]))
    has_pages = bool(urls) or any(source[-1] != "/" for source in sources)
    is_known = bool(advice.known_to) and "mode" not in given
    advice.asks_mode = (has_pages or "lists" in given or "search" in given) and not is_known
    if "search" in given and values.get("engine") == []:  # to the engine, naming none means the usual ones
        advice.unanswered = "Tick at least one engine."
    elif given.get("sign_in") and advice.no_window and "cookies" not in given:
        advice.unanswered = "Upload the cookies of your sign-in."
    elif given.get("download") and values.get("types") == [] and "name" not in given:
        advice.unanswered = "Tick at least one kind of file."
    elif given.get("download") and advice.asks_mode and has_pages and "mode" not in given:
        advice.unanswered = "Choose where the files come from."
    return advice


def require_answers(values: Mapping[str, Any]) -> None:
    """Raises UsageError, as a default would not be what the user meant."""
    if unanswered := advise(values).unanswered:
        raise UsageError(unanswered)


def guess(text: str) -> dict[str, Any]:
    """The values for what was pasted into one box: an address, a path, a list's path, or else words to search for."""
    text = text.strip()
    for sources in ([text], text.split()):
        with suppress(UsageError):
            found = [settled(each) for each in sources]
            if len(found) == 1 and found[0].startswith("file:") and may_be_list(text):
                return {"lists": [text]}
            if " " not in text or found[0].startswith("file:") or len(found) > 1:
                return {"sources": sources} if found else {}
    return {"sources": [text]} if re.match(r"\w+://|[/~.\\]", text) else {"search": [text]}


def _usable(typed: list[str]) -> Iterator[str]:
    for text in typed[:MOST_LOOKED_AT]:
        with suppress(ValueError):
            source = settled(text)
            yield source if source.startswith("file:") else parse_typed(next(ranges.expand(source)))[0]


_WIDER = [Area("Each whole site", scope="host"), Area("Each site with its subdomains", scope="domain")]
_SEVERAL = [Area("Only these pages", scope="page"), Area("Each address and what sits under it"), *_WIDER]
_LISTED = [Area("Only these pages"), Area("Each address and what sits under it", scope="folder"), *_WIDER]


def areas_of(url: str) -> list[Area]:
    """From the narrowest to the widest. The one with no settings is what a job does by default."""
    _, host, rest = split(url)
    host, reach = host.removeprefix("www."), Reach(Settings())
    path = reach.landed(reach.root_way(url, url, False, 0), url).zone.area.path
    areas = [Area("Only this page", host + rest, "page")]
    if path:
        areas.append(Area("What sits under it", f"{host}{path}/*"))
    while path := path.rpartition("/")[0]:
        areas.append(Area("The folder above", f"{host}{path}/*", also=f"{host}{path}/*"))
    areas.append(Area("The whole site", f"{host}/*", "host" if len(areas) > 1 else None))
    if not is_ip(name_of(host)):
        areas.append(Area("The site with its subdomains", f"*.{site_of(host)}/*", "domain"))
    return areas


def _add_recipes(advice: Advice, given: Mapping[str, Any], urls: list[str], book: Book) -> None:
    keys, accepted = load_keys(), given.get("accept", ())
    calls = filter(None, (book.match(url, ["site", "host"]) for url in urls if given.get("recipes", True)))
    known = {call.recipe: book[call.recipe] for call in calls}
    advice.known_to = [recipe.title or name for name, recipe in known.items()]
    asked = list(known.values()) if given.get("download") and not given.get("mode") else []
    if "search" in given:
        usual = choose_engines(book, (), keys, (), given.get("lang"), not why_no_browser(None)).engines
        advice.engines = [
            Engine(each.name, each.title or each.name, _hint(each), each in usual) for each in book.engines
        ]
        asked += [book[name] for name in given.get("engine", ()) if name in book]
    for recipe in asked:
        wishes = _wishes(recipe, is_accepted(recipe, accepted), set(keys))
        if recipe.kind != "engine" or recipe.needs.consent or wishes.keys:
            advice.wishes.append(wishes)
    for wishes in advice.wishes:
        if (wishes.conditions or wishes.closed_by_robots) and not wishes.accepted:
            advice.problems.pop("engine", None)  # the same, in the words of the command line
            advice.unanswered = f"Read what {wishes.title} asks, and tick that you have."


def _hint(engine: Recipe) -> str:
    if (needed := needs(engine)) != "nothing":
        return "Needs " + needed.replace("`", "") + ", and may charge for it" * engine.may_charge
    return f"For one language: {engine.language}" if engine.language else "Searches a part of the web"


def _wishes(recipe: Recipe, accepted: bool, saved: set[str]) -> Wishes:
    keys = []
    for name, key in recipe.keys.items():
        key = shipped if (shipped := usual_key(name)).get else key  # no recipe can redirect a key that netrake knows
        keys.append(KeyNeeded(name, key.get, key.hosts, key.address, name in saved))
    said = recipe.needs
    title = recipe.title or recipe.name
    return Wishes(
        recipe.name, title, covers(recipe), recipe.note, said.conditions, said.robots, accepted, said.user, keys
    )


def enter_key(name: str, value: str, hosts: list[str]) -> None:
    """`hosts` are those that the user was shown."""
    save_key(name, value, () if usual_key(name).get else hosts)
