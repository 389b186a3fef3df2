"""The vocabulary with the curators' edits as they are now. Extraction, `vocabulary()` and training all get it here."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from typing import Any, NamedTuple

import orjson

from medgraph._util.files import write_private
from medgraph.extract.extractor import Extractor
from medgraph.extract.options import ExtractOptions
from medgraph.extract.vocabulary.index import Index
from medgraph.extract.vocabulary.vocabulary import Overlay, Vocabulary
from medgraph.loader.vocabularies import load_vocabulary
from medgraph.store.edits import named_edits, overlay_of, read_edits
from medgraph.store.links import link_checksum, read_link_changes
from medgraph.workspace.indexing import index_of
from medgraph.workspace.readiness import ready
from medgraph.workspace.session import Session


class _Answer(NamedTuple):
    """What the database said of its vocabulary. The managed server's last answer is kept in the home."""

    transaction: list[str] | None  # the last one before it was asked
    links: bool
    sources: list[dict[str, Any]]
    overlay: dict[str, Any]


def current_vocabulary(session: Session, links: bool = True) -> Vocabulary:
    """Extraction needs no `links`, the slowest edits to find."""
    if not links and session.untouched:
        return load_vocabulary()
    answer = _answer(session, links)
    return Vocabulary(index_of(session, answer.sources), Overlay(**answer.overlay))


def current_extractor(session: Session, options: ExtractOptions | None, links: bool = False) -> Extractor:
    vocabulary = current_vocabulary(session, links)
    if options and options.engine == "quickumls" and not options.quickumls_index:
        from medgraph.extract.matching import quickumls
        from medgraph.store.ontology import read_terms

        def terms() -> Iterator[tuple[str, str, bool]]:
            ready(session)
            yield from read_terms(session.database)

        quickumls.build_index(quickumls.index_folder(vocabulary), terms())
    return Extractor(vocabulary, options)


def answer_before_stop(session: Session) -> list[str] | None:
    """Bring the kept answer up to date, and give its transaction, so that `extract` needs no server after a stop.

    Gives None while anyone else is connected, who could still commit an edit as the server goes down.
    """
    record = session.record()
    if not (record.has_vocabulary and record.is_prepared):
        return None
    transaction = _answer(session, links=False).transaction
    alone = not session.database.value("record/other_clients")
    return transaction if alone and transaction == _last_transaction(session) else None


def _answer(session: Session, links: bool) -> _Answer:
    if session.own_server:
        return _ask(session, links, None)
    if session.untouched:
        ready(session)
    transaction = session.folder.state().get("stopped_at") or _last_transaction(session)
    file = session.private("index") / "answer.json"
    if file.exists():
        kept = _Answer(**orjson.loads(file.read_bytes()))
        if kept.transaction == transaction and (kept.links or not links):
            return kept
    answer = _ask(session, links, transaction)
    write_private(file, orjson.dumps(answer._asdict()))
    return answer


def _last_transaction(session: Session) -> list[str]:
    return [session.folder.data.name, *session.last_transaction()]


def _ask(session: Session, links: bool, transaction: list[str] | None) -> _Answer:
    sources = ready(session).sources
    edits = read_edits(session.database, "terms")
    if not links:
        return _Answer(transaction, links, sources, asdict(overlay_of(edits)))
    (found,) = session.database.run("edits/links")
    overlay = overlay_of(edits + named_edits(found["edits"]))
    added, deleted = _unmarked_link_changes(session, index_of(session, sources), found["checksum"])
    overlay = replace(
        overlay,
        added_links=[*overlay.added_links, *(link for link in added if link not in overlay.removed_links)],
        removed_links=[*overlay.removed_links, *deleted],
    )
    return _Answer(transaction, links, sources, asdict(overlay))


def _unmarked_link_changes(
    session: Session, index: Index, checksum: int
) -> tuple[list[list[str]], list[list[str]]]:
    """Comparing all links with the index is slow, so its result is kept for as long as the checksum stays."""
    if checksum == link_checksum(index.hierarchy):
        return [], []
    file, compared = session.private("index") / "links.json", [index.meta["fingerprint"], checksum]
    if file.exists() and (kept := orjson.loads(file.read_bytes()))["compared"] == compared:
        return kept["added"], kept["deleted"]
    added, deleted = read_link_changes(session.database, index)
    if session.database.value("edits/links") == checksum:  # nobody changed a link meanwhile
        write_private(file, orjson.dumps({"compared": compared, "added": added, "deleted": deleted}))
    return added, deleted
