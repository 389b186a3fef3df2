"""A model file of format 1, as format 2 has it."""

from typing import Any

import numpy as np

from medgraph._util.arrays import Arrays


def from_format_1(meta: dict[str, Any], arrays: Arrays) -> tuple[dict[str, Any], Arrays]:
    """All but the vocabulary, which has a migration of its own."""
    meta = meta | {"names": None}
    if meta["method"] != "graph":
        return meta, arrays
    kinds = list(meta["scorer"]["blocks"])
    if len(arrays["scorer/anchors"]):  # the anchors' votes were known by coming last
        kinds[-1] = "anchored"
    scorer = {"counting": meta["scorer"]["sources"], "blocks": kinds, "evidence": None}
    return meta | {"scorer": scorer}, arrays | {"scorer/classes": np.arange(len(meta["classes"]))}
