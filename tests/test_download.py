"""Files from sites that misbehave: what is taken, what it is called, and what is refused."""

import gzip
import hashlib
import json
from urllib.parse import quote

import pytest
from helpers import command, downloaded, path_of, paths, read_table, reasons, refusal, saved
from media import pdf, picture, png, served, showing
from server import Answer, Site, redirect

import netrake


@pytest.fixture
def take(tmp_path):
    def take(pages, start="/", **settings):
        with Site(pages) as site:
            return downloaded(tmp_path / "job", site.url(start), **settings), site

    return take


def test_a_row_describes_its_file(take):
    body = png("a", 5000, 800, 600)
    job, site = take({"/": showing("/a.png"), "/a.png": served(body)})
    (row,) = job.rows()
    assert row == {
        "url": site.url("/a.png"), "root": site.url(), "page": site.url(), "path": "files/a.png", "kind": "pictures",
        "bytes": 5000, "width": 800, "height": 600, "sha256": hashlib.sha256(body).hexdigest(), "name": "a.png",
        "type": "image/png", "landed": None,
    }  # fmt: skip
    assert [file.read_bytes() for file in job.files()] == [body]
    assert job.status().files == 1
    assert job.why(site.url("/a.png")).message == "saved as files/a.png"
    assert not (job.path / "partial").exists()


def test_a_file_named_as_a_source_is_taken_whole_whatever_the_filters(take):
    body = pdf("scan", 40_000_000)
    job, _ = take({"/scan.pdf": served(body, "application/pdf")}, "/scan.pdf", max_size=10)
    assert saved(job) == {"scan.pdf": body}


def test_an_empty_answer_is_a_file_only_where_its_format_can_be_empty(take):
    empty = {path: served(b"", "application/octet-stream") for path in ("/a.jpg", "/b.pdf", "/c.zip", "/d.csv")}
    job, _ = take({"/": showing(links=empty), **empty}, types=["all"])
    assert reasons(job, "failed") == dict.fromkeys(["/a.jpg", "/b.pdf", "/c.zip"], "empty")
    assert saved(job)["d.csv"] == b""


@pytest.mark.parametrize("kind", ["text/html", "image/jpeg"])
def test_a_page_where_a_picture_was_due_is_a_failure(take, kind):
    job, _ = take({"/": showing("/3.jpg"), "/3.jpg": served(showing().encode(), kind)})
    assert (saved(job), reasons(job, "failed")) == ({}, {"/3.jpg": "not_a_file"})


def test_only_originals_are_asked_for(take):
    markup = """<link rel=stylesheet href=/s.css><img src="/blank.gif" data-lazy-src="/photo.png">
        <a href="/up/a.png"><img src="/up/a.thumb.png"></a><img src=/s.png srcset="/s.png 300w, /l.png 900w">"""
    styles = served(b'.a{background:url()}.b{background:url("bg.png")}', "text/css")
    wanted = ["/bg.png", "/l.png", "/photo.png", "/up/a.png"]
    job, site = take({"/": markup, "/s.css": styles, **{path: picture(path) for path in wanted}})
    assert paths(job, "files") == wanted
    assert {request.path for request in site.log} == {"/", "/robots.txt", "/s.css", *wanted}
    assert reasons(job)["/up/a.thumb.png"] == "thumbnail"


def test_the_page_is_sent_as_referer(take):
    def guarded(request):
        return picture(1) if request.headers.get("referer", "").endswith("/set/") else Answer(status=403)

    assert list(saved(take({"/set/": showing("/pic.png"), "/pic.png": guarded}, "/set/")[0])) == ["pic.png"]


def test_another_origin_of_the_same_site_learns_no_path(take):
    with Site({"/p.png": picture(1)}) as other:
        _, site = take({"/set/secret": showing(other.url("/p.png"))}, "/set/secret", ignore_robots=True)
    assert [request.headers.get("referer") for request in other.log] == [site.url("/")]


def test_another_site_learns_only_the_origin_and_is_asked_again_without_it(take):
    with Site(lambda r: Answer(status=403) if "referer" in r.headers else picture(1), "127.0.0.2") as host:
        job, site = take({"/set/secret": showing(host.url("/p.png"))}, "/set/secret", ignore_robots=True)
    assert [request.headers.get("referer") for request in host.log] == [site.url("/"), None]
    assert list(saved(job)) == ["p.png"]


def test_names_are_safe_and_never_collide(tmp_path):
    names = ["a" * 300, "写" * 100, "aux/con", "NUL", "More.../1", "a/image", "b/image", "Plan", "plan", "%2e%2e/y"]
    files = {quote(f"/{name}.png", "/%"): picture(name) for name in names}
    files["/y.png"] = files["/%2e%2e/y.png"]
    files["/get"] = picture("x", headers={"Content-Disposition": 'attachment; filename="../../x.png"'})
    for keep_folders in (False, True):
        with Site({"/": showing(*list(files)[:-2], "/get"), **files}) as site:
            job = downloaded(tmp_path / str(keep_folders), site.url(), keep_folders=keep_folders)
        found = saved(job)
        assert len({path.lower() for path in found}) == len(set(found.values())) == len(names) + 1
        for part in (part for path in found for part in path.split("/")):
            assert len(part.encode()) <= 250 and not part.endswith(".") and ":" not in part
            assert part.lower().split(".")[0] not in ("aux", "con", "nul")
        assert all(path.endswith(".png") for path in found)


def test_a_file_of_the_users_own_is_not_overwritten(take, tmp_path):
    (tmp_path / "job/files").mkdir(parents=True)
    (tmp_path / "job/files/a.png").write_bytes(b"mine")
    job, _ = take({"/": showing("/a.png"), "/a.png": picture(1)})
    assert saved(job) == {"a.png": b"mine", "a-2.png": png(1)}


@pytest.mark.parametrize(("keep_folders", "count"), [(False, 1), (True, 3)])
def test_equal_bytes_are_stored_once(take, keep_folders, count):
    files = dict.fromkeys(["/a/1.png", "/b/2.png", "/3.png"], picture(1))
    job, _ = take({"/": showing(*files), **files}, keep_folders=keep_folders, per_site=3)
    assert len(list(job.files())) == 3
    assert len(saved(job)) == count
    assert len({file.stat().st_ino for file in job.files()}) == 1


def test_a_kind_is_told_by_address_then_answer_then_bytes(take):
    files = {
        "/by-address.pdf": served(pdf(1), "application/pdf"),
        "/by-answer": served(b"\1\2" * 50, "video/mp4"),
        "/by-bytes": served(pdf(2), "application/octet-stream"),
        "/picture": served(png(1), "application/octet-stream"),
        "/unlabelled": Answer(png(2)),
        "/unknown": served(b"\0\1\2" * 50, "application/octet-stream"),
    }
    job, site = take({"/": showing(links=files), **files})
    assert paths(job, "files") == ["/picture", "/unknown", "/unlabelled"]
    assert reasons(job) == dict.fromkeys(["/by-address.pdf", "/by-answer", "/by-bytes"], "type")
    assert not site.asked("/by-address.pdf")


MIXED = {
    "/small.png": served(png(1, 500)),
    "/large.png": served(png(2, 50_000)),
    "/narrow.png": served(png(3, 5000, 20, 900)),
    "/unstated.png": served(png(4, 400), chunked=True),
    "/Report.PDF": served(pdf(5), "application/pdf"),
}


@pytest.mark.parametrize(
    ("settings", "refused"),
    [
        ({}, {"/Report.PDF": "type"}),
        ({"types": "pictures,documents"}, {}),
        ({"types": "pictures,documents", "min_size": "1KB"}, {"/small.png": "too_small", "/Report.PDF": "too_small"}),
        ({"types": "pictures,documents", "max_size": "10KB"}, {"/large.png": "too_big"}),
        ({"types": "pictures,documents", "min_width": 100}, {"/narrow.png": "dimensions"}),
        (
            {"types": "pictures,documents", "no_keep_when": "height > 800 or name ~ sm*"},
            dict.fromkeys(["/narrow.png", "/small.png"], "keep_rule"),
        ),
        ({"name": "*.pdf"}, {path: "name" for path in MIXED if path.endswith("png")}),
    ],
)
@pytest.mark.parametrize("list_only", [False, True])
def test_each_refusal_is_in_skipped_and_why(take, settings, refused, list_only):
    job, site = take({"/": showing(links=MIXED), **MIXED}, list_only=list_only, **settings)
    assert reasons(job) == refused
    assert paths(job, "files") == sorted(MIXED.keys() - refused)
    assert len(saved(job)) == (0 if list_only else len(MIXED) - len(refused))
    assert {path: job.why(site.url(path)).reason for path in refused} == refused


@pytest.mark.parametrize("settings", [{"max_size": 5000}, {"min_width": 1000}])
def test_a_refused_file_is_not_waited_for(take, settings):
    job, _ = take({"/": showing("/a.png"), "/a.png": picture(1, 900_000, cut_after=20_000, hang=True)}, **settings)
    assert list(reasons(job)) == ["/a.png"] and not job.status().failed


def test_a_packed_answer_is_unpacked_but_an_archive_stays_as_it_is(take):
    drawing, archive = b'<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>', gzip.compress(b"x" * 99)
    packed = {"Content-Encoding": "gzip"}
    files = {
        "/a.svg": served(gzip.compress(drawing), "image/svg+xml", headers=packed),
        "/a.tar.gz": served(archive, "application/gzip", headers=packed),
    }
    assert saved(take({"/": showing(links=files), **files}, types="pictures,archives")[0]) == {
        "a.svg": drawing,
        "a.tar.gz": archive,
    }


def test_a_cut_off_file_is_never_counted(take):
    job, _ = take({"/": showing("/a.png"), "/a.png": picture(1, 100_000, cut_after=40_000)}, retries=1)
    assert (saved(job), reasons(job, "failed")) == ({}, {"/a.png": "cut_off"})


@pytest.mark.parametrize(
    ("external", "names"),
    [(None, ["cdn.png", "shown.png"]), ("ignore", []), ("follow", ["cdn.png", "far.png", "shown.png"])],
)
def test_files_on_other_sites(take, external, names):
    others = {"/cdn.png": picture(1), "/shown.png": picture(2), "/page/": showing("/far.png"), "/far.png": picture(3)}
    with Site(others, "127.0.0.2") as other:
        pages = {"/": showing(other.url("/shown.png"), links=["/get?id=1", other.url("/page/")])}
        job, _ = take(pages | {"/get?id=1": redirect(other.url("/cdn.png"))}, external=external)
    assert sorted(saved(job)) == names


def test_pages_are_saved_all_or_by_the_filters(take, tmp_path):
    pages = {"/": showing("/a.png", links=["/notes.html"]), "/notes.html": showing(), "/a.png": picture(1)}
    assert sorted(saved(take(pages, save_pages=True)[0])) == ["a.png", "index.html", "notes.html"]
    with Site(pages) as site:
        job = downloaded(tmp_path / "named", site.url(), types="pages,documents", name="notes*")
    assert saved(job) == {"notes.html": showing().encode()}


def test_robots_rules_hold_for_files(take):
    rules = served(b"User-agent: *\nDisallow: /private/", "text/plain")
    job, site = take({"/": showing("/private/a.png"), "/robots.txt": rules})
    assert reasons(job) == {"/private/a.png": "refused_by_robots"} and len(site.log) == 2


def test_files_at_a_time_are_limited_over_all_sites(tmp_path):
    def slow(request):
        return showing(*(f"/{n}.png" for n in range(4))) if request.path == "/" else picture(request, delay=0.2)

    with Site(slow) as one, Site(slow, "127.0.0.2") as two:
        job = downloaded(tmp_path / "job", one.url(), two.url(), per_site=4, file_concurrency=2, ignore_robots=True)
    starts = sorted(request.time for request in one.log + two.log if request.path != "/")
    assert job.status().files == 8
    assert all(later - earlier > 0.19 for earlier, later in zip(starts, starts[2:], strict=False))


def test_wider_flags_on_resume_take_more_and_nothing_twice(tmp_path):
    with Site({"/": showing(links=MIXED), **MIXED}) as site:
        job = downloaded(tmp_path / "job", site.url(), max_files=2, min_width=100)
        assert (job.status().state, job.status().files) == ("stopped", 2)
        job.resume(max_files="unlimited", types="documents,pictures", min_width=0).run()
    assert paths(job, "files") == sorted(MIXED)
    assert {path for path in ["/", *MIXED] if site.asked(path) != 1} <= {"/narrow.png"}


def test_the_command_tells_what_it_took_and_left(tmp_path):
    with Site({"/": showing(links=[*MIXED, "/empty"]), "/empty": showing(), **MIXED}) as site:
        done = command("download", site.url(), "--delay=0", "-o", "job", "--export", "files.csv", cwd=tmp_path)
    assert done.returncode == 0
    for said in ("4 files taken (55.9 KB), 2 pages read", "1  type:", "Mode: site", "job/files"):
        assert said in done.stderr
    assert len(read_table(tmp_path / "files.csv")) == 4
    assert f"nothing found on {site.url('/empty')}" in (tmp_path / "job/journal.log").read_text()
    assert json.loads(command("status", tmp_path / "job", "--json").stdout)["files"] == 4


def test_no_file_is_exit_1_and_other_flags_may_then_be_tried(tmp_path):
    with Site({"/": showing(links=["/Report.PDF"]), **MIXED}) as site:
        call = ["download", site.url(), "--delay=0", "-q", "-o", tmp_path / "job"]
        assert "--types" in refusal(command(*call), 1)
        assert command(*call, "--types", "documents").returncode == 0


def test_a_list_can_be_edited_and_given_back(tmp_path):
    with Site({"/set/": showing(*list(MIXED)[:4]), **MIXED}) as site:
        listed = tmp_path / "list.csv"
        downloaded(tmp_path / "list", site.url("/set/"), list_only=True, export=listed)
        assert [request.path for request in site.log] == ["/robots.txt", "/set/"]
        listed.write_text("".join(listed.read_text().splitlines(keepends=True)[:3]))
        job = downloaded(tmp_path / "job", lists=listed)
    assert [(path_of(row["url"]), path_of(row["root"]), path_of(row["page"])) for row in job.rows()] == [
        ("/small.png", "/set/", "/set/"),
        ("/large.png", "/set/", "/set/"),
    ]
    assert site.log[-1].headers["referer"] == site.url("/set/")
    assert [row["page.path"] for row in job.rows("inputs")] == ["files/small.png", "files/large.png"]


@pytest.mark.parametrize(
    ("call", "wrong", "named"),
    [
        (netrake.download, {"types": "pdf"}, "--name"),
        (netrake.download, {"no_keep_when": "size >"}, "--no-keep-when"),
        (netrake.download, {"list_only": True, "markdown": True}, "--list-only"),
        (lambda *sources, **more: netrake.crawl(*sources, **more).run(), {"types": "video"}, "netrake download"),
    ],
)
def test_a_wrong_call_is_refused_before_any_request(tmp_path, call, wrong, named):
    with Site({}) as site, pytest.raises(netrake.UsageError, match=named):
        call(site.url(), output=tmp_path / "job", **wrong)
    assert not site.log and not list(tmp_path.iterdir())


def test_a_file_that_cannot_be_of_a_wanted_kind_is_left(take):
    with Site({"/notes.rst": served(b"Notes", "text/plain")}, "127.0.0.2") as other:
        markup = f'<a href="{other.url("/notes.rst")}">Source</a><a download href="/tool.py">Tool</a>'
        job, _ = take({"/": markup, "/tool.py": served(b"print()", "application/octet-stream")})
    assert (other.log, reasons(job)) == ([], {"/notes.rst": "external", "/tool.py": "type"})
