"""The least that an engine does to run a recipe, with a function in place of the network."""

from collections import deque
from dataclasses import dataclass, field
from http.client import responses

import msgspec
import standins

from netrake.fetch.exchange import Head
from netrake.recipes.book import shipped_book
from netrake.recipes.calls import Call
from netrake.recipes.loading import parse_recipe
from netrake.recipes.planning import plan
from netrake.recipes.searching import search_call
from netrake.recipes.steps import read_step
from netrake.scope.address import split

SHIPPED = shipped_book()


@dataclass
class Run:
    plans: list = field(default_factory=list)
    stored: list = field(default_factory=list)  # each call, as a frontier holds it
    files: list = field(default_factory=list)
    links: list = field(default_factory=list)
    results: list = field(default_factory=list)
    problems: list = field(default_factory=list)

    @property
    def urls(self):
        return [each.url for each in (*self.files, *self.results)]

    @property
    def codes(self):
        return [problem.code for problem in self.problems]


def drive(recipe, first, secrets=None, answer=standins.answer, pages=None):
    """`answer` is called as `standins.answer` is, or is the one answer to everything. `pages` limits each listing."""
    run, cookies, waiting = Run(), {}, deque([first])
    secrets = dict(standins.keys_of(recipe) if secrets is None else secrets)
    while waiting:
        stored = msgspec.json.encode(waiting.popleft(), order="sorted")
        if stored in run.stored:
            continue
        run.stored.append(stored)
        assert len(run.stored) < 500, "the recipe does not end"
        planned = plan(recipe, msgspec.json.decode(stored, type=Call), secrets)
        run.plans.append(planned)

        _, host, target = split(planned.url)
        path, _, query = target.partition("?")
        headers = planned.headers | {"cookie": f"{planned.headers.get('cookie', '')}; {cookies.get(host, '')}"}
        got = answer(planned.method, host, path, query, planned.body, headers) if callable(answer) else answer
        headers = {name.lower(): value for name, value in got.headers.items()}
        cookies[host] = headers.pop("set-cookie", cookies.get(host, ""))
        head = Head(got.status, responses[got.status], "HTTP/1.1", headers, b"", [], 0)
        body = got.body.encode() if isinstance(got.body, str) else got.body

        result = read_step(recipe, planned.call, planned.shown_url, head, body, planned.hidden)
        secrets |= result.secrets
        if result.location:
            waiting.append(planned.call.redirected(result.location, got.status))
        waiting += [each.call for each in result.calls if not (each.next_page and pages and each.call.page > pages)]
        run.files += result.files
        run.links += result.links
        run.results += result.results
        run.problems += filter(None, [result.problem])
    return run


def visit(url, **how):
    call = SHIPPED.match(url)
    return drive(SHIPPED[call.recipe], call, **how)


def search(engine, words="grey heron", **how):
    engine = SHIPPED[engine] if isinstance(engine, str) else engine
    return drive(engine, search_call(engine, words), **how)


def engine_of(steps):
    """A recipe of ours, from the TOML that follows its heading."""
    return parse_recipe(f'format = 1\nname = "ours"\nkind = "engine"\n{steps}')
