"""The docs stay true: their examples run, their flags exist and their links lead somewhere."""

import mimetypes
import re
import runpy
import shlex
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import click
import pytest
from helpers import command, crawled, path_of
from server import Answer, Site, page, redirect

from netrake.cli.commands import netrake as commands
from netrake.job.database import blank
from netrake.job.tables import TABLES

ROOT = Path(__file__).parents[1]
EXAMPLES = ROOT / "examples"
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text("utf-8")
    for path in sorted([ROOT / "README.md", ROOT / "CHANGELOG.md", *ROOT.glob("docs/*.md")])
}
WITH_EXAMPLES = [
    "README.md",
    "docs/crawling.md",
    "docs/downloading.md",
    "docs/manners.md",
    "docs/tables.md",
    "docs/tasks.md",
    "docs/updating.md",
]
MORE_PAGES = {
    "/about/index.html": redirect("/about/", 301),
    "/reports/": page("Reports", "plan.txt", "plan.pdf"),
    "/reports/plan.pdf": Answer("%PDF-1.4", headers={"Content-Type": "application/pdf"}),
    "/reports/plan.txt": Answer("The plan\n\nRake in autumn.", headers={"Content-Type": "text/plain"}),
}


def blocks(name, language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGES[name], re.DOTALL | re.MULTILINE)


def prose(name):
    return re.sub(r"^```.*?^```", "", PAGES[name], flags=re.DOTALL | re.MULTILINE)


def flags_of(name):
    found = commands.commands[name]
    return {flag for option in found.get_params(click.Context(found)) for flag in option.opts + option.secondary_opts}


def example_com(request):
    """The sample site, with the other examples as its folders."""
    path = path_of(request.path)  # a proxy is sent the whole address
    if path in MORE_PAGES:
        return MORE_PAGES[path]
    name = path[1:] + "index.html" * path.endswith("/")
    for file in (EXAMPLES / "site" / name, EXAMPLES / name):
        if file.is_file():
            return Answer(file.read_bytes(), headers={"Content-Type": mimetypes.guess_type(file)[0]})
    return None


@pytest.mark.parametrize("name", WITH_EXAMPLES)
def test_the_examples_of_a_page_run_in_order(name, tmp_path):
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    lines = [line for block in blocks(name, "sh") for line in block.splitlines() if line and line[0] != "#"]
    assert lines
    with Site(example_com) as site:
        (tmp_path / "companies.csv").write_text(f"Company,Website\nLeaf Yard,{site.url()}\nGone,{site.url('/gone')}\n")
        (tmp_path / "cookies.txt").write_text(f"{site.host}\tFALSE\t/\tFALSE\t0\tsession\tabc\n")
        for line in lines:
            program, verb, *arguments = shlex.split(line.replace("https://example.com", site.url("")))
            assert program in ("netrake", "scripts/run"), line
            # As the proxy, the server also gets any request for an address that was not rewritten.
            local = ["--delay=0", f"--proxy={site.url()}"] if "--delay" in flags_of(verb) else []
            done = command(verb, *arguments, *local, cwd=tmp_path)
            assert done.returncode == 0, f"{line}\n{done.stderr}"
            assert "Wrote 0 rows" not in done.stderr, line
        assert all(request.path.startswith(site.url()) for request in site.log)


def test_the_reference_is_what_its_generator_writes():
    written = runpy.run_path(str(ROOT / "scripts" / "reference.py"))["reference"]()
    assert PAGES["docs/reference.md"] == written, "run scripts/reference.py"


@pytest.mark.parametrize("name", PAGES)
def test_commands_and_flags_that_a_page_names_exist(name):
    for verb, rest in re.findall(r"(?:^ {4}|`)netrake ([a-z]+)([^`\n]*)", PAGES[name], re.MULTILINE):
        if not isinstance(commands.commands[verb], click.Group):
            assert set(re.findall(r"(?<= )--[\w-]+", rest)) <= flags_of(verb), f"{verb}{rest}"
    if name in WITH_EXAMPLES or name == "docs/limits.md":
        assert set(re.findall(r"`(--[\w-]+)", prose(name))) <= set().union(*map(flags_of, commands.commands))


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_to_a_file_and_a_heading(name):
    for path, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", re.sub(r"`[^`\n]*`", "", prose(name))):
        target = (ROOT / name).parent / path if path else ROOT / name
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", prose(target.resolve().relative_to(ROOT).as_posix()), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]


def test_the_readme_lists_every_page():
    listed = re.findall(r"^\| \[.*?\]\((.*?)\)", PAGES["README.md"], re.MULTILINE)
    assert sorted(listed) == [name for name in PAGES if name.startswith("docs/")]


def test_every_table_and_column_is_described():
    stored, exported = (set(re.findall(r"`([\w.]+)`", prose(f"docs/{name}.md"))) for name in ("job-format", "tables"))
    with closing(blank()) as db:
        sql = "SELECT t.name, c.name FROM sqlite_master AS t, pragma_table_info(t.name) AS c"
        assert {name for row in db.execute(sql) if row[0] != "sqlite_sequence" for name in row} <= stored
        assert {*TABLES, *(column for table in TABLES.values() for column in table.columns(db))} <= exported


def test_the_query_of_the_job_format_gives_titles(tmp_path):
    job = crawled(tmp_path / "job", EXAMPLES / "site")
    (query,) = blocks("docs/job-format.md", "sql")
    with closing(sqlite3.connect(job.path / "job.db")) as db:
        assert "The Leaf Yard" in [title for _, title in db.execute(query)]
