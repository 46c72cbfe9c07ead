"""The `plot` methods of fits, outcomes and analyses end here."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from lab.views.exhibit import Exhibit
from lab.views.registry import find_view


def plot(view: str, subjects: Mapping[str, Any], ax: Any = None, **options: Any) -> Any:
    """Draw a view of each case's result, as `Exhibit.plot` does. A lone result's case is ""."""
    found = find_view(view)
    return Exhibit(view, found.title, found.panels(subjects, options)).plot(ax)
