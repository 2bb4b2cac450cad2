"""Runs and exports in processes of their own. They cost their caller no time, and go on when it ends.

The order goes in through a pipe, as a command line would show its secrets to other users. One line comes back, as soon
as the job is under way or is refused. From then on, `job/control.py` is the way to it.
"""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import msgspec
from msgspec import Struct

from netrake import errors
from netrake.errors import JobError, NetrakeError
from netrake.job.control import Report, read_report, write_report
from netrake.job.folder import Folder
from netrake.processes import start_module
from netrake.settings import Settings

if TYPE_CHECKING:
    from netrake.engine.shared.open_job import OpenJob
    from netrake.job.browsing import Query


class Order(Struct, frozen=True):
    verb: Literal["start", "resume", "update", "replay", "export"]
    folder: str
    settings: dict[str, Any] = {}
    retry_failed: bool = False
    replay: dict[str, Any] = {}  # settings with which the kept pages are read again first
    deliver_to: str = ""  # a folder that gets a copy of the job's files whenever a run ends
    signed_in_as: str = ""  # for a start: a job whose sign-in it takes
    query: dict[str, Any] = {}  # for an export, with the file
    file: str = ""


class _Reply(Struct):
    lines: list[str] = []
    error: str = ""  # the name of its class


def launch(order: Order) -> list[str]:
    """Returns when the run is under way, or the export is written and these lines tell of it. Raises NetrakeError."""
    process = start_module("netrake.assist.detached", answers=True, detached=True)
    assert process.stdin and process.stdout
    threading.Thread(target=process.wait, daemon=True).start()
    with process.stdout:
        with suppress(OSError), open(process.stdin.fileno(), "wb", closefd=False) as pipe:
            pipe.write(msgspec.json.encode(order))
        process.stdin.close()
        line = process.stdout.readline()
    if not line:
        raise JobError("The job's process ended before it began. Run the job's command in a terminal to see why.")
    reply = msgspec.json.decode(line, type=_Reply)
    if reply.error:
        raise getattr(errors, reply.error)(reply.lines[0])
    return reply.lines


def export_table(folder: Folder, query: "Query", path: Path) -> list[str]:
    """The query's whole table or, if it has a filter, the rows that pass in its order. Gives remarks on the file."""
    return launch(Order("export", str(folder.path), query=msgspec.structs.asdict(query), file=str(path)))


def _export(order: Order, folder: Folder) -> list[str]:
    from netrake.job.browsing import Query, export_matching
    from netrake.job.summary import export_lines
    from netrake.jobs import Job

    query, path = msgspec.convert(order.query, Query), Path(order.file)
    exported = (
        export_matching(folder, query, path) if query.text.strip() else Job(folder.path).export(path, query.table)
    )
    return list(export_lines(exported))[1:]


def _replay(order: Order, folder: Folder, under_way: Callable[[], None]) -> None:
    from netrake.engine.loop import run_loop
    from netrake.engine.replay import replay
    from netrake.engine.steering import LOOK_EVERY, report_of

    before, due = read_report(folder), time.monotonic() + 2 * LOOK_EVERY  # a short one ends before its caller goes on

    def on_page(done: int, kept: int) -> None:
        nonlocal due
        if time.monotonic() > due:
            due = time.monotonic() + LOOK_EVERY
            write_report(folder, Report(before.samples, replayed=(done, kept)))
            under_way()

    try:
        before = report_of(run_loop(replay(folder, order.replay, on_page)), before.samples)
    finally:
        write_report(folder, before)


def _opened(order: Order, folder: Folder) -> "AbstractContextManager[OpenJob]":
    from netrake.assist.inheriting import take_sign_ins
    from netrake.engine import opening

    if order.verb != "start":
        return opening.resume(folder, order.settings, order.retry_failed, order.verb == "update")
    given = {**order.settings, "output": order.folder}
    if not order.signed_in_as:
        return opening.start(given, temporary=False)
    # The old sign-in goes in first, so that new cookies or a window overrule it.
    later = {name: given.get(name, getattr(Settings(), name)) for name in ("cookies", "sign_in", "show_page")}
    with opening.start(given | {"cookies": None, "sign_in": False, "show_page": "never"}, temporary=False) as job:
        take_sign_ins(Folder(Path(order.signed_in_as)), job)
    return opening.resume(folder, later, retry_failed=False)


def _run(order: Order, folder: Folder, under_way: Callable[[], None]) -> None:
    from netrake.engine.loop import run_loop, tune_process
    from netrake.engine.run import Run
    from netrake.job.delivery import set_content_folder

    tune_process()
    with _opened(order, folder) as job:
        if order.deliver_to:
            set_content_folder(job.store.db, order.deliver_to)
            job.store.commit()
        run = Run(job)
        signal.signal(signal.SIGTERM, lambda *_: run.interrupt())
        under_way()
        run_loop(run.go())


def main() -> None:
    order = msgspec.json.decode(sys.stdin.buffer.read(), type=Order)
    folder, has_replied = Folder(Path(order.folder)), False

    def reply(answer: _Reply | None = None) -> None:
        nonlocal has_replied
        if not has_replied:
            has_replied = True
            with suppress(OSError):  # the caller has ended
                sys.stdout.buffer.write(msgspec.json.encode(answer or _Reply()) + b"\n")
                sys.stdout.flush()
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())

    try:
        if order.replay:
            _replay(order, folder, reply)
        if order.verb == "export":
            reply(_Reply(_export(order, folder)))
        elif order.verb != "replay":
            _run(order, folder, reply)
        reply()
    except errors.Stopped:
        folder.note("the replay was stopped, so nothing changed")
    except Exception as error:  # nobody reads this process's stderr
        cause = error if isinstance(error, NetrakeError) else JobError(f"The run ended on a fault: {error!r}")
        if has_replied:
            write_report(folder, Report(read_report(folder).samples, problem=str(cause)))
            folder.note(str(cause))
        reply(_Reply([str(cause)], type(cause).__name__))


if __name__ == "__main__":
    main()
