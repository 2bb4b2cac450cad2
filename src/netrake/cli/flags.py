"""Commands whose flags are the settings. Values stay text here; the library converts and checks them."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from netrake.text import amount

if TYPE_CHECKING:
    from netrake.job.folder import Folder
    from netrake.settings import Setting

_SHORT = {"output": "-o", "header": "-H"}

quiet = click.option("-q", "--quiet", is_flag=True, help="Show no progress and no summary.")


class SettingsCommand(click.Command):
    """Its flags are made only when it is the command that was asked for, which keeps `netrake --help` quick."""

    def __init__(self, *args: Any, takes: Callable[["Setting"], bool], changes: bool = False, **kwargs: Any) -> None:
        """A command that `changes` a job can also turn each switch off."""
        super().__init__(*args, **kwargs)
        self._takes, self._changes = takes, changes
        self._groups: dict[str, str] = {}

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        if not self._groups:
            from netrake.settings import described

            for setting in described().values():
                if setting.name not in ("sources", "download") and self._takes(setting):
                    self.params.append(_option(setting, self._changes))
                    self._groups[setting.name] = setting.about.group
        return super().get_params(ctx)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (record := parameter.get_help_record(ctx)):
                sections.setdefault(self._groups.get(parameter.name or "", "Options"), []).append(record)
        for heading, records in sections.items():
            with formatter.section(heading):
                formatter.write_dl(records)


def is_for_fetching(setting: "Setting") -> bool:
    return setting.about.group in ("Manners", "Network") and not setting.for_download


def given(values: dict[str, Any]) -> dict[str, Any]:
    """The flags that were typed."""
    return {name: value for name, value in values.items() if value is not None and value != ()}


def folder_of(job: str) -> "Folder":
    from pathlib import Path

    from netrake.job.folder import Folder

    return Folder(Path(job).absolute())


def is_for_download(flag: str) -> bool:
    from netrake.settings import described

    return any(setting.flag == flag and setting.for_download for setting in described().values())


def _option(setting: "Setting", changes: bool) -> click.Option:
    text, names = setting.about.help, [setting.name, *filter(None, [_SHORT.get(setting.name)])]
    shows_default = bool(setting.default) and not changes  # there, the default is what the job has
    if not setting.about.value:
        flag = f"{setting.flag}/--no-{setting.flag[2:]}" if setting.default or changes else setting.flag
        return click.Option([*names, flag], is_flag=True, default=None, help=text + " On by default." * shows_default)
    if shows_default and setting.about.value == "BYTES":
        text += f" Default: {amount(setting.default).replace('.0 ', '')}."
    elif shows_default and setting.default != "unlimited":
        text += (
            f" Default: {setting.default:,g}."
            if isinstance(setting.default, float)
            else f" Default: {setting.default}."
        )
    text += " Repeatable." * setting.repeatable
    metavar = "|".join(setting.choices) or setting.about.value
    return click.Option([*names, setting.flag], metavar=metavar, multiple=setting.repeatable, help=text)
