"""`@lab.mistake`: a wrong version of a worked function, which the checker then knows by name."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from lab.core.errors import InputError


@dataclass(frozen=True)
class WrongVersion:
    function: Callable[..., Any]
    tag: str
    feedback: str
    share: float
    any_size: bool


def mistake[Function: Callable[..., Any]](
    worked: Callable[..., Any], share: float = 0.5, *, tag: str = "", any_size: bool = False
) -> Callable[[Function], Function]:
    """Declare the function below to be a wrong version of `worked`.

    Code that gives its results loses `share` of the task's points, and gets its docstring as
    feedback. Its name is the tag, unless `tag` gives another. With `any_size`, a positive
    multiple of its results counts too.
    """
    if isinstance(share, bool) or not isinstance(share, int | float) or not 0 < share <= 1:
        raise InputError(f"A mistake's share is above 0 and at most 1, but this is {share!r}.")
    if not inspect.isfunction(worked):
        raise InputError("Name the worked function first, as in @lab.mistake(step, share=0.4).")

    def declare(wrong: Function) -> Function:
        feedback = inspect.getdoc(wrong) or ""
        version = WrongVersion(wrong, tag or wrong.__name__, feedback, share, any_size)
        vars(worked).setdefault("mistakes", []).append(version)
        return wrong

    return declare
