"""Which engines are asked, the user's own engines, and one ranking out of many."""

import random

import pytest
import standins
from driving import SHIPPED, search
from server import Answer
from standin_engines import result
from standin_parts import as_json

from netrake.errors import NeedsYou, UsageError
from netrake.recipes.book import load_book
from netrake.recipes.calls import Result, Secret
from netrake.recipes.fusion import Hit, fuse
from netrake.recipes.needs import is_accepted, missing_consent
from netrake.recipes.own import engine_at, forget_engine, save_engine
from netrake.recipes.searching import choose_engines, search_call

USUAL = ["duckduckgo", "fynd", "mwmbl", "privacywall", "qwant", "resulthunter", "zapmeta"]


def names(choice):
    return [engine.name for engine in choice.engines]


def test_by_default_every_open_engine_is_asked_and_the_rest_are_explained():
    choice = choose_engines(SHIPPED, [], {})
    left = {each.name: each for each in choice.left_out}
    assert names(choice) == USUAL and len(left) + len(USUAL) == len(SHIPPED.engines) >= 24
    for name, reason, way in [
        ("bing", "consent", "--accept bing"),
        ("searxng", "key", "NETRAKE_KEY_SEARXNG"),
        ("github", "special", "--engine github"),
        ("sogou", "language", "--lang zh"),
    ]:
        assert left[name].reason == reason and way in left[name].message


def test_a_server_a_consent_or_a_language_lets_an_engine_in():
    keys = {
        "kagi": Secret("k"),
        "exa": Secret("k"),
        "yacy": Secret("http://peer.example"),
        "yandex-api": Secret("but no folder"),
    }
    choice = choose_engines(SHIPPED, [], keys, ["Bing", "google", "kagi"], "de-AT", browser=False)
    assert set(names(choice)) - set(USUAL) == {"kagi", "yacy", "bing", "reloado", "fastbot"}
    assert [each.name for each in choice.left_out if each.reason == "browser"] == ["google"]
    assert [each.name for each in choice.left_out if each.reason == "cost"] == ["exa"]


def test_named_engines_are_asked_or_say_what_they_need():
    assert names(choose_engines(SHIPPED, ["GitHub", "sogou", "github"], {})) == ["github", "sogou"]
    for name, error, said in [
        ("mojeek", NeedsYou, "robots.txt, and states conditions.*--accept mojeek"),
        ("kagi", NeedsYou, "recipe key kagi"),
        ("duckduck", UsageError, "did you mean duckduckgo"),
        ("flickr", UsageError, "no search engine"),
    ]:
        with pytest.raises(error, match=said):
            choose_engines(SHIPPED, [name], {})


def test_imdb_shows_its_conditions_until_they_are_accepted():
    assert "non-commercial" in missing_consent(SHIPPED["imdb"], ["bing"])
    assert missing_consent(SHIPPED["imdb"], ["imdb"]) is None


@pytest.mark.parametrize("given", [(" ",), ("a" * 500,), ("a", "german"), ("a", "de", "Austria"), ("a", "x.example/")])
def test_a_search_that_no_engine_could_take(given):
    with pytest.raises(UsageError):
        search_call(SHIPPED["wikipedia"], *given)


@pytest.mark.parametrize(
    ("address", "name", "asked"),
    [
        ("https://www.a.example/?q={SEARCH_KEYWORD}&n=5", "a.example", "https://www.a.example/?q=a%26b%20c&n=5"),
        (" A.example/find/%7Bsearch_keyword%7D#top\n", "a.example", "https://a.example/find/a%26b%20c"),
        ("http://[::1]:81?q={SEARCH_KEYWORD}&f={x}", "1", "http://[::1]:81/?q=a%26b%20c&f=%7Bx%7D"),
    ],
)
def test_an_engine_from_an_address_as_people_type_it(address, name, asked):
    engine = engine_at(address)
    plan = search(engine, "a&b c", answer=Answer()).plans[0]
    assert (engine.name, plan.url, plan.own) == (name, asked, True)
    assert is_accepted(engine, [asked.split("/")[2]]) and not is_accepted(engine, ["other.example"])


@pytest.mark.parametrize(
    "address",
    [
        "https://a.example/?q=heron",
        "https://{SEARCH_KEYWORD}.example/",
        "https://a.example/#q={SEARCH_KEYWORD}",
        "file:///{SEARCH_KEYWORD}",
        "https://me:secret@a.example/?q={SEARCH_KEYWORD}",
        "me:secret@a.example/?q={SEARCH_KEYWORD}",
    ],
)
def test_an_address_that_is_no_engine_s(address):
    with pytest.raises(UsageError, match="an engine's address") as caught:
        engine_at(address)
    assert "secret" not in str(caught.value)


def test_a_saved_engine_is_known_by_name_and_asked_by_default():
    save_engine("https://a.example/?q={SEARCH_KEYWORD}", "mine")
    save_engine("https://b.example/?q={SEARCH_KEYWORD}")
    assert forget_engine("b.example") and not forget_engine("b.example")
    assert set(names(choose_engines(load_book(), [], {}))) == {*USUAL, "mine"}


def test_two_addresses_on_one_host_are_two_engines():
    book, (news, web) = load_book(), (f"https://a.example/{part}?q={{SEARCH_KEYWORD}}" for part in ("news", "web"))
    assert names(choose_engines(book, [news, web, news], {})) == list(book.added) == ["a.example", "a.example-2"]


@pytest.mark.parametrize(
    ("address", "count"),
    [
        ("www.bing.com/search?q=", 6),
        ("search.yahoo.com/search?p=", 6),
        ("www.google.com/search?q=", 6),
        ("html.duckduckgo.com/html/?q=", 3),
        ("fynd.bot/?search=", 3),
        ("wiby.me/json/?q=", 3),
    ],
)
def test_an_own_engine_s_links_are_found_and_unwrapped(address, count):
    run = search(engine_at(address + "{SEARCH_KEYWORD}"))
    assert (run.urls, run.problems) == ([result(n) for n in range(1, count + 1)], [])
    assert run.results[1].title == "Heron 2"
    assert run.results[1].snippet == ("" if "yahoo" in address or "google" in address else "About heron 2")


def test_an_own_engine_is_left_only_for_public_addresses():
    answers = iter([as_json({"hits": [{"link": result(1)}], "next": "https://b.a.example/2"}), as_json({"hits": []})])
    run = search(engine_at("a.example/?q={SEARCH_KEYWORD}"), answer=lambda *_: next(answers))
    assert ([plan.own for plan in run.plans], run.problems) == ([True, False], [])
    assert search(engine_at("fynd.bot/?search={SEARCH_KEYWORD}"), "blocked", answer=standins.answer).codes == [
        "blocked"
    ]


def ranking(*urls):
    return [Result(url, "", "") for url in urls]


def test_agreement_beats_one_first_place_and_spellings_are_one_page():
    one = [*ranking("https://a.example/"), Result("http://www.b.example/x/?utm_source=one", "B", "")]
    two = [*ranking("https://c.example/", "https://c.example/?gclid=1"), Result("https://b.example/x", "Bee", "About")]
    hits = fuse({"one": one, "two": two, "blocked": []})
    assert hits[0] == Hit("https://b.example/x", 1, ["one", "two"], {"one": 2, "two": 2}, "B", "About")
    assert [(hit.url, hit.rank) for hit in hits[1:]] == [("https://a.example/", 2), ("https://c.example/", 3)]
    assert len(fuse({"one": ranking("https://a.example/?id=1", "https://a.example/?id=2", "https://a.example/A")})) == 3


def test_fusion_loses_nothing_and_ignores_which_engine_answered_first():
    chance, urls = random.Random(3), [f"https://a.example/{n}" for n in range(12)]
    for _ in range(200):
        lists = {name: chance.sample(urls, chance.randrange(9)) for name in "abcd"}
        hits = fuse({name: ranking(*each) for name, each in lists.items()})
        assert sorted(hit.url for hit in hits) == sorted({url for each in lists.values() for url in each})
        assert all(lists[name][rank - 1] == hit.url for hit in hits for name, rank in hit.ranks.items())
        assert fuse({name: ranking(*lists[name]) for name in "dbca"}, 5) == hits[:5]
        assert [hit.url for hit in fuse({"a": ranking(*lists["a"])})] == lists["a"]
