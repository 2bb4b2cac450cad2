"""What the benchmarks share: nginx on loopback, timing a command with all its processes, and the table of ratios."""

import os
import re
import socket
import statistics
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path

NGINX = """
daemon off; master_process off; pid {run}/nginx.pid; error_log {run}/error.log;
events {{ worker_connections 1024; }}
http {{
    log_format plain '$status $request_uri $msec'; access_log {run}/access.log plain buffer=256k flush=100ms;
    default_type text/html; sendfile on; keepalive_requests 1000000; {more}
    types {{ image/jpeg jpg; application/octet-stream bin; }}
    server {{ {listen} root {site}; location = / {{ rewrite ^ /index.html break; }} {inside} }}
}}
"""


@contextmanager
def serving(site, run, more="", hosts=1, inside=""):
    """Gives the first address. The others, from 127.0.0.2 on, have the same port.

    `more` goes into nginx's http block, and `inside` into its server block.
    """
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    listen = " ".join(f"listen 127.0.0.{number + 1}:{port};" for number in range(hosts))
    (run / "nginx.conf").write_text(NGINX.format(run=run, listen=listen, site=site, more=more, inside=inside))
    server = subprocess.Popen(["nginx", "-c", run / "nginx.conf", "-e", run / "error.log"])
    try:
        time.sleep(0.3)
        yield f"http://127.0.0.1:{port}/"
    finally:
        time.sleep(0.3)  # the log's last flush
        server.terminate()
        server.wait()


def watch(pid, usage):
    """Note the CPU seconds and peak MB of a process and its descendants, by process id."""
    try:
        times = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
        peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
        if peak:
            usage[pid] = sum(map(int, times)) / os.sysconf("SC_CLK_TCK"), int(peak[1]) / 1024
        for listing in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in listing.read_text().split():
                watch(int(child), usage)
    except OSError:
        pass  # it ended while we looked


def measure(command, **options):
    """Wall seconds; then, sampled, the CPU seconds of all its processes and the peak MB of the largest."""
    usage, start = {}, time.perf_counter()
    process = subprocess.Popen(command, **options)

    def sample():
        while process.returncode is None:
            watch(process.pid, usage)
            time.sleep(0.05)

    sampler = threading.Thread(target=sample)
    sampler.start()
    process.wait()
    wall = time.perf_counter() - start
    sampler.join()
    return wall, sum(cpu for cpu, _ in usage.values()), max((peak for _, peak in usage.values()), default=0)


def compare(run_once, tools, runs, things=0):
    """Take turns, print each tool's medians, and give its time as a multiple of the first tool's."""
    rounds = [{tool: run_once(tool) for tool in tools} for _ in range(runs)]
    figures = {tool: [*map(statistics.median, zip(*(each[tool] for each in rounds), strict=True))] for tool in tools}
    ratios = {tool: wall / figures[tools[0]][0] for tool, (wall, _, _) in figures.items()}
    for tool, (wall, cpu, megabytes) in figures.items():
        rate = f"{things / wall:7.0f} a second" if things else ""
        print(f"{tool:8}{wall:7.2f} s {rate} {cpu:7.2f} s CPU {megabytes:6.0f} MB {ratios[tool]:6.2f}x")
    return ratios


def add_race_options(parser, tools):
    parser.add_argument("tools", nargs="+", choices=tools, help="ratios are against the first")
    parser.add_argument("--runs", type=int, default=1, help="rounds; the median is shown")
    parser.add_argument("--need", action="append", default=[], metavar="TOOL=RATIO", help="exit 1 below this")


def exit_if_short(ratios, needs):
    pairs = [need.split("=") for need in needs]
    short = [f"{ratios[tool]:.2f}x {tool}, needs {least}x" for tool, least in pairs if ratios[tool] < float(least)]
    sys.exit("; ".join(short) or None)
