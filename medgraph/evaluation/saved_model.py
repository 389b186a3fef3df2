"""A saved model on new labelled documents. Nothing is trained, and no server is needed."""

import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from medgraph._util.files import StrPath
from medgraph._util.label_spelling import label_key
from medgraph._util.progress import log
from medgraph.classify.core.corpus import Corpus
from medgraph.classify.core.labelled_corpus import label_values
from medgraph.classify.core.labels import Labels
from medgraph.classify.core.splits import split_groups
from medgraph.classify.core.training_set import respelled
from medgraph.classify.model import Model
from medgraph.errors import InputError
from medgraph.evaluation.outcome import Outcome, Tested
from medgraph.evaluation.result import Evaluation
from medgraph.evaluation.scoring import Run, column_values, score, strata_of
from medgraph.evaluation.task_kind import positive_class
from medgraph.loader.cases import Case, of_cases, read_cases
from medgraph.loader.code_sets import load_code_set
from medgraph.loader.documents import Document, DocumentSource, ReadOptions
from medgraph.loader.grouping import grouped
from medgraph.loader.rolling_up import rolled_up
from medgraph.ontology.code_set import CodeSet


def require_test_labels(documents: Iterable[Document]) -> None:
    if not any(document.labelled for document in documents):
        raise InputError("The test documents have no labels. Name their column with --label-column.")


def labelled_test_documents(documents: Iterable[Document]) -> list[Document]:
    given = list(documents)
    require_test_labels(given)
    labelled = [document for document in given if document.labelled]
    if len(labelled) < len(given):
        log.warning("%s test documents without a label are left out.", f"{len(given) - len(labelled):,}")
    return labelled


def evaluate_model(
    model: Model,
    test: DocumentSource,
    *,
    codes: StrPath | CodeSet | None = None,
    group: str | None = None,
    positive: Any = None,
    by: str | None = None,
    seed: int = 0,
    read: ReadOptions | None = None,
) -> Evaluation:
    """Measure a trained model on labelled documents that it has not seen.

    Parameters
    ----------
    model : Model
        From `load_model` or from training.
    test : path, table or list
        The labelled documents.
    codes : str, path or CodeSet, optional
        The code set of a model that was trained with `roll_up`, by which the test labels are cut alike.
    group : str, optional
        A column, such as the patient, whose documents count as one in the intervals.
    positive : label, optional
        The label whose F1, sensitivity, specificity and PPV lead the result.
    by : str, optional
        A column, such as the site, for each of whose values there are figures too.
    seed : int, default 0
        The seed of the intervals.
    read : ReadOptions, optional
        How to read `test`.

    Returns
    -------
    Evaluation
        The model's figures, under the name of its method.
    """
    documents = labelled_test_documents(read_cases(test, read, usual_pool=model.pool))
    read = read or ReadOptions()
    documents, group = grouped(documents, group, read.on, read.pool or model.pool)
    if level := model.facts.get("roll_up"):
        if codes is None:
            raise InputError(
                f"The model's codes are cut to level {level}. Give --codes, to cut the test labels too."
            )
        documents = rolled_up(documents, load_code_set(codes), level)
    labels, strata = _as_the_model_has_them(model, documents), strata_of(documents, by)
    positive_column = positive_class(labels, positive)
    texts = [document.full_text for document in documents]
    groups = split_groups(texts, column_values(documents, group) if group else None)

    started = time.perf_counter()
    column_of = {label: column for column, label in enumerate(labels.classes)}
    outcome = Outcome.of_answers(model.answers(texts), model).renumbered(
        list(map(str, model.classes)), column_of
    )
    run = Run(outcome, time.perf_counter() - started)

    corpus = Corpus.read(model.extractor, texts, words=False)
    tested = Tested([document.id for document in documents], model.extractor, corpus, labels, groups)
    name_of = dict(zip(map(str, model.classes), model.names or (), strict=False))
    names = [name_of.get(label) for label in column_of] if name_of else None
    protocol = f"a saved model on {len(documents):,} test documents"
    if isinstance(documents[0], Case):
        protocol = of_cases(protocol, read.pool or model.pool)
    result = score(
        protocol, tested, {model.method: run}, list(column_of), names, seed, positive_column, strata
    )
    return replace(result, by=by)


def _as_the_model_has_them(model: Model, documents: list[Document]) -> Labels:
    """A file's labels are text, and may be typed in another way than the model's."""
    classes = list(map(str, model.classes))
    spelling = _speller(classes, dotless=bool(model.names))
    values = [respelled(value, spelling) for value in label_values(documents)]
    labels = Labels.of(values, [] if model.names else classes)  # a code set is too large to list
    known = set(classes)
    present = [label for label, size in zip(labels.classes, labels.sizes, strict=True) if size]
    if strangers := [label for label in present if label not in known]:
        if len(strangers) == len(present):
            raise InputError(
                f"The model knows none of the test labels, such as {strangers[0]!r}. "
                f"Its own are such as {classes[0]!r}. Check --label-column."
            )
        log.warning(
            "The model lacks %s test labels, such as %r. They count as missed.", len(strangers), strangers[0]
        )
    return replace(labels, multilabel=labels.multilabel or model.multilabel)


def _speller(classes: list[str], dotless: bool) -> Callable[[str], str]:
    def key(label: str) -> Any:
        return label_key(label.replace(".", "") if dotless else label)

    exact, by_key = set(classes), {key(label): label for label in reversed(classes)}
    return lambda label: label if label in exact else by_key.setdefault(key(label), label)
