"""The wizard's advice, and selectors from pointing."""

import pytest

from netrake.assist.advice import areas_of, guess
from netrake.assist.forms import command_line, problems
from netrake.assist.workspace import Workspace
from netrake.errors import UsageError
from netrake.read.document import Document
from netrake.read.fields import Fields, read_fields
from netrake.read.pointing import Pointing


@pytest.mark.parametrize(
    ("url", "patterns"),
    [
        (
            "https://example.com/gallery/7/",
            "example.com/gallery/7/* example.com/gallery/* example.com/* *.example.com/*",
        ),
        ("https://www.shop.example.co.uk/a.html", "shop.example.co.uk/* *.example.co.uk/*"),
        ("http://127.0.0.1:8000/a/b.html", "127.0.0.1:8000/a/* 127.0.0.1:8000/*"),
    ],
)
def test_areas_go_from_the_narrowest_to_the_widest(url, patterns):
    areas = areas_of(url)
    assert [area.pattern for area in areas[1:]] == patterns.split()
    assert [(area.scope, area.also) for area in areas].index((None, None)) == 1  # what a job does by default


def test_what_is_pasted_is_told_apart(tmp_path):
    (listed := tmp_path / "my list.csv").touch()
    assert guess(" example.com ") == {"sources": ["example.com"]}
    assert guess("a.example https://b.example/x") == {"sources": ["a.example", "https://b.example/x"]}
    assert guess("reviews of example.com") == {"search": ["reviews of example.com"]}
    assert guess(str(listed)) == {"lists": [str(listed)]}
    assert guess("ftp://example.com") == {"sources": ["ftp://example.com"]}  # to be refused with its cause
    assert guess("") == {}


@pytest.mark.parametrize(
    ("values", "wrong"),
    [
        ({"delay": "soon", "depth": "-1"}, {"delay", "depth"}),
        ({"delay": "2", "external_hops": "3"}, {"external_hops"}),
        ({"download": True, "no_keep_when": ["size >"], "retries": "1"}, {"no_keep_when"}),
        ({"types": ["left over from files"], "exclude": [" ", ""]}, set()),
    ],
)
def test_a_problem_is_put_beside_its_setting(values, wrong):
    assert problems({"sources": ["example.com"], **values}).keys() == wrong


def test_a_command_holds_no_secret():
    values = {"sources": ["https://ann:pw@example.com/?a&b"], "header": ["Key: 1"], "keep_pages": False, "delay": 2.0}
    assert command_line(values) == "netrake crawl 'https://example.com/?a&b' --delay 2 --no-keep-pages"


def test_a_refused_job_leaves_no_folder(tmp_path):
    with pytest.raises(UsageError):
        Workspace(tmp_path / "jobs", {}).start({"sources": [str(tmp_path)], "timeout": "0"})
    assert not list((tmp_path / "jobs").iterdir())


def test_a_pointed_value_is_anchored_on_its_label():
    def product(*rows):
        return Document("<table>" + "".join(f"<tr><th>{label}<td>{value}" for label, value in rows))

    others = [
        product(("Weight", "9 kg"), ("Colour", "blue")),
        product(("Size", "XL"), ("Make", "A"), ("Weight", "4 kg")),
    ]
    pointing = Pointing(product(("Colour", "red"), ("Weight", "12 kg")))
    cell = next(parent for parent, text, *_ in pointing.parts if text == "12 kg")
    name, field = pointing.field_at(cell, None, others, ["text"])
    assert [read_fields(other, Fields(fields={name: field}))[0] for other in others] == [
        {"text_2": "9 kg"},
        {"text_2": "4 kg"},
    ]


def test_every_part_of_an_awkward_page_can_be_pointed_at():
    body = "<p class='a:b 1x'>one<x:y id=a.b>two</x:y><p>one<svg><a>three</a></svg><table><td>1<td>1</table>"
    pointing = Pointing(Document(body + "<div>" * 60 + "deep"))
    for number, part in enumerate(pointing.parts):
        if len(part) == 3:
            _, field = pointing.field_at(number, None, [], [])
            assert pointing.matches(Fields(fields={"it": field}))["fields"]["it"]["scopes"] == [number], field
