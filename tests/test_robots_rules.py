import pytest

from netrake.fetch.robots import LARGEST, Robots


def allowed(text, paths, user_agent="netrake/1.0 (+https://example.com/bot)"):
    robots = Robots(text if isinstance(text, bytes) else text.encode(), user_agent)
    return " ".join(path for path in paths.split() if robots.allows("https://example.com" + path))


@pytest.mark.parametrize(
    ("rules", "paths", "expected"),
    [
        ("Disallow:", "/ /a", "/ /a"),
        ("Disallow: /", "/ /a /robots.txt", "/robots.txt"),
        ("Disallow: /a # why", "/a /ab /A /b/a", "/A /b/a"),
        ("Disallow: /a\nAllow: /a/b\nDisallow: /a/b/c", "/a /a/b /a/b/c", "/a/b"),
        ("Disallow: /a\nAllow: /a", "/a", "/a"),
        ("Disallow: /*.pdf$\nDisallow: /*?s=", "/a.pdf /a.pdf?x /b?s=1 /b?t=1", "/a.pdf?x /b?t=1"),
        ("Disallow: /café\nDisallow: /%7Ea\nDisallow: /b/c", "/caf%c3%a9 /~a /b%2Fc", "/b%2Fc"),
        ("Disallow: /\nAllow: /index.html # home", "/ /index.html /index.html?a", "/index.html /index.html?a"),
        ("Disallow: /?a=http://b\nDisallow: /?c=%2f", "/?a=http%3A%2F%2Fb /?a=http://b /?c=/ /?c=d", "/?c=d"),
        ("Disallow: /a-%2A\nDisallow: /b-%24", "/a-* /a-x /b-$ /b-", "/a-x /b-"),
        ("Unknown: line\nUser-agent: other\nDisallow: /a", "/a /b", "/b"),
        ("Crawl-delay: 1\nUser-agent: other\nDisallow: /a", "/a", "/a"),
        ("# not\u2028Disallow: /a", "/a", "/a"),
        ("nonsense\n<p>\nDissallow /a", "/a /b", "/b"),
    ],
)
def test_the_longest_matching_rule_decides(rules, paths, expected):
    assert allowed(f"User-agent: *\n{rules}", paths) == expected


@pytest.mark.parametrize(
    ("name", "ours"),
    [("NetRake", True), ("netrake/2.0", True), ("net", False), ("netrake-news", False), ("bot", False), ("", False)],
)
def test_a_group_is_ours_only_by_the_whole_token(name, ours):
    text = f"User-agent: *\nDisallow: /all\n\nUser-agent: {name}\nDisallow: /named"
    assert allowed(text, "/all /named") == ("/all" if ours else "/named")


def test_our_groups_are_merged_and_an_empty_one_opens_the_site():
    text = "User-agent: x\nUser-agent: netrake\nDisallow: /a\nUser-agent: x\nDisallow: /b\n"
    text += "User-agent: netrake\nDisallow: /c"
    assert allowed(text, "/a /b /c") == "/b"
    assert allowed("User-agent: *\nDisallow: /\nUser-agent: netrake\nDisallow:", "/a") == "/a"


@pytest.mark.parametrize("user_agent", ["Acme/2", "Mozilla/5.0 (compatible; Acme/2; +https://example.com)"])
def test_another_user_agent_obeys_its_own_groups_and_ours(user_agent):
    text = "User-agent: acme\nDisallow: /a\nUser-agent: netrake\nDisallow: /b\nUser-agent: *\nDisallow: /c"
    assert allowed(text, "/a /b /c", user_agent) == "/c"


def test_a_byte_order_mark_bare_returns_and_stray_bytes_hide_no_rule():
    assert allowed(b"\xef\xbb\xbfUser-agent: *\r# caf\xe9\rDisallow: /a", "/a /b") == "/b"
    assert allowed(b"", "/a") == allowed(bytes(range(256)), "/a") == "/a"


@pytest.mark.parametrize("length", [LARGEST, LARGEST + 100])
def test_a_rule_cut_by_the_size_limit_is_dropped(length):
    start, end = b"User-agent: *\n", b"\nDisallow: /a\nDisallow: /"
    body = start + b"#" * (LARGEST - len(start + end)) + end + b"b\nDisallow: /c\n"
    assert allowed(body[:length], "/a /b /c") == "/b /c"


@pytest.mark.parametrize(("written", "delay"), [("2.5", 2.5), ("soon", 0), ("-1", 0), ("inf", 0)])
def test_the_delay_is_our_groups_and_sitemaps_are_everyones(written, delay):
    text = "Sitemap: https://example.com/a\nUser-agent: x\nCrawl-delay: 9\nSitemap: /b\n"
    text += f"User-agent: *\nCrawl-delay: {written}"
    robots = Robots(text.encode(), "netrake")
    assert (robots.delay, robots.sitemaps) == (delay, ["https://example.com/a", "/b"])
