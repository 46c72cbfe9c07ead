"""Writes exhibits to a folder, on two cores where it can."""

import gc
from collections import ChainMap
from collections.abc import Mapping, Sequence
from mmap import mmap
from pathlib import Path

from lab.core.second_core import meanwhile
from lab.report.csv_file import write_csv
from lab.report.markdown import render_markdown
from lab.report.page import Section, render_page
from lab.report.tables import Tabular
from lab.views.exhibit import Exhibit, Rendering, load_matplotlib

MANY_PANELS = 6


def save_exhibits(
    exhibits: Sequence[Exhibit],
    folder: Path,
    file_format: str | None,
    other_tables: Mapping[str, Tabular] | None = None,
) -> list[Section]:
    """Write the tables and, unless the format is None, each exhibit's figure."""
    tables = [exhibit.tables() for exhibit in exhibits]

    def write_tables() -> None:
        for name, table in ChainMap(dict(other_tables or {}), *tables).items():
            write_csv(folder / f"{name}.csv", table)

    # Each core takes the next figure that is not begun, as marked in this memory that they share.
    # At worst both draw the same one.
    begun = mmap(-1, len(exhibits) + 1)

    def render() -> dict[int, Rendering]:
        done = {}
        while (place := begun.find(b"\0", 0, len(exhibits))) >= 0:
            begun[place] = 1
            done[place] = exhibits[place].render(file_format) if file_format else Rendering()
            if len(exhibits[place].drawings) > MANY_PANELS:
                gc.collect()  # a figure's parts refer to each other, so it lingers until this
        return done

    if file_format and len(exhibits) > 1:
        load_matplotlib()  # once, before the work is shared
        with meanwhile(render) as from_the_other_core:
            write_tables()
            render_page("", render_markdown(""), [])  # loads both now, while neither core is idle
            rendered = render() | from_the_other_core()
    else:
        write_tables()
        rendered = render()

    sections = []
    for place, (exhibit, own_tables) in enumerate(zip(exhibits, tables, strict=True)):
        images, pieces = rendered[place].files, rendered[place].pieces
        for name, image in images.items():
            (folder / name).write_bytes(image)
        files = [*images, *(f"{name}.csv" for name in own_tables)]
        sections.append(exhibit.section(next(iter(images.values()), None), files, pieces))
    return sections
