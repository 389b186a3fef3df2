import gzip

import pytest

from medgraph.errors import InputError
from medgraph.loader.code_sets import load_code_set


@pytest.fixture(scope="module")
def icd10():
    return load_code_set("icd10cm")


@pytest.fixture(scope="module")
def icd9():
    return load_code_set("ICD-9-CM")


def spelled(codes, label):
    index = codes.find(label)
    return None if index is None else codes.ids[index]


def rolled_up(codes, label, level):
    return [codes.ids[index] for index in codes.roll_up(codes.find(label), level)]


@pytest.mark.parametrize(
    ("label", "code"),
    [
        ("E11.9", "E11.9"),
        (" e119 ", "E11.9"),
        ("I10.", "I10"),
        ("s060x0a", "S06.0X0A"),
        ("W19XXXA", "W19.XXXA"),
        ("E08.3211", "E08.3211"),
        ("S06.1X7A", "S06.1X7A"),
        ("S06.1X7D", None),
        ("E1.19", None),
        ("1", None),
    ],
)
def test_icd10_codes_are_found_however_they_are_typed(icd10, label, code):
    assert spelled(icd10, label) == code


def test_icd10_has_names_inclusion_terms_and_levels(icd10):
    assert icd10.names[icd10.find("W19.XXXA")] == "Unspecified fall, initial encounter"
    assert "high blood pressure" in icd10.terms[icd10.find("I10")]
    cuts = [rolled_up(icd10, "E11.321", level) for level in (-1, 0, 1, 2, 9)]
    assert cuts == [["Chapter 4"], ["E08-E13"], ["E11"], ["E11.3"], ["E11.321"]]
    assert load_code_set("icd10cm") == icd10


@pytest.mark.parametrize(
    ("label", "code"),
    [
        ("0389", "038.9"),
        ("389", "389"),
        ("38.9", None),
        ("2500", "250.0"),
        ("25000", "250.00"),
        ("v5861", "V58.61"),
        ("E8791", "E879.1"),
        (4280, "428.0"),
    ],
)
def test_icd9_keeps_zeros_and_knows_where_its_dots_go(icd9, label, code):
    assert spelled(icd9, label) == code


def test_icd9_categories_are_level_one(icd9):
    assert [rolled_up(icd9, label, 1) for label in ("E8791", "2859", "486")] == [["E879"], ["285"], ["486"]]
    assert icd9.names[icd9.find("250.0")] == "Diabetes mellitus without mention of complication"


def test_no_id_stands_twice(icd10, icd9):
    assert all(len(set(codes.ids)) == len(codes) for codes in (icd10, icd9))


@pytest.mark.slow
def test_mesh_is_the_descriptors_and_rolls_up_along_every_branch():
    mesh = load_code_set("mesh")
    assert len(mesh) == 30_764
    tops = {mesh.names[index] for index in mesh.roll_up(mesh.find("d003928"), 1)}
    assert tops == {"Endocrine System Diseases", "Nutritional and Metabolic Diseases", "Urogenital Diseases"}


def test_a_table_of_terms_is_a_code_set(tmp_path):
    path = tmp_path / "codes.csv"
    path.write_text("id,name,synonyms,parents\nI50,Heart failure,,\nI509,Unspecified,CHF,I50\n")
    codes = load_code_set(path)
    assert (codes.terms, codes.parents, codes.levels) == ([[], ["CHF"]], [[], [0]], [1, 2])
    assert spelled(codes, "i50.9") == "I509"


def test_the_tabular_list_of_another_year(tmp_path):
    xml = b"""<?xml version="1.0"?><ICD10CM.tabular><version>2018</version><chapter><name>19</name>
    <desc>Injury (S00-T88)</desc><section id="T07"><desc>Several injuries (T07)</desc>
    <diag><name>T07</name><desc>Injuries</desc><sevenChrDef><extension char="S">sequela</extension></sevenChrDef>
    </diag></section></chapter></ICD10CM.tabular>"""
    path = tmp_path / "tabular.xml.gz"
    path.write_bytes(gzip.compress(xml))
    codes = load_code_set(path)
    assert (codes.name, codes.ids) == ("ICD-10-CM 2018", ["Chapter 19", "T07-T07", "T07", "T07.XXXS"])
    path.write_bytes(gzip.compress(xml[:-30]))
    with pytest.raises(InputError, match="cut off"):
        load_code_set(path)


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(InputError, match="icd10cm, icd9cm, mesh"):
        load_code_set("icd11")


def test_labels_and_their_set_are_cut_to_a_level(icd10, icd9):
    labels = ["e119", "E11.321", "M54.57", "I10", "no code", "A00 or worse"]
    assert icd10.rolled_up_labels(labels, 1) == ["E11", "M54", "I10", "no code", "A00 or worse"]
    assert icd10.rolled_up_labels(["M54.57", "I10.9"], 2) == ["M54.5", "I10.9"]
    assert icd9.rolled_up_labels(["38.93", "E8791", "25000"], 1) == ["38.93", "E879", "250"]
    categories = icd10.cut_to(1)
    assert max(categories.levels) == 1 and categories.find("S06.0") is None
    terms = categories.terms[categories.find("S06")]
    assert "Concussion" in terms and not any("initial encounter" in term for term in terms)
    assert categories.ids[categories.parents[categories.find("E11")][0]] == "E08-E13"
