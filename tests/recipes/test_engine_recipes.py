"""The shipped search engines, step by step through their stand-ins."""

import pytest
import standins
from driving import SHIPPED, drive, search
from server import Answer
from standin_engines import result

from netrake.recipes.calls import Secret
from netrake.recipes.searching import search_call

ENGINES = [engine.name for engine in SHIPPED.engines]
ONE_PAGE = {"seznam", "privacywall", "fastbot", "mwmbl", "exa", "tavily"}
NO_SNIPPETS = {"naver", "seznam", "privacywall", "hackernews", "stackoverflow", "exa"}
# How these show that nothing matches is not known, so their empty page cannot be told from a changed one.
NO_MARKER = "yahoo brave mojeek startpage sogou 360 naver seznam privacywall resulthunter zapmeta fynd".split()
NO_MARKER += "searchmysite reloado fastbot startsiden".split()


@pytest.mark.parametrize("name", ENGINES)
def test_an_engine_gives_plain_links_to_its_last_page_without_advertisements(name):
    run = search(name, "grey heron & 'friends' é")
    numbers = range(1, 4 if name in ONE_PAGE else 7)
    address = (lambda n: f"https://en.wikipedia.org/wiki/Heron_{n}") if name == "wikipedia" else result
    assert run.problems == []
    assert [(each.url, each.title, each.snippet) for each in run.results] == [
        (address(n), f"Heron {n}", "" if name in NO_SNIPPETS else f"About heron {n}") for n in numbers
    ]


@pytest.mark.parametrize("name", ENGINES)
def test_an_engine_s_trouble_is_never_an_empty_success(name):
    assert search(name, "blocked").codes == ["blocked"]
    assert search(name, "busy").codes == ["rate_limited"]
    assert search(name, "changed").codes == ["recipe_found_nothing"]
    assert search(name, "nothing").codes == ["recipe_found_nothing"] * (name in NO_MARKER)


@pytest.mark.parametrize(
    "engine", [e for e in SHIPPED.engines if any(k.hosts for k in e.keys.values())], ids=lambda e: e.name
)
def test_a_wrong_key_is_reported(engine):
    run = search(engine, secrets={name: Secret("wrong-key", key.hosts) for name, key in engine.keys.items()})
    assert run.codes == ["sign_in_required"]
    assert "wrong-key" not in repr(run)


def test_an_error_on_a_later_page_keeps_the_first_and_is_reported():
    def answer(*request):
        return Answer(status=503) if "pg=2" in request[3] else standins.answer(*request)

    run = search("zapmeta", answer=answer)
    assert (len(run.results), run.codes, run.problems[0].retryable) == (3, ["http_error"], True)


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
