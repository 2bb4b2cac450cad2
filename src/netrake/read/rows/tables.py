"""Rows of a table that has column headers."""

from turbohtml import Element

from netrake.read.document import Document, squash
from netrake.read.fields.content import image_address
from netrake.read.rows.markup import child_elements, link_address, shown_text
from netrake.read.rows.names import slug, unique

_WIDEST = 200  # columns; a colspan can claim any number


def headers_of(row: Element) -> list[str]:
    """A name for each column of the row's table; none if the table has no header."""
    table = row.closest("table")
    first = table.select_one("tr") if table else None
    if first is None:
        return []
    lines: list[Element] = []
    line: Element | None = first
    while line and len(lines) < 4 and _is_header(line):
        lines.append(line)
        line = _next_line(line)
    # A header across the whole table is its title.
    grid = [cells for cells in _grid(lines) if len(set(cells.values())) > 1]
    names: dict[str, None] = {}
    for index in range(max((max(cells) + 1 for cells in grid), default=0)):
        stacked = dict.fromkeys(shown_text(cells[index]) for cells in grid if index in cells)
        names[unique(slug(" ".join(stacked)) or f"column_{index + 1}", names)] = None
    return list(names)


def read_table(rows: list[Element], headers: list[str], document: Document) -> list[dict[str, str]]:
    """Each cell under its header's name, and its first link under that name with `_url`."""
    # Stripes and states give a table's rows different classes, so the group may hold only some of them.
    bodies = dict.fromkeys(row.parent for row in rows)
    lines = [line for body in bodies if isinstance(body, Element) for line in child_elements(body) if line.tag == "tr"]
    records = []
    for cells in _grid([line for line in lines if not _is_header(line)]):
        if len(set(cells.values())) < 2:  # a heading or a note across the table
            continue
        record: dict[str, str] = {}
        for index, cell in sorted(cells.items()):
            if cell is cells.get(index - 1):
                continue
            name = headers[index] if index < len(headers) else f"column_{index + 1}"
            if text := shown_text(cell) or _pictured(cell, document):
                record[name] = text
            if address := link_address(cell.select_one("a[href]"), document):
                record[unique(f"{name}_url", headers)] = address
        records.append(record)
    return records


def _pictured(cell: Element, document: Document) -> str | None:
    """What a cell with only a picture says, such as a tick or a flag: its words, or else its address."""
    image = cell.select_one("img")
    if image is None:
        return None
    return squash(image.attr("alt") or image.attr("title") or "") or image_address(image, document)


def _is_header(line: Element) -> bool:
    if isinstance(line.parent, Element) and line.parent.tag == "thead":
        return True
    cells = [cell for cell in child_elements(line) if cell.tag == "th" or cell.text.strip()]
    if all(cell.tag == "th" for cell in cells):
        return bool(cells)
    # Older pages make their header from a first line of bold cells.
    if len(cells) < 2 or not line.matches(":first-child"):
        return False
    return all((bold := cell.select_one("b,strong")) and bold.text.strip() == cell.text.strip() for cell in cells)


def _next_line(line: Element) -> Element | None:
    return next((node for node in line.next_siblings if isinstance(node, Element) and node.tag == "tr"), None)


def _grid(lines: list[Element]) -> list[dict[int, Element]]:
    """The cell at each column of each line, with colspan and rowspan laid out."""
    grid = []
    hanging: dict[int, tuple[Element, int]] = {}  # column: the cell from above, and the line where it ends
    for number, line in enumerate(lines):
        cells = {index: cell for index, (cell, end) in hanging.items() if number < end}
        index = 0
        for cell in child_elements(line):
            if cell.tag not in ("td", "th"):
                continue
            while index in cells:
                index += 1
            height = _span(cell, "rowspan")
            for column in range(index, min(index + _span(cell, "colspan"), _WIDEST)):
                cells[column] = cell
                if height > 1:
                    hanging[column] = cell, number + height
        grid.append(cells)
    return grid


def _span(cell: Element, name: str) -> int:
    stated = (cell.attr(name) or "").strip()[:5]
    return max(1, int(stated)) if stated.isdecimal() else 1
