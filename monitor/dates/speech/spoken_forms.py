"""Ways of saying a day that writing lacks. These forms are looser, since the labeller weeds out what is no day."""

from dataclasses import replace

from monitor.dates.languages import ENGLISH, JAPANESE
from monitor.dates.vocabulary import Kind, Language, Pattern

_SMALL = r"(?P<count>[1-9]|1[0-2]|one|two|three|four|five|six|seven|eight|nine|ten|twelve)\b"
_ORDINAL = (
    r"(?P<day>\d\d?(?:st|nd|rd|th)|(?:twenty|thirty)[- ](?:first|second|third)|twentieth|thirtieth|eleventh|twelfth"
    r"|(?:twenty[- ])?(?:four|fif|six|seven|eigh|nin|ten)th|(?:thir|four|fif|six|seven|eigh|nine)teenth)\b"
)
_MONTH = r"(?P<month>(?:janu|febru)ary|march|april|may|june|july|august|october|(?:sept|nov|dec)ember)\b"
_WEEKDAY = r"(?P<weekday>(?:mon|tues|wednes|thurs|fri|satur)day)"
_COUNTED = r"(?![- ](?:time|day|week|month|year|floor|grade|dose|cycle|session|visit|rib|toe|finger|meta|percent))"
_NO_UNIT = r"(?![- ]?(?:\d|[:.]\d|[ap]\.?m|o'clock|thirty|fift|forty|m[gil]|tab|time|hour|min|more|of\b|to\b|or\b|a\b))"
_NUMBER = r"\d\d?|[一二三四五六七八九十]{1,3}"


def _with(language: Language, hint: str, before: list[tuple[Kind, str]], after: list[tuple[Kind, str]]) -> Language:
    return replace(language, hint=Pattern(language.hint.source, hint), forms=(*before, *language.forms, *after))


SPOKEN = {
    ENGLISH: _with(
        ENGLISH,
        r"it to ",
        [
            # "Two weeks and three days" is no interval of two weeks.
            (Kind.RANGE, rf"{_SMALL} (?P<unit>weeks?) and (?:a|one|two|three|four|five|six|[1-6]) days?\b"),
            (Kind.INTERVAL, rf"{_WEEKDAY} (?P<unit>week)\b(?! after)"),
            (Kind.DATE, rf"(?<=the )(?P<nth>last) {_WEEKDAY} (?:of|in) {_MONTH}"),
        ],
        [
            (Kind.DATE, rf"(?:(?<=the )|(?<=day )){_ORDINAL}{_COUNTED}"),
            (Kind.COUNT, rf"(?:(?<=make it )|(?<=make that )|(?<=it to )|(?<=we'll do )){_SMALL}{_NO_UNIT}"),
            (Kind.MONTH, rf"(?:(?<=looking at )|(?<=you ))(?!may|march){_MONTH}"),
        ],
    ),
    JAPANESE: _with(
        JAPANESE,
        "週",
        [
            (Kind.INTERVAL, rf"(?P<count>{_NUMBER})(?P<unit>日)(?:(?:ほど|[くぐ]らい|程度)(?=で)|(?=[あ空]け|おいて))"),
            (Kind.DATE, rf"(?:(?P<month>{_NUMBER})|(?P<ahead>再来|来|今))月の?(?P<nth>最後|最終)の?"
                        r"(?P<weekday>[月火水木金土])曜日?"),
        ],
        [],
    ),
}  # fmt: skip
