import os

import pytest


@pytest.fixture(autouse=True)
def config(tmp_path, monkeypatch):
    """An empty config folder, and none of the keys of whoever runs the tests."""
    for name in [name for name in os.environ if name.startswith("NETRAKE_KEY_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("NETRAKE_HOME", str(tmp_path / "config"))
    return tmp_path / "config"
