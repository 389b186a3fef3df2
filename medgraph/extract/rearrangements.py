"""Terms whose words a text has apart: "cancer of the lung", "ovarian, colon and breast cancer"."""

from typing import NamedTuple

import numpy as np

from medgraph.arrays import hash_strings
from medgraph.extract.lexicon import FUNCTION_WORD, NUMBER
from medgraph.extract.phrases import extend
from medgraph.extract.tokens import BREAK, COMMA, DASH, Tokens

_OF, _THE, _AND, _OR = hash_strings(["of", "the", "and", "or"])
_LONGEST_LIST = 5


class Rearranged(NamedTuple):
    """The keys that stretches of text would have in a term's order of words."""

    keys: np.ndarray
    first: np.ndarray
    stop: np.ndarray
    # For an item of a list: the key of the list's last item, which must be a term too.
    witnesses: np.ndarray | None = None


def rearrangements(tokens: Tokens) -> list[Rearranged]:
    folded = tokens.words.folded
    joints = np.flatnonzero(np.isin(folded, [_OF, _AND, _OR]).take(tokens.kind))
    joints = joints[(tokens.gap[joints] & (BREAK ^ COMMA) == 0) & _goes_on(tokens, joints + 1)]
    joints = joints[_is_content(tokens, joints - 1)]
    is_of = folded[tokens.kind[joints]] == _OF
    return _sites(tokens, joints[is_of & _goes_on(tokens, joints)]) + _shared_heads(tokens, joints[~is_of])


def _general(tokens: Tokens, at: np.ndarray) -> np.ndarray:
    return tokens.words.general.take(tokens.kind.take(at, mode="clip"))


def _goes_on(tokens: Tokens, at: np.ndarray, marks: int = BREAK) -> np.ndarray:
    return np.asarray(tokens.gap.take(at, mode="clip") & marks == 0)


def _is_content(tokens: Tokens, at: np.ndarray) -> np.ndarray:
    return np.asarray(tokens.shape.take(at, mode="clip") & (FUNCTION_WORD | NUMBER) == 0)


def _sites(tokens: Tokens, of: np.ndarray) -> list[Rearranged]:
    """A site of one or two words must end its phrase: "use of drug therapy" is no "drug use"."""
    site = of + 1 + (tokens.words.folded[tokens.kind[of + 1]] == _THE)
    keys, reached, found = np.zeros(len(of), np.uint64), np.ones(len(of), bool), []
    for at in (site, site + 1):
        keys, reached = extend(keys, _general(tokens, at)), reached & _goes_on(tokens, at)
        rows = np.flatnonzero(reached & ~(_goes_on(tokens, at + 1) & _is_content(tokens, at + 1)))
        found.append(
            Rearranged(extend(keys[rows], _general(tokens, of[rows] - 1)), of[rows] - 1, at[rows] + 1)
        )
    return found


def _shared_heads(tokens: Tokens, conjunctions: np.ndarray) -> list[Rearranged]:
    """Each one-word item of a list, with the word that follows the list's last item."""
    rows = conjunctions[
        _is_content(tokens, conjunctions + 1) & _goes_on(tokens, conjunctions + 2, BREAK | DASH)
    ]
    item, head, found = rows - 1, _general(tokens, rows + 2), []
    last = extend(_general(tokens, rows + 1), head)
    for _ in range(_LONGEST_LIST):
        found.append(Rearranged(extend(_general(tokens, item), head), item, item + 1, last))
        listed = (tokens.gap[item] & BREAK == COMMA) & _is_content(tokens, item - 1)
        item, head, last = item[listed] - 1, head[listed], last[listed]
    return found
