"""The repeated rows of a listing, thread, directory or table, found with no selector from the user.

`groups` finds the elements that repeat and ranks them. `tables` reads the best group by its headers if it has some.
Otherwise `columns` lines up the rows' parts, and `records` keeps and names those that hold data.
`lines` reads a listing that is preformatted text, and `links` one of bare links.
"""

from netrake.read.document import Document
from netrake.read.rows.columns import columns_of
from netrake.read.rows.groups import Outline
from netrake.read.rows.lines import read_lines
from netrake.read.rows.links import read_link_list
from netrake.read.rows.records import named_rows
from netrake.read.rows.tables import read_table
from netrake.read.values import Record, Value

_WAYS_UP = ("parent directory", "parent directory/", "../", "..")


def induce_rows(document: Document) -> list[Record]:
    """One record for each row of the page's main listing; none if it has no listing."""
    rows = read_lines(document) or _repeated(document)
    return [
        Record("row", {name: Value(value, "induced") for name, value in row.items()}) for row in rows if _is_entry(row)
    ]


def _is_entry(row: dict[str, str]) -> bool:
    """A web server's directory listing begins with the way up, which is nothing in that folder."""
    return bool(row) and not ("name_url" in row and row.get("name", "").lower() in _WAYS_UP)


def _repeated(document: Document) -> list[dict[str, str]]:
    outline = Outline(document)
    group = outline.main_group()
    if (links := read_link_list(document, outline, group)) or group is None:
        return links
    if group.headers:
        return read_table(group.rows, group.headers, document)
    # Sliders and layouts for several screen widths draw the same row more than once.
    return list({tuple(row.items()): row for row in named_rows(columns_of(group.rows, document))}.values())
