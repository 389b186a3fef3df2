"""The table of methods. Model files, the workspace, the command line and evaluation all follow it."""

from pkgutil import resolve_name
from typing import Any, NamedTuple

from medgraph.errors import InputError


class Method(NamedTuple):
    """Its classes are imported on first use, so that predicting never waits for scikit-learn."""

    estimator: str
    scorer: str

    def estimator_class(self) -> Any:
        return resolve_name(f"medgraph.classify.{self.estimator}")

    def scorer_class(self) -> Any:
        return resolve_name(f"medgraph.classify.{self.scorer}")


METHODS = {
    "graph": Method("estimators:GraphClassifier", "graph.scorer:GraphScorer"),
    "kernel": Method("estimators:KernelClassifier", "kernel.scorer:KernelScorer"),
    "prototype": Method("estimators:PrototypeClassifier", "prototype.scorer:PrototypeScorer"),
}
DEFAULT_METHOD = "graph"


def method_named(name: str) -> Method:
    if name not in METHODS:
        raise InputError(f"There is no method {name!r}. Choose from: {', '.join(METHODS)}.")
    return METHODS[name]
