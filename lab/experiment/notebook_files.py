"""Makes a notebook from an experiment file, and the tour from its Markdown."""

import json
import os
import re
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from lab.core.errors import InputError
from lab.core.options import validate
from lab.experiment.bundled import bundled_experiments, find_experiment
from lab.experiment.document import parse_value, read_document
from lab.experiment.schema import Experiment, Question
from lab.report.wheel import install_cell

TOUR = "tour.ipynb"
LINE_LENGTH = 88
TEXT_KEYS = ("title", "about", "questions")  # these get cells of their own
COMMAND = re.compile(r"`(pca-lab run [^`]+)`")
FILE_NAME = re.compile(r"(?P<path>.+\.\w+)(?P<function>:\w+)?")
COMMENTED_KEY = re.compile(
    r"^(?P<above>(?:#.*\n)*)(?P<key>\w+):.*?(?P<beside> # .*)?$", re.MULTILINE
)
KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


def notebook_files(experiments: Sequence[str]) -> dict[str, bytes]:
    """Each experiment's notebook and the files that it reads. By default, the whole course."""
    paths = [find_experiment(each) for each in experiments] or bundled_experiments().values()
    files = {} if experiments else {TOUR: _notebook(_tour_cells())}
    for path in paths:
        cells, companions = _lesson(path)
        made = [(f"{path.stem}.ipynb", _notebook(cells))]
        for name, content in made + [(each.name, each.read_bytes()) for each in companions]:
            if files.setdefault(name, content) != content:
                raise InputError(f"{path}: Two different files would be named {name}. Rename one.")
    return files


def _notebook(cells: Sequence[NotebookNode]) -> bytes:
    # Colab and JupyterLab both fold this cell away: it holds a packed copy of the lab.
    hidden = {"cellView": "form", "jupyter": {"source_hidden": True}}
    cells = [cells[0], new_code_cell(install_cell(), metadata=hidden), *cells[1:]]
    for place, cell in enumerate(cells):
        cell.id = f"cell-{place}"  # not random, so that the same lesson gives the same file
    notebook = new_notebook(cells=cells, metadata={"kernelspec": KERNEL})
    return f"{nbformat.writes(notebook)}\n".encode()


def _tour_cells() -> list[NotebookNode]:
    text = (Path(__file__).parent / "templates" / "tour.md").read_text(encoding="utf-8")
    parts = re.split(r"^```python\n(.*?)^```$", text, flags=re.MULTILINE | re.DOTALL)
    return [
        new_code_cell(part.strip()) if place % 2 else new_markdown_cell(part.strip())
        for place, part in enumerate(parts)
        if part.strip()
    ]


def _lesson(path: Path) -> tuple[list[NotebookNode], list[Path]]:
    """A lesson's cells, and the data and solver files that must lie beside them."""
    document = read_document(path)
    with document.locating():
        experiment = validate(Experiment, document.content)
    companions: list[Path] = []
    keys = {key: value for key, value in document.content.items() if key not in TEXT_KEYS}
    keys = _for_a_notebook(keys, path.parent, companions)
    cells = [
        new_markdown_cell(f"# {experiment.title or path.stem}\n\n{experiment.about}".strip()),
        new_markdown_cell(
            "The next cell holds the whole experiment. Run it as it is first. Then change a "
            "number, predict what the figures will do, and run it again."
        ),
        new_code_cell(
            f"import lab\n\n{_commented(keys, path)}\n"
            "outcome = lab.run_experiment(experiment)\noutcome"
        ),
    ]
    for number, question in enumerate(experiment.questions, start=1):
        cells += _question_cells(number, question, path.stem)
    cells += [
        new_markdown_cell(
            "## The numbers\n\nEvery table of the run is a pandas DataFrame. This one has a row "
            "for each component of each run, and here are its first few."
        ),
        new_code_cell("outcome.summary.head()"),
    ]
    return cells, companions


def _question_cells(number: int, question: Question, lesson: str) -> Iterator[NotebookNode]:
    """A command that runs this lesson with some changes becomes a cell that does the same."""
    text, runs = question.text, []
    for command in COMMAND.findall(question.text):
        if changes := _changes_in(command, lesson):
            text = text.replace(f"`{command}`", "the cell below")
            runs.append(f"{_python(changes, 'changes = ')}\n")
    yield new_markdown_cell(f"## Question {number}\n\n{text}")
    for run in runs:
        yield new_code_cell(f"{run}lab.run_experiment(experiment, changes=changes)")
    yield new_markdown_cell("*Double-click here, and write your answer.*")
    if question.answer:
        yield new_markdown_cell(
            f"<details><summary>Show a model answer</summary>\n\n{question.answer}\n\n</details>"
        )


def _changes_in(command: str, lesson: str) -> dict[str, Any]:
    """What `pca-lab run LESSON --set KEY=VALUE …` changes. Nothing, for any other command."""
    try:
        name, *words = shlex.split(command)[2:]
    except ValueError:  # a quote is left open
        return {}
    if Path(name).stem != lesson or set(words[::2]) != {"--set"}:
        return {}
    pairs = (word.partition("=") for word in words[1::2])
    return {key: parse_value(value, f"--set {key}") for key, _, value in pairs if not _expects(key)}


def _expects(key: Any) -> bool:
    """A notebook leaves expectations out: they would fail at the student's first change."""
    return str(key).partition(".")[0] == "expect"


def _for_a_notebook(value: Any, folder: Path, found: list[Path]) -> Any:
    """The value with no expectations, and each file's path cut to its name and put in `found`."""
    if isinstance(value, dict):
        kept = (key for key in value if not _expects(key))
        return {key: _for_a_notebook(value[key], folder, found) for key in kept}
    if isinstance(value, list):
        return [_for_a_notebook(each, folder, found) for each in value]
    if isinstance(value, str) and (named := FILE_NAME.fullmatch(value)):
        path = folder / named["path"]
        if os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises on text too long for a name)
            found.append(path)
            return path.name + (named["function"] or "")
    return value


def _commented(keys: dict[str, Any], path: Path) -> str:
    """The experiment as Python source, with the comments that the file has on its main keys."""
    source = path.read_text(encoding="utf-8-sig", errors="replace")
    comments = {
        found["key"]: [*found["above"].splitlines(), *filter(None, [found["beside"]])]
        for found in COMMENTED_KEY.finditer(source)
    }
    lines = ["experiment = {"]
    for key, value in keys.items():
        lines += [f"    {comment.strip()}" for comment in comments.get(key, [])]
        lines.append(_python(value, f"{_literal(key)}: ", "    ") + ",")
    return "\n".join([*lines, "}"])


def _python(value: Any, before: str, indent: str = "") -> str:
    """The value as Python source: on one line if it fits, and else an entry to a line."""
    line = indent + before + _literal(value)
    has_entries = isinstance(value, list) and any(
        isinstance(each, dict | list | str) for each in value
    )
    if len(line) <= LINE_LENGTH or not (has_entries or isinstance(value, dict)):
        return line
    inner = indent + "    "
    if isinstance(value, dict):
        entries = [_python(each, f"{_literal(key)}: ", inner) for key, each in value.items()]
    else:
        entries = [_python(each, "", inner) for each in value]
    opening, closing = "{}" if isinstance(value, dict) else "[]"
    return "\n".join([indent + before + opening, *(f"{e}," for e in entries), indent + closing])


def _literal(value: Any) -> str:
    if isinstance(value, dict):
        entries = (f"{_literal(key)}: {_literal(each)}" for key, each in value.items())
        return "{" + ", ".join(entries) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_literal, value)) + "]"
    if value is None or isinstance(value, int | float):
        return repr(value)
    return json.dumps(str(value), ensure_ascii=False)  # YAML's dates were meant as text
