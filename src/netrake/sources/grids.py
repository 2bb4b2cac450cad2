"""The files that a list may come in, each read as rows of text."""

import csv
import datetime
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice, repeat
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import msgspec

from netrake.errors import UsageError
from netrake.extras import require_pyarrow
from netrake.read.plain import read_lines
from netrake.sources.formulas import Formulas, has_formulas, read_formulas
from netrake.sources.sitemaps import LARGEST, looks_like_sitemap, read_sitemap
from netrake.sources.spotting import ADDRESS_HEADER, addresses_in, clean, is_address, is_comment

SAMPLE = 1000  # rows that decide how a list is read

_SAMPLE_CHARACTERS = 4_000_000
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_LONGEST_CELL = 1 << 24
_TOO_LONG = "a cell is too long to read, at over 16 million characters. Remove that column."
_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x19]")
_MARKUP = re.compile(r"<(?:!doctype|html|\?xml|urlset)|\{\\rtf|%PDF-", re.IGNORECASE)
_BOOKMARKS = re.compile(rb"(?:\xef\xbb\xbf)?\s*+<!doctype netscape-bookmark-file", re.IGNORECASE)
_STATED_SEPARATOR = re.compile(r'"?sep=([^"\r\n ])"?[,;\t]*\s*', re.IGNORECASE)
_NO_LINKS: Mapping[int, str] = {}

T = TypeVar("T")


class Row(NamedTuple):
    number: int  # the line or row, as the user's editor counts
    cells: list[str]
    links: Mapping[int, str] = _NO_LINKS  # hyperlinks, by column
    formulas: Mapping[int, str] = _NO_LINKS  # the addresses of HYPERLINK formulas, or COMPUTED


@dataclass(frozen=True, slots=True)
class Grid:
    """A file or one sheet of it. `rows` starts afresh at each call, and passes over empty rows."""

    rows: Callable[[], Iterator[Row]]
    is_text: bool = False  # no separator was found, so a row is a line
    hides_links: bool = False  # a workbook in another format than xlsx

    def sample(self) -> list[Row]:
        return list(_first(self.rows(), lambda row: sum(map(len, row.cells))))


def is_named_as_table(name: str) -> bool:
    return name.lower().endswith((".csv", ".tsv"))


def grids_in(path: Path, name: str) -> Iterator[Grid]:
    with _reading(name), path.open("rb") as file:
        start = file.read(4096)
    if start.startswith(_WORKBOOKS):
        yield from _sheets(path, name)
    elif start.startswith(b"PAR1"):
        require_pyarrow()
        yield Grid(partial(_filled, _parquet_rows, path, name))
    elif looks_like_sitemap(start):
        yield Grid(partial(iter, _sitemap_rows(_whole(path, name))), is_text=True)
    elif _BOOKMARKS.match(start):
        yield Grid(partial(iter, _bookmark_rows(_whole(path, name), name)))
    else:
        yield _text_grid(path, name, start)


@contextmanager
def _reading(name: str, *damage: type[Exception]) -> Iterator[None]:
    try:
        yield
    except damage as error:
        cause = " ".join(str(error).split())[:100]
        raise UsageError(f"{name} cannot be read as a table ({cause}). Save it again as xlsx or CSV.") from None
    except OSError as error:
        raise UsageError(f"{name} cannot be read: {error.strerror}. Give the path of a readable list.") from None


def _first(items: Iterable[T], size: Callable[[T], int]) -> Iterator[T]:
    """Enough to judge a file by. Bounded by size too, since a row of an export may hold a whole page."""
    total = 0
    for item in islice(items, SAMPLE):
        yield item
        total += size(item)
        if total > _SAMPLE_CHARACTERS:
            return


def _filled(read: Callable[..., Iterable[Row]], *arguments: object) -> Iterator[Row]:
    return (row for row in read(*arguments) if row.links or row.formulas or any(map(str.strip, row.cells)))


def _text_grid(path: Path, name: str, start: bytes) -> Grid:
    # Checked before any line is read, since a binary file may be one huge line.
    wide = start.startswith((b"\xff\xfe", b"\xfe\xff"))
    binary = not wide and len(_CONTROLS.findall(start.decode("latin-1"))) * 50 > len(start)
    lines = [] if binary else list(_first(filter(str.strip, read_lines(path)), len))
    if binary or (lines and lines[0].count("\0") > 1):
        raise UsageError(f"{name} is not a text file or a spreadsheet. Save the list as UTF-8 text, CSV or xlsx.")
    if not lines:
        raise UsageError(f"{name} is empty. Give a list with one address on each line.")
    if _MARKUP.match(lines[0].lstrip()):
        raise UsageError(
            f"{name} is a document, not a list. Save its addresses as text, CSV or xlsx. "
            "To visit a web page's links, name it as a source with --external follow."
        )
    if _record(lines[0]):
        keys = list(dict.fromkeys(key for line in lines for key in _record(line)))
        return Grid(partial(_filled, _json_rows, path, keys))
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    stated = _STATED_SEPARATOR.fullmatch(lines[0])
    try:
        separator = stated[1] if stated else _separator(lines, name)
    except csv.Error:  # a lenient reader has no other
        raise UsageError(f"{name}: {_TOO_LONG}") from None
    if separator:
        return Grid(partial(_filled, _csv_rows, path, name, separator, bool(stated)))
    return Grid(partial(_filled, _text_rows, path), is_text=True)


def _text_rows(path: Path) -> Iterator[Row]:
    return (Row(number, [line.strip()]) for number, line in enumerate(read_lines(path), 1))


def _separator(lines: list[str], name: str) -> str | None:
    """The separator that makes a table of the lines, if one does."""
    if len(lines) == 1 and len(addresses_in(lines[0])) > 1:  # addresses pasted in a row
        return None
    scores = {separator: _score(lines, separator, name) for separator in "\t;,|"}
    best = max(scores, key=scores.__getitem__)
    return best if scores[best][0] else None


def _score(lines: list[str], separator: str, name: str) -> tuple[int, int]:
    """How many rows with an address have the same number of cells, and how many other rows have it too."""
    rows = [row for row in csv.reader(lines, delimiter=separator, skipinitialspace=True) if row]
    addressed = [any(is_address(clean(cell)) for cell in row) for row in rows]
    if not any(addressed):
        return 0, 0
    data = [row for row, has in zip(rows, addressed, strict=True) if has]
    width, agreeing = Counter(map(len, data)).most_common(1)[0]
    named_table = is_named_as_table(name)
    if width == 1 and not (named_table and max(map(len, data)) > 1):  # a CSV row may leave off its last cells
        return 0, 0
    above = rows[: addressed.index(True)]
    headers = [row for row in above if len(row) >= max(width, 2) and (row[0] == "#" or not is_comment(row[0]))]
    split = sum(sum(map(bool, row)) > 1 for row in data)
    if not headers and split * 2 <= sum(bool(addresses_in(line)) for line in lines):
        return 0, 0
    if sum(" " not in text and is_address(text) for text in map(clean, lines)) >= len(data):
        # Each line is an address as it stands, so the separator may be a part of it.
        labelled = any(ADDRESS_HEADER.search(row[0]) and len(row[0].split()) <= 2 for row in headers)
        if not labelled and not (named_table and (headers or agreeing == len(data))):
            return 0, 0
    return agreeing if width > 1 else 1, sum(len(row) == width for row in rows)


def _csv_rows(path: Path, name: str, separator: str, stated: bool) -> Iterator[Row]:
    line = ""

    def remembered() -> Iterator[str]:
        nonlocal line
        for line in read_lines(path):  # noqa: UP028 (the loop sets `line`)
            yield line

    # Strict, or a stray quote would swallow the rows after it without a word.
    reader = csv.reader(remembered(), delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        number = reader.line_num + 1
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            if len(line) > _LONGEST_CELL:
                raise UsageError(f"{name}, line {number}: {_TOO_LONG}") from None
            if reader.line_num > number:
                raise UsageError(f"{name}, line {number}: a quote is never closed. Close or remove it.") from None
            cells = next(csv.reader([line.rstrip()], delimiter=separator, skipinitialspace=True))
        if number > 1 or not stated:
            yield Row(number, cells)


def _record(line: str) -> dict[str, object]:
    try:
        return msgspec.json.decode(line, type=dict[str, object])
    except (msgspec.DecodeError, RecursionError):
        return {}


def _json_rows(path: Path, keys: list[str]) -> Iterator[Row]:
    yield Row(0, keys)
    for number, line in enumerate(read_lines(path), 1):
        if record := _record(line):
            yield Row(number, [_text(record.get(key)) for key in keys])
        elif line.strip():
            yield Row(number, [f"# {line.strip()}"])  # a line that breaks off is left out like a comment


def _whole(path: Path, name: str) -> bytes:
    with _reading(name):
        if path.stat().st_size > LARGEST:
            raise UsageError(f"{name} has over {LARGEST >> 20} MiB. Split it, or save its addresses as text or CSV.")
        return path.read_bytes()


def _sitemap_rows(body: bytes) -> list[Row]:
    found = read_sitemap(body, allow_text=False)
    return [Row(number, [url]) for number, url in enumerate(found.pages + found.sitemaps if found else (), 1)]


def _bookmark_rows(body: bytes, name: str) -> list[Row]:
    """Of the file that every browser exports. Bookmarks of scripts and of the browser's own pages are no addresses."""
    from netrake.read.document import Document, TooManyTags
    from netrake.read.links import read_links

    with _reading(name, TooManyTags):
        links, _ = read_links(Document(body))
    named = enumerate(zip(links.urls, links.texts, strict=True), 1)
    # A bookmark with no name shows its address, which would make a second column of addresses.
    return [Row(0, ["url", "name"]), *(Row(n, [url, "" if is_address(text) else text]) for n, (url, text) in named)]


def _parquet_rows(path: Path, name: str) -> Iterator[Row]:
    import pyarrow
    import pyarrow.parquet

    with _reading(name, pyarrow.ArrowException, OSError), pyarrow.parquet.ParquetFile(path) as file:
        yield Row(0, file.schema_arrow.names)
        batches = ([column.to_pylist() for column in batch.columns] for batch in file.iter_batches(SAMPLE))
        for number, values in enumerate((row for columns in batches for row in zip(*columns, strict=True)), 1):
            yield Row(number, list(map(_text, values)))


def _sheets(path: Path, name: str) -> Iterator[Grid]:
    import python_calamine as calamine

    # From the open file, because calamine takes a path's extension at its word.
    with _reading(name, calamine.CalamineError), path.open("rb") as file:
        book = calamine.CalamineWorkbook.from_filelike(file)
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet]
    with _reading(name):
        with_formulas = has_formulas(path)
    for about in sorted(sheets, key=lambda sheet: sheet.visible != calamine.SheetVisibleEnum.Visible):
        with _reading(name, calamine.CalamineError):
            try:
                sheet = book.get_sheet_by_name(about.name, load_merged_cells=False, load_hyperlinks=True)
                links, hides_links = sheet.hyperlinks, False
            except calamine.HyperlinksNotSupported:
                sheet, links, hides_links = book.get_sheet_by_name(about.name, load_merged_cells=False), [], True
        with _reading(name, Exception):
            formulas = read_formulas(path, about.name) if with_formulas else {}
        if sheet.start or formulas:
            yield Grid(partial(_filled, _sheet_rows, sheet, links, formulas), hides_links=hides_links)


def _sheet_rows(sheet: Any, hyperlinks: list[Any], formulas: Formulas) -> Iterator[Row]:
    links: dict[int, dict[int, str]] = {}
    for link in hyperlinks:
        if link.target and link.target.lower().startswith("http"):
            row, column = link.range[0]
            links.setdefault(row, {})[column] = link.target
    # calamine drops empty columns on the left, which would shift the letters.
    margin, rows = ([""] * sheet.start[1], sheet.iter_rows()) if sheet.start else ([], ())
    # A formula that a script wrote shows nothing until a spreadsheet has saved it, so it may lie beyond the cells.
    beyond = max(formulas, default=-1) - (sheet.end[0] if sheet.start else -1)
    for index, values in enumerate(chain(rows, repeat((), beyond))):
        cells, own = margin + list(map(_text, values)), formulas.get(index, _NO_LINKS)
        if own:
            cells += [""] * (max(own) + 1 - len(cells))
        yield Row(index + 1, cells, links.get(index, _NO_LINKS), own)


def _text(value: object) -> str:
    """A cell as its owner would write it."""
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() and abs(value) < 1e18 else f"{value:.15g}"
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, list | dict):
        return msgspec.json.encode(value).decode()
    return str(value)
