import csv

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from lab.core.arrays import as_columns
from lab.report.csv_file import write_csv
from lab.report.style import shorten


@given(
    numbers=st.lists(st.floats(allow_nan=False), min_size=1),
    text=st.text(st.characters(codec="utf-8", exclude_characters="\0")),
)
def test_csv_keeps_every_bit_and_defuses_formulas(tmp_path_factory, numbers, text):
    path = tmp_path_factory.getbasetemp() / "round_trip.csv"
    write_csv(
        path, as_columns({"n": numbers, "text": f"a{text}", "=sum": f"@{text}", "gap": np.nan})
    )
    with path.open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    assert header == ["n", "text", "'=sum", "gap"]
    assert [float(row[0]) for row in rows] == numbers
    assert rows[0][1:] == [f"a{text}", f"'@{text}", ""]


def test_long_labels_stay_distinct_and_narrow():
    first, second = (shorten(f"my gradient ascent solver with step {n}") for n in (1, 2))
    assert first != second
    assert len(first) <= 28
    assert len(shorten("身長" * 16)) <= 14
