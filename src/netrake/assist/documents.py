"""Gathering documents: roots to crawl, what a crawl found, and a list that the user picks from that.

Each crawl is an ordinary download. The roots, the choices and the list are kept in one small database beside the jobs.
"""

import csv
import io
import re
import sqlite3
from collections.abc import Collection, Generator, Iterator, Mapping
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct

from netrake.assist.forms import shown_source
from netrake.assist.overview import glance
from netrake.assist.tree import Found, document_line, documents_under, root_in, tree_lines
from netrake.assist.wording import in_form_words
from netrake.assist.workspace import Workspace
from netrake.engine.storing.harvest import local_folders
from netrake.errors import JobError, UsageError
from netrake.fetch.local import path_of
from netrake.job.control import read_report
from netrake.job.database import explained, fact, reading, set_fact
from netrake.job.delivery import copy_file
from netrake.job.folder import Folder
from netrake.job.tables import TABLES
from netrake.job.writers import write_table
from netrake.settings import full_path
from netrake.sources.given import settled

SCREENFUL = 200
Into = Literal["tree", "spreadsheet", "folder"]

_NUMBERS = {
    "level": ("“Level of depth”", 1000),
    "most_in_tree": ("“Most items in tree”", 5000),
}
_SCHEMA = """PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS deleted (number INTEGER PRIMARY KEY);
CREATE TABLE IF NOT EXISTS list (number INTEGER PRIMARY KEY, url TEXT NOT NULL UNIQUE, root TEXT NOT NULL, page TEXT);
"""


class Options(Struct):
    level: int = 2  # 1 is the root's own documents
    most_in_tree: int = 1000
    domain_restricted: bool = True
    file_filter: str = ""  # names such as *.pdf; without any, every file and page
    only_filtered: bool = True  # of a crawl into the content folder
    content_folder: str = ""

    @classmethod
    def typed(cls, values: Mapping[str, Any]) -> "Options":
        for name, (label, most) in _NUMBERS.items():
            text = str(values.get(name, 1)).strip()
            if not (text.isascii() and text.isdecimal() and len(text) < 9 and 1 <= int(text) <= most):
                raise UsageError(f"{label} takes a whole number from 1 to {most:,}.")
        return msgspec.convert(values, cls, strict=False)

    def settings(self, into: Into) -> dict[str, Any]:
        values: dict[str, Any] = {"download": True, "mode": "site", "depth": self.level - 1, "scope": "domain"}
        if self.domain_restricted:
            values["external"] = "ignore"
        else:
            values |= {"external": "follow", "external_depth": "rest", "external_hops": "unlimited"}
        is_filtered = into != "folder" or self.only_filtered
        names = re.split(r"[,;\s]+", self.file_filter.strip()) if is_filtered else []
        names = [f"*.{name.lstrip('.')}" if re.fullmatch(r"\.?\w+", name) else name for name in names if name != "*.*"]
        return values | {"types": ["all"], "name": names, "list_only" if into != "folder" else "keep_folders": True}

    def target(self) -> str:
        if not self.content_folder.strip():
            raise UsageError("Choose the content folder first.")
        path = Path(full_path(self.content_folder.strip()))
        with explained(path):
            path.mkdir(parents=True, exist_ok=True)
        return str(path)


class Documents:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def state(self, found_offset: int, list_offset: int) -> dict[str, Any]:
        with self._open() as db:
            job, count = _job(db, "crawl"), _count(db)
            is_tree = _is_tree(db)
            found = _found(db, 0 if is_tree else _within(found_offset, count))
            listed = db.execute("SELECT count(*) FROM list").fetchone()[0]
            rows = db.execute(
                "SELECT * FROM list ORDER BY number LIMIT ? OFFSET ?", (SCREENFUL, _within(list_offset, listed))
            )
            with closing(found):
                lines = tree_lines(_roots(db), found) if is_tree else [*map(document_line, islice(found, SCREENFUL))]
            return {
                "options": _options(db),
                "roots": list(map(shown_source, _roots(db))),
                "into": fact(db, "into", "tree"),
                "crawl": job and _progress(job),
                "loading": (loading := _job(db, "loading")) and _progress(loading),
                "is_tree": is_tree,
                "found": {"lines": lines, "count": count, "offset": _within(found_offset, count)},
                "list": {
                    "lines": [document_line(Found(*row)) for row in rows],
                    "count": listed,
                    "offset": _within(list_offset, listed),
                },
                "screenful": SCREENFUL,
            }

    def set_options(self, options: Options) -> None:
        with self._open(writing=True) as db:
            set_fact(db, "options", msgspec.to_builtins(options))

    def add_root(self, typed: str) -> None:
        with self._open(writing=True) as db:
            set_fact(db, "roots", list(dict.fromkeys([*_roots(db), settled(typed)])))

    def start(self, into: Into) -> Folder:
        with self._open() as db:
            roots, options = _roots(db), _options(db)
            _require_rest(db, "crawl")
        if not roots:
            raise UsageError("There is nothing to crawl. Give an address or a folder as the target, and add it.")
        job = self._workspace.start(
            {"sources": roots, **options.settings(into)}, options.target() if into == "folder" else ""
        )
        with self._open(writing=True) as db:
            db.execute("DELETE FROM deleted")
            set_fact(db, "crawl", str(job.path))
            set_fact(db, "into", into)
        return job

    def delete_found(self, keys: Collection[str]) -> None:
        """A root goes with all that was found under it."""
        with self._open(writing=True) as db:
            db.executemany("INSERT OR IGNORE INTO deleted VALUES (?)", [(each.number,) for each in _chosen(db, keys)])
            gone = set(map(root_in, keys))
            set_fact(db, "roots", [root for root in fact(db, "roots", []) if root not in gone])

    def clear_found(self) -> None:
        """The job stays among the jobs."""
        with self._open(writing=True) as db:
            _require_rest(db, "crawl")
            db.execute("DELETE FROM deleted")
            db.execute("DELETE FROM facts WHERE name IN ('roots', 'crawl', 'into')")

    def move(self, keys: Collection[str] | None) -> None:
        """Put what was chosen on the list, or with None all that was found."""
        with self._open(writing=True) as db:
            found = _found(db, 0) if keys is None else _chosen(db, keys)
            db.executemany("INSERT OR IGNORE INTO list VALUES (NULL, ?, ?, ?)", (each[1:] for each in found))

    def add_file(self, typed: str) -> None:
        url = settled(typed)
        if not url.startswith("file:") or url.endswith("/"):
            raise UsageError(f"{typed} is not a file on this machine. Add an address or a folder as a target.")
        with self._open(writing=True) as db:
            db.execute("INSERT OR IGNORE INTO list VALUES (NULL, ?, ?, NULL)", (url, url.rpartition("/")[0] + "/"))

    def delete_listed(self, numbers: Collection[int] | None) -> None:
        with self._open(writing=True) as db:
            if numbers is None:
                db.execute("DELETE FROM list")
            db.executemany("DELETE FROM list WHERE number = ?", zip(numbers or ()))

    def write_spreadsheet(self, path: Path, of: Literal["list", "found"]) -> None:
        with self._open() as db:
            rows = db.execute("SELECT url, root FROM list") if of == "list" else (each[1:3] for each in _found(db, 0))
            write_table(
                path, path.suffix, ["url", "root"], ([*map(shown_source, row)] for row in rows), (), "documents"
            )

    def load(self) -> int:
        """Bring the list's documents into the content folder. Gives how many were local, and so are there now."""
        on_the_web, local = io.StringIO(), 0
        with self._open() as db:
            _require_rest(db, "loading")
            if not db.execute("SELECT 1 FROM list").fetchone():
                raise UsageError("The document list is empty. Move something there first.")
            target, writer = _options(db).target(), csv.writer(on_the_web)
            for url, root, page in db.execute("SELECT url, root, page FROM list"):
                if url.startswith("file:"):
                    copy_file(path_of(url), Path(target, *local_folders(url, root), path_of(url).name))
                    local += 1
                else:
                    writer.writerow((url, root, page))
        job = None
        if on_the_web.tell():
            listed = self._workspace.keep_upload("documents.csv", f"url,root,page\n{on_the_web.getvalue()}".encode())
            # A file that is named is always taken. This type adds the named pages, and nothing that they link to.
            values = {"download": True, "lists": [str(listed)], "types": ["pages"], "keep_folders": True}
            job = str(self._workspace.start(values, target).path)
        with self._open(writing=True) as db:
            set_fact(db, "loading", job)
        return local

    @contextmanager
    def _open(self, writing: bool = False) -> Iterator[sqlite3.Connection]:
        home = self._workspace.home
        with explained(home):
            home.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(home / ".documents.db", isolation_level=None, timeout=30)) as db:
                db.executescript(_SCHEMA + ("BEGIN IMMEDIATE" if writing else "BEGIN"))
                yield db
                db.commit()


def _options(db: sqlite3.Connection) -> Options:
    return msgspec.convert(fact(db, "options", {}), Options)


def _roots(db: sqlite3.Connection) -> list[str]:
    return list(fact(db, "roots", []))


def _job(db: sqlite3.Connection, purpose: str) -> Folder | None:
    folder = Folder(Path(path)) if (path := fact(db, purpose)) else None
    return folder if folder and folder.database.is_file() else None


def _progress(job: Folder) -> dict[str, Any]:
    return {"problem": in_form_words(read_report(job).problem)} | glance(job)


def _require_rest(db: sqlite3.Connection, purpose: str) -> None:
    if (job := _job(db, purpose)) and job.is_running():
        raise JobError("That is still running. Wait for it, or press Stop.")


def _within(offset: int, count: int) -> int:
    return max(min(offset, (count - 1) // SCREENFUL * SCREENFUL), 0)


def _count(db: sqlite3.Connection) -> int:
    if not (job := _job(db, "crawl")):
        return 0
    with reading(job.database) as crawl:
        return max(int(fact(crawl, "files", [0])[0] - db.execute("SELECT count(*) FROM deleted").fetchone()[0]), 0)


def _is_tree(db: sqlite3.Connection) -> bool:
    return fact(db, "into") != "spreadsheet" and _count(db) <= _options(db).most_in_tree


def _found(db: sqlite3.Connection, offset: int) -> Generator[Found, None, None]:
    """Less those that were deleted, from this one on."""
    if job := _job(db, "crawl"):
        deleted = {number for (number,) in db.execute("SELECT number FROM deleted")}
        with reading(job.database) as crawl:
            sql = (
                "SELECT seq FROM files WHERE seq NOT IN (SELECT value FROM json_each(?)) ORDER BY seq LIMIT 1 OFFSET ?"
            )
            if first := crawl.execute(sql, (str(list(deleted)), offset)).fetchone():
                yield from (each for each in _files_from(crawl, first[0]) if each.number not in deleted)


def _files_from(crawl: sqlite3.Connection, number: int) -> Iterator[Found]:
    rows = TABLES["files"].rows(crawl, ["url", "root", "page"], number - 1)
    return (Found(number, **row) for number, row in rows)


def _chosen(db: sqlite3.Connection, keys: Collection[str]) -> list[Found]:
    if not (job := _job(db, "crawl")):
        return []
    if all(map(str.isdecimal, keys)):
        with reading(job.database) as crawl:
            return [each for number in sorted(map(int, keys)) for each in islice(_files_from(crawl, number), 1)]
    found = {each.number: each for each in _found(db, 0)}
    return [found[number] for number in documents_under(tree_lines(_roots(db), found.values()), keys)]
