"""Training the `graph` method: a linear SVM on each view, and a stack that learns how far to trust each."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from medgraph.classify.core.decision import Decision
from medgraph.classify.core.labels import Labels
from medgraph.classify.core.stacking import decide, fit_stack
from medgraph.classify.core.svm import fit_svm
from medgraph.classify.core.training_set import TrainingSet
from medgraph.classify.graph.priors import prior_blocks
from medgraph.classify.graph.scorer import Block, GraphScorer, Sources, scaled
from medgraph.graphs.matrices import Columns, Matrix
from medgraph.graphs.srw import srw

# Each block's source and weighting.
_BLOCKS = {
    "concepts": ("concepts", "srw"),
    "plain concepts": ("concepts", "none"),
    "exact concepts": ("exact", "srw"),
    "diseases": ("diseases", "root srw"),
    "sites": ("sites", "root srw"),
    "opening": ("opening", "srw"),
    "opening diseases": ("opening_diseases", "root srw"),
    "words": ("words", "srw"),
    "opening words": ("opening_words", "srw"),
    "affixes": ("affixes", "srw"),
    "phrases": ("phrases", "idf"),
}
# Each view's blocks, and its weight until the stack has seen enough documents to know better.
_VIEWS = {
    "joined": (
        ("concepts", "plain concepts", "exact concepts", "diseases", "opening", "words", "opening words"),
        1.6,
    ),
    "concepts": (("concepts",), 0.5),
    "diseases": (("diseases",), 0.3),
    "opening diseases": (("opening diseases",), 0.3),
    "sites": (("sites",), 0.3),
    "words": (("words", "affixes"), 1.2),
    "phrases": (("phrases",), 1.2),
}
_JOINED_COST = 2.0
_RARE_PHRASES_UP_TO = 1000  # documents; in more, a phrase that occurs once only adds bulk
_PRIOR_PRECISION = 3.0
_DOCUMENTS_AT_ONCE = 40_000

_Views = dict[str, tuple[dict[str, np.ndarray], np.ndarray]]  # weights by block, and intercepts


def train_graph(
    task: TrainingSet, cost: float, decay: float, seed: int
) -> tuple[GraphScorer, Decision, dict[str, Any]]:
    sources, labels = Sources(decay), task.labels
    priors = prior_blocks(task, sources)
    wide = sources.matrices(task.corpus, (source for source, _ in _BLOCKS.values()))
    prior_scores = [block.features(wide[block.source]) @ block.weights for block, _ in priors]
    rare = 1 if len(labels) <= _RARE_PHRASES_UP_TO else 2
    columns = {
        source: Columns.used_in(matrix, rare if source == "phrases" else 1) for source, matrix in wide.items()
    }
    counts = {source: columns[source].compact(wide.pop(source)) for source in columns}

    held_out, scores = [np.empty(0, np.intp)], [np.empty((0, len(labels.classes), len(_VIEWS) + len(priors)))]
    for train, test in task.inner_folds(seed):
        # A document whose class the fold never saw says nothing about the views.
        test = test[labels.multilabel | labels.matrix[test][:, labels.matrix[train].any(axis=0)].any(axis=1)]
        inner = {source: matrix[train] for source, matrix in counts.items()}
        scales, views = _fit_views(inner, labels.take(train), cost, rare, seed)
        features = {name: scaled(counts[source][test], scales[name]) for name, (source, _) in _BLOCKS.items()}
        learned = [
            sum(features[name] @ part for name, part in parts.items()) + bias
            for parts, bias in views.values()
        ]
        held_out.append(test)
        scores.append(np.stack([*learned, *(prior[test] for prior in prior_scores)], axis=-1))
    truth, stacked = labels.take(np.concatenate(held_out)), np.concatenate(scores)
    expected = np.array([trust for _, trust in (*_VIEWS.values(), *priors)])
    trust, intercepts = fit_stack(
        stacked, truth, expected, prior_precision=_PRIOR_PRECISION / np.maximum(expected, 1) ** 2
    )
    decision = decide(stacked @ trust + intercepts, truth)

    blocks = []
    if labels.matrix.any(axis=0).sum() > 1:
        scales, views = _fit_views(counts, labels, cost, rare, seed)
        trusted = list(zip(views.values(), trust, strict=False))
        intercepts = intercepts + sum(bias * weight for (_, bias), weight in trusted)
        for name, (source, _) in _BLOCKS.items():
            weights = sum(parts[name] * np.float32(weight) for (parts, _), weight in trusted if name in parts)
            blocks.append(Block(source, columns[source], scales[name], np.asarray(weights)))
    for (block, _), weight in zip(priors, trust[len(_VIEWS) :], strict=True):
        blocks.append(replace(block, weights=(block.weights * weight).astype(np.float32)))
    if not labels.multilabel:  # only differences count, and explanations read better around 0
        intercepts = intercepts - intercepts.mean()
    facts = {"trust": dict(zip(_VIEWS, trust.round(3).tolist(), strict=False))} if len(labels) else {}
    return GraphScorer(sources, blocks, intercepts, task.anchors), decision, facts


def _fit_views(
    counts: dict[str, Matrix], labels: Labels, cost: float, rare: int, seed: int
) -> tuple[dict[str, np.ndarray], _Views]:
    scales = {
        name: _scale(counts[source], labels, weighting, rare) for name, (source, weighting) in _BLOCKS.items()
    }
    # The solver needs several copies of its input, so a large corpus is learned in parts, and they are averaged.
    order = np.lexsort([np.arange(len(labels)), labels.matrix.argmax(axis=1)])
    count = -(-len(labels) // _DOCUMENTS_AT_ONCE)
    views: _Views = {view: ({}, np.zeros(len(labels.classes))) for view in _VIEWS}
    for rows in (np.sort(order[start::count]) for start in range(count)):
        features = {name: scaled(counts[source][rows], scales[name]) for name, (source, _) in _BLOCKS.items()}
        for view, (names, _) in _VIEWS.items():
            shrink = np.float32(len(names) ** -0.5)
            joined = sparse.hstack([features[name] for name in names], format="csr") * shrink
            strength = cost * (_JOINED_COST if view == "joined" else 1)
            weights, intercepts = fit_svm(joined, labels.take(rows), strength, seed, balanced=True)
            ends = np.cumsum([features[name].shape[1] for name in names])
            parts, bias = views[view]
            bias += intercepts / count
            for name, part in zip(names, np.split(weights * (shrink / count), ends[:-1]), strict=True):
                parts[name] = parts.get(name, 0) + part
    return scales, views


def _scale(counts: Matrix, labels: Labels, weighting: str, rare: int) -> np.ndarray:
    """Each feature's weight. One that these documents lack gets 0, so a fold knows only its own."""
    if weighting.endswith("srw"):
        weights = srw(counts, labels.matrix)
        return (np.sqrt(weights) if weighting == "root srw" else weights).astype(np.float32)
    holders = np.bincount(counts.indices, minlength=counts.shape[1])
    if weighting == "idf":
        return np.asarray((holders >= rare) * (1 + np.log((1 + len(labels)) / (1 + holders))), np.float32)
    return (holders > 0).astype(np.float32)
