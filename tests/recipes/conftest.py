import os

import aiohttp
import pytest
from web import ISSUER, Web

from netrake.fetch.browser.finding import why_no_browser


@pytest.fixture(autouse=True)
def config(tmp_path, monkeypatch):
    """An empty config folder, and none of the keys of whoever runs the tests."""
    for name in [name for name in os.environ if name.startswith("NETRAKE_KEY_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("NETRAKE_HOME", str(tmp_path / "config"))
    return tmp_path / "config"


@pytest.fixture(autouse=True)
def web(tmp_path, monkeypatch):
    """Recipes name real hosts, so every test here and each command that it runs has this as its proxy."""
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    ISSUER.cert_pem.write_to_path(tmp_path / "issuer.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "issuer.pem"))
    # aiohttp reads that variable when it is imported, which in this process may have been earlier.
    aiohttp.connector._SSL_CONTEXT_VERIFIED.load_verify_locations(tmp_path / "issuer.pem")
    monkeypatch.chdir(tmp_path)
    with Web() as proxy:
        monkeypatch.setenv("all_proxy", proxy.url())
        yield proxy


@pytest.fixture
def browser():
    if missing := why_no_browser(None):
        (pytest.fail if os.environ.get("NETRAKE_TEST_BROWSER") else pytest.skip)(missing)
