"""A page, or one element of it, as Markdown."""

from netrake.read.text.main import main_markdown
from netrake.read.text.render import element_markdown

__all__ = ["element_markdown", "main_markdown"]
