"""Time downloads beside their peers, against nginx on loopback.

    python bench/download.py pictures netrake scrapy wget2 --runs 3
    python bench/download.py large netrake curl --runs 3
    python bench/download.py tree netrake find find-stat --runs 3

pictures  5,000 different pictures of 200 KB, linked from 100 pages
large     one file of 2 GB
tree      listing a local tree of 200,000 files; find-stat also prints each file's size, as netrake does

A run counts only if every file arrived whole, or has its line. The inputs are kept in the temporary folder.
"""

import argparse
import os
import random
import struct
import sys
import tempfile
from contextlib import nullcontext
from pathlib import Path

from harness import compare, measure, serving

PICTURE, LARGE = 200_000, 2_000_000_000
COUNTS = {"pictures": 5000, "large": 1, "tree": 200_000}
QUICK = "-o job --delay 0 --per-site 32 --concurrency 32 --file-concurrency 32"
COMMANDS = {
    "pictures": {
        "netrake": "netrake download {url} " + QUICK,
        "scrapy": "scrapy runspider spider.py -a url={url}",
        "wget2": "wget2 -q -r --level=0 --max-threads=8 {url}",
    },
    "large": {"netrake": "netrake download {url}large.bin " + QUICK, "curl": "curl -sO {url}large.bin"},
    "tree": {
        "netrake": "netrake download {site} -o job --list-only --types all --depth unlimited --export list.csv",
        "find": "find {site} -type f -fprint list.csv",
        "find-stat": r"find {site} -type f -fprintf list.csv %p,%s\n",
    },
}

SPIDER = """
import scrapy

class Pictures(scrapy.Spider):
    name = "pictures"
    custom_settings = {"CONCURRENT_REQUESTS": 32, "CONCURRENT_REQUESTS_PER_DOMAIN": 32, "DOWNLOAD_DELAY": 0,
                       "LOG_LEVEL": "ERROR", "TELNETCONSOLE_ENABLED": False, "COOKIES_ENABLED": False,
                       "ITEM_PIPELINES": {"scrapy.pipelines.files.FilesPipeline": 1}, "FILES_STORE": "files"}

    async def start(self):
        yield scrapy.Request(self.url)

    def parse(self, response):
        yield from response.follow_all(css="a")
        yield {"file_urls": [response.urljoin(src) for src in response.xpath("//img/@src").getall()]}
"""


def build(kind):
    site, chance = Path(tempfile.gettempdir()) / f"download-{kind}", random.Random(1)
    if site.exists():
        return site
    work = Path(tempfile.mkdtemp())
    work.chmod(0o755)
    if kind == "pictures":
        head = b"\xff\xd8\xff\xe0\0\x10JFIF\0\1\1\0\0\1\0\1\0\0\xff\xc0\0\x0b\x08" + struct.pack(">HH", 900, 1200)
        head += b"\1\1\x11\0\xff\xda\0\x08\1\1\0\0\x3f\0"  # one component, and the start of its scan
        for number in range(COUNTS[kind]):
            (work / f"{number}.jpg").write_bytes(head + chance.randbytes(PICTURE - len(head)))
        for page in range(100):
            pictures = "".join(f'<img src="/{50 * page + n}.jpg" alt="Picture {n}">' for n in range(50))
            (work / f"page-{page}.html").write_text(f"<!doctype html><title>Page {page}</title>{pictures}")
        links = "".join(f'<a href="/page-{page}.html">Set {page}</a>' for page in range(100))
        (work / "index.html").write_text(f"<!doctype html><title>Start</title>{links}")
    elif kind == "large":
        with (work / "large.bin").open("wb") as file:
            file.writelines(chance.randbytes(1_000_000) for _ in range(LARGE // 1_000_000))
    else:
        for number in range(COUNTS[kind]):
            folder = work / f"d{number // 20_000}" / f"e{number // 1000}" / f"f{number // 50}"
            folder.mkdir(parents=True, exist_ok=True)
            (folder / f"file {number}.{chance.choice(['pdf', 'jpg', 'txt', 'docx', 'zip', 'html'])}").touch()
    return work.rename(site)


def race(kind, tool, site):
    with tempfile.TemporaryDirectory() as folder:
        run = Path(folder)
        (run / "spider.py").write_text(SPIDER)
        os.sync()  # so that no tool pays for writing out what the one before it left
        with nullcontext() if kind == "tree" else serving(site, run) as url, (run / "output").open("w") as output:
            command = COMMANDS[kind][tool].format(url=url, site=site).split()
            figures = measure(command, cwd=run, stdout=output, stderr=output)
        if kind == "tree":
            got = sum(str(site).encode() in line for line in (run / "list.csv").open("rb"))
        else:
            got = sum(path.stat().st_size == (LARGE if kind == "large" else PICTURE) for path in run.rglob("*"))
        if got != COUNTS[kind]:
            sys.exit(f"{(run / 'output').read_text()[-2000:]}\n{tool}: {got} of {COUNTS[kind]} files")
        return figures


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("kind", choices=COMMANDS)
    parser.add_argument("tools", nargs="+", help="ratios are against the first")
    parser.add_argument("--runs", type=int, default=1, help="rounds; the median is shown")
    options = parser.parse_args()
    site = build(options.kind)
    compare(lambda tool: race(options.kind, tool, site), options.tools, options.runs)


if __name__ == "__main__":
    main()
