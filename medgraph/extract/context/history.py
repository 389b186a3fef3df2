"""The rules for `historical`: the note places it in the patient's past."""

from medgraph.extract.context.scopes import Passage, Scopes

REACH = 8


def cue_before(passage: Passage) -> Scopes:
    """As in "History of stroke and gout."."""
    return passage.forward(passage.cues("historical_before"), passage.clause_ends, REACH)


def cue_straight_before(passage: Passage) -> Scopes:
    """As in "An old fracture."."""
    return passage.next_term(passage.cues("historical_near"))


RULES = (cue_before, cue_straight_before)
