import datetime
import gzip
import json
import zipfile

import openpyxl
import pytest
import xlsxwriter

from netrake.errors import UsageError
from netrake.job import writers
from netrake.scope.address import parse_typed
from netrake.sources.formulas import COMPUTED
from netrake.sources.lists import AddressList, Line

A, B = "https://example.com/a", "https://example.org/b"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "list"


@pytest.fixture
def read(path):
    def read(content, name="-", column=None):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return AddressList(path, name, column)

    return read


def addresses(lines):
    return [line.address for line in lines if not line.left_out]


def left_out(lines):
    return [line.address for line in lines if line.left_out]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends_make_no_difference(read, encoding, end):
    lines = read(end.join([A, "", f"{B}/café-crème"]).encode(encoding))
    assert lines.columns == ["input"]
    assert list(lines) == list(lines) == [Line(1, A, [A]), Line(3, f"{B}/café-crème", [f"{B}/café-crème"])]


def test_a_code_page_is_noticed_late_in_a_long_list(read):
    text = "name;url\n" + f"{'x' * 1000};{A}\n" * 2500 + f"Московский книжный магазин;{B}\n"
    assert list(read(text.encode("cp1251")))[-1].cells == ["Московский книжный магазин", B]


def test_a_meta_tag_in_a_cell_does_not_choose_the_encoding(read):
    assert next(iter(read(f"url,title\n{A},<meta charset=koi8-r> é\n"))).cells[1] == "<meta charset=koi8-r> é"


def test_titles_comments_and_other_words_are_left_out_of_a_text_list(read):
    others = ["Sites to read, by Friday", f"# {B}", "info@example.com", "3.14", "report.pdf", "all.zip", "1.2.3"]
    found = ["example.com", "HTTP://EXAMPLE.COM/1.jpg", A, A, "127.0.0.1:8000/x", "localhost:80", "пример.рф"]
    lines = read("\n".join(others + found), "urls.txt")
    assert (addresses(lines), left_out(lines)) == (found, others)


@pytest.mark.parametrize(
    ("line", "found"),
    [
        (f' "{A}", ', [A]),
        (f"<{A}>", [A]),
        (f"“{A}”\u200b", [A]),
        (f"{A} # see {B}", [A]),
        ("1. example.com (the shop)", ["example.com"]),
        (f"- [The shop]({A}).", [A]),
        (f"{A}_(b)", [f"{A}_(b)"]),
        (f"{A} {B}", [A, B]),
        (f"{A}/annual report.pdf", [f"{A}/annual report.pdf"]),
        (f"{A}/@52.5,13.4;z", [f"{A}/@52.5,13.4;z"]),
        (f"{A}?to={B}", [f"{A}?to={B}"]),
    ],
)
def test_an_address_is_found_however_its_line_is_dressed(read, line, found):
    assert addresses(read(f"{B}\n{line}\n{B}\n")) == [B, *found, B]


def test_a_single_line_of_addresses_is_a_list(read):
    assert addresses(read("example.com, example.org\n")) == ["example.com", "example.org"]


@pytest.mark.parametrize("title", ["", "Maps, old and new\n"])
def test_a_comma_in_every_address_is_still_no_separator(read, title):
    assert addresses(read(f"{title}{A}/1,2\n{B}/3,4\n", "maps.txt")) == [f"{A}/1,2", f"{B}/3,4"]


@pytest.mark.parametrize("separator", [",", ";", "\t", "|"])
@pytest.mark.parametrize("stated", [False, True])
def test_every_row_of_a_table_comes_back(read, separator, stated):
    rows = [
        ["Shop", "a@example.com", ""],
        ["Mill", "b@example.com", "example.com"],
        ["Booking.com", "", "n/a"],
        ["Farm", "", "3.14"],
        ["Yard", "", f"see {B}"],
        ["Dock", "", A],
    ]
    table = [["Customers"], [], ["Name", "Email", "Website"], *rows, ["", "", ""], ["# the end"]]
    lines = read(f"sep={separator}\n" * stated + "\n".join(map(separator.join, table)))
    assert lines.columns == ["Name", "Email", "Website"]
    assert addresses(lines) == ["", "example.com", "n/a", "", B, A]
    assert [line.cells for line in lines if not line.left_out] == rows
    assert left_out(lines) == ["Customers", "# the end"]


@pytest.mark.parametrize(
    ("text", "columns", "found"),
    [
        (f"Shop,,1\nMill,{A},2\nFarm,{B},3\n", ["column A", "column B", "column C"], ["", A, B]),
        (f"{A},Shop\n{B},Mill\n", ["column A", "column B"], [A, B]),
        (f"a,a,,url\n1,2,3,{A}\n", ["a", "a 2", "column C", "url"], [A]),
        (f",url\n0,{A}\n", ["column A", "url"], [A]),
        (f'Website\n{A}\nnone\n"{B},1"\n', ["Website"], [A, "none", f"{B},1"]),
        (f"#,url\n1,{A}\n#,url\n2,{B}\n", ["#", "url"], [A, B]),
        (f'name,url\n"The" Shop,{A}\n"Two\nlines",{B}\n', ["name", "url"], [A, B]),
        (f"url;price, net\n{A};1,50\n{B};2,50\n", ["url", "price, net"], [A, B]),
    ],
)
def test_headers_are_found_or_made_up(read, text, columns, found):
    lines = read(text, "list.csv")
    assert (lines.columns, addresses(lines)) == (columns, found)


def test_several_columns_of_addresses_need_a_choice(read):
    text = f"Name,Old,New\nShop,{A},{B}\n"
    with pytest.raises(UsageError, match=r"'Old' \(B\), 'New' \(C\).*--column"):
        read(text)
    for column in ("New", "new", "C", "3"):
        assert addresses(read(text, column=column)) == [B]
    with pytest.raises(UsageError, match=r"no column 'Web'.*'Old'"):
        read(text, column="Web")
    with pytest.raises(UsageError, match=r"no addresses in .Name"):
        read(text, column="A")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"\xef\xbb\xbf \r\n", "is empty"),
        (gzip.compress(A.encode(), mtime=0), "not a text file"),
        (b"PK\x03\x04 broken", "cannot be read as a table"),
        (b"PAR1 broken", "cannot be read as a table"),
        (b"<!DOCTYPE html><a href='https://example.com/'>", "not a list"),
        (b"name,email\nShop,a@example.com\n", "no web addresses"),
        (f'name,url\nShop,{A}\n"Mill,{B}\n"Farm",{A}\n', "line 3: a quote"),
    ],
)
def test_a_file_that_is_no_list_is_refused_at_once(read, content, cause):
    with pytest.raises(UsageError, match=f"^mine.csv.*{cause}"):
        read(content, "mine.csv")


def test_a_missing_file_is_refused(path):
    with pytest.raises(UsageError, match="cannot be read"):
        AddressList(path, "gone.txt")


def test_a_workbook_is_read_as_its_owner_sees_it(path):
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet("Empty")
        book.add_worksheet("Notes").write("A1", "Nothing here")
        sheet = book.add_worksheet("Customers")
        sheet.write("B2", "Customers")
        sheet.write_row("B4", ["Staff", "Since", "Website"])
        sheet.write_row("B5", [12, datetime.date(2020, 1, 2), "example.com"])
        sheet.write("C5", datetime.date(2020, 1, 2), book.add_format({"num_format": "dd/mm/yy"}))
        sheet.write("B6", 1.5)
        sheet.write_url("D6", B, string="The mill")
    lines = AddressList(path, "-", "D")
    assert lines.columns == ["column A", "Staff", "Since", "Website"]
    assert list(lines) == [
        Line(2, "Customers", ["", "Customers", "", ""], left_out=True),
        Line(5, "example.com", ["", "12", "2020-01-02", "example.com"]),
        Line(6, B, ["", "1.5", "", "The mill"]),
    ]


def with_formulas(path, *rows):
    """A pair is a formula and what it shows."""
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            for index, cell in enumerate(row):
                if isinstance(cell, tuple):
                    sheet.write_formula(number, index, cell[0], None, cell[1])
                else:
                    sheet.write(number, index, cell)
    return path


def test_a_hyperlink_formula_gives_its_address_whatever_it_shows(path):
    rows = [
        [('=HYPERLINK("#Other!A1","Back")', "Back")],
        ["Name", "Site"],
        ["a", (f'=HYPERLINK("{A}","Open")', "Open")],
        ["b", (f'=hyperlink( "{B}?q=""x,y""" , A4)', "example.org")],
        ["c", ('=HYPERLINK("https://"&A5&".example")', "https://c.example")],
        ["d", (f'=HYPERLINK("{A}/"&A6,"Open")', "Open")],
        ["e", (f'=IF(A7="",HYPERLINK("{A}","Open"),"none")', "none")],
    ]
    lines = AddressList(with_formulas(path, *rows), "-")
    assert (lines.columns, list(lines)[1].cells) == (["Name", "Site"], ["a", "Open"])
    assert addresses(lines) == [A, B + '?q="x,y"', "https://c.example", COMPUTED, COMPUTED]
    with pytest.raises(ValueError):
        parse_typed(COMPUTED)


@pytest.mark.parametrize("header", [[], ["Name"], ["Name", "Site"]])
def test_formulas_that_no_spreadsheet_has_calculated_are_read(path, header):
    book = openpyxl.Workbook()
    for row in (header, [None, f'=HYPERLINK("{A}","Open")'], [None, f'=HYPERLINK("{B}")']):
        book.active.append(row)
    book.save(path)
    assert addresses(AddressList(path, "-")) == [A, B]


def test_formulas_that_compute_their_address_are_named_as_the_cause(path):
    link = ('=HYPERLINK(A2,"Open")', "Open")
    assert addresses(AddressList(with_formulas(path, ["Site", "Go"], [A, link]), "-")) == [A]
    with pytest.raises(UsageError, match="cell B2: a HYPERLINK formula"):
        AddressList(path, "-", "Go")
    with pytest.raises(UsageError, match=r"cell B2: a HYPERLINK formula .* Add a column"):
        AddressList(with_formulas(path, ["Id", "Go"], [7, link]), "-")


def test_an_opendocument_sheet_is_read(path):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = "".join(f"<table:table-row>{cell.format(text)}</table:table-row>" for text in ("Site", A))
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="One">{rows}</table:table>')
    assert list(AddressList(path, "-")) == [Line(2, A, [A])]


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet", ".jsonl"])
def test_an_export_is_read_back_with_its_roots_and_pages(path, monkeypatch, suffix):
    monkeypatch.setattr(writers, "SHEET_ROWS", 3)
    columns = ["url", "landed", "root", "page", "title"]
    rows = [[f"{A}/{n}", B, A, B if n else None, "=1+1"] for n in range(5)]
    if suffix == ".jsonl":
        path.write_text("".join(json.dumps(dict(zip(columns, row, strict=True))) + "\n" for row in rows))
    else:
        writers.write_table(path, suffix, columns, rows)
    lines = AddressList(path, "-")
    assert lines.columns == columns
    assert [[line.address, line.cells[1], line.root, line.page, line.cells[4]] for line in lines] == rows


def test_a_json_line_that_breaks_off_is_left_out(read):
    lines = read(f'{{"url": "{A}", "meta": {{"a": 1}}}}\n{{"url": "{B}')
    assert next(iter(lines)).cells == [A, '{"a":1}']
    assert (addresses(lines), len(left_out(lines))) == ([A], 1)


def test_an_export_whose_headers_were_capitalised_keeps_its_roots(read):
    (line,) = read(f"URL;Root;Page\r\n{A}/1.png;{A};{B}\r\n")
    assert (line.address, line.root, line.page) == (f"{A}/1.png", A, B)


def test_a_huge_cell_is_named_as_the_cause(read):
    with pytest.raises(UsageError, match="a cell is too long"):
        read(f"url,page\n{A}," + "x" * 17_000_000)


@pytest.mark.parametrize(
    "content",
    [
        f'\n<?xml version="1.0"?><urlset><url><loc>{A}?x=1&amp;y=2,3</loc></url><url><loc>{B}</loc></url></urlset>',
        f"<rss><item><link>{A}?x=1&amp;y=2,3</link></item><item><link>{B}</link></item></rss>",
        f"""<!DOCTYPE NETSCAPE-Bookmark-file-1><DL><p><DT><H3>Bar</H3><DL><p><DT><A HREF="{A}?x=1&amp;y=2,3">{A}</A>
        <DT><A HREF="javascript:go()">Go</A><DT><A HREF="place:sort=8">Most</A></DL>
        <DT><A HREF="{B}">example.org</A>""",
    ],
)
def test_a_saved_sitemap_a_feed_and_a_browser_s_bookmarks_are_lists(read, content):
    assert addresses(read(content)) == [f"{A}?x=1&y=2,3", B]
