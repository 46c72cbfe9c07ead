"""Finds the students whom a text mentions, by an id or by their name on the roster."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence

from lab.classroom.setting.key import Record
from lab.classroom.setting.roster import folded

LONGEST_MENTION = 8  # words
# A short number stays with its letters, so that `hw3` does not mention student 3.
_WORD = re.compile(r"\d{3,}|(?:(?!\d{3})[^\W_])+")

Sign = set[str]  # the ids of those who fit one id or name


class Roll:
    """The students of a key."""

    def __init__(self, records: Sequence[Record] = ()) -> None:
        self.by_id = {record.id: record for record in records}
        self._as_typed = {text: {each.id} for each in records for text in (each.folder, each.id)}
        self._by_any_id = defaultdict[str, Sign](set)
        self._by_words = defaultdict[str, Sign](set)
        self._by_name = defaultdict[str, Sign](set)
        self._by_name_word = defaultdict[str, Sign](set)
        for record in records:
            for id_ in (record.id, record.folder, *record.aliases):
                self._by_any_id[folded(id_)].add(record.id)
                self._by_words[" ".join(_words(id_))].add(record.id)
            name = _words(record.name)
            for place, word in enumerate(name):
                # "Lee, Ann Marie" is "Ann Marie Lee", and Canvas writes leeannmarie.
                self._by_name["".join(name[place:] + name[:place])].add(record.id)
                self._by_name_word[word].add(record.id)

    def with_id(self, text: str) -> Sign:
        """Those who have this id or email address, in any letter case."""
        return self._as_typed.get(text) or self._by_any_id.get(folded(text.strip()), set())

    def called(self, text: str) -> Sign:
        """Those whose id or name is the whole of this text."""
        return self.with_id(text) or self._lookup(_words(text))

    def mentions(self, text: str) -> list[Sign]:
        """A sign for each id or name in the text. One within a longer one does not count."""
        words = _words(text)
        found, covered = [], 0
        for start in range(len(words)):
            for end in range(min(start + LONGEST_MENTION, len(words)), max(start, covered), -1):
                if students := self._lookup(words[start:end]):
                    found.append(students)
                    covered = end
                    break
        return found

    def hinted(self, text: str) -> Sign:
        """Those with a part of their name in the text. That is too little to credit them."""
        return {id_ for word in _words(text) for id_ in self._by_name_word.get(word, ())}

    def _lookup(self, words: list[str]) -> Sign:
        by_id = self._by_words.get(" ".join(words), set()) if words else set()
        return by_id | self._by_name.get("".join(words), set())


def agreed(signs: Iterable[Sign]) -> str | None:
    """The one student who fits every sign that fits anyone, if there is exactly one."""
    telling = list(filter(None, signs))
    common = set.intersection(*telling) if telling else set()
    return common.pop() if len(common) == 1 else None


def _words(text: str) -> list[str]:
    """Without case or accents, which downloads drop."""
    letters = unicodedata.normalize("NFD", folded(text))
    return _WORD.findall("".join(c for c in letters if not unicodedata.combining(c)))
