from .batch import extract_file as extract_file
from .batch import predict_file as predict_file
from .classify.estimators import GraphClassifier as GraphClassifier
from .classify.estimators import KernelClassifier as KernelClassifier
from .classify.estimators import PrototypeClassifier as PrototypeClassifier
from .classify.model import Model as Model
from .classify.model import load_model as load_model
from .errors import MedgraphError as MedgraphError
from .evaluation.saved_model import evaluate_model as evaluate_model
from .extract.extractor import Extractor as Extractor
from .extract.options import ExtractOptions as ExtractOptions
from .extract.vocabulary.vocabulary import Vocabulary as Vocabulary
from .loader.documents import ReadOptions as ReadOptions
from .loader.vocabularies import load_vocabulary as load_vocabulary
from .settings import Credentials as Credentials
from .workspace import Workspace as Workspace

__version__: str
