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
from medgraph._util.files import private_folder
from medgraph._util.progress import log
from medgraph.conda import conda_prefix
from medgraph.errors import InputError
from medgraph.extract.matching.matcher import Matches
from medgraph.extract.options import ExtractOptions
from medgraph.extract.text.phrases import Spans, leftmost_longest
from medgraph.extract.text.tokens import Tokens
from medgraph.extract.vocabulary.vocabulary import Vocabulary

_SPACY_MODEL = "en_core_web_sm"
_TOO_MANY_STRANGERS = 100


def package() -> Any:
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
            str(conda_prefix("spacy-model", f"spacy-model-{_SPACY_MODEL} 3.8.*", "site-packages"))
        )
    try:
        nltk.data.find("corpora/stopwords")
    except LookupError:
        private_folder(private_folder(settings.cache() / "nltk") / "corpora")
        stopwords = conda_prefix("nltk/corpora/stopwords", "nltk_data", "lib/nltk_data/corpora/stopwords")
        nltk.data.path.append(str(stopwords.parents[1]))
    return quickumls


def build_index(folder: Path, terms: Iterable[tuple[str, str, bool]]) -> None:
    """A lower-case QuickUMLS index of (term, concept id, is its name), unless the folder has one."""
    package()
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
        self._strangers = 0  # matches in a row whose concepts the ontology lacks
        self._matcher = package().QuickUMLS(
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
                if concepts := self._concepts(rivals, allowed):
                    found.append((origin + rivals[0]["start"], origin + rivals[0]["end"], concepts))
        starts, ends, best = (
            np.array([(start, end, own[0]) for start, end, own in found], np.intp).reshape(-1, 3).T
        )
        spans = Spans(np.searchsorted(tokens.end, starts, "right"), np.searchsorted(tokens.start, ends), best)
        others = [(row, other) for row, (_, _, own) in enumerate(found) for other in own[1:]]
        owners, rivals = np.array(others, np.intp).reshape(-1, 2).T
        taken = np.append(0, curated.spans.covers(len(tokens)).cumsum())
        free = (taken[spans.stop] == taken[spans.first]) & (spans.stop > spans.first)
        own = Matches(spans, (owners, rivals)).take(np.flatnonzero(free))
        merged = Spans.joined([own.spans, curated.spans])
        return Matches(merged, own.rivals).take(leftmost_longest(merged.first, merged.stop))

    def _concepts(self, rivals: list[dict[str, Any]], allowed: np.ndarray | None) -> list[int]:
        """Best first. A concept that the loaded ontology lacks has no place in a graph, and is left out."""
        ranked = sorted(rivals, key=lambda rival: (-rival["similarity"], -rival["preferred"], rival["cui"]))
        numbers = self._vocabulary.numbers([rival["cui"] for rival in ranked])
        numbers, silenced = numbers[numbers >= 0], self._vocabulary.silenced
        self._strangers = 0 if len(numbers) else self._strangers + 1
        if self._strangers == _TOO_MANY_STRANGERS:
            raise InputError(
                "The QuickUMLS index has other concept ids than the loaded ontology. "
                "Load the one that it was built from."
            )
        if allowed is not None:
            numbers = numbers[allowed[numbers]]
        return list(dict.fromkeys((numbers if silenced is None else numbers[~silenced[numbers]]).tolist()))
