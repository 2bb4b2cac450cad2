"""The tool `extract_many`."""

from typing import Annotated, Any, Literal, NotRequired

import msgspec

from netrake.api import extract_many_async
from netrake.engine.stream import Watcher
from netrake.mcp.cap import Json, clipped, fit_pages, leading
from netrake.mcp.tool import Answer, Desk, Tool, Urls, about, failure
from netrake.page import Page
from netrake.reasons import Problem
from netrake.scope.address import LONGEST
from netrake.text import duration

# What a site chooses and the cap cannot leave out has a bound, or one odd page would push out all that follow it.
LONGEST_ADDRESS = LONGEST + 100
MOST_TYPE_BYTES = 4000


class PageAnswer(Answer):
    url: str
    landed: NotRequired[str]
    fetch: NotRequired[dict[str, Any]]
    canonical: NotRequired[str | None]
    summary: NotRequired[dict[str, Any]]
    sources: NotRequired[list[str]]
    types: NotRequired[list[str]]
    links: NotRequired[int]
    records: NotRequired[list[Any]]
    retries: NotRequired[int]
    records_left_out: NotRequired[int]
    summary_left_out: NotRequired[list[str]]


class ManyAnswer(Answer):
    pages: NotRequired[list[PageAnswer]]
    stopped: NotRequired[Literal["done", "time_budget"]]
    pages_left_out: NotRequired[int]


class ExtractMany(Tool):
    """Fetch up to 25 web pages and give what each declares about itself (JSON-LD, microdata, RDFa, Open Graph, meta
    tags): a summary of title, author, dates, price and the like, each value with its source. For a page's text, use
    read_page.

    `pages` keeps the order of `urls`. A page that could not be read has `ok` false and an `error`, and one that took
    further tries has `retries`. The answer's own `ok` is false only if no page was read.

    Sites are asked side by side, each one request at a time and a second apart (longer if its robots.txt says so), so
    many pages of one site are slow. robots.txt is obeyed. After a minute, the pages read so far come back with
    `stopped` "time_budget": call again for the rest.

    An answer has at most 75,000 bytes. To fit, it loses the largest pages' records (`records_left_out` counts them),
    then the largest summary values (`summary_left_out` names them), then its last pages (`pages_left_out`). For more
    pages than this takes, use start_job, or `netrake extract --from FILE` at a command line.
    """

    name = "extract_many"
    title = "Extract several pages"
    answers = ManyAnswer

    urls: Annotated[Urls, about("http or https addresses, of one site or several. A repeated one is read once.")]
    records: Annotated[bool, about("Add every item that a page declares, as `records`.")] = False
    induce: Annotated[
        bool, about('Add the repeated rows of a listing or table to `records`. Their fields have the source "induced".')
    ] = False
    respect_tdm: Annotated[
        bool, about("Give the error tdm_reserved, and no data, where text and data mining is reserved (TDMRep).")
    ] = False

    async def answer(self, desk: Desk, progress: Watcher) -> Json:
        # A drawn page is many requests at once, which this tool promises not to make, unless the operator chose so.
        keywords = {"browser": "no", **desk.keywords(progress)}
        pages = await extract_many_async(
            self.urls, records=self.records, induce=self.induce, respect_tdm=self.respect_tdm, **keywords
        )
        answer: Json = {"ok": any(page.ok for page in pages), "pages": [*map(_shaped, pages)], "stopped": pages.stopped}
        if not answer["ok"]:
            answer["error"] = failure(next((page.error for page in pages if page.error), out_of_time(desk)))
        return fit_pages(answer)


def out_of_time(desk: Desk) -> Problem:
    return Problem("timeout", f"no page was read within the {duration(desk.seconds)} that a call has", retryable=True)


def opening_of(page: Page) -> Json:
    """Which page it is, and how asking for it went."""
    start: Json = {"ok": page.ok, "url": clipped(page.url or "", LONGEST_ADDRESS)}
    if page.error:
        start["error"] = failure(page.error)
    else:
        start["landed"] = clipped(page.landed or "", LONGEST_ADDRESS)
    return start | ({"retries": page.retries} if page.retries else {})


def _shaped(page: Page) -> Json:
    if not page.ok:
        return opening_of(page)
    read = {
        "fetch": page.fetch,
        "canonical": page.canonical and clipped(page.canonical, LONGEST_ADDRESS),
        "summary": page.summary,
        "sources": page.sources,
        "types": leading(page.types, MOST_TYPE_BYTES),
        "links": page.links,
    }
    records = {} if page.records is None else {"records": page.records}
    return opening_of(page) | dict(msgspec.to_builtins(read | records))
