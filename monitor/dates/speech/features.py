"""What the labeller sees of a spoken day: the words and cues on each side of it, and how it stands to other days."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from itertools import combinations, pairwise

from monitor.dates.languages import JAPANESE
from monitor.dates.speech.mentions import Mention
from monitor.dates.speech.phrases import DAY, Phrase
from monitor.dates.speech.words import STOP, TURN
from monitor.dates.vocabulary import LENGTHS, Kind

_SUBJECTS = frozenset(
    "visit attend test procedure carer person drug heal activity contact result past life pregnancy how_long".split()  # noqa: SIM905
)
_AGENTS = frozenset({"named", "staff", "carer", "person", "they", "he", "will", "my"})
_CONDITIONS = frozenset({"if", "as_needed", "else", "no_need", "will", "contact", "urgent", "you_may", "they"})
_STANCES = frozenset({"yes", "no", "unable", "cancel", "put_off", "change", "keep", "life", "no_need", "not", "ask"})
_OBJECTIONS = frozenset({"no", "unable", "cancel", "put_off", "life", "no_need"})
_CONSEQUENCES = frozenset({"will", "contact", "urgent", "you_may", "visit", "attend", "and", "then", "so"})
_JOINTS = frozenset({"and", "but", "so", "because", "will", "okay", "if", "else", "end"})
_WORDS_READ = 32  # on each side, and no further than the third day
_DAYS_READ = 3
_CACHED = 64  # A day is looked at several times, by each question and from its neighbours.


@dataclass(slots=True)
class _Word:
    text: str
    cue: str
    distance: int  # in English words
    zone: str  # "clause", then past another day "beyond", past a full stop "turn", and past a turn "reply" and "far"
    joints: int  # how many words such as "and" or ので lie between: unpunctuated speech has no other full stops
    is_cue: bool


def of_subject(phrase: Phrase) -> set[str]:
    """For the question whether a day is this patient's next visit here."""
    shape = _shape(phrase)
    broad = "length" if phrase.token.kind in LENGTHS else "day"
    before, after = _side(phrase, -1), _side(phrase, 1)
    found = {"bias", f"shape {shape}", f"kind {phrase.token.kind.name}", *_size(phrase)}
    for name, side in (("<", before), (">", after)):
        found.update(_words(name, side, phrase), _cues(name, side))
        touching = [word.text for word in side if word.cue != "hedge"][:3]
        found.update(f"{name}touch {broad} {' '.join(touching[:count])}" for count in (1, 2, 3))
        found.add(f"{name}touch {shape} {touching[:1]}")
        found.add(f"{name}kind {broad} {_nearest(side, _SUBJECTS)}")
    for kinds in (_SUBJECTS, _CONDITIONS, None):
        found.add(f"both {_nearest(before, kinds)} / {_nearest(after, kinds)}")
    found.add(f"governed {_nearest(before, _CONDITIONS)} / {_nearest(before, _SUBJECTS)}")
    found.add(f"followed {_nearest(before, _SUBJECTS)} / {_nearest(after, _CONDITIONS)}")
    found.add(f"who {_nearest(before, _AGENTS)} / {_nearest(after, _AGENTS)}")
    found.add(f"who does {_nearest(before, _AGENTS)} {_nearest(before, _SUBJECTS)} / {_nearest(after, _SUBJECTS)}")
    found.add(f"around {broad} {before[0].text} / {after[0].text}")
    found.add(f"own {shape} {own_subject(phrase)}")
    found.update(_conditions(before, after, phrase))
    lead, tail = _tight(before), _tight(after)
    found |= {
        f"tight {sorted(lead & _SUBJECTS)} / {sorted(tail & _SUBJECTS)}",
        f"tight {sorted((lead | tail) & _SUBJECTS)}",
    }
    found.update(f"with {a} {b}" for a, b in combinations(sorted(lead | tail), 2))
    found.update(f"kind {shape} {cue}" for cue in lead | tail)
    return found


@lru_cache(_CACHED)
def own_subject(phrase: Phrase) -> str:
    """Whether the day's own clause speaks of a visit, of something else, or of nothing."""
    said = {word.cue for step in (-1, 1) for word in _within(8, phrase, step) if word.zone == "clause"}
    if said & {"visit", "attend"}:
        return "visit"
    return "other" if said & _SUBJECTS else "offer" if said & {"offer", "ask", "change", "unable"} else "none"


def of_history(
    mention: Mention, today: date, previous: tuple[Mention, str] | None, booking: tuple[Mention, str] | None
) -> set[str]:
    """Features from earlier days: the one just before and the last that was a booking, each with its label."""
    phrase = mention.phrase
    kind, own = phrase.token.kind.name, own_subject(phrase)
    days_ahead = (mention.date - today).days if mention.date else 1
    # A date with no year is placed ahead, so one that is many months off is more likely a memory than a plan.
    ahead = f"ahead {bisect_left((0, 7, 100, 270), days_ahead)} {mention.precision.name}"
    found = {f"{ahead} {own}", f"{ahead} {'past' in phrase.cues_near(12, 8)}"}
    if previous:
        last, label = previous
        gap = _gap(last.phrase, phrase)
        found |= {f"previous {label} {gap} {own}", f"previous {label} {gap} {kind}"}
        if phrase.place - last.phrase.place < 5:
            found.add(f"joined {label} {phrase.words[last.phrase.place + 1 : phrase.place]}")
    if not booking:
        return found | {f"first {own} {kind}"}
    last, label = booking
    gap, how = _gap(last.phrase, phrase), relation(last, mention)
    order = "later" if last.date and mention.date and mention.date > last.date else "sooner"
    found |= {f"booking {label} {gap} {own}", f"booking {label} {how} {own}", f"booking {label} {gap} {how}"}
    found.add(f"booking {label} {how} {last.phrase.token.kind.name} {kind}")
    between = phrase.cues[max(last.phrase.place + 1, phrase.place - _WORDS_READ) : phrase.place]
    found.update(f"since {label} {cue}" for cue in between if len(cue) > 1)
    found.update(f"since {label} {cue} {order} {gap}" for cue in between if cue in ("then", "again", "and"))
    return found


def of_fate(preceding: Mention | None, mention: Mention, following: Mention | None, situation: str) -> set[str]:
    """For the question whether a day still stands. `preceding` and `following` were put forward for the same visit."""
    found = _around_a_visit(preceding, mention, following)
    # The same words mean different things as the last that is said of any day, and before a rival that stands.
    return found.union([f"{situation}: {feature}" for feature in found])


@lru_cache(_CACHED)
def _around_a_visit(preceding: Mention | None, mention: Mention, following: Mention | None) -> set[str]:
    phrase = mention.phrase
    lead = [word for word in _within(10, phrase, -1) if word.zone == "clause"]
    heard = _side(phrase, 1)[: following.phrase.place - phrase.place - 1 if following else None]
    stances = [word.cue for word in heard if word.cue in _STANCES]
    asked = _nearest(lead, _STANCES)
    found = {"bias", f"kind {phrase.token.kind.name}", f"stances {stances[-2:]}", f"asked {asked} {stances[:1]}"}
    found.update(_grams("<", lead, 3, phrase), _grams(">", heard, 3, phrase), _grams("word ", heard, 20, phrase))
    found.update(f"<cue {word.cue} {word.distance < 3}" for word in lead if word.is_cue)
    found.update(f"heard {a} {b}" for a, b in pairwise(word.cue for word in heard if word.is_cue))
    found.update(f"heard {word.cue}" for word in heard if word.is_cue)
    found.update(_replies(heard, phrase))
    earlier = {word.cue for word in _within(16, phrase, -1)}
    found.update(f"choice {DAY in earlier} {word.cue}" for word in heard if word.cue in ("first", "second"))
    found.update(f"earlier {cue} {stances[:1]}" for cue in earlier & {"or", "ask", "unable"})
    if preceding:
        how = f"{relation(preceding, mention)} {min(phrase.turn.number - preceding.phrase.turn.number, 2)}"
        found |= {f"after {how}", f"after {how} {asked}", f"after {how} then {stances[:1]}"}
    if following:
        rival = following.phrase
        gap, own = _gap(phrase, rival), own_subject(rival)
        found |= {f"gap {gap}", f"kinds {phrase.token.kind.name} {rival.token.kind.name}", f"next own {own}"}
        found.add(f"next {gap} {own} {bool(set(stances) - {'yes'})}")
        between = _within(8, rival, -1)[: rival.place - phrase.place - 1]
        for name, side in (("<", between), (">", _within(16, rival, 1))):
            found.update(f"next{name}{word.zone} {word.cue}" for word in side if word.is_cue)
            found.update(_grams(f"next{name}", side, 3, rival))
    return found


def _replies(heard: list[_Word], phrase: Phrase) -> Iterator[str]:
    """The gist of the rest of the day's own turn, and of each turn that follows."""
    turns: list[list[_Word]] = [[]]
    for word in heard:
        if word.text == TURN:
            turns.append([])
        else:
            turns[-1].append(word)
    gists = []
    for number, turn in enumerate(turns[:4]):
        cues = [word.cue for word in turn if word.is_cue]
        unlisted = sum(not word.cue and word.text.isalpha() for word in turn) // _pace(phrase)
        gists.append(gist := _gist(cues) or ("remark" if unlisted > 2 else "-"))
        yield from (f"turn {number} {gist}", f"turn {min(number, 1)}+ {gist}", f"any {gist}")
        yield from (f"turn {number} has {cue}" for cue in cues)
        yield from (f"turn {min(number, 1)}+ {gist} {cue}" for cue in cues)
    yield from (f"gists {gists[:2]}", f"gists {gists[:3]}")


def _gist(cues: list[str]) -> str:
    objection = next((place for place, cue in enumerate(cues) if cue in _OBJECTIONS), None)
    if objection is None:
        return next((cue for cue in ("change", "keep", "yes", "ask", "that_day", "okay") if cue in cues), "")
    if "if" in cues[: objection + 2]:
        return "supposes"
    if "hour" in cues and "that_day" not in cues:
        return "objects to the hour"
    return "objects, then accepts" if "yes" in cues[objection:] else f"objects {cues[objection]}"


def relation(earlier: Mention, later: Mention) -> str:
    if earlier.date == later.date and earlier.exact == later.exact:
        return "same" if len({earlier.weekday, later.weekday} - {None}) < 2 else "rival"
    if earlier.precision is later.precision and earlier.exact:
        return "rival"
    looser, tighter = sorted((earlier, later), key=lambda mention: -mention.precision.value)
    return "fits" if looser.allows(tighter.date) else "rival"


def _within(distance: int, phrase: Phrase, step: int) -> list[_Word]:
    return _side(phrase, step)[: distance * _pace(phrase)]


@lru_cache(_CACHED)
def _side(phrase: Phrase, step: int) -> list[_Word]:
    """The words on one side of a day, the nearest first."""
    pace, words, cues = _pace(phrase), phrase.words, phrase.cues
    stop = max(-1, min(len(words), phrase.place + step * (_WORDS_READ * pace + 1)))
    side, zone, joints, days = [], "clause", 0, 0
    for count, place in enumerate(range(phrase.place + step, stop, step)):
        text, cue = words[place], cues[place]
        if text == TURN:
            zone = "far" if zone in ("reply", "far") else "reply"
        elif text in (STOP, "?") and zone in ("clause", "beyond"):
            zone = "turn"
        side.append(_Word(text, cue, count // pace, zone, joints, len(cue) > 1))
        joints += cue in _JOINTS or (text == "," and pace == 1 and count > 2)
        if text == DAY:
            zone, days = "beyond" if zone == "clause" else zone, days + 1
            if days == _DAYS_READ:
                break
    return side


def _words(name: str, side: list[_Word], phrase: Phrase) -> list[str]:
    own = [word for word in side if word.zone == "clause"]
    beyond = [word for word in side if word.zone in ("turn", "reply")]
    near = _grams(f"{name}3 ", own, 4, phrase) + _grams(f"{name}8 ", own, 9, phrase)
    return near + _grams(f"{name}out ", beyond, 12, phrase)


def _grams(name: str, side: list[_Word], distance: int, phrase: Phrase) -> list[str]:
    """The words nearer than `distance`, singly and in pairs. Japanese characters come in threes too."""
    words = [word.text for word in side if word.distance < distance]
    singles = [name + word for word in words]
    pairs = [f"{start} {word}" for start, word in zip(singles, words[1:], strict=False)]
    if phrase.turn.language is not JAPANESE:
        return singles + pairs
    return singles + pairs + [f"{start} {word}" for start, word in zip(pairs, words[2:], strict=False)]


def _cues(name: str, side: list[_Word]) -> Iterator[str]:
    cued = [word for word in side if word.is_cue]
    for word in cued:
        yield f"{name}cue {word.zone} {word.cue}"
        yield f"{name}cue {word.zone} {word.cue} {bisect_left((2, 5, 10, 18), word.distance)}"
        if word.zone == "clause":
            yield f"{name}joint {min(word.joints, 3)} {word.cue}"
    own = [word.cue for word in cued if word.zone == "clause" and word.cue != "hedge"]
    for count in range(1, 4):
        yield f"{name}cues {own[:count]}"
    for first, second in pairwise(own[:8]):
        yield f"{name}pair {first} {second}"
    for group, kinds in (("subject", _SUBJECTS), ("condition", _CONDITIONS), ("stance", _STANCES)):
        chosen = [f"{word.zone} {word.cue}" for word in cued if word.cue in kinds]
        yield f"{name}{group} {chosen[:1]}"
        yield f"{name}{group} {chosen[:2]}"
    if "if" in own:  # what stands between a condition and the day shows whether the condition is over
        between, beyond = own[: own.index("if")], own[own.index("if") + 1 :]
        yield from (f"{name}if {cue}" for cue in between)
        yield from (f"{name}if beyond {cue}" for cue in beyond[:4])
        yield f"{name}if {[cue for cue in between if cue in _CONDITIONS][:3]}"


def _conditions(before: list[_Word], after: list[_Word], phrase: Phrase) -> Iterator[str]:
    """A condition governs the visit unless it has a consequence of its own, as in "if it hurts, call us"."""
    for name, side in (("<", before), (">", after)):
        own = [word for word in side if word.zone in ("clause", "beyond") and word.is_cue]
        place = next((place for place, word in enumerate(own) if word.cue in ("if", "as_needed")), None)
        if place is None:
            continue
        cues = [word.cue for word in own]
        follows = cues[:place] if side is before else cues[place + 1 :]
        if side is before and phrase.turn.language is not JAPANESE:  # the visit's own words are no other consequence
            visit = next((place for place, cue in enumerate(follows) if cue in ("visit", "attend")), -1)
            follows = follows[visit + 1 :][follows[visit + 1 : visit + 2] == ["will"] :]
        is_over = "else" in follows or not _CONSEQUENCES.isdisjoint(follows)
        verdict = f"{name}{cues[place]} is over: {is_over}"
        distance = bisect_left((1, 5, 12), own[place].distance)
        yield from (verdict, f"{verdict} {distance}", f"{verdict} {min(own[place].joints, 2)}")
        yield f"{verdict} {'symptom' in cues or 'not' in cues}"


def _tight(side: list[_Word]) -> set[str]:
    """The cues between the day and the first word such as "and"."""
    return {w.cue for w in side if w.zone == "clause" and not w.joints and w.distance < 12 and w.is_cue}


def _nearest(side: list[_Word], kinds: frozenset[str] | None) -> str:
    for word in side:
        if word.zone != "clause" or word.distance >= 12:
            break
        if word.cue in kinds if kinds else word.is_cue:
            return word.cue
    return "-"


def _shape(phrase: Phrase) -> str:
    token = phrase.token
    if token.kind is Kind.DATE:
        detail = "day" if token.values.keys() == {"day"} else "figures" if "first" in token.values else "month"
        detail += phrase.said * (phrase.said in ("first", "second", "third", "1日", "一日"))  # seldom a date
    elif phrase.turn.language is JAPANESE and token.kind in LENGTHS:
        detail = phrase.said[-1]
    else:
        detail = str(token.values.get("ahead", token.values.get("unit", "")))
    return f"{token.kind.name} {detail} {phrase.weekday is not None}"


def _size(phrase: Phrase) -> Iterator[str]:
    if phrase.token.kind in LENGTHS:
        yield f"size {bisect_left((1, 6, 90, 190, 370), phrase.token.days)}"


def _gap(earlier: Phrase, later: Phrase) -> str:
    words = (later.place - earlier.place) // _pace(later)
    return f"{min(later.turn.number - earlier.turn.number, 3)}/{bisect_left((4, 12, 30), words)}"


def _pace(phrase: Phrase) -> int:
    """How many of its words take as long to say as an English one."""
    return 2 if phrase.turn.language is JAPANESE else 1
