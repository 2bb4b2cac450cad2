"""The quick ways of reading give what the plain ones would, and a page's tree has a limit."""

import sys
from html import escape
from importlib import import_module
from pkgutil import walk_packages

import pytest
from ada_url import join_url
from hypothesis import given, settings
from hypothesis import strategies as st

import netrake
from netrake.read.classes import Classes
from netrake.read.document import MOST_TAGS, Document, squash
from netrake.read.links import count_links, read_links, resolve
from netrake.read.patterns import pattern
from netrake.read.wording import shown_text

STARTS = [
    "/",
    "//",
    "https://a.example/",
    "http://",
    "https://a.",
    "http://xn--",
    "http://1.",
    "HTTP://",
    "",
    "//a.b",
    "https://a.b",
]
PARTS = [*"/.?#%:@&'\\ aZ1é-_~", "..", "/.", "%2e", "%2E", "%20", "0x", ":80", "example/", "xn--a", "^", "|", "\t"]
REFERENCES = st.builds(
    lambda start, parts: start + "".join(parts), st.sampled_from(STARTS), st.lists(st.sampled_from(PARTS), max_size=6)
)
BASES = ["https://shop.example/a/b?c", "http://SHOP.example:80/", "https://ann:key@shop.example/a"]


def linking_to(references):
    return "".join(f'<a href="{escape(reference)}">text</a>' for reference in references)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.sampled_from(BASES), st.lists(REFERENCES, min_size=8, max_size=12))
def test_every_reference_resolves_as_the_url_parser_has_it(base, references):
    document = Document(linking_to(references), base)
    wanted = [url for reference in references if reference[:1] not in "#" and (url := resolve(base, reference))]
    assert read_links(document)[0].urls == wanted
    assert count_links(document) == len(wanted)
    for reference in references:
        try:
            address = join_url(base, reference)
        except ValueError:
            address = None
        assert document.absolute(reference) == address


@pytest.mark.parametrize("odd", ["/a/../b", "/a/%2E%2e/b", "/a/.", "http://1.0x1/", "http://xn--a.example/", "/?a='"])
def test_a_reference_that_only_looks_plain_goes_to_the_url_parser(odd):
    assert read_links(Document(linking_to([odd]), BASES[0]))[0].urls == list(filter(None, [resolve(BASES[0], odd)]))


def test_a_plain_link_that_is_too_long_is_left_out():
    document = Document(linking_to(["/" + "a" * 8000, "/" + "a." * 4000, "/a"]), BASES[0])
    assert read_links(document)[0].urls == ["https://shop.example/a"]


def test_a_base_element_gives_plain_paths_their_host():
    document = Document('<base href="https://other.example/x/">' + linking_to(["/a"]), BASES[0])
    assert read_links(document)[0].urls == [document.absolute("/a")] == ["https://other.example/a"]


def test_the_columns_of_links_stay_together_when_some_lead_nowhere():
    page = """<a href="#top">Top</a><a href="/a" rel="nofollow"> One\n two </a><a href="mailto:a@b.example">Mail</a>
        <a href="c"><img alt="Picture"></a><iframe src="/d" title="Frame"></iframe><link rel="icon" href="/e">"""
    links, written = read_links(Document(page, BASES[0]))
    assert list(zip(links.urls, links.texts, links.rels, written, strict=True)) == [
        ("https://shop.example/a", "One two", "nofollow", "/a"),
        ("https://shop.example/a/c", "Picture", "", "c"),
        ("https://shop.example/d", "Frame", "", "/d"),
    ]


def test_every_kind_of_white_space_is_squashed():
    spaces = filter(str.isspace, map(chr, range(sys.maxunicode + 1)))
    assert {squash(f"{space}a{space}b{space * 2}c") for space in spaces} == {"a b c"}
    assert squash("a\xa0b") == squash("a\nb") == "a b"


MARKUP = [
    *(
        f"<{tag}{name}>"
        for tag in ("p", "b", "h1", "time", "svg", "td", "template")
        for name in ("", " class", ' class="a"')
    ),
    *("</p>", "</b>", "</template>", "<table>", '<div class="b"><template shadowrootmode="open">', "text"),
]


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(MARKUP), max_size=12).map("".join))
def test_class_attributes_and_their_elements_line_up(markup):
    document = Document(markup)
    classes = Classes(document)
    assert classes.values == [element.attr("class") for element in classes.elements]
    before = 0
    for element in document.tree.select("*"):
        assert classes.position(element) == before
        before += element.attr("class") is not None


def test_every_pattern_that_waits_for_its_first_use_compiles():
    modules = [import_module(found.name) for found in walk_packages(netrake.read.__path__, "netrake.read.")]
    waiting = [value for module in modules for value in vars(module).values() if type(value) is type(pattern(""))]
    assert waiting
    assert all(deferred.pattern for deferred in waiting)


def test_blocks_part_their_words_wherever_they_stand():
    assert shown_text(Document("<a><h3>Tea</h3><h4>Milk</h4></a>").tree.select_one("a")) == "Tea Milk"


def test_text_that_is_nested_very_deeply_is_still_read():
    body = Document("<p>One</p>" + "<div>" * 2000 + "two").tree.select_one("body")
    assert shown_text(body) == "One two"


@pytest.mark.parametrize("tag", [b"<br>", "<br>"])
def test_a_page_with_too_many_tags_is_a_failed_page(tag):
    page = netrake.extract(tag * (MOST_TAGS + 1), "https://shop.example/")
    assert (page.ok, page.error.code) == (False, "too_large")
    assert "1,000,000 tags" in page.error.message


def test_a_large_page_with_few_tags_is_read():
    assert netrake.extract(b"<title>Long</title><p>" + b"word " * MOST_TAGS).title == "Long"


def test_learning_from_a_page_with_too_many_tags_is_refused():
    with pytest.raises(netrake.UsageError, match="1,000,000 tags"):
        netrake.learn([b"<br>" * (MOST_TAGS + 1)], {"name": "Ann"})
