"""Training the `graph` method: a linear SVM on each view, and a stack that learns how far to trust each."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from medgraph.classify.core.decision import Decision
from medgraph.classify.core.features import Counting
from medgraph.classify.core.labels import Labels
from medgraph.classify.core.stacking import decide, fit_stack
from medgraph.classify.core.training_set import TrainingSet
from medgraph.classify.graph.blocks import Block
from medgraph.classify.graph.priors import prior_blocks
from medgraph.classify.graph.scorer import GraphScorer
from medgraph.classify.graph.views import BLOCKS, VIEWS, block_features, block_scales, fit_views
from medgraph.graphs.matrices import Columns, Matrix

_RARE_FEATURES_UP_TO = 1000  # documents
_PRIOR_PRECISION = 3.0


def train_graph(
    task: TrainingSet, cost: float, decay: float, seed: int
) -> tuple[GraphScorer, Decision, dict[str, Any]]:
    counting, labels = Counting(decay), task.labels
    priors = prior_blocks(task, counting)
    kinds = [block.kind for block in BLOCKS.values()]
    wide = counting.matrices(task.corpus, kinds + [prior.block.kind for prior in priors])
    prior_scores = [block.features(wide[block.kind]) @ block.weights for block, _ in priors]
    least_frequency = 1 if len(labels) <= _RARE_FEATURES_UP_TO else 2
    columns = {
        block.kind: Columns.used_in(wide[block.kind], least_frequency if block.drops_rare else 1)
        for block in BLOCKS.values()
    }
    counts = {kind: columns[kind].compact(wide.pop(kind)) for kind in columns}

    truth, stacked = _held_out_scores(task, counts, prior_scores, cost, least_frequency, seed)
    expected = np.array(
        [view.expected_trust for view in VIEWS.values()] + [each.expected_trust for each in priors]
    )
    trust, intercepts = fit_stack(
        stacked, truth, expected, prior_precision=_PRIOR_PRECISION / np.maximum(expected, 1) ** 2
    )
    decision = decide(stacked @ trust + intercepts, truth)
    view_trust = dict(zip(VIEWS, trust[: len(VIEWS)], strict=True))

    blocks = []
    if labels.matrix.any(axis=0).sum() > 1:
        scales = block_scales(counts, labels, least_frequency)
        views = fit_views(counts, scales, labels, cost, seed)
        intercepts = intercepts + sum(view.intercepts * view_trust[name] for name, view in views.items())
        for name, block in BLOCKS.items():
            users = [view for view in views if name in views[view].weights]
            weights = sum(views[view].weights[name] * np.float32(view_trust[view]) for view in users)
            blocks.append(Block(block.kind, columns[block.kind], scales[name], np.asarray(weights)))
    for prior, weight in zip(priors, trust[len(VIEWS) :], strict=True):
        blocks.append(replace(prior.block, weights=(prior.block.weights * weight).astype(np.float32)))
    if not labels.multilabel:  # only differences count, and explanations read better around 0
        intercepts = intercepts - intercepts.mean()
    facts = {"trust": {name: round(float(own), 3) for name, own in view_trust.items()}} if len(labels) else {}
    return GraphScorer(counting, blocks, intercepts, task.anchors), decision, facts


def _held_out_scores(
    task: TrainingSet,
    counts: Mapping[str, Matrix],
    prior_scores: list[np.ndarray],
    cost: float,
    least_frequency: int,
    seed: int,
) -> tuple[Labels, np.ndarray]:
    """Some documents' labels, and their scores (by class and view) from SVMs that never saw them."""
    labels = task.labels
    held_out = [np.empty(0, np.intp)]
    scores = [np.empty((0, len(labels.classes), len(VIEWS) + len(prior_scores)))]
    for train, test in task.inner_folds(seed):
        if not labels.multilabel:  # a document whose class the fold never saw says nothing about the views
            test = test[labels.matrix[test][:, labels.matrix[train].any(axis=0)].any(axis=1)]
        inner = {kind: matrix[train] for kind, matrix in counts.items()}
        scales = block_scales(inner, labels.take(train), least_frequency)
        views = fit_views(inner, scales, labels.take(train), cost, seed)
        features = block_features(counts, scales, test)
        learned = [view.scores(features) for view in views.values()]
        held_out.append(test)
        scores.append(np.stack([*learned, *(prior[test] for prior in prior_scores)], axis=-1))
    return labels.take(np.concatenate(held_out)), np.concatenate(scores)
