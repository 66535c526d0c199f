"""The sections that say where corrections come from: rules, kinds, sites and delays."""

from collections import Counter
from collections.abc import Iterable, Mapping

from monitor.figures import NONE, Figures, count_by, ranked, rates, total
from monitor.judge.segments import POOLED_WEEKS
from monitor.rates import Rate
from monitor.render.page import Cell, Section, Table
from monitor.render.report import Report
from monitor.render.words import Words, label, percent

MOST_ROWS = 12
LEAST_RECORDS_TO_NAME_A_SITE = 5
DELAY_STEPS = (15, 60, 24 * 60, 3 * 24 * 60)


def share_cell(rate: Rate, words: Words, *, bar: bool = False) -> Cell:
    return Cell(percent(rate.value), words.count(rate), rate.value if bar else None) if rate.of else Cell("–")


def rate_cells(rate: Rate, words: Words) -> list[Cell]:
    return [share_cell(rate, words), Cell(words.interval(rate) if rate.of else "–")]


def rate_cell(rate: Rate, words: Words) -> Cell:
    """The rate with its interval, where a table has no room for a column more."""
    return Cell(percent(rate.value), f"{words.count(rate)}\n{words.interval(rate)}") if rate.of else Cell("–")


def pooled(report: Report) -> tuple[Figures, int]:
    """Recent sound weeks, since one week has too few corrections to divide up. A backfill pools its range."""
    weeks = report.weeks if report.is_backfill else report.weeks[-POOLED_WEEKS:]
    sound = [judged.figures for judged in weeks if judged.is_sound and judged.week not in report.older]
    return total(sound), len(sound)


def rules(report: Report, recent: Figures, weeks: int, words: Words) -> Section | None:
    title, week, usual = words("rules.title"), report.last.figures, report.verdict.usual
    if not report.config.history.rule:
        return None if report.config.history.name else Section(title, notes=[words("rules.how_to_record")])
    now, before, own, own_now = week.rules, usual.rules, recent.rule_rates, week.rule_rates
    names = ranked(now) + [name for name in ranked(before + recent.rules) if name not in now]
    if not names:
        return None
    headings = [words(f"rules.{key}", weeks=weeks) for key in ("rule", "share", "usual", "corrected", "pooled")]
    rows = [
        [
            Cell(label(name)),
            share_cell(Rate(now[name], week.records), words, bar=True),
            share_cell(Rate(before[name], usual.records), words, bar=True),
            share_cell(Rate() if report.last.faults else own_now.get(name, Rate()), words),
            rate_cell(own.get(name, Rate()), words),
        ]
        for name in names[:MOST_ROWS]
    ]
    shares, corrections = (
        Table([headings[at] for at in columns], [[row[at] for at in columns] for row in rows])
        for columns in ((0, 1, 2), (0, 3, 4))
    )
    return Section(title, tables=[shares, corrections] if weeks else [shares], notes=_more(len(names), words))


def kinds(report: Report, recent: Figures, weeks: int, words: Words) -> Section | None:
    counts = count_by("kind", recent.corrections)
    if report.config.history.name or not counts.keys() - {NONE}:
        return None
    rows = [
        [Cell(words(f"kind.{kind}")), share_cell(Rate(counts[kind], recent.corrected), words, bar=True)]
        for kind in ranked(counts)
    ]
    headings = [words("kinds.kind"), words("kinds.share")]
    if report.config.history.rule:
        headings.append(words("kinds.rule"))
        for row, kind in zip(rows, ranked(counts), strict=True):
            by_rule = count_by("rule", Counter({key: n for key, n in recent.corrections.items() if key.kind == kind}))
            rule = ranked(by_rule)[0]
            row.append(Cell(label(rule), words.count(Rate(by_rule[rule], counts[kind]))))
    tables = [Table(headings, rows)]
    if len(forms := rates(recent.form_corrected, recent.form_records)) > 1:
        named = {words(f"form.{form}"): rate for form, rate in forms.items()}
        tables.append(_rate_table(words("kinds.form"), named, words))
    return Section(words("kinds.title"), tables=tables, notes=[words("pooled", weeks=weeks)])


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
    lead = [words("delay.late", late=late, days=days, interval=words.interval(late))] if late.of else []
    table = Table([words("delay.within"), words("delay.share"), words("column.interval")], rows)
    return Section(words("delay.title"), lead, [table], notes=[words("delay.pooled", weeks=len(weeks))])


def _rate_table(heading: str, named: Mapping[str, Rate], words: Words, flagged: Iterable[str] = ()) -> Table:
    rows = [[Cell(label(name), stands_out=name in flagged), *rate_cells(rate, words)] for name, rate in named.items()]
    return Table([heading, words("column.corrected"), words("column.interval")], rows)


def _more(names: int, words: Words) -> list[str]:
    return [words("more", count=names - MOST_ROWS)] if names > MOST_ROWS else []
