"""`netrake search`."""

from typing import Any

import click

from netrake.cli.flags import SettingsCommand, given, is_for_fetching, quiet
from netrake.cli.messages import say, show

_TAKES = (
    "engine",
    "results",
    "lang",
    "region",
    "recipe",
    "accept",
    "max_time",
    "max_page_size",
    "browser",
    "browser_path",
)


@click.command(cls=SettingsCommand, takes=lambda setting: setting.name in _TAKES or is_for_fetching(setting))
@click.argument("words", nargs=-1, required=True)
@click.option("--json", "as_json", is_flag=True, help="Print JSON lines, with rank, engines, title and snippet.")
@quiet
def search(words: tuple[str, ...], as_json: bool, quiet: bool, **flags: Any) -> int:
    """Ask several search engines, and print the addresses, best first.

    To visit the results, give --search to crawl or download.

    \b
    netrake search grey heron --results 50 --json
    """
    import json

    import msgspec

    from netrake.engine.asking import ask_engines
    from netrake.engine.blocking import completed

    ranking = completed(ask_engines(" ".join(words), given(flags), note=None if quiet else say))
    ranking.require_answer()
    show(json.dumps(msgspec.to_builtins(hit)) if as_json else hit.url for hit in ranking)
    for line in () if quiet else ranking.lines():
        say(line)
    return 0 if ranking else 1
