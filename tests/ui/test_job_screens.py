import re
import subprocess

import pytest
from helpers import running, wait_for
from server import page

import netrake

from .steps import button, column, expect, has_state, holding, link, run_to_the_end, table_from

MEMBER = "members.example\tFALSE\t/\tFALSE\t0\tpass\tnew\n"


def test_a_run_from_the_command_line_is_watched_narrowed_stopped_and_resumed(tab, app):
    folder = app.cwd / "by-hand"
    flags = "-o", folder, "--delay", 0, "--ignore-traps", "--proxy", app.site.url(), "-q"
    with running("crawl", "http://endless.example/", *flags) as process:
        tab.goto(app.address)
        link(tab, "by-hand").click()
        has_state(tab, "Running")
        footer = tab.locator(".table footer small")
        expect(footer).not_to_have_text(footer.inner_text())
        expect(tab.get_by_role("img", name="pages a second")).to_be_visible()

        link(tab, "Not taken").click()
        tab.get_by_label("Addresses to leave out").fill("*/print/*")
        tab.keyboard.press("Enter")
        expect(tab.get_by_label("Reasons")).to_contain_text("excluded")
        asked = len(app.asked("/print/"))
        items = len(app.asked("/item/"))
        wait_for(lambda: len(app.asked("/item/")) > items + 10)
        assert len(app.asked("/print/")) == asked

        button(tab, "Stop").click()
        has_state(tab, "Stopped")
        assert process.wait() == 130
    link(tab, "Journal").click()
    expect(tab.get_by_label("Journal")).to_contain_text("excluded from now on: */print/*")

    pages = netrake.Job(folder).status().pages
    link(tab, "Jobs").click()
    row = tab.get_by_role("row", name="by-hand")
    tab.set_viewport_size({"width": 400, "height": 2000})
    expect(button(row, "Delete")).to_be_in_viewport(ratio=1)
    button(row, "Resume").click()
    has_state(row, "Running")
    wait_for(lambda: netrake.Job(folder).status().pages > pages + 3)
    button(row, "Stop").click()
    has_state(row, "Stopped")
    assert len(app.asked("/print/")) == asked


def test_a_job_outlives_the_server_that_started_it(tab, app, tmp_path):
    flags = "--no-open", "--jobs", tmp_path, "--delay", 0, "--proxy", app.site.url()
    with running("ui", *flags, stdout=subprocess.PIPE, start_new_session=True) as server:
        other = tab.context.new_page()
        other.goto(server.stdout.readline().strip() + "#/new")
        other.get_by_label("Addresses", exact=True).last.fill("http://endless.example/")
        button(other, "Start").click()
        has_state(other, "Running")
    job = netrake.Job(tmp_path / "endless.example")
    try:
        expect(other.get_by_text("netrake is not answering", exact=True)).to_be_visible()
        other.close()
        pages = job.status().pages
        wait_for(lambda: job.status().pages > pages + 3)
    finally:
        job.stop()


def test_results_sort_filter_and_open(tab, app, tmp_path):
    tab.goto(app.link(app.crawled("priced", "http://yard.example/shop/index.html", induce=True, depth=0)))
    button(tab, "price").click()
    expect(column(tab, "price")).to_have_text(["€6.00", "€9.90", "€24.50", "€31.00"])
    tab.keyboard.press("Enter")
    expect(column(tab, "price").first).to_have_text("€31.00")
    tab.get_by_label("Filter", exact=True).fill("HAND")
    expect(tab.get_by_text("1 of 4 rows")).to_be_visible()
    tab.get_by_label("Where to filter").select_option("price")
    expect(tab.get_by_text("No row matches")).to_be_visible()
    tab.get_by_label("Filter", exact=True).fill("> 10")
    expect(column(tab, "title")).to_have_text(["Compost fork", "Leaf rake"])
    button(tab, "Open row 1").click()
    expect(tab.get_by_role("dialog")).to_contain_text("products/leaf-rake.png")
    tab.keyboard.press("Escape")
    expect(button(tab, "Open row 1")).to_be_focused()
    tab.keyboard.press("ArrowUp")
    expect(button(tab, "Open row 4")).to_be_focused()
    expect(tab.get_by_label("Export")).to_contain_text("these 2 rows")
    assert [row["title"] for row in table_from(tab, button(tab, "Excel"), tmp_path)] == ["Compost fork", "Leaf rake"]
    tab.get_by_label("Filter", exact=True).fill("")
    expect(tab.get_by_label("Export")).to_contain_text("all rows")
    assert len(table_from(tab, button(tab, "CSV"), tmp_path)) == 4


def test_skips_and_failures_tell_why_and_what_was_left_out_can_be_taken(tab, app):
    app.site.pages.more["http://yard.example/blog/start"] = page("Start", "/blog/start/lost", "/about/index.html")
    job = app.crawled("missed", "http://yard.example/blog/start")
    tab.goto(app.link(job, "not-taken"))
    expect(column(tab, "url")).to_have_text(["http://yard.example/blog/start/lost"])
    tab.get_by_label("Reasons").get_by_role("button", name="outside the scope").click()
    tab.get_by_role("cell", name="/about/index.html").click()
    expect(tab.get_by_label("Why", exact=True)).to_contain_text(re.compile("resume with “Scope: host”.*/blog/start"))
    tab.keyboard.press("Escape")
    button(tab, "Take these").click()
    wait_for(lambda: job.why("http://yard.example/about/index.html").state == "read")


def test_a_job_goes_past_its_limit_and_takes_new_settings(tab, app):
    job = app.crawled("limited", "http://yard.example/", max_pages=2, exclude="*/blog/*")
    tab.goto(app.link(job))
    button(tab, "Resume past the limit").click()
    has_state(tab, "Done")
    link(tab, "Settings").click()
    tab.get_by_label("Find a setting").fill("ignore case")
    expect(tab.get_by_label("Ignore case")).to_be_disabled()
    tab.get_by_label("Find a setting").fill("--exclude")
    tab.get_by_label("Exclude", exact=True).fill("")
    tab.get_by_label("Find a setting").fill("--markdown")
    tab.get_by_label("Markdown", exact=True).check()
    button(tab, "Save and resume").click()
    expect(column(tab, "url").filter(has_text="first-frost")).to_have_count(1)
    assert all(each.markdown for each in job.pages())


def test_a_job_is_opened_from_elsewhere_updated_duplicated_and_deleted(tab, app, tmp_path):
    app.site.pages.more["http://yard.example/news"] = [page("Before"), page("After")]
    job = app.crawled(tmp_path / "far-away", "http://yard.example/news", retries=7)
    (job.path / "mine.txt").write_text("not netrake's")
    tab.goto(app.address)
    button(tab, "Open a job from elsewhere").click()
    tab.get_by_label("Folder", exact=True).fill(str(job.path))
    tab.keyboard.press("Enter")
    button(tab, "Choose this folder").click()
    expect(tab.get_by_role("heading", name="far-away")).to_be_visible()
    button(tab, "Update").click()
    expect(column(tab, "change")).to_have_text(["changed"])

    button(tab, "Duplicate").click()
    expect(tab.get_by_label("The same as a command")).to_have_text(holding("--retries 7"))
    run_to_the_end(tab)
    assert [each.title for each in netrake.Job(app.home / "yard.example-news").pages()] == ["After"]

    link(tab, "Jobs").click()
    row = tab.get_by_role("row", name="far-away")
    button(row, "Delete").click()
    tab.keyboard.press("Enter")  # on Cancel
    assert job.status().pages == 1
    button(row, "Delete").click()
    button(tab, "Delete the job").click()
    expect(row).to_have_count(0)
    assert [path.name for path in job.path.iterdir()] == ["mine.txt"]


def test_a_site_that_asks_for_a_sign_in_at_once_can_be_given_one(tab, app, tmp_path):
    (tmp_path / "new.txt").write_text(MEMBER)
    with pytest.raises(netrake.NeedsYou):
        app.crawled("stranger", "http://members.example/room-c")
    tab.goto(app.link(netrake.Job(app.home / "stranger")))
    tab.get_by_label("Upload cookies.txt and resume").set_input_files(tmp_path / "new.txt")
    expect(column(tab, "title")).to_have_text(["Members /room-c"])


def test_a_duplicate_is_signed_in_as_its_job_was(tab, app, tmp_path):
    (cookies := tmp_path / "cookies.txt").write_text(MEMBER)
    job = app.crawled("member", "http://members.example/room-a", cookies=cookies, header="X-Key: hush")
    cookies.unlink()
    tab.goto(app.link(job))
    button(tab, "Duplicate").click()
    expect(tab.get_by_label("Use the sign-in and headers of member")).to_be_checked()
    addresses = tab.get_by_role("textbox", name="Addresses")
    addresses.fill("http://members.example/room-b\nhttp://yard.example/")
    expect(tab.get_by_text("The headers of member stay behind")).to_be_visible()
    addresses.fill("http://members.example/room-b")
    run_to_the_end(tab)
    expect(column(tab, "title")).to_have_text(["Members /room-b"])
    assert app.site.log[-1].headers["x-key"] == "hush"
    assert "hush" not in tab.content()


def test_a_job_that_read_nothing_and_a_damaged_one_say_so(tab, app):
    job = app.crawled("nothing", "http://yard.example/no-such-page")
    tab.goto(app.link(job))
    expect(tab.get_by_role("alert")).to_contain_text("Nothing could be read")
    has_state(tab, "Found nothing")
    expect(button(tab, "Excel")).to_be_disabled()
    button(tab, "Edit and start again").click()
    expect(tab.get_by_role("textbox", name="Addresses")).to_have_value("http://yard.example/no-such-page")
    button(tab, "Clear the form").click()
    expect(tab.get_by_role("textbox", name="Addresses")).to_have_value("")
    (job.path / "job.db").write_bytes(b"garbage" * 1000)
    link(tab, "Jobs").click()
    has_state(tab.get_by_role("row", name="nothing"), "Damaged")
