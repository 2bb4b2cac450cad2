"""Lines for the person at the terminal."""

from collections.abc import Iterable

import click

from netrake.text import printable


def say(line: str) -> None:
    click.echo(printable(line), err=True)


def show(lines: Iterable[str]) -> None:
    for line in lines:
        click.echo(printable(line))
