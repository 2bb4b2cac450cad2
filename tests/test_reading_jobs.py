"""Records, rows, fields and text through whole jobs: crawl, extract, replay and learn."""

import asyncio
import json
import os
import re

import pytest
from helpers import command, crawled, read_table, refusal
from server import Site, page

import netrake
from netrake.cli.commands import netrake as commands
from netrake.engine import replay
from netrake.errors import Stopped
from netrake.job.folder import Folder

GOODS = {"Steel kettle": "19.90", "Clay teapot": "24.00", "Glass jug": "8.50", "Oak tray": "31.25"}
ROWS = 'rows = "li.item"\n[fields.name]\nselect = "a"\n[fields.url]\nselect = "a"\ntake = "@href"\n'


def product(name, price):
    declared = json.dumps({"@type": "Product", "name": name})
    return f"""<title>{name}</title><script type="application/ld+json">{declared}</script>
    <main><h1>{name}</h1><p class="price">${price}</p><p>The {name} is made by hand and lasts for years.</p></main>"""


@pytest.fixture
def shop():
    items = "".join(
        f'<li class="item"><a href="/{n}">{name}</a> <span class="cost">${price}</span></li>'
        for n, (name, price) in enumerate(GOODS.items())
    )
    pages = {f"/{n}": product(*good) for n, good in enumerate(GOODS.items())}
    with Site(pages | {"/": f"<title>Shop</title><main><h1>Shop</h1><ul>{items}</ul></main>"}) as site:
        yield site


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rows.toml").write_text(ROWS)


def records_in(job):
    return [each.to_dict() | {"fetch": None} for each in job.pages()]


def column(job, name):
    return [row[name] for row in job.rows()]


def test_extract_adds_only_what_is_asked_for(shop):
    plain = json.loads(command("extract", shop.url("/0"), "--delay=0").stdout)
    assert not plain.keys() & {"records", "fields", "markdown"}
    full = json.loads(
        command("extract", shop.url("/0"), "--delay=0", "--records", "--markdown", "--field=p=.price").stdout
    )
    assert full["records"][0]["fields"]["name"]["value"] == "Steel kettle"
    assert full["fields"] == {"p": "$19.90"}
    assert "made by hand" in full["markdown"]


def test_induced_rows_are_the_default_table(shop, tmp_path):
    command("crawl", shop.url(), "--depth=0", "--delay=0", "--induce", "-o", "job", "--export", "out.csv")
    rows = read_table(tmp_path / "out.csv")
    assert all(name in row.values() for name, row in zip(GOODS, rows, strict=True))
    assert "4 rows of records" in command("export", "job", "-o", "out.xlsx").stderr


def test_rows_of_a_fields_file_are_the_default_table_and_the_job_keeps_the_fields(shop, tmp_path):
    job = crawled("job", shop.url("/0"), shop.url(), fields="rows.toml", max_pages=1)
    (tmp_path / "rows.toml").unlink()
    job.resume(max_pages="unlimited").run()
    assert column(job, "name") == list(GOODS)
    assert next(job.rows()) == {"url": shop.url(), "type": "row", "name": "Steel kettle", "fields.url": shop.url("/0")}


def test_fields_and_text_are_columns_of_the_pages_table(shop):
    row = next(
        crawled("job", shop.url("/0"), field=["price=.price", "title=.price"], markdown=True, records=True).rows()
    )
    assert (row["price"], row["fields.title"], row["title"]) == ("$19.90", "$19.90", "Steel kettle")
    assert "made by hand" in row["markdown"]


@pytest.mark.parametrize(
    "reading", [{"records": True}, {"induce": True}, {"markdown": True}, {"fields": "rows.toml"}, {"field": "p=.price"}]
)
def test_replay_gives_what_a_crawl_would_have_and_can_be_undone(shop, reading):
    direct, job = crawled("direct", shop.url(), **reading), crawled("job", shop.url())
    plain, requests = records_in(job), len(shop.log)
    job.replay(**reading)
    assert records_in(job) == records_in(direct) != plain
    assert list(job.rows()) == list(direct.rows())
    job.replay(records=False, induce=False, markdown=False, fields=False)
    assert records_in(job) == plain
    assert len(shop.log) == requests


def test_the_replay_command_turns_readings_on_and_off_and_keeps_the_export_right(shop, tmp_path):
    crawled("job", shop.url(), induce=True, field="p=.price", export="out.csv")
    assert command("replay", "job", "--no-induce", "--no-fields", "--markdown").returncode == 0
    rows = read_table(tmp_path / "out.csv")
    assert len(rows) == 5
    assert "markdown" in rows[0]
    assert "p" not in rows[0]


def test_a_replay_of_a_job_at_its_limit_says_how_to_go_on(shop):
    crawled("job", shop.url(), max_pages=2)
    assert "resume job --max-pages unlimited" in command("replay", "job", "--markdown").stderr


def test_a_field_that_mostly_matches_nothing_is_reported_and_replay_mends_it(shop):
    done = command("crawl", shop.url(), "--delay=0", "-o", "job", "--field=cost=.prize", "--field=name=h1")
    assert "'cost' matched nothing on 5 of 5 pages" in done.stderr
    assert "'name'" not in done.stderr
    mended = command("replay", "job", "--field=cost=.price")
    assert mended.returncode == 0
    assert "matched nothing" not in mended.stderr
    assert column(netrake.Job("job"), "cost") == [None, *(f"${price}" for price in GOODS.values())]
    assert column(netrake.Job("job"), "name") == ["Shop", *GOODS]


def test_pages_read_after_a_replay_get_the_same_reading(shop):
    job = crawled("job", shop.url(), max_pages=2)
    job.replay(field="name=h1")
    job.resume(max_pages=9).run()
    assert column(job, "name") == ["Shop", *GOODS]


def test_replay_keeps_the_table_and_columns_that_the_user_chose(shop, tmp_path):
    job = crawled("job", shop.url(), export="out.csv", table="inputs", columns="input,title")
    job.replay(induce=True)
    assert read_table(tmp_path / "out.csv") == [{"input": shop.url(), "title": "Shop"}]


@pytest.mark.parametrize(
    "wrong", [{"field": "p=a["}, {"export": "out.csv", "induce": True, "columns": "nope"}, {"depth": 1}]
)
def test_a_refused_replay_changes_nothing(shop, wrong):
    job = crawled("job", shop.url())
    before = records_in(job), (job.path / "job.toml").read_text()
    with pytest.raises(netrake.UsageError):
        job.replay(markdown=True, **wrong)
    assert (records_in(job), (job.path / "job.toml").read_text()) == before


def test_an_interrupted_replay_changes_nothing(shop):
    def interrupt(done, _):
        if done == 3:
            raise InterruptedError

    job = crawled("job", shop.url())
    before = records_in(job)
    with pytest.raises(netrake.JobError):
        asyncio.run(replay.replay(Folder(job.path), {"markdown": True}, interrupt))
    assert records_in(job) == before


def test_stop_ends_a_replay_and_nothing_changes(shop, monkeypatch):
    job = crawled("job", shop.url())
    before = records_in(job)
    monkeypatch.setattr("netrake.cli.progress.Count.show", lambda *_: Folder(job.path).stop.touch())
    with pytest.raises(Stopped, match="nothing in job changed"):
        commands.main(["replay", "job", "--markdown"], standalone_mode=False)
    assert records_in(job) == before
    assert job.replay(markdown=True).ending == "replayed"


def test_a_large_replay_reads_every_page(tmp_path):
    (tmp_path / "saved").mkdir()
    for number in range(replay.WORTH_WORKERS + 50):
        (tmp_path / f"saved/{number}.html").write_text(page(f"Page {number}"))
    job = crawled("job", "saved", workers=1)
    job.replay(field="name=h1")
    assert column(job, "name") == column(job, "title")


def test_replay_needs_kept_pages(shop):
    crawled("job", shop.url(), keep_pages=False)
    assert "--no-keep-pages" in refusal(command("replay", "job", "--induce"), 1)


def test_an_empty_records_export_gives_the_hint_that_fits(tmp_path):
    (tmp_path / "a.html").write_text(page("A"))
    job = crawled("job", "a.html")
    assert "--induce" in job.export("out.csv", "records").hint
    said = command("replay", "job", "--induce", "--export", "out.csv").stderr
    assert "--induce" not in said
    assert "netrake learn" in said


def test_fields_learned_from_addresses_hold_on_the_other_pages(shop):
    done = command("learn", shop.url("/0"), shop.url("/1"), "--delay=0", "--want", "cost=$19.90", "-o", "fields.toml")
    assert (done.returncode, done.stdout) == (0, "")
    assert "cost: $24.00" in done.stderr
    assert column(crawled("job", shop.url("/3"), fields="fields.toml"), "cost") == ["$31.25"]


def test_learn_reads_files_and_prints_the_fields_as_utf8(tmp_path):
    for number, good in enumerate(GOODS.items()):
        (tmp_path / f"{number}.html").write_text(product(*good))
    done = command(
        "learn", "0.html", "1.html", "--want", "größe=Clay teapot", env=os.environ | {"PYTHONIOENCODING": "ascii"}
    )
    (tmp_path / "fields.toml").write_text(done.stdout, "utf-8")
    assert netrake.extract(product("Tin cup", "1.00"), fields="fields.toml").fields == {"größe": "Tin cup"}


@pytest.mark.parametrize(
    ("path", "want", "code", "named"),
    [("/0", "price", 2, "NAME=VALUE"), ("/0", "price=$77.77", 2, "77.77"), ("/gone", "a=b", 1, "/gone.*404")],
)
def test_learn_says_what_stopped_it(shop, path, want, code, named):
    assert re.search(named, refusal(command("learn", shop.url(path), "--delay=0", "--want", want), code))
