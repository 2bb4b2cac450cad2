"""`netrake ui`. It imports what it needs when it is called."""

from typing import Any

import click

from netrake.cli.flags import SettingsCommand, given, is_for_fetching
from netrake.cli.messages import say, show


@click.command(cls=SettingsCommand, takes=lambda s: is_for_fetching(s) and s.name not in ("header", "cookies"))
@click.option("--jobs", default="~/netrake-jobs", show_default=True, metavar="FOLDER", help="Where new jobs are kept.")
@click.option("--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="By default, any free one.")
@click.option("--no-open", is_flag=True, help="Only print the address.")
def ui(jobs: str, port: int, no_open: bool, **flags: Any) -> None:
    """Use netrake in your browser.

    The page is served to this machine alone, at an address that holds a secret. Jobs go on when it is closed.
    The other flags are defaults for the jobs that you start there.
    """
    import threading
    import webbrowser

    from netrake.assist.workspace import Workspace
    from netrake.engine.loop import run_loop
    from netrake.ui.server import serve

    def ready(address: str, once: str) -> None:
        show([address])
        say("netrake is at that address until you press Ctrl-C. Running jobs go on after that.")
        if not no_open:  # a browser in the terminal would not return
            threading.Thread(target=webbrowser.open, args=(once,), daemon=True).start()

    run_loop(serve(Workspace(jobs, given(flags)), port, ready))
