"""Where a table has its header and its addresses, judged from its first rows."""

import re
from collections import Counter
from dataclasses import dataclass

from netrake.errors import UsageError
from netrake.sources.formulas import COMPUTED
from netrake.sources.grids import Row
from netrake.sources.spotting import ADDRESS_HEADER, clean, is_address, is_comment

_NO_HEADER = re.compile(r"[\W\d]*|n/?a|none|null|unknown|tb[acd]|no .*|[^@]*@.*|\w+\.\w+", re.IGNORECASE)
_EXPORT_COLUMNS = {"root", "page", "landed", "canonical"}


@dataclass(frozen=True, slots=True)
class Layout:
    header: Row | None
    first: int  # the number of the first row that is data
    columns: list[str]
    index: int  # of the column of addresses
    is_export: bool


def address_at(row: Row, index: int) -> str | None:
    """The address that a cell shows, or else the one that it links to. A formula states its own, whatever it shows."""
    if (stated := row.formulas.get(index, COMPUTED)) != COMPUTED:
        return stated
    text = clean(cell_at(row, index))
    return text if is_address(text) else row.links.get(index)


def cell_at(row: Row, index: int) -> str:
    return row.cells[index] if index < len(row.cells) else ""


def computed_refusal(sample: list[Row], name: str, column: int | None = None) -> UsageError | None:
    """For rows with no address, or none in that column: the refusal, if formulas are the cause."""
    for row in sample:
        for index, address in row.formulas.items():
            if address == COMPUTED and column in (None, index):
                return UsageError(
                    f"{name}, cell {_letter(index)}{row.number}: {COMPUTED} cannot be read. "
                    'Add a column that shows the address itself, such as ="https://example.com/"&A2, and save the file.'
                )
    return None


def find_layout(sample: list[Row], name: str, column: str | None) -> Layout | None:
    """None if the rows hold no addresses. Raises UsageError if their column is in doubt."""
    found = Counter(index for row in sample for index in range(len(row.cells)) if address_at(row, index))
    if not found:
        return None
    main = found.most_common(1)[0][0]
    header = _header(sample, main)
    if header:
        first = header.number + 1
    else:  # rows that have one cell, above the first address, are titles
        first = next(row.number for row in sample if address_at(row, main) or _filled(row) > 1)
    data = [row for row in sample if row.number >= first]
    width = max(
        index + 1
        for row in [*data, header]
        if row
        for index, cell in enumerate(row.cells)
        if cell.strip() or index in row.links or index in row.formulas
    )
    columns = _names(header.cells if header else [], width)
    folded = [each.lower() for each in columns]
    is_export = "url" in folded and not _EXPORT_COLUMNS.isdisjoint(folded)

    if column is not None:
        index = _chosen(column, columns, name)
        if not found[index]:
            raise computed_refusal(data, name, index) or UsageError(
                f'{name} has no addresses in "{columns[index]}". Try --column "{columns[main]}".'
            )
    elif is_export and found[folded.index("url")]:
        index = folded.index("url")
    else:
        index = _only_column(data, columns, name)
    return Layout(header, first, columns, index, is_export)


def _filled(row: Row) -> int:
    return sum(bool(cell.strip()) or index in row.formulas for index, cell in enumerate(row.cells))


def _header(sample: list[Row], index: int) -> Row | None:
    """Above the first address there may be titles, the header, and rows of data that lack an address."""
    if sample[0].number == 0:  # JSON lines and Parquet state their columns
        return sample[0]
    start = next(position for position, row in enumerate(sample) if address_at(row, index))
    usual = Counter(map(_filled, sample[start:])).most_common(1)[0][0]

    def likeness(row: Row) -> tuple[bool, bool, int, int]:
        text = cell_at(row, index).strip()
        named = bool(ADDRESS_HEADER.search(text)) and len(text.split()) <= 3
        # Of lone cells the last is the header; of wider rows the first, since the others are data.
        return _filled(row) > 1, named, _filled(row), row.number * (1 if usual == 1 else -1)

    def may_be_header(row: Row) -> bool:
        text = cell_at(row, index).strip()
        if index in row.formulas or any(address_at(row, other) for other in range(len(row.cells))):
            return False
        if ADDRESS_HEADER.fullmatch(text.rpartition(".")[2]):  # also `company.url`
            return True
        is_title = _filled(row) == 1 and (usual > 1 or is_comment(row.cells[0]))
        return not is_title and not _NO_HEADER.fullmatch(text)

    return max(filter(may_be_header, sample[:start]), key=likeness, default=None)


def _names(header: list[str], width: int) -> list[str]:
    names: dict[str, None] = {}
    for index, cell in enumerate((header + [""] * width)[:width]):
        name = base = " ".join(cell.split()) or f"column {_letter(index)}"
        copy = 1
        while name in names:
            copy += 1
            name = f"{base} {copy}"
        names[name] = None
    return list(names)


def _letter(index: int) -> str:
    before, last = divmod(index, 26)
    return (_letter(before - 1) if before else "") + chr(ord("A") + last)


def _chosen(column: str, columns: list[str], name: str) -> int:
    wanted = " ".join(column.split())
    if wanted in columns:
        return columns.index(wanted)
    places = range(len(columns))
    for labels in (columns, map(_letter, places), (str(place + 1) for place in places)):
        for index, label in enumerate(labels):
            if label.casefold() == wanted.casefold():
                return index
    known = _listed(columns, list(places))
    raise UsageError(f"{name} has no column {wanted!r}. Give --column a header, a letter or a number: {known}.")


def _only_column(data: list[Row], columns: list[str], name: str) -> int:
    counts = [sum(bool(address_at(row, index)) for row in data) for index in range(len(columns))]
    most = max(counts)
    # A few names such as Booking.com, or a link in the notes, do not make a column of addresses.
    rivals = [
        index
        for index, count in enumerate(counts)
        if count == most or (count * 5 > most and count * 2 > sum(bool(cell_at(row, index).strip()) for row in data))
    ]
    if len(rivals) > 1:
        raise UsageError(
            f"{name} has addresses in several columns: {_listed(columns, rivals)}. "
            "Choose one with --column, by its header, letter or number."
        )
    return rivals[0]


def _listed(columns: list[str], places: list[int]) -> str:
    shown = ", ".join(f"{columns[index][:40]!r} ({_letter(index)})" for index in places[:12])
    return shown + (", …" if len(places) > 12 else "")
