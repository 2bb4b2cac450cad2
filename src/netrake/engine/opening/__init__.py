"""From a command to a locked job that is ready to run: a new one, the same one again, or one resumed."""

import json
import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from msgspec import structs

from netrake.engine.opening.checks import check
from netrake.engine.opening.identity import (
    as_json,
    changed_job,
    check_resumable,
    command_of,
    continued,
    has_edited_lists,
)
from netrake.engine.opening.lists import scratch, take_lists
from netrake.engine.opening.secrets import keep_logins, keep_secrets, read_cookies
from netrake.engine.opening.shelf import shelf_for
from netrake.engine.opening.window import pages_to_show, show_pages
from netrake.engine.shared.open_job import OpenJob, Shelf
from netrake.engine.storing.sign_ins import ask_again
from netrake.engine.storing.updating import begin_update
from netrake.engine.visits.messages import Brief
from netrake.errors import UsageError
from netrake.fetch.local import path_of
from netrake.job import power_cuts
from netrake.job.addresses import State
from netrake.job.database import connect, explained, fact, set_fact
from netrake.job.endings import is_due_for_update, was_cut_short
from netrake.job.export import FORMATS
from netrake.job.flat import reading_of
from netrake.job.folder import Folder, replacing
from netrake.job.secrets import Secrets
from netrake.job.store import Store
from netrake.scope.address import without_credentials
from netrake.scope.reach import Reach
from netrake.settings import FILES, REACH, SEARCH, Settings, checked, names_in
from netrake.sources.given import settled

_WALK = [*names_in(REACH, FILES, SEARCH), "accept", "sitemap", "ignore_robots", "allow_private"]


@contextmanager
def start(given: Mapping[str, Any], temporary: bool, any_text: bool = False) -> Iterator[OpenJob]:
    """Open the job that a command names. With no `output`, a `temporary` job is gone when it closes."""
    values = checked(given)
    typed = values.get("sources", ())
    if values.get("untrusted_sources"):  # not even whether such a file exists is looked up
        sources = tuple(without_credentials(text.strip()) for text in typed)
    else:
        sources = tuple(settled(text, values.get("download", False), any_text) for text in typed)
    settings = Settings(**{**values, "sources": sources})
    made = _made_from(settings)  # a wrong call is refused before a folder is made
    cookies = read_cookies(settings)
    with ExitStack() as stack:
        lists = take_lists(settings, stack)
        folder = _make_folder(settings, temporary, stack)
        store, secrets = _hold(folder, stack)
        if (kept := _begin_or_continue(folder, store, settings, lists)) != settings:
            made = _made_from(kept)
        keep_logins(store, secrets, typed)
        if is_due_for_update(store.db):
            begin_update(store, kept.key)
        job = _ready(folder, kept, made, store, secrets, cookies, retry_failed=False)
        yield replace(job, brief=structs.replace(job.brief, prints_text=False)) if temporary else job


@contextmanager
def resume(folder: Folder, given: Mapping[str, Any], retry_failed: bool, update: bool = False) -> Iterator[OpenJob]:
    """Open a job as it was left, with the given settings laid over its own.

    To `update` a job whose last run was cut short is to finish that run.
    """
    values = checked(given)
    folder.require()
    with ExitStack() as stack:
        store, secrets = _hold(folder, stack)
        if not fact(store.db, "command"):
            raise UsageError(f"{folder.name} was stopped before it began. Run its first command again.")
        kept = checked(json.loads(secrets.get("settings") or "{}"))
        settings = Settings(**folder.read_settings() | kept)
        check_resumable(folder, settings, values)
        settings = changed_job(settings, values)
        retry_failed = retry_failed or _came_to_nothing(store)
        if update and not was_cut_short(store.db):
            begin_update(store, settings.key)
        signs_in = values.get("sign_in", False) or values.get("show_page") == "always"
        is_gone = "cookies" not in values and not Path(settings.cookies or "").is_file()  # the job has its cookies
        cookies = {} if is_gone else read_cookies(settings)
        yield _ready(folder, settings, _made_from(settings), store, secrets, cookies, retry_failed, signs_in)


@contextmanager
def held(folder: Folder, create: bool = False) -> Iterator[Store]:
    """A job's store, locked for writing."""
    with explained(folder.path), folder.locked(), closing(connect(folder.database, create)) as db:
        power_cuts.mend(store := Store(db), folder)  # first, as a restart goes unseen once the job has been written
        yield store


def _made_from(settings: Settings) -> tuple[Brief, Shelf]:
    return check(settings), shelf_for(settings)


def _make_folder(settings: Settings, temporary: bool, stack: ExitStack) -> Folder:
    name = settings.output or (scratch(stack) / "job" if temporary else default_name(settings))
    folder = Folder(Path(name).absolute())
    if folder.path.is_file() or folder.path.name.lower().endswith(FORMATS):
        raise UsageError(
            f"-o names the job's folder, and {folder.name} is a file's name. For a table, use --export {folder.name}."
        )
    stack.enter_context(explained(folder.path))
    folder.path.mkdir(parents=True, exist_ok=True)
    return folder


def _begin_or_continue(folder: Folder, store: Store, settings: Settings, lists: list[Path]) -> Settings:
    """Gives the settings to run with."""
    command, first = command_of(settings, lists), fact(store.db, "command")
    came_to_nothing = _came_to_nothing(store)  # so there is nothing to protect
    if not first or came_to_nothing:
        store.clear()
    elif has_edited_lists(folder, settings, command, first):
        edited = first | {"lists": command["lists"]}
        settings, command = continued(folder, settings, command, edited), edited
        store.forget_inputs()
    else:
        return continued(folder, settings, command, first)
    set_fact(store.db, "command", command)
    for number, path in enumerate(lists):
        folder.list_copy(number).parent.mkdir(mode=0o700, exist_ok=True)  # a list may hold passwords
        with replacing(folder.list_copy(number), lasting=True) as partial:
            shutil.copyfile(path, partial)
    return settings


def _came_to_nothing(store: Store) -> bool:
    table = "files" if fact(store.db, "command", {}).get("download") else "pages"
    return fact(store.db, "done", False) and not store.run(f"SELECT 1 FROM {table} LIMIT 1").fetchone()


def _hold(folder: Folder, stack: ExitStack) -> tuple[Store, Secrets]:
    return stack.enter_context(held(folder, create=True)), stack.enter_context(closing(Secrets(folder.secrets)))


def _ready(
    folder: Folder,
    settings: Settings,
    made: tuple[Brief, Shelf],
    store: Store,
    secrets: Secrets,
    cookies: dict[str, bytes],
    retry_failed: bool,
    signs_in: bool = False,
) -> OpenJob:
    (brief, shelf), db = made, store.db
    last_written = fact(db, "written", 0.0)
    walk = as_json(settings, _WALK)
    done = fact(db, "done", False)
    if fact(db, "walk", walk) != walk:
        store.forget_ways()
        done = False
    if store.counts[State.FAILED] and retry_failed:
        store.requeue(State.FAILED)
        done = False

    sign_ins = fact(db, "signed_in", 0)
    keep_secrets(settings, store, secrets, cookies)
    is_needed = fact(db, "needs") and fact(db, "signed_in", 0) == sign_ins
    if (signs_in or is_needed or not (done or fact(db, "fed"))) and (pages := pages_to_show(settings, shelf.book)):
        show_pages(pages, settings, brief, db, secrets)
    if (signed_in := fact(db, "signed_in", 0)) and ask_again(store, signed_in > sign_ins):
        done = False
    store.requeue(State.PARKED)
    set_fact(db, "walk", walk)
    set_fact(db, "reading", reading_of(settings))
    set_fact(db, "done", done)
    set_fact(db, "ended", None)
    secrets.commit()
    folder.write_settings(settings)
    store.commit()
    reach, brief = Reach(settings, bool(signed_in)), structs.replace(brief, signed_in=bool(signed_in))
    return OpenJob(folder, settings, store, secrets, reach, brief, last_written, done, shelf)


def default_name(settings: Settings) -> str:
    """The suffix keeps the folder for example.com from being taken as a source the next time."""
    if not settings.sources and not settings.lists:
        name = settings.search[0]
    elif not settings.sources:
        name = "stdin" if settings.lists[0] == "-" else Path(settings.lists[0]).stem
    elif settings.sources[0].startswith("file:"):
        path = path_of(settings.sources[0])
        name = path.parent.name if path.stem == "index" else path.stem
    else:
        name = re.sub(r"^\w+://(www\.)?", "", settings.sources[0])
    return re.sub(r"[^\w.]+", "-", name).strip("-.")[:60] + "-job"
