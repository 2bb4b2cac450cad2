"""The tools on the SDK's server, over stdio."""

import asyncio
import os
import signal
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec
from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from netrake.engine.opening.guests import imposed_on_guests
from netrake.engine.opening.shelf import shelf_for
from netrake.engine.progress import Progress
from netrake.engine.sending.memory import SiteMemory
from netrake.errors import NetrakeError, UsageError
from netrake.mcp.background import Background
from netrake.mcp.cap import Json
from netrake.mcp.extract_many import ExtractMany
from netrake.mcp.jobs import JobRows, JobStatus, StartJob, StopJob
from netrake.mcp.read_page import ReadPage
from netrake.mcp.search import Search
from netrake.mcp.tool import Desk, Tool, failure, schema_of
from netrake.reasons import Problem
from netrake.settings import Settings, checked, full_path
from netrake.version import VERSION

TOOLS: dict[str, type[Tool]] = {
    tool.name: tool for tool in (ExtractMany, ReadPage, Search, StartJob, JobStatus, StopJob, JobRows)
}
TIME_BUDGET = 60


def build(jobs: str | Path, given: Mapping[str, Any], seconds: float = TIME_BUDGET) -> Server[None]:
    """`given` are the operator's settings for connecting and searching. Raises UsageError."""
    settings, engines = imposed_on_guests({**given, "engine": None}), checked(given).get("engine", ())
    if engines:
        shelf_for(Settings(**settings, search=["any words"], engine=engines))
    home, memory = Path(full_path(jobs)), SiteMemory()
    if home.exists() and not home.is_dir():
        raise UsageError(f"--jobs takes a folder, and {jobs} is a file.")
    desk = Desk(settings, engines, seconds, memory, Background(home, settings, memory), {})

    async def list_tools(*_: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[*map(_declared, TOOLS.values())])

    async def call_tool(context: ServerRequestContext[None], call: types.CallToolRequestParams) -> types.CallToolResult:
        if call.name not in TOOLS:
            raise MCPError(types.INVALID_PARAMS, f"There is no such tool. The tools are {', '.join(TOOLS)}.")
        reports = _Reports(context)
        try:
            answer = await _read(TOOLS[call.name], call.arguments or {}).answer(desk, reports.send)
        except NetrakeError as error:
            problem = Problem("bad_input" if isinstance(error, UsageError) else "job_error", str(error))
            return _result({"ok": False, "error": failure(problem)}, is_error=True)
        await reports.sent()
        return _result(answer, is_error=False)

    return Server(
        "netrake",
        version=VERSION,
        lifespan=lambda _: desk.jobs.serving(),
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


async def serve(server: Server[None]) -> None:
    """Until the client closes stdin. Meanwhile the SDK points stdout at stderr, so nothing else reaches the client."""
    async with stdio_server() as (incoming, outgoing):
        serving = asyncio.create_task(server.run(incoming, outgoing, server.create_initialization_options()))
        loop = asyncio.get_running_loop()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: serving.cancelling() or loop.call_soon_threadsafe(serving.cancel))
        await asyncio.wait([serving])
        if serving.cancelled():
            os._exit(130)  # calls and jobs have stopped, but nothing can stop the SDK's thread that waits on stdin
        serving.result()


class _Reports:
    """A run's progress as notifications, whose figure must rise each time."""

    def __init__(self, context: ServerRequestContext[None]) -> None:
        self._context, self._done = context, 0
        self._sending: list[asyncio.Task[None]] = []

    def send(self, progress: Progress) -> None:
        if (done := progress.pages + progress.failed + progress.skipped) > self._done:
            self._done = done
            report = self._context.session.report_progress(done, done + progress.queued, str(progress))
            self._sending.append(asyncio.create_task(report))

    async def sent(self) -> None:
        await asyncio.gather(*self._sending, return_exceptions=True)


def _read(tool: type[Tool], arguments: Json) -> Tool:
    try:
        # Models often write null for an argument that they mean to leave out.
        return msgspec.convert({name: value for name, value in arguments.items() if value is not None}, tool)
    except msgspec.ValidationError as error:
        raise UsageError(f"{error}. The arguments of {tool.name} are {', '.join(tool.__struct_fields__)}.") from None


def _declared(tool: type[Tool]) -> types.Tool:
    return types.Tool(
        name=tool.name,
        title=tool.title,
        description=tool.description(),
        input_schema=schema_of(tool),
        output_schema=schema_of(tool.answers),
        annotations=types.ToolAnnotations(
            title=tool.title,
            read_only_hint=tool.read_only,
            destructive_hint=False,
            idempotent_hint=tool.read_only or not tool.on_the_web,
            open_world_hint=tool.on_the_web,
        ),
    )


def _result(answer: Json, is_error: bool) -> types.CallToolResult:
    """The text repeats the structured content, for clients that show a model only one of them."""
    text = types.TextContent(type="text", text=msgspec.json.encode(answer).decode())
    return types.CallToolResult(content=[text], structured_content=answer, is_error=is_error)
