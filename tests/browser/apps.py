"""Small pages that a script draws, and other things that the browser's tests share."""

from contextlib import suppress
from pathlib import Path

from helpers import children_of

from netrake.read.document import Document
from netrake.read.signs import shown_text

SCRIPT = {"Content-Type": "text/javascript"}
NAMES = dict.fromkeys(("site.example", "www.site.example", "other.example"), "127.0.0.1")
RECIPE = """format = 1
name = "album"
kind = "site"
hosts = ["site.example"]
[[addresses]]
match = '/album'
example = "https://site.example/album"
step = "album"
[steps.album]
[[steps.album.files]]
each = "css:img"
url = "@src"
"""


def app(script, body=""):
    return f"<!doctype html><title>App</title><body><div id=out>Loading</div>{body}<script>{script}</script>"


def text(rendered):
    return shown_text(Document(rendered.html))


def descendants(parent):
    """Each one's command line, by id."""
    found = {}
    with suppress(OSError):
        for child in children_of(parent):
            found |= {child: Path(f"/proc/{child}/cmdline").read_text(), **descendants(child)}
    return found
