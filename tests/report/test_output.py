import csv

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab.report.csv_file import write_csv
from lab.report.style import shorten, shorten_all


@given(
    numbers=st.lists(st.floats(allow_nan=False), min_size=1),
    text=st.text(st.characters(codec="utf-8", exclude_characters="\0;\t")),
)
def test_csv_keeps_every_bit_and_defuses_formulas(tmp_path_factory, numbers, text):
    path = tmp_path_factory.getbasetemp() / "round_trip.csv"
    write_csv(path, {"n": numbers, "text": f"a{text}", "=sum": f"@{text}", "gap": np.nan})
    with path.open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    assert header == ["n", "text", "'=sum", "gap"]
    assert [float(row[0]) for row in rows] == numbers
    assert rows[0][1:] == [f"a{text}", f"'@{text}", ""]


@pytest.mark.parametrize(
    ("table", "written"),
    [
        ({"name": ["Jose"], "n": [1]}, "name,n\nJose,1\n"),
        ({"name": ["José"]}, "\ufeffname\nJosé\n"),
        ({"山田": [np.inf, np.nan, -0.5], "b": True}, "\ufeff山田,b\ninf,True\n,True\n-0.5,True\n"),
        ({"a": [-1, None, "-x"], "b": 0}, "a,b\n-1,0\n,0\n'-x,0\n"),
        ({"a": ["x;=1+1"]}, 'a\n"x;\'=1+1"\n'),
        ({"a": [], "b": []}, "a,b\n"),
    ],
)
def test_csv_is_written_as_a_spreadsheet_needs_it(tmp_path, table, written):
    write_csv(tmp_path / "table.csv", table)
    assert (tmp_path / "table.csv").read_bytes() == written.encode()


def test_long_labels_stay_distinct_and_narrow():
    first, second = (shorten(f"my gradient ascent solver with step {n}") for n in (1, 2))
    assert first != second
    assert len(first) <= 28
    assert len(shorten("身長" * 16)) <= 14


@given(st.lists(st.text("ab 身", max_size=8), unique=True, max_size=6), st.integers(12, 30))
def test_labels_that_differ_only_in_the_middle_stay_distinct(middles, limit):
    labels = [f"My own version of {middle}, as first written in week three" for middle in middles]
    names = shorten_all(labels, limit)
    assert len(set(names)) == len(labels)
    assert all(len(name) <= limit + len(" (6)") for name in names)
