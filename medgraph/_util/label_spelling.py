"""Labels that differ only in case, spaces, character width or a final full stop are one label."""

import re
import unicodedata
from collections import Counter
from collections.abc import Hashable, Mapping
from typing import Any

from medgraph._util.progress import log

# What exports leave in a cell: NUL, a soft hyphen, a zero-width space, direction marks and a byte order mark.
_INVISIBLE = re.compile("[\0\xad\u200b\u200e\u200f\u2060\ufeff]")
_NARROW = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)}
# 1.0 is 1, as pandas writes it. From three digits on it may be ICD-9, where 401.0 is not 401.
_SMALL_NUMBER_AS_FLOAT = re.compile(r"-?[1-9]?\d\.0")


def without_invisible(label: str) -> str:
    return label if label.isprintable() else _INVISIBLE.sub("", label)


def label_key(label: Any) -> Hashable:
    if not isinstance(label, str):
        return label
    # Only character widths are folded: compatibility forms would also make "10²" and "102" one label.
    narrow = without_invisible(label)
    if not narrow.isascii():
        narrow = unicodedata.normalize("NFC", narrow).translate(_NARROW)
    key = "".join(narrow.split()).casefold().removesuffix(".")
    return key.removesuffix(".0") if _SMALL_NUMBER_AS_FLOAT.fullmatch(key) else key


def preferred_spellings(uses: Mapping[Any, int]) -> dict[Any, Any]:
    """Each label's most used spelling. Every merge is reported."""
    chosen: dict[Hashable, Any] = {}
    for label, _ in sorted(Counter(uses).items(), key=lambda item: (-item[1], str(item[0]))):
        if (spelling := chosen.setdefault(label_key(label), label)) != label:
            log.warning(
                "The label %r is read as %r, since they differ only in how they are typed.", label, spelling
            )
    return {label: chosen[label_key(label)] for label in uses}
