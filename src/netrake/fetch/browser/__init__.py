"""Pages drawn by Chromium, which has no network of its own: `relay` makes its requests and `gate` its sockets.

`finding` is light. `rendering` and `showing` import Playwright, so import them only once `why_no_browser` is None.
"""
