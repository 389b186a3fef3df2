"""Tells a line that was wrapped, and so goes on, from one that its writer ended."""

from typing import NamedTuple

import numpy as np

from medgraph._util.arrays import hash_strings
from medgraph.extract.text.bits import has, lacks
from medgraph.extract.text.lexicon import CAPITALS, FREQUENT, FUNCTION_WORD, LOWER, TITLE

# No line ends with the first of these, and none begins with the second, unless it was wrapped.
_LEAD_ON = hash_strings(
    ["of", "or", "nor", "and", "for", "with", "without", "to", "the", "an", "any", "her", "his", "denies"]
)
_CARRY_ON = hash_strings(["of", "or", "nor", "and", "is", "was", "were"])

_SHORT_LINE = 40
_WIDTHS = range(36, 161)  # at which systems wrap
_SURELY_WRAPPED = 55  # a line so long that runs on shows by itself that its document is wrapped
_PUNCTUATION = 3  # characters around a line's last word and the next
_UNEVENNESS = 20  # by how much a wrapped line may be longer than those that show the width


class LineBreaks(NamedTuple):
    """The breaks that stand between two words of a document, in text order."""

    document: np.ndarray
    length: np.ndarray  # of the line before, to the end of its last word
    next_length: np.ndarray  # of what opens the next line, up to a space
    newlines: np.ndarray  # 2 is a blank line
    shape_before: np.ndarray
    shape_after: np.ndarray
    word_before: np.ndarray  # this and the next are hashes of `Words.folded`
    word_after: np.ndarray
    after_comma: np.ndarray  # or a hyphen
    after_full_stop: np.ndarray
    before_bullet: np.ndarray
    full_stop_follows: np.ndarray  # the next sentence end is a full stop

    def unfinished(self) -> np.ndarray:
        """The words show that the sentence goes on: "no history of", then "Parkinson disease"."""
        opens_sentence = has(self.shape_after, TITLE) & has(self.shape_after, FUNCTION_WORD)
        leads_on = np.isin(self.word_before, _LEAD_ON) & ~opens_sentence
        leads_on |= has(self.shape_before, FUNCTION_WORD) & has(self.shape_after, LOWER)
        carries_on = np.isin(self.word_after, _CARRY_ON) & ~opens_sentence
        return np.asarray(self.after_comma | leads_on | carries_on)

    def opens_sentence(self) -> np.ndarray:
        """The next line begins with a capital that the line before does not explain."""
        capitalised = lacks(self.shape_after, LOWER) & lacks(self.shape_before, CAPITALS)
        return np.asarray((has(self.shape_after, TITLE) | capitalised) & ~self.unfinished())

    def opens_item(self) -> np.ndarray:
        return np.asarray(((self.length < _SHORT_LINE) | lacks(self.shape_after, LOWER)) & ~self.unfinished())

    def wrapped(self) -> np.ndarray:
        """The breaks of a wrapped document after which the next word would not have fitted on the line."""
        shouted = has(self.shape_before & self.shape_after, CAPITALS) & self.full_stop_follows
        runs_on = (
            self.unfinished() | has(self.shape_after, LOWER) | shouted & (self.length >= _SURELY_WRAPPED)
        )
        runs_on &= ~self.after_full_stop & ~self.before_bullet & (self.length < _WIDTHS.stop)
        documents = self.document[-1] + 1
        width = np.zeros(documents, np.intp)
        np.maximum.at(width, self.document[runs_on], self.length[runs_on])
        width = width[self.document]
        full = (self.length + 1 + self.next_length + _PUNCTUATION > width) & (
            self.length <= width + _UNEVENNESS
        )
        full_lines = np.bincount(self.document[full], minlength=documents)[self.document]
        # A blank line parts paragraphs, except in a document where one follows every line.
        spacing = np.full(documents, self.newlines.max())
        np.minimum.at(spacing, self.document, self.newlines)
        single = self.newlines == spacing[self.document]
        wraps = (width >= _WIDTHS.start) & (full_lines > 1) | (width >= _SURELY_WRAPPED) & (
            self.newlines == 1
        )
        everyday_title = has(self.shape_after, TITLE) & has(self.shape_after, FREQUENT | FUNCTION_WORD)
        fresh = everyday_title & ~self.after_full_stop & ~self.unfinished() & lacks(self.shape_before, TITLE)
        return np.asarray(wraps & full & single & ~self.before_bullet & ~fresh)
