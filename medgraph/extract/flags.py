"""The table of mention flags. Output, the database and the classifiers all follow it."""

from typing import NamedTuple


class Flag(NamedTuple):
    name: str  # in a mention, and on MENTIONS
    cue_field: str  # where a mention quotes the words that set the flag
    affirmed: bool  # whether the mention is still a finding of the patient's
    counted_unless: tuple[str, ...] = ()  # flags that take the mention's count, where it has them too


FLAGS = (
    Flag("negated", "cue", affirmed=False),
    Flag("family", "family_cue", affirmed=False, counted_unless=("negated",)),
    Flag("uncertain", "uncertain_cue", affirmed=True, counted_unless=("negated", "family")),
)
UNAFFIRMED = tuple(flag.name for flag in FLAGS if not flag.affirmed)

# What is counted for each document and concept. `count` and the unaffirmed flags share out the mentions.
# An affirmed flag counts some of `count` again, and `opening` any mention in the title or first words.
CHANNELS = ("count", *(flag.name for flag in FLAGS), "opening")
