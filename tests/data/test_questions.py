"""Where a wrong guess would change the numbers the reader asks, and each choice settles it."""

import shlex

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lab
from lab import InputError
from lab.analyze import _parser
from lab.data.reader import Choice, Question, table_from_bytes

MEASURED = [[5.1, 3.5], [4.9, 3], [6.2, 2.9], [5.9, 3.2], [7.7, 2.6], [6.3, 3.3]]
RATINGS = np.random.default_rng(0).integers(1, 6, (40, 4))


def csv(*rows):
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def beside(name, cells, last=False):
    """The measurements, with one more column. With no name, the table has no header."""
    rows = [] if name is None else [[name, "h", "w"]]
    rows += [[cell, *row] for cell, row in zip(cells, MEASURED, strict=True)]
    return csv(*(row[1:] + row[:1] if last else row for row in rows))


def read(text, **options):
    return table_from_bytes(text.encode(), "t.csv", **options)


def asked(text, **options):
    with pytest.raises(Question) as caught:
        read(text, **options)
    return caught.value


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        *((name, range(1, 7)) for name in ("Student", "userid", "ID#", "patient", "No.", "")),
        ("id", [303, 101, 404, 202, 606, 505]),
        ("id", ["12a", 7, 9, "B3", 4, 2]),
        ("", [40, 7, 19, 2, 33, 5]),
        ("subject", [1, 1, 2, 2, 3, 3]),
        ("labels", [1, 2, 3, 3, 1, 2]),
        ("code", ["01", "02", "01", "07", "02", "02"]),
        ("date", [20240131, 20230201, 20240302, 20240131, 20240131, 20241231]),
    ],
)
def test_a_column_is_a_label_when_its_name_and_its_values_say_so(name, cells):
    table = read(beside(name, cells))
    assert table.values.tolist() == MEASURED
    assert next(iter(table.labels.values())).tolist() == list(map(str, cells))


@pytest.mark.parametrize(
    ("name", "cells", "last", "sign"),
    [
        (None, range(1, 7), False, "counts 1, 2, 3"),
        (None, [842302, 84300903, 8670, 843786, 844359, 84458202], False, "long whole numbers"),
        (None, [1, 1, 1, 2, 2, 3], False, "in runs"),
        (None, [1, 1, 1, 2, 2, 3], True, "in runs"),
        ("Wine", [1, 1, 1, 2, 2, 3], False, "in runs"),
        ("Lfd", range(6), True, "counts 0, 1, 2"),
        ("site", ["01", "02", "01", "07", "02", "02"], False, "leading zeros"),
        ("when", [20240131, 20230201, 20240302, 20240131, 20240131, 20241231], True, "dates"),
        ("year", [2007, 2007, 2008, 2008, 2009, 2009], True, "named like a label"),
        ("season", [2007, 2009, 2008, 2008, 2007, 2009], True, "years"),
        ("X", [1, 2, 3, 5, 6, 7], False, "counts 1, 2, 3"),
        ("joined", [45306, 45325, 45371, 45393, 45442, 45310], False, "long whole numbers"),
        ("index", [112, 145, 107, 131, 190, 120], False, "named like a label"),
        ("case", [1200, 450, 7031, 310, 9000, 2044], False, "named like a label"),
        ("NO", [12, 45, 7, 31, 9, 20], False, "named like a label"),
    ],
)
def test_when_only_one_says_so_the_reader_asks(name, cells, last, sign):
    text = beside(name, cells, last)
    question = asked(text)
    assert sign in question.text
    label, variable = (read(text, **choice.options) for choice in question.choices)
    assert label.values.tolist() == MEASURED
    assert variable.values[:, -last].tolist() == list(map(float, cells))


@pytest.mark.parametrize(
    "text",
    [
        csv("xy", *enumerate([2, 4, 5, 4, 9], 1)),
        csv(["id", "x"], *enumerate([2, 4, 5, 4, 9], 1)),
        csv(["q1", "q2", "q3", "q4"], *RATINGS),
        csv("abcd", *sorted(RATINGS.tolist())),
        csv(*sorted(RATINGS.tolist(), reverse=True)),
        csv(["no", "no2", "o3"], *([x / 7, x, y] for x, y in MEASURED)),
        csv(["ID", "OD"], *MEASURED),
        beside("income", [52000, 61500, 48200, 75000, 39900, 58000]),
        beside("dose", [0, 0, 5, 5, 20, 20]),
        beside("age", [6, 6, 7, 7, 8, 8]),
        beside("pressure", [1013, 1002, 1021, 1008, 1017, 1010]),
        "x,y,z\n1,2,3\n2,4,5\n3,5,9\n4,9,2\n",
        beside("mark", [99, 71, 64, 85, 58, 77]),
        beside("year", [1.5, 2, 2.5, 3, 3.5, 4]),
    ],
)
def test_an_ordinary_table_gets_no_question_and_loses_no_column(text):
    table = read(text)
    assert table.values.shape[1] == text.split("\n")[0].count(",") + 1


@pytest.mark.parametrize("header", [range(1, 7), range(3), range(1, 4), range(2)])
@pytest.mark.parametrize("unit", [1, 0.25])
def test_a_header_that_counts_is_never_taken_for_a_row(header, unit):
    body = np.tile(RATINGS, 2)[:, : len(header)] * unit
    text = csv(header, *body)
    names, data, _ = (read(text, **choice.options) for choice in asked(text).choices)
    assert (names.names, names.values.tolist()) == (list(map(str, header)), body.tolist())
    assert len(data.values) == 41


@pytest.mark.parametrize("code", [999, 99, -99, -9999])
def test_a_code_for_missing_is_asked_about(code):
    ratings = RATINGS.copy()
    ratings[7, 2] = code
    text = csv("abcd", *ratings)
    question = asked(text)
    assert f"row 9, column 'c': {code} lies far" in question.text
    missing, measured = (read(text, **choice.options) for choice in question.choices)
    assert missing.values.tolist() == np.delete(ratings, 7, axis=0).tolist()
    assert (missing.rows_dropped, measured.values.tolist()) == (1, ratings.tolist())


@pytest.mark.parametrize(("empty", "asks"), [(37, True), (21, True), (20, False)])
def test_a_column_that_costs_over_half_the_rows_is_asked_about(empty, asks):
    rows = ([*row, "" if place < empty else place / 3] for place, row in enumerate(RATINGS))
    text = csv("abcde", *rows)
    assert np.isnan(read(text, keep_gaps=True).values).sum() == empty
    if not asks:
        assert read(text).rows_dropped == empty
        return
    question = asked(text)
    assert f"{empty} of 40 rows for missing cells ({empty} in 'e')" in question.text
    shapes = [read(text, **choice.options).values.shape for choice in question.choices]
    assert shapes == [(40, 4), (40 - empty, 5)]


@pytest.mark.parametrize(
    ("header", "odd", "label"),
    [
        ("h,w", "170cm,65kg", ""),
        ("name,h,w", "Ann,absent,absent", "a,"),
        ("name,q1,q2", "Ann,ill,ill", "a,"),
        ("h,w", "17O,6S", ""),
        ("h,w", "foo,bar", ""),
    ],
)
def test_an_odd_first_row_gets_what_it_gets_lower_down(header, odd, label):
    body = [f"{label}{h},{w}" for h, w in MEASURED]
    first = asked("\n".join([header, odd, *body]))
    lower = asked("\n".join([header, body[0], odd, *body[1:]]))
    assert first.text.replace("row 2", "row 3") == lower.text
    table = read("\n".join([header, odd, *body]), **first.choices[-2].options)
    assert table.values.tolist() == MEASURED


@pytest.mark.parametrize(
    "rows",
    [
        "a,1,2/b,3,4/c,8,3/Total,9,9",
        "a,1,2/b,3,4/c,8,3/Median,3,3.5",
        "a,1.5,20/b,3,4/c,8,3/,12.5,27",
        "a,1,2/b,3,4/c,8,3/Mean,4,3/IQR,3.5,1",
        "a,171,62/b,183,81/c,162,57/d,175,73/Zusammen,691,273",
    ],
)
def test_a_row_that_may_sum_up_the_table_is_asked_about(rows):
    text = "name,x,y\n" + rows.replace("/", "\n")
    question = asked(text)
    assert f"row {rows.count('/') + 2} " in question.text
    left_out, kept = (read(text, **choice.options) for choice in question.choices)
    assert set(left_out.labels["name"]) <= set("abcd")
    assert len(kept.values) == len(left_out.values) + 1


def test_a_row_of_sums_is_found_at_the_top_too_but_a_cereal_is_no_total():
    question = asked("name,x,y\nJapan,691,273\na,171,62\nb,183,81\nc,162,57\nd,175,73")
    assert "row 2 holds the sums" in question.text
    assert len(read("name,x,y\nTotal Corn Flakes,110,2\nTrix,120,1\nWheaties,100,3").values) == 3


def test_codes_next_to_an_id_are_asked_about():
    rows = ([place + 1, 1 + place // 2, *row] for place, row in enumerate(MEASURED))
    assert "'Wine' holds a few codes" in asked(csv(["id", "Wine", "h", "w"], *rows)).text


def test_numbers_held_as_text_in_a_data_frame_are_read_as_in_a_file():
    frame = pd.DataFrame(MEASURED, columns=["h", "w"])
    commas = frame.assign(w=[str(w).replace(".", ",") for w in frame["w"]])
    np.testing.assert_allclose(lab.pca(commas).scores, lab.pca(frame).scores)
    unclear = frame.assign(w=[f"{1000 * w:,.0f}" for w in frame["w"]])
    with pytest.raises(Question, match="decimal mark"):
        lab.pca(unclear)
    result = lab.pca(unclear, decimal=".", scale=False)
    expected = lab.pca(frame * [1, 1000], scale=False).scores
    np.testing.assert_allclose(result.transform(unclear), expected)


def test_a_subtotal_is_asked_about():
    text = "id,x,y\na,1.5,12\nb,-2,7\nSubtotal,-0.5,19\nc,4,0.25\nTotal,3.5,19.25"
    table = read(text, **asked(text).choices[0].options)
    assert table.labels["id"].tolist() == ["a", "b", "c"]


def test_a_choice_carries_the_earlier_answers_where_it_cannot_be_repeated():
    text = csv(["a", "year", "b", "c"], *([h, 2007, w, h * w] for h, w in MEASURED))
    question = asked(text, exclude=["c"])
    assert "exclude=['c', 'year']   or   --exclude year" in str(question)
    assert 'exclude: ["c", "year"]' in question.worded("yaml")


@settings(max_examples=40)
@given(st.text("ab ,'\"$-\\身", min_size=1).filter(lambda name: name == name.strip(" -") != ""))
@pytest.mark.parametrize("start", ["", "-"])
def test_a_flag_can_be_pasted_whatever_the_name(start, name):
    line = Question("?", Choice("Label", {"exclude": [start + name, "x"]})).worded("flags")
    flags = shlex.split(line.partition("Label:")[2])
    assert _parser().parse_args(["t.csv", *flags]).exclude == [start + name, "x"]


def test_a_data_frame_is_asked_the_same_and_an_array_nothing():
    frame = pd.DataFrame(MEASURED, columns=["h", "w"]).assign(year=[2007, 2008] * 3, id=range(6))
    with pytest.raises(Question, match=r"include=\['year'\]"):
        lab.pca(frame)
    assert lab.pca(frame, include="year").variables == ["h", "w", "year"]
    frame.loc[2, "w"] = 999
    with pytest.raises(Question, match=r"missing=\[999\]"):
        lab.pca(frame, exclude=["year"])
    result = lab.pca(frame, exclude=["year"], missing=[999], skip_rows=[1])
    assert result.rows.tolist() == list(result.scores.index) == [1, 3, 4, 5]
    assert result.transform(frame).loc[2].isna().all()
    assert lab.pca(frame.to_numpy(), names=list(frame)).variables == list(frame)


def test_an_experiment_file_is_asked_in_its_own_words(tmp_path):
    (tmp_path / "t.csv").write_text(beside("year", [2007, 2008] * 3))
    (tmp_path / "e.yaml").write_text("data:\n  file: t.csv\n")
    with pytest.raises(InputError, match="label or a variable") as caught:
        lab.run_experiment(tmp_path / "e.yaml")
    answers = [line.partition(":  ")[2] for line in str(caught.value).splitlines()[1:3]]
    for answer, names in zip(answers, (["h", "w"], ["year", "h", "w"]), strict=True):
        (tmp_path / "e.yaml").write_text(f"data:\n  file: t.csv\n  {answer}\n")
        assert lab.run_experiment(tmp_path / "e.yaml").studies[""].problem.names == names
