"""An https:// proxy on loopback, which takes every name for 127.0.0.1."""

import asyncio
import ssl
import threading
from contextlib import closing, contextmanager, suppress


def tls_for(issuer, name):
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    issuer.issue_cert(name).configure_cert(tls)
    return tls


async def _copy(reader, writer):
    with suppress(OSError), closing(writer):
        while piece := await reader.read(65_536):
            writer.write(piece)
            await writer.drain()


@contextmanager
def secure_proxy(tls):
    """Gives its port, and a list of the first request's head on each connection."""
    heads = []

    async def serve(reader, writer):
        with suppress(OSError, EOFError, asyncio.CancelledError), closing(writer):
            heads.append(head := (await reader.readuntil(b"\r\n\r\n")).decode())
            method, target, _ = head.split(" ", 2)
            port = target.removeprefix("http://").partition("/")[0].rpartition(":")[2]
            far = await asyncio.open_connection("127.0.0.1", int(port))
            if method == "CONNECT":
                writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
            else:
                far[1].write(head.encode())
            await asyncio.gather(_copy(reader, far[1]), _copy(far[0], writer))

    with asyncio.Runner() as runner:
        server, done = runner.run(asyncio.start_server(serve, "127.0.0.1", 0, ssl=tls)), asyncio.Event()
        thread = threading.Thread(target=runner.run, args=(done.wait(),))
        thread.start()
        try:
            yield server.sockets[0].getsockname()[1], heads
        finally:
            runner.get_loop().call_soon_threadsafe(done.set)
            thread.join()
            server.close()
