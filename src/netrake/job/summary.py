"""What a job came to, and what to do next."""

import shlex
import sqlite3
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from netrake.errors import NeedsYou, NothingRead
from netrake.job.addresses import IS_CALL, State
from netrake.job.database import fact
from netrake.job.export import Exported
from netrake.job.folder import shown
from netrake.reasons import FILTERED, REASONS
from netrake.scope.address import split
from netrake.text import amount, counted, duration

MOST_GROUPS = 5
MOST_GROUPED = 300_000  # addresses looked at to find the largest groups
_STOPPED = {"interrupted": "Interrupted", "parked": "Stopped", "needs-you": "Paused"}


@dataclass(frozen=True)
class Status:
    state: Literal["running", "done", "stopped", "needs-you"]
    pages: int
    files: int
    skipped: int
    failed: int
    queued: int


class Tally(NamedTuple):
    reason: str
    addresses: int
    example: str
    detail: str | None


class LeftOut(NamedTuple):
    where: str
    addresses: int
    flags: str


@dataclass
class Summary:
    job: str  # as typed in a command; empty for a temporary one
    status: Status
    # done, parked, needs-you, interrupted, finished-before, replayed, or the flag of the limit that was met
    ending: str
    seconds: float
    skipped: list[Tally] = field(default_factory=list)
    failed: list[Tally] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    exported: Exported | None = None
    table: str = "pages"  # what an export gives when no table is named
    size: int = 0  # of the files, in bytes
    is_update: bool = False
    earlier_ending: str | None = None  # for a replay, that of the run before it
    has_list: bool = False
    checks_links: bool = False
    listed: bool = False  # the files were only listed
    steps: int | None = None  # a recipe's requests that were answered and read, if the job has any
    needs: list[str] = field(default_factory=list)  # what the user must do before the job can go on

    def require_success(self) -> None:
        """Raises NeedsYou or NothingRead."""
        if not self.found and not self.needs:
            self.needs = [tally.detail or "" for tally in self.failed if tally.reason == "needs_you"]
        if self.needs:
            more = f" ({len(self.needs) - 1:,} more such; see the journal)" * (len(self.needs) > 1)
            raise NeedsYou(f"{self.needs[0].rstrip('.')}{more}.")
        if not self.found:
            is_locked = not self.status.pages and [tally.reason for tally in self.failed] == ["sign_in_required"]
            raise (NeedsYou if is_locked else NothingRead)(self.cause())

    @property
    def found(self) -> int:
        """How many there are of what the job is for."""
        return self.status.files if self.table == "files" else self.status.pages

    def cause(self) -> str:
        """Why nothing was read."""
        if self.table == "files" and (self.status.pages or not self.failed):
            return self._why_no_file()
        first = next(iter(self.failed or self.skipped), None)
        if first is None:
            return "Nothing was read" + ("." if self.status.queued else ": the sources hold no page.")
        reason = REASONS[first.reason]
        said = first.detail if first.detail and (self.failed or first.reason.startswith("refused")) else reason.meaning
        way_out = f" Way out: {reason.way_out}." if reason.way_out and "--" not in said else ""
        return f"Nothing could be read. {first.example}: {said.rstrip('.')} ({first.reason}).{way_out}"

    def _why_no_file(self) -> str:
        filtered = [tally for tally in self.skipped if tally.reason in (*FILTERED, "refused_by_robots")]
        first = next(iter(self.failed or filtered or ([] if self.status.pages else self.skipped)), None)
        if first is None and self.status.queued:
            return "The run stopped before any file was whole. `netrake resume` goes on from there."
        if first is None:
            others = any(tally.reason == "mode" for tally in self.skipped)
            return "No file was found" + (" in the page, gallery or thread itself." if others else ".")
        reason = REASONS[first.reason]
        way_out = f" Way out: {reason.way_out}." if reason.way_out else ""
        which = f"{counted(first.addresses, 'address')} such as " * (first.addresses > 1) + first.example
        return f"No file was taken. {which}: {first.detail or reason.meaning} ({first.reason}).{way_out}"

    def lines(self) -> Iterator[str]:
        job = self.job
        yield self._headline()
        for heading, tallies in (("Failed", self.failed), ("Skipped", self.skipped)):
            if tallies:
                yield f"{heading}:"
            for tally in tallies:
                reason = REASONS[tally.reason]
                yield f"  {tally.addresses:>7,}  {tally.reason}: {reason.meaning}" + (
                    f" ({reason.way_out})" if reason.way_out else ""
                )
                if heading == "Failed" or tally.reason == "trap":
                    yield f"           such as {tally.example[:200]}: {tally.detail}"
        if self.left_out:
            yield "Left out on the same site:"
        for group in self.left_out:
            yield f"  {group.addresses:>7,}  {group.where}  take with {group.flags}"
        yield from self.notes
        if job and self.status.files and not self.listed:
            yield f"The files are in {job}/files."
        if self.exported:
            yield from export_lines(self.exported)
        yield from self._next_steps() if job else ()

    def _headline(self) -> str:
        status, job, took = self.status, self.job, duration(self.seconds)
        by_recipe = self.steps is not None and self.table == "files"
        read = [counted(status.pages, "page")] * bool(status.pages or not by_recipe)
        read += [counted(self.steps or 0, "recipe step")] * by_recipe
        counts = f"{' and '.join(read)} read, {status.skipped:,} skipped, {status.failed:,} failed"
        if self.table == "files":
            files = f"{counted(status.files, 'file')} {'listed' if self.listed else 'taken'}"
            counts = f"{files}{f' ({amount(self.size)})' * bool(self.size)}, {counts}"
        if self.ending == "finished-before":
            return f"{job} is already finished, so nothing was fetched: {counts}. To ask again, use `netrake update`."
        if self.ending == "replayed":
            return f"Read the kept pages again in {took}, with no request: {counts}."
        if self.ending == "done":
            return f"Done in {took}: {counts}."
        how = _STOPPED.get(self.ending, f"Stopped at {self.ending}")
        return f"{how} after {took}: {counts}, {status.queued:,} still queued."

    def _next_steps(self) -> Iterator[str]:
        job, steps = self.job, []
        ending = self.earlier_ending or self.ending
        resume = f"netrake resume {job}" + f" {ending} unlimited" * ending.startswith(("--max-pages", "--max-files"))
        if self.status.state != "done":
            steps.append((resume, "go on"))
        if self.is_update:
            steps.append((f"netrake export {job} --table changes -o changes.xlsx", "old and new values, by date"))
        if self.has_list and not (self.exported and self.exported.table == "inputs") and self.table != "files":
            steps.append((f"netrake export {job} --table inputs -o list.xlsx", "your list, with each page or error"))
        if self.checks_links and self.status.pages and not (self.exported and self.exported.table == "links"):
            steps.append((f"netrake export {job} --table links -o links.xlsx", "each link, with its status"))
        if self.listed and self.exported and self.exported.table == "files":
            steps.append((f"netrake download --from {shlex.quote(shown(self.exported.path))}", "fetch its files"))
        if self.left_out:
            steps.append((f"{resume} {self.left_out[0].flags}", "take the largest group left out"))
        if self.found and not self.exported:
            steps.append((f"netrake export {job} -o {self.table}.xlsx", f"a row for each {self.table[:-1]}"))
        if any(tally.reason.startswith("recipe_") for tally in self.failed):
            steps.append((f"netrake recipe try {job}", "what each step found"))
        if self.status.failed:
            steps.append(
                (f"netrake export {job} --table failed -o failed.xlsx", "each failure, and the page that links it")
            )
        if self.status.failed or self.status.skipped:
            steps.append((f"netrake why {job} ADDRESS", "what became of one address"))
        if steps:
            yield "Next:"
        for command, purpose in steps:
            yield f"  {command}  # {purpose}"


def export_lines(exported: Exported) -> Iterator[str]:
    yield f"Wrote {counted(exported.rows, 'row')} of {exported.table} to {shown(exported.path)}."
    if exported.cut_cells:
        cells = counted(exported.cut_cells, "cell")
        yield f"{cells} passed a spreadsheet's limit and got cut and marked; .jsonl holds them whole."
    if exported.hint:
        yield exported.hint
    if exported.path.suffix.lower() == ".csv" and exported.rows:
        yield "The CSV is plain UTF-8. For Excel, export to .xlsx, which keeps accented letters right."


def status_of(db: sqlite3.Connection, running: bool) -> Status:
    counts = fact(db, "counts", [0] * len(State))
    return Status(
        "running" if running else "done" if fact(db, "done") else "needs-you" if fact(db, "needs") else "stopped",
        counts[State.READ],
        fact(db, "files", [0])[0],
        counts[State.SKIPPED],
        counts[State.FAILED],
        counts[State.QUEUED] + counts[State.PARKED],
    )


def tallies(db: sqlite3.Connection, state: State) -> list[Tally]:
    # With min(), SQLite takes the bare columns from the row that has the least id.
    sql = "SELECT reason, count(*), url, detail, min(id) FROM addresses WHERE state = ? GROUP BY reason ORDER BY 2 DESC"
    return [Tally(*row[:4]) for row in db.execute(sql, (int(state),))]


def steps_of(db: sqlite3.Connection) -> int | None:
    sql = f"SELECT sum(state = ? AND status NOT NULL) FROM addresses WHERE {IS_CALL}"
    steps: int | None = db.execute(sql, (int(State.LISTED),)).fetchone()[0]
    return steps


def left_out(db: sqlite3.Connection) -> list[LeftOut]:
    """The largest groups, by first folder, of a site's own addresses that scope or depth refused."""
    groups: Counter[tuple[str, str]] = Counter()
    sql = (
        "SELECT url, root, detail FROM addresses WHERE state = ? AND reason IN ('scope', 'depth', 'folder_depth') "
        "AND detail LIKE '--%' LIMIT ?"
    )
    for url, root, flags in db.execute(sql, (int(State.SKIPPED), MOST_GROUPED)):
        _, host, rest = split(url)
        folders, own = rest.partition("?")[0].split("/")[1:-1], split(root)[2].split("/")[1:]
        shared = next((n for n, name in enumerate(folders) if own[n : n + 1] != [name]), len(folders))
        where = host + "".join(f"/{name}" for name in folders[: shared + 1]) + "/*"
        if flags.startswith("--scope") and (
            shared < len(folders) or "domain" in flags
        ):  # less than the whole host will do
            flags = " ".join(["--also", shlex.quote(where), *flags.split()[2:]])
        groups[where, flags] += 1
    return [LeftOut(where, count, flags) for (where, flags), count in groups.most_common(MOST_GROUPS)]
