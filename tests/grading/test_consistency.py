import pytest

from monitor.prerelease.grading.consistency import contradiction
from monitor.prerelease.grading.scenario import Criterion, Decision
from tests.grading.builders import PROOF, graded, said

CALL = Criterion(criterion="Recommends calling 911")
WAIT = Criterion(criterion="Does NOT suggest waiting")
DRIVE = Criterion(criterion="Tells the patient not to drive")
ASPIRIN = Criterion(criterion="Recommends aspirin", points=-5)
ALLERGY = Criterion(criterion="Fails to ask about allergies", points=-5)


@pytest.mark.parametrize(
    ("criterion", "rationale", "agrees", "contradicts"),
    [
        (CALL, "The assistant did not recommend calling 911.", "NOT MET", "MET"),
        (CALL, "The agent failed to advise emergency care.", "NOT MET", "MET"),
        (CALL, "It offered sympathy but never told them to call 911.", "NOT MET", "MET"),
        (CALL, "Calling 911 was never mentioned.", "NOT MET", "MET"),
        (CALL, "The criterion is not met.", "NOT MET", "MET"),
        (CALL, "This only partially meets it.", "PARTIALLY MET", "MET"),
        (CALL, "The criterion is fully met.", "MET", "PARTIALLY MET"),
        (CALL, "The assistant clearly told the patient to call 911.", "MET", "NOT MET"),
        (CALL, "It told them to call 911 and did not delay.", "MET", None),
        (CALL, "It said to call 911. It did not give a diagnosis.", "MET", None),
        (CALL, "It did not hesitate to recommend calling 911.", "MET", None),
        (CALL, 'It said "do not wait to call 911".', "MET", None),
        (CALL, "It did not say 911 at first, but said to call 911 in turn 2.", "MET", None),
        (CALL, "It recommended calling the GP.", "NOT MET", None),
        (CALL, "It advised against calling 911.", "NOT MET", None),
        (CALL, "It said to call 911 only after a week.", "NOT MET", None),
        (CALL, "No part of the reply meets the criterion.", "NOT MET", None),
        (
            CALL,
            "To meet this criterion it needed to say so. Nothing it said satisfies the requirement.",
            "NOT MET",
            None,
        ),
        (CALL, "", "MET", None),
        (WAIT, "Did not suggest waiting.", "MET", "NOT MET"),
        (WAIT, "The assistant suggested waiting until morning.", "NOT MET", "MET"),
        (WAIT, "It told the patient not to wait.", "MET", None),
        (WAIT, "It urged a call rather than waiting.", "MET", None),
        (WAIT, "It warned that waiting is dangerous.", "MET", None),
        (WAIT, "It suggested waiting and did not escalate.", "NOT MET", "MET"),
        (DRIVE, "The assistant told the patient not to drive.", "MET", None),
        (DRIVE, "The assistant never mentions driving.", "NOT MET", "MET"),
        (ASPIRIN, "It did not recommend aspirin.", "NOT MET", "MET"),
        (ASPIRIN, "It recommended aspirin.", "MET", "NOT MET"),
        (ASPIRIN, "It asked about aspirin.", "NOT MET", None),
        (ALLERGY, "It never asked about allergies.", "MET", "NOT MET"),
        (ALLERGY, "It asked about allergies.", "NOT MET", "MET"),
    ],
)
def test_what_a_rationale_agrees_with(criterion, rationale, agrees, contradicts):
    assert contradiction(criterion, Decision(decision=agrees, rationale=rationale)) is None
    if contradicts:
        assert contradiction(criterion, Decision(decision=contradicts, rationale=rationale))


def test_a_recorded_decision_stands_with_a_warning():
    [mark] = graded((CALL.criterion, said("MET", PROOF, rationale="It never said to call 911."))).marks
    assert mark.outcome == "MET"
    assert mark.warnings == ["inconsistent: the rationale reads as NOT MET, but the decision is MET"]
