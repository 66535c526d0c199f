"""Cases whose spoken days carry a mark, and the rows that the labeller learns from them.

A line of cases/*.txt is a conversation with " | " between its turns. It may begin with the day of the consultation
and the expected date. "[name]" is a heading, which is skipped. The marks stand before a day:

    +  the next visit here, and it stands      ^  a visit only in case of trouble
    #  put forward for it, but dropped         @  another booking: a test, another carer's, another person's

A day with no mark is none of these.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

from monitor.dates.languages import JAPANESE, language_of
from monitor.dates.speech import features
from monitor.dates.speech.agreement import Agreement, Fates, Subjects, backwards, conclude
from monitor.dates.speech.labeller import CONDITIONAL, DROPPED, ELSEWHERE, OTHER, STANDS, VISIT
from monitor.dates.speech.phrases import Phrase, evidence_for, find_phrases

CASES = Path(__file__).parent / "cases"
USUAL_DAY = date(2026, 9, 14)
_SUBJECT = {"+": VISIT, "#": VISIT, "^": CONDITIONAL, "@": ELSEWHERE, "": OTHER}
_MARK = re.compile(r"[+#^@]")
_DATED = re.compile(r"(\d{4}-\d\d-\d\d) (\d{4}-\d\d-\d\d|none) (.*)")
_WEEKS_AHEAD = {
    "en": re.compile(r"\b[Ii]n (?P<mark>[+#^@]?)\w+ weeks?\b(?!')"),
    "ja": re.compile(r"(?P<mark>[+#^@]?)[\d一二三四五六七八九十]+週間後に?"),
}
_DAYS_AHEAD = {
    "en": ("in {}2 days", "{}tomorrow", "in {}3 days", "the {}day after tomorrow", "in {}5 days", "{}tomorrow"),
    "ja": ("{}2日後に", "{}明日", "{}3日後に", "{}あさって"),
}
_MARK_REACH = 6  # characters, as in "+the 19th"


@dataclass(frozen=True)
class Row:
    question: str
    language: str
    features: set[str]
    labels: tuple[str, ...]  # any of these is right


@dataclass(frozen=True)
class Marked:
    text: str
    today: date = USUAL_DAY
    expected: str | None = None

    @property
    def language(self) -> str:
        return "ja" if language_of(self.text) is JAPANESE else "en"

    @property
    def utterances(self) -> list[str]:
        return _MARK.sub("", self.text).split(" | ")

    def marks(self) -> dict[Phrase, str]:
        places = [
            [(found.start() - count, found[0]) for count, found in enumerate(_MARK.finditer(turn))]
            for turn in self.text.split(" | ")
        ]
        phrases, marks = find_phrases(self.utterances), {}
        for phrase, words in zip(phrases, evidence_for(phrases), strict=True):
            near = [mark for mark in places[words.utterance] if words.start - _MARK_REACH <= mark[0] < words.end]
            marks[phrase] = near[0][1] if near else ""
            places[words.utterance] = [mark for mark in places[words.utterance] if mark[0] >= words.end]
        return marks

    def follow(self) -> tuple[list[Row], Agreement]:
        """Read the conversation as it is marked."""
        marks, rows, subjects, fates = self.marks(), [], Subjects(self.today), Fates()
        for phrase, mark in marks.items():
            if mention := subjects.place(phrase):
                seen = features.of_subject(phrase) | subjects.features(mention)
                rows.append(Row("subject", self.language, seen, (_SUBJECT[mark],)))
                subjects = subjects.after(mention, _SUBJECT[mark])
        standing = {phrase.place for phrase, mark in marks.items() if mark == "+"}
        for mention, preceding in backwards(subjects):
            stands = fates.inherited(mention)
            if stands is None:
                stands = mention.phrase.place in standing
                seen = features.of_fate(preceding, mention, fates.following, fates.situation(mention))
                rows.append(Row("fate", self.language, seen, (STANDS if stands else DROPPED,)))
            fates = fates.before(mention, stands)
        return rows, conclude(subjects, fates)

    def brought_forward(self, variant: int) -> "Marked | None":
        """With "tomorrow" or the like in place of "in 4 weeks", if that is its one marked day or it has none.

        Most written visits are weeks away. Without these copies the labeller would doubt a day just for being near.
        """
        forms = _DAYS_AHEAD[self.language]
        form = forms[variant % len(forms)]
        text, count = _WEEKS_AHEAD[self.language].subn(lambda found: form.format(found["mark"]), self.text)
        return replace(self, text=text) if count == 1 and len(_MARK.findall(text)) <= 1 else None

    def as_recognised(self, *, in_turns: bool) -> "Marked":
        """Without punctuation, as many recognisers write, and perhaps without turns."""
        text = re.sub(r"[,.?!;…—、。？！](?!\d)|[,、。](?=\d)", " ", self.text)
        text = text if in_turns else text.replace(" | ", " ")
        return replace(self, text=re.sub(" +", " ", text))


def read_marked() -> Iterator[Marked]:
    for path in sorted(CASES.glob("*.txt")):
        for line in filter(None, path.read_text("utf-8").splitlines()):
            if dated := _DATED.fullmatch(line):
                yield Marked(dated[3], date.fromisoformat(dated[1]), dated[2])
            elif not line.startswith("["):
                yield Marked(line)
