"""What training and prediction leave in the database for curators to look at."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from medgraph._util.arrays import batched
from medgraph.classify.core.decision import Prediction
from medgraph.classify.core.training_set import TrainingSet
from medgraph.classify.model import Model
from medgraph.classify.prototype.scorer import PrototypeScorer
from medgraph.store.connection import Database

_CONCEPTS_OF_PROTOTYPE = 500


def write_predictions(
    database: Database, dataset: str, model: str, ids: Sequence[str], predictions: Sequence[Prediction]
) -> None:
    def pairs(prediction: Any) -> list[tuple[str, float]]:
        if "labels" in prediction:
            return list(zip(map(str, prediction["labels"]), prediction["probability"], strict=True))
        return [] if prediction["label"] is None else [(str(prediction["label"]), prediction["probability"])]

    for rows in batched(zip(ids, map(pairs, predictions), strict=True), 5000):
        database.run("dataset/write_predictions", dataset=dataset, model=model, rows=rows)


def write_prototypes(database: Database, dataset: str, task: TrainingSet, model: Model) -> None:
    scorer, vocabulary, classes = model.scorer, model.vocabulary, [str(label) for label in model.classes]
    assert isinstance(scorer, PrototypeScorer)
    counts = task.references.mentions()
    entries = list(zip(vocabulary.ids(counts.indices), counts.data.astype(int).tolist(), strict=True))
    references = [
        (classes[column], text, entries[low:high])
        for column, text, (low, high) in zip(
            task.reference_classes, task.references.texts, pairwise(counts.indptr), strict=True
        )
    ]
    prototypes = []
    for number, (origin, own) in enumerate(scorer.space.prototypes.items()):
        for column, weights in enumerate((own.values * own.specificity).T):
            heaviest = np.argsort(-weights, kind="stable")[
                : min(_CONCEPTS_OF_PROTOTYPE, np.count_nonzero(weights))
            ]
            concepts = list(
                zip(
                    vocabulary.ids(scorer.space.columns.keys[heaviest]),
                    weights[heaviest].tolist(),
                    strict=True,
                )
            )
            coefficients = scorer.coefficients[column, 4 * number : 4 * number + 4].tolist()
            prototypes.append((classes[column], origin, coefficients, float(scorer.start[column]), concepts))
    database.run("dataset/write_prototypes", dataset=dataset, references=references, prototypes=prototypes)
