"""A run's end of `job/control.py`: it heeds what other programs ask, and reports to them."""

import time
from collections.abc import Callable
from copy import copy

from netrake.engine.progress import Progress
from netrake.engine.shared.open_job import OpenJob
from netrake.errors import NetrakeError
from netrake.job.control import Report, take_exclusions, write_report
from netrake.job.summary import Summary
from netrake.settings import changed

LOOK_EVERY = 0.2
REPORT_EVERY = 1.0
MOST_SAMPLES = 240


class Steering:
    def __init__(self, job: OpenJob, progress: Callable[[], Progress], interrupt: Callable[[], None]) -> None:
        self._job, self._progress, self._interrupt = job, progress, interrupt
        self._began = time.monotonic()
        self._look_at = self._report_at = self._sample_at = 0.0
        self._samples: list[tuple[float, int]] = []
        self._gap = 0.0  # between samples; it doubles whenever there are too many

    def tick(self) -> None:
        now = time.monotonic() - self._began
        if now >= self._look_at:
            self._look_at = now + LOOK_EVERY
            self._look()
        if now >= self._report_at:
            self._report_at = now + REPORT_EVERY
            progress = self._progress()
            if now >= self._sample_at:
                self._sample(now, progress.pages if progress.files is None else progress.files)
            write_report(self._job.folder, Report(self._samples, progress.seconds_left, progress.limited_by))

    def finish(self, summary: Summary) -> None:
        self._sample(time.monotonic() - self._began, summary.found)
        write_report(self._job.folder, report_of(summary, self._samples))

    def _look(self) -> None:
        job = self._job
        if job.folder.stop.exists():
            self._interrupt()
        for pattern in take_exclusions(job.folder):
            job.settings = changed(job.settings, {"exclude": (pattern,)})
            job.reach.exclude_from_now(job.settings.exclude)
            job.folder.write_settings(job.settings)
            job.folder.note(f"excluded from now on: {pattern}")

    def _sample(self, now: float, count: int) -> None:
        if len(self._samples) >= MOST_SAMPLES:
            self._samples, self._gap = self._samples[::2], 2 * (self._gap or REPORT_EVERY)
        self._samples.append((round(now, 2), count))
        self._sample_at = now + self._gap


def report_of(summary: Summary, samples: list[tuple[float, int]]) -> Report:
    report = Report(samples, notes=summary.notes)
    if summary.ending != "interrupted":
        try:
            copy(summary).require_success()
        except NetrakeError as error:
            report.problem = str(error)
    return report
