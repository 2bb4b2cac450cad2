"""Time `netrake extract --from` on a long list, with and without one slow site in it.

    python bench/long_list.py 10000 100000

The list takes turns among 100 sites on loopback. The slow site has its first line and 19 more, and takes about two
seconds for each. "others" is when the last page of another site was served. Needs nginx and netrake on PATH.
"""

import argparse
import json
import sys
import tempfile
import time
from pathlib import Path

from harness import measure, serving
from race import plain_page

SITES, SLOW_LINES = 100, 20
SLOW = f"127.0.0.{SITES + 1}"
NGINX = """
map $server_addr $rate {{ {slow} 600; default 0; }} limit_rate $rate;
log_format timed '$msec $server_addr'; access_log {run}/timed.log timed buffer=256k flush=100ms;
"""


def run_once(size, with_slow):
    with tempfile.TemporaryDirectory() as folder:
        run = Path(folder)
        (run / "page.html").write_bytes(plain_page("A page", (f"/p/{number}.html" for number in range(20))))
        with serving(run, run, NGINX.format(slow=SLOW, run=run), SITES + 1) as url:
            hosts = [f"127.0.0.{number % SITES + 1}" for number in range(size)]
            if with_slow:
                hosts[:: size // SLOW_LINES] = [SLOW] * len(hosts[:: size // SLOW_LINES])
            urls = [f"{url.replace('127.0.0.1', host)}page.html?n={number}" for number, host in enumerate(hosts)]
            (run / "list.txt").write_text("\n".join(urls))
            with (run / "pages.jsonl").open("w") as output:
                started, command = time.time(), ["netrake", "extract", "--from", "list.txt", "--delay", "0"]
                wall, cpu, megabytes = measure(command, cwd=run, stdout=output)
        with (run / "pages.jsonl").open() as lines:
            if [record["ok"] and record["url"] for record in map(json.loads, lines)] != urls:
                sys.exit("The lines are not the list's pages in its order.")
        served = map(str.split, (run / "timed.log").read_text().splitlines())
        others = max(float(when) for when, host in served if host != SLOW) - started
    name = f"{size:,} with {'one' if with_slow else 'no'} slow site"
    print(f"{name:28} others {others:6.1f} s   all {wall:6.1f} s {cpu:6.1f} s CPU {megabytes:5.0f} MB", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sizes", nargs="+", type=int, help="addresses in the list, 20 or more")
    for size in parser.parse_args().sizes:
        for with_slow in (False, True):
            run_once(size, with_slow)
