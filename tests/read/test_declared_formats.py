import json

import pytest

from netrake.read.declared import read_declared
from netrake.read.document import Document


def records(body):
    found = read_declared(Document(body, "https://shop.example/a/")).records()
    return [(record.type, {name: field.value for name, field in record.fields.items()}) for record in found]


def script(data):
    return f'<script type="application/ld+json">{data if isinstance(data, str) else json.dumps(data)}</script>'


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ('{"@type": "Thing", "name": "two\nlines\there"}', "two\nlines\there"),
        ("{&quot;@type&quot;: &quot;Thing&quot;, &quot;name&quot;: &quot;Kettle&quot;}", "Kettle"),
        ('{"@type": "Thing", "name": "Kettle",};', "Kettle"),
        ('{"@type": "Thing"\n "name": "Kettle"}', "Kettle"),
        ('//<![CDATA[\n{"@type": "Thing", /* why */ "name": "a//b" // so\n}\n//]]>', "a//b"),
        ('<!-- {"@type": "Thing", "name": "Kettle"} -->', "Kettle"),
        ("{'@type': 'Thing', name: 'Ann's kettle'}", "Ann's kettle"),
        ('{"@type": "Thing", "name": "The "best" kettle, 12" wide"}', 'The "best" kettle, 12" wide'),
        ('{"@type": "Thing", "name": "Ann\\\'s \\ud83d\\ude00"}', "Ann's 😀"),
        ('{"@type": "Thing", "size": , "weight": NaN, "name": "Kettle"', "Kettle"),
        ('{"type": "schema:Thing", "schema:name": {"@value": "Tea &amp; cake"}}', "Tea & cake"),
    ],
)
def test_broken_json_ld_is_still_read(text, name):
    assert records(script(text)) == [("Thing", {"name": name})]


def test_a_hopeless_block_leaves_the_others_alone():
    assert records(script("}{ ???") + script({"@type": "Thing", "name": "A"})) == [("Thing", {"name": "A"})]


def test_references_are_followed_across_blocks_and_loops_end():
    article = {"@graph": [{"@type": "Article", "@id": "#a", "author": {"@id": "#p"}}]}
    person = {"@type": "Person", "@id": "#p", "name": "Ann", "subjectOf": {"@id": "#a"}}
    fields = records(script(article) + script(person))[0][1]
    assert (fields["author.name"], fields["author.subjectOf.@id"]) == ("Ann", "#a")


def test_several_nested_items_keep_their_own_values():
    offers = [{"price": 1.5}, {"price": 2, "sku": "B"}]
    assert records(script({"@type": "Product", "offers": offers})) == [("Product", {"offers": offers})]


def test_each_entry_of_a_list_is_a_record():
    entries = [{"@type": "ListItem", "item": {"@type": "Product", "name": name}} for name in "AB"]
    found = records(script({"@type": "ItemList", "itemListElement": entries}))
    assert found[1:] == [("Product", {"name": "A"}), ("Product", {"name": "B"})]


@pytest.mark.parametrize(
    "body",
    [
        """<div itemscope itemtype="https://schema.org/Article">
        <p itemprop="author" itemscope><b itemprop="name">Ann</b></p>
        <h1 itemprop="name">Tea</h1><img itemprop="image" src="t.jpg"></div>""",
        """<div vocab="https://schema.org/" typeof="Article">
        <p property="author" typeof=""><b property="name">Ann</b></p>
        <h1 property="schema:name">Tea</h1><img property="image" src="t.jpg"></div>""",
    ],
)
def test_each_name_stays_with_its_own_item(body):
    assert records(body) == [
        ("Article", {"author.name": "Ann", "name": "Tea", "image": "https://shop.example/a/t.jpg"})
    ]


def test_itemref_brings_in_properties_from_elsewhere():
    body = '<div itemscope itemtype="/Product" itemref="x"></div><p id="x"><b itemprop="sku">K1</b></p>'
    assert records(body) == [("Product", {"sku": "K1"})]


def test_repeated_tags_are_kept_in_order_and_each_format_is_a_record():
    body = """<meta property="og:image" content="/1.jpg"><meta property="og:image" content="/2.jpg">
    <meta property="article:tag" content="tea"><meta name="twitter:card" content="summary">
    <meta name="DC.Title" content="Tea"><meta name="citation_doi" content="10.1/x"><meta name="robots" content="all">"""
    assert records(body) == [
        ("opengraph", {"image": ["/1.jpg", "/2.jpg"], "article:tag": "tea"}),
        ("twitter", {"card": "summary"}),
        ("dublincore", {"title": "Tea"}),
        ("citation", {"doi": "10.1/x"}),
    ]
    assert read_declared(Document(body)).sources == ["opengraph", "twitter", "dublincore", "citation"]


@pytest.mark.parametrize(
    "body",
    [
        """<div class="h-entry"><h1 class="p-name p-4">Tea</h1><b class="p-author h-card">Ann</b>
        <time class="dt-published" datetime="2024-03-05">Tuesday</time></div>""",
        """<div class="hentry"><h1 class="entry-title">Tea</h1><b class="author vcard"><i class="fn">Ann</i></b>
        <abbr class="published" title="2024-03-05">Tuesday</abbr></div>""",
    ],
)
def test_both_generations_of_microformats_give_the_same_record(body):
    fields = {"name": "Tea", "author.@type": "h-card", "author.name": "Ann", "published": "2024-03-05"}
    assert records(body) == [("h-entry", fields)]


def test_height_classes_are_not_microformats():
    assert read_declared(Document('<div class="h-full search-item"><p class="p-name">x</p></div>')).sources == []


def test_a_field_names_its_format_and_place():
    document = Document('<div itemscope itemtype="/Product"><p>x</p><p itemprop="name">Kettle</p></div>')
    declared = read_declared(document)
    field = declared.records()[0].fields["name"]
    assert (declared.types, field.source) == (["Product"], "microdata")
    assert document.tree.select_one(field.where).text == "Kettle"
