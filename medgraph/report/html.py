"""The HTML report, and its parts for Jupyter. All text is escaped; there is no script and nothing is fetched."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import jinja2
import numpy as np

from medgraph._util.files import StrPath, write_private
from medgraph.report import drawing
from medgraph.report.document import DocumentView

if TYPE_CHECKING:
    from medgraph.classify.explanation import Explanation
    from medgraph.evaluation.run import Evaluation

_MISTAKES_SHOWN = 12


@cache
def _templates() -> jinja2.Environment:
    loader = jinja2.FileSystemLoader(Path(__file__).with_name("templates"))
    environment = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
    environment.globals.update(
        layout=drawing.layout, segments=drawing.segments, view_of=DocumentView.of_explanation
    )
    return environment


def fragment(macro: str, subject: Any) -> str:
    parts: Any = _templates().get_template("parts.html").module
    return f'{parts.style()}<div class="medgraph">{getattr(parts, macro)(subject)}</div>'


def write_explanations(explanations: "Sequence[tuple[str, Explanation]]", path: StrPath) -> None:
    """`explanations` pairs each document's id with its explanation."""
    write_private(
        path, _templates().get_template("explanations.html").render(explanations=explanations).encode()
    )


def write_evaluation(evaluation: "Evaluation", path: StrPath) -> None:
    method = next(iter(evaluation.methods))
    page = (
        _templates()
        .get_template("evaluation.html")
        .render(
            evaluation=evaluation,
            method=method,
            classes=evaluation.answered.labels.classes,
            mistakes=_mistakes(evaluation, method),
        )
    )
    write_private(path, page.encode())


def _mistakes(evaluation: "Evaluation", method: str) -> list[dict[str, Any]]:
    """The surest mistakes, each with its enriched graph."""
    from medgraph.classify.kernel.training import graph_space
    from medgraph.graphs.enrichment import REDUCTION, SIMILARITY

    task, (chosen, chances) = evaluation.answered, evaluation.answers[method]
    truth, vocabulary = task.labels.matrix, task.corpus.vocabulary
    wrong = np.flatnonzero((chosen != truth).any(axis=1))
    if chances is not None:
        wrong = wrong[np.argsort(-(chances * ~truth).max(axis=1)[wrong], kind="stable")]
    space = graph_space(task.corpus, task.labels, SIMILARITY, REDUCTION)
    ids, names, classes = (
        vocabulary.ids(space.concepts.keys),
        vocabulary.names(space.concepts.keys),
        np.array(task.labels.classes),
    )
    shown = []
    for row in wrong[:_MISTAKES_SHOWN]:
        counts, text = task.corpus.mentions()[[row]], task.corpus.texts[row]
        nodes, links = space.graphs(counts)
        mentioned = set(space.concepts.compact(counts).indices)
        view = DocumentView(
            evaluation.ids[row],
            text,
            classes[truth[row]].tolist(),
            task.extractor.extract([text])[0],
            [
                {"concept": ids[at], "name": names[at], "weight": weight, "mentioned": at in mentioned}
                for weight, at in sorted(zip(nodes.data, nodes.indices, strict=True), reverse=True)
            ],
            [
                {"child": ids[space.children[at]], "parent": ids[space.parents[at]], "weight": weight}
                for weight, at in zip(links.data, links.indices, strict=True)
            ],
        )
        shown.append({"view": view, "predicted": classes[chosen[row]].tolist()})
    return shown
