"""Input at the edges gets a result or one clear refusal."""

from contextlib import suppress
from itertools import islice
from random import Random

import pytest
from helpers import crawled, paths, reasons
from server import Site, page

import netrake
from netrake.fetch.cookies import read_cookies_file
from netrake.job.folder import Folder
from netrake.settings import described
from netrake.sources import ranges

ODD = ["9" * 400, "9" * 5000, "²", "1e999", "nan", "-1", "0", "\0", "\xa0", "\n", "[" * 600, "", "true", "[1]", '"x"']


def soup(chance, words, most):
    return "".join(chance.choice(chance.choice([words, words, ODD])) for _ in range(chance.randint(1, most)))


def test_any_text_is_a_range_or_is_refused():
    chance = Random(1)
    for _ in range(2000):
        text = soup(chance, [*"[]-:1az", "09", "[1-3]", "[a-z:5]"], 10)
        with suppress(netrake.UsageError):
            assert len(set(islice(ranges.expand(text), 30))) == min(ranges.count(text), 30)


def test_any_line_is_a_cookie_or_is_refused(tmp_path):
    chance, taken = Random(2), 0
    for _ in range(500):
        fields = ["a.example", "TRUE", "/", "FALSE", "0", "name", "value"]
        fields[chance.randrange(7)] = soup(chance, [*".[]:/1\t", "a.example", "#HttpOnly_"], 3)
        (tmp_path / "cookies.txt").write_text("\t".join(fields), "utf-8")
        with suppress(netrake.UsageError):
            taken += all(jar.dump() for jar in read_cookies_file(tmp_path / "cookies.txt").values())
    assert 100 < taken < 500


def test_any_value_in_job_toml_is_a_setting_or_is_refused(tmp_path):
    chance, folder, taken = Random(3), Folder(tmp_path), 0
    for _ in range(1000):
        line = f"{chance.choice(list(described()))} = {soup(chance, ODD, 2)}"
        folder.toml.write_text(f'sources = ["https://a.example/"]\n{line}\n', "utf-8")
        with suppress(netrake.JobError):
            taken += bool(folder.read_settings())
    assert 20 < taken < 1000


@pytest.mark.parametrize("content", [b"", b"\xef\xbb\xbf\r\n"])
def test_an_empty_file_is_no_page(tmp_path, content):
    (tmp_path / "saved.html").write_bytes(content)
    (result,) = netrake.extract_many(tmp_path / "saved.html")
    assert (result.error.code, result.error.message) == ("empty", "the file is empty")


def test_a_huge_range_is_not_queued_whole_for_a_few_pages(tmp_path):
    with Site(lambda request: page(request.path)) as site:
        job = crawled(tmp_path / "job", site.url("/[1-10000000]"), max_pages=2)
        job.resume(max_pages=3).run()
    assert paths(job) == ["/1", "/2", "/3"] and job.status().queued < 100_000


def test_a_sitemap_past_its_limit_fails_even_where_it_was_only_looked_for(tmp_path, monkeypatch):
    monkeypatch.setattr("netrake.sources.sitemaps.LARGEST", 100)
    with Site({"/": page("Home"), "/sitemap.xml": f"<urlset>{' ' * 100}</urlset>"}) as site:
        assert reasons(crawled(tmp_path / "job", site.url(), sitemap=True), "failed") == {"/sitemap.xml": "too_large"}
