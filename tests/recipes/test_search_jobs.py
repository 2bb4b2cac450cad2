"""`netrake search`, and a search as the source of a job."""

import asyncio
import json

import pytest
from driving import SHIPPED
from helpers import command, crawled, downloaded, refusal, running, wait_for
from mcp_client import in_process
from server import Answer, page
from standin_engines import CLOUDFLARE, result
from standin_parts import as_json
from web import failures, robots, save_keys, urls

import netrake

SIX = [result(number) for number in range(1, 7)]
MINE = "https://find.example/?q={SEARCH_KEYWORD}&in=a,b"


def listing(*addresses):
    return as_json({"results": [{"url": url, "title": f"Page {n}"} for n, url in enumerate(addresses)]})


def test_search_prints_addresses_best_first_and_tells_the_rest_on_stderr(web):
    web.own["html.duckduckgo.com"] = CLOUDFLARE
    done = command("search", "grey", "heron", "--delay=0", "--results=5")
    assert (done.returncode, done.stdout.split()) == (0, SIX[:5])
    assert "  duckduckgo: a check for humans came instead of the answer (blocked)" in done.stderr
    assert "(--accept NAME): bing, brave," in done.stderr and "5 results for 'grey heron'" in done.stderr
    assert not any(request.host.endswith((".example", "bing.com")) for request in web.requests)


def test_json_lines_hold_rank_engines_title_and_snippet():
    done = command("search", "heron", "--engine=wiby,bing", "--accept=bing", "--json", "--delay=0", "-q")
    assert (json.loads(done.stdout.splitlines()[1]), done.stderr) == (
        {"url": SIX[1], "rank": 2, "engines": ["bing", "wiby"], "ranks": {"bing": 2, "wiby": 2}, "title": "Heron 2",
         "snippet": "About heron 2"},
        "",
    )  # fmt: skip


@pytest.mark.parametrize(
    ("arguments", "code", "said"),
    [
        (["blocked", "--engine=wiby,qwant"], 1, "No engine gave a result. wiby: "),
        (["heron", "--engine=bing"], 3, "--accept bing"),
        (["heron", "--engine=bing", "--accept=bnig"], 2, "Did you mean bing?"),
        (["heron", "--engine=kagi"], 3, "netrake recipe key kagi"),
        (["heron", "--engine=wibi"], 2, "did you mean wiby?"),
        ([" "], 2, "at least one word"),
    ],
)
def test_a_search_that_gives_nothing_says_why_in_one_line(arguments, code, said):
    assert said in refusal(command("search", *arguments, "--delay=0"), code)


def test_python_gets_an_empty_ranking_when_nothing_matches():
    ranking = asyncio.run(netrake.search_async("nothing", engine="wiby", delay=0))
    assert (list(ranking), ranking.counts, ranking.troubles) == ([], {"wiby": 0}, {})
    with pytest.raises(netrake.UsageError, match="takes no depth"):
        netrake.search("heron", depth=1)


@pytest.mark.parametrize(
    ("place", "answer"),
    [("wiby.me/robots.txt", Answer(hang=True)), ("wiby.me", Answer(status=429, headers={"Retry-After": 500}))],
)
def test_one_slow_engine_does_not_hold_up_the_answer(web, place, answer):
    web.own[place] = answer
    ranking = netrake.search("heron", engine="wiby,mwmbl", delay=0, timeout=2, retries=100)
    assert (len(ranking), ranking.troubles["wiby"].code) == (3, "timeout")


def test_an_engine_that_asks_for_a_long_pause_does_not_leave_a_job_unfinished(web):
    web.own["wiby.me"] = Answer(status=429, headers={"Retry-After": 5000})
    job = crawled("job", search="heron", engine="wiby,mwmbl")
    assert (job.status().state, job.status().pages, failures(job)[0][0]) == ("done", 3, "rate_limited")


def test_rows_remember_keyword_engines_and_rank(web):
    web.own["site2.example/grey%20heron"] = "<img src='/a.png'>"
    search = {"search": ["grey  heron", "grey heron"], "engine": "wiby,mwmbl", "browser": "no"}
    job = crawled("job", **search)
    rows = sorted((row["rank"], row["url"], row["keyword"], row["engines"]) for row in job.rows())
    assert rows == [(n, SIX[n - 1], "grey heron", "mwmbl, wiby" if n < 4 else "wiby") for n in range(1, 7)]
    assert urls(job, "results") == urls(job, "inputs") == SIX
    (file,) = downloaded("files", **search).rows()
    assert (file["keyword"], file["engines"], file["rank"]) == ("grey heron", "mwmbl, wiby", 2)


def test_a_result_that_needs_consent_does_not_pause_the_job_and_is_taken_with_it(web):
    web.own["find.example"] = listing(
        "https://www.imdb.com/title/tt1/", "https://a.example/1.png", "https://b.example/"
    )
    job = downloaded("job", search="heron", engine=MINE, browser="no")
    assert (job.status().state, len(urls(job))) == ("done", 1)
    job.resume(accept="imdb").run()
    assert (sorted(row["rank"] for row in job.rows()), failures(job)) == ([1, 1, 1, 2], [])


def test_more_results_on_resume_ask_only_for_the_further_pages(web):
    job = crawled("job", search="heron", engine="wiby", results=2)
    assert (sorted(urls(job, "pages")), len(web.to("wiby.me"))) == (SIX[:2], 1)
    job.resume(results=5).run()
    assert (sorted(urls(job, "pages")), len(web.to("wiby.me")), len(web.to("site1.example"))) == (SIX[:5], 2, 1)


def test_a_page_keeps_its_keyword_when_a_later_run_ranks_it_out(web):
    web.own["find.example"] = listing("https://a.example/", *SIX[:2])
    job = crawled("job", search="heron", engine=MINE, results=1)
    job.resume(engine="mwmbl").run()
    assert [(row["url"], row["keyword"], row["rank"]) for row in job.rows()] == [
        ("https://a.example/", "heron", 3),
        (SIX[0], "heron", 1),
    ]


def test_a_killed_search_goes_on_at_the_page_in_flight(web):
    web.own["wiby.me"] = lambda request: request.given["p"] == "2" and Answer(hang=True)
    with running("crawl", "--search=heron", "--engine=wiby", "--delay=0", "-o", "job"):
        wait_for(lambda: len(web.requests) == 2)
    web.own.clear()
    netrake.Job("job").resume().run()
    assert sorted(urls(netrake.Job("job"), "pages")) == SIX
    assert [request.given["p"] for request in web.to("wiby.me")] == ["1", "2", "2", "3"]


def test_only_the_user_s_own_engine_opens_a_private_class_and_only_its_own(web):
    inside = ["http://127.0.0.1:9/a", "http://10.0.0.1/b", "https://a.example/"]
    web.own["wiby.me"] = as_json([{"URL": url} for url in inside])
    web.own["localhost"] = web.own["find.example"] = listing(*inside)
    web.own["127.0.0.1:9"] = page("Inside")
    for job, engine in {"public": "wiby", "typed": MINE}.items():
        assert urls(crawled(job, search="heron", engine=engine), "pages") == inside[2:]
    job = crawled("own", search="heron", engine="http://localhost/?q={SEARCH_KEYWORD}")
    assert (sorted(urls(job, "pages")), urls(job, "skipped")) == (inside[::2], inside[1:2])


def test_the_user_s_headers_go_to_their_own_engine_and_to_no_other_or_result(web):
    web.own["find.example"] = listing(*SIX)
    assert crawled("job", search="heron", engine=["mwmbl", MINE], header="X-Secret: ours").status().pages == 6
    assert [request.host for request in web.requests if "x-secret" in request.headers] == ["find.example"]


def test_an_own_engine_that_robots_txt_closes_needs_consent_for_its_host(web):
    web.own |= {"find.example/robots.txt": robots("Disallow: /"), "find.example": listing(*SIX)}
    assert "--accept find.example" in refusal(command("search", "heron", "--engine", MINE, "--delay=0"), 3)
    assert len(netrake.search("heron", engine=MINE, accept="find.example", delay=0)) == 6
    job = crawled("job", search="heron", engine=[MINE, "mwmbl"])
    assert job.status().pages == 3
    assert job.resume(accept="find.example").run().status.pages == 6


def test_a_saved_engine_is_asked_by_default_until_it_is_forgotten(web):
    web.own["find.example"] = listing(*SIX)
    assert "a site's recipe" in refusal(command("recipe", "engine", MINE, "--name=imdb"))
    assert "--engine mine" in command("recipe", "engine", MINE, "--name=mine").stderr
    assert netrake.search("heron", delay=0).counts["mine"] == 6
    assert web.to("find.example")[0].given == {"q": "heron", "in": "a,b"}
    assert command("recipe", "engine", "mine", "--forget").returncode == 0
    assert "No engine named mine" in refusal(command("recipe", "engine", "mine", "--forget"))


def test_the_mcp_tool_gives_the_ranking_and_takes_engines_by_name_alone(web, tmp_path):
    web.own["api.qwant.com"] = CLOUDFLARE
    with in_process(tmp_path, allow_private=False) as call:
        answer = call("search", words="heron", results=2, engines=["wiby", "qwant"])
        assert "engines" in call.refused("search", words="heron", engines=[MINE])
        nothing = call("search", words="heron", engines=["qwant"])
    assert [(each["url"], each["engines"]) for each in answer["results"]] == [(url, ["wiby"]) for url in SIX[:2]]
    assert list(answer["troubles"]) == ["qwant"]
    assert (nothing["ok"], nothing["error"]["code"]) == (False, "no_engine_answered")


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, ["milk/"]),
        ({"scope": "folder"}, ["milk/", "milk/baby"]),
        ({"base_url_only": True}, [""]),
        ({"folder_depth": 1}, ["", "about"]),
    ],
)
def test_the_depth_flags_hold_for_a_search_s_results(web, settings, expected):
    web.own["find.example"] = listing("https://a.example/milk/")
    web.own["a.example"] = page("Dairy", "/", "/about", "/milk/", "/milk/baby")
    job = crawled("job", search="milk", engine=MINE, **settings)
    assert sorted(urls(job, "pages")) == [f"https://a.example/{path}" for path in expected]


def test_a_saved_key_is_spent_only_on_an_engine_that_the_user_names(web, tmp_path):
    save_keys(SHIPPED["kagi"])
    unnamed = netrake.search("heron", results=1, delay=0)
    assert "kagi" not in unnamed.counts
    with in_process(tmp_path, allow_private=False) as call:
        assert "--engine kagi" in call.refused("search", words="heron", engines=["kagi"])
    assert "kagi" in netrake.search("heron", results=1, delay=0, engine="kagi").counts
    with in_process(tmp_path, allow_private=False, engine=["kagi"]) as call:
        assert call("search", words="heron", results=1)["results"][0]["engines"] == ["kagi"]
