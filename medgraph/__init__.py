"""Classify medical text by its meaning, with concept graphs in Neo4j."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from medgraph.batch import extract_file, predict_file
    from medgraph.classify.estimators import GraphClassifier, KernelClassifier, PrototypeClassifier
    from medgraph.classify.model import Model, load_model
    from medgraph.errors import MedgraphError
    from medgraph.extract.extractor import Extractor
    from medgraph.extract.options import ExtractOptions
    from medgraph.extract.vocabulary.vocabulary import Vocabulary
    from medgraph.loader.documents import ReadOptions
    from medgraph.loader.vocabularies import load_vocabulary
    from medgraph.settings import Credentials
    from medgraph.workspace import Workspace

__version__ = "0.1.0"
__all__ = [
    "Credentials",
    "ExtractOptions",
    "Extractor",
    "GraphClassifier",
    "KernelClassifier",
    "MedgraphError",
    "Model",
    "PrototypeClassifier",
    "ReadOptions",
    "Vocabulary",
    "Workspace",
    "extract_file",
    "load_model",
    "load_vocabulary",
    "predict_file",
]

# Each name is imported on first use, so that predicting never waits for scikit-learn or the Neo4j driver.
_MODULES = {
    "batch": "extract_file predict_file",
    "classify.estimators": "GraphClassifier KernelClassifier PrototypeClassifier",
    "classify.model": "Model load_model",
    "errors": "MedgraphError",
    "extract.extractor": "Extractor",
    "extract.options": "ExtractOptions",
    "extract.vocabulary.vocabulary": "Vocabulary",
    "loader.documents": "ReadOptions",
    "loader.vocabularies": "load_vocabulary",
    "settings": "Credentials",
    "workspace": "Workspace",
}


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names.split():
            return getattr(import_module(f"medgraph.{module}"), name)
    raise AttributeError(f"module 'medgraph' has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(__all__)
