"""The training cases say what they mean to, and training learns from them."""

import json
import re
from datetime import date
from importlib.resources import files

from monitor.dates import resolve
from monitor.dates.speech import labeller
from monitor.dates.speech.rules import decide
from training import train
from training.marked import USUAL_DAY, read_marked


def test_the_weights_were_trained_on_todays_features_and_cases():
    stored = json.loads((files("monitor.dates.speech") / "weights.json").read_bytes())
    assert stored["fingerprint"] == train.fingerprint(), "Retrain: python -m training.train --public FOLDER"


def test_every_mark_is_on_a_spoken_day():
    lost = [c.text for c in read_marked() if sum(map(bool, c.marks().values())) != len(re.findall("[+#^@]", c.text))]
    assert lost == []


def test_the_rules_give_the_expected_date_from_the_marks():
    cases = [case for case in read_marked() if case.expected][::5]
    assert [case.text for case in cases if str(decide(case.follow()[1]).date or "none") != case.expected] == []


def test_a_labeller_trained_on_a_little_tells_a_plan_from_a_duration(monkeypatch):
    monkeypatch.setattr(train, "GENERATED", 150)
    weights = train.train(list(read_marked())[::20], [])
    monkeypatch.setattr(labeller, "weights", lambda: weights)
    assert resolve(["Take these for ten days.", "I'll see you in two weeks."], USUAL_DAY).date == date(2026, 9, 28)
