"""The rules for `family`: it is another person's, not the patient's."""

from medgraph._util.arrays import positions_in
from medgraph.extract.context.scopes import Passage, Scopes
from medgraph.extract.text.tokens import CLOSE, COMMA, OPEN

REACH_FORWARD = 12
REACH_BACK = 2


def relative_in_brackets(passage: Passage) -> Scopes:
    """As in "Gout (father)"."""
    relatives = passage.cues("family_before")
    bracketed = passage.follows(relatives.first, OPEN) & passage.follows(relatives.stop, CLOSE | COMMA)
    return passage.previous_term(relatives.take(bracketed))


def relative_before(passage: Passage) -> Scopes:
    """As in "Her father had a stroke.", but not "Came with her father for back pain"."""
    relatives = passage.cues("family_before")
    informs = positions_in(passage.cues("informant").stop, relatives.first) >= 0
    ends = passage.breaks.together_with(passage.cues("contrast", "subject").first)
    return passage.forward(relatives.take(~informs), ends, REACH_FORWARD)


def relative_after(passage: Passage) -> Scopes:
    """As in "Glaucoma in her mother"."""
    return passage.backward(passage.cues("family_after"), REACH_BACK, over_list=True)


def under_heading(passage: Passage) -> Scopes:
    """As in "FAMILY HISTORY: Gout"."""
    return passage.section("family_history")


RULES = (relative_in_brackets, relative_before, relative_after, under_heading)
