"""A table as an xlsx workbook, in constant memory."""

import io
import tempfile
import traceback
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from netrake.job.cells import Row, plain

LONGEST_CELL = 32_767  # UTF-16 units
CUT_MARK = "… [cut]"

_EXACT = 10**15  # a spreadsheet rounds numbers with more digits
_MEASURED_ROWS = 100


def write_workbook(path: Path, columns: list[str], rows: Iterator[Row], name: str, sheet_rows: int) -> tuple[int, int]:
    """Returns the number of rows written and of cells cut."""
    with (
        tempfile.TemporaryDirectory(prefix="netrake-", ignore_cleanup_errors=True) as scratch,
        _Output(path, "w") as file,
    ):
        book = Workbook(file, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        try:
            counts = _fill(book, columns, rows, name, sheet_rows)
            book.close()
        except BaseException as error:  # Ctrl-C too
            cause = error.args[0] if isinstance(error, FileCreateError) else error
            file.abandoned = True
            traceback.clear_frames(cause.__traceback__)  # frees the unfinished archive while its file is open
            raise cause from None
        finally:
            for sheet in book.worksheets():  # Windows cannot remove an open file
                with suppress(OSError):
                    sheet.row_data_fh.close()
    return counts


class _Output(io.FileIO):
    """After a failure xlsxwriter leaves its archive open, which writes once more when freed and prints the error."""

    abandoned = False

    def write(self, data: Any, /) -> int:
        done = 0
        while done < len(data) and not self.abandoned:  # a disk that is nearly full takes only a part
            done += super().write(data[done:])
        return len(data)


def _fill(book: Any, columns: list[str], rows: Iterator[Row], name: str, sheet_rows: int) -> tuple[int, int]:
    bold = book.add_format({"bold": True})
    ahead = list(islice(rows, min(_MEASURED_ROWS, sheet_rows - 1)))
    widths = [
        min(60, 4 + max(6, *(len(str(cell or "")) for cell in cells))) for cells in zip(columns, *ahead, strict=True)
    ]
    total = cut = 0
    while ahead or not book.worksheets():
        sheet = book.add_worksheet(f"{name} {len(book.worksheets()) + 1}" if total else name)
        for index, width in enumerate(widths):
            sheet.set_column(index, index, width)
        sheet.freeze_panes(1, 0)
        cut += _write_row(sheet, 0, columns, bold)
        number = 0
        for number, row in enumerate(islice(chain(ahead, rows), sheet_rows - 1), 1):
            cut += _write_row(sheet, number, row)
        sheet.autofilter(0, 0, number, len(columns) - 1)
        total += number
        ahead = list(islice(rows, 1))
    return total, cut


def _write_row(sheet: Any, number: int, row: Row, style: object = None) -> int:
    """Returns the number of cells cut. Never calls `write`, which makes formulas and hyperlinks of text."""
    cut = 0
    for index, cell in enumerate(row):
        if cell is None or cell == "":
            continue
        if isinstance(cell, bool):
            sheet.write_boolean(number, index, cell)
            continue
        if isinstance(cell, (int, float)) and abs(cell) < _EXACT:
            sheet.write_number(number, index, cell)
            continue
        text = str(plain(cell))
        if len(text) > LONGEST_CELL or not text.isascii():
            units = text.encode("utf-16-le", "replace")  # a lone surrogate cannot be stored
            if len(units) > 2 * LONGEST_CELL:
                units = units[: 2 * (LONGEST_CELL - len(CUT_MARK))]
                text = units.decode("utf-16-le", "ignore") + CUT_MARK
                cut += 1
            else:
                text = units.decode("utf-16-le")
        sheet.write_string(number, index, text, style)
    return cut
