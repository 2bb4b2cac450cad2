import json

from helpers import command, saved

import netrake

from .steps import button, column, expect, has_state, holding, link, paste, saved_by
from .web import ALBUM_RECIPE, EXAMPLES


def point_at(tab, selector, number=0):
    box = tab.frame_locator("iframe").locator(selector).nth(number).bounding_box()
    tab.mouse.click(box["x"] + min(box["width"] / 2, 12), box["y"] + box["height"] / 2)


def results(tab, number):
    return tab.get_by_label("What the fields give").locator(f"tbody td:nth-child({number + 1})")


def test_rows_and_fields_are_clicked_together_and_the_command_line_reads_the_file(tab, app, tmp_path):
    job = app.crawled("listing", "http://yard.example/shop/index.html", depth=0)
    tab.goto(app.link(job, "fields"))
    point_at(tab, ".price", 1)
    expect(results(tab, 1)).to_have_text(["€9.90"])
    button(tab, "Mark repeating rows").click()
    point_at(tab, ".stock")
    expect(results(tab, 1)).to_have_text(["€24.50", "€9.90", "€6.00", "€31.00"])
    point_at(tab, "img")
    expect(results(tab, 2).last).to_have_text("http://yard.example/shop/products/compost-fork.png")
    point_at(tab, "h1")
    expect(results(tab, 3)).to_have_text(["Tools"] * 4)
    tab.get_by_label("Name", exact=True).fill("shelf")

    file = saved_by(tab, button(tab, "Save fields.toml"), tmp_path)
    (record, *_) = json.loads(command("extract", EXAMPLES / "shop/index.html", "--fields", file).stdout)["records"]
    assert [record["fields"][name]["value"] for name in ("price", "shelf")] == ["€24.50", "Tools"]
    asked = len(app.site.log)
    button(tab, "Apply to 1 page").click()
    expect(column(tab, "shelf")).to_have_text(["Tools"] * 4)
    assert len(app.site.log) == asked


def test_a_block_is_taken_in_each_way_and_shown_on_other_pages(tab, app):
    job = app.crawled("blocks", "http://yard.example/shop/index.html")
    tab.goto(app.link(job, "fields"))
    point_at(tab, ".price")  # under the heading "Leaf rake", which is no label
    expect(results(tab, 1)).to_have_text(["€24.50", "€31.00", "€9.90", "€24.50", "€6.00"])
    button(tab, "Remove price").click()
    tab.get_by_title("Choose another kept page").click()
    tab.get_by_label("Part of its address").fill("leaf-rake")
    expect(tab.locator(".entries li")).to_have_count(1)
    tab.keyboard.press("Tab")
    tab.keyboard.press("Enter")
    expect(tab.frame_locator("iframe").locator("h1")).to_have_text("Leaf rake")
    tab.get_by_role("application").focus()
    for key in ("ArrowDown",) * 5 + ("Enter",):  # body, nav, its link, main, h1
        tab.keyboard.press(key)
    expect(results(tab, 1)).to_have_text(["Leaf rake", "Compost fork", "Hand rake", "Leaf sack"])

    here = results(tab, 1).first
    button(tab, "Wider").click()
    expect(here).to_have_text("Leaf rake A wide, light rake with springy tines. €24.50 In stock")
    button(tab, "Leave parts out").click()
    point_at(tab, ".stock")
    expect(here).to_have_text("Leaf rake A wide, light rake with springy tines. €24.50")
    expect(results(tab, 1).last).not_to_contain_text("stock")
    tab.get_by_role("radio", name="All").check()
    expect(here).to_contain_text("<main>")
    tab.get_by_role("radio", name="Image").check()
    expect(here).to_have_text("http://yard.example/shop/products/leaf-rake.png")
    tab.get_by_role("radio", name="XPath").check()
    tab.get_by_label("XPath, relative").fill(".//h1[")
    expect(tab.get_by_role("alert")).to_have_text(holding("not valid XPath"))
    tab.get_by_label("XPath, relative").fill(".//h1")
    expect(here).to_have_text("Leaf rake")
    tab.get_by_role("radio", name="HTML fragments").check()
    expect(here).to_have_text("<h1>Leaf rake</h1>")


def test_a_recipe_is_accepted_fails_and_is_mended_with_no_request(tab, app):
    paste(tab, app, "http://albums.example/album/7")
    expect(tab.get_by_text("Pictures are for private use.")).to_be_visible()
    expect(button(tab, "Start")).to_be_disabled()
    tab.get_by_label("I have read this").check()
    button(tab, "Start").click()
    link(tab, "Fix the recipe").click()

    finds, editor = tab.get_by_label("What the step finds"), tab.get_by_label("The recipe's text")
    expect(finds).to_contain_text("recipe_found_nothing")
    expect(tab.get_by_label("The kept answer", exact=True)).to_contain_text('"items": [')
    expect(editor).to_have_js_property("selectionStart", ALBUM_RECIPE.index("[steps.album]"))
    asked = len(app.site.log)
    editor.fill(ALBUM_RECIPE.replace("each =", "eahc ="))
    expect(tab.get_by_role("alert")).to_contain_text("eahc")
    editor.fill(mended := ALBUM_RECIPE.replace("json:photos", "json:items"))
    expect(finds).to_contain_text("pictures/maple.png")
    assert len(app.site.log) == asked

    button(tab, "Save and run again").click()
    expect(column(tab, "name")).to_have_count(2)
    has_state(tab, "Done")
    assert (app.config / "recipes" / "albums.toml").read_text() == mended
    assert sorted(saved(netrake.Job(app.home / "albums.example-album-7"))) == ["maple.png", "oak.png"]
    assert len(app.asked("albums.example/api/7")) == 1
