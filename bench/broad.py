"""A broad job with default manners beside Scrapy: many slow sites, some of them broken.

    python bench/broad.py netrake scrapy --sites 5000 --pages 10

Each site has an address of its own in 127.0.0.0/8 and answers after 200 ms. Of every 60 sites, one is dead, one never
answers and one answers 429. Each tool runs under a limit of 1,024 open files. A run counts only if it read every page
of the sound sites; the server's own log tells whether a site was asked faster than once a second.
"""

import argparse
import asyncio
import multiprocessing
import resource
import sys
import tempfile
import time
from collections import defaultdict
from itertools import pairwise
from pathlib import Path

import uvloop
from harness import add_race_options, compare, exit_if_short, measure

PORT, LATENCY = 18080, 0.2
DEAD, HANGS, REFUSES = 0, 20, 40  # a site's number, modulo 60
COMMANDS = {
    "netrake": "netrake crawl --from sites.txt --depth unlimited -o job --export pages.jsonl",
    "scrapy": "scrapy runspider spider.py -o pages.jsonl",
}

# Scrapy's "Broad Crawls" settings, and netrake's default manners.
SPIDER = """
import scrapy

class Broad(scrapy.Spider):
    name = "broad"
    start_urls = open("sites.txt").read().split()
    custom_settings = {
        "SCHEDULER_PRIORITY_QUEUE": "scrapy.pqueues.DownloaderAwarePriorityQueue", "CONCURRENT_REQUESTS": 100,
        "REACTOR_THREADPOOL_MAXSIZE": 20, "LOG_LEVEL": "INFO", "COOKIES_ENABLED": False, "RETRY_ENABLED": False,
        "DOWNLOAD_TIMEOUT": 15, "REDIRECT_ENABLED": False, "TELNETCONSOLE_ENABLED": False,
        "DEPTH_PRIORITY": 1, "SCHEDULER_MEMORY_QUEUE": "scrapy.squeues.FifoMemoryQueue",
        "ROBOTSTXT_OBEY": True, "DOWNLOAD_DELAY": 1, "RANDOMIZE_DOWNLOAD_DELAY": False,
        "CONCURRENT_REQUESTS_PER_DOMAIN": 1,
    }

    def parse(self, response):
        yield {"url": response.url, "title": response.css("title::text").get()}
        yield from response.follow_all(css="a")
"""


def address(number):
    return f"127.1.{number // 250}.{number % 250 + 1}"


class Site(asyncio.Protocol):
    def __init__(self, number, pages, log):
        self.number, self.pages, self.log = number, pages, log

    def connection_made(self, transport):
        self.transport = transport

    def data_received(self, request):
        path, kind = request.split(b" ", 2)[1].decode(), self.number % 60
        self.log.append((self.number, time.monotonic(), path))
        if kind != HANGS:
            status = 404 if path == "/robots.txt" else 429 if kind == REFUSES else 200
            links = "".join(f'<a href="/{page}">Page {page}</a> ' for page in range(1, self.pages))
            body = f"<!doctype html><title>Site {self.number} at {path}</title>{links}"
            closes = b"connection: close" in request.lower()
            head = f"HTTP/1.1 {status} X\r\nContent-Type: text/html\r\nContent-Length: {len(body)}\r\n\r\n"
            asyncio.get_running_loop().call_later(LATENCY, self.answer, (head + body).encode(), closes)

    def answer(self, data, closes):
        if not self.transport.is_closing():
            self.transport.write(data)
            if closes:
                self.transport.close()


def serve(sites, pages, pipe):
    async def run():
        loop, log = asyncio.get_running_loop(), []
        for number in range(sites):
            if number % 60 != DEAD:
                await loop.create_server(lambda number=number: Site(number, pages, log), address(number), PORT)
        pipe.send("ready")
        await asyncio.to_thread(pipe.recv)
        pipe.send(log)

    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    uvloop.run(run())


def few_files():
    resource.setrlimit(resource.RLIMIT_NOFILE, (1024, 1024))


def race(tool, sites, pages):
    ours, theirs = multiprocessing.Pipe()
    server = multiprocessing.Process(target=serve, args=(sites, pages, theirs), daemon=True)
    server.start()
    ours.recv()
    with tempfile.TemporaryDirectory() as folder:
        run = Path(folder)
        (run / "spider.py").write_text(SPIDER)
        (run / "sites.txt").write_text("".join(f"http://{address(number)}:{PORT}/\n" for number in range(sites)))
        with (run / "output").open("w") as output:
            figures = measure(COMMANDS[tool].split(), cwd=run, stdout=output, stderr=output, preexec_fn=few_files)
        ours.send("stop")
        log, rows = ours.recv(), len((run / "pages.jsonl").read_bytes().splitlines())
        server.join()
        if rows != (due := pages * sum(number % 60 not in (DEAD, HANGS, REFUSES) for number in range(sites))):
            sys.exit(f"{(run / 'output').read_text()[-2000:]}\n{tool}: {rows} of {due} pages")
    times = defaultdict(list)
    for number, moment, _ in log:
        times[number].append(moment)
    gaps = [later - earlier for each in times.values() for earlier, later in pairwise(each)]
    sound = max(moment for number, moment, _ in log if number % 60 not in (HANGS, REFUSES)) - log[0][1]
    print(
        f"{tool}: {len(log):,} requests; {sum(gap < 1 for gap in gaps):,} came under a second after the one before "
        f"(the least gap is {min(gaps):.3f} s); the sound sites took {sound:.1f} s"
    )
    return figures


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add_race_options(parser, COMMANDS)
    parser.add_argument("--sites", type=int, default=5000)
    parser.add_argument("--pages", type=int, default=10, help="of each site")
    options = parser.parse_args()
    ratios = compare(lambda tool: race(tool, options.sites, options.pages), options.tools, options.runs)
    exit_if_short(ratios, options.need)


if __name__ == "__main__":
    main()
