"""Who may ask, and what an answer may do in the browser.

The token is the first part of every path. A cookie would be sent to every other port of this machine too.
"""

import secrets

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

HOSTS = ("127.0.0.1", "localhost")

APP = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; frame-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)
# The frame in which a crawled page is drawn. The app reaches into it, and nothing in it can run or ask for anything.
FRAME = "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'self'; sandbox allow-same-origin"
INERT = "default-src 'none'; frame-ancestors 'none'; sandbox"

_ALWAYS = {
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "X-DNS-Prefetch-Control": "off",
}


def guard(token: str, ticket: str, port: int) -> Middleware:
    """The `ticket` leads to the token, once. It is for a browser's command line, which other users can read."""
    tickets = [ticket]
    hosts = {f"{host}:{port}" for host in HOSTS} | (set(HOSTS) if port == 80 else set())

    @web.middleware
    async def check(request: web.Request, handler: Handler) -> web.StreamResponse:
        host = request.headers.get("Host", "").lower()
        if host not in hosts or request.headers.get("Origin", f"http://{host}") != f"http://{host}":
            raise web.HTTPForbidden(text="netrake answers only its own page, on this machine.")
        given = request.raw_path.partition("?")[0].lstrip("/").partition("/")[0].encode(errors="replace")
        if tickets and secrets.compare_digest(given, tickets[0].encode()):
            tickets.clear()
            raise web.HTTPFound(f"/{token}/")
        if not secrets.compare_digest(given, token.encode()):
            raise web.HTTPForbidden(text="Open the whole address that `netrake ui` printed. It is new at each start.")
        return await handler(request)

    return check


async def add_headers(_: web.Request, response: web.StreamResponse) -> None:
    """An answer is inert unless its handler says otherwise."""
    response.headers.update(_ALWAYS)
    response.headers.setdefault("Content-Security-Policy", INERT)
    response.headers.setdefault("Cache-Control", "no-store")
