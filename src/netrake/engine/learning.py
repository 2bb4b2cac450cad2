"""Learning fields from pages that are named by address or path, fetched with the usual manners."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import msgspec

from netrake.engine.opening import start
from netrake.engine.run import Run
from netrake.errors import NothingRead, UsageError
from netrake.job.packing import kept_document
from netrake.job.records import input_line
from netrake.read.document import Document
from netrake.read.fields import Fields, read_fields
from netrake.read.learn import learn_fields
from netrake.text import counted

MOST_PAGES = 20  # more teach nothing new, and all are held parsed at once


class Learned(NamedTuple):
    fields: Fields
    documents: list[Document]

    def lines(self) -> Iterator[str]:
        """What the fields give on each page, so that the user can see that they hold."""
        for document in self.documents:
            values, rows = read_fields(document, self.fields)
            if rows:
                values = {name: field.value for name, field in rows[0].fields.items()}
            yield document.url + (f" ({counted(len(rows), 'row')}; the first)" if self.fields.rows else "")
            yield from (f"  {name}: {'(nothing)' if value is None else value!s:.100}" for name, value in values.items())


async def learn_from(given: Mapping[str, Any], wants: Sequence[str]) -> Learned:
    want = {}
    for text in wants:
        name, _, value = (part.strip() for part in text.partition("="))
        if not name or not value or name in want:
            raise UsageError(f"--want takes NAME=VALUE, each name once, such as --want 'price=19.90', not '{text}'.")
        want[name] = value
    with start({**given, "max_pages": MOST_PAGES}, temporary=True) as job:
        summary, db = await Run(job, follow=False).go(), job.store.db
        for row in db.execute("SELECT text, address, error FROM inputs").fetchall():
            if error := msgspec.json.decode(input_line(db, *row) or b"{}").get("error"):
                raise NothingRead(f"Cannot read {row[0]}: {error['message']}. Give only pages that can be read.")
        if not summary.status.pages:
            raise NothingRead(summary.cause())
        sql = "SELECT url, head, body FROM bodies JOIN addresses ON id = address ORDER BY id"
        documents = [
            kept_document(url, raw, packed, job.settings.max_page_size) for url, raw, packed in db.execute(sql)
        ]
    return Learned(learn_fields(documents, want), documents)
