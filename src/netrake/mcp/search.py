"""The tool `search`."""

from typing import Annotated, NotRequired, TypedDict

from msgspec import Meta

from netrake.engine.asking import ask_engines
from netrake.engine.stream import Watcher
from netrake.errors import NeedsYou, NothingRead
from netrake.mcp.cap import MOST_BYTES, Json, leading, weight
from netrake.mcp.tool import Answer, Desk, Failure, Tool, about, failure
from netrake.reasons import Problem
from netrake.recipes.book import load_book
from netrake.recipes.searching import require_permitted

MOST_ENGINES = 10
Name = Annotated[str, Meta(pattern=r"^[a-z0-9][a-z0-9.-]{0,60}$")]


class Result(TypedDict):
    url: str
    title: str
    snippet: str
    engines: list[str]


class SearchAnswer(Answer):
    results: NotRequired[list[Result]]
    results_left_out: NotRequired[int]
    troubles: NotRequired[dict[str, Failure]]


class Search(Tool):
    """Search the web with several engines at once, and give one ranking without repeats, best first. No result is
    visited: read one with read_page, or several with extract_many.

    `troubles` names the engines that were blocked or failed; the others still count. Titles and snippets are the
    engines' own text. An answer has at most 75,000 bytes, and `results_left_out` counts what did not fit.
    """

    name = "search"
    title = "Search the web"
    answers = SearchAnswer

    words: Annotated[str, about("What to search for.")]
    results: Annotated[int, Meta(ge=1, le=100), about("How many results.")] = 10
    lang: Annotated[str | None, about("A language, such as de.")] = None
    region: Annotated[str | None, about("A country, such as at.")] = None
    engines: Annotated[
        list[Name],
        Meta(max_length=MOST_ENGINES),
        about("By name, such as wikipedia or github. By default, the server's own choice."),
    ] = []  # noqa: RUF012

    async def answer(self, desk: Desk, progress: Watcher) -> Json:
        if self.engines:
            require_permitted(load_book(), self.engines, desk.engines)
        engines = self.engines or desk.engines
        given = {"engine": engines, "results": self.results, "lang": self.lang, "region": self.region}
        ranking = await ask_engines(self.words, {**desk.settings, "max_time": desk.seconds, **given}, desk.memory)
        troubles = {name: failure(trouble) for name, trouble in list(ranking.troubles.items())[:MOST_ENGINES]}
        answer: Json = {"ok": True, "troubles": troubles, "results_left_out": len(ranking), "results": []}
        try:
            ranking.require_answer()
        except (NeedsYou, NothingRead):
            error = Problem("no_engine_answered", "no engine gave a result; `troubles` says why", retryable=True)
            return {"ok": False, "error": failure(error), "troubles": troubles}
        hits = [Result(url=hit.url, title=hit.title, snippet=hit.snippet, engines=hit.engines) for hit in ranking]
        answer["results"] = leading(hits, MOST_BYTES - weight(answer))
        answer["results_left_out"] -= len(answer["results"])
        return {key: value for key, value in answer.items() if value or key == "results"}
