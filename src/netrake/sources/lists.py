"""A user's list of addresses: text, a table, or one of netrake's own exports."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from netrake.errors import UsageError
from netrake.scope.address import WEB, parse_typed
from netrake.sources.formulas import COMPUTED
from netrake.sources.grids import SAMPLE, Grid, Row, grids_in, is_named_as_table
from netrake.sources.layout import Layout, address_at, cell_at, computed_refusal, find_layout
from netrake.sources.spotting import ADDRESS_HEADER, addresses_in, clean, is_comment
from netrake.text import without_formula_guard


class Line(NamedTuple):
    """A row of a table or an address in a text list. If `left_out`, `address` is the text of a title or comment."""

    number: int
    address: str
    cells: list[str]
    root: str | None = None
    page: str | None = None
    left_out: bool = False


class AddressList:
    """Checked when it is made, and read afresh by each iteration.

    `name` is what the user called the file. `column` is a header, a letter or a number.
    """

    def __init__(self, path: Path, name: str, column: str | None = None) -> None:
        self._path = path
        self._name = "The list on standard input" if name == "-" else name
        self._sheet, self._grid, self._layout = self._find(column)
        self.columns = ["input"]
        if self._layout:
            self.columns = self._layout.columns
            if self._layout.is_export:
                self.columns = list(map(without_formula_guard, self.columns))

    def __iter__(self) -> Iterator[Line]:
        if not self._layout:
            return _text_lines(self._grid)
        return _table_lines(self._rows(self._layout), self._layout)

    def _find(self, column: str | None) -> tuple[int, Grid, Layout | None]:
        """The first sheet that has addresses, and its layout unless it is plain text."""
        refusal, hides_links = None, False
        for sheet, grid in enumerate(grids_in(self._path, self._name)):
            sample = grid.sample()
            try:
                layout = find_layout(sample, self._name, column)
            except UsageError as error:
                if column is None:
                    raise
                refusal = refusal or error  # a later sheet may have that column
                continue
            if layout and (not grid.is_text or self._is_one_column(layout, column)):
                return sheet, grid, layout
            if grid.is_text and any(addresses_in(row.cells[0]) for row in sample):
                return sheet, grid, None
            refusal, hides_links = refusal or computed_refusal(sample, self._name), grid.hides_links
        raise refusal or UsageError(
            f"{self._name} has no web addresses in its first {SAMPLE:,} rows. "
            "Write them as https://example.com/ or example.com, one in each row."
            + " If they are links behind other text, save the workbook as xlsx."
            * hides_links
        )

    def _is_one_column(self, layout: Layout, column: str | None) -> bool:
        """Whether the words above a list without separators are a header, and not a title."""
        if not layout.header:
            return False
        if column is not None or is_named_as_table(self._name):
            return True
        return not Path(self._name).suffix and bool(ADDRESS_HEADER.fullmatch(layout.columns[0]))

    def _rows(self, layout: Layout) -> Iterator[Row]:
        yield from self._grid.rows()
        if layout.is_export and layout.header:  # a long export goes on in further sheets
            for grid in islice(grids_in(self._path, self._name), self._sheet + 1, None):
                rows = grid.rows()
                if next(rows, None) == layout.header:
                    yield from rows


def _text_lines(grid: Grid) -> Iterator[Line]:
    for number, cells, *_ in grid.rows():
        addresses = addresses_in(cells[0])
        for address in addresses:
            yield Line(number, address, cells)
        if not addresses:
            yield Line(number, cells[0], cells, left_out=True)


def _table_lines(rows: Iterator[Row], layout: Layout) -> Iterator[Line]:
    width, header = len(layout.columns), layout.header
    names = [name.lower() for name in layout.columns]
    keeps_origin = layout.is_export and names[layout.index] == "url"
    origins = [names.index(key) if keeps_origin and key in names else None for key in ("root", "page")]
    for row in rows:
        if header and row.number == header.number:
            continue
        cells = _fitted(row.cells, width)
        if layout.is_export:
            cells = list(map(without_formula_guard, cells))
        address = address_at(row, layout.index)
        if row.number < layout.first or (not address and _is_aside(row, header)):
            yield Line(row.number, " ".join(filter(None, map(str.strip, row.cells))), cells, left_out=True)
            continue
        if not address and layout.index in row.formulas and cell_at(row, layout.index):
            address = COMPUTED  # which the summary shows
        elif not address or (" " in address and not layout.is_export):
            address = _salvaged(address or cell_at(row, layout.index))
        root, page = (
            cells[index] if index is not None and cells[index].startswith((*WEB, "file:///")) else None
            for index in origins
        )
        yield Line(row.number, address, cells, root, page)


def _fitted(cells: list[str], width: int) -> list[str]:
    """One cell for each column. Cells beyond the last column join it, so that nothing is lost."""
    if len(cells) <= width:
        return cells + [""] * (width - len(cells))
    return [*cells[: width - 1], ", ".join(filter(None, cells[width - 1 :]))]


def _is_aside(row: Row, header: Row | None) -> bool:
    """A comment, or the header again where two files were joined."""
    first = row.cells[0].lstrip("\ufeff ")
    if header and [first, *row.cells[1:]] == header.cells:
        return True
    # `#12` and `#N/A` are data.
    return is_comment(first) and not first[1:2].isdigit() and (first[1:2].isspace() or not any(row.cells[1:]))


def _salvaged(cell: str) -> str:
    """The first address among the words of a cell, or else text that `parse_typed` refuses."""
    if addresses := addresses_in(cell):
        return addresses[0]
    text = clean(cell)
    try:
        parse_typed(text)
    except ValueError:
        return text
    return ""  # such as 3.14 or report.pdf, which would be taken for a host
