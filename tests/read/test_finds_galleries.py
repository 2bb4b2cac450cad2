import pytest
from finding import example, finds_of, marked, taken

from netrake.read.finds.values import Mark


def each(markup: str, count: int) -> str:
    return "".join(markup.replace("N", str(n)) for n in range(count))


def framed(content: str) -> str:
    return (
        "<header><a href=/><img src=/top.png></a></header><img src=/logo.png><h1>Album</h1>"
        f"<div class=has-sidebar>{content}</div><img class=avatar src=/u/1.jpg>"
        "<a href=https://shop.example/buy><img src=/offer.jpg></a><div class=ad-slot><img src=/sale.jpg></div>"
        f"<div class=relatedAlbums>{each('<a href=/album/N><img src=/cover/N.jpg></a>', 9)}</div>"
    )


@pytest.mark.parametrize("count", [1, 2, 3, 40])
@pytest.mark.parametrize(
    ("card", "item"),
    [
        ("<a href=/p/N.jpg><img src=/t/N.jpg></a>", "/p/N.jpg"),
        ("<li><a href=/photo/N><img src=/t/N.jpg></a>", "/photo/N"),
        ("<a href=view.php?id=N><div style='background:url(/t/N.jpg)'></div></a>", "/a/view.php?id=N"),
        ("<a href=N.html data-big=/p/N.jpg><img src=/t/N.jpg></a>", "/p/N.jpg"),
        ("<figure><img src=/p/N.jpg></figure>", "/p/N.jpg"),
        ("<div class=gallery-icon><a href=/p/N.jpg><img src=/t/N.jpg></a></div>", "/p/N.jpg"),
        ("<div><img src=/t/N.jpg><a class=cover href=/photo/N></a></div>", "/photo/N"),
        ("<div><img src=/p/N.jpg><a class=pin href=https://other.example/N></a></div>", "/p/N.jpg"),
        ("<div class=swiper-slide style='background:url(/p/N.jpg)'></div>", "/p/N.jpg"),
        ("<figure><a href=/m/N.jpg><img src=/t/N.jpg></a><a href=/p/N.jpg>Original</a></figure>", "/p/N.jpg"),
        ("<img src=/icons/image2.gif> <a href=N.jpg>N.jpg</a> <a href=N.txt>N.txt</a>\n", "/a/N.jpg"),
    ],
)
def test_the_set_is_told_from_the_trimmings(card, item, count):
    finds = finds_of(framed(each(card, count)), "/a/")
    assert marked(finds, Mark.ITEM) == [item.replace("N", str(n)) for n in range(count)]


def test_a_directory_listing_gives_its_pictures():
    page = "<h1>Index of /a/</h1><hr><pre><a href=../>../</a>\n<a href=b/>b/</a> -\n<a href=next.png>next.png</a> 12"
    assert marked(finds_of(page, "/a/"), Mark.ITEM | Mark.NEXT) == ["/a/next.png"]


def test_a_listings_lead_picture_is_neither_item_nor_subject():
    page = "<meta property=og:image content=/top.jpg><img src=/top.jpg width=900>"
    finds = finds_of(page + f"<div>{each('<a href=/photo/N><img src=/t/N.jpg></a>', 3)}</div>", "/album/7")
    assert marked(finds, Mark.ITEM | Mark.SUBJECT) == ["/photo/0", "/photo/1", "/photo/2"]


def test_a_picture_that_may_be_the_subject_does_not_cost_a_listing_its_items():
    finds = finds_of(f"<img src=/top.jpg width=900><p>{each('<a href=leaf-N><img src=/t/N.jpg></a>', 3)}", "/album")
    assert (marked(finds, Mark.SUBJECT), marked(finds, Mark.ITEM)) == (["/top.jpg"], ["/leaf-0", "/leaf-1", "/leaf-2"])


def test_thumbnails_of_a_numbered_listing_are_not_its_subject():
    finds = finds_of(each("<a href=/a/1N.html><img src=/s/N.jpg></a>", 2), "/a/2.html")
    assert marked(finds, Mark.ITEM) == ["/a/10.html", "/a/11.html"]


@pytest.mark.parametrize(
    ("content", "subject"),
    [
        ("<img src=/m.jpg>", "/m.jpg"),
        ("<a href=/o.jpg><img src=/m.jpg></a>", "/o.jpg"),
        ("<a href=/photo/8><img src=/m.jpg></a>", "/m.jpg"),
        ("<a href=/photo/><img src=/m.jpg></a>", "/m.jpg"),
        ("<img src=/m.jpg><p><a href=/l.jpg>Download</a> <a href=/o.jpg>Original size</a>", "/o.jpg"),
        ("<img src=/m.jpg><a href=/image.php?id=7>Full size</a>", "/image.php?id=7"),
        ("<img src=/m.jpg><a href=/post/original-story>The original story</a>", "/m.jpg"),
        ("<img src=/m.jpg>" + each("<a href=/photo/1N><img src=/t/N.jpg></a>", 6), "/m.jpg"),
        ("<img src=/m.jpg width=800 height=600>" + each("<img src=/x/N.jpg width=90 height=90>", 6), "/m.jpg"),
        ("<img src=/m.jpg><a href='/action.php?id=7&download'>Download</a>", "/action.php?id=7&download"),
        ("<div><img src=/m.jpg><a class=next href=/photo/8></a></div>", "/m.jpg"),
        (
            "<a href=/o.jpg><img src=/m.jpg width=800 height=600></a>"
            "<a href=/o.jpg><img src=/s.jpg width=99 height=99></a>"
            "<a href=/old.jpg><img src=/z.jpg width=99 height=99></a>",
            "/o.jpg",
        ),
        ("<video src=/v.mp4 poster=/m.jpg></video>", "/v.mp4"),
    ],
)
def test_a_pictures_page_gives_its_best_version(content, subject):
    assert marked(finds_of(framed(content), "/photo/7"), Mark.SUBJECT) == [subject]


def test_a_pictures_other_sizes_are_no_set():
    page = "<a href=/o.jpg><img src=/m.jpg></a><a href=/320.jpg>320 × 240 pixels</a><a href=/640.jpg>640x480</a>"
    assert marked(finds_of(page), Mark.ITEM) == ["/o.jpg"]


def test_an_original_link_supersedes_the_picture_shown():
    assert taken(finds_of("<img src=/m.jpg><aside><a href=/o.jpg>Originalgröße</a></aside>")) == ["/o.jpg"]


@pytest.mark.parametrize(
    "pager",
    [
        "<link rel=next href=?after=x><link rel=prev href=?before=x>",
        "<a href=?before=x>« Zurück</a> <a href=?after=x>Nächste Seite »</a>",
        "<a href=?before=x>上一页</a> <a href=?after=x>下一页</a>",
        "<a href=?before=x>‹</a> <a href=?end>»</a> <a href=?after=x>›</a>",
        "<a href=?before=x aria-label='Previous page'></a><a href=?after=x><i class=icon-next></i></a>",
        "<ul><li><a href=?before=x>4</a><li>5<li><a href=?after=x>6</a><li><a href=?end>7</a></ul>",
    ],
)
def test_pagers_lead_on_and_back(pager):
    finds = finds_of(pager + "<p><a href=/b rel=next>Next album</a> <a href=/c>Next year we go north</a>", "/a")
    assert (marked(finds, Mark.NEXT), marked(finds, Mark.EARLIER)) == (["/a?after=x"], ["/a?before=x"])


def test_the_example_gallery_leads_from_listing_to_picture():
    first, second = example("gallery/index.html"), example("gallery/page-2.html")
    assert marked(first, Mark.ITEM) == [f"/gallery/photos/{name}.html" for name in ("maple", "birch", "oak")]
    assert (marked(first, Mark.NEXT), marked(second, Mark.NEXT)) == (["/gallery/page-2.html"], [])
    assert marked(second, Mark.EARLIER) == ["/gallery/index.html"]
    assert marked(example("gallery/photos/oak.html"), Mark.SUBJECT) == ["/gallery/pictures/oak.png"]
