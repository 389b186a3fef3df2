"""The rules for `negated`: the note says that the patient does not have it.

Each rule names its list of cues in `data/context.toml`. To add a wording, edit that list.
"""

import numpy as np

from medgraph.extract.context.cues import Cues
from medgraph.extract.context.scopes import Passage, Scopes
from medgraph.extract.text.lexicon import LOWER, NUMBER
from medgraph.extract.text.tokens import COLON, COMMA, DASH, PERIOD, QUESTION, START, STOP

# How many words a cue reaches across, not counting mentions, function words and numbers.
REACH_FORWARD = 5
REACH_BACK = 2


def affirmed_last_item(passage: Passage) -> Scopes:
    """An exception. "No fever, cough present." affirms the cough."""
    items = passage.previous_term(passage.cues("affirmed"))
    return items.take(passage.follows(items.first, COMMA)).as_exceptions()


def repeated_field(passage: Passage) -> Scopes:
    """The cue denies the field's name too: "Allergies: no known allergies"."""
    tokens, mentions, denials = passage.tokens, passage.mentions, cue_before(passage)
    last_word = tokens.words.general[tokens.kind[mentions.stop - 1]]
    rows = np.flatnonzero((last_word[:-1] == last_word[1:]) & passage.follows(mentions.stop[:-1], COLON))
    denial = denials.rows_at(mentions.first[rows + 1])
    rows, denials = rows[denial >= 0], denials.take(denial[denial >= 0])
    first, stop = mentions.first[rows], mentions.stop[rows]
    at_once = (denials.cue_start == tokens.start[stop]) & ~passage.follows(stop, START)
    return denials._replace(first=first, stop=stop).take(at_once)


def cue_before(passage: Passage) -> Scopes:
    """As in "Denies fever, chills or cough"."""
    cues = passage.cues("negated_before").together_with(_verbs_with_object(passage))
    cues = cues.without(_answers(passage)).without(_verdicts(passage))
    return passage.forward(cues, passage.clause_ends, REACH_FORWARD)


def cue_straight_before(passage: Passage) -> Scopes:
    """As in "She is not pregnant"."""
    return passage.next_term(passage.cues("negated_near"))


def answer(passage: Passage) -> Scopes:
    """As in "Fever, chills: no"."""
    return passage.question(_answers(passage))


def verdict(passage: Passage) -> Scopes:
    """As in "HIV negative"."""
    return passage.previous_term(_verdicts(passage))


def cue_after(passage: Passage) -> Scopes:
    """As in "Sepsis was excluded"."""
    cues = passage.cues("negated_after").without(_verbs_with_object(passage))
    return passage.backward(cues, REACH_BACK)


def cue_after_list(passage: Passage) -> Scopes:
    """As in "Jaundice, ascites and edema were absent"."""
    cues = passage.cues("negated_after_list").without(_verbs_with_object(passage))
    return passage.backward(cues, REACH_BACK, over_list=True)


# Where several rules reach a word, the first decides.
RULES = (
    affirmed_last_item,
    repeated_field,
    cue_before,
    cue_straight_before,
    answer,
    verdict,
    cue_after,
    cue_after_list,
)


def _verbs_with_object(passage: Passage) -> Cues:
    """These look ahead where a mention follows at once: "CT ruled out appendicitis"."""
    verbs = passage.cues("negated_object")
    return verbs.take((passage.tokens.gap[verbs.stop] == 0) & passage.begins_mention(verbs.stop))


def _answers(passage: Passage) -> Cues:
    cues = passage.cues("negated_answer", "negated_verdict")
    asked = passage.follows(cues.first, COLON | QUESTION) & ~passage.follows(cues.first, START)
    return cues.take(asked & _ends_field(passage, cues))


def _verdicts(passage: Passage) -> Cues:
    cues = passage.cues("negated_verdict")
    looks_ahead = np.isin(cues.first, passage.cues("negated_before").first)
    hyphenated = passage.follows(cues.first, DASH) & ~passage.follows(cues.first, COLON)  # "seizure-free"
    numbered = passage.follows(cues.stop, PERIOD) & passage.has_shape(cues.stop, NUMBER)  # "Tylenol No. 3"
    final = np.where(looks_ahead, ~numbered, True) & _ends_field(passage, cues) | hyphenated & ~looks_ahead
    return cues.take(final & ~passage.follows(cues.first, STOP | COMMA))


def _ends_field(passage: Passage, cues: Cues) -> np.ndarray:
    """The phrase ends with the cue, or the next field follows on the same line: "Asthma: no Gout: yes"."""
    colon = passage.colons.next_from(cues.stop + 1)
    names_field = (
        (colon <= cues.stop + 3) & (colon < len(passage.tokens)) & ~passage.has_shape(cues.stop, LOWER)
    )
    return np.asarray(passage.ends_phrase(cues) | names_field & (passage.breaks.count(cues.stop, colon) == 0))
