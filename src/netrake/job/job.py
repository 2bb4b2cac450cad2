"""A job folder as a user sees it. Everything here works while the job runs."""

import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from netrake.errors import UsageError
from netrake.job.database import connect, explained, fact
from netrake.job.export import Export, Exported
from netrake.job.folder import Folder
from netrake.job.records import page_lines
from netrake.job.summary import Status, Summary, status_of
from netrake.job.tables import TABLES
from netrake.job.why import Why, explain
from netrake.page import Page, decode_page
from netrake.settings import full_path

if TYPE_CHECKING:
    from netrake.api import Crawl


class Job:
    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.path = Path(full_path(folder))
        self._folder = Folder(self.path)
        self._folder.require()

    def __repr__(self) -> str:
        return f"Job({str(self.path)!r})"

    def status(self) -> Status:
        running = self._folder.is_running()
        with self._reading() as db:
            return status_of(db, running)

    def why(self, address: str) -> Why:
        """What became of an address, which rule decided, and the pages that led to it."""
        with self._reading() as db:
            return explain(db, address)

    def export(
        self, file: str | os.PathLike[str], table: str | None = None, columns: str | Sequence[str] | None = None
    ) -> Exported:
        """Write a table to a .csv, .xlsx, .jsonl or .parquet file, or the kept pages to a .warc.gz."""
        chosen = columns if isinstance(columns, str | None) else ",".join(columns)
        with self._reading() as db:
            return Export(Path(full_path(file)), table, chosen, _usual_table(db)).write(db)

    def pages(self) -> Iterator[Page]:
        """The record of each page, in the order read."""
        with self._reading() as db:
            yield from (decode_page(line) for _, line in page_lines(db))

    def rows(self, table: str | None = None) -> Iterator[dict[str, Any]]:
        """A table's rows with the columns of a flat export, as `pandas.DataFrame` takes them."""
        if table and table not in TABLES:
            raise UsageError(f"There is no table '{table}'. The tables are {', '.join(TABLES)}.")
        with self._reading() as db:
            db.execute("BEGIN")
            table = table or _usual_table(db)
            columns = TABLES[table].columns(db)
            yield from ({name: row.get(name) for name in columns} for _, row in TABLES[table].rows(db, columns, 0))

    def resume(self, retry_failed: bool = False, **settings: Any) -> "Crawl":
        """Go on, with these settings laid over the job's own. Iterate over the result, or call its `run`."""
        from netrake.api import Crawl
        from netrake.engine.opening import resume

        return Crawl(lambda: resume(self._folder, settings, retry_failed), self._folder)

    def replay(self, **settings: Any) -> Summary:
        """Read the kept pages again with these settings laid over the job's own. No request is made."""
        from netrake.engine.replay import replay
        from netrake.engine.stream import completed

        return completed(replay(self._folder, settings))

    @contextmanager
    def _reading(self) -> Iterator[sqlite3.Connection]:
        with explained(self.path), closing(connect(self._folder.database)) as db:
            yield db


def _usual_table(db: sqlite3.Connection) -> str:
    return str(fact(db, "reading", {}).get("table", "pages"))
