"""Settings as a form holds them, and as a command line spells them. A form's values are text, ticks and lines."""

import os
import shlex
import subprocess
from collections.abc import Iterator, Mapping
from typing import Any

from netrake.assist.wording import in_form_words, label_of
from netrake.engine.opening.checks import check
from netrake.engine.opening.identity import is_fixed
from netrake.engine.opening.shelf import shelf_for
from netrake.errors import NetrakeError, UsageError
from netrake.fetch.local import path_of
from netrake.scope.address import without_credentials
from netrake.settings import RECIPES, SEARCH, Setting, Settings, checked, described
from netrake.sources.given import settled

_WHOLE = ""  # the key of a problem that belongs to no one setting


def form(defaults: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Each setting that a user sets. `defaults` take the place of netrake's own."""
    return [
        {
            "name": name,
            "label": label_of(setting),
            "flag": setting.flag,
            "group": setting.about.group,
            "help": in_form_words(setting.about.help),
            "control": _control(setting),
            "choices": setting.choices,
            "default": None if setting.about.secret else defaults.get(name, setting.default),
            "is_file": setting.about.value == "FILE" and name != "export",
            "needs_one_of": _needs_one_of(setting),
            "fixed": {"crawl": is_fixed(name, False), "download": is_fixed(name, True)},
        }
        for name, setting in described().items()
        if name not in ("sources", "download")
    ]


def _control(setting: Setting) -> str:
    if not setting.about.value:
        return "switch"
    return "choice" if setting.choices else "lines" if setting.repeatable else "text"


def filled(values: Mapping[str, Any]) -> dict[str, Any]:
    """Less the empty values, and those that are left over from another kind of job."""
    known, given = described(), {}
    for name, value in values.items():
        if isinstance(value, list | tuple):
            value = [item for item in (each.strip() if isinstance(each, str) else each for each in value) if item]
        elif isinstance(value, str):
            value = value.strip()
        if value not in (None, "", []):
            given[name] = value
    needed = {name: _needs_one_of(known[name]) for name in given if name in known}
    return {name: value for name, value in given.items() if not needed.get(name) or any(map(given.get, needed[name]))}


def _needs_one_of(setting: Setting) -> tuple[str, ...]:
    """The settings of which a job must have one for this to apply."""
    if setting.for_download:
        return ("download",)
    if setting.name == "column":
        return ("lists",)
    return {RECIPES: ("download", "search"), SEARCH: ("search",)}.get(setting.about.group, ())


def values_of(settings: Settings) -> dict[str, Any]:
    """Those that differ from their defaults, with local sources as paths."""
    values = {
        name: value for name, setting in described().items() if (value := getattr(settings, name)) != setting.default
    }
    if settings.sources:
        values["sources"] = [shown_source(source) for source in settings.sources]
    return values


def shown_source(source: str) -> str:
    return str(path_of(source)) if source.startswith("file:") else source


def problems(values: Mapping[str, Any]) -> dict[str, str]:
    """What would refuse a job with these values, by setting. Nothing is fetched or written."""
    found: dict[str, str] = {}
    good: dict[str, Any] = {}
    for name, value in filled(values).items():
        try:
            good |= checked({name: value})
            if name == "sources":
                good[name] = tuple(settled(text, bool(values.get("download"))) for text in good[name])
        except UsageError as error:
            found[name] = str(error)
    if not found and (said := _refusal(good)):
        # It belongs to the setting without which it goes away, or else to the one that its message names first.
        named = sorted((said.find(flag), name) for name in good if (flag := described()[name].flag) in said)
        others = (name for name in good if name not in ("sources", "lists", "search", "download"))
        culprits = (name for name in others if _refusal({**good, name: getattr(Settings(), name)}) != said)
        found[next(culprits, named[0][1] if named else _WHOLE)] = said
    return {name: in_form_words(message) for name, message in found.items()}


def _refusal(values: Mapping[str, Any]) -> str:
    try:
        check(settings := Settings(**values))
        shelf_for(settings)
    except NetrakeError as error:
        return str(error)
    return ""


def command_line(values: Mapping[str, Any]) -> str:
    """The command that does the same. Secrets are left out, and fields that are no file are called fields.toml."""
    words = ["netrake", "download" if values.get("download") else "crawl"]
    words += map(without_credentials, values.get("sources", ()))
    for name, setting in described().items():
        if name in values and name not in ("sources", "download") and not setting.about.secret:
            words += _flag(setting, "fields.toml" if isinstance(values[name], Mapping) else values[name])
    return shell_line(words)


def shell_line(words: list[str]) -> str:
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def _flag(setting: Setting, value: Any) -> Iterator[str]:
    flag = "-o" if setting.name == "output" else setting.flag
    if not setting.about.value:
        if value != setting.default:
            yield flag if value else f"--no-{flag[2:]}"
    elif setting.name == "types" and not isinstance(value, str):
        yield from (flag, ",".join(value))
    else:
        for each in value if isinstance(value, list | tuple) else [value]:
            yield from (flag, str(each).removesuffix(".0") if isinstance(each, float) else str(each))


def settings_in(flags: str) -> dict[str, str]:
    """The values in advice such as `--scope host --depth 2`."""
    names, words = {setting.flag: name for name, setting in described().items()}, shlex.split(flags)
    return {names[flag]: value for flag, value in zip(words[::2], words[1::2], strict=True)}
