"""What a handed-in file holds: code, an answer sheet, or both. It is searched, and never run."""

import json
import re
from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import Any

from lab.classroom.assignment import FILE
from lab.classroom.downloads import answers
from lab.classroom.downloads.files import File
from lab.classroom.marking.findings import Finding
from lab.classroom.marking.source import decode_script
from lab.classroom.setting.notebook import SHEET_OPENING
from lab.core.errors import InputError
from lab.data.reader.cells import find_encoding

MAX_LENGTH = 100_000  # of a sheet or a cell. The cell that carries the lab is longer
UNWRITTEN = "raise NotImplementedError"
# Some editors and browsers add an ending of their own.
_CODE = re.compile(r"\.(py|ipynb|ipynb\.json)(\.txt)?$", re.IGNORECASE)
_YAML = re.compile(r"\.ya?ml(\.txt)?$", re.IGNORECASE)


def is_code(file: File) -> bool:
    return bool(file.location and _CODE.search(file.name))


def is_sheet(file: File) -> bool:
    is_yaml = bool(file.location and _YAML.search(file.name) and not file.name.endswith(FILE))
    if is_yaml and "answer" in file.name.lower():
        return True
    entries = sheet_in(file) if is_yaml or is_code(file) else {}
    return not entries.keys().isdisjoint({"student", *answers.KINDS})


def is_work(file: File) -> bool:
    return is_code(file) or is_sheet(file)


def stated_id(file: File) -> str:
    """The id on its line `student:`, if it has one."""
    stated = sheet_in(file).get("student") if is_sheet(file) else None
    return "" if stated is None or isinstance(stated, Finding) else str(stated)


@lru_cache(maxsize=4096)
def sheet_in(file: File) -> Mapping[str, Any]:
    text = text_of(file)
    if is_code(file):
        text = "".join(SHEET_OPENING.split(text)[1:][-1:]).partition('"""')[0]
    return answers.read_answers(text[:MAX_LENGTH])


def answers_given(file: File) -> int:
    values = map(sheet_in(file).get, answers.KINDS)
    parts = [value.values() if isinstance(value, Mapping) else [value] for value in values]
    return sum(any(part is not None for part in each) for each in parts)


def tasks_written(script: File, names: Collection[str]) -> int:
    blocks = re.split(r"^(?=\S)", text_of(script), flags=re.MULTILINE)
    finished = [block for block in blocks if UNWRITTEN not in block]
    return sum(any(block.startswith(f"def {name}(") for block in finished) for name in names)


def functions_in(file: File) -> set[str]:
    return set(re.findall(r"^def (\w+)", text_of(file) if is_code(file) else "", re.MULTILINE))


@lru_cache(maxsize=4096)  # dividing, crediting and choosing all search each file
def text_of(file: File) -> str:
    """A file's text or, for a notebook, that of all its cells."""
    content = file.read()
    try:
        if ".ipynb" in file.name.lower():
            cells = ("".join(cell["source"]) for cell in json.loads(content)["cells"])
            text = "\n\n".join(cell for cell in cells if len(cell) < MAX_LENGTH)
        elif is_code(file):
            text = decode_script(content)
        else:
            text = content.decode(find_encoding(content), "replace")
    except (InputError, ValueError, KeyError, TypeError, RecursionError):
        return ""  # `read_source` says what is wrong with it
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
