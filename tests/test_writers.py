import csv
import gc
import gzip
import io
import random
import subprocess
import sys
import tempfile
from pathlib import Path

import openpyxl
import pyarrow.parquet
import pytest
from python_calamine import CalamineWorkbook
from warcio.archiveiterator import ArchiveIterator

from netrake.errors import UsageError
from netrake.job import writers
from netrake.job.warc import write_warc
from netrake.job.writers import check_writable, csv_line, write_table
from netrake.text import without_formula_guard

SUFFIXES = [".csv", ".xlsx", ".parquet"]


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """The folder that temporary files go to."""
    folder = tmp_path / "scratch"
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


def sheets(path):
    book = CalamineWorkbook.from_path(path)
    return {name: book.get_sheet_by_name(name, load_merged_cells=False).to_python() for name in book.sheet_names}


def test_csv_is_plain_utf8(tmp_path):
    written = write_table(tmp_path / "t", ".csv", ["title", "=n"], [["Café", 1], ['a,"b"\n', None], [["é"], -0.5]])
    assert written.rows == 3
    assert (tmp_path / "t").read_bytes().decode() == 'title,\'=n\r\nCafé,1\r\n"a,""b""\n",\r\n"[""é""]",-0.5\r\n'


@pytest.mark.parametrize("text", ["=1+1", "+49 30 1", "-1+1", "@a", "\t=1", " =1", "'=1", "-1\n"])
def test_csv_guards_a_formula_and_the_guard_comes_off_again(text):
    [[cell]] = csv.reader([csv_line([text]).decode()])
    assert cell == "'" + text
    assert without_formula_guard(cell) == text


@pytest.mark.parametrize("text", ["-12", "-1.5", "a=b", "'tis"])
def test_csv_leaves_other_text_alone(text):
    assert csv_line([text]).decode() == text + "\r\n"
    assert without_formula_guard(text) == text


def test_text_stays_text_in_a_workbook(tmp_path):
    texts = ["=1+1", "{=1}", "007", "https://example.com/", "<r>a</r>", "<r><t>&</r>", " a\vb\x1b\uffff", "_x0041_"]
    texts += ["]]>", "a\r\nb\t", "  "]
    path = tmp_path / "t.xlsx"
    write_table(path, ".xlsx", ["=text", "n"], [[text, 1] for text in texts] + [["a\ud800", 10**17]])
    assert sheets(path)["pages"] == [["=text", "n"], *([text, 1] for text in texts), ["a?", str(10**17)]]
    sheet = openpyxl.load_workbook(path).active
    assert {(cell.data_type, cell.hyperlink) for cell in sheet["A"]} == {("s", None)}
    assert (sheet["A1"].font.b, sheet.freeze_panes, sheet.auto_filter.ref) == (True, "A2", "A1:B13")


def test_a_truth_value_stays_one_in_a_workbook(tmp_path):
    write_table(tmp_path / "t.xlsx", ".xlsx", ["a", "b"], [[True, False]])
    assert list(map(repr, sheets(tmp_path / "t.xlsx")["pages"][1])) == ["True", "False"]


def test_a_workbook_holds_more_addresses_than_it_could_hold_hyperlinks(tmp_path):
    rows = [[f"https://example.com/{number}"] for number in range(66_000)]
    write_table(tmp_path / "t.xlsx", ".xlsx", ["url"], rows)
    assert sheets(tmp_path / "t.xlsx")["pages"][1:] == rows


@pytest.mark.parametrize(
    ("count", "expected"),
    [(0, {"t": []}), (2, {"t": [0, 1]}), (5, {"t": [0, 1], "t 2": [2, 3], "t 3": [4]})],
)
def test_a_long_table_goes_on_in_further_sheets(tmp_path, monkeypatch, count, expected):
    monkeypatch.setattr(writers, "SHEET_ROWS", 3)
    assert write_table(tmp_path / "t.xlsx", ".xlsx", ["n"], ([n] for n in range(count)), sheet="t").rows == count
    assert sheets(tmp_path / "t.xlsx") == {name: [["n"], *([n] for n in ns)] for name, ns in expected.items()}


def test_a_csv_line_is_that_of_the_csv_module():
    chance = random.Random(5)
    for _ in range(2000):
        row = ["".join(chance.choices('aé,"\n', k=chance.randrange(3))) or None for _ in range(chance.randrange(1, 4))]
        row[0] = chance.choice([row[0], "a\rb", 0, 1.5, True])
        csv.writer(expected := io.StringIO()).writerow(row)
        assert csv_line(row).decode() == expected.getvalue()


def test_a_cell_that_is_too_long_is_cut_marked_and_counted(tmp_path):
    written = write_table(tmp_path / "t.xlsx", ".xlsx", ["a"], [["x" * 32_767], ["x" * 32_768], ["x" + "😀" * 16_384]])
    assert written.cut_cells == 2
    assert sheets(tmp_path / "t.xlsx")["pages"][1:] == [
        ["x" * 32_767],
        ["x" * 32_760 + "… [cut]"],
        ["x" + "😀" * 16_379 + "… [cut]"],
    ]


def test_parquet_has_integer_and_string_columns(tmp_path):
    rows = [["é", 200], [1.5, None], [{"a": 1}, 0], [None, 1]] * 6000
    assert write_table(tmp_path / "t", ".parquet", ["text", "n"], rows, numeric={"n"}).rows == 24_000
    table = pyarrow.parquet.read_table(tmp_path / "t")
    assert list(map(str, table.schema.types)) == ["string", "int64"]
    write_table(tmp_path / "odd", ".parquet", ["a", "b", "n"], [["a\ud800", None, None], ["", None, None]], {"n"})
    assert pyarrow.parquet.read_table(tmp_path / "odd").to_pydict() == {
        "a": ["a?", ""],
        "b": [None] * 2,
        "n": [None] * 2,
    }
    assert table.to_pydict() == {"text": ["é", "1.5", '{"a":1}', None] * 6000, "n": [200, None, 0, 1] * 6000}


def test_parquet_without_pyarrow_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    check_writable(".csv")
    with pytest.raises(UsageError, match=r"netrake\[parquet\]"):
        check_writable(".parquet")


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_an_interruption_passes_through_and_leaves_no_temporary_files(tmp_path, scratch, suffix):
    def rows():
        yield from [["a"]] * 500
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_table(tmp_path / "t", suffix, ["a"], rows())
    assert list(scratch.iterdir()) == []


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_full_disk_is_an_os_error_and_nothing_else(scratch, suffix):
    with pytest.raises(OSError, match="No space"):
        write_table(Path("/dev/full"), suffix, ["a"], ([str(n)] for n in range(5000)))
    gc.collect()
    assert list(scratch.iterdir()) == []


def test_a_warc_holds_pages_as_received_but_for_chunking_and_cookies(tmp_path):
    path, body = tmp_path / "t.warc.gz", gzip.compress(b"<p>Hello")
    plain = b"HTTP/1.1 200 Tr\xe8s bien\r\nContent-Encoding: gzip\r\nX-Name: caf\xe9\r\n"
    kept = [
        ("http://example.com/a", 0.0, plain + b"\r\n", body),
        ("http://[::1]/b?c[]=|%&d=%20", 0.0, plain + b"transfer-encoding: chunked\r\nSet-Cookie: a=\r\n secret", body),
        ("http://example.com/c", 0.0, b"HTTP/1.1 204 No Content\n\n", b""),
        ("file:///site/a.html", 86_400.5, b"", b"<p>Local"),
    ]
    assert write_warc(path, kept) == 4
    with path.open("rb") as file:
        records = [(record.rec_headers, record.content_stream().read()) for record in ArchiveIterator(file)]
    info, a, b, _, local = (headers for headers, _ in records)
    assert [content for _, content in records[1:]] == [b"<p>Hello", b"<p>Hello", b"", b"<p>Local"]
    assert [headers["WARC-Type"] for headers in (info, a, local)] == ["warcinfo", "response", "resource"]
    assert a["WARC-Payload-Digest"] == b["WARC-Payload-Digest"]
    assert b["WARC-Target-URI"] == "http://[::1]/b?c%5B%5D=%7C%25&d=%20"
    assert (local["WARC-Payload-Digest"], local["WARC-Block-Digest"][:5]) == (None, "sha1:")
    assert (local["WARC-Date"], local["Content-Type"]) == ("1970-01-02T00:00:00Z", "text/html")
    whole = gzip.decompress(path.read_bytes())
    assert whole.count(plain) == 2
    assert b"secret" not in whole
    assert b"\ntransfer-encoding" not in whole
    subprocess.run([sys.executable, "-m", "warcio.cli", "check", path], check=True)


def test_ctrl_c_while_a_workbook_is_packed_prints_nothing(tmp_path, monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    gc.collect()
    monkeypatch.setattr("zipfile.ZipFile.write", interrupted)
    monkeypatch.setattr("sys.unraisablehook", (printed := []).append)
    with pytest.raises(KeyboardInterrupt):
        write_table(tmp_path / "t.xlsx", ".xlsx", ["a"], [[1]])
    gc.collect()
    assert not printed
