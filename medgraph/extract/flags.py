"""The table of mention flags. Output, the database and the classifiers all follow it."""

from collections.abc import Sequence
from typing import NamedTuple

from medgraph.extract.context import family, history, hypothetical, negation, uncertainty
from medgraph.extract.context.scopes import Rule


class Flag(NamedTuple):
    name: str  # in a mention, and on MENTIONS
    cue_field: str  # where a mention quotes the words that set the flag
    rules: Sequence[Rule]
    affirmed: bool  # whether the mention is still a finding of the patient's


FLAGS = (
    Flag("negated", "cue", negation.RULES, affirmed=False),
    Flag("family", "family_cue", family.RULES, affirmed=False),
    Flag("uncertain", "uncertain_cue", uncertainty.RULES, affirmed=True),
    Flag("hypothetical", "hypothetical_cue", hypothetical.RULES, affirmed=False),
    Flag("historical", "historical_cue", history.RULES, affirmed=True),
)
UNAFFIRMED = tuple(flag.name for flag in FLAGS if not flag.affirmed)

# What is counted for each document and concept. `count` and the unaffirmed flags share out the mentions:
# one with several of those flags counts under the first. An affirmed flag counts some of `count` again,
# and `opening` any mention in the title or first words.
CHANNELS = ("count", *(flag.name for flag in FLAGS), "opening")
