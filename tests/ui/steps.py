"""What a user does again and again."""

import re

from helpers import read_table

try:
    from playwright.sync_api import expect
except ImportError:  # the `browser` fixture skips
    expect = None


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def link(within, name):
    return within.get_by_role("link", name=name)


def paste(tab, app, text):
    tab.goto(app.address)
    tab.get_by_label("An address, or words").fill(text)
    button(tab, "Continue").click()


def has_state(within, state):
    expect(within.locator(".state")).to_have_text(state)


def run_to_the_end(tab):
    button(tab, "Start").click()
    has_state(tab, "Done")


def column(tab, name):
    """The cells under a heading of the table of rows."""
    expect(button(tab.locator("thead"), name)).to_be_visible()
    return tab.locator(f"tbody td:nth-child({tab.locator('thead th').all_text_contents().index(name) + 1})")


def saved_by(tab, control, folder):
    with tab.expect_download() as download:
        control.click()
    download.value.save_as(path := folder / download.value.suggested_filename)
    return path


def table_from(tab, control, folder):
    return read_table(saved_by(tab, control, folder))


def holding(text):
    return re.compile(re.escape(text))
