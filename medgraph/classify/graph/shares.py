"""Taking the `graph` method's scores for one document apart."""

from collections.abc import Mapping

import numpy as np

from medgraph._util.arrays import positions_in
from medgraph.classify.graph.attribution import Attribution
from medgraph.classify.graph.blocks import dense
from medgraph.classify.graph.evidence.hits import Hits
from medgraph.classify.graph.evidence.signals import OWN_SIGNALS, RIVAL_SIGNALS, SIGNALS
from medgraph.classify.graph.evidence.tables import Clues, linear_signals
from medgraph.classify.graph.evidence.weighing import EvidenceModel
from medgraph.classify.graph.linear import LinearModel
from medgraph.graphs.matrices import Columns, Matrix

_NAMES = OWN_SIGNALS + RIVAL_SIGNALS
_ORIGINS = np.array([SIGNALS[name].origin for name in _NAMES])


def share_linear(
    to: Attribution, linear: LinearModel, wide: Mapping[str, Matrix], classes: np.ndarray, factors: np.ndarray
) -> None:
    """Each class's linear score, less its intercept, times its factor."""
    columns = positions_in(linear.classes, classes)
    for block in linear.blocks:
        features = block.features(wide[block.kind]).sorted_indices()
        weights = dense(block.weights[features.indices])[:, columns] * (columns >= 0)
        present = Columns(block.columns.keys[features.indices])
        to.add_features(block.kind, present, features.data[:, None] * weights * factors)


def share_evidence(
    to: Attribution,
    model: EvidenceModel,
    linear: LinearModel,
    wide: Mapping[str, Matrix],
    clues: Clues,
    classes: np.ndarray,
) -> None:
    """The classes must be on the document's shortlist."""
    table = model.shortlisted(model.experience.table(clues))
    signals = table.signals[0, [table.labels[0].tolist().index(label) for label in classes.tolist()]]
    # The starting score is that of a document of this length that holds nothing at all.
    blank = signals * np.isin(_ORIGINS, ("label", "document"))
    columns = positions_in(linear.classes, classes)
    intercepts, log_odds = (
        np.append(each, 0)[columns] for each in (linear.intercepts, clues.linear_scores[0])
    )
    for name, values in linear_signals(intercepts, columns >= 0).items():
        blank[:, _NAMES.index(name)] = values
    by_signal = model.second_pass.shares(signals, blank)
    to.shares.baseline += model.second_pass.scores(blank)
    to.shares.rivals = by_signal[:, _ORIGINS == "rivals"].sum(axis=1)

    of_linear, moved = by_signal[:, _ORIGINS == "linear"].sum(axis=1), log_odds - intercepts
    share_linear(
        to, linear, wide, classes, np.divide(of_linear, moved, np.zeros(len(moved)), where=moved != 0)
    )

    hits = model.experience.hits(clues)
    _share_names(to, model, clues, _by_hit(hits["names"], classes, by_signal))
    _, keys, _ = model.experience.triggers.entries(clues.present)
    present, rows = np.unique(keys, return_inverse=True)
    by_key = np.zeros((len(present), len(classes)))
    np.add.at(by_key, rows, _by_hit(hits["triggers"], classes, by_signal))
    to.add_triggers(Columns(present), by_key)


def _by_hit(hits: Hits, classes: np.ndarray, by_signal: np.ndarray) -> np.ndarray:
    """Hits by classes. A signal's share goes to the hit that set it, or to all that added up to it."""
    shares = np.zeros((len(hits.label), len(classes)))
    for column, label in enumerate(classes):
        own = np.flatnonzero(hits.label == label)
        for name, values in (hits.strongest | hits.summed).items():
            if share := by_signal[column, _NAMES.index(name)]:
                parts = values[own] if name in hits.summed else values[own] == values[own].max()
                shares[own, column] += share * parts / parts.sum()
    return shares


def _share_names(to: Attribution, model: EvidenceModel, clues: Clues, by_match: np.ndarray) -> None:
    index = model.experience.names
    for match in np.flatnonzero(by_match.any(axis=1)):
        name = clues.matches.name[match]
        entries = slice(*index.shares.indptr[name : name + 2])
        keys = index.columns.keys[index.shares.indices[entries]]
        to.add_name(clues.matches.passage[match], keys, index.shares.data[entries], by_match[match])
