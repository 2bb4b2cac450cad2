"""Recipes in a job: consent, keys, tokens, limits, kills and the guard."""

import gzip
from itertools import count, pairwise
from pathlib import Path
from urllib.parse import quote_plus

import pytest
import standins
from driving import SHIPPED
from helpers import command, downloaded, refusal, running, saved, wait_for
from server import Answer, redirect
from standin_hosts import full
from standin_parts import KEY, as_json
from standin_sites import TOKEN
from web import ends, failures, robots, save_keys, urls

import netrake
from netrake.job.tables import TABLES
from netrake.recipes.keys import save_key

BIRDS, FILM, EXPLORE = (
    "https://www.reddit.com/r/birds/",
    "https://www.imdb.com/title/tt1/",
    "https://www.flickr.com/photos/tags/heron",
)
QUICK = "--delay=0", "--browser=no", "-o", "job"


def take(*sources, **settings):
    return downloaded("job", *sources, **{"browser": "no", "retries": 0} | settings)


def resumed(job, **settings):
    job.resume(**settings).run()
    return job


def recipe_file(steps, host="a.example", name="ours.toml"):
    Path(name).write_text(f"""format = 1\nname = "ours"\nkind = "site"\nhosts = ["{host}"]
        addresses = [{{ match = "/album", example = "https://{host}/album", step = "album" }}]\n{steps}""")
    return name


def test_a_recipe_waits_for_consent_and_the_same_command_goes_on_with_it(web):
    done = command("download", FILM, *QUICK)
    assert done.returncode == 3 and "non-commercial" in done.stderr and "--accept imdb" in done.stderr
    assert (netrake.Job("job").status().state, web.log) == ("needs-you", [])
    done = command("download", FILM, *QUICK, "--accept", "reddit,IMDb")
    assert done.returncode == 0 and "3 files taken" in done.stderr and "3 recipe steps read" in done.stderr
    assert "0 pages" not in done.stderr and "Recipe: imdb. IMDb's pages now refuse" in done.stderr
    assert "Did you mean imdb?" in refusal(command("download", FILM, *QUICK, "--accept", "imbd"))


def test_consent_covers_the_recipe_s_own_requests_and_nothing_else(web):
    for host in ("www.bing.com", "pictures.example"):
        web.own[f"{host}/robots.txt"] = robots("Disallow: /")
    job = take("https://www.bing.com/images/search?q=heron", "https://www.bing.com/maps", accept="bing-images")
    assert {request.path.split("/")[1] for request in web.requests} == {"images"}
    assert [row["reason"] for row in job.rows("skipped")] == ["refused_by_robots"] * 5


def test_a_route_that_robots_txt_has_closed_since_needs_consent_too(web):
    web.own["ibb.co/robots.txt"] = robots("Disallow: /")
    with pytest.raises(netrake.NeedsYou, match=r"robots.txt closes it.*--accept imgbb"):
        take("https://ibb.co/Ab3dE5f")
    assert not web.requests
    assert urls(resumed(netrake.Job("job"), accept="imgbb")) == [full(1)]


@pytest.mark.parametrize(("name", "url"), [("flickr", "https://flic.kr/p/2"), ("reddit", "https://redd.it/picture1")])
def test_a_missing_or_wrong_key_pauses_the_job_until_a_good_one_is_saved(name, url):
    for _ in ("missing", "wrong"):
        with pytest.raises(netrake.NeedsYou, match=f"netrake recipe key {name}"):
            take(url, accept=name)
        assert netrake.Job("job").status().state == "needs-you"
        save_key(name, "wrong-key")
    save_key(name, KEY)
    job = take(url, accept=name)
    assert (len(saved(job)), job.status().failed) == (1, 0)


def tokens_asked(web):
    return sum("access_token" in request.path for request in web.requests)


def test_one_token_serves_all_roots_and_later_runs(web):
    save_keys(SHIPPED["reddit"])
    job = take(BIRDS, "https://redd.it/picture1", "https://redd.it/cross1", accept="reddit", listing_pages=1)
    assert len(urls(resumed(job, listing_pages=0))) == 5
    assert (tokens_asked(web), failures(job)) == (1, [])


def test_a_revoked_token_is_replaced(web):
    save_keys(SHIPPED["reddit"])
    turns = count(1)
    web.own["oauth.reddit.com"] = lambda request: next(turns) == 2 and as_json({"error": 401}, 401)
    job = take(BIRDS, accept="reddit")
    assert (len(urls(job)), tokens_asked(web), failures(job)) == (5, 2, [])


def test_a_token_that_has_run_out_is_not_sent(web, monkeypatch):
    save_keys(SHIPPED["reddit"])
    job = take(BIRDS, accept="reddit", listing_pages=1)
    now = netrake.recipes.planning.time.time
    monkeypatch.setattr("time.time", lambda: now() + 86400)
    assert (len(urls(resumed(job, listing_pages=0))), tokens_asked(web), len(web.to("oauth.reddit.com"))) == (5, 2, 3)


def test_a_site_that_refuses_every_token_is_given_up(web):
    save_keys(SHIPPED["reddit"])
    web.own["oauth.reddit.com"] = as_json({"error": 401}, 401)
    with pytest.raises(netrake.NeedsYou, match="refuses even a fresh token"):
        take(BIRDS, accept="reddit")
    assert len(web.requests) <= 6


def test_no_key_or_token_is_stored_exported_or_sent_elsewhere(web):
    def echo(request):
        if "echo" in request.query:
            return Answer(f'<rsp stat="fail"><err code="0" msg="{KEY} {request.query}"/></rsp>'.replace("&", " "))
        return "away" in request.query and redirect(f"https://elsewhere.example/?{request.query}")

    save_keys(SHIPPED["reddit"], SHIPPED["flickr"])
    web.own["api.flickr.com"] = echo
    job = take(BIRDS, *(EXPLORE.replace("heron", tag) for tag in ("heron", "echo", "away")), accept="reddit")
    assert len(urls(job)) == 8 and len(failures(job)) == 2 and web.to("elsewhere.example")
    for table in TABLES:
        job.export(f"job/{table}.jsonl", table)
    job.export("all.warc.gz")
    texts = [path.read_bytes() for path in job.path.rglob("*.*") if path.name != "secrets.db"]
    texts += [
        gzip.decompress(Path("all.warc.gz").read_bytes()),
        command("recipe", "try", "job", "--json").stdout.encode(),
    ]
    texts += [repr(each).encode() for each in web.requests if each.host not in ("api.flickr.com", "oauth.reddit.com")]
    assert not any(secret.encode() in text for text in texts for secret in (KEY, quote_plus(KEY), TOKEN))


def test_steps_keep_the_pace(web):
    take(FILM, accept="imdb", delay=0.2, list_only=True)
    assert len(web.times) == 3 and min(b - a for a, b in pairwise(web.times)) > 0.19


def test_a_killed_listing_goes_on_at_the_page_in_flight(web):
    save_keys(SHIPPED["reddit"])
    web.own["oauth.reddit.com"] = lambda request: "t3_b" in request.query and Answer(hang=True)
    with running("download", BIRDS, "--accept=reddit", *QUICK):
        wait_for(lambda: len(web.to("oauth.reddit.com")) == 3 and netrake.Job("job").status().files == 3)
    web.own.clear()
    web.requests.clear()
    job = resumed(netrake.Job("job"))
    assert [request.given["after"] for request in web.to("oauth.reddit.com")] == ["t3_b"] and not tokens_asked(web)
    assert len(saved(job)) == len(urls(job)) == 5


def test_listing_pages_stops_a_recipe_and_says_so(web):
    save_keys(SHIPPED["flickr"])
    job = take(EXPLORE, listing_pages=1)
    assert (ends(urls(job)), [row["reason"] for row in job.rows("skipped")]) == ("1/o.jpg 2/k.jpg", ["listing_pages"])
    assert ends(urls(resumed(job, listing_pages=2))) == "1/o.jpg 2/k.jpg 3/l.jpg"
    assert len(web.to("api.flickr.com")) == 2


def test_unwanted_kinds_cost_no_request_and_can_be_added_later(web):
    job = take(FILM, accept="imdb", list_only=True)
    assert ([row["name"] for row in job.rows()], len(web.requests)) == ([f"Herons-rm{n}.jpg" for n in (1, 2, 3)], 3)
    assert [row["kind"] for row in resumed(job, types="pictures,video").rows()].count("video") == 100
    assert len({request.body for request in web.requests}) == len(web.requests)


def test_a_post_with_only_a_video_names_the_flag_that_takes_it():
    save_keys(SHIPPED["reddit"])
    with pytest.raises(netrake.NothingRead, match="add its kind to --types"):
        netrake.download("https://redd.it/video1", accept="reddit", delay=0)


@pytest.mark.parametrize("setting", [{"recipes": False}, {"mode": "page"}])
def test_without_its_recipe_an_address_is_an_ordinary_page(web, setting):
    web.own["www.imdb.com"] = "<img src='https://pictures.example/1.jpg'>"
    assert urls(take(FILM, **setting)) == ["https://pictures.example/1.jpg"]


LINKS = "".join(
    f"<a href='{page}'><img src='https://thumbs.example/{number}.jpg'></a>"
    for number, page in enumerate(
        ["https://ibb.co/second1", "https://imgur.com/Ab3dE5f", "https://imgbox.com/Ab3dE5fG"]
    )
)
HOSTED = [full(2), "https://i.imgur.com/Ab3dE5f.jpg", full(1)]


@pytest.mark.parametrize("mode", ["forum", "gallery", "site", "page"])
def test_a_link_to_an_image_host_gives_the_original_and_leaves_the_thumbnail(web, mode):
    web.own["a.example"] = f"<body id=phpbb><div class=postbody><div class=content>{LINKS}</div></div>"
    web.own["ibb.co"] = lambda request: Answer(standins.answer(*request).body, delay=0.1)
    job = take("https://a.example/viewtopic.php?t=1", mode=mode)
    order = list if mode in ("forum", "gallery") else sorted
    assert (order(urls(job)), web.to("thumbs.example")) == (order(HOSTED), [])


def test_without_image_hosts_no_original_is_looked_for(web):
    web.own["a.example"] = LINKS
    assert sorted(urls(take("https://a.example/", image_hosts=False))) == [
        f"https://thumbs.example/{number}.jpg" for number in range(3)
    ]


def test_a_linked_album_that_needs_a_key_does_not_pause_the_job(web):
    web.own["a.example"] = LINKS + "<a href='https://imgur.com/a/Ab3dE5f'>Album</a>"
    job = take("https://a.example/")
    assert (job.status().state, len(urls(job)), [code for code, _ in failures(job)]) == ("done", 3, ["needs_you"])


def test_a_step_that_redirects_in_a_loop_is_named(web):
    web.own["ibb.co"] = redirect("/Ab3dE5f")
    ((code, message),) = failures(take("https://ibb.co/Ab3dE5f"))
    assert (code, message.partition(", ")[0], len(web.requests)) == ("too_many_redirects", "recipe imgbb", 21)


@pytest.mark.parametrize(
    "steps",
    [
        'steps.album = { url = "http://127.0.0.1:9/x", files = [{ url = "text:https://pictures.example/1.jpg" }] }',
        'steps.album = { files = [{ url = "text:http://127.0.0.1:9/1.jpg" }] }',
        'steps.album = { calls = [{ step = "b", url = "text:http://127.0.0.1:9/" }] }\nsteps.b.files = [{ url = "a" }]',
    ],
)
def test_a_stranger_s_recipe_cannot_lead_from_a_public_root_to_loopback(web, steps):
    job = take("https://a.example/album", recipe=recipe_file(steps))
    assert [row["reason"] for row in job.rows("skipped")] == ["refused_address"]
    assert {request.headers["host"] for request in web.log} <= {"a.example"}


def test_a_recipe_for_the_user_s_own_server_gets_its_token_there(web):
    steps = """tokens.t = { step = "token", value = "json:token", hosts = ["https://localhost"] }
        steps.token.url = "https://localhost/token"
        steps.album = { headers.x-token = "{token:t}", files = [{ url = "text:https://pictures.example/1.jpg" }] }"""
    web.own["localhost"] = as_json({"token": TOKEN})
    assert len(urls(take("https://localhost/album", recipe=recipe_file(steps, "localhost")))) == 1


def test_a_step_that_moves_to_another_host_leaves_the_cookies_behind(web):
    steps = 'steps.album = { url = "https://%s/api", files = [{ url = "text:https://pictures.example/1.jpg" }] }'
    web.own["a.example"] = Answer(status=500, headers={"Set-Cookie": "session=ours"})
    job = take("https://a.example/album", recipe=recipe_file(steps % "a.example"))
    recipe_file(steps % "b.example")
    assert len(urls(resumed(job, retry_failed=True))) == 1
    assert "cookie" not in web.to("b.example")[0].headers


def test_a_broken_recipe_is_named_tried_mended_and_replayed_with_no_request(web):
    web.own["ibb.co"] = f"<h1>New</h1><img id=photo src='{full(1)}'>"
    done = command("download", "https://ibb.co/Ab3dE5f", *QUICK)
    assert done.returncode == 1 and "recipe imgbb, step picture: it found nothing" in done.stderr
    tried = command("recipe", "try", "job")
    assert tried.returncode == 1 and "recipe try job --answer 1" in tried.stderr
    assert command("recipe", "try", "job", "--answer=1").stdout == web.own["ibb.co"]

    text = command("recipe", "show", "imgbb").stdout
    Path("mended.toml").write_text(text.replace('meta[property="og:image"] >> @content', "#photo >> @src"))
    tried = command("recipe", "try", "job", "mended.toml")
    assert tried.returncode == 0 and full(1) in tried.stdout and netrake.Job("job").status().failed == 1
    assert "answers to imgbb" in refusal(
        command("replay", "job", "--recipe", recipe_file("steps.album.files = [{ url = 'a' }]"))
    )
    assert "netrake resume job" in command("replay", "job", "--recipe", "mended.toml").stderr
    assert len(web.requests) == 1
    assert command("resume", "job").returncode == 0
    job = netrake.Job("job")
    assert (urls(job), failures(job), len(web.to("ibb.co"))) == ([full(1)], [], 1)


def test_replaying_an_unchanged_recipe_leaves_the_job_done():
    job = take(FILM, accept="imdb")
    assert (job.replay().status.state, len(urls(job))) == ("done", 3)


def test_an_update_lists_anew_and_leaves_no_old_step_behind(web):
    save_keys(SHIPPED["reddit"])
    before = take(BIRDS, accept="reddit").status()
    job = take(BIRDS, accept="reddit")
    assert (job.status(), len(web.to("oauth.reddit.com")), len(saved(job))) == (before, 6, 5)
    assert job.why(urls(job)[0]).chain[0] == BIRDS and not job.why(BIRDS).redirects
    assert len(command("recipe", "try", "job", "--json").stdout.splitlines()) == 4
