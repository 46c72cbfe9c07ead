"""What the name of a column or a row says about it."""

import re
import unicodedata

from lab.data.reader.numbers import UNITS

_WHO = (
    "student|sample|subject|participant|patient|respondent|person|record|case|observation|user"
    "|customer|employee|member|pupil|roll|serial|row"
)
_MEANINGS = {
    # "acid" is no id, so it does not match. No name at all does.
    "id": rf"(?i:(.*[\s_.-])?(id\W?|date|code)|id[\s_.-].*|({_WHO})[\s_.]?(id|no\.?|nr|number|#)"
    r"|unnamed: \d+|zipcode|post(al)?code|matrikel(nummer|nr\.?)?|datum|timestamp|(.*[\s_])?name)"
    r"|.*[a-z]I[Dd]|.*[^\x00-\x7f]ID|.*(番号|コード)|日付|",
    # Measurements have these names too: a price index, or NO for nitric oxide.
    "counter": rf"(?i){_WHO}|index|idx|#|n[or]\.?|s[lr]?(\.? ?)no\.?|obs",
    "group": r"(?i)labels?|class|group|cluster|category|species|variety|cultivar|type|target"
    r"|クラス|組",
    "either": r"(?i)year|yr|month|day|sex|gender|jahr|année|año|年度?|月|性別",  # or a variable
    "heading": r"(?i)athlete|player|team|country|state|region|city|town|site|station|company"
    r"|product|item|gene|time|variable|氏名|名前|国名?|都道府県",
    "total": r"(?i)((sub-?|.{1,30} )?totals?|sum|summe|(ins)?gesamt|totale|[合小総]?計)[.:]?",
    "statistic": r"(?i)((.{1,30} )?(mean|average|avg)|(total|mean|average) .{1,30}|all|overall"
    r"|median|s\.?d|std?\.? ?(dev)?|standard deviation|var(iance)?|n|count|min(imum)?|max(imum)?"
    r"|world|mittelwert|moyenne|.{0,4}平均.?|全[体国]|中央値|標準偏差|分散|[件人]数|最[大小]値?)[.:]?",
    "unit": rf"(?i)[(\[].*[)\]]|{UNITS}|-|(\w{{1,4}}|%)(/| per )\w{{1,4}}|units?|years?|days?|単位"
    r"|(centi|milli|kilo)?(met(re|er)s|grams)|seconds|percent|points?|in|ppm|k?Pa|mm ?Hg|Hz",
}
_PATTERNS = {meaning: re.compile(names) for meaning, names in _MEANINGS.items()}
LABELS = ("id", "counter", "group", "either")


def means(name: str, *meanings: str) -> bool:
    name = unicodedata.normalize("NFKC", name)
    return any(_PATTERNS[meaning].fullmatch(name) for meaning in meanings)
