"""The rules for `uncertain`: the patient may have it."""

import numpy as np

from medgraph.extract.context.cues import Cues
from medgraph.extract.context.scopes import Passage, Scopes, joined
from medgraph.extract.text.tokens import COLON, COMMA, ITEM, START, STOP

REACH_FORWARD = 6
REACH_BACK = 3


def verdict(passage: Passage) -> Scopes:
    # Sepsis unlikely.
    cues = passage.cues("uncertain_verdict")
    return passage.previous_term(cues.take(passage.ends_phrase(cues)))


def cue_before(passage: Passage) -> Scopes:
    # Possible pneumonia or asthma.
    cues = passage.cues("uncertain_before").together_with(_before_mention(passage))
    return passage.forward(cues.take(~passage.follows(cues.stop, COMMA)), passage.clause_ends, REACH_FORWARD)


def differential(passage: Passage) -> Scopes:
    # DDx: migraine, mild concussion, meningitis.
    headings = passage.cues("differential_heading")  # but not "CBC with differential:"
    headings = headings.take(
        passage.follows(headings.first, STOP | ITEM) & passage.follows(headings.stop, COLON)
    )
    cues = passage.cues("differential").together_with(headings)
    return passage.forward(cues, passage.ends_at("contrast", "report"), REACH_FORWARD)


def cue_after(passage: Passage) -> Scopes:
    # Pneumonia or a mass cannot be excluded.
    ends = passage.clause_ends.together_with(passage.commas.positions, passage.cues.first_words("addition"))
    cues = passage.cues("uncertain_after", "uncertain_either_way").without(_before_mention(passage))
    return passage.backward(cues, ends, REACH_BACK)


def question_mark(passage: Passage) -> Scopes:
    # ?appendicitis
    # Appendicitis?                            But not: Appendicitis? Yes.
    before, after = _question_marks(passage)
    answered = passage.is_followed_by(after.first, "affirmed", "negated_verdict", "negated_answer")
    answered |= np.isin(after.first, [*passage.signs.answers_yes.first, *passage.signs.answers_no.first])
    answered &= ~passage.follows(after.first, START)
    ends = passage.clause_ends.together_with(passage.commas.positions)
    return joined([passage.forward(before, ends, reach=2), passage.previous_term(after.take(~answered))])


def either_side_of_versus(passage: Passage) -> Scopes:
    # Atelectasis versus pneumonia.            But not: aspirin versus warfarin.
    cues = passage.cues("versus")
    sides = [passage.previous_term(cues), passage.forward(cues, passage.item_ends, reach=2)]
    return passage.except_treatments(joined(sides))


# Where several rules reach a word, the first decides.
RULES = (
    verdict,
    cue_before,
    differential,
    cue_after,
    question_mark,
    either_side_of_versus,
)


def _before_mention(passage: Passage) -> Cues:
    """The "is likely" of "this is likely early pneumonia", but not of "pneumonia is likely in asthma"."""
    cues = passage.cues("uncertain_either_way")
    mention = passage.mention_starts.next_from(cues.stop)
    near = (mention - cues.stop <= 2) & (passage.item_ends.count(cues.stop, mention + 1) == 0)
    linked = passage.is_followed_by(cues.stop, "in", "preposition", "circumstance")
    return cues.take(near & ~linked)


def _question_marks(passage: Passage) -> tuple[Cues, Cues]:
    """Those that stand before the word that they doubt, and those that stand after it."""
    tokens = passage.tokens
    codes = np.frombuffer(tokens.raw, np.uint8)
    places = tokens.punctuation[codes[tokens.punctuation] == ord("?")]
    places = places[codes[places + 1] != ord("?")]  # the last of several
    word = tokens.start.searchsorted(places)
    last_end, next_start = np.where(word > 0, tokens.end[word - 1], 0), tokens.start.take(word, mode="clip")
    attached = codes[last_end] == ord("?")
    spaced = (next_start == places + len("? ")) & (codes[places + 1] == ord(" "))
    leads = (next_start == places + len("?")) | spaced & ~attached
    trails = attached | (places - last_end <= len(" (")) & (codes[last_end] == ord(" "))
    marks = Cues(word, word, places, places + 1)
    return marks.take(leads), marks.take(trails & ~leads)
