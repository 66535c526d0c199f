"""Whether a sentence books the next visit. English, with American and British shorthand, and Japanese.

It does when a word for coming back governs a time: "RTC 4 wks", 2週間後再診. The words around it can show that it is
about a past visit, a test or another carer. Patterns are written for lower case.
"""

from enum import IntEnum
from functools import lru_cache
from html import unescape

from monitor.dates.vocabulary import Pattern
from monitor.notes.normal import fold

LONGEST_SENTENCE = 600
_REACH = 90

_CUE = Pattern(
    r"follow(?:ed|ing)?[- ]?up|f/?up?|rt[co]|tc[abi]|opa|r/?v|rev|review(?:ed)?|return|re-?check|recall",
    r"re-?(?:assess|eval|examin|visit)\w*|(?:come|coming|be|call|ring) back|come in|back in (?:the )?(?:clinic|office)",
    r"^(?:due )?(?:back|clinic)(?= in | next )|due back|re-?book|book in|reconvene|touch base|consult again",
    r"(?:see|seeing|bring|have|meet|check) (?:\S+ ){0,2}(?:back|again)|(?:be|being) seen|see(?= (?:in |on |next |\d))",
    r"see(?:ing)? (?:him|her|them|you|me|us|gp|(?:the )?(?:patient|pt|nurse|doctor))",
    r"appointment|appt|apt|visit|check[- ]?(?:up|in)|(?:wound|bp|weight|progress) check|catch[- ]up|f2f",
    before=r"\b",
    after=r"\b(?!/)",
)
_NOUN = Pattern(r"appointment|appt|apt|visit|check|f2f")
_ARRANGED = Pattern(r"\b(?:next|book|schedul|arrang|ma[kd]e|set up|need|offer|request)|\b(?:for|has|will|should|to)\b")
_TEST = (
    r"(?:mri|ct|scans?|x-?rays?|cxr|radiographs?|films?|ultrasound|uss?|echo\w*|e[ckm]g|\w+(?:oscopy|ogram|ography)"
    r"|biopsy|imaging|tests?|testing|labs?|bloods|blood ?work|(?:hb)?a1c|panel|levels?|cbc|fbc|[bc]mp|tsh|[tl]fts?"
    r"|u&es?|psa|inr|lipids?|cultures?|urine|urinalysis|potassium|creatinine|enzymes"
    r"|dexa|spirometry|smear|injection)"
)
_OTHER_CARER = (
    r"(?:\w+olog(?:y|ist)|\w+iatr(?:y|ist)|specialist|surgeon|dentist|optician|optometrist|physio\w*|therap(?:y|ist)"
    r"|ent|dieti[ct]ian|nutritionist|orthop\w+|ortho|primary care|pcp|hospital|a&e|e[dr]|emergency|urgent care)"
)
_TWO_WORDS = r"(?:(?!(?:in|on|for|after|to|with|and) )[\w'-]+ ){0,2}"
_HERE = r"(?:(?:the|our|this|my) )?(?:\w+ )?(?:clinic|office|surgery|practice|gp|me|us)"
_OTHER_OBJECT = Pattern(
    rf" (?:of |on )?(?:his |her |the |an? |your )?{_TWO_WORDS}{_TEST}\b",
    rf" (?:appointment |visit )?(?:with|by|at|in|to) {_TWO_WORDS}{_OTHER_CARER}\b",
    rf" (?:back )?to (?!(?:{_HERE}|see|be|discuss|re\w+|check|have|assess|go over)\b)",  # "return to work"
    r"(?: [a-z]+){0,3} at home\b",
    r" (?:of systems|was|were|today|note|home|from|(?:his|her|their) (?:daughter|son|family|mother|father))\b",
    r"[^,;]*\b(?:showed|revealed|demonstrated)\b",
)
_OTHER_SUBJECT = Pattern(
    rf"\b(?:{_TEST}|{_OTHER_CARER})(?:'s)?,? (?:(?:will|should|to|is|be|can|for) )*$",
    r"\b(?:symptoms?|sx|pain|rash|results?|it|fever|swelling|appetite|sensation|function|strength) "
    r"(?:(?:will|should|would|may|to|can|do|does|not) )*$",
    r"\b(?:his|her|their|your|the) (?!(?:patient|pt|child|family|parents?|mother|father|plan|gp|doctor|nurse)\b)"
    r"\w+ (?:will|should|would|may|can) (?:\w+ly )?$",
    r"\brefer\w*\b(?:(?!\band\b|\bthen\b)[^,;])*$",
)
_PAST = Pattern(
    r"present(?:s|ed|ing)|(?:is|was|comes?|came|seen) (?:here|in|today)|here (?:today )?for|returns|attend(?:ed|s)",
    r"last|previous|prior|recent|initial|missed|cancell?ed|since|had|did|today's|lost to|reports|states|denies",
    r"(?:was|were|been)(?! (?:\w+ly |also )?(?:advised|asked|told|instructed|encouraged|scheduled|booked|given|made))",
    before=r"\b",
    after=r"\b(?:(?!\b(?:will|should|plan|please)\b)[^;])*$",
)
# From here on, a time belongs to something else.
_NEXT_MATTER = Pattern(
    r"(?:[,;]| and| but| then| -) (?:(?:to|we|i|he|she|they|will|should|also|please) )*"
    r"(?:repeat|rpt|take|continue|cont|start|stop|use|keep|avoid|rest|order|obtain|get|call|finish|wear|refer)\b",
    r"\b(?:as|because|since|who|which)\b(?! needed| planned| scheduled)",
)
_ANOTHER_START = Pattern(r" (?:after|following|once|when)\b(?:(?! in )[^,;])*")
_TIME_FIRST = Pattern(
    r"(?:^|[,;] |\b(?:an?|for|book|schedule|arrange|recommend) )"
    r"((?:in|on|next|\d|one|two|three|four|six)\b[^,;]{0,25}),? (?:\w+ ){0,4}$",
    r"\bif\b[^;]* ((?:in|within|after|by) [^,;]{1,25}),? (?:\w+ ){0,4}$",
)
_TIMES = Pattern(r"^ x ?(?=\d)")  # "RTC x 4 wks"
_SOONER = Pattern(r"\b(?:or|sooner|earlier)\b")
_CONDITION = Pattern(r"\b(?:if|unless|inb|prn|as needed|sos)\b|れば|たら|場合|時は|なら|時に")
# Lengths that the reader of written dates takes for scores or durations when it sees them out of their sentence.
_LENGTH = Pattern(
    r"(?<![\d/.])\d\d?(?: ?(?:-|to|or) ?\d\d?)? ?(?:/(?:7|12|52)|[dwmyh]|hrs?|hours|mos?|mths?)\b"
    r"(?!/| ago| hx| history| course)",
    r"\bin (?:the next )?(?:\w+|\d+ ?(?:-|to|or) ?\d+) (?:day|week|month|year)s?\b|\b(?:annually|yearly)\b",
    r"[\d一二三四五六七八九十半数] ?(?:[日週年wmd]間?|[かヶケカヵ箇]?月)(?:後|以内|先)",
)
_DURATION = Pattern(r"\b(?:for|x|over|past|last|every|than) (?:the |a )?(?:next )?$")

_JAPANESE_VISIT = Pattern("再診|再来(?![週月年])|受診|来院|外来|診察|通院|来て|診る|結果説明|抜糸")
_JAPANESE_CUE = Pattern(_JAPANESE_VISIT.source, "次回|次は|効果判定|フォロー|f/u|再評価|経過観察|経過を[み見診]|予約")
_JAPANESE_CLAUSE = Pattern(r"(?<=[^後に日頃ろでは)月週回度、])、")
_JAPANESE_OTHER = Pattern(
    r"前回|初診|[日週間月年]前|先[週月日]|昨[日年]|本日(?!より|から|.*後)|主訴|中断|[近前]医|他[院科]|紹介|依頼|救急|次回まで",
    r"(?:受診|来院|診察|再診)(?:した|されて?[た、い]|され$|し[、(]|し$|時|歴|済|せず|以[来降])",
    r"(?:眼|歯|皮膚|耳鼻|整形外|循環器内?|消化器内?|泌尿器|婦人|精神|脳外)科(?!.*再診)",
)
_JAPANESE_TEST = Pattern(
    r"(?:検査|採血|ct|mri|エコー|レントゲン|x線|内視鏡|カメラ|心電図|手術|リハビリ)"
    r"(?:は|[をのでにて]{0,2}(?:フォロー|f/u|再評価|予約|経過観察|再検|(?:予定)?。?$))"
)
_JAPANESE_HERE = Pattern("当[科院]|再診|次回")

# Every English cue holds one of these words, and every time one of these pieces. They are far quicker to look for.
_WORD_OF_A_CUE = Pattern(
    r"follow|f/?up?\b|f2f|r(?:t[co]\b|/?v\b|ev(?:iew|\b)|eturn|ecall|econvene|e-?(?:check|assess|eval|examin|visit|book))",
    r"tc[abi]\b|touch|opa\b|b(?:ack|ook)\b|c(?:ome\b|linic\b|heck|atch)|see(?:n|ing)?\b|a(?:gain\b|ppoint|pp?t\b)|visit",
    before="[^a-z]",
)
_IN_A_TIME = (
    *"0123456789",
    *("day", "week", "wk", "month", "year", "morrow", "fortnight", "annual", "hours", "spring", "summer", "autumn"),
    *("fall", "winter", "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"),
)
_TAG = Pattern(r"<[^<>]*+>")


class Booking(IntEnum):
    NONE = 0
    IF_NEEDED = 1
    FIRM = 2


def may_book(text: str) -> bool:
    """False only if no sentence of the text could book a visit. It may be text as stored, markup and all."""
    text = f" {fold(unescape(text) if '&' in text else text).lower()}"
    if "<" in text:
        text = _TAG.regex.sub("", text) + text
    if "_" in text or "\\" in text:
        text = text.replace("_", " ").replace("\\", "")
    if not text.isascii() and _JAPANESE_CUE.within(text):
        return True
    return _WORD_OF_A_CUE.within(text) and any(map(text.__contains__, _IN_A_TIME))


@lru_cache(maxsize=512)
def booking(sentence: str) -> Booking:
    if len(sentence) > LONGEST_SENTENCE or not may_book(sentence):
        return Booking.NONE
    text = sentence.lower()
    if max(text) > "\u3000" and _JAPANESE_CUE.within(text):
        return max(_japanese(clause, text) for clause in _JAPANESE_CLAUSE.regex.split(text))
    cues = _CUE.regex.finditer(text)
    return max((_english(text[: cue.start()], cue[0], text[cue.end() :]) for cue in cues), default=Booking.NONE)


def _english(before: str, cue: str, after: str) -> Booking:
    after = _TIMES.regex.sub(" in ", after)
    governed = _NEXT_MATTER.regex.split(_ANOTHER_START.regex.sub("", after))[0][:_REACH]
    first = _TIME_FIRST.regex.search(before)
    if not (_has_time(governed) or (first and _has_time(f" {first[1] or first[2]}"))):
        return Booking.NONE
    if _OTHER_OBJECT.opens(after) or _OTHER_SUBJECT.within(before) or _PAST.within(before):
        return Booking.NONE
    if cue.endswith(("ed", "ed up", "ed-up")) and not before.endswith("be "):
        return Booking.NONE
    if _NOUN.opens(cue) and before.count(" ") > 2 and not _ARRANGED.within(before):
        return Booking.NONE
    # "In 2 weeks, or sooner if it spreads" is firm.
    firm_part = _SOONER.regex.split(after)[0] if _has_time(_SOONER.regex.split(governed)[0]) else after
    return Booking.IF_NEEDED if _CONDITION.within(before + firm_part) else Booking.FIRM


def _japanese(clause: str, sentence: str) -> Booking:
    if not _JAPANESE_CUE.within(clause) or _JAPANESE_OTHER.within(clause) or not _has_time(clause, ""):
        return Booking.NONE
    if "紹介" in sentence and not _JAPANESE_HERE.within(clause):
        return Booking.NONE
    if not _JAPANESE_VISIT.within(clause) and _JAPANESE_TEST.within(clause.partition("、")[0]):
        return Booking.NONE
    return Booking.IF_NEEDED if _CONDITION.within(clause) else Booking.FIRM


@lru_cache(maxsize=512)
def _has_time(text: str, cue: str = "review") -> bool:
    from monitor.dates.written import names_a_time  # slow to import, and labelled notes never need it

    if text.isascii() and not any(map(text.__contains__, _IN_A_TIME)):
        return False
    length = _LENGTH.regex.search(text)
    return bool(length and not _DURATION.within(text[: length.start()])) or names_a_time(cue + text)
