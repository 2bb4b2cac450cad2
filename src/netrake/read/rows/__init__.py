"""The repeated rows of a listing, thread, directory or table, found with no selector from the user.

`groups` finds the elements that repeat and ranks them. `tables` reads the best group by its headers if it has some.
Otherwise `columns` lines up the rows' parts, and `names` names them.
"""

from netrake.read.document import Document
from netrake.read.rows.columns import read_columns
from netrake.read.rows.groups import main_group
from netrake.read.rows.tables import read_table
from netrake.read.values import Record, Value


def induce_rows(document: Document) -> list[Record]:
    """One record for each row of the page's main listing; none if it has no listing."""
    group = main_group(document)
    if group is None:
        return []
    rows = read_table(group.rows, group.headers, document) if group.headers else read_columns(group.rows, document)
    return [Record("row", {name: Value(value, "induced") for name, value in row.items()}) for row in rows if row]
