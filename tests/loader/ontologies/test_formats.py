import gzip
import zipfile

import pytest

from medgraph import Vocabulary
from medgraph.errors import InputError
from medgraph.loader.ontologies.formats import read_ontology


def atom(cui, text, source="MSH", code="X1", language="ENG", status="S", suppress="N"):
    return f"{cui}|{language}|{status}|L1|PF|S1|Y|A1||||{source}|PT|{code}|{text}|0|{suppress}||\n"


def relation(one, kind, other, source="MSH", attribute=""):
    return f"{one}|A1|AUI|{kind}|{other}|A2|AUI|{attribute}|R1||{source}|{source}|||N||\n"


RELEASE = {
    "MRCONSO.RRF": atom("C1", 'A "quoted" ailment', "ICD10", "J45")
    + atom("C1", "Asthma", code="D001249", status="P")
    + atom("C1", "Asma", language="SPA", status="P")
    + atom("C1", "Old wording", suppress="O")
    + atom("C2", "Lung Diseases")
    + atom("C3", "Aspirin", "RXNORM")
    + atom("C4", "A vocabulary's name", "SRC"),
    "MRREL.RRF": relation("C1", "PAR", "C2")
    + relation("C2", "CHD", "C1")
    + relation("C2", "PAR", "C2")
    + relation("", "PAR", "C2")
    + relation("C2", "PAR", "C1", "ICD10")
    + relation("C1", "RO", "C3"),
    "MRSTY.RRF": "C1|T047|B1|Disease|AT1||\nC2|T047|B1|Disease|AT2||\nC3|T121|A1|Drug|AT3||\n",
}
OBO = """format-version: 1.2
ontology: toy

[Term]
id: T:1
name: Root

[Term]
id: T:2
name: Fit
synonym: "a \\"turn\\"" EXACT layperson []
synonym: "Spell" BROAD []
xref: UMLS:C9
is_a: T:1 {source="x"} ! Root

[Term]
id: T:3
name: obsolete Fit
is_obsolete: true
replaced_by: T:2

[Typedef]
id: part_of
"""
DESCRIPTOR = """<DescriptorRecord><DescriptorUI>{}</DescriptorUI><DescriptorName><String>{}</String></DescriptorName>
<SeeRelatedList><DescriptorReferredTo><DescriptorUI>D9</DescriptorUI></DescriptorReferredTo></SeeRelatedList>
<TreeNumberList><TreeNumber>{}</TreeNumber></TreeNumberList></DescriptorRecord>"""
DESCRIPTORS = f"<DescriptorRecordSet>{DESCRIPTOR.format('D1', 'Top', 'C08')}\n{DESCRIPTOR.format('D2', 'Low', 'C08.1')}</DescriptorRecordSet>"
SUPPLEMENT = """<SupplementalRecordSet><SupplementalRecord><SupplementalRecordUI>C5</SupplementalRecordUI>
<SupplementalRecordName><String>Rare</String></SupplementalRecordName><HeadingMappedToList><HeadingMappedTo>
<DescriptorReferredTo><DescriptorUI>*D2</DescriptorUI></DescriptorReferredTo></HeadingMappedTo></HeadingMappedToList>
<ConceptList><Concept><TermList><Term><String>Odd</String></Term></TermList></Concept></ConceptList>
</SupplementalRecord></SupplementalRecordSet>"""


def folder(tmp_path, files):
    for name, content in files.items():
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return tmp_path


def test_a_umls_release(tmp_path):
    ontology = read_ontology(folder(tmp_path, RELEASE))
    assert ontology.concepts.row(0) == (
        "C1",
        "Asthma",
        ["Asthma", 'A "quoted" ailment'],
        ["T047"],
        ["ICD10:J45", "MSH:D001249"],
    )
    assert ontology.concepts["id"].to_list() == ["C1", "C2", "C3"]
    assert ontology.links.rows() == [("C1", "C2"), ("C2", "C2")]
    vocabulary = Vocabulary.from_ontology(ontology)
    assert vocabulary.find(["c1", "asthma", "J45", "MSH:D001249", "MSH:J45"]) == [[0]] * 4 + [[]]


def test_umls_filters(tmp_path):
    release = folder(tmp_path, RELEASE)
    summary = read_ontology(release, hierarchy_sources=["all"]).summary()
    assert (summary["cycles"], summary["self_loops"]) == (1, 1)
    assert read_ontology(release, languages=["spa"]).concepts["name"].to_list() == ["Asma"]
    assert read_ontology(release, term_sources=["RXNORM"]).concepts["id"].to_list() == ["C3"]
    assert read_ontology(release, types=["disease"]).concepts["id"].to_list() == ["C1", "C2"]
    with pytest.raises(InputError, match=r"no source SNOMED.*ICD10"):
        read_ontology(release, term_sources=["SNOMED"])


def test_split_gzipped_and_reordered_releases_are_the_same(tmp_path):
    expected = read_ontology(folder(tmp_path, RELEASE)).fingerprint
    (tmp_path / "MRCONSO.RRF").unlink()
    content = "".join(RELEASE["MRCONSO.RRF"].splitlines(keepends=True)[::-1]).replace("\n", "\r\n").encode()
    parts = {
        "MRCONSO.RRF.aa.gz": gzip.compress(content[:270]),
        "MRCONSO.RRF.ab.gz": gzip.compress(content[270:]),
    }
    assert read_ontology(folder(tmp_path, parts)).fingerprint == expected


@pytest.mark.parametrize("kept", ["RB RN", "RB", "RN"])
def test_brands_and_supplementary_records_hang_by_broader_and_narrower(tmp_path, kept):
    pairs = [
        ("RXNORM", "has_tradename", "tradename_of"),
        ("RXNORM", "inverse_isa", "isa"),
        ("MSH", "mapped_from", "mapped_to"),
        ("RXNORM", "has_form", "form_of"),
        ("MSH", "", ""),
    ]
    rows = relation("C1", "PAR", "C2")
    for number, (source, broader, narrower) in enumerate(pairs):
        if "RB" in kept:
            rows += relation(f"K{number}", "RB", "C3", source, broader)
        if "RN" in kept:
            rows += relation("C3", "RN", f"K{number}", source, narrower)
    links = read_ontology(folder(tmp_path, RELEASE | {"MRREL.RRF": rows})).links.rows()
    assert links == [("C1", "C2"), ("K0", "C3"), ("K1", "C3"), ("K2", "C3")]


@pytest.mark.parametrize("inside", ["", "2024AA/META/"])
def test_a_zipped_release_loads(tmp_path, inside):
    with zipfile.ZipFile(tmp_path / "umls.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in RELEASE.items():
            archive.writestr(inside + name, content)
    assert (
        read_ontology(tmp_path / "umls.zip").fingerprint
        == read_ontology(folder(tmp_path, RELEASE)).fingerprint
    )


@pytest.mark.parametrize(("member", "advice"), [("full/2024aa-1-meta.nlm", "meta.nlm"), ("hp.obo", "Unzip")])
def test_another_archive_says_how_to_unpack_it(tmp_path, member, advice):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr(member, "")
    with pytest.raises(InputError, match=advice):
        read_ontology(tmp_path / "a.zip")


def test_mesh_under_the_name_that_nlm_gives_it(tmp_path):
    folder(tmp_path, {"desc2025.gz": gzip.compress(DESCRIPTORS.encode())})
    assert read_ontology(tmp_path / "desc2025.gz").links.rows() == [("D2", "D1")]


def test_obo_as_loosely_as_real_releases_write_it(tmp_path):
    loose = """
[Term]
id: T:2
namespace: ward list
creation_date: 4/3/2021
xref: WARD LIST:1\\:2 "an old number"
exact_synonym: "Attack" [book 2003]
synonym: "Funny turn" []
"""
    ontology = read_ontology(folder(tmp_path, {"toy.obo": OBO.replace("\n[Typedef]", loose + "[Typedef]")}))
    codes = ["T:3", "UMLS:C9", "WARD LIST:1:2"]
    assert ontology.concepts.row(1) == ("T:2", "Fit", ["Fit", "Attack", 'a "turn"'], [], codes)


@pytest.mark.parametrize(
    ("name", "content"), [("a.csv", "id,name\n{},Fit\n"), ("a.obo", "[Term]\nid: {}\nname: Fit")]
)
def test_an_id_too_long_for_an_index_is_refused(tmp_path, name, content):
    with pytest.raises(InputError, match="longer than 1,000"):
        read_ontology(folder(tmp_path, {name: content.format("x" * 9000)}) / name)


def test_medgen(tmp_path):
    files = {
        "MGCONSO.RRF": "#CUI|TS|STT|ISPREF|AUI|SAUI|SCUI|SDUI|SAB|TTY|CODE|STR|SUPPRESS|\n"
        "C1|P|PF|Y|A||||HPO|PT|HP:1|Fit|N|\nC2|P|PF|Y|A||||HPO|PT|HP:2|Sign|N|\n",
        "MGREL.RRF": "#CUI1|AUI1|STYPE1|REL|CUI2|AUI2|RELA|RUI|SAB|SL|SUPPRESS|\nC1|A|AUI|PAR|C2|A||R|HPO|HPO|N|\n",
    }
    ontology = read_ontology(folder(tmp_path, files))
    assert (ontology.concepts.row(0), ontology.links.rows()) == (
        ("C1", "Fit", ["Fit"], [], ["HP:1"]),
        [("C1", "C2")],
    )


def test_mesh_xml(tmp_path):
    ontology = read_ontology(
        folder(tmp_path, {"desc.xml.gz": gzip.compress(DESCRIPTORS.encode()), "supp.xml": SUPPLEMENT})
    )
    assert ontology.concepts.row(0) == ("C5", "Rare", ["Rare", "Odd"], ["C08"], [])
    assert ontology.links.rows() == [("C5", "D2"), ("D2", "D1")]


def test_a_narrow_or_related_phrase_counts_unless_it_is_another_concepts(tmp_path):
    stanza = "[Term]\nid: T:9\nname: Near faint\n[Term]\nid: T:2\n" + "".join(
        f'synonym: "{text}" {scope} []\n'
        for text, scope in [
            ("Big fit", "NARROW"),
            ("near faint", "RELATED"),
            ("Any spell", "BROAD"),
            ("Epilepsy", "RELATED"),
        ]
    )
    ontology = read_ontology(folder(tmp_path, {"toy.obo": OBO.replace("[Typedef]", stanza + "[Typedef]")}))
    assert ontology.concepts.row(1)[2] == ["Fit", "Big fit", 'a "turn"']


def test_obo(tmp_path):
    ontology = read_ontology(folder(tmp_path, {"toy.obo": OBO}) / "toy.obo")
    assert ontology.concepts.rows()[1:] == [("T:2", "Fit", ["Fit", 'a "turn"'], [], ["T:3", "UMLS:C9"])]
    assert ontology.links.rows() == [("T:2", "T:1")]


def test_a_table_may_have_a_row_for_each_synonym(tmp_path):
    table = 'Our terms\nID;Name;Synonym;Parent\n007;Fit;"Turn, funny";A, B\n007;Fit;spell|attack;\n'
    ontology = read_ontology(folder(tmp_path, {"terms.csv": table}) / "terms.csv")
    assert ontology.concepts.rows() == [("007", "Fit", ["Fit", "Turn, funny", "attack", "spell"], [], [])]
    assert ontology.links.rows() == [("007", "A"), ("007", "B")]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (RELEASE | {"MRCONSO.RRF": RELEASE["MRCONSO.RRF"][:-9]}, "MRCONSO.RRF, line 7"),
        (RELEASE | {"MRREL.RRF": RELEASE["MRSTY.RRF"]}, "MRREL.RRF, line 1"),
        (
            RELEASE | {"MRCONSO.RRF": (RELEASE["MRCONSO.RRF"] + atom("C9", "Café")).encode("latin-1")},
            "line 8.*UTF-8",
        ),
        ({"MRCONSO.RRF.gz": gzip.compress(RELEASE["MRCONSO.RRF"].encode())[:-20]}, "cut off"),
        ({"MRCONSO.RRF.ab": RELEASE["MRCONSO.RRF"]}, "lacks the part MRCONSO.RRF.aa"),
        ({"desc.xml": DESCRIPTORS[:-40]}, "line 6.*cut off"),
        ({"desc.xml": "<!DOCTYPE html><html><body>Not found</body></html>"}, "web page"),
        ({"toy.obo": OBO[: OBO.index("turn")]}, "line 11"),
        ({"readme.md": "hello"}, "holds no UMLS"),
    ],
)
def test_a_wrong_or_cut_off_file_names_its_line(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        read_ontology(folder(tmp_path, files))
