"""What a view is. A view's module imports neither matplotlib nor pandas until it draws."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from lab.core.discovery import declared_in
from lab.core.errors import unknown
from lab.core.options import Options

if TYPE_CHECKING:
    from matplotlib.figure import FigureBase

    from lab.report.tables import Tabular

SUBJECTS = ("convergence", "sweeps", "geometry", "components")  # the folders of views


@dataclass(frozen=True)
class Drawing:
    """What a view makes of one result. Nothing is drawn until `draw` is called."""

    table: Tabular | None  # the numbers behind the figure; None if a run's own table has them
    draw: Callable[[FigureBase], None]  # fills a figure, or one case's panel of it
    reading: str  # how to read the figure
    finding: str = ""  # what it shows for this result, in computed numbers
    size: tuple[float, float] = (9.0, 5.0)  # inches
    shown: Tabular | None = None  # a small table for the page
    extra_tables: Mapping[str, Tabular] = field(default_factory=dict)  # saved as VIEW_KEY.csv
    frames: Callable[[], bytes] | None = None  # a GIF, saved in place of the still figure
    # More sentences for the caption, each about something that this drawing really has.
    marks: Sequence[str] = ()
    matrices: Mapping[str, Tabular] = field(default_factory=dict)  # for the page, by caption
    is_text: bool = False  # the figure is only a picture of `matrices`, so a page leaves it out
    shares_scales: bool = False  # several cases are there to be compared, so their axes match


@dataclass(frozen=True)
class View:
    """A function from a result to a `Drawing`. Its keyword parameters are its options."""

    make: Callable[..., Drawing]
    title: str
    of: Literal["study", "analysis"]  # the solvers' runs, or the PCA of a table
    # Options that all of a figure's panels must share, chosen from their results.
    in_common: Callable[..., dict[str, Any]] | None = None

    @property
    def name(self) -> str:
        return self.make.__name__

    @cached_property
    def options(self) -> Options:
        return Options(self.make, skip=1)

    def __call__(self, result: Any, **options: Any) -> Drawing:
        return self.panels({"": result}, options)[""]

    def panels(self, results: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Drawing]:
        """A drawing for each case's result."""
        options = self.options.resolve(given)
        if self.in_common:
            options = {**options, **self.in_common(list(results.values()), **options)}
        return {case: self.make(result, **options) for case, result in results.items()}


def view(
    title: str,
    *,
    of: Literal["study", "analysis"] = "study",
    in_common: Callable[..., dict[str, Any]] | None = None,
) -> Callable[[Callable[..., Drawing]], View]:
    return lambda make: View(make, title, of, in_common)


@cache
def all_views() -> dict[str, View]:
    found = declared_in("lab.views", View)
    for subject in SUBJECTS:
        found |= declared_in(f"lab.views.{subject}", View)
    return dict(sorted(found.items()))


def find_view(name: str) -> View:
    # A view's file is usually named after it, and then the others need not be loaded.
    for folder in ("", *SUBJECTS):
        if name in (file.stem for file in (Path(__file__).parent / folder).glob("*.py")):
            module = ".".join(filter(None, ["lab.views", folder, name]))
            if isinstance(found := vars(import_module(module)).get(name), View):
                return found
    if name not in all_views():
        raise unknown("view", name, all_views())
    return all_views()[name]
