"""Trying fields on a job's kept pages, with no request."""

from functools import lru_cache
from pathlib import Path
from typing import Any

from netrake.assist.detached import Order, launch
from netrake.errors import UsageError
from netrake.job.database import reading
from netrake.job.flat import fields_of
from netrake.job.folder import Folder
from netrake.job.packing import kept_document
from netrake.read.document import Document
from netrake.read.fields import Field, Fields, load_fields, read_fields
from netrake.read.pointing import Pointing
from netrake.settings import Settings

MOST_OFFERED, MOST_OTHERS, MOST_ROWS, LONGEST_VALUE = 50, 6, 50, 400
_ANY_SIZE = 1 << 30  # it passed the job's limit when it was kept


def kept_pages(folder: Folder, text: str) -> list[dict[str, Any]]:
    """The first ones whose address holds this text."""
    sql = """SELECT id, url, (SELECT json_extract(record, '$.meta.title') FROM pages WHERE address = id) FROM addresses
        WHERE instr(lower(url), lower(?)) AND EXISTS (SELECT 1 FROM bodies WHERE address = id) LIMIT ?"""
    with reading(folder.database) as db:
        rows = db.execute(sql, (text.strip(), MOST_OFFERED))
        return [{"page": number, "url": url, "title": title} for number, url, title in rows]


def fields_so_far(folder: Folder) -> Fields:
    return fields_of(Settings(**folder.read_settings())) or Fields()


def apply_fields(folder: Folder, fields: Fields) -> None:
    """Read the job's kept pages again with these fields, or with none, and save them in its folder."""
    given = load_fields(fields).to_dict() if fields.fields else False
    launch(Order("replay", str(folder.path), replay={"fields": given}))
    if given:
        fields.save(folder.fields)
    else:
        folder.fields.unlink(missing_ok=True)


class KeptPage:
    """One page to point at, and others of its kind to compare with."""

    def __init__(self, folder: Folder, number: int) -> None:
        with reading(folder.database) as db:
            sql = "SELECT key, seq FROM addresses CROSS JOIN bodies ON address = id WHERE id = ?"
            if not (row := db.execute(sql, (number,)).fetchone()):
                raise UsageError("The job has not kept that page. Choose another.")
            # Pages of one kind mostly share a folder. Failing that, they are read at about the same time.
            alike = """SELECT id, time FROM addresses CROSS JOIN bodies ON address = id
                WHERE key BETWEEN ?1 AND ?1 || char(1114111) AND id != ?2 LIMIT ?3"""
            near = "SELECT address, time FROM bodies WHERE seq >= ?1 - ?3 AND address != ?2 LIMIT ?3"
            within = row[0].rstrip("/").rpartition("/")[0] + "/"
            others = db.execute(alike, (within, number, MOST_OTHERS)).fetchall()
            others = others or db.execute(near, (row[1], number, MOST_OTHERS)).fetchall()
            (time,) = db.execute("SELECT time FROM bodies WHERE address = ?", (number,)).fetchone()
        self._pointing = _pointing(folder.database, number, time)
        self._numbers = [number, *(each for each, _ in others)]
        self._others = [_document(folder.database, *each) for each in others]

    def drawing(self) -> dict[str, Any]:
        pointing = self._pointing
        facts = {"url": pointing.document.url, "is_whole": pointing.is_whole}
        return facts | {"parts": pointing.parts, "styles": pointing.styles()}

    def field_at(self, part: int, rows: str | None, taken: list[str]) -> tuple[str, Field]:
        return self._pointing.field_at(part, rows, self._others, taken)

    def without_at(self, part: int, rows: str | None, field: Field) -> Field:
        return self._pointing.without_at(part, rows, field)

    def with_rows_at(self, part: int | None, fields: Fields) -> Fields:
        """The fields inside the rows that repeat around this part, or with None on the whole page."""
        return self._pointing.with_rows(fields, None if part is None else self._pointing.rows_at(part), self._others)

    def preview(self, fields: Fields) -> dict[str, Any]:
        """What the fields mark on this page, and what they give here and on the others. Raises UsageError."""
        load_fields(fields if fields.fields else {"rows": fields.rows, "fields": {"any": {"select": "."}}})
        pages = []
        for number, document in zip(self._numbers, [self._pointing.document, *self._others], strict=True):
            values, records = read_fields(document, fields)
            rows = [{name: each.value for name, each in record.fields.items()} for record in records]
            rows = rows if fields.rows else [values]
            shown = [[_brief(row[name]) for name in fields.fields] for row in rows[:MOST_ROWS]]
            pages.append(
                {"page": number, "url": document.url, "title": document.title, "count": len(rows), "rows": shown}
            )
        marked = self._pointing.matches(fields)
        return {"marked": marked, "columns": list(fields.fields), "pages": pages}


def _brief(value: str | list[str] | None) -> str | None:
    text = "\n".join(value) if isinstance(value, list) else value
    return text if text is None or len(text) <= LONGEST_VALUE else text[:LONGEST_VALUE] + "…"


@lru_cache(maxsize=2)
def _pointing(database: Path, number: int, time: float) -> Pointing:
    return Pointing(_document(database, number, time))


@lru_cache(maxsize=2 * MOST_OTHERS)
def _document(database: Path, number: int, time: float) -> Document:
    """`time` tells the versions of an updated page apart."""
    with reading(database) as db:
        sql = "SELECT url, head, body FROM bodies CROSS JOIN addresses ON id = address WHERE address = ?"
        url, raw, packed = db.execute(sql, (number,)).fetchone()
    return kept_document(url, raw, packed, _ANY_SIZE)
