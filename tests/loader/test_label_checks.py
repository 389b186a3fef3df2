import pytest

from medgraph.errors import InputError
from medgraph.loader.label_checks import check_training_labels

SOUND = [(f"note {number}", ["ab"[number % 2]]) for number in range(50)]


def test_a_join_of_notes_and_codes_is_refused():
    joined = [*SOUND, *((text, ["c"]) for text, _ in SOUND[:10])]
    with pytest.raises(InputError, match=r"10 texts stand in 20 rows.*--labels FILE") as raised:
        check_training_labels(joined, labels_are_described=True)
    assert "note 1" not in str(raised.value)


@pytest.mark.parametrize(
    "more",
    [
        [("note 0", ["b"]), ("note 1", ["a"])],  # two slips
        [(phrase, [label]) for phrase in ("Cough.", "Pain.") for label in "aab" * 5],
        [(text, [labels[0].upper()]) for text, labels in SOUND],
        [(f"rare {number}", [f"class {number}"]) for number in range(100)],
    ],
)
def test_noise_stock_phrases_copies_and_rare_classes_pass(more):
    assert check_training_labels(SOUND + more, labels_are_described=False) is None


def test_labels_that_are_nearly_all_unique_are_refused_unless_described():
    rows = [(f"text {number}", [f"id {number}"]) for number in range(40)] + SOUND[:4]
    with pytest.raises(InputError, match=r"40 of 44 documents.*--label-column"):
        check_training_labels(rows, labels_are_described=False)
    assert check_training_labels(rows, labels_are_described=True) is None
