"""The rules for `hypothetical`: a condition, warning, risk or thing to prevent, which has not happened."""

from medgraph.extract.context.scopes import Passage, Scopes

REACH = 8


def condition(passage: Passage) -> Scopes:
    """As in "Return if fever or vomiting."."""
    ends = passage.breaks.together_with(passage.cues("contrast").first)
    return passage.forward(passage.cues("condition"), ends, REACH)


def risk(passage: Passage) -> Scopes:
    """As in "At risk of osteoporosis."."""
    return passage.forward(passage.cues("risk"), passage.clause_ends, REACH)


def purpose_after(passage: Passage) -> Scopes:
    """As in "Heparin for DVT prophylaxis."."""
    return passage.previous_term(passage.cues("purpose_after"))


RULES = (condition, risk, purpose_after)
