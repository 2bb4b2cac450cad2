"""Address patterns."""

from fnmatch import fnmatchcase
from random import Random
from re import fullmatch

import pytest

from netrake.errors import UsageError
from netrake.scope.patterns import Patterns, glob


@pytest.mark.parametrize(
    ("pattern", "covered", "left"),
    [
        ("site.test/gallery/*", "www.site.test/gallery/a/b?c", "site.test/gallery2"),
        ("site.test/gallery/*", "site.test:8080/gallery/", "other.test/site.test/gallery/a"),
        ("https://WWW.Site.test/a", "site.test/a/b", "site.test/ab"),
        ("site.test", "site.test/a", "site.test.other.test/"),
        ("site.test:81", "site.test:81/", "site.test:82/"),
        ("*.site.test/*", "a.b.site.test/", "mysite.test/"),
        ("*.site.test/*", "site.test/", "other.test/a.site.test/"),
        ("*.site.test", "a.site.test/b", "other.test/a.site.test/b"),
        ("*/print/*", "site.test/a/print/1", "site.test/reprint/1"),
        ("*.pdf", "site.test/a.pdf?v=1", "site.test/a.pdf.html"),
        ("*?sort=*", "site.test/a?sort=up", "site.test/resort=up"),
        ("/private/*", "site.test/private/a", "site.test/a/private/a"),
        ("*/café/*", "site.test/caf%C3%A9/1", "site.test/cafe/1"),
        ("пример.test/*", "xn--e1afmkfd.test/", "site.test/"),
        ("*.пример.test/*", "a.xn--e1afmkfd.test/", "site.test/"),
        ("site.test/f[0]", "site.test/f[0]", "site.test/f0"),
        ("site.test/A", "site.test/A", "site.test/a"),
        ("site.test:443/a", "site.test:443/a", "site.test/b"),
        ("*.www.site.test/*", "www.site.test/", "blog.site.test/"),
        ("*www.site.test/a*", "www.site.test/a", "other.test/a"),
        ("[::1]/a", "[::1]:80/a", "[::2]/a"),
    ],
)
def test_a_pattern_covers_what_it_says(pattern, covered, left):
    patterns = Patterns([pattern])
    assert (patterns.match("http://" + covered), patterns.match("http://" + left)) == (pattern, None)


def test_case_can_be_ignored():
    assert Patterns(["*/Print/*"], ignore_case=True).match("http://site.test/pRINT/1")


def test_a_bare_word_is_refused_with_the_pattern_that_was_meant():
    with pytest.raises(UsageError, match=r"\*print\*"):
        Patterns(["print"])


def test_stars_match_as_in_the_shell():
    random = Random(1)
    for _ in range(2000):
        pattern, text = ("".join(random.choices(letters, k=random.randrange(7))) for letters in ("ab/**", "ab/"))
        assert bool(fullmatch(glob(pattern), text)) == fnmatchcase(text, pattern), (pattern, text)


def test_many_stars_on_a_long_address_do_not_hang():
    assert Patterns(["*a" * 30 + "*b"]).match("http://site.test/" + "a" * 8000) is None
