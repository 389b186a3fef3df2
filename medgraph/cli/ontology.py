"""`medgraph ontology`."""

from typing import Any

import click

from medgraph.cli import options
from medgraph.cli.options import listed, workspace
from medgraph.cli.printing import print_record, print_table


@click.group()
def ontology() -> None:
    """Load and look up the vocabulary and its hierarchy."""


@ontology.command()
@click.argument("source", default="clinical")
@click.option("--add", is_flag=True, help="Add to the vocabulary, and keep it when another is loaded.")
@click.option("--replace", is_flag=True, help="Replace the vocabulary even with what looks like an addition.")
@listed("--types", help="Only concepts of these semantic types.")
@listed("--languages", "--language", help="UMLS: the terms' languages; ENG by default.")
@listed("--term-sources", "--sources", help="UMLS: the terms' sources; all by default.")
@listed("--hierarchy-sources", help="UMLS: the links' sources, or `all`; the strict hierarchies by default.")
@options.encoding
@options.as_json
def load(source: str, add: bool, replace: bool, as_json: bool, **filters: Any) -> None:
    """Load `clinical`, `mesh`, a UMLS or MedGen folder, MeSH XML, an OBO file or a table of terms.

    It replaces the vocabulary. Documents, labels, added tables and the curators' edits stay.
    """
    print_record(workspace().load_ontology(source, add=add, replace=replace, **filters), as_json)


@ontology.command()
@click.argument("source")
def remove(source: str) -> None:
    """Take out a table that was loaded with --add."""
    workspace().remove_ontology(source)
    click.echo(f"Removed {source}.")


@ontology.command()
@click.argument("text", nargs=-1, required=True)
@click.option("--limit", type=click.IntRange(1), default=20, show_default=True)
@options.as_json
def search(text: tuple[str, ...], limit: int, as_json: bool) -> None:
    """Find concepts by id, source code, term, or words of their name."""
    found = workspace().search(" ".join(text), limit + 1)
    print_table(found[:limit], as_json)
    if len(found) > limit:
        click.echo(f"Shortened to {limit:,} rows. For more, raise --limit.", err=as_json)


@ontology.command()
@click.argument("concept", metavar="ID")
@options.as_json
def show(concept: str, as_json: bool) -> None:
    """Show a concept, given by id, source code or name."""
    print_record(workspace().concept(concept), as_json)


@ontology.command()
@click.argument("files", nargs=-1, required=True)
@options.encoding
@options.as_json
def learn(files: tuple[str, ...], encoding: str, as_json: bool) -> None:
    """Learn synonyms and blocked terms from annotated mentions. `curate undo --why` takes them back."""
    print_record(workspace().curator().learn(files, encoding), as_json)
