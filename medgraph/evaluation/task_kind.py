"""What kind of task the labels pose, and so which figure to lead with."""

from typing import Any

import numpy as np

from medgraph._util.label_spelling import label_key
from medgraph.classify.core.labels import Labels
from medgraph.errors import InputError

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
    spellings = [str(label) for label in labels.classes]
    keys = list(map(label_key, spellings))
    if named is not None:
        if str(named) in spellings:
            return spellings.index(str(named))
        if label_key(str(named)) in keys:
            return keys.index(label_key(str(named)))
        raise InputError(
            f"No document has the label {named!r}. Check --positive against {', '.join(spellings[:10])}."
        )
    if len(keys) == 1:
        return 0
    affirming = [column for column, label in enumerate(spellings) if label.casefold() in _YES]
    if len(keys) == 2 and not labels.multilabel and len(affirming) == 1:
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
