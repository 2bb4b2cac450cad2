import gzip
import re

import pytest
from finding import PROJECT, SITE, example, finds_of, marked, thread_pages

from netrake.read.document import Document
from netrake.read.finds.reader import read_finds
from netrake.read.finds.values import Mark

RECORDED = PROJECT.parent / "shared" / "recorded"


def pager(addresses: list[str], current: int) -> str:
    cells = (f"<b>{n}</b>" if n == current else f"<a href='{url}'>{n}</a>" for n, url in enumerate(addresses, 1))
    return f"<div>{' '.join(cells)}</div>"


@pytest.mark.parametrize("current", [1, 2, 3])
@pytest.mark.parametrize(
    "addresses",
    [
        ["/t/7", "/t/7?page=2", "/t/7?page=3"],
        ["/t/7/", "/t/7/page/2", "/t/7/page/3"],
        ["/t?id=7&page=1", "/t?page=2&id=7", "/t?id=7&page=3"],
        ["/t/7", "/t/7?page=1", "/t/7?page=2"],
        ["/t?id=7", "/t?id=7&start=20", "/t?id=7&start=40"],
        ["/t?id=7", "/t?id=7&p=2", "/t?id=7&p=3"],
        ["/t-7.html", "/t-7-2.html", "/t-7-3.html"],
        ["/t/7", "/t/7/2", "/t/7/3"],
        ["/k7001-leaves.html", "/k7001-o10-leaves.html", "/k7001-o20-leaves.html"],
    ],
)
def test_unknown_software_is_paged_by_its_links(addresses, current):
    others = (
        "<a href=/t/8 rel=next>Next topic</a> <a href=/t/8?page=2>2</a> <a href=/user/7?page=2>member-1</a>"
        "<a href='/t/7?page=2&print=1'>Print</a> <a href='/t?id=7&page=2&action=reply'>Reply</a> <a href=/post/2>#2</a>"
    )
    finds = finds_of(pager(addresses, current) + others, addresses[current - 1])
    assert thread_pages(finds) == {n: url for n, url in enumerate(addresses, 1) if n != current}
    assert marked(finds, Mark.NEXT) == addresses[current : current + 1]
    assert (finds.forum, finds.number, finds.first) == ("", current, SITE + addresses[0] if current > 1 else None)


def test_a_first_page_is_not_invented_for_unknown_software():
    finds = finds_of("<a href=?page=2>Previous</a>", "/t/7?page=3")
    assert (finds.number, finds.first, thread_pages(finds)) == (3, None, {2: "/t/7?page=2"})


BODY = (
    "<img src=/up/a.jpg><blockquote><a href=/up/b.jpg><img src=/up/b.thumb.jpg></a></blockquote><a href=/c.zip>c</a>"
    "<img class=smilie src=/s.gif><a href=/elsewhere>see</a>"
)
FILES = ["/up/a.jpg", "/up/b.jpg", "/c.zip"]


def test_without_posts_the_main_content_counts():
    page = f"<header><img src=/top.jpg></header>{BODY}<a href=attachment.php?id=4>d</a><p class=signature><img src=/g>"
    assert marked(finds_of(page), Mark.IN_POST) == [*FILES, "/attachment.php?id=4"]


def test_where_posts_can_be_told_nothing_else_counts():
    page = f"<img src=/top.jpg><div class=post><img class=avatar src=/u.jpg>{BODY}</div><div class=post>Thanks</div>"
    assert marked(finds_of(page), Mark.IN_POST) == FILES


@pytest.mark.parametrize(
    ("post", "file"),
    [
        ("<div class=postbody><p class=postavatar><img src=/uN.png></p><img src=/N.jpg></div>", "/N.jpg"),
        ("<div class=post><img src=/N.jpg><p class=postsignature><img src=/sN.jpg></div>", "/N.jpg"),
        ("<div class=Comment><img src=/userpics/4/N.jpg><img src=/N.jpg></div>", "/N.jpg"),
        ("<div><img src=/N.jpg></div><aside><article><img src=/newsN.jpg></article></aside>", "/N.jpg"),
        ("<article><a href=/attachment/N/><img src=/attachment/N/?thumbnail=1></a></article>", "/attachment/N/"),
    ],
)
def test_unknown_software_gives_what_was_posted_and_not_what_is_round_it(post, file):
    page = "".join(post.replace("N", n) for n in "12")
    assert marked(finds_of(page), Mark.IN_POST) == [file.replace("N", n) for n in "12"]


ENGINES = {
    "phpBB": (
        "<body id=phpbb><div class=postbody><div class=content>",
        "/download/file.php?id=4",
        ["/viewtopic.php?t=7", "/viewtopic.php?t=7&start=15", "/viewtopic.php?t=7&start=30"],
    ),
    "XenForo": (
        "<html id=XF><article class=message--post><div class=message-body>",
        "/attachments/a-jpg.4/",
        ["/threads/a.7/", "/threads/a.7/page-2", "/threads/a.7/page-3"],
    ),
    "vBulletin": (
        "<meta name=generator content='vBulletin 4'><div id=post_message_1>",
        "/attachment.php?attachmentid=4",
        ["/showthread.php?7-a", "/showthread.php?7-a/page2", "/showthread.php?7-a/page3"],
    ),
    "Discourse": (
        "<meta name=generator content='Discourse 3'><body><noscript><div class=crawler-post><div class=post>",
        "/uploads/4' class='lightbox",
        ["/t/a/7", "/t/a/7?page=2", "/t/a/7?page=3"],
    ),
    "Invision": (
        "<body class=ipsApp><article class=cPost><div data-role=commentContent>",
        "/attachment.php?id=4' class='ipsAttachLink",
        ["/topic/7-a/", "/topic/7-a/page/2/", "/topic/7-a/page/3/"],
    ),
    "MyBB": (
        "<div id=posts><div class=post_body id=pid_1>",
        "/attachment.php?aid=4",
        ["/thread-7.html", "/thread-7-page-2.html", "/thread-7-page-3.html"],
    ),
    "SMF": (
        "<form id=quickModForm><div class=post>",
        "/index.php?action=dlattach;topic=7.0;attach=4;image",
        ["/index.php?topic=7.0", "/index.php?topic=7.20", "/index.php?topic=7.40"],
    ),
}


@pytest.mark.parametrize("name", ENGINES)
def test_a_known_engines_thread_gives_its_attachments_and_pages(name):
    opening, attachment, addresses = ENGINES[name]
    post = f"{opening}{BODY}<a href='{attachment}'><img src=/small.jpg></a><img src=/button.jpg></div></div>"
    another = pager([url.replace("7", "8") for url in addresses], 1)
    finds = finds_of(f"{post}<img src=/beside.jpg>{another}{pager(addresses, 2)}", addresses[1])
    assert marked(finds, Mark.IN_POST) == [*FILES, attachment.partition("'")[0], "/button.jpg"]
    assert thread_pages(finds) == {1: addresses[0], 3: addresses[2]}
    assert (finds.forum, finds.number, finds.first) == (name, 2, SITE + addresses[0])


@pytest.mark.parametrize("name", ENGINES)
def test_a_known_engines_first_page_is_built_when_no_link_leads_there(name):
    opening, _, addresses = ENGINES[name]
    finds = finds_of(f"{opening}<a href='{addresses[1]}' rel=prev></a>", addresses[2])
    assert (finds.number, finds.first.rstrip("/")) == (3, SITE + addresses[0].removesuffix(".0").rstrip("/"))


@pytest.mark.parametrize("current", [1, 2, 3])
def test_a_posts_permalink_is_placed_by_the_pager(current):
    opening, _, addresses = ENGINES["phpBB"]
    finds = finds_of(f"{opening}</div>{pager(addresses, current)}", "/viewtopic.php?p=991")
    assert (finds.number, set(thread_pages(finds))) == (current, {1, 2, 3} - {current})


def test_a_known_engines_list_of_topics_is_no_thread():
    assert finds_of("<body id=phpbb><a href=viewtopic.php?t=7>Leaves</a>", "/viewforum.php?f=2").forum == ""


def test_the_example_thread_has_one_picture_on_each_of_its_pages():
    for number, (page, leaf) in enumerate([("index", "maple"), ("page-2", "oak"), ("page-3", "birch")], 1):
        finds = example(f"forum/{page}.html")
        assert marked(finds, Mark.IN_POST) == [f"/forum/files/{leaf}.png"]
        assert (finds.number, set(thread_pages(finds))) == (number, {1, 2, 3} - {number})


@pytest.mark.skipif(not RECORDED.is_dir(), reason="the recorded pages are not here")
@pytest.mark.parametrize(
    ("file", "forum", "number", "pages", "files"),
    [
        ("discourse/level1techs.html.gz", "Discourse", 1, {2}, 0),
        ("invision/linustechtips.html.gz", "Invision", 1, set(), 2),
        ("mybb/community.html", "MyBB", 1, {2}, 0),
        ("phpbb/pufferforum-page2.html", "phpBB", 3, {1, 2, 4}, 0),
        ("phpbb/shopsmith.html", "phpBB", 1, {2, 3, 4, 5, 39}, 11),
        ("smf/community.html", "SMF", 1, set(), 0),
        ("vbulletin/drwindows.html", "vBulletin", 1, {2, 3, 4, 5, 10}, 9),
        ("xenforo/uhrforum.html", "XenForo", 1, {2, 3, 28}, 18),
        ("xenforo/v1-musiker-board.html", "XenForo", 1, {2, 3, 4}, 12),
    ],
)
def test_recorded_threads_are_recognised(file, forum, number, pages, files):
    folder, name = file.split("/")
    listed = (RECORDED / "README.md").read_text("utf-8").partition(f"## {folder}\n")[2].partition(f"`{name}` | <")[2]
    body = (RECORDED / file).read_bytes()
    body = gzip.decompress(body) if name.endswith("gz") else body
    # Some were saved as XML, and in HTML an unclosed iframe swallows the rest of the page.
    body = re.sub(rb"(<iframe[^>]*)/>", rb"\1></iframe>", body)
    finds = read_finds(Document(body, listed.partition(">")[0]))
    assert (finds.forum, finds.number, set(thread_pages(finds))) == (forum, number, pages)
    assert len(marked(finds, Mark.IN_POST)) == files
