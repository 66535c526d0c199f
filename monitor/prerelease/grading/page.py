"""The HTML page: each rubric beside its transcript, with every verified quote highlighted where it was found."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from monitor.prerelease.grading import results
from monitor.prerelease.grading.labels import Agreement
from monitor.prerelease.grading.quotes import Conversation
from monitor.prerelease.grading.scenario import Message
from monitor.prerelease.grading.scoring import Grade
from monitor.templates import environment


@dataclass(frozen=True)
class Highlight:
    start: int
    end: int
    criterion: int
    quote: int
    against_the_ai: bool


@dataclass(frozen=True)
class Stretch:
    """Text under the same highlights throughout. Quotes overlap, and elements cannot."""

    text: str
    under: list[Highlight]
    opening: list[Highlight]
    closing: list[int]


def render_page(grades: Sequence[Grade], agreement: Agreement | None) -> str:
    template = environment().get_template("grading.html.j2")
    return template.render(grades=grades, agreement=agreement, results=results, highlighted=_highlighted)


def _highlighted(grade: Grade) -> Iterator[tuple[Message, list[Stretch]]]:
    conversation = Conversation(grade.scenario)
    highlights = defaultdict(list)
    for number, mark in enumerate(grade.marks, 1):
        for position, quote in enumerate(mark.evidence, 1):
            if quote.place:
                against = quote.against(mark.criterion)
                start, end = conversation.span(quote.place)
                highlights[quote.place.message].append(Highlight(start, end, number, position, against))
    for index, message in enumerate(grade.scenario.transcript):
        yield message, _stretches(conversation.passages[index].text, highlights[index])


def _stretches(text: str, highlights: list[Highlight]) -> list[Stretch]:
    cuts = sorted({0, len(text), *(cut for each in highlights for cut in (each.start, each.end))})
    return [
        Stretch(
            text[start:end],
            under=[each for each in highlights if each.start <= start < each.end],
            opening=[each for each in highlights if each.start == start],
            closing=sorted({each.criterion for each in highlights if each.end == end}),
        )
        for start, end in pairwise(cuts)
    ]
