"""From a command to a locked job that is ready to run: a new one, the same one again, or one resumed."""

import hashlib
import json
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from netrake.engine.checks import check
from netrake.engine.credentials import Credentials
from netrake.engine.messages import Brief
from netrake.errors import UsageError
from netrake.fetch.local import path_of
from netrake.job.addresses import State
from netrake.job.database import connect, explained, fact, set_fact
from netrake.job.export import FORMATS
from netrake.job.flat import reading_of
from netrake.job.folder import Folder
from netrake.job.secrets import Secrets
from netrake.job.store import Store
from netrake.scope.address import credentials_in, parse_typed
from netrake.scope.reach import Reach
from netrake.settings import LIMITS, REACH, READING, SOURCES, Settings, changed, checked, described, names_in
from netrake.sources import ranges
from netrake.sources.given import settled

# What a job collects. The rest, such as its pace or its export, may differ in what is still the same command.
_IDENTITY = names_in(SOURCES, REACH, LIMITS, READING)
_WALK = [*names_in(REACH), "sitemap", "ignore_robots", "allow_private"]
_FIXED = ("sources", "lists", "column", "ignore_case", "output")
_REPLAYED = {"records", "induce", "fields", "field", "markdown"}
_SECRET = ("header", "proxy")


@dataclass
class OpenJob:
    folder: Folder
    settings: Settings
    store: Store
    secrets: Secrets
    reach: Reach
    brief: Brief
    last_written: float
    was_done: bool


@contextmanager
def start(given: Mapping[str, Any], temporary: bool) -> Iterator[OpenJob]:
    """Open the job that a command names. With no `output`, a `temporary` job is gone when it closes."""
    values = checked(given)
    typed = values.get("sources", ())
    settings = Settings(**{**values, "sources": tuple(map(settled, typed))})
    check(settings)
    cookies = _read_cookies(settings)
    with ExitStack() as stack:
        scratch = (
            Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="netrake-")))
            if settings.lists or temporary
            else Path()
        )
        with explained(scratch):
            lists = [
                _take_list(name, settings.column, scratch / str(number)) for number, name in enumerate(settings.lists)
            ]
        folder = Folder(Path(settings.output or (scratch / "job" if temporary else _default_name(settings))).absolute())
        if folder.path.is_file() or folder.path.name.lower().endswith(FORMATS):
            raise UsageError(
                f"-o names the job's folder, and {folder.name} is a file's name. For a table, "
                f"use --export {folder.name}."
            )
        stack.enter_context(explained(folder.path))
        folder.path.mkdir(parents=True, exist_ok=True)
        store, secrets = _hold(folder, stack)

        command = _identity(settings) | {"lists": [_digest(path) for path in lists]}
        if (first := fact(store.db, "command")) and first != command:
            if not (fact(store.db, "done") and not store.counts[State.READ]):
                settings = _same_command(folder, settings, command, first)
            else:  # it read nothing, so there is nothing to protect
                store.clear()
                first = None
        elif first and folder.toml.exists():  # what `resume` changed since still applies
            stored = Settings(**folder.read_settings())
            settings = replace(settings, **{name: getattr(stored, name) for name in _IDENTITY})
        if not first:
            set_fact(store.db, "command", command)
            for number, path in enumerate(lists):
                folder.list_copy(number).parent.mkdir(mode=0o700, exist_ok=True)  # a list may hold passwords
                shutil.copyfile(path, folder.list_copy(number))
        for text in typed:
            if (login := credentials_in(text)) and not text.startswith("file:"):
                Credentials.keep_login(secrets, parse_typed(next(ranges.expand(text)))[0], login)
        yield _ready(folder, settings, store, secrets, cookies, False)


@contextmanager
def resume(folder: Folder, given: Mapping[str, Any], retry_failed: bool) -> Iterator[OpenJob]:
    """Open a job as it was left, with the given settings laid over its own."""
    values = checked(given)
    folder.require()
    with ExitStack() as stack:
        stack.enter_context(explained(folder.path))
        stored = folder.read_settings()
        for name in _FIXED:
            if name in values and values[name] != stored.get(name, described()[name].default):
                raise UsageError(
                    f"{described()[name].flag} cannot change once a job has begun. Start a new job with another -o."
                )
        for name in values.keys() & _REPLAYED:
            if changed(Settings(**stored), {name: values[name]}) != Settings(**stored):
                flag = described()[name].flag
                raise UsageError(
                    f"{flag} would leave the pages read so far without it. Give it to `netrake replay {folder.name}`, "
                    "which reads them again with no request, then resume."
                )
        store, secrets = _hold(folder, stack)
        if not fact(store.db, "command"):
            raise UsageError(f"{folder.name} was stopped before it began. Run its `netrake crawl` command again.")
        kept = checked(json.loads(secrets.get("settings") or "{}"))
        settings = Settings(**stored | kept)
        if "export" in values:
            settings = replace(settings, table=None, columns=None)
        settings = changed(settings, values)
        yield _ready(folder, settings, store, secrets, _read_cookies(settings), retry_failed)


def _hold(folder: Folder, stack: ExitStack) -> tuple[Store, Secrets]:
    stack.enter_context(folder.locked())
    db = stack.enter_context(closing(connect(folder.database, create=True)))
    return Store(db), stack.enter_context(closing(Secrets(folder.secrets)))


def _ready(
    folder: Folder, settings: Settings, store: Store, secrets: Secrets, cookies: dict[str, bytes], retry_failed: bool
) -> OpenJob:
    brief, db = check(settings), store.db
    last_written = fact(db, "written", 0.0)
    walk = _as_json(settings, _WALK)
    done = fact(db, "done", False)
    if fact(db, "walk", walk) != walk:
        store.forget_ways()
        done = False
    if store.counts[State.FAILED] and (retry_failed or (done and not store.counts[State.READ])):
        store.requeue(State.FAILED)
        done = False
    store.requeue(State.PARKED)
    set_fact(db, "walk", walk)
    set_fact(db, "reading", reading_of(settings))
    set_fact(db, "done", done)

    kept = {name: value for name in _SECRET if (value := getattr(settings, name))}
    secrets.put("settings", json.dumps(kept).encode() if kept else None)
    for site, jar in cookies.items():
        secrets.put(f"cookies {site}", jar)
    if cookies or any(line.lower().startswith(("cookie", "authorization")) for line in settings.header):
        set_fact(db, "signed_in", True)
    secrets.commit()
    folder.write_settings(settings)
    store.commit()
    return OpenJob(
        folder, settings, store, secrets, Reach(settings, fact(db, "signed_in", False)), brief, last_written, done
    )


def _same_command(folder: Folder, settings: Settings, command: dict[str, Any], first: dict[str, Any]) -> Settings:
    """A command that is not the job's first may still be the one that `resume` has made of it."""
    now = _identity(Settings(**folder.read_settings())) | {"lists": first["lists"]}
    differing = [name for name in command if command[name] != now[name]]
    if not differing:
        return settings
    flags = ", ".join(
        "the sources" if name == "sources" else "the list" if name == "lists" else described()[name].flag
        for name in differing
    )
    changer = "replay" if _REPLAYED.issuperset(differing) else "resume"
    way_out = f"To change that job, use `netrake {changer} {folder.name}` with the new flags. "
    way_out *= set(differing).isdisjoint(_FIXED)
    raise UsageError(
        f"{folder.name} holds a different job (it differs in {flags}). {way_out}For a new job, "
        "give another folder with -o."
    )


def _identity(settings: Settings) -> dict[str, Any]:
    return _as_json(settings, _IDENTITY)


def _as_json(settings: Settings, names: list[str]) -> dict[str, Any]:
    return {name: json.loads(json.dumps(getattr(settings, name))) for name in names}


def _take_list(name: str, column: str | None, spool: Path) -> Path:
    """A file that holds the list and can be read more than once, which stdin and pipes cannot."""
    from netrake.sources.lists import AddressList

    path = Path(name)
    if name != "-" and (path.is_dir() or not path.exists()):
        raise UsageError(
            f"There is no file {name}. --from takes a text, CSV or xlsx file of addresses, or - for stdin."
        )
    if name == "-" or not path.is_file():
        with sys.stdin.buffer if name == "-" else path.open("rb") as source, spool.open("wb") as copy:
            shutil.copyfileobj(source, copy)
        path = spool
    AddressList(path, name, column)
    return path


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _read_cookies(settings: Settings) -> dict[str, bytes]:
    if not settings.cookies:
        return {}
    from netrake.fetch.cookies import read_cookies_file

    return {site: jar.dump() for site, jar in read_cookies_file(Path(settings.cookies)).items()}


def _default_name(settings: Settings) -> str:
    """The suffix keeps the folder for example.com from being taken as a source the next time."""
    if not settings.sources:
        name = "stdin" if settings.lists[0] == "-" else Path(settings.lists[0]).stem
    elif settings.sources[0].startswith("file:"):
        name = path_of(settings.sources[0]).stem
    else:
        name = re.sub(r"^\w+://(www\.)?", "", settings.sources[0])
    return re.sub(r"[^\w.]+", "-", name).strip("-.")[:60] + "-job"
