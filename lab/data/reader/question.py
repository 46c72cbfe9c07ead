"""A doubt about a table, with the choices that settle it."""

import json
import re
import shlex
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Literal, NamedTuple

from lab.core.errors import InputError
from lab.data.table import ReadingOptions

Spelling = Literal["flags", "python", "yaml"]


class Choice(NamedTuple):
    text: str  # fit for a button
    options: dict[str, Any]  # of `ReadingOptions`, to add to those already given

    def added_to(self, given: Mapping[str, Any]) -> dict[str, Any]:
        merged = dict(given)
        for key, value in self.options.items():
            merged[key] = [*(given.get(key) or ()), *value] if isinstance(value, list) else value
        return merged


class Question(InputError):
    """The reader stopped, since a wrong guess would change the numbers."""

    def __init__(self, text: str, *choices: Choice) -> None:
        super().__init__(text)
        self.text = text
        self.choices = list(choices)
        self.given: dict[str, Any] = {}
        self.spellings: tuple[Spelling, ...] = ("python", "flags")

    def __str__(self) -> str:
        return self.worded(*self.spellings)

    def worded(self, *spellings: Spelling) -> str:
        """The doubt, and a line for each choice that is ready to paste."""
        lines = [self.text]
        for choice in self.choices:
            spelt = "   or   ".join(self._spelt(choice, spelling) for spelling in spellings)
            lines.append(f"  {choice.text}:  {spelt}")
        return "\n".join(lines)

    def _spelt(self, choice: Choice, spelling: Spelling) -> str:
        if spelling == "flags":
            return " ".join(_flag(key, value) for key, value in choice.options.items())
        # A flag can be repeated, but a keyword cannot, so it must carry the earlier answers.
        merged = choice.added_to(self.given)
        if spelling == "python":
            return ", ".join(f"{key}={merged[key]!r}" for key in choice.options)
        return ", ".join(
            f"{key}: {json.dumps(merged[key], ensure_ascii=False)}" for key in choice.options
        )


@contextmanager
def asking(options: ReadingOptions, spelling: Spelling | None = None) -> Iterator[None]:
    """Tell any question in this block which answers have been given already, and in what words."""
    try:
        yield
    except Question as question:
        question.given = options.model_dump()
        if spelling:
            question.spellings = (spelling,)
        raise


def _flag(key: str, value: Any) -> str:
    name = key.replace("_", "-")
    if isinstance(value, bool):
        return f"--{name}" if value else f"--no-{name}"
    text = ",".join(map(_as_csv, value)) if isinstance(value, list) else str(value)
    joint = "=" if text.startswith("-") else " "
    if re.fullmatch(r"[\w.,+/-]+", text):
        return f"--{name}{joint}{text}"
    # Windows' cmd knows only double quotes, but other shells expand some signs inside those.
    quoted = shlex.quote(text) if re.search(r'[$`"\\!]', text) else f'"{text}"'
    return f"--{name}{joint}{quoted}"


def _as_csv(item: object) -> str:
    text = str(item)
    return '"' + text.replace('"', '""') + '"' if "," in text or text.startswith('"') else text
