"""`extract`, `predict` and `explain` over files, as streams whose memory does not grow with the input."""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from medgraph._util.files import StrPath
from medgraph._util.parallel import map_batches
from medgraph._util.texts import in_batches
from medgraph.errors import InputError
from medgraph.extract.extractor import Extractor
from medgraph.extract.flags import FLAGS
from medgraph.extract.mentions import MENTION_FIELDS
from medgraph.loader.documents import Document, DocumentSource, ReadOptions, read_documents
from medgraph.report.output import FLAT, check_results, json_lines, output_format, write_rows

if TYPE_CHECKING:
    from medgraph.classify.explanation import Explanation
    from medgraph.classify.model import Model

_MENTION_COLUMNS = ("id", *MENTION_FIELDS)
# A document without mentions still gets a row. Empty flags there would make pandas read all flags as objects.
_NO_MENTION: Any = {flag.name: False for flag in FLAGS}
_PREDICTION_COLUMNS = ("id", "label", "labels", "probability", "top")


def extract_file(
    extractor: Extractor,
    source: DocumentSource,
    output: StrPath | None = None,
    *,
    read: ReadOptions | None = None,
    scheduler: str | None = None,
    workers: int | None = None,
) -> int:
    """Write each document's `id` and `mentions`; in a table, a row for each mention. Counts the documents."""
    table = output_format(output) in FLAT
    columns = _MENTION_COLUMNS if table else ()
    return _stream(_extract, (extractor, table), source, output, read, scheduler, workers, columns)


def predict_file(
    model: "Model",
    source: DocumentSource,
    output: StrPath | None = None,
    *,
    top: int = 0,
    min_probability: float = 0.0,
    keep: Sequence[str] = (),
    read: ReadOptions | None = None,
    scheduler: str | None = None,
    workers: int | None = None,
) -> int:
    """Write each document's prediction, with the input's columns named in `keep`. Counts the documents."""
    if "id" in keep:
        raise InputError("The id is always written. Leave it out of the columns to keep.")
    return _stream(_predict, (model, top, min_probability, keep), source, output, read, scheduler, workers)


def explain_file(
    model: "Model",
    source: DocumentSource,
    *,
    ids: Sequence[str] = (),
    label: Any = None,
    read: ReadOptions | None = None,
) -> "Iterator[tuple[str, Explanation]]":
    """Each document's id and explanation, or only those of some `ids`."""
    absent = set(ids)
    for document in read_documents(source, read, labels=False):
        if not ids or document.id in absent:
            absent.discard(document.id)
            yield document.id, model.explain([document.full_text], label)[0]
    if absent:
        raise InputError(f"No document has the id {min(absent)!r}.")


def _stream(
    job: Callable[[Any, list[Document]], bytes],
    shared: Any,
    source: DocumentSource,
    output: StrPath | None,
    read: ReadOptions | None,
    scheduler: str | None,
    workers: int | None,
    columns: Sequence[str] = (),
) -> int:
    check_results(output, [source])
    count = 0

    def chunks() -> Iterator[bytes]:
        nonlocal count
        batches = in_batches(read_documents(source, read, labels=False), lambda document: len(document.text))
        for batch, chunk in map_batches(job, shared, batches, scheduler, workers):
            count += len(batch)
            yield chunk

    write_rows(output, chunks(), columns)
    return count


def _extract(shared: tuple[Extractor, bool], documents: list[Document]) -> bytes:
    extractor, table = shared
    found = zip(documents, extractor.read([document.text for document in documents]).records(), strict=True)
    if table:
        return json_lines(
            {"id": document.id, **mention}
            for document, mentions in found
            for mention in mentions or [_NO_MENTION]
        )
    return json_lines({"id": document.id, "mentions": mentions} for document, mentions in found)


def _predict(shared: "tuple[Model, int, float, Sequence[str]]", documents: list[Document]) -> bytes:
    model, top, min_probability, keep = shared
    predictions = model.classify([document.full_text for document in documents], top, min_probability)
    return json_lines(prediction_rows(documents, predictions, keep))


def prediction_rows(
    documents: Sequence[Document], predictions: Sequence[Any], keep: Sequence[str]
) -> Iterator[dict[str, Any]]:
    """A kept column that is named like a part of the prediction gets `input_` before its name."""
    names = {name: f"input_{name}" if name in _PREDICTION_COLUMNS else name for name in keep}
    for document, prediction in zip(documents, predictions, strict=True):
        kept = {
            written: document.text if name == "text" else document.column(name)
            for name, written in names.items()
        }
        yield {"id": document.id, **prediction, **kept}
