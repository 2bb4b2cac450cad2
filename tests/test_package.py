"""Each face works from an installed package, outside the checkout.

By default the wheel is laid over this environment's libraries. With NETRAKE_TEST_INSTALL=1, the wheel and the git URL
are each installed into an empty environment, which takes minutes and shows that no dependency is missing.
"""

import json
import os
import re
import subprocess
import sys
import urllib.request
from pathlib import Path

import pytest
from mcp import StdioServerParameters
from mcp_client import connected
from server import Site, page

PROJECT = Path(__file__).parents[1]
IS_FULL = bool(os.environ.get("NETRAKE_TEST_INSTALL"))
pytestmark = [pytest.mark.timeout(900 if IS_FULL else 300), pytest.mark.xdist_group("package")]


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module", params=["wheel", "git"] if IS_FULL else ["wheel"])
def installed(request, tmp_path_factory):
    """The Python that has it, and the options to run that with."""
    home = tmp_path_factory.mktemp(request.param)
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", home, cwd=PROJECT)
    (wheel,) = home.glob("*.whl")
    env = {**os.environ, "PYTHONPATH": "" if IS_FULL else str(home / "lib"), "NETRAKE_HOME": str(home / "config")}
    if not IS_FULL:
        run(sys.executable, "-m", "zipfile", "-e", wheel, home / "lib")
        return sys.executable, {"cwd": home, "env": env}
    run(sys.executable, "-m", "venv", home / "venv")
    python = home / "venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    run(python, "-m", "pip", "install", wheel if request.param == "wheel" else f"git+{PROJECT.as_uri()}", env=env)
    return str(python), {"cwd": home, "env": env}


def test_python_reads_a_page_with_the_installed_data(installed):
    python, options = installed
    script = "import netrake; print(netrake.__file__, netrake.extract('<p>Rake leaves.', markdown=True).markdown)"
    place, _, text = run(python, "-c", script, **options).strip().partition(" ")
    assert (Path(place).is_relative_to(options["cwd"]), text) == (True, "Rake leaves.")


def test_the_commands_have_their_recipes_and_schema(installed):
    python, options = installed
    netrake = [python, "-m", "netrake"]
    assert "flickr" in run(*netrake, "recipe", "list", **options)
    run(*netrake, "crawl", PROJECT / "examples/site", "-o", "pages", "--export", "pages.xlsx", **options)
    run(*netrake, "download", PROJECT / "examples/forum/index.html", "--mode", "forum", "-o", "files", **options)
    assert json.loads(run(*netrake, "status", "files", "--json", **options))["files"] == 3


def test_the_mcp_server_answers(installed):
    python, options = installed
    server = StdioServerParameters(command=python, args=["-m", "netrake", "mcp", "--allow-private"], **options)
    with Site({"/": page("Home")}) as site, connected(server) as call:
        assert call("extract_many", urls=[site.url()])["ok"]


def test_the_web_page_has_its_assets(installed):
    python, options = installed
    command = [python, "-m", "netrake", "ui", "--no-open", "--jobs", "jobs"]
    get = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as server:
        try:
            url = re.search(r"http://\S+", server.stdout.readline())[0]
            assets = re.findall(r'(?:src|href)="([^"#:]+)"', get(url).read().decode())
            assert assets and all(get(url + asset).read() for asset in assets)
        finally:
            server.kill()
