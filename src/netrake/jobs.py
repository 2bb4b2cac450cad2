"""A job folder as a user sees it. Everything here works while the job runs."""

import os
import sqlite3
from collections.abc import Generator, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from netrake.job import control
from netrake.job.cells import uniform
from netrake.job.database import reading
from netrake.job.export import Export, Exported, columns_of, names_in_list, table_named
from netrake.job.flat import usual_table
from netrake.job.folder import Folder
from netrake.job.paging import rows_after
from netrake.job.records import page_lines
from netrake.job.summary import Status, Summary, status_of
from netrake.job.tables import FINAL, TABLES, Table
from netrake.job.why import Why, explain
from netrake.keywords import DownloadKeywords, ReplayKeywords
from netrake.page import Page, decode_page
from netrake.settings import full_path

if TYPE_CHECKING:
    from netrake.crawling import Crawl
    from netrake.engine.sending.memory import SiteMemory
    from netrake.engine.stream import Watcher


class Job:
    """The folder that `crawl` or `download` made."""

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

    def stop(self) -> None:
        """Stop the job as Ctrl-C would, whichever program runs it, and wait for that."""
        control.stop(self._folder)

    def exclude(self, pattern: str) -> None:
        """Never ask for such addresses from now on, also in a run that is under way."""
        control.exclude(self._folder, pattern)

    def why(self, address: str) -> Why:
        """What became of an address, which rule decided, and the pages that led to it."""
        with self._reading() as db:
            return explain(db, address)

    def export(
        self, file: str | os.PathLike[str], table: str | None = None, columns: str | Sequence[str] | None = None
    ) -> Exported:
        """Write a table to a .csv, .xlsx, .jsonl or .parquet file, or the kept pages to a .warc.gz."""
        with self._reading() as db:
            return Export(Path(full_path(file)), table, _joined(columns), usual_table(db)).write(db)

    def pages(self) -> Iterator[Page]:
        """The record of each page, in the order read."""
        with self._reading() as db:
            yield from (decode_page(line) for _, line in page_lines(db))

    def files(self) -> Iterator[Path]:
        """Where the file of each row in the table of files lies."""
        return (self.path / row["path"] for row in self.rows("files") if row["path"])

    def rows(self, table: str | None = None, columns: str | Sequence[str] | None = None) -> Iterator[dict[str, Any]]:
        """A table's rows, one at a time, with the columns of a flat export."""
        with self._table(table, columns) as (db, chosen, names):
            yield from ({name: row.get(name) for name in names} for _, row in chosen.rows(db, names, FINAL))

    def table(self, table: str | None = None, columns: str | Sequence[str] | None = None) -> dict[str, list[Any]]:
        """A whole table by columns, each of one type, as `pandas.DataFrame` and `polars.DataFrame` take it."""
        with self._table(table, columns) as (db, chosen, names):
            rows = [row for _, row in chosen.rows(db, names, FINAL)]
        return {name: uniform([row.get(name) for row in rows]) for name in names}

    def rows_after(
        self, cursor: str | None, table: str | None = None, columns: str | Sequence[str] | None = None
    ) -> Generator[tuple[str, dict[str, Any]], None, None]:
        """Rows in the order stored, each with the cursor from which a later call goes on, also as the job grows.

        A row has only its cells that are not empty.
        """
        with self._reading() as db:
            db.execute("BEGIN")
            yield from rows_after(db, cursor, table_named(table or usual_table(db)), names_in_list(_joined(columns)))

    def resume(
        self,
        retry_failed: bool = False,
        *,
        memory: "SiteMemory | None" = None,
        progress: "Watcher | None" = None,
        **settings: Unpack[DownloadKeywords],
    ) -> "Crawl":
        """Go on, with these settings laid over the job's own. Iterate over the result, or call its `run`."""
        from netrake.crawling import Crawl
        from netrake.engine.opening import resume

        return Crawl(lambda: resume(self._folder, settings, retry_failed), self._folder, memory, progress)

    def update(
        self,
        *,
        memory: "SiteMemory | None" = None,
        progress: "Watcher | None" = None,
        **settings: Unpack[DownloadKeywords],
    ) -> "Crawl":
        """Ask again, and mark what is new, changed, same or gone. Iterate over the result, or call its `run`."""
        from netrake.crawling import Crawl
        from netrake.engine.opening import resume

        return Crawl(lambda: resume(self._folder, settings, False, update=True), self._folder, memory, progress)

    def replay(self, **settings: Unpack[ReplayKeywords]) -> Summary:
        """Read the kept pages again with these settings laid over the job's own. No request is made."""
        from netrake.engine.blocking import completed

        return completed(self.replay_async(**settings))

    async def replay_async(self, **settings: Unpack[ReplayKeywords]) -> Summary:
        """`replay`, to be awaited."""
        from netrake.crawling import wait_for_a_loop_just_left
        from netrake.engine.replay import replay

        await wait_for_a_loop_just_left(self._folder)
        return await replay(self._folder, settings)

    @contextmanager
    def _table(
        self, table: str | None, columns: str | Sequence[str] | None
    ) -> Iterator[tuple[sqlite3.Connection, Table, list[str]]]:
        """One snapshot of a table, and the columns to take from it."""
        with self._reading() as db:
            db.execute("BEGIN")
            name = table_named(table or usual_table(db))
            yield db, TABLES[name], columns_of(db, name, names_in_list(_joined(columns)))

    def _reading(self) -> AbstractContextManager[sqlite3.Connection]:
        return reading(self._folder.database)


def _joined(columns: str | Sequence[str] | None) -> str | None:
    return columns if isinstance(columns, str | None) else ",".join(columns)
