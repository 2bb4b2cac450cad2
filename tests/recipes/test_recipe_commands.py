"""`netrake recipe` and `netrake doctor`."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from driving import SHIPPED
from helpers import NETRAKE, command, crawled, refusal
from server import page
from standin_parts import CHANGED, KEY
from web import save_keys

import netrake
from netrake.engine.trying import try_recipe
from netrake.job.folder import Folder
from netrake.recipes.keys import load_keys, save_key

OURS = """format = 1
name = "ours"
kind = "site"
hosts = ["a.example"]
addresses = [{ match = "/album", example = "https://a.example/album", step = "album" }]
steps.album.calls = [{ each = "a", step = "photo", url = "@href" }]
steps.photo.files = [{ url = "img.full >> @src" }]
"""


def test_the_list_tells_needs_and_the_date_of_a_real_answer():
    rows = {line.split()[0]: " ".join(line.split()[1:]) for line in command("recipe", "list").stdout.splitlines()}
    assert rows["imdb"].startswith("site consent (conditions) 2026-07-11") and rows["kagi"] == "engine key kagi no"
    hosts = [json.loads(line) for line in command("recipe", "list", "host", "--json").stdout.splitlines()]
    assert [each["name"] for each in hosts] == [recipe.name for recipe in SHIPPED if recipe.kind == "host"]


def test_check_shows_the_hosts_and_keys_that_a_recipe_names():
    save_keys(SHIPPED["flickr"])
    Path("ours.toml").write_text(f"""{OURS}keys.flickr = {{ get = "a key", hosts = ["b.example"] }}
        steps.photo.url = "https://b.example/"
        steps.photo.query.key = "{{key:flickr}}\"""")
    shown = command("recipe", "check", "ours.toml").stdout
    assert "asks: b.example, the address that it is given, addresses that it picks from answers" in shown
    assert "key flickr: for b.example; it can use yours, at api.flickr.com alone" in shown and KEY not in shown
    Path("ours.toml").write_text(OURS.replace("each", "eahc"))
    assert "did you mean `each`?" in refusal(command("recipe", "check", "ours.toml"))


def test_edited_text_is_tried_on_kept_pages_and_gives_the_answer_that_failed(web):
    web.own["a.example/album"] = page("Album", "/1", "/2")
    web.own |= {"a.example/1": "<img class=full src=/1.jpg>", "a.example/2": "<img class=größe src=/2.jpg>"}
    folder = Folder(crawled("job", "https://a.example/album", scope="host").path)
    album, first, second = try_recipe(folder, OURS)
    assert (len(album.result.calls), first.result.files[0].url) == (2, "https://a.example/1.jpg")
    assert (second.call.step, second.result.problem.code) == ("photo", "recipe_found_nothing")
    assert second.text == web.own["a.example/2"]
    assert not any(trial.result.problem for trial in try_recipe(folder, OURS.replace("img.full", "img")))

    (unkept,) = try_recipe(folder, OURS + 'steps.album.url = "https://a.example/api"')
    assert (unkept.url, unkept.head) == ("https://a.example/api", None)
    with pytest.raises(netrake.NothingRead, match="no page that its addresses match"):
        list(try_recipe(folder, OURS.replace("/album", "/set")))
    assert len(web.requests) == 3


def test_a_key_is_saved_from_stdin_and_forgotten():
    done = command("recipe", "key", "flickr", input=f"{KEY}\n")
    assert "only to api.flickr.com" in done.stderr and load_keys()["flickr"].value == KEY
    told = command("doctor").stdout
    assert "saved, for api.flickr.com" in told and KEY not in told + done.stderr
    assert command("recipe", "key", "flickr", "--forget").returncode == 0 and not load_keys()
    assert KEY not in refusal(command("recipe", "key", "flickr", KEY))
    assert "did you mean flickr?" in refusal(command("recipe", "key", "flikr", input=KEY))


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_a_typed_key_is_not_shown():
    ours, theirs = os.openpty()
    arguments = [*NETRAKE, "recipe", "key", "flickr"]
    with subprocess.Popen(arguments, stdin=theirs, stderr=theirs, start_new_session=True):
        os.close(theirs)
        screen = os.read(ours, 1000)
        os.write(ours, f"{KEY}\n".encode())
        while b"Saved" not in screen:
            screen += os.read(ours, 1000)
    os.close(ours)
    assert load_keys()["flickr"].value == KEY and KEY.encode() not in screen


def findings(*arguments):
    done = command("doctor", "--json", *arguments)
    return done.returncode, {row["subject"]: row for row in map(json.loads, done.stdout.splitlines())}


def test_doctor_asks_for_nothing_and_finds_what_is_broken(web, config):
    assert findings()[0] == 0 and not web.log
    config.mkdir()
    (config / "keys.toml").write_text("not a table")
    code, found = findings("--browser-path=nowhere")
    assert (code, found["browser"]["state"], found["config"]["state"]) == (1, "broken", "broken")


def test_doctor_live_tries_each_example_that_needs_nothing(web):
    web.own |= {"wiby.me": CHANGED, "imgbox.com": CHANGED, "vipr.im": '<img src="/images/removed.jpg">'}
    save_keys(SHIPPED["exa"])
    code, found = findings("--live", "--delay=0", "--browser=no", "--accept=imdb")
    states = {name: row["state"] for name, row in found.items()}
    assert (code, list(states)) == (1, [recipe.name for recipe in SHIPPED])
    assert [name for name, state in states.items() if state == "broken"] == ["imgbox", "wiby"]
    assert [states[name] for name in ("imdb", "imgbb", "duckduckgo", "500px", "vipr")] == ["ok"] * 4 + ["absent"]
    assert "--accept reddit" in found["reddit"]["message"] and "recipe key kagi" in found["kagi"]["message"]
    assert "may charge" in found["exa"]["message"] and not web.to("api.exa.ai")
    save_key("flickr", "wrong-key")
    found = findings("--live", "--delay=0", "ibb.co/missing", "flickr")[1]
    assert {name: row["state"] for name, row in found.items()} == {"imgbb": "broken", "flickr": "broken"}
