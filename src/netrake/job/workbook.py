"""A table as an xlsx workbook (ECMA-376), streamed into its archive.

A sheet of plain text and numbers is a few lines of XML. XlsxWriter makes an object of each cell and stages the sheet in
temporary files, which took five times as long.
"""

import re
from collections.abc import Iterator
from itertools import chain, islice, product
from pathlib import Path
from string import ascii_uppercase
from zipfile import ZIP_DEFLATED, ZipFile

from netrake.errors import UsageError
from netrake.job.cells import Row, plain

LONGEST_CELL = 32_767  # UTF-16 units
CUT_MARK = "… [cut]"
SHEET_BYTES = 1_500_000_000  # past 2 GB a sheet would need ZIP64, which not every spreadsheet program reads

_MOST_COLUMNS = 16_384
_EXACT = 10**15  # a spreadsheet rounds numbers with more digits
_MEASURED_ROWS = 100
_CHUNK = 200_000  # characters
# What XML cannot hold is written as _xHHHH_ (ST_Xstring), so text that looks like that has its underscore written so.
_CONTROLS = "\0-\x08\x0b-\x1f\ufffe\uffff"
_UNWRITABLE = re.compile(f"[{_CONTROLS}]|_(?=x[0-9a-fA-F]{{4}}[_{_CONTROLS}])")

_XML = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN, _RELATION = f"{_SCHEMAS}/spreadsheetml/2006/main", f"{_SCHEMAS}/officeDocument/2006/relationships"
_TYPE = "application/vnd.openxmlformats-"
_TEXT, _TEXT_END = ' t="inlineStr"><is><t xml:space="preserve">', "</t></is></c>"
_FONT = '<sz val="11"/><name val="Calibri"/><family val="2"/></font>'
# Excel reserves the first two fills. The second cell format is the header's.
_STYLES = f"""<styleSheet xmlns="{_MAIN}"><fonts count="2"><font>{_FONT}<font><b/>{_FONT}</fonts>
<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>
<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>
<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>
<cellXfs count="2"><xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/>
<xf numFmtId="0" fontId="1" fillId="0" borderId="0" xfId="0" applyFont="1"/></cellXfs>
<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>"""
_FROZEN_HEADER = """<sheetViews><sheetView workbookViewId="0">
<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/><selection pane="bottomLeft"/>
</sheetView></sheetViews>"""


def write_workbook(path: Path, columns: list[str], rows: Iterator[Row], name: str, sheet_rows: int) -> tuple[int, int]:
    """Returns the number of rows written and of cells cut. A long table goes on in further sheets."""
    if len(columns) > _MOST_COLUMNS:
        raise UsageError(f"A workbook holds at most {_MOST_COLUMNS:,} columns. Choose some with --columns, or use CSV.")
    ahead = list(islice(rows, _MEASURED_ROWS))
    sheet, rows = _Sheet(columns, ahead), chain(ahead, rows)
    lengths: dict[str, int] = {}
    with path.open("wb") as file, ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        while (first := list(islice(rows, 1))) or not lengths:
            number = len(lengths) + 1
            with archive.open(f"xl/worksheets/sheet{number}.xml", "w") as part:
                part.writelines(sheet.chunks(islice(chain(first, rows), sheet_rows - 1)))
            lengths[f"{name} {number}" if lengths else name] = sheet.length
        for part_name, xml in _other_parts(lengths, sheet.letters[-1]).items():
            archive.writestr(part_name, _XML + xml)
    return sum(lengths.values()) - len(lengths), sheet.cut


class _Sheet:
    def __init__(self, columns: list[str], sample: list[Row]) -> None:
        names = ("".join(each) for size in (1, 2, 3) for each in product(ascii_uppercase, repeat=size))
        self._columns, self.letters = columns, list(islice(names, len(columns)))
        self._widths = [
            min(60, 4 + max(6, *(len(str(cell or "")) for cell in cells)))
            for cells in zip(columns, *sample, strict=True)
        ]
        self.length = self.cut = 0  # the rows of the last sheet, with its header; the cells that were cut in all

    def chunks(self, rows: Iterator[Row]) -> Iterator[bytes]:
        """One sheet, of as many of the rows as it holds."""
        widths = (f'<col min="{n}" max="{n}" width="{w}" customWidth="1"/>' for n, w in enumerate(self._widths, 1))
        lines = [f'{_XML}<worksheet xmlns="{_MAIN}">{_FROZEN_HEADER}<cols>{"".join(widths)}</cols><sheetData>']
        lines.append(self._row("1", self._columns).replace(_TEXT, ' s="1"' + _TEXT))
        number, waiting, written = 1, 0, 0
        for number, row in enumerate(rows, 2):
            lines.append(line := self._row(str(number), row))
            if (waiting := waiting + len(line)) > _CHUNK:
                yield (chunk := "".join(lines).encode(errors="replace"))
                lines, waiting = [], 0
                if (written := written + len(chunk)) > SHEET_BYTES:
                    break
        self.length = number
        lines.append(f'</sheetData><autoFilter ref="A1:{self.letters[-1]}{number}"/></worksheet>')
        yield "".join(lines).encode(errors="replace")

    def _row(self, number: str, row: Row) -> str:
        """Text is never a formula or a hyperlink. Most needs no escaping, and is spared the call."""
        cells = [
            f'<c r="{letter}{number}"{_TEXT}{cell}{_TEXT_END}'
            if type(cell) is str and len(cell) < 999 and cell.isprintable() and not _has_markup(cell)
            else f'<c r="{letter}{number}"{self._content(cell)}'
            for letter, cell in zip(self.letters, row, strict=True)
            if cell is not None and cell != ""
        ]
        return f'<row r="{number}">{"".join(cells)}</row>'

    def _content(self, cell: object) -> str:
        if isinstance(cell, (int, float)) and abs(cell) < _EXACT:
            return f"><v>{cell + 0}</v></c>"  # a truth value becomes 1 or 0
        text = str(plain(cell))
        if 2 * len(text) > LONGEST_CELL and len(units := text.encode("utf-16-le", "replace")) > 2 * LONGEST_CELL:
            text = units[: 2 * (LONGEST_CELL - len(CUT_MARK))].decode("utf-16-le", "ignore") + CUT_MARK
            self.cut += 1
        text = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
        return _TEXT + _UNWRITABLE.sub(lambda found: f"_x{ord(found[0]):04X}_", text) + _TEXT_END


def _has_markup(text: str) -> bool:
    return "&" in text or "<" in text or ">" in text or "_x" in text


def _other_parts(lengths: dict[str, int], last_column: str) -> dict[str, str]:
    """`lengths` are the rows of each sheet, by its name."""
    sheets = filters = ""
    for number, (name, length) in enumerate(lengths.items(), 1):
        sheets += f'<sheet name="{name}" sheetId="{number}" r:id="rId{number}"/>'
        filters += (
            f'<definedName name="_xlnm._FilterDatabase" localSheetId="{number - 1}" hidden="1">'
            f"'{name}'!$A$1:${last_column}${length}</definedName>"
        )
    kinds = {f"worksheets/sheet{n + 1}.xml": "worksheet" for n in range(len(lengths))} | {"styles.xml": "styles"}
    types = "".join(
        f'<Override PartName="/xl/{part}" ContentType="{_TYPE}officedocument.spreadsheetml.{kind}+xml"/>'
        for part, kind in {"workbook.xml": "sheet.main", **kinds}.items()
    )
    return {
        "[Content_Types].xml": f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">'
        f'<Default Extension="rels" ContentType="{_TYPE}package.relationships+xml"/>'
        f'<Default Extension="xml" ContentType="application/xml"/>{types}</Types>',
        "_rels/.rels": _relations({"xl/workbook.xml": "officeDocument"}),
        "xl/_rels/workbook.xml.rels": _relations(kinds),
        "xl/workbook.xml": f'<workbook xmlns="{_MAIN}" xmlns:r="{_RELATION}"><bookViews><workbookView/></bookViews>'
        f"<sheets>{sheets}</sheets><definedNames>{filters}</definedNames></workbook>",
        "xl/styles.xml": _STYLES,
    }


def _relations(kinds: dict[str, str]) -> str:
    each = "".join(
        f'<Relationship Id="rId{number}" Type="{_RELATION}/{kind}" Target="{part}"/>'
        for number, (part, kind) in enumerate(kinds.items(), 1)
    )
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{each}</Relationships>'
