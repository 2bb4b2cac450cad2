"""The repeated rows of a listing, thread, directory or table, found with no selector from the user.

`groups` finds the elements that repeat and ranks them. `tables` reads the best group by its headers if it has some.
Otherwise `columns` lines up the rows' parts, and `records` keeps and names those that hold data.
"""

from netrake.read.document import Document
from netrake.read.rows.columns import columns_of
from netrake.read.rows.groups import Outline
from netrake.read.rows.records import named_rows
from netrake.read.rows.tables import read_table
from netrake.read.values import Record, Value


def induce_rows(document: Document) -> list[Record]:
    """One record for each row of the page's main listing; none if it has no listing."""
    group = Outline(document).main_group()
    if group is None:
        return []
    if group.headers:
        rows = read_table(group.rows, group.headers, document)
    else:
        # Sliders and layouts for several screen widths draw the same row more than once.
        rows = list({tuple(row.items()): row for row in named_rows(columns_of(group.rows, document))}.values())
    return [Record("row", {name: Value(value, "induced") for name, value in row.items()}) for row in rows if row]
