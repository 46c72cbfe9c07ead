"""For a user's own tests."""

from collections.abc import Sequence
from typing import Any

from lab.core.errors import InputError
from lab.experiment.api import compare


def assert_agrees(X: Any, solvers: Sequence[Any] | None = None, k: int = 1, **keys: Any) -> None:
    """Raise AssertionError, with the reasons, unless each solver that applies matches the SVD."""
    outcome = compare(X, solvers, k, **keys)
    summary = outcome.table("summary")
    ran = summary["status"] != "skipped"
    if not ran.any():
        raise InputError(f"Nothing was tested. {summary['reason'][0]}")
    if (summary["verdict"][ran] != "agrees").any():
        raise AssertionError("\n".join([outcome.verdict, *outcome.troubles]))
