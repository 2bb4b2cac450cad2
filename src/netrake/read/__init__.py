"""Bytes in, page record out. No I/O happens here, and only this package knows the HTML parser."""
