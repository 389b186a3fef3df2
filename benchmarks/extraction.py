"""Extraction beside QuickUMLS: speed, the index's build, and F1 on BC5CDR."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from benchmarks.common import Tables, medgraph, ohsumed, read, scratch_workspace, seconds, write
from medgraph import Extractor, Vocabulary, load_vocabulary
from medgraph.curation.learning import learn_terms
from medgraph.extract.matching import quickumls
from medgraph.extract.vocabulary.index import Index
from medgraph.loader.annotations import read_annotations
from medgraph.loader.ontologies.mesh import read_default_mesh

_SAMPLED = 20  # QuickUMLS reads one document in so many


def f1(vocabulary: Vocabulary, documents: list[dict[str, Any]], found: Sequence[set[str]]) -> dict[str, str]:
    """Over (document, id) pairs. A found concept's kind is its MeSH branch: C and F03, or D."""
    scores = {}
    for kind in ("Disease", "Chemical"):
        of_kind = vocabulary.of_types([kind])
        hits = total = 0
        for document, concepts in zip(documents, found, strict=True):
            gold = {
                concept
                for mention in document["mentions"]
                if mention["type"] == kind
                for concept in mention["concepts"]
            }
            numbers = zip(concepts, vocabulary.numbers(list(concepts)), strict=True)
            own = {concept for concept, number in numbers if of_kind[number] and vocabulary.types(number)}
            hits, total = hits + len(gold & own), total + len(gold) + len(own)
        scores[kind] = f"{200 * hits / total:.1f}"
    return scores


def concepts_of(vocabulary: Vocabulary, documents: list[dict[str, Any]]) -> list[set[str]]:
    extracted = Extractor(vocabulary).extract([document["text"] for document in documents])
    return [{mention["concept"] for mention in mentions} for mentions in extracted]


def taught(vocabulary: Vocabulary, *files: Path) -> Vocabulary:
    return learn_terms(vocabulary, [each for file in files for each in read_annotations(file)]).applied_to(
        vocabulary
    )


def run(data: Path) -> Tables:
    mesh, vocabulary, package = read_default_mesh(), load_vocabulary(), quickumls.package()
    documents = ohsumed(data) + read(data / "mtsamples/notes.jsonl")
    with scratch_workspace() as workspace:
        home = workspace.home
        ours = seconds(lambda: Index.build(mesh).save(home / "index.medgraph"))
        terms = [
            (term, concept, term == name)
            for concept, name, own in mesh.concepts.select("id", "name", "terms").rows()
            for term in own
        ]
        theirs = seconds(lambda: quickumls.build_index(home / "quickumls", terms))
        rows = [
            {
                "Job": "Build the MeSH index",
                "QuickUMLS": f"{theirs:.0f} s",
                "medgraph": f"{ours:.1f} s",
                "Ratio": f"{theirs / ours:.0f}",
            }
        ]

        matcher = package.QuickUMLS(str(home / "quickumls"), accepted_semtypes=None)
        sample = [document["text"] for document in documents[::_SAMPLED]]
        start = time.process_time()
        for text in sample:
            matcher.match(text)
        theirs = sum(map(len, sample)) / (time.process_time() - start)
        workspace.load_ontology()
        workspace.curator().add_synonym("ticker", "Heart")
        cost = medgraph(
            home, "extract", write(home / "all.jsonl", documents), "-o", home / "out.jsonl", repeats=4
        )
        texts = [document["text"] for document in documents]
        size = sum(map(len, texts))
        api = seconds(lambda: Extractor(vocabulary).extract(texts), 3, time.process_time)
        for job, speed in (
            ("`extract`, the whole command", size / cost.cpu),
            ("`Extractor.extract`", size / api),
        ):
            rows.append(
                {
                    "Job": f"{job}, per CPU second",
                    "QuickUMLS": f"{theirs / 1e3:.1f} kB",
                    "medgraph": f"{speed / 1e6:.1f} MB",
                    "Ratio": f"{speed / theirs:.0f}",
                }
            )
        yield "extraction-speed", rows

        test = read(data / "bc5cdr/test.jsonl")
        learned = taught(vocabulary, data / "bc5cdr/train.jsonl", data / "bc5cdr/dev.jsonl")
        found = {
            "QuickUMLS": [
                {rivals[0]["cui"] for rivals in matcher.match(document["text"])} for document in test
            ],
            "medgraph": concepts_of(vocabulary, test),
            "medgraph after `ontology learn` on train and dev": concepts_of(learned, test),
        }
        yield (
            "bc5cdr",
            [{"Extractor": name, **f1(vocabulary, test, concepts)} for name, concepts in found.items()],
        )
