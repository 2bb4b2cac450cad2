"""Telling that Playwright's driver has gone, which Playwright reports under no one class."""

from traceback import walk_tb


def is_driver_lost(error: BaseException) -> bool:
    """A call under way is "closed", a read fails "from the driver", and a write fails as the event loop sees fit."""
    modules = (frame.f_globals.get("__name__", "") for frame, _ in walk_tb(error.__traceback__))
    in_pipe = any(name.startswith("playwright.") and name.endswith("transport") for name in modules)
    return in_pipe or type(error).__name__ == "TargetClosedError" or "from the driver" in str(error)
