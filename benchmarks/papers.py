"""The two papers' tables, on the public corpora."""

from pathlib import Path

from joblib import Parallel, delayed
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import train_test_split

from benchmarks.common import Tables, make_task, ohsumed, read
from medgraph.classify.core.training_set import TrainingSet
from medgraph.evaluation.run import evaluate
from medgraph.graphs.matrices import Columns

# Shanavas and others: Table 1, and Table 3's weighted recall for Ohsumed and the notes.
_COUNTS = {"Ohsumed": (31079, 13039), "Notes": (17985, 9361)}
_RECALL = {
    "linear": (69.37, 83.48),
    "cosine": (70.30, 84.14),
    "sorensen": (61.32, 81.63),
    "tanimoto": (58.69, 79.72),
    "rbf": (69.51, 83.54),
    "spgk": (53.97, 76.81),
    "kernel": (73.51, 86.89),
}
# Itert, Duch and Pestian: Table 1 and the text, for M0 to M5.
_SECOND_PAPER = {
    "knn": "48.9 50.2 51.0 51.4 49.5 49.5",
    "tree": "39.5 40.6 31.0 39.5 39.5 42.3",
    "mlp": "66.0 56.5 60.7 63.2 72.3 71.0",
    "svm-linear": "59.3 60.4 60.9 60.5 59.8 60.0",
    "svm-gaussian": "about 40",
    "reference-cosine": "60.1 43.8, then 56 to 59",
    "reference-euclidean": "6 to 15",
    "lvq": "66.3",
    "prototype-published-shared": "61.1",
    "prototype-published": "71.6 - 71.4 71.3 70.7 70.1",
}
_WEIGHTINGS = [f"M{number}" for number in range(6)]


def _weighted(task: TrainingSet, method: str, test_size: int = 0) -> list[str]:
    """Precision, recall and F1. With one label a document, this recall is the accuracy."""
    figures = evaluate(task, [""] * len(task.labels), [method], 10, test_size).methods[method]["weighted"]
    return [f"{100 * figures[name]:.1f}" for name in ("precision", "recall", "f1")]


def _all(task: TrainingSet, methods: list[str], test_size: int = 0) -> dict[str, list[str]]:
    return dict(
        zip(
            methods,
            Parallel(-1)(delayed(_weighted)(task, method, test_size) for method in methods),
            strict=True,
        )
    )


def run(data: Path) -> Tables:
    corpora = {"Ohsumed": ohsumed(data), "Notes": read(data / "mtsamples/notes.jsonl")}
    tasks = {name: make_task(documents) for name, documents in corpora.items()}
    yield (
        "first-paper-counts",
        [
            {
                "Corpus": name,
                "Terms": f"{len(CountVectorizer().fit(task.corpus.texts).vocabulary_):,}",
                "Paper's terms": f"{_COUNTS[name][0]:,}",
                "Concepts": f"{len(Columns.used_in(task.corpus.mentions(count_all=True))):,}",
                "Paper's concepts": f"{_COUNTS[name][1]:,}",
            }
            for name, task in tasks.items()
        ],
    )

    ours = {name: _all(task, list(_RECALL)) for name, task in tasks.items()}
    yield (
        "first-paper-kernels",
        [
            {"Kernel": f"`{method}`"}
            | {
                title: cell
                for name, paper in zip(ours, published, strict=True)
                for title, cell in (
                    (name, " / ".join(ours[name][method])),
                    (f"Paper's recall, {name}", paper),
                )
            }
            for method, published in _RECALL.items()
        ],
    )

    semantic = ["cmk", "cmk-all-terms", "cwk", "cwk-all-terms", "kernel"]
    for name, documents in corpora.items():
        train, test = train_test_split(
            documents, test_size=0.2, random_state=0, stratify=[each["label"] for each in documents]
        )
        ours[name] = _all(make_task(train + test), semantic, len(test))
    yield (
        "first-paper-semantic",
        [
            {"80:20": f"`{method}`", **{name: " / ".join(own[method]) for name, own in ours.items()}}
            for method in semantic
        ],
    )

    names = [f"{method}:{weighting}" for method in _SECOND_PAPER for weighting in _WEIGHTINGS]
    simple = {"majority": "19.1", "name-count": "34.6"}
    notes = _all(make_task(corpora["Notes"], data / "references/mtsamples.jsonl"), [*names, *simple])
    training = make_task(read(data / "ohsumed/train.jsonl"), data / "references/ohsumed.jsonl")
    abstracts = _all(training, [*_SECOND_PAPER, *simple])
    rows = []
    for method, published in (_SECOND_PAPER | simple).items():
        own = (
            {each: notes[f"{method}:{each}"][1] for each in _WEIGHTINGS}
            if method in _SECOND_PAPER
            else {"M0": notes[method][1]}
        )
        rows.append(
            {
                "Method": f"`{method}`",
                **own,
                "Ohsumed, M0": abstracts[method][1],
                "Paper, M0 to M5": published,
            }
        )
    yield "second-paper", rows
