import pickle

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from medgraph import CaseText, Extractor
from medgraph.classify.core.cases import pooled_corpus
from medgraph.classify.core.corpus import Corpus

PIECES = [
    "FAMILY HISTORY:\n", "asthma", "No", "heart", "failure", "angina. ", "was ruled out", " ", "\n", "é𝒳",
    "<p>Possible pneumonia &amp; fever</p>", "ASSESSMENT: ", "word " * 30,
]  # fmt: skip
NOTES = st.lists(st.sampled_from(PIECES), max_size=5).map(" ".join)
CASES = st.lists(st.lists(NOTES, min_size=1, max_size=3), min_size=1, max_size=3)


def test_no_heading_cue_or_term_reaches_the_next_note(vocabulary):
    case = CaseText({"a": "FAMILY HISTORY:\nNo", "b": "asthma and heart", "c": "failure"})
    ((mention,),) = Extractor(vocabulary).extract([case])
    assert (mention["text"], mention["negated"], mention["family"], mention["section"]) == (
        "asthma",
        False,
        False,
        None,
    )
    assert case.locate(mention["start"], mention["end"]) == ("b", (0, 6))


def test_a_case_reaches_a_worker_whole():
    copy = pickle.loads(pickle.dumps(CaseText({7: "a\n\nb", 8: ""})))
    assert (copy.ids, copy.notes) == (["7", "8"], ["a\n\nb", ""])


@given(CASES)
def test_a_case_has_the_mentions_of_its_notes(vocabulary, cases):
    extractor, texts = Extractor(vocabulary), list(map(CaseText, cases))
    for text, mentions in zip(texts, extractor.extract(texts), strict=True):
        assert mentions == [
            mention | {"start": start + mention["start"], "end": start + mention["end"]}
            for start, own in zip(text.starts, extractor.extract(text.notes), strict=True)
            for mention in own
        ]


@given(CASES)
def test_training_counts_a_case_as_prediction_does(vocabulary, cases):
    extractor, texts = Extractor(vocabulary), list(map(CaseText, cases))
    notes = [note for case in cases for note in case]
    backwards = iter(reversed(range(len(notes))))
    members = [[next(backwards) for _ in case] for case in cases]
    pooled = pooled_corpus(Corpus.read(extractor, notes[::-1], words=True), members, texts)
    read = Corpus.read(extractor, texts, words=True)
    pairs = [(pooled.counts[name], counts) for name, counts in read.counts.items()]
    for one, other in [*pairs, (pooled.passages.keys, read.passages.keys)]:
        assert all(
            np.array_equal(getattr(one, part), getattr(other, part)) for part in ("indptr", "indices", "data")
        )
    for part in ("bounds", "assertion", "sentence"):
        assert np.array_equal(getattr(pooled.passages, part), getattr(read.passages, part))
