"""Crawl one generated site of a million pages, stopping half way, then time what a user does with a job of that size.

    python bench/million.py site --digits 6     # 5 gives a tenth of the pages
    python bench/million.py list                # a list of a million lines: how soon fetching starts

nginx makes the pages up: /p/123 links its ten children /p/1230 to /p/1239, and ten pages elsewhere in the tree.
A page of the last level links its siblings in place of children.
"""

import argparse
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from harness import measure, serving

QUICK = "-q -o job --delay 0 --per-site 32 --concurrency 32".split()


def locations(digits):
    def page(*stems):
        links = [stem.format(digit) for stem in stems for digit in range(10)]
        anchors = "".join(f'<li><a href="/p/{link}">Item {link}</a></li>' for link in links)
        return f"return 200 '<!doctype html><title>Item $a$b$c</title><h1>Item $a$b$c</h1><ul>{anchors}</ul>';"

    siblings, children, elsewhere = "$a${{b}}{}", "$a$b${{c}}{}", "${{c}}{}$b"
    return f"""
        location ~ "^/p/(?<a>\\d)(?<b>\\d{{{digits - 2}}})(?<c>\\d)$" {{ {page(siblings, elsewhere)} }}
        location ~ "^/p/(?<a>\\d?)(?<b>\\d*?)(?<c>\\d?)$" {{ {page(children, elsewhere)} }}
    """


def served(run):
    """When each page was served."""
    return [float(line.split()[2]) for line in (run / "access.log").open() if line.startswith("200 /p/")]


def timed(label, *arguments, cwd):
    wall, _, megabytes = measure(["netrake", *arguments], cwd=cwd, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    print(f"{label:24}{wall:8.2f} s {megabytes:6.0f} MB")


def site(run, digits):
    with serving(run, run, inside=locations(digits)) as url:
        half = measure(["netrake", "crawl", url + "p/", "--max-pages", str(10**digits // 2), *QUICK], cwd=run)
        resumed = time.time()
        rest = measure(["netrake", "resume", "job", "-q", "--max-pages", "unlimited"], cwd=run)
        wall, cpu, megabytes = half[0] + rest[0], half[1] + rest[1], max(half[2], rest[2])
        time.sleep(0.3)
        times = served(run)
        tenth = len(times) // 10
        first, last = tenth / (times[tenth] - times[0]), tenth / (times[-1] - times[-tenth])
        size = sum(file.stat().st_size for file in (run / "job").iterdir())
        print(f"{len(times):,} pages in {wall:.1f} s, {cpu:.1f} s CPU, at most {megabytes:.0f} MB in a process")
        print(f"first tenth {first:,.0f} a second, last tenth {last:,.0f} ({last / first:.0%})")
        print(f"{size / len(times):,.0f} bytes on disk for a page")
        timed("status", "status", "job", cwd=run)
        timed("why", "why", "job", f"{url}p/{'7' * digits}", cwd=run)
        timed("resume, finished", "resume", "job", cwd=run)
        print(f"{'resume, half way':24}{next(each for each in times if each > resumed) - resumed:8.2f} s to a page")
        for name in ("pages.jsonl", "pages.csv", "pages.parquet", "pages.xlsx", "pages.warc.gz"):
            timed(f"export {name}", "export", "job", "-o", name, cwd=run)
            (run / name).unlink()


def long_list(run):
    with serving(run, run, inside=locations(6)) as url:
        (run / "list.txt").write_text("".join(f"{url}p/{number:06}\n" for number in range(1_000_000)))
        started = time.time()
        measure(["netrake", "crawl", "--from", "list.txt", "--max-time", "10", *QUICK], cwd=run)
    times = served(run)
    print(f"first page after {times[0] - started:.2f} s; {len(times):,} pages in the first 10 s")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("kind", choices=["site", "list"])
    parser.add_argument("--digits", type=int, default=6, help="the site has 1.11 times ten to this power of pages")
    options = parser.parse_args()
    run = Path(tempfile.mkdtemp())
    try:
        site(run, options.digits) if options.kind == "site" else long_list(run)
    finally:
        shutil.rmtree(run)


if __name__ == "__main__":
    main()
