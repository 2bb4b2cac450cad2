"""The recipes on real answers, where those are at hand."""

import pytest
from driving import SHIPPED, drive, search, visit
from standins import recorded

from netrake.recipes.calls import Call, Secret
from netrake.recipes.own import engine_at

PAGES = [
    ("bing", "results.html", 10, "https://www.w3schools.com/Js/"),
    ("brave", "results.html.gz", 20, "https://www.w3schools.com/js/"),
    ("duckduckgo", "html-results.html", 28, "https://www.merriam-webster.com/dictionary/hello"),
    ("ecosia", "results.html.gz", 10, "https://www.w3schools.com/js/"),
    ("mojeek", "results.html", 10, "https://javascript.info/"),
    ("yahoo", "results.html", 7, "https://www.w3schools.com/Js/"),
    ("yahoo", "ru-links.html", 9, "https://www.merriam-webster.com/dictionary/hello"),
]


@pytest.mark.parametrize(("name", "file", "count", "first"), PAGES)
def test_a_page_of_results(name, file, count, first):
    run = search(name, answer=recorded(f"{name}/{file}"))
    assert (len(run.results), run.urls[0], run.problems) == (count, first, [])
    assert len(run.plans) == 2  # it finds the next page, and stops when that repeats the first
    assert all(each.title and name not in each.url for each in run.results)
    assert sum(bool(each.snippet) for each in run.results) >= count - 1


@pytest.mark.parametrize(("name", "file", "count", "first"), PAGES)
def test_an_address_alone_finds_what_the_recipe_finds(name, file, count, first):
    page = recorded(f"{name}/{file}")
    known = search(name, answer=page)
    own = engine_at(known.plans[0].url.partition("?")[0] + "?q={SEARCH_KEYWORD}")
    assert search(own, answer=page).urls == known.urls


@pytest.mark.parametrize(("name", "count"), [("google", 8), ("yandex", 10), ("baidu", 6)])
def test_a_page_as_a_browser_drew_it(name, count):
    page = recorded(f"{name}/rendered-results.html")
    pieces = page.body.split(b"http://test.test")  # the recording has one address for all
    page.body = b"".join(piece + b"http://test.test/%d" % n for n, piece in enumerate(pieces))
    run = search(name, answer=page)
    assert (len(run.results), len(run.plans), run.problems) == (count, 2, [])
    assert all(each.title for each in run.results) and run.results[0].snippet
    empty = search(name, answer=recorded(f"{name}/no-results.html"))
    assert (empty.results, empty.problems) == ([], [])


@pytest.mark.parametrize(
    "file",
    ["baidu/captcha", "bing/captcha", "ecosia/captcha", "google/captcha", "google/captcha-new", "yandex/captcha"],
)
def test_a_check_for_humans(file):
    assert search(file.split("/")[0], answer=recorded(f"{file}.html")).codes == ["blocked"]


@pytest.mark.parametrize(
    ("url", "file", "count"),
    [
        ("https://www.bing.com/images/search?q=x", "bing-images/results.html.gz", 35),
        ("https://www.google.com/search?q=x&tbm=isch", "google-images/imgres-2015.html.gz", 100),
        ("https://www.imdb.com/gallery/rg1/", "imdb/graphql-title-images.json", 50),
        ("https://imgur.com/j1CNCZY", "imgur/page.html", 1),
        *(
            ("https://www.flickr.com/explore", f"flickr/{method}.xml", count)
            for method, count in [
                ("favorites.getList", 2),
                ("galleries.getPhotos", 13),
                ("groups.pools.getPhotos", 100),
                ("interestingness.getList", 100),
                ("people.getPublicPhotos", 100),
                ("photos.search", 100),
                ("photosets.getPhotos", 22),
            ]
        ),
    ],
)
def test_a_listing_of_files(url, file, count):
    run = visit(url, answer=recorded(file))
    assert ([each.kind for each in run.files].count("pictures"), run.problems) == (count, [])


@pytest.mark.parametrize(
    ("file", "ending"),
    [
        ("download-allowed", "41cc4e453a_o.jpg"),
        ("download-off", "6576959c6b_k.jpg"),
        ("video", "/play/700/18120df31a/"),
    ],
)
def test_one_flickr_photo(file, ending):
    assert visit("https://flic.kr/p/2", answer=recorded(f"flickr/photos.getSizes.{file}.xml")).urls[-1].endswith(ending)


def test_flickr_names_become_ids():
    for path, file, found in [
        ("photos/x", "User", "user_id=47265398%40N04"),
        ("groups/x", "Group", "group_id=42637302%40N00"),
    ]:
        assert (
            found in visit(f"https://flickr.com/{path}", answer=recorded(f"flickr/urls.lookup{file}.xml")).plans[1].url
        )


@pytest.mark.parametrize(
    ("url", "file", "status", "code"),
    [
        ("https://flic.kr/p/2", "flickr/error-1-not-found.xml", 200, "gone"),
        ("https://flic.kr/p/2", "flickr/error-5-user-deleted.xml", 200, "gone"),
        ("https://flic.kr/p/2", "flickr/error-100-bad-key.xml", 200, "sign_in_required"),
        ("https://redd.it/a", "reddit/error-401.json", 401, "sign_in_required"),
        ("https://redd.it/a", "reddit/error-429.json", 429, "rate_limited"),
        ("https://redd.it/a", "reddit/error-429.html", 429, "rate_limited"),
        ("https://redd.it/a", "reddit/error-bad-device-id.json", 200, "recipe_error"),
        ("https://google.com/search?q=x&udm=2", "google-images/script-required.html", 200, "recipe_found_nothing"),
        ("https://google.com/search?q=x&udm=2", "google-images/no-script-thumbnails.html", 200, "recipe_found_nothing"),
    ],
)
def test_an_error(url, file, status, code):
    assert visit(url, answer=recorded(file, status)).codes == [code]


@pytest.mark.parametrize(
    ("step", "file", "pictures", "videos", "links"),
    [
        ("subreddit", "listing-popular-hot.json.gz", 109, 24, 6),
        ("post", "post-gallery.json", 4, 0, 0),
        ("post", "post-video.json", 0, 1, 0),
    ],
)
def test_reddit_posts(step, file, pictures, videos, links):
    call, token = Call("reddit", step, {"subreddit": "popular", "id": "a"}), Secret("a-token", ["oauth.reddit.com"])
    run = drive(SHIPPED["reddit"], call, {"reddit/session": token}, answer=recorded(f"reddit/{file}"))
    originals = [file for file in run.files if file.url.startswith("https://i.redd.it/")]
    assert (len(originals), len(run.files) - len(originals), len(run.links), run.problems) == (
        pictures,
        videos,
        links,
        [],
    )
