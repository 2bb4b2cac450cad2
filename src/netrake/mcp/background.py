"""Jobs that run beside the server's calls. Each is known by a name, and lives under one folder."""

import asyncio
import re
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import Any, NamedTuple

from netrake.engine.blocking import loop_beside
from netrake.engine.opening.guests import open_as_guest
from netrake.engine.run import Run
from netrake.engine.sending.memory import SiteMemory
from netrake.engine.stream import opened, outlasted, to_the_end
from netrake.errors import JobError, UsageError
from netrake.job.folder import Folder
from netrake.job.home import free_name, jobs_in
from netrake.job.summary import Summary
from netrake.jobs import Job
from netrake.scope.address import name_of, parse_typed, split, without_credentials

NAME = "[A-Za-z0-9][A-Za-z0-9_-]{0,63}"  # no dot and no slash, so it is never a path
MOST_RUNNING = 8


class _Running(NamedTuple):
    run: Run
    task: asyncio.Task[None]


class Background:
    def __init__(self, home: Path, settings: Mapping[str, Any], memory: SiteMemory) -> None:
        """`settings` are laid over those of every job."""
        self._home, self._settings, self._memory = home.resolve(), settings, memory
        self._running: dict[str, _Running] = {}
        self._starting = asyncio.Lock()  # or two calls could take the same name, or the last place
        self.ended: dict[str, Summary | Exception] = {}  # how each job's last run here ended

    @asynccontextmanager
    async def serving(self) -> AsyncIterator[None]:
        """Jobs have their own thread, or calls would wait while pages are parsed. They stop when this ends."""
        with loop_beside() as self._loop:  # one for all, as each busy thread would take its turn before the server's
            try:
                yield
            finally:
                for running in self._running.values():
                    running.run.interrupt()
                await outlasted(asyncio.gather(*(each.task for each in self._running.values()), return_exceptions=True))

    def names(self) -> list[str]:
        """Those last written to come first."""
        paths = (folder.path for folder in jobs_in(self._home))
        return [path.name for path in paths if re.fullmatch(NAME, path.name) and not path.is_symlink()]

    def job(self, name: str) -> Job:
        folder = self._folder(name)
        if not folder.toml.is_file():
            raise UsageError(f"There is no job {name}. job_status with no `job` lists them.")
        return Job(folder.path)

    async def start(self, name: str, urls: Sequence[str], given: Mapping[str, Any]) -> str:
        """Begin a job, or go on with the one of that name. Gives the name, which is made up if there is none."""
        hosts = list(map(_host_of, urls))  # each one is checked
        async with self._starting, AsyncExitStack() as stack:
            name = name or self._free_name(hosts[0])
            if name in self._running:
                raise JobError(f"The job {name} is running now. Ask job_status, or stop it first.")
            if len(self._running) >= MOST_RUNNING:
                raise JobError(f"{MOST_RUNNING} jobs are running, which is the most. Wait for one, or stop one.")
            opening = open_as_guest(self._folder(name), urls, given, self._settings)
            run = Run(await stack.enter_async_context(opened(opening)), True, self._memory)
            self.ended.pop(name, None)
            self._running[name] = _Running(run, asyncio.create_task(self._finish(name, run, stack.pop_all())))
        return name

    async def wait(self, name: str, seconds: float | None = None) -> None:
        if running := self._running.get(name):
            await asyncio.wait([running.task], timeout=seconds)

    async def stop(self, name: str) -> None:
        """It can go on later."""
        if running := self._running.get(name):
            running.run.interrupt()
        await self.wait(name)

    async def _finish(self, name: str, run: Run, held: AsyncExitStack) -> None:
        try:
            async with held:
                self.ended[name] = await to_the_end(run, on=self._loop)
        except Exception as error:  # no call is waiting, so the job's status tells of it
            self.ended[name] = error
        finally:
            del self._running[name]

    def _folder(self, name: str) -> Folder:
        path = self._home / name
        if not re.fullmatch(NAME, name) or path.resolve().parent != self._home:
            raise UsageError("A job is named with letters, digits, - and _, and lies in the server's folder of jobs.")
        return Folder(path)

    def _free_name(self, host: str) -> str:
        stem = re.sub(r"[^a-z0-9]+", "-", host.removeprefix("www."))[:50].strip("-") or "job"
        return free_name(self._home, stem)


def _host_of(url: str) -> str:
    try:
        return name_of(split(parse_typed(url, whole=True)[0])[1])
    except ValueError as error:
        shown = without_credentials(url)[:200]
        raise UsageError(f"Cannot use '{shown}': {error}. Give an address like https://example.com/.") from None
