"""The files, galleries and threads of a page."""
