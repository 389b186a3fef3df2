"""A case's explanation, with each place given as a note and the characters of that note."""

from dataclasses import replace
from typing import TypeVar

from medgraph._util.case_text import CaseText
from medgraph.classify.explanation import Evidence, Explanation, Reason

Argued = TypeVar("Argued", Explanation, Reason)


def by_note(explanation: Explanation) -> Explanation:
    if not isinstance(case := explanation.text, CaseText):
        return explanation
    reasons = [_located(reason, case) for reason in explanation.reasons]
    return replace(_located(explanation, case), reasons=reasons)


def _located(argued: Argued, case: CaseText) -> Argued:
    note, span = case.locate(*argued.sentence_span) if argued.sentence_span else (None, None)
    evidence = [_located_evidence(each, case) for each in argued.evidence]
    return replace(argued, evidence=evidence, note=note, sentence_span=span)


def _located_evidence(evidence: Evidence, case: CaseText) -> Evidence:
    places = [case.locate(*span) for span in evidence.spans]
    return replace(evidence, notes=[note for note, _ in places], spans=[span for _, span in places])
