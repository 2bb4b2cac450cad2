"""The commands. Each imports what it needs when it is called."""

import sys
from typing import Any

import click

from netrake.cli.doctor import doctor
from netrake.cli.flags import SettingsCommand, folder_of, given, is_for_fetching, quiet
from netrake.cli.messages import say, show
from netrake.cli.recipes import recipe
from netrake.cli.search import search
from netrake.cli.ui import ui
from netrake.mcp.flags import TAKES as _FOR_MCP
from netrake.version import VERSION

_FOR_EXTRACT = (
    "lists",
    "column",
    "depth",
    "only",
    "exclude",
    "ignore_case",
    "max_page_size",
    "browser",
    "browser_path",
)
_FOR_READING = ("records", "induce", "fields", "field", "markdown", "respect_tdm")
_NOT_FOR_RESUME = ("lists", "column", "ignore_case", "output", "mode", "keep_folders", "save_pages")


class _Commands(click.Group):
    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        if not args[0].startswith("-") and any(sign in args[0] for sign in "./"):
            raise click.UsageError("A source needs a command before it: crawl, download or extract.", ctx)
        return super().resolve_command(ctx, args)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(VERSION, message="netrake %(version)s")
def netrake() -> None:
    """Point netrake at sites, address lists or folders, and get tables of data and folders of files.

    \b
    netrake crawl https://example.com/ --export pages.xlsx
    """


@netrake.command(cls=SettingsCommand, takes=lambda setting: not setting.for_download)
@click.argument("sources", nargs=-1, metavar="SOURCE...")
@quiet
def crawl(quiet: bool, **flags: Any) -> int:
    """Walk pages and store a record for each.

    A SOURCE is an address, a bare name, a range such as page[1-20].html, or a local file or folder.
    The same command again resumes an unfinished job, and updates a finished one.

    \b
    netrake crawl example.com --export pages.xlsx
    netrake crawl --from companies.xlsx --table inputs --export titles.xlsx
    """
    from netrake.cli.running import run_job
    from netrake.engine.opening import start

    return run_job(start(given(flags), temporary=False), quiet)


@netrake.command(cls=SettingsCommand, takes=lambda setting: True)
@click.argument("sources", nargs=-1, metavar="SOURCE...")
@quiet
def download(quiet: bool, **flags: Any) -> int:
    """Take the files of a page, gallery, forum thread, site or local folder.

    They go into files/ in the job folder. The same command again resumes an unfinished job, and updates a finished one.

    \b
    netrake download example.com/gallery/7/ --mode gallery
    netrake download example.com/reports/ --name '*.pdf' --markdown --export corpus.jsonl
    """
    from netrake.cli.running import run_job
    from netrake.engine.opening import start

    return run_job(start(given(flags) | {"download": True}, temporary=False), quiet)


@netrake.command(
    cls=SettingsCommand,
    takes=lambda setting: setting.name in (*_FOR_EXTRACT, *_FOR_READING) or is_for_fetching(setting),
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


@netrake.command(cls=SettingsCommand, takes=lambda setting: setting.name not in _NOT_FOR_RESUME, changes=True)
@click.argument("job")
@click.option("--retry-failed", is_flag=True, help="Ask again for the addresses that failed.")
@quiet
def resume(job: str, retry_failed: bool, quiet: bool, **flags: Any) -> int:
    """Go on with a job. Flags given now apply from here.

    \b
    netrake resume example.com-job --max-pages 5000 --exclude '*/print/*'
    """
    from netrake.cli.running import run_job
    from netrake.engine import opening

    return run_job(opening.resume(folder_of(job), given(flags), retry_failed), quiet)


@netrake.command(cls=SettingsCommand, takes=lambda setting: setting.name not in _NOT_FOR_RESUME, changes=True)
@click.argument("job")
@quiet
def update(job: str, quiet: bool, **flags: Any) -> int:
    """Ask again, and mark what has changed.

    Each page, record and file becomes new, changed, same or gone. An update that was cut short goes on.

    \b
    netrake update shop.example-job --key sku --table changes --export changes.xlsx
    """
    from netrake.cli.running import run_job
    from netrake.engine import opening

    return run_job(opening.resume(folder_of(job), given(flags), False, update=True), quiet)


@netrake.command(
    cls=SettingsCommand,
    takes=lambda setting: setting.name in (*_FOR_READING, "recipe", "export", "table", "columns"),
    changes=True,
)
@click.argument("job")
@click.option("--no-fields", is_flag=True, help="Drop the fields that the job has so far.")
@quiet
def replay(job: str, no_fields: bool, quiet: bool, **flags: Any) -> None:
    """Read a job's kept pages again, with no request.

    \b
    netrake replay shop.example-job --fields fields.toml --export products.xlsx
    netrake replay gallery.example-job --recipe mended.toml
    """
    from netrake.cli.progress import Count
    from netrake.engine.loop import run_loop
    from netrake.engine.replay import replay

    if no_fields and not flags["fields"]:
        flags["fields"] = False
    with Count() as count:
        on_page = None if quiet else count.show
        summary = run_loop(replay(folder_of(job), given(flags), on_page))
    for line in () if quiet else summary.lines():
        say(line)


@netrake.command(cls=SettingsCommand, takes=is_for_fetching)
@click.argument("sources", nargs=-1, required=True, metavar="PAGE...")
@click.option(
    "--want", multiple=True, required=True, metavar="NAME=VALUE", help="A value that one page shows. Repeatable."
)
@click.option("-o", "--output", "file", metavar="FILE", help="The fields file to write. By default it is printed.")
def learn(want: tuple[str, ...], file: str | None, **flags: Any) -> None:
    """Work out a fields file from pages of one kind and the values that you see on one.

    \b
    netrake learn a.html b.html c.html --want 'price=$19.90' -o fields.toml
    """
    from netrake.engine.learning import learn_from
    from netrake.engine.loop import run_loop

    learned = run_loop(learn_from(given(flags), want))
    if file:
        learned.fields.save(file)
    else:
        click.echo(learned.fields.to_toml().encode(), nl=False)  # TOML is UTF-8, whatever the locale
    for line in learned.lines():
        say(line)
    if file:
        say(f"Wrote {file}. Use it with --fields.")


@netrake.command()
@click.argument("job")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def status(job: str, as_json: bool) -> None:
    """Show a job's state and counts."""
    import json

    from netrake.jobs import Job

    facts = vars(Job(job).status())
    show([json.dumps(facts)] if as_json else (f"{name:8} {value}" for name, value in facts.items()))


@netrake.command()
@click.argument("job")
def stop(job: str) -> None:
    """Stop a job as Ctrl-C would, whichever program runs it."""
    from netrake.jobs import Job

    state = Job(job).status().state
    Job(job).stop()
    say(f"Stopped {job}. `netrake resume` goes on." if state == "running" else f"{job} was not running.")


@netrake.command()
@click.argument("job")
@click.argument("url")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def why(job: str, url: str, as_json: bool) -> None:
    """Tell what became of an address, and which flag would change that."""
    import json

    from netrake.jobs import Job

    answer = Job(job).why(url)
    show([json.dumps(vars(answer))] if as_json else answer.lines())


@netrake.command()
@click.argument("job")
@click.option("-o", "--output", required=True, metavar="FILE", help="A .csv, .xlsx, .jsonl, .parquet or .warc.gz.")
@click.option(
    "--table",
    metavar="TABLE",
    help="pages, files, records, inputs, links, changes, results, redirects, skipped or failed.",
)
@click.option("--columns", metavar="A,B", help="Only these columns, in this order.")
def export(job: str, output: str, table: str | None, columns: str | None) -> None:
    """Write one of a job's tables, or its kept pages, to a file.

    \b
    netrake export example.com-job --table links -o links.xlsx
    """
    from netrake.job.summary import export_lines
    from netrake.jobs import Job

    for line in export_lines(Job(job).export(output, table, columns)):
        say(line)


@netrake.command(cls=SettingsCommand, takes=lambda setting: setting.name in _FOR_MCP)
@click.option("--jobs", default="~/netrake-jobs", show_default=True, metavar="FOLDER", help="Where jobs are kept.")
@click.option(
    "--time-budget", type=click.IntRange(1, 3600), metavar="SECONDS", help="How long one call may take. Default: 60."
)
def mcp(jobs: str, time_budget: int | None, **flags: Any) -> None:
    """Serve netrake's tools to an MCP client, on stdin and stdout.

    Local files are never read. Loopback, private and link-local addresses are refused without --allow-private.

    \b
    claude mcp add netrake -- netrake mcp
    """
    from netrake.engine.loop import run_loop, tune_process
    from netrake.mcp.server import TIME_BUDGET, build, serve

    server = build(jobs, given(flags), time_budget or TIME_BUDGET)
    tune_process()
    run_loop(serve(server))


for command in (ui, search, recipe, doctor):
    netrake.add_command(command)
for each in (*netrake.commands.values(), *recipe.commands.values()):
    each.short_help = each.get_short_help_str(limit=200)  # click wraps one that is stated, and cuts its own
