"""The rules for `hypothetical`: a condition, a warning, a risk or a thing to prevent, which has not happened."""

import numpy as np

from medgraph._util.arrays import positions_in
from medgraph.extract.context import negation
from medgraph.extract.context.cues import Cues
from medgraph.extract.context.places import Places
from medgraph.extract.context.scopes import ANY_DISTANCE, Passage, Scopes, joined
from medgraph.extract.text.tokens import COLON, COMMA, ITEM, NEWLINE, START, STOP
from medgraph.ontology.hierarchy import pair

REACH = 6
_SHORTEST_LIST = 3  # commas


def condition(passage: Passage) -> Scopes:
    # Return if she has fever or vomiting.     But not: if her asthma worsens.
    scopes = passage.forward(passage.cues("condition"), _condition_ends(passage), REACH)
    return joined([passage.known_things(scopes, "possessive"), scopes])


def inverted_condition(passage: Passage) -> Scopes:
    # Call the ward should chest pain occur.
    cues = passage.cues("should")
    verb = passage.places_of("happens").next_from(cues.stop)
    inverted = (verb < passage.clause_ends.next_from(cues.stop)) & ~passage.is_followed_by(
        cues.stop, "possessive"
    )
    inverted &= passage.mention_starts.next_from(cues.stop) <= cues.stop + 1
    return passage.forward(cues.take(inverted), passage.places_of("happens"), REACH)


def risks_of_procedure(passage: Passage) -> Scopes:
    # The risks of surgery were explained, including bleeding, infection and stroke.
    cues = passage.cues("listing")
    sentence = passage.breaks.last_before(cues.first + 1)
    risks = passage.places_of("risks").count(sentence, cues.stop) > 0
    complications = passage.places_of("complications").count(sentence, cues.stop) > 0
    counselled = passage.places_of("counselling").count(sentence, passage.breaks.next_from(cues.stop)) > 0
    return passage.forward(cues.take(risks | complications & counselled), _full_stops(passage), ANY_DISTANCE)


def risk(passage: Passage) -> Scopes:
    # At risk of osteoporosis.
    ends = passage.clause_ends.together_with(passage.cues.first_words("risk_end"))
    cues = passage.cues("risk")
    trend = passage.places_of("trend").next_from(cues.stop)
    studied = (passage.item_ends.count(cues.stop, trend) == 0) & ~passage.follows(trend, STOP | ITEM | COMMA)
    return passage.forward(cues.take(~studied), ends, REACH)


def risks_in_consent(passage: Passage) -> Scopes:
    # We discussed the risk of bleeding, damage to the nerves, severe pain and stroke.
    # RISKS: Bleeding, infection.
    risks = passage.cues("risks")
    sentence = passage.breaks.last_before(risks.first + 1), passage.breaks.next_from(risks.stop)
    listed = (passage.places_of("counselling").count(*sentence) > 0) & passage.is_followed_by(
        risks.first, "risk"
    )
    heading = passage.follows(risks.stop, COLON)
    scopes = passage.forward(risks.take(listed | heading), passage.ends_at("contrast"), ANY_DISTANCE)
    return passage.except_treatments(scopes)


def named_as_risks(passage: Passage) -> Scopes:
    # Bleeding and infection were discussed as risks.
    return passage.backward(passage.cues("risks_after"), passage.clause_ends, ANY_DISTANCE)


def list_discussed(passage: Passage) -> Scopes:
    # We discussed bleeding, infection, stroke and death.
    cues = passage.cues("discussed")
    ends = passage.ends_at("contrast", "report", "possessive")
    long_list = passage.commas.count(cues.stop, ends.next_from(cues.stop)) >= _SHORTEST_LIST
    scopes = passage.forward(
        cues.take(long_list & passage.mention_starts.hold(cues.stop)), ends, ANY_DISTANCE
    )
    return passage.except_treatments(scopes)


def purpose_before(passage: Passage) -> Scopes:
    # Vaccinated against measles.
    # Watch for fever.
    ends = passage.clause_ends.together_with(passage.cues.first_words("risk_end"))
    scopes = passage.forward(passage.cues("purpose_before"), ends, reach=3)
    return passage.except_treatments(scopes)


def purpose_after(passage: Passage) -> Scopes:
    # Attended for glaucoma screening.
    cues = passage.cues("purpose_after")
    scopes = passage.previous_term(cues.take(~passage.follows(cues.first, COMMA | COLON | ITEM)))
    return passage.except_treatments(scopes)


def as_needed(passage: Passage) -> Scopes:
    # Ondansetron as needed for nausea.
    # Ondansetron for nausea as needed.
    cues = passage.cues("as_needed")
    ends = passage.clause_ends.together_with(passage.cues.first_words("preposition"))
    before = passage.previous_term(cues)
    before = before.take(passage.is_followed_by(before.first - 1, "preposition"))
    return passage.except_treatments(joined([passage.forward(cues, ends, reach=2), before]))


def advice_to_return(passage: Passage) -> Scopes:
    # She should return to the emergency room for fever or vomiting.
    orders = passage.cues("order")
    advice = passage.cues("advice").together_with(
        orders.take(passage.follows(orders.first, STOP | ITEM | COLON))
    )
    prepositions = passage.cues("preposition")
    reason = passage.places(prepositions.stop).next_from(advice.stop)
    ends = passage.clause_ends.together_with(passage.cues.first_words("appointment", "possessive"))
    planned = passage.places_of("appointment").count(advice.stop, reason) > 0
    near = (
        ~planned
        & (reason <= passage.clause_ends.next_from(advice.stop))
        & (reason - advice.stop <= 2 * REACH)
    )
    scopes = passage.forward(Cues(advice.first, reason, advice.start, advice.end).take(near), ends, REACH)
    return passage.except_treatments(scopes)


def sought_and_not_found(passage: Passage) -> Scopes:
    # Evaluate for pulmonary embolism. [...] There is no pulmonary embolism.
    sought = passage.forward(passage.cues("sought"), passage.clause_ends, reach=2)
    if not len(sought.first):
        return sought
    mentions, denials = passage.mentions, passage.scopes_of(negation.cue_before)
    in_document = pair(passage.tokens.document[mentions.first], mentions.value)
    denied = np.sort(in_document[denials.rows_at(mentions.first) >= 0])
    rows = sought.rows_at(mentions.first)
    asked = np.flatnonzero(rows >= 0)
    asked = asked[positions_in(denied, in_document[asked]) >= 0]
    return sought.take(rows[asked])._replace(first=mentions.first[asked], stop=mentions.stop[asked])


# Where several rules reach a word, the first decides.
RULES = (
    condition,
    inverted_condition,
    risks_of_procedure,
    risk,
    risks_in_consent,
    named_as_risks,
    list_discussed,
    purpose_before,
    purpose_after,
    as_needed,
    advice_to_return,
    sought_and_not_found,
)


def _condition_ends(passage: Passage) -> Places:
    """The main clause begins: "if fever develops | give paracetamol", "if febrile, | she has a bath"."""
    joined_on = passage.after_comma("addition")
    joined_on = joined_on[passage.is_followed_by(joined_on + 1, "pronoun", "patient")]
    return passage.ends_at("contrast", "consequence").together_with(
        passage.after_comma("subject", "patient"), joined_on
    )


def _full_stops(passage: Passage) -> Places:
    """The breaks less the semicolons, which often part the items of a long list."""
    at = passage.breaks.positions
    semicolon = np.frombuffer(passage.tokens.raw, np.uint8)[passage.tokens.end[at - 1]] == ord(";")
    return passage.breaks.only(~semicolon | passage.follows(at, START | NEWLINE))
