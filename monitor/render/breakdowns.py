"""The parts of the full report that say where corrections come from: rules, sites, releases, kinds and delays."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from monitor.figures import NONE, Figures, count_by, median, ranked, rates, total
from monitor.judge.habits import site_intervals
from monitor.judge.judged import POOLED_WEEKS, Judged, rate_of, rates_by
from monitor.judge.releases import recent_comparison
from monitor.rates import Rate
from monitor.render.compared import compared
from monitor.render.plots import Axis, Calendar, MixChart, Part, Row, RowChart, Slice, bar_chart, dot_charts
from monitor.render.report import Report
from monitor.render.review import review_part
from monitor.render.rewritten import rewritten_part
from monitor.render.watched import Watched
from monitor.render.words import Words, label

MOST_ROWS, MOST_LAYERS, MOST_FIELDS_BROKEN_DOWN = 12, 6, 6
LEAST_RECORDS_TO_NAME_A_SITE = 5
DELAY_STEPS = (15, 60, 24 * 60, 3 * 24 * 60)


def breakdowns(report: Report, words: Words) -> list[Part]:
    """The report's parts in order: fields that moved, the line, then other fields. Empty parts are left out."""
    line, fields = report.watched[0], [each for each in report.by_urgency if each.field][:MOST_FIELDS_BROKEN_DOWN]
    moved = [each for each in fields if each.urgency or each.verdict.standing_out]
    line_weeks = pooled_weeks(report, line)
    line_pool = total(judged.figures for judged in line_weeks)

    def where(each: Watched) -> Part | None:
        weeks = pooled_weeks(report, each)
        # Adding up the weeks is slow with many sites and fields, and a field usually has the same ones as the line.
        is_like_line = [judged.week for judged in weeks] == [judged.week for judged in line_weeks]
        pool = line_pool if is_like_line else total(judged.figures for judged in weeks)
        return _by_rule_site_and_release(report, each, pool, weeks, words)

    parts = [
        *(part for each in (*moved, line) for part in (where(each), _latest_release(report, each, words))),
        _rule_mix(report, words),
        _corrections(report, line_weeks, line_pool, words),
        review_part(report, words),
        rewritten_part(report.rewrites, words) if report.rewrites else None,
        *(where(each) for each in fields if each not in moved),
    ]
    return [part for part in parts if part]


def pooled_weeks(report: Report, each: Watched) -> list[Judged]:
    """Recent sound weeks, since one week has too few corrections to divide up. A period pools all of its own."""
    first = report.period.first if report.period else report.last.week - (POOLED_WEEKS - 1)
    return [each for each in each.weeks if each.week >= first and each.is_sound and each.week not in report.older]


def what_people_did(field: str, weeks: Sequence[Judged], words: Words) -> Iterator[str]:
    own = [judged.figures.fields[field] for judged in weeks]
    if kinds := sum((figures.kinds for figures in own), Counter[str]()):
        edits = words.listed([words(f"edit.{kind}", count=kinds[kind]) for kind in ranked(kinds)])
        share = median(sum((figures.percent_of_words for figures in own), Counter[int]()))
        yield words("card.edits", of=kinds.total(), weeks=len(weeks), edits=edits, share=share or 0)


def rules_by_kind(figures: Figures) -> dict[str, Counter[str]]:
    crossed: dict[str, Counter[str]] = {}
    for correction, count in sorted(figures.corrections.items()):
        crossed.setdefault(correction.kind, Counter())[correction.rule] += count
    return crossed


def merge_small(segments: Mapping[str, Rate], other: str) -> dict[str, Rate]:
    """Pool the sites that have only a handful of records, since naming one could point to a patient."""
    merged: dict[str, Rate] = {}
    for name, rate in segments.items():
        shown = name if rate.of >= LEAST_RECORDS_TO_NAME_A_SITE else other
        merged[shown] = merged.get(shown, Rate()) + rate
    return merged


def _by_rule_site_and_release(
    report: Report, each: Watched, pool: Figures, weeks: Sequence[Judged], words: Words
) -> Part | None:
    history, figure = report.config.history, each.figure
    groups, notes = {}, []
    for by in (by for by in ("rule", "segment", "release") if getattr(history, by)):
        named = rates_by(by, pool, figure, each.field)
        if by == "segment":
            rows = _site_rows(each, merge_small(named, words("by.other")), weeks)
        else:
            rows = [Row(label(name), rate) for name, rate in named.items()]
        rows.sort(key=lambda row: (row.tone != "worse", -row.rate.interval()[0]))
        groups[words(f"by.{by}")] = rows[:MOST_ROWS]
        notes += [words("by.more", by=words(f"by.{by}"), count=len(rows) - MOST_ROWS)] * (len(rows) > MOST_ROWS)
    title = words("by.title", name=each.name)
    hint = [words("by.how_to_record")] if not (history.rule or history.name or each.field) else []
    if not any(groups.values()):
        return Part(title, notes=hint) if hint else None
    charts = dot_charts(groups, rate_of(pool, figure, each.field), words)
    lead = list(_sites_that_stand_out(report, each, rates_by("segment", pool, figure, each.field), words))
    return Part(title, lead[:MOST_ROWS], charts=charts, notes=[words(f"by.{figure}", weeks=len(weeks)), *notes, *hint])


def _sites_that_stand_out(report: Report, each: Watched, sites: dict[str, Rate], words: Words) -> Iterator[str]:
    alerts = (alert for alert in report.verdict.alerts if (alert.kind, alert.field) == ("segment", each.field))
    for name, alert in {alert.subject: alert for alert in alerts}.items():
        if name in each.verdict.standing_out and name in sites:
            yield words(
                "by.stands_out" if alert.against_others else "by.fell" if alert.is_fall else "by.rose",
                name=words.site(name),
                day=words.day(alert.since.monday),
                own=sites[name],
                others=sum(sites.values(), Rate()) - sites[name],
            )


def _site_rows(each: Watched, sites: dict[str, Rate], weeks: Sequence[Judged]) -> list[Row]:
    intervals = site_intervals(sites, (judged.figures for judged in weeks), each.figure, each.field)
    return [
        Row(label(name), rate, "worse" if name in each.verdict.standing_out else "neutral", interval=intervals[name])
        for name, rate in sites.items()
    ]


def _latest_release(report: Report, each: Watched, words: Words) -> Part | None:
    comparison = recent_comparison(each.verdict, report.config) if each.verdict.weeks else None
    if not comparison:
        return None
    section = compared(comparison, report.config, words, in_full=False)
    is_named = each.field is not None or not report.config.fields
    title = section.title if is_named else words("compare.title_within", title=section.title, within=each.name)
    return Part(title, section.lead, tables=section.tables, notes=section.notes)


def _rule_mix(report: Report, words: Words) -> Part | None:
    fired = {judged.week: judged.figures.rules for judged in report.weeks if judged.figures.records}
    names = ranked(sum(fired.values(), Counter[str]()))
    if not report.config.history.rule or not names:
        return None
    layers = [(label(name), [name]) for name in names[:MOST_LAYERS]]
    if rest := names[MOST_LAYERS:]:
        layers.append((label(rest[0]) if len(rest) == 1 else words("by.other"), rest))
    calendar = Calendar(report.weeks[0].week, report.last.week)
    usual = sum((judged.figures.rules for judged in report.verdict.usual_weeks), Counter[str]())
    below, drawn = dict.fromkeys(fired, 0.0), []

    def share(counts: Counter[str], members: list[str]) -> Rate:
        return Rate(sum(counts[name] for name in members), counts.total())

    for name, members in layers:
        slices = []
        for week, counts in fired.items():
            if (rate := share(counts, members)).count:
                slices.append(Slice(calendar.edge(week), below[week], rate.value))
                below[week] += rate.value
        now, before = share(fired[max(fired)], members), share(usual, members)
        drawn.append((Row(name, now, remark=words("mix.usual", rate=before) if before.of else ""), slices))
    description = words("mix.description", dates=words.dates(max(fired)))
    chart = MixChart(description, drawn, calendar.pitch, Axis.reaching(1).ticks, calendar.ticks(words))
    return Part(words("mix.title_without_dates" if report.config.history.name else "mix.title"), mix=chart)


def _corrections(report: Report, weeks: Sequence[Judged], pool: Figures, words: Words) -> Part | None:
    charts = [*([] if report.config.history.name else _kinds(report, pool, words)), *_delay(report, weeks, words)]
    notes = [words("kinds.pooled", weeks=len(weeks))]
    return Part(words("kinds.title", name=label(words.line)), charts=charts, notes=notes) if charts else None


def _kinds(report: Report, pool: Figures, words: Words) -> Iterator[RowChart]:
    counts, crossed = count_by("kind", pool.corrections), rules_by_kind(pool)
    if not counts.keys() - {NONE}:
        return
    rows = [Row(words(f"kind.{kind}"), Rate(counts[kind], counts.total())) for kind in ranked(counts)]
    if report.config.history.rule:
        for place, kind in enumerate(ranked(counts)):
            rule = ranked(crossed[kind])[0]
            remark = words("kinds.rule", rule=label(rule), count=words.count(Rate(crossed[kind][rule], counts[kind])))
            rows[place] = rows[place]._replace(remark=remark)
    yield bar_chart(words("kinds.kind"), rows, words("kinds.note") if report.config.history.rule else "")
    if len(forms := rates(pool.form_corrected, pool.form_records)) > 1:
        rows = [Row(words(f"form.{form}"), rate) for form, rate in forms.items()]
        yield from dot_charts({words("kinds.form"): rows}, sum(forms.values(), Rate()), words)


def _delay(report: Report, weeks: Sequence[Judged], words: Words) -> Iterator[RowChart]:
    """How soon corrections come. Only settled weeks count, as the others have had no time for slow corrections."""
    delays = Counter[int]()
    for judged in weeks:
        for correction, count in judged.figures.corrections.items():
            delays[correction.within_minutes] += count * judged.measurement.settled
    if not delays.total():
        return
    days, rows = report.config.history.horizon_days, []
    for step in (step for step in DELAY_STEPS if step < days * 24 * 60):
        within = Rate(sum(count for minutes, count in delays.items() if minutes <= step), delays.total())
        rows.append(Row(words("delay.within", duration=words.duration(step)), within))
        if within.count == within.of:
            break
    chart = bar_chart(words("delay.title"), rows)
    if report.rewrites and (late := report.rewrites.late).of:
        chart = replace(chart, note=words("delay.late", late=late, days=days, interval=words.interval(late)))
    yield chart
