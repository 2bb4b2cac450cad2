"""Tables as CSV, xlsx and Parquet files, streamed."""

import csv
import string
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec

from netrake.errors import UsageError
from netrake.extras import require_pyarrow
from netrake.text import FORMULA

SHEET_ROWS = 1_048_576  # with the header

_BATCH_ROWS = 20_000
_BATCH_CHARACTERS = 4_000_000
_HARMLESS = frozenset(string.ascii_letters + string.digits)

Rows = Iterable[Sequence[object]]
Cell = str | int | float | None


class Written(NamedTuple):
    rows: int
    cut_cells: int = 0


def check_writable(suffix: str) -> None:
    """Raises UsageError if this installation cannot write the format."""
    if suffix == ".parquet":
        require_pyarrow()


def write_table(
    path: Path, suffix: str, columns: list[str], rows: Rows, numeric: Collection[str] = (), sheet: str = "pages"
) -> Written:
    """Writes straight to `path`, in the format that `suffix` names. `numeric` columns hold int or None."""
    check_writable(suffix)
    if suffix == ".csv":
        return _write_csv(path, columns, rows)
    if suffix == ".parquet":
        return _write_parquet(path, columns, rows, numeric)
    if suffix == ".xlsx":
        from netrake.job.workbook import write_workbook

        return Written(*write_workbook(path, columns, map(_cells, rows), sheet, SHEET_ROWS))
    raise UsageError(f"A table cannot be written as {suffix}. Use .csv, .xlsx or .parquet.")


def csv_line(row: Iterable[object]) -> bytes:
    """A row as UTF-8 CSV. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    cells = [
        ("'" + cell if cell[:1] not in _HARMLESS and FORMULA.match(cell) else cell) if isinstance(cell, str) else cell
        for cell in _cells(row)
    ]
    line: str = csv.writer(_Echo).writerow(cells)
    return line.encode(errors="replace")


class _Echo:
    """As a file, it makes `writerow` give the line back."""

    write = str


def _cells(row: Iterable[object]) -> list[Cell]:
    return [
        cell if cell is None or isinstance(cell, (str, int, float)) else msgspec.json.encode(cell).decode()
        for cell in row
    ]


def uniform(column: Iterable[object]) -> list[Cell]:
    """A column whose cells are of one type, as data frames need: a mixed one becomes text."""
    cells = _cells(column)
    kinds = {type(cell) for cell in cells if cell is not None}
    if kinds <= {int, float} and all(abs(cell) < 2**53 for cell in cells if isinstance(cell, int)):
        return [float(cell) if isinstance(cell, int) and float in kinds else cell for cell in cells]
    return cells if kinds in ({str}, {bool}) else [None if cell is None else str(cell) for cell in cells]


def _write_csv(path: Path, columns: list[str], rows: Rows) -> Written:
    with path.open("wb") as file:
        file.write(csv_line(columns))
        return Written(sum(bool(file.write(csv_line(row))) for row in rows))


def _write_parquet(path: Path, columns: list[str], rows: Rows, numeric: Collection[str]) -> Written:
    import pyarrow
    import pyarrow.parquet

    schema = pyarrow.schema([(name, pyarrow.int64() if name in numeric else pyarrow.string()) for name in columns])
    count = 0
    with path.open("wb") as file, pyarrow.parquet.ParquetWriter(file, schema, compression="zstd") as writer:
        for batch in _batches(rows):
            arrays = [
                cells
                if name in numeric
                else [None if cell is None else str(cell).encode(errors="replace") for cell in cells]
                for name, cells in zip(columns, zip(*batch, strict=True), strict=True)
            ]
            writer.write_batch(pyarrow.record_batch(arrays, schema=schema))
            count += len(batch)
    return Written(count)


def _batches(rows: Rows) -> Iterator[list[list[Cell]]]:
    """Bounded by size too, since one cell may hold a whole page."""
    batch: list[list[Cell]] = []
    size = 0
    for row in map(_cells, rows):
        batch.append(row)
        size += len(row) * 8 + sum([len(cell) for cell in row if isinstance(cell, str)])
        if size >= _BATCH_CHARACTERS or len(batch) >= _BATCH_ROWS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
