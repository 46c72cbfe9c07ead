"""A student's file, made ready to run: a block with a syntax error is cut out, and noted."""

import ast
import re
import warnings
from dataclasses import dataclass, field

MAX_CUTS = 20
_BLOCK_START = re.compile(r"(?!(else|elif|except|finally)\b)[A-Za-z_@%!]")
_DEFINITION = re.compile(r"^\s*def\s+(\w+)", re.MULTILINE)


@dataclass(frozen=True)
class SyntaxFault:
    line: int
    message: str
    functions: list[str]  # those that were lost with the block


@dataclass(frozen=True)
class Source:
    name: str
    text: str  # as the student wrote it
    runnable: str  # the same lines, with those of broken blocks left blank
    faults: list[SyntaxFault]
    companions: dict[str, bytes] = field(default_factory=dict)  # helper modules and data

    @property
    def functions(self) -> list[str]:
        return _DEFINITION.findall(self.text)

    def quote(self, line: int) -> str:
        lines = self.text.split("\n")
        return f"line {line}: {lines[line - 1].strip()[:120]}" if 0 < line <= len(lines) else ""


def prepare(name: str, text: str, companions: dict[str, bytes] | None = None) -> Source:
    text = re.sub(r"\r\n?", "\n", text)
    lines, faults = text.split("\n"), list[SyntaxFault]()
    while error := _syntax_error(lines):
        line, message = error
        starts = [place for place, each in enumerate(lines) if _BLOCK_START.match(each)]
        top = max((place for place in starts if place < line), default=0)
        # An empty or unfinished block is only noticed on the first line of the next.
        if top and _syntax_error(lines[:top]):
            top = max((place for place in starts if place < top), default=0)
        end = min((place for place in starts if place > top), default=len(lines))
        if len(faults) == MAX_CUTS or not line or not any(lines[top:end]):
            top, end = 0, len(lines)
        faults.append(SyntaxFault(line, message, _DEFINITION.findall("\n".join(lines[top:end]))))
        lines[top:end] = [""] * (end - top)
    return Source(name, text, "\n".join(lines), faults, companions or {})


def _syntax_error(lines: list[str]) -> tuple[int, str] | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse("\n".join(lines))
    except SyntaxError as error:
        return error.lineno or 0, error.msg
    except (ValueError, RecursionError, MemoryError):
        return 0, "Python cannot read this as a program"
    return None
