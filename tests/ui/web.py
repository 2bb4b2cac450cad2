"""The whole web, as these tests see it: one loopback server that is every job's proxy, so no request can leave."""

import json
import mimetypes
from pathlib import Path
from urllib.parse import urlsplit

from server import Answer, page, redirect

EXAMPLES = Path(__file__).parents[2] / "examples"
TEXT = {"Content-Type": "text/plain"}

ALBUM_RECIPE = """format = 1
name = "albums"
kind = "site"
title = "Albums"
hosts = ["albums.example"]
needs.conditions = "Pictures are for private use."

[[addresses]]
what = "an album"
match = '/album/(?P<album>\\d+)'
example = "http://albums.example/album/7"
step = "album"

[steps.album]
url = "http://albums.example/api/{album}"

[[steps.album.files]]
each = "json:photos"
url = "json:original"
"""


def yard(path):
    """The sample site, with the other examples as its folders."""
    name = path[1:] + "index.html" * path.endswith("/")
    for file in (EXAMPLES / "site" / name, EXAMPLES / name):
        if file.is_file():
            return Answer(file.read_bytes(), headers={"Content-Type": mimetypes.guess_type(file)[0]})
    return None


def endless(path):
    """Slow enough to be watched, and too long to finish."""
    number = int(path.rpartition("/")[2] or 0) if path != "/robots.txt" else None
    if number is None:
        return None
    links = [f"/{folder}/{2 * number + step}" for step, folder in ((1, "item"), (2, "print"))]
    return Answer(page(f"Item {number:x} of {hash(path)}", *links, f"/item/{number + 5000}"), delay=0.03)


REPORTS = {
    "/": page("Reports", "/plan.txt", "/budget.csv", "/2023/", "http://yard.example/about/"),
    "/2023/": page("2023", "/2023/spring.txt", "/2023/autumn.txt", "/2023/winter.txt", "/2023/old/"),
    "/2023/old/": page("Old", "/2023/old/first.txt"),
}


def reports(path):
    return Answer(f"The text of {path}", headers=TEXT) if path.endswith((".txt", ".csv")) else REPORTS.get(path)


def members(path, request):
    if path == "/sign-in":
        return '<title>Sign in</title><form><input type="password" name="password"></form>'
    if path == "/robots.txt":
        return None
    cookie = request.headers.get("cookie", "")
    if "pass=new" in cookie or ("pass=old" in cookie and path == "/"):
        return page(f"Members {path}", *(f"/room-{name}" for name in "abcdef"))
    return redirect("/sign-in")


def albums(path):
    if path.startswith("/api/"):  # the site has renamed `photos` since the recipe was written
        pictures = [{"original": f"http://yard.example/gallery/pictures/{name}.png"} for name in ("oak", "maple")]
        return Answer(json.dumps({"items": pictures}), headers={"Content-Type": "application/json"})
    return None


def search(path):
    hits = "".join(
        f'<li class="hit"><h3><a href="http://yard.example/guides/{name}.html">All about {name}</a></h3>'
        f"<p>What to know of {name} when the leaves have come down.</p></li>"
        for name in ("raking", "compost", "index")
    )
    return f"<title>Results</title><main><ul>{hits}</ul></main>" if path == "/" else None


class Web:
    """`more` holds pages that a test adds, by whole address."""

    def __init__(self):
        self.more = {}

    def __call__(self, request):
        if request.path in self.more:
            return self.more[request.path]
        url = urlsplit(request.path)
        if url.hostname == "members.example":
            return members(url.path, request)
        sites = {"yard": yard, "endless": endless, "reports": reports, "albums": albums, "search": search}
        site = sites.get((url.hostname or "").removesuffix(".example"))
        return site(url.path) if site else None
