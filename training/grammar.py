"""Marked conversations put together at random from the pieces in grammar.*.txt.

"[name]" begins a list of pieces, one a line. In a piece, "(a/b)" is either a or b, and "<name>" is a piece from that
list. "<name +1>" also says that its days are the conversation's first day, marked "+". "{date}", "{span}" and the like
spell the day.
"""

import random
import re
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path

from training.marked import USUAL_DAY, Marked

_CHOICE = re.compile(r"\(([^()]*)\)")
_SLOT = re.compile(r"<(\w+)(?: ([+#^@]?)(\d))?>|\{(\w+)\}")


def generate(language: str, count: int) -> Iterator[Marked]:
    rng, pieces = random.Random(0), read_grammar(language)

    def expand(name: str, mark: str, weeks: int) -> str:
        piece = rng.choice(pieces[name])
        while _CHOICE.search(piece):
            piece = _CHOICE.sub(lambda choice: rng.choice(choice[1].split("/")), piece)

        def fill(slot: re.Match[str]) -> str:
            if slot[4]:
                return mark + _spell(language, slot[4], weeks, rng)
            return expand(slot[1], slot[2], days[int(slot[3])]) if slot[3] else expand(slot[1], mark, weeks)

        return _SLOT.sub(fill, piece)

    for _ in range(count):
        days = rng.sample(range(1, 11), 10)
        text = re.sub(r"(?: *\|)+ *", " | ", re.sub(" +", " ", expand("conversation", "", days[0])))
        yield Marked(text.strip(" |"))


def read_grammar(language: str) -> dict[str, list[str]]:
    _, *parts = re.split(r"(?m)^\[(\w+)\]\n", (Path(__file__).parent / f"grammar.{language}.txt").read_text("utf-8"))
    return {name: lines.strip().splitlines() for name, lines in zip(parts[::2], parts[1::2], strict=True)}


def _spell(language: str, form: str, weeks: int, rng: random.Random) -> str:
    day: date = USUAL_DAY + timedelta(weeks=weeks)
    if form in ("near", "weekday", "soon"):
        day += timedelta(rng.randint(1, 4))
    elif form == "past":
        day = USUAL_DAY - timedelta(rng.randint(3, 300))
    days, months, years = rng.choice((2, 3, 5, 10)), rng.choice((1, 2, 3, 6)), rng.randint(2, 40)
    if language == "ja":
        weekday = "月火水木金土日"[day.weekday()] + rng.choice(("曜", "曜日"))
        stated = [f"{day.month}月{day.day}日"] * 2 + [f"{day.month}月{day.day}日の{weekday}"] * (form != "past")
        forms = {
            "span": [f"{weeks}週間"],
            "days": [f"{days}日間"],
            "indays": [f"{days}日後"],
            "dom": [f"{day.day}日"],
            "weekday": [weekday],
            "soon": [weekday, f"来週の{weekday}", f"再来週の{weekday}", "明日", "あさって", "来週"],
            "months": [f"{months}ヶ月"] * 3 + ["半年", "1年"],
            "years": [f"{years}年"],
            "month": [f"{day.month}月"],
            "range": ["2、3週間", "1週間から10日間", "数日"],
        }
    else:
        stated = [f"{day:%B} {day.day}th"] * 2 + [f"{day:%A} the {day.day}th of {day:%B}"] * (form != "past")
        forms = {
            "span": [f"{weeks} weeks"],
            "days": [f"{days} days"],
            "tomorrow": ["tomorrow", "tomorrow", "the day after tomorrow"],
            "dom": [f"{day.day}th"],
            "weekday": [f"{day:%A}"],
            "soon": [
                f"{day:%A}",
                f"{day:%A}",
                f"{day:%A} next week",
                "tomorrow",
                "the day after tomorrow",
                "next week",
            ],
            "months": [f"{months} months"] * 4 + ["1 year"],
            "years": [f"{years} years"],
            "month": [f"{day:%B}"],
            "range": ["2 to 3 weeks", "a few days", "a couple of weeks"],
        }
    return rng.choice(stated if form in ("date", "near", "past") else forms[form])
