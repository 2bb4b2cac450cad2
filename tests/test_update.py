"""Asking a finished job's addresses again."""

import itertools
import json
import os
import random
import zlib
from contextlib import suppress
from dataclasses import replace

import pytest
from helpers import command, crawled, downloaded, path_of, paths, read_table, refusal, running, saved, wait_for
from media import picture, png, served, showing
from server import Answer, Site, page, redirect

import netrake
from netrake.job.summary import Status

STORY = "Rake the leaves while they are dry, and keep them in a sack until they have rotted into mould."


def static(pages):
    """Served as a file server would, with an ETag. `sent` counts the bytes of its bodies."""

    def answer(request):
        found = pages.get(request.path)
        found = Answer(found) if isinstance(found, str) else found
        if found is None or found.status != 200:
            return found
        tag = f'"{zlib.crc32(repr(found.body).encode())}"'
        if request.headers.get("if-none-match") == tag:
            return Answer(status=304)
        site.sent += len(found.body)
        return replace(found, headers={**found.headers, "ETag": tag})

    site = Site(answer)
    site.sent = 0
    return site


def article(title, text=STORY, nonce=""):
    return f"""<title>{title}</title><meta name="csrf-token" content="{nonce}">
        <meta name="x-id" content="a1b2c3d4{nonce}">
        <script nonce="{nonce}">var t = "{nonce}"</script><nav><a href="/">Home</a></nav>
        <article><h1>Leaves</h1><p>{text}</p>
        <p>{STORY[::-1]} <a href="/?_wpnonce={nonce}" rel=nofollow>More</a></p></article>"""


def marks(job, table=None, column="url"):
    return {path_of(row[column]) if column == "url" else row[column]: row["change"] for row in job.rows(table)}


def changes(job):
    return [(path_of(row["url"]), row["change"], row["field"], row["old"], row["new"]) for row in job.rows("changes")]


def test_each_page_is_marked_and_a_passing_failure_is_not_gone(tmp_path):
    others = ["/same", "/changed", "/gone", "/moved", "/down"]
    pages = {"/": page("Home", *others), **{path: page(path) for path in others}}
    with static(pages) as site:
        job = crawled(tmp_path / "job", site.url(), retries=0)
        assert "change" not in next(job.rows())
        pages |= {"/changed": page("Other", "/new"), "/new": page("New"), "/gone": None, "/down": Answer(status=500)}
        pages["/moved"] = redirect("/same", 301)
        streamed = {path_of(each.url): each.change for each in job.update()}
        expected = {
            "/": "same",
            "/same": "same",
            "/changed": "changed",
            "/new": "new",
            "/gone": "gone",
            "/moved": "gone",
        }
        assert (streamed, marks(job)) == (expected, expected | {"/down": None})
        assert ("/changed", "changed", "title", "/changed", "Other") in changes(job)

        pages |= {"/gone": page("/gone"), "/down": page("/down")}
        before = len(changes(job))
        job.update().run()
    assert marks(job) == dict.fromkeys(expected, "same") | {"/gone": "new", "/moved": "gone", "/down": "same"}
    assert changes(job)[before:] == [("/gone", "new", None, None, None)]


@pytest.mark.parametrize("settings", [{}, {"keep_pages": False}, {"markdown": True}])
def test_a_nonce_is_no_change_but_the_main_text_is(tmp_path, settings):
    texts, nonces = {"/a": STORY, "/b": STORY}, itertools.count(1000)
    with Site(
        lambda request: (request.path in texts and article("T", texts[request.path], next(nonces))) or None
    ) as site:
        job = crawled(tmp_path / "job", site.url("/a"), site.url("/b"), depth=0, **settings)
        texts["/b"] = STORY.replace("mould", "compost")
        job.update().run()
    assert marks(job) == {"/a": "same", "/b": "changed"}
    ((_, _, field, old, new),) = changes(job)
    assert (field, old) == ("text", None if "keep_pages" in settings else STORY)
    assert new == (None if "keep_pages" in settings else texts["/b"])


def listing(products, *links):
    rows = "".join(
        f'<li class="product"><a href="/p/{name}">The {name}</a> <span class="sku">{name.upper()}-1</span> '
        f'<span class="price">${price}.00</span></li>'
        for name, price in products
    )
    return f"{page('Shop', *links)}<ul>{rows}</ul>"


@pytest.mark.parametrize(
    "reading",
    [
        {"induce": True},
        {
            "fields": {"rows": "li", "fields": {"code": {"select": ".sku"}, "price": {"select": ".price"}}},
            "key": "code",
        },
    ],
)
def test_a_price_check_shows_the_products_that_changed_and_not_the_rows_that_moved(tmp_path, reading):
    prices = {name: 10 + number for number, name in enumerate("rake fork sack hoe axe saw can hose".split())}

    def shop(products):
        return {"/": listing(products[:4], "/2"), "/2": listing(products[4:])}

    with static(pages := shop(list(prices.items()))) as site:
        job = crawled(tmp_path / "job", site.url(), exclude="*/p/*", **reading)
        del prices["hoe"]
        pages |= shop(list((prices | {"saw": 99, "pail": 5}).items())[::-1])
        job.update().run()
    found = {row["price"]: row["change"] for row in job.rows("records") if row["change"] != "same"}
    assert found == {"$99.00": "changed", "$5.00": "new", "$13.00": "gone"}
    assert len(list(job.rows("records"))) == 9
    (changed,) = (row for row in job.rows("changes") if (row["kind"], row["change"]) == ("record", "changed"))
    assert (changed["field"], changed["old"], changed["new"]) == ("price", "$15.00", "$99.00")
    assert "saw" in changed["key"].lower() and changed["date"].endswith("Z")


def shelves(**pages):
    """Listings of one-letter products, which cost 9 if written as a capital. Each listing links all the others."""
    links = [f"/{name}" for name in pages]
    return {
        f"/{name}": listing([(one.lower(), 1 + 8 * one.isupper()) for one in products], *links)
        if products
        else Answer(status=500)
        for name, products in pages.items()
    }


@pytest.mark.parametrize(
    ("updates", "meanwhile", "found"),
    [
        ([{"one": "ab", "two": ""}, {"one": "ab", "two": "cde"}], "c d e", []),
        ([{"one": "ab", "two": ""}, {"one": "ab", "two": "Cde"}], "c d e", ["c changed"]),
        ([{"one": "ab", "two": ""}, {"one": "ab", "two": "de"}], "c d e", ["c gone"]),
        ([{"one": "ab", "two": ""}] * 3, "c d e", ["c gone"]),
        ([{"one": "abc", "two": "d", "new": ""}, {"one": "abc", "two": "d", "new": "e"}], "e", []),
        ([{"one": "abcD", "two": ""}] * 2 + [{"one": "abcD", "two": "e"}], "e", ["d changed"]),
    ],
    ids=["moved", "moved and changed", "removed", "always failing", "to a new page", "from the failing page"],
)
def test_a_failing_page_makes_no_record_gone_or_new(tmp_path, updates, meanwhile, found):
    fields = {"rows": "li", "fields": {"sku": {"select": ".sku"}, "price": {"select": ".price"}}}
    with Site(pages := shelves(one="abc", two="de")) as site:
        job = crawled(tmp_path / "job", site.url("/one"), scope="host", exclude="*/p/*", fields=fields, retries=0)
        for update in updates:
            pages |= shelves(**update)
            job.update().run()
            rows = list(job.rows("records"))
            assert sorted(row["sku"] for row in rows) == [f"{letter}-1" for letter in "ABCDE"]
            if meanwhile:
                assert " ".join(sorted(row["sku"][0].lower() for row in rows if not row["change"])) == meanwhile
                meanwhile = None
                job.resume(retry_failed=True).run()
    logged = [f"{row['key'][0].lower()} {row['change']}" for row in job.rows("changes") if row["kind"] == "record"]
    assert logged == found


def test_a_key_that_no_record_has_is_refused_and_changes_nothing(tmp_path):
    with Site({"/": listing([(name, 1) for name in ("rake", "fork", "sack", "hoe")])}) as site:
        job = crawled(tmp_path / "job", site.url(), induce=True, depth=0)
        assert "price" in refusal(command("update", job.path, "--key", "nope"))
    assert (job.status().state, site.asked("/")) == ("done", 1)


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"induce": True, "key": "cost"}, "No record has the field 'cost'. Give --key one of"),
        ({"induce": True, "key": "price"}, None),
        ({"field": "price=.price", "key": "price"}, "--key has no effect"),
    ],
)
def test_the_first_run_tells_of_a_key_that_no_record_has(tmp_path, settings, said):
    with Site({"/": listing([(name, 1) for name in ("rake", "fork", "sack", "hoe")])}) as site:
        flags = [f"--{name}" if value is True else f"--{name}={value}" for name, value in settings.items()]
        done = command("crawl", site.url(), "--depth=0", "--delay=0", "-o", tmp_path / "job", *flags)
    assert done.returncode == 0
    assert said in done.stderr if said else "--key" not in done.stderr


def test_a_key_that_the_fields_lack_is_refused_before_the_crawl_but_stops_no_replay(tmp_path):
    code, price = ({"rows": "li", "fields": {name: {"select": "span"}}} for name in ("code", "price"))
    with Site({"/": listing([("rake", 1)])}) as site:
        with pytest.raises(netrake.UsageError, match="Give --key one of code"):
            crawled(tmp_path / "job", site.url(), depth=0, fields=code, key="price")
        assert not site.log and not (tmp_path / "job").exists()
        job = crawled(tmp_path / "job", site.url(), depth=0, fields=code, key="code")
        assert any("Give --key one of price" in note for note in job.replay(fields=price).notes)
        assert job.update(key="price").run().status.pages == 1


def test_an_older_version_is_not_stored_again_for_another_address(tmp_path):
    old, new = png("old"), png("new")
    pages = {"/": showing("/a.png"), "/a.png": served(old)}
    with Site(lambda request: pages.get(request.path)) as site:
        downloaded(tmp_path, site.url())
        pages |= {"/": showing("/a.png", "/b.png"), "/a.png": served(new), "/b.png": served(old)}
        job = downloaded(tmp_path, site.url())
    assert saved(job) == {"a.png": old, "a-2.png": new}
    assert [row["path"] for row in job.rows()] == ["files/a-2.png", "files/a.png"]


@pytest.mark.parametrize("serve", [static, Site])
def test_no_file_is_deleted_or_lost_to_its_newer_version(tmp_path, serve):
    names = ["/same.png", "/changed.png", "/gone.png", "/deleted.png"]
    pages = {"/": showing(*names), **{name: picture(name) for name in names}}
    with serve(pages) as site:
        job = downloaded(tmp_path / "job", site.url())
        (job.path / "files/deleted.png").unlink()
        pages |= {
            "/": showing(*names, "/new.png"),
            "/new.png": picture(1),
            "/changed.png": picture(2),
            "/gone.png": None,
        }
        downloaded(tmp_path / "job", site.url())
    expected = {"/same.png": "same", "/changed.png": "changed", "/gone.png": "gone", "/deleted.png": "same"}
    assert marks(job) == expected | {"/new.png": "new"}
    assert sorted(saved(job).values()) == sorted(map(png, [*names, 1, 2]))
    assert ("/changed.png", "changed", "path", "files/changed.png", "files/changed-2.png") in changes(job)
    assert all(file.exists() for file in job.files()) and not (job.path / "partial").exists()
    assert "deleted.png" in saved(job)


def test_an_unchanged_static_site_sends_no_body_again(tmp_path):
    styles = Answer(b"p{background:url(/b.png)}", headers={"Content-Type": "text/css"})
    pages = {"/": showing("/a.png", links=["/2"], head="<link rel=stylesheet href=/s.css>"), "/2": page("Two")}
    with static(pages | {"/s.css": styles, "/a.png": picture(1), "/b.png": picture(2)}) as site:
        call = ["download", site.url(), "--delay=0", "--save-pages", "-o", tmp_path / "job"]
        command(*call)
        first, files = site.sent, saved(netrake.Job(tmp_path / "job"))
        done = command(*call, "--export", tmp_path / "files.csv")
    assert (site.sent, saved(netrake.Job(tmp_path / "job"))) == (first, files)
    assert [row["change"] for row in read_table(tmp_path / "files.csv")] == ["same"] * 4
    assert done.returncode == 0 and "0 new, 0 changed, 4 same, 0 gone" in done.stderr


@pytest.mark.parametrize("settings", [{}, {"list_only": True}])
def test_a_local_folder_is_updated_too(tmp_path, settings):
    (docs := tmp_path / "docs").mkdir()
    for name in ("same", "changed", "gone"):
        (docs / f"{name}.png").write_bytes(png(name))
    downloaded(tmp_path / "job", docs, **settings)
    (docs / "gone.png").rename(docs / "new.png")
    (docs / "changed.png").write_bytes(png(1, 200))
    os.utime(docs / "same.png", (1, 1))
    job = downloaded(tmp_path / "job", docs, **settings)
    assert marks(job, column="name") == {f"{change}.png": change for change in ("same", "changed", "gone", "new")}


def test_a_site_that_has_died_neither_loses_its_rows_nor_holds_the_job(tmp_path):
    with Site({"/": page("Lives")}) as alive:
        with Site({"/": page("Dies")}, "127.0.0.2") as dying:
            job = crawled(tmp_path / "job", alive.url(), dying.url(), retries=0)
        job.update().run()
    assert marks(job, column="title") == {"Lives": "same", "Dies": None}
    assert (job.status().state, job.status().failed) == ("done", 1)


def test_kills_during_an_update_lose_and_double_no_change(tmp_path):
    chance, paths = random.Random(8), [f"/{n}" for n in range(200)]
    pages = {"/": page("Home", *paths), **{path: page("Old") for path in paths}}
    with static(pages) as site:
        call = ["crawl", site.url(), "--delay=0", "--per-site=4", "-o", tmp_path / "job"]
        command(*call)
        edited = chance.sample(paths, 50)
        pages |= {path: page("New") for path in edited}
        for requests in sorted(chance.sample(range(205, 380), 3)):
            with running(*call) as run:
                wait_for(lambda: len(site.log) >= requests or run.poll() is not None)  # noqa: B023
        assert command("update", tmp_path / "job").returncode == 0
    job = netrake.Job(tmp_path / "job")
    assert marks(job) == {path: "changed" if path in edited else "same" for path in pages}
    assert sorted(path for path, _, field, *_ in changes(job) if field == "title") == sorted(edited)


def test_retry_failed_asks_only_for_what_failed(tmp_path):
    pages = {"/": page("Home", "/a"), "/a": page("A")}
    with Site(pages) as site:
        job = crawled(tmp_path / "job", site.url(), retries=0)
        pages["/a"] = [Answer(status=500), page("B")]
        job.update().run()
        job.resume(retry_failed=True).run()
    assert (marks(job), site.asked("/"), site.asked("/a")) == ({"/": "same", "/a": "changed"}, 2, 3)


@pytest.mark.parametrize("limit", ["max_pages", "max_pages_per_root"])
def test_the_same_command_updates_a_job_that_stops_at_its_limit(tmp_path, limit):
    products = [(name, 5) for name in ("rake", "fork", "sack", "hoe")]
    with static(pages := {"/": listing(products, "/2"), "/2": page("Two")}) as site:
        settings = {limit: 1, "induce": True, "exclude": "*/p/*"}
        crawled(tmp_path / "job", site.url(), **settings)
        pages["/"] = listing([("rake", 7), *products[1:]], "/2")
        job = crawled(tmp_path / "job", site.url(), **settings)
    assert (marks(job, "pages"), site.asked("/2")) == ({"/": "changed"}, 0)
    assert marks(job, "records", "price") == {"$7.00": "changed", "$5.00": "same"}


def test_the_same_download_updates_a_job_that_stops_at_its_limit(tmp_path):
    with static(pages := {"/": showing("/a.png", "/b.png"), "/a.png": picture(1), "/b.png": picture(2)}) as site:
        downloaded(tmp_path / "job", site.url(), max_files=1)
        pages["/a.png"] = picture(3)
        assert marks(downloaded(tmp_path / "job", site.url(), max_files=1)) == {"/a.png": "changed"}


def test_a_site_that_stays_parked_does_not_keep_the_others_old(tmp_path, monkeypatch):
    closed = {"/": Answer(status=429, headers={"Retry-After": 86400})}
    with Site(pages := {"/": page("Old")}) as site, Site(closed, "127.0.0.2") as parked:
        crawled(tmp_path / "job", site.url(), parked.url())
        pages["/"] = page("New")
        assert crawled(tmp_path / "job", site.url(), parked.url()).status().queued == site.asked("/") == 1
        monkeypatch.setattr("netrake.job.endings.LONGEST_WAIT", 0)
        assert marks(crawled(tmp_path / "job", site.url(), parked.url()), column="title") == {"New": "changed"}


@pytest.mark.parametrize("first", [{}, {"max_time": 1e-9}])
def test_an_edited_list_is_the_same_job(tmp_path, first):
    file = tmp_path / "list.txt"
    with static({path: page(path) for path in ("/a", "/b", "/c")}) as site:
        file.write_text(f"{site.url('/a')}\n{site.url('/b')}\n")
        crawled(tmp_path / "job", lists=file, **first)
        file.write_text(f"{site.url('/c')}\n{site.url('/a')}\n")
        job = crawled(tmp_path / "job", lists=file)
    assert [row["title"] for row in job.rows("inputs")] == ["/c", "/a"]
    assert first or (marks(job), site.asked("/b")) == ({"/a": "same", "/b": None, "/c": "new"}, 1)


def test_a_page_that_redirects_for_a_while_has_one_row_afterwards(tmp_path):
    with static(pages := {"/": page("Home", "/a"), "/a": page("A"), "/b": page("B")}) as site:
        job = crawled(tmp_path / "job", site.url())
        for pages["/a"] in (redirect("/b"), page("A")):
            job.update().run()
    assert paths(job) == ["/", "/a", "/b"] and marks(job)["/a"] == "new"


@pytest.mark.parametrize("then", [None, redirect("/d/index.html")])
def test_an_index_page_outlives_its_twin(tmp_path, then):
    with static(
        pages := {"/": page("Home", "/d/", "/d/index.html"), "/d/": page("D"), "/d/index.html": page("D")}
    ) as site:
        job = crawled(tmp_path / "job", site.url())
        pages["/d/"] = then
        job.update().run()
    found = {path_of(row["landed"]): row["change"] for row in job.rows()}
    assert found == {"/": "same", "/d/": "gone", "/d/index.html": "new"}


@pytest.mark.parametrize("trouble", [{"/": Answer(status=500)}, {"/robots.txt": "User-agent: *\nDisallow: /"}])
def test_an_update_that_reads_nothing_fails_and_calls_nothing_the_same(tmp_path, trouble):
    with static(pages := {"/": listing([(name, 1) for name in ("rake", "fork", "sack", "hoe")])}) as site:
        call = ["crawl", site.url(), "--induce", "--depth=0", "--delay=0", "--retries=0", "--export=rows.csv"]
        command(*call, cwd=tmp_path)
        pages |= trouble
        done = command(*call, cwd=tmp_path)
    assert done.returncode == 1 and "0 same, 0 gone, 4 not checked" in done.stderr
    assert [row["change"] for row in read_table(tmp_path / "rows.csv")] == [""] * 4


def test_records_that_share_a_key_or_come_back_are_told_apart(tmp_path):
    def table(**prices):
        return "".join(f"<li><b>X</b><i>{size}</i><u>{price}</u></li>" for size, price in prices.items())

    fields = {"rows": "li", "fields": {"sku": {"select": "b"}, "size": {"select": "i"}, "price": {"select": "u"}}}
    with static(pages := {"/": table(s=1, m=2, l=3, xl=4)}) as site:
        job = crawled(tmp_path / "job", site.url(), fields=fields)
        for pages["/"] in (table(s=5, m=6, l=7), table(s=5, m=6, l=7, xl=4)):
            job.update().run()
    assert [row[1:] for row in changes(job) if row[2] in ("price", "size", None)] == [
        *(("changed", "price", old, new) for old, new in ("15", "26", "37")),
        *((change, None, None, None) for change in ("gone", "new")),
    ]


def test_a_row_that_moved_from_a_page_which_fails_has_one_row(tmp_path):
    fields = {"rows": "li", "fields": {"sku": {"select": "."}}}
    with static(pages := {"/": page("One", "/2") + "<li>rake", "/2": page("Two") + "<li>hoe<li>fork"}) as site:
        job = crawled(tmp_path / "job", site.url(), fields=fields, retries=0)
        pages |= {"/": pages["/"] + "<li>hoe", "/2": Answer(status=500)}
        job.update().run()
    rows = sorted((row["sku"], row["change"] or "") for row in job.rows("records"))
    assert rows == [("fork", ""), ("hoe", "same"), ("rake", "same")]


def test_other_fields_between_updates_are_no_change(tmp_path):
    def fields(*names):
        return {"rows": "li", "fields": {name: {"select": f".{name}"} for name in names}}

    with static(pages := {"/": listing([("rake", 1)], "/2"), "/2": listing([("hoe", 2)])}) as site:
        job = crawled(tmp_path / "job", site.url(), fields=fields("sku"), exclude="*/p/*", retries=0)
        pages["/2"] = Answer(status=500)
        job.update().run()
        job.replay(fields=fields("sku", "price"))
        pages["/2"] = listing([("hoe", 3)])
        job.resume(retry_failed=True).run()
        assert marks(job, "records", "price") == {"$1.00": "same", "$3.00": "changed"}
        with suppress(netrake.NothingRead):
            job.update(max_time=1e-9).run()
    with pytest.raises(netrake.UsageError, match="under way"):
        job.replay(fields=fields("price"))


def test_wider_flags_between_updates_add_pages_that_are_then_kept_up(tmp_path):
    with static(pages := {"/": page("Home", "/a"), "/a": page("A", "/b"), "/b": page("B")}) as site:
        job = crawled(tmp_path / "job", site.url(), depth=1)
        job.update().run()
        job.resume(depth=2).run()
        assert marks(job) == {"/": "same", "/a": "same", "/b": "new"}
        pages["/b"] = page("C")
        assert marks(crawled(job.path, site.url(), depth=1)) == {"/": "same", "/a": "same", "/b": "changed"}


SIGNING = """
format = 1
name = "signing"
kind = "site"
hosts = ["127.0.0.1"]
addresses = [{ match = "/album", example = "http://127.0.0.1/album", step = "album" }]
steps.album = { url = "%s", files = [{ each = "json:photos", url = "json:url" }] }
"""


@pytest.mark.parametrize("by_recipe", [False, True])
def test_a_file_with_a_signed_address_keeps_its_row(tmp_path, by_recipe):
    names, week, down = ["a", "b"], 0, None

    def answer(request):
        path, _, signature = request.path.partition("?sig=")
        if down and path.startswith(down):
            return Answer(status=500)
        if signature:
            return picture(path) if signature == str(week) else Answer(status=403)
        photos = [{"url": site.url(f"/cdn/{name}.png?sig={week}")} for name in names]
        return {
            "/album": showing(*(f"/{name}.png" for name in names)),
            "/api": served(json.dumps({"photos": photos}), "application/json"),
            **{f"/{name}.png": redirect(photo["url"]) for name, photo in zip(names, photos, strict=True)},
        }.get(path)

    with Site(answer) as site:
        (tmp_path / "signing.toml").write_text(SIGNING % site.url("/api"))
        settings = {"retries": 0, "recipe": [tmp_path / "signing.toml"] * by_recipe}
        weeks = [(None, None), (None, "same"), (("/a", "/b"), None), ("/cdn", None), (None, "same")]
        for week, (down, expected) in enumerate(weeks):  # noqa: B007
            job = downloaded(tmp_path / "job", site.url("/album"), **settings)
            assert [row.get("change") for row in job.rows()] == [expected] * 2
            assert down or job.status() == Status("done", int(not by_recipe), 2, 0, 0, 0)
        names, week = ["a", "c"], 9
        job = downloaded(tmp_path / "job", site.url("/album"), **settings)
    assert marks(job, column="name") == {"a.png": "same", "b.png": "gone", "c.png": "new"}
    assert len(saved(job)) == 3


def test_a_listed_file_is_gone_with_its_link(tmp_path):
    with static(pages := {"/": showing("/a.png", "/b.png")}) as site:
        downloaded(tmp_path / "job", site.url(), list_only=True)
        pages["/"] = showing("/a.png")
        assert marks(downloaded(tmp_path / "job", site.url(), list_only=True)) == {"/a.png": "same", "/b.png": "gone"}


def test_a_file_is_still_checked_after_a_version_that_a_filter_refused(tmp_path):
    with static(pages := {"/": showing("/a.png")}) as site:
        for pages["/a.png"] in (picture(1, 500), picture(2, 100), picture(3, 500)):
            job = downloaded(tmp_path / "job", site.url(), min_size=200)
    assert marks(job) == {"/a.png": "changed"}


def test_saved_pages_get_a_new_copy_only_when_they_change_and_a_gone_one_leaves_the_archive(tmp_path):
    pages = {"/": page("Home", "/a.html", "/b.html"), "/a.html": article("A", nonce=1), "/b.html": page("B")}
    with static(pages) as site:
        job = downloaded(tmp_path / "job", site.url(), save_pages=True)
        pages |= {"/": page("Other", "/a.html"), "/a.html": article("A", nonce=2), "/b.html": None}
        job.update().run()
    assert marks(job) == {"/": "changed", "/a.html": "same", "/b.html": "gone"} and len(saved(job)) == 4
    assert job.export(tmp_path / "pages.warc.gz").rows == 2


def test_replay_adds_the_text_of_documents_that_were_taken(tmp_path):
    (tmp_path / "notes.txt").write_text(STORY)
    job = downloaded(tmp_path / "job", tmp_path / "notes.txt")
    job.replay(markdown=True)
    assert [row["markdown"].strip() for row in job.rows()] == [STORY]
