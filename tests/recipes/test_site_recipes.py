"""The shipped sites and image hosts, step by step through their stand-ins."""

import pytest
import standins
from driving import SHIPPED, visit
from standin_hosts import full
from standin_parts import KEY, as_json
from standin_sites import TOKEN

from netrake.errors import NeedsYou
from netrake.recipes.calls import Secret


def ends(run):
    """The last two parts of each file's path."""
    return " ".join("/".join(url.partition("?")[0].rstrip("/").split("/")[-2:]) for url in run.urls)


def examples(kind):
    return [(recipe.name, address) for recipe in SHIPPED if recipe.kind == kind for address in recipe.addresses]


PX = "a/2048.jpg b/2048.jpg c/2048.jpg"
PX_MIXED = f"{PX} d/2048.jpg e/2048.jpg v1/film.mp4"
FLICKR = "1/o.jpg 2/k.jpg 3/l.jpg play/720p"
IMDB = "images/1._V1_.jpg images/2._V1_.jpg images/3._V1_.jpg"
IMDB_ALL = " ".join([IMDB, *(f"vi{number}/1080p.mp4" for number in range(100))])
EXPECTED = {
    "500px": [
        *("old/2048.jpg 1a/2048.jpg", PX, "old/2048.jpg", "aB3dE5/2048.jpg", "v1/film.mp4", "d/2048.jpg e/2048.jpg"),
        *[PX_MIXED] * 3,
    ],
    "bing-images": ["large/1.jpg large/2.jpg large/36.jpg large/37.jpg"],
    "flickr": [*[FLICKR] * 5, *["50000000001/k.jpg"] * 3, *[FLICKR] * 4],
    "google-images": ["pictures.example/1.jpg pictures.example/2.jpg"],
    "imdb": ["images/1._V1_.jpg", IMDB_ALL, IMDB_ALL, IMDB, "vi1/1080p.mp4"],
    "reddit": [
        *("i.redd.it/g1.jpg i.redd.it/g2.jpg", "i.redd.it/p1.jpg", "i.redd.it/p1.jpg"),
        "i.redd.it/p1.jpg i.redd.it/g1.jpg i.redd.it/g2.jpg i.redd.it/x1.png v/CMAF_1080.mp4",
    ],
}


@pytest.mark.parametrize(("name", "address"), examples("site"), ids=lambda each: getattr(each, "example", each))
def test_each_kind_of_page_gives_its_files_at_their_best_size(name, address):
    assert SHIPPED.match(address.example).recipe == name
    run = visit(address.example)
    assert run.problems == []
    assert ends(run) == EXPECTED[name][SHIPPED[name].addresses.index(address)]
    assert not any("api" in file.page or "oauth" in file.page for file in run.files)
    for url in run.urls[:3]:
        host, _, path = url.partition("?")[0].removeprefix("https://").partition("/")
        assert standins.answer("GET", host, f"/{path}").headers["Content-Type"].startswith(("image/", "video/"))


@pytest.mark.parametrize(("name", "address"), examples("host"), ids=lambda each: getattr(each, "example", each))
def test_each_image_host_gives_the_full_picture(name, address):
    assert SHIPPED.match(address.example).recipe == name
    assert SHIPPED.match(address.example, kinds=["site"]) is None
    run = visit(address.example)
    one, two = {
        "imgur": (
            ["https://i.imgur.com/Ab3dE5f.jpg"],
            ["https://i.imgur.com/first12.png", "https://i.imgur.com/second1.mp4"],
        ),
        "catbox": ([], ["https://files.catbox.moe/one.jpg", "https://files.catbox.moe/two.png"]),
    }.get(name, ([full(1)], [full(1), full(2)]))
    assert (run.urls + run.links, run.problems) == (two if address.what == "an album" else one, [])


@pytest.mark.parametrize(
    ("url", "code"),
    [
        ("500px.com/p/missing", "gone"),
        ("500px.com/photo/broken", "recipe_error"),
        ("500px.com/p/nothing", None),
        ("500px.com/p/example/galleries/no-such-title", "recipe_found_nothing"),
        ("www.bing.com/images/search?q=blocked", "blocked"),
        ("www.bing.com/images/search?q=changed", "recipe_found_nothing"),
        ("www.google.de/search?tbm=isch&q=blocked", "blocked"),
        ("www.flickr.com/photos/missing/", "gone"),
        ("www.flickr.com/photos/tags/busy", "rate_limited"),
        ("www.flickr.com/search/", "recipe_error"),
        ("www.flickr.com/search/?text=nothing", None),
        ("www.imdb.com/de/title/tt404/", "gone"),
        ("www.imdb.com/name/nm666/", "recipe_error"),
        ("www.imdb.com/title/tt100/", None),
        ("www.reddit.com/r/missing", "gone"),
        ("www.reddit.com/r/private", "gone"),
        ("www.reddit.com/r/busy", "rate_limited"),
        ("www.reddit.com/r/changed", "recipe_found_nothing"),
        ("www.reddit.com/r/nothing", None),
        ("www.reddit.com/comments/deleted1", "gone"),
        ("www.reddit.com/comments/unknown1", "gone"),
        ("www.reddit.com/comments/text1", None),
        ("imgur.com/missing", "gone"),
        ("ibb.co/missing", "gone"),
        ("ibb.co/changed", "recipe_found_nothing"),
        ("imagetwist.com/ab3de5fg7h9j/missing.jpg", "gone"),
        ("vipr.im/missing", "gone"),
    ],
)
def test_trouble_is_told_from_an_empty_page(url, code):
    def answer(method, host, *rest):
        return standins.answer(method, host.replace(".de", ".com"), *rest)

    run = visit(f"https://{url}", answer=answer)
    assert (run.urls, run.codes) == ([], [code] if code else [])
    assert all(
        problem.retryable == (code == "rate_limited") and ", step " in problem.message for problem in run.problems
    )


@pytest.mark.parametrize(
    "url",
    [
        "https://www.google.com/search?q=heron",
        "https://www.bing.com/search?q=heron",
        "https://i.redd.it/p1.jpg",
        "https://i.imgur.com/Ab3dE5f.jpg",
        "https://i.ibb.co/Ab3dE5f/heron.jpg",
        "https://i.postimg.cc/Ab3dE5fG/heron.jpg",
        "https://img12.pixhost.cc/images/12/345_heron.jpg",
        "https://notflickr.com/photos/example/",
        "https://flickr.com.example/photos/example/",
        "https://www.imdb.com/chart/top/",
    ],
)
def test_other_addresses_are_left_to_the_crawler(url):
    assert SHIPPED.match(url) is None


def test_a_signed_address_is_kept_as_written():
    assert visit("https://500px.com/photo/a").urls == ["https://cdn.500px.example/a/2048.jpg?sig=a%2Fb"]


def test_a_flickr_search_keeps_its_filters_on_later_pages():
    later = visit("https://www.flickr.com/search/?text=grey+heron&license=4%2C5").plans[1].shown_url
    assert all(part in later for part in ("page=2", "text=grey+heron", "license=4%2C5"))


def test_a_reddit_post_links_outside_and_names_its_files():
    run = visit("https://www.reddit.com/r/birds/")
    assert run.links == ["https://imgur.com/Ab3dE5f"]
    assert (run.files[1].name, run.files[1].page) == ("Heron-g1", "https://www.reddit.com/r/birds/comments/gallery1/")


@pytest.mark.parametrize(("name", "url"), [("flickr", "https://flic.kr/p/2"), ("reddit", "https://redd.it/picture1")])
def test_a_missing_key_needs_the_user_and_a_wrong_one_is_named(name, url):
    with pytest.raises(NeedsYou, match=f"netrake recipe key {name}"):
        visit(url, secrets={})
    assert visit(url, secrets={name: Secret("wrong-key", SHIPPED[name].keys[name].hosts)}).codes == ["sign_in_required"]


@pytest.mark.parametrize("token", [Secret("revoked", ["oauth.reddit.com"]), Secret(TOKEN, ["oauth.reddit.com"], 1.0)])
def test_one_new_token_replaces_one_that_ran_out(token):
    run = visit(
        "https://www.reddit.com/r/birds", secrets=standins.keys_of(SHIPPED["reddit"]) | {"reddit/session": token}
    )
    assert (len(run.files), run.problems) == (5, [])
    assert [plan.call.step for plan in run.plans if not plan.keep] == ["token"]
    assert not any(secret.encode() in call for call in run.stored for secret in (KEY, TOKEN))


def test_a_site_that_refuses_every_token_is_given_up():
    def answer(method, host, *rest):
        return as_json({"error": 401}, 401) if host.startswith("oauth") else standins.answer(method, host, *rest)

    run = visit("https://www.reddit.com/r/birds", answer=answer)
    assert run.codes == ["sign_in_required"]
    assert len(run.plans) <= 6
