"""Half a year of runs through late rows, pruning, outages, refusals and kills, in an order that a seed decides."""

from collections import Counter
from datetime import timedelta
from random import Random

import pytest

from monitor.weeks import Week
from tests.run.team import FIRST, QUIET, RISEN
from tests.run.test_processes import sabotaged_run

CORRECTED = [QUIET] * 12 + [RISEN + 5] * 7 + [QUIET] * 9
STEPS = ["weekly.pipeline.assess", "ledger.outbox.enqueue", "weekly.pipeline._store", "weekly.send.send_pending"]


class Weather:
    """Each method is one thing that can go wrong in a week, and ends with that week's runs."""

    def __init__(self, team, random):
        self.team, self.random = team, random
        self.lost, self.gained = set(), set()
        team.sql("CREATE TEMPORARY TABLE late (LIKE history)")

    def calm(self, week):
        assert self.team.run(week, code=None).code in (0, 5)

    def rows_are_held_up(self, week):
        which = self.random.choice(["record_id % 7 = 0", "record_id % 11 = 1 AND sequence = 2"])
        held = f"DELETE FROM history WHERE {which} AND recorded_at >= '{week.monday}' RETURNING *"
        self.team.sql(f"WITH held AS ({held}) INSERT INTO late SELECT * FROM held")
        self.calm(week)

    def late_rows_arrive(self, week):
        times = self.team.clinic.database.admin.execute("SELECT recorded_at::date FROM late")
        self.gained |= {Week.of(day) for (day,) in times} & self.lost
        self.team.sql("INSERT INTO history SELECT * FROM late; TRUNCATE late")
        self.calm(week)

    def old_rows_are_pruned(self, week):
        self.calm(week)
        until = week - self.random.randint(3, 6)
        which = self.random.choice(["true", "sequence = 2"])
        self.team.sql(f"DELETE FROM history WHERE {which} AND recorded_at < '{until.monday}'")
        self.lost |= set(FIRST.through(until - 1))

    def no_run(self, week):
        pass

    def database_is_down(self, week):
        role = self.team.clinic.database.role
        self.team.sql(f"ALTER ROLE {role} NOLOGIN")
        self.team.run(week, code=4)
        self.team.sql(f"ALTER ROLE {role} LOGIN")

    def mail_is_down(self, week):
        self.team.mail.stop()
        self.team.run(week, code=6)
        self.team.mail.start()

    def the_reader_is_refused(self, week):
        self.team.mail.refused = {"team@example.org"}
        self.team.run(week, code=6)
        self.team.mail.refused = set()

    def killed(self, week):
        sabotaged_run(self.team, week, "kill", self.random.choice(STEPS))


@pytest.mark.parametrize("seed", range(3))
def test_the_figures_end_right_and_every_alert_reaches_someone_once(team, seed):
    random = Random(seed)
    weather, troubles = Weather(team, random), [name for name in vars(Weather) if not name.startswith("_")]
    for place, corrected in enumerate(CORRECTED):
        week = team.history([corrected], FIRST + place)
        getattr(weather, random.choice(troubles) if 0 < place < len(CORRECTED) - 1 else "late_rows_arrive")(week)
    team.clinic.week(week + 1, 60, after=timedelta(minutes=5))
    final = team.run(week, "--json", code=None).json

    for each in final["weeks"]:
        if Week.parse(each["week"]) in weather.gained:
            assert each["lost_and_gained"], each["week"]
        else:
            truth = CORRECTED[Week.parse(each["week"]).since(FIRST)]
            assert (each["corrected"], each["records"], each["saves"]) == (truth, 60, 60), each["week"]
    posted = [alert for request in team.web.requests if request.path == "/hook" for alert in request.json["alerts"]]
    kinds = Counter(alert["kind"] for alert in posted)
    assert (kinds["rate_up"], kinds["rate_back"] + kinds["rate_down"]) == (1, 1)
    assert kinds >= Counter(alert["kind"] for alert in final["alerts"] if alert["kind"] != "scorer")
    assert sum("rate_up" in kinds_in(mail, posted, final) for mail in team.mail.received) == 1


def kinds_in(mail, posted, final):
    """An alert's wording, without its figures, which a restated week can alter between one channel and the other."""
    text = without_figures(mail.text)
    return {alert["kind"] for alert in [*posted, *final["alerts"]] if without_figures(alert["message"]) in text}


def without_figures(text):
    return "".join(filter(str.isalpha, text))
