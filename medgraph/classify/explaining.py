"""Explaining one document: which labels to set side by side, and the reason for each that was given."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from medgraph.classify.core.decision import Decision
from medgraph.classify.core.scorer import Scorer, Shares
from medgraph.classify.explanation import Explanation, Reason, shortened
from medgraph.classify.gathering import Gathering
from medgraph.extract.mentions import Reading

_ROWS_IN_A_REASON = 8


def explain_reading(
    reading: Reading,
    text: str,
    scorer: Scorer,
    decision: Decision,
    classes: Sequence[Any],
    names: Sequence[str | None] | None,
    asked: int | None,
) -> Explanation:
    """`asked` is the class to explain, if not the likeliest."""
    corpus, (mentions,) = scorer.corpus(reading, [text]), reading.records()
    found = scorer.scores(corpus)
    whole = decision.of_all_classes(found, len(classes))
    scores, chances = whole.values[0], decision.probabilities(whole)[0].round(6)
    weighed = [column for column in found.classes()[0].tolist() if column >= 0]
    ranked = sorted(weighed, key=lambda column: -scores[column])
    chosen = set(decision.answers(found, len(classes)).chosen.indices.tolist())
    given = [column for column in ranked if column in chosen]

    contested = decision.thresholds is None
    # With a target, the one label that is given need not be the likeliest.
    best = next(iter(given if contested and given else ranked), 0) if asked is None else asked
    others = [column for column in ranked if column != best]
    if asked is None:  # the runner-up is a label that was not given, if there is one
        others.sort(key=chosen.__contains__)
    rival = next(iter(others), None)

    traced = [column for column in dict.fromkeys([best, *others[:1], *given]) if column in weighed]
    shares = scorer.shares(corpus, reading, traced) if traced else Shares(np.empty(0))

    def gathered(label: int, against: int | None) -> Gathering:
        own = shares.of_columns([traced.index(each) if each in traced else None for each in (label, against)])
        if label not in traced:  # nothing in the text put it on the shortlist
            own.baseline[0] = scores[label]
        return Gathering(own, reading, mentions, contested)

    def reason(label: int) -> Reason:
        own = gathered(label, rival if contested and label != rival else None)
        evidence = shortened(own.evidence(), _ROWS_IN_A_REASON)
        name = names[label] if names else None
        return Reason(
            classes[label],
            name,
            float(chances[label]),
            float(scores[label]),
            *own.deciding_sentence(text),
            evidence,
        )

    main, answered = gathered(best, rival), asked is not None or bool(found.known[0] and ranked)
    return Explanation(
        classes[best] if answered else None,
        float(chances[best]) if answered else None,
        float(scores[best]),
        classes[rival] if answered and rival is not None else None,
        float(chances[rival]) if answered and rival is not None else None,
        0.0 if rival is None else float(scores[rival]),
        main.evidence(),
        text,
        mentions,
        None if contested else [classes[column] for column in given],
        names[best] if names and answered else None,
        *main.deciding_sentence(text),
        list(map(reason, given)),
    )
