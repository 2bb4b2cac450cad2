"""Whether this machine has a browser to drive, and a screen to show it on."""

import os
import shutil
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from netrake.settings import Settings

NO_SCREEN = (
    "there is no screen to show the page on: sign in with your own browser, "
    "export its cookies as cookies.txt, and give that file with --cookies FILE"
)

_COMMANDS = ("chromium", "chromium-browser", "google-chrome-stable", "google-chrome", "chrome")
_ON_MACOS = ("Google Chrome.app/Contents/MacOS/Google Chrome", "Chromium.app/Contents/MacOS/Chromium")
_ON_WINDOWS = ("Google/Chrome/Application/chrome.exe", "Chromium/Application/chrome.exe")
_FROM_PLAYWRIGHT = ("chrome-linux*/chrome", "chrome-win*/chrome.exe", "chrome-mac*/*.app/Contents/MacOS/*")


def find_browser(path: str | None) -> str | None:
    """The program that `path` names, or without one the first Chromium or Chrome that is installed."""
    places = [Path(path).expanduser()] if path else _usual_places()
    return next(filter(None, (shutil.which(str(place)) for place in places)), None)


def why_no_browser(path: str | None) -> str | None:
    """What is missing and how to get it, or None if nothing is."""
    missing = []
    if find_spec("playwright") is None:
        missing.append("Playwright is not installed: run pip install 'netrake[browser]'")
    if find_browser(path) is None:
        missing.append(
            f"{path} is not a program that can be run: give the path of Chromium or Chrome"
            if path
            else "no Chromium or Chrome was found: install one, or run playwright install chromium"
        )
    return "; ".join(missing) or None


def why_not_drawn(settings: Settings) -> str | None:
    return "--browser is no" if settings.browser == "no" else why_no_browser(settings.browser_path)


def why_no_window(path: str | None) -> str | None:
    """The same, for a browser that the user can see."""
    return why_no_browser(path) if has_screen() else NO_SCREEN


def has_screen() -> bool:
    if sys.platform in ("darwin", "win32"):
        return "SSH_CONNECTION" not in os.environ
    return bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def _usual_places() -> Iterator[str | Path]:
    yield from _COMMANDS
    if sys.platform == "darwin":
        caches = Path("~/Library/Caches").expanduser()
        yield from (
            Path(folder, app) for folder in ("/Applications", Path.home() / "Applications") for app in _ON_MACOS
        )
    elif sys.platform == "win32":
        caches = Path(os.environ.get("LOCALAPPDATA", "~/AppData/Local")).expanduser()
        folders = filter(None, map(os.environ.get, ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")))
        yield from (Path(folder, program) for folder in folders for program in _ON_WINDOWS)
    else:
        caches = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    own = Path(os.environ.get("PLAYWRIGHT_BROWSERS_PATH") or caches / "ms-playwright")
    for pattern in _FROM_PLAYWRIGHT:
        yield from sorted(own.glob(f"chromium-*/{pattern}"), reverse=True)
