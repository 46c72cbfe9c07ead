"""The tables that the page offers: presets, and the user's own."""

from hashlib import sha256
from typing import Any

import numpy as np

from lab.core.errors import InputError
from lab.core.options import validate
from lab.data.reader import Choice, table_from_bytes
from lab.data.sets import load_data_set
from lab.data.table import ReadingOptions, Table
from lab.engine.starts import DATA_STREAM, random_stream
from lab.web.bodies import Reading, check_point_count, check_size, encode
from lab.web.geometry import Answer

LOPSIDED = 20
TILTED_SEED = 6  # its best plane leans away from every axis, so it is easy to see


def _shape(*eigenvalues: float) -> dict[str, Any]:
    return {"name": "spectrum", "n": 80, "eigenvalues": eigenvalues, "seed": TILTED_SEED}


# By the number of dimensions. A view opens on its first.
PRESETS: dict[int, dict[str, dict[str, Any]]] = {
    2: {
        "Six points": {"name": "six_points"},
        "Correlated": {"name": "correlated"},
        "Two clusters": {"name": "two_clusters"},
        "Evenly spread": {"name": "evenly_spread"},
        "One outlier": {"name": "one_outlier"},
        "Negative slope": {"name": "negative_slope"},
        "Pearson, 1901": {"name": "pearson_1901"},
        "Iris": {"name": "iris"},
    },
    3: {
        "Pancake": _shape(4, 2, 0.2),
        "Cigar": _shape(5, 0.3, 0.15),
        "Ball": _shape(1.2, 1, 0.85),
        "Iris": {"name": "iris"},
        "US arrests": {"name": "usarrests"},
    },
}


def presets() -> list[Answer]:
    recipes = PRESETS[2] | PRESETS[3]
    return [
        for_page(_load(**recipe), title)
        | {"id": title, "dimensions": [count for count in PRESETS if title in PRESETS[count]]}
        for title, recipe in recipes.items()
    ]


def _load(name: str, seed: int = 0, **options: Any) -> Table:
    return load_data_set(name, random_stream(seed, 0, DATA_STREAM), **options)


def read_upload(content: bytes, reading: Reading) -> Answer:
    options = reading.model_dump(exclude={"name", "answers"})
    for answer in reading.answers or []:
        checked = validate(ReadingOptions, answer, "option").model_dump(exclude_none=True)
        options = Choice("", checked).added_to(options)
    table = table_from_bytes(content, reading.name, keep_gaps=True, **options)
    return for_page(table, reading.name)


def for_page(table: Table, title: str) -> Answer:
    """Missing cells stay, as null: which rows they cost depends on the columns that are plotted."""
    rows, variables = table.values.shape
    if variables < 2:
        found = f"The explorer needs two columns of numbers, and this table has {variables}."
        raise InputError(" ".join([found, *table.notes]))
    if rows < 2:
        raise InputError(f"PCA needs at least two rows, and this table has {rows}.")
    check_point_count(rows)
    check_size(rows, variables)
    advice = ["One column's spread dwarfs another's. If their units differ, standardise."]
    content = {
        "title": title,
        "names": table.names,
        "rows": table.values,
        "row_names": _row_names(table),
        "notes": table.notes + (advice if _is_lopsided(table) else []),
        "credit": table.credit,
        "dimensions": [2, 3][: variables - 1],
    }
    # Another content is another table, so a corrected file is never taken for the old one.
    return {"id": sha256(encode(content)).hexdigest()[:16]} | content


def _is_lopsided(table: Table) -> bool:
    first = table.values[:, :3]
    low, high = np.fmin.reduce(first), np.fmax.reduce(first)  # these pass over missing cells
    widths = (high / 2 - low / 2)[high > low]  # halved, so that they cannot overflow
    return bool(len(widths) > 1 and widths.max() / LOPSIDED > widths.min())


def _row_names(table: Table) -> list[str] | None:
    """The column of text that tells the most rows apart, numbered if some are still alike."""
    texts = [list(map(str, cells)) for cells in table.labels.values() if cells.dtype.kind in "OU"]
    names = max(texts, key=lambda cells: len(set(cells)), default=None)
    if names is None or len(set(names)) == len(names):
        return names
    return [f"{number} {name}" for number, name in enumerate(names, 1)]
