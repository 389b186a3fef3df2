"""What annotations teach about wordings that they do not hold."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from itertools import permutations

from medgraph.extract.text.lexicon import Lexicon
from medgraph.extract.vocabulary.terms import natural_order, wording_keys
from medgraph.extract.vocabulary.vocabulary import Vocabulary

_EXAMPLES = 4
_AGREEMENT = 0.6


def analogies(vocabulary: Vocabulary, annotated: Mapping[str, str]) -> list[tuple[str, str]]:
    """Synonyms by a change of last word. If "renal toxicity" is "renal disease" to the annotators, and so on for
    other organs, then "gastric toxicity" is "gastric disease". `annotated` gives each wording's concept."""
    used = sorted(set(annotated.values()))
    names = [natural_order(name).lower() for name in vocabulary.names(vocabulary.numbers(used))]
    wordings = {**dict(zip(names, used, strict=True)), **annotated}
    phrases = [wording for wording in wordings if wording.count(" ") in (1, 2) and wording.islower()]
    lexicon = Lexicon(vocabulary.language)
    parts = [phrase.rpartition(" ") for phrase in phrases]
    keys = (wording_keys([part[place] for part in parts], lexicon).tolist() for place in (0, 2))
    endings: dict[int, dict[int, str]] = defaultdict(dict)  # for each opening and last word, the concept
    opening_text: dict[int, str] = {}
    last_text: dict[int, str] = {}
    for phrase, opening, last in zip(phrases, *keys, strict=True):
        endings[opening][last] = wordings[phrase]
        opening_text[opening], _, last_text[last] = phrase.rpartition(" ")

    together, alike = Counter[tuple[int, int]](), Counter[tuple[int, int]]()
    for concepts in endings.values():
        for (last, concept), (other, its_concept) in permutations(concepts.items(), 2):
            together[last, other] += 1
            alike[last, other] += concept == its_concept
    made: dict[str, str] = {}
    for (last, other), count in alike.most_common():
        if count >= _EXAMPLES and count >= _AGREEMENT * together[last, other]:
            for opening, concepts in endings.items():
                if last in concepts and other not in concepts:
                    made.setdefault(f"{opening_text[opening]} {last_text[other]}", concepts[last])
    return sorted(
        pair for pair, known in zip(made.items(), vocabulary.find(list(made)), strict=True) if not known
    )
