"""Typed addresses, sites, and the form in which addresses are compared."""

from random import Random

import pytest

from netrake.scope.address import credentials_in, normal_form, parse_typed, site_of, without_credentials
from netrake.scope.kinds import is_file

TOKEN = "0123456789abcdef" * 2


def form(rest):
    return normal_form("http://site.test" + rest)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("/%7eann%2f", "/~ann%2F"),
        ("/?b=2&a=1", "/?a=1&b=2"),
        ("/a?", "/a"),
        ("/?utm_source=x&id=1&fbclid=y&gclid=z", "/?id=1"),
        (f"/?sid={TOKEN}", "/"),
        ("/?session_id=123e4567-e89b-12d3-a456-426614174000", "/"),
        ("/a;jsessionid=1F?PHPSESSID=2", "/a"),
        (f"/(S({TOKEN[:24]}))/a.aspx", "/a.aspx"),
    ],
)
def test_spellings_of_one_address_are_equal(one, other):
    assert form(one) == form(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [("/a", "/a/"), ("/a%2Fb", "/a/b"), ("/A", "/a"), ("/?sid=12", "/?sid=13"), ("/?a=1&a=2", "/?a=2&a=1"),
     ("/?a=1%26b=2", "/?a=1&b=2"), ("/?s=milk", "/"), ("/?session=2019-2020-regular", "/?session=2021-2022-regular"),
     ("/?session=opening-keynote-address", "/?session=closing-keynote-address")],
)  # fmt: skip
def test_different_addresses_stay_apart(one, other):
    assert form(one) != form(other)


def test_ignoring_case_ignores_nothing_else():
    def folded(rest):
        return normal_form("http://site.test" + rest, ignore_case=True)

    assert folded("/CAF%C3%89?B=1&a=2") == folded("/caf%C3%A9?b=1&A=2")
    assert folded("/a%2Fb") != folded("/a/b")
    assert folded("/%E9") != folded("/%E8")


@pytest.mark.parametrize("ignore_case", [False, True])
def test_order_and_tracking_never_change_the_normal_form(ignore_case):
    random = Random(1)
    for _ in range(500):
        pairs = [f"{name}={''.join(random.choices(['x', '%41', '%2f', '+', '='], k=3))}" for name in "abcd"]
        mixed = random.sample([*pairs, "utm_medium=m", f"sid={random.randbytes(16).hex()}"], 6)
        first, second = (normal_form("http://site.test/?" + "&".join(each), ignore_case) for each in (pairs, mixed))
        assert first == second == normal_form(first, ignore_case)


@pytest.mark.parametrize(
    ("host", "site"),
    [("a.b.example.co.uk:81", "example.co.uk"), ("ann.github.io", "ann.github.io"), ("www.example.com.", "example.com"),
     ("127.0.0.2:81", "127.0.0.2"), ("[::1]:81", "[::1]"), ("localhost", "localhost")],
)  # fmt: skip
def test_a_site_is_a_registrable_domain_or_an_ip_address(host, site):
    assert site_of(host) == site


@pytest.mark.parametrize(
    ("typed", "url", "bare"),
    [
        (" Site.test ", "https://site.test/", True),
        ("site.test:81/a#top", "https://site.test:81/a", True),
        ("//site.test/a", "https://site.test/a", True),
        ("HTTP://ann:pw@site.test:80/a/../b c", "http://site.test/b%20c", False),
    ],
)
def test_a_typed_address_is_completed(typed, url, bare):
    assert parse_typed(typed) == (url, bare)


@pytest.mark.parametrize("typed", ["", "n/a", "ann@site.test", "ftp://site.test/", "http://", "two words", "//word"])
def test_other_text_is_refused(typed):
    with pytest.raises(ValueError, match=r"address"):
        parse_typed(typed)


@pytest.mark.parametrize(("written", "meant"), [("ann:p%40w", "ann:p@w"), ("ann@mail.test:p@w", "ann@mail.test:p@w")])
def test_a_password_is_found_and_removed_whole(written, meant):
    url = f"http://{written}@site.test/@ann"
    assert (credentials_in(url), without_credentials(url)) == (meant, "http://site.test/@ann")


@pytest.mark.parametrize(
    ("rest", "file"),
    [
        ("/a.JPG?v=1", True),
        ("/get?f=a.jpg", False),
        ("/wiki/File:A.png", False),
        ("/Node.js", False),
        ("/a.zip/", False),
    ],
)
def test_only_a_telling_ending_marks_a_file(rest, file):
    assert is_file("http://site.test" + rest) is file
