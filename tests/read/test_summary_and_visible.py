import json
import time

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from netrake.read.declared import read_declared
from netrake.read.document import Document
from netrake.read.summary import summarise
from netrake.read.visible import guess_visible

URL = "https://acme.example/kettle"


def read(body, url=URL):
    document = Document(body, url)
    declared = read_declared(document)
    summary = summarise(document, declared)
    visible = guess_visible(document, summary)
    msgspec.json.encode([summary, visible, declared.records(), declared.types])
    assert not summary.keys() & visible.keys()
    return summary, visible


def summary(body, url=URL):
    return {key: answer.value for key, answer in read(body, url)[0].items()}


def visible(body, url=URL):
    return {key: answer.value for key, answer in read("<title>Tea</title>" + body, url)[1].items()}


def script(*items):
    return f'<script type="application/ld+json">{json.dumps(items)}</script>'


def product(name, price, **more):
    return {"@type": "Product", "name": name, "offers": {"price": price}, **more}


def test_a_product_is_summarised_with_the_origin_of_each_value():
    offer = {"price": "1.299,00", "priceCurrency": "eur", "availability": "https://schema.org/InStock"}
    steps = [{"position": 2, "item": {"name": "Kettles"}}, {"position": 1, "name": "Home"}]
    details = {"brand": {"name": "Acme"}, "sku": 12, "gtin13": "4006381333931", "image": ["/k.jpg"], "offers": offer}
    body = '<html lang="de_de"><meta property="og:site_name" content="Acme"><link rel="canonical" href="/k">' + script(
        product("Kettle", 0, aggregateRating={"ratingValue": "4,5"}, **details),
        {"@type": "BreadcrumbList", "itemListElement": steps},
    )
    assert summary(body) == {
        "title": "Kettle",
        "url": "https://acme.example/k",
        "image": "https://acme.example/k.jpg",
        "language": "de-DE",
        "site_name": "Acme",
        "type": "Product",
        "price": "1299.00",
        "currency": "EUR",
        "availability": "InStock",
        "brand": "Acme",
        "sku": "12",
        "gtin": "4006381333931",
        "rating": "4.5",
        "breadcrumb": "Home > Kettles",
    }
    answers, tree = read(body)[0], Document(body).tree
    assert (answers["price"].source, answers["price"].key) == ("jsonld", "offers.price")
    places = [tree.select_one(answers[key].where).tag for key in ("price", "site_name", "url", "language")]
    assert places == ["script", "meta", "link", "html"]


def test_the_product_that_the_heading_names_wins_over_related_ones():
    found = summary(script(product("Mug", "4"), product("Kettle", "30"), product("Pot", "9")) + "<h1>Kettle</h1>")
    assert (found["title"], found["price"]) == ("Kettle", "30")


def test_a_listing_has_no_price():
    assert "price" not in summary(script(product("Mug", "4"), product("Pot", "9")) + "<h1>Everything for tea</h1>")


def test_a_product_advertised_beside_an_article_is_not_its_subject():
    body = script(product("Mug", "4"), {"@type": "Article", "headline": "On tea"}) + "<h1>On tea</h1>"
    assert summary(body) == {"title": "On tea", "type": "Article"}


def test_comments_and_the_site_do_not_describe_the_page():
    comment = {"@type": "Comment", "author": "Bob", "datePublished": "2024-01-01"}
    body = "<title>On tea | Acme</title>" + script(
        {"@type": "Organization", "name": "Acme", "image": "/l.png"}, comment
    )
    assert summary(body + '<meta name="author" content="Acme">') == {"title": "On tea"}


def test_a_variant_that_can_be_bought_speaks_for_the_product():
    offers = {"S": {"price": 5, "availability": "OutOfStock"}, "M": {"price": 6, "availability": "InStock"}}
    body = script(*(product("Shirt", 0, sku=size, offers=offer) for size, offer in offers.items())) + "<h1>Shirt</h1>"
    assert summary(body).items() >= {"sku": "M", "price": "6", "availability": "InStock"}.items()


def test_a_json_number_is_never_ambiguous_but_the_same_text_is():
    assert summary(script(product("Fuel", 1.799)))["price"] == "1.799"
    assert "price" not in summary(script(product("Fuel", "1.799")))


def test_co_authors_are_joined_and_an_address_is_not_an_author():
    people = [{"@id": "#ann"}, "By Bob Roe"]
    body = script({"@type": "Article", "author": people}, {"@type": "Person", "@id": "#ann", "name": "Ann Lee"})
    assert summary(body)["author"] == "Ann Lee, Bob Roe"
    assert summary('<meta property="article:author" content="https://social.example/ann">') == {}


def test_an_unreadable_date_gives_way_to_the_next_source():
    body = script({"@type": "Article", "datePublished": "03/04/2024"}) + '<meta name="dc.date" content="2024-04-03">'
    published = read(body)[0]["published"]
    assert (published.value, published.source) == ("2024-04-03", "dublincore")


def test_a_declared_title_stands_even_if_the_heading_differs():
    assert summary('<meta property="og:title" content="Green tea"><h1>Other words</h1>') == {"title": "Green tea"}


def test_a_title_element_that_the_heading_does_not_repeat_gives_way_to_a_guess():
    assert visible('<h1 class="logo">Shop</h1><h1>Other words</h1>') == {"title": "Other words"}


@pytest.mark.parametrize(
    "byline",
    [
        "<p>By Ann Lee | March 5, 2024</p>",
        '<p>Posted by <a href="/u/1">Ann Lee</a> on <time datetime="2024-03-05">Tuesday</time></p>',
        '<div class="author"><b class="name">Ann Lee</b> Editor</div><span class="date">5 March 2024</span>',
        "<p>Von Ann Lee, 05.03.2024</p>",
    ],
)
def test_a_byline_gives_author_and_date(byline):
    assert visible(f"<h1>Tea</h1>{byline}") == {"author": "Ann Lee", "published": "2024-03-05"}


def test_an_update_is_not_the_date_of_publication():
    body = "<h1>Tea</h1><p>Published 5 March 2024</p><p><b>Updated:</b> 9 April 2024</p>"
    assert visible(body) == {"published": "2024-03-05", "modified": "2024-04-09"}


def test_a_comment_is_not_a_byline():
    assert visible('<h1>Tea</h1><div id="comments"><b class="author">Bob Roe</b><time>5 March 2024</time></div>') == {}


def test_the_address_can_give_the_date():
    assert visible("<h1>Tea</h1>", "https://acme.example/2024/03/05/tea") == {"published": "2024-03-05"}


@pytest.mark.parametrize(
    "offer",
    [
        "<p>Price: £19.90</p><p>SKU: TK-100</p><p>Out of stock</p>",
        """<p class="price"><del>£25.00</del> <b class="price-now">£19<sup>90</sup></b></p><p class="stock">Sold out</p>
        <table><tr><th>Product code</th><td>TK-100</td></tr></table>""",
    ],
)
def test_a_shown_offer_gives_price_code_and_stock(offer):
    expected = {"price": "19.90", "currency": "GBP", "sku": "TK-100", "availability": "OutOfStock"}
    assert visible(f"<h1>Tea</h1>{offer}") == expected


def test_the_prices_of_linked_cards_are_not_the_pages():
    card = '<li><a href="/mug"><img src="m.jpg"></a><span class="price">£4.00</span></li>'
    assert visible(f"<h1>Tea</h1><ul>{card * 3}</ul>") == {}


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
MARKUP = st.sampled_from(
    [
        *("<h1>", "</h1>", "<time>", "</div>", "<title>", "<sup>", "<frameset>", "<template>", "<svg>", "By ", "SKU: "),
        *('<html lang="zz-ZZ">', '<html lang="de">', '<script type="application/ld+json">', "</script>", '{"', "€"),
        '<div itemscope itemtype="Product" id="a" itemref="a b">',
        '<div itemscope itemprop="offers" id="b" itemref="a b">',
        '<b itemprop="price name url" class="price date author">',
        '<div class="h-entry hentry vcard p-author u-url" typeof="Article" property="image">',
    ]
)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.sampled_from(["Product", "Article", "WebPage", "BreadcrumbList"]), st.dictionaries(KEYS, JSON, max_size=6))
def test_no_json_makes_reading_raise(kind, node):
    read(script({"@type": kind, **node}))


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(MARKUP | WORDS | st.text(max_size=5), max_size=25).map("".join) | st.binary())
def test_no_markup_makes_reading_raise(body):
    read(body)


MANY = 10_000
LOOP = [{"@type": "Product", "@id": f"#{n}", "offers": [{"@id": f"#{m}"} for m in range(30)]} for n in range(30)]
OUTSIZED = {
    "references": script(*LOOP),
    "brackets": '<script type="application/ld+json">' + "[" * MANY * 10,
    "quotes": '<script type="application/ld+json">{"a": "' + '" x' * MANY * 5,
    "siblings": "<h1>Tea</h1><div itemscope>" + '<p itemprop="name" class="price date author">By 5</p>' * MANY,
    "nesting": '<div itemscope itemprop="name" class="h-card p-name">a' * MANY,
    "digits": '<h1>Tea</h1><p class="price date">' + "1," * MANY * 5,
}


@pytest.mark.parametrize("name", OUTSIZED)
def test_an_outsized_page_is_read_promptly(name):
    start = time.process_time()
    read(OUTSIZED[name])
    assert time.process_time() - start < 3
