"""Small pages that a script draws."""

from netrake.read.document import Document
from netrake.read.signs import shown_text

SCRIPT = {"Content-Type": "text/javascript"}
NAMES = dict.fromkeys(("site.example", "www.site.example", "other.example"), "127.0.0.1")


def app(script, body=""):
    return f"<!doctype html><title>App</title><body><div id=out>Loading</div>{body}<script>{script}</script>"


def text(rendered):
    return shown_text(Document(rendered.html))
