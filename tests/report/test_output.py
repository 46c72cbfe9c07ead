import csv
import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab.core.arrays import as_columns
from lab.report.csv_file import write_csv
from lab.report.folder import replacing_results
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


def write(folder, **files):
    with replacing_results(folder, {}) as draft:
        for name, text in files.items():
            (draft / name).write_text(text)


@pytest.mark.parametrize("failing_move", range(6))
def test_ctrl_c_in_the_middle_of_the_swap_undoes_it(tmp_path, monkeypatch, failing_move):
    write(tmp_path, a="old", b="old")
    before = {path.name: path.read_text() for path in tmp_path.iterdir()}
    moves, replace = iter(range(99)), Path.replace

    def interrupted(source, target):
        if next(moves) == failing_move:
            raise KeyboardInterrupt
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt):
        write(tmp_path, a="new", c="new")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == before


def test_an_edited_manifest_cannot_delete_files_outside(tmp_path):
    folder, outside = tmp_path / "results", tmp_path / "thesis.txt"
    folder.mkdir()
    outside.write_text("mine")
    listed = ["../thesis.txt", str(outside), "run.json"]
    (folder / "run.json").write_text(json.dumps({"format": 1, "files": listed}))
    write(folder, a="new")
    assert outside.read_text() == "mine"


def test_long_labels_stay_distinct_and_narrow():
    first, second = (shorten(f"my gradient ascent solver with step {n}") for n in (1, 2))
    assert first != second
    assert len(first) <= 28
    assert len(shorten("身長" * 16)) <= 14
