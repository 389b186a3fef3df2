"""Labels that differ only in case or spaces are one label."""

from collections import Counter
from collections.abc import Hashable, Mapping
from typing import Any

from medgraph.progress import log


def label_key(label: Any) -> Hashable:
    return "".join(label.split()).casefold() if isinstance(label, str) else label


def preferred_spellings(uses: Mapping[Any, int]) -> dict[Any, Any]:
    """Each label's most used spelling. Every merge is reported."""
    chosen: dict[Hashable, Any] = {}
    for label, _ in sorted(Counter(uses).items(), key=lambda item: (-item[1], str(item[0]))):
        if (spelling := chosen.setdefault(label_key(label), label)) != label:
            log.warning(
                "The label %r is read as %r, since they differ only in case or spaces.", label, spelling
            )
    return {label: chosen[label_key(label)] for label in uses}
