"""The options that several commands share, gathered into the API's own objects."""

from collections.abc import Callable, Iterable
from dataclasses import fields
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from medgraph._util.outputs import check_output
from medgraph.extract.options import ENGINES, SIMILARITIES, ExtractOptions
from medgraph.loader.read_options import EMPTY_LABELS, ReadOptions

if TYPE_CHECKING:
    from medgraph.workspace import Workspace

Command = Callable[..., Any]

# The parameters that name a file or a folder, in any command that reads documents.
_INPUTS = (
    "file",
    "labels",
    "test",
    "model",
    "references",
    "anchors",
    "codes",
    "short_forms",
    "quickumls_index",
)
_OUTPUTS = ("output", "report")

as_json = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
dataset = click.option(
    "--dataset", metavar="NAME", help="The stored dataset. A file's is named by its absolute path."
)
codes = click.option(
    "--codes",
    metavar="SET",
    help="The code set of the labels: icd10cm, icd9cm, mesh or an ontology's file. A dataset remembers it.",
)
encoding = click.option(
    "--encoding", default="utf-8", show_default=True, help="The encoding of the text files."
)
output = click.option(
    "-o", "--output", metavar="FILE", help="Write here, as .jsonl, .json, .csv, .tsv, .xlsx or .parquet."
)
scheduler = click.option(
    "--scheduler", metavar="ADDRESS", help="Send the notes to this Dask cluster to be read."
)
workers = click.option(
    "--workers", type=click.IntRange(1), help="Local processes. By default all cores, on a long input."
)
yes = click.option("--yes", is_flag=True, help="Do not ask first.")


def workspace() -> "Workspace":
    from medgraph.workspace import Workspace

    return click.get_current_context().with_resource(Workspace())


def listed(*names: str, help: str) -> Callable[[Command], Command]:
    """An option that may be repeated, or given a list with commas."""

    def split(context: click.Context, parameter: click.Parameter, values: Iterable[str]) -> tuple[str, ...]:
        return tuple(part.strip() for value in values for part in value.split(",") if part.strip())

    return click.option(*names, multiple=True, callback=split, metavar="A,B", help=help)


def together(*decorators: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def apply(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def _refuse_inputs_as_outputs(given: dict[str, Any]) -> None:
    outputs = [given[name] for name in _OUTPUTS if given.get(name)]
    for path in outputs:
        check_output(path, [given.get(name) for name in _INPUTS])
    if len({Path(path).resolve() for path in outputs}) < len(outputs):
        raise click.UsageError("-o and --report name the same file. Give each its own.")


def documents(required: bool = True) -> Callable[[Command], Command]:
    """FILE or --text, and how to read it. The command gets `source` and `read`."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def gathered(file: str | None, text: tuple[str, ...], **given: Any) -> Any:
            if bool(file) + bool(text) not in ((1,) if required else (0, 1)):
                raise click.UsageError("Give either a FILE or --text.")
            _refuse_inputs_as_outputs(click.get_current_context().params)
            read = ReadOptions(**{field.name: given.pop(field.name) for field in fields(ReadOptions)})
            return command(source=file or list(text) or None, read=read, **given)

        return together(
            click.argument("file", required=False),
            click.option("--text", multiple=True, help="A document itself, in place of FILE."),
            *(
                click.option(
                    f"--{name}-column", metavar="NAME", help=f"The column to read in place of `{name}`."
                )
                for name in ("text", "id", "label", "title")
            ),
            click.option(
                "--label-separator", metavar="MARK", help="What stands between a document's labels."
            ),
            listed("--label-columns", help="One column of 0 and 1 for each label."),
            click.option("--labels", metavar="FILE", help="A second table, with a row for each label."),
            click.option("--on", metavar="COLUMN", help="The column that joins --labels to the documents."),
            click.option(
                "--pool",
                metavar="COLUMN",
                help="Notes with the same value are one case. Datasets and models remember it; `none` undoes it.",
            ),
            click.option(
                "--empty-labels",
                type=click.Choice(EMPTY_LABELS),
                help="What an empty cell of labels, or a key that --labels lacks, means: no label, or unlabelled.",
            ),
            encoding,
            click.option("--sheet", metavar="NAME", help="The sheet of a spreadsheet."),
        )(gathered)

    return decorate


def extraction(command: Command) -> Command:
    """What to extract. The command gets `extract`, which is None where nothing was chosen."""

    @wraps(command)
    def gathered(
        short_forms: str | None, no_spelling: bool, nested: bool, quickumls_index: str | None, **given: Any
    ) -> Any:
        from medgraph.loader.knowledge import read_short_forms

        names = ("types", "keep_sections", "drop_sections", "engine", "similarity", "threshold", "window")
        chosen = {name: value for name in names if (value := given.pop(name)) not in (None, ())}
        if quickumls_index:
            chosen |= {"engine": "quickumls", "quickumls_index": str(Path(quickumls_index).resolve())}
        if {"similarity", "threshold", "window"} & set(chosen) and chosen.get("engine") != "quickumls":
            raise click.UsageError("--similarity, --threshold and --window need --extractor quickumls.")
        if short_forms:
            chosen["short_forms"] = read_short_forms(short_forms)
        if no_spelling:
            chosen["spelling"] = False
        if nested:
            chosen["nested"] = True
        return command(extract=ExtractOptions(**chosen) if chosen else None, **given)

    return together(
        listed("--types", help="Keep only these semantic types, such as medical, disease, T047 or C."),
        listed("--keep-sections", help="Read only these sections of a note, such as history."),
        listed("--drop-sections", help="Leave out these sections, such as diagnosis."),
        click.option(
            "--short-forms", metavar="FILE", help="Your own short forms, as lines of `form = meaning`."
        ),
        click.option("--no-spelling", is_flag=True, help="Do not correct misspellings."),
        click.option("--nested", is_flag=True, help="Also give the terms inside a longer one."),
        click.option(
            "--extractor",
            "engine",
            type=click.Choice(ENGINES),
            help="What matches the terms.",
        ),
        click.option("--quickumls-index", metavar="FOLDER", help="Your existing QuickUMLS index."),
        click.option(
            "--similarity",
            type=click.Choice(SIMILARITIES),
            help="QuickUMLS's measure.",
        ),
        click.option("--threshold", type=float, help="QuickUMLS's least similarity; 0.7 by default."),
        click.option("--window", type=int, help="QuickUMLS's longest match in words; 5 by default."),
    )(gathered)


def pairs(context: click.Context, parameter: click.Parameter, values: Iterable[str]) -> dict[str, str]:
    if not all("=" in value for value in values):
        raise click.BadParameter("write each as NAME=VALUE.")
    return {name.strip(): value for name, _, value in (each.partition("=") for each in values)}


def confirm(consequence: str, given: bool) -> None:
    if not given and not click.confirm(f"{consequence} Go on? (--yes skips this question)", err=True):
        raise click.Abort
