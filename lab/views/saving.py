"""Writes exhibits to a folder, on two cores where it can."""

import gc
from collections import ChainMap
from collections.abc import Iterable, Mapping, Sequence
from itertools import takewhile
from mmap import mmap
from pathlib import Path

from lab.core.second_core import meanwhile
from lab.report.csv_file import write_csv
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

    # Two cores work from the two ends of the list. This memory, which they share, marks what is
    # begun. At worst both draw the figure where they meet.
    begun = mmap(-1, len(exhibits) + 1)

    def render(places: Iterable[int]) -> dict[int, Rendering]:
        done = {}
        for place in takewhile(lambda place: not begun[place], places):
            begun[place] = 1
            done[place] = exhibits[place].render(file_format) if file_format else Rendering()
            if len(exhibits[place].drawings) > MANY_PANELS:
                gc.collect()  # a figure's parts refer to each other, so it lingers until this
        return done

    places = range(len(exhibits))
    if file_format and len(exhibits) > 1:
        load_matplotlib()  # once, before the work is shared
        with meanwhile(lambda: render(places)) as from_the_front:
            write_tables()
            render_page("", "", [])  # loads the template now, while the other core is busy too
            rendered = render(reversed(places)) | from_the_front()
    else:
        write_tables()
        rendered = render(places)

    sections = []
    for place, (exhibit, own_tables) in enumerate(zip(exhibits, tables, strict=True)):
        images, pieces = rendered[place].files, rendered[place].pieces
        for name, image in images.items():
            (folder / name).write_bytes(image)
        files = [*images, *(f"{name}.csv" for name in own_tables)]
        sections.append(exhibit.section(next(iter(images.values()), None), files, pieces))
    return sections
