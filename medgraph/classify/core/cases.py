"""From the counts of notes to those of their cases, as reading each `CaseText` would give them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from medgraph.classify.core.corpus import Corpus
from medgraph.classify.core.passages import Passages
from medgraph.graphs.matrices import Matrix


def pooled_corpus(notes: Corpus, members: Sequence[Sequence[int]], texts: Sequence[str]) -> Corpus:
    """`members` has each case's rows in `notes`, and `texts` its text."""
    ordered = notes.take(np.concatenate(members))
    bounds = np.cumsum([0, *map(len, members)])
    return replace(
        ordered,
        texts=np.array(texts, object),
        counts={name: _summed(counts, bounds) for name, counts in ordered.counts.items()},
        passages=None if ordered.passages is None else _run_together(ordered.passages, bounds),
    )


def _summed(counts: Matrix, bounds: np.ndarray) -> Matrix:
    # A product of matrices would need memory for every one of the hashed columns.
    shape = len(bounds) - 1, counts.shape[1]
    summed = Matrix((counts.data, counts.indices, counts.indptr[bounds]), shape=shape)
    summed.sum_duplicates()
    return summed


def _run_together(passages: Passages, bounds: np.ndarray) -> Passages:
    """Sentences are counted on through a case's notes."""
    note = passages.document
    sentences = np.zeros(bounds[-1], np.int64)
    np.maximum.at(sentences, note, passages.sentence + 1)
    before = sentences.cumsum() - sentences
    before_in_case = before - np.repeat(before[bounds[:-1]], np.diff(bounds))
    sentence = (passages.sentence + before_in_case[note]).astype(passages.sentence.dtype)
    return replace(passages, bounds=passages.bounds[bounds], sentence=sentence)
