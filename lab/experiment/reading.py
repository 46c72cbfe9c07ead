"""Stage 1, read: the experiment's content becomes a list of cases, with every change made.

`--set`, a case's own keys and the keywords of `compare` all change an experiment in one way.
"""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from lab.core.errors import InputError, Location, inside, unknown
from lab.core.options import validate
from lab.experiment.contenders import read_solvers
from lab.experiment.document import Document
from lab.experiment.schema import SOURCES, Data, Experiment, as_data, as_repeats
from lab.experiment.source import check_data_keys

MAX_CASES = 36
SHARED_KEYS = ("title", "about", "questions", "show", "cases")


class NoSuchKey(InputError):
    """Neither a key of the experiment nor an option of its solvers."""


@dataclass(frozen=True)
class Case:
    """One variant of an experiment. Without `cases` there is just one, and its label is empty."""

    label: str
    folder: Path  # where its paths start
    changed: dict[Location, Location] = field(default_factory=dict)  # each key it sets, and where
    notes: list[str] = field(default_factory=list)

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Point an error at the case's own line, if the case set the value at fault."""
        try:
            yield
        except InputError as error:
            for path, origin in self.changed.items():
                if error.at[: len(path)] == path:
                    error.at = (*origin, *error.at[1:])
                    break
            raise


def read_cases(document: Document, changes: Mapping[str, Any]) -> list[tuple[Case, dict[str, Any]]]:
    """Each case, with its content."""
    content, folder = document.content, document.path.parent if document.path else Path()
    asked = _CommandLine(changes, folder, document.other_origins)
    asked.make(content)
    for key in ("tol", "max_steps", "step_size"):
        if key in content:
            message = f"{key} belongs in a solver's entry: {{name: gradient_ascent, {key}: …}}."
            raise InputError(message, (key,))
    written = content.get("cases")
    if not written or not isinstance(written, Mapping):
        cases = [(Case("", folder), content)]
    elif len(written) > MAX_CASES:
        raise InputError(f"The limit is {MAX_CASES} cases. Use a sweep.", ("cases",))
    else:
        read_solvers(content, folder)
        cases = [_read_case(content, *each, folder, asked) for each in written.items()]
    asked.check_all_made()
    return cases


def _read_case(
    shared: Mapping[str, Any], label: Any, changes: Any, folder: Path, asked: "_CommandLine"
) -> tuple[Case, dict[str, Any]]:
    if not isinstance(changes, Mapping | None) or label == "":
        message = "A case is a label and the keys it changes, as in big: {k: 2}."
        raise InputError(message, ("cases", label))
    case, content = Case(str(label), folder), dict(shared)
    for key, value in in_order(changes or {}):
        with inside("cases", label, key):
            if key in SHARED_KEYS:
                raise InputError(f"{key} is shared by all the cases. Move it to the top level.")
            for place in change(content, key, value, folder):
                case.changed[place] = ("cases", label, key)
    for place in asked.make(content, case.changed):
        case.changed.pop(place, None)
    case.notes.extend(asked.notes(case.changed))
    return case, content


def in_order(changes: Mapping[Any, Any]) -> list[tuple[str, Any]]:
    """Which options exist depends on the solvers and on their objectives, so those come first."""

    def rank(item: tuple[str, Any]) -> int:
        words = item[0].split(".")
        return 0 if words[0] in Experiment.model_fields else 1 if words[-1] == "objective" else 2

    return sorted(((str(key), value) for key, value in changes.items()), key=rank)


def change(content: dict[str, Any], key: str, value: Any, folder: Path) -> list[Location]:
    """Set one key in place, without changing anything that `content` shares. Returns where.

    The key is `k`, `data.noise`, `textbook.h` (one solver's option) or `h` (every solver's).
    """
    head, _, rest = key.partition(".")
    if key in _mapping(content.get("sweep")):  # hold it there, or the sweep would silently win
        head, rest, value = "sweep", key, [value]
    if head == "data":
        return _change_data(content, {rest: value} if rest else as_data(value), folder)
    if head == "start":
        return _change_start(content, rest, value)
    if head in ("sweep", "expect", "repeats") and rest:
        old = as_repeats(content.get(head, 1)) if head == "repeats" else content.get(head)
        content[head] = {**_mapping(old), rest: value}
        return [(head, rest)]
    if key in Experiment.model_fields:
        content[key] = value
        return [(key,)]
    return _change_option(content, key, value, folder)


def _change_data(content: dict[str, Any], new: Any, folder: Path) -> list[Location]:
    old = _mapping(as_data(content.get("data")))
    if not isinstance(new, dict) or any(new[key] != old.get(key) for key in new.keys() & SOURCES):
        content["data"] = new  # other data, which the old keys would not suit
        return [("data",)]
    content["data"] = old | new
    for name, value in new.items():
        if f"data.{name}" in _mapping(content.get("sweep")):
            change(content, f"data.{name}", value, folder)
    return [("data", name) for name in new]


def _change_start(content: dict[str, Any], part: str, value: Any) -> list[Location]:
    if part:
        content["start"] = with_part(content.get("start"), part, value)
        return [("start", part)]
    content["start"] = value
    sweep = _mapping(content.get("sweep"))
    content["sweep"] = {key: axis for key, axis in sweep.items() if not key.startswith("start.")}
    return [("start",)]


def with_part(start: Any, part: str, value: Any) -> dict[str, Any]:
    """The start with this part, such as `off_rad`. A start of another form gives way to it."""
    same_form = isinstance(start, Mapping) and "angle_deg" not in (*start, part)
    return {**(start if same_form else {}), part: value}


def _change_option(content: dict[str, Any], key: str, value: Any, folder: Path) -> list[Location]:
    sweep = _mapping(content.get("sweep"))
    contenders = read_solvers(content, folder)
    valid: dict[str, list[tuple[int, str]]] = {}
    for place, contender in enumerate(contenders):
        label = contender.label
        for option in contender.option_names(sweep):
            for prefix in ("", f"{label}.", f"solvers.{label}.", f"solvers.{place}."):
                valid.setdefault(prefix + option, []).append((place, option))
    if key not in valid:
        advice = next(filter(None, (each.why_it_lacks(key, value) for each in contenders)), "")
        raise NoSuchKey(advice or str(unknown("key", key, [*Experiment.model_fields, *valid])))
    for place, option in valid[key]:
        contender = contenders[place]
        if option in sweep:
            raise InputError(
                f"{option} is swept for every solver. Set {option} itself, or sweep {key}."
            )
        if f"{contender.label}.{option}" in sweep:
            change(content, f"{contender.label}.{option}", value, folder)
        contenders[place] = replace(contender, options={**contender.options, option: value})
    content["solvers"] = contenders
    return [("solvers", place, option) for place, option in valid[key]]


def _mapping(value: Any) -> dict[str, Any]:
    if not isinstance(value, Mapping | None):
        raise InputError(f"Expected keys and values to change, but found {value!r}.")
    return dict(value or {})


class _CommandLine:
    """The changes that `--set` asks for. They outrank a case's own, so each case repeats them."""

    def __init__(self, wanted: Mapping[str, Any], folder: Path, origins: dict[Location, str]):
        """`origins` is told of each place that is set, so that an error there names `--set`."""
        self._wanted = {key: _from_here(key, value) for key, value in in_order(wanted)}
        self._folder, self._origins = folder, origins
        self._found: set[str] = set()
        self._missed: dict[str, InputError] = {}

    def make(
        self, content: dict[str, Any], by_case: Collection[Location] | None = None
    ) -> list[Location]:
        """Change `content` in place. In a case's content, `by_case` is what the case has set."""
        changed = []
        for key, value in self._wanted.items():
            if by_case is not None and not _is_made_again(key, value, by_case):
                continue
            self._origins["--set", key] = f"--set {key}"
            try:
                if content.get("cases"):
                    _check_suits_the_data(content, key)
                places = change(content, key, value, self._folder)
            except NoSuchKey as error:
                self._missed[key] = error
                continue
            except InputError as error:
                error.at = error.at or ("--set", key)
                raise
            if by_case is not None or not content.get("cases"):
                self._found.add(key)
            self._origins |= dict.fromkeys(places, f"--set {key}")
            changed += places
        return changed

    def notes(self, by_case: Collection[Location]) -> list[str]:
        """A case's own data is its point, and its other keys would not suit any other."""
        return [
            f"--set {key} leaves alone the cases that name their own data."
            for key, value in self._wanted.items()
            if _names_a_source(key, value) and ("data",) in by_case
        ]

    def check_all_made(self) -> None:
        """An option need not suit every case, but it must suit one."""
        for key, error in self._missed.items():
            if key not in self._found:
                raise InputError(str(error), ("--set", key))


def _is_made_again(key: str, value: Any, by_case: Collection[Location]) -> bool:
    if key in ("solvers", "sweep", "expect"):
        return (key,) in by_case  # or a new list of solvers would lose the case's options for them
    return not _names_a_source(key, value)


def _names_a_source(key: str, value: Any) -> bool:
    data = as_data(value) if key == "data" else {key.removeprefix("data."): value}
    return key.startswith("data") and isinstance(data, dict) and bool(data.keys() & SOURCES)


def _check_suits_the_data(content: Mapping[str, Any], key: str) -> None:
    if key.startswith("data."):
        try:
            data = validate(Data, as_data(content.get("data")))
            check_data_keys(data, [key.removeprefix("data.")])
        except InputError as error:
            raise NoSuchKey(str(error)) from None


def _from_here(key: str, value: Any) -> Any:
    """A file named on the command line is looked for in the current folder first."""
    if key == "data" and isinstance(data := as_data(value), dict) and "file" in data:
        return data | {"file": _from_here("data.file", data["file"])}
    is_here = key == "data.file" and Path(str(value)).is_file()
    return str(Path(str(value)).resolve()) if is_here else value
