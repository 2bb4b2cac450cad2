import json

import pytest
from finding import SITE, finds_of, marked, taken
from hypothesis import given, settings
from hypothesis import strategies as st

from netrake.read.document import Document
from netrake.read.finds.reader import read_finds, read_stylesheet
from netrake.read.finds.srcset import Candidate, parse_srcset
from netrake.read.finds.values import Mark

seeded = settings(max_examples=150, derandomize=True, deadline=None, database=None)


@pytest.mark.parametrize(
    "markup",
    [
        "<img src=blank.gif data-lazy-src=/best.jpg>",
        "<img src=wait.png width=1 height=1 data-src=best.jpg>",
        "<img src=wait.png srcset='wait.png 9w' data-src=best.jpg>",
        "<img src='data:image/gif;base64,R0' data-srcset='s.jpg 1x, best.jpg 2x'>",
        "<img src=best.jpg data-src='a_{width}.jpg' data-zoom=true data-lazy=1.5>",
        "<img src=s.jpg srcset='m.jpg 600w,best.jpg 1200w, s.jpg 300w'>",
        "<img src=best.jpg srcset='s.jpg 0.5x'>",
        "<img src=s.jpg data-zoom-image=best.jpg>",
        "<img src=s.jpg data-a-hires=best.jpg data-zoom-mobile-url=m.jpg data-full-name=a.b>",
        "<img src=lazy_placeholder.gif data-blur-src=b.jpg data-any-src=best.jpg>",
        "<img src='data:,' any-lazy-srcset='s.jpg 300w, best.jpg 900w'>",
        "<img src='data:,' data-mob-srcset='s.jpg 1x, m.jpg 2x' data-src=best.jpg>",
        "<img src=none.gif file=m.jpg zoomfile=best.jpg>",
        "<img src=best.jpg data-other-src=b.jpg onclick=\"swap('b.jpg')\">",
        "<amp-img src=s.jpg srcset='best.jpg 900w'></amp-img>",
        "<a href=\"javascript:popup('best.jpg',800)\"><img src=s.jpg></a>",
        "<a href=# onclick=\"window.open('best.jpg')\"><img src=s.jpg></a>",
        "<a href=# data-thumb=t.jpg data-title='See a.jpg' data-any=best.jpg><img src=s.jpg></a>",
        "<div><img src=s.jpg><p><a href=best.jpg><i class=zoom></i></a></div>",
        "<picture><source type=image/webp srcset=a.webp><img src=best.jpg></picture>",
        "<picture><source media='(min-width: 900px)' srcset=best.jpg><img src=s.jpg></picture>",
        "<img class=lazy src=wait.png><noscript><img src=best.jpg></noscript>",
        "<p><noscript><img src=m.jpg></noscript><img src=m.jpg data-srcset='m.jpg 1x, best.jpg 2x'>",
        "<img src=best.jpg><noscript><img src=/count?id=1 width=1 height=1></noscript>",
        "<a href=best.jpg><img src=best.thumb.jpg></a>",
        "<a href=best.jpg><img src=best.jpg srcset='s.jpg 300w'></a>",
        "<a href=m.jpg data-big=best.jpg><img src=s.jpg></a>",
        "<a href=best.jpg style='background:url(s.jpg)'></a>",
        "<div data-src=best.jpg><img src=s.jpg></div>",
        "<div data-bg=best.jpg style='background:url(wait.png)'></div>",
        "<div style=\"background:image-set('s.jpg' 1x, url(best.jpg) 2x)\"></div>",
        "<style>p{background:URL( 'best.jpg' )}</style>",
        "<svg><image xlink:href=best.jpg /></svg>",
        "<meta property=og:image content=s.jpg><a href=best.jpg><img src=s.jpg></a>",
        "<meta name=twitter:image content=best.jpg><link rel=icon href=i.png><img src=favicon.ico>",
        "<img src=best.jpg><img src=t.gif style='width:1px;height:1px'><img src=spacer.gif><img src=''><img src='#'>",
    ],
)
def test_only_the_best_version_of_a_picture_is_left_to_take(markup):
    assert taken(finds_of(markup)) == ["/best.jpg"]


def test_a_thumbnail_that_also_stands_alone_is_not_superseded():
    assert taken(finds_of("<a href=a.jpg><img src=s.jpg></a><img src=s.jpg>")) == ["/a.jpg", "/s.jpg"]


def test_finds_are_in_page_order_and_each_address_is_there_once():
    page = "<base href=/b/><a href=#top>up</a><a href=p#x>One</a><img src=i alt=' A  cat'><a href=mailto:a>m</a>"
    finds = finds_of(page + "<a href=p download></a><a href=q>Two</a>").finds
    assert [(find.url, find.text, find.marks & Mark.EMBEDDED, find.kind) for find in finds] == [
        (SITE + "/b/p", "One", 1, ""),
        (SITE + "/b/i", "A cat", 1, "pictures"),
        (SITE + "/b/q", "Two", 0, ""),
    ]


def test_a_query_in_the_pages_encoding_does_not_hide_later_links():
    page = "<a href='?q=é'>a</a><a href=b.pdf>b</a>".encode("cp1252")
    assert taken(read_finds(Document(page, SITE + "/", "cp1252"))) == ["/?q=%E9", "/b.pdf"]


def test_a_picture_in_a_link_to_a_page_is_a_preview():
    finds = finds_of("<a href=/view?id=1><img src=s.jpg></a>")
    assert (marked(finds, Mark.PREVIEW), taken(finds)) == (["/s.jpg"], ["/view?id=1", "/s.jpg"])


def test_players_and_embeds_give_one_file_each_and_frames_give_pages():
    finds = finds_of(
        "<video poster=p.jpg><source src=v.m3u8><source src=s size=480><source src=v size=1080>"
        "<track src=t.vtt></video>"
        "<video src=blob:x poster=alone.jpg></video><audio src=a></audio><object data=d type=application/pdf></object>"
        "<iframe src=f.pdf#page=2></iframe><iframe src=/frame></iframe><embed src=/embed/9>"
    )
    files = {find.url.removeprefix(SITE): find.kind for find in finds.finds if find.marks & 3 == Mark.EMBEDDED}
    assert files == {"/v": "video", "/alone.jpg": "pictures", "/a": "audio", "/d": "documents", "/f.pdf": ""}
    assert taken(finds)[-2:] == ["/frame", "/embed/9"]


def test_declared_media_are_files_but_their_pages_are_not():
    graph = [
        {"@type": "Product", "url": "/page", "image": ["/a", {"@type": "ImageObject", "url": "/b"}, {"@id": "/c#i"}]},
        {"@type": "VideoObject", "url": "/watch", "contentUrl": "/v", "thumbnailUrl": "/poster"},
    ]
    page = f"<script type=application/ld+json>{json.dumps({'@graph': graph})}</script>"
    finds = finds_of(page + "<meta property=og:video content=/player><meta property=og:video:type content=text/html>")
    assert taken(finds) == ["/a", "/b", "/v", "/player"]
    assert marked(finds, Mark.EMBEDDED) == ["/a", "/b", "/v", "/poster"]


def test_only_a_local_page_can_name_local_files():
    page = "<img src=file:///a.png><link rel=stylesheet href=file:///s.css>"
    assert taken(read_finds(Document(page, "file:///index.html"))) == ["file:///a.png", "file:///s.css"]
    assert taken(finds_of(page)) == taken(read_stylesheet("a{b:url(file:///a.png)}", SITE)) == []


@pytest.mark.parametrize(
    ("srcset", "expected"),
    [
        ("/w_1,h_2/a.jpg 2x,b.jpg", [("/w_1,h_2/a.jpg", 0, 2), ("b.jpg", 0, 1)]),
        (",, a.jpg,, b.jpg 10w 5h", [("a.jpg", 0, 1), ("b.jpg", 10, 1)]),
        ("a.jpg,b.jpg", [("a.jpg,b.jpg", 0, 1)]),
        ("a 1x (b, c), d 0w, e 1w 1x, f -1x, g 5h, h 1e1x", [("h", 0, 10)]),
    ],
)
def test_srcset_is_parsed_as_the_standard_says(srcset, expected):
    assert parse_srcset(srcset) == expected


@seeded
@given(
    st.lists(st.tuples(st.from_regex(r"[a-z/][a-z,()=]{0,8}[a-z]", fullmatch=True), st.integers(1, 9999))),
    st.sampled_from([",", ", ", " ,\n", ",,\t"]),
)
def test_any_written_srcset_is_read_back(candidates, comma):
    written = comma.join(f"{address} {width}w" for address, width in candidates)
    assert parse_srcset(written) == [Candidate(*candidate) for candidate in candidates]


def test_a_stylesheet_gives_pictures_and_imports_but_no_fonts_or_data():
    css = r"""@import "a.css" print; @IMPORT url(b); @namespace url(http://ns.example/);
    .a{background:url()}.b{background:url("bg.jpg")} @font-face{src:url(font?id=1)} /* url(no.png) */
    .c{content:"url(no.png)";mask:url(#m);src:url(f.woff2?v=1);background:url("data:image/svg+xml,<a b='url(no)'/>")}
    .it\'s{background:url(a\29 .png),-webkit-image-set(url(2.png) 2x,"1.png" type("image/png") 1x)}"""
    finds = read_stylesheet(css, SITE + "/s/main.css")
    assert taken(finds) == ["/s/a.css", "/s/b", "/s/bg.jpg", "/s/a).png", "/s/2.png"]
    assert marked(finds, Mark.STYLESHEET) == ["/s/a.css", "/s/b"]


ICONS = [
    "ul{color:red;list-style-image:url(a.png)}",
    ".a{background:url(a.png);width:16px}",
    ".a{height:1.5em;background:url(a.png) center/cover}",
    ".a{background:url(a.png)} .b{background:url(a.png) 0 -32px}",
    ".a{background:url(a.png) repeat-x}",
    ".a{background:url(a.png) no-repeat;padding-left:20px}",
    ".a{background:url(a.png) 0 1px no-repeat;padding:1px 0 1px 18px}",
    "div.error{background-image:url(../images/error.png)}",
    ".a{background:url(/img/icons/a.png)}",
    ".a{background:url(sprite.jpg)}",
    ".a{background:url(a.svg)}",
    ".gallery .nextButton{background:url(a.png)}",
    "@media print{#toolbar .bold{background:url(a.png)}}",
    "a.external{background:url(a.png)}",
]
PICTURES = [
    ".a{background:url(a.png)}",
    "/* icons */ .a{background:url(a.png)} .icon{width:16px}",
    ".a{justify-content:center;min-height:40px;border-width:1px;background:url(a.png)}",
    "a.button{background:url(arrow-lake.jpg) center -200px}",
    ".hero{background:url(a.svg) no-repeat;padding-left:2em}",
    ".a{background:url(a.png) no-repeat;padding:0 2em 1em 2em}",
    ".info{background:url(/info/map.png)}",
    ".gallery li:first-child{background:url(a.gif)}",
    "span{width:800px;background:url(a.png)}",
    "a:before{content:'';background-image:url(a.png);background-size:cover}",
    ".a{background:url(a.png) center/cover} .b{background:url(a.png);width:40px}",
]


@pytest.mark.parametrize("css", ICONS + PICTURES)
def test_a_rule_tells_an_icon_from_a_picture(css):
    for finds in (read_stylesheet(css, SITE), finds_of(f"<style>{css}</style>")):
        assert [bool(find.marks & Mark.ICON) for find in finds.finds] == [css in ICONS]


def test_an_icon_that_the_page_shows_too_is_a_picture():
    style, image = "<style>li{background:url(a.png)}</style>", "<img src=a.png>"
    assert not marked(finds_of(style + image), Mark.ICON) and not marked(finds_of(image + style), Mark.ICON)


@seeded
@given(
    st.lists(st.from_regex(r"[a-z]{1,3}[a-z(),;'*]{0,5}", fullmatch=True), unique=True),
    st.sampled_from(["", "'", '"']),
    st.sampled_from(["", "/* url(x) ' */", "a{content:'/*'}", 'a{content:"\\"url(x)"}', "a{b:url()}"]),
)
def test_any_escaped_address_is_found_among_comments_and_strings(names, quote, noise):
    escaped = ["".join(sign if sign.isalpha() else "\\" + sign for sign in name) for name in names]
    css = "".join(f"{noise}p{{background:url({quote}{name}.png{quote})}}" for name in escaped)
    assert taken(read_stylesheet(css, SITE)) == [f"/{name}.png" for name in names]


@seeded
@given(st.lists(st.sampled_from([*"()'\"\\,;{} \n#", "url(", "image-set(", "@import", "/*", "2x", "d800", "//", "a"])))
def test_broken_css_and_srcset_give_only_web_addresses(pieces):
    text = "".join(pieces)
    attribute = text.replace('"', "&quot;")
    finds = read_stylesheet(text, SITE).finds + finds_of(f'<img srcset="{attribute}" style="{attribute}">').finds
    assert all(find.url.startswith("https://") and "#" not in find.url for find in finds)
