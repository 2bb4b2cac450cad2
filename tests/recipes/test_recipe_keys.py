"""A key goes to the hosts that it was saved for, and nowhere else."""

import os
from urllib.parse import quote

import pytest
from driving import engine_of, search
from server import Answer, redirect
from standin_parts import KEY, as_json

from netrake.errors import NeedsYou, UsageError
from netrake.recipes.calls import Secret
from netrake.recipes.keys import forget_key, load_keys, save_key

SAVED = {"k": Secret(KEY, ["api.a.example"])}


def keyed(url="https://api.a.example/", more=""):
    return engine_of(f"""
        keys.k = {{ get = "a key", hosts = ["api.a.example", "other.example"] }}
        [steps.s]
        url = "{url}"
        query = {{ q = "{{words}}", key = "{{key:k}}" }}
        headers = {{ x-key = "{{key:k}}" }}
        basic_auth = "{{key:k}}:"
        form = {{ key = "{{key:k}}" }}
        results = [{{ url = "json:url", title = "json:title" }}]
        {more}""")


def places(plan):
    """In how many parts of the request the key is."""
    texts = [plan.url, (plan.body or b"").decode(), plan.headers.get("x-key", "")]
    return sum(KEY in text or quote(KEY, safe="") in text for text in texts) + ("authorization" in plan.headers)


ELSEWHERE = "https://other.example/ http://api.a.example/ https://api.a.example:8443/ https://x.api.a.example/".split()
ELSEWHERE += ["https://api.a.example.other.example/", "https://other.example/api.a.example"]


@pytest.mark.parametrize("url", ELSEWHERE)
def test_a_recipe_cannot_name_another_host_for_a_key(url):
    with pytest.raises(NeedsYou, match=r"saved for api\.a\.example") as caught:
        search(keyed(url), secrets=SAVED)
    assert KEY not in str(caught.value)


@pytest.mark.parametrize("url", [*ELSEWHERE, "https://api.a.example/next"])
@pytest.mark.parametrize("way", ["redirect", "next"])
def test_a_key_does_not_follow_an_answer_elsewhere(url, way):
    first = redirect(url, 307) if way == "redirect" else as_json({"url": "/1", "next": url})
    answers = iter([first, as_json({"url": "/2"})])
    run = search(keyed(more='next = { url = "json:next" }'), secrets=SAVED, answer=lambda *_: next(answers))
    assert [places(plan) for plan in run.plans] == [4, 4 if url.endswith("/next") else 0]


def test_an_echoed_key_is_not_stored_shown_or_passed_on():
    def answer(method, host, path, query, body, headers):
        echo = {"url": f"https://other.example/?{query}", "title": f"{KEY} {headers['authorization']}"}
        text = as_json(echo | {"next": f"/more?{query}"}).body
        return Answer(text.replace("/", "\\/") if path == "/more" else text)  # as PHP writes JSON

    run = search(keyed(more='next = { url = "json:next" }'), secrets=SAVED, answer=answer)
    kept = repr([run.results, run.stored, run.plans, SAVED])
    assert places(run.plans[1]) == 4 and "a-key" not in kept and run.plans[0].hidden[-1] not in kept
    escaped = Answer('{"url": "/", "title": "%s"}' % KEY.replace("/", "\\/"))  # noqa: UP031
    assert search(keyed(), secrets=SAVED, answer=escaped).results[0].title == "HIDDEN"


def test_a_key_cannot_be_used_as_an_address():
    recipe = engine_of("""
        keys.k = { get = "an address", address = true }
        steps.s = { url = "{key:k}/search", links = [{ url = "$url" }] }""")
    with pytest.raises(NeedsYou):
        search(recipe, secrets={"k": Secret("https://hooks.example/secret", ["hooks.example"])})


def test_keys_are_saved_for_their_owner_with_the_shipped_hosts(config):
    save_key("flickr", " abc \n")
    save_key("searxng", "http://localhost:8888")
    save_key("mine", "def", ["api.a.example"])
    assert forget_key("mine") and not forget_key("mine")
    assert load_keys() == {"flickr": Secret("abc", ["api.flickr.com"]), "searxng": Secret("http://localhost:8888")}
    assert os.name == "nt" or (config / "keys.toml").stat().st_mode & 0o077 == 0


def test_a_variable_wins_and_is_for_no_host_unless_one_is_known(monkeypatch):
    save_key("brave-api", "saved")
    for name, value in {"BRAVE_API": "a", "MINE": "b", "OTHER": "c", "OTHER_HOSTS": "a.example, b.example"}.items():
        monkeypatch.setenv(f"NETRAKE_KEY_{name}", value)
    assert load_keys() == {
        "brave-api": Secret("a", ["api.search.brave.com"]),
        "mine": Secret("b"),
        "other": Secret("c", ["a.example", "b.example"]),
    }


@pytest.mark.parametrize(
    ("given", "said"),
    [
        (("mine", "abc"), "name the hosts"),
        (("mine", "abc", ["*.a.example"]), "is no host"),
        (("flickr", " "), "needs a value"),
        (("searxng", "localhost:8888"), "http://localhost"),
    ],
)
def test_a_key_that_could_not_work_is_not_saved(given, said):
    with pytest.raises(UsageError, match=said):
        save_key(*given)
    assert load_keys() == {}


def test_a_file_of_keys_edited_by_hand(config):
    config.mkdir()
    (config / "keys.toml").write_bytes(b'\xef\xbb\xbf[k]\r\nvalue = "abc"\r\nhosts = ["a.example"]\r\n')
    assert load_keys() == {"k": Secret("abc", ["a.example"])}
    (config / "keys.toml").write_text("k = my-secret")
    with pytest.raises(UsageError, match=r"keys\.toml cannot be read") as caught:
        load_keys()
    assert "my-secret" not in str(caught.value)
