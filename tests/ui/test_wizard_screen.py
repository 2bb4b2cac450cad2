import base64
import shlex

from helpers import command, paths, saved

import netrake

from .steps import button, column, expect, has_state, link, paste, run_to_the_end, table_from
from .web import EXAMPLES


def test_three_clicks_lead_from_a_pasted_address_to_a_spreadsheet(tab, app, tmp_path):
    tab.goto(app.address)
    tab.evaluate("() => addEventListener('click', (event) => (window.clicks = (window.clicks ?? 0) + event.isTrusted))")
    expect(tab.get_by_label("An address, or words")).to_be_focused()
    tab.keyboard.insert_text("http://yard.example/guides/")
    button(tab, "Continue").click()
    run_to_the_end(tab)
    rows = table_from(tab, button(tab, "Excel"), tmp_path)
    assert tab.evaluate("() => window.clicks") == 3
    assert {"Guides", "Compost"} < {row["h1"] for row in rows}
    assert all("/guides/" in row["url"] for row in rows)


def test_an_area_and_checked_settings_make_the_job_and_its_command(tab, app, tmp_path):
    paste(tab, app, "http://yard.example/guides/tools/")
    patterns = ["guides/tools/", "guides/tools/*", "guides/*", "*"]
    expect(tab.locator(".patterns b")).to_have_text(
        [*(f"yard.example/{each}" for each in patterns), "*.yard.example/*"]
    )
    tab.get_by_text("yard.example/guides/*").click()
    tab.get_by_text("All settings").click()
    tab.get_by_label("Find a setting").fill("exclude")
    tab.get_by_label("Exclude", exact=True).fill("compost")
    expect(tab.locator(".setting .problem")).to_contain_text("write '*compost*'")
    expect(button(tab, "Start")).to_be_disabled()
    tab.get_by_label("Exclude", exact=True).fill("*compost*")
    run_to_the_end(tab)

    taken = paths(netrake.Job(app.home / "yard.example-guides-tools"))
    assert "/guides/raking.html" in taken
    assert not [path for path in taken if "compost" in path or not path.startswith("/guides/")]
    _, *words, flag, _ = shlex.split(tab.get_by_label("The same as a command").inner_text())
    assert command(*words, flag, tmp_path / "again", "--proxy", app.site.url()).returncode == 0
    assert paths(netrake.Job(tmp_path / "again")) == taken


def test_files_ask_for_the_kind_of_page_and_show_as_pictures(tab, app):
    paste(tab, app, "http://yard.example/gallery/")
    tab.get_by_text("Files", exact=True).click()
    expect(tab.get_by_text("Choose where the files come from.")).to_be_visible()
    expect(tab.locator("input[name=mode]:checked")).to_have_count(0)
    expect(button(tab, "Start")).to_be_disabled()
    tab.get_by_text("Gallery or album").click()
    run_to_the_end(tab)
    link(tab, "Pictures").click()
    expect(tab.locator(".pictures span")).to_have_count(6)
    expect(tab.locator(".pictures span")).to_contain_text(["maple.png", "birch.png", "oak.png"])
    for picture in tab.locator(".pictures img").all():
        expect(picture).to_have_js_property("naturalWidth", 240)


def test_a_large_picture_is_made_small_for_the_grid(tab, app, tmp_path):
    paint = "() => Object.assign(document.createElement('canvas'), { width: 2000, height: 1000 }).toDataURL()"
    (tmp_path / "wide.png").write_bytes(base64.b64decode(tab.evaluate(paint).partition(",")[2]))
    tab.goto(app.link(app.downloaded("large", tmp_path), "pictures"))
    expect(tab.locator(".pictures canvas")).to_have_js_property("height", 200)
    tab.locator(".pictures button").click()
    expect(tab.locator(".whole img")).to_have_js_property("naturalWidth", 2000)


def test_an_uploaded_list_comes_back_with_its_own_columns(tab, app, tmp_path):
    (tmp_path / "firms.csv").write_text("Firm,Site\nYard,http://yard.example/about/\nGone,http://yard.example/gone\n")
    (tmp_path / "prose.txt").write_text("Nothing but words\n")
    tab.goto(app.address + "#/new")
    tab.get_by_role("radio", name="A list").check()
    tab.get_by_label("Upload a list").set_input_files(tmp_path / "prose.txt")
    expect(tab.locator(".question .problem")).to_contain_text("prose.txt has no web addresses")
    button(tab, "Remove prose.txt").click()
    tab.get_by_label("Upload a list").set_input_files(tmp_path / "firms.csv")
    run_to_the_end(tab)
    expect(column(tab, "Firm")).to_have_text(["Yard", "Gone"])
    expect(column(tab, "error").last).to_contain_text("404")


def test_a_folder_is_browsed_for_and_its_files_are_copied(tab, app):
    tab.goto(app.address + "#/new")
    tab.get_by_role("radio", name="A folder").check()
    button(tab, "Browse for a folder").click()
    tab.get_by_label("Folder", exact=True).fill(str(EXAMPLES / "nowhere"))
    tab.keyboard.press("Enter")
    expect(tab.get_by_role("dialog")).to_contain_text("Cannot open the folder")
    tab.get_by_label("Folder", exact=True).fill(str(EXAMPLES / "shop"))
    tab.keyboard.press("Enter")
    button(tab, "products").click()
    button(tab, "Choose this folder").click()
    tab.get_by_text("Files", exact=True).click()
    run_to_the_end(tab)
    assert len(saved(netrake.Job(app.home / "products"))) == 4


def test_a_search_asks_only_the_engine_that_was_added_and_ticked(tab, app):
    paste(tab, app, "autumn work")
    expect(tab.get_by_role("checkbox", name="DuckDuckGo")).to_be_checked()
    button(tab, "Untick all").click()
    expect(tab.get_by_text("Tick at least one engine.")).to_be_visible()
    tab.get_by_label("Your own engine").fill("http://search.example/?q={SEARCH_KEYWORD}")
    button(tab, "Add engine").click()
    expect(tab.get_by_role("checkbox", name="search.example")).to_be_checked()
    before = len(app.site.log)
    run_to_the_end(tab)
    expect(column(tab, "keyword")).to_have_text(["autumn work"] * 3)
    assert {request.path.split("/")[2] for request in app.site.log[before:]} == {"search.example", "yard.example"}


def test_a_known_site_asks_for_its_key_and_not_for_the_kind_of_page(tab, app):
    paste(tab, app, "https://www.reddit.com/r/gardening/")
    expect(tab.get_by_role("radio", name="Files")).to_be_checked()
    tab.get_by_label("Your reddit").fill("my-own-id")
    button(tab, "Save").click()
    expect(tab.get_by_text("Yours is saved.")).to_be_visible()
    expect(tab.get_by_text("Where do the files come from?")).to_have_count(0)
    assert "my-own-id" in (app.config / "keys.toml").read_text()
    assert "my-own-id" not in tab.content()


def test_a_lost_sign_in_says_what_to_do_and_goes_on_with_new_cookies(tab, app, tmp_path):
    for name in ("old", "new"):
        (tmp_path / f"{name}.txt").write_text(f"members.example\tFALSE\t/\tFALSE\t0\tpass\t{name}\n")
    paste(tab, app, "http://members.example/")
    tab.get_by_label("I need to sign in first").check()
    tab.get_by_label("Upload cookies.txt").set_input_files(tmp_path / "old.txt")
    expect(tab.get_by_text("old.txt")).to_be_visible()
    button(tab, "Start").click()
    has_state(tab, "Needs you")
    expect(tab.locator(".notice")).to_contain_text("does not take the sign-in")
    tab.get_by_label("Upload cookies.txt and resume").set_input_files(tmp_path / "new.txt")
    has_state(tab, "Done")
    expect(column(tab, "title")).to_have_count(7)


def test_ticks_for_data_do_not_act_on_a_download(tab, app):
    paste(tab, app, "http://yard.example/gallery/")
    line = tab.get_by_label("The same as a command")
    tab.get_by_label("Broken links").check()
    expect(line).to_contain_text("--check-links")
    tab.get_by_text("Files", exact=True).click()
    expect(line).to_contain_text("netrake download")
    expect(line).not_to_contain_text("--check-links")
