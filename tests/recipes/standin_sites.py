"""500px, Bing Images, Flickr, Google Images, IMDb and Reddit."""

import base64
import json
import re
from html import escape

import standin_engines
from server import Answer, redirect
from standin_parts import CHANGED, KEY, as_json

TOKEN = "a-token-of-ours"


def _connection(pages, after):
    number = int(after or 0)
    info = {"hasNextPage": number + 1 < len(pages), "endCursor": str(number + 1)}
    return {"pageInfo": info, "edges": [{"node": node} for node in pages[number]]}


def _graphql(request, roots):
    """`roots` gives the value of each root field, from the request's variables."""
    query, variables = request.given["query"], request.given["variables"]
    declared = set(re.findall(r"\$(\w+):", query))
    if query.count("{") != query.count("}") or not {*variables, *re.findall(r"\$(\w+)", query)} <= declared:
        return as_json({"errors": [{"message": "Syntax error"}]}, 400)
    root = re.search(r"\{\s*(\w+)\(", query)[1]
    asked = "".join(variables.values())
    if re.search("broken|666", asked):
        return as_json({"errors": [{"message": "Internal error"}], "data": {root: None}})
    return as_json({"data": {root: None if re.search("missing|404", asked) else roots[root](variables)}})


def _px_photo(name):
    urls = {f"size_{size}": f"https://cdn.500px.example/{name}/{size}.jpg?sig=a%2Fb" for size in (600, 1024, 2048)}
    return {"__typename": "Photo", "id": name, "title": "Heron", "urls": urls | {"size_4k": None}}


def _px_api(request):
    if request.headers.get("x-500px-platform") != "Web" or not request.headers.get("x-500px-device-id"):
        return Answer(status=403)
    others = [{"__typename": "PhotoGroup", "id": "s1"}, {"__typename": "Video", "id": "v1"}]
    photos = [[_px_photo("a"), _px_photo("b")], [_px_photo("c")]]
    mixed = [photos[0], photos[1] + others]
    galleries = [[{"id": "missing", "name": "Owls"}], [{"id": "g2", "name": "Wading Birds"}]]

    def listing(pages):
        return lambda given: _connection([[]] if "nothing" in given.values() else pages, given.get("after"))

    roots = {
        "getUser": lambda given: {"id": given["user"]},
        "pageResources": listing(mixed),
        "pageGalleryItems": listing(mixed),
        "searchResource": listing(photos),
        "pageGalleries": listing(galleries),
        "getPhotosByGroupId": lambda given: [_px_photo("d"), _px_photo("e")],
        "getPhotoById": lambda given: _px_photo(given["id"]),
        "getPhotoByLegacyId": lambda given: _px_photo("old"),
        "getVideoById": lambda given: {"videoUrl": "https://cdn.500px.example/v1/film.mp4"},
    }
    return _graphql(request, roots)


def _px_feed(request):
    return "<a href=/photo/1a><img></a> <a href='/photo/12/heron'></a> <a href=/p/example>Photographer</a>"


def _bing(request):
    if not request.path.startswith("/images/"):
        return standin_engines.SERVICES["bing.com"](request)
    given = request.given
    if given["q"] in ("blocked", "changed"):
        return CHANGED if given["q"] == "changed" else "<div class=captcha><div id=turnstile-widget></div></div>"
    first = min(int(given.get("first", 1)), 36)  # past its end it repeats the last page
    size = "large" if "imagesize-large" in given.get("qft", "") else "any"
    results = [
        {"murl": f"https://pictures.example/{size}/{n}.jpg", "purl": f"https://site{n}.example/"}
        for n in (first, first + 1)
    ]
    return "".join(f'<a class=iusc m="{escape(json.dumps(each | {"t": "Heron"}))}"></a>' for each in results)


def _google(request):
    if request.given.get("udm") != "2" and request.given.get("tbm") != "isch":
        return standin_engines.SERVICES["google.com"](request)
    if request.given["q"] == "blocked":
        return "<form id=captcha-form></form>"
    return (
        '<a href="/imgres?imgurl=https%3A%2F%2Fpictures.example%2F1.jpg&imgrefurl=https%3A%2F%2Fsite1.example%2F"></a>'
        '<script>var d=[0,"id",["https://encrypted-tbn0.gstatic.com/images?q\\u003dtbn:A",180,240],'
        '["https://pictures.example/2.jpg?w\\u003d9\\u0026h\\u003d6",1200,1600],null]</script>'
    )


_FLICKR_LISTINGS = {
    "people.getPublicPhotos": "user_id",
    "favorites.getPublicList": "user_id",
    "photosets.getPhotos": "photoset_id",
    "groups.pools.getPhotos": "group_id",
    "galleries.getPhotos": "gallery_id",
    "interestingness.getList": "page",
    "photos.search": "text tags",
}


def _flickr(request):
    def reply(inside, state="ok"):
        return Answer(f'<?xml version="1.0" encoding="utf-8" ?>\n<rsp stat="{state}">{inside}</rsp>')

    def failure(code, message):
        return reply(f'<err code="{code}" msg="{message}" />', "fail")

    given, at = request.given, "https://live.flickr.example"
    if given.pop("api_key", None) != KEY:
        return failure(100, "Invalid API Key")
    method, asked, page = given["method"].removeprefix("flickr."), " ".join(given.values()), given.get("page")
    for word, code in (("missing", 1), ("busy", 105), ("broken", 0)):
        if word in asked:
            return failure(code, f"It is {word}")
    if method.startswith("urls.lookup"):
        return reply(f'<{method[11:].lower()} id="{given["url"].split("/")[4]}@N01" />')
    if method == "photosets.getList":
        return reply(
            '<photosets page="1" pages="1" total="1"><photoset id="7"><title>Herons</title></photoset></photosets>'
        )
    if method == "photos.getSizes":
        sizes = [("Small", "photo", "s.jpg"), ("Large 2048", "photo", "k.jpg")]
        if given["photo_id"] == "4":
            sizes += [
                ("Video Player", "video", "player.swf"),
                ("360p", "video", "play/360p/"),
                ("720p", "video", "play/720p/"),
            ]
        rows = (
            f'<size label="{label}" media="{media}" source="{at}/{given["photo_id"]}/{end}" />'
            for label, media, end in sizes
        )
        return reply(f"<sizes>{''.join(rows)}</sizes>")
    if not any(name in given for name in _FLICKR_LISTINGS[method].split()):
        return failure(3, "A parameter is missing")
    if "nothing" in asked:
        return reply('<photos page="1" pages="0" total="0" />')
    rows = ""
    for number, sizes in {"1": [(1, "m k o"), (2, "m l k")], "2": [(3, "m l"), (4, "m")]}[page]:
        urls = " ".join(f'url_{s}="{at}/{number}/{s}.jpg"' for s in sizes.split() if f"url_{s}" in given["extras"])
        rows += f'<photo id="{number}" title="Heron" media="{"video" if number == 4 else "photo"}" {urls} />'
    box = "photoset" if method.startswith("photosets") else "photos"
    return reply(f'<{box} page="{page}" pages="2" total="4">{rows}</{box}>')


def _imdb(request):
    if request.headers.get("referer") != "https://www.imdb.com/":
        return Answer("<h1>403 Forbidden</h1>", 403)

    def image(number):
        return {"id": f"rm{number}", "url": f"https://m.media.example/images/{number}._V1_.jpg"}

    def subject(label, videos):
        def fields(given):
            field = re.findall(r"\{\s*(\w+)", request.given["query"])[1]
            images, clips = (
                [[image(1), image(2)], [image(3)]],
                [[{"id": f"vi{50 * p + n}"} for n in range(50)] for p in range(3)],
            )
            if field == label:
                return {label: {"text": "Herons"}}
            pages = {"images": images, videos: clips}[field]
            return {field: _connection([[]] if given["id"].endswith("00") else pages, given.get("after"))}

        return fields

    def video(given):
        forms = [("M3U8", "AUTO"), ("MP4", "SD"), ("MP4", "480p"), ("MP4", "1080p")]
        at = f"https://video.media.example/{given['id']}"
        urls = [{"url": f"{at}/{d}.{t.lower()}", "videoMimeType": t, "videoDefinition": f"DEF_{d}"} for t, d in forms]
        return {"name": {"value": "Trailer"}, "playbackURLs": urls}

    roots = {"title": subject("titleText", "videoStrip"), "name": subject("nameText", "videos")}
    return _graphql(
        request, roots | {"imageGallery": subject(None, None), "image": lambda given: image(1), "video": video}
    )


def _reddit_posts():
    def picture(name):
        return {"id": name, "status": "valid", "s": {"u": f"https://preview.redd.it/{name}.jpg?width=9&s=1"}}

    gallery = {"is_gallery": True, "url": "https://www.reddit.com/gallery/gallery1"}
    media = {"g1": picture("g1"), "g2": picture("g2"), "g3": {"id": "g3", "status": "failed"}}
    video = {"reddit_video": {"fallback_url": "https://v.redd.it/v/CMAF_1080.mp4?source=fallback"}}
    posts = {
        "picture1": {"url": "https://i.redd.it/p1.jpg"},
        "gallery1": gallery | {"media_metadata": media},
        "deleted1": gallery | {"media_metadata": None},
        "text1": {"is_self": True, "url": "https://www.reddit.com/r/birds/comments/text1/"},
        "video1": {"is_video": True, "url": "https://v.redd.it/v", "secure_media": video},
        "cross1": {"url": "/r/owls/comments/x/", "crosspost_parent_list": [{"url": "https://i.redd.it/x1.png"}]},
        "link1": {"url": "https://imgur.com/Ab3dE5f"},
    }
    return {
        name: {"id": name, "title": "Heron", "permalink": f"/r/birds/comments/{name}/"} | post
        for name, post in posts.items()
    }


def _reddit_api(request):
    def listing(posts, after=None):
        return {
            "kind": "Listing",
            "data": {"after": after, "children": [{"kind": "t3", "data": post} for post in posts]},
        }

    if request.headers.get("authorization") != f"Bearer {TOKEN}":
        return as_json({"error": 401}, 401)
    name, posts = request.path.split("/")[2], _reddit_posts()
    if request.path.startswith("/comments/"):
        return as_json([listing([posts[name]]), listing([])]) if name in posts else as_json({"error": 404}, 404)
    troubles = {
        "missing": redirect("https://www.reddit.com/subreddits/search?q=missing"),
        "private": as_json({"error": 403, "reason": "private"}, 403),
        "busy": as_json({"error": 429, "message": "Too Many Requests"}, 429),
        "nothing": as_json(listing([])),
        "changed": as_json(listing([{"link": "https://i.redd.it/p1.jpg"}])),
    }
    posts = list(posts.values())
    pages = {None: listing(posts[:3], "t3_a"), "t3_a": listing(posts[3:4], "t3_b"), "t3_b": listing(posts[4:])}
    return troubles.get(name) or as_json(pages[request.given.get("after")])


def _reddit(request):
    if "/s/" in request.path:
        return redirect("https://www.reddit.com/r/birds/comments/picture1/heron/?share_id=1", 301)
    if request.path != "/api/v1/access_token":
        return Answer("<p>Blocked", 403)
    if request.headers.get("authorization") != "Basic " + base64.b64encode(f"{KEY}:".encode()).decode():
        return as_json({"error": 401, "message": "Unauthorized"}, 401)
    if not request.given.get("grant_type", "").endswith("/installed_client"):
        return as_json({"error": "unsupported_grant_type"})
    return as_json({"access_token": TOKEN, "expires_in": 86400})


SERVICES = {
    "api-neo.500px.com": _px_api,
    "500px.com": _px_feed,
    "bing.com": _bing,
    "google.com": _google,
    "api.flickr.com": _flickr,
    "api.graphql.imdb.com": _imdb,
    "oauth.reddit.com": _reddit_api,
    "reddit.com": _reddit,
}
