"""What the name of a column or a row says about it."""

import re
import unicodedata
from typing import Literal

Meaning = Literal["identifier", "group", "either"]

_WHO = (
    "student|sample|subject|participant|patient|respondent|person|record|case|observation|user"
    "|customer|employee|member|pupil|roll|serial|row"
)
# "price index" is a measurement and "acid" is no id, so neither matches.
_MEANINGS: dict[Meaning, re.Pattern[str]] = {
    "identifier": re.compile(
        rf"(?i:(.*[\s_.-])?id\W?|id[\s_.-].*|({_WHO})[\s_.]?(id|no\.?|nr|num|number|names?|#)?"
        r"|index|idx|unnamed: \d+|#|n[or]\.?|s[lr]?(\. ?| )no\.?|obs|name|date|timestamp|code"
        r"|zip([\s_]?code)?|post(al)?[\s_]?code|.*[\s_](date|code)|matrikel(nummer|nr\.?)?|datum)"
        r"|.*[a-z]I[Dd]|.*[^\x00-\x7f]ID|.*(番号|コード)|日付|"  # the last choice is no name at all
    ),
    "group": re.compile(
        r"(?i)labels?|class|group|cluster|category|species|variety|cultivar|type|target|クラス|組"
    ),
    "either": re.compile(r"(?i)year|yr|month|day|sex|gender|jahr|année|año|年度?|月|性別"),
}
_HEADING = re.compile(
    r"(?i)athlete|player|team|country|state|region|city|town|site|station|company|product|item"
    r"|gene|time|variable|氏名|名前|国名?|都道府県"
)
_TOTAL = re.compile(
    r"(?i)((grand |sub-?|.{1,30} )?totals?|total .{1,30}|sum|summe|(ins)?gesamt|totale"
    r"|[合小総]?計)[.:]?"
)
_STATISTIC = re.compile(
    r"(?i)((.{1,30} )?(mean|average|avg)|(mean|average) .{1,30}|all|overall|world|median|s\.?d"
    r"|std?\.? ?(dev)?|standard deviation|var(iance)?|n|count|min(imum)?|max(imum)?|mittelwert"
    r"|moyenne|.{0,4}平均.?|全[体国]|中央値|標準偏差|分散|[件人]数|最[大小]値?)[.:]?"
)


def meaning_of(name: str) -> Meaning | None:
    """What kind of label a column of this name usually is. "either" is as often a variable."""
    name = unicodedata.normalize("NFKC", name)
    return next((meaning for meaning, names in _MEANINGS.items() if names.fullmatch(name)), None)


def heads_a_column(cell: str) -> bool:
    """Whether this is more likely the heading of a column of names than one of the names."""
    return meaning_of(cell) is not None or bool(_HEADING.fullmatch(cell))


def names_a_total(cell: str) -> bool:
    return bool(_TOTAL.fullmatch(unicodedata.normalize("NFKC", cell)))


def names_a_statistic(cell: str) -> bool:
    return bool(_STATISTIC.fullmatch(unicodedata.normalize("NFKC", cell)))
