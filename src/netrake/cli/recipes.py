"""`netrake recipe` and its commands. Each imports what it needs when it is called."""

import sys

import click

from netrake.cli.flags import folder_of
from netrake.cli.messages import say, show
from netrake.errors import UsageError

_json_lines = click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")


@click.group()
def recipe() -> None:
    """List, check and try recipes, and save your keys and engines."""


@recipe.command("list")
@click.argument("kind", required=False, type=click.Choice(["site", "host", "engine"]))
@_json_lines
def list_recipes(kind: str | None, as_json: bool) -> None:
    """Show each recipe and what it needs.

    The last column has the date of the real answer that it was checked against.
    """
    import json

    from netrake.recipes.book import load_book
    from netrake.recipes.describing import facts_of, listing

    recipes = [each for each in load_book() if kind in (None, each.kind)]
    if as_json:
        show(json.dumps(facts_of(each)) for each in recipes)
    else:
        show(listing(recipes))
        say("A real answer is a recorded one. To try the live sites, run `netrake doctor --live`.")


@recipe.command("show")
@click.argument("name")
def show_recipe(name: str) -> None:
    """Print a shipped recipe, to copy and mend.

    \b
    netrake recipe show imgbb > mended.toml
    """
    from netrake.recipes.book import shipped_text

    click.echo(shipped_text(name).encode(), nl=False)  # TOML is UTF-8, whatever the locale


@recipe.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
def check(files: tuple[str, ...]) -> None:
    """Check a recipe's file, and show the hosts and keys that it names. No request is made."""
    from netrake.recipes.book import recipes_in
    from netrake.recipes.describing import review
    from netrake.recipes.keys import load_keys

    for each in recipes_in(files):
        show(review(each, load_keys()))


@recipe.command("try")
@click.argument("job")
@click.argument("file", required=False)
@click.option("--answer", type=click.IntRange(1), metavar="N", help="Print the kept answer with this number.")
@_json_lines
def try_on_job(job: str, file: str | None, answer: int | None, as_json: bool) -> int:
    """Show what each step finds in a job's kept answers and pages.

    Without FILE, the job's own recipes are run. No request is made, and the job is not changed.
    The exit code is 1 if a step fails.

    \b
    netrake recipe try gallery.example-job mended.toml
    """
    import json
    import shlex
    from pathlib import Path

    from netrake.engine.trying import Report, try_recipe
    from netrake.recipes.loading import read_recipe

    trials = try_recipe(folder_of(job), read_recipe(Path(file)) if file else None)
    if answer:
        trial = next((each for each in trials if each.number == answer and each.head), None)
        if trial is None:
            raise UsageError(f"There is no kept answer {answer}. Without --answer, the command numbers them.")
        if sys.stdout.isatty():
            show(trial.text.expandtabs().splitlines())
        else:
            click.echo(trial.body, nl=False)
        return 0
    report = Report()
    if as_json:
        for trial in trials:
            report.add(trial)
            show([json.dumps(trial.to_dict())])
    else:
        show(report.lines(trials))
    if report.first_failed:
        command = shlex.join(["netrake", "recipe", "try", job, *filter(None, [file])])
        say(f"To see what a step got: {command} --answer {report.first_failed}")
    return int(report.failed)


@recipe.command()
@click.argument("name")
@click.option(
    "--host", "hosts", multiple=True, metavar="HOST", help="Where it may be sent, for a recipe of your own. Repeatable."
)
@click.option("--forget", is_flag=True, help="Delete the saved key.")
@click.argument("value", required=False, metavar="")
def key(name: str, hosts: tuple[str, ...], forget: bool, value: str | None) -> None:
    """Save your own key for a recipe, or the address of your own server.

    It is asked for and not shown, or read from stdin, so it stays out of your shell's history.

    \b
    netrake recipe key flickr
    """
    from netrake.recipes.keys import forget_key, save_key, what_to_enter

    if value is not None:  # click's own refusal would print it
        raise UsageError(
            f"A key on the command line stays in your shell's history. Run `netrake recipe key {name}` alone."
        )
    if forget:
        if not forget_key(name):
            raise UsageError(f"No key named {name} is saved. `netrake doctor` shows those that are.")
        say(f"Forgot the key {name}.")
        return
    wanted = what_to_enter(name, hosts)
    typed = click.prompt(f"Enter {wanted}", hide_input=True, err=True) if sys.stdin.isatty() else sys.stdin.readline()
    saved = save_key(name, typed, hosts)
    say(f"Saved {name}" + (f". It is sent only to {', '.join(saved.hosts)}." if saved.hosts else "."))


@recipe.command()
@click.argument("address", metavar="ADDRESS|NAME")
@click.option("--name", metavar="NAME", help="What to call it. By default, its host.")
@click.option("--forget", is_flag=True, help="Delete the saved engine with this name.")
def engine(address: str, name: str | None, forget: bool) -> None:
    """Save a search engine of your own, which is then asked by default.

    \b
    netrake recipe engine 'https://search.example/?q={SEARCH_KEYWORD}' --name mine
    """
    from netrake.recipes.own import forget_engine, save_engine

    if not forget:
        saved = save_engine(address, name).name
        say(f"Saved the engine {saved}. To ask it alone: netrake search WORDS --engine {saved}")
    elif forget_engine(address):
        say(f"Forgot the engine {address}.")
    else:
        raise UsageError(f"No engine named {address} is saved. `netrake recipe list engine` shows them all.")
