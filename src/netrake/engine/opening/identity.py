"""What makes a command the same job as before, and what may change once a job has begun."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from netrake.errors import UsageError
from netrake.files.filters import Sieve, filters_of
from netrake.job.flat import reading_of
from netrake.job.folder import Folder
from netrake.scope.address import without_credentials
from netrake.settings import (
    FILES,
    LIMITS,
    REACH,
    READING,
    REPLAYED,
    SEARCH,
    SOURCES,
    Settings,
    changed,
    described,
    names_in,
)

# What a job collects. The rest, such as its pace or its export, may differ in what is still the same command.
_IDENTITY = [*names_in(SOURCES, SEARCH, REACH, FILES, LIMITS, READING), "recipes", "image_hosts"]
_IDENTITY.remove("max_time")  # it limits one run, not the job
_FIXED = (
    "sources",
    "lists",
    "search",
    "lang",
    "region",
    "recipes",
    "image_hosts",
    "column",
    "ignore_case",
    "output",
    "download",
    "mode",
    "keep_folders",
    "save_pages",
    "list_only",
)
_IN_WORDS = {"sources": "the sources", "lists": "the list", "download": "the command"}


def command_of(settings: Settings, lists: Sequence[Path]) -> dict[str, Any]:
    """A command as a job remembers it. A list counts by its content, so it may move or come through a pipe."""
    return as_json(settings, _IDENTITY) | {"lists": [_digest(path) for path in lists]}


def as_json(settings: Settings, names: list[str]) -> dict[str, Any]:
    return {name: json.loads(json.dumps(getattr(settings, name))) for name in names}


def continued(folder: Folder, settings: Settings, command: dict[str, Any], first: dict[str, Any]) -> Settings:
    """The settings with which a command goes on with the folder's job. Raises UsageError if that is another job."""
    if command == first and not folder.toml.exists():
        return settings
    stored = Settings(**folder.read_settings())
    if command == first:  # what `resume` and `replay` changed since still applies
        kept = {name: getattr(stored, name) for name in _IDENTITY}
        return replace(settings, **kept, key=settings.key or stored.key)
    now = as_json(stored, _IDENTITY) | {"lists": first["lists"]}
    if differing := [name for name in command if command[name] != now[name]]:
        raise _different(folder, differing)
    return settings


def is_guests_job(stored: Settings, urls: Sequence[str], download: bool) -> bool:
    """A job that its owner began may hold sign-ins and local sources, which are not a guest's to use."""
    sources = tuple(without_credentials(url.strip()) for url in urls)
    return stored.untrusted_sources and (stored.download, stored.sources) == (download, sources)


def has_edited_lists(folder: Folder, settings: Settings, command: dict[str, Any], first: dict[str, Any]) -> bool:
    """Whether the job's own list files hold something else now. What comes through a pipe has no name to go by."""
    if command["lists"] == first["lists"] or not folder.toml.exists():
        return False
    are_files = all(name != "-" and Path(name).is_file() for name in settings.lists)
    return are_files and tuple(settings.lists) == folder.read_settings().get("lists")


def changed_job(stored: Settings, values: Mapping[str, Any]) -> Settings:
    """A job's settings with new ones laid over them, less those that served only what was replaced.

    A table is chosen for one file, columns for one table, and hops for --external follow.
    """
    if values.get("export", stored.export) != stored.export:
        stored = replace(stored, table=None, columns=None)
    if values.get("external", "follow") != "follow":
        kept = stored.external_only if values["external"] == "files" and stored.download else ()
        stored = replace(stored, external_hops=1, external_depth=0, external_only=kept)
    settings = changed(stored, values)
    if "columns" not in values and _table_of(settings) != _table_of(stored):
        return replace(settings, columns=None)
    return settings


def is_fixed(name: str, download: bool) -> bool:
    """Whether a setting holds for the whole of a job, so that neither `resume` nor `replay` can change it."""
    return name in _FIXED or (download and name in REPLAYED)


def _table_of(settings: Settings) -> str:
    return settings.table or str(reading_of(settings)["table"])


def check_resumable(folder: Folder, stored: Settings, values: Mapping[str, Any]) -> None:
    """Raises UsageError for a change that `resume` cannot make."""
    wanted = changed(stored, values)
    if stored.download and not stored.save_pages and _saves_pages(wanted) and not _saves_pages(stored):
        raise UsageError("The pages read so far were not saved as files. For those, start a new job with another -o.")
    for name in values:
        if getattr(wanted, name) == getattr(stored, name):
            continue
        if name in _FIXED:
            way_out = "Start a new job with another -o."
            if name == "list_only" and stored.list_only:
                way_out = "To fetch the listed files, export them and give that file to `netrake download --from`."
            raise UsageError(f"Once a job has begun, {_called(name)} cannot change. {way_out}")
        if name in REPLAYED and stored.download:
            raise UsageError(f"A change of {_called(name)} would miss the files taken so far. Start a new job.")
        if name in REPLAYED:
            raise UsageError(
                f"A change of {_called(name)} would miss the pages read so far. Give it to "
                f"`netrake replay {folder.name}`, which reads them again with no request, then resume."
            )


def _saves_pages(settings: Settings) -> bool:
    return bool(settings.types) and Sieve(filters_of(settings)).wants("pages")


def _different(folder: Folder, differing: list[str]) -> UsageError:
    changers = sorted({"replay" if name in REPLAYED else "resume" for name in differing})
    commands = " and ".join(f"`netrake {changer} {folder.name}`" for changer in changers)
    change = f"To change that job, use {commands} with the new flags. " if set(differing).isdisjoint(_FIXED) else ""
    return UsageError(
        f"{folder.name} holds a different job (it differs in {', '.join(map(_called, differing))}). "
        f"{change}For a new job, give another folder with -o."
    )


def _called(name: str) -> str:
    return _IN_WORDS.get(name) or described()[name].flag


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
