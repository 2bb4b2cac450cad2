"""Learning is tried on made-up sites: three pages to learn from, and more that it has not seen."""

import random
from collections.abc import Callable

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from netrake.errors import UsageError
from netrake.read.document import Document
from netrake.read.fields import load_fields, read_fields
from netrake.read.learn import learn_fields

Facts = dict[str, str]
MAKERS = ["Alder", "Birch & Sons", "Cedar Works", "Damson", "Elm"]
LABELS = {"maker": "Maker", "weight": "Weight", "depth": "Depth", "price": "Price", "code": "Part No."}


def facts_of(number: int) -> Facts:
    """The first page has every fact. The others lack one, and have the rest in any order."""
    chance = random.Random(number)
    facts = {
        "maker": MAKERS[number % 5],
        "weight": f"{number + 11} kg",
        "depth": f"{number + 40} cm",
        "price": f"${number + 19}.90",
        "code": f"{7100 + 13 * number}",
    }
    names = list(facts)
    if number > 1:
        chance.shuffle(names)
        names.pop()
    return {name: facts[name] for name in names}


def site_page(number: int, content: str) -> Document:
    menu = "".join(f"<li><a href='/maker/{n}'>{maker}</a></li>" for n, maker in enumerate(MAKERS))
    offer = "<div class=box><span>Free delivery this week</span></div>" * (number % 3 == 2)
    return Document(
        f"<title>Stove {number} - Shop</title><table><tr><td><ul class=side>{menu}</ul><td>{offer}"
        f"<h1>Stove {number}</h1>{content}"
        "<div class=also><b>Also bought</b> <span class=cost>$19.90</span></div></table>",
        f"https://shop.example/{number}",
    )


def each(pattern: str, around: str = "{}") -> Callable[[Facts], str]:
    return lambda facts: around.format("".join(pattern.format(LABELS[name], value) for name, value in facts.items()))


def columns(facts: Facts) -> str:
    heads, cells = (f"<th>{LABELS[name]}" for name in facts), (f"<td>{value}" for value in facts.values())
    return f"<table><tr>{''.join(heads)}<tr>{''.join(cells)}</table>"


LAYOUTS = {
    "th and td": each("<tr><th>{}</th><td>{}</td></tr>", "<table>{}</table>"),
    "plain cells": each("<tr><td>{}</td><td>{}</td></tr>", "<table>{}</table>"),
    "fonts and a spacer": each(
        "<tr><td><font><b>{}:&nbsp;</b></font><td>&nbsp;<td><font>{}</font>", "<table>{}</table>"
    ),
    "a cell for the colon": each("<tr><td>{}<td>:<td>{}", "<table>{}</table>"),
    "label in the row above": each("<tr><td><b>{}</b><tr><td>{}", "<table>{}</table>"),
    "cells in one row": each("<td class=k>{}:<td class=v>{}", "<table><tr>{}</table>"),
    "definition list": each("<dt>{}</dt>\n<dd>{}</dd>", "<dl>{}</dl>"),
    "bold labels and breaks": each("<b>{}:</b> {}<br>\n", "<p>{}</p>"),
    "colon outside the bold": each("<b>{}</b>: {}<br>", "<p>{}</p>"),
    "label above a break": each("<strong>{}</strong><br>{}<br><br>", "<div>{}</div>"),
    "one text node a line": each("{}: {}<br>", "<div>{}</div>"),
    "one text node for all": each("{}: {} | ", "<p>{}</p>"),
    "list items": each("<li>{}: {}</li>", "<ul>{}</ul>"),
    "bare label and link": each("{}: <a href='/find'>{}</a><br>", "<div>{}</div>"),
    "spans": each("<div class=row><span class=k>{}</span> <span class=v>{}</span></div>"),
    "headings": each("<div class=info><h5>{}:</h5><div class=content><a href='/find'>{}</a></div></div>"),
    "comments between": each("<div><i>{}:</i> <!-- value --> {}</div>"),
    "column headers": columns,
}


def read(document: Document, fields) -> dict:
    return read_fields(document, load_fields(fields))[0]


@pytest.mark.parametrize("samples", [1, 3])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_labelled_values_are_found_when_rows_move_and_missing_ones_give_nothing(layout, samples):
    pages = [site_page(number, LAYOUTS[layout](facts_of(number))) for number in range(12)]
    for name in ("maker", "weight", "price"):
        fields = learn_fields(pages[:samples], {name: facts_of(0)[name]})
        got = [read(page, fields).get(name) for page in pages]
        assert got == [facts_of(number).get(name) for number in range(12)], fields.to_toml()


def test_the_values_may_be_on_any_of_the_pages():
    pages = [site_page(number, LAYOUTS["th and td"](facts_of(number))) for number in (4, 0, 1, 5)]
    fields = learn_fields(pages[:3], {"name": "Stove 1", "weight": "12 kg"})
    assert read(pages[0], fields) == {"name": "Stove 4", "weight": facts_of(4).get("weight")}


@pytest.mark.parametrize(
    ("template", "shown", "wanted", "elsewhere"),
    [
        ("<h2>{}</h2>", ["Low Tide (1998)", "Harbour (2004)", "The Long Way (2011)"], "1998", "2011"),
        ("<h2>{}</h2>", ["Low Tide (1998)", "Harbour (2004)", "The Long Way (2011)"], "Low Tide", "The Long Way"),
        ("<p class=by>by {}, staff</p>", ["A. One", "B. Two", "C. Three"], "A. One", "C. Three"),
        ("<p class=size>{} kg</p>", ["12", "7", "130"], "12", "130"),
        ("<div class=stars data-score='{}'></div>", ["4.5", "3.0", "2.5"], "4.5", "2.5"),
        ("<meta itemprop=sku content='{}'>", ["K-1", "K-2", "K-3"], "K-1", "K-3"),
        ("<a class=pdf href='/{}.pdf'>Manual</a>", ["a", "b", "c"], "/a.pdf", "https://shop.example/c.pdf"),
        ("<img id=photo src='/{}.jpg'>", ["a", "b", "c"], "https://shop.example/a.jpg", "https://shop.example/c.jpg"),
        ("<p class=now>${}<sup>.50</sup></p>", ["7", "8", "12"], "$7.50", "$12.50"),
        ("<p class=kind>{}</p>", ["Cast iron", "Steel", "Clay"], "CAST  IRON", "Clay"),
        ("<p class=at>{}<br>Open daily</p>", ["1 Mill Rd", "22 High St", "3 Low Rd"], "1 Mill Rd", "3 Low Rd"),
        ("<p>{}</p>", ["<b>Author:</b> <a>Aa</a>", "<b>Author:</b> <a>Bb</a>", "<b>Authors:</b> Cc"], "Aa", "Cc"),
        ("<p>{}</p>", ["<b>Size:</b> 3<br><b>Age:</b> 4", "<b>Size:</b> 5", "<b>Size:</b> <b>Age:</b> 6"], "3", None),
        ("<p><b>Maker's mark:</b> {}</p>", ["Oak", "Ash", "Yew"], "Oak", "Yew"),
        ("<span id=ctl00_Main_lblCity>{}</span>", ["Leeds", "York", "Hull"], "Leeds", "Hull"),
    ],
)
def test_a_value_is_learned_wherever_it_sits(template, shown, wanted, elsewhere):
    pages = [site_page(number + 20, template.format(text)) for number, text in enumerate(shown)]
    fields = learn_fields(pages[:2], {"value": wanted})
    assert read(pages[2], fields) == {"value": elsewhere}, fields.to_toml()


def listing(start: int) -> Document:
    cards = "".join(
        f"<li class='card c{n}'><a href='/p/{n}'><img src='/{n}.jpg'></a><h3><a href='/p/{n}'>Stove number {n}</a></h3>"
        + (f"<span class=price>${n}.00</span>" if n != 23 else "")
        + "<button>Buy</button></li>"
        for n in range(start, start + 6)
    )
    return Document(
        f"<nav><ul><li><a href=/>Home</a></ul></nav><h1>Stoves</h1><ul>{cards}</ul>", "https://shop.example/"
    )


def test_one_row_of_a_listing_gives_every_row():
    fields = learn_fields([listing(1)], {"name": "Stove number 2", "price": "$2.00", "link": "/p/2"})
    rows = [{name: v.value for name, v in row.fields.items()} for row in read_fields(listing(20), fields)[1]]
    assert [row["price"] for row in rows] == ["$20.00", "$21.00", "$22.00", None, "$24.00", "$25.00"]
    assert rows[5] == {"name": "Stove number 25", "price": "$25.00", "link": "https://shop.example/p/25"}


def test_one_value_of_a_listing_gives_its_column():
    fields = learn_fields([listing(1), listing(7)], {"name": "Stove number 9"})
    assert len(read_fields(listing(20), fields)[1]) == 6


def test_a_row_of_a_table_gives_every_row():
    lines = "".join(f"<tr><td>Town {n}<td>{n}00<td>{n}.5 km" for n in range(1, 7))
    page = Document(f"<table><tr><th>Town<th>People<th>Distance{lines}</table>")
    rows = read_fields(page, learn_fields([page], {"town": "Town 3", "far": "3.5 km"}))[1]
    assert [(row.fields["town"].value, row.fields["far"].value) for row in rows] == [
        (f"Town {n}", f"{n}.5 km") for n in range(1, 7)
    ]


def test_a_value_on_no_page_is_refused_with_the_closest_text():
    with pytest.raises(UsageError, match=r"weight='11 kilos' is on none of the pages; the closest text is '11 kg'"):
        learn_fields([site_page(0, LAYOUTS["th and td"](facts_of(0)))], {"weight": "11 kilos"})


def test_a_number_is_not_found_inside_another():
    with pytest.raises(UsageError, match="none of the pages"):
        learn_fields([Document("<p>119.90</p>")], {"price": "19"})


@pytest.mark.parametrize("want", [{}, {"price": " "}])
def test_an_empty_wish_is_refused(want):
    with pytest.raises(UsageError):
        learn_fields([Document("<p>x</p>")], want)


PIECES = [
    "<b>",
    "</b>",
    "<td>",
    "<table>",
    "<tr>",
    "<o:p>",
    "<p class='a:b 9'>",
    "<br>",
    "<svg>",
    "<a href=it's>",
    "<li>",
]


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(
    st.lists(
        st.sampled_from([*PIECES, "Size:", 'it\'s "x"', "İß", "(", "\\", " ", "&nbsp;", "42", " 42 "]), max_size=14
    )
)
def test_what_is_learned_loads_and_gives_the_example(pieces):
    page = Document("".join(pieces))
    try:
        fields = learn_fields([page], {"n": "42"})
    except UsageError:
        return
    values, rows = read_fields(page, load_fields(fields))
    assert "42" in [value.replace(" ", "") for value in (*values.values(), *(row.fields["n"].value for row in rows))]
