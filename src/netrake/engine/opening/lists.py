"""A command's --from lists, checked before its job is touched."""

import shutil
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from netrake.engine.opening.checks import check_columns
from netrake.errors import UsageError
from netrake.job.database import explained
from netrake.settings import Settings


def take_lists(settings: Settings, stack: ExitStack) -> list[Path]:
    """Files that hold the lists, checked."""
    paths, columns = [], []
    for name in settings.lists:
        from netrake.sources.lists import AddressList

        paths.append(_rereadable(name, stack))
        columns += AddressList(paths[-1], name, settings.column).columns
    if (settings.table or "").lower() == "inputs":
        check_columns(settings, columns)
    return paths


def _rereadable(name: str, stack: ExitStack) -> Path:
    """A file that holds the list and can be read more than once, which stdin and pipes cannot."""
    path = Path(name)
    with explained(path):
        if name != "-" and path.is_file():
            return path
        if name != "-" and (path.is_dir() or not path.exists()):
            raise UsageError(
                f"There is no file {name}. --from takes a text, CSV or xlsx file of addresses, or - for stdin."
            )
        spool = scratch(stack) / "list"
        with sys.stdin.buffer if name == "-" else path.open("rb") as source, spool.open("wb") as copy:
            shutil.copyfileobj(source, copy)
        return spool


def scratch(stack: ExitStack) -> Path:
    return Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="netrake-")))
