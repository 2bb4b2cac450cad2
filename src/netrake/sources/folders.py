"""Walking a local folder. Linked folders are not entered, so the walk ends."""

import os
from collections.abc import Iterator
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from netrake.fetch.local import file_url, path_of, spelled
from netrake.scope.address import normal_form, normal_path

MOST_AT_ONCE = 1000


class Listing(NamedTuple):
    """Some of one folder's entries, apart from its subfolders."""

    url: str
    level: int
    entries: list[os.DirEntry[str]] = []  # noqa: RUF012
    urls: list[str] = []  # noqa: RUF012
    keys: list[str] = []  # noqa: RUF012
    error: str | None = None  # why the folder was not listed; empty if it is too deep


def walk_folder(url: str, most_levels: float, leave_out: Path) -> Iterator[Listing]:
    """Everything in a folder, by name."""
    stack = [(str(path_of(url)), 0)]
    while stack:
        folder, level = stack.pop()
        url = file_url(folder).rstrip("/") + "/"
        if level > most_levels:
            yield Listing(url, level, error="")
            continue
        try:
            with os.scandir(folder) as listing:
                entries = sorted(listing, key=attrgetter("name"))
        except OSError as error:
            yield Listing(url, level, error=error.strerror or "it cannot be listed")
            continue
        files, deeper = [], []
        for entry in entries:
            if not entry.is_dir(follow_symlinks=False):
                files.append(entry)
            elif entry.path != str(leave_out):
                deeper.append((entry.path, level + 1))
        stack += reversed(deeper)
        key = normal_form(url)
        for start in range(0, len(files), MOST_AT_ONCE):
            some = files[start : start + MOST_AT_ONCE]
            joined = "/".join([entry.name for entry in some])  # one call for all is several times quicker
            names, keys = spelled(joined), normal_path(joined.encode(errors="surrogateescape")).split("/")
            yield Listing(url, level, some, [url + name for name in names.split("/")], [key + name for name in keys])
