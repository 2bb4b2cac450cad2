import json

import msgspec
import pytest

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
    ("kind", "title", "heading", "shown_wins"),
    [
        ("Article", "Best green teas of 2024", "We tasted forty green teas, and these are best", True),
        ("Article", "Another wording altogether", "We tasted forty green teas, and these are best", False),
        ("Article", "Best green teas of 2024", "Sign up for our letter", False),
        ("Product", "Best green teas of 2024", "We tasted forty green teas, and these are best", False),
    ],
)
def test_an_articles_headline_wins_over_a_copy_of_its_title_element(kind, title, heading, shown_wins):
    body = (
        f"<title>{title}</title>" + script({"@type": kind, "name": "Best green teas of 2024"}) + f"<h1>{heading}</h1>"
    )
    found = read(body)[0]["title"]
    assert (found.value, found.key) == ((heading, "h1") if shown_wins else ("Best green teas of 2024", "name"))


def test_a_date_line_inside_the_heading_does_not_enter_the_title():
    tags = "<title>On green tea</title>" + script({"@type": "Article", "headline": "On green tea"})
    heading = "<h1>On green tea <small>5 March 2024 in Drinks and Food</small></h1>"
    assert summary(tags + heading)["title"] == "On green tea"


@pytest.mark.parametrize(
    "body",
    [
        "<title>On green tea - A Blog About Hot Drinks</title><h1>A Blog About Hot Drinks</h1><h1>On green tea</h1>",
        '<title>Drinks: On green tea</title><h1><a href="https://acme.example">Drinks</a></h1><h2>On green tea</h2>',
        "<title>A Blog About Hot Drinks - On green tea</title><h1>On green tea</h1>",
    ],
)
def test_a_heading_that_names_the_site_is_not_the_title(body):
    assert summary(body)["title"] == "On green tea"


@pytest.mark.parametrize(
    ("shown", "published"),
    [("2024-03-05T19:00:00-08:00",) * 2, ("2024-03-05T18:00:00-08:00", "2024-03-06T03:00:00+00:00")],
)
def test_a_moment_in_utc_is_given_in_the_pages_own_zone_if_it_states_one(shown, published):
    body = f'<meta property="article:published_time" content="2024-03-06T03:00:00Z"><time datetime="{shown}"></time>'
    assert summary(body) == {"published": published}


@pytest.mark.parametrize(("language", "published"), [("en-GB", "2024-03-05"), ("en-US", None), ("en", None)])
def test_english_settles_the_order_of_a_date_only_with_a_country_that_writes_the_day_first(language, published):
    assert summary(f'<html lang="{language}"><meta name="date" content="05/03/2024">').get("published") == published


@pytest.mark.parametrize(
    ("byline", "author"),
    [("By Ann Lee with Bob Roe", "Ann Lee with Bob Roe"), ("Autoren Ann Lee und Bob Roe", "Ann Lee und Bob Roe")]
    + [(f"{lead} Ann Lee", "Ann Lee") for lead in ("Gastbeitrag von", "Guest post by")],
)
def test_a_byline_is_known_by_its_opening_words(byline, author):
    assert visible(f"<h1>Tea</h1><p>{byline}</p>") == {"author": author}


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


def test_a_currency_may_follow_its_amount_in_an_element_of_its_own():
    assert visible('<h1>Tea</h1><p class="big"><b>294</b> <i>zł</i></p>') == {"price": "294", "currency": "PLN"}


@pytest.mark.parametrize(
    ("shown", "path", "sku"),
    [
        ("<p><b>Product code - </b>TK-100</p>", "kettle", "TK-100"),
        ("<p>Varenummer: TK-100</p>", "kettle", "TK-100"),
        ('<p class="sku">TK-100</p>', "kettle", "TK-100"),
        ("", "kettle?sku=TK-100&ref=a", "TK-100"),
        ("", "kettles/steel-kettle-774411.html", "774411"),
        ("<p>Size: 130x170</p>", "blanket-130x170", None),
        ("", "774411/kettle", None),
    ],
)
def test_a_products_code_is_found_by_label_class_or_address(shown, path, sku):
    body = script(product("Tea", "5")) + f'<h1 class="name">Tea</h1>{shown}'
    assert visible(body, f"https://acme.example/{path}").get("sku") == sku


def test_the_number_of_a_page_that_declares_no_product_is_a_code_only_if_its_picture_bears_it():
    body, url = '<h1>Tea</h1><p class="price">£5</p>', "https://acme.example/774411"
    assert "sku" not in visible(body, url)
    assert visible('<meta property="og:image" content="/774411_big.jpg">' + body, url)["sku"] == "774411"


def test_the_prices_of_linked_cards_are_not_the_pages():
    card = '<li><a href="/mug"><img src="m.jpg"></a><span class="price">£4.00</span></li>'
    assert visible(f"<h1>Tea</h1><ul>{card * 3}</ul>") == {}


def test_a_small_page_without_classes_gets_the_same_guesses_as_a_large_one():
    assert visible("<h1>Tea</h1><p>294 zł</p>") == {"price": "294", "currency": "PLN"}
    assert visible(script(product("Tea", "5")) + "<h1>Tea</h1>", f"{URL}?sku=TK-100") == {"sku": "TK-100"}


@pytest.mark.parametrize(
    ("tagged", "shown", "published"),
    [
        ("2024-03-09", "9 March 2024", "2024-03-09"),
        ("2024-03-09", "5 March 2024", "2024-03-05"),
        ("2024-03-09", "20 March 2024", "2024-03-05"),
        ("2024-03-09", "Updated 9 March 2024", "2024-03-05"),
        ("2024-03-06", "6 March 2024", "2024-03-05"),  # a time zone may explain one day
    ],
)
def test_of_two_declared_days_the_one_that_is_shown_wins(tagged, shown, published):
    item = json.dumps({"@type": "Article", "headline": "Tea", "datePublished": "2024-03-05"})
    head = f'<script type="application/ld+json">{item}</script><meta name="date" content="{tagged}">'
    assert summary(f"{head}<h1>Tea</h1><p>{shown}</p>")["published"] == published


def test_a_date_on_a_short_line_comes_before_one_in_a_sentence():
    sentence = "<p>The first harvest of the new garden was brought in on 2 May 2023, in the rain.</p>"
    assert visible(f"<p>5 March 2024</p><h1>Tea</h1>{sentence}")["published"] == "2024-03-05"


@pytest.mark.parametrize("label", ["Founded:", "Dabei seit", "Inscrit le"])
def test_the_day_that_a_member_joined_is_not_the_date_of_a_post(label):
    assert visible(f"<h1>Tea</h1><p>{label} 2 May 2020</p><p>5 March 2024</p>")["published"] == "2024-03-05"


def test_a_date_in_a_side_box_counts_only_if_it_alone_is_called_the_date_of_publication():
    def side(*lines):
        return visible('<h1>Tea</h1><div class="sidebar">' + "".join(f'<p class="date">{line}</p>' for line in lines))

    assert side("Published 5 March 2024") == {"published": "2024-03-05"}
    assert side("5 March 2024") == side("Published 5 March 2024", "Published 9 March 2024") == {}
