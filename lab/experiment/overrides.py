"""Changing some keys of an experiment: `--set` and `cases` both do it here."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lab.core.errors import InputError, Location, unknown
from lab.engine.settings import option_names
from lab.experiment.schema import SOURCES, Experiment, as_data, as_entry
from lab.solvers.source import SolverSource, entry_label


class NoSuchKey(InputError):
    """Neither a key of the experiment nor an option of its solvers."""


def override(content: dict[str, Any], key: str, value: Any, folder: Path) -> list[Location]:
    """Set one key in place, without changing anything that `content` shares. Returns where.

    The key is `k`, `data.noise`, `textbook.h` (one solver's option) or `h` (every solver's).
    """
    head, _, rest = key.partition(".")
    if head == "sweep" and rest:
        content["sweep"] = {**_mapping(content.get("sweep")), rest: value}
        return [("sweep", rest)]
    if key in _mapping(content.get("sweep")):  # or the sweep would silently win
        return override(content, f"sweep.{key}", [value], folder)
    if head == "data":
        old = _mapping(as_data(content.get("data")))
        new = {rest: value} if rest else as_data(value)
        same_source = isinstance(new, dict) and all(
            new[source] == old.get(source) for source in SOURCES if source in new
        )
        content["data"] = old | new if same_source else new
        for name in new if same_source else ():
            if f"data.{name}" in _mapping(content.get("sweep")):
                override(content, f"data.{name}", new[name], folder)
        return [("data", name) for name in new] if same_source else [("data",)]
    if head == "expect" and rest:
        content[head] = {**_mapping(content.get(head)), rest: value}
        return [(head, rest)]
    if key in Experiment.model_fields:
        content[key] = value
        return [(key,)]
    return _set_option(content, key, value, folder)


def _set_option(content: dict[str, Any], key: str, value: Any, folder: Path) -> list[Location]:
    listed = content.get("solvers", ["svd"])
    entries = [
        dict(entry) if isinstance(entry, dict) else as_entry(entry)
        for entry in (listed if isinstance(listed, list) else [listed])
    ]
    valid: dict[str, list[tuple[int, str]]] = {}
    labels = []
    for place, entry in enumerate(entries):
        solver = SolverSource.of(entry.get("name"), folder).load()
        label = entry_label(entry.get("name"), entry.get("label"))
        labels.append(label)
        for option in option_names(solver):
            for prefix in ("", f"{label}.", f"solvers.{label}.", f"solvers.{place}."):
                valid.setdefault(prefix + option, []).append((place, option))
    if key not in valid:
        raise NoSuchKey(str(unknown("key", key, [*Experiment.model_fields, *valid])))
    for place, option in valid[key]:
        if option in _mapping(content.get("sweep")):
            raise InputError(
                f"{option} is swept for every solver. Set {option} itself, or sweep {key}."
            )
        if (own := f"{labels[place]}.{option}") in _mapping(content.get("sweep")):
            override(content, own, value, folder)
        entries[place][option] = value
    content["solvers"] = entries
    return [("solvers", place, option) for place, option in valid[key]]


def _mapping(value: Any) -> dict[str, Any]:
    if not isinstance(value, Mapping | None):
        raise InputError(f"Expected keys and values to change, but found {value!r}.")
    return dict(value or {})
