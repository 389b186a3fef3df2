"""Synonyms and blocked terms from documents whose mentions are annotated."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from medgraph.extract.extractor import Extractor
from medgraph.extract.mentions import Mention
from medgraph.extract.vocabulary import Vocabulary
from medgraph.ontology.semantic_types import broad_kind

Annotated = tuple[str, Sequence[tuple[int, int, list[str]]]]  # a text, and each mention's span and concepts

_KIND_SHARE = (
    0.005  # a rarer type among the linked concepts is a concept's second type, not an annotated kind
)
_BLOCK_BELOW = 0.4


@dataclass(frozen=True)
class Lesson:
    synonyms: list[tuple[str, str]]  # text and concept id
    blocked: list[str]
    unknown_ids: int


def learn_terms(vocabulary: Vocabulary, documents: Sequence[Annotated]) -> Lesson:
    given = sorted(
        {concept for _, mentions in documents for _, _, concepts in mentions for concept in concepts}
    )
    number = dict(zip(given, vocabulary.numbers(given).tolist(), strict=True))
    for concept in given:
        if number[concept] < 0 and len(coded := vocabulary.index.codes.concepts_with(concept)) == 1:
            number[concept] = coded[0]
    known = {concept: vocabulary.ids([found])[0] for concept, found in number.items() if found >= 0}
    gold = [
        [
            (start, end, [known[each] for each in concepts if each in known])
            for start, end, concepts in mentions
        ]
        for _, mentions in documents
    ]
    texts = [text for text, _ in documents]
    synonyms = _synonyms(texts, gold, Extractor(vocabulary).extract(texts))

    taught = Vocabulary(
        vocabulary.index, replace(vocabulary.overlay, synonyms=[*vocabulary.overlay.synonyms, *synonyms])
    )
    kinds = _annotated_kinds(
        vocabulary, [concept for mentions in gold for _, _, concepts in mentions for concept in concepts]
    )
    wrong = _mostly_wrong(taught, gold, Extractor(taught).extract(texts), kinds)
    blocked = wrong - {text for text, _ in synonyms} - set(vocabulary.curated_texts())
    return Lesson(
        [pair for pair in synonyms if pair[0] not in wrong], sorted(blocked), len(given) - len(known)
    )


def _wording(text: str) -> str:
    """In lower case, unless the case is part of the term."""
    return " ".join(
        word if any(map(str.isupper, word[1:])) or len(word) <= 2 else word.lower() for word in text.split()
    )


def _synonyms(
    texts: list[str], gold: list[list[tuple[int, int, list[str]]]], found: list[list[Mention]]
) -> list[tuple[str, str]]:
    """Each wording's most common concept, where extraction does not already find that."""
    links: dict[str, Counter[str]] = defaultdict(Counter)
    missed = set()
    for text, mentions, extracted in zip(texts, gold, found, strict=True):
        right = {(mention["start"], mention["end"], mention["concept"]) for mention in extracted}
        linked = {
            (_wording(text[start:end]), concepts[0])
            for start, end, concepts in mentions
            if len(concepts) == 1
        }
        for wording, concept in linked:
            links[wording][concept] += 1
        missed |= {
            (_wording(text[start:end]), concepts[0])
            for start, end, concepts in mentions
            if len(concepts) == 1 and (start, end, concepts[0]) not in right
        }
    synonyms = []
    for wording, concepts in sorted(links.items()):
        concept, uses = min(concepts.items(), key=lambda item: (-item[1], item[0]))
        # A short form seen in one document is that document's own, and means something else in the next.
        local = len(wording) <= 1 or (len(wording) <= 3 and uses < 2)
        if (wording, concept) in missed and not local:
            synonyms.append((wording, concept))
    return synonyms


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
    gold: list[list[tuple[int, int, list[str]]]],
    found: list[list[Mention]],
    kinds: set[str],
) -> set[str]:
    """Wordings of an annotated kind that the annotators mostly passed over."""
    seen, accepted = Counter[str](), Counter[str]()
    concepts: dict[str, str] = {}
    for mentions, extracted in zip(gold, found, strict=True):
        linked = {concept for _, _, own in mentions for concept in own}
        verdicts: dict[str, bool] = {}
        for mention in extracted:
            wording = _wording(mention["text"])
            concepts.setdefault(wording, mention["concept"])
            same_span = any((start, end) == (mention["start"], mention["end"]) for start, end, _ in mentions)
            verdicts[wording] = verdicts.get(wording, False) or same_span or mention["concept"] in linked
        seen.update(verdicts.keys())
        accepted.update(wording for wording, right in verdicts.items() if right)
    doubtful = [wording for wording in seen if accepted[wording] < _BLOCK_BELOW * seen[wording]]
    numbers = vocabulary.numbers([concepts[wording] for wording in doubtful]).tolist()
    return {
        wording
        for wording, number in zip(doubtful, numbers, strict=True)
        if _kinds(vocabulary, number) & kinds
    }
