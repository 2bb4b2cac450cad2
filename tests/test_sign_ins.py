"""A sign-in that is lost in the middle of a job, and pages that no sign-in opens."""

import json
from urllib.parse import quote

import pytest
from helpers import command, crawled, paths, reasons, saved
from media import png
from server import Answer, Site, page, redirect

import netrake

FORM = "<title>Members</title><h1>Members</h1><form method=post><input name=user><input type=password></form>"
REFUSALS = {
    "401": lambda path: Answer(status=401),
    "403": lambda path: Answer(status=403),
    "login": lambda path: redirect(f"/login?next={quote(path)}"),
    "one form": lambda path: redirect("/m/door"),
    "a form each": lambda path: redirect(f"/m/door?back={quote(path)}"),
    "two hops": lambda path: redirect("/m/hall"),
    "out of scope": lambda path: redirect(f"/door?back={quote(path)}"),
    "in place": lambda path: FORM,
}
CHAIN = {"/m/": page("Start", "/m/1")} | {f"/m/{n}": page(f"Page {n}", f"/m/{min(n + 1, 9)}") for n in range(1, 10)}
WIDE = {"/m/": page("Start", *(f"/m/{n}" for n in range(1, 30)))} | {f"/m/{n}": page(f"Page {n}") for n in range(1, 30)}


class Club:
    """Each session is good for a number of pages."""

    def __init__(self, pages, refusal, never=(), **sessions):
        self.pages, self.refusal, self.never, self.sessions = pages, REFUSALS[refusal], never, sessions

    def __call__(self, asked):
        path, session = asked.path, asked.headers.get("cookie", "").removeprefix("id=")
        if "door" in path or "login" in path:
            return FORM
        if path not in self.pages:
            return redirect("/m/door") if path == "/m/hall" else None
        if path in self.never or not self.sessions.get(session):
            return self.refusal(path)
        self.sessions[session] -= 1
        return self.pages[path]


@pytest.fixture
def cookies(tmp_path):
    def write(session):
        (tmp_path / "cookies.txt").write_text(f"127.0.0.1\tFALSE\t/\tFALSE\t0\tid\t{session}\n")
        return str(tmp_path / "cookies.txt")

    return write


def crawl(site, folder, **settings):
    netrake.crawl(site.url("/m/"), output=folder / "job", delay=0, **settings).run()
    return netrake.Job(folder / "job")


@pytest.mark.parametrize("refusal", REFUSALS)
@pytest.mark.parametrize(("pages", "at_once"), [(CHAIN, 1), (WIDE, 1), (WIDE, 6)], ids=["chain", "wide", "parallel"])
def test_a_lost_sign_in_pauses_until_a_fresh_one_gets_every_page_once(tmp_path, cookies, refusal, pages, at_once):
    with Site(Club(pages, refusal, old=4, new=99)) as site:
        for _ in range(3):  # the same cookies do not wear the queue down
            with pytest.raises(netrake.NeedsYou, match="--cookies FILE"):
                crawl(site, tmp_path, cookies=cookies("old"), per_site=at_once)
            job = netrake.Job(tmp_path / "job")
            assert (len(paths(job)), reasons(job, "failed")) == (4, {})
        job = crawl(site, tmp_path, cookies=cookies("new"))
    assert (paths(job), reasons(job, "failed")) == (sorted(pages), {})
    assert all(row["landed"] == row["url"] and row["title"] != "Members" for row in job.rows("pages"))


def test_the_command_exits_with_3_while_other_sites_finish(tmp_path, cookies):
    job = tmp_path / "job"
    with Site(Club(WIDE, "login", old=4, new=99)) as site, Site(CHAIN, "127.0.0.2") as other:
        done = command("crawl", site.url("/m/"), other.url("/m/"), "-o", job, "--delay", 0, "--cookies", cookies("old"))
        assert done.returncode == 3
        assert "127.0.0.1 does not take the sign-in any more" in done.stderr
        status = json.loads(command("status", job, "--json").stdout)
        assert (status["state"], status["pages"], status["queued"]) == ("needs-you", 4 + len(CHAIN), len(WIDE) - 4)
        assert len(site.log) <= 10
        assert "--cookies FILE" in command("why", job, site.url("/m/20")).stdout
        assert command("resume", job, "--cookies", cookies("new")).returncode == 0
    assert paths(netrake.Job(job)) == sorted([*WIDE, *CHAIN])


@pytest.mark.parametrize("refusal", ["401", "one form", "in place"])
@pytest.mark.parametrize("never", [[5], [29], range(10, 25)], ids=["one", "the last", "many"])
def test_pages_that_the_user_may_never_see_fail_after_one_pause_at_most(tmp_path, cookies, refusal, never):
    closed = [f"/m/{n}" for n in never]
    with Site(Club(WIDE, refusal, closed, good=999)) as site:
        if len(closed) > 1:
            with pytest.raises(netrake.NeedsYou):
                crawl(site, tmp_path, cookies=cookies("good"))
        job = crawl(site, tmp_path, cookies=cookies("good"))
    assert reasons(job, "failed") == dict.fromkeys(closed, "sign_in_required")
    assert paths(job) == sorted(WIDE.keys() - set(closed))


@pytest.mark.parametrize("never", [["/m/"], ["/m/29"], list(WIDE)[1:]], ids=["the root", "the last", "all others"])
def test_forbidden_pages_never_pause_a_job(tmp_path, cookies, never):
    with Site(Club(WIDE, "403", never, good=999)) as site:
        job = crawled(tmp_path / "job", site.url("/m/"), cookies=cookies("good"))
    assert (job.status().state, reasons(job, "failed")) == ("done", dict.fromkeys(never, "http_error"))


def test_a_page_that_is_open_to_all_does_not_hide_a_lost_sign_in(tmp_path, cookies):
    club = Club(WIDE, "403", old=4)
    site = Site(lambda asked: WIDE["/m/4"] if asked.path == "/m/4" else club(asked))
    with site, pytest.raises(netrake.NeedsYou):
        crawl(site, tmp_path, cookies=cookies("old"))
    assert reasons(netrake.Job(tmp_path / "job"), "failed") == {}


def test_pages_that_were_closed_since_pause_updates_only_until_a_fresh_sign_in(tmp_path, cookies):
    with Site(club := Club(WIDE, "403", old=999, new=999)) as site:
        crawl(site, tmp_path, cookies=cookies("old"))
        club.never = list(WIDE)[1:]
        with pytest.raises(netrake.NeedsYou):
            crawl(site, tmp_path, cookies=cookies("old"))
        for _ in range(2):
            job = crawl(site, tmp_path, cookies=cookies("new"))
            assert reasons(job, "failed") == dict.fromkeys(club.never, "http_error")


@pytest.mark.parametrize("refusal", ["403", "one form"])
def test_a_fresh_sign_in_gets_what_a_finished_job_was_refused(tmp_path, cookies, refusal):
    with Site(club := Club(WIDE, refusal, ["/m/5"], member=99, owner=99)) as site:
        crawl(site, tmp_path, cookies=cookies("member"))
        club.never = ()
        job = crawl(site, tmp_path, cookies=cookies("owner"))
    assert (paths(job), reasons(job, "failed")) == (sorted(WIDE), {})


def test_a_fresh_cookie_header_overrules_what_the_site_set(tmp_path):
    with Site(club := Club(CHAIN, "401", old=4, new=99)) as site:
        club.refusal = lambda path: Answer(status=401, headers={"Set-Cookie": "id=guest; Path=/"})
        with pytest.raises(netrake.NeedsYou):
            crawl(site, tmp_path, header=["Cookie: id=old"])
        assert paths(crawl(site, tmp_path, header=["Cookie: id=new"])) == sorted(CHAIN)


@pytest.mark.parametrize("deleted", [False, True])
def test_a_resume_keeps_the_cookie_that_the_site_renewed(tmp_path, cookies, deleted):
    pages = CHAIN | {"/m/": Answer(CHAIN["/m/"], headers={"Set-Cookie": "id=renewed; Path=/"})}
    with Site(Club(pages, "401", first=1, renewed=99)) as site:
        crawl(site, tmp_path, cookies=cookies("first"), max_pages=3)
        if deleted:
            (tmp_path / "cookies.txt").unlink()
        assert command("resume", tmp_path / "job", "--max-pages", 99).returncode == 0
    assert paths(netrake.Job(tmp_path / "job")) == sorted(CHAIN)


def test_a_linked_form_is_skipped_and_a_page_that_only_holds_one_is_read(tmp_path, cookies):
    story = page("Story") + "<p>A sentence of the story.</p>" * 9 + "<form><input type=password></form>"
    with Site(Club({"/m/": page("Start", "/m/login", "/m/story"), "/m/story": story}, "401", good=9)) as site:
        job = crawl(site, tmp_path, cookies=cookies("good"))
    assert (paths(job), reasons(job)) == (["/m/", "/m/story"], {"/m/login": "sign_in_form"})


@pytest.mark.parametrize("refusal", ["401", "403", "login", "one form", "in place"])
def test_a_download_pauses_too_and_ends_with_every_file(tmp_path, cookies, refusal):
    pages = {f"/m/{n}.png": Answer(png(n, 20_000), headers={"Content-Type": "image/png"}) for n in range(9)}
    pages["/m/"] = "".join(f"<img src={path}>" for path in pages)
    with Site(Club(pages, refusal, old=4, new=99)) as site:
        with pytest.raises(netrake.NeedsYou):
            netrake.download(site.url("/m/"), output=tmp_path / "job", delay=0, cookies=cookies("old"))
        job = netrake.download(site.url("/m/"), output=tmp_path / "job", delay=0, cookies=cookies("new"))
    assert (len(saved(job)), reasons(job, "failed")) == (9, {})


@pytest.mark.parametrize("refusal", ["403", "login", "a form each", "in place"])
def test_an_update_that_loses_its_sign_in_takes_no_page_for_gone(tmp_path, cookies, refusal):
    with Site(Club(WIDE, refusal, old=len(WIDE) + 4, new=99)) as site:
        crawl(site, tmp_path, cookies=cookies("old"))
        with pytest.raises(netrake.NeedsYou):
            crawl(site, tmp_path, cookies=cookies("old"))
        job = crawl(site, tmp_path, cookies=cookies("new"))
    assert (paths(job), reasons(job, "failed")) == (sorted(WIDE), {})
    assert {row["change"] for row in job.rows("pages")} == {"same"}


def test_a_start_behind_a_sign_in_needs_the_user(tmp_path):
    with Site({"/": Answer(status=401)}) as site:
        done = command("crawl", site.url(), "--delay", 0, cwd=tmp_path)
    assert done.returncode == 3
    assert "--cookies FILE" in done.stderr.splitlines()[-1]
