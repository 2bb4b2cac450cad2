"""Time the web page in Chromium: during a crawl at full speed, and then each screen on that job.

    python bench/ui.py                    # 500,000 pages and files, and a tenth as many pictures and recipe steps
    python bench/ui.py --rows 20000 --only pages

A time runs from the click, or the typing, until the screen shows the answer. It includes Playwright's own round trips.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from growth import picture
from harness import serving
from million import locations
from playwright.sync_api import sync_playwright

from netrake.fetch.browser.finding import find_browser

FLAGS = ["--disable-background-networking", "--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
WATCH_FRAMES = """() => {
    let last = performance.now();
    window.gaps = [];
    requestAnimationFrame(function next(now) { gaps.push(now - last); last = now; requestAnimationFrame(next); });
}"""

BROKEN_RECIPE = """format = 1
name = "items"
kind = "site"
hosts = ["127.0.0.1"]
addresses = [{ match = '/p/\\d+', example = "http://127.0.0.1/p/1", step = "item" }]
steps.item.files = [{ each = "img", url = "@href" }]
"""


class Screen:
    def __init__(self, tab):
        self.tab = tab

    def button(self, name):
        return self.tab.get_by_role("button", name=name, exact=True)

    def until(self, selector, text=""):
        """Playwright's own waiting looks less and less often, which would round the times up."""
        shown = (
            "([selector, text]) => [...document.querySelectorAll(selector)].some((e) => e.textContent.includes(text))"
        )
        self.tab.wait_for_function(shown, arg=[selector, text])

    def timed(self, label, action, selector, text=""):
        began = time.perf_counter()
        action()
        self.until(selector, text)
        seconds = time.perf_counter() - began
        if label:
            print(f"{label:48}{seconds:7.2f} s", flush=True)
        return seconds

    def click(self, selector):
        return self.tab.locator(selector).first.click

    def open_tab(self, label, name, selector, text=""):
        return self.timed(label, self.click(f".tabs a[href$='={name}']"), selector, text)

    def query(self, label, action):
        self.timed(label, action, ".table[aria-busy=false] footer")

    def fill(self, text):
        return lambda: self.tab.locator("input[aria-label=Filter]").fill(text)


def spread(label, values, unit):
    ranked = sorted(values)
    middle, high = statistics.median(ranked), ranked[len(ranked) * 99 // 100]
    print(f"{label:48}median {middle:.2f}, 99% {high:.2f}, worst {ranked[-1]:.2f} {unit}", flush=True)


def crawl(screen, url, rows):
    tab = screen.tab
    tab.get_by_label("An address, or words").fill(url + "p/")
    screen.timed("Wizard", screen.button("Continue").click, ".patterns")
    tab.get_by_text("All settings").click()
    tab.get_by_label("Find a setting").fill("--max-pages")
    tab.get_by_label("Max pages", exact=True).fill(str(rows))
    began = time.perf_counter()
    screen.timed("From Start to the first rows", screen.button("Start").click, "tbody tr")
    tab.evaluate(WATCH_FRAMES)
    switches = []
    while tab.locator(".state.running").count():
        tab.wait_for_timeout(3000)
        switches += [screen.open_tab("", "journal", ".journal li"), screen.open_tab("", "results", "tbody tr")]
    print(f"The crawl read {rows / (time.perf_counter() - began):,.0f} pages a second while it was watched")
    spread("During it, a change of tab", switches or [0], "s")
    spread("During it, from one frame to the next", tab.evaluate("() => gaps"), "ms")


def settled(screen, rows):
    screen.tab.wait_for_function(
        "(text) => document.querySelector('.table footer small')?.textContent === text",
        arg=f"{rows:,} rows",
        polling=100,
    )


def screens(screen, rows, run):
    tab, click = screen.tab, screen.click
    settled(screen, rows)
    screen.timed("Jobs", click(".top nav a"), ".jobs tbody tr")
    for path in run.glob("jobs/*/job.view/*.db*"):
        path.unlink()
    began = time.perf_counter()
    screen.timed("Results, never opened before: first rows", click(".jobs .name a"), ".table tbody tr")
    settled(screen, rows)
    print(f"{'  until all rows can be sorted':48}{time.perf_counter() - began:7.2f} s")
    sizes = [sum(path.stat().st_size for path in run.glob(f"jobs/*/{each}")) / 1e6 for each in ("job.view/*", "job.db")]
    print("  job.view has {:,.0f} MB, and job.db {:,.0f} MB".format(*sizes))
    screen.timed("Results, on loading the page anew", tab.reload, ".table tbody tr")
    screen.query("Sort by title", click("th button:text-is('title')"))
    screen.query("Sort by title, descending", click("th button:text-is('title')"))
    screen.query("The last rows of that", click("[aria-label='Last rows']"))
    screen.query("Filter that to a few rows", screen.fill("item 1234"))
    screen.query("Filter that to all rows", screen.fill("item"))
    screen.query("The same in one column", lambda: tab.locator("[aria-label='Where to filter']").select_option("title"))
    screen.timed("One row, with its why", click("tbody button"), ".why")
    tab.keyboard.press("Escape")
    screen.open_tab("Journal", "journal", ".journal li")
    screen.open_tab("Settings", "settings", ".settings")
    screen.open_tab("Fields", "fields", "button.address", "/p/")
    heading = tab.frame_locator("iframe").locator("h1").bounding_box()
    screen.timed(
        "Fields: from a click to the values",
        lambda: tab.mouse.click(heading["x"] + 9, heading["y"] + 9),
        ".preview td",
        "Item",
    )


def documents(screen, rows, run):
    tab, click = screen.tab, screen.click
    for number in range(rows):
        if number % 1000 == 0:
            (folder := run / "papers" / str(number // 1000)).mkdir(parents=True)
        (folder / f"paper-{number}.pdf").touch()
    click(".top nav a[href$=documents]")()
    tab.get_by_label("Target").fill(str(run / "papers"))
    screen.button("Add to crawl").click()
    screen.button("Start").click()
    screen.until("[role=status]", f"Ready: {rows:,} documents")
    screen.timed("Documents, on loading the page anew", tab.reload, ".line")
    screen.timed("Documents: the last rows", click("[aria-label='Last rows']"), ".pager span", f"–{rows:,}")
    click(".line")()
    screen.timed("Documents: move one to the list", click("[aria-label='Move to the list']"), "#listed-0")

    tab.get_by_label("File filter").fill("*.txt")
    screen.button("Start").click()
    screen.until("[role=status]", "Ready: 0 documents")
    click("[role=status] a")()
    screen.open_tab("Not taken, with every row skipped", "not-taken", ".sided tbody tr")


def open_download(screen, run, name, *arguments):
    """Make a job at the command line, and open it."""
    flags = "-q --delay 0 --per-site 32 --browser no".split()
    command = [sys.executable, "-m", "netrake", "download", *arguments, "-o", run / "jobs" / name, *flags]
    subprocess.run(command, stderr=subprocess.DEVNULL)
    screen.click(".top nav a")()
    screen.click(f".jobs .name a:text-is('{name}')")()
    screen.until(".tabs")


def pictures(screen, count, run):
    (run / "album").mkdir()
    for number in range(count):
        (run / "album" / f"{number}.png").write_bytes(picture(number))
    open_download(screen, run, "album", run / "album")

    def drawn(label, action, text):
        def and_decoded():
            action()
            screen.until("[aria-label=Pictures] footer", text)
            screen.tab.locator(".pictures img").first.evaluate("(image) => image.decode()")

        screen.timed(label, and_decoded, ".pictures img")

    drawn("Pictures, never opened before", screen.click(".tabs a[href$='=pictures']"), "pictures")
    screen.tab.get_by_text(f"{count:,} pictures", exact=True).wait_for()
    drawn("Pictures, on loading the page anew", screen.tab.reload, "pictures")
    drawn("Pictures: the last ones", screen.click("[aria-label='Last rows']"), f"–{count:,}")
    screen.timed("Pictures: one, with its why", screen.click(".pictures button"), ".why")
    screen.tab.keyboard.press("Escape")


def recipe(screen, url, count, run):
    (run / "items.toml").write_text(BROKEN_RECIPE)
    open_download(screen, run, "items", f"{url}p/[1-{count}]", "--recipe", run / "items.toml")
    screen.open_tab("Recipe, with every step failed", "recipe", ".finds .bad")
    editor, mended = screen.tab.get_by_label("The recipe's text"), BROKEN_RECIPE.replace('"img"', '"a"')
    screen.timed("Recipe: from an edit to its finds", lambda: editor.fill(mended), ".finds .good")


@contextmanager
def started(run):
    flags = "ui --no-open --jobs jobs --delay 0 --per-site 32 --concurrency 32".split()
    began = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, "-m", "netrake", *flags], cwd=run, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            address = server.stdout.readline().strip()
            print(f"{'netrake ui prints its address':48}{time.perf_counter() - began:7.2f} s")
            yield address
        finally:
            server.terminate()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, default=500_000)
    parser.add_argument("--only", choices=["pages", "documents", "pictures", "recipe"])
    rows, only = vars(parser.parse_args()).values()
    with tempfile.TemporaryDirectory() as top, sync_playwright() as playwright:
        run = Path(top)
        tab = playwright.chromium.launch(executable_path=find_browser(None), args=FLAGS).new_page()
        tab.set_default_timeout(15_000 + rows)
        screen = Screen(tab)
        with serving(run, run, inside=locations(6)) as url, started(run) as address:
            screen.timed("The first screen", lambda: tab.goto(address), ".empty")
            if only in (None, "pages"):
                crawl(screen, url, rows)
                screens(screen, rows, run)
            if only in (None, "pictures"):
                pictures(screen, rows // 10, run)
            if only in (None, "recipe"):
                recipe(screen, url, rows // 10, run)
            if only in (None, "documents"):
                documents(screen, rows, run)


if __name__ == "__main__":
    main()
