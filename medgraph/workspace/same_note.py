"""Whether two different texts are one note. In doubt they are not, and a curator's label goes dormant."""

import re
from collections.abc import Iterator
from itertools import groupby

from rapidfuzz.distance import OSA, Levenshtein

from medgraph.extract.extractor import Extractor
from medgraph.extract.flags import FLAGS

MOST_TYPED_CHANGES = 40  # characters, in a whole note

# Words, numbers, and the signs that state a finding.
_WORD = re.compile(r"[^\W\d_]+|\d+(?:[.,]\d+)?|[+?<>]|(?<!\w)-|-(?!\w)")
_NUMBER = re.compile(r"\d+")
_SHORT_WORD = 3  # up to here, another letter makes another word
_LONG_WORD = 8  # from here, a word may have two slips
_OPPOSITES = (
    ("hyper", "hypo"),
    ("ab", "ad"),
    ("micro", "macro"),
    ("inter", "intra"),
    ("in", "de"),
    ("in", "ex"),
    ("pre", "post"),
)
_SMALL_WORDS = ("and", "the", "for", "was", "has", "had")  # they stay what they are with a letter missing
_LEAST_SIMILARITY = 0.75


def is_typo_fix(old: str, new: str) -> bool:
    """The texts differ only in spelling, spacing and punctuation."""
    if Levenshtein.distance(old, new, score_cutoff=MOST_TYPED_CHANGES) > MOST_TYPED_CHANGES:
        return False
    return all(_is_respelled(before, after) for before, after in _changed_words(old, new))


def is_rewording(old: str, new: str, extractor: Extractor) -> bool:
    """The texts are much alike, and have the same numbers and the same findings: "last week" and "in June"."""
    if not Levenshtein.normalized_similarity(old, new, score_cutoff=_LEAST_SIMILARITY):
        return False
    before, after = (
        [(mention["concept"], [dict(mention)[flag.name] for flag in FLAGS]) for mention in mentions]
        for mentions in extractor.extract([old, new])
    )
    return bool(before) and before == after and _NUMBER.findall(old) == _NUMBER.findall(new)


def _changed_words(old: str, new: str) -> Iterator[tuple[list[str], list[str]]]:
    """Each run of words that differs, as it was and as it is."""
    before, after = _WORD.findall(old.lower()), _WORD.findall(new.lower())
    for same, steps in groupby(Levenshtein.opcodes(before, after), lambda step: step.tag == "equal"):
        if not same:
            run = list(steps)
            yield before[run[0].src_start : run[-1].src_end], after[run[0].dest_start : run[-1].dest_end]


def _is_respelled(before: list[str], after: list[str]) -> bool:
    if "".join(before) == "".join(after):  # "chestpain"
        return not any(_NUMBER.search(word) for word in before)
    return len(before) == len(after) and all(map(_is_misspelling, before, after))


def _is_misspelling(one: str, other: str) -> bool:
    shorter, longer = sorted((one, other), key=len)
    if not (one.isalpha() and other.isalpha()):  # "45" and "54"
        return False
    if longer.endswith(shorter) and longer != shorter[0] + shorter:  # "febrile" and "afebrile"
        return False
    if any(_start_with(one, other, *pair) or _start_with(other, one, *pair) for pair in _OPPOSITES):
        return False
    if len(longer) <= _SHORT_WORD:  # "teh" and "the", but not "his" and "has"
        swapped = len(longer) == _SHORT_WORD and sorted(one) == sorted(other)
        return swapped or (longer in _SMALL_WORDS and OSA.distance(one, other) == 1 and len(shorter) == 2)
    return OSA.distance(one, other) <= (2 if len(longer) >= _LONG_WORD else 1)


def _start_with(one: str, other: str, prefix: str, opposite: str) -> bool:
    return one.startswith(prefix) and other.startswith(opposite)
