"""Frequent phrases that match no concept: candidates for a curator's synonyms and concepts."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from medgraph._util.arrays import MIX, run_starts
from medgraph._util.texts import in_batches
from medgraph.extract.extractor import Extractor
from medgraph.extract.text.lexicon import ENGLISH, FREQUENT, FUNCTION_WORD, NUMBER
from medgraph.extract.text.phrases import span_keys
from medgraph.extract.text.tokens import BREAK

_LONGEST = 3
_MOST_DOCUMENTS = 20_000
_FEWEST_DOCUMENTS = 2
_DICTIONARY_WORD = 0.35  # how likely one is to be a missing term, beside a word that no dictionary has


def unmatched_phrases(
    extractor: Extractor, texts: Sequence[str], membership: np.ndarray, limit: int
) -> list[dict[str, Any]]:
    """Ranked by how many documents have them, how technical they look, and how well they tell the classes."""
    sample = np.arange(len(texts))[:: len(texts) // _MOST_DOCUMENTS + 1]
    columns = [
        _occurrences(extractor, texts, np.array(rows))
        for rows in in_batches(sample.tolist(), lambda row: len(texts[row]))
    ]
    keys, documents, starts, ends, oddness = map(np.concatenate, zip(*columns, strict=True))
    order = np.argsort(keys, kind="stable")
    firsts = np.flatnonzero(run_starts(keys[order]))
    if not len(firsts):
        return []
    counts = np.diff(firsts, append=len(keys))
    telling = np.ones(len(firsts))
    if membership.shape[1] > 1:
        phrase = np.repeat(np.arange(len(firsts)), counts)
        shares = [
            np.bincount(phrase, members[documents[order]]) / (counts + 2) - members.mean()
            for members in membership.T
        ]
        telling = np.maximum(np.max(shares, axis=0), 0) + 0.05
    scores = np.sqrt(counts) * oddness[order[firsts]] * telling * (counts >= _FEWEST_DOCUMENTS)
    chosen: list[dict[str, Any]] = []
    for best in np.argsort(-scores, kind="stable")[: np.count_nonzero(scores)]:
        row = order[firsts[best]]
        phrase_text = " ".join(texts[documents[row]][starts[row] : ends[row]].split())
        words = set(phrase_text.lower().split())
        # One entry serves for a phrase and its parts.
        if not any(
            words <= (other := set(each["phrase"].lower().split())) or other <= words for each in chosen
        ):
            chosen.append({"phrase": phrase_text, "documents": int(counts[best])})
        if len(chosen) >= limit:
            break
    return chosen[:limit]


def _occurrences(extractor: Extractor, texts: Sequence[str], rows: np.ndarray) -> tuple[np.ndarray, ...]:
    """Each candidate once for each document: its key, the document, where it stands, and how technical it looks."""
    reading = extractor.read([texts[row] for row in rows])
    tokens = reading.tokens
    usable = (
        (tokens.shape & (FUNCTION_WORD | NUMBER) == 0)
        & (tokens.end - tokens.start > 2)
        & reading.kept_words()
    )
    usable &= ~reading.headings.take(reading.headings.stop > reading.headings.first).covers(len(tokens))
    blocked = extractor.vocabulary.curated_terms.table.find(tokens, tokens.words.general)
    usable[blocked.first] = False  # a curator has seen to these
    free = ~reading.mentions.take(reading.outermost).covers(len(tokens)) & (tokens.shape & FREQUENT == 0)
    odd = free * np.where(tokens.shape & ENGLISH > 0, _DICTIONARY_WORD, 1)
    first = np.flatnonzero(usable)
    oddness, parts = odd[first], []
    for length in range(1, _LONGEST + 1):
        some = np.flatnonzero(oddness)
        parts.append((first[some], first[some] + length, oddness[some] * 1.1**length))
        goes_on = (tokens.gap[first + length] & BREAK == 0) & usable.take(first + length, mode="clip")
        first, oddness = first[goes_on], np.maximum(oddness[goes_on], odd[first[goes_on] + length])
    first, stop, oddness = map(np.concatenate, zip(*parts, strict=True))
    keys, document = span_keys(tokens, tokens.words.spelled, first, stop), tokens.document[first]
    once = np.unique(keys + document.astype(np.uint64) * MIX, return_index=True)[1]
    return (
        keys[once],
        rows[document[once]],
        *reading.offsets(first[once], stop[once]),
        oddness[once],
    )
