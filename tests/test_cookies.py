import pytest
from helpers import crawled
from server import Answer, Site, page

from netrake.errors import UsageError
from netrake.fetch.cookies import MOST_COOKIES, SiteCookies, read_cookies_file

HOME = "https://example.com/"


def jar(url, *values):
    cookies = SiteCookies()
    cookies.take(url, list(values))
    return cookies


@pytest.mark.parametrize(
    ("url", "value", "sent_to", "kept_from"),
    [
        (HOME, "a=1", "http://example.com:81/x", "https://www.example.com/"),
        ("https://www.example.com/", "a=1", "https://www.example.com/", HOME),
        ("https://a.b.example.com/", "a=1; Domain=.Example.com", HOME, "https://notexample.com/"),
        (HOME, "a=1; domain=example.com", "https://a.b.example.com/", "https://example.org/"),
        (HOME, "a=1; Secure; HttpOnly; SameSite=Lax", HOME, "http://example.com/"),
        (HOME, "a=1; Path=/shop", HOME + "shop/x?y", HOME + "shopping"),
        (HOME + "shop/cart?x=/y/z", "a=1", HOME + "shop", HOME),
        (HOME, "a=1; Version=2; Port=1; Max-Age=soon; Expires=never", HOME, "https://example.org/"),
        (HOME + "shop/cart", "a=1; Path=shop; Expires=Thu, 01 Foo 1970 00:00:00 GMT", HOME + "shop/", HOME),
        (HOME, "a=1; Path=/x; Path=/é; Domain=example.com; Domain=", "https://a.example.com/%C3%A9", HOME + "x"),
        (HOME, "a=1; Max-Age=" + "9" * 30 + "; Expires=Thu, 01 Jan 1970 00:00:00 GMT", HOME, "https://example.org/"),
        ("http://127.0.0.1:81/", "a=1", "http://127.0.0.1:82/", "http://127.0.0.2/"),
        ("http://127.0.0.1/", "a=1; Domain=127.0.0.1", "http://127.0.0.1/", "http://127.0.0.2/"),
        ("http://[::1]:81/", "a=1", "http://[::1]/", "http://[::2]/"),
        ("http://localhost:81/", "a=1", "http://localhost/", "http://a.localhost/"),
        ("http://localhost/", "a=1; Domain=localhost", "http://localhost/", "http://other/"),
    ],
)
def test_a_cookie_goes_where_a_browser_would_send_it(url, value, sent_to, kept_from):
    cookies = jar(url, value)
    for each in (cookies, SiteCookies(cookies.dump())):
        assert (each.header(sent_to), each.header(kept_from)) == ("a=1", None)


@pytest.mark.parametrize(
    "value",
    ["a=1; Domain=co.uk", "a=1; Domain=b.shop.co.uk", "a=1; Domain=example.com", "a=" + "x" * 5000, "a=\x01", "", ";"],
)
def test_a_cookie_that_a_browser_would_refuse_changes_nothing(value):
    assert SiteCookies().take("https://a.shop.co.uk/", [value]) is False


def test_values_go_back_as_they_came():
    assert jar(HOME, 'a="x y"', 'b={"k":[1,2]}', "c=", "d=é==").header(HOME) == 'a="x y"; b={"k":[1,2]}; c=; d=é=='


def test_longer_paths_go_first_and_then_older_cookies():
    cookies = jar(
        HOME, "b=1; Domain=example.com", "a=1", "c=1; Domain=example.com", "d=1; Path=/x", "b=2; Domain=example.com"
    )
    assert cookies.header(HOME + "x") == "d=1; b=2; a=1; c=1"


PAST = ["Thu, 01 Jan 1970 00:00:00 GMT", "Thu, 01-Jan-70 00:00:01 GMT", "Wed Dec 31 23:59:59 1969"]


@pytest.mark.parametrize("ending", ["Max-Age=0", "Max-Age=-1", *(f"Expires={date}" for date in PAST)])
def test_take_tells_whether_a_cookie_was_set_changed_or_removed(ending):
    cookies = SiteCookies()
    changes = [cookies.take(HOME, [value]) for value in ("a=1", "a=1", "a=2", f"a=; {ending}", f"a=; {ending}")]
    assert (changes, cookies.header(HOME)) == ([True, False, True, True, False], None)


def test_a_flood_of_cookies_does_not_push_out_a_sign_in():
    cookies = jar(HOME, "session=1")
    cookies.take(HOME, [*(f"c{n}=1" for n in range(500)), "session=2"])
    sent = cookies.header(HOME).split("; ")
    assert len(sent) == MOST_COOKIES and "session=2" in sent


def test_an_update_adds_and_replaces():
    cookies = jar(HOME, "a=1", "b=1")
    cookies.update(jar(HOME, "b=2", "c=2"))
    assert cookies.header(HOME) == "a=1; b=2; c=2"


def test_a_browsers_export_is_read_by_site(tmp_path):
    lines = [
        "\ufeff#HttpOnly_.example.com\tTRUE\t/\tTRUE\t0\tsession\ts",
        "# a comment",
        "",
        "www.example.com\tFALSE\t/\tFALSE\t99999999999.5\tempty\t",
        "www.example.com\tFALSE\t/\tFALSE\t1\told\tx",
        "localhost\tFALSE\t/\tFALSE\t\ta\t1",
        "127.0.0.1\tTRUE\t/\tFALSE\t0\tb\t2",
        "::1\tFALSE\t/\tFALSE\t0\tc\t3",
    ]
    (tmp_path / "cookies.txt").write_bytes("\r\n".join(lines).encode())
    sites = read_cookies_file(tmp_path / "cookies.txt")
    example = sites.pop("example.com")
    assert [example.header(url) for url in (HOME, "http://www.example.com/")] == ["session=s", "empty="]
    sent = {site: cookies.header(f"http://{site}:81/") for site, cookies in sites.items()}
    assert sent == {"localhost": "a=1", "127.0.0.1": "b=2", "[::1]": "c=3"}


def test_a_missing_file_or_another_format_is_a_usage_error_that_shows_no_secret(tmp_path):
    path = tmp_path / "cookies.json"
    with pytest.raises(UsageError, match="cannot read"):
        read_cookies_file(path)
    path.write_text('[{"name": "session", "value": "hunter2"}]')
    with pytest.raises(UsageError, match=r"line 1 .* Netscape") as raised:
        read_cookies_file(path)
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le"])
def test_a_cookies_file_in_another_encoding_is_not_misread(tmp_path, encoding):
    (path := tmp_path / "cookies.txt").write_text("example.com\tFALSE\t/\tFALSE\t0\tname\tJosé\n", encoding)
    with pytest.raises(UsageError, match="save the file as UTF-8"):
        read_cookies_file(path)


def test_cookies_go_back_byte_for_byte(tmp_path):
    sent = [b"latin=Jos\xe9\xa0", "utf=José".encode(), "private=\uf7e9".encode(), b"\xff=\x83\x5c"]
    values = [each.decode(errors="surrogateescape") for each in [*sent, b"here=1; Path=/\xe9"]]
    (file := tmp_path / "cookies.txt").write_bytes(b"127.0.0.1\tFALSE\t/\tFALSE\t0\tsaved\t\xe8\n")
    with Site({"/": Answer(page("Home", "/%E9"), headers={"Set-Cookie": values}), "/%E9": page("A")}) as site:
        crawled(tmp_path / "job", site.url(), cookies=file, max_pages=1).resume(max_pages=2).run()
    returned = site.log[-1].headers["cookie"].encode(errors="surrogateescape")
    assert returned.split(b"; ") == [b"here=1", b"saved=\xe8", *sent]


def test_a_huge_file_is_no_cookies_file(tmp_path):
    (path := tmp_path / "cookies.txt").write_bytes(b"#" * 20_000_001)
    with pytest.raises(UsageError, match="over 20,000,000"):
        read_cookies_file(path)
