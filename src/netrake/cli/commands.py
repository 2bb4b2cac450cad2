"""The commands. Each imports what it needs when it is called."""

import sys
from typing import Any

import click

from netrake.cli.flags import SettingsCommand, given
from netrake.cli.messages import say, show
from netrake.version import VERSION

_FOR_EXTRACT = ("lists", "column", "depth", "only", "exclude", "ignore_case", "max_page_size")
_NOT_FOR_RESUME = ("lists", "column", "ignore_case", "output")

quiet = click.option("-q", "--quiet", is_flag=True, help="Show no progress and no summary.")


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(VERSION, message="netrake %(version)s")
def netrake() -> None:
    """Point netrake at sites, address lists or folders, and get tables of data.

    \b
    netrake crawl https://example.com/ --export pages.xlsx
    """


@netrake.command(cls=SettingsCommand, takes=lambda setting: True)
@click.argument("sources", nargs=-1, metavar="SOURCE...")
@quiet
def crawl(quiet: bool, **flags: Any) -> int:
    """Walk pages and store a record for each.

    A SOURCE is an address, a bare name, a range such as page[1-20].html, or a local file or folder.
    The same command again resumes an unfinished job.

    \b
    netrake crawl example.com --export pages.xlsx
    netrake crawl --from companies.xlsx --table inputs --export titles.xlsx
    """
    from netrake.cli.running import run_job
    from netrake.engine.opening import start

    return run_job(start(given(flags), temporary=False), quiet)


@netrake.command(
    cls=SettingsCommand,
    takes=lambda setting: setting.name in _FOR_EXTRACT or setting.about.group in ("Manners", "Network", "What is read"),
)
@click.argument("sources", nargs=-1, metavar="SOURCE...")
def extract(**flags: Any) -> int:
    """Read just these pages, and print a JSON line for each.

    The lines come in the order given, a repeated address once. No job folder is left.

    \b
    netrake extract https://example.com/ saved.html
    """
    from netrake.cli.running import print_records
    from netrake.engine.opening import start

    return print_records(start(given(flags) | {"keep_pages": False}, temporary=True), sys.stdout.buffer)


@netrake.command(cls=SettingsCommand, takes=lambda setting: setting.name not in _NOT_FOR_RESUME)
@click.argument("job")
@click.option("--retry-failed", is_flag=True, help="Ask again for the addresses that failed.")
@quiet
def resume(job: str, retry_failed: bool, quiet: bool, **flags: Any) -> int:
    """Go on with a job. Flags given now apply from here.

    \b
    netrake resume example.com-job --max-pages 5000 --exclude '*/print/*'
    """
    from pathlib import Path

    from netrake.cli.running import run_job
    from netrake.engine import opening
    from netrake.job.folder import Folder

    return run_job(opening.resume(Folder(Path(job).absolute()), given(flags), retry_failed), quiet)


@netrake.command()
@click.argument("job")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def status(job: str, as_json: bool) -> None:
    """Show a job's state and counts."""
    import json

    from netrake.job.job import Job

    facts = vars(Job(job).status())
    show([json.dumps(facts)] if as_json else (f"{name:8} {value}" for name, value in facts.items()))


@netrake.command()
@click.argument("job")
@click.argument("url")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def why(job: str, url: str, as_json: bool) -> None:
    """Tell what became of an address, and which flag would change that."""
    import json

    from netrake.job.job import Job

    answer = Job(job).why(url)
    show([json.dumps(vars(answer))] if as_json else answer.lines())


@netrake.command()
@click.argument("job")
@click.option("-o", "--output", required=True, metavar="FILE", help="A .csv, .xlsx, .jsonl, .parquet or .warc.gz.")
@click.option("--table", metavar="TABLE", help="pages (the default), inputs, links, redirects, skipped or failed.")
@click.option("--columns", metavar="A,B", help="Only these columns, in this order.")
def export(job: str, output: str, table: str | None, columns: str | None) -> None:
    """Write one of a job's tables, or its kept pages, to a file.

    \b
    netrake export example.com-job --table links -o links.xlsx
    """
    from netrake.job.job import Job
    from netrake.job.summary import export_lines

    for line in export_lines(Job(job).export(output, table, columns)):
        say(line)
