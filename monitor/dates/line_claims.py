"""Judges from the words around a written day whether it is the day of the next visit."""

from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from monitor.dates import line_words as words
from monitor.dates.vocabulary import LENGTHS, Kind

_CACHED = 4096  # Lines differ in their dates far more than in the words around them.


class Claim(Enum):
    CLEAR = auto()  # "Review October 12", or a line that opens with the day alone
    LIKELY = auto()  # "Diabetes review October 12": the visit's, unless another day could be
    UNKNOWN = auto()
    OTHER = auto()  # a test's or another carer's
    NO_DAY = auto()  # a score, a duration or a time past


class Setting(NamedTuple):
    """The text around a day. `before` and `after` reach to the next day, `lead` and `tail` to the end of its clause."""

    before: str
    lead: str
    tail: str
    after: str
    is_first: bool  # no day comes before it
    asides: tuple[str, ...]  # the clause on each side of its own, if that has no day: "PCP - follow up in 1 week"

    @property
    def opens_line(self) -> bool:
        return self.is_first and is_plain(self.before)

    @property
    def in_first_clause(self) -> bool:
        return self.opens_line or (self.is_first and self.lead == self.before)

    @property
    def clause(self) -> str:
        return f"{self.lead} {self.tail}"

    @property
    def subject(self) -> str:
        """The clause without a closing condition, such as "if no better"."""
        return f"{self.lead} {words.CONDITION.regex.split(self.tail)[0]}"

    @property
    def remark(self) -> str:
        """The tail after any time of day."""
        return self.tail[words.HOUR.end_from(self.tail, 0) :]

    @property
    def has_subject_after(self) -> bool:
        return not (is_plain(self.tail) or words.REMARK.opens(self.remark))


@lru_cache(_CACHED)
def setting_of(before: str, after: str, is_first: bool) -> Setting:
    """Finds the day's own clause. If no other day follows, `after` must end in a line break."""
    *earlier, lead = words.CLAUSE_END.regex.split(before)
    order = words.BEFORE_AN_ORDER.end_from(after, 0) if lead.strip() in ("in", "on") else 0
    if not words.VISIT.within(lead) and (label := order or words.BEFORE_A_LABEL.end_from(after, 0)):
        after = f" {after[label:]}"
    tail, *later = words.CLAUSE_END.regex.split(after)
    is_new_sentence = before.removesuffix(lead).endswith((";", ". ", "。"))
    asides = (*([] if is_new_sentence else earlier[not is_first :][-1:]), *later[:-1][:1])
    return Setting(before, lead, tail, after.removesuffix("\n"), is_first, asides)


@lru_cache(_CACHED)
def is_plain(text: str) -> bool:
    """Whether every word is one that may stand beside the visit's day."""
    return not words.FILLER.regex.sub("", words.VISIT.regex.sub(" ", text))


@lru_cache(_CACHED)
def claim_of(setting: Setting, kind: Kind, is_figure: bool, is_fraction: bool) -> Claim:
    """`is_figure` marks a token that may be no day at all, such as 7/10, or "4 weeks" without "in"."""
    if kind is Kind.SHIFT or words.NO_DAY_BEFORE.within(setting.lead) or words.NO_DAY_AFTER.opens(setting.tail):
        return Claim.NO_DAY
    if is_figure and kind in LENGTHS and _is_a_duration(setting):
        return Claim.NO_DAY
    if not _is_ruled_out(setting):
        judge = _after_plain_words if is_plain(setting.lead) else _after_other_words
        if claim := judge(setting, kind, is_figure):
            return Claim.UNKNOWN if _may_be_anothers(setting) else claim
    if words.TEST.within(setting.subject) or words.NOT_THIS_VISIT.within(setting.subject):
        return Claim.OTHER
    is_score = (is_fraction and words.SCORE.within(setting.clause)) or (is_figure and not setting.in_first_clause)
    return Claim.NO_DAY if is_score else Claim.UNKNOWN


def may_say_it_again(setting: Setting) -> bool:
    """Whether a later day may only repeat the visit's, as in "in 4 weeks for a dressing on October 12"."""
    return (
        (setting.lead == setting.before or is_plain(setting.lead))
        and not setting.has_subject_after
        and not any(each.within(setting.clause) for each in (words.TEST, words.NOT_THIS_VISIT, words.OTHER_EVENT))
    )


def _is_a_duration(setting: Setting) -> bool:
    counts_from_an_event = not is_plain(setting.tail) and words.OTHER_EVENT.within(setting.tail)
    follows_a_subject = words.DURATION_BEFORE.within(setting.lead) or not _ends_with_visit(setting.lead)
    return counts_from_an_event or follows_a_subject or setting.has_subject_after


def _is_ruled_out(setting: Setting) -> bool:
    """Someone else's visit, a past one, or one that is offered in case of trouble."""
    if words.NOT_THIS_VISIT.within(setting.subject):
        return True
    sentence = words.OTHERWISE.regex.split(setting.before.rpartition(". ")[2].rpartition(";")[2])[-1]
    return words.CONDITION.within(sentence) or words.CONDITION.opens(setting.remark)


def _may_be_anothers(setting: Setting) -> bool:
    """Whether the visit may be with another carer. No list holds them all, so any unknown person or place counts."""
    parts = [setting.lead, setting.tail]
    for aside in setting.asides:
        if words.CARERS_NAME.within(aside) and is_plain(words.CARERS_NAME.regex.sub(" ", aside)):
            return True
        if (start := words.PHRASE_START.regex.match(aside.lstrip())) and start[1]:
            parts.append(aside)
    for part in parts:
        if any(not is_plain(place) for place in words.AT_A_PLACE.regex.split(part)[:-1]):
            return True
        head, *phrases = words.PHRASE_START.regex.split(part)
        said = [("", head), *zip(phrases[::2], phrases[1::2], strict=True)]
        if not all(_names_no_one(word, phrase) for word, phrase in said if word is not None):
            return True
    return False


def _names_no_one(preposition: str, phrase: str) -> bool:
    """Whether it surely names no carer, going by its last word: "repeat x-ray" does not, and "diabetes team" may."""
    telling = list(filter(None, words.UNLISTED.regex.findall(words.VISIT.regex.sub(" ", phrase))))
    if not telling:
        return True
    if words.CLINIC.within(phrase):  # "pain clinic"
        return False
    last = telling[-1]
    if preposition in ("", "with", "w/") and words.BROUGHT.fills(last):
        return True
    return preposition in ("", "in") and words.TOPIC.fills(last)


def _after_plain_words(setting: Setting, _: Kind, is_figure: bool) -> Claim | None:
    is_named = words.VISIT.within(setting.lead)
    has_name = is_named or words.VISIT.opens(setting.remark)
    opens_line = setting.opens_line and (has_name or not words.NOT_A_VISIT_ALONE.within(setting.clause))
    if is_plain(setting.tail):
        stands_alone = opens_line and (not is_figure or is_plain(setting.after))
        return Claim.CLEAR if stands_alone or is_named or words.VISIT.within(setting.tail) else None
    if not (opens_line or is_named):
        return None
    names_a_test = words.TEST.within(setting.remark)
    if not setting.has_subject_after:
        if not words.PURPOSE_AFTER.opens(setting.remark) or (is_named and not names_a_test):
            return Claim.CLEAR
        # "Return on October 5 for bloods" is a visit. "October 5 for bloods" need not be.
        is_booked = has_name or (not names_a_test and _is_booked(setting))
        return Claim.LIKELY if is_booked and setting.in_first_clause else None
    if is_figure or not opens_line:
        return None
    if words.RETURN.opens(setting.remark):  # 10/12 再診 MMT 4/5
        return Claim.LIKELY
    if words.SCORE.within(setting.remark) and not is_named:
        return None
    if names_a_test:  # 次回 10/12 採血 is the visit, and "Review 10/5 CT" is the scan
        is_the_visit = words.NEXT_TIME.within(setting.lead) or words.RETURN.within(setting.tail)
        follows_the_test = words.OTHER_EVENT.within(words.SAME_DAY_TEST.regex.sub("", setting.tail))
        return Claim.LIKELY if is_the_visit and not follows_the_test else None
    return Claim.LIKELY if is_named or _is_booked(setting) else None


def _is_booked(setting: Setting) -> bool:
    """Whether a word for a visit or a time of day follows. Neither does in "October 5 stop warfarin"."""
    return words.VISIT.within(setting.tail) or words.TIME.within(setting.tail)


def _after_other_words(setting: Setting, kind: Kind, is_figure: bool) -> Claim | None:
    lead = setting.lead
    if is_plain(setting.tail) and words.RETURN.within(setting.tail):
        # 10/5 CT 10/12 再診 is the visit, while 手術の2週間後に再診 counts from the operation.
        is_likely = kind is Kind.DATE or words.REASON.within(lead)
    else:
        # "Follow up for the knee in 4 weeks". A date there could be the day of the injury.
        is_named = (kind in LENGTHS and _gives_a_purpose(lead)) or (setting.in_first_clause and _ends_with_visit(lead))
        is_likely = is_named and not words.TEST.within(lead)
    return Claim.LIKELY if is_likely and not is_figure else None


def _ends_with_visit(lead: str) -> bool:
    """Whether only filler stands after the last word for a visit, or in the whole lead if it has none."""
    return is_plain(words.VISIT.regex.split(lead)[-1])


def _gives_a_purpose(lead: str) -> bool:
    opening, *rest = words.VISIT.regex.split(lead, maxsplit=1)
    return is_plain(opening) and any(words.PURPOSE.opens(said) and not words.OTHER_EVENT.within(said) for said in rest)
