"""Asking a finished job's addresses again."""

import itertools
import os
import random
import zlib
from dataclasses import replace

import pytest
from helpers import command, crawled, downloaded, path_of, read_table, refusal, running, saved, wait_for
from media import picture, png, showing
from server import Answer, Site, page, redirect

import netrake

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


def test_a_key_that_no_record_has_is_refused_and_changes_nothing(tmp_path):
    with Site({"/": listing([(name, 1) for name in ("rake", "fork", "sack", "hoe")])}) as site:
        job = crawled(tmp_path / "job", site.url(), induce=True, depth=0)
        assert "price" in refusal(command("update", job.path, "--key", "nope"))
    assert (job.status().state, site.asked("/")) == ("done", 1)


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
