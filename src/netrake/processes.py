"""Starting one of netrake's modules as a process. It never imports the user's script."""

import os
import subprocess
import sys
from typing import IO

_OWN_CONSOLE = 0x00000200 | 0x08000000  # CREATE_NEW_PROCESS_GROUP and CREATE_NO_WINDOW


def start_module(
    name: str, *arguments: str, stdin: int | IO[bytes] = subprocess.PIPE, answers: bool = False, detached: bool = False
) -> subprocess.Popen[bytes]:
    """It writes to a pipe if it `answers`. A `detached` one hears no Ctrl-C, and outlives this process and terminal."""
    return subprocess.Popen(
        [sys.executable, "-P", "-m", name, *arguments],
        stdin=stdin,
        stdout=subprocess.PIPE if answers else subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        bufsize=0,
        start_new_session=detached,
        creationflags=_OWN_CONSOLE if detached and sys.platform == "win32" else 0,
    )
