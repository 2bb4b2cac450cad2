"""The tools that start a job, ask how it is going, stop it, and read its tables."""

import asyncio
from contextlib import closing, suppress
from itertools import islice
from typing import Annotated, Any, Literal, NotRequired, TypedDict

import msgspec
from msgspec import UNSET, Meta, UnsetType

from netrake.engine.stream import Watcher
from netrake.errors import JobError, NetrakeError
from netrake.job.summary import Summary
from netrake.job.tables import TABLES
from netrake.jobs import Job
from netrake.mcp.background import NAME
from netrake.mcp.cap import MOST_BYTES, Json, clipped, drop_heaviest, leading, weight
from netrake.mcp.fields import Rows, Selectors, fields_from
from netrake.mcp.flags import without_other_flags
from netrake.mcp.tool import Answer, Desk, Tool, Urls, about, failure
from netrake.reasons import REASONS, Problem
from netrake.settings import Count, Positive

MOST_LISTED = 100
USUAL_LIMIT = 1000  # nobody watches a job that a model began, so each has an end

JobName = Annotated[str, Meta(pattern=f"^{NAME}$")]
Patterns = Annotated[list[Annotated[str, Meta(max_length=2000)]], Meta(max_length=100)]


class Group(TypedDict):
    code: str
    meaning: str
    addresses: int
    example: str


class StatusAnswer(Answer):
    job: NotRequired[str]
    folder: NotRequired[str]
    state: NotRequired[Literal["running", "done", "stopped", "needs-you"]]
    pages: NotRequired[int]
    files: NotRequired[int]
    skipped: NotRequired[int]
    failed: NotRequired[int]
    queued: NotRequired[int]
    stopped_by: NotRequired[str]
    needs: NotRequired[list[str]]
    not_taken: NotRequired[list[Group]]
    jobs: NotRequired[list[dict[str, Any]]]
    jobs_left_out: NotRequired[int]


class RowsAnswer(Answer):
    state: NotRequired[str]
    rows: NotRequired[list[dict[str, Any]]]
    row_left_out: NotRequired[list[str]]
    cursor: NotRequired[str]
    more: NotRequired[bool]


class StartJob(Tool):
    """Start a crawl (a row for each page) or a download (files into a folder) that runs in the background, and answer
    at once with its name. Follow it with job_status, and read it with job_rows.

    It follows links under each address, obeys robots.txt, and takes about a second for each page of a site. To go on
    with a stopped job, call again with its `job`, `urls` and `kind`, and with a higher limit if it met one. The same
    call on a finished job asks for its pages again, and the table `changes` says what differs.
    """

    name = "start_job"
    title = "Start a crawl or a download"
    answers = StatusAnswer
    read_only = False

    urls: Annotated[Urls, about("http or https addresses to start from.")]
    kind: Literal["crawl", "download"] = "crawl"
    job: Annotated[JobName, about("Its name. By default a new one, after the site.")] | UnsetType = UNSET
    scope: (
        Annotated[Literal["page", "folder", "host", "domain"], about("By default folder: what is under each address.")]
        | UnsetType
    ) = UNSET
    depth: Annotated[Count, about("Links to follow. By default unlimited, and 3 for a download.")] | UnsetType = UNSET
    only: Annotated[Patterns, about("Follow only such addresses, as */blog/*.")] | UnsetType = UNSET
    exclude: Annotated[Patterns, about("Never ask for such addresses.")] | UnsetType = UNSET
    sitemap: Annotated[bool, about("Also take the pages in the site's sitemaps.")] | UnsetType = UNSET
    max_pages: Annotated[Positive, about("Stop when the job has this many pages.")] = USUAL_LIMIT
    records: Annotated[bool, about("Keep every item that pages declare, in the table records.")] | UnsetType = UNSET
    induce: Annotated[bool, about("Keep the repeated rows of listings, in the table records.")] | UnsetType = UNSET
    markdown: Annotated[bool, about("Keep the main text of each page or document.")] | UnsetType = UNSET
    respect_tdm: Annotated[bool, about("Keep nothing where text and data mining is reserved.")] | UnsetType = UNSET
    fields: Selectors = {}  # noqa: RUF012  (msgspec copies it)
    rows: Rows = ""
    mode: (
        Annotated[Literal["page", "gallery", "forum", "site"], about("For a download: what the address is.")]
        | UnsetType
    ) = UNSET
    types: (
        Annotated[Patterns, about("For a download: pictures (the default), video, audio, documents, archives or all.")]
        | UnsetType
    ) = UNSET
    file_names: Annotated[Patterns, about("For a download: only such files, as *.pdf.")] | UnsetType = UNSET
    max_files: Annotated[Positive, about("For a download: stop when it has this many files.")] = USUAL_LIMIT

    async def answer(self, desk: Desk, progress: Watcher) -> Json:
        given = {name: value for name, value in msgspec.structs.asdict(self).items() if value is not UNSET}
        urls, name, download = given.pop("urls"), given.pop("job", ""), given.pop("kind") == "download"
        given |= {"fields": fields_from(given["fields"], given.pop("rows")), "name": given.pop("file_names", None)}
        given |= {"download": download, "max_files": self.max_files if download else None}
        return await _status(desk, await desk.jobs.start(name, urls, given))


class JobStatus(Tool):
    """Give a job's state (running, done, stopped or needs-you) and its counts. Once it has ended, `stopped_by` names
    any limit that it met, and `not_taken` groups the addresses that failed or were skipped. `needs` is what only the
    user can give, with `netrake resume FOLDER` at a command line. With no `job`, list the jobs.
    """

    name = "job_status"
    title = "Ask how a job is going"
    answers = StatusAnswer
    on_the_web = False

    job: JobName | UnsetType = UNSET
    wait: Annotated[float, Meta(ge=0, le=60), about("Seconds to wait for the job to end, in place of polling.")] = 0

    async def answer(self, desk: Desk, progress: Watcher) -> Json:
        if self.job is UNSET:
            return await asyncio.to_thread(_listing, desk)
        await desk.jobs.wait(self.job, min(self.wait, desk.seconds))
        return await _status(desk, self.job)


class StopJob(Tool):
    """Stop a running job. What it has is kept, and start_job goes on from there."""

    name = "stop_job"
    title = "Stop a job"
    answers = StatusAnswer
    read_only = False
    on_the_web = False

    job: JobName

    async def answer(self, desk: Desk, progress: Watcher) -> Json:
        await desk.jobs.stop(self.job)
        answer = await _status(desk, self.job)
        if answer["state"] == "running":
            raise JobError(f"Another program is running the job {self.job}. Stop it there.")
        return answer


class JobRows(Tool):
    """Give rows of one of a job's tables, also while it runs. Empty cells are left out. Pass the answer's `cursor` to
    get the next rows: `more` says that some are waiting, and a running job may add others.

    An answer ends early at 75,000 bytes, so choose `columns` to get more rows in each. A row that is too large by
    itself comes alone, without the cells named in `row_left_out`.
    """

    name = "job_rows"
    title = "Read a job's rows"
    answers = RowsAnswer
    on_the_web = False

    job: JobName
    table: (
        Annotated[
            str,
            Meta(extra_json_schema={"enum": [*TABLES]}),
            about("By default pages; records with `induce` or `rows`; files for a download."),
        ]
        | UnsetType
    ) = UNSET
    columns: Annotated[Patterns, about("Only these columns. By default all.")] | UnsetType = UNSET
    cursor: Annotated[str, about("From the last answer. By default the first row.")] = ""
    limit: Annotated[int, Meta(ge=1, le=1000), about("The most rows to give.")] = 100

    async def answer(self, desk: Desk, progress: Watcher) -> Json:
        return await asyncio.to_thread(self._rows, desk.jobs.job(self.job))

    def _rows(self, job: Job) -> Json:
        # The state is read first, so "done" with no more rows is truly the end.
        answer: Json = {"ok": True, "state": job.status().state, "rows": [], "cursor": self.cursor, "more": False}
        room = MOST_BYTES - weight(answer) - 100  # for the cursor and the key of a list of cells
        with closing(job.rows_after(self.cursor, self.table or None, self.columns or None)) as rows:
            for cursor, row in islice(rows, self.limit + 1):
                if self.table == "failed" and "message" in row:
                    row["message"] = without_other_flags(row["message"])
                room -= weight(row) + len(", ")
                if len(answer["rows"]) == self.limit or (room < 0 and answer["rows"]):
                    return answer | {"more": True}
                if room < 0:
                    row, answer["row_left_out"] = _cut_down(row, -room)
                answer["rows"].append(row)
                answer["cursor"] = cursor
        return answer


def _cut_down(row: Json, over: int) -> tuple[Json, list[str]]:
    """The row less its heaviest cells, and their names."""
    holder: Json = {"row": row}
    if drop_heaviest([holder], "row", over) > 0:  # a site chooses the names of meta tags and declared fields too
        return row, leading(holder["row_left_out"], MOST_BYTES // 2)
    return row, holder["row_left_out"]


async def _status(desk: Desk, name: str) -> Json:
    job = desk.jobs.job(name)
    status = await asyncio.to_thread(job.status)
    answer: Json = {"ok": True, "job": name, "folder": str(job.path), **vars(status)}
    ended = desk.jobs.ended.get(name) if status.state != "running" else None
    if isinstance(ended, Summary):
        if ended.needs:
            answer["needs"] = [clipped(need, 1000) for need in ended.needs[:10]]
        elif status.state != "done":
            answer["stopped_by"] = _STOPPED_BY.get(ended.ending) or ended.ending.strip("-").replace("-", "_")
        answer["not_taken"] = [
            Group(code=code, meaning=REASONS[code].meaning, addresses=count, example=clipped(example, 500))
            for code, count, example, _ in (*ended.failed, *ended.skipped)
        ]
    elif ended:
        answer |= {"ok": False, "error": failure(Problem("job_error", str(ended)))}
    return answer


_STOPPED_BY = {"interrupted": "stop_job", "parked": "a site that is down or asked for a long pause"}


def _listing(desk: Desk) -> Json:
    names, jobs = desk.jobs.names(), []
    for name in names[:MOST_LISTED]:
        with suppress(NetrakeError):  # one damaged job does not hide the others
            jobs.append({"job": name, **vars(desk.jobs.job(name).status())})
    return {"ok": True, "jobs": jobs} | ({"jobs_left_out": len(names) - len(jobs)} if len(jobs) < len(names) else {})
