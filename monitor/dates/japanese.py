"""How Japanese says and writes dates."""

from datetime import date

from monitor.dates.vocabulary import NUMERIC_DATES, Kind, Language, Pattern

_DIGITS = "〇一二三四五六七八九"
_WEEKDAYS = "月火水木金土日"
_BRACKETED_WEEKDAYS = "㈪㈫㈬㈭㈮㈯㈰"
_UNITS = {"日": 1, "週": 7, "年": 365}
_DAYS_A_MONTH = 30
# fmt: off
_KANA_DAYS = {"ついたち": 1, "ふつか": 2, "みっか": 3, "よっか": 4, "いつか": 5, "むいか": 6, "なのか": 7, "ようか": 8,
              "ここのか": 9, "とおか": 10, "はつか": 20}
_WORDS = {
    **_KANA_DAYS, "元": 1, "ひと": 1, "ふた": 2, "数": 3, "半年": 6, "年明け": 1, "年が明け": 1, "最後": 5, "最終": 5,
    "今": 0, "来": 1, "再来": 2, "さ来": 2, "次の": 1, "今度の": 0,
    "明日": 1, "あした": 1, "明後日": 2, "あさって": 2, "明々後日": 3, "しあさって": 3,
}
# fmt: on

_N = r"(?:\d{1,3}|[〇一二三四五六七八九十]{1,3})"
_OF = r" ?の?[、,]? ?"
_YEAR = rf"(?:(?:(?P<year>\d{{4}}|二〇..)|令和 ?(?P<era>{_N}|元)) ?年{_OF}|(?:来年|今年|年明け){_OF})?"
_MONTH = rf"(?P<month>{_N}) ?月"
_WHICH_MONTH = r"(?P<ahead>再来|さ来|来|今)月"
_WEEKDAY = rf"(?P<weekday>[{_WEEKDAYS}])曜日?"
_ABOUT = r"(?:ほど|くらい|ぐらい|程度|位)?"
_LATER = rf"(?:{_ABOUT}(?:後|あと|先))?"
_COUNTS_DAYS = rf"間|{_ABOUT}(?:後|あと|先|し[たて]|経|た[っち]|分)"  # without these, 3日 is the 3rd
_MONTH_UNIT = r"(?P<unit>[ヶケヵカか箇]月|(?<=ひと)月|(?<=ふた)月|年(?!の?[\d一二三四五六七八九十]+月))"
_TO = r"(?:[、,~〜・-]|から|か|ないし| )"

_FORMS = (
    *NUMERIC_DATES,
    # R8.10.19; 来月の第2火曜; 10月の19日; 来月の15日; 10月19に
    (Kind.DATE, r"r(?P<era>\d\d?)[./](?P<month>\d\d?)[./](?P<day>\d\d?)(?!\d)"),
    (Kind.DATE, rf"(?<!\.)(?P<month>\d\d?)\.(?P<day>\d\d?)(?= ?\([{_WEEKDAYS}])"),
    (Kind.DATE, rf"(?:{_MONTH}|{_WHICH_MONTH}){_OF}第(?P<nth>[1-4一二三四])の?{_WEEKDAY}"),
    (Kind.DATE, rf"{_YEAR}(?:{_MONTH}|{_WHICH_MONTH}){_OF}(?P<day>{_N}(?= ?日)|{'|'.join(_KANA_DAYS)})(?: ?日)?"),
    (Kind.DATE, rf"{_YEAR}{_MONTH}の?(?P<day>{_N})(?=[にでは、。]|の[{_WEEKDAYS}]曜)"),
    # その1週間後; 1週間ずらす; その翌週
    (Kind.SHIFT, rf"(?:その|そこから|さらに)(?P<count>{_N})(?P<unit>週|日)間?(?:後|あと|先|(?P<back>前))"),
    (Kind.SHIFT, rf"(?P<count>{_N})(?P<unit>週|日)間?(?=ずら|遅らせ|[延伸]ば|(?P<back>早め|前倒し))"),
    (Kind.SHIFT, r"(?:その)?(?:翌|次の|(?P<back>前の))(?P<unit>週|日(?!曜|程|時|に?ち))"),
    # 2、3週間後; 二三日; 数週間
    (Kind.RANGE, rf"(?P<count>{_N})(?:(?P<lower_unit>週|日)間?後?(?=から|か|~|〜))?{_TO}(?P<upto>{_N}) ?"
                 rf"(?:(?P<unit>週)間?|日(?:間|(?={_ABOUT}(?:後|し|経|た)))){_LATER}"),
    (Kind.RANGE, rf"(?P<count>[一二三四五六七八])(?P<upto>[二三四五六七八九])(?P<unit>週|日)間?{_LATER}"),
    (Kind.RANGE, rf"(?P<count>数|{_N}(?=週間半))(?P<unit>週|日)間?半?{_LATER}"),
    # 4週間後; 3ヶ月後; 半年後
    (Kind.INTERVAL, rf"(?P<count>{_N}) ?(?P<unit>週|日(?={_COUNTS_DAYS}))間?{_LATER}"),
    (Kind.MONTHS, rf"(?P<count>\d\d?|[一二三四五六七八九十]{{1,2}}|ひと|ふた|数)(?:{_TO}(?P<upto>{_N}))? ?{_MONTH_UNIT}"
                  rf"(?P<half>半)?間?{_LATER}"),
    (Kind.MONTHS, rf"(?P<count>半年){_LATER}"),
    # 19日; あさって; 再来週; 12月中旬; 年明け; 火曜日; (火)
    (Kind.DATE, rf"(?P<day>{_N}) ?日(?![\d一二三]|中|目|量)"),
    (Kind.NEAR_DAY, r"(?P<count>明々後日|しあさって|明後日|あさって|明日|あした)"),
    (Kind.WEEK, r"(?P<ahead>再来|さ来|来|今)週(?P<same>の?(?:今日|同じ曜日))?"),
    (Kind.MONTH, rf"{_YEAR}(?:{_MONTH}(?!曜)|{_WHICH_MONTH})(?:の?(?:[上中下初]旬|初め|はじめ|頭|半ば|末|終わり))?"
                 r"(?:頃|ごろ)?"),
    (Kind.MONTH, r"(?P<month>年明け|年が明け)(?:て|たら)?"),
    (Kind.SEASON, r"(?:来年の?)?(?:[春夏秋冬](?:頃|ごろ|先|(?=に)))|来年"),
    (Kind.WEEKDAY, rf"(?P<weekday>[{_BRACKETED_WEEKDAYS}])"),
    (Kind.WEEKDAY, rf"(?P<ahead>次の|今度の)?{_WEEKDAY}"),
    (Kind.WEEKDAY, rf"(?:(?<=[(\[])|(?<=日 )|(?<=\d ))(?P<weekday>[{_WEEKDAYS}])(?=[)\]・、, ]|$)"),
)  # fmt: skip


def _value(part: str, words: str) -> int:
    if part == "weekday":
        return (_WEEKDAYS + _BRACKETED_WEEKDAYS).index(words) % 7
    if part in ("unit", "lower_unit"):
        return _UNITS.get(words, _DAYS_A_MONTH)
    if part in ("half", "back", "same"):
        return 1
    if words in _WORDS:
        return _WORDS[words]
    tens, ten, ones = words.partition("十")
    return (_figures(tens) or 1) * 10 + _figures(ones) if ten else _figures(words)


def _figures(words: str) -> int:
    return int(words) if words.isdecimal() else int("0" + "".join(str(max(_DIGITS.find(c), 0)) for c in words))


def _spell(part: str, number: int, sample: str) -> str:
    if part == "weekday":
        return (_WEEKDAYS if sample in _WEEKDAYS else _BRACKETED_WEEKDAYS)[number]
    if part == "unit":
        return sample
    if sample in _KANA_DAYS:
        return f"{number}日"
    if number >= 100:
        return "".join(_DIGITS[int(digit)] for digit in str(number))
    tens, ones = divmod(number, 10)
    return _DIGITS[tens] * (tens > 1) + "十" * (tens > 0) + _DIGITS[ones] * (ones > 0)


def _write_date(day: date) -> str:
    return f"{day.month}月{day.day}日"


def _write_interval(count: int, unit: int) -> str:
    return f"{count}{'週間' if unit == 7 else '日'}後"


def _write_months(kind: Kind, spoken: str) -> str:
    return f"{spoken}後" if kind is Kind.MONTHS and not spoken.endswith(("後", "あと", "先")) else spoken


LANGUAGE = Language(
    hint=Pattern(r"[\d日週月年曜春夏秋冬]|あした|あさって"),
    opening=rf"(?=[\d{_DIGITS}十{_WEEKDAYS}㈪-㈰r令来今年再さそ翌次前数ひふ半明しあ春夏秋冬])(?<![\d{_DIGITS}十](?=[\d{_DIGITS}十]))",
    forms=_FORMS,
    value=_value,
    spell=_spell,
    write_date=_write_date,
    write_interval=_write_interval,
    write_months=_write_months,
    preposition=Pattern(r"約$"),
    postposition=Pattern(r" ?(?:頃|ごろ|前後|あたり)"),
    glue=Pattern(r"(?:ですね|です|、|,| |の|は|で|\(|。)*"),
    misheard=((1, 7), (4, 7), (5, 9)),
)
