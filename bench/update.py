"""What an update of an unchanged static site costs, as a share of the first run's bytes in nginx's log.

    python bench/update.py /usr/share/doc/postgresql-doc-15/html

It crawls that folder, and downloads a gallery of generated pictures. It exits with 1 from 5%.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from harness import serving
from media import png

LOG = "log_format sent '$bytes_sent $request_length';"
TYPES = "types { image/png png; text/html html; }"


def gallery(folder, count=300):
    folder.mkdir()
    for n in range(count):
        (folder / f"{n}.png").write_bytes(png(n, 50_000))
    (folder / "index.html").write_text("".join(f'<img src="{n}.png">' for n in range(count)))
    return folder


def share(command, site, run):
    """Bytes count in both directions, with their headers."""
    run.mkdir()
    with serving(site, run, LOG, inside=f"access_log {run}/sent.log sent; {TYPES}") as url:
        totals = []
        for _ in range(2):
            flags = ["-o", run / "job", "--delay=0", "--browser=no", "--external=ignore", "--quiet"]
            subprocess.run([sys.executable, "-m", "netrake", command, url, *flags], check=True)
            totals.append(sum(map(int, (run / "sent.log").read_text().split())) - sum(totals))
    print(f"{command:9}{totals[0]:12,} bytes, then {totals[1]:9,}: {totals[1] / totals[0]:.1%}")
    return totals[1] / totals[0]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        sites = {"crawl": Path(sys.argv[1]).absolute(), "download": gallery(scratch / "gallery")}
        sys.exit(max([share(command, site, scratch / command) for command, site in sites.items()]) >= 0.05)
