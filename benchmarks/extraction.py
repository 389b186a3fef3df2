"""Extraction beside QuickUMLS: speed, the index's build, and what it finds in BC5CDR, E3C and GSC+."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from benchmarks.common import Tables, medgraph, ohsumed, read, scratch_workspace, seconds, write
from medgraph import ExtractOptions, Extractor, Vocabulary, load_vocabulary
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


def exact_spans(vocabulary: Vocabulary, documents: list[dict[str, Any]]) -> float:
    """The percentage of annotated mentions at which a mention starts and ends."""
    extracted = Extractor(vocabulary).extract([document["text"] for document in documents])
    hits = []
    for document, mentions in zip(documents, extracted, strict=True):
        spans = {(mention["start"], mention["end"]) for mention in mentions}
        hits += [(gold["start"], gold["end"]) in spans for gold in document["mentions"]]
    return 100 * sum(hits) / len(hits)


def phenotypes(hpo: Vocabulary, documents: list[dict[str, Any]], nested: bool) -> dict[str, str]:
    """Over (document, id) pairs under Phenotypic abnormality, the branch that GSC+ annotates."""
    branch = set(hpo.ids(hpo.hierarchy.descendants(hpo.numbers(["HP:0000118"]))[1]))
    extracted = Extractor(hpo, ExtractOptions(nested=nested)).extract(
        [document["text"] for document in documents]
    )
    found = {
        (row, each["concept"])
        for row, own in enumerate(extracted)
        for each in own
        if each["concept"] in branch
    }
    gold = {
        (row, hpo.ids([hpo.require(concept)])[0])  # a retired id stands for its successor
        for row, document in enumerate(documents)
        for mention in document["mentions"]
        for concept in mention["concepts"]
    }
    hits = len(found & gold)
    shares = {
        "Precision": hits / len(found),
        "Recall": hits / len(gold),
        "F1": 2 * hits / (len(found) + len(gold)),
    }
    return {name: f"{100 * share:.1f}" for name, share in shares.items()}


def recognition(data: Path) -> Tables:
    cases = read(data / "e3c/train.jsonl")
    yield (
        "e3c",
        [
            {"Vocabulary": f"`{name}`", "Exact spans, %": f"{exact_spans(load_vocabulary(name), cases):.1f}"}
            for name in ("mesh", "clinical")
        ],
    )
    hpo, abstracts = load_vocabulary(data / "ontology/obo/hp.obo.gz"), read(data / "gsc-plus/test.jsonl")
    yield (
        "gsc-plus",
        [
            {"Extraction": title, **phenotypes(hpo, abstracts, nested)}
            for title, nested in (("default", False), ("`--nested`", True))
        ],
    )


def characters_a_second(matcher: Any, texts: list[str]) -> float:
    start = time.process_time()
    for text in texts:
        matcher.match(text)
    return sum(map(len, texts)) / (time.process_time() - start)


def run(data: Path) -> Tables:
    yield from recognition(data)
    mesh, vocabulary, package = read_default_mesh(), load_vocabulary("mesh"), quickumls.package()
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
        theirs = characters_a_second(matcher, sample)
        with matcher.nlp.select_pipes(disable=["parser", "ner"]):
            trimmed = characters_a_second(matcher, sample)
        workspace.load_ontology("mesh")
        workspace.curator().add_synonym("ticker", "Heart")
        cost = medgraph(
            home, "extract", write(home / "all.jsonl", documents), "-o", home / "out.jsonl", repeats=4
        )
        texts = [document["text"] for document in documents]
        size = sum(map(len, texts))
        api = seconds(lambda: Extractor(vocabulary).extract(texts), 3, time.process_time)
        for job, speed, peer in (
            ("`extract`, the whole command", size / cost.cpu, theirs),
            ("The same, with spaCy's parser and entity recogniser off", size / cost.cpu, trimmed),
            ("`Extractor.extract`", size / api, theirs),
        ):
            rows.append(
                {
                    "Job": f"{job}, per CPU second",
                    "QuickUMLS": f"{peer / 1e3:.1f} kB",
                    "medgraph": f"{speed / 1e6:.1f} MB",
                    "Ratio": f"{speed / peer:.0f}",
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
