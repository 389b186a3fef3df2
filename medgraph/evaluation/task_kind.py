"""What kind of task the labels pose, and so which figure to lead with."""

from typing import Any

import numpy as np

from medgraph.classify.core.labels import Labels

# Where one answer is right this often, accuracy says little about the others.
_DOMINANT = 2 / 3
_YES = {"1", "true", "yes", "y", "positive", "pos", "present", "case"}


def rare_class(labels: Labels) -> int | None:
    """The smaller of two classes, if the other one dominates."""
    if labels.multilabel or len(labels.classes) != 2 or not _one_dominates(labels):
        return None
    return int(labels.sizes.argmin())


def positive_class(labels: Labels, named: Any = None) -> int | None:
    """The class that a yes-or-no task looks for: the one named, the only one, "yes", or the rare one."""
    if named is not None:
        return labels.column_named(named)
    if len(labels.classes) == 1:
        return 0
    affirming = [column for column, label in enumerate(labels.classes) if str(label).casefold() in _YES]
    if len(labels.classes) == 2 and not labels.multilabel and len(affirming) == 1:
        return affirming[0]
    return rare_class(labels)


def leading_figure(labels: Labels, positive: int | None) -> str:
    if positive is not None:
        return "positive_f1"
    if labels.multilabel:
        return "micro_f1"
    return "macro_f1" if _one_dominates(labels) else "accuracy"


def _one_dominates(labels: Labels) -> bool:
    return bool(np.max(labels.sizes) > _DOMINANT * len(labels))
