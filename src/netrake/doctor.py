"""What this installation can do, and whether the recipes still fit their sites."""

import asyncio
import os
import platform
import re
from collections import defaultdict
from collections.abc import AsyncGenerator, Iterator, Sequence
from importlib import metadata
from typing import Any, Literal, NamedTuple

from netrake.engine.asking import ask_engines
from netrake.engine.opening import start
from netrake.engine.run import Run
from netrake.engine.sending.memory import SiteMemory
from netrake.engine.stream import to_the_end
from netrake.errors import NeedsYou, UsageError
from netrake.fetch.browser.finding import find_browser, has_screen, why_no_browser
from netrake.reasons import Problem
from netrake.recipes.book import Book, load_book
from netrake.recipes.config import config_folder
from netrake.recipes.format import Recipe
from netrake.recipes.keys import KEYS_FILE, load_keys, variable_of
from netrake.recipes.needs import check_accepted
from netrake.recipes.searching import charges
from netrake.settings import checked
from netrake.text import counted
from netrake.version import VERSION

WORDS = "grey heron"
AT_ONCE = 8
_ONE_FILE = {"download": True, "list_only": True, "types": "all", "max_files": 1, "listing_pages": 1, "max_time": 90}

State = Literal["ok", "absent", "broken"]


class Finding(NamedTuple):
    subject: str
    state: State  # what is absent is optional, or could not be tried
    message: str

    def line(self) -> str:
        return f"{self.state:7} {self.subject:16} {self.message}"


def examine(given: dict[str, Any]) -> Iterator[Finding]:
    """With no request. No key's value is told."""
    values = checked(given)
    yield Finding("netrake", "ok", f"{VERSION}, on Python {platform.python_version()} and {platform.system()}")
    path = values.get("browser_path")
    lack = why_no_browser(path)
    yield Finding("browser", ("broken" if path else "absent") if lack else "ok", lack or find_browser(path) or "")
    if has_screen():
        yield Finding("screen", "ok", "a window can be shown for --sign-in")
    else:
        yield Finding("screen", "absent", "--sign-in cannot show a window; give --cookies FILE in its place")
    yield from _extras()
    try:
        book = load_book(values.get("recipe", ()))
        yield Finding(
            "recipes", "ok", f"{len(list(book))}; yours in {config_folder()}: {', '.join(book.added) or 'none'}"
        )
        yield from _keys(book)
    except UsageError as error:
        yield Finding("config", "broken", str(error))


def _extras() -> Iterator[Finding]:
    extras = defaultdict(list)
    for own in metadata.distributions(name="netrake"):
        for line in own.requires or ():
            if (found := re.match(r"([\w.-]+).*extra == .([\w-]+)", line)) and found[2] != "dev":
                extras[found[2]].append(found[1])
    for extra, packages in extras.items():
        try:
            versions = ", ".join(f"{name} {metadata.version(name)}" for name in dict.fromkeys(packages))
            yield Finding(f"extra {extra}", "ok", versions)
        except metadata.PackageNotFoundError:
            yield Finding(f"extra {extra}", "absent", f"run pip install 'netrake[{extra}]'")


def _keys(book: Book) -> Iterator[Finding]:
    keys, file = load_keys(), config_folder() / KEYS_FILE
    if os.name == "posix" and file.exists() and file.stat().st_mode & 0o077:
        yield Finding("keys", "broken", f"others can read or change your keys; run chmod 600 {file}")
    wanted = {name: key for recipe in book for name, key in recipe.keys.items()}
    for name, key in keys.items():
        where = f"in {variable_of(name)}" if os.environ.get(variable_of(name), "").strip() else "saved"
        if name not in wanted:
            yield Finding(f"key {name}", "absent", f"{where}, but no recipe at hand uses it")
        elif key.hosts or wanted[name].address:
            yield Finding(f"key {name}", "ok", f"{where}, for {', '.join(key.hosts) or 'your own server'}")
        else:
            yield Finding(f"key {name}", "broken", f"{where}, but for no host; set {variable_of(name)}_HOSTS")
    if missing := [name for name in wanted if name not in keys]:
        yield Finding("keys", "absent", f"{', '.join(missing)}; save one with `netrake recipe key NAME`")


async def try_live(targets: Sequence[str], given: dict[str, Any]) -> AsyncGenerator[Finding, None]:
    """Ask each recipe's real site for its example. `targets` are recipes' names or addresses; by default, all."""
    values = checked(given)
    book = load_book(values.get("recipe", ()))
    check_accepted(book, values.get("accept", ()))
    chosen = [_target(book, text) for text in targets] or [(recipe, None) for recipe in book]
    room, memory = asyncio.Semaphore(AT_ONCE), SiteMemory()

    async def one(recipe: Recipe, url: str | None) -> Finding:
        async with room:
            if recipe.may_charge and not targets and recipe.keys.keys() <= load_keys().keys():
                return Finding(recipe.name, "absent", f"not tried: {charges(recipe)}. Name it to try it")
            try:
                return await (
                    _try_engine(recipe, values, memory)
                    if recipe.kind == "engine"
                    else _try_site(recipe, url, values, memory)
                )
            except NeedsYou as error:
                return Finding(recipe.name, "absent", f"not tried: {error}")

    tasks = [asyncio.create_task(one(*each)) for each in chosen]
    try:
        for task in tasks:
            yield await task
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


def _target(book: Book, text: str) -> tuple[Recipe, str | None]:
    if "/" not in text:
        return book[text.lower()], None
    url = text if "://" in text else f"https://{text}"
    if call := book.match(url):
        return book[call.recipe], url
    raise UsageError(f"No recipe knows the address {text}. `netrake recipe list --json` gives examples of each.")


async def _try_engine(engine: Recipe, values: dict[str, Any], memory: SiteMemory) -> Finding:
    ranking = await ask_engines(WORDS, values | {"engine": engine.name, "results": 1}, memory)
    if ranking.hits:
        return Finding(engine.name, "ok", f"{counted(ranking.counts[engine.name], 'result')} for '{WORDS}'")
    return _failed(engine, ranking.troubles.get(engine.name, Problem("recipe_found_nothing", "it gave no result")))


async def _try_site(recipe: Recipe, url: str | None, values: dict[str, Any], memory: SiteMemory) -> Finding:
    """Files are listed, not fetched, and the first is enough."""
    sources = [url] if url else [address.example for address in recipe.addresses]
    with start(values | _ONE_FILE | {"sources": sources, "show_page": "never"}, temporary=True) as job:
        summary = await to_the_end(Run(job, True, memory))
        sql = "SELECT root FROM files JOIN addresses ON id = address"
        if row := job.store.run(sql).fetchone():
            return Finding(recipe.name, "ok", f"a file on {row[0]}")
        refusal = """SELECT json_extract(result, '$.problem.message') FROM steps
            WHERE json_extract(result, '$.problem.code') = ?"""
        if row := job.store.run(refusal, ("sign_in_required",)).fetchone():
            return _failed(recipe, Problem("sign_in_required", row[0]))
    if summary.needs:
        raise NeedsYou(summary.needs[0])
    for tally in summary.failed:
        if url or tally.reason != "gone":
            return _failed(recipe, Problem(tally.reason, tally.detail or ""))
    if summary.failed:
        return Finding(recipe.name, "absent", "its site has no such example; try `netrake doctor --live ADDRESS`")
    return Finding(recipe.name, "broken", summary.cause())


def _failed(recipe: Recipe, problem: Problem) -> Finding:
    if problem.code == "needs_you":
        raise NeedsYou(problem.message)
    return Finding(recipe.name, "broken", f"{problem.message.removeprefix(f'recipe {recipe.name}, ')} ({problem.code})")
