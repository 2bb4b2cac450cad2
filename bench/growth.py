"""Time each Python call, MCP tool, command and export format on a usual input and on one ten times as large.

    python bench/growth.py                      # all cases
    python bench/growth.py mcp xlsx             # those whose names hold one of these words
    python bench/growth.py export --pages 10000

The input is a generated shop on loopback, whose pages each have a picture and a listing. What reads one page gets a
listing of 100 or 1,000 rows, and a search gets 10 or 100 results. Each case runs in a fresh process. A command's time
includes its start; a call's or a tool's does not. The memory is that of netrake's largest process.
"""

import argparse
import asyncio
import json
import os
import random
import resource
import shlex
import shutil
import struct
import subprocess
import sys
import tempfile
import time
import zlib
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from harness import serving, watch

import netrake

SITES = 25  # MCP keeps a second between requests to one site, so its calls ask each site once
WORDS = "rake leaf birch Ahorn größer café naïve 落ち葉 tine & compost lawn sack <b>oak</b> «fork» autumn".split()
QUICK = {"delay": 0, "per_site": 32, "browser": "no"}
FLAGS = "--delay 0 --per-site 32 --browser no"
RECIPE = """format = 1
name = "shop"
kind = "site"
hosts = ["127.0.0.1"]
addresses = [{ match = '/\\d+/\\d+\\.html', example = "http://127.0.0.1/1/1.html", step = "item" }]
steps.item.files = [{ url = "img >> @src" }]
"""


def page(number, pages, rows):
    chance = random.Random(number)

    def words(count):
        return " ".join(chance.choices(WORDS, k=count))

    item = {"@type": "Product", "name": words(3), "sku": number, "offers": {"price": f"{number % 97}.50"}}
    linked = [(number * 4 + step) % pages if step < 5 else chance.randrange(pages) for step in range(1, rows + 1)]
    listing = "".join(f'<li><a href="{to}.html">{words(3)}</a> <i>€{to % 97}.50</i> <p>{words(20)}' for to in linked)
    return f"""<!doctype html><html lang=en><meta charset=utf-8><title>{words(5)}</title>
        <meta name=description content="{words(25)}"><meta name=tag-{number % 20} content="{words(2)}">
        <script type="application/ld+json">{json.dumps(item)}</script>
        <main><h1>Item {number}</h1><img src="{number}.png"><p>{words(200)}<ul>{listing}</ul></main>
        <a href="/elsewhere/{number}">More</a>"""


def picture(number):
    def chunk(kind, body):
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))

    lines = b"".join(b"\0" + random.Random(number + line).randbytes(64) for line in range(64))
    head = chunk(b"IHDR", struct.pack(">IIBBBBB", 64, 64, 8, 0, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + head + chunk(b"IDAT", zlib.compress(lines)) + chunk(b"IEND", b"")


class Input:
    """One size of everything that a case may need. Its jobs are made when they are first asked for."""

    def __init__(self, run, url, pages, scale):
        self.run, self.url, self.pages, self.scale = Path(run), url, pages * scale, scale
        self.folder, self.site = self.run / "site" / str(scale), f"{url}{scale}/"
        self.start, self.long, self.list = self.site + "0.html", self.folder / "long.html", self.folder / "list.txt"
        self.engine, self.results = f"{self.site}results.json?q={{SEARCH_KEYWORD}}", 10 * scale
        self.recipe, self.held = self.run / "shop.toml", ExitStack()

    def build(self):
        self.folder.mkdir(parents=True)
        for number in range(self.pages):
            (self.folder / f"{number}.html").write_text(page(number, self.pages, 12), "utf-8")
            (self.folder / f"{number}.png").write_bytes(picture(number))
        self.long.write_text(page(7, self.pages, 100 * self.scale), "utf-8")
        self.list.write_text("".join(f"{self.site}{number}.html\n" for number in range(self.pages)))
        hits = [{"url": f"{self.site}{number}.html", "title": f"Item {number}"} for number in range(self.results)]
        (self.folder / "results.json").write_text(json.dumps({"results": hits}))
        self.recipe.write_text(RECIPE)

    def _made(self, name, command):
        if not (path := self.run / "jobs" / f"{name}-{self.scale}").exists():
            self.command(f"{command} {self.start} {FLAGS} -o {path}")()
        return path

    job = property(lambda self: self._made("pages", "crawl --records"))
    pictures = property(lambda self: self._made("pictures", "download --depth unlimited"))
    copy = property(lambda self: shutil.copytree(self.job, "copy"))
    half = property(lambda self: shutil.copytree(self._made("half", f"crawl --max-pages {self.pages // 2}"), "half"))

    def command(self, text):
        words = [sys.executable, "-m", "netrake", *shlex.split(text.format(it=self))]
        return partial(subprocess.run, words, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    def tools(self, jobs):
        """Gives a function that calls a tool of `netrake mcp` through the SDK's client."""
        from anyio.from_thread import start_blocking_portal
        from mcp import Client, StdioServerParameters

        words = ["-m", "netrake", "mcp", "--allow-private", "--browser", "no", "--jobs", str(jobs)]
        server = StdioServerParameters(command=sys.executable, args=words, env=dict(os.environ))
        portal = self.held.enter_context(start_blocking_portal())
        client = self.held.enter_context(portal.wrap_async_context_manager(Client(server)))
        portal.call(client.list_tools)

        def call(tool, **arguments):
            answer = portal.call(client.call_tool, tool, arguments).structured_content
            assert answer["ok"], answer
            return answer

        return call

    def on_sites(self, name, count):
        return [self.site.replace("127.0.0.1", f"127.0.0.{number + 1}") + name for number in range(count)]


def count(things):
    return sum(1 for _ in things)


async def count_async(things):
    return len([None async for _ in things])


def on_job(work, kind="job"):
    return lambda it: partial(work, netrake.Job(getattr(it, kind)))


def fetching_tool(tool, arguments):
    def case(it):
        call = it.tools("jobs")
        call("extract_many", urls=it.on_sites("0.html", SITES))  # for robots.txt
        time.sleep(1.1)
        return partial(call, tool, **arguments(it))

    return case


def search_tool(it):
    it.command("recipe engine {it.engine} --name shop")()
    return fetching_tool("search", lambda _: {"words": "rake", "engines": ["shop"], "results": it.results})(it)


def job_tool(tool, **arguments):
    return lambda it: partial(it.tools(it.job.parent), tool, job=it.job.name, **arguments)


def every_row(it):
    rows = job_tool("job_rows", columns=["url", "title"])(it)

    def read():
        answer = rows()
        while answer["more"]:
            answer = rows(cursor=answer["cursor"])

    return read


def stop_tool(it):
    call = it.tools("jobs")
    call("start_job", job="shop", urls=it.on_sites("long.html", 2 * it.scale))
    time.sleep(2.5)
    return partial(call, "stop_job", job="shop")


def listing_tool(it):
    it.command(f"crawl {{it.long}} --depth 0 {FLAGS} -o jobs/0")()
    for number in range(1, 10 * it.scale):
        shutil.copytree("jobs/0", f"jobs/{number}")
    return partial(it.tools("jobs"), "job_status")


COMMANDS = {
    "crawl": f"crawl {{it.start}} {FLAGS} -o new --export pages.csv",
    "download": f"download {{it.start}} --depth unlimited {FLAGS} -o new",
    "extract": f"extract --from {{it.list}} {FLAGS}",
    "search": "search rake --engine {it.engine} --results {it.results} --delay 0",
    "learn": "learn {it.long} --want 'name=Item 7'",
    "resume": "resume {it.half} --max-pages unlimited",
    "update": "update {it.copy}",
    "replay": "replay {it.copy} --field name=h1",
    "status": "status {it.job}",
    "stop": "stop {it.job}",
    "why": "why {it.job} {it.site}77.html",
    "recipe list": "recipe list",
    "recipe check": "recipe check {it.recipe}",
    "recipe try": "recipe try {it.job} {it.recipe}",
    "doctor": "doctor",
    **{f"export {form}": f"export {{it.job}} -o out.{form}" for form in ("jsonl", "csv", "xlsx", "parquet", "warc.gz")},
    **{f"export {name}": f"export {{it.job}} --table {name} -o out.csv" for name in ("links", "records", "skipped")},
    "export files": "export {it.pictures} -o out.xlsx",
}
# Each takes the input, prepares what it needs, and gives the function to time.
CASES = {
    "python extract": lambda it: partial(netrake.extract, it.long.read_bytes(), it.site, induce=True, markdown=True),
    "python learn": lambda it: partial(netrake.learn, [it.long.read_bytes()], {"name": "Item 7"}),
    "python extract_many": lambda it: partial(netrake.extract_many, it.list.read_text().split(), **QUICK),
    "python crawl": lambda it: partial(count, netrake.crawl(it.start, **QUICK)),
    "python crawl, async": lambda it: partial(asyncio.run, count_async(netrake.crawl(it.start, **QUICK))),
    "python download": lambda it: partial(netrake.download, it.start, depth="unlimited", **QUICK),
    "python search": lambda it: partial(netrake.search, "rake", engine=it.engine, results=it.results, delay=0),
    "python status": on_job(lambda job: job.status()),
    "python why": on_job(lambda job: job.why("/elsewhere/77")),
    "python exclude": on_job(lambda job: job.exclude("*/print/*"), "copy"),
    "python pages": on_job(lambda job: count(job.pages())),
    "python files": on_job(lambda job: count(job.files()), "pictures"),
    "python rows": on_job(lambda job: count(job.rows())),
    "python rows_after": on_job(lambda job: next(job.rows_after("77.1"))),
    "python table": on_job(lambda job: job.table()),
    "python export": on_job(lambda job: job.export("out.xlsx", "records")),
    "python resume": on_job(lambda job: job.resume(max_pages="unlimited").run(), "half"),
    "python update": on_job(lambda job: job.update().run(), "copy"),
    "python replay": on_job(lambda job: job.replay(field="name=h1"), "copy"),
    "mcp extract_many": fetching_tool(
        "extract_many", lambda it: {"urls": it.on_sites("long.html", SITES), "induce": True}
    ),
    "mcp read_page": fetching_tool(
        "read_page", lambda it: {"url": it.site + "long.html", "rows": "li", "fields": {"price": "i"}}
    ),
    "mcp search": search_tool,
    "mcp start_job": fetching_tool("start_job", lambda it: {"urls": it.on_sites("long.html", 2 * it.scale)}),
    "mcp stop_job": stop_tool,
    "mcp job_status": job_tool("job_status"),
    "mcp job_status, the list": listing_tool,
    "mcp job_rows": job_tool("job_rows"),
    "mcp job_rows, records": job_tool("job_rows", table="records"),
    "mcp job_rows, to the end": every_row,
    **{f"command {name}": partial(Input.command, text=text) for name, text in COMMANDS.items()},
}


def cpu_seconds():
    """Of this process and all that it has started."""
    watch(os.getpid(), living := {})
    del living[os.getpid()]
    return time.process_time() + sum(os.times()[2:4]) + sum(cpu for cpu, _ in living.values())


def time_case(name, *size):
    """In the case's own process."""
    with (it := Input(*size)).held:
        work = CASES[name](it)
        cpu, began = cpu_seconds(), time.perf_counter()
        work()
        figures = time.perf_counter() - began, cpu_seconds() - cpu
    whose = [resource.RUSAGE_CHILDREN] + [resource.RUSAGE_SELF] * name.startswith("python")
    print(json.dumps([*figures, max(resource.getrusage(each).ru_maxrss for each in whose) / 1024]))


def measured(*case):
    with tempfile.TemporaryDirectory() as folder:
        words, env = [sys.executable, Path(__file__).absolute(), "--one", json.dumps(case)], {"NETRAKE_HOME": folder}
        return json.loads(subprocess.check_output(words, cwd=folder, env=os.environ | env))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("words", nargs="*", help=f"the cases are: {'; '.join(CASES)}")
    parser.add_argument("--pages", type=int, default=500, help="of the usual input, at least 100")
    parser.add_argument("--one", type=json.loads, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.one:
        time_case(*options.one)
        return
    names = [name for name in CASES if any(word in name for word in options.words or [""])]
    if not names or options.pages < 100:
        parser.error("name a case that --help lists, and at least 100 pages")
    with tempfile.TemporaryDirectory() as run, serving(Path(run, "site"), Path(run), hosts=SITES) as url:
        sizes = [(run, url, options.pages, scale) for scale in (1, 10)]
        for size in sizes:
            Input(*size).build()
        print(f"{'':26}{'usual':>10}{'tenfold':>10}{'growth':>8}{'its CPU':>10}{'memory':>14}")
        for name in names:
            jobs = None
            while jobs != (jobs := set(Path(run).glob("jobs/*"))):  # making a job would count in the case's memory
                (usual, _, least), (large, cpu, most) = (measured(name, *size) for size in sizes)
            times = f"{usual:8.3f} s{large:8.3f} s{large / usual:7.1f}x{cpu:8.2f} s"
            print(f"{name:26}{times}{least:6.0f},{most:4.0f} MB", flush=True)


if __name__ == "__main__":
    main()
