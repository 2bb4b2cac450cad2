import pytest

from netrake.read.document import Document
from netrake.read.drawn import looks_script_drawn

CODE = "<script src=/app.js></script>"
MENU = "<a href=/a>A part of the site</a> " * 20
STORY = "<p>" + "A sentence of the story. " * 50


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (f"<div id=anything></div>{CODE}", True),
        (f"{MENU}<div id=root></div>{CODE}", True),
        (f"{MENU}<p>Loading…</p><script type=module>draw()</script>", True),
        (f"<p>Loading</p><div style='visibility:hidden'>{STORY}</div>{CODE}", True),
        (f"<body><noscript>{STORY}</noscript><div id=app></div>{CODE}", False),
        ("<p>Loading</p>", False),
        ("<div id=root></div><script></script>", False),
        ("<p>Short</p><script type=application/ld+json>{}</script>", False),
        (f"<div id=root>{STORY}</div>{CODE}", False),
        (f"<h1>Loading a van</h1>{STORY}{CODE}", False),
        (f"{MENU}<main>A short notice</main>{CODE}", False),
    ],
    ids=range(11),
)
def test_a_shell_is_told_from_a_page(html, expected):
    assert bool(looks_script_drawn(Document(html), html.count("<a "))) is expected
