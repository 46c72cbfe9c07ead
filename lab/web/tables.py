"""The tables that the page offers: presets, and the user's own."""

from typing import Any

from lab.core.errors import InputError
from lab.data.reader import table_from_bytes
from lab.data.sets import load_data_set
from lab.data.table import Table
from lab.engine.starts import DATA_STREAM, random_stream
from lab.web.bodies import Reading, check_point_count, check_size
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


def presets() -> dict[int, list[Answer]]:
    return {
        dimensions: [for_page(_load(**recipe), title) for title, recipe in recipes.items()]
        for dimensions, recipes in PRESETS.items()
    }


def _load(name: str, seed: int = 0, **options: Any) -> Table:
    return load_data_set(name, random_stream(seed, 0, DATA_STREAM), **options)


def read_upload(content: bytes, reading: Reading) -> Answer:
    return for_page(table_from_bytes(content, **reading.model_dump()), reading.name)


def for_page(table: Table, title: str) -> Answer:
    rows, variables = table.values.shape
    if variables < 2:
        found = f"The explorer needs two columns of numbers, and this table has {variables}."
        raise InputError(" ".join([found, *table.notes]))
    check_point_count(rows)
    check_size(rows, variables)
    low, high = table.values[:, :3].min(axis=0), table.values[:, :3].max(axis=0)
    widths = (high / 2 - low / 2)[high > low]  # halved, so that they cannot overflow
    lopsided = len(widths) > 1 and widths.max() / LOPSIDED > widths.min()
    advice = ["One column's spread dwarfs another's. If their units differ, standardise."]
    return {
        "title": title,
        "names": table.names,
        "rows": table.values,
        "notes": table.notes + (advice if lopsided else []),
        "credit": table.credit,
    }
