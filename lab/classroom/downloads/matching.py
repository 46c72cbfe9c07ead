"""Decides whose each submission is. A doubtful one is credited to nobody, and remarked on."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

from lab.classroom.downloads.submission import Submission
from lab.classroom.setting.key import Record
from lab.classroom.setting.roster import folded


@dataclass(frozen=True)
class Match:
    submission: Submission
    record: Record | None
    remark: str = ""
    might_be: Sequence[Record] = ()  # whose it could be, if it is credited to nobody


class Roll:
    """The students of a key, as a file or folder may name them."""

    def __init__(self, records: Sequence[Record] = ()) -> None:
        self.by_id = {record.id: record for record in records}
        self._by_name = self.by_id | {record.folder: record for record in records}
        self._by_folded = {folded(record.folder): record for record in records}
        self._words = [
            (record, _words(record.id), sorted(_words(record.name), key=len, reverse=True))
            for record in records
        ]

    def named(self, label: str) -> Record | None:
        return self._by_name.get(label) or self._by_folded.get(folded(label))

    def suggested(self, label: str) -> list[Record]:
        """Those whose id and name make up most of the label: `Ann_501`, `leeann`, `007 final`."""
        words = [word for word in _words(label) if len(word) > 1]
        fits = [
            (record, sum(len(word) for word in words if word in id_ or _made_of(word, name)))
            for record, id_, name in self._words
        ]
        best = max((fit for _, fit in fits), default=0)
        return [record for record, fit in fits if fit == best > 0]


def _words(text: str) -> list[str]:
    """Without accents, which downloads drop."""
    letters = unicodedata.normalize("NFD", folded(text))
    return re.findall(r"[^\W_]+", "".join(c for c in letters if not unicodedata.combining(c)))


def _made_of(word: str, parts: Sequence[str]) -> bool:
    return not reduce(lambda rest, part: rest.replace(part, "", 1), parts, word)


def match(submissions: Sequence[Submission], roll: Roll) -> list[Match]:
    """By the name of the file or folder, or else by the id in answers.yaml if nobody shares it."""
    matches = [_claim(each, roll) for each in submissions]
    claims = Counter(each.record.id for each in matches if each.record)
    for place, each in enumerate(matches):
        if each.record and (count := claims[each.record.id]) > 1:
            remark = f"{count} submissions bear the id {each.record.id}. {each.remark}".strip()
            by_label = roll.named(each.submission.label)
            matches[place] = Match(each.submission, by_label, remark, [each.record])
    return matches


def _claim(submission: Submission, roll: Roll) -> Match:
    stated = roll.by_id.get(submission.stated_id())
    bears = f"Its answer sheet bears the id {stated.id}" if stated else ""
    if named := roll.named(submission.label):
        return Match(submission, named, "" if stated in (None, named) else f"{bears}.")
    suggested, advice = roll.suggested(submission.label), "Rename it to its id."
    if stated is None:
        return Match(submission, None, f"It matches no id in the key. {advice}", suggested)
    if suggested and stated not in suggested:
        others = " or ".join(f"{each.id} {each.name}".strip() for each in suggested[:3])
        remark = f"{bears}, but its name suggests {others}. {advice}"
        return Match(submission, None, remark, [stated, *suggested])
    return Match(submission, stated)


def uncredited(matches: Sequence[Match], roll: Roll) -> list[Match]:
    """An empty entry for each student without work, pointing to any that might be theirs."""
    present = {each.record.id for each in matches if each.record}
    entries = []
    for record in roll.by_id.values():
        if record.id not in present:
            leads = ", ".join(each.submission.label for each in matches if record in each.might_be)
            remark = f"No work is credited to this id. See {leads}." if leads else ""
            entries.append(Match(Submission(""), record, remark or "Nothing was handed in."))
    return entries
