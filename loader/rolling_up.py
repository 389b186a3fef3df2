"""Documents' labels, cut to a level of their code set."""

from collections.abc import Iterable
from dataclasses import replace
from numbers import Integral

from medgraph.errors import InputError
from medgraph.loader.documents import Document
from medgraph.ontology.code_set import CodeSet


def check_level(level: object) -> None:
    if isinstance(level, bool) or not isinstance(level, Integral) or int(level) < 1:
        raise InputError(f"--roll-up is {level!r}. Give a level from 1 up; ICD's categories are level 1.")


def rolled_up(documents: Iterable[Document], codes: CodeSet, level: int) -> list[Document]:
    """A document of one label gets several where its code lies on several branches."""
    cut = []
    for document in documents:
        labels = codes.rolled_up_labels(document.labels, level)
        multilabel = document.multilabel or len(labels) > len(document.labels)
        cut.append(replace(document, labels=labels, multilabel=multilabel))
    return cut
