"""Simulated clinics through the product's own `judge`: python -m benchmarks.alerts [--seed N] [--runs N] [PART ...]

The parts are the functions that the last lines list. docs/measurements.md holds the figures.
"""

import argparse
import time
from collections import Counter
from dataclasses import replace
from itertools import product
from statistics import mean, median

import numpy as np

from monitor.judge.comparison import compare
from monitor.judge.sides import Side
from monitor.judge.verdict import judge
from tests.judge.clinics import AUTOSAVE, ONE_SAVE, Clinic, steady, step
from tests.judge.weeks import (
    FIRST,
    PLAIN,
    RULE_SHARES,
    config,
    judged,
    measured,
    simulated_counts,
    simulated_rules,
    sound_clinic,
    told,
    week,
)

SEED = 2027
"""The constants were tuned on seed 1."""
SCENARIOS = list(product((40, 157, 1000, 20_000), (0.0, 0.15, 0.3)))
RUNS = 100
YEAR = 52
BEFORE = 26
LONGEST_WAIT = 26


def row(*cells):
    print("|", " | ".join(f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells), "|", flush=True)


def histories(chance, size, wobble, factors, correlation=0.0):
    """The alerts of each run."""
    for _ in range(RUNS):
        counts = simulated_counts(chance, size, wobble, factors, correlation)
        yield judged([week(*pair) for pair in counts]).alerts


def wait(alerts, kind, onset):
    """1 is the first week of the change."""
    return next((at - onset + 1 for each, _, at in told(alerts) if each == kind and at >= onset), LONGEST_WAIT)


def a_year(runs, years, kinds=None):
    return mean(sum(kinds is None or alert.kind in kinds for alert in alerts) for alerts in runs) / years


def percent(outcomes):
    return f"{mean(outcomes):.0%}"


def verdicts(chance, clinic, weeks):
    settings = config(fields=clinic.fields)
    return [judge(measured(clinic.weeks(chance, weeks)), settings) for _ in range(RUNS)]


def since_the_change(verdict, *kinds):
    return [alert for alert in verdict.alerts if alert.kind in kinds and alert.week >= FIRST + BEFORE]


def median_wait(runs, kind):
    return f"{median(wait(run.alerts, kind, BEFORE) for run in runs):g}"


def quiet(chance):
    """Nothing changes at 12 sites with 36 clinicians, 5 fields and 7 rules. Every alert of any kind is false."""
    fields = {f"field {share}": steady(share) for share in (0.03, 0.08, 0.12, 0.2, 0.35)}
    row("records a site", "wobble", "correlation", "false alerts a year", "of which")
    for size, wobble, correlation in product((13, 60), (0.15, 0.3), (0, 0.5)):
        clinic = Clinic(12, size, fields=fields, wobble=wobble, correlation=correlation, has_rules=True)
        alerts = [alert for verdict in verdicts(chance, clinic, 8 + 2 * YEAR) for alert in verdict.alerts]
        kinds = Counter(("field " if alert.field else "") + alert.kind for alert in alerts)
        each = ", ".join(f"{kind} {count / RUNS / 2:.2f}" for kind, count in kinds.most_common())
        row(size, wobble, correlation, len(alerts) / RUNS / 2, each)


def saving(chance):
    """157 records a week, for 26 weeks and then 13 changed ones."""
    scenarios = {
        "5% to 10%, autosave": Clinic(rate=step(0.05, 0.1, BEFORE), alone=steady(AUTOSAVE)),
        "5% to 10%, one save": Clinic(rate=step(0.05, 0.1, BEFORE), alone=steady(ONE_SAVE), edited=0.92),
        "5% to 20%, one save": Clinic(rate=step(0.05, 0.2, BEFORE), alone=steady(ONE_SAVE), edited=0.92),
        "autosave turned on": Clinic(rate=steady(0.12), alone=step(0.23, AUTOSAVE, BEFORE)),
        "autosave turned off": Clinic(rate=steady(0.12), alone=step(AUTOSAVE, ONE_SAVE, BEFORE), edited=0.92),
        "8% to 12%, more other edits": Clinic(rate=step(0.08, 0.12, BEFORE), alone=step(0.7, 0.25, BEFORE)),
        "12% to 5%": Clinic(rate=step(0.12, 0.05, BEFORE)),
    }
    kinds = ("rate_up", "rate_down", "saving", "scorer")
    row("scenario", "median wait: rate_up", "rate_down", "saving", *(f"runs with {kind}" for kind in kinds))
    for name, clinic in scenarios.items():
        runs = verdicts(chance, replace(clinic, habits=0), BEFORE + 13)
        shares = (percent(bool(since_the_change(run, kind)) for run in runs) for kind in kinds)
        row(name, *(median_wait(runs, kind) for kind in kinds[:3]), *shares)


def sites(chance):
    """12 sites of 60 records a week at 5%, with three clinicians each."""
    scenarios = {
        "one site to 20%, clinicians alike": Clinic(12, 60, rate=step(0.05, 0.2, BEFORE, [0]), habits=0),
        "one site to 20%": Clinic(12, 60, rate=step(0.05, 0.2, BEFORE, [0])),
        "one site to 20%, one save": Clinic(12, 60, rate=step(0.05, 0.2, BEFORE, [0]), alone=steady(ONE_SAVE)),
        "one clinician starts to reword half": Clinic(12, 60, eager=0.5, eager_from=BEFORE),
        "one clinician has always reworded half": Clinic(12, 60, eager=0.5),
        "every site doubles": Clinic(12, 60, rate=step(0.05, 0.1, BEFORE)),
        "one site turns autosave on": Clinic(12, 60, rate=steady(0.12), alone=step(0.23, AUTOSAVE, BEFORE, [0])),
    }
    row("scenario", "alerts on that site", "median wait", "dated to within a week", "one clinician", "on other sites")
    for name, clinic in scenarios.items():
        runs = [
            [each for each in run.alerts if each.kind == "segment"] for run in verdicts(chance, clinic, BEFORE + 13)
        ]
        own = [[alert for alert in alerts if alert.subject == "site 0"] for alerts in runs]
        began = FIRST + (BEFORE if "always" not in name else 0)
        firsts = [first for alerts in own if (first := next((each for each in alerts if each.week >= began), None))]
        row(
            name,
            float(mean(map(len, own))),
            f"{median(wait(alerts, 'segment', began.since(FIRST)) for alerts in own):g}",
            percent(abs(first.since.since(began)) <= 1 for first in firsts) if firsts else "-",
            percent(first.one_clinician for first in firsts) if firsts else "-",
            float(mean(map(len, runs)) - mean(map(len, own))),
        )


def several(chance):
    """12 sites of 60 records a week at 5%. Some go to 20% together."""
    row("sites that jump", "named within 3 weeks", "within 8", "other sites named")
    for count in (2, 4, 6, 9, 12):
        runs = verdicts(chance, Clinic(12, 60, rate=step(0.05, 0.2, BEFORE, range(count))), BEFORE + 8)
        alerts = [each for run in runs for each in since_the_change(run, "segment")]
        own = [each for each in alerts if int(each.subject.split()[1]) < count and not each.is_fall]
        named = (sum(each.week < FIRST + BEFORE + weeks for each in own) / count / RUNS for weeks in (3, 8))
        row(count, *(f"{share:.0%}" for share in named), (len(alerts) - len(own)) / RUNS)


def joining(chance):
    """Six sites of 100 records a week at 5%, and one at 25% that comes or goes."""

    def rates(times=1):
        return lambda week, site, _: (0.05 if site else 0.25) * (times if week >= BEFORE else 1)

    def first_site(before, after):
        return lambda week, site: 1 if site else after if week >= BEFORE else before

    scenarios = {
        "the mix stays": (first_site(1, 1), rates()),
        "it joins": (first_site(0, 1), rates()),
        "it joins, as large as all the others": (first_site(0, 6), rates()),
        "it closes": (first_site(1, 0), rates()),
        "it grows fourfold": (first_site(1, 4), rates()),
        "it joins, and every rate doubles": (first_site(0, 1), rates(2)),
        "it closes, and every rate doubles": (first_site(1, 0), rates(2)),
    }
    row("scenario", "runs with rate_up in half a year", "with rate_down", "median wait: rate_up")
    for name, (busy, rate) in scenarios.items():
        runs = verdicts(chance, Clinic(7, 100, busy, rate=rate), BEFORE + 26)
        shares = (percent(bool(since_the_change(run, kind)) for run in runs) for kind in ("rate_up", "rate_down"))
        row(name, *shares, median_wait(runs, "rate_up"))


def review(chance):
    """12 sites of 50 records a week at 10%. Two thirds of drafts go unread for 13 weeks, and are then read again."""
    row("where", "unread before", "review within 2 weeks", "any fall announced", "a rise once it is over", "broken")
    for (name, where), usual in product((("everywhere", 12), ("at 3 sites", 3), ("at 1 site", 1)), (0.02, 0.1)):

        def unread(week, site, where=where, usual=usual):
            return 2 / 3 if BEFORE <= week < BEFORE + 13 and site < where else usual

        runs = verdicts(chance, Clinic(12, 50, rate=steady(0.1), unread=unread), BEFORE + 21)
        later = [since_the_change(run, "rate_down", "rate_up", "segment") for run in runs]
        over = FIRST + BEFORE + 13
        row(
            name,
            f"{usual:.0%}",
            percent(wait(run.alerts, "review", BEFORE) <= 2 for run in runs),
            percent(any(alert.is_fall and alert.week < over for alert in alerts) for alerts in later),
            percent(any(not alert.is_fall and alert.week >= over for alert in alerts) for alerts in later),
            percent(bool(since_the_change(run, "scorer")) for run in runs),
        )


def rollouts(chance):
    """12 sites of 50 records a week. Four are at 20% and the rest at 5%. v2 is compared with v1 every week for 13."""

    def rates(piloted, drift=1, usual=0.2, others=0.05):
        def rate(week, site, release):
            return (others if site >= 4 else piloted if release == "v2" else usual) * (drift if week >= BEFORE else 1)

        return rate

    def by_site(week, site, _):
        return "v2" if week >= BEFORE and site < 4 else "v1"

    def by_clinician(week, site, who):
        return "v2" if week >= BEFORE and site < 4 and who == 0 else "v1"

    scenarios = {
        "20% to 12%": Clinic(rate=rates(0.12), release=by_site),
        "equal, piloted at the hard sites": Clinic(rate=rates(0.2), release=by_site),
        "equal, while every site rises by half": Clinic(rate=rates(0.2, 1.5), release=by_site),
        "20% to 12%, correlated weeks": Clinic(rate=rates(0.12), release=by_site, correlation=0.5),
        "equal, correlated weeks": Clinic(rate=rates(0.2), release=by_site, correlation=0.5),
        "equal, while every site falls by a third": Clinic(rate=rates(0.2, 2 / 3), release=by_site),
        "equal, wobble 0.3": Clinic(rate=rates(0.2), release=by_site, wobble=0.3),
        "equal, piloted by one clinician at each": Clinic(rate=rates(0.2), release=by_clinician),
        "20% to 12%, one save": Clinic(rate=rates(0.12), release=by_site, alone=steady(ONE_SAVE), edited=0.92),
        "20% to 30%": Clinic(rate=rates(0.3), release=by_site),
        "4% to 10%, beside sites at 25%": Clinic(rate=rates(0.1, usual=0.04, others=0.25), release=by_site),
        "equal at 4%, beside sites at 25%": Clinic(rate=rates(0.04, usual=0.04, others=0.25), release=by_site),
    }
    row("scenario", "ever different", "ever higher", "higher in week 7", "lower by week 6", "lower in week 6")
    for name, clinic in scenarios.items():
        runs = [
            [_compared(verdict.weeks[: BEFORE + weeks]) for weeks in range(1, 14)]
            for verdict in verdicts(chance, replace(clinic, sites=12, records=50), BEFORE + 13)
        ]
        row(
            name,
            percent("higher" in run or "lower" in run for run in runs),
            percent("higher" in run for run in runs),
            percent(run[6] == "higher" for run in runs),
            percent("lower" in run[:6] for run in runs),
            percent(run[5] == "lower" for run in runs),
        )


def _compared(weeks):
    """As on the Monday after the last, when that week is provisional."""
    weeks = [*weeks[:-1], replace(weeks[-1], measurement=replace(weeks[-1].measurement, settled=False))]
    old, new = (Side(name, [each for each in weeks if name in each.figures.releases], name) for name in ("v1", "v2"))
    comparison = compare(old, new, PLAIN)
    return comparison and comparison.outcome


def rate(chance):
    row("records, wobble", "false alarms a year", "with follow-ons", "correlated", "x2: median wait", "x1.5", "x0.5")
    for size, wobble in SCENARIOS:
        quiet = list(histories(chance, size, wobble, [1] * (8 + 2 * YEAR)))
        correlated = list(histories(chance, size, wobble, [1] * (8 + YEAR), correlation=0.5))
        waits = []
        for factor in (2, 1.5, 0.5):
            runs = histories(chance, size, wobble, [1] * BEFORE + [factor] * LONGEST_WAIT)
            waits.append(f"{median(wait(run, 'rate_up' if factor > 1 else 'rate_down', BEFORE) for run in runs):g}")
        shifts = ("rate_up", "rate_down")
        row(f"{size}, {wobble}", a_year(quiet, 2, shifts), a_year(quiet, 2), a_year(correlated, 1, shifts), *waits)


def after_a_rise(chance, size, wobble, factors, by):
    """The later alerts of the runs whose first one is the rise that begins at BEFORE, raised before week `by`."""
    for alerts in histories(chance, size, wobble, [1] * BEFORE + factors):
        if alerts and alerts[0].kind == "rate_up" and BEFORE <= alerts[0].week.since(FIRST) < BEFORE + by:
            yield alerts[1:]


def follow_on(chance):
    row(
        *("records, wobble", "stays doubled a year: no other alert", "false back", "false higher still"),
        *("median wait: rollback", "second doubling", "spike, then a shift: all three alerts"),
    )
    for size, wobble in product((40, 157, 1000), (0.0, 0.15, 0.3)):
        stays = list(after_a_rise(chance, size, wobble, [2] * YEAR, by=LONGEST_WAIT))
        rollback = after_a_rise(chance, size, wobble, [2] * 8 + [1] * LONGEST_WAIT, by=8)
        second = after_a_rise(chance, size, wobble, [2] * 8 + [4] * LONGEST_WAIT, by=8)
        spike = after_a_rise(chance, size, wobble, [4] + [1] * 4 + [2] * LONGEST_WAIT, by=1)
        row(
            f"{size}, {wobble}",
            percent(not later for later in stays),
            *(percent(bool(later) and later[0].kind == kind for later in stays) for kind in ("rate_back", "rate_up")),
            f"{median(wait(later, 'rate_back', BEFORE + 8) for later in rollback):g}",
            f"{median(wait(later, 'rate_up', BEFORE + 8) for later in second):g}",
            percent([alert.kind for alert in later[:2]] == ["rate_back", "rate_up"] for later in spike),
        )


def mix(chance):
    def runs(size, wobble, weekly_shares):
        for _ in range(RUNS // 2):
            sizes = chance.poisson(size, len(weekly_shares)).tolist()
            pairs = zip(sizes, weekly_shares, strict=True)
            yield judged([week(n // 20, n, rules=simulated_rules(chance, n, wobble, each)) for n, each in pairs]).alerts

    row("records, wobble", "false alarms a year", "median wait: 10% to 25%", "a 10% rule stops", "a 2% rule stops")
    for size, wobble in SCENARIOS:
        waits = []
        for rule, weight in ((3, 0.3), (3, 0), (5, 0)):
            moved = [weight if number == rule else share for number, share in enumerate(RULE_SHARES)]
            shifted = runs(size, wobble, [RULE_SHARES] * BEFORE + [moved] * LONGEST_WAIT)
            waits.append(f"{median(wait(alerts, 'rule_mix', BEFORE) for alerts in shifted):g}")
        row(f"{size}, {wobble}", a_year(runs(size, wobble, [RULE_SHARES] * (8 + YEAR)), 1, ["rule_mix"]), *waits)


def scorer(chance):
    row("records", "other drafts saved", "drafts with the line", "years", "broken weeks", "as last, provisional week")
    for size, (saving, with_line) in product((10, 40, 157, 20_000), ((0.6, 0.9), (0.15, 0.6), (0.95, 0.4))):
        settled, provisional = Counter(), Counter()
        for _ in range(RUNS):
            weeks = measured(list(sound_clinic(chance, size, YEAR, saving, with_line)))
            unsettled = [replace(each, settled=False) for each in weeks]
            for trips, history in ((settled, weeks), (provisional, unsettled)):
                trips.update(alert.subject for alert in judge(history, PLAIN).alerts if alert.kind == "scorer")
        row(size, f"{saving:.0%}", f"{with_line:.0%}", RUNS, dict(settled) or 0, dict(provisional) or 0)


def speed(chance):
    row("sites", "fields", "CPU ms: one year", "five years")
    for sites, size, fields in ((1, 157, 0), (12, 60, 5), (200, 100, 0), (200, 100, 50)):
        shares = {f"field {number}": steady(0.02 + number / 200) for number in range(fields)}
        weeks = measured(Clinic(sites, size, 1, fields=shares, habits=0, has_rules=True).weeks(chance, 5 * YEAR))
        times = []
        for years in (1, 1, 5):
            started = time.process_time()
            judge(weeks[: years * YEAR], config(fields=shares))
            times.append(round(1000 * (time.process_time() - started)))
        row(sites, fields, *times[1:])


if __name__ == "__main__":
    parts = {
        part.__name__: part
        for part in (quiet, saving, sites, several, joining, review, rollouts, rate, follow_on, mix, scorer, speed)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=SEED)
    parser.add_argument("--runs", type=int, default=RUNS)
    parser.add_argument("parts", nargs="*", metavar="PART")
    arguments = parser.parse_args()
    RUNS = arguments.runs
    if unknown := set(arguments.parts) - parts.keys():
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    for name in arguments.parts or parts:
        print(f"\n{name}")
        parts[name](np.random.default_rng(arguments.seed))
