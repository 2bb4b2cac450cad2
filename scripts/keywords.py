"""Write src/netrake/keywords.py from the settings. Run it after changing one: python scripts/keywords.py"""

import textwrap
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Literal, Union, get_args, get_origin

from netrake.settings import MANNERS, NETWORK, READING, UNITS, described

TARGET = Path(__file__).parent.parent / "src/netrake/keywords.py"
HEAD = '''"""The settings as keywords that editors complete. `scripts/keywords.py` writes this from `settings.py`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal, TypedDict

if TYPE_CHECKING:
    from netrake.read.fields import Fields
'''
# Where Python may give more than a flag can.
WIDER = {
    **dict.fromkeys(("header", "field", "resolve"), "str | Iterable[str] | Mapping[str, str]"),
    "fields": "Fields | Mapping[str, Any] | str | PathLike[str] | Literal[False]",
    "columns": "str | list[str] | tuple[str, ...]",
}
# Each class with its bases. A setting is declared in the one that `home` names.
CLASSES = {
    "_Reading": "TypedDict",
    "_Exporting": "TypedDict",
    "_Fetching": "TypedDict",
    "_Recipes": "TypedDict",
    "ReplayKeywords": "_Reading, _Exporting, _Recipes",
    "ExtractKeywords": "_Reading, _Fetching",
    "SearchKeywords": "_Fetching, _Recipes",
    "CrawlKeywords": "ExtractKeywords, SearchKeywords, _Exporting",
    "DownloadKeywords": "CrawlKeywords",
}
ALSO_FOR_EXTRACT = ("lists", "column", "exclude", "ignore_case")
ALSO_FOR_FETCHING = ("max_time", "max_page_size", "browser", "browser_path")


def home(setting):
    if setting.for_download:
        return "DownloadKeywords"
    if setting.about.group == READING and setting.name != "keep_pages":
        return "_Reading"
    if setting.name in ("export", "table", "columns"):
        return "_Exporting"
    if setting.about.group in (MANNERS, NETWORK) or setting.name in ALSO_FOR_FETCHING:
        return "_Fetching"
    if setting.name == "recipe":
        return "_Recipes"
    if setting.name in ("engine", "results", "lang", "region", "accept"):
        return "SearchKeywords"
    return "ExtractKeywords" if setting.name in ALSO_FOR_EXTRACT else "CrawlKeywords"


def members(kind):
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is Annotated:
        return members(arguments[0])
    if origin in (Union, UnionType):
        return [member for argument in arguments for member in members(argument)]
    if origin is Literal:
        return ["Literal[" + ", ".join(f'"{choice}"' for choice in arguments) + "]"]
    return [] if kind is NoneType else [kind.__name__]


def type_of(setting):
    if setting.name in WIDER:
        return WIDER[setting.name]
    if setting.repeatable:
        item = "str | PathLike[str]" if setting.about.path else "str"
        return f"{item} | Iterable[{item}]"
    more = ["PathLike[str]"] * setting.about.path + ["str"] * (setting.about.value in UNITS)
    return " | ".join([*members(setting.kind), *more])


def text():
    bodies = dict.fromkeys(CLASSES, "")
    for setting in described().values():
        if setting.name not in ("sources", "download"):
            about = textwrap.fill(setting.about.help.replace("\\", "\\\\"), 110, subsequent_indent="    ")
            about = about + "\n    " * ("\n" in about)
            bodies[home(setting)] += f'    {setting.name}: {type_of(setting)} | None\n    """{about}"""\n'
    classes = (f"class {name}({CLASSES[name]}, total=False):\n" + (bodies[name] or "    pass\n") for name in CLASSES)
    return "\n\n".join([HEAD, *classes])


if __name__ == "__main__":
    TARGET.write_text(text(), encoding="utf-8")
