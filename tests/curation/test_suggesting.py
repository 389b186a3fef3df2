import pytest

from medgraph import Extractor
from medgraph.classify.core.corpus import Corpus
from medgraph.classify.core.labelled_corpus import LabelledCorpus
from medgraph.curation.suggesting import suggest
from medgraph.loader.documents import read_documents


@pytest.fixture
def suggestions(vocabulary):
    def of(rows):
        extractor, documents = Extractor(vocabulary), list(read_documents(rows))
        corpus = Corpus.read(extractor, [each.text for each in documents], words=True)
        return suggest(LabelledCorpus(extractor, documents, corpus), 5, ())

    return of


def test_none_can_be_doubted_and_suggested(suggestions):
    rows = [{"text": f"Asthma on day {day}.", "labels": ["asthma"]} for day in range(20)]
    rows += [{"text": f"Fever on day {day}.", "labels": []} for day in range(20)]
    rows += [
        {"id": "missed", "text": "Asthma on day 30.", "labels": []},
        {"id": "invented", "text": "Fever on day 30.", "labels": ["asthma"]},
        {"id": "open", "text": "Fever, possible asthma.", "labels": None},
    ]
    found = suggestions(rows)
    assert {row["id"]: (row["label"], row["suggested"]) for row in found["labels"]} == {
        "missed": (None, "asthma"),
        "invented": ("asthma", None),
    }
    assert [(row["id"], row["between"]) for row in found["unlabelled"]] == [("open", ["asthma", None])]


@pytest.mark.slow
def test_among_many_labels_a_rare_one_is_no_reason_for_doubt(suggestions):
    rows = [{"text": f"Note {at} shows sign{at % 60}x.", "label": f"L{at % 60}"} for at in range(360)]
    rows += [{"text": f"Only here: oddity{at}x.", "label": f"rare{at}"} for at in range(20)]
    rows += [{"id": "wrong", "text": "This shows sign7x.", "label": "L8"}]
    assert [(row["id"], row["suggested"]) for row in suggestions(rows)["labels"]] == [("wrong", "L7")]
