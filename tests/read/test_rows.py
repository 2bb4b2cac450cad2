import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from netrake.read.document import Document
from netrake.read.rows import induce_rows

LINKS = "".join(f"<li><a href='/s/{n}'><b>Section {n}</b> <span>All about part {n}</span></a>" for n in range(30))
SENTENCE = "A stove needs dry wood, a clean flue and a steady draught to burn well. "


def rows_of(content: str) -> list[dict[str, str]]:
    page = f"<nav><ul>{LINKS}</ul></nav><h1>Stoves</h1>{content}<div class=site-footer><ul>{LINKS}</ul></div>"
    records = induce_rows(Document(page, "https://shop.example/"))
    assert all(value.source == "induced" for record in records for value in record.fields.values())
    return [{name: value.value for name, value in record.fields.items()} for record in records]


def card(n: int, extra: str = "") -> str:
    return (
        f"<div class='{'odd' if n % 2 else 'even'} card item-{n}'><a href='/p/{n}'><img data-src='/{n}.jpg'></a>{extra}"
        f"<h3><a href='/p/{n}'>Stove <b>mo</b>del {n}</a></h3><span class=cost><i>$</i>{n}<sup>.50</sup></span>"
        f"<span class=stock>In stock</span><a href='/cart?add={n}'>Add to cart</a><button>Save {n}</button></div>"
    )


def post(n: int, text: str, replies: str = "") -> str:
    facts = [f"<li><b>Posts:</b> {n}0</li>", f"<li><b>Joined:</b> 201{n}</li>"]
    return (
        f"<article class=post><div class=who><a class=username href='/u/{n}'>user{n}</a>"
        f"<ul>{''.join(facts[:: 1 if n % 2 else -1])}</ul></div><time datetime='2024-01-0{n}'>day {n}</time>"
        f"<div class=body>{text}</div>{replies}</article>"
    )


def maker(n: int) -> str:
    return f"<a href='https://maker{n}.example/'>Maker {n}</a>"


def listed(numbers, item=maker) -> str:
    return "<ul>" + "".join(f"<li>{item(n)}</li>" for n in numbers) + "</ul>"


def test_cards_give_named_fields_without_their_buttons():
    rows = rows_of("".join(map(card, range(1, 9))))
    assert len(rows) == 8
    assert rows[1] == {
        "image": "https://shop.example/2.jpg",
        "title": "Stove model 2",
        "url": "https://shop.example/p/2",
        "price": "$2.50",
        "availability": "In stock",
    }


def test_names_stay_when_some_rows_have_more_parts():
    plain = rows_of("".join(map(card, range(1, 7))))
    mixed = rows_of("".join(card(n, "<span class=badge>New</span>" * (n < 3)) for n in range(1, 7)))
    assert mixed == [row | {"badge": "New"} for row in plain[:2]] + plain[2:]


def test_a_grid_in_several_lines_is_one_listing():
    lines = "".join(f"<div class=line>{''.join(card(4 * line + n) for n in range(4))}</div>" for line in range(5))
    assert [row["title"] for row in rows_of(lines)] == [f"Stove model {n}" for n in range(20)]


def test_a_wrapper_named_after_the_filters_does_not_hide_the_listing():
    assert len(rows_of(f"<div class=with-filters>{''.join(map(card, range(8)))}</div>")) == 8


def test_content_is_not_taken_for_the_header_that_is_built_like_it():
    assert len(rows_of(f"<div id=header><b>Shop</b></div><div id=results>{''.join(map(card, range(8)))}</div>")) == 8


def test_a_post_keeps_its_text_whole_and_labels_name_their_values():
    texts = [f"<p>{SENTENCE}</p><p>See <a href=/x>this</a> too</p>", "Thanks!", f"<p>{SENTENCE}</p>", "One<br>two"]
    rows = rows_of("".join(post(n, text) for n, text in enumerate(texts, 1)))
    assert [row["text"] for row in rows] == [f"{SENTENCE}See this too", "Thanks!", SENTENCE.strip(), "One two"]
    assert rows[1] == {
        "author": "user2",
        "author_url": "https://shop.example/u/2",
        "posts": "20",
        "joined": "2012",
        "date": "2024-01-02",
        "text": "Thanks!",
    }


def test_the_opening_post_and_nested_replies_are_rows_too():
    replies = post(2, SENTENCE * 2, post(3, "Nested")) + "".join(post(n, SENTENCE * n) for n in (4, 5, 6))
    rows = rows_of(f"<div class=question>{post(1, SENTENCE)}</div><div class=answers>{replies}</div>")
    assert [row["author"] for row in rows] == [f"user{n}" for n in range(1, 7)]
    assert "Nested" not in str(rows[1])


def test_a_table_is_named_by_its_headers_with_spans_laid_out():
    rows = rows_of(
        "<table><thead><tr><th rowspan=2>Town<th colspan=2>People<tr><th>1990<th>2020</thead>"
        "<tr><td rowspan=2><a href=/a>Ash</a><td>10<td>20<tr><td>11<td>21<tr><td colspan=3>North"
        "<tr class=far><td>Birch<td><td>40<tr><td>Cedar<td>5<td>6</table>"
    )
    assert rows[1:3] == [
        {"town": "Ash", "town_url": "https://shop.example/a", "people_1990": "11", "people_2020": "21"},
        {"town": "Birch", "people_2020": "40"},
    ]


def test_a_first_line_in_bold_is_a_header():
    lines = "".join(f"<tr><td>Town {n}<td>{n}" for n in range(5))
    assert rows_of(f"<table><tr><td><b>Name</b><td><b>Share %</b>{lines}</table>")[0] == {
        "name": "Town 0",
        "share_percent": "0",
    }


def test_headings_with_links_begin_rows():
    entries = "".join(f"<h3><a href=/n/{n}>Note {n}</a></h3><p>Part {n}. {SENTENCE}</p>" for n in range(6))
    assert rows_of(entries)[5] == {
        "title": "Note 5",
        "url": "https://shop.example/n/5",
        "text": f"Part 5. {SENTENCE.strip()}",
    }


@pytest.mark.parametrize(
    "content",
    [
        "",
        "".join(f"<h2>Part {n}</h2><p>{n} {SENTENCE * 4}<a href=/{n}>More</a></p>" for n in range(8)),
        "".join(f"<section><h2>Part {n}</h2><p>{n} {SENTENCE * 6}</p><p>{n}</p></section>" for n in range(8)),
        f"<p>{SENTENCE * 40}</p><div class=related>{''.join(map(card, range(4)))}</div>",
        f"<p>{SENTENCE * 10}</p>{listed(range(12))}",
        f"<div class=menu>{listed(range(12))}</div>",
        f"<p>Ask {' or '.join(map(maker, range(12)))} today.</p>",
        listed(range(12)).replace("https://", "#"),
    ],
    ids=["menus alone", "headings", "sections", "related items", "see also", "menu", "sentence", "contents"],
)
def test_a_page_with_no_listing_has_no_rows(content):
    assert rows_of(content) == []


@pytest.mark.parametrize(
    "make",
    [
        lambda n: "".join(map(card, range(n))),
        lambda n: "<div class=a><a href=/>x</a>" * n,
        lambda n: "<dl>" + "<dt><a href=/>x</a><dd>y" * n,
        lambda n: "<table><tr><th>a<th>b" + "<tr><td colspan=9999 rowspan=9999>1<td>2" * n,
    ],
    ids=["cards", "nesting", "terms", "spans"],
)
def test_a_huge_page_is_read_in_reasonable_time(make):
    document = Document(make(3000))
    start = time.process_time()
    induce_rows(document)
    assert time.process_time() - start < 5


PIECES = ["<li>", "<div class=a>", "</div>", "<a href=//[>", "<a href=/x>", "</a>", "<img srcset=,>", "<table>", "<tr>"]
PIECES += [
    "<td colspan=²>",
    "<th>",
    "<dt>",
    "<dd>",
    "<h2>",
    "<time>",
    "<b>Size:</b>",
    "$1",
    "word",
    "<p>",
    "<frameset>",
]


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=10), st.lists(st.sampled_from(PIECES), max_size=4))
def test_no_markup_makes_induction_raise(repeated, before):
    page = "".join(before) + "".join(f"{''.join(repeated)}{n}".replace("word", f"w{n}") for n in range(6))
    for record in induce_rows(Document(page, "https://shop.example/")):
        assert all(name and value.value for name, value in record.fields.items())


def test_the_way_up_is_no_row_of_a_directory_listing():
    names = ["Parent Directory", "a.txt", "b.txt", "c.txt"]
    rows = "".join(f"<tr><td><a href='/{n}'>{name}</a><td>{n}K" for n, name in enumerate(names))
    assert [row["name"] for row in rows_of(f"<table><tr><th>Name<th>Size{rows}</table>")] == names[1:]


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("$19<sup>99</sup>", "$19.99"),
        ("$19<sup>.99</sup>", "$19.99"),
        ("1.299<span class=price-cents>90</span> €", "1.299,90 €"),
        ("$19<sup>1</sup>", "$19¹"),
        ("3×10<sup>-6</sup> m<sup>2</sup>", "3×10⁻⁶ m²"),
        ("1<sup>st</sup>", "1st"),
        ("<img src=tick.png alt=Yes>", "Yes"),
        ("<img src=flag.png>", "https://shop.example/flag.png"),
    ],
)
def test_a_cell_reads_as_it_is_shown(cell, value):
    rows = "".join(f"<tr><td>Stove {n}<td>{cell}" for n in range(4))
    assert rows_of(f"<table><tr><th>Name<th>Value{rows}</table>")[0] == {"name": "Stove 0", "value": value}


def test_a_card_s_raised_cents_are_no_hundreds():
    cards = "".join(card(n, f"<div class=rent>${n}9<sup>90</sup></div>") for n in range(1, 7))
    assert "$19.90" in rows_of(cards)[0].values()


MAKERS = [{"title": f"Maker {n}", "url": f"https://maker{n}.example/"} for n in range(12)]


@pytest.mark.parametrize(
    "content",
    [
        listed([*range(12), 0]),
        "<br>".join(map(maker, range(12))),
        "".join(f"<p><b>{maker(n)}</b></p>" for n in range(12)),
        "".join(f"<section><h2>Town {n}</h2>{listed(range(n, n + 4))}</section>" for n in (0, 4, 8)),
        listed((0, 4, 8), lambda n: maker(n) + listed(range(n + 1, n + 4))),
    ],
    ids=["list", "lines", "paragraphs", "sections", "levels"],
)
def test_a_list_of_bare_links_gives_a_row_for_each(content):
    assert rows_of(f"<p>Makers near you.</p>{content}") == MAKERS


def test_menus_that_no_markup_names_stay_out_of_a_list_of_links():
    menu = "<div>" + listed(range(5), lambda n: f"<a href=/{n}>Go {n}</a>") + "</div>"
    page = f"{menu}<div><h1>Makers</h1>{listed(range(12))}</div>{menu}"
    rows = induce_rows(Document(page, "https://shop.example/"))
    assert [row.fields["title"].value for row in rows] == [each["title"] for each in MAKERS]
    assert induce_rows(Document(menu, "https://shop.example/")) == []


def test_links_with_dates_keep_them():
    assert rows_of(listed(range(12), lambda n: f"<span>20{n:02}-01-01</span> {maker(n)}"))[0]["date"] == "2000-01-01"
