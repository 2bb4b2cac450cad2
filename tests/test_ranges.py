import pytest

from netrake.errors import UsageError
from netrake.sources.ranges import count, expand


@pytest.mark.parametrize(
    ("text", "addresses"),
    [
        ("img[008-010].jpg", ["img008.jpg", "img009.jpg", "img010.jpg"]),
        ("p[9-11]", ["p9", "p10", "p11"]),
        ("[0-25:10]", ["0", "10", "20"]),
        ("[A-E:2]", ["A", "C", "E"]),
        ("/[a-b]/{x}[1-2]", ["/a/{x}1", "/a/{x}2", "/b/{x}1", "/b/{x}2"]),
        ("http://[::1]:80/?f[0]=a&f[]=[1-2]", ["http://[::1]:80/?f[0]=a&f[]=1", "http://[::1]:80/?f[0]=a&f[]=2"]),
        ("http://[2001:db8::1]/[your-site]", ["http://[2001:db8::1]/[your-site]"]),
    ],
)
def test_a_range_stands_for_each_of_its_addresses(text, addresses):
    assert list(expand(text)) == addresses
    assert count(text) == len(addresses)


def test_the_largest_range_starts_at_once():
    assert count("[1-10000000]") == 10_000_000
    assert next(expand("[1-10000000]")) == "1"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[9-1]", r"backward.*\[1-9\]"),
        ("[z-a]", "backward"),
        ("[1-9:0]", "step"),
        ("[1-4000][1-4000]", "10,000,000"),
        (f"[1-{'9' * 40}]", "10,000,000"),
    ],
)
def test_a_range_that_cannot_be_listed_is_refused(text, cause):
    with pytest.raises(UsageError, match=cause):
        count(text)
