"""A report in a few sentences, for the terminal."""

from monitor.render.headline import doubts, headline
from monitor.render.news import news
from monitor.render.notices import fault_hint, fault_message
from monitor.render.period_page import incident_table
from monitor.render.report import Report
from monitor.render.watched import look


def summary(report: Report) -> list[str]:
    words, watched = report.words, report.watched
    head = headline(report)
    sentences = [head.subject, *head.remarks, *doubts(report, words)]
    if report.period:
        table = incident_table(report, report.period, words)
        for row in table.rows:
            cells = (f"{heading}: {cell}" for heading, cell in zip(table.headings, row, strict=True))
            sentences.append(words("subject.separator").join(cells))
    else:
        for each in watched[1:]:
            figure = words.share(each.rate) + " " if each.rate.of else ""
            sentences.append(f"{each.name}: {figure}{look(each.state, words)}")
    for item in news(report, words):
        sentences += [item.text, *item.sources]
    for fault in (each.last.faults[0] for each in watched if each.last and each.last.faults):
        message = fault_message(fault, words)
        sentences += [message] * all(message not in sentence for sentence in sentences) + [fault_hint(fault, words)]
    return list(dict.fromkeys(sentences))
