"""One offline HTML page: a verdict, then sections of text, tables and figures."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from lab.report.cells import cell_text, reads_as_numbers
from lab.report.tables import Tabular, as_frame

if TYPE_CHECKING:
    from jinja2 import Environment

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
    table: "Tabular | None" = None
    code: str = ""
    bullets: Sequence[str] = ()
    files: Sequence[str] = ()  # beside the page
    panels: Sequence[Panel] = ()  # shown in place of the image
    tables: Mapping[str, Tabular] = field(default_factory=dict)  # by caption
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


def _grid(table: Tabular) -> dict[str, Any]:
    """A table's cells as text, cut to what a page can hold."""
    frame = as_frame(table)
    corner = frame.iloc[:MAX_ROWS, :MAX_COLUMNS]
    shown = [values.to_numpy() for _, values in corner.items()]
    sizes = zip(frame.shape, (MAX_ROWS, MAX_COLUMNS), ("rows", "columns"), strict=True)
    cuts = [f"the first {limit} of {size:,} {what}" for size, limit, what in sizes if size > limit]
    return {
        "names": list(corner),
        "kinds": ["number" if reads_as_numbers(values) else "text" for values in shown],
        "rows": [list(map(cell_text, row)) for row in zip(*shown, strict=True)],
        "cut": " and ".join(cuts),
    }
