"""What became of one address."""

import os
import shlex
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from netrake.job.addresses import BARE, CALL, TWIN, Address, State, by_id, by_key, hops
from netrake.job.database import fact
from netrake.job.records import problem_of
from netrake.job.steps import call_of, result_of
from netrake.reasons import REASONS
from netrake.scope.address import normal_form, origin_of, parse_typed, split
from netrake.sources.given import settled, spellings

_STATES = {
    State.READ: "read",
    State.FILED: "taken",
    State.SKIPPED: "skipped",
    State.FAILED: "failed",
    State.MOVED: "failed",
    State.LISTED: "sitemap",
}


@dataclass(frozen=True)
class Why:
    url: str
    state: str  # read, taken, skipped, failed, queued, sitemap, stylesheet or unknown
    reason: str | None = None
    message: str = ""
    way_out: str = ""
    chain: list[str] = field(default_factory=list)  # from the root to the page that links it
    redirects: list[str] = field(default_factory=list)

    def lines(self) -> Iterator[str]:
        yield self.url
        yield from (f"  redirects to {url}" for url in self.redirects)
        yield f"  {self.state}" + (f" ({self.reason})" if self.reason else "") + f": {self.message}"
        if self.way_out:
            yield f"  to change that: {self.way_out}"
        if self.chain:
            yield "  reached by:"
        yield from (f"    {url}" for url in self.chain)


def explain(db: sqlite3.Connection, typed: str) -> Why:
    first = db.execute("SELECT url FROM addresses WHERE site != '' ORDER BY id LIMIT 1").fetchone()
    is_path = first and typed.startswith("/") and not typed.startswith("//") and not os.path.lexists(typed)
    source = settled(origin_of(first[0]) + typed if is_path or (first and typed == "/") else typed)
    url, bare = (source, False) if source.startswith("file:") else parse_typed(source)
    ignore_case = fact(db, "walk", {}).get("ignore_case", False)
    keys = [normal_form(each, ignore_case) for each in (spellings(url) if bare else [url])]
    address = next(filter(None, (by_key(db, key) for key in [*keys, BARE + keys[0]])), None)
    if address is None:
        message = "no page that the job has read links to it"
        return Why(
            url, "unknown", None, message, "ask about a page that links to it, try --sitemap, or give it as a source"
        )

    *_, end = path = list(hops(db, address))
    state = _STATES.get(State(end.state), "queued")
    chain, redirects = _chain(db, address), [to.url for hop, to in pairwise(path) if hop.reason != "recipe"]
    if address.reason == TWIN:
        return Why(address.url, state, None, f"it is the same page as {end.url}", "", chain)
    if state in ("skipped", "failed"):
        problem = problem_of(end)
        return Why(address.url, state, problem.code, problem.message, _way_out(end, problem.code), chain, redirects)
    if end.state == State.PARKED and (need := fact(db, "needs", {}).get(end.site)):
        return Why(address.url, state, "needs_you", need, "", chain, redirects)
    if end.state == State.PARKED:
        message = "set aside by --max-pages-per-root, or because its site must be left alone for now"
        return Why(address.url, state, None, message, "resume, with a higher limit if it has one", chain, redirects)
    message = f"status {end.status or 200}, at depth {end.depth} from {end.root}"
    if file := db.execute("SELECT path FROM files WHERE address = ?", (end.id,)).fetchone():
        message = f"saved as {file[0]}" if file[0] else "listed, with --list-only"
    elif end.key.startswith(CALL) and end.state == State.LISTED:
        call, result = call_of(end.key), result_of(db, end.id)
        state, message = "read", f"{call.label}: {result.described()}"
    elif end.state == State.LISTED and db.execute("SELECT 1 FROM finds WHERE address = ?", (end.id,)).fetchone():
        state = "stylesheet"
    return Why(address.url, state, None, "waiting for its turn" if state == "queued" else message, "", chain, redirects)


def _way_out(address: Address, code: str) -> str:
    if address.detail and address.detail.startswith("--"):
        also = (
            f", or --also {shlex.quote(''.join(split(address.url)[1:]))}"
            if code == "scope" and "depth" not in address.detail
            else ""
        )
        return f"resume with {address.detail}{also}"
    if code == "excluded":
        return "take that --exclude pattern out of job.toml, then resume"
    again = "resume with --retry-failed" if address.state == State.FAILED else ""
    return "; ".join(filter(None, [REASONS[code].way_out, again]))


def _chain(db: sqlite3.Connection, address: Address) -> list[str]:
    chain: dict[int, str] = {}
    while (before := address.asked or address.parent) and before not in chain:
        address = by_id(db, before)
        chain[before] = address.url
    return list(chain.values())[::-1]
