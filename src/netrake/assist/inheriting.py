"""The secrets that a duplicate takes from its job. They go from folder to folder, and never through a form."""

import json
import sqlite3
from collections.abc import Mapping
from contextlib import closing, suppress
from typing import Any

from netrake.engine.shared.open_job import OpenJob
from netrake.engine.storing.sign_ins import count_sign_in
from netrake.job.database import explained, fact, reading
from netrake.job.folder import Folder
from netrake.scope.address import parse_typed, split


def secret_settings(original: Folder, values: Mapping[str, Any]) -> dict[str, Any]:
    """Its proxy, and its headers unless these values name further sites: a header goes to every site that is named."""
    kept: dict[str, Any] = json.loads(_secrets(original, "settings").get("settings", "{}"))
    if not _named(values) <= _named(original.read_settings()):
        kept.pop("header", None)
    return kept


def offer(original: Folder, values: Mapping[str, Any], defaults: Mapping[str, Any]) -> dict[str, Any]:
    """In words, what a duplicate with these values would take. `defaults` are what any new job has."""
    kept, had = secret_settings(original, values), secret_settings(original, {})
    takes = {
        "sign-in": _sign_ins(original),
        "headers": "header" in kept,
        "proxy": kept.get("proxy") not in (None, defaults.get("proxy")),
    }
    return {"takes": [name for name, has in takes.items() if has], "leaves_headers": kept != had}


def take_sign_ins(original: Folder, job: OpenJob) -> None:
    """Each is kept under the name of its site, so no other site can get it. A password that was typed anew stays."""
    if sign_ins := _sign_ins(original):
        for name, value in sign_ins.items():
            job.secrets.put(name, job.secrets.get(name) or value)
        count_sign_in(job.store.db)
        job.secrets.commit()
        job.store.commit()


def _sign_ins(folder: Folder) -> dict[str, bytes]:
    with reading(folder.database) as db:
        return _secrets(folder, "cookies *") | _secrets(folder, "login *") if fact(db, "signed_in") else {}


def _secrets(folder: Folder, pattern: str) -> dict[str, bytes]:
    if not folder.secrets.is_file():
        return {}
    with explained(folder.path), closing(sqlite3.connect(folder.secrets, timeout=20)) as db:
        return dict(db.execute("SELECT name, value FROM secrets WHERE name GLOB ?", (pattern,)))


def _named(values: Mapping[str, Any]) -> set[tuple[str, ...]]:
    named: set[tuple[str, ...]] = {(name, each) for name in ("lists", "search") for each in values.get(name, ())}
    for source in values.get("sources", ()):
        place: tuple[str, ...] = (source,)
        with suppress(ValueError):
            place = split(parse_typed(source)[0])[:2]
        named.add(place)
    return named
