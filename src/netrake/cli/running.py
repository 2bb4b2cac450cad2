"""Running a job at a terminal: signals, progress, the summary and the exit code."""

import signal
from contextlib import AbstractContextManager
from typing import BinaryIO

from netrake.cli.messages import say
from netrake.cli.progress import Display
from netrake.engine.loop import run_loop, tune_process
from netrake.engine.run import Run
from netrake.engine.shared.open_job import OpenJob
from netrake.job.summary import Summary


def run_job(opening: AbstractContextManager[OpenJob], quiet: bool) -> int:
    tune_process()
    with opening as job:
        run = Run(job)
        signal.signal(signal.SIGINT, lambda *_: run.interrupt())
        if quiet:
            summary = run_loop(run.go())
        else:
            for line in run.opening_notes:
                say(line)
            with Display(run.coordinator.progress) as display:
                summary = run_loop(run.go(display.tick))
    for line in () if quiet else summary.lines():
        say(line)
    return _exit_code(summary)


def print_records(opening: AbstractContextManager[OpenJob], output: BinaryIO) -> int:
    from netrake.engine.blocking import blocking
    from netrake.engine.stream import records

    tune_process()
    summaries: list[Summary] = []
    for batch in blocking(records(opening, False, summaries.append)):
        output.write(b"\n".join(batch) + b"\n")
        output.flush()
    for line in summaries[0].notes:
        say(line)
    return _exit_code(summaries[0])


def _exit_code(summary: Summary) -> int:
    if summary.ending == "interrupted":
        return 130
    summary.require_success()
    return 1 if summary.ending == "parked" else 0
