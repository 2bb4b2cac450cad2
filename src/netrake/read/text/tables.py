"""Tables made fit for Markdown, whose cells hold one line each and cannot span."""

from turbohtml import Axis, Element

from netrake.read.document import squash

_LONGEST_CELL = 1000
# A span costs a few bytes to write, so it must not be able to ask for any number of cells.
_WIDEST = 30
_MOST_ADDED = 100_000  # empty cells for one page, beyond one for each cell that it has


def open_layout_tables(root: Element) -> None:
    """Turn the tables that arrange a page, rather than hold data, into plain boxes."""
    for table in root.select("table"):
        if _is_layout(table):
            _open(table)


def fill_tables(root: Element) -> None:
    """Put empty cells where a cell spans or a row falls short, so that every value stays in its column."""
    spare = _MOST_ADDED
    for table in root.select("table"):
        spare = _fill(table, spare)
        if spare < 0:
            _open(table)
            spare = 0


def _open(table: Element) -> None:
    for row in _rows(table):
        for part in (row, *_cells(row)):
            part.tag = "div"
    for part in (table, *table.find_all(axis=Axis.CHILDREN)):
        part.tag = "div"


def _fill(table: Element, spare: int) -> int:
    """Gives what is left of the `spare` cells. Below zero, the table is left unfinished."""
    rows, widths = _rows(table), []
    covered_until: dict[int, int] = {}  # for each column, the first row that no cell from above reaches
    for number, row in enumerate(rows):
        column, cells = 0, _cells(row)
        for cell in cells:
            while covered_until.get(column, 0) > number:
                cell.insert_before(Element("td"))
                column += 1
            width, height = _span(cell, "colspan"), _span(cell, "rowspan")
            cell.attrs.clear()
            width = max(1, min(width, _WIDEST - column))
            cell.insert_after(*(Element("td") for _ in range(width - 1)))
            if column < _WIDEST:
                covered_until.update(dict.fromkeys(range(column, column + width), number + height))
            column += width
        widths.append(column)
        if (spare := spare + 2 * len(cells) - column) < 0:
            return spare
    widest = max(widths, default=0)
    lacking = [max(0, (min(widest, _WIDEST) if number else widest) - width) for number, width in enumerate(widths)]
    if (spare := spare - sum(lacking)) >= 0:
        for row, count in zip(rows, lacking, strict=True):
            row.extend(Element("td") for _ in range(count))
    return spare


def _span(cell: Element, name: str) -> int:
    stated = (cell.attr(name) or "").strip()[:4]
    return int(stated) if stated.isdecimal() else 1


def _rows(table: Element) -> list[Element]:
    sections = table.find_all(axis=Axis.CHILDREN)
    return [row for section in sections for row in section.find_all("tr", axis=Axis.CHILDREN)]


def _cells(row: Element) -> list[Element]:
    return row.find_all(["td", "th"], axis=Axis.CHILDREN)


def _is_layout(table: Element) -> bool:
    if table.attr("role") == "presentation" or table.select_one("table, pre"):
        return True
    cells = table.select("td")
    if any(len(squash(cell.text)) > _LONGEST_CELL for cell in cells):
        return True
    if table.select_one("th"):
        return False
    return len(cells) <= len(table.select("tr")) or table.select_one("h1, h2, form, blockquote") is not None
