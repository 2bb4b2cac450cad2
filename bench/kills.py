"""Disturb every kind of job, and hold what it comes to against an undisturbed run. Linux only.

    python bench/kills.py                      # kills, Ctrl-C, a file-size limit and dropped connections
    python bench/kills.py --disk /mnt/small    # fill this file system of 200 MB to 1 GB, such as a tmpfs

It exits with 1 if a row or a file was lost or doubled, something was left behind, or a run ended in a traceback.
"""

import argparse
import gzip
import hashlib
import json
import os
import random
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
import zlib
from collections import Counter
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from helpers import NETRAKE, read_table
from media import png, ranged, readable_pdf, served, showing
from server import Answer, Site, page

import netrake
from netrake.job.endings import CUT_SHORT

TABLES = ("pages", "files", "records", "inputs", "links", "changes", "results", "failed", "skipped")
VARYING = ("date", "retries", "fetch", "path")  # which of two equal files gives its name depends on the order
RECIPE = """format = 1
name = "album"
kind = "site"
hosts = ["127.0.0.1"]
addresses = [{ match = "/album", example = "http://127.0.0.1/album", step = "album" }]
[steps.album]
url = "%s?page={page}"
next = { when = "json:more" }
files = [{ each = "json:photos", url = "json:url" }]
"""


class Web:
    """A shop, a gallery, an album's API and a search engine. `week` 1 changes, adds and removes some of each."""

    def __init__(self):
        self.week, self.dropping, self.dropped, self.chance = 0, 0.0, 0, random.Random(0)
        self.large = [png(f"large {n}", 12_000_000) for n in range(2)]
        self.site = Site(self.answer)

    def answer(self, request):
        found = self.content(request)
        found = Answer(found) if isinstance(found, str) else found
        if found and self.chance.random() < self.dropping * (1 + 20 * (len(found.body) > 1e6)):
            self.dropped += 1
            return replace(found, drop=self.chance.random() < 0.3, cut_after=self.chance.randrange(len(found.body)))
        return found

    def content(self, request):
        kind, _, last = request.path[1:].replace("?page=", "/").partition("/")
        n, url = int("".join(filter(str.isdigit, last)) or 0), self.site.url
        version = self.week * (n % 7 == 3)
        if self.week and n % 31 == 30:
            return None
        if kind in ("shop", "tree"):
            count = (3000 if kind == "tree" else 300) + 10 * self.week
            rows = "".join(f"<li><b>P{n}-{row}</b> <i>{row + version}.00</i></li>" for row in range(3))
            return page(f"Page {n} v{version}", *(f"/{kind}/{m}" for m in range(30 * n + 1, count)[:30])) + rows
        if kind == "gallery":
            large = [f"/large/{m}.png" for m in range(2)]
            return showing(*(f"/picture/{m}.png" for m in range(200 + 10 * self.week)), *large)
        if kind == "picture":
            return served(png((n % 150, version), 20_000))  # the last ones repeat the first
        if kind == "papers":
            return page("Papers", *(f"/paper/{m}.pdf" for m in range(30)))
        if kind == "paper":
            return served(readable_pdf(zlib.compress(b"BT /F 12 Tf (Paper %d) Tj ET" % n)), "application/pdf")
        if kind == "app":
            drawn = json.dumps(page(f"Screen {n}", *(f"/app/{m}" for m in range(12))))
            return f"<div id=root></div><script>root.innerHTML = {drawn}</script>"
        if kind == "large":
            return replace(ranged(self.large[n])(request), drip=0.01, piece=400_000)
        if kind == "sitemap.xml":
            listed = "".join(f"<url><loc>{url(f'/shop/{m}')}</loc></url>" for m in range(300))
            return served(f"<urlset>{listed}</urlset>", "application/xml")
        if kind == "api":
            photos = [{"url": url(f"/picture/{m}.png")} for m in range(10 * n - 10, 10 * n)]
            return served(json.dumps({"photos": photos, "more": n < 20}), "application/json", delay=0.01)
        if kind == "find":
            hits = [{"url": url(f"/shop/{m}"), "title": f"Result {m}"} for m in range(200)]
            return served(json.dumps({"results": hits}), "application/json", delay=0.1)
        return None


class Kind(NamedTuple):
    command: list[str]
    before: list[str] | None = None  # run undisturbed, in week 0; the command then runs in week 1


def kinds(url, given):
    (given / "list.csv").write_text("url,name\n" + "".join(f"{url(f'/shop/{n % 280}')},N{n}\n" for n in range(300)))
    (given / "rows.toml").write_text('rows = "li"\nfields.sku.select = "b"\nfields.price.select = "i"\n')
    (given / "album.toml").write_text(RECIPE % url("/api"))
    for n in range(1500):
        (folder := given / "pictures" / str(n % 10)).mkdir(parents=True, exist_ok=True)
        (folder / f"{n // 10}.png").write_bytes(png(n % 1000, 10_000))
    usual = ["-o", "job", "--delay=0", "--per-site=8", "--retries=8", "--browser=no"]
    shop, tree = (["crawl", url(f"/{name}/0"), "--scope=host", *usual] for name in ("shop", "tree"))
    gallery, rows = ["download", url("/gallery"), *usual], f"--fields={given / 'rows.toml'}"
    search = ["--search=rakes", f"--engine={url('/find/?q={SEARCH_KEYWORD}')}", "--results=200"]
    return {
        "crawl": Kind([*shop, "--workers=0", "--export=out.csv"]),
        "workers": Kind([*tree, "--workers=1", "--export=out.jsonl"]),
        "download": Kind([*gallery, "--export=out.csv"]),
        "documents": Kind(["download", url("/papers"), "--types=documents", "--markdown", *usual]),
        "browser": Kind(["crawl", url("/app/0"), "--scope=host", *usual, "--browser=auto"]),
        "folder": Kind(["download", str(given / "pictures"), "--keep-folders", *usual]),
        "list": Kind(["crawl", f"--from={given / 'list.csv'}", "--table=inputs", "--export=out.csv", *usual]),
        "sitemap": Kind(["crawl", url("/sitemap.xml"), "--depth=0", "--export=out.xlsx", *usual]),
        "recipe": Kind(["download", url("/album"), f"--recipe={given / 'album.toml'}", *usual]),
        "search": Kind(["crawl", *search, "--export=out.csv", *usual]),
        "update-pages": Kind([*shop, "--export=out.jsonl"], shop),
        "update-records": Kind(["update", "job", "--export=out.csv"], [*shop, rows]),
        "update-files": Kind(gallery, gallery),
        "replay": Kind(["replay", "job", rows, "--export=out.csv"], tree),
        "export": Kind(["export", "job", "-o", "out.xlsx"], tree),
        "export-warc": Kind(["export", "job", "-o", "out.warc.gz"], tree),
    }


def contents(folder):
    """All that a user would find, in a form that does not depend on the order of the answers."""
    job, found = netrake.Job(folder / "job"), Counter()
    tables = {table: list(job.rows(table)) for table in TABLES}
    for file in folder.glob("out.*"):
        if file.suffix == ".gz":
            found["records in the WARC"] = gzip.decompress(file.read_bytes()).count(b"WARC-Target-URI")
        else:
            tables[file.name] = read_table(file)
    for table, rows in tables.items():
        for row in rows:
            varying = (*VARYING, "old", "new") if row.get("field") == "path" else VARYING
            found[f"{table}: { {name: row[name] for name in sorted(row) if name not in varying} }"] += 1
    digests = {path: hashlib.sha256(path.read_bytes()).hexdigest() for path in job.path.glob("files/**/*.*")}
    found.update(f"a file with the SHA-256 {digest}" for digest in digests.values())
    found.update(
        f"no such file: {row}" for row in tables["files"] if digests.get(job.path / row["path"]) != row["sha256"]
    )
    found.update(f"the name {path.name}" for path in [*folder.iterdir(), *job.path.iterdir()] if "db-" not in path.name)
    with closing(sqlite3.connect(job.path / "job.db")) as db:
        found.update([str(job.status()), *db.execute("PRAGMA integrity_check").fetchone()])
    return found


class Trial:
    """One kind of job in one folder."""

    def __init__(self, kind, web, folder, chance):
        self.kind, self.web, self.folder, self.chance = kind, web, folder, chance
        self.first = folder.with_name("first")  # the folder as the command finds it
        shutil.rmtree(self.first, ignore_errors=True)
        self.first.mkdir()
        web.week = 0
        if kind.before:
            subprocess.run([*NETRAKE, *kind.before, "--quiet"], cwd=self.first, check=True)
            web.week = 1
        self.reset()
        before, started = _size(folder), time.monotonic()
        self.run()
        self.seconds, self.growth, self.expected = time.monotonic() - started, _size(folder) - before, contents(folder)

    def reset(self):
        shutil.rmtree(self.folder, ignore_errors=True)
        shutil.copytree(self.first, self.folder)

    def run(self, kill_after=None, end=signal.SIGKILL, cramped=False, **options):
        """Whether it came to its end."""
        command = [*NETRAKE, *self.kind.command]
        options |= {"stderr": subprocess.PIPE, "text": True, "start_new_session": True}
        with subprocess.Popen(command, cwd=self.folder, **options) as process:
            try:
                process.wait(kill_after)
            except subprocess.TimeoutExpired:
                # A terminal or a service manager signals the job's helper processes too.
                (os.kill if end == signal.SIGKILL else os.killpg)(process.pid, end)
                said = process.communicate(timeout=60)[1]
                if "Traceback" in said and "import main" not in said:  # until then, the signal is Python's to handle
                    sys.exit(f"{' '.join(command)} did not end quietly:\n{said}")
                return False
            said = process.stderr.read()
        if "Traceback" in said or (process.returncode and not (cramped and "room" in said.splitlines()[-1])):
            sys.exit(f"{' '.join(command)} ended with {process.returncode}:\n{said}")
        return not process.returncode

    def has_ended(self):
        """Whether a killed run had already ended, so that the same command would be an update."""
        if self.kind.command[0] in ("replay", "export") or not (self.folder / "job/job.toml").exists():
            return False
        with closing(sqlite3.connect(self.folder / "job/job.db")) as db:
            facts = dict(db.execute("SELECT * FROM facts").fetchall())
        return json.loads(facts.get("ended", "null")) not in CUT_SHORT and ("round" in facts) == bool(self.kind.before)

    def stops(self, *ends):
        for count in range(4):
            if self.run(self.seconds * self.chance.uniform(0.1, 0.95), self.chance.choice(ends)) or self.has_ended():
                return count
        self.run()
        return 4

    def full_disk(self, disk):
        room = int(self.chance.uniform(0, 1.2) * max(self.growth, 200_000))
        if disk:
            with tempfile.TemporaryFile(dir=disk) as ballast:
                os.posix_fallocate(ballast.fileno(), 0, shutil.disk_usage(disk).free - room)
                ended = self.run(cramped=True)
        else:
            ended = self.run(cramped=True, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)))
        if not ended:
            self.run()
        return int(not ended)

    def drops(self):
        self.web.dropping, self.web.dropped = 0.02, 0
        self.run()
        self.web.dropping = 0
        return self.web.dropped

    def differences(self):
        found = contents(self.folder)
        return [
            *(f"lost {each}" for each in self.expected - found),
            *(f"extra {each}" for each in found - self.expected),
        ]


def _size(folder):
    return sum(path.stat().st_size for path in folder.rglob("*"))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("kinds", nargs="*", help="by default all")
    parser.add_argument("--kills", type=int, default=8, help="for each kind, at least, and as many interrupts")
    parser.add_argument("--fills", type=int, default=2, help="runs with too little room, for each kind")
    parser.add_argument("--disk", type=Path, help="a small file system that may be filled")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if options.disk and shutil.disk_usage(options.disk).total > 1 << 30:
        parser.error("--disk is filled to its last byte, so give a file system of its own, of up to 1 GB")
    web, chance, total = Web(), random.Random(options.seed), Counter()
    with web.site, tempfile.TemporaryDirectory() as given, tempfile.TemporaryDirectory(dir=options.disk) as work:
        os.environ["NETRAKE_HOME"] = given
        for name, kind in kinds(web.site.url, Path(given)).items():
            if options.kinds and name not in options.kinds:
                continue
            trial, counts = Trial(kind, web, Path(work) / "run", chance), Counter()
            faults = {
                "kills": (partial(trial.stops, signal.SIGKILL), options.kills),
                "interrupts": (partial(trial.stops, signal.SIGINT, signal.SIGTERM), options.kills),
                "full disks": (partial(trial.full_disk, options.disk), options.fills),
                "drops": (trial.drops, name != "folder" and kind.command[0] not in ("replay", "export")),
            }
            for fault, (disturb, least) in faults.items():
                while counts[fault] < least:
                    trial.reset()
                    counts[fault] += disturb()
                    if wrong := trial.differences():
                        counts["wrong"] += 1
                        print(f"{name}, after {fault}: {len(wrong)} differences", wrong[0], wrong[-1], sep="\n  ")
            print(f"{name:15}{trial.expected.total():7,} things", _said(counts), flush=True)
            total += counts
    print("In all:", _said(total))
    sys.exit(bool(total["wrong"]))


def _said(counts):
    return ", ".join(f"{counts[name]} {name}" for name in ("kills", "interrupts", "full disks", "drops", "wrong"))


if __name__ == "__main__":
    main()
