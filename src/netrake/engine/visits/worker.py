"""A worker process: visits come in and outcomes go out. It ends the moment that its stdin closes."""

import asyncio
import gc
import os
import signal
import sys
import threading


async def serve(port: int, token: str) -> None:
    import msgspec

    import netrake.fetch.http  # noqa: F401  (loaded before calling back, so that no visit waits for it)
    from netrake.engine.loop import tune_process
    from netrake.engine.visits.channel import Channel
    from netrake.engine.visits.messages import Brief, Visit
    from netrake.engine.visits.visitor import Visitor

    decode = msgspec.msgpack.Decoder(Visit).decode
    visitors: list[Visitor] = []
    tasks: set[asyncio.Task[None]] = set()

    async def run(visit: Visit) -> None:
        channel.send(await visitors[0].visit(visit))
        tasks.discard(asyncio.current_task())

    def received(message: memoryview) -> None:
        if visitors:
            tasks.add(asyncio.create_task(run(decode(message))))
        else:
            visitors.append(Visitor(msgspec.msgpack.decode(message, type=Brief)))

    lost = asyncio.Event()
    channel = Channel(received, lost.set)
    await asyncio.get_running_loop().create_connection(lambda: channel, "127.0.0.1", port)
    tune_process()
    channel.send(token)
    await lost.wait()
    os._exit(0)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the coordinator's to handle
    gc.disable()
    port, token = sys.stdin.readline().split()

    def end_with_parent() -> None:
        os.read(sys.stdin.fileno(), 1)
        os._exit(0)

    threading.Thread(target=end_with_parent, daemon=True).start()
    from netrake.engine.loop import run_loop

    run_loop(serve(int(port), token))


if __name__ == "__main__":
    main()
