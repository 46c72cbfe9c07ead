"""One offline HTML page: a verdict, then sections of text, tables and figures."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from lab.report.cells import cell_text, reads_as_numbers

if TYPE_CHECKING:
    import pandas as pd
    from jinja2 import Environment

    from lab.core.arrays import Columns

MAX_ROWS, MAX_COLUMNS = 60, 16
_MEDIA = {b"\x89PNG": "image/png", b"GIF8": "image/gif", b"<?xm": "image/svg+xml"}

Tone = Literal["good", "bad", "plain"]


@dataclass(frozen=True)
class Picture:
    png: bytes
    width: int  # in CSS pixels, where the screen has room


@dataclass(frozen=True)
class Panel:
    """Panels, and the pictures in each, stand side by side if they fit and else stack."""

    title: str
    pictures: Sequence[Picture]


@dataclass(frozen=True)
class Section:
    """Every part is optional. Text is escaped, unless it comes from `render_markdown`."""

    title: str
    text: Sequence[str] = ()
    image: bytes | None = None  # a PNG, GIF or SVG file
    table: "pd.DataFrame | Columns | None" = None
    code: str = ""
    bullets: Sequence[str] = ()
    files: Sequence[str] = ()  # beside the page
    panels: Sequence[Panel] = ()  # shown in place of the image
    tables: "Mapping[str, pd.DataFrame | Columns]" = field(default_factory=dict)  # by caption
    questions: Sequence[tuple[str, str]] = ()  # each with its hidden answer, which may be empty
    folded: bool = False  # only the title shows until it is clicked


def render_page(
    title: str,
    verdict: str,
    sections: Sequence[Section],
    *,
    tone: Tone = "plain",
    footer: str = "",
    in_notebook: bool = False,
) -> str:
    """A whole HTML file or, for a notebook's cell, the same content as one element."""
    template = _templates().get_template("article.html" if in_notebook else "page.html")
    return template.render(
        title=title,
        verdict=verdict,
        tone=tone,
        sections=sections,
        footer=footer,
        in_notebook=in_notebook,
    )


@cache
def _templates() -> "Environment":
    from jinja2 import Environment, FileSystemLoader

    loader = FileSystemLoader(Path(__file__).parent / "templates")
    environment = Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters |= {"data_url": _data_url, "grid": _grid}
    return environment


def _data_url(image: bytes) -> str:
    return f"data:{_MEDIA[image[:4]]};base64,{b64encode(image).decode()}"


def _grid(table: "pd.DataFrame | Columns") -> dict[str, Any]:
    """A table's cells as text, cut to what a page can hold."""
    columns = list(table.items())
    height = len(columns[0][1]) if columns else 0
    names = [name for name, _ in columns[:MAX_COLUMNS]]
    shown: list[Any] = [list(islice(values, MAX_ROWS)) for _, values in columns[:MAX_COLUMNS]]
    sizes = ((height, MAX_ROWS, "rows"), (len(columns), MAX_COLUMNS, "columns"))
    cuts = [f"the first {limit} of {size:,} {what}" for size, limit, what in sizes if size > limit]
    return {
        "names": names,
        "kinds": ["number" if reads_as_numbers(values) else "text" for values in shown],
        "rows": [list(map(cell_text, row)) for row in zip(*shown, strict=True)],
        "cut": " and ".join(cuts),
    }
