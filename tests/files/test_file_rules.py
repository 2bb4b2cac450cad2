import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from netrake.errors import UsageError
from netrake.files.filters import Filters, Sieve
from netrake.files.rules import Facts, Rule

URL = "https://www.example.com/print/a%20b?id=3"
PHOTO = Facts(URL, " Next\n page ", "Logo(1).PNG", "pictures", "image/png; q=1", 6_000_000, 100, 300)


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("url ~ */print/*", True),
        ("url !~ *.example.com/*", False),
        ("address is 'example.com/print/a b?id=3'", True),
        ("url = example.com/print", False),
        ("url starts with http://example.com/pr and url ends with id=3", True),
        ("url contains 'a b'", True),
        ("text ~ *next*", True),
        ("text ~ next", False),
        ('link text is "next page"', True),
        ("text does not contain and", True),
        ("(name = logo(1).png)", True),
        ("name = *.png", True),
        ("name contains *", False),
        ("type = images and type is not video", True),
        ("type = image/png", True),
        ("type ~ video/*", False),
        ("size>5MB", True),
        ("size is at most 5.9 mb", False),
        ("size = 6000000 bytes", True),
        ("width < 200px AND height < 200", False),
        ("width < 200 or height < 200 and size < 1", True),
        ("(width < 200 or height < 200) and size < 1", False),
        ("not width < 200 or height = 300", True),
    ],
)
def test_a_rule_means_what_it_says(text, holds):
    assert Rule(text, "--x").holds(PHOTO) is holds


def test_a_rule_is_undecided_only_while_an_unknown_fact_could_change_it():
    facts = Facts(size=10, kind="")
    assert Rule("size < 20 or width < 5", "--x").holds(facts) is True
    assert Rule("size > 20 and width < 5", "--x").holds(facts) is False
    assert Rule("size < 20 and not width < 5", "--x").holds(facts) is None
    assert Rule("type != video", "--x").holds(facts) is None
    assert Rule("type = video or type ~ a/* or width < 5", "--x").needs == {"kind", "media_type", "width"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "one of url, text, type, size is due at the end"),
        ("colour = red", "is due at 'colour = red'"),
        ("width < 5", "width is not known when this is decided"),
        ("text contains next page", "needs quotes"),
        ("text = 'next", "quote is not closed"),
        ("size > 5TB", "a number of bytes, KB, MB or GB"),
        ("size contains 5", "must be followed by <"),
        ("(size > 5", "')' is due"),
        ("type = vidoe", "Did you mean video?"),
        ("url ~ print", "write '*print*'"),
        ("(" * 5000, "nested"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_rule_is_refused_with_the_flag_the_cause_and_an_example(text, cause):
    with pytest.raises(UsageError, match=r"^--follow-when .* Example: '") as raised:
        Rule(text, "--follow-when", {"url", "text", "kind", "media_type", "size"})
    assert cause in str(raised.value)


WORDS = "url text type size width ~ = < is not and or ( ) ' * 5 MB video a.b/ é.com contains İ ſize".split()


@settings(max_examples=400, deadline=None, derandomize=True, database=None)
@given(st.lists(st.sampled_from(WORDS), max_size=7).map(" ".join))
def test_any_text_is_a_rule_or_a_usage_error(text):
    try:
        rule = Rule(text, "--x")
    except UsageError:
        return
    assert rule.holds(PHOTO) in (True, False)
    assert rule.holds(Facts()) is None


def reason(filters, default=0, **facts):
    refusal = Sieve(filters).refusal(Facts(**facts), default)
    return refusal and refusal.reason


def test_many_stars_do_not_make_matching_endless():
    stars, name = "*a" * 40 + "*b", "a" * 5000
    assert reason(Filters(names=(stars,)), name=name) == "name"
    assert Rule(f"name ~ {stars} or url ~ {stars}", "--x").holds(Facts(url=URL + name, name=name)) is False


def test_pictures_and_files_of_unknown_kind_are_kept_by_default():
    assert [reason(Filters(), kind=kind) for kind in ("pictures", "", None, "video")] == [None, None, None, "type"]
    assert Sieve(Filters(types=("all",))).wants("other")
    assert Sieve(Filters(types=("Images, movies",))).wants("video")


def test_names_alone_replace_the_default_type_and_with_types_both_must_hold():
    names = ("*.pdf; .TXT", "café[1].*,x?.zip")
    for name in ("A.PDF", "a.txt", "CAFE\u0301[1].doc", "x1.zip"):
        assert reason(Filters(names=names), kind="documents", name=name) is None
    assert reason(Filters(names=names), kind="documents", name="a.pdf.doc") == "name"
    assert reason(Filters(("archives",), names), kind="documents", name="a.pdf") == "type"


def test_size_limits_hold_at_their_edges_and_zero_is_no_limit():
    limits = Filters(min_size=10, max_size=20)
    assert [reason(limits, size=size) for size in (None, 9, 10, 20, 21)] == [None, "too_small", None, None, "too_big"]
    assert reason(Filters(), 20480, size=500) == "too_small"
    assert reason(Filters(min_size=0), 20480, size=500) is None
    assert reason(Filters(max_size=1000), 20480, size=500) is None
    assert Sieve(limits).refusal(Facts(size=2000)).detail == "2,000 bytes, over --max-size 20"


def test_dimensions_and_rules_refuse_once_they_are_known():
    filters = Filters(types=("all",), min_height=100, no_keep_when=("width > 900",))
    assert reason(filters, kind="pictures") is None
    assert reason(filters, kind="pictures", width=50, height=99) == "dimensions"
    assert reason(filters, kind="video", width=50, height=99) is None
    assert reason(filters, kind="pictures", width=901, height=100) == "keep_rule"
    assert Sieve(Filters(no_keep_when=("width > 900",))).needs_dimensions
    assert not Sieve(Filters(no_keep_when=("size > 900",))).needs_dimensions


def test_a_file_rule_gives_a_kind_after_crossing_to_a_worker():
    filters = Filters(file_rules=("example.com/print/*?id=* = images", "example.com/*=video"))
    sieve = Sieve(msgspec.msgpack.decode(msgspec.msgpack.encode(filters), type=Filters))
    assert [sieve.ruled_kind(url) for url in (URL, "http://example.com/a", "http://example.org/")] == [
        "pictures",
        "video",
        None,
    ]


@pytest.mark.parametrize(
    ("filters", "message"),
    [
        (Filters(types=("picturs",)), "--types .* Did you mean pictures"),
        (Filters(types=("pdf",)), r"Use --name '\*.pdf'"),
        (Filters(names=("docs/*.pdf",)), "only a file's name"),
        (Filters(file_rules=("example.com/get/*",)), "--file-rule .* needs an address pattern, '=' and a type"),
        (Filters(file_rules=("example.com/get?id=*",)), "--file-rule .* no type"),
        (Filters(min_size=9, max_size=5), "no file would be kept"),
    ],
)
def test_bad_filters_are_refused(filters, message):
    with pytest.raises(UsageError, match=message):
        Sieve(filters)
