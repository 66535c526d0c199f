"""The sentences that stand for the line in a note that has no labelled one."""

from collections.abc import Iterator

from monitor.dates.vocabulary import Pattern
from monitor.notes.booking import LONGEST_SENTENCE, Booking, booking, may_book
from monitor.notes.document import Gap, Line
from monitor.notes.headings import USUAL_LABELS
from monitor.notes.normal import section_key

_MOST = 20
_WRAPPED_BEYOND = 55  # characters; a shorter line was ended on purpose

_NOT_AN_ABBREVIATION = (
    r"(?<![.\s][^\W\d]\.)(?<!\b(?:Dr|Mr|Ms|St|vs)\.)(?<!\b(?:Mrs|etc)\.)(?<!\b(?:Prof|[Aa]ppt)\.)(?<!pprox\.)"
    r"(?!(?<=\b(?:Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sep|Oct|Nov|Dec|Mon|Tue|Wed|Thu|Fri)\.) \d)"
    r"(?!(?:(?<=\b(?:mos|wks)\.)|(?<=\b(?:mo|wk|[Pp]t)\.)) [a-z])"
)
_SENTENCE_END = Pattern(
    rf"{_NOT_AN_ABBREVIATION} ",
    r" (?=(?:The|He|She|They|We|I|If|Follow|Return|Review|RTC|See|Patient)\b)",
    r"(?<=。) ?|(?<=[^\x00-\x7f].) ?(?!\d)",
    before="[.!?。]",
)
_LABEL = Pattern(r"【([^】]{1,30})】:? ?|([^:]{1,30}): ?")
_LEFT_OPEN = Pattern(r"\b(?:in|on|to|with|for|and|or|the|a|of|will|follow|in \d+)$|[,、]$")


def chosen_sentences(found: list[tuple[Booking, str]]) -> list[str]:
    """A return only if things go wrong counts where no firm visit is booked."""
    best = max((kind for kind, _ in found), default=Booking.NONE)
    return [sentence for kind, sentence in found if kind is best][-_MOST:]


def bookings(lines: list[Line]) -> list[tuple[Booking, str]]:
    sentences = (sentence for text in _unwrapped(lines) if may_book(text) for sentence in _sentences(text))
    return [(kind, sentence) for sentence in sentences if (kind := booking(sentence))]


def is_one_sentence(text: str) -> bool:
    return len(text) <= LONGEST_SENTENCE and len(list(_sentences(text))) == 1


def _unwrapped(lines: list[Line]) -> Iterator[str]:
    """The lines' texts, with those that were only wrapped to a width put together again."""
    parts: list[str] = []
    for line in lines:
        if parts and not _goes_on(parts[-1], line):
            yield " ".join(parts)
            parts = []
        if not line.depth:
            parts.append(line.text)
    if parts:
        yield " ".join(parts)


def _goes_on(above: str, line: Line) -> bool:
    if line.gap is not Gap.LINE or line.marker or above.endswith((".", ":", "。")):
        return False
    is_long, is_open = len(above) > _WRAPPED_BEYOND, _LEFT_OPEN.within(above[-10:])
    return (is_open and (is_long or not line.text[0].isupper())) or (is_long and line.text[0].islower())


def _sentences(text: str) -> Iterator[str]:
    """A section's name before the first is no part of it."""
    label = _LABEL.regex.match(text)
    start = label.end() if label and section_key(label[1] or label[2]) in USUAL_LABELS else 0
    for end in _SENTENCE_END.regex.finditer(text, start):
        yield text[start : end.end()].rstrip()
        start = end.end()
    if start < len(text):
        yield text[start:]
