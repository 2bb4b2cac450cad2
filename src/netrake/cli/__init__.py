"""The command line: a thin face on the library. Data goes to stdout, and all else to stderr."""

import gc
import os
import signal
import sys

import click

from netrake.cli.commands import netrake
from netrake.cli.flags import is_for_download
from netrake.cli.messages import say
from netrake.errors import NeedsYou, NetrakeError, Stopped, UsageError

_EXIT_CODES: dict[type[NetrakeError], int] = {UsageError: 2, NeedsYou: 3, Stopped: 130}


def main() -> None:
    gc.set_threshold(100_000)  # until `tune_process`; imports make many objects and no garbage
    # SIGTERM takes Ctrl-C's way, which asyncio makes a cancellation. An exception amid its loop can hang it.
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a script's background jobs begin with it ignored
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    try:
        code = netrake.main(prog_name="netrake", standalone_mode=False, windows_expand_args=False)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        code = 2
    except click.UsageError as error:
        said = error.format_message()
        if isinstance(error, click.NoSuchOption) and is_for_download(error.option_name):
            said = f"{error.option_name} belongs to `netrake download`."
        say(f"netrake: {said} See `{error.ctx.command_path if error.ctx else 'netrake'} --help`.")
        code = 2
    except NetrakeError as error:
        say(f"netrake: {error}")
        code = _EXIT_CODES.get(type(error), 1)
    except (click.Abort, KeyboardInterrupt):
        code = 130
    except OSError as error:
        say(f"netrake: cannot write the output ({error.strerror or error}). Make room, or send it elsewhere.")
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        code = 1
    sys.exit(code)
