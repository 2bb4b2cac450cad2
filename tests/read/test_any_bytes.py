"""Whatever a page holds, every reader gives a record that JSON can carry. A hang meets pytest's time limit."""

import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import netrake

seeded = settings(
    derandomize=True, database=None, deadline=None, max_examples=200, suppress_health_check=list(HealthCheck)
)

FIELDS = {
    "fields": {
        "heading": {"select": "h1"},
        "links": {"select": "a", "take": "@href", "all": True},
        "pictures": {"select": "body", "take": "images"},
        "markup": {"select": "//main", "take": "html"},
        "prose": {"select": "body", "take": "markdown", "without": ["nav"]},
    }
}
URLS = st.sampled_from([None, "https://acme.example/", "https://acme.example/2024/13/45/tea-774411?sku=%ff#a"])


def read(body, url="https://acme.example/tea"):
    record = netrake.extract(body, url, induce=True, markdown=True, fields=FIELDS).to_dict()
    assert record["ok"]
    assert json.loads(json.dumps(record, ensure_ascii=False, allow_nan=False).encode()) == record
    return record


def script(data):
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


ODD_WORDS = "Product Article WebPage ItemList #a 1.299 $5 ²³ ٣ 2024-13-45 9999999999999 \ud800 //[ &#xd800;"
NAMES = (
    "@type @id @graph @value @list name url offers price author mainEntity itemListElement item position image "
    "datePublished inLanguage aggregateRating ratingValue availability hasVariant priceSpecification type"
)
WORDS, KEYS = st.sampled_from(ODD_WORDS.split()), st.sampled_from(NAMES.split())
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | WORDS | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=5),
    max_leaves=12,
)
TAGS = st.sampled_from(
    "a b blockquote br button code dd del div dl dt form frameset h1 h2 img li main math nav noscript ol option p "
    "plaintext pre script select sup svg table td template textarea th time title tr ul".split()
)
ATTRIBUTES = st.sampled_from(
    [
        *("", "hidden", 'href="//["', 'href="/a" src="a.jpg"', 'colspan="0" rowspan="-1"', 'colspan="²" start="9e99"'),
        'datetime="2024-03-05T25:00+99:00"',
        'itemscope itemtype="Product" id="a" itemref="a b"',
        'itemscope itemprop="offers" id="b" itemref="a b"',
        'itemprop="price name url sku" class="price date author sku"',
        'class="h-entry hentry vcard p-author u-url" typeof="Article" property="image"',
    ]
)
PIECES = st.sampled_from(
    [
        *("By ", "SKU: ", "€", "`|*", '{"', "<!--", "</div>", "</h1>", "</table>", '<base href="//[">'),
        *('<html lang="zz-ZZ">', '<html lang="de">', '<script type="application/ld+json">', "</script>"),
        *('<meta charset="utf-16">', '<meta name="date" content="2024-03-05T23:00Z">'),
    ]
)
NESTED = st.recursive(
    PIECES | WORDS | st.text(max_size=8),
    lambda inner: st.builds(
        lambda tag, attributes, children, closed, times: (
            (f"<{tag} {attributes}>{''.join(children)}" + f"</{tag}>" * closed) * times
        ),
        TAGS,
        ATTRIBUTES,
        st.lists(inner, max_size=3),
        st.booleans(),
        st.sampled_from([1, 1, 4]),  # repeats make rows
    ),
    max_leaves=12,
)

OFFER = {"price": "1.299,00", "priceCurrency": "EUR", "availability": "InStock"}
ITEM = {"@type": "Product", "name": "Green tea", "datePublished": "2024-03-05T23:00:00Z", "offers": [OFFER]}
CARD = '<li class="card"><a href="/tea/{0}"><img src="{0}.jpg">Tea number {0}</a> <b class="price">{0},50 €</b></li>'
PAGE = f"""<html lang="de"><meta charset="utf-8"><title>Green tea | Acme</title>{script(ITEM)}
<nav><a href="/">Home</a></nav><main><h1>Green tea</h1><p>Von Ann Lee, 5. März 2024</p><p>SKU: TK-100</p>
<p>{"Pour the water when it has cooled a little. " * 30}</p><pre><code>steep(80)</code></pre>
<table><tr><th>Leaf<th>Minutes<tr><td>Sencha<td>2<tr><td colspan="2">Others vary</table>
<ul>{"".join(map(CARD.format, range(1, 6)))}</ul></main>""".encode()
PLACES = st.sampled_from([at for at, byte in enumerate(PAGE) if byte in b'<>"=:,{}[]/'])
EDITS = st.tuples(PLACES, st.integers(0, 20), st.binary(max_size=4) | PIECES.map(str.encode))


def test_the_page_that_is_damaged_below_gives_work_to_every_reader():
    record = read(PAGE)
    assert record["summary"]["price"]["value"] == "1299.00"
    assert record["visible"]["sku"]["value"] == "TK-100"
    assert {"Product", "row"} == {found["type"] for found in record["records"]}
    assert "Pour the water" in record["markdown"]
    assert all(record["fields"].values())


@seeded
@given(st.sampled_from([b"", b"\xef\xbb\xbf", b"\xff\xfe", b"<h1>"]), st.binary(max_size=300), URLS)
def test_no_bytes_make_reading_raise(start, rest, url):
    read(start + rest, url)


@seeded
@given(st.lists(EDITS, min_size=1, max_size=8), URLS)
def test_no_damage_to_a_page_makes_reading_raise(edits, url):
    body = PAGE
    for at, cut, added in edits:
        body = body[:at] + added + body[at + cut :]
    read(body, url)


@seeded
@given(st.lists(NESTED, max_size=4).map("".join), st.sampled_from(["", PAGE.decode()]), URLS)
def test_no_nesting_of_elements_makes_reading_raise(markup, page, url):
    read(page + markup, url)


@seeded
@given(st.sampled_from(["Product", "Article", "WebPage", "BreadcrumbList"]), st.dictionaries(KEYS, JSON, max_size=6))
def test_no_json_ld_makes_reading_raise(kind, node):
    read(script({"@type": kind, **node}))


MANY = 10_000
LOOP = [{"@type": "Product", "@id": f"#{n}", "offers": [{"@id": f"#{m}"} for m in range(30)]} for n in range(30)]
OUTSIZED = {
    "references": script(LOOP),
    "brackets": '<script type="application/ld+json">' + "[" * MANY * 10,
    "quotes": '<script type="application/ld+json">{"a": "' + '" x' * MANY * 5,
    "siblings": "<h1>Tea</h1><div itemscope>" + '<p itemprop="name" class="price date author">By 5</p>' * MANY,
    "nesting": '<div itemscope itemprop="name" class="h-card p-name">a' * MANY,
    "digits": '<h1>Tea</h1><p class="price date">' + "1," * MANY * 5,
    "tables": "<table><tr><td colspan=1000 rowspan=1000>a" * (MANY // 10),
    "lists": "<ul><li><a href=a>a</a>" * MANY,
    "emphasis": "<p>" + "<b><i>a " * MANY,
}


@pytest.mark.parametrize("name", OUTSIZED)
def test_an_outsized_page_is_read_to_its_end(name):
    read(OUTSIZED[name])


def test_a_number_in_broken_json_ld_is_not_a_type():
    assert read('<script type="application/ld+json">{"@type": 0,}</script>')["types"] == []
