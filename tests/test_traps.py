"""Trap rules end endless sites, and never cut a large real one."""

from collections import Counter
from random import Random

import pytest

from netrake.scope import traps

SITE = "http://site.test"
CALENDARS = [
    *("/c?y={year}&m={month}", "/?m={year}{month:02}", "/agenda/{year}{month:02}01", "/events/{year}/March"),
    *("/cal/{year}/{month}/1/list", "/calendar/view.php?time={noise:09}"),
]
TOKENS = ["/a?r=a1{noise:06x}", "/a?_={noise:013}", "/a?rnd=0.{noise:06}", "/s/f{noise:031}/a"]


class Tally:
    def __init__(self):
        self.counts, self.lows = Counter(), {}

    def add(self, name):
        self.counts[name] += 1
        return self.counts[name]

    def lowest(self, name, value=None):
        if value is not None:
            self.lows[name] = min(value, self.lows.get(name, value))
        return self.lows.get(name)


def first_trap(pages):
    tally = Tally()
    found = (
        traps.in_page(SITE + rest, traps.Likeness(text, traps.without_echo(SITE + rest, text, [])), tally)
        for rest, text in pages
    )
    return next(filter(None, found), None)


@pytest.mark.parametrize(
    ("rest", "trapped"),
    [
        ("/a/b" * 6, True),
        ("/1" * 61 + "/", True),
        ("/1" * 60 + "/", False),
        ("/a/b" * 5, False),
        ("/0/0/0/0/0/0/0", False),
        ("/?p=" + "/a" * 9, False),
    ],
)
def test_only_an_absurd_path_is_a_trap_by_itself(rest, trapped):
    assert bool(traps.in_address(rest)) is trapped


@pytest.mark.parametrize(
    ("rest", "text", "trap"),
    [
        ("/cal/{year}/{month}", "1 2 3 30 31 No events in {month}/{year}. Made in 0.0{noise} s", traps.CALENDAR),
        ("/cal/{year}/{month}", "No events. {year}-{month:02}-01T00:00", traps.CALENDAR),
        (
            "/cal/{year}/{month}",
            "{month:02}.{year}: 01.{month:02} bis 28.{month}.{year}, {noise} Besucher",
            traps.CALENDAR,
        ),
        ("/events?date={year}{month:02}01", "Nothing on {year}{month:02}01", traps.CALENDAR),
        *((rest, "No events in {month}/{year}", traps.CALENDAR) for rest in CALENDARS),
        *((rest, "The same, made in 0.{noise} s at 10:{month:02}:00", traps.COPIES) for rest in TOKENS),
        ("/rates?after={noise:032}", "EUR 1.{noise}", None),
        ("/medical/{year}{month:02}", "Item {year}{month:02}", None),
        ("/map?x={n}&y={year}", "Square {n} {year}", None),
        ("/list?page={n}", "Page {n}: no results", traps.COUNTER),
        ("/a?token={noise:032}", "Always the same", traps.COPIES),
        ("/{year}/{month:02}/", "Posts about {word}", None),
        ("/rates/{year}-{month:02}-01", "EUR 1.{noise}, GBP 0.{n}7, JPY 1{month}.{noise}, CHF 0.9{n}", None),
        ("/strip/{year}/{month:02}/01", "Today's strip /img/{noise}{n}.png", None),
        ("/item?id={n}", "Item {n}", None),
        ("/list?page={n}", "Page {n}: {word}", None),
        ("/doc?key={noise:032}", "About {word}", None),
    ],
)
def test_a_run_of_pages_is_a_trap_only_if_it_holds_nothing_new(rest, text, trap):
    random = Random(1)
    values = (
        {"n": n, "year": 1900 + n // 12, "month": n % 12 + 1, "noise": random.randrange(10**6)}
        | {"word": "".join(random.choices("abcdefgh", k=12))}
        for n in range(1200)
    )
    assert first_trap((rest.format(**each), text.format(**each)) for each in values) == trap


def test_a_query_that_is_escaped_again_and_again_is_a_trap():
    start = "/catalogue/garden/tools/list.php?kind=rake"
    assert traps.in_address(start + "&amp;amp;amp;page=2") and traps.in_address(start + "%2525252520head")
    assert not traps.in_address(start + "&amp;page=2&from=%252F")


def test_a_page_that_may_be_in_a_branching_trap_is_compared_at_any_depth():
    rests = [rest.format(year=2030, month=1, noise=7) for rest in CALENDARS + TOKENS]
    assert all(traps.is_suspect(SITE + rest, 1) for rest in [*rests, "/a/b/a/"])
    assert not any(traps.is_suspect(SITE + rest, 1) for rest in ("/fr/fr/a/", "/p/20301.html", "/item?id=12345678"))


def test_the_pages_of_a_thing_with_a_long_id_are_no_copies():
    assert not first_trap((f"/album?id=1234567890&page={n}", "Pictures that load later") for n in range(20))


def test_a_trapped_calendar_still_hands_on_its_other_links():
    month = SITE + "/cal/2030/01"
    assert traps.leads_deeper(traps.CALENDAR, month, SITE + "/cal/2030/02")
    assert not traps.leads_deeper(traps.CALENDAR, month, SITE + "/cal/2030/01/spring-fair")


def test_in_any_order_every_pair_of_filters_is_taken_and_no_third():
    for seed in range(20):
        random, tally, queue, seen = Random(seed), Tally(), [frozenset()], set()
        while queue:
            held = queue.pop(random.randrange(len(queue)))
            mixes = [held, *(held | {f"{name}=1"} for name in "abcdef")]
            links = {f"{SITE}/?{'&'.join(sorted(mix))}": mix for mix in mixes}
            refused = traps.filter_mixes(next(iter(links)), links, tally)
            fresh = [mix for link, mix in links.items() if link not in refused and mix not in seen]
            queue += fresh
            seen.update(fresh)
        assert Counter(map(len, seen)) == {0: 1, 1: 6, 2: 15}


def test_an_order_is_no_filter_and_hides_none():
    tally, url = Tally(), SITE + "/?"
    traps.filter_mixes(url, [url + pair for pair in ("a=1", "b=1", "c=1", "sort=x")], tally)
    assert not traps.filter_mixes(url + "a=1&b=1", [url + "a=1&b=1&sort=x"], tally)
    assert traps.filter_mixes(url + "a=1&b=1&order=asc&sort=x", [url + "a=1&b=1&c=1"], tally)


@pytest.mark.parametrize("query", ["sort=x&page={}", "sort=x;page={}", "sort=x&id={}", "dir=descriptions{}"])
def test_what_comes_with_an_order_is_no_new_order(query):
    tally = Tally()
    assert not any(traps.is_order_too_many(SITE + "/", f"{SITE}/?{query.format(n)}", tally) for n in range(200))


def test_a_drill_down_is_no_mix_of_filters():
    tally, url = Tally(), SITE + "/view?"
    for pair in ("forum=1", "&topic=2", "&post=3", "&reply=4"):
        assert not traps.filter_mixes(url, [url + pair], tally)
        url += pair
