"""The `evaluate` command."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from medgraph.cli import options
from medgraph.cli.models import knowledge_options, report_option
from medgraph.cli.options import listed, workspace
from medgraph.cli.printing import print_json, print_table

if TYPE_CHECKING:
    from medgraph.evaluation.run import Evaluation


class _SeveralMethods(click.Command):
    """Also reads `--method graph kernel`, as click takes only one value after an option."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        spread: list[str] = []
        for argument in args:
            continues = (
                spread[-2:-1] == ["--method"] and not argument.startswith("-") and not Path(argument).exists()
            )
            spread += ["--method", argument] if continues else [argument]
        return super().parse_args(ctx, spread)


@click.command(cls=_SeveralMethods)
@listed(
    "--method", "methods", help="Methods and baselines to compare; graph by default. tfidf is always added."
)
@click.option("--test", metavar="FILE", help="Test on this file, in place of cross-validation.")
@click.option("--folds", type=click.IntRange(2), help="Folds of the cross-validation; 5 by default.")
@click.option("--store", is_flag=True, help="Keep the first method's out-of-fold predictions in Neo4j.")
@click.option(
    "-o", "--output", metavar="FILE", help="Write all figures here, as JSON, or the summary as a table."
)
@report_option
@options.dataset
@knowledge_options
@options.documents(required=False)
@options.extraction
@options.as_json
def evaluate(
    source: Any,
    methods: tuple[str, ...],
    folds: int | None,
    output: str | None,
    report: str | None,
    as_json: bool,
    **how: Any,
) -> None:
    """Compare methods and baselines on the same folds or test file."""
    from medgraph._util.outputs import REPORT, check_output
    from medgraph.report.output import check_results, json_lines, output_format, write_object, write_rows

    if folds and how["test"]:
        raise click.UsageError("Give either --test or --folds.")
    check_results(output)
    check_output(report, kind=REPORT)
    whole = output_format(output) == ".json"
    result = workspace().evaluate(source, methods or ["graph"], folds=folds or 5, **how)
    if report:
        result.write_report(report)
    if output and whole:
        write_object(output, result.to_dict())
    elif output:
        write_rows(output, [json_lines(result.summary())])
    print_json(result.to_dict()) if as_json else _print_evaluation(result)


def _print_evaluation(result: "Evaluation") -> None:
    click.echo(f"{result.protocol}, in per cent\n")
    print_table(result.summary())
    name, figures = next(iter(result.methods.items()))
    click.echo(
        f"\n{name}, by class. The numbered columns are the confusion matrix: what each class was taken for.\n"
    )
    print_table(
        [
            {"": number, "label": row["label"], "documents": row["support"]}
            | {key: round(100 * row[key], 1) for key in ("precision", "recall", "f1")}
            | {str(column): count or "." for column, count in enumerate(counts, 1)}
            for number, (row, counts) in enumerate(
                zip(figures["classes"], figures["confusion"], strict=True), 1
            )
        ]
    )
