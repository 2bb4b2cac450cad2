"""TDMRep: a site's reservation of its text and data mining rights."""

import json

import pytest
from helpers import crawled, paths, reasons
from server import Answer, Site, page, redirect

FILE = "/.well-known/tdmrep.json"


def rules(*pairs):
    return json.dumps([{"location": location, "tdm-reservation": value} for location, value in pairs])


def marked(header=None, tag=None):
    meta = "" if tag is None else f'<meta name="tdm-reservation" content="{tag}">'
    return Answer(meta + page("Withheld", "/beyond"), headers={"TDM-Reservation": header})


@pytest.mark.parametrize(
    ("file", "header", "tag", "place"),
    [
        (None, None, None, None),
        (1, None, None, "tdmrep.json"),
        (None, 1, None, "a header"),
        (None, None, 1, "a meta tag"),
        (1, 0, None, None),
        (0, 1, None, "a header"),
        (1, 1, 0, None),
        (0, 0, 1, "a meta tag"),
        (1, "no", "", "tdmrep.json"),
        (2, "yes", "true", None),
    ],
)
def test_a_later_place_overrides_an_earlier_one(tmp_path, file, header, tag, place):
    with Site({FILE: None if file is None else rules(("/", file)), "/": marked(header, tag)}) as site:
        job = crawled(tmp_path, site.url(), respect_tdm=True, depth=0)
    said = [(row["code"], row["message"].rpartition(", in ")[2]) for row in job.rows("failed")]
    assert (said, paths(job)) == (([("tdm_reserved", place)], []) if place else ([], ["/"]))


def test_the_first_matching_rule_of_a_redirected_file_wins(tmp_path):
    links = ["/news/free/a", "/news/b", "/News/c", "/d.htm", "/d.html"]
    stated = rules(("/news/free", 0), ("/news/", 1), ("/news/b", 0), ("/*.htm$", 1))
    pages = {FILE: redirect("/rules"), "/rules": stated, "/": page("Home", *links)}
    with Site(pages | dict.fromkeys(links, page("Page"))) as site:
        job = crawled(tmp_path, site.url(), respect_tdm=True)
    assert reasons(job, "failed") == {"/news/b": "tdm_reserved", "/d.htm": "tdm_reserved"}
    assert [request.path for request in site.log[:4]] == ["/robots.txt", FILE, "/rules", "/"]
    assert site.asked(FILE) == 1


@pytest.mark.parametrize("file", [page("Home"), "{}", '[1, {"location": 2}]', b"\xff"])
def test_a_file_that_holds_no_rules_reserves_nothing(tmp_path, file):
    with Site({FILE: file, "/": page("Home")}) as site:
        assert paths(crawled(tmp_path, site.url(), respect_tdm=True)) == ["/"]


@pytest.mark.parametrize("answer", [Answer(status=500), redirect("/broken")], ids=["itself", "after a redirect"])
def test_nothing_is_read_while_the_file_gives_an_error(tmp_path, answer):
    with Site({FILE: answer, "/broken": Answer(status=500), "/": page("Home")}) as site:
        job = crawled(tmp_path, site.url(), respect_tdm=True, retries=0)
    assert site.asked("/") == 0
    assert "tdmrep.json" in job.why(site.url()).message


def test_nothing_of_a_reserved_page_is_stored(tmp_path):
    with Site({"/": page("Home", "/a"), "/a": marked(tag=1)}) as site:
        job = crawled(tmp_path, site.url(), respect_tdm=True, markdown=True)
    job.replay(respect_tdm=False)
    assert paths(job) == paths(job, "links", "page") == ["/"]
    assert b"Withheld" not in (tmp_path / "job.db").read_bytes()
    assert site.asked("/beyond") == 0


def test_without_the_flag_nothing_is_asked_or_withheld(tmp_path):
    with Site({FILE: rules(("/", 1)), "/": marked(1, 1)}) as site:
        assert paths(crawled(tmp_path, site.url(), depth=0)) == ["/"]
    assert site.asked(FILE) == 0


def test_replay_drops_the_pages_that_reserve_themselves(tmp_path):
    with Site({"/": page("Home", "/a", "/b"), "/a": marked(header=1), "/b": marked(tag=1)}) as site:
        job = crawled(tmp_path, site.url(), depth=1)
    job.replay(respect_tdm=True)
    assert reasons(job, "failed") == {"/a": "tdm_reserved", "/b": "tdm_reserved"}
    job.replay(respect_tdm=False)
    assert paths(job) == ["/"]
    assert b"Withheld" not in (tmp_path / "job.db").read_bytes()


def test_replay_applies_the_file_that_a_later_run_fetched(tmp_path):
    with Site({FILE: rules(("/a", 1)), "/a": page("A", "/b"), "/b": page("B")}) as site:
        job = crawled(tmp_path, site.url("/a"), scope="host", max_pages=1)
        job.resume(max_pages=9, respect_tdm=True).run()
    job.replay()
    assert (paths(job), reasons(job, "failed")) == (["/b"], {"/a": "tdm_reserved"})


def test_replay_says_when_the_file_was_never_fetched_and_its_advice_works(tmp_path):
    tagged = Answer(page("A"), headers={"ETag": '"1"'})
    with Site({FILE: rules(("/a", 1)), "/": page("Home", "/a"), "/a": tagged}) as site:
        job = crawled(tmp_path, site.url())
        (note,) = job.replay(respect_tdm=True).notes
        assert f"never fetched for {site.url('')}," in note
        job.update().run()
    assert (paths(job), reasons(job, "failed")) == (["/"], {"/a": "tdm_reserved"})
    assert job.replay().notes == []
