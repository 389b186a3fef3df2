"""A prototype model's references and prototypes, as the rows that curators can look at in the database."""

from itertools import pairwise

import numpy as np

from medgraph.classify.core.training_set import TrainingSet
from medgraph.classify.model import Model
from medgraph.classify.prototype.scorer import PrototypeScorer
from medgraph.store.results import Prototype, Reference

_CONCEPTS_OF_PROTOTYPE = 500


def references_of(task: TrainingSet, model: Model) -> list[Reference]:
    counts = task.references.mentions()
    entries = list(zip(model.vocabulary.ids(counts.indices), counts.data.astype(int).tolist(), strict=True))
    return [
        Reference(str(model.classes[column]), text, entries[low:high])
        for column, text, (low, high) in zip(
            task.reference_classes, task.references.texts, pairwise(counts.indptr), strict=True
        )
    ]


def prototypes_of(scorer: PrototypeScorer, model: Model) -> list[Prototype]:
    prototypes = []
    for number, (origin, own) in enumerate(scorer.space.prototypes.items()):
        for column, weights in enumerate((own.values * own.specificity).T):
            count = min(_CONCEPTS_OF_PROTOTYPE, np.count_nonzero(weights))
            heaviest = np.argsort(-weights, kind="stable")[:count]
            ids = model.vocabulary.ids(scorer.space.columns.keys[heaviest])
            prototypes.append(
                Prototype(
                    label=str(model.classes[column]),
                    origin=origin,
                    coefficients=scorer.coefficients[column, 4 * number : 4 * number + 4].tolist(),
                    d0=float(scorer.start[column]),
                    concepts=list(zip(ids, weights[heaviest].tolist(), strict=True)),
                )
            )
    return prototypes
