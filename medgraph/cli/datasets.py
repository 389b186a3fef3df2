"""The commands over documents: `extract`, `ingest`, `dataset`, `similar` and `query`."""

from typing import Any

import click

from medgraph.cli import options
from medgraph.cli.options import workspace
from medgraph.cli.printing import print_json, print_record, print_table


@click.command()
@options.output
@click.option("--omop", is_flag=True, help="Write the mentions as rows of OMOP's NOTE_NLP table.")
@options.documents()
@options.extraction
@options.scheduler
@options.workers
@options.as_json
def extract(source: Any, output: str | None, extract: Any, as_json: bool, **how: Any) -> None:
    """Find each document's concepts. Without -o, prints a line of JSON for each."""
    from medgraph.batch import extract_file

    extract_file(workspace().extractor(extract), source, output, **how)


@click.command()
@options.dataset
@click.option("--append", is_flag=True, help="Add the rows to the dataset, and remove none.")
@click.option("--replace", is_flag=True, help="Go ahead even if most of the dataset is removed or replaced.")
@click.option("--reset-options", is_flag=True, help="Drop the extraction options that the dataset remembers.")
@options.codes
@click.option(
    "--graphs/--no-graphs", default=None, help="Write all graphs now. By default up to 20,000 documents."
)
@options.documents()
@options.extraction
@options.scheduler
@options.as_json
def ingest(source: Any, dataset: str | None, as_json: bool, **how: Any) -> None:
    """Store documents, labels, mentions and graphs in Neo4j."""
    report = workspace().ingest(source, dataset, **how).report
    counts = {name: len(report[name]) for name in ("vanished", "labels_moved")}
    print_record(report if as_json else report | counts, as_json)


@click.group()
def dataset() -> None:
    """List and delete stored datasets and documents."""


@dataset.command("list")
@options.as_json
def list_(as_json: bool) -> None:
    """List the stored datasets."""
    print_table(workspace().datasets(), as_json, "No dataset is stored.")


@dataset.command()
@click.argument("name")
@options.yes
def delete(name: str, yes: bool) -> None:
    """Delete a dataset with its documents, graphs and the curators' labels."""
    stored = workspace().dataset(name)
    options.confirm(f"This deletes {stored.name}, with its documents and the curators' labels.", yes)
    stored.delete()
    click.echo(f"Deleted {stored.name}.")


@dataset.command()
@click.argument("name")
@click.argument("docs", nargs=-1, required=True)
@options.yes
def remove(name: str, docs: tuple[str, ...], yes: bool) -> None:
    """Delete single documents from a dataset."""
    stored = workspace().dataset(name)
    options.confirm(f"This deletes {len(docs)} documents of {stored.name}.", yes)
    stored.remove(docs)
    click.echo(f"Removed {len(docs)} documents.")


@dataset.command()
@click.argument("doc")
@options.dataset
@click.option("-o", "--output", metavar="FILE", required=True, help="The GraphML file.")
def graph(doc: str, dataset: str | None, output: str) -> None:
    """Write a document's graph as GraphML."""
    workspace().document(doc, dataset).write_graphml(output)


@click.command()
@click.argument("doc")
@options.dataset
@click.option("--limit", type=click.IntRange(1), default=10, show_default=True)
@options.as_json
def similar(doc: str, dataset: str | None, limit: int, as_json: bool) -> None:
    """List the stored documents nearest to one by the graph kernel, with the concepts that they share."""
    print_table(workspace().dataset_of(doc, dataset).similar(doc, limit), as_json)


@click.command()
@click.argument("name", required=False)
@click.argument("parameters", nargs=-1, metavar="[PARAMETER=VALUE]...", callback=options.pairs)
@click.option(
    "-p", "--param", "more", multiple=True, metavar="NAME=VALUE", callback=options.pairs, help="A parameter."
)
@options.dataset
@click.option("--show", is_flag=True, help="Print the Cypher, and do not run it.")
@options.output
@options.as_json
def query(
    name: str | None,
    parameters: dict[str, str],
    more: dict[str, str],
    dataset: str | None,
    show: bool,
    output: str | None,
    as_json: bool,
) -> None:
    """List the query library, or run one of its queries. A file and --json get every row, unless limit=N is given."""
    from medgraph.store.library import library_query, queries_in

    if name is None:
        rows = [
            {"name": each.name, "parameters": list(each.parameters), "purpose": each.purpose}
            for each in queries_in()
        ]
        return print_table(rows, as_json)
    if show:
        return click.echo(library_query(name).text)
    from medgraph.report.output import check_results, json_lines, write_rows

    check_results(output, columns=library_query(name).columns)
    given = parameters | more | ({"dataset": dataset} if dataset else {})
    if output:
        return write_rows(output, [json_lines(workspace().query(name, **given))], library_query(name).columns)
    if as_json:
        return print_json(workspace().query(name, **given))
    rows, shortened = workspace().preview(name, **given)
    print_table(rows)
    if shortened:
        click.echo(f"Shortened to {len(rows):,} rows. For more, give limit=N; -o FILE and --json get all.")


COMMANDS = (extract, ingest, dataset, similar, query)
