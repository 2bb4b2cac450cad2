import pytest

from .steps import button, expect, table_from
from .web import EXAMPLES


@pytest.fixture
def panes(tab, app):
    for path in app.home.glob(".documents.db*"):
        path.unlink()
    tab.goto(app.address + "#/documents")
    return tab.get_by_role("region", name="Found"), tab.get_by_role("region", name="Document list")


def add_target(tab, target):
    tab.get_by_label("Target").fill(str(target))
    button(tab, "Add to crawl").click()
    expect(tab.get_by_label("Target")).to_have_value("")


def files_in(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


def test_documents_are_picked_from_a_tree_into_a_spreadsheet_and_a_folder(tab, panes, tmp_path):
    found, listed = panes
    add_target(tab, "http://reports.example")
    tab.get_by_label("Target").fill("http://not-yet.example")
    button(tab, "Browse").first.click()
    button(tab, "Close").click()  # which adds nothing
    add_target(tab, EXAMPLES / "shop")
    tab.get_by_label("File filter").fill("*.txt; leaf-*.png")
    button(found, "Start").click()
    expect(tab.get_by_text("Ready: 6 documents")).to_be_visible()  # first.txt is a level too deep
    expect(button(found, "Start")).to_be_focused()

    def line(name):
        return found.get_by_role("treeitem", name=name)

    expect(found.locator("[aria-level='1']")).to_have_count(2)
    documents = found.locator("[aria-level='3']")
    documents.nth(0).click()
    documents.nth(2).click(modifiers=["Shift"])
    line("plan.txt").click(modifiers=["Control"])
    line("winter.txt").click(modifiers=["Control"])
    button(tab, "Move to the list").click()
    expect(listed.get_by_role("option")).to_have_count(3)
    line("leaf-sack.png").click()
    tab.keyboard.press("Delete")
    expect(line("leaf-sack.png")).to_have_count(0)
    line("products").click()
    tab.keyboard.press("Enter")
    expect(listed.get_by_role("option")).to_have_count(4)

    listed.get_by_role("option", name="autumn.txt").click()
    button(listed, "Delete").click()
    button(listed, "Add file").click()
    tab.get_by_label("Folder", exact=True).fill(str(EXAMPLES / "site"))
    tab.keyboard.press("Enter")
    button(tab, "yard.svg").click()
    expect(listed.get_by_role("option").last).to_contain_text("yard.svg")
    rows = table_from(tab, button(listed, "Create a spreadsheet"), tmp_path)
    assert len(rows) == 4
    assert {"url": "http://reports.example/plan.txt", "root": "http://reports.example/"} in rows

    button(listed, "Load into the folder").click()
    expect(tab.get_by_text("Choose the content folder first.")).to_be_visible()
    tab.get_by_label("Content folder").fill(str(tmp_path / "content"))
    button(listed, "Load into the folder").click()
    expect(tab.get_by_text("Loaded: 2 documents")).to_be_visible()
    assert files_in(tmp_path / "content") == [
        "reports.example/2023/spring.txt", "reports.example/plan.txt", "shop/products/leaf-rake.png", "site/yard.svg"
    ]  # fmt: skip
    button(found, "Clear").click()
    expect(found).to_contain_text("Nothing found yet")
    tab.reload()
    expect(listed.get_by_role("option")).to_have_count(4)


def test_a_long_crawl_gives_way_to_a_table_from_which_items_move_as_it_runs(tab, app, panes, tmp_path):
    found, listed = panes
    add_target(tab, "http://endless.example/")
    tab.get_by_label("Level of depth").fill("0")
    expect(tab.get_by_role("alert")).to_contain_text("from 1 to 1,000")
    tab.get_by_label("Level of depth").fill("50")
    tab.get_by_label("Most items in tree").fill("5")
    button(found, "Start").click()
    expect(found).to_contain_text("Too many for the tree")
    found.get_by_role("option").nth(1).click()
    tab.keyboard.press("Shift+ArrowDown")
    tab.keyboard.press("Enter")
    expect(listed.get_by_role("option")).to_have_count(2)
    expect(tab.get_by_text("Crawling:")).to_be_visible()
    button(found, "Stop").click()
    expect(tab.get_by_text("Stopped:")).to_be_visible()

    before = len(app.asked("endless"))
    tab.get_by_label("Content folder").fill(str(tmp_path))
    button(listed, "Load into the folder").click()
    expect(tab.get_by_text("Loaded: 2 documents")).to_be_visible()
    assert len(app.asked("endless")) - before == 3  # the two pages and robots.txt


def test_a_crawl_goes_straight_into_a_spreadsheet_or_the_folder(tab, panes, tmp_path):
    found, _ = panes
    add_target(tab, "http://reports.example/")
    tab.get_by_label("File filter").fill("*.html")
    tab.get_by_label("Stay on the domain").uncheck()
    rows = table_from(tab, button(found, "Start into a spreadsheet"), tmp_path)
    assert {"url": "http://yard.example/about/", "root": "http://reports.example/"} in rows
    assert not [row for row in rows if row["url"].endswith(".txt")]

    tab.get_by_label("Stay on the domain").check()
    tab.get_by_label("Level of depth").fill("1")
    tab.get_by_label("Content folder").fill(str(tmp_path / "all"))
    tab.get_by_label("save only what passes the filter").uncheck()
    button(found, "Start into the folder").click()
    expect(tab.get_by_text("Ready: 3 documents, 1 page read")).to_be_visible()
    assert files_in(tmp_path / "all") == [
        f"reports.example/{name}" for name in ("budget.csv", "index.html", "plan.txt")
    ]
