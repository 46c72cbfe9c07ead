"""The `plot` methods of fits and analyses end here."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from lab.core.errors import InputError
from lab.views.exhibit import Exhibit
from lab.views.registry import find_view

if TYPE_CHECKING:
    from lab.analysis.result import Analysis


def plot(
    view: str, subjects: Mapping[str, Any], ax: Any = None, title: str = "", **options: Any
) -> Any:
    """Draw a view of each case's result, as `Exhibit.plot` does. A lone result's case is ""."""
    found = find_view(view)
    return Exhibit(view, title or found.title, found.panels(subjects, options)).plot(ax)


def plot_analysis(analysis: Analysis, view: str, ax: Any, **options: Any) -> Any:
    if find_view(view).of == "study":
        raise InputError(f"{view} draws a solver's run. Use lab.solve(X).plot({view!r}).")
    return plot(view, {"": analysis}, ax, **options)
