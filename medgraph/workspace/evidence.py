"""Keeping the evidence graphs that Neo4j Browser draws, and the model that makes more of them on request."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from medgraph._util.case_text import CaseText
from medgraph._util.progress import log, track
from medgraph.classify.explanation import Explanation
from medgraph.classify.model import Model, load_model
from medgraph.errors import DatabaseError, ReadOnlyDatabase
from medgraph.evaluation.mistakes import mistakes_first
from medgraph.evaluation.result import Evaluation
from medgraph.store.evidence import text_digest, write_evidence
from medgraph.workspace.dataset import Dataset
from medgraph.workspace.kept_models import drop_unused_models, model_files, save_copy
from medgraph.workspace.refreshing import DatasetRefresher
from medgraph.workspace.session import Session

# Explaining a note takes some 30 times as long as classifying it, so only this much is explained unasked.
EAGER_DOCUMENTS = 200
EAGER_CHARACTERS = 500_000

_PATIENCE = 5  # seconds that a finished model waits for another command

Note = tuple[str, str]  # id and text


def keep_model(session: Session, dataset: str, model: Model, description: str) -> None:
    """Make this the model that explains a dataset. A small one gets its evidence and enriched graphs at once."""
    if model.pool:
        description += ", on this note without the rest of its case"
    with _as_an_extra(), session.writing(_PATIENCE):
        documents = DatasetRefresher(session, dataset).settle().documents
        file = save_copy(session, model)
        session.database.run("evidence/start_afresh", dataset=dataset, model=description, file=file)
        drop_unused_models(session)
        if documents <= EAGER_DOCUMENTS:
            notes = [note for batch in _notes(session, dataset) for note in batch]
            if len(_within_limit(notes)) == documents:
                explanations = _explained(model, _unexplained(session, dataset, notes))
                write_evidence(session.database, dataset, description, file, explanations)
                Dataset(session, dataset).update(graphs=True)


def keep_out_of_fold(session: Session, dataset: str, result: Evaluation, method: str) -> None:
    """Replace a dataset's evidence with that behind a method's answers, the surest mistakes first."""
    description = f"{method}, out of fold"
    session.database.run("evidence/start_afresh", dataset=dataset, model=description, file=None)
    tested, outcome = result._tested, result._outcomes[method]
    if outcome.models is None:  # a baseline explains nothing
        return
    rows = mistakes_first(tested, outcome)[:EAGER_DOCUMENTS]
    notes = _within_limit([(tested.ids[row], tested.corpus.texts[row]) for row in rows])
    explanations = (
        (document, outcome.models[row].explain([text])[0])
        for row, (document, text) in zip(rows, track(notes, "Evidence"), strict=False)
    )
    write_evidence(session.database, dataset, description, None, explanations)


def explain_stored(session: Session, dataset: str, document: str | None) -> bool:
    """Write the evidence that one document, or any, still lacks. False if that needs a model and there is none."""
    model = None
    for batch in _notes(session, dataset, document):
        if notes := _unexplained(session, dataset, batch):
            with session.writing():
                kept = {row["dataset"]: row for row in session.database.run("evidence/models")}.get(dataset)
                files = model_files(session)
                if kept is None or kept["file"] not in files:
                    return False
                model = model or load_model(files[kept["file"]])
                write_evidence(
                    session.database, dataset, kept["model"], kept["file"], _explained(model, notes)
                )
    return True


@contextmanager
def _as_an_extra() -> Iterator[None]:
    """A finished model or prediction is never lost for the sake of its evidence."""
    try:
        yield
    except ReadOnlyDatabase:
        log.info("The database is read-only, so the Browser will not show this model's evidence.")
    except (DatabaseError, OSError) as error:
        cause = "Another command is writing." if isinstance(error, TimeoutError) else error
        log.warning("The Browser will not show this model's evidence until you run this again. %s", cause)


def _notes(session: Session, dataset: str, document: str | None = None) -> Iterator[list[Note]]:
    if document is not None:
        rows = session.database.value("dataset/texts_of", dataset=dataset, ids=[document])
        yield [(row["id"], row["text"] or "") for row in rows]
        return
    refresher = DatasetRefresher(session, dataset)
    for batch in refresher.batches(refresher.settle()):
        yield [(row.id, row.text) for row in batch]


def _within_limit(notes: Sequence[Note]) -> list[Note]:
    chosen, characters = [], 0
    for document, text in notes[:EAGER_DOCUMENTS]:
        characters += len(text)
        if characters > EAGER_CHARACTERS:
            break
        chosen.append((document, text))
    return chosen


def _unexplained(session: Session, dataset: str, notes: Sequence[Note]) -> list[Note]:
    rows = session.database.run("evidence/digests", dataset=dataset, ids=[document for document, _ in notes])
    digests = {row["id"]: row["digest"] for row in rows}
    return [(document, text) for document, text in notes if digests.get(document) != text_digest(text)]


def _explained(model: Model, notes: Iterable[Note]) -> Iterator[tuple[str, Explanation]]:
    for document, text in track(notes, "Evidence"):
        yield document, model.explain([CaseText({document: text}) if model.pool else text])[0]
