"""A job's tables and kept pages as files, and lists on their way in."""

import gzip
import json
import socket
import subprocess
import sys
import threading

import openpyxl
import pytest
from helpers import command, crawled, path_of, paths, read_table, refusal, running, wait_for
from server import Answer, Site, page, redirect
from warcio.archiveiterator import ArchiveIterator

import netrake

FORMATS = ["csv", "xlsx", "jsonl", "parquet"]
DECLARED = """<title>Kettle | Café</title><meta name=description content="As tagged"><meta name=keywords content="a, b">
<meta name=generator content=Hand><script type="application/ld+json">{"@type": "Product", "name": "Steel kettle",
"description": "As declared", "offers": {"@type": "Offer", "price": "19.90", "priceCurrency": "EUR"}}</script>
<h1>Steel kettle</h1><p class=price>€25.00</p>"""
SHOWN = "<h1>Teapot</h1><p class=price>$12.50</p><button>Add to cart</button>"
PAGES = {
    "/": page("Home", "/declared", "/shown", "/old", "/gone", "/photo.jpg"),
    "/declared": DECLARED,
    "/shown": SHOWN,
    "/old": redirect("/shown", 301),
}
ROWS = {
    "pages": ["/", "/declared", "/shown"],
    "inputs": ["/"],
    "records": ["/declared"],
    "links": ["/declared", "/gone", "/old", "/photo.jpg", "/shown"],
    "redirects": ["/old"],
    "skipped": ["/photo.jpg"],
    "failed": ["/gone"],
}


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    with Site(PAGES) as site:
        return crawled(tmp_path_factory.mktemp("exports") / "job", site.url(), records=True)


def by_path(rows):
    return {path_of(row["url"]): row for row in rows}


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize("table", ROWS)
def test_every_table_exports_to_every_format(job, tmp_path, table, suffix):
    written = job.export(tmp_path / "new folder" / f"out.{suffix}", table)
    assert sorted(path_of(row["url"]) for row in read_table(written.path)) == ROWS[table]
    assert written.rows == len(ROWS[table])


@pytest.mark.parametrize("suffix", FORMATS)
def test_an_empty_table_is_a_file_with_no_rows(tmp_path, suffix):
    (tmp_path / "a.html").write_text(page("A"))
    job = crawled(tmp_path / "job", tmp_path / "a.html")
    assert read_table(job.export(tmp_path / f"out.{suffix}", "failed").path) == []


def test_summary_columns_take_the_declared_value_then_the_guess(job, tmp_path):
    rows = by_path(read_table(job.export(tmp_path / "out.csv").path))
    declared, shown = rows["/declared"], rows["/shown"]
    assert (declared["title"], declared["description"], declared["keywords"]) == ("Kettle | Café", "As tagged", "a, b")
    assert (declared["headline"], declared["price"], declared["meta.generator"]) == ("Steel kettle", "19.90", "Hand")
    assert "price" not in declared["guessed"]
    assert (shown["title"], shown["description"], shown["headline"], shown["price"]) == ("", "", "Teapot", "12.50")
    assert {"headline", "price"} <= set(shown["guessed"].split(", "))


@pytest.mark.parametrize(("table", "rows"), [("pages", None), ("inputs", None), ("records", "h1")])
def test_a_field_may_have_the_name_of_any_of_our_columns(tmp_path, table, rows):
    names = ["status", "depth", "retries", "error", "url", "other_meta", "other_fields"]
    (tmp_path / "a.html").write_text("<h1>Mine</h1>")
    fields = {"rows": rows, "fields": {name: {"select": "." if rows else "h1"} for name in names}}
    job = crawled(tmp_path / "job", tmp_path / "a.html", fields=fields)
    (row,) = read_table(job.export(tmp_path / "out.parquet", table).path)
    assert [row.get(f"fields.{name}") or row[name] for name in names] == ["Mine"] * len(names)


def test_each_of_the_users_fields_has_a_column_however_many_there_are(tmp_path):
    (tmp_path / "a.html").write_text("<h1>Mine</h1>")
    fields = {f"f{number}": {"select": "."} for number in range(210)}
    job = crawled(tmp_path / "job", tmp_path / "a.html", fields={"rows": "h1", "fields": fields})
    assert list(read_table(job.export(tmp_path / "out.csv").path)[0]) == ["url", "type", *fields]


def test_links_carry_what_became_of_their_targets(job):
    statuses = {path: row["status"] for path, row in by_path(job.rows("links")).items()}
    assert statuses == {"/declared": 200, "/shown": 200, "/old": 301, "/gone": 404, "/photo.jpg": "unchecked"}


def test_chosen_columns_come_in_order_as_plain_utf8_with_a_hint_for_excel(job, tmp_path):
    done = command("export", job.path, "--columns", "title, depth,meta.absent", "-o", tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_bytes().startswith(b"title,depth,meta.absent\r\nHome,0,\r\n")
    assert "Café".encode() in (tmp_path / "out.csv").read_bytes()
    assert ".xlsx" in done.stderr


def test_an_export_cannot_take_the_place_of_the_list_it_came_from(tmp_path):
    with Site(PAGES) as site:
        (tmp_path / "sites.csv").write_text(text := f"name,site\nUs,{site.url()}\n")
        assert "another name" in refusal(command("crawl", "--from", "sites.csv", "--export", "sites.csv", cwd=tmp_path))
    assert (tmp_path / "sites.csv").read_text() == text


def test_awkward_text_stays_text_and_a_cut_cell_is_reported(tmp_path):
    titles = {"/formula": "=1+1", "/phone": "+49 30 1", "/script": "<script>", "/long": "x" * 40_000}
    pages = {at: page(title) for at, title in titles.items()}
    pages["/"] = '<meta name=description content="a\x0bb\x1b[2J">' + page("Home", *titles)
    with Site(pages) as site:
        done = command("crawl", site.url(), "--delay=0", "-o", "job", "--export", "out.xlsx", cwd=tmp_path)
    rows = by_path(read_table(tmp_path / "out.xlsx"))
    assert [rows[at]["title"] for at in titles][:3] == ["=1+1", "+49 30 1", "<script>"]
    assert all(cell.data_type != "f" for row in openpyxl.load_workbook(tmp_path / "out.xlsx").active for cell in row)
    assert rows["/long"]["title"].endswith("[cut]")
    assert "got cut" in done.stderr
    assert rows["/"]["description"].startswith("a")
    assert (
        by_path(read_table(netrake.Job(tmp_path / "job").export(tmp_path / "out.csv").path))["/formula"]["title"]
        == "'=1+1"
    )


def test_the_warc_passes_its_check_and_holds_no_cookie(tmp_path):
    body = page("Same")
    pages = {
        "/": Answer(page("Home", "/plain", "/chunked", "/packed"), headers={"Set-Cookie": "key=hush"}),
        "/plain": body,
        "/chunked": Answer(body, chunked=True),
        "/packed": Answer(gzip.compress(body.encode()), headers={"Content-Encoding": "gzip"}),
    }
    with Site(pages) as site:
        crawled(tmp_path / "job", site.url(), export=(file := tmp_path / "out.warc.gz"))
    checked = subprocess.run([sys.executable, "-m", "warcio.cli", "check", "-v", file], capture_output=True, text=True)
    assert (checked.returncode, checked.stdout.count("digest pass")) == (0, 5)
    with file.open("rb") as stream:
        kept = {
            path_of(record.rec_headers["WARC-Target-URI"]): (
                record.rec_headers["WARC-Payload-Digest"],
                record.content_stream().read().decode(),
            )
            for record in ArchiveIterator(stream)
            if record.rec_type == "response"
        }
    assert kept["/plain"] == kept["/chunked"]
    assert kept["/packed"][1] == body
    assert b"hush" not in gzip.decompress(file.read_bytes())


def test_a_table_too_wide_for_a_sheet_is_refused_as_soon_as_that_is_known(tmp_path, monkeypatch):
    monkeypatch.setattr("netrake.job.writers.SHEET_COLUMNS", 60)
    names, out = [f"c{number}" for number in range(60)], tmp_path / "out.xlsx"
    with Site({"/": "".join(f"<meta name={name} content=x>" for name in names) + page("Home")}) as site:
        (file := tmp_path / "list.csv").write_text(f"url,{','.join(names)}\n{site.url()}{',x' * 60}\n")
        with pytest.raises(netrake.UsageError, match=r"holds 60\. Choose some with --columns"):
            crawled(tmp_path / "job", lists=file, table="inputs", export=out)
        assert not site.log
        with pytest.raises(netrake.UsageError, match=r"The job is safe\. With `netrake export`"):
            crawled(tmp_path / "job", site.url(), export=out)
    assert netrake.Job(tmp_path / "job").export(out, columns="url,meta.c59").rows == 1


def responses(job, file):
    """The WARC's records by path, each with its body."""
    job.export(file)
    with file.open("rb") as stream:
        found = (each for each in ArchiveIterator(stream, check_digests="raise") if each.rec_type == "response")
        return {path_of(each.rec_headers["WARC-Target-URI"]): (each, each.content_stream().read()) for each in found}


def test_the_warc_holds_the_redirects_that_lead_to_its_pages_and_no_ticket(tmp_path):
    refresh = '<meta http-equiv=refresh content="0; url=/new">'
    pages = {
        "/": page("Home", "/old?p=1", "/meta", "/lost", "/members"),
        "/old?p=1": Answer("Moved", 301, {"Location": "/older?p=1", "Set-Cookie": "key=hush", "X-By": "Them"}),
        "/older?p=1": redirect("new", 307),
        "/meta": refresh,
        "/lost": redirect("/nowhere"),
        "/members": redirect("/sso?ticket=hush"),
        "/sso?ticket=hush": redirect("/new"),
        "/new": page("New"),
    }
    with Site(pages) as site:
        job = crawled(tmp_path / "job", site.url())
        kept = responses(job, file := tmp_path / "out.warc.gz")
        assert job.export(file).rows == 2
        assert b"hush" not in gzip.decompress(file.read_bytes())
        pages["/old?p=1"] = page("Back")
        updated = responses(crawled(job.path, site.url()), file)
    assert set(kept) == {"/", "/new", "/old?p=1", "/older?p=1", "/meta"}
    (old, _), (older, _) = kept["/old?p=1"], kept["/older?p=1"]
    assert (old.http_headers.statusline, old.http_headers["X-By"]) == ("301 Moved Permanently", "Them")
    assert (old.rec_headers["WARC-Truncated"], old.http_headers["Content-Length"]) == ("unspecified", None)
    assert (older.rec_headers["WARC-Truncated"], older.http_headers["Location"]) == (None, "new")
    assert kept["/meta"][1].decode() == refresh
    assert updated["/old?p=1"][0].http_headers.statusline == "200 OK"


def test_the_warc_holds_a_folder_and_its_index_page_under_both_addresses(tmp_path):
    home = page("Home", "/index.html")
    with Site({"/": home, "/index.html": home}) as site:
        job = crawled(tmp_path / "job", site.url())
    kept = {path: body.decode() for path, (_, body) in responses(job, tmp_path / "out.warc.gz").items()}
    assert (job.status().pages, kept) == (1, {"/": home, "/index.html": home})


@pytest.mark.parametrize("suffix", ["csv", "jsonl"])
def test_csv_and_json_lines_grow_as_the_job_runs(tmp_path, suffix):
    file, seen = tmp_path / f"out.{suffix}", threading.Event()
    late = "<meta name=late content=yes>" + page("Late")
    with (
        Site({"/": page("Home", "/late"), "/late": lambda _: seen.wait(60) and late}) as site,
        running("crawl", site.url(), "--delay=0", "-o", tmp_path / "job", "--export", file) as run,
    ):
        assert len(wait_for(lambda: file.exists() and read_table(file))) == 1
        file.rename(tmp_path / f"so-far.{suffix}")  # which must not cost the finished file a row
        seen.set()
        assert run.wait() == 0
    _, last = read_table(file)
    assert (last["meta.late"] if suffix == "csv" else last["meta"]["late"]) == "yes"


def test_a_spreadsheet_of_companies_comes_back_with_titles_beside_its_columns(tmp_path):
    with Site({"/": page("Acme", "/more")}) as site, socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        alive, dead = f"127.0.0.1:{site.port}", f"127.0.0.1:{unheard.getsockname()[1]}"
        book = openpyxl.Workbook()
        rows = [["Acme", "CEO", alive], ["Gone", "CTO", dead], ["Nobody", "CFO", "n/a"], ["Again", "COO", alive]]
        for row in [["Our customers"], [], ["Company", "Title", "Website"], *rows]:
            book.active.append(row)
        book.save(tmp_path / "firms.xlsx")
        call = "crawl --from firms.xlsx --table inputs --export out.xlsx --delay 0 --retries 0"
        done = command(*call.split(), cwd=tmp_path)
        assert (site.asked("/"), site.asked("/more")) == (1, 0)
    assert done.returncode == 0
    assert "read alone" in done.stderr
    back = read_table(tmp_path / "out.xlsx")
    assert [list(row.values())[:3] for row in back] == rows
    assert [row["page.title"] for row in back] == ["Acme", None, None, "Acme"]
    assert [(row["error"] or "").partition(":")[0] for row in back] == ["", "connection_failed", "bad_address", ""]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff{0}/a\r\n{0}/b\r\n",
        "{0}/a\n\n{0}/b",
        'My sites\n# old ones\n"{0}/a"\n{1}/b\n{0}/a\n{0}/photo.jpg\n',
        "Name;Town;Site\nA;Köln;{0}/a\nB;Bonn;{0}/b\n",
    ],
)
def test_every_address_of_a_list_is_read_once(tmp_path, text):
    with Site({"/a": page("A"), "/b": page("B")}) as site:
        (tmp_path / "list.txt").write_bytes(text.format(site.url(""), site.url("").upper()).encode())
        job = crawled(tmp_path / "job", lists=tmp_path / "list.txt")
        assert (paths(job), site.asked("/a")) == (["/a", "/b"], 1)


def test_chosen_columns_of_inputs_may_be_the_lists_own(tmp_path):
    with Site({"/": page("Acme")}) as site:
        (tmp_path / "list.csv").write_text(f"Title,Site\nCEO,{site.url()}\n")
        file = tmp_path / "out.jsonl"
        crawled(tmp_path / "job", lists=tmp_path / "list.csv", export=file, table="inputs", columns="Title,page.title")
    assert read_table(file) == [{"Title": "CEO", "page.title": "Acme"}]


def test_two_columns_of_addresses_need_a_choice(tmp_path):
    with Site({"/a": page("A"), "/b": page("B")}) as site:
        (tmp_path / "list.csv").write_text(f"Shop,Blog\n{site.url('/a')},{site.url('/b')}\n")
        with pytest.raises(netrake.UsageError, match=r"Shop.*Blog.*--column"):
            crawled(tmp_path / "job", lists=tmp_path / "list.csv")
        assert paths(crawled(tmp_path / "job", lists=tmp_path / "list.csv", column="blog")) == ["/b"]


@pytest.mark.parametrize("suffix", FORMATS)
def test_an_export_serves_as_a_list_and_keeps_its_roots(tmp_path, suffix):
    with Site({"/": page("Home", "/late"), "/late": [None, page("Late")]}) as site:
        failed = crawled(tmp_path / "first", site.url()).export(tmp_path / f"failed.{suffix}", "failed")
        (row,) = crawled(tmp_path / "second", lists=failed.path).rows()
    assert (row["title"], row["root"]) == ("Late", site.url())


def test_json_lines_of_pages_are_the_records_that_python_gives(job, tmp_path):
    records = json.loads(json.dumps([each.to_dict() for each in job.pages()]))
    assert read_table(job.export(tmp_path / "out.jsonl").path) == records
