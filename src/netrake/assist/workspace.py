"""The jobs that a user works with, and the files that they bring. New jobs go into one folder."""

import hashlib
import os
import string
import threading
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from netrake.assist.detached import Order, launch
from netrake.assist.forms import filled
from netrake.assist.inheriting import secret_settings
from netrake.engine.opening import default_name
from netrake.engine.opening.revising import revise
from netrake.errors import NetrakeError, UsageError
from netrake.fetch.browser.finding import has_screen
from netrake.files.names import safe_part
from netrake.job.database import explained
from netrake.job.folder import Folder, replacing
from netrake.job.home import free_name, jobs_in
from netrake.job.removal import delete_job
from netrake.settings import Settings, checked, full_path
from netrake.sources.given import settled

MOST_ENTRIES = 2000


class Workspace:
    def __init__(self, home: str, defaults: Mapping[str, Any]) -> None:
        """`defaults` are settings for new jobs."""
        self.home, self.defaults = Path(full_path(home)), checked(defaults)
        self._opened = self.home / ".opened.txt"
        self._naming = threading.Lock()

    def jobs(self) -> list[Folder]:
        """Its own, those where the command line would have put them, and those that were opened from elsewhere."""
        elsewhere = [Folder(Path(line)) for line in self._remembered()]
        found = [*jobs_in(self.home), *jobs_in(Path.cwd()), *(each for each in elsewhere if each.toml.is_file())]
        return list({folder.path: folder for folder in found}.values())

    def open(self, path: str) -> Folder:
        folder = Folder(Path(full_path(path)))
        folder.require()
        if folder.path not in (each.path for each in self.jobs()):
            with explained(self.home):
                self.home.mkdir(parents=True, exist_ok=True)
                with replacing(self._opened) as partial:
                    partial.write_text("\n".join([*self._remembered(), str(folder.path)]), "utf-8")
        return folder

    def start(self, values: Mapping[str, Any], deliver_to: str = "", like: Folder | None = None) -> Folder:
        """A new job from a form's values, in a process of its own. If it is refused, no folder is left.

        It takes the sign-in, headers and proxy of the job that it is `like`.
        """
        given = {**self.defaults, **(secret_settings(like, filled(values)) if like else {}), **filled(values)}
        output = given.pop("output", None)
        folder = Folder(Path(full_path(output))) if output else self._new_folder(given)
        try:
            launch(
                Order(
                    "start", str(folder.path), given, deliver_to=deliver_to, signed_in_as=str(like.path) if like else ""
                )
            )
        except NetrakeError:
            if not output:
                with suppress(NetrakeError, OSError):
                    delete_job(folder) if folder.database.exists() else folder.path.rmdir()
            raise
        return self.open(str(folder.path))

    def revise(self, folder: Folder, values: Mapping[str, Any]) -> None:
        """Go on with a job under a form's values."""
        reading, given = revise(folder, filled(values))
        launch(Order("resume", str(folder.path), given, replay=reading))

    def keep_upload(self, name: str, content: bytes) -> Path:
        """A browser does not tell where a file lies, so a job names this copy. It may hold passwords."""
        path = self.home / ".uploads" / hashlib.sha256(content).hexdigest()[:12] / safe_part(name.strip(". ") or "file")
        with explained(self.home):
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.write_bytes(content)
        return path

    def _new_folder(self, given: Mapping[str, Any]) -> Folder:
        named = checked({name: given.get(name) for name in ("sources", "lists", "search")})
        if not any(named.values()):
            raise UsageError("Nothing to read. Give an address, words to search for, a list or a folder.")
        named["sources"] = tuple(map(settled, named.get("sources", ())[:1]))
        stem = default_name(Settings(**named))
        with self._naming, explained(self.home):
            path = self.home / free_name(self.home, stem.removesuffix("-job") or "job")
            path.mkdir(parents=True)
        return Folder(path)

    def _remembered(self) -> list[str]:
        try:
            return self._opened.read_text("utf-8").splitlines()
        except (OSError, UnicodeError):
            return []


def show_folder(path: Path) -> None:
    """In this machine's file manager. Only a folder, as the system would run or open a file."""
    if not path.is_dir():
        raise UsageError(f"{path} is gone. It may have been moved or deleted.")
    if not has_screen() or click.launch(str(path)):
        raise UsageError(f"No file manager could be opened here. The folder is {path}.")


def folder_listing(typed: str, with_files: bool) -> dict[str, Any]:
    """For choosing a folder or a file on this machine. Hidden entries can be typed, but are not listed."""
    path = Path(full_path(typed.strip() or "."))
    try:
        with os.scandir(path) as found:
            entries = [
                (not each.is_dir(), each.name) for each in found if each.name[0] != "." and each.name.isprintable()
            ]
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise UsageError(f"Cannot open the folder {path} ({cause}). Check its spelling.") from None
    entries = sorted((each for each in entries if with_files or not each[0]), key=lambda e: (e[0], e[1].casefold()))
    drives = (f"{letter}:\\" for letter in string.ascii_uppercase) if os.name == "nt" else ()
    return {
        "path": str(path),
        "parent": None if path.parent == path else str(path.parent),
        "places": [str(Path.home()), *(drive for drive in drives if Path(drive).exists())],
        "entries": [
            {"name": name, "path": str(path / name), "is_file": is_file} for is_file, name in entries[:MOST_ENTRIES]
        ],
        "more": max(len(entries) - MOST_ENTRIES, 0),
    }
