"""The whole job on example notes. They are model-written and model-labelled, and describe no real patient."""

import shutil
from pathlib import Path
from typing import Any

from medgraph._util.files import private_folder
from medgraph.batch import explain_file
from medgraph.classify.model import load_model
from medgraph.workspace import Workspace

NOTES = Path(__file__).with_name("model_written_notes.csv")
NEW_NOTES = Path(__file__).with_name("model_written_new_notes.csv")
# The tutorial's two tables.
ADMISSION_NOTES = Path(__file__).with_name("model_written_admission_notes.csv")
DIAGNOSES = Path(__file__).with_name("model_written_diagnoses.csv")
DATASET = "medgraph-demo"


def run_demo(workspace: Workspace) -> dict[str, Any]:
    notes = workspace.ingest(NOTES, DATASET)
    folder = private_folder(workspace.home / "demo")
    for file in (NOTES, NEW_NOTES):
        copy = folder / file.name.removeprefix("model_written_")
        if not copy.exists():  # the user may have edited it
            shutil.copyfile(file, copy)
    workspace.train(notes).save(folder / "demo.model")
    predictions = [
        {
            "id": document,
            "label": why.label,
            "probability": why.probability,
            "top concepts": why.top_concepts(),
        }
        for document, why in explain_file(load_model(folder / "demo.model"), NEW_NOTES)
    ]
    return {
        "predictions": predictions,
        "folder": str(folder),
        "browser": workspace.browser_link("note-40", DATASET),
    }
