"""How English says and writes dates."""

import re
from datetime import date

from monitor.dates.vocabulary import NUMERIC_DATES, Kind, Language, Pattern

# fmt: off
_MONTHS = ("january", "february", "march", "april", "may", "june", "july", "august", "september", "october",
           "november", "december")
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_CARDINALS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve",
              "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen", "twenty")
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth", "eleventh",
             "twelfth", "thirteenth", "fourteenth", "fifteenth", "sixteenth", "seventeenth", "eighteenth",
             "nineteenth", "twentieth")
_NUMBERS = {
    **{word: number for words in (_CARDINALS, _ORDINALS) for number, word in enumerate(words, start=1)},
    "thirty": 30, "thirtieth": 30, "forty": 40, "fifty": 50, "sixty": 60, "seventy": 70, "ninety": 90,
    "a": 1, "an": 1, "another": 1, "couple": 2, "few": 3, "several": 4, "tomorrow": 1, "day after tomorrow": 2,
    "this": 0, "coming": 0, "next": 1, "following": 1, "after next": 2, "last": 5,
}
# fmt: on
_UNITS = {"d": 1, "w": 7, "f": 14, "m": 30, "y": 365}


def _after(words: str) -> str:
    """True just after any of these words, which stay outside the token."""
    return "(?:" + "|".join(rf"(?<=\b{word} )" for word in words.split("|")) + ")"


_MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t(?:ember)?)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b"
)
_WEEKDAY = (
    r"(?P<weekday>(?:mon|tues|wednes|thurs|fri|satur|sun)day|mon|tues?|weds?|thu(?:rs?)?|fri"
    r"|(?:sat|sun)(?=[.,]? (?:\d|[a-z]{3,9}\.? \d)|\)))\b"
)
# Atomic, so that "twenty-one days" is never read as the range twenty to one.
_CARDINAL = rf"(?>(?:(?:twenty|thirty|forty|fifty)(?:[- ](?:{'|'.join(_CARDINALS[:9])})\b)?|{'|'.join(_CARDINALS)})\b)"
_ORDINAL = rf"(?:\d\d?(?:st|nd|rd|th)|(?:(?:twenty|thirty)[- ])?(?:{'|'.join(_ORDINALS)})|thirtieth)\b"
_NUMBER = rf"(?:\d{{1,3}}|{_CARDINAL}|sixty|ninety)"
# After most words, "a day" is a frequency: "twice a day", "three beers a week".
_BEFORE_A = _after(
    "in|about|around|roughly|approximately|maybe|perhaps|probably|like|just|for|say|do|it|is|be|wait|back|out|by|forward"
    "|then|so|or|you|me|come|try"
)
_A = rf"(?=an? )(?:(?<![\w'] )|{_BEFORE_A}|(?=a week (?:on|from) ))an?\b"
_COUNT = rf"(?P<count>{_NUMBER}|{_A}|another)[- ]?(?:more |full )?"
_DAY = rf"(?P<day>{_ORDINAL}|\d\d?\b(?![:.]\d)|{_CARDINAL})(?![- ]?(?:[ap]\.?m\b|o'clock|days?\b|weeks?\b|months?\b))"
_NOT_THE_VERB_MAY = r"(?!(?<=may)(?<!of may) (?:be|not|have|work)\b)"
_YEAR = r"(?:,? (?P<year>(?:19|20)\d\d)\b)?"
_DAYS = r"(?P<unit>days?|weeks?|wks?|fortnights?)\b"
_LONG = r"(?P<unit>months?|mos?|mths?|years?|yrs?)\b"
_FROM = rf"(?P<count>{_NUMBER}|{_A}(?= (?:day|week|month)))[- ]?"
_TO = r"(?: ?[-–~] ?|,? (?:to|or|and|maybe|or maybe) |,? )"
_SOME = r"(?:a )?(?P<count>couple|few|several)(?: more)?(?: of)? "
_WHICH_MONTH = r"(?P<ahead>this|next) month"
_STARTS_A_DATE = rf"the |\d|{'|'.join(name[:3] for name in _MONTHS)}"
_BEFORE_MONTH = _after("in|next|say|for|do|about|around|make it")
_BEFORE_COUNT = _after("you in|back in|make it|do|it be|how about|say|that to|it to")
# "The first" is a day only where no noun follows it.
_ENDS_A_DAY = (
    r"(?= ?(?:$|[^\w ]|(?:at|then|is|was|would|will|works?|suits?|sounds?|instead|please|or|and|but|so|if|for|in|it"
    r"|i|we|you|that|which|to|as|okay|ok|yes|no|be|does|should|can|could|after|though|the|see|thanks?|any)\b))"
)

_FORMS = (
    *NUMERIC_DATES,
    # the second Tuesday of May; October 19th; 19 October; the 15th of next month; the 19th
    (Kind.DATE, rf"(?P<nth>first|second|third|fourth) {_WEEKDAY} (?:of |in )?(?:{_MONTH}|{_WHICH_MONTH})"),
    (Kind.DATE, rf"{_MONTH}\.? ?(?:the )?{_DAY}{_YEAR}"),
    (Kind.DATE, rf"(?<!\d[:.])(?<!room )(?P<day>{_ORDINAL}|(?<!\bat )(?:\d\d?|{_CARDINAL}(?! may)))"
                rf"(?: of |[- ])?{_MONTH}{_NOT_THE_VERB_MAY}(?! (?:the )?\d\d?(?:st|nd|rd|th))"
                r"(?:(?:,? |-)(?P<year>(?:19|20)\d\d|(?<=-)\d\d(?!:))\b)?"),
    (Kind.DATE, rf"(?P<day>{_ORDINAL}),? (?:of )?{_WHICH_MONTH}"),
    (Kind.DATE, rf"{_WHICH_MONTH},? (?:on )?the (?P<day>{_ORDINAL})"),
    (Kind.DATE, rf"(?:(?<=the )|(?<=day ))(?P<day>{_ORDINAL}){_ENDS_A_DAY}"),
    # the week after next; tomorrow; a week later; the following day
    (Kind.WEEK, r"week (?P<ahead>after next)"),
    (Kind.WEEK, r"(?P<same>this time|same day) (?P<ahead>next) week"),
    (Kind.MONTH, r"(?<=in )(?P<month>the new year)"),
    (Kind.MONTH, r"month (?P<ahead>after next)"),
    (Kind.NEAR_DAY, r"(?P<count>(?:day after )?tomorrow)"),
    (Kind.NEAR_DAY, r"(?<=\bin )(?P<count>(?:24|48|72|twenty[- ]four|forty[- ]eight|seventy[- ]two) hours)"),
    (Kind.SHIFT, rf"{_COUNT}{_DAYS} (?:later|after that|(?P<back>earlier|sooner)(?! if| should| as))"),
    (Kind.SHIFT, r"(?<=the )(?:following (?P<unit>day|week)|next day)"),
    (Kind.SHIFT, r"(?<=the )(?P<unit>day|week) (?:after|(?P<back>before))(?: that\b|(?! (?:the|your|my|you|we)\b))"),
    # two to three weeks; a week or two; a week and a half; a few days
    (Kind.RANGE, rf"(?:between )?{_FROM}(?:(?P<lower_unit>days?|weeks?)(?= (?:to|or) ))?{_TO}"
                 rf"(?P<upto>{_NUMBER})[- ]?{_DAYS}"),
    (Kind.RANGE, rf"{_COUNT}{_DAYS} (?:or (?P<upto>two|three)\b|and a half)"),
    (Kind.RANGE, rf"{_COUNT}{_DAYS},? (?:or )?(?:or|maybe|perhaps|possibly) (?P<upto>{_NUMBER})(?=[.,?](?!\d)|$)"),
    (Kind.RANGE, rf"{_COUNT}(?:and a half|\.5) {_DAYS}"),
    (Kind.RANGE, rf"{_SOME}(?:(?:or )?three )?{_DAYS}"),
    # two weeks from Friday; push it back a week; four weeks; a fortnight
    (Kind.INTERVAL, rf"{_COUNT}{_DAYS} (?:from|on(?<=week on)) (?:this )?{_WEEKDAY}(?!,? (?:{_STARTS_A_DATE}))"),
    (Kind.SHIFT, rf"{_after('it back|it out|back by|it by')}{_COUNT}{_DAYS}"),
    (Kind.SHIFT, rf"(?<=(?P<back>forward) )(?:by )?{_COUNT}{_DAYS}"),
    (Kind.INTERVAL, rf"{_COUNT}{_DAYS}(?: (?:from )?(?P<start>tomorrow))?"),
    (Kind.INTERVAL, r"(?P<unit>fortnight)"),
    # three to six months; a month; a few months; next spring
    (Kind.MONTHS, rf"{_FROM}(?:(?P<lower_unit>weeks?|months?)(?= (?:to|or) ))?{_TO}(?P<upto>{_NUMBER})[- ]?{_LONG}"),
    (Kind.MONTHS, rf"{_COUNT}{_LONG}(?P<half> and a half)?(?: or (?:two|so)\b)?"),
    (Kind.MONTHS, rf"{_SOME}{_LONG}"),
    (Kind.SEASON, r"half a year|next year|(?:(?:(?<=in )|(?<=until ))the|next) (?:spring|summer|autumn|fall|winter)"),
    # next week; next month; mid December; make it three; next Friday
    (Kind.WEEK, r"(?P<ahead>this|next) week\b"),
    (Kind.MONTH, _WHICH_MONTH),
    (Kind.MONTH, rf"(?:(?:early|mid|late|(?:the )?(?:start|beginning|middle|end) of)[- ]|{_BEFORE_MONTH}){_MONTH}"
                 rf"(?!\.? ?(?:the )?(?:\d\d?(?!\d)|{_ORDINAL}|{_CARDINAL}))"),
    (Kind.COUNT, rf"{_BEFORE_COUNT}(?P<count>{_NUMBER})(?=[.,?!](?!\d)| (?:instead|then|okay|alright|i|we)\b|$)"),
    (Kind.WEEKDAY, rf"{_WEEKDAY} (?P<ahead>after next)"),
    (Kind.WEEKDAY, rf"(?:(?P<ahead>this|next|coming) )?{_WEEKDAY}"),
)  # fmt: skip


def _value(part: str, words: str) -> int:
    if part in ("half", "back", "same") or words == "the new year":
        return 1
    if part == "month" and not words.isdecimal():
        return [name[:3] for name in _MONTHS].index(words[:3]) + 1
    if part == "weekday":
        return [name[:3] for name in _WEEKDAYS].index(words[:3])
    if part in ("unit", "lower_unit"):
        return _UNITS[words[0]]
    if words.endswith("hours"):
        return _value(part, words.removesuffix(" hours")) // 24
    if words[0].isdecimal():
        return int(words.rstrip("stndrh"))
    return _NUMBERS[words] if words in _NUMBERS else sum(_NUMBERS[word] for word in re.split("[- ]", words))


def _spell(part: str, number: int, sample: str) -> str:
    plain = sample.lower()
    if part in ("month", "weekday"):
        names = _MONTHS if part == "month" else _WEEKDAYS
        name = names[number - (part == "month")]
        words = name if plain in names else name[:3]
    elif part == "unit":
        words = plain.removesuffix("s") + "s" * (number != 1)
    elif plain[0].isdecimal():
        words = f"{number}{'th' if 10 < number < 14 else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"
    else:
        words = _in_words(number, ordinal=plain.endswith((*_ORDINALS, "thirtieth")))
    return words.upper() if sample.isupper() else words.capitalize() if sample[0].isupper() else words


def _in_words(number: int, *, ordinal: bool) -> str:
    names = _ORDINALS if ordinal else _CARDINALS
    if number <= len(names):
        return names[number - 1]
    if number == 30:
        return "thirtieth" if ordinal else "thirty"
    return f"{'twenty' if number < 30 else 'thirty'}-{names[number % 10 - 1]}" if number < 40 else str(number)


def _write_date(day: date) -> str:
    return f"on {_MONTHS[day.month - 1].title()} {day.day}"


def _write_interval(count: int, unit: int) -> str:
    return f"in {count} {'week' if unit == 7 else 'day'}{'s' * (count != 1)}"


def _write_months(kind: Kind, spoken: str) -> str:
    if spoken.lower().startswith("month"):
        return f"the {spoken}"
    return spoken if spoken.lower().startswith(("next", "this")) else f"in {spoken}"


LANGUAGE = Language(
    hint=Pattern(
        r"\d|day|week|month|year|morrow|hours|fortn|teenth|tieth|the (?:fi[fr]|se[cv]|thi|fou|six|eig|nin|ten|ele|twe)",
        r"you in |back in |make it |it be |how about [tfsoe]|do [tfsoe]|say [tfsoe]|(?:it|that) to [tfsoe]",
        r"jan|feb|mar|apr|may|ju[nl]|aug|sep|oct|nov|dec|spring|summer|autumn|fall|winter|mon\b|tue|wed|thu|fri|wk",
    ),
    opening=r"(?<![a-z0-9])(?=[a-z0-9])",
    forms=_FORMS,
    value=_value,
    spell=_spell,
    write_date=_write_date,
    write_interval=_write_interval,
    write_months=_write_months,
    preposition=Pattern(r"\b(?:(?:on or around|on|in|of|for|around|about|approx\.?|approximately|the) )+$|~ ?$"),
    postposition=Pattern(r"'?s?'? time\b|'| from (?:now|today)\b|t(?=\d\d:)"),
    glue=Pattern(
        r"[ ,.(]*(?:(?:which|that|it)(?:'s| is| will be|'ll be| would be| falls on) |so )?"
        r"(?:(?:morning|afternoon|evening),? )?(?:(?:of|on|in|a|the) )*"
    ),
    misheard=((3, 5), (6, 7), (9, 12), (11, 12)),
)
