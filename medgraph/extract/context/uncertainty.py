"""The rules for `uncertain`: the patient may have it."""

from medgraph.extract.context.scopes import Passage, Scopes

REACH = 2


def verdict(passage: Passage) -> Scopes:
    """As in "Sepsis unlikely"."""
    cues = passage.cues("uncertain_verdict")
    return passage.previous_term(cues.take(passage.ends_phrase(cues)))


def cue_before(passage: Passage) -> Scopes:
    """As in "Possible pneumonia or asthma"."""
    return passage.forward(passage.cues("uncertain_before"), passage.clause_ends, REACH)


def cue_after(passage: Passage) -> Scopes:
    """As in "Pneumonia cannot be excluded"."""
    return passage.backward(passage.cues("uncertain_after"), REACH)


RULES = (verdict, cue_before, cue_after)
