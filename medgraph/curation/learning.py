"""Synonyms and blocked terms from documents whose mentions are annotated."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from medgraph.curation.analogies import analogies
from medgraph.extract.extractor import Extractor
from medgraph.extract.mentions import Mention
from medgraph.extract.text.lexicon import Lexicon
from medgraph.extract.vocabulary.terms import wording_keys
from medgraph.extract.vocabulary.vocabulary import Vocabulary
from medgraph.ontology.semantic_types import broad_kind

Annotated = tuple[str, Sequence[tuple[int, int, list[str]]]]  # a text, and each mention's span and concepts

_KIND_SHARE = (
    0.005  # a rarer type among the linked concepts is a concept's second type, not an annotated kind
)
_BLOCK_BELOW = 0.4
_BRANCH_EVIDENCE = 3  # concepts
_BRANCH_SHARE = 0.3

_Gold = list[list[tuple[int, int, list[str]]]]


@dataclass(frozen=True)
class Lesson:
    synonyms: list[tuple[str, str]]  # text and concept id
    blocked: list[str]
    branches: list[str]  # concepts under which everything is blocked
    unknown_ids: int

    def applied_to(self, vocabulary: Vocabulary) -> Vocabulary:
        overlay = vocabulary.overlay
        taught = replace(
            overlay,
            synonyms=[*overlay.synonyms, *self.synonyms],
            blocked=[*overlay.blocked, *self.blocked],
            blocked_branches=[*overlay.blocked_branches, *self.branches],
        )
        return Vocabulary(vocabulary.index, taught)


def learn_terms(vocabulary: Vocabulary, documents: Sequence[Annotated]) -> Lesson:
    given = sorted(
        {concept for _, mentions in documents for *_, concepts in mentions for concept in concepts}
    )
    known = {}
    for concept, number in zip(given, vocabulary.numbers(given).tolist(), strict=True):
        found = [number] if number >= 0 else vocabulary.concepts_with_code(concept)
        if len(found) == 1:
            known[concept] = vocabulary.ids(found)[0]
    gold = [
        [
            (start, end, [known[each] for each in concepts if each in known])
            for start, end, concepts in mentions
        ]
        for _, mentions in documents
    ]
    texts = [text for text, _ in documents]
    kinds = _annotated_kinds(vocabulary, [each for mentions in gold for *_, own in mentions for each in own])

    def extracted(lesson: Lesson) -> list[list[Mention]]:
        return Extractor(lesson.applied_to(vocabulary)).extract(texts)

    lesson = Lesson([], [], [], len(given) - len(known))
    lesson = replace(lesson, branches=_passed_over_branches(vocabulary, gold, extracted(lesson), kinds))
    meanings, missed = _meanings(vocabulary, texts, gold, extracted(lesson))
    synonyms = [(wording, meanings[wording]) for wording in missed]
    lesson = replace(lesson, synonyms=[*synonyms, *analogies(vocabulary, meanings)])
    for _ in range(2):  # blocking a term brings out the shorter ones inside it
        wrong = _mostly_wrong(vocabulary, gold, extracted(lesson), kinds) - set(vocabulary.curated_texts())
        lesson = replace(
            lesson,
            synonyms=[pair for pair in lesson.synonyms if pair[0] not in wrong],
            blocked=sorted({*lesson.blocked, *wrong} - {text for text, _ in lesson.synonyms}),
        )
    return lesson


def _passed_over_branches(
    vocabulary: Vocabulary, gold: _Gold, found: list[list[Mention]], kinds: set[str]
) -> list[str]:
    """The highest concepts, such as Enzymes, under which many were found and hardly any annotated."""
    linked = {concept for mentions in gold for *_, own in mentions for concept in own}
    seen = sorted(linked | {mention["concept"] for mentions in found for mention in mentions})
    hierarchy = vocabulary.loaded_hierarchy
    rows, above, _ = hierarchy.ancestors(vocabulary.numbers(seen), most=len(hierarchy))
    below = np.bincount(above)
    annotated = np.bincount(above, np.array([concept in linked for concept in seen])[rows])
    doubted = np.flatnonzero((below >= _BRANCH_EVIDENCE) & (annotated <= _BRANCH_SHARE * below))
    # A branch that also reaches into kinds which the files do not annotate must stay.
    tops, members, _ = hierarchy.descendants(doubted)
    distinct, which = np.unique(members, return_inverse=True)
    foreign = np.array([not _kinds(vocabulary, concept) & kinds for concept in distinct.tolist()], bool)
    doubted = doubted[np.bincount(tops, foreign[which], len(doubted)) == 0]
    rows, above, hops = hierarchy.ancestors(doubted, most=len(hierarchy))
    return vocabulary.ids(np.delete(doubted, rows[np.isin(above, doubted) & (hops > 0)]))


def _wording(text: str) -> str:
    """In lower case, unless the case is part of the term."""
    return " ".join(
        word if any(map(str.isupper, word[1:])) or len(word) <= 2 else word.lower() for word in text.split()
    )


def _meanings(
    vocabulary: Vocabulary, texts: list[str], gold: _Gold, found: list[list[Mention]]
) -> tuple[dict[str, str], list[str]]:
    """Each wording's most common concept, and the wordings for which extraction does not already find that."""
    links: dict[str, Counter[str]] = defaultdict(Counter)  # in how many documents
    extracted_as: dict[str, set[str | None]] = defaultdict(set)
    for text, mentions, extracted in zip(texts, gold, found, strict=True):
        at_span = {(mention["start"], mention["end"]): mention["concept"] for mention in extracted}
        linked = set()
        for start, end, concepts in mentions:
            if len(concepts) == 1:
                linked.add((_wording(text[start:end]), concepts[0]))
                extracted_as[_wording(text[start:end])].add(at_span.get((start, end)))
        for wording, concept in linked:
            links[wording][concept] += 1
    keys = dict(zip(links, wording_keys(list(links), Lexicon(vocabulary.language)).tolist(), strict=True))
    variants: dict[int, Counter[str]] = defaultdict(Counter)
    for wording, uses in links.items():
        variants[keys[wording]].update(uses)
    popularity = Counter[str]()
    for uses in links.values():
        popularity.update(uses)
    meanings, missed = {}, []
    for wording, uses in sorted(links.items()):
        # Other forms of the term, such as "kidney injuries" for "renal injury", have a lesser vote.
        votes = variants[keys[wording]] + uses + uses
        meanings[wording] = concept = min(votes, key=lambda each: (-votes[each], -popularity[each], each))
        # A short form or a list seen in one document is that document's own, and means something else in the next.
        local = len(wording) <= 1 or ((len(wording) <= 3 or ", " in wording) and uses[concept] < 2)
        if extracted_as[wording] != {concept} and not local:
            missed.append(wording)
    return meanings, missed


def _annotated_kinds(vocabulary: Vocabulary, concepts: list[str]) -> set[str]:
    """The types that the files annotate, judged by the concepts that they link to."""
    kinds = [_kinds(vocabulary, number) for number in vocabulary.numbers(concepts).tolist()]
    uses = Counter(next(iter(own)) for own in kinds if len(own) == 1)
    return {kind for kind, count in uses.items() if count >= _KIND_SHARE * len(concepts)}


def _kinds(vocabulary: Vocabulary, concept: int) -> frozenset[str]:
    """A concept's broad kinds. Without types, the tops of its hierarchy stand in."""
    if types := vocabulary.types(concept):
        return frozenset(map(broad_kind, types))
    _, above, _ = vocabulary.hierarchy.ancestors(np.array([concept]))
    tops = above[np.diff(vocabulary.hierarchy.offsets)[above] == 0] if len(above) > 1 else above
    return frozenset(vocabulary.ids(tops))


def _mostly_wrong(
    vocabulary: Vocabulary,
    gold: _Gold,
    found: list[list[Mention]],
    kinds: set[str],
) -> set[str]:
    """Wordings of an annotated kind that the annotators mostly passed over."""
    seen, accepted = Counter[str](), Counter[str]()
    concepts: dict[str, str] = {}
    for mentions, extracted in zip(gold, found, strict=True):
        linked = {concept for _, _, own in mentions for concept in own}
        spans = {(start, end) for start, end, own in mentions if len(own) < 2}
        verdicts: dict[str, bool] = {}
        for mention in extracted:
            wording = _wording(mention["text"])
            concepts.setdefault(wording, mention["concept"])
            # A span that is linked to several concepts is better left to the terms inside it.
            same_span = (mention["start"], mention["end"]) in spans
            verdicts[wording] = verdicts.get(wording, False) or same_span or mention["concept"] in linked
        seen.update(verdicts.keys())
        accepted.update(wording for wording, right in verdicts.items() if right)
    used = {concept for mentions in gold for *_, own in mentions for concept in own}
    doubtful = [
        wording
        for wording, count in seen.items()
        # Being passed over once is no evidence against a concept that the annotators do use.
        if accepted[wording] < _BLOCK_BELOW * count and (count > 1 or concepts[wording] not in used)
    ]
    numbers = vocabulary.numbers([concepts[wording] for wording in doubtful]).tolist()
    return {
        wording
        for wording, number in zip(doubtful, numbers, strict=True)
        if _kinds(vocabulary, number) & kinds
    }
