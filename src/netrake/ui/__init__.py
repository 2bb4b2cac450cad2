"""The web page: a thin face on the library. `static/` is the page, and `calls.py` is all that it can ask for."""
