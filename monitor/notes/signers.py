"""The signer's name and post, which some systems write around a signature."""

from monitor.dates.vocabulary import Pattern
from monitor.notes.document import Line
from monitor.notes.stamps import is_detail, is_stamp

_MOST_LINES = 6
_KANJI = r"[\u3400-\u9fff々]"
_WORD = r"(?:[A-Z][\w'./&-]{0,30}+|[\d(+#][\d()/:.-]{0,20}+|of|and|the|at|on|de|van|von|[&-])"
# Capitalised words and numbers, as in "Internal Medicine" or "Tel: 555 0100", or a Japanese department or post.
_NAMEPLATE = Pattern(rf"{_WORD}(?:[,:]? {_WORD}){{0,9}}", r"[\u30a1-\u30fc\u3400-\u9fff々 ]{0,20}[科院部長医師]")
_LETTERS = r"(?:M\.?D|D\.?O|NP|RN|PA(?:-C)?|[AF]NP|APRN|DNP|PhD|MB ?BS|MB ?ChB|[MF]RC[A-Z]{1,4})"
_JAPANESE_NAME = rf"{_KANJI}{{1,4}} ?{_KANJI}{{0,4}}"
_SIGNER = Pattern(
    r"(?:Dr|Prof)\.? [A-Z][\w'. -]{1,40}",
    rf"[A-Z][\w'. -]{{1,40}},? {_LETTERS}\b[A-Z., -]{{0,20}}",
    rf"(?:{_KANJI}{{1,8}}科 )?(?:医師|(?:担当|主治)医):? ?{_JAPANESE_NAME}|{_JAPANESE_NAME} ?医師",
)


def without_signers(lines: list[Line], other: list[Line]) -> list[Line]:
    """Without the names and posts that came with a signature.

    "Dr Lee" alone could be the note's own words, so only lines that the `other` version lacks are taken for them.
    """
    known, dropped = {line.text for line in other}, set[int]()

    def nameplates(places: range) -> list[int]:
        found = []
        for at in places[:_MOST_LINES]:
            text = lines[at].text
            if text in known or lines[at].depth or lines[at].marker:
                break
            if not (_NAMEPLATE.fills(text) or _SIGNER.fills(text) or is_detail(text)):
                break
            found.append(at)
        return found

    for at, line in enumerate(lines):
        if line.text not in known and is_stamp(line.text):
            above = nameplates(range(at - 1, -1, -1))
            while above and not _SIGNER.fills(lines[above[-1]].text):
                above.pop()
            dropped.update(above, nameplates(range(at + 1, len(lines))))
    return [line for at, line in enumerate(lines) if at not in dropped or is_stamp(line.text)] if dropped else lines
