"""Time crawlers side by side on 200 script-drawn pages, served by nginx on loopback and drawn by the same Chromium.

    python bench/browser.py netrake crawlee --crawlee-python VENV/bin/python --runs 3

Each page is an empty shell. A shared script fetches the page's JSON and draws its title, text, pictures and links.
A run counts only if every page was asked for once and the crawler wrote a JSON line with each drawn title.
Crawlee (pip install 'crawlee[playwright]') is tuned: storage in memory, no fingerprints, no pictures, a fixed
concurrency, and a wait for the very element that the script draws. netrake is told nothing about the page.
"""

import argparse
import json
import re
import shutil
import sys
import tempfile
import zlib
from pathlib import Path

from harness import add_race_options, compare, exit_if_short, measure, serving

PAGES = 200

COMMANDS = {
    "netrake": "netrake crawl {url} -o job --browser yes --delay 0 --per-site {tabs} --export pages.jsonl",
    "crawlee": "{crawlee_python} crawler.py {url} {tabs} {chromium}",
}

CRAWLER = """
import asyncio, json, os, sys
from crawlee import ConcurrencySettings
from crawlee.crawlers import PlaywrightCrawler
from crawlee.storage_clients import MemoryStorageClient

async def main(url, tabs, chromium):
    crawler = PlaywrightCrawler(
        storage_client=MemoryStorageClient(), fingerprint_generator=None, configure_logging=False,
        concurrency_settings=ConcurrencySettings(min_concurrency=tabs, desired_concurrency=tabs, max_concurrency=tabs),
        goto_options={"wait_until": "domcontentloaded"},
        browser_launch_options={
            "executable_path": chromium, "chromium_sandbox": os.geteuid() != 0,
            "args": ["--disable-background-networking", "--disable-gpu", "--disable-quic",
                     "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                     "--blink-settings=imagesEnabled=false"]})

    @crawler.router.default_handler
    async def read(context):
        await context.page.wait_for_selector("h1", state="attached")
        print(json.dumps({"url": context.request.url, "title": await context.page.title()}), file=rows)
        await context.enqueue_links()

    with open("pages.jsonl", "w") as rows:
        await crawler.run([url])

asyncio.run(main(sys.argv[1], int(sys.argv[2]), sys.argv[3]))
"""

SHELL = """<!doctype html><html><head><meta charset="utf-8"><title>Shop</title><link rel="stylesheet" href="/app.css">
<script defer src="/app.js"></script></head><body data-page="{number}"><div id="root">Loading</div></body></html>"""

STYLE = "body { font: 16px sans-serif } ul { display: grid; grid-template-columns: repeat(5, 1fr) }"

APP = """
fetch(`/data/${document.body.dataset.page}.json`).then((answer) => answer.json()).then((page) => {
  const card = (link) => `<li><img src="${link.picture}" width=80 height=80><a href="${link.path}">${link.text}</a>`;
  document.title = page.title;
  root.innerHTML = `<h1>${page.title}</h1><p>${page.text}</p><ul>${page.links.map(card).join("")}</ul>`;
});
"""


def build(site):
    files = {"app.js": APP, "app.css": STYLE}
    for number in range(PAGES):
        scattered = (zlib.crc32(b"%d %d" % (number, link)) for link in range(9))
        targets = [1 + target % (PAGES - 1) for target in (number, *scattered)]
        links = [{"path": f"/p/{n}.html", "text": f"Item {n}", "picture": f"/pictures/{n}.jpg"} for n in targets]
        page = {"title": f"Drawn {number}", "text": f"All about item {number}. " * 40, "links": links}
        files[f"data/{number}.json"] = json.dumps(page)
        files[f"p/{number}.html" if number else "index.html"] = SHELL.format(number=number)
    for name, text in files.items():
        (site / name).parent.mkdir(parents=True, exist_ok=True)
        (site / name).write_text(text)


def race(tool, options):
    with tempfile.TemporaryDirectory() as folder:
        run = Path(folder)
        build(run / "site")
        (run / "crawler.py").write_text(CRAWLER)
        types = "types { text/css css; text/javascript js; application/json json; }"
        with serving(run / "site", run, types) as url, (run / "output").open("w") as output:
            command = COMMANDS[tool].format(url=url, chromium=shutil.which("chromium"), **vars(options))
            figures = measure(command.split(), cwd=run, stdout=output, stderr=output)
        asked = re.findall(r"(?m)^200 /(?:p/\d+\.html)? ", (run / "access.log").read_text())
        rows = run / "pages.jsonl"
        drawn = set(re.findall(r'"title": ?"Drawn (\d+)"', rows.read_text())) if rows.exists() else ()
        if len(asked) != PAGES or len(drawn) != PAGES:
            print((run / "output").read_text()[-2000:])
            sys.exit(f"{tool}: {len(asked)} requests for {PAGES} pages, {len(drawn)} rows with a drawn title")
        return figures


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add_race_options(parser, COMMANDS)
    parser.add_argument("--tabs", type=int, default=4, help="pages at once")
    parser.add_argument("--crawlee-python", default=sys.executable, help="a Python that has Crawlee")
    options = parser.parse_args()
    exit_if_short(compare(lambda tool: race(tool, options), options.tools, options.runs, PAGES), options.need)


if __name__ == "__main__":
    main()
