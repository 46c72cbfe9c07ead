"""A doubt about a table, with the choices that settle it."""

import json
import re
import shlex
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Literal, NamedTuple

from lab.core.errors import InputError
from lab.data.table import ReadingOptions

Spelling = Literal["flags", "yaml"] | None  # None gives Python's keywords beside the flags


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
        self.text, self.choices = text, list(choices)
        self.given: dict[str, Any] = {}
        self.spelling: Spelling = None

    def __str__(self) -> str:
        return self.worded(self.spelling)

    def worded(self, spelling: Spelling) -> str:
        """The doubt, and a line for each choice that is ready to paste."""
        lines = [self.text]
        for choice in self.choices:
            [(key, value)] = choice.options.items()
            # A flag can be repeated, but a keyword cannot, so it must carry the earlier answers.
            flag, whole = _flag(key, value), choice.added_to(self.given)[key]
            yaml = f"{key}: {json.dumps(whole, ensure_ascii=False)}"
            spelt = {"flags": flag, "yaml": yaml, None: f"{key}={whole!r}   or   {flag}"}
            lines.append(f"  {choice.text}:  {spelt[spelling]}")
        return "\n".join(lines)


@contextmanager
def asking(options: ReadingOptions, spelling: Spelling = None) -> Iterator[None]:
    """Tell any question in this block which answers have been given already, and in what words."""
    try:
        yield
    except Question as question:
        question.given, question.spelling = options.model_dump(), spelling
        raise


def _flag(key: str, value: Any) -> str:
    name = key.replace("_", "-")
    if isinstance(value, bool):
        return f"--{name}" if value else f"--no-{name}"
    text = ",".join(map(_as_csv, map(str, value))) if isinstance(value, list) else str(value)
    joint = "=" if text.startswith("-") else " "
    if not re.fullmatch(r"[\w.,+/-]+", text):
        # Windows' cmd knows only double quotes, but other shells expand some signs inside those.
        text = shlex.quote(text) if re.search(r'[$`"\\!]', text) else f'"{text}"'
    return f"--{name}{joint}{text}"


def _as_csv(text: str) -> str:
    return '"' + text.replace('"', '""') + '"' if "," in text or text.startswith('"') else text
