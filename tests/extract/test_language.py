"""One model-written sentence for each rule, against MeSH.

A name must be found and affirmed; `-` marks it negated, `~` a relative's, `?` uncertain and `!` absent.
"""

import pytest

CASES = """
Takes METFORMIN daily. => Metformin
IMPRESSION: ACUTE PANCREATITIS WITH ASCITES. => Pancreatitis; Ascites
Visual aids were offered to all. => !Acquired Immunodeficiency Syndrome; !Precursor Cell Lymphoblastic Leukemia-Lymphoma
ALL OF THE SUTURES WERE REMOVED. => !Precursor Cell Lymphoblastic Leukemia-Lymphoma
A child with ALL in remission. => Precursor Cell Lymphoblastic Leukemia-Lymphoma
Living with AIDS. => Acquired Immunodeficiency Syndrome
Takes one vitamin a day. => !Vitamin A
Low vitamin A levels. => Vitamin A
Weakness of the RUE and LUE. => !Ruta
SOCIAL AND FAMILY HISTORY: Alcoholism. Father has gout. => Alcoholism; ~Gout
Given morphine. => Morphine; !Morphine Derivatives
Smoking may lead to cancer. => !Lead; Neoplasms
Several kidney stones and two aneurysms. => Kidney Calculi; Aneurysm
Bilateral pleural effusions, frequent headaches and UTIs. => Pleural Effusion; Headache; Urinary Tract Infections
Liver metastases and pulmonary emboli. => Neoplasm Metastasis; Pulmonary Embolism
Oesophagitis, haemorrhage and a brain tumour. => Esophagitis; Hemorrhage; Brain Neoplasms
Paediatric coeliac disease with ischaemia. => Celiac Disease; Ischemia
Ménière’s disease and Henoch—Schönlein purpura. => Meniere Disease; IgA Vasculitis
Atrial ﬁbrillation. => Atrial Fibrillation
Hyper\u00adtension and β-thalassaemia. => Hypertension; beta-Thalassemia
Diabetes mellitus, type 2. => Diabetes Mellitus, Type 2
Hypertension, pulmonary. => Hypertension, Pulmonary
Hypertension, pulmonary edema. => Hypertension; Pulmonary Edema; !Hypertension, Pulmonary
Chronic obstructive pulmonary disease. => Pulmonary Disease, Chronic Obstructive
Cancer of the pancreas. => Pancreatic Neoplasms
Ovarian, colon, and breast cancer. => Ovarian Neoplasms; Colonic Neoplasms; Breast Neoplasms
Examined the heart and noted failure to thrive. => !Heart Failure
A hypertensive, anaemic man. => Hypertension; Anemia
Known HTN, GERD and prior DVT. => Hypertension; Gastroesophageal Reflux; Venous Thrombosis
pt has copd and chf => Pulmonary Disease, Chronic Obstructive; Heart Failure
Ms Jones waited 40 ms. => !Multiple Sclerosis; !Mitral Valve Stenosis
MS with optic neuritis. => Multiple Sclerosis
MS with aortic valve stenosis. => Mitral Valve Stenosis; !Multiple Sclerosis
Pleural effusion (PE) was drained. The PE recurred. => Pleural Effusion; !Pulmonary Embolism
Physical exertion (PE) is tiring, and PE was stopped. => !Pulmonary Embolism
The peculiar example (PE) is odd, and PE stays odd. => !Pulmonary Embolism
Asthma was common (Smith, 2001). => Asthma
Has diabetis, arthirtis and apendicitis. => Diabetes Mellitus; Arthritis; Appendicitis
Hypoglycemia and hypokalaemia. => Hypoglycemia; Hypokalemia; !Hyperglycemia; !Hyperkalemia
Marked hypetension. => !Hypotension
Prepped with Betadine before stenting. => !Betaine; !Growth Disorders
Checked the kidney. Failure of the pump followed. => !Renal Insufficiency
checked the heart. failure of the pump followed => !Heart Failure
Grew E. coli. => Escherichia coli
Had atrial\\nfibrillation. => Atrial Fibrillation
Normal heart\\n\\nfailure to thrive => !Heart Failure; Failure to Thrive
Denies headache, dizziness, funny turns, vomiting or diarrhea. => -Headache; -Dizziness; -Vomiting; -Diarrhea
No rash but marked pruritus. => -Exanthema; Pruritus
Denies: nausea, fever. => -Nausea; -Fever
No fever\\nCough for a week => -Fever; Cough
No fever, mild cough. => -Fever; Cough
No fever, cough present. => -Fever; Cough
No evidence of\\npneumonia. => -Pneumonia
Epilepsy: none Anemia: yes => -Epilepsy; Anemia
Anemia: yes, Epilepsy: no, Gout: yes => Anemia; -Epilepsy; Gout
Epilepsy? No. => -Epilepsy
Asthma: no wheezing today. => Asthma; -Respiratory Sounds
Tuberculosis negative. => -Tuberculosis
Gout (no fever) and anemia. => Gout; -Fever; Anemia
Jaundice, ascites and edema were absent. => -Jaundice; -Ascites; -Edema
She has gout and sepsis was excluded. => Gout; -Sepsis
No improvement in the eczema. => Eczema
Not only anemia but gout. => Anemia; Gout
Migraine without aura and nausea. => Migraine without Aura; Nausea
She is not pregnant. => -Pregnancy
He does not have epilepsy. => -Epilepsy
Her father had a stroke and gout. => ~Stroke; ~Gout
Family history of melanoma. She has acne. => ~Melanoma; Acne Vulgaris
Glaucoma in her mother. => ~Glaucoma
Mother reports vomiting. => Vomiting
Came with her husband for back pain. => Back Pain
FAMILY HISTORY: Gout.,MEDICATIONS: Aspirin. => ~Gout; Aspirin
Possible appendicitis. Has fever. => ?Appendicitis; Fever
Rule out sepsis. => ?Sepsis
Pneumonia cannot be excluded. => ?Pneumonia
"""


def mark(mention):
    return "-" if mention["negated"] else "~" if mention["family"] else "?" if mention["uncertain"] else ""


@pytest.mark.parametrize("case", CASES.strip().split("\n"))
def test_sentence(mesh, case):
    text, expected = case.replace("\\n", "\n").split(" => ")
    (mentions,) = mesh.extract([text])
    for name in expected.split("; "):
        if name.startswith("!"):
            assert name[1:] not in [mention["name"] for mention in mentions]
        else:
            assert name in [mark(mention) + mention["name"] for mention in mentions]


def test_cues_and_candidates_are_kept(mesh):
    fever, gout, sclerosis = mesh.extract(["Denies fever. Her aunt has gout. Suspected MS."])[0]
    assert (fever["cue"], gout["family_cue"], sclerosis["uncertain_cue"]) == ("Denies", "aunt", "Suspected")
    assert sclerosis["candidates"] == ["D008946"]


def test_a_definition_stays_in_its_document(mesh):
    _, (second,) = mesh.extract(["Pleural effusion (PE).", "PE."])
    assert second["name"] == "Pulmonary Embolism"


@pytest.mark.parametrize("between", ["\n", " ,", ". "])
def test_sections(mesh, between):
    parts = [
        "Gout",
        "PAST MEDICAL HISTORY: asthma",
        "REVIEW OF SYSTEMS:",
        "GI: nausea",
        "Final diagnosis: sepsis",
    ]
    sections = {mention["name"]: mention["section"] for mention in mesh.extract([between.join(parts)])[0]}
    expected = {"Gout": None, "Asthma": "history", "Nausea": "review_of_systems", "Sepsis": "diagnosis"}
    assert sections.items() >= expected.items()
