"""Time MCP servers side by side on 25 real pages, served by nginx on 25 loopback addresses.

    python bench/mcp_race.py netrake sluicer --corpus CORPUS --runs 5

ready    from launch to the end of the handshake
first    from launch to the first answer of extract_many. A second of it is the pause after robots.txt
second   a call for 25 other pages of the same sites, made once the pause between requests is over
at once  a third call, made as soon as the second is answered, so the pause is the limit

Needs nginx and each tool on PATH; sluicer needs its `mcp` extra. A run counts only if every page came back read.
"""

import argparse
import asyncio
import gzip
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

from harness import serving
from mcp import Client, StdioServerParameters
from race import real_page

SITES = 25
FIGURES = ("ready", "first", "second", "at once")
COMMANDS = {"netrake": "netrake mcp --allow-private", "sluicer": "sluicer-mcp"}
ARGUMENTS = {"netrake": {}, "sluicer": {"visible": False}}  # so that both give the same keys


def build(corpus, site):
    sources = sorted(corpus.glob("web/*.html.gz")) + sorted(corpus.glob("news/*.html.gz"))
    if len(sources) < 3 * SITES:
        sys.exit(f"{corpus} holds too few web/*.html.gz and news/*.html.gz. Name a folder of real pages with --corpus.")
    (site / "robots.txt").write_text("User-agent: *\nDisallow: /private/\n")
    for number, source in enumerate(sources[:: len(sources) // (3 * SITES)][: 3 * SITES]):
        body = real_page(gzip.decompress(source.read_bytes()), number, 1000)
        (site / f"{number}.html.gz").write_bytes(gzip.compress(body, 4))


async def race(tool, url, log):
    async def call(batch):
        urls = [url.replace("127.0.0.1", f"127.0.0.{n + 1}") + f"{3 * n + batch}.html" for n in range(SITES)]
        started = time.perf_counter()
        answer = (await client.call_tool("extract_many", {"urls": urls, **ARGUMENTS[tool]})).structured_content
        if (read := sum(page["ok"] for page in answer["pages"])) < SITES:
            sys.exit(f"{tool} read {read} of {SITES}: {[page.get('error') for page in answer['pages']]}")
        return time.perf_counter() - started

    command, *flags = COMMANDS[tool].split()
    server = StdioServerParameters(command=command, args=flags, env={**os.environ, "SLUICER_ALLOW_PRIVATE": "1"})
    before, launched = len(log.read_text().splitlines()), time.perf_counter()
    async with Client(server) as client:
        ready = time.perf_counter() - launched
        first = ready + await call(0)
        await asyncio.sleep(1.5)
        figures = ready, first, await call(1), await call(2)
    await asyncio.sleep(0.2)  # the log's last flush
    return *figures, len(log.read_text().splitlines()) - before


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tools", nargs="+", choices=COMMANDS, help="ratios are against the first")
    parser.add_argument("--corpus", type=Path, default=Path("corpus"), help="holds web/*.html.gz and news/*.html.gz")
    parser.add_argument("--runs", type=int, default=1, help="rounds; the median is shown")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        run = Path(folder)
        build(options.corpus, run)
        with serving(run, run, "gzip_static always; gunzip on;", SITES) as url:
            rounds = [
                [asyncio.run(race(tool, url, run / "access.log")) for tool in options.tools]
                for _ in range(options.runs)
            ]
    medians = [[*map(statistics.median, zip(*runs, strict=True))] for runs in zip(*rounds, strict=True)]
    print(" " * 8 + "".join(f"{name:>17}" for name in FIGURES) + "  requests")
    for tool, (*times, requests) in zip(options.tools, medians, strict=True):
        cells = (f"{seconds:9.2f} s{seconds / ours:5.1f}x" for seconds, ours in zip(times, medians[0], strict=False))
        print(f"{tool:8}{''.join(cells)}{requests:10.0f}")


if __name__ == "__main__":
    main()
