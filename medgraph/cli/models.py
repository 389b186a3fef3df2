"""The commands over models: `train`, `predict`, `explain`, `evaluate` and `demo`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from medgraph.cli import options
from medgraph.cli.options import listed, workspace
from medgraph.cli.printing import plain, print_json, print_record, print_table

if TYPE_CHECKING:
    from medgraph.classify.explanation import Explanation
    from medgraph.evaluation.run import Evaluation

_knowledge = options.together(
    click.option(
        "--references", metavar="FILE", help="Texts that describe each class, with `label` and `text`."
    ),
    click.option(
        "--anchors", metavar="FILE", help="Concepts that stand for each class, with `label` and `concept`."
    ),
    click.option(
        "--group", metavar="COLUMN", help="Keep documents together that share this column, such as a patient."
    ),
    click.option("--seed", type=click.IntRange(0), default=0, show_default=True),
)
_report = click.option(
    "--report", metavar="FILE", help="Also write an HTML report, which contains note text."
)


def _value(text: str) -> Any:
    import json

    try:
        return json.loads(text.lower())
    except ValueError:
        return text


@click.command()
@click.option("-o", "--output", metavar="MODEL", required=True, help="The model file to write.")
@click.option(
    "--method", type=click.Choice(["graph", "kernel", "prototype"]), default="graph", show_default=True
)
@click.option(
    "--set",
    "settings",
    multiple=True,
    metavar="NAME=VALUE",
    callback=options.pairs,
    help="A setting of the method, such as C=10.",
)
@options.dataset
@_knowledge
@options.documents(required=False)
@options.extraction
@options.as_json
def train(
    source: Any, output: str, method: str, settings: dict[str, str], seed: int, as_json: bool, **how: Any
) -> None:
    """Learn from FILE, which is ingested, from a stored dataset, or from references and anchors alone."""
    from medgraph.report.output import check_output

    if not (source or how["dataset"] or how["references"] or how["anchors"]):
        raise click.UsageError("Give a FILE, --dataset, --references or --anchors.")
    check_output(output, [source, how["references"], how["anchors"], how["dataset"]])
    parameters: dict[str, Any] = {"random_state": seed} | {
        name: _value(value) for name, value in settings.items()
    }
    model = workspace().train(source, method, **how, **parameters)
    model.save(output)
    facts = {name: value for name, value in model.facts.items() if as_json or name != "trust"}
    print_record({"model": output, "method": method, "labels": model.classes, **facts}, as_json)


@click.command()
@click.argument("model")
@options.output
@click.option(
    "--top", type=click.IntRange(0), default=0, metavar="K", help="Also give the K likeliest labels."
)
@click.option("--min-probability", type=click.FloatRange(0, 1), default=0.0, help="Give no label below this.")
@listed("--keep", help="Columns of the input to repeat in the output.")
@click.option("--store", is_flag=True, help="Ingest FILE, and keep the predictions in Neo4j.")
@options.dataset
@options.documents(required=False)
@options.scheduler
@options.workers
@options.as_json
def predict(
    model: str, source: Any, output: str | None, store: bool, dataset: str | None, read: Any, scheduler: str | None,
    workers: int | None, as_json: bool, **what: Any,
) -> None:  # fmt: skip
    """Classify documents with a saved model. Without -o, prints a line of JSON for each."""
    from medgraph.batch import predict_file
    from medgraph.classify.model import load_model
    from medgraph.report.output import check_output, json_lines, output_format, write_rows

    if bool(dataset and not store) or not (source or dataset):
        raise click.UsageError("Give a FILE or --text, or --store with --dataset.")
    check_output(output, [model, source])
    output_format(output)
    loaded = load_model(model)
    if not store:
        predict_file(loaded, source, output, read=read, scheduler=scheduler, workers=workers, **what)
        return
    space = workspace()
    stored = space.ingest(source, dataset, read=read, graphs=False) if source else space.dataset(dataset)
    write_rows(output, map(json_lines, stored.store_predictions_lazily(loaded, Path(model).name, **what)))


@click.command()
@click.argument("model")
@click.option("--id", "ids", multiple=True, help="Only this document of FILE.")
@click.option("--label", help="Explain this label, whether or not it was given.")
@click.option(
    "--limit", type=click.IntRange(1), default=10, show_default=True, help="Reasons to print for each."
)
@options.output
@_report
@options.documents()
@options.as_json
def explain(
    model: str, source: Any, read: Any, ids: tuple[str, ...], label: str | None, limit: int, output: str | None,
    report: str | None, as_json: bool,
) -> None:  # fmt: skip
    """Show the words and concepts that decided each document's label."""
    from medgraph.batch import explain_file
    from medgraph.classify.model import load_model
    from medgraph.report.output import check_output, json_lines, write_rows

    for path in (output, report):
        check_output(path, [model, source])
    explained: Any = explain_file(load_model(model), source, ids=ids, label=label, read=read)
    if report:
        from medgraph.report.html import write_explanations

        write_explanations(explained := list(explained), report)
    rows = ({"id": document, **why.to_dict()} for document, why in explained)
    if output:
        write_rows(output, (json_lines([row]) for row in rows))
    elif as_json:
        print_json(list(rows))
    elif not report:
        for document, why in explained:
            _print_explanation(document, why, limit)


def _print_explanation(document: str, why: "Explanation", limit: int) -> None:
    if why.probability is None:
        return click.echo(f"{plain(document)}: no label, as the text has no feature that the model knows.\n")
    click.echo(
        plain(
            f"{document}: {why.label} ({why.probability:.0%}); "
            f"runner-up {why.runner_up} ({why.runner_up_probability:.0%})"
        )
    )
    shares = [
        (", ".join(each.words[:3]), each.route, each.share, each.runner_up_share)
        for each in why.main_evidence(limit)
    ]
    print_table(
        [
            {
                f"for {why.label}": f"{own:+.2f}",
                f"for {why.runner_up}": f"{other:+.2f}",
                "in the text": words,
                "counted as": route,
            }
            for words, route, own, other in [*shares, ("", "= score", why.score, why.runner_up_score)]
        ]
    )
    click.echo()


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
@_report
@options.dataset
@_knowledge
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
    from medgraph._util.files import write_private
    from medgraph.report.output import check_output, json_lines, output_format, write_rows

    if folds and how["test"]:
        raise click.UsageError("Give either --test or --folds.")
    for path in (output, report):
        check_output(path, [source, how["test"], how["references"], how["anchors"], how["dataset"]])
    whole = output_format(output) == ".json"
    result = workspace().evaluate(source, methods or ["graph"], folds=folds or 5, **how)
    if report:
        result.write_report(report)
    if output and whole:
        write_private(output, json_lines([result.to_dict()]))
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


@click.command()
@options.as_json
def demo(as_json: bool) -> None:
    """Run the whole job on model-written example notes."""
    from medgraph.demo import run_demo

    result = run_demo(workspace())
    if as_json:
        return print_json(result)
    click.echo("Trained on model-written, model-labelled example notes, which describe no real patient.\n")
    print_table(result["predictions"])
    click.echo(f"\nThe model and the notes are in {result['folder']}.")
    click.echo(
        "To see a note's graph, open this link and log in with the password from `medgraph db credentials`."
    )
    click.echo(f"Neo4j stays up until `medgraph db stop`.\n\n{result['browser']}")


COMMANDS = (train, predict, explain, evaluate, demo)
