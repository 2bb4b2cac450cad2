"""The files, galleries and threads of a page. Nothing is imported here, so that `values` loads without the parser."""
