"""QuickUMLS as the matcher, as in the first paper. Negation and sections are still medgraph's."""

import contextlib
import importlib.util
import shutil
import sys
import tempfile
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from medgraph import settings
from medgraph.conda import conda_prefix
from medgraph.errors import InputError
from medgraph.extract.matcher import Matches
from medgraph.extract.options import ExtractOptions
from medgraph.extract.phrases import Spans, leftmost_longest
from medgraph.extract.tokens import Tokens
from medgraph.extract.vocabulary import Vocabulary
from medgraph.files import private_folder
from medgraph.progress import log

_SPACY_MODEL = "en_core_web_sm"


def _package() -> Any:
    """QuickUMLS, with the language data that it would otherwise fetch from its own sources."""
    try:
        import nltk
        import quickumls
    except ImportError:
        raise InputError(
            'QuickUMLS needs the `quickumls` extra. In a clone of medgraph: pip install ".[quickumls]"'
        ) from None
    if not importlib.util.find_spec(_SPACY_MODEL):
        sys.path.append(
            str(
                conda_prefix("spacy-model", f"spacy-model-{_SPACY_MODEL} 3.8.*", alone=True) / "site-packages"
            )
        )
    try:
        nltk.data.find("corpora/stopwords")
    except LookupError:
        nltk.data.path.append(
            str(next(conda_prefix("nltk-data", "nltk_data", alone=True).rglob("corpora")).parent)
        )
    return quickumls


def build_index(folder: Path, terms: Iterable[tuple[str, str, bool]]) -> None:
    """A lower-case QuickUMLS index of (term, concept id, is its name), unless the folder has one."""
    _package()
    from quickumls.install import parse_and_encode_ngrams

    with FileLock(f"{private_folder(folder.parent) / folder.name}.lock"):
        if folder.exists():
            return
        log.info("Building QuickUMLS's index, which takes a minute or more")
        with (
            tempfile.TemporaryDirectory(dir=folder.parent) as scratch,
            contextlib.redirect_stdout(sys.stderr),
        ):
            draft = private_folder(Path(scratch, "index"))
            for name, content in {"lowercase": "", "language": "ENG", "database_backend": "unqlite"}.items():
                (draft / f"{name}.flag").write_text(content)
            rows = ((term.lower(), concept, (), int(preferred)) for term, concept, preferred in terms)
            parse_and_encode_ngrams(
                rows, str(draft / "umls-simstring.db"), str(draft / "cui-semtypes.db"), "unqlite"
            )
            shutil.move(draft, folder)


def index_folder(vocabulary: Vocabulary) -> Path:
    """Named after the ontology, so that a saved model finds the index that it was trained with."""
    return settings.cache() / "quickumls" / vocabulary.index.meta["fingerprint"]


class QuickUmls:
    def __init__(self, vocabulary: Vocabulary, options: ExtractOptions) -> None:
        folder = Path(options.quickumls_index or index_folder(vocabulary))
        if not (folder / "umls-simstring.db").exists():
            raise InputError(
                f"There is no QuickUMLS index at {folder}. Name yours with --quickumls-index, or let "
                "`medgraph extract --extractor quickumls` build one from the loaded ontology."
            )
        self._vocabulary = vocabulary
        self._matcher = _package().QuickUMLS(
            str(folder),
            threshold=options.threshold,
            window=options.window,
            similarity_name=options.similarity,
            accepted_semtypes=None,
        )
        self._matcher.nlp.select_pipes(
            disable=["parser", "ner", "lemmatizer"]
        )  # QuickUMLS reads only the tags
        self._matcher.nlp.max_length = sys.maxsize

    def match(self, tokens: Tokens, curated: Matches, allowed: np.ndarray | None) -> Matches:
        """The curators' terms and blocks, which are `curated`, win over what they overlap."""
        found = []
        for origin, end in pairwise([*tokens.origins.tolist(), len(tokens.text)]):
            for rivals in self._matcher.match(tokens.text[origin:end].rstrip("\0")):
                rivals.sort(key=lambda rival: (-rival["similarity"], -rival["preferred"], rival["cui"]))
                numbers = self._vocabulary.numbers([rival["cui"] for rival in rivals]).tolist()
                known = [
                    number
                    for number in dict.fromkeys(numbers)
                    if number >= 0 and (allowed is None or allowed[number])
                ]
                found.append((origin + rivals[0]["start"], origin + rivals[0]["end"], known))
        if len(found) > 20 and not any(known for _, _, known in found) and allowed is None:
            raise InputError(
                "The QuickUMLS index has other concept ids than the loaded ontology. Load the one that it was built from."
            )
        found = [each for each in found if each[2]]
        starts, ends, best = (
            np.array(column, np.intp)
            for column in (
                [each[0] for each in found],
                [each[1] for each in found],
                [each[2][0] for each in found],
            )
        )
        spans = Spans(np.searchsorted(tokens.end, starts, "right"), np.searchsorted(tokens.start, ends), best)
        taken = np.append(0, curated.spans.covers(len(tokens)).cumsum())
        free = np.flatnonzero((taken[spans.stop] == taken[spans.first]) & (spans.stop > spans.first))
        merged = Spans.joined([spans.take(free), curated.spans])
        rows = leftmost_longest(merged.first, merged.stop)
        rivals_of = [
            (at, other)
            for at, row in enumerate(rows.tolist())
            if row < len(free)
            for other in found[free[row]][2][1:]
        ]
        owners, others = np.array(rivals_of, np.intp).reshape(-1, 2).T
        return Matches(merged.take(rows), (owners, others))
