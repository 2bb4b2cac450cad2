"""A user's recipe: how it is found and read, and what its mistakes are told."""

import random
import re
import runpy
from pathlib import Path

import pytest
from driving import SHIPPED, drive, engine_of
from standin_parts import as_json

from netrake.errors import UsageError
from netrake.recipes import format
from netrake.recipes.book import load_book
from netrake.recipes.loading import parse_recipe, read_recipe
from netrake.recipes.picks import STAGES

DOCS = Path(__file__).parents[2] / "docs"
EXAMPLE = re.search(r"```toml\n(.*?)```", (DOCS / "recipes.md").read_text("utf-8"), re.DOTALL)[1]


def test_the_documented_example_pages_through_an_album(config):
    def answer(method, host, path, query, body, headers):
        photos = [{"large": f"/{query}.jpg", "title": " A\n heron "}]
        return as_json({"photos": photos, "has_more": query == "offset=0"})

    (config / "recipes").mkdir(parents=True)
    (config / "recipes" / "mine.toml").write_text(EXAMPLE)
    book = load_book()
    run = drive(book["gallery"], book.match("https://www.gallery.example/albums/7/?utm_source=x"), answer=answer)
    assert run.urls == ["https://gallery.example/offset=0.jpg", "https://gallery.example/offset=50.jpg"]
    assert run.files[0].name == "A heron"


def test_a_job_s_recipe_replaces_a_shipped_one(tmp_path):
    (tmp_path / "mine.toml").write_text(EXAMPLE.replace('name = "gallery"', 'name = "flickr"'))
    book = load_book([tmp_path])
    assert book.match("https://www.flickr.com/explore") is None
    assert book.match("https://gallery.example/albums/7").recipe == "flickr"
    assert list(book.added) == ["flickr"]


def test_the_quick_index_knows_every_shipped_name_and_host():
    for recipe in SHIPPED:
        assert SHIPPED[recipe.name] is recipe and recipe.title and recipe.checked
        for address in recipe.addresses[-1:]:
            own = next(host for host in recipe.hosts if host in address.example)
            assert all(SHIPPED.match(address.example.replace(own, host)) for host in recipe.hosts)


@pytest.mark.parametrize(
    "saved",
    [
        EXAMPLE.encode("utf-8-sig"),
        EXAMPLE.replace("\n", "\r\n").encode(),
        EXAMPLE.replace("\n", " \t\n\n\t").rstrip().encode(),
        EXAMPLE.replace(" = ", "=").encode(),
    ],
)
def test_a_recipe_is_read_as_editors_save_it(tmp_path, saved):
    (tmp_path / "a.toml").write_bytes(saved)
    assert read_recipe(tmp_path / "a.toml") == parse_recipe(EXAMPLE)


def test_numbers_in_a_request_need_no_quotes():
    recipe = parse_recipe(EXAMPLE.replace("query = {", "query = { count = 50, safe = true,"))
    assert recipe.steps["album"].query == {"count": "50", "safe": "true", "offset": "{page*50-50}"}


@pytest.mark.parametrize(
    ("saved", "said"),
    [
        (EXAMPLE.encode("utf-16"), "not UTF-8"),
        (b"", "format = 1"),
        (b"#" * 200_000, "too long"),
        (None, "cannot be read"),
    ],
    ids=["utf-16", "empty", "long", "missing"],
)
def test_a_file_that_is_no_recipe(tmp_path, saved, said):
    if saved is not None:
        (tmp_path / "a.toml").write_bytes(saved)
    with pytest.raises(UsageError, match=rf"a\.toml.*{said}"):
        load_book([tmp_path / "a.toml"])


@pytest.mark.parametrize(
    ("right", "wrong", "said"),
    [
        ('"site"', "“site”", "line 3.*straight quotes"),
        ("'/albums/(?P<album>\\d+)/?'", '"/albums/(?P<album>\\d+)/?"', "single quotes"),
        ("format = 1", "format = 2", "upgrade"),
        ('"gallery"', '"My Gallery"', "name: use small letters"),
        ('"site"', '"website"', "kind: .*website.*site, host, engine"),
        ("format = 1", "```toml\nformat = 1", "take out"),
        ("format = 1", "format =\xa01", "no-break space"),
        ("1\n", "1\r", "line ends"),
        ('["gallery.example"]', '"gallery.example"', "hosts: this is a list"),
        ('["gallery.example"]', '["https://gallery.example/"]', "write it as example.com"),
        ("[[steps.album.files]]", "[steps.album.files]", "steps.album.files: .*double brackets"),
        ("each =", "eahc =", r"files\[1\]: .*did you mean `each`"),
        ('step = "album"', 'step = "albums"', "no step 'albums'; the steps are album"),
        ('step = "album"', "", "add the key `step`"),
        ("example/albums/7", "example/album/7", "example: it does not fit"),
        ("\\d+)", "\\d+)(?!x)", "RE2"),
        ("?P<album>", "?P<page>", "{album} has no value"),
        ("{album}", "{albun}", "{albun} has no value here"),
        ("{album}", "{album+1}", "only page and later_page"),
        ("{album}", "{key:mine}", "put the key under `query`"),
        ("https://gallery.example/api", "file:///etc", "http or https"),
        ("json:photos", "json:photos[", "no JMESPath"),
        ("json:photos", "json:lenght(photos)", "no function lenght"),
        ("json:photos", "div..photo", r"files\[1\].each: `div..photo`"),
        ("json:photos", "//a[matches(., 'x')]", "XPath 1.0"),
        ("json:photos", "a >> decode:rot13", "one of base64"),
        ("json:photos", "a::attr(href)", ">> @NAME"),
        ("json:photos", "a>>@href", "space on each side"),
        ("json:photos", "jsno:photos", "did you mean json:"),
        ("query =", 'headers = { Host = "x" }\nquery =', "cannot set 'Host'"),
        ("query =", "form = {}\njson = {}\nquery =", "one body"),
        ("query =", 'calls = [{ step = "album" }]\nquery =', "lead back"),
        ("format = 1", 'format = 1\nown = "http://localhost"', "`own` has no meaning"),
    ],
)
def test_a_mistake_is_named_in_one_line(right, wrong, said):
    assert right in EXAMPLE
    with pytest.raises(UsageError, match=f"^mine.toml.*{said}") as caught:
        parse_recipe(EXAMPLE.replace(right, wrong, 1), "mine.toml")
    assert "\n" not in str(caught.value)


def test_no_slip_of_the_keyboard_ends_in_a_traceback():
    chance, refused = random.Random(5), 0
    folder = Path(format.__file__).parent
    texts = [EXAMPLE, *((folder / name).read_text("utf-8") for name in ("hosts/imgur.toml", "engines/bing.toml"))]
    for _ in range(1200):
        text = chance.choice(texts)
        at = chance.randrange(len(text))
        typed = chance.choice(["", "", *"{}[]()\"'.:=|*$@\\\n 1é", " >> ", "{}", "{page}", "true"])
        try:
            parse_recipe(text[:at] + typed + text[at + chance.randrange(4) :])
        except UsageError as error:
            refused += 1
            assert "\n" not in str(error)
    assert 400 < refused < 1200


def test_shared_keys_add_up_or_give_way():
    step = engine_of("""
        every_step = { url = "https://a.example/", query = { a = "1", b = "1" }, gone = "h1" }
        steps.s = { url = "https://b.example/", query = { b = "2" }, gone = "h2", links = [{ url = "a" }] }
    """).steps["s"]
    assert (step.url, step.query, step.gone) == ("https://b.example/", {"a": "1", "b": "2"}, ["h2", "h1"])


def test_the_docs_list_the_recipes_as_they_are():
    script = runpy.run_path(str(DOCS.parent / "scripts" / "list_recipes.py"))
    texts = [(DOCS / page).read_text("utf-8") for page in script["PAGES"]]
    assert texts == list(map(script["written"], script["PAGES"])), "run scripts/list_recipes.py"
    assert all(f"| `{recipe.name}` |" in "".join(texts) for recipe in SHIPPED)


def test_the_docs_name_every_key_and_stage():
    text = (DOCS / "recipes.md").read_text("utf-8")
    tables = [each for each in vars(format).values() if isinstance(each, type) and issubclass(each, format.Table)]
    keys = {name for table in tables for name in table.__struct_fields__} - {"own"}
    assert [name for name in keys if not re.search(rf"[`.\[\n]{name}[`. \]]", text)] == []
    assert [name for name in STAGES if f"`{name}" not in text] == []
