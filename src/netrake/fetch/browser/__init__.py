"""Pages drawn by Chromium, which has no network of its own: `relay` makes its requests and `gate` its sockets.

`finding` and `losses` are light. `rendering` and `showing` import Playwright: ask `why_no_browser` first.
"""
