"""`netrake doctor`."""

from typing import Any

import click

from netrake.cli.flags import SettingsCommand, given, is_for_fetching
from netrake.cli.messages import show


@click.command(
    cls=SettingsCommand,
    takes=lambda setting: setting.name in ("recipe", "accept", "browser", "browser_path") or is_for_fetching(setting),
)
@click.argument("targets", nargs=-1, metavar="[RECIPE|ADDRESS]...")
@click.option("--live", is_flag=True, help="Ask the real sites for each recipe's example, or for those named.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
def doctor(targets: tuple[str, ...], live: bool, as_json: bool, **flags: Any) -> int:
    """Check the browser, the screen, the extras and your keys.

    Only --live makes requests. The exit code is 1 if something is broken; what is absent is optional.

    \b
    netrake doctor --live duckduckgo imdb --accept imdb
    """
    import json

    from netrake.doctor import examine, try_live
    from netrake.engine.blocking import blocking

    if targets and not live:
        raise click.UsageError("Recipes and addresses are tried only with --live.")
    broken = 0
    for finding in blocking(try_live(targets, given(flags))) if live else examine(given(flags)):
        show([json.dumps(finding._asdict()) if as_json else finding.line()])
        broken += finding.state == "broken"
    return int(broken > 0)
