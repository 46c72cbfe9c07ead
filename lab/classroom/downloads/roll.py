"""Finds the students whom a file's name mentions, by an id or by their name on the roster."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from lab.classroom.setting.key import Record
from lab.classroom.setting.roster import folded

LONGEST_MENTION = 8  # words
# A short number stays with its letters, so that `hw3` does not mention student 3.
_WORD = re.compile(r"\d{3,}|(?:(?!\d{3})[^\W_])+")
_MOODLE = re.compile(r"(?P<name>.*?)_(?P<participant>\d+)_assignsubmission_[a-z]+")
_CANVAS = re.compile(r"(?P<name>[^_]*)(?:_LATE|_late)?_(?P<user>\d+)_(?:\d{4,}(?=_)|text|link)")
_ANONYMOUS = re.compile(r"(?:LATE_|late_)?(?P<name>anon)(?:_LATE)?_(?P<code>[^\W_]+)_\d+(?=_)")


@dataclass(frozen=True)
class Stamp:
    """What Canvas or Moodle puts before a file's own name. A student cannot change it."""

    text: str
    name: str
    participant: str = ""  # Moodle's number for the student, in this assignment only
    user: str = ""  # Canvas's number for the student
    code: str = ""  # Canvas's stand-in for both, under anonymous marking

    @property
    def owner(self) -> str:
        """The part that all of one student's files share."""
        return f"{self.name}_{self.participant}{self.user}{self.code}"


def stamp_on(name: str) -> Stamp | None:
    match = _MOODLE.match(name) or _ANONYMOUS.match(name) or _CANVAS.match(name)
    return match and Stamp(match[0], **match.groupdict())


class Roll:
    """The students of a key. Each question is answered with a set of their ids."""

    def __init__(self, records: Sequence[Record] = ()) -> None:
        self.by_id = {record.id: record for record in records}
        self._as_typed = {each.folder: each.id for each in records}
        self._as_typed |= {each.id: each.id for each in records}
        self._by_id_words = defaultdict[str, set[str]](set)
        self._by_name = defaultdict[str, set[str]](set)
        self._by_name_word = defaultdict[str, set[str]](set)
        for record in records:
            for id_ in (record.id, record.folder, *record.aliases):
                self._by_id_words[" ".join(_words(id_))].add(record.id)
            name = _words(record.name)
            for place, word in enumerate(name):
                # "Lee, Ann Marie" is "Ann Marie Lee", and Canvas writes leeannmarie.
                self._by_name["".join(name[place:] + name[:place])].add(record.id)
                self._by_name_word[word].add(record.id)

    def called(self, text: str) -> set[str]:
        """Those whose id or name is the whole of this text."""
        return {self._as_typed[text]} if text in self._as_typed else self._lookup(_words(text))

    def with_id(self, text: str) -> set[str]:
        """Those who have this id or email address, in any letter case."""
        if text in self._as_typed:
            return {self._as_typed[text]}
        return {
            id_
            for id_ in self._by_id_words.get(" ".join(_words(text)), ())
            if folded(text.strip()) in map(folded, (id_, *self.by_id[id_].aliases))
        }

    def mentions(self, text: str) -> list[set[str]]:
        """A set for each id or name in the text. One within a longer one does not count."""
        words = _words(text)
        found, covered = [], 0
        for start in range(len(words)):
            for end in range(min(start + LONGEST_MENTION, len(words)), max(start, covered), -1):
                if students := self._lookup(words[start:end]):
                    found.append(students)
                    covered = end
                    break
        return found

    def mentions_in_stamp(self, stamp: Stamp) -> list[set[str]]:
        found = self.mentions(f"{stamp.name} {stamp.user}")
        if not stamp.participant:
            return found
        if listed := self.with_id(f"Participant {stamp.participant}"):
            return [listed]
        # Moodle's number is seldom an id, and may be another student's by chance.
        named = set[str]().union(*found)
        numbered = self.with_id(stamp.participant)
        numbered = {id_ for id_ in numbered if id_ in named or not self.by_id[id_].name}
        return [*found, numbered] if numbered else found

    def hinted(self, text: str) -> set[str]:
        """Those with a part of their name in the text. That is too little to credit them."""
        return {id_ for word in _words(text) for id_ in self._by_name_word.get(word, ())}

    def _lookup(self, words: list[str]) -> set[str]:
        if not words:
            return set()
        by_id = self._by_id_words.get(" ".join(words), set())
        return by_id | self._by_name.get("".join(words), set())


def agreed(mentions: Sequence[set[str]]) -> str | None:
    """The one student who fits every mention, if there is exactly one."""
    common = set.intersection(*mentions) if mentions else set()
    return common.pop() if len(common) == 1 else None


def _words(text: str) -> list[str]:
    """Without case or accents, which downloads drop."""
    letters = unicodedata.normalize("NFD", folded(text))
    return _WORD.findall("".join(c for c in letters if not unicodedata.combining(c)))
