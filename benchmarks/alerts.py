"""Simulated clinics through the product's own `judge`: python -m benchmarks.alerts [--seed N] [PART ...]

The parts are rate, follow_on, mix, scorer and speed. docs/alerts.md holds the figures and says what they mean.
"""

import argparse
import time
from collections import Counter
from dataclasses import replace
from itertools import product
from statistics import mean, median

import numpy as np

from monitor.judge.verdict import judge
from tests.judge.weeks import (
    FIRST,
    RULE_SHARES,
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
    for size, (saving, with_line) in product((10, 40, 157, 20_000), ((0.6, 0.9), (0.15, 0.6))):
        settled, provisional = Counter(), Counter()
        for _ in range(RUNS):
            weeks = measured(list(sound_clinic(chance, size, YEAR, saving, with_line)))
            unsettled = [replace(each, settled=False) for each in weeks]
            for trips, history in ((settled, weeks), (provisional, unsettled)):
                trips.update(alert.subject for alert in judge(history).alerts if alert.kind == "scorer")
        row(size, f"{saving:.0%}", f"{with_line:.0%}", RUNS, dict(settled) or 0, dict(provisional) or 0)


def speed(chance):
    def with_names(figures, rules, sites):
        def spread(count):
            return +Counter(dict(enumerate(chance.multinomial(count, [1 / sites] * sites).tolist())))

        shares = RULE_SHARES if rules == len(RULE_SHARES) else [1 / rank for rank in range(1, rules + 1)]
        drafts = week(0, rules=simulated_rules(chance, figures.records, 0.15, shares)).drafts
        corrected = spread(figures.corrected)
        records = corrected + spread(figures.records - figures.corrected)
        return replace(figures, drafts=drafts, segment_records=records, segment_corrected=corrected)

    def milliseconds(weeks):
        started = time.process_time()
        judge(weeks)
        return 1000 * (time.process_time() - started)

    row("records", "rules", "sites", "other drafts saved", "CPU ms: one year", "five years")
    for size, rules, sites, saving in (
        (157, 7, 23, 0.6),
        (157, 7, 23, 0.15),
        (20_000, 7, 23, 0.6),
        (20_000, 1000, 1000, 0.6),
    ):
        weeks = measured([with_names(each, rules, sites) for each in sound_clinic(chance, size, 5 * YEAR, saving)])
        times = (min(milliseconds(weeks[: years * YEAR]) for _ in range(7)) for years in (1, 5))
        row(size, rules, sites, f"{saving:.0%}", *map(round, times))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (rate, follow_on, mix, scorer, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=SEED)
    parser.add_argument("parts", nargs="*", metavar="PART")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - parts.keys():
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    for name in arguments.parts or parts:
        print(f"\n{name}")
        parts[name](np.random.default_rng(arguments.seed))
