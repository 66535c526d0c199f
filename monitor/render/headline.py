"""The subject line and the first screen of a weekly report: one verdict, and the figure that it is about."""

from monitor.judge.releases import around
from monitor.render.notices import fault_message, with_releases
from monitor.render.page import Headline
from monitor.render.period_page import period_headline
from monitor.render.report import WEEKS_WITHOUT_YEARS, Report
from monitor.render.review import review_sentences
from monitor.render.watched import Watched, look
from monitor.render.words import Words, label, percent

MOST_ALSO_IN_SUBJECT = 2


def headline(report: Report) -> Headline:
    words, lead = report.words, report.lead
    if report.period:
        return period_headline(report, report.period, words)
    rate, figure, caption = lead.rate, "", ""
    if rate.of:
        is_handful = lead.state == "too_few"  # A percentage of so few, in large type, would only alarm.
        figure = words.count(rate) if is_handful else percent(rate.value)
        key = f"caption.{lead.figure}{'_after_count' * is_handful}"
        caption = words(key, count=rate.count, of=rate.of, name=lead.name)
    remarks = [*_correction(report, words), *_remarks(report, lead, words), *doubts(report, words)]
    facts = _facts(report, lead, words) if rate.of else []
    if lead.state == "unread":  # In large type, the corrections would pass for the share of unread drafts.
        remarks, facts = [*review_sentences(report, words), *remarks], [f"{figure} · {caption}", *facts]
        figure = caption = ""
    subject, verdict = _subject(report, lead, words), _verdict(report, lead, words)
    return Headline(subject, look(lead.state, words), verdict, figure, caption, remarks, facts)


def doubts(report: Report, words: Words) -> list[str]:
    records, usual = report.last.figures.records, report.last.usual_records
    return [words(f"headline.{sign}", records=records, usual=usual) for sign in report.verdict.warning_signs]


def _subject(report: Report, lead: Watched, words: Words) -> str:
    """The verdict and its figure, then whatever else has moved. The line's count is always there, if it has one."""
    line = report.watched[0]
    also = [] if line.state == "broken" else _also(report, lead, words)
    if len(also) > MOST_ALSO_IN_SUBJECT:
        also[MOST_ALSO_IN_SUBJECT:] = [words("subject.more", count=len(also) - MOST_ALSO_IN_SUBJECT)]
    figures = [_in_subject(each, words) for each in ([line] if lead is line else [lead, line])]
    told = words("subject.separator").join([*figures, *also])
    text = words("subject.whole", word=words(f"word.{lead.state}"), told=told, dates=words.dates(report.last.week))
    return words("subject.correction", subject=text) if report.corrects else text


def _in_subject(each: Watched, words: Words) -> str:
    if not each.rate.of:
        return words("subject.broken", name=each.name) if each.state == "broken" else each.name
    key = "lower" if each.state == "lower" else each.figure
    text = words(f"subject.{key}", name=each.name, percent=percent(each.rate.value), count=words.count(each.rate))
    if each.last and each.last.moved not in (None, each.figure):
        return words("subject.at_all", figure=text, count=words.count(each.last.rate_of("line_changed")))
    return text


def _also(report: Report, lead: Watched, words: Words) -> list[str]:
    moved = [each for each in report.by_urgency if each.field and each.urgency and each is not lead]
    also = [words("subject.also", name=each.name, word=words(f"word.{each.state}").lower()) for each in moved]
    if report.last.unread_since and lead.state != "unread":
        also.append(words("word.unread").lower())
    for alert in report.news:
        if alert.kind == "segment":
            text = words(f"subject.{'lower' if alert.is_fall else 'higher'}_at", site=words.site(alert.subject))
            name = label(alert.field or words.line)
            also.append(words("subject.also", name=name, word=text) if alert.field or moved else text)
    return list(dict.fromkeys(also))


def _verdict(report: Report, lead: Watched, words: Words) -> str:
    last, state = lead.last, lead.state
    since = (last.unread_since if state == "unread" else last.since) if last else None
    if state == "steady" and any(alert.kind == "segment" for alert in lead.news):
        return words("verdict.steady_overall")
    if since is None:
        return words(f"verdict.{state}", weeks=lead.verdict.weeks_to_learn, name=lead.name)
    style = "day" if report.last.week.since(since) < WEEKS_WITHOUT_YEARS else "day_with_year"
    releases = [] if state in ("unread", "looks_fixed") else around(since, report.releases)
    began = with_releases(since, releases, words, style)
    return words(f"verdict.{state}", since=began, name=lead.name)


def _remarks(report: Report, lead: Watched, words: Words) -> list[str]:
    last = lead.last
    if last is None or not (last.faults or lead.rate.of):
        return []
    if last.faults:
        is_in_news = any(alert.kind == "scorer" and alert.week == last.week for alert in lead.news)
        return [] if is_in_news else [fault_message(last.faults[0], words)]
    if lead.field is None and lead.figure == "line_changed":
        return [words("headline.why_line_changed", alone=words.count(last.rate_of("corrected")))]
    if last.moved not in (None, lead.figure):
        return [words("headline.moved_with_other_edits", rate=last.rate_of("line_changed"))]
    return []


def _facts(report: Report, lead: Watched, words: Words) -> list[str]:
    last, usual = report.last, lead.baseline
    facts = [words("headline.interval", interval=words.interval(lead.rate))]
    if not last.measurement.settled and not last.measurement.feed_stopped:
        final = (last.week + 1).monday + report.config.history.horizon
        facts[0] = words("headline.provisional", interval=facts[0], day=words.day(final))
    if usual:
        facts.append(words("headline.baseline", baseline=usual))
    if lead.figure == "corrected":
        facts.append(words("headline.line_changed", count=last.figures.line_changed, of=last.figures.records))
    has_fallen = any(alert.kind == "rate_down" or (alert.kind == "segment" and alert.is_fall) for alert in report.news)
    has_fallen |= any(each.state in ("lower", "withheld") for each in report.watched)
    if (has_fallen or last.unread_since) and lead.state != "unread":
        facts += review_sentences(report, words)
    return facts


def _correction(report: Report, words: Words) -> list[str]:
    if not (first := report.corrects):
        return []
    last = report.last
    was = first.rate_of(last.headline)
    was, rate = (was, last.rate) if was else (first.rate, last.rate_of("corrected"))
    now = words("headline.broken") if last.faults else words.count(rate)
    return [words(f"headline.corrects{'_broken' * first.broken}", first=words.count(was), now=now)]
