"""What each label is called, and the index of those names."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from medgraph._util.arrays import MIX, distinct
from medgraph.classify.core.passages import is_content_word, stem_keys, word_keys
from medgraph.classify.core.training_set import TrainingSet
from medgraph.classify.graph.evidence.label_facts import CodeFacts
from medgraph.classify.graph.evidence.names import MOST_KEYS, NameIndex
from medgraph.extract.mentions import Reading
from medgraph.graphs.matrices import Columns, Matrix, entry_rows, from_rows, tally
from medgraph.ontology.hierarchy import pair, unpair

# What a classification puts in a name, and a note need not say.
UNSPECIFIED = re.compile(
    r"\b(?:(?:unspecified|not otherwise specified)(?: (?:site|organism|type|side|part|cause|origin|nature|degree"
    r"|body region|location|severity|laterality))?|NOS|uncomplicated|site not specified)\b",
    re.IGNORECASE,
)
RESIDUAL = re.compile(r"\b(?:other(?: specified)?|not elsewhere classified|NEC)\b", re.IGNORECASE)
_OPTIONAL_WORDS = re.compile(
    r"(?<!\S)[(\[][^()\[\]\n]*[)\]](?![^\s,])|\(s\)"
)  # "Essential (primary) hypertension"
_EXCLUSION = re.compile(r"\b(?:without|not)\b[^,\n]*", re.IGNORECASE)  # "Migraine without aura"
_CROSS_REFERENCES = ("ICD10CM", "ICD9CM")


class _Names(NamedTuple):
    keys: Matrix  # a wide row for each name
    label: np.ndarray
    is_title: np.ndarray


def titles_and_synonyms(task: TrainingSet, classes: Sequence[Any]) -> list[list[str]]:
    """For each class. One that neither a document nor the user has described is known only to the test set."""
    described = task.described_classes
    names = []
    for column, label in enumerate(classes):
        index = None if task.codes is None else task.codes.find(label)
        if task.codes is not None and index is not None:
            names.append([task.codes.names[index], *task.codes.terms[index]])
        else:
            names.append([label] if isinstance(label, str) and described[column] else [])
    return names


def build_name_index(task: TrainingSet, classes: Sequence[Any], names: Sequence[Sequence[str]]) -> NameIndex:
    label = np.repeat(np.arange(len(names)), [len(own) for own in names])
    is_title = np.diff(label, prepend=-1) > 0
    lines = "\n".join(" ".join(name.split()) for own in names for name in own)
    for unsaid in (_OPTIONAL_WORDS, UNSPECIFIED, RESIDUAL, _EXCLUSION):
        lines = unsaid.sub("", lines)
    parts = task.extractor.read_each(lines.split("\n")[: len(label)], lambda reading, _: _keys(reading))
    stems, concepts = (
        _Names(sparse.vstack(form, "csr"), label, is_title) for form in zip(*parts, strict=True)
    )
    linked = _linked_concepts(task, classes)
    forms = [_weighed(stems), _weighed(_joined([linked, concepts]))]

    names_of = _joined(forms)
    columns = Columns.used_in(names_of.keys)
    idf = columns.compact(names_of.keys)
    rows, weight = entry_rows(idf), idf.sum(axis=1)
    order = np.lexsort([-idf.data, rows])
    seen = np.flatnonzero(task.described_classes)
    return NameIndex(
        columns,
        from_rows(rows, idf.indices[order], idf.data[order] / weight[rows], idf.shape),
        names_of.label.astype(np.int32),
        weight,
        np.arange(len(weight)) >= len(forms[0].label),
        names_of.is_title,
        np.isin(names_of.label, seen),
    )


def _keys(reading: Reading) -> tuple[Matrix, Matrix]:
    """Each name as stems and, if it has a concept, as its concepts and its other words."""
    tokens, mentions, height = (
        reading.tokens,
        reading.mentions.take(reading.outermost),
        len(reading.tokens.origins),
    )
    named_in = reading.document[reading.outermost]
    content = is_content_word(tokens)
    has_concept = np.bincount(named_in, minlength=height) > 0
    outside = content & ~mentions.covers(len(tokens)) & has_concept[tokens.document]
    rows = np.concatenate([named_in, tokens.document[outside]])
    return (
        tally(tokens.document[content], stem_keys(tokens)[content], height),
        tally(rows, np.concatenate([mentions.value, word_keys(tokens)[outside]]), height),
    )


def _linked_concepts(task: TrainingSet, classes: Sequence[Any]) -> _Names:
    """Names of one concept each: an anchor, the concept that a code is, and those that refer to the code."""
    vocabulary = task.corpus.vocabulary
    links = list(zip(task.anchor_classes.tolist(), task.anchors.tolist(), strict=True))
    if task.codes is not None:
        links += [link for link in enumerate(vocabulary.numbers(classes).tolist()) if link[1] >= 0]
        for system in _CROSS_REFERENCES:
            if system in task.codes.name.replace("-", ""):
                labels, concepts = vocabulary.index.codes.concepts_of(
                    [f"{system}:{code}" for code in classes]
                )
                links += zip(labels.tolist(), concepts.tolist(), strict=True)
    label, concept = np.array(links, np.intp).reshape(-1, 2).T
    return _Names(tally(np.arange(len(label)), concept, len(label)), label, np.ones(len(label), bool))


def _joined(parts: Sequence[_Names]) -> _Names:
    keys, label, is_title = zip(*parts, strict=True)
    return _Names(sparse.vstack(keys, "csr"), np.concatenate(label), np.concatenate(is_title))


def _weighed(names: _Names) -> _Names:
    """Without empty and repeated names, and with each key's idf among the labels."""
    rows, keys = entry_rows(names.keys), names.keys.indices
    digests = names.label.astype(np.uint64)
    mixed = keys.astype(np.uint64) * MIX
    np.add.at(digests, rows, (mixed ^ mixed >> np.uint64(29)) * MIX)
    firsts = np.sort(np.unique(digests, return_index=True)[1])
    sizes = np.diff(names.keys.indptr)[firsts]
    kept = firsts[(sizes > 0) & (sizes <= MOST_KEYS)]

    used, frequency = np.unique(unpair(distinct(pair(keys, names.label[rows])))[0], return_counts=True)
    idf = np.log((len(distinct(names.label)) + _IMAGINED_LABELS) / frequency).astype(np.float32)
    weighed = Matrix((idf[np.searchsorted(used, keys)], keys, names.keys.indptr), shape=names.keys.shape)
    return _Names(weighed[kept], names.label[kept], names.is_title[kept])


_IMAGINED_LABELS = 1000  # so that a word of a small label set weighs about as much as one of a large set


def code_facts(task: TrainingSet, classes: Sequence[Any]) -> CodeFacts:
    codes, size = task.codes, len(classes)
    if codes is None:
        return CodeFacts(
            Matrix((size, size), dtype=bool), np.zeros(size, np.int8), *np.zeros((2, size), bool)
        )
    indexes = [codes.find(label) for label in classes]
    column_of = {index: column for column, index in enumerate(indexes) if index is not None}
    links = [
        (column, column_of[parent])
        for index, column in column_of.items()
        for parent in codes.parents[index]
        if parent in column_of
    ]
    children, parents = np.array(links, np.intp).reshape(-1, 2).T
    titles = ["" if index is None else codes.names[index] for index in indexes]
    return CodeFacts(
        from_rows(children, parents, np.ones(len(links), bool), (size, size)),
        np.array([0 if index is None else min(codes.levels[index], 20) for index in indexes], np.int8),
        np.array([bool(UNSPECIFIED.search(title)) for title in titles]),
        np.array([bool(RESIDUAL.search(title)) for title in titles]),
    )
