"""A clinic whose people save, skim and reword, written record by record into a real history table."""

from datetime import UTC, timedelta
from random import Random

import pytest

from monitor import Monitor
from monitor.weeks import Week
from tests.clinic import WHOLE_NOTES, monday_after

FIRST = Week.parse("2026-W02")
NOTE = "# History\nCough.{remark}\n\n# Medications\n- Warfarin {dose} mg\n\n# Next appointment\n{line}"
REMARKS = ("Afebrile.", "Chest is clear.", "Sleeps badly.", "Walks unaided.", "No rash.", "Eats well.")


class Practice:
    def __init__(self, clinic):
        self.clinic, self.weeks, self._chance, self._id = clinic, 0, Random(1), 0
        self.configure()

    def configure(self, more="", knows_clinicians=True):
        history = {"clinician": "author"} if knows_clinicians else {}
        self.clinic.configure(more, **WHOLE_NOTES, segment="site", release="release", **history)

    def work(self, weeks, *sites):
        """Each site is a dict of the arguments of `_record`, with its weekly `records`."""
        versions = []
        for _ in range(weeks):
            for site in sites:
                habits = {"site": "Main"} | site
                for place in range(habits.pop("records")):
                    day = habits.get("first_day", 0)
                    at = (FIRST + self.weeks).start(UTC) + timedelta(
                        days=day + place % (5 - day), hours=8, minutes=place
                    )
                    versions += self._record(at, place % 3, **habits)
            self.weeks += 1
        self.clinic.add(versions)

    def monitor(self):
        return Monitor(self.clinic.path, self.as_of)

    @property
    def as_of(self):
        return monday_after(FIRST + self.weeks - 1)

    def report(self, code=0):
        return self.clinic.report(FIRST + self.weeks - 1, code=code)

    def compare(self, *options, code=0):
        return self.clinic.json("compare", "v1", "v2", *options, "--as-of", self.as_of, code=code)

    def _record(
        self,
        at,
        who,
        site,
        wrong=0.05,
        edited=0.3,
        autosave=False,
        unread=0,
        rewords=0,
        drug=0,
        release="v1",
        first_day=0,
        in_batches=False,
    ):
        """`rewords` is how often the site's first clinician changes a line that was right."""
        self._id += 1
        happens = self._chance.random
        is_read = happens() >= unread
        line = "19 October" if is_read and happens() < (rewords if rewords and not who else wrong) else "12 October"
        remark = f" {self._chance.choice(REMARKS)}" if is_read and happens() < edited else ""
        dose = 10 if is_read and happens() < drug else 5
        saves = [("", 5, line), (remark, dose, line)] if autosave else [(remark, dose, line)]
        wait = timedelta(minutes=10, seconds=7 * who) if is_read else timedelta(seconds=4)
        if in_batches and not is_read:
            wait = at.replace(hour=18, minute=0) + timedelta(seconds=self._id % 200) - at
        return [
            {
                "record_id": self._id,
                "sequence": step,
                "recorded_at": at + (wait + timedelta(seconds=step - 1) if step else timedelta()),
                "author": f"dr {site} {who}" if step else "ai",
                "note": NOTE.format(remark=remark, dose=dose, line=line),
                "site": site,
                "release": release,
            }
            for step, (remark, dose, line) in enumerate([("", 5, "12 October"), *saves])
        ]


@pytest.fixture
def practice(clinic):
    return Practice(clinic)
