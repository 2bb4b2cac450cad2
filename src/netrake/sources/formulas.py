"""The HYPERLINK formulas of an xlsx workbook. calamine gives only the text that they show."""

import re
import warnings
import zipfile
import zlib
from contextlib import closing
from pathlib import Path

from netrake.sources.spotting import is_address

COMPUTED = "a HYPERLINK formula that computes its address"  # in place of the address

Formulas = dict[int, dict[int, str]]  # their addresses, by row and column from 0

_PIECE = 1 << 20
_CALL = re.compile(r'HYPERLINK\(\s*+(?:"((?:[^"]|"")*+)"\s*+([,)])?)?', re.IGNORECASE)
_ELSEWHERE = ("#", "mailto:", "tel:")


def has_formulas(path: Path) -> bool:
    """A quick look, as reading them takes several times as long as reading the cells."""
    try:
        with zipfile.ZipFile(path) as archive:
            for name in archive.namelist():
                if name.startswith("xl/worksheets/") and name.endswith(".xml"):
                    with archive.open(name) as sheet:
                        before = b""
                        while piece := sheet.read(_PIECE):
                            if b"hyperlink(" in (before + piece).lower():
                                return True
                            before = piece[-10:]
    except (zipfile.BadZipFile, zlib.error, NotImplementedError):  # an xls file, or damage that is calamine's to judge
        pass
    return False


def read_formulas(path: Path, sheet_name: str) -> Formulas:
    """openpyxl raises errors of many kinds for a workbook that it cannot read."""
    import openpyxl

    found: Formulas = {}
    with (
        warnings.catch_warnings(action="ignore"),  # of styles and extensions that it would not save
        path.open("rb") as file,
        closing(openpyxl.load_workbook(file, read_only=True, keep_links=False)) as book,
    ):
        sheet = book[sheet_name]
        sheet.reset_dimensions()  # some programs state too small a size
        for row in sheet.iter_rows():
            for cell in row:
                if cell.data_type == "f" and (address := _address_in(getattr(cell.value, "text", cell.value))):
                    found.setdefault(cell.row - 1, {})[cell.column - 1] = address
    return found


def _address_in(formula: object) -> str | None:
    call = _CALL.search(formula) if isinstance(formula, str) else None
    if not call or (text := (call[1] or "").replace('""', '"').strip()).lower().startswith(_ELSEWHERE):
        return None
    if not call[2] or call.string[: call.start()].strip("=+@ "):  # within IF, it may not be the link that counts
        return COMPUTED
    return text if is_address(text) else None
