"""The shipped search engines, all at once against their stand-ins."""

import pytest
from driving import SHIPPED, drive, search
from helpers import crawled
from server import Answer
from standin_engines import result
from web import failures, save_keys

import netrake
from netrake.engine.asking import ask_engines
from netrake.engine.blocking import completed
from netrake.engine.trying import try_recipe
from netrake.job.folder import Folder
from netrake.recipes.calls import Secret
from netrake.recipes.keys import save_key
from netrake.recipes.searching import search_call

ENGINES = [engine.name for engine in SHIPPED.engines]
DRAWN = ["google", "yandex"]
ONE_PAGE = {"seznam", "privacywall", "fastbot", "mwmbl", "exa", "tavily"}
NO_SNIPPETS = {"naver", "seznam", "privacywall", "hackernews", "stackoverflow", "exa"}
# How these show that nothing matches is not known, so their empty page cannot be told from a changed one.
NO_MARKER = "yahoo brave mojeek startpage sogou 360 naver seznam privacywall resulthunter zapmeta fynd".split()
NO_MARKER += "searchmysite reloado fastbot startsiden".split()


def test_every_engine_gives_plain_links_to_its_last_page_without_advertisements(browser, web):
    save_keys(*SHIPPED.engines)
    web.own["en.wikipedia.org"] = lambda request: request.path.startswith("/wiki/") and "<title>Heron</title>"
    job = crawled("job", search="grey heron & 'friends' é", engine=ENGINES, accept=ENGINES)
    assert failures(job) == []
    given = {name: [] for name in ENGINES}
    for trial in try_recipe(Folder(job.path)):
        given[trial.call.recipe] += [(each.url, each.title, each.snippet) for each in trial.result.results]
    for name in ENGINES:
        address = (lambda n: f"https://en.wikipedia.org/wiki/Heron_{n}") if name == "wikipedia" else result
        assert given[name] == [
            (address(n), f"Heron {n}", "" if name in NO_SNIPPETS else f"About heron {n}")
            for n in range(1, 4 if name in ONE_PAGE else 7)
        ], name
    assert len(next(job.rows("results"))["engines"].split(", ")) == len(ENGINES) - 1


@pytest.mark.parametrize(
    ("words", "code", "names"),
    [
        ("blocked", "blocked", ENGINES),
        ("busy", "rate_limited", ENGINES),
        ("changed", "recipe_found_nothing", ENGINES),
        ("nothing", "recipe_found_nothing", NO_MARKER),
    ],
)
def test_an_engine_s_trouble_is_never_an_empty_success(words, code, names):
    save_keys(*SHIPPED.engines)
    plain = [name for name in ENGINES if name not in DRAWN]
    ranking = completed(ask_engines(words, {"engine": plain, "accept": plain, "retries": 0, "delay": 0}))
    codes = {name: trouble.code for name, trouble in ranking.troubles.items()}
    codes |= {name: found for name in DRAWN for found in search(name, words).codes}  # with no browser to start
    assert codes == dict.fromkeys(names, code)
    assert not ranking


def test_a_wrong_key_is_reported_with_the_way_out():
    keyed = [engine for engine in SHIPPED.engines if any(key.hosts for key in engine.keys.values())]
    for name in (name for engine in keyed for name in engine.keys):
        save_key(name, "wrong-key")
    ranking = netrake.search("heron", engine=["mwmbl", *(engine.name for engine in keyed)], delay=0)
    assert len(ranking) == 3 and "wrong-key" not in repr(ranking)
    for engine in keyed:
        assert f"`netrake recipe key {engine.name}`" in ranking.troubles[engine.name].message


def test_an_error_on_a_later_page_keeps_the_first_and_is_reported(web):
    web.own["www.zapmeta.com"] = lambda request: "pg=2" in request.query and Answer(status=500)
    ranking = netrake.search("heron", engine="zapmeta", delay=0, retries=0)
    assert (len(ranking), ranking.troubles["zapmeta"].message) == (3, "on page 2, 500 Internal Server Error")


def test_searxng_says_how_to_turn_json_on_and_may_be_private():
    run = search("searxng", answer=Answer(status=403), secrets={"searxng": Secret("http://localhost:8888/searx/")})
    assert "search.formats" in run.problems[0].message
    assert run.plans[0].own and run.plans[0].url.startswith("http://localhost:8888/searx/search?q=grey+heron")
    assert not search("wiby").plans[0].own


@pytest.mark.parametrize(
    ("name", "part"),
    [
        ("duckduckgo", "kl=at-de"),
        ("bing", "setlang=de&cc=AT"),
        ("qwant", "locale=de_AT"),
        ("wikipedia", "//de.wikipedia"),
    ],
)
def test_language_and_region_reach_the_engine(name, part):
    assert part in drive(SHIPPED[name], search_call(SHIPPED[name], "Reiher", "de-AT"), pages=1).plans[0].url
