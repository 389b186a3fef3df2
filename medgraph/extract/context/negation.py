"""The rules for `negated`: the note says that the patient does not have it.

Each rule names its list of cues in `data/context.toml`. To add a wording, edit that list.
"""

import numpy as np

from medgraph._util.arrays import positions_in
from medgraph.extract.context.cues import Cues
from medgraph.extract.context.places import Places
from medgraph.extract.context.scopes import Passage, Scopes, joined
from medgraph.extract.text.lexicon import FUNCTION_WORD, LOWER, NUMBER
from medgraph.extract.text.tokens import COLON, COMMA, DASH, ITEM, NEWLINE, PERIOD, QUESTION, START, STOP

# How many words a cue reaches across, not counting mentions, function words and numbers.
REACH_FORWARD = 6
REACH_BACK = 3


def affirmed_last_item(passage: Passage) -> Scopes:
    # No fever, cough present.                 An exception: the cough is affirmed.
    items = passage.previous_term(passage.cues("affirmed"))
    signed = passage.previous_term(passage.signs.affirming_previous)
    affirmed = joined([items.take(passage.follows(items.first, COMMA)), signed])
    return Scopes.exceptions(affirmed.first, affirmed.stop)


def sign_before(passage: Passage) -> Scopes:
    # (-) fever, chills
    # [ ] Asthma
    signs = passage.signs.denying_next
    return passage.forward(signs, passage.clause_ends, REACH_FORWARD)


def sign_after(passage: Passage) -> Scopes:
    # Vomiting (-)
    # Hepatitis B -ve
    return passage.previous_term(passage.signs.denying_previous)


def ticked_answer(passage: Passage) -> Scopes:
    # Gout: [ ] Yes [x] No
    # [ ] Yes [x] No  Gout
    answers = passage.signs.answers_no
    opens_line = passage.follows(answers.first, START | NEWLINE) & ~passage.follows(
        answers.stop, STOP | NEWLINE
    )
    before = passage.question(answers.take(~opens_line))
    return joined([before, passage.forward(answers.take(opens_line), passage.breaks, REACH_FORWARD)])


def cue_before(passage: Passage) -> Scopes:
    # Denies fever, chills or cough.
    cues = passage.cues("negated_before").together_with(_verbs_with_object(passage))
    cues = cues.without(_answers(passage)).without(_verdicts(passage)).without(_double_negatives(passage))
    scopes = passage.forward(cues, passage.clause_ends, REACH_FORWARD)
    return joined([_known_things(passage, scopes), _circumstances(passage, scopes), scopes])


def treatment_not_taken(passage: Passage) -> Scopes:
    # Not on warfarin for atrial fibrillation.     What it is for is not denied.
    ends = passage.clause_ends.together_with(passage.cues.first_words("preposition"))
    return passage.forward(passage.cues("negated_treatment"), ends, reach=1)


def cue_straight_before(passage: Passage) -> Scopes:
    # She is not pregnant.
    return passage.next_term(passage.cues("negated_near"))


def negative_result(passage: Passage) -> Scopes:
    # She had a negative HIV test.             But not: node negative cancer, or a negative chest film.
    cues = passage.cues("negated_result")
    opens = passage.follows(cues.first, STOP | ITEM | COMMA | COLON) | passage.has_shape(
        cues.first - 1, FUNCTION_WORD
    )
    named = (passage.tokens.gap[cues.stop] == 0) & passage.mention_starts.hold(cues.stop)
    cues = cues.take(opens & named)
    concepts = passage.mentions.value[passage.mentions.first.searchsorted(cues.stop)]
    return passage.next_term(cues.take(~passage.kinds.are(concepts, "anatomy", "procedure")))


def alternatives_after_not(passage: Passage) -> Scopes:
    # He was not dizzy, pale or jaundiced.
    cues = passage.cues("negated_near")
    alternative = passage.places_of("alternative").next_from(cues.stop)
    terms = passage.mention_starts.count(cues.stop, alternative) + passage.commas.count(
        cues.stop, alternative + 1
    )
    short_items = alternative - cues.stop <= 2 + terms
    listed = short_items & (alternative < passage.clause_ends.next_from(cues.stop))
    ends = passage.clause_ends.together_with(passage.cues.first_words("preposition"))
    return passage.forward(cues.take(listed & ~passage.follows(cues.stop, DASH)), ends, reach=0)


def negating_affix(passage: Passage) -> Scopes:
    # Afebrile overnight.
    words = passage.cues("negated_word")
    return Scopes.of(words, words.first, words.stop)


def answer(passage: Passage) -> Scopes:
    # Fever, chills: no
    return passage.question(_answers(passage))


def verdict(passage: Passage) -> Scopes:
    # HIV negative.
    return passage.previous_term(_verdicts(passage))


def free_of_symptom(passage: Passage) -> Scopes:
    # She remained pain free throughout.       But not: serum free thyroxine.
    cues = passage.cues("negated_state")
    rows = positions_in(passage.mentions.stop, cues.first)
    cues, rows = cues.take(rows >= 0), rows[rows >= 0]
    symptom = ~passage.kinds.are(passage.mentions.value[rows], "anatomy", "chemical", "procedure")
    return passage.previous_term(
        cues.take(symptom & (passage.tokens.gap[cues.first] == 0) & ~passage.mention_starts.hold(cues.stop))
    )


def outcome(passage: Passage) -> Scopes:
    # Her headache and dizziness resolved.
    # Ileus, resolved.                         But not: once the ileus has resolved.
    cues = passage.cues("negated_outcome").without(_verbs_with_object(passage))
    awaited = passage.places_of("awaited").last_before(cues.first)
    cues = cues.take((awaited < 0) | (passage.item_ends.count(awaited + 1, cues.first) > 0))
    set_apart = passage.follows(cues.first, COMMA | COLON)
    afterthoughts = passage.backward(cues.take(set_apart), passage.item_ends, REACH_BACK)
    return joined(
        [afterthoughts, passage.backward(cues.take(~set_apart), _subject_starts(passage), REACH_BACK)]
    )


def cue_after(passage: Passage) -> Scopes:
    # Sepsis was excluded.
    cues = passage.cues("negated_after").without(_verbs_with_object(passage))
    return passage.backward(cues, passage.item_ends, REACH_BACK)


def cue_after_list(passage: Passage) -> Scopes:
    # Jaundice, ascites and edema were absent.
    cues = passage.cues("negated_after_list").without(_verbs_with_object(passage))
    return passage.backward(cues, passage.clause_ends, REACH_BACK)


# Where several rules reach a word, the first decides.
RULES = (
    affirmed_last_item,
    sign_before,
    sign_after,
    ticked_answer,
    treatment_not_taken,
    cue_straight_before,
    negative_result,
    alternatives_after_not,
    negating_affix,
    answer,
    verdict,
    free_of_symptom,
    outcome,
    cue_after,
    cue_after_list,
    cue_before,
)


def _known_things(passage: Passage, denials: Scopes) -> Scopes:
    """What has a "the", "her" or "his" is there, unless the cue denies just that: "not have the flu"."""
    known = passage.known_things(denials, "determiner")
    return known.take(
        ~passage.places(passage.cues("negated_before", "negated_object").stop).hold(known.first)
    )


def _circumstances(passage: Passage, denials: Scopes) -> Scopes:
    """The treatment in "no fever on amoxicillin" is given."""
    after = passage.cues.first_words("circumstance") + 1
    return passage.treatments_at(after[denials.holding(after)[1]])


def _verbs_with_object(passage: Passage) -> Cues:
    """These look ahead where a mention follows at once, or nothing precedes: "CT ruled out appendicitis"."""
    verbs = passage.cues("negated_object")
    goes_on = passage.tokens.gap[verbs.stop] == 0
    opens = passage.follows(verbs.first, STOP | ITEM) & ~passage.has_shape(verbs.stop, FUNCTION_WORD)
    return verbs.take(goes_on & (passage.mention_starts.hold(verbs.stop) | opens))


def _double_negatives(passage: Passage) -> Cues:
    """The "without" of "cannot walk without pain"."""
    cues = passage.cues("without")
    inability = passage.places(passage.cues("inability").stop).last_before(cues.first + 1)
    near = (inability >= 0) & (cues.first - inability <= REACH_FORWARD)
    return cues.take(near & (passage.item_ends.count(inability, cues.first + 1) == 0))


def _subject_starts(passage: Passage) -> Places:
    """Where the subject of a verb may begin: "has gout and | the rash resolved"."""
    determiners = passage.cues.first_words("determiner")
    joined_on = passage.follows(determiners, COMMA) | passage.is_followed_by(determiners - 1, "conjunction")
    return passage.clause_ends.together_with(determiners[joined_on])


def _answers(passage: Passage) -> Cues:
    """A "no" after a colon or a question mark, in a table's next cell, or after the mention that fills its line."""
    cues, tokens = passage.cues("negated_answer", "negated_verdict"), passage.tokens
    cues = cues.take(_ends_field(passage, cues) & ~passage.follows(cues.first, START))
    between = tokens.characters(tokens.end[cues.first - 1], cues.start)
    in_cell = np.array(
        [("\t" in gap or "|" in gap or ".." in gap) and "\n" not in gap for gap in between], bool
    )
    ends_line = passage.follows(cues.stop, NEWLINE | START) & ~passage.follows(cues.stop, PERIOD)
    after_mention = passage.places(passage.mentions.stop).hold(cues.first) & (tokens.gap[cues.first] == 0)
    one_letter = cues.end - cues.start == 1
    return cues.take(
        passage.follows(cues.first, COLON | QUESTION) | in_cell | one_letter & ends_line & after_mention
    )


def _verdicts(passage: Passage) -> Cues:
    cues = passage.cues("negated_verdict")
    cues = cues.take(~passage.follows(cues.first, STOP | COMMA))
    looks_ahead = passage.is_followed_by(cues.first, "negated_before")
    hyphenated = passage.follows(cues.first, DASH) & ~passage.follows(cues.first, COLON)  # "seizure-free"
    numbered = passage.follows(cues.stop, PERIOD) & passage.has_shape(cues.stop, NUMBER)  # "Tylenol No. 3"
    final = _ends_field(passage, cues)
    return cues.take(np.where(looks_ahead, final & ~numbered, final | hyphenated))


def _ends_field(passage: Passage, cues: Cues) -> np.ndarray:
    """The phrase ends with the cue, or the next field follows on the same line: "Asthma: no Gout: yes"."""
    colon = passage.colons.next_from(cues.stop + 1)
    names_field = (
        (colon <= cues.stop + 3) & (colon < len(passage.tokens)) & ~passage.has_shape(cues.stop, LOWER)
    )
    names_field &= ~passage.follows(cues.stop, COLON) & (passage.breaks.count(cues.stop + 1, colon) == 0)
    return np.asarray(passage.ends_phrase(cues) | names_field)
