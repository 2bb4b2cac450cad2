import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from netrake.read.document import Document
from netrake.read.text import element_markdown, main_markdown
from netrake.read.text.clues import PAGE_MEASURES
from netrake.read.text.model import Forest

SENTENCES = {
    "en": "The river rose through the night, and by morning the lower fields were under water.",
    "de": "Der Fluss stieg über Nacht, und am Morgen standen die unteren Felder unter Wasser.",
    "ru": "Река поднималась всю ночь, и к утру нижние поля оказались под водой.",
    "ar": "ارتفع النهر طوال الليل، وفي الصباح كانت الحقول المنخفضة تحت الماء.",
    "zh": "河水整夜上涨，到了早晨，低处的田地已经被水淹没。",
    "ja": "川は夜通し増水し、朝には低い畑が水に浸かっていた。",
    "th": "แม่น้ำสูงขึ้นตลอดทั้งคืน และในตอนเช้าทุ่งนาก็จมอยู่ใต้น้ำ",
}


def markdown(html):
    return main_markdown(Document(html, "https://example.com/news/"))


def prose(count, language="en"):
    return [f"{number} {SENTENCES[language] * 3}" for number in range(count)]


def paragraphs(texts):
    return "".join(f"<p>{text}</p>" for text in texts)


def links(word, count=6):
    return "<ul>" + "".join(f'<li><a href="/{n}">{word} {n}</a></li>' for n in range(count)) + "</ul>"


def site(content):
    """Everything that the site adds says CLUTTER."""
    return f"""<header><a href="/">CLUTTER</a><div class="menu">{links("CLUTTER menu")}</div></header>
        <div class="cookie-notice"><p>CLUTTER: we use cookies to count visits.</p><button>CLUTTER yes</button></div>
        <main>{content}</main>
        <div class="sidebar"><h3>CLUTTER popular</h3>{links("CLUTTER story")}</div>
        <div id="footer"><p>CLUTTER, all rights reserved.</p></div>"""


@pytest.mark.parametrize("language", SENTENCES)
def test_an_article_is_read_without_its_surroundings(language):
    texts = prose(4, language)
    share = '<div class="share-buttons"><a href="/a">CLUTTER share</a> <a href="/b">CLUTTER send</a></div>'
    page = site(f'<article><h1>Flood</h1>{share}<div class="entry-content">{paragraphs(texts)}</div></article>')
    assert markdown(page) == "\n\n".join(["# Flood", *texts])


@pytest.mark.parametrize("language", SENTENCES)
def test_an_article_is_found_with_no_names_to_go_by(language):
    texts = prose(4, language)
    page = f"<div>{links('Menu')}</div><div><h1>Flood</h1>{paragraphs(texts)}</div><div>{links('More')}</div>"
    assert markdown(page) == "\n\n".join(["# Flood", *texts])


def test_documentation_keeps_its_structure():
    first, second, third = prose(3)
    page = site(f"""<h1>Gauges</h1><p>{first}</p><h2>Use<a class="headerlink" href="#use">¶</a></h2>
        <pre>gauge --read</pre><p>See <a href="flags">the flags</a>.</p><ol><li>Open</li><li>Read</li></ol>
        <p>{second}</p><table><tr><th>Flag<th>Means<tr><td>-v<td>more</table><pre>gauge --read</pre><p>{third}</p>""")
    assert markdown(page).split("\n\n") == [
        "# Gauges",
        first,
        "## Use",
        "```\ngauge --read\n```",
        "See [the flags](https://example.com/news/flags).",
        "1. Open\n2. Read",
        second,
        "| Flag | Means |\n| --- | --- |\n| -v | more |",
        "```\ngauge --read\n```",
        third,
    ]


def test_every_post_of_a_thread_is_kept_even_a_short_one():
    texts = [*prose(2), "Thanks, that worked.", *prose(2, "de")]
    post = '<div class="post"><div class="content">{}</div><div class="actions"><a href="/r">CLUTTER</a></div></div>'
    found = markdown(site("<h1>Wet cellar</h1>" + "".join(map(post.format, texts))))
    assert found == "\n\n".join(["# Wet cellar", *texts])


def test_a_listing_keeps_its_items():
    card = '<div class="product-card"><h3><a href="/p{0}">Clay teapot {0}</a></h3><p>Holds {0} cups of tea.</p></div>'
    found = markdown(site(f'<h1>Teapots</h1><div class="grid">{"".join(map(card.format, range(12)))}</div>'))
    assert all(f"### [Clay teapot {n}](https://example.com/p{n})\n\nHolds {n} cups of tea." in found for n in range(12))
    assert "CLUTTER" not in found


def test_a_product_keeps_its_price_and_details():
    page = site(f"""<div class="product"><h1>Teapot</h1><p class="price">€19.90</p>
        <div class="description">{paragraphs(prose(2))}
        <ul><li><span>Colour</span><span>Red</span></li></ul></div></div>""")
    assert markdown(page) == "\n\n".join(["# Teapot", "€19.90", *prose(2), "- Colour Red"])


def test_a_heading_with_nothing_under_it_is_dropped():
    assert markdown(f"{paragraphs(prose(5))}<h2>Recently viewed</h2><div></div>") == "\n\n".join(prose(5))


def test_a_page_laid_out_with_a_table_is_read():
    texts = prose(5)
    page = f"<table><tr><td>{links('Menu')}<td><font>{'<br><br>'.join(texts)}</font></table>"
    assert markdown(page) == "\n\n".join(texts)


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("Hello", "Hello"),
        ("<h1>Shop</h1><p>Closed today.</p><p>Back on Monday</p>", "# Shop\n\nClosed today.\n\nBack on Monday"),
        ("<h1>Pack</h1><ul><li>Tent<li>Stove</ul><div>By Friday</div>", "# Pack\n\n- Tent\n- Stove\n\nBy Friday"),
        ("<h1>休業</h1><p>本日休業</p>", "# 休業\n\n本日休業"),
        ('<p>Moved.</p><p><a href="/new">Go on</a></p>', "Moved.\n\n[Go on](https://example.com/new)"),
        ('<h1>Files</h1><ul><li><a href="/a">a.txt</a></ul>', "# Files\n\n- [a.txt](https://example.com/a)"),
        ('<nav><a href="/">Home</a></nav><p>Closed.</p><footer>Small print</footer>', "Closed."),
        ('<div class="menu"><a href="/">Home</a></div><p>Closed.</p><div id="footer">Small print</div>', "Closed."),
        ('<p>Closed.</p><div class="cookie-banner">We use cookies.</div><p hidden>Open.</p>', "Closed."),
    ],
)
def test_a_small_plain_page_is_read_whole(html, expected):
    assert markdown(html) == expected


@pytest.mark.parametrize(
    "html",
    [
        "<footer>Only this</footer>",
        "<nav>Only this</nav><script>go()</script>",
        '<div class="sidebar menu" hidden>Only this</div>',
        '<span class="sr-only">Only this</span>',
        "<body><noscript>Only this</noscript>",
        "<title>Only this</title><frameset></frameset>",
    ],
)
def test_a_page_with_any_text_is_never_empty(html):
    assert markdown(html) == "Only this"


def test_a_page_drawn_by_scripts_gives_its_title_and_description():
    assert (
        markdown('<title>Tea</title><meta name="description" content="All kinds."><div></div>') == "Tea\n\nAll kinds."
    )


def test_a_folder_index_keeps_every_link():
    assert markdown(f"<h1>Index</h1>{links('file', 300)}").count("- [file") == 300


def test_a_recipe_for_cookies_is_no_cookie_notice():
    page = f'<div class="cookie-banner-open"><h1>Oat</h1><div class="cookies">{paragraphs(prose(5))}</div></div>'
    assert markdown(page) == "\n\n".join(["# Oat", *prose(5)])


def test_a_page_with_no_text_is_empty():
    assert markdown("<div><script>go()</script></div>") == ""


def test_a_forest_adds_the_leaf_that_each_tree_reaches():
    # One tree gives 1 up to a first measure of 5 and 2 above it. The other gives 0 up to a second of 0, else 3.
    unused = PAGE_MEASURES - 1
    masks = [[0b1101, 0b1110], [0b0111, 0b1011]] + [[0b1111]] * unused
    forest = Forest([[5], [0]] + [[]] * unused, masks, digits=[0b1010, 0b1001], pass_mark=2)
    for second, margins in ((0, [-1, 0]), (1, [2, 3])):
        assert list(forest.margins([[first, second] + [0] * unused for first in (5, 6)])) == margins


@pytest.mark.parametrize(
    "piece",
    [
        "<p>Some text.</p>",
        "<div>a",
        "<b>a ",
        "<ul><li>",
        "<table><tr><td>a",
        "<a href=b>a</a>",
        "<span>a</span><span>B</span>",
        "<br>",
        "<li></li>",
    ],
)
def test_time_grows_in_step_with_the_page(piece):
    def seconds(count):
        document = Document(piece * count + "end")
        start = time.process_time()
        assert main_markdown(document)
        return time.process_time() - start

    assert seconds(16_000) < 24 * seconds(2_000) + 0.2


TAGS = "div p a b i h1 h2 ul li table tr td th caption pre code nav footer span br hr img svg select frameset noscript"
ATTRIBUTES = ["", " hidden", " class", " href", " href=//[", " href=a", " colspan=0", " rowspan=3", " colspan=²"]
MARKUP = st.lists(
    st.builds(
        "<{}{}{}>".format, st.sampled_from(["", "", "/"]), st.sampled_from(TAGS.split()), st.sampled_from(ATTRIBUTES)
    )
    | st.sampled_from(["word", "```", "\\", "&nbsp;", "---", "\ud800"])
    | st.text(max_size=5),
    max_size=40,
).map("".join)


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(MARKUP | st.binary())
def test_no_page_raises_or_is_changed(body):
    document = Document(body, "https://example.com/")
    before = document.tree.html
    main_markdown(document)
    element_markdown(document.tree.root, document)
    assert document.tree.html == before


def test_a_manuals_code_tables_and_lists_stay_with_its_prose():
    blocks = """<p>Example:</p><div class="highlight"><div><pre>$ dam --open</pre></div></div>
        <div class="table"><p class="title">Table 1</p><div><table><tr><th>Gate</th><th>Flow</th></tr>
        <tr><td>North</td><td>40</td></tr></table></div></div><ul><li>sluice</li><li>weir</li></ul>"""
    text = markdown(site(f"<h1>Dams</h1>{paragraphs(prose(8))}{blocks}"))
    assert text.endswith("Table 1\n\n| Gate | Flow |\n| --- | --- |\n| North | 40 |\n\n- sluice\n- weir")
    assert "Example:\n\n```\n$ dam --open\n```" in text


def test_a_section_whose_id_is_made_of_its_heading_is_not_clutter():
    def section(name, texts):
        return f'<section id="{name}"><h2>Part<a href="#{name}">¶</a></h2>{paragraphs(texts)}</section>'

    texts = prose(12)
    page = site("<h1>Dams</h1>" + section("gates", texts[:10]) + section("related-share-options", texts[10:]))
    assert texts[-1] in markdown(page)


def test_a_model_that_likes_nothing_still_keeps_more_than_a_line(monkeypatch):
    monkeypatch.setattr(Forest, "margins", lambda _, rows: [-1 - number for number in range(len(rows))])
    shelf = f'<div class="content">{links("A book on the shelf, number", 300)}</div>'
    assert "number 150" in markdown(f"<h1>Books</h1>{shelf}")
