"""What a system writes on a note when it is signed or saved. None of it is an edit.

A stamp either opens as nothing else does ("Signed by"), or says only that somebody signed: take away the words of
signing, names and times, and nothing is left. "Signed off work" and "Confirmed by MRI" are what a clinician wrote.
"""

import re

from monitor.dates.vocabulary import Pattern
from monitor.notes.document import Gap, Line

FHIR_STAMPS = frozenset(
    {"id", "status", "date", "attester", "meta", "docStatus", "authenticator", "timestamp", "signature", "fullUrl"}
)
STAMP_KEY = re.compile(
    r"(?:e|co)?sign(?:ed|ature|er)(?:by|at|on|date|time)?|attest(?:ed(?:by|at|on)|ation)|署名[者日時]*"
)
TIME_STAMP = r"[^\n:]{0,30}+(?<=\d):\d\d[^\n<]{0,20}+"
_LONGEST, _MOST_NAMES, _MOST_DETAILS = 300, 7, 8

_SIGNED = r"(?:(?:co-?|counter-?|e-?)?signed|authenticated|attested)"
_APPROVING = ("approv", "verifi", "authori[sz]", "finali[sz]", "lock", "validat")
_REVIEWING = ("review", "confirm", "check", "complet", "accept")
_APPROVED, _REVIEWED = (f"(?:{'|'.join(stems)})ed" for stems in (_APPROVING, _REVIEWING))
_THE_NOTE = r"(?:this |the )?(?:note|document|report|record|encounter) (?:was |has been |is )?"
_LETTERS = r"\b(?:dr|prof|md|do|gp|np|rn|pa)\b"
_OPENING = Pattern(
    rf"(?:electronically|digitally) (?:\w+ and )?(?:{_SIGNED}|{_APPROVED})\b",
    rf"(?:\w+ (?:and|&) )?{_SIGNED}(?: off)?(?: electronically| digitally)?"
    r"(?: by\b(?! (?:the )?(?:patient|parent|mother|father|guardian))|(?: on| at)?(?::| \d+[:/.-])| -| on \d|,?$)",
    r"(?:e-?|electronic |digital )?signature(?: on file|:|$)|(?:\w+ )?attestation(?: statement)?(?::|$)",
    r"/e?s/ |status: signed\W*$|dictated but not (?:read|reviewed)|i (?:hereby )?attest\b",
    r"i (?:have )?(?:\w+ly )?(?:reviewed|read)(?:,? (?:and )?\w+ed){0,2} this note\b",
    r"(?=i (?:have )?(?:\w+ly )?(?:saw|seen|reviewed|read|examined|evaluated|agree)\b)(?!.*\b(?:but|except|however)\b)"
    r"(?=.*\bagree\b).*\b(?:the above|above note|documentation|documented|(?:the|this|\w+'s) note)\b",
    r"(?:電子)?(?:署名(?:済み?|者|医|日時)?|(?:承認|確定)(?:済み?|者|医|日時)|記[載入録][者医]|文責)(?:[:】 (]|$)",
    before=rf"\W{{0,4}}(?:{_THE_NOTE})?",
)
# The weaker the verb, the more it takes to show that it is the note that was signed.
_CLAIM = Pattern(
    rf"^\W*(?:{_THE_NOTE})?(?:\w+ed and )?(?:{_APPROVED} by\b(?=.*(?:{_LETTERS}|\d:\d))|{_REVIEWED} by\b(?=.*\d:\d))",
    rf"^\W*(?:{_THE_NOTE})(?:\w+ed and )?(?:{_APPROVED}|{_REVIEWED}) by\b",
    rf"^\W*{_SIGNED}(?:,| and)|{_LETTERS}.*\b{_SIGNED}\b(?! off| by)|(?:electronically|digitally) {_SIGNED}",
)
_SIGNING_WORD = Pattern(
    rf"{_SIGNED}|{_APPROVED}|{_REVIEWED}|electronically|digitally|note|document|report|record|encounter",
    "this|the|by|on|at|and|is|was|has|been|[ap]m|de|van|von|dr",
)
_JAPANESE_CLAIM = Pattern(
    r"署名|(?:指導|上級)医.?(?:確認|承認)|(?:上記|記載|カルテ).{0,6}(?:確認|承認)(?:し|済)",
    r"(?:承認|確定).*\d:\d|\d:\d.*(?:承認|確定)",
)
_JAPANESE_SIGNING = Pattern(
    r"電子|署名|承認|確定|確認|記載|(?:指導|上級|担当|主治)医|医師|先生|上記|内容|カルテ|本?診療録|日時",
    r"済み?|(?:いた|され)?し?ました|により|[をのがはし]|\d[年月日時分]|\([月火水木金土日]\)",
)
_JAPANESE_NAME = Pattern(r"(?!.*(?:患者|本人|家族|同意|書|未|診断))[\u3400-\u9fff々]{0,6}")
# A label, or a date that is no time stamp, before the signature is the note's own.
_OWN_WORDS = Pattern(rf"(?:(?!{_SIGNED}|{_APPROVED}|{_REVIEWED}).)*[\d:]")
_OWN_DATE = Pattern(r"(?!\W*20\d\d\S+ \d\d?:\d)[^署承確]*\d")
_WORD = Pattern(r"[^\W\d_]+")
_APPENDED = Pattern(
    r"(?:Electronically|Digitally) (?:co-?)?[Ss]igned\b|E-?signed by\b|(?P<plain>Signed by:? (?!Pa(?:ti|r)ent))",
    r"電子署名|(?<=[ 。【])署名者?[:】]",
    before=r"[ (\[【-]{0,4}",
)
_MOMENT = (
    r"(?>(?:[\d/.,:+()@ 年月日時分火水木金土-]|[A-Z]{1,2}[SD]T\b|UTC|GMT|[TZ](?![a-z])"
    r"|(?i:(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6}"
    r"|[ap]\.?m|st|nd|rd|th|on|at|today|date|time)\b)+)"
)
# What follows a signature as part of it: a time, a date, a labelled detail, a name with its letters, or a role.
_DETAIL = Pattern(
    rf"(?=.*\d:\d\d){_MOMENT}",
    r"(?i:date|time|date/time|name|role|npi|gmc|日時|日付)(?::.*| ?[\d#][\d/.: -]*)?",
    r"(?=.*20\d\d)(?>(?:[\d/.,: 年月日-]|[A-Z][a-z]{2,8}(?= \d))+)",
    r"Dr\.? [\w. -]{1,30}|[\w. -]{1,30}, [A-Z]{2,4}",
    r"(?:[A-Z][a-z]+ ){0,3}(?:GP|Practitioner|Physician|Consultant|Registrar|Surgeon|Nurse)",
)
_JAPANESE_HINT = Pattern("署名|承認|確定|記[載入録][者医]|文責|確認[し済]|医.?確認")
# Written from its end, since a pattern that starts with fixed letters is found far sooner.
_DONE_BY = Pattern(
    "|".join(f"(?<={stem}ed b)" for stem in (*_APPROVING, *_REVIEWING, "dictat")), before="ed b", after="(?:y|ut)"
)


def without_stamps(lines: list[Line]) -> list[Line]:
    if not may_hold("\n".join([line.text for line in lines]).lower()):
        return lines.copy()
    kept: list[Line] = []
    stamp: Line | None = None
    gap = Gap.NONE
    for at, line in enumerate(lines):
        if line.depth:
            stamp = None
        elif is_stamp(line.text):
            stamp, gap = line, max(gap, Gap.RULE if line.gap > Gap.LINE else line.gap)
            continue
        elif stamp and (_awaits_a_name(stamp, line) or _is_detail_at(lines, at)):
            stamp = line
            continue
        elif (text := _before_stamp(line.text)) is not line.text:
            stamp, line = line, line._replace(text=text)
        else:
            stamp = None
        kept.append(line._replace(gap=gap) if gap > line.gap else line)
        gap = Gap.NONE
    return kept


def may_hold(lowered: str) -> bool:
    """False only if the text, which is folded and in lower case, has no stamp. Far quicker than the patterns."""
    if not lowered.isascii() and _JAPANESE_HINT.within(lowered):
        return True
    if "sign" in lowered and ("signed" in lowered or "signature" in lowered):
        return True
    if "ed b" in lowered and _DONE_BY.within(lowered):
        return True
    is_electronic = "ally " in lowered and ("electronically" in lowered or "digitally" in lowered)
    is_attested = "attest" in lowered or "authenticated" in lowered or "this note" in lowered
    return is_electronic or is_attested or "s/ " in lowered or "agree " in lowered


def is_stamp(text: str) -> bool:
    if not may_hold(lowered := text.lower()):
        return False
    if _OPENING.opens(lowered):
        return True
    if len(text) > _LONGEST:
        return False
    if _JAPANESE_CLAIM.within(lowered):
        left = "".join(_WORD.regex.findall(_JAPANESE_SIGNING.regex.sub(" ", text)))
        is_booking = not left and "確定" in text  # "11月6日 10:30 確定"
        return _JAPANESE_NAME.fills(left) and not is_booking and not _OWN_DATE.opens(text)
    return _CLAIM.within(lowered) and _names_a_signer(text) and not _OWN_WORDS.opens(lowered)


def _names_a_signer(text: str) -> bool:
    """Whether only a name is left without the words of signing."""
    names = [word for word in _WORD.regex.findall(text) if not _SIGNING_WORD.fills(word.lower())]
    return len(names) <= _MOST_NAMES and all(word[0].isupper() for word in names)


def _before_stamp(text: str) -> str:
    """The text up to a signature that was put on the end of it."""
    found = ("igned" in text or "署名" in text) and _APPENDED.regex.search(text)
    if not found or (found["plain"] and not _names_a_signer(text[found.start() :])):
        return text
    return text[: found.start()]


def _is_detail_at(lines: list[Line], at: int) -> bool:
    """Across a blank line, only at the end of the note: further up, a date or a name may be the note's own."""
    following = lines[at : at + 1] if lines[at].gap <= Gap.LINE else lines[at : at + _MOST_DETAILS]
    return all(is_detail(line.text) for line in following)


def is_detail(text: str) -> bool:
    return len(text) < _LONGEST and _DETAIL.fills(text)


def _awaits_a_name(stamp: Line, line: Line) -> bool:
    """Whether the stamp is only a heading, such as "Signed by:", and this line is what it heads."""
    endings = ("by", "signature", "signed", "signed,", "attestation", "署名", "署名者", "記載者")
    if not stamp.text.lower().rstrip(":】").endswith(endings):
        return False
    is_label = line.level or any(mark in line.text for mark in (":", "】", " - "))
    is_heading = stamp.level or stamp.emphasis == "bold" or stamp.column
    return not is_label and line.gap <= (Gap.PARAGRAPH if is_heading else Gap.LINE)
