"""The shipped sites and image hosts, from an address to its files, against their stand-ins."""

import pytest
from driving import SHIPPED, visit
from helpers import downloaded, saved
from media import picture
from standin_hosts import full
from web import ends, failures, save_keys, urls


def take(recipe, url, **settings):
    save_keys(recipe)
    usual = {"types": "pictures,video", "accept": recipe.name, "browser": "no", "show_page": "never", "retries": 0}
    return downloaded("job", url, **usual | settings)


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
        "i.redd.it/p1.jpg i.redd.it/g1.jpg i.redd.it/g2.jpg i.redd.it/x1.png v/CMAF_1080.mp4 i.imgur.com/Ab3dE5f.jpg",
    ],
}


@pytest.mark.parametrize(("name", "address"), examples("site"), ids=lambda each: getattr(each, "example", each))
def test_each_kind_of_page_gives_its_files_at_their_best_size_in_order(name, address, request):
    recipe = SHIPPED[name]
    assert SHIPPED.match(address.example).recipe == name
    if is_drawn := recipe.steps[address.step].browser:
        request.getfixturevalue("browser")
    job = take(recipe, address.example, browser="auto" if is_drawn else "no")
    assert failures(job) == []
    assert ends(urls(job)) == EXPECTED[name][recipe.addresses.index(address)]
    assert len(saved(job)) == len(urls(job))
    assert not any("api" in row["page"] or "oauth" in row["page"] for row in job.rows())


@pytest.mark.parametrize(("name", "address"), examples("host"), ids=lambda each: getattr(each, "example", each))
def test_each_image_host_gives_the_full_picture(name, address):
    assert SHIPPED.match(address.example).recipe == name
    assert SHIPPED.match(address.example, kinds=["site"]) is None
    job = take(SHIPPED[name], address.example)
    one, two = {
        "imgur": (
            ["https://i.imgur.com/Ab3dE5f.jpg"],
            ["https://i.imgur.com/first12.png", "https://i.imgur.com/second1.mp4"],
        ),
        "catbox": ([], ["https://files.catbox.moe/one.jpg", "https://files.catbox.moe/two.png"]),
    }.get(name, ([full(1)], [full(1), full(2)]))
    assert (urls(job), failures(job)) == (two if address.what == "an album" else one, [])


@pytest.mark.parametrize(
    ("url", "code"),
    [
        ("500px.com/p/missing", "gone"),
        ("500px.com/photo/broken", "recipe_error"),
        ("500px.com/p/nothing", None),
        ("500px.com/p/example/galleries/no-such-title", "recipe_found_nothing"),
        ("www.bing.com/images/search?q=blocked", "blocked"),
        ("www.bing.com/images/search?q=changed", "recipe_found_nothing"),
        ("www.google.com/search?tbm=isch&q=blocked", "blocked"),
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
def test_trouble_is_told_from_an_empty_page(url, code, request):
    call = SHIPPED.match(f"https://{url}")
    recipe = SHIPPED[call.recipe]
    if recipe.steps[call.step].browser:
        request.getfixturevalue("browser")
    job = take(recipe, f"https://{url}", browser="auto")
    assert (urls(job), [found for found, _ in failures(job)]) == ([], [code] if code else [])
    assert all(message.startswith(f"recipe {recipe.name}, step ") for _, message in failures(job))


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


def test_a_hosts_notice_in_place_of_a_deleted_picture_is_no_picture(web):
    web.own["www.imagevenue.com"] = "<div class=card-body><img src='https://cdn.example/gone.png'></div>"
    web.own["cdn.example/gone.png"] = picture(1, 14396)
    job = take(SHIPPED["imagevenue"], "https://www.imagevenue.com/ME1AB3D5")
    assert (saved(job), [code for code, _ in failures(job)]) == ({}, ["gone"])


def test_a_signed_address_is_kept_as_written():
    assert visit("https://500px.com/photo/a").urls == ["https://cdn.500px.example/a/2048.jpg?sig=a%2Fb"]


def test_a_flickr_search_keeps_its_filters_on_later_pages():
    later = visit("https://www.flickr.com/search/?text=grey+heron&license=4%2C5").plans[1].shown_url
    assert all(part in later for part in ("page=2", "text=grey+heron", "license=4%2C5"))


def test_a_reddit_post_links_outside_and_names_its_files():
    run = visit("https://www.reddit.com/r/birds/")
    assert run.links == ["https://imgur.com/Ab3dE5f"]
    assert (run.files[1].name, run.files[1].page) == ("Heron-g1", "https://www.reddit.com/r/birds/comments/gallery1/")
