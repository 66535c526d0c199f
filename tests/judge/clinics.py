"""A simulated clinic's weekly figures, with sites, clinicians, releases, fields and drafts that go unread."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from monitor.figures import NONE, Caseload, Cell, Correction, Delay, Draft, FieldFigures, Group
from tests.judge.weeks import simulated_rules, week

AUTOSAVE, ONE_SAVE = 0.95, 0.08
"""The share of the line's changes that are alone. With one save, 92% of notes are edited somewhere else too."""


@dataclass
class Clinic:
    """Each function is given the number of the week, from 0, and of the site. Spreads are of the log-odds."""

    sites: int = 1
    records: int = 157
    """At each site, in an average week."""
    busy: Callable = lambda week, site: 1
    """Times `records`. It is 0 before a site joins and after it closes."""
    clinicians: int = 3
    """At each site."""
    rate: Callable = lambda week, site, release: 0.05
    alone: Callable = lambda week, site: 0.7
    unread: Callable = lambda week, site: 0.02
    release: Callable = lambda week, site, clinician: NONE
    fields: dict[str, Callable] = field(default_factory=dict)
    edited: float = 0.3
    """The share of notes that are changed somewhere else."""
    habits: float = 0.5
    eager: float | None = None
    """The rate of the first site's first clinician, whatever the drafts are like."""
    eager_from: int = 0
    wobble: float = 0.15
    """Shared by all the sites. Each also has two thirds as much of its own."""
    correlation: float = 0.0
    has_rules: bool = False

    def weeks(self, chance, count):
        def each(function):
            return np.array([[[function(*at)] for at in _row(w, self.sites)] for w in range(count)])

        shape = (count, self.sites, self.clinicians)
        workload = chance.dirichlet([5] * self.clinicians, self.sites)
        records = chance.poisson(self.records * workload * each(self.busy), shape)
        habit = chance.normal(0, self.habits, shape[1:])
        releases = [
            [[self.release(*at, who) for who in range(shape[2])] for at in _row(w, self.sites)] for w in range(count)
        ]

        def chances(rates):
            rates = np.array(rates)
            odds = rates / (1 - rates) * np.exp(self._noise(chance, count) + habit - self.habits**2 / 2)
            return odds / (1 + odds)

        quick = chance.binomial(records, chances(each(self.unread)) if self.habits else each(self.unread))
        rates = chances(
            [[[self.rate(w, s, name) for name in site] for s, site in enumerate(row)] for w, row in enumerate(releases)]
        )
        if self.eager:
            rates[self.eager_from :, 0, 0] = self.eager
        changed = chance.binomial(records - quick, rates)
        corrected = chance.binomial(changed, each(self.alone))
        untouched = quick + chance.binomial(records - quick - changed, 1 - self.edited)
        fields = {name: chance.binomial(records - quick, chances(each(rate))) for name, rate in self.fields.items()}
        weeks = []
        for w in range(count):
            counts = (grid[w].tolist() for grid in (records, changed, corrected, untouched, quick))
            figures = _figures(releases[w], *counts, {name: grid[w].tolist() for name, grid in fields.items()})
            if self.has_rules:
                rules = simulated_rules(chance, figures.records, self.wobble)
                figures.drafts = +Counter({Draft(NONE, rule): fired for rule, fired in rules.items()})
            weeks.append(figures)
        return weeks

    def _noise(self, chance, count):
        noise = chance.normal(0, self.wobble, (count, 1, 1))
        if self.sites > 1:
            noise = noise + chance.normal(0, self.wobble * 2 / 3, (count, self.sites, 1))
        for place in range(1, count):
            noise[place] = self.correlation * noise[place - 1] + (1 - self.correlation**2) ** 0.5 * noise[place]
        return noise


def steady(share):
    return lambda *_: share


def step(before, after, at, sites=None):
    """From week `at` on, at those sites or at all."""
    return lambda week, site, *_: after if week >= at and (sites is None or site in sites) else before


def _row(number, sites):
    return [(number, site) for site in range(sites)]


def _figures(releases, records, changed, corrected, untouched, quick, fields):
    def summed(grid):
        return sum(map(sum, grid))

    figures = week(summed(corrected), summed(records), line_changed=summed(changed), drafts=Counter())
    review, cells, sampled = figures.review, figures.cells, figures.sampled
    review.records, review.untouched, review.quick = figures.records, summed(untouched), summed(quick)
    figures.saves = figures.saved
    for name, grid in fields.items():
        figures.fields[name] = FieldFigures(figures.records, summed(grid), sampled=sampled, found=sampled)
    for site, team in enumerate(releases):
        segment = f"site {site}" if len(releases) > 1 else NONE
        for who, release in enumerate(team):
            if not (size := records[site][who]):
                continue
            cell, group = Cell(segment, release, NONE), Group(segment, release)
            hits, alone = changed[site][who], corrected[site][who]
            figures.drafts[Draft(release, NONE)] += size
            figures.corrections[Correction(release, NONE, "moved_days", 30)] += alone
            figures.delays[Delay(release, 30)] += hits
            figures.segment_records[segment] += size
            figures.segment_corrected[segment] += alone
            figures.clinicians[Caseload(segment, release, size, hits, alone, False)] += 1
            cells.records[cell] += size
            cells.changed[cell] += hits
            cells.corrected[cell] += alone
            review.group_records[group] += size
            review.group_untouched[group] += untouched[site][who]
            review.group_quick[group] += quick[site][who]
            for name, grid in fields.items():
                figures.fields[name].cell_changed[cell] += grid[site][who]
                figures.fields[name].clinicians[Caseload(segment, release, size, grid[site][who], 0, False)] += 1
    return figures
