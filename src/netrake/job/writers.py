"""Tables as CSV, xlsx and Parquet files, streamed."""

import csv
import string
from collections.abc import Collection, Iterable, Iterator, Sequence
from operator import length_hint
from pathlib import Path
from typing import Any, NamedTuple

from netrake.errors import UsageError
from netrake.extras import require_pyarrow
from netrake.job.cells import Row, as_text, plain
from netrake.text import FORMULA

SHEET_COLUMNS = 16_384
SHEET_ROWS = 1_048_576  # with the header

_BATCH_ROWS = 500
_BATCH_CHARACTERS = 1_000_000
_GROUP_BYTES = 8_000_000  # of a Parquet row group
_HARMLESS = frozenset(["", *string.ascii_letters, *string.digits])

Rows = Iterable[Row]


class Written(NamedTuple):
    rows: int
    cut_cells: int = 0


def check_writable(suffix: str) -> None:
    """Raises UsageError if this installation cannot write the format."""
    if suffix == ".parquet":
        require_pyarrow()


def check_width(suffix: str, columns: list[str], has_job: bool = False) -> None:
    if suffix == ".xlsx" and len(columns) > SHEET_COLUMNS:
        choose = "The job is safe. With `netrake export`, choose" if has_job else "Choose"
        raise UsageError(
            f"The table has {len(columns):,} columns, and a workbook holds {SHEET_COLUMNS:,}. "
            f"{choose} some with --columns, or write a .csv."
        )


def write_table(
    path: Path, suffix: str, columns: list[str], rows: Rows, numeric: Collection[str] = (), sheet: str = "pages"
) -> Written:
    """Writes straight to `path`, in the format that `suffix` names. `numeric` columns hold int or None."""
    check_writable(suffix)
    check_width(suffix, columns)
    if suffix == ".csv":
        return _write_csv(path, columns, rows)
    if suffix == ".parquet":
        return _write_parquet(path, columns, rows, numeric)
    if suffix == ".xlsx":
        from netrake.job.workbook import write_workbook

        return Written(*write_workbook(path, columns, iter(rows), sheet, SHEET_ROWS))
    raise UsageError(f"A table cannot be written as {suffix}. Use .csv, .xlsx or .parquet.")


def csv_line(row: Iterable[object]) -> bytes:
    """A row as UTF-8 CSV. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    cells = [
        "" if cell is None else cell if type(cell) is str and cell[:1] in _HARMLESS else _guarded(cell) for cell in row
    ]
    line = ",".join(cells)
    # Few lines need quotes, and the csv module takes far longer to find that out.
    if not line or '"' in line or "\n" in line or "\r" in line or line.count(",") >= len(cells):
        return str(csv.writer(_Echo).writerow(cells)).encode(errors="replace")
    return line.encode(errors="replace") + b"\r\n"


class _Echo:
    """As a file, it makes `writerow` give the line back."""

    write = str


def _guarded(cell: object) -> str:
    return "'" + cell if isinstance(cell, str) and FORMULA.match(cell) else str(plain(cell))


def _write_csv(path: Path, columns: list[str], rows: Rows) -> Written:
    with path.open("wb") as file:
        file.write(csv_line(columns))
        return Written(sum(bool(file.write(csv_line(row))) for row in rows))


def _write_parquet(path: Path, columns: list[str], rows: Rows, numeric: Collection[str]) -> Written:
    import pyarrow
    import pyarrow.parquet

    def array(cells: Sequence[object], kind: Any) -> Any:
        if cells.count(None) == len(cells):
            return pyarrow.nulls(len(cells), kind)
        try:
            return pyarrow.array(cells, kind)
        except (TypeError, UnicodeError):
            return pyarrow.array([cell and cell.encode(errors="replace") for cell in as_text(cells)], kind)

    schema = pyarrow.schema([(name, pyarrow.int64() if name in numeric else pyarrow.string()) for name in columns])
    group, size, count = [], 0, 0
    with path.open("wb") as file, pyarrow.parquet.ParquetWriter(file, schema, compression="zstd") as writer:
        for batch in _batches(rows):
            group.append(pyarrow.record_batch([*map(array, zip(*batch, strict=True), schema.types)], schema=schema))
            count, size = count + len(batch), size + group[-1].get_total_buffer_size()
            if size > _GROUP_BYTES:
                writer.write_table(pyarrow.Table.from_batches(group))
                group, size = [], 0
        if group:
            writer.write_table(pyarrow.Table.from_batches(group))
    return Written(count)


def _batches(rows: Rows) -> Iterator[list[Row]]:
    """Bounded by size too, since one cell may hold a whole page."""
    batch: list[Row] = []
    size = 0
    for row in rows:
        batch.append(row)
        size += sum(map(length_hint, filter(None, row)))
        if size >= _BATCH_CHARACTERS or len(batch) >= _BATCH_ROWS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
