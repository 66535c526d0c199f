"""The sections that say where corrections come from: rules, kinds, sites and delays."""

from collections import Counter
from collections.abc import Iterable, Mapping

from monitor.figures import NONE, Figures, count_by, ranked, rates, total
from monitor.judge.segments import POOLED_WEEKS
from monitor.rates import Rate
from monitor.render.cells import BLANK, rate_cell, rate_cells, share_cell
from monitor.render.page import Cell, Section, Table
from monitor.render.report import Report
from monitor.render.words import Words, label

MOST_ROWS = 12
LEAST_RECORDS_TO_NAME_A_SITE = 5
RULES_UNDER_A_KIND = 2
DELAY_STEPS = (15, 60, 24 * 60, 3 * 24 * 60)


def pooled(report: Report) -> tuple[Figures, int]:
    """Recent sound weeks, since one week has too few corrections to divide up. A backfill pools its range."""
    weeks = report.weeks if report.is_backfill else report.weeks[-POOLED_WEEKS:]
    sound = [judged.figures for judged in weeks if judged.is_sound and judged.week not in report.older]
    return total(sound), len(sound)


def rules(report: Report, recent: Figures, weeks: int, words: Words) -> Section | None:
    history, week, usual = report.config.history, report.last.figures, report.verdict.usual
    title = words("rules.title_without_dates" if history.name else "rules.title")
    if not history.rule:
        return None if history.name else Section(title, notes=[words("rules.how_to_record")])
    now, before = week.rules, usual.rules
    names = ranked(now) + [name for name in ranked(before + recent.rules) if name not in now]
    if not names:
        return None
    this_week = words("rules.last_week" if report.is_range else "rules.this_week")
    shares = {
        this_week: [share_cell(Rate(now[name], week.records), words, bar=True) for name in names],
        words("rules.usual"): [share_cell(Rate(before[name], usual.records), words, bar=True) for name in names],
    }
    own_now, own = {} if report.last.faults else week.rule_rates, recent.rule_rates
    corrections = {this_week: [rate_cell(own_now.get(name, Rate()), words) for name in names]}
    if own != own_now:
        corrections[words("rules.pooled", weeks=weeks)] = [rate_cell(own.get(name, Rate()), words) for name in names]
    tables = [_columns(words("rules.rule"), names, shares)]
    if not weeks:
        return Section(title, tables=tables, notes=_more(len(names), words))
    tables.append(_columns(words("rules.own_rate"), names, corrections))
    return Section(title, tables=tables, notes=[words("pooled", weeks=weeks), *_more(len(names), words)])


def kinds(report: Report, recent: Figures, weeks: int, words: Words) -> Section | None:
    history, counts = report.config.history, count_by("kind", recent.corrections)
    if history.name or not counts.keys() - {NONE}:
        return None
    crossed, rows = rules_by_kind(recent), []
    for kind in ranked(counts):
        commonest = ranked(crossed[kind])[:RULES_UNDER_A_KIND] if history.rule else []
        under = [
            words("kinds.rule", rule=label(rule), count=words.count(Rate(crossed[kind][rule], counts[kind])))
            for rule in commonest
        ]
        share = share_cell(Rate(counts[kind], recent.corrected), words, bar=True)
        rows.append([Cell(words(f"kind.{kind}"), "\n".join(under)), share])
    tables = [Table([words("kinds.kind"), words("kinds.share")], rows)]
    if len(forms := rates(recent.form_corrected, recent.form_records)) > 1:
        named = {words(f"form.{form}"): rate for form, rate in forms.items()}
        tables.append(_rate_table(words("kinds.form"), named, words))
    notes = [words("pooled", weeks=weeks), *([words("kinds.note")] if history.rule else [])]
    return Section(words("kinds.title"), tables=tables, notes=notes)


def rules_by_kind(figures: Figures) -> dict[str, Counter[str]]:
    crossed: dict[str, Counter[str]] = {}
    for correction, count in sorted(figures.corrections.items()):
        crossed.setdefault(correction.kind, Counter())[correction.rule] += count
    return crossed


def sites(report: Report, recent: Figures, weeks: int, words: Words) -> Section | None:
    if not report.config.history.segment or not recent.records:
        return None
    own = merge_small(recent.segment_rates, words("sites.other"))
    flagged = {name: rate for name, rate in report.verdict.segments.items() if name in report.verdict.standing_out}
    everyone = sum(report.verdict.segments.values(), Rate())
    lead = [
        words("sites.stands_out", name=label(name), own=rate, others=everyone - rate)
        for name, rate in list(flagged.items())[:MOST_ROWS]
    ]
    names = sorted(own, key=lambda name: (name not in flagged, -own[name].interval()[0]))
    table = _rate_table(words("sites.site"), {name: own[name] for name in names[:MOST_ROWS]}, words, flagged)
    return Section(words("sites.title"), lead, [table], notes=[words("pooled", weeks=weeks), *_more(len(own), words)])


def merge_small(segments: Mapping[str, Rate], other: str) -> dict[str, Rate]:
    """A site with a handful of records could point to a patient."""
    merged: dict[str, Rate] = {}
    for name, rate in segments.items():
        shown = name if rate.of >= LEAST_RECORDS_TO_NAME_A_SITE else other
        merged[shown] = merged.get(shown, Rate()) + rate
    return merged


def delay(report: Report, words: Words) -> Section | None:
    """From settled weeks, as a provisional one has had no time for slow corrections."""
    weeks = [
        judged for judged in report.verdict.weeks[-POOLED_WEEKS:] if judged.is_sound and judged.measurement.settled
    ]
    delays = Counter[int]()
    for judged in weeks:
        for correction, count in judged.figures.corrections.items():
            delays[correction.within_minutes] += count
    if not report.rewrites or not delays:
        return None
    days, late = report.config.history.horizon_days, report.rewrites.late
    rows = []
    for step in (step for step in DELAY_STEPS if step < days * 24 * 60):
        within = Rate(sum(count for minutes, count in delays.items() if minutes <= step), delays.total())
        rows.append([Cell(words.duration(step)), share_cell(within, words, bar=True), Cell(words.interval(within))])
        if within.count == within.of:
            break
    lead = [words("delay.late", late=late, days=days, interval=words.interval(late))] if late.of else []
    table = Table([words("delay.within"), words("delay.share"), words("column.interval")], rows)
    return Section(words("delay.title"), lead, [table], notes=[words("delay.pooled", weeks=len(weeks))])


def _rate_table(heading: str, named: Mapping[str, Rate], words: Words, flagged: Iterable[str] = ()) -> Table:
    rows = [[Cell(label(name), stands_out=name in flagged), *rate_cells(rate, words)] for name, rate in named.items()]
    return Table([heading, words("column.corrected"), words("column.interval")], rows)


def _columns(heading: str, names: list[str], columns: dict[str, list[Cell]]) -> Table:
    """A column with nothing in it is left out."""
    kept = {title: cells for title, cells in columns.items() if any(cell != BLANK for cell in cells)}
    rows = zip([Cell(label(name)) for name in names[:MOST_ROWS]], *kept.values(), strict=False)
    return Table([heading, *kept], [list(row) for row in rows])


def _more(names: int, words: Words) -> list[str]:
    return [words("more", count=names - MOST_ROWS)] if names > MOST_ROWS else []
