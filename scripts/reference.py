"""Write docs/reference.md from the commands, the settings and the reasons: .venv/bin/python scripts/reference.py"""

import inspect
from collections.abc import Iterable, Iterator
from pathlib import Path

import click

from netrake.cli.commands import netrake
from netrake.cli.flags import SettingsCommand
from netrake.reasons import FAILURES, SKIPS, Reason
from netrake.settings import described

PAGE = Path(__file__).parents[1] / "docs" / "reference.md"

INTRODUCTION = """\
# Reference

`scripts/reference.py` writes this page from the code. Run it again after changing a command, setting or reason.

Data goes to stdout, and progress and messages go to stderr.

| Exit code | Meaning |
|---|---|
| 0 | Something was read, and the run finished or met a limit that you set. Some addresses may have failed |
| 1 | Nothing could be read, `download` found no file, or the job cannot go on for now |
| 2 | The call is wrong |
| 3 | Only you can go on: a consent, a key or a sign-in is missing |
| 130 | Interrupted. A job can be resumed |"""

VALUES = """\
`SECONDS` takes `0.5`, `500ms`, `10m`, `2h` or `1d`. `BYTES` takes `500`, `20KB`, `50MB` or `1.5GB`, where 1 KB is 1,000
bytes. `resume` and `replay` turn a switch off with `--no-`, as in `--no-induce`. The key is the setting's name in
`job.toml`, which never holds `output` or a secret."""


def reference() -> str:
    contexts = list(_commands(click.Context(netrake, info_name="netrake")))
    blocks = [
        INTRODUCTION,
        "## Commands",
        *(block for context in contexts for block in _command(context)),
        "## Settings",
        VALUES,
        *_settings(contexts),
        "## Reasons for skipping",
        _reasons(SKIPS),
        "## Failure codes",
        _reasons(FAILURES),
    ]
    return "\n\n".join(blocks) + "\n"


def _commands(parent: click.Context) -> Iterator[click.Context]:
    for name, command in parent.command.commands.items():
        context = click.Context(command, parent, name)
        yield from _commands(context) if isinstance(command, click.Group) else [context]


def _options(context: click.Context, settings: bool) -> dict[str, tuple[str, str]]:
    """The flag and help of a command's settings, or of its other options, by name."""
    command = context.command
    return {
        option.name: record
        for option in command.get_params(context)
        if isinstance(option, click.Option)
        and (record := option.get_help_record(context))
        and option is not command.get_help_option(context)
        and (isinstance(command, SettingsCommand) and option.name in described()) == settings
    }


def _command(context: click.Context) -> Iterator[str]:
    yield f"### {context.command_path}"
    yield "    " + " ".join([context.command_path, *context.command.collect_usage_pieces(context)])
    for paragraph in inspect.cleandoc(context.command.help).split("\n\n"):
        yield paragraph.replace("\n", "\n    ").removeprefix("\b\n") if paragraph.startswith("\b") else _text(paragraph)
    if own := _options(context, settings=False):
        yield _table(["Option", "Does"], ([f"`{flag}`", _text(text)] for flag, text in own.values()))
    if groups := dict.fromkeys(described()[name].about.group for name in _options(context, settings=True)):
        links = (f"[{group}](#{group.lower().replace(' ', '-')})" for group in groups)
        yield f"Its settings are under {', '.join(links)}."


def _settings(contexts: list[click.Context]) -> Iterator[str]:
    taken = {context.command_path.removeprefix("netrake "): _options(context, settings=True) for context in contexts}
    groups: dict[str, list[list[str]]] = {}
    for name, setting in described().items():
        if commands := [command for command, options in taken.items() if name in options]:
            flag, text = taken[commands[0]][name]
            row = [f"`{flag}`", f"`{name}`", _text(text), ", ".join(commands)]
            groups.setdefault(setting.about.group, []).append(row)
    for group, rows in groups.items():
        yield f"### {group}"
        yield _table(["Flag", "Key", "Does", "Commands"], rows)


def _reasons(reasons: dict[str, Reason]) -> str:
    rows = ([f"`{code}`", _text(reason.meaning), _text(reason.way_out)] for code, reason in reasons.items())
    return _table(["Code", "Meaning", "Way out"], rows)


def _text(plain: str) -> str:
    """The stars of a pattern would be read as emphasis."""
    return plain.replace("*", r"\*")


def _table(header: list[str], rows: Iterable[list[str]]) -> str:
    lines = ["| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in [header, *rows]]
    return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]])


if __name__ == "__main__":
    PAGE.write_text(reference(), "utf-8", newline="\n")
