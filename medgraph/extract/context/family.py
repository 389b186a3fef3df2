"""The rules for `family`: it is another person's, not the patient's."""

import numpy as np

from medgraph.extract.context.cues import Cues
from medgraph.extract.context.scopes import Passage, Scopes
from medgraph.extract.text.lexicon import FUNCTION_WORD
from medgraph.extract.text.tokens import CLOSE, COLON, COMMA, OPEN

REACH_FORWARD = 12
REACH_BACK = 3


def relative_as_afterthought(passage: Passage) -> Scopes:
    # Gout (father).
    # Diabetes - mother
    relatives = passage.cues("family_before")
    bracketed = passage.follows(relatives.first, OPEN) & passage.follows(relatives.stop, CLOSE | COMMA)
    answers = passage.follows(relatives.first, COLON) & passage.ends_phrase(relatives)
    return passage.previous_term(relatives.take(bracketed | answers))


def relative_before(passage: Passage) -> Scopes:
    # Her father had a stroke.                 But not: Came with her father for back pain.
    relatives = passage.cues("family_before")
    informs = passage.places(passage.cues("informant").stop).hold(relatives.first)
    afterthought = passage.follows(relatives.stop, CLOSE)
    ends = passage.ends_at("contrast", "report", "subject", "today")
    return passage.forward(
        relatives.take(~informs & ~afterthought & ~_are_objects(passage, relatives)), ends, REACH_FORWARD
    )


def relative_after(passage: Passage) -> Scopes:
    # Glaucoma in her mother.
    return passage.backward(passage.cues("family_after"), passage.clause_ends, REACH_BACK)


def under_heading(passage: Passage) -> Scopes:
    # FAMILY HISTORY: Gout.
    return passage.under(*passage.sections.family)


# Where several rules reach a word, the first decides.
RULES = (relative_as_afterthought, relative_before, relative_after, under_heading)


def _are_objects(passage: Passage, relatives: Cues) -> np.ndarray:
    """As in "updated his wife at the bedside", where "His father at 60 had a stroke" has a subject."""
    possessive = relatives.first - 1
    after_verb = (passage.tokens.gap[possessive] == 0) & ~passage.has_shape(possessive - 1, FUNCTION_WORD)
    followed = passage.is_followed_by(relatives.stop, "after_object")
    return np.asarray(passage.is_followed_by(possessive, "possessive") & after_verb & followed)
