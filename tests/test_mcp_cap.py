"""The size of an MCP answer."""

import copy
import json

from hypothesis import given, settings
from hypothesis import strategies as st

from netrake.mcp.cap import clipped, fit_pages, in_parts

quick = settings(max_examples=200, derandomize=True, deadline=None, database=None)
# Characters of one to four bytes, and those that JSON writes with two or six.
texts = st.builds(lambda text, times: text * times, st.text('a é熊😀"\n\x01', max_size=4), st.integers(0, 3000))
pages = st.fixed_dictionaries(
    {"ok": st.just(True), "url": texts, "summary": st.dictionaries(st.sampled_from("abcdefg"), texts, max_size=4)},
    optional={"records": st.lists(texts, max_size=3)},
)


def size(value):
    return len(json.dumps(value, ensure_ascii=False).encode())


@quick
@given(st.lists(pages, max_size=25), st.one_of(st.just(75_000), st.integers(100, 75_000)))
def test_an_answer_fits_loses_things_in_the_stated_order_and_accounts_for_them(given_pages, most):
    whole = {"ok": True, "pages": given_pages, "stopped": "done"}
    answer = fit_pages(copy.deepcopy(whole), most)
    assert size(answer) <= most
    assert (answer == whole) == (size(whole) <= most)
    assert len(answer["pages"]) + answer.get("pages_left_out", 0) == len(given_pages)

    kept, lost = {"records": [], "summary": []}, {"records": [], "summary": []}
    for before, after in zip(given_pages, answer["pages"], strict=False):
        assert after["url"] == before["url"]
        if "records_left_out" in after:
            assert after["records_left_out"] == len(before["records"]) and "records" not in after
            lost["records"].append(size(before["records"]))
        elif before.get("records"):
            assert after["records"] == before["records"]
            kept["records"].append(size(before["records"]))
        names = after.get("summary_left_out", [])
        assert after["summary"] == {name: value for name, value in before["summary"].items() if name not in names}
        lost["summary"] += [size(before["summary"][name]) for name in names]
        kept["summary"] += map(size, after["summary"].values())
    for part in kept:
        assert max(kept[part], default=0) <= min(lost[part], default=float("inf"))
    assert not (lost["summary"] and kept["records"])
    assert not ("pages_left_out" in answer and (kept["summary"] or kept["records"]))


@quick
@given(st.lists(pages, min_size=1, max_size=5))
def test_one_byte_over_costs_one_thing(given_pages):
    given_pages[0]["summary"] |= {"long": "x" * 100}
    given_pages = [{key: value for key, value in each.items() if key != "records"} for each in given_pages]
    once = fit_pages({"pages": copy.deepcopy(given_pages)}, size({"pages": given_pages}) - 1)
    assert sum(len(each.get("summary_left_out", ())) for each in once["pages"]) == 1
    assert fit_pages({"pages": copy.deepcopy(given_pages)}, size(once)) == once


@quick
@given(st.lists(texts, max_size=3).map("".join), st.integers(500, 20_000))
def test_parts_join_to_the_text_and_each_fits(text, most):
    parts = in_parts(text, most)
    assert "".join(parts) == text and all(size(part) <= most for part in parts)
    assert size(clipped(text, most)) <= most and text.startswith(clipped(text, most).removesuffix("…"))
