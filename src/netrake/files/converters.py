"""The processes that read PDF and DOCX files. PDFium is not thread-safe, and only a process can be held to limits."""

import asyncio
import io
import json
import os
import time
from contextlib import suppress
from pathlib import Path

from netrake.files.converting import MOST_MEMORY, MOST_SECONDS, DocumentText, Unreadable
from netrake.processes import start_module

# Starting one takes as long as reading a dozen short documents. Ending it gives back the memory that it has gathered.
RETIRE_AFTER = 2.0  # seconds of work


class _Converter:
    def __init__(self) -> None:
        # Detached, or Ctrl-C would end it and its file would pass for damaged.
        self._process = start_module("netrake.files.converting", answers=True, detached=True)
        self._answers = io.BufferedReader(self._process.stdout)  # type: ignore[type-var]
        self.worked = 0.0

    def ask(self, path: Path, ending: str) -> DocumentText | str:
        """The text, or why there is none."""
        assert self._process.stdin
        started = time.monotonic()
        try:
            self._process.stdin.write(json.dumps([str(path), ending]).encode() + b"\n")
            answer = json.loads(self._answers.readline())
        except (OSError, ValueError):
            return f"it is damaged, or needs more than {MOST_MEMORY // 10**6:,} MB of memory to read"
        self.worked += time.monotonic() - started
        return answer if isinstance(answer, str) else DocumentText(*answer)

    def close(self) -> None:
        with self._process, self._answers:
            self._process.kill()


class Converters:
    def __init__(self) -> None:
        # Each may take MOST_MEMORY, and one that shares a core would run out of time too soon.
        self._turns = asyncio.Semaphore(min(os.cpu_count() or 1, 4))
        self._idle: list[_Converter] = []

    async def read(self, path: Path, ending: str) -> DocumentText:
        """Raises Unreadable. Only a new converter's failure counts, as an earlier file may have harmed a used one."""
        try:
            async with self._turns, asyncio.timeout(MOST_SECONDS):
                if self._idle:
                    with suppress(Unreadable):
                        return await self._read_with(self._idle.pop(), path, ending)
                return await self._read_with(_Converter(), path, ending)
        except TimeoutError:
            raise Unreadable(f"reading it took more than {MOST_SECONDS} seconds") from None

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    async def _read_with(self, converter: _Converter, path: Path, ending: str) -> DocumentText:
        try:
            answer = await asyncio.to_thread(converter.ask, path.absolute(), ending)
            if isinstance(answer, str):
                raise Unreadable(answer)
        except BaseException:
            converter.close()
            raise
        if converter.worked < RETIRE_AFTER:
            self._idle.append(converter)
        else:
            converter.close()
        return answer
