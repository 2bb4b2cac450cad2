"""Sorting and filtering a job's tables."""

import random

import pytest
from helpers import crawled, wait_for
from server import Site, page

from netrake.job import view
from netrake.job.browsing import Query, browse
from netrake.job.folder import Folder

WORDS = ["Émile", "émigré", "oak", "Oak 50%", "a_b", "[x]", "what?", "STRASSE", ""]


def column(folder, name, table="pages", **query):
    found = browse(folder, Query(table, **query))
    return [row[found.columns.index(name) + 1] for row in found.rows]


@pytest.fixture(scope="module")
def listing(tmp_path_factory):
    """2,500 records, 500 on each page."""
    chance, pages = random.Random(7), {}
    rows = [(f"row{number}", chance.choice(WORDS), chance.randrange(-50, 3000) / 4) for number in range(2500)]
    for start in range(0, 2500, 500):
        items = "".join(
            f"<li><i>{key}</i><b>{word}</b><u>{price}</u>" for key, word, price in rows[start : start + 500]
        )
        pages[f"/{start}"] = f"<ul>{items}</ul>"
    fields = {"rows": "li", "fields": {"key": {"select": "i"}, "word": {"select": "b"}, "price": {"select": "u"}}}
    with Site(pages) as site:
        folder = Folder(crawled(tmp_path_factory.mktemp("job"), *map(site.url, pages), fields=fields).path)
    wait_for(lambda: not browse(folder, Query("records")).preparing)
    return folder, rows


@pytest.mark.parametrize("descending", [False, True])
def test_every_screenful_of_a_sorted_table_is_in_its_place(listing, descending):
    folder, rows = listing

    def whole(name):
        query = {"sort": name, "descending": descending, "limit": 300}
        return [cell for at in range(0, 2500, 300) for cell in column(folder, name, "records", offset=at, **query)]

    assert list(map(float, whole("price"))) == sorted((price for *_, price in rows), reverse=descending)
    words = sorted((word for _, word, _ in rows if word), key=lambda word: word.encode().lower(), reverse=descending)
    assert whole("word") == words + [None] * (2500 - len(words))


@pytest.mark.parametrize("text", ["ÉMI", "oak", "%", "_", "[x", "?", "*", "50%"])
@pytest.mark.parametrize("where", ["", "word"])
def test_a_filter_is_plain_text_in_any_case(listing, text, where):
    folder, rows = listing
    found = browse(folder, Query("records", text=text, column=where))
    assert found.matched == sum(text.lower() in word.lower() for _, word, _ in rows)


def test_a_column_is_compared_with_a_number_or_a_whole_text(listing):
    folder, rows = listing
    assert browse(folder, Query("records", text="<-2.5", column="price")).matched == sum(row[2] < -2.5 for row in rows)
    assert set(column(folder, "word", "records", text="=OAK", column="word")) == {"oak"}
    assert browse(folder, Query("records", text=">0", column="word")).matched == 0
    assert browse(folder, Query("records", offset=10**9)).offset == 2400


def test_what_takes_too_long_is_finished_by_another_process(listing, monkeypatch):
    folder, rows = listing
    for path in folder.view.glob("*.db"):
        path.write_bytes(b"damaged")
    monkeypatch.setattr(view, "MOMENT", 0)
    first = browse(folder, Query("records"))
    assert first.preparing
    assert 0 < first.total < 2500
    monkeypatch.setattr(view.Copy, "fill", lambda *_: False)  # so this process gets no further
    monkeypatch.setattr(view, "_hand_over", lambda *_: None)
    wait_for(lambda: not browse(folder, Query("records")).preparing)
    keys = [key for offset in (0, 1000, 2000) for key in column(folder, "key", "records", offset=offset, limit=1000)]
    assert sorted(keys) == sorted(key for key, *_ in rows)
    assert len(list(folder.view.glob("*.db"))) == 1


def test_the_table_follows_a_resume_a_replay_and_an_update(tmp_path):
    with Site({"/": page("Home", "/a"), "/a": [page("A") + '<meta name="late" content="yes">', page("B")]}) as site:
        job = crawled(tmp_path, site.url(), max_pages=1)
        assert column(folder := Folder(job.path), "title") == ["Home"]
        job.resume(max_pages="unlimited").run()
        assert column(folder, "meta.late") == [None, "yes"]
        job.replay(field="heading=h1")
        assert column(folder, "heading") == ["Home", "A"]
        job.update().run()
        assert column(folder, "change", sort="url") == ["same", "changed"]
