"""Terms that a text words otherwise: "cancer of the lung", "colon and breast cancer", "sub-dural", "Crohn's"."""

from typing import NamedTuple

import numpy as np

from medgraph._util.arrays import hash_strings, positions_in
from medgraph.extract.text.language import Language, fold, phrases, read_rules
from medgraph.extract.text.lexicon import FREQUENT, FUNCTION_WORD, NUMBER
from medgraph.extract.text.phrases import extend
from medgraph.extract.text.tokens import BREAK, COMMA, DASH, NEWLINE, Tokens
from medgraph.ontology.hierarchy import pair

_OF, _IN, _AND, _OR = hash_strings(["of", "in", "and", "or"])
_DETERMINERS = hash_strings(["the", "his", "her"])
_LONGEST_LIST = 5


class Rearranged(NamedTuple):
    """The keys that stretches of text would have in a term's order of words."""

    keys: np.ndarray
    first: np.ndarray
    stop: np.ndarray
    # For an item of a list: the key of the list's last item, which must be a term too.
    witnesses: np.ndarray | None = None


class Rearranger:
    def __init__(self, language: Language) -> None:
        self._language = language
        self._prefixes = hash_strings(language.prefixes)
        # "Non-tender" stays two words, of which the first negates the second.
        self._kept_apart = _keys_of(phrases(read_rules("context")["cues"]["negated_word"]), language)
        self._disease_nouns = _keys_of(["disease", "syndrome"], language)

    def apply(self, tokens: Tokens) -> list[Rearranged]:
        closed_up = _closed_up(tokens, self._prefixes, self._kept_apart, self._language)
        return _reordered(tokens) + closed_up + _eponyms(tokens, self._disease_nouns)


def _reordered(tokens: Tokens) -> list[Rearranged]:
    folded = tokens.words.folded
    joints = np.flatnonzero(np.isin(folded, [_OF, _IN, _AND, _OR]).take(tokens.kind))
    joints = joints[(tokens.gap[joints] & (BREAK ^ COMMA) == 0) & _goes_on(tokens, joints + 1)]
    joints = joints[_is_content(tokens, joints - 1)]
    joint = folded[tokens.kind[joints]]
    determined = np.isin(folded, _DETERMINERS)[tokens.kind[joints + 1]]
    placed = np.flatnonzero(((joint == _OF) | (joint == _IN) & determined) & _goes_on(tokens, joints))
    sites = _sites(tokens, joints[placed], joints[placed] + 1 + determined[placed])
    return sites + _shared_heads(tokens, joints[(joint == _AND) | (joint == _OR)])


def _general(tokens: Tokens, at: np.ndarray) -> np.ndarray:
    return tokens.words.general.take(tokens.kind.take(at, mode="clip"))


def _goes_on(tokens: Tokens, at: np.ndarray, marks: int = BREAK) -> np.ndarray:
    return np.asarray(tokens.gap.take(at, mode="clip") & marks == 0)


def _is_content(tokens: Tokens, at: np.ndarray) -> np.ndarray:
    return np.asarray(tokens.shape.take(at, mode="clip") & (FUNCTION_WORD | NUMBER) == 0)


def _sites(tokens: Tokens, of: np.ndarray, site: np.ndarray) -> list[Rearranged]:
    """A site of one or two words must end its phrase: "use of drug therapy" is no "drug use"."""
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


def _closed_up(
    tokens: Tokens, prefixes: np.ndarray, kept_apart: np.ndarray, language: Language
) -> list[Rearranged]:
    """A word that is hyphenated after a prefix or at a line's end, alone and with its neighbours."""
    at = np.flatnonzero(tokens.gap[1:-1] & (BREAK | DASH) == DASH)
    prefixed = np.isin(tokens.words.folded, prefixes)[tokens.kind[at]]
    at = at[prefixed | (tokens.gap[at + 1] & NEWLINE > 0)]
    _, examples, which = np.unique(
        pair(tokens.kind[at], tokens.kind[at + 1]), return_index=True, return_inverse=True
    )
    halves = (tokens.quote(at[examples] + half, at[examples] + half + 1) for half in (0, 1))
    whole = _keys_of([head + tail for head, tail in zip(*halves, strict=True)], language)[which]
    closable = ~np.isin(whole, kept_apart)
    at, whole, found = at[closable], whole[closable], []
    for first, keys, reached in (
        (at, whole, np.ones(len(at), bool)),
        (at - 1, extend(_general(tokens, at - 1), whole), _goes_on(tokens, at)),
    ):
        for stop in (at + 2, at + 3, at + 4):
            found.append(Rearranged(keys[reached], first[reached], stop[reached]))
            keys, reached = extend(keys, _general(tokens, stop)), reached & _goes_on(tokens, stop)
    return found


def _eponyms(tokens: Tokens, nouns: np.ndarray) -> list[Rearranged]:
    """A possessive that ends its phrase stands for the disease of that name."""
    apostrophes = np.flatnonzero(np.frombuffer(tokens.raw, np.uint8) == ord("'"))
    at = positions_in(tokens.end, apostrophes + 2)
    at = at[at >= 0]
    at = at[(tokens.shape[at] & FREQUENT == 0) & ~(_goes_on(tokens, at + 1) & _is_content(tokens, at + 1))]
    return [Rearranged(extend(_general(tokens, at), noun), at, at + 1) for noun in nouns]


def _keys_of(words: list[str], language: Language) -> np.ndarray:
    return hash_strings(language.generalise(language.spell(list(map(fold, words)))))
