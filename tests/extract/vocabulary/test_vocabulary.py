import pytest

from medgraph import ExtractOptions, Extractor, load_vocabulary
from medgraph.errors import InputError


def test_a_umls_type_on_mesh_is_refused(mesh):
    with pytest.raises(InputError, match=r"cannot tell the type 'T047'.*MeSH branch"):
        Extractor(mesh.vocabulary, ExtractOptions(types=["C", "T047"]))


@pytest.mark.parametrize(("types", "wanted"), [("T047", "C"), ("", "T047"), ("finding", "disease")])
def test_a_type_of_another_scheme_is_refused(tmp_path, types, wanted):
    (tmp_path / "terms.csv").write_text(f"id,name,types\n1,Gout,{types}\n")
    with pytest.raises(InputError, match="cannot tell"):
        load_vocabulary(tmp_path / "terms.csv", types=[wanted])


def test_a_rare_record_is_found_by_its_inverted_name(mesh):
    assert mesh.vocabulary.names([mesh.vocabulary.require("TP53 protein, human")]) == ["TP53 protein, human"]


def test_the_default_vocabulary_adds_little_to_a_model(clinical):
    assert sum(array.nbytes for array in clinical.vocabulary.index.arrays().values()) < 36e6
