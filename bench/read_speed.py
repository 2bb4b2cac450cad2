"""Time the reading of pages beside sluicer and trafilatura, and on pages ten times the usual size.

    pip install sluicer trafilatura
    python bench/read_speed.py --corpus CORPUS [--every 4]

CORPUS/web holds gzipped pages and `labels.jsonl.gz`, with `file` and `url` on each line. Times are CPU time.
`crawled` is the record that a crawl stores by default, which has no `records`.
The tools take turns, a few pages at a time, so that a busy machine slows them all alike.
"""

import argparse
import gzip
import json
import re
import time
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from pathlib import Path

import sluicer
import trafilatura

import netrake

TURN = 20  # pages
LARGER = 10
BODY = re.compile(rb"(<body\b[^>]*>)(.*)(</body>)", re.IGNORECASE | re.DOTALL)

Sample = tuple[bytes, str]
Reader = Callable[..., object]


def load(folder: Path) -> list[Sample]:
    labels = map(json.loads, gzip.decompress((folder / "labels.jsonl.gz").read_bytes()).splitlines())
    return [(gzip.decompress((folder / label["file"]).read_bytes()), label["url"]) for label in labels]


def enlarged(body: bytes) -> bytes:
    """The page with the contents of its body repeated."""
    return BODY.sub(lambda parts: parts[1] + parts[2] * LARGER + parts[3], body)


def milliseconds(*runs: tuple[Reader, list[Sample]]) -> list[float]:
    """The mean time a page for each reader on its pages. An untimed first turn takes the imports out."""
    seconds = [0.0] * len(runs)
    count = len(runs[0][1])
    for turn, first in enumerate([0, *range(0, count, TURN)]):
        for number, (read, pages) in enumerate(runs):
            start = time.process_time()
            for body, url in pages[first : first + TURN]:
                read(body, url=url)
            if turn:
                seconds[number] += time.process_time() - start
    return [1000 * total / count for total in seconds]


def compare(task: str, ours: Reader, peer: str, theirs: Reader, pages: list[Sample]) -> None:
    own, other = milliseconds((ours, pages), (theirs, pages))
    print(f"{task:9} netrake {own:.2f} ms, {peer} {version(peer)} {other:.2f} ms: {other / own:.1f}x the speed")


def check_growth(pages: list[Sample]) -> None:
    usual = [(body, url) for body, url in pages if BODY.search(body)]
    large = [(enlarged(body), url) for body, url in usual]
    size = sum(len(body) for body, _ in large) / sum(len(body) for body, _ in usual)
    print(f"{len(usual)} pages with their bodies repeated {LARGER} times, which is {size:.1f}x the bytes")
    for task, options in (("default", {}), ("induce", {"induce": True}), ("markdown", {"markdown": True})):
        read = partial(netrake.extract, **options)
        before, after = milliseconds((read, usual), (read, large))
        print(f"{task:9} {before:.2f} ms to {after:.2f} ms: {after / before:.1f}x the time")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--corpus", type=Path, required=True, metavar="DIR")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="use only every Nth page")
    options = parser.parse_args()
    pages = load(options.corpus / "web")[:: options.every]
    print(f"{len(pages)} pages of {sum(len(body) for body, _ in pages) // len(pages) // 1000} KB on average")
    compare("default", netrake.extract, "sluicer", sluicer.extract, pages)
    compare("crawled", partial(netrake.extract, records=False), "sluicer", sluicer.extract, pages)
    compare("text", partial(netrake.extract, markdown=True), "trafilatura", trafilatura.extract, pages)
    check_growth(pages[::5])


if __name__ == "__main__":
    main()
