"""The habits of wikis, gallery generators and directory listings, each on a few pages of our own."""

import pytest
from helpers import command, crawled, downloaded, paths, reasons
from media import picture, served
from server import Site, page

import netrake
from netrake.files.names import name_for
from netrake.job.database import reading
from netrake.job.paging import rows_after
from netrake.scope.kinds import kind_of


def followed(tmp_path, start, links, **settings):
    with Site(lambda request: page(request.path, *links if request.path == start else ())) as site:
        job = crawled(tmp_path / "job", site.url(start), scope="host", **settings)
    return set(paths(job)) - {start}, reasons(job)


def taken(tmp_path, pages, start="/", **settings):
    with Site(lambda request: pages.get(request.path) or picture(request.path)) as site:
        job = downloaded(tmp_path / "job", site.url(start), ignore_robots=True, browser="no", **settings)
    return paths(job, "files")


VIEWS = [
    ("/files/", ["/files/?C=N;O=D", "/files/?C=M&O=A", "/files/?S=D"]),
    (
        "/w.php?id=a:b&media=c",
        [f"/w.php?id=a%3Ab&do={verb}" for verb in ("edit", "revisions", "recent", "login&sectok=")],
    ),
    ("/wiki/Leaf_rake", [f"/i.php?title=Leaf_rake&{tool}" for tool in ("action=history", "action=info", "oldid=7")]),
    ("/post/", ["/post/?p=1&replytocom=5", "/i.php?title=Special:UserLogin&returnto=Post"]),
]


@pytest.mark.parametrize(("start", "links"), VIEWS)
def test_other_views_of_a_page_are_not_asked_for(tmp_path, start, links):
    assert followed(tmp_path, start, links) == (set(), dict.fromkeys(links, "trap"))


@pytest.mark.parametrize("settings", [{"ignore_traps": True}, {"also": "*do=revisions"}])
def test_other_views_can_be_asked_for(tmp_path, settings):
    assert followed(tmp_path, "/w?id=a", ["/w?id=a&do=revisions"], **settings)[0] == {"/w?id=a&do=revisions"}


@pytest.mark.parametrize("order", ["sort=price", "orderby=date", "sort=size&order=desc"])
def test_rows_that_only_another_order_shows_are_reached(tmp_path, order):
    # The first other order shows the same rows, which says nothing of the next.
    rows = {"": "ab", "?sort=name": "ba", f"?{order}": "yz"}
    pages = {f"/top/{query}": page("Top", *filter(None, rows), *names) for query, names in rows.items()}
    pages |= {f"/top/{name}": f'<img src="{name}.png">' for name in "abyz"}
    assert taken(tmp_path, pages, "/top/") == [f"/top/{name}.png" for name in "abyz"]


@pytest.mark.parametrize("pager", ["/shop/?page=2", "/shop/page/2/", "/shop/?start=20&sort=name"])
def test_a_listing_with_a_pager_is_read_in_one_order(tmp_path, pager):
    orders = ["/shop/?sort=price", "/shop/?orderby=date&order=desc&page=1"]
    read, skipped = followed(tmp_path, "/shop/", [pager, "/shop/?kind=rakes&sort=price", *orders])
    assert (read, skipped) == ({pager, "/shop/?kind=rakes&sort=price"}, dict.fromkeys(orders, "trap"))


def test_a_later_page_leads_to_no_other_order(tmp_path):
    orders = ["/shop/?sort=price", "/shop/page/2/?sort=price"]
    assert followed(tmp_path, "/shop/page/2/", orders) == (set(), dict.fromkeys(orders, "trap"))


def test_a_pager_may_begin_to_spell_out_the_order_on_a_later_page(tmp_path):
    onward, resorted = "/shop/?page=3&sort=name", "/shop/?page=2&sort=price"
    assert followed(tmp_path, "/shop/?page=2", [onward, resorted]) == ({onward}, {resorted: "trap"})


def one_by_one(job):
    """The names of its records, each from a call of its own."""
    names, cursor = [], None
    with reading(job.path / "job.db") as db:
        while found := next(rows_after(db, cursor, "records", []), None):
            cursor = found[0]
            names.append(found[1]["name"])
    return sorted(names)


def test_each_record_of_a_listing_comes_once_in_whatever_orders_it_shows(tmp_path):
    rows = {"": "abb", "?sort=name": "bab", "?sort=price": "bc", "?sort=date": "cd"}
    pages = {
        f"/top/{query}": page("Top", *filter(None, rows)) + "".join(f"<li>{name}</li>" for name in names)
        for query, names in rows.items()
    }
    fields = tmp_path / "fields.toml"
    fields.write_text('rows = "li"\n[fields.name]\nselect = "./text()"\n')
    with Site(pages) as site:
        for _ in ("crawl", "update"):
            job = crawled(tmp_path / "job", site.url("/top/"), fields=fields)
            assert sorted(row["name"] for row in job.rows("records")) == list("abbcd")
            assert one_by_one(job) == list("abbcd")
    assert len(paths(job)) == 4


def test_orders_that_pile_up_come_to_an_end(tmp_path):
    def answer(request):
        start = request.path + ("&" if "?" in request.path else "?")
        return page(request.path, *(f"{start}sort={column}" for column in "abc"))

    with Site(answer) as site:
        job = crawled(tmp_path / "job", site.url("/list"), ignore_robots=True)
    assert len(paths(job)) == 101 and set(reasons(job).values()) == {"trap"}


def test_content_with_the_words_of_a_tool_is_read(tmp_path):
    links = [
        *("/i.php?id=5&action=info", "/i.php?action=history", "/i.php?action=register", "/i.php?id=5&do=editorial"),
        *("/i.php?id=5&order=Lepidoptera", "/i.php?id=5&dir=docs", "/i.php?id=5&sort=new&page=2", "/top?sort=new"),
        "/i.php?page=firm&action=history",
    ]
    assert followed(tmp_path, "/i.php?id=5", links)[0] == set(links)


def test_one_copy_of_a_wikis_index_is_read(tmp_path):
    pages = {f"/w?id={name}": page(name, "/w?id=b", f"/w?id={name}&do=index") for name in "ab"}
    with Site(pages | {"/w?id=a&do=index": page("Index", "/w?id=lone"), "/w?id=lone": page("Lone")}) as site:
        job = crawled(tmp_path / "job", site.url("/w?id=a"))
    assert paths(job) == ["/w?id=a", "/w?id=a&do=index", "/w?id=b", "/w?id=lone"]
    assert not site.asked("/w?id=b&do=index")


def thumbnails(*pairs, box="item"):
    return "".join(f'<div class="{box}"><a href="{link}"><img src="{small}"></a></div>' for link, small in pairs)


def test_a_gallery_goes_into_its_albums_and_theirs(tmp_path):
    def album(*names):
        return thumbnails(*((f"{name}.html", f"{name}_t.jpg") for name in names))

    pages = {
        "/g/": thumbnails(("alps/", "alps/t.jpg"), ("sea/", "sea/t.jpg"), box="menu-img thumbnail"),
        "/g/alps/": album("a", "b") + '<a rel="next" href="?page=2">Next</a>',
        "/g/alps/?page=2": album("c", "d") + thumbnails(("/other/x.html", "/other/x_t.jpg")),
        "/g/sea/": "<section>" + thumbnails(("north/index.html", "north/index.png")) + "</section>" + album(*"efg"),
        "/g/sea/north/index.html": thumbnails(("deep/index.html", "deep/index.png")),
        "/g/sea/north/deep/index.html": album("h", "i"),
        "/other/x.html": '<img src="x.jpg">',
    }
    where = {"alps": "abcd", "sea": "efg", "sea/north/deep": "hi"}
    photos = [f"/g/{folder}/{name}" for folder, names in where.items() for name in names]
    pages |= {f"{photo}.html": f'<img src="{photo}.jpg">' for photo in photos}
    assert taken(tmp_path / "a", pages, "/g/", mode="gallery") == [f"{photo}.jpg" for photo in photos]
    assert len(taken(tmp_path / "b", pages, "/g/", mode="gallery", depth=1)) == 7


@pytest.mark.parametrize("mode", ["gallery", "site"])
def test_a_slideshows_data_gives_its_largest_pictures(tmp_path, mode):
    slides = '{thumb: "t/1.jpg", image: "m/1.jpg", big: "o/1.jpg"}, {"thumb":"t\\/2.jpg","full":"o\\/2.jpg"}'
    pages = {"/": f'<img src="m/1.jpg"><script>show([{slides}, {{image: "advert.jpg"}}])</script>'}
    assert taken(tmp_path, pages, mode=mode) == ["/o/1.jpg", "/o/2.jpg"]


def test_a_scripts_teasers_do_not_join_a_set_in_the_markup(tmp_path):
    teasers = '<script>more([{thumb: "t/8.jpg", image: "8.jpg"}, {thumb: "t/9.jpg", image: "9.jpg"}])</script>'
    pages = {"/": thumbnails(("1.jpg", "t/1.jpg"), ("2.jpg", "t/2.jpg")) + teasers}
    assert taken(tmp_path, pages, mode="gallery") == ["/1.jpg", "/2.jpg"]


def test_a_script_that_scales_pictures_gives_the_unscaled_one(tmp_path):
    shown = thumbnails(("/get.php?media=a.jpg", "/get.php?w=900&amp;tok=f5&amp;media=a.jpg"))
    pages = {"/": shown + '<img src="/tasks.php?1799" width="2" height="1">'}
    assert taken(tmp_path, pages) == ["/get.php?media=a.jpg"]


def test_a_scaled_picture_leaves_the_plain_name_to_its_original():
    def name(rest):
        return name_for("http://site.test" + rest, None, "image/jpeg", "jpg")

    assert name("/get.php?w=90&h=60&media=a.jpg") == "a-90x60.jpg"
    assert name("/get.php?media=a.jpg") == name("/a.jpg?w=90") == "a.jpg"
    assert name("/get.php?id=3&w=90") == "get-id-3-w-90.jpg"


def test_a_themes_icons_are_left_until_they_are_asked_for(tmp_path):
    styles = b"ul{list-style:url(dot.png)} .edit{background:url(pen.svg)} .hero{background:url(lawn.png)}"
    pages = {"/": '<link rel=stylesheet href=s.css><img src="pen.svg">', "/s.css": served(styles, "text/css")}
    with Site(lambda request: pages.get(request.path) or picture(request.path)) as site:
        job = downloaded(tmp_path / "job", site.url(), ignore_robots=True, browser="no")
        assert (paths(job, "files"), reasons(job)) == (["/lawn.png", "/pen.svg"], {"/dot.png": "icon"})
        assert not site.asked("/dot.png")
        command("resume", job.path, "--icons")
    assert "/dot.png" in paths(job, "files")


def test_the_other_sizes_of_an_original_are_left(tmp_path):
    sizes = '<a href="600-a.jpg">600 × 400 pixels</a> <a href="800-a.jpg">800 × 533 pixels</a>'
    pages = {"/": thumbnails(("a.jpg", "700-a.jpg")) + f'<p>{sizes}</p><p><a href="a.jpg">Original file</a></p>'}
    assert taken(tmp_path, pages) == ["/a.jpg"]


def test_a_time_in_a_name_is_no_wiki_namespace():
    assert kind_of("http://site.test/shot%2012:30:01.png") == "pictures"
    assert not kind_of("http://site.test/File:12:30.png")


def test_a_preformatted_listing_gives_rows():
    body = """<h1>Index of /</h1><pre><a href="../">../</a>
<a href="old/">old/</a>                 04-Jan-2027 13:55       -
<a href="a%20long%20name.pdf">a long n..&gt;</a>  2027-01-05 09:00    2.4K
</pre>"""
    records = netrake.extract(body, url="http://site.test/f/", induce=True).to_dict()["records"]
    assert [[field["value"] for field in record["fields"].values()] for record in records] == [
        ["old/", "http://site.test/f/old/", "04-Jan-2027 13:55", "-"],
        ["a long name.pdf", "http://site.test/f/a%20long%20name.pdf", "2027-01-05 09:00", "2.4K"],
    ]


def test_a_short_pages_text_leaves_out_the_header_that_holds_the_sites_name():
    body = """<header><h1><a href="/">Garden wiki</a></h1><div><h3>User tools</h3><p>Trace: start</p></div></header>
        <main><h1>Rakes</h1><p>Rake before the frost.</p></main>"""
    assert netrake.extract(body, markdown=True).to_dict()["markdown"].strip() == "# Rakes\n\nRake before the frost."


def test_a_short_pages_text_does_not_change_with_the_length_of_its_header():
    def text(trail):
        links = "".join(f'<li><a href="/{name}">{name}</a></li>' for name in ("garden", "wiki", "start"))
        body = f"<div class=breadcrumbs>{trail}</div><main><h1>Index</h1><p>All pages.</p><ul>{links}</ul></main>"
        return netrake.extract(body, url="http://site.test/", markdown=True).to_dict()["markdown"]

    assert "garden" in text("Trace") and text("Trace") == text("<p>You were at the page on rakes.</p>" * 40)


def test_the_journal_names_a_picture_that_was_too_small(tmp_path):
    with Site({"/": '<img src="/a.png">', "/a.png": picture("a")}) as site:
        job = downloaded(tmp_path / "job", site.url(), min_width=9000)
    assert f"left {site.url('/a.png')}: " in next(job.path.glob("journal*")).read_text()
