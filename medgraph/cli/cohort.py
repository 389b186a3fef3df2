"""The `cohort` command."""

from typing import Any

import click

from medgraph.cli import options
from medgraph.cli.options import listed, workspace
from medgraph.cli.printing import print_json, print_table

_ROWS_SHOWN = 25


class _SeveralConcepts(click.Command):
    """Also reads `--with A B`, as click takes only one value after an option."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        spread: list[str] = []
        for argument in args:
            if spread[-2:-1] in (["--with"], ["--without"]) and not argument.startswith("-"):
                spread.append(spread[-2])
            spread.append(argument)
        return super().parse_args(ctx, spread)


@click.command(cls=_SeveralConcepts)
@click.option(
    "--with", "with_", multiple=True, metavar="CONCEPT...", help="It mentions each of these, or one under it."
)
@click.option("--any", "any_of", is_flag=True, help="One concept of --with is enough.")
@click.option(
    "--without", multiple=True, metavar="CONCEPT...", help="It affirms none of these, in any section."
)
@click.option("--by", metavar="COLUMN", help="A row for each value of this column, such as the patient.")
@click.option(
    "--where", multiple=True, metavar="CONDITION", help="Only such notes: site=north, 'date>=2024-01-01'."
)
@listed("--sections", help="Only mentions in these sections count for --with.")
@listed("--only", help="Only mentions with these flags count for --with, such as family.")
@listed("--also", help="Count negated, family or hypothetical mentions too.")
@listed("--exclude", help="Do not count uncertain or historical mentions.")
@options.dataset
@options.output
@options.as_json
def cohort(output: str | None, as_json: bool, **criteria: Any) -> None:
    """List the documents or patients with some concepts and without others, and the sentences that say so."""
    from medgraph.report.output import check_results, json_lines, write_rows
    from medgraph.store.library import library_query

    check_results(output)
    rows = workspace().cohort(**criteria)
    if output:
        return write_rows(output, [json_lines(rows)], library_query("cohort").columns)
    if as_json:
        return print_json(rows)
    print_table([{name: row[name] for name in ("id", "concepts", "sentences")} for row in rows[:_ROWS_SHOWN]])
    if len(rows) > _ROWS_SHOWN:
        click.echo(f"Shortened to {_ROWS_SHOWN} of {len(rows):,} rows. -o FILE and --json get all.")
