"""One entry under `tasks:` in an assignment's file, and the task that it stands for."""

from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from typing import Annotated, Any

from pydantic import Field, model_validator

from lab.classroom.tasks.library import built_in
from lab.classroom.tasks.task import Task
from lab.core.options import Count, Positive, Strict

# SciPy's routines for sparse matrices do the same job under another name.
_SAME_JOB = {"eig": ["eigs"], "eigh": ["eigsh", "lobpcg"], "svd": ["svds"]}


class TaskEntry(Strict):
    points: Positive
    file: str | None = Field(default=None, alias="from")
    forbid: list[str] = Field(default_factory=list)
    within: Annotated[Positive, Field(ge=1e-12, lt=1)] | None = None
    either_sign: bool | None = None
    steps: Annotated[Count, Field(ge=2, le=1000)] = 20  # of a generator, to compare
    given: list[str] = Field(default_factory=list)

    @model_validator(mode="before")
    @classmethod
    def _from_points(cls, given: Any) -> Any:
        return given if isinstance(given, dict) else {"points": given}

    @property
    def forbidden(self) -> list[str]:
        """By their last names: `np.linalg.eig` is `eig`."""
        return [name.rpartition(".")[2] for name in self.forbid]

    def as_issued(self) -> Any:
        """For a key or a handout, where the record takes the place of the lecturer's file."""
        kept = {"points", "forbid", "within", "either_sign"}
        entry = self.model_dump(include=kept, exclude_defaults=True)
        return entry if len(entry) > 1 else self.points

    def task(self, name: str, ddof: int, record: str | None) -> Task:
        task = _from_record(record) if record else built_in(name, ddof)
        return replace(
            task,
            within=self.within or task.within,
            either_sign=task.either_sign if self.either_sign is None else self.either_sign,
            forbid=self.forbidden,
        )


def with_namesakes(routines: Iterable[str]) -> list[str]:
    return [each for name in routines for each in (name, *_SAME_JOB.get(name, ()))]


_from_record = lru_cache(maxsize=64)(Task.from_record)
