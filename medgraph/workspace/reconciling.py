"""What an ingest would do to the stored notes, and where the curators' labels would go. Nothing here writes.

Ids can mislead: row numbers shift, and a made id changes with its text. So a note is known by its text.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import orjson
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from medgraph._util.arrays import batched
from medgraph.extract.extractor import Extractor
from medgraph.store.connection import Database
from medgraph.store.datasets import DatasetState, StoredDocument
from medgraph.store.notes import Note, note_digest, read_dormant_notes, read_notes, read_texts
from medgraph.workspace.same_note import MOST_TYPED_CHANGES, is_rewording, is_typo_fix

_ROWS_AT_ONCE = 500


@dataclass
class Changes:
    new: int = 0  # rows whose id is not stored
    vanished: list[Note] = field(default_factory=list)  # their id leaves the dataset
    replaced: list[Note] = field(default_factory=list)  # their id goes to another note
    lost: int = 0  # stored notes that are in the source under no id
    labelled: int = 0  # stored notes with labels from a file
    relabelled: int = 0  # those of them that stay, and lose one
    heirs: list[tuple[Note, str]] = field(default_factory=list)  # a curator's label, and its note's new id

    @property
    def displaced(self) -> list[Note]:
        """The notes whose curator's label has to leave its id."""
        return [note for note in self.vanished + self.replaced if note.curated]

    @property
    def dormant(self) -> list[Note]:
        placed = {(note.id, note.digest) for note, _ in self.heirs}
        return [note for note in self.displaced if (note.id, note.digest) not in placed]


class Reconciler:
    """`rows` gives the source's documents, anew at each call."""

    def __init__(
        self, database: Database, state: DatasetState, rows: Callable[[], Iterator[StoredDocument]]
    ) -> None:
        self._database, self._dataset, self._rows = database, state.name, rows
        self._stored = {note.id: note for note in read_notes(database, state)}
        self._incoming = {row.id: Note(row.id, note_digest(row.text), row.labels) for row in rows()}
        self._unchanged = {
            note.id
            for note in self._stored.values()
            if note.id in self._incoming and self._incoming[note.id].digest == note.digest
        }

    def is_same_file(self) -> bool:
        """Whether most of the stored notes are in the source, with the labels that they had."""
        incoming = {(note.digest, *(note.file_labels or ())) for note in self._incoming.values()}
        found = sum((note.digest, *(note.file_labels or ())) in incoming for note in self._stored.values())
        return 2 * found > len(self._stored)

    def changes(self, removes: bool, extractor: Extractor, spelled: Callable[[str], str]) -> Changes:
        """With `removes`, the stored rows that the source lacks leave the dataset."""
        stored, incoming = self._stored, self._incoming
        changed = [note for note in stored.values() if note.id in incoming and note.id not in self._unchanged]
        absent = [
            note for note in stored.values() if note.id not in incoming and note.file_labels is not None
        ]
        vanished = absent if removes else []

        # A text that is found whole under another id has moved, whatever stands under its own id now.
        moved = {note.digest for note in changed + vanished} & set(self._by_digest(self._unchanged))
        unmoved = [note for note in changed if not {note.digest, incoming[note.id].digest} & moved]
        corrected = self._corrected({note.id for note in unmoved}, extractor)
        staying = self._unchanged | corrected
        replaced = [note for note in changed if note.id not in corrected]
        changes = Changes(sum(each not in stored for each in incoming), vanished, replaced)

        free = self._by_digest(staying)
        changes.heirs = self._heirs(
            changes.displaced, read_dormant_notes(self._database, self._dataset), free
        )
        successors = {each: each for each in staying}
        successors |= {note.id: free[note.digest][0] for note in vanished + replaced if note.digest in free}
        successors |= {note.id: heir for note, heir in changes.heirs if stored.get(note.id) is note}
        changes.lost = sum(note.id not in successors for note in vanished + replaced)
        changes.labelled = sum(bool(note.file_labels) for note in stored.values())
        for old, new in successors.items():
            after = set(incoming[new].file_labels or ())
            if after or removes:  # an appended row without labels keeps the stored ones
                changes.relabelled += not after.issuperset(map(spelled, stored[old].file_labels or ()))
        return changes

    def _by_digest(self, taken: set[str]) -> dict[str, list[str]]:
        """The ids of the source's other rows."""
        ids: dict[str, list[str]] = {}
        for note in self._incoming.values():
            if note.id not in taken:
                ids.setdefault(note.digest, []).append(note.id)
        return ids

    def _corrected(self, ids: set[str], extractor: Extractor) -> set[str]:
        """Those of the ids whose changed text is still the same note."""
        if not ids:
            return set()
        # Where most rows are as they were, this is the same file, and its ids can be trusted a little further.
        same_file = 2 * len(self._unchanged) > len(self._stored)
        corrected = set()
        for rows in batched((row for row in self._rows() if row.id in ids), _ROWS_AT_ONCE):
            texts = read_texts(self._database, self._dataset, [row.id for row in rows])
            for new in rows:
                old = texts[new.id]
                trusted = same_file and self._stored[new.id].curated and _details(old) == _details(new)
                if is_typo_fix(old.text, new.text) or (
                    trusted and is_rewording(old.text, new.text, extractor)
                ):
                    corrected.add(new.id)
        return corrected

    def _heirs(
        self, displaced: list[Note], dormant: list[Note], free: dict[str, list[str]]
    ) -> list[tuple[Note, str]]:
        """Each label goes to the one row that has its note's text, or else that text with a typo corrected."""
        if not free or not (displaced or dormant):
            return []
        texts = read_texts(self._database, self._dataset, [note.id for note in displaced])
        candidates = self._typo_fixes([texts[note.id] for note in displaced if note.digest not in free], free)
        candidates |= {note.id: free[note.digest] for note in displaced if note.digest in free}
        ambiguous = {each for ids in candidates.values() if len(ids) > 1 for each in ids}
        details = {row.id: _details(row) for row in self._rows() if row.id in ambiguous} if ambiguous else {}

        claims: dict[str, list[Note]] = {}
        for note in displaced:
            ids = candidates.get(note.id, [])
            if len(ids) > 1:  # the same words about several patients
                ids = [each for each in ids if details[each] == _details(texts[note.id])]
            if len(ids) == 1:
                claims.setdefault(ids[0], []).append(note)
        taken = set(claims)
        for note in dormant:
            ids = self._returned(note, free)
            if len(ids) == 1 and ids[0] not in taken:
                claims.setdefault(ids[0], []).append(note)
        return [(notes[0], heir) for heir, notes in claims.items() if len(notes) == 1]

    def _typo_fixes(self, notes: list[StoredDocument], free: dict[str, list[str]]) -> dict[str, list[str]]:
        """For each note, the rows with a text that is not stored yet and that corrects it."""
        if not notes:
            return {}
        known = {note.digest for note in self._stored.values()}
        unknown = {each for digest, ids in free.items() if digest not in known for each in ids}
        texts = {note.id: note.text for note in notes}
        fixes: dict[str, list[str]] = {}
        for row in self._rows():
            if row.id in unknown:
                near = process.extract_iter(
                    row.text, texts, scorer=Levenshtein.distance, score_cutoff=MOST_TYPED_CHANGES
                )
                for text, _, note in near:
                    if is_typo_fix(text, row.text):
                        fixes.setdefault(note, []).append(row.id)
        return fixes

    def _returned(self, dormant: Note, free: dict[str, list[str]]) -> list[str]:
        if dormant.digest:
            ids = free.get(dormant.digest, [])
            return [dormant.id] if dormant.id in ids else ids
        # Format 1 kept only the id. That will do, unless it may be a row number.
        is_back = dormant.id in self._incoming and dormant.id not in self._stored
        return [dormant.id] if is_back and not dormant.id.isdecimal() else []


def _details(document: StoredDocument) -> dict[str, object]:
    """A row's other columns, such as the patient and the date, but for its id."""
    return {
        name: value for name, value in orjson.loads(document.columns).items() if str(value) != document.id
    }
