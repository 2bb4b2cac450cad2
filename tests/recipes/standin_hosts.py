"""Image hosts. The page of each recipe's example shows `full(1)`; an album also holds `full(2)`."""

import json
from html import escape
from urllib.parse import quote

from server import Answer, redirect
from standin_parts import CHANGED, KEY, as_json

LOGO = "<img class=logo src='https://static.example/logo.png'>"
OPEN_GRAPH = '<meta property="og:image" content="{}">' + LOGO
PLAIN = LOGO + '<img src="{}" alt="heron.jpg">'
NEXT = "<a rel=next data-pagination=next href='?page=2'>Next</a>"


def full(number):
    return f"https://images.example/full/{number}.jpg"


def host(picture, albums=(), link="", passes=lambda request: True, gone=None):
    """`albums` are the starts of albums' paths, and `link` is an album's link to the page of a picture."""

    def serve(request):
        if "missing" in request.path:
            return gone
        if "changed" in request.path:
            return CHANGED
        if not passes(request):
            return Answer("<a href=''>Continue to your image</a>", headers={"Set-Cookie": "seen=1"})
        if not request.path.startswith(albums):
            return picture.format(full(2 if "second" in request.path else 1))
        first, second = (link.format(name) for name in ("firstone", "second12"))
        if NEXT in link:
            return second.removesuffix(NEXT) if request.given.get("page") == "2" else first
        return first + second if request.given.get("p", "1") == "1" else "<p>No more"

    return serve


def cookie(text):
    return lambda request: text in request.headers.get("cookie", "")


def continued(request):
    return request.method == "POST" and "imgContinue" in request.given


def _imgur(request):
    if request.path == "/missing":
        return redirect("https://i.imgur.com/removed.png")
    return OPEN_GRAPH.format(f"https://i.imgur.com{request.path}.jpg?fb")


def _imgur_api(request):
    if request.headers.get("authorization") != f"Client-ID {KEY}":
        return as_json({"errors": []}, 401)
    return as_json({"media": [{"id": "first12", "ext": "png"}, {"id": "second1", "ext": "mp4"}]})


def _imgbb(request):
    if not request.path.startswith("/album/"):
        return host(OPEN_GRAPH)(request)
    page = int(request.given.get("page", 1))
    return f"<div data-object='{quote(json.dumps({'image': {'url': full(page)}}))}'></div>" + NEXT * (page == 1)


def _postimg(request):
    if request.path != "/json":
        return host(LOGO + "<a href='{}' id=download>Download</a>")(request)
    first = request.given["page"] == "1"
    return as_json({"images": [["id", "firstone" if first else "second12", "heron", "jpg"]], "has_page_next": first})


def _imgchest(request):
    page = {"props": {"post": {"files": [{"link": full(1)}, {"link": full(2)}]}}}
    return f'<div id=app data-page="{escape(json.dumps(page))}"></div>'


SERVICES = {
    "imgur.com": _imgur,
    "api.imgur.com": _imgur_api,
    "ibb.co": _imgbb,
    "imagebam.com": host(
        PLAIN, "/view/G", "<a href='https://www.imagebam.com/view/M{}'></a>" + NEXT, cookie("nsfw_inter=1")
    ),
    "imgbox.com": host(OPEN_GRAPH, "/g/", f"<a href='/'>{LOGO}</a><a href='/{{}}'><img alt=''></a>"),
    "pixhost.cc": host(
        '<script type="application/ld+json">{{"contentUrl": "{}"}}</script>',
        "/gallery/",
        "<div class=images><a href='https://pixhost.cc/show/1/2_{}.jpg'></a></div>",
        cookie("pixhostads=1"),
    ),
    "postimg.cc": _postimg,
    "imagetwist.com": host(PLAIN, passes=cookie("seen=1"), gone='<img src="/imgs/error.jpg">'),
    "imagevenue.com": host(
        LOGO + "<div class=card-body><img src='/loader.svg'><img src='{}'></div>", passes=cookie("seen=1")
    ),
    "turboimagehost.com": host("<img id=imageid src='{}'>", "/album/", "<a href='/p/1/{}.jpg.html'><img></a>"),
    "imx.to": host(LOGO + "<div style='text-align:center;'><a href='{}'><img></a></div>", passes=continued),
    "acidimg.cc": host(LOGO + "<img class='centred' src='{}'>", passes=continued),
    "vipr.im": host(PLAIN, gone='<img src="/images/removed.jpg">'),
    "imgspice.com": host(LOGO + "<img id=imgpreview src='{}'>"),
    "freeimage.host": host(OPEN_GRAPH, "/a/", "<a href='/i/{}'><img></a>" + NEXT),
    "imgchest.com": _imgchest,
    "imageshack.com": lambda request: as_json({"result": {"direct_link": full(1).removeprefix("https://")}}),
    "catbox.moe": lambda request: (
        "<p>https://files.catbox.moe/one.jpg<br><a href=https://files.catbox.moe/two.png>.</a>"
    ),
}
