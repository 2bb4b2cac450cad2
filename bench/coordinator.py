"""How many pages a second the coordinator alone can take, which is the ceiling of a job on any cluster.

    python bench/coordinator.py --pages 50000 --links 20 100

A stand-in takes the place of the Ray driver. It answers each visit at once and fetches nothing. The coordinator and its
store are the real ones, and the rate is pages for each second of that process's CPU time.
"""

import argparse
import asyncio
import random
import resource
import sys
import tempfile
import time
from pathlib import Path

import msgspec
from race import plain_page

from netrake.engine.cluster.crew import Cluster
from netrake.engine.cluster.messages import Begin, Done, Joined, Order
from netrake.engine.loop import run_loop, tune_process
from netrake.engine.opening import start
from netrake.engine.run import Run
from netrake.engine.visits.channel import Channel
from netrake.engine.visits.messages import Brief, Outcome, Purpose, Visit
from netrake.engine.visits.reading import read_body
from netrake.fetch.exchange import Network, head_of
from netrake.job.packing import pack_links
from netrake.read.links import Links
from netrake.reasons import Problem

SITES, ACTORS = 100, 16
HEAD = head_of(b"HTTP/1.1 200 OK", [(b"Content-Type", b"text/html")])


class StandIn:
    """A page's address holds the plan: /PAGES-LINKS-BYTES/NUMBER. Half its links are a menu, and half lead anywhere."""

    def __init__(self):
        self.channel = Channel(self.received, lambda: sys.exit())
        self.brief = self.record = None

    def received(self, message):
        if self.brief is None:
            self.brief = msgspec.msgpack.decode(msgspec.msgpack.decode(message, type=Order).brief, type=Brief)
            for actor in range(ACTORS):
                self.channel.send(Joined(actor, "a stand-in", True, False))
            self.channel.send(Begin())
            return
        actor, visit = msgspec.msgpack.decode(message, type=tuple[int, Visit])
        self.channel.send(Done(actor, msgspec.msgpack.encode([self.outcome(visit)])))

    def outcome(self, visit):
        outcome = Outcome(visit.number, 200, Network.LOOPBACK.value)
        if visit.purpose is Purpose.POLICY:
            outcome.status, outcome.problem = 404, Problem("http_error", "404")
            return outcome
        folder, _, name = visit.request.url.rpartition("/")
        pages, links, size = map(int, folder.rpartition("/")[2].split("-"))
        if self.record is None:
            read_body(self.brief, visit, outcome, HEAD, plain_page("A page", []), 0)
            self.record, self.body = outcome.record, random.randbytes(size)
        number = int(name or 0)
        further = (2 * number + 1 + step * (1 if step < 2 else 7919) for step in range(links // 2))
        urls = [f"{folder}/{each % pages or ''}" for each in (*range(links // 2), *further)]
        outcome.record, outcome.head, outcome.body, outcome.outline = self.record, HEAD.raw, self.body, visit.number
        outcome.links, outcome.urls = (
            pack_links(Links(urls, ["A link"] * len(urls), [""] * len(urls))),
            [*dict.fromkeys(urls)],
        )
        return outcome


async def stand_in():
    port, token = sys.stdin.readline().split()
    channel = StandIn().channel
    await asyncio.get_running_loop().create_connection(lambda: channel, "127.0.0.1", int(port))
    channel.send(token)
    await asyncio.Future()


def run_once(pages, links, size):
    roots = [f"http://127.0.0.{site + 1}/{pages // SITES}-{links}-{size}/" for site in range(SITES)]
    with tempfile.TemporaryDirectory() as folder:
        settings = {"sources": roots, "output": folder, "ray": "local", "browser": "no", "ignore_traps": True}
        with start(settings | {"delay": 0, "per_site": 16, "concurrency": 1024}, False) as job:
            wall, cpu = time.perf_counter(), time.process_time()
            read = run_loop(Run(job).go()).status.pages
            wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    if read != pages // SITES * SITES:
        sys.exit(f"Only {read:,} pages were read.")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(
        f"{links:4} links {size:7,} bytes {read / cpu:8,.0f} pages a CPU second {wall:6.1f} s {peak:5.0f} MB",
        flush=True,
    )


if __name__ == "__main__" and __spec__:  # started with -m, by the crew
    run_loop(stand_in())
elif __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--pages", type=int, default=50_000, help=f"over {SITES} sites")
    parser.add_argument("--links", type=int, nargs="+", default=[20, 100], help="on each page, 4 or more")
    parser.add_argument("--bytes", type=int, nargs="+", default=[1000, 20_000], help="of a kept page, once packed")
    options = parser.parse_args()
    Cluster.driver = Path(__file__).stem
    tune_process()
    for links in options.links:
        for size in options.bytes:
            run_once(options.pages, links, size)
