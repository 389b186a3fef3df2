"""The rules for `historical`: the note gives it as part of the patient's past."""

import numpy as np

from medgraph.extract.context.cues import Cues
from medgraph.extract.context.scopes import Passage, Scopes, joined
from medgraph.extract.text.lexicon import NUMBER
from medgraph.extract.text.tokens import CLOSE, COLON, OPEN, STOP

REACH_FORWARD = 8
REACH_BACK = 3


def cue_before(passage: Passage) -> Scopes:
    # History of stroke, severe asthma and gout.     But not: a two-day history of cough.
    ends = passage.ends_at("contrast", "report", "clause", "today", "present")
    ends = ends.together_with(passage.after_comma("preposition"))
    return passage.forward(passage.cues("historical_before"), ends, REACH_FORWARD)


def after_event(passage: Passage) -> Scopes:
    # S/p appendectomy and CABG, | with chest pain.
    ends = passage.ends_at("contrast", "report", "clause", "today", "present", "circumstance")
    return passage.forward(passage.cues("historical_event"), ends, REACH_FORWARD)


def cue_straight_before(passage: Passage) -> Scopes:
    # An old rib fracture.
    cues = passage.cues("historical_near")
    an_age = passage.has_shape(cues.first - 1, NUMBER) & (passage.tokens.gap[cues.first] == 0)
    ends = passage.item_ends.together_with(passage.cues.first_words("preposition", "present", "determiner"))
    return passage.forward(cues.take(~an_age), ends, reach=2)


def cue_after(passage: Passage) -> Scopes:
    # Measles as a child.
    cues = passage.cues("historical_after")
    return passage.backward(cues.take(~passage.follows(cues.stop, COLON)), passage.item_ends, REACH_BACK)


def history_after(passage: Passage) -> Scopes:
    # Her smoking history.
    cues = passage.cues("history")
    return passage.previous_term(cues.take(passage.tokens.gap[cues.first] == 0))


def year_after(passage: Passage) -> Scopes:
    # Appendectomy in 1998.
    # Appendectomy (1998).
    after_in = passage.cues.first_words("in") + 1
    dated = _years(passage, after_in)
    bracketed = _years(passage, passage.words_after(OPEN).positions)
    bracketed = bracketed.take(passage.follows(bracketed.stop, CLOSE))
    dated = Cues.of_words(passage.tokens, dated.first - 1, dated.stop)
    return joined([passage.backward(dated, passage.item_ends, REACH_BACK), passage.previous_term(bracketed)])


def under_heading(passage: Passage) -> Scopes:
    # PAST MEDICAL HISTORY: Gout.              But not a sentence there such as: Now has a cough.
    now = passage.cues.first_words("now")
    now = now[passage.follows(now, STOP)]
    present = Scopes.exceptions(now, passage.breaks.next_from(now + 1))
    return joined([present, passage.under(*passage.sections.past)])


# Where several rules reach a word, the first decides.
RULES = (cue_before, after_event, cue_straight_before, cue_after, history_after, year_after, under_heading)


def _years(passage: Passage, words: np.ndarray) -> Cues:
    words = words[passage.has_shape(words, NUMBER) & (words < len(passage.tokens))]
    numbers = passage.tokens.quote(words, words + 1)
    words = words[np.array([len(number) == 4 and number[:2] in ("19", "20") for number in numbers], bool)]
    return Cues.of_words(passage.tokens, words, words + 1)
