"""One offline HTML page: a verdict, then sections of text, tables and figures."""

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from lab.core.arrays import Columns, row_count, select
from lab.report.cells import cell_text, reads_as_numbers

if TYPE_CHECKING:
    from jinja2 import Environment

MAX_ROWS, MAX_COLUMNS = 60, 16
_MEDIA = {b"\x89PNG": "image/png", b"GIF8": "image/gif", b"<?xm": "image/svg+xml"}


@dataclass(frozen=True)
class Section:
    """Shown in this order. Every part is optional, and all text is escaped."""

    title: str
    text: Sequence[str] = ()
    image: bytes | None = None  # a PNG, GIF or SVG file
    table: Columns | None = None
    code: str = ""
    bullets: Sequence[str] = ()
    files: Sequence[str] = ()  # beside the page


def render_page(
    title: str,
    verdict: str,
    sections: Sequence[Section],
    *,
    tone: Literal["good", "bad", "plain"] = "plain",
    footer: str = "",
) -> str:
    page = _templates().get_template("page.html")
    return page.render(title=title, verdict=verdict, tone=tone, sections=sections, footer=footer)


@cache
def _templates() -> "Environment":
    from jinja2 import Environment, FileSystemLoader

    loader = FileSystemLoader(Path(__file__).parent / "templates")
    environment = Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters |= {"data_url": _data_url, "grid": _grid}
    return environment


def _data_url(image: bytes) -> str:
    return f"data:{_MEDIA[image[:4]]};base64,{b64encode(image).decode()}"


def _grid(table: Columns) -> dict[str, Any]:
    shown = select(dict(list(table.items())[:MAX_COLUMNS]), slice(MAX_ROWS))
    cuts = [
        f"the first {limit} of {size:,} {what}"
        for size, limit, what in (
            (row_count(table), MAX_ROWS, "rows"),
            (len(table), MAX_COLUMNS, "columns"),
        )
        if size > limit
    ]
    return {
        "names": list(shown),
        "kinds": ["number" if reads_as_numbers(values) else "text" for values in shown.values()],
        "rows": [list(map(cell_text, row)) for row in zip(*shown.values(), strict=True)],
        "cut": " and ".join(cuts),
    }
