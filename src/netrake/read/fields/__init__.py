"""The user's own fields: the file format, and reading a page with it."""

from netrake.read.fields.apply import read_fields
from netrake.read.fields.spec import Field, Fields, joined_fields, load_fields, quick_fields

__all__ = ["Field", "Fields", "joined_fields", "load_fields", "quick_fields", "read_fields"]
