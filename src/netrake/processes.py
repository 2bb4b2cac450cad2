"""Starting one of netrake's modules as a process. It never imports the user's script."""

import os
import subprocess
import sys

_OWN_CONSOLE = 0x00000200 | 0x08000000  # CREATE_NEW_PROCESS_GROUP and CREATE_NO_WINDOW


def start_module(name: str, answers: bool = False, detached: bool = False) -> subprocess.Popen[bytes]:
    """It reads a pipe, and writes to one if it `answers`. A `detached` one outlives this process and its terminal."""
    return subprocess.Popen(
        [sys.executable, "-P", "-m", name],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE if answers else subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        bufsize=0,
        start_new_session=detached,
        creationflags=_OWN_CONSOLE if detached and sys.platform == "win32" else 0,
    )
