"""The examples in docs/python.md run and pass a type checker, as do the keywords that users write."""

import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from server import Site

ROOT = Path(__file__).parent.parent
EXAMPLES = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text("utf-8"), re.DOTALL)
# An ignore comment that is not needed is an error too, so each marks a call that must be refused.
CALLS = """
from pathlib import Path
import netrake

netrake.crawl("a.example", Path("b"), "c.example", header={"Accept": "*/*"}, lists=Path("list.csv"), depth="unlimited")
netrake.download(sources=[Path("b"), "a.example"], types="pictures", name=["*.pdf"], min_size=100, mode="forum")
netrake.extract_many((url for url in ["a.example"]), timeout="10s", delay=0, fields={"fields": {}})[0].title.upper()
netrake.crawl("a.example", dept=1)  # type: ignore[call-arg]
netrake.crawl("a.example", types=["pictures"])  # type: ignore[call-arg]
netrake.download("a.example", mode="album")  # type: ignore[arg-type]
netrake.extract_many(["a.example"], output="job")  # type: ignore[call-arg]
netrake.Job("job").replay(delay=1)  # type: ignore[call-arg]
"""


def example_site(asked):
    file = ROOT / "examples/site" / (asked.path[1:] + "index.html" * asked.path.endswith("/"))
    return file.read_bytes() if file.is_file() else None


@pytest.mark.parametrize("example", EXAMPLES, ids=range(len(EXAMPLES)))
def test_an_example_runs(example, tmp_path, monkeypatch):
    for library in re.findall(r"import (pandas|polars)", example):
        pytest.importorskip(library)
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    with Site(example_site) as site:
        example = example.replace("https://example.com", site.url(""))
        assert "://" not in example.replace(site.url(""), "")
        exec(example, {})


def test_the_examples_and_keywords_pass_mypy(tmp_path):
    for number, text in enumerate([*EXAMPLES, CALLS]):
        (tmp_path / f"example_{number}.py").write_text(text)
    done = subprocess.run([sys.executable, "-m", "mypy", "src", tmp_path], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_the_keywords_are_those_of_the_settings():
    script = runpy.run_path(str(ROOT / "scripts/keywords.py"))
    assert script["TARGET"].read_text("utf-8") == script["text"](), "run: python scripts/keywords.py"
