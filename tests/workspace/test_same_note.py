import pytest
from hypothesis import given
from hypothesis import strategies as st

from medgraph import Extractor
from medgraph.workspace.same_note import is_rewording, is_typo_fix


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Lobar pnuemonia.", "Lobar pneumonia."),
        ("Teh chest is clear", "The chest is clear."),
        ("chestpain at rest", "chest pain at rest"),
        ("Diarhea and vomitting.", "Diarrhea and vomiting."),
        ("Diarhea vomitting", "Diarrhoea vomiting"),
        ("Inflamation ,of the knee", "Inflammation of the knee"),
        ("A well known case", "A well-known case"),
        ("Ffever", "Fever"),
        ("Pain in teh chest adn arm", "Pain in the chest and arm"),
        ("Fever an cough", "Fever and cough"),
    ],
)
def test_a_typo(old, new):
    assert is_typo_fix(old, new)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Has chest pain.", "Has no chest pain."),
        ("A 45-year-old man.", "A 54-year-old man."),
        ("A man with asthma.", "A woman with asthma."),
        ("He has asthma.", "She has asthma."),
        ("Febrile today.", "Afebrile today."),
        ("Known hypertension.", "Known hypotension."),
        ("Pain on abduction.", "Pain on adduction."),
        ("Dose increased.", "Dose decreased."),
        ("Left knee.", "Right knee."),
        ("Troponin (+)", "Troponin (-)"),
        ("Hepatitis B", "Hepatitis C"),
        ("Stage II", "Stage III"),
        ("No pain", "Now pain"),
        ("Dose 1 5 mg", "Dose 15 mg"),
        ("Dose 1.5 mg", "Dose 15 mg"),
    ],
)
def test_another_note(one, other):
    assert not is_typo_fix(one, other) and not is_typo_fix(other, one)


@given(st.text(max_size=30), st.integers(0, 999), st.integers(1, 999))
def test_another_number_makes_another_note(text, number, more):
    assert is_typo_fix(text, text)
    assert not is_typo_fix(f"{text} aged {number}", f"{text} aged {number + more}")


def test_a_rewording_keeps_the_findings_and_the_numbers(vocabulary):
    old = "Heart attack last week, aged 60, now on aspirin. Known heart disease."

    def is_same(before, after):
        return is_rewording(old, old.replace(before, after), Extractor(vocabulary))

    assert is_same("last week", "in June")
    assert not (is_same("60", "61") or is_same("Known", "No") or is_same("aspirin", "albuterol"))
