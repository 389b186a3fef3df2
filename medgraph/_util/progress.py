"""Progress goes to the `medgraph` logger, and to a bar where a person watches standard error."""

import logging
import sys
from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")

log = logging.getLogger("medgraph")


def track(items: Iterable[T], description: str, total: int | None = None) -> Iterable[T]:
    if not (log.isEnabledFor(logging.INFO) and sys.stderr.isatty()):
        return items
    from tqdm import tqdm

    return tqdm(items, desc=description, total=total, leave=False, delay=0.5)
