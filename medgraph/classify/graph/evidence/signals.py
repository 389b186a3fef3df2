"""The table of the signals that the shared model weighs."""

from typing import NamedTuple

import numpy as np

from medgraph.classify.core.assertions import ASSERTIONS
from medgraph.classify.graph.evidence.network import Network


class Signal(NamedTuple):
    origin: str  # names, triggers, linear, label, document, or rivals (the document's other labels)
    prior: float = 0.0  # its weight before any document is seen
    screening: float = 0.0  # its weight in the quick score that draws up the long list
    logged: bool = False  # it counts as log(1 + value)


SIGNALS = {
    "name by stems": Signal("names", 0.5, 0.7),
    "name by concepts": Signal("names", 1.5, 0.7),
    "whole name by stems": Signal("names", 0.5, 0.3),
    "whole name by concepts": Signal("names", 1.0, 0.3),
    "name across the text": Signal("names", 0.5, 0.3),
    "title": Signal("names", 0.3),
    "name's weight": Signal("names", 0.5),
    "nearness to whole": Signal("names", 0.0),
    "whole name's precision": Signal("names", 1.0, 2.0),
    "name part's precision": Signal("names", 1.0, 3.0),
    "telling part": Signal("names", 0.0, 1.0),
    "forgivable gap": Signal("names", 0.0, 1.0),
    "early name": Signal("names", 1.0),
    "longest name": Signal("names", 0.5, 0.5),
    "name of its own": Signal("names", 1.5),
    "sentences with the name": Signal("names", 0.5, logged=True),
    "sentences with a part": Signal("names", logged=True),
    **{f"{assertion} name": Signal("names", screening=0.3) for assertion in ASSERTIONS},
    "concept trigger": Signal("triggers", 4.0, 1.0),
    "word trigger": Signal("triggers", 1.0, 1.0),
    "trigger's precision": Signal("triggers", 0.5, 1.0),
    "trigger's sufficiency": Signal("triggers", 3.0, 1.0),
    "triggers": Signal("triggers", 1.0, 1.0, logged=True),
    "share of the triggers": Signal("triggers", 0.5, 2.0),
    "linear": Signal("linear", 1.5),
    "linear chance": Signal("linear", 0.0, 8.0),
    "has a linear model": Signal("label", 3.0),
    "seen": Signal("label"),
    "size": Signal("label"),
    "prevalence": Signal("label"),
    "best trigger": Signal("label"),
    "names tried": Signal("label"),
    "names' recall": Signal("label"),
    "kin's precision": Signal("label"),
    "level": Signal("label"),
    "has codes below": Signal("label", -1.5),
    "unspecified": Signal("label", 0.5),
    "residual": Signal("label", -1.0),
    "kin's size": Signal("label"),
    "length": Signal("document"),
    "codes above": Signal("rivals", logged=True),
    "codes below": Signal("rivals", -2.0, logged=True),
    "codes beside": Signal("rivals", -1.0, logged=True),
    "companions": Signal("rivals"),
    "rival for the stem": Signal("rivals", -1.0),
    "rival for the concept": Signal("rivals", -1.0),
    "rival for the trigger": Signal("rivals"),
    "other labels": Signal("rivals", logged=True),
}
OWN_SIGNALS = [name for name, signal in SIGNALS.items() if signal.origin != "rivals"]
RIVAL_SIGNALS = [name for name, signal in SIGNALS.items() if signal.origin == "rivals"]
_PRIOR_OFFSET = -6.5


def prior_network(signals: list[str]) -> Network:
    direct = np.array([SIGNALS[name].prior for name in signals], np.float32)
    no_units = np.zeros((len(signals), 0), np.float32), np.zeros(0, np.float32), np.zeros(0, np.float32)
    return Network(direct, np.array([_PRIOR_OFFSET], np.float32), *no_units)
