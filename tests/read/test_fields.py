import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from netrake.errors import UsageError
from netrake.read.document import Document
from netrake.read.fields import Field, Fields, load_fields, quick_fields, read_fields
from netrake.read.values import Record, Value

PAGE = """<title>Stoves</title><div class=page>
<div class="about"><h2>Cast<i>iron</i></h2> <p>Burns <b>wood</b>.<img src="a.jpg"></p><script>track()</script>
<div class=advert><p>Buy now</p><img src="/ad.gif"></div>
<p>Weight: 12 kg (boxed)<img src="data:," data-src="b.jpg"></p></div>
<ul><li class=item><a name=top></a><a href="/one" title=" First ">One</a><span class=price>$1</span>
<li class=item><a href="two">Two</a><li class=item></ul></div>"""


def page() -> Document:
    return Document(PAGE, "https://shop.example/stoves/")


def value(**field):
    return read_fields(page(), load_fields({"fields": {"it": field}}))[0]["it"]


@pytest.mark.parametrize(
    ("field", "expected"),
    [
        ({"select": ".about"}, "Cast iron Burns wood . Buy now Weight: 12 kg (boxed)"),
        ({"select": ".about h2", "take": "html"}, "<h2>Cast<i>iron</i></h2>"),
        ({"select": ".about", "xpath": "./p/b | .//i", "take": "html"}, "<i>iron</i><b>wood</b>"),
        ({"select": ".about", "xpath": "./p/b | .//i"}, "iron wood"),
        ({"select": ".advert", "xpath": ".//img", "take": "html"}, '<img src="/ad.gif">'),
        ({"select": ".advert", "xpath": "//p"}, "Buy now"),
        ({"select": "ul", "xpath": "count(li)"}, "3"),
        ({"select": "h2", "xpath": "string()"}, "Castiron"),
        ({"select": "//h2/text()"}, "Cast"),
        ({"select": "(//li)[2]"}, "Two"),
        ({"select": "script"}, "track()"),
        ({"select": "a", "take": "@href"}, "https://shop.example/one"),
        ({"select": "a", "take": "@title"}, "First"),
        ({"select": "li"}, "One $1"),
        ({"select": "li", "all": True}, ["One $1", "Two"]),
        ({"select": "p", "after": "Weight:", "before": "("}, "12 kg"),
        ({"select": "p", "after": "Weight:", "before": ";"}, "12 kg (boxed)"),
        ({"select": "p", "after": "Depth:"}, None),
        ({"select": ".nothing"}, None),
        ({"select": "h2", "take": "images"}, None),
        ({"select": ".advert img", "take": "images"}, ["https://shop.example/ad.gif"]),
        ({"select": ".about", "without": [".page .advert", "./h2", "p:last-child"]}, "Burns wood ."),
    ],
)
def test_a_field_gives_what_it_asks_for(field, expected):
    assert value(**field) == expected


def test_images_are_absolute_and_lazy_ones_give_their_real_address():
    images = value(select=".about", take="images", without=[".advert"])
    assert images == ["https://shop.example/stoves/a.jpg", "https://shop.example/stoves/b.jpg"]


def test_markdown_keeps_emphasis_and_leaves_out_what_is_unwanted():
    markdown = value(select=".about", take="markdown", without=[".advert"])
    assert "**wood**" in markdown
    assert "Buy now" not in markdown


def test_leaving_a_part_out_does_not_change_the_page():
    document = page()
    before = document.tree.html
    read_fields(document, load_fields({"fields": {"it": {"select": ".about", "without": ["p"]}}}))
    assert document.tree.html == before


def test_rows_give_records_with_selectors_relative_to_each():
    fields = quick_fields(["link=a@href", "price=//span", "shop=/html/head/title"], Fields(rows="li.item:has(a)"))
    values, records = read_fields(page(), fields)
    assert values == {}
    assert records[1] == Record(
        "row",
        {
            "link": Value("https://shop.example/stoves/two", "fields"),
            "price": Value(None, "fields"),
            "shop": Value("Stoves", "fields"),
        },
    )


def test_a_row_in_which_nothing_matches_is_left_out():
    assert len(read_fields(page(), quick_fields(["name=a"], Fields(rows="li")))[1]) == 2


@pytest.mark.parametrize(
    ("text", "field"),
    [
        ("x=.price", Field(".price")),
        ("x = a[rel=next]@href", Field("a[rel=next]", "@href")),
        ("x=//a[@rel]", Field("//a[@rel]")),
        ("x=//a/@href", Field("//a", "@href")),
        ("x=@data-id", Field(".", "@data-id")),
    ],
)
def test_the_quick_form(text, field):
    assert quick_fields([text]).fields == {"x": field}


@pytest.mark.parametrize("texts", [[".price"], ["a[rel=next]"], ["x="], ["x=a", "x=b"], ["x=a["]])
def test_a_wrong_quick_form_is_refused(texts):
    with pytest.raises(UsageError):
        quick_fields(texts)


@pytest.mark.parametrize(
    ("field", "cause"),
    [
        ({"select": "a["}, "not valid CSS"),
        ({"select": "//a["}, "not valid XPath"),
        ({"select": "//a[contain(., 'x')]"}, r"no function contain\(\)"),
        ({"select": "//a[@id=$x]"}, "variables"),
        ({"select": "a::text"}, "leave out ::text"),
        ({"select": "a[rel=“next”]"}, "curly quotes"),
        ({"select": "a", "xpath": "[["}, "not valid XPath"),
        ({"select": "a", "without": ["p >"]}, "not valid CSS"),
        ({"select": "a", "without": ".advert"}, "without takes a list"),
        ({"select": "a", "take": "txt"}, "cannot take 'txt'"),
        ({"select": "a", "taek": "text"}, "unknown key 'taek'"),
        ({"select": "a", "rows": "li"}, "above the first field"),
        ({"take": "text"}, "has no select"),
        (".price", "has no select"),
    ],
)
def test_a_wrong_field_is_refused_by_name(field, cause):
    with pytest.raises(UsageError, match=f"field 'price'.*{cause}"):
        load_fields({"fields": {"price": field}})


FILE = 'rows = "li"\n\n[fields."größe"]\nselect = "a"\ntake = "@href"\nwithout = [".advert"]\n'
LOADED = Fields(rows="li", fields={"größe": Field("a", "@href", without=(".advert",))})


@pytest.mark.parametrize("saved", [FILE.encode(), FILE.replace("\n", "\r\n").encode("utf-8-sig")])
def test_a_file_loads_as_editors_save_it(saved, tmp_path):
    (tmp_path / "f.toml").write_bytes(saved)
    assert load_fields(tmp_path / "f.toml") == LOADED


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (FILE.encode("utf-16"), "save it as UTF-8"),
        (FILE.replace('"li"', "“li”").encode(), "line 1.*curly quotes"),
        (FILE.replace(" = ", "\xa0= ").encode(), r"U\+00A0"),
        (FILE.replace("fields.", "").encode(), "unknown key 'größe'"),
        (FILE.replace('"li"', '"li["').encode(), "rows: the selector"),
        (b"", "no fields"),
    ],
)
def test_a_file_that_cannot_be_loaded_names_itself_and_the_cause(saved, cause, tmp_path):
    (tmp_path / "f.toml").write_bytes(saved)
    with pytest.raises(UsageError, match=f"f.toml: .*{cause}"):
        load_fields(tmp_path / "f.toml")


def test_a_missing_file_or_folder_is_a_usage_error(tmp_path):
    with pytest.raises(UsageError, match="cannot read"):
        load_fields(tmp_path / "none.toml")
    with pytest.raises(UsageError, match="cannot write"):
        LOADED.save(tmp_path / "none" / "f.toml")


def test_fields_survive_saving_and_sending(tmp_path):
    fields = Fields(rows="li", fields=LOADED.fields | {"cut": Field("//a[.='\\s']", after=" ", before='"', all=True)})
    fields.save(tmp_path / "f.toml")
    assert load_fields(tmp_path / "f.toml") == fields
    assert msgspec.msgpack.decode(msgspec.msgpack.encode(fields), type=Fields) == fields


TOKENS = ["a", "p", "/", "//", ".", "..", "*", "[", "]", "(", ")", "@href", "text()", "count", "1", "|", ">", " ", "'"]


@settings(derandomize=True, max_examples=400, deadline=None, database=None)
@given(st.lists(st.sampled_from(TOKENS), max_size=5).map("".join), st.sampled_from(["text", "html", "images", "@id"]))
def test_a_selector_is_refused_at_load_or_never_raises(selector, take):
    try:
        fields = load_fields({"fields": {"it": {"select": selector, "take": take, "without": [selector]}}})
    except UsageError:
        return
    read_fields(page(), fields)


@pytest.mark.parametrize(
    ("text", "cause"), [("x" * 1_000_001, "too long"), ("a = " + "9" * 5000, "too many digits")], ids=["size", "number"]
)
def test_a_fields_file_past_a_limit_is_refused(tmp_path, text, cause):
    (tmp_path / "fields.toml").write_text(text)
    with pytest.raises(UsageError, match=cause):
        load_fields(tmp_path / "fields.toml")


def test_a_meta_tag_s_text_is_its_content():
    document = Document("<meta itemprop=price content=9.90>")
    assert read_fields(document, quick_fields(["price=[itemprop=price]"]))[0] == {"price": "9.90"}
