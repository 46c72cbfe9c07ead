"""The changes that `--set` asks for, made to an experiment and to each of its cases."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from lab.core.errors import InputError, Location
from lab.core.options import validate
from lab.experiment.overrides import NoSuchKey, override
from lab.experiment.schema import SOURCES, Data, Experiment, as_data
from lab.experiment.source import check_data_keys


class Changes:
    """They have the last word, so they are made again after each case's own keys."""

    def __init__(self, wanted: Mapping[str, Any], folder: Path, origins: dict[Location, str]):
        """`origins` is told of each place that is set, so that an error there names `--set`."""
        self._wanted = {key: _from_the_current_folder(key, value) for key, value in wanted.items()}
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
                places = override(content, key, value, self._folder)
            except NoSuchKey as error:
                self._missed[key] = error
                continue
            except InputError as error:
                raise InputError(str(error), ("--set", key)) from None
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
    if key in Experiment.model_fields and key != "data":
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


def _from_the_current_folder(key: str, value: Any) -> Any:
    """A file named on the command line is looked for there first."""
    if key == "data" and isinstance(data := as_data(value), dict) and "file" in data:
        return data | {"file": _from_the_current_folder("data.file", data["file"])}
    is_here = key == "data.file" and Path(str(value)).is_file()
    return str(Path(str(value)).resolve()) if is_here else value
