import pytest

from netrake.read.document import Document
from netrake.read.text import element_markdown


def markdown(html, selector="body"):
    document = Document(html, "https://example.com/guide/tea.html")
    return element_markdown(document.tree.select_one(selector), document)


def test_an_element_is_rendered_whole_with_its_own_tag():
    assert markdown("<h2>Tea</h2><p>Other</p>", "h2") == "## Tea"
    assert markdown("<nav>Menu</nav><footer>Small print</footer>") == "Menu\n\nSmall print"


def test_scripts_styles_and_drawings_are_not_text():
    assert markdown("<p>Tea<script>go()</script><style>p{}</style><svg><title>icon</title></svg></p>") == "Tea"


def test_links_and_pictures_get_absolute_addresses():
    html = '<a href="../pots" title="More">Pots</a> <img src="data:," data-src="cup.jpg" alt="A cup">'
    assert markdown(html) == "[Pots](https://example.com/pots) ![A cup](https://example.com/guide/cup.jpg)"


def test_a_base_element_moves_the_links():
    assert markdown('<base href="/shop/"><a href="pots">Pots</a>') == "[Pots](https://example.com/shop/pots)"


@pytest.mark.parametrize("link", ['href="JavaScript:go()"', 'href="http://["', 'name="top"'])
def test_a_link_that_leads_nowhere_is_plain_text(link):
    assert markdown(f"<a {link}>Pots</a>") == "Pots"


def test_a_card_that_is_all_link_keeps_its_blocks():
    html = '<a href="/pot"><h3>Pot</h3><p>Holds a litre.</p></a>'
    assert markdown(html) == "### [Pot](https://example.com/pot)\n\nHolds a litre."


def test_code_keeps_its_language_and_blank_lines():
    code = "def a():\n    pass\n\n\n\\\n---\n\n---\nb = '<*>'"
    assert markdown(f'<pre><code class="language-py">{code}</code></pre>') == f"```py\n{code}\n```"


def test_spanned_cells_leave_values_in_their_columns():
    html = "<table><tr><th colspan=2>Tea<th>Price<tr><td rowspan=2>Green<td>Small<td>3<tr><td>Large<td>5</table>"
    assert markdown(html).splitlines() == [
        "| Tea |  | Price |",
        "| --- | --- | --- |",
        "| Green | Small | 3 |",
        "|  | Large | 5 |",
    ]


def test_rows_of_unequal_length_still_make_a_pipe_table():
    html = "<table><tr><th>Tea<tr><td>Green<td>3<tr><td>Black</table>"
    assert markdown(html).splitlines() == ["| Tea |  |", "| --- | --- |", "| Green | 3 |", "| Black |  |"]


def test_a_huge_span_does_not_make_a_huge_table():
    assert len(markdown("<table><tr><th colspan=9999 rowspan=9999>a<th>b<tr><td>c<td>d</table>")) < 1000


def test_a_long_table_of_nearly_empty_rows_is_plain_text():
    assert markdown("<table><tr>" + "<th>a" * 30 + "<tr><td>b" * 4000).split() == ["a"] * 30 + ["b"] * 4000


def test_a_table_that_lays_out_the_page_becomes_blocks():
    assert markdown("<table><tr><td>Side<td><h1>Tea</h1><p>One.<p>Two.</table>") == "Side\n\n# Tea\n\nOne.\n\nTwo."


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<p><b>Note:&nbsp;</b>hot</p>", "**Note:** hot"),
        ("<p><strong><em>Hot.</em></strong></p>", "***Hot.***"),
        ("<p><b><strong>Hot</strong></b><i> </i></p>", "**Hot**"),
        ("<p><b>Why?<br></b>Because.</p>", "**Why?** Because."),
        ("<p>One</p><p>&nbsp;</p><h2></h2><ul><li></li><li>Two</li></ul>", "One\n\n- Two"),
        ("<hr>One<br><br><br>Two<hr><hr>Three<hr>", "One\n\nTwo\n\n---\n\nThree"),
    ],
)
def test_untidy_markup_gives_tidy_markdown(html, expected):
    assert markdown(html) == expected


def test_text_that_looks_like_markup_stays_text():
    assert markdown("<p><b>&lt;br&gt;</b> &lt;script&gt; *a*</p>") == r"**\<br>** \<script> \*a\*"


def test_a_raised_number_stays_apart_from_its_base():
    assert markdown("10<sup>6</sup>, 2<sup>-n</sup>, the 1<sup>st</sup>") == "10⁶, 2⁻ⁿ, the 1st"
