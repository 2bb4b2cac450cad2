"""Serving the page on loopback. It has no socket but HTTP: the page asks again while it is in view."""

import asyncio
import inspect
import os
import secrets
import socket
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote

import msgspec
from aiohttp import web
from aiohttp.abc import AbstractStreamWriter

from netrake.assist.wording import in_form_words
from netrake.assist.workspace import Workspace
from netrake.errors import NetrakeError, UsageError
from netrake.fetch.local import media_type_of
from netrake.job.folder import Folder
from netrake.ui import guard
from netrake.ui.calls import Calls

STATIC = Path(__file__).with_name("static")
LARGEST_UPLOAD = 200_000_000
_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_POLICIES = {"index.html": guard.APP, "frame.html": guard.FRAME}
_PICTURES = {"webp": "image/webp", "avif": "image/avif"}  # those that Python's table may lack
T = TypeVar("T")


async def serve(workspace: Workspace, port: int, ready: Callable[[str, str], None]) -> None:
    """Until it is cancelled. `ready` gets the address, and one that leads there once."""
    try:
        listener = socket.create_server((guard.HOSTS[0], port))
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise UsageError(f"Cannot listen on port {port} ({cause}). Give another --port, or none.") from None
    port, token, ticket = listener.getsockname()[1], secrets.token_urlsafe(24), secrets.token_urlsafe(24)
    with listener, tempfile.TemporaryDirectory(prefix="netrake-", ignore_cleanup_errors=True) as scratch:
        app = web.Application(middlewares=[guard.guard(token, ticket, port)], client_max_size=LARGEST_UPLOAD)
        app.on_response_prepare.append(guard.add_headers)
        app.add_routes(_Handlers(workspace, Path(scratch)).routes(f"/{token}"))
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.2)
        await runner.setup()
        try:
            await web.SockSite(runner, listener).start()
            ready(*(f"http://{guard.HOSTS[0]}:{port}/{secret}/" for secret in (token, ticket)))
            await asyncio.Event().wait()
        finally:
            await runner.cleanup()


class _Handlers:
    def __init__(self, workspace: Workspace, scratch: Path) -> None:
        self._workspace, self._scratch = workspace, scratch
        self._calls = dict(inspect.getmembers(Calls(workspace, scratch), inspect.ismethod))
        self._assets = {
            path.relative_to(STATIC).as_posix(): path for path in STATIC.rglob("*") if path.suffix in _TYPES
        }

    def routes(self, top: str) -> list[web.RouteDef]:
        async def to_the_page(_: web.Request) -> web.Response:
            raise web.HTTPFound(f"{top}/")

        return [
            web.get(top, to_the_page),
            web.post(top + "/call/{name:[a-z][a-z_]*}", self.call),
            web.post(top + "/upload", self.upload),
            web.get(top + "/file", self.file),
            web.get(top + "/made/{key:[0-9a-f]+}", self.made),
            web.get(top + "/{name:.*}", self.asset),
        ]

    async def asset(self, request: web.Request) -> web.Response:
        name = request.match_info["name"] or "index.html"
        if not (path := self._assets.get(name)):
            raise web.HTTPNotFound
        headers = {"Content-Security-Policy": _POLICIES.get(name, guard.INERT)}
        if name not in _POLICIES:  # each start has other addresses, so none can be stale
            headers["Cache-Control"] = "private, max-age=86400"
        return web.Response(body=path.read_bytes(), content_type=_TYPES[path.suffix], charset="utf-8", headers=headers)

    async def call(self, request: web.Request) -> web.Response:
        if not (method := self._calls.get(request.match_info["name"])):
            raise web.HTTPNotFound
        return await _answer(partial(_called, method, await request.read()))

    async def upload(self, request: web.Request) -> web.Response:
        if (request.content_length or 0) > LARGEST_UPLOAD:
            return _json({"error": "That file is over 200 MB. Type its path in the settings instead."}, 413)
        name, content = request.query.get("name", ""), await request.read()
        return await _answer(lambda: str(self._workspace.keep_upload(name, content)))

    async def file(self, request: web.Request) -> web.FileResponse:
        """A downloaded file. Only to an img element is it given as what it is, and there no SVG can run."""
        folder = Folder(Path(request.query.get("job", "")))
        try:
            path = (folder.path / request.query.get("path", "")).resolve()
            is_there = folder.database.is_file() and path.is_relative_to((folder.path / "files").resolve())
        except (OSError, ValueError):
            is_there = False
        if not is_there or not path.is_file():
            raise web.HTTPNotFound(text="The job has no such file. It may have been moved or deleted.")
        kind = _PICTURES.get(path.suffix[1:].lower()) or media_type_of(path.name)
        is_picture = kind.startswith("image/") and request.headers.get("Sec-Fetch-Dest") == "image"
        return _attachment(path, kind if is_picture else None)

    async def made(self, request: web.Request) -> web.FileResponse:
        for path in self._scratch.glob(f"{request.match_info['key']}/[!.]*"):
            return _attachment(path)
        raise web.HTTPNotFound(text="That export is gone. Make it again.")


class _AsItIs(web.FileResponse):
    """aiohttp would send `plan.pdf.gz` in place of `plan.pdf`, and a site may have supplied both."""

    async def prepare(self, request: web.BaseRequest) -> AbstractStreamWriter | None:
        return await super().prepare(request.clone(headers={**request.headers, "Accept-Encoding": "identity"}))


def _attachment(path: Path, kind: str | None = None) -> web.FileResponse:
    disposition = f"attachment; filename*=UTF-8''{quote(path.name, '', errors='replace')}"
    headers = {"Content-Type": kind or "application/octet-stream", "Content-Disposition": disposition}
    return _AsItIs(path, headers=headers)


def _called(method: Callable[..., object], body: bytes) -> object:
    """Each argument is checked against its annotation. A job is given by its path."""
    parameters = inspect.signature(method).parameters
    try:
        given = msgspec.json.decode(body, type=dict[str, Any])
        inspect.signature(method).bind(**given)
        arguments = {name: _argument(value, parameters[name].annotation) for name, value in given.items()}
    except (msgspec.DecodeError, TypeError, UnicodeError) as error:
        raise UsageError(f"That cannot be used: {error}.") from None
    return method(**arguments)


def _argument(value: object, kind: Any) -> object:
    if kind is not Folder:
        return msgspec.convert(value, kind, strict=False)
    folder = Folder(Path(msgspec.convert(value, str)))
    if not folder.toml.is_file():
        folder.require()
    return folder


async def _answer(work: Callable[[], object]) -> web.Response:
    try:
        return _json(await _in_thread(work))
    except NetrakeError as error:
        return _json({"error": in_form_words(str(error))}, 400)


def _in_thread(work: Callable[[], T]) -> "asyncio.Future[T]":
    """In a pool, a few long exports or sign-in windows would hold up every other call, and the end of the program."""
    future: Future[T] = Future()

    def run() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(work())
            except Exception as error:
                future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return asyncio.wrap_future(future)


def _json(value: object, status: int = 200) -> web.Response:
    return web.Response(body=msgspec.json.encode(value), status=status, content_type="application/json")
