"""From a hospital's two tables to a model and a cohort, on admissions made of the MTSamples notes."""

import csv
import random
from datetime import date, timedelta
from pathlib import Path

from benchmarks.common import Tables, medgraph, read, scratch_workspace
from medgraph._util.arrays import batched

# A stand-in code for each specialty.
_CODES = {
    "Cardiovascular / Pulmonary": "I2510",
    "Orthopedic": "M1990",
    "Gastroenterology": "K219",
    "Neurology": "G40909",
    "Obstetrics / Gynecology": "N939",
    "Urology": "N400",
    "ENT - Otolaryngology": "J329",
    "Ophthalmology": "H269",
    "Nephrology": "N189",
    "Psychiatry / Psychology": "F329",
    "Dermatology": "L309",
}
_NOTES_OF_AN_ADMISSION = 3
_COMMANDS = {
    "ingest": "ingest NOTES --dataset stays --labels CODES --on hadm_id --pool hadm_id --codes icd10cm --no-graphs",
    "evaluate --split-by": "evaluate --dataset stays --roll-up 1 --split-by chartdate --test-from 2024-01-01",
    "train": "train --dataset stays --roll-up 1 -o MODEL",
    "predict": "predict MODEL NOTES --workers 1",
    "predict --pool none": "predict MODEL NOTES --workers 1 --pool none",
    "predict --store": "predict MODEL --store --dataset stays",
    "explain --id": "explain MODEL NOTES --id 20000",
    "cohort --by": "cohort --dataset stays --with hypertension --without asthma --by subject_id",
}


def write_tables(data: Path, folder: Path, times: int) -> tuple[Path, Path, str]:
    """Notes in no order, their admissions' codes, and the size in words. Further notes join halves of real ones."""
    chance, real = random.Random(0), read(data / "mtsamples/notes.jsonl")
    by_label = {label: [note["text"] for note in real if note["label"] == label] for label in _CODES}
    labelled = [(note["text"], note["label"]) for note in real]
    for text, label in labelled * (times - 1):
        other = chance.choice(by_label[label])
        labelled.append((text[: len(text) // 2] + other[len(other) // 2 :], label))
    chance.shuffle(labelled)
    notes, codes = [], []
    for stay, own in enumerate(batched(labelled, _NOTES_OF_AN_ADMISSION), 20000):
        admitted = date(2020, 1, 1) + timedelta(chance.randrange(5 * 365))
        keys = {"subject_id": stay // 2, "hadm_id": stay}
        notes += [
            {"note_id": f"{stay}-{day}", **keys, "chartdate": admitted + timedelta(day), "text": text}
            for day, (text, _) in enumerate(own)
        ]
        codes += [keys | {"icd_code": code} for code in sorted({_CODES[label] for _, label in own})]
    chance.shuffle(notes)
    paths = folder / "notes.csv", folder / "diagnoses.csv"
    for path, rows in zip(paths, (notes, codes), strict=True):
        with path.open("w", encoding="utf-8", newline="") as stream:
            writer = csv.DictWriter(stream, rows[0])
            writer.writeheader()
            writer.writerows(rows)
    return *paths, f"{len(notes):,} notes"


def run(data: Path) -> Tables:
    rows = {name: {"Command": f"`{name}`"} for name in _COMMANDS}
    for times in (1, 10):
        with scratch_workspace() as workspace:
            home = workspace.home
            workspace.load_ontology()
            workspace.vocabulary()  # builds the index, which a home does once
            notes, codes, size = write_tables(data, home, times)
            files = {"NOTES": notes, "CODES": codes, "MODEL": home / "stays.model"}
            for name, command in _COMMANDS.items():
                cost = medgraph(home, *(files.get(word, word) for word in command.split()))
                rows[name][size] = f"{cost.cpu:.1f} s, {cost.megabytes:,.0f} MB"
    yield "records", list(rows.values())
