"""Running a recipe over what a job has kept, to see what each step finds. Nothing is asked for or changed."""

import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

import msgspec

from netrake.engine.opening.shelf import book_of
from netrake.errors import NetrakeError, NothingRead, UsageError
from netrake.fetch import heads
from netrake.fetch.exchange import Head
from netrake.job.addresses import by_key, landing
from netrake.job.database import reading
from netrake.job.folder import Folder
from netrake.job.packing import unpack_kept
from netrake.job.steps import RECIPE_IN_KEY, kept_steps
from netrake.reasons import Problem
from netrake.recipes.book import Book
from netrake.recipes.calls import Call, StepResult
from netrake.recipes.format import Recipe
from netrake.recipes.loading import parse_recipe
from netrake.recipes.picks import Answer
from netrake.recipes.planning import shown_address
from netrake.recipes.steps import read_step
from netrake.scope.address import normal_form
from netrake.settings import Settings
from netrake.text import counted

SHOWN_FINDS, SHOWN_ANSWERS = 3, 5

_Read = tuple[Call, str, StepResult, Head | None, bytes]


@dataclass(frozen=True)
class Trial:
    """One step on one kept answer."""

    number: int  # from 1
    call: Call
    url: str
    result: StepResult  # with a `problem` if the step found nothing
    head: Head | None  # None if the job has no answer to this request
    body: bytes

    @property
    def text(self) -> str:
        """The answer as the picks see it."""
        return Answer(self.url, self.body, {}, heads.charset(self.head) if self.head else None).text

    def to_dict(self) -> dict[str, Any]:
        facts = {"number": self.number, "recipe": self.call.recipe, "step": self.call.step, "url": self.url}
        return {**facts, "status": self.head and self.head.status, **msgspec.to_builtins(self.result)}

    def lines(self) -> Iterator[str]:
        result = self.result
        yield f"{self.number}. {self.call.label}, {self.url}"
        yield f"   {result.described().removeprefix(f'{self.call.label}: ')}"
        yield from (f"     {line.rstrip()}" for line in islice(self.finds(), SHOWN_FINDS))

    def finds(self) -> Iterator[str]:
        result = self.result
        return chain(
            (f"{file.url}  {file.name or ''}" for file in result.files),
            (f"{each.url}  {each.title}" for each in result.results),
            result.links,
            (f"step {each.call.step}, page {each.call.page}  {each.call.url}" for each in result.calls),
        )


def try_recipe(folder: Folder, recipe: Recipe | str | None = None) -> Iterator[Trial]:
    """`recipe` may be a recipe's text. Without one, the job's own recipes are run as their files now are."""
    folder.require()
    settings = Settings(**folder.read_settings())
    recipe = parse_recipe(recipe) if isinstance(recipe, str) else recipe
    book = Book([recipe]) if recipe else book_of(settings)
    number, others = 0, set[str]()
    with reading(folder.database) as db:
        for number, read in enumerate(chain(_steps(db, book, others), _pages(db, book, settings)), 1):
            yield Trial(number, *read)
    if not number:
        which = f"the recipe {recipe.name}" if recipe else "a recipe"
        has = f"It has answers to {', '.join(sorted(others))}." if others else "Crawl one of its pages first."
        raise NothingRead(f"{folder.name} has kept no answer to {which}, and no page that its addresses match. {has}")


def try_on_some(folder: Folder, recipe: Recipe, most: int) -> list[Trial]:
    """For an editor: the first answers that failed in the job, and as many others. Each is numbered as its address."""
    sql = f"""SELECT id FROM steps CROSS JOIN addresses ON id = address
        WHERE {RECIPE_IN_KEY} = ? AND (reason IS NULL) = ? AND head NOT NULL ORDER BY address LIMIT ?"""
    with reading(folder.database) as db:
        numbers = sorted(number for good in (0, 1) for (number,) in db.execute(sql, (recipe.name, good, most)))
        kept = (next(kept_steps(db, number)) for number in numbers)
        trials = [
            Trial(number, call, url, _read(recipe, call, url, head, body), head, body)
            for number, call, url, head, body in kept
        ]
    if not trials:
        raise NothingRead(f"{folder.name} has kept no answer to the recipe {recipe.name}. Keep its name as it was.")
    return trials


class Report:
    """Many trials in few lines: the first answers of each step, good and bad, and then the counts."""

    def __init__(self) -> None:
        self._counts = Counter[tuple[str, bool]]()
        self.first_failed: int | None = None

    def add(self, trial: Trial) -> int:
        """Gives how many of its step have now gone the same way."""
        group = trial.call.label, bool(trial.result.problem)
        self._counts[group] += 1
        if trial.result.problem and trial.head and not self.first_failed:
            self.first_failed = trial.number
        return self._counts[group]

    def lines(self, trials: Iterable[Trial]) -> Iterator[str]:
        for trial in trials:
            if self.add(trial) <= SHOWN_ANSWERS:
                yield from trial.lines()
        for label in dict.fromkeys(label for label, _ in self._counts):
            good, bad = self._counts[label, False], self._counts[label, True]
            yield f"{label}: {good:,} of {counted(good + bad, 'answer')} could be read"

    @property
    def failed(self) -> bool:
        return any(bad for _, bad in self._counts)


def _read(recipe: Recipe, call: Call, url: str, head: Head | None, body: bytes) -> StepResult:
    if head is None:
        said = f"the job has not kept this address; run `netrake download --recipe` to have {recipe.name} ask for it"
        return StepResult(problem=Problem("recipe_error", said))
    try:
        return msgspec.structs.replace(read_step(recipe, call, url, head, body), secrets={})
    except UsageError as error:
        return StepResult(problem=Problem("recipe_error", str(error)))


def _steps(db: sqlite3.Connection, book: Book, others: set[str]) -> Iterator[_Read]:
    """`others` collects the names of the recipes that the book lacks."""
    for _, call, url, head, body in kept_steps(db):
        if call.recipe in book:
            yield call, url, _read(book[call.recipe], call, url, head, body), head, body
        else:
            others.add(call.recipe)


def _pages(db: sqlite3.Connection, book: Book, settings: Settings) -> Iterator[_Read]:
    """The kept pages that a recipe's addresses match, and those that its steps lead on to."""
    seen: set[tuple[str, str]] = set()
    for (page,) in db.execute("SELECT url FROM bodies CROSS JOIN addresses ON id = address ORDER BY seq"):
        waiting = [first] if (first := book.match(page)) else []
        while waiting:
            call, url = waiting.pop(), page
            with suppress(NetrakeError):
                url = shown_address(book[call.recipe], call, {})[0]
            if (name := (call.label, url)) in seen:
                continue
            seen.add(name)
            head, body = _kept_page(db, url, settings)
            if head or call is first:
                result = _read(book[call.recipe], call, url, head, body)
                yield call, url, result, head, body
                waiting += [each.call for each in reversed(result.calls)]


def _kept_page(db: sqlite3.Connection, url: str, settings: Settings) -> tuple[Head | None, bytes]:
    address = by_key(db, normal_form(url, settings.ignore_case))
    row = (
        address and db.execute("SELECT head, body FROM bodies WHERE address = ?", (landing(db, address).id,)).fetchone()
    )
    return unpack_kept(row[0], row[1], settings.max_page_size) if row else (None, b"")
