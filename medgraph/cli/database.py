"""`medgraph db`."""

import sys
from dataclasses import asdict
from pathlib import Path

import click

from medgraph.cli import options
from medgraph.cli.options import workspace
from medgraph.cli.printing import print_record


@click.group()
def db() -> None:
    """Run, open and back up the Neo4j server."""


@db.command()
@options.as_json
def start(as_json: bool) -> None:
    """Start the server. It stays up until `db stop`."""
    administration = workspace().db
    administration.start()
    print_record(administration.status(), as_json)


@db.command()
def stop() -> None:
    """Stop the server."""
    click.echo("Neo4j has stopped." if workspace().db.stop() else "Neo4j was not running.")


@db.command()
@options.as_json
def status(as_json: bool) -> None:
    """Say whether the server runs, and where."""
    print_record(workspace().db.status(), as_json)


@db.command()
@options.as_json
def credentials(as_json: bool) -> None:
    """Print the address, user name and password."""
    print_record(asdict(workspace().db.start()), as_json)


@db.command("open")
@click.argument("doc", required=False)
@options.dataset
@click.option("--all", "all_notes", is_flag=True, help="First write the graphs of every note, however many.")
@click.option("--no-browser", is_flag=True, help="Only print the link.")
@options.as_json
def open_(doc: str | None, dataset: str | None, all_notes: bool, no_browser: bool, as_json: bool) -> None:
    """Open Neo4j Browser, at a document's evidence graph if one is named."""
    link = workspace().browser_link(doc, dataset, all_notes)
    print_record({"url": link}, as_json) if as_json else click.echo(link)
    click.echo("Log in with the password from `medgraph db credentials`.", err=True)
    if not (no_browser or as_json) and sys.stdout.isatty():
        click.launch(link)


@db.command("browser-files")
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
def browser_files(folder: Path) -> None:
    """Write the Browser's style, guide and favourites, for your own server."""
    from medgraph.server.browser import write_browser_files

    folder.mkdir(parents=True, exist_ok=True)
    for path in write_browser_files(folder):
        click.echo(path)


@db.command()
@click.argument("file")
def backup(file: str) -> None:
    """Write the whole database to one file, which contains note text."""
    workspace().db.backup(file)
    click.echo(f"Backed up to {file}.")


@db.command()
@click.argument("file")
@click.option("--no-copy", is_flag=True, help="Keep no backup of the database that is replaced.")
def restore(file: str, no_copy: bool) -> None:
    """Replace the whole database with a backup."""
    copy = workspace().db.restore(file, keep_copy=not no_copy)
    click.echo(f"Restored from {file}.")
    if copy:
        click.echo(f"The database that it replaced is in {copy}. Delete that file once you do not need it.")
