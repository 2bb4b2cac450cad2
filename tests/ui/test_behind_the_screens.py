"""What the screens ask of the library, where a browser would add nothing."""

import re
import sys

import pytest
from helpers import command, read_table, wait_for
from server import page

import netrake
from netrake.assist.detached import Order, launch
from netrake.assist.documents import Documents, Options
from netrake.assist.overview import overview
from netrake.assist.wording import in_form_words
from netrake.assist.workspace import Workspace, show_folder
from netrake.errors import UsageError
from netrake.job.browsing import Query, export_matching
from netrake.job.folder import Folder
from netrake.reasons import REASONS


@pytest.fixture
def workspace(app, tmp_path):
    return Workspace(tmp_path / "jobs", {"delay": 0, "proxy": app.site.url(), "browser": "no"})


def ended(folder):
    wait_for(lambda: not folder.is_running())
    return netrake.Job(folder.path)


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("resume with --scope host --depth 2", "resume with “Scope: host” “Depth: 2”"),
        ("--delay takes seconds, not '--depth'.", "“Delay” takes seconds, not '--depth'."),
        ("9 bytes, under --min-size 20,480.", "9 bytes, under “Min size: 20,480”."),
        ("add --also PATTERN, or --also 'a.example/*'", "add “Also”, or “Also: a.example/*”"),
        ("It kept no pages (--no-keep-pages).", "It kept no pages (“Keep pages” off)."),
        ("http://a.example/--depth/x--depth and --unknown", "http://a.example/--depth/x--depth and --unknown"),
    ],
)
def test_a_message_names_the_forms_fields(message, shown):
    assert in_form_words(message) == shown


def test_no_reason_sends_the_user_to_a_terminal():
    shown = [in_form_words(text) for reason in REASONS.values() for text in reason]
    assert [text for text in shown if re.search("--|`netrake", text)] == []


def test_a_filtered_export_has_whole_cells_in_the_order_shown(app, tmp_path):
    for name in ("a-long", "b-short", "c-long"):
        app.site.pages.more[f"http://yard.example/{name}"] = page(name + "x" * 3000)
    job = app.crawled("cells", *(f"http://yard.example/{name}" for name in ("a-long", "b-short", "c-long")))
    query = Query("pages", sort="url", descending=True, text="LONG", limit=1)
    export_matching(Folder(job.path), query, file := tmp_path / "some.csv")
    assert [row["title"] for row in read_table(file)] == ["c-long" + "x" * 3000, "a-long" + "x" * 3000]


@pytest.mark.parametrize("face", ["page", "command"])
def test_a_resumed_job_goes_on_filling_its_content_folder(workspace, tmp_path, face):
    values = {"sources": ["http://reports.example/"], "download": True, "name": ["*.txt"], "max_files": 1}
    folder = workspace.start(values, str(tmp_path / "content"))
    (first,) = ended(folder).files()
    first.unlink()  # which must not hold up the others
    if face == "page":
        launch(Order("resume", str(folder.path), {"max_files": "unlimited"}))
    else:
        assert "Copied the files to" in command("resume", folder.path, "--max-files", "unlimited").stderr
    assert ended(folder).status().files == len(list((tmp_path / "content").rglob("*.txt"))) == 5


@pytest.mark.parametrize(("level", "titles"), [(1, "a"), (2, "a a2 b"), (3, "a a2 a3 b b2 c x")])
def test_the_level_of_depth_counts_links_from_the_target_over_all_sites(app, workspace, level, titles):
    def address(name):
        return f"http://{name[0]}.example/{name[1:]}"

    links = {"a": "a2 b", "a2": "a3 x", "a3": "y", "b": "b2 c", "b2": "b3", "c": "c2 d", "x": "x2"}
    for name in "a a2 a3 b b2 b3 c c2 d x x2 y".split():
        app.site.pages.more[address(name)] = page(name, *map(address, links.get(name, "").split()))
    documents = Documents(workspace)
    documents.add_root("http://a.example/")
    documents.set_options(Options(level=level, domain_restricted=False))
    assert sorted(each.title for each in ended(documents.start("tree")).pages()) == titles.split()


def test_a_duplicate_gives_no_header_to_another_site_and_keeps_a_password(app, workspace):
    original = Folder(app.crawled("keyed", "http://ann:pw@yard.example/about/", depth=0, header="X-Key: hush").path)
    before = len(app.site.log)
    values = {"sources": ["http://yard.example/about/", "http://reports.example/"], "depth": 0}
    ended(workspace.start(values, like=original))
    sent = {request.path: request.headers for request in app.site.log[before:]}
    assert not [headers for headers in sent.values() if "x-key" in headers]
    assert ["authorization" in sent[url] for url in values["sources"]] == [True, False]


@pytest.mark.skipif(sys.platform != "linux", reason="it stands in for xdg-open")
def test_only_a_folder_is_shown_in_the_file_manager(tmp_path, monkeypatch):
    (opener := tmp_path / "xdg-open").write_text(f'#!/bin/sh\necho "$1" > {tmp_path}/shown')
    opener.chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("DISPLAY", ":99")
    with pytest.raises(UsageError):
        show_folder(opener)
    show_folder(tmp_path)
    wait_for(lambda: (tmp_path / "shown").exists() and (tmp_path / "shown").read_text() == f"{tmp_path}\n")


def test_an_overview_follows_the_settings_and_spells_out_no_endless_command(app):
    job = app.crawled("many", *(f"http://yard.example/about/?n={number}" for number in range(1001)), max_pages=1)
    assert overview(Folder(job.path))["command"].startswith("netrake resume")
    job.exclude("*/print/*")
    assert overview(Folder(job.path))["excluded"] == ("*/print/*",)
