import io

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from lab import InputError
from lab.data.reader import Question, cells, read_cells, read_table, sheet, table_from_bytes

VALUES = [[1.5, 1234.5], [-2, 7], [4, 0.25]]
BODY = "1.5,1234.5\n-2,7\n4,0.25\n"


def read(text, **options):
    return table_from_bytes(text.encode(), "t.csv", **options)


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        page = book.create_sheet(title)
        for row in rows:
            page.append(row)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        "x,y\n" + BODY,
        BODY,
        "x;y\n1,5;1.234,5\n-2;7\n4;0,25",
        "1,5;1 234,5\n-2;7\n4;0,25",
        'x,y\n"1,5","1234,5"\n-2,7\n4,"0,25"',
        'x,y\n1.5,"$1,234.50"\n-2,7\n4,$0.25',
        "x,y\n150%,1234.5\n-200%,7\n400%,0.25",
        "x,y\n$1.50,1234.5\n($2.00),7\n$4,0.25",
        "x,y\n1.5 kg,1234.5\n-2 kg,7\n4kg,0.25",
        'x,y\n1.5,"1,234.5円"\n-2,７円\n4,0.25円',
        "x,y\n1.5,1234.5\nx,y\n-2,7\n4,0.25",
        "id,x,y\na,1.5,1234.5\nb,-2,7\nc,4,0.25\nSource: census, 2024",
        "id,x,y\na,1.5,1234.5\nb,-2,7\nc,4,0.25\nAll,3.5,1241.75",
        "x\ty\r\n" + BODY.replace(",", "\t").replace("\n", "\r\n"),
        "x,y\r" + BODY.replace("\n", "\r"),
        "sep=;\nx;y\n" + BODY.replace(",", ";"),
        "# x y\n  1.5   1234.5 \n -2  7\n  4  0.25\n",
        "```\n| x | y |\n|---|--:|\n| 1.5 | 1234.5 |\n| -2 | 7 |\n| 4 | 0.25 |\n```",
        "\ufeffx, y \n" + BODY,
        "Survey of 2024\n\nx,y\n" + BODY,
        "Survey, spring\n\nx,y\n" + BODY,
        "Survey\n" + BODY,
        "Author:,Kim\nRows:,3\n\nx,y\n" + BODY,
        "x,y\n(cm),(kg)\n" + BODY,
        "x,y\ncm,1/s\n" + BODY,
        "x,y\nmol per L,mm Hg\n" + BODY,
        "2024\nx,y\n" + BODY,
        "# made on day 5\n" + BODY,
        "id,x,y\na,1.5,1234.5\nb,-2,7\nc,4,0.25\nTotal,3.5,413.9",
        "x\ty\n1.5\t1234.5\n-2\t\t7\n4\t0.25",
        "1.5\t\t1234.5\n-2\t7\n4\t0.25",
        '1.5   1234.5\t"car one"\n-2  7\t"car two"\n4  0.25\t"van"',
        "x,y\n1.5 kg,1234.5 m\n-2 kg,7 m\n4 kg,0.25 m",
        "x;y\n1,5 kg;1.234,5\n-2 kg;7\n4 kg;0,25",
        "Size,\nx,y\n" + BODY,
        "x,y,\n1.5,1234.5,\n\n,,\n-2,7,\n4,0.25,\n,,\n",
        "x,y\n１．５,1234.5\n−2,７\n4,2.5E-1",
        "x,y\n" + BODY + "Source: our own\n",
        "id,x,y\n101,1.5,1234.5\n202,-2,7\n303,4,0.25\nTotal,3.5,1241.75",
        "id,x,y\na,1.5,1234.5\nb,-2,7\nc,4,0.25\nClass average,1.17,413.92",
        "id,x,y\na,1.5,1234.5\nb,-2,7\nc,4,0.25\nOverall,1.17,413.92",
        'id,x,y\n"12, High St\nLeeds",1.5,1234.5\nb,-2,7\nc,4,0.25',
        "S.No,x,y\n1,1.5,1234.5\n2,-2,7\n3,4,0.25",
        ",x,y\n0,1.5,1234.5\n1,-2,7\n2,4,0.25",
        '"x" "y"\n"1" 1.5 1234.5\n"2" -2 7\n"3" 4 0.25',
    ],
)
def test_a_file_as_people_save_it_gives_the_clean_table(text):
    table = read(text)
    assert (table.values.tolist(), table.names, table.rows_dropped) == (VALUES, ["x", "y"], 0)


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("utf-8-sig", ["身長①", "体重"]),
        ("utf-8", ["ΔH", "λ"]),
        ("utf-16", ["身長①", "体重"]),
        ("cp932", ["身長①", "体重"]),
        ("cp1252", ["Größe", "Température"]),
        ("cp1252", ["año", "poids", "T (°C)"]),
        ("utf-8", ["σ", "≤"]),
        ("utf-16-le", ["身長", "w"]),
    ],
)
def test_encodings(encoding, names):
    values = np.random.default_rng(0).random((200, len(names))).round(3).tolist()
    text = "\n".join(",".join(map(str, row)) for row in [names, *values])
    table = table_from_bytes(text.encode(encoding), "t.csv")
    assert (table.names, table.values.tolist()) == (names, values)


@pytest.mark.parametrize("codes", ["Q1,Q2,Q3", "ID,HT,WT", "A,B,C"])
def test_names_under_a_row_of_codes_are_kept(codes):
    assert read(f"{codes}\n氏名,身長,体重\na,170,65\nb,160,55").names == ["身長", "体重"]


def test_a_named_encoding_is_obeyed():
    content = f"рост,вес\n{BODY}".encode("cp1251")
    assert table_from_bytes(content, "t.csv", encoding="cp1251").names == ["рост", "вес"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,y\n1,2\n\n12..5,3\n4,5", r"row 4, column 'x': '12..5' is not a number"),
        ("12..5,3\n4,5\n6,7", r"row 1, column 'x'"),
        ("x,y\n1,<0.5\n2,<0.5\n3,0.7", r"row 2, column 'y'"),
        ("x,y\n1,2\n10²,3\n4,5", "'10²'"),
        ("x,y\n1,2\n1e999,3\n4,5", "is infinite"),
        ("x;y\n1.234;2\n2.500;3", "--decimal"),
        ('x,y\n"1,234",2\n"2,500",3', "--decimal"),
        ("x;y\n1,5;2\n2.5;3", r"row 3, column 'x'"),
        ("x,y\n1,2\n3,4,5\n6,7", "row 3: there are 3 cells"),
        ('x,y\n1,2\n"3,4\n6,7', "quotation mark"),
        ('site,x,y\nN,1,2\n",3,1\n",2,7\nS,5,3', "row 3: a quotation mark opens here"),
        ("x,y\n<0.5,<0.5\n1,2\n3,1", "row 2, column 'x': '<0.5'"),
        ("Athlete,100,400,110\nA,11,50,15\nB,10,49,14", "--header"),
        ("Mouse,0,5,30\nA,2.5,3.1,9.2\nB,1.1,7.7,40.5\nC,0.3,4.2,8.8", "--header"),
        (",0,5,30\nA,2,3,9\nB,1,7,40", "--header"),
        ("a,x,y\nb,1,2\nc,3,4\nTotal,9,9", "row 4 is called 'Total'"),
        ("400,410,420\n.1,.5,.2\n.3,.1,.4\n.2,.2,.9", "--header"),
        ("a,x,y\nb,1,2\nc,3,4\nd,8,3\nMean,4,3\nIQR,3.5,1", "row 6 is called 'IQR'"),
        ("a,x,y\nb,1,2\nc,3,4\nd,8,3\nTotal,9,8\nMean,4,3", "row 5 is called 'Total'"),
        ("x,y\n1,25%\n2,30\n3,40%", "row 3, column 'y': '30' is written unlike"),
        ("x,y\n1,$25\n2,€30\n3,$40", "'€30' is written unlike"),
        ("x,y\n1,1.7 m\n2,165 cm\n3,1.8 m", "'165 cm' is written unlike"),
        ("x,y\n1,\n,2\n3,4", "fewer than two complete rows"),
        ('"x,y"\n"2,2"\n"-2,-2"\n"1,-1"', "inside quotes"),
        ('"2.5;2"\n"-2;-2"\n"1;-1"', "inside quotes"),
        ("17O,6S\n180,70\n165,55", "--header"),
        ("x\ty\n1\t\t2\n3\t\n4\t5\n6\t7", "row 2: there are 3 cells"),
        ("x,y\n", "no rows"),
        ("a,b\nc,d\ne,f", "no column of numbers"),
        ("\n\n", "is empty"),
    ],
)
def test_a_fault_or_a_doubt_is_named(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_options_settle_a_doubt():
    text = "x;y\n1.234;2\n2.500;3"
    assert read(text, decimal=",").values[:, 0].tolist() == [1234, 2500]
    assert read(text, decimal=".").values[:, 0].tolist() == [1.234, 2.5]
    text = "400,410,420\n.1,.5,.2\n.3,.1,.4\n.2,.2,.9"
    assert read(text, header=True).names == ["400", "410", "420"]
    assert len(read(text, header=False).values) == 4


@pytest.mark.parametrize("corner", ["country", "", "id"])
def test_years_are_a_header(corner):
    table = read(f"{corner},2019,2020\nPeru,1,2\nChad,3,5\nFiji,2,2")
    assert (table.names, len(table.values)) == (["2019", "2020"], 3)


@pytest.mark.parametrize(
    "header",
    [
        "Student,1,2,3",
        "Mill,2020,2021,2022",
        "Mill,2020-01-01,2020-02-01,2020-03-01",
        "Mill,01.01.2020,01.02.2020,01.03.2020",
        "Town,0-14,15-64,65+",
    ],
)
@pytest.mark.parametrize("told", [None, True])
def test_names_made_of_digits_are_a_header(header, told):
    table = read(header + "\nA,1200,1310,2\nB,5400,5350,4\nC,830,900,1", header=told)
    assert (table.names, len(table.values)) == (header.split(",")[1:], 3)


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("name,Body,,,age\n,h,w,d,", ["Body h", "Body w", "Body d", "age"]),
        ("name,Body,,age,pay\n,h,w,,", ["Body h", "Body w", "age", "pay"]),
        (",pre,,post,\n,x,y,x,y", ["pre x", "pre y", "post x", "post y"]),
    ],
)
def test_a_header_with_merged_cells_loses_no_variable(header, names):
    table = read(header + "\nA,1,2,3,4\nB,5,7,1,2\nC,0,1,8,8")
    assert (table.names, table.values.shape) == (names, (3, 4))


def test_a_label_under_a_merged_cell_stays_a_label():
    table = read("Pupil,,Before,,After,\nname,class,h,w,h,w\na,1,1,2,3,3\nb,2,2,5,1,1")
    assert table.names == ["Before h", "Before w", "After h", "After w"]


def test_bare_sums_are_asked_about_when_chance_cannot_explain_them():
    body = "x,y\n171,62\n183,81\n162,57\n175,73\n"
    with pytest.raises(Question, match="row 6 holds the sums"):
        read(body + "691,273")
    assert len(read(body + "691,274").values) == 5
    assert len(read("x,y\n0,0\n0,1\n1,0\n1,1\n2,2").values) == 5
    assert len(read("x,y\n1,2\n-1,-2\n2,-1\n-2,1\n0,0").values) == 5


@pytest.mark.parametrize(
    "text",
    [
        "Ann,1950,2010\nBo,1931,1999\nCy,1920,2001",
        "1,2,3\n4,5,6\n7,8,10",
        "1,2\n2,4\n3,6",
        "a,1,2,4\nb,4,5,7\nc,0,1,1",
    ],
)
def test_no_row_of_a_headerless_table_is_lost(text):
    assert len(read(text).values) == 3


@pytest.mark.parametrize(
    "text",
    [
        "Mon,1800,1900,2000/Tue,1500,2500,2100/Wed,1700,2200,1600/Thu,2300,2600,1900",
        "Ann,170,65,30/Bo,180.5,80.2,41/Cy,165.2,55.5,25/Di,175.1,70.3,33",
        "name,x,y/a,1,2/b,3,1/c,2,4/,2,2",
        "grade,x,y/Poor,1,2/Below average,2,3/Fair,2,3/Good,3,4",
    ],
)
def test_rows_that_resemble_a_header_or_a_mean_by_chance_are_kept(text):
    assert len(read(text.replace("/", "\n")).values) == 4


def test_columns_are_analysed_as_named_and_in_that_order():
    table = read("id,x,year\n1,2,2001\n3,5,2002", columns=["x", "id"])
    assert table.values.tolist() == [[2, 1], [5, 3]]


def test_a_rating_called_average_is_an_observation():
    assert len(read("rating,x,y\ngood,1,1\npoor,3,3\naverage,2,2\naverage,2,2").values) == 4


def test_rows_that_only_resemble_asides_are_kept():
    text = "name,x,y\nAnn,1,5\nAll,2,7\nN,3,1\nMax,3,2\nSource: A,4,1"
    assert len(read(text).values) == 5


def test_an_observation_named_like_a_summary_counts_towards_the_total():
    table = read("state,x,y\nOH,1,5\nSD,2,7\nTX,3,1\nWY,3,2\nTotal,9,15")
    assert table.labels["state"].tolist() == ["OH", "SD", "TX", "WY"]


def test_numbers_are_found_after_many_columns_of_text():
    rows = [[*(f"t{n}" for n in range(70)), "x", "y"], *(["a"] * 70 + row for row in VALUES)]
    assert read("\n".join(",".join(map(str, row)) for row in rows)).values.tolist() == VALUES


@pytest.mark.parametrize(
    "text",
    [
        '"Yields\nby year"\ncountry,2019,2020\nPeru,1,2\nChad,3,5\nFiji,2,2',
        "country,2019,2020\nPeru,1,2\nChad,3,5\ncountry,2019,2020\nFiji,2,2",
    ],
)
def test_a_header_of_years_never_becomes_a_row(text):
    assert read(text).values.tolist() == [[1, 2], [3, 5], [2, 2]]


def test_ratings_that_equal_a_header_of_numbers_are_kept():
    assert len(read("1;2;3\n4;4;1\n1;2;3\n5;1;2", header=True).values) == 3


def test_repeated_names_are_made_distinct():
    table = read("x,x,x_2\n1,2,3\n4,6,5")
    assert table.names == ["x", "x_3", "x_2"]
    assert "distinct" in table.notes[0]


def test_missing_cells_cost_a_row_only_in_the_analysed_columns():
    text = "name,x,y,z\nNA,1,2,\nb,NA,3,1\nc,4,5,2\nd,6,,3\ne,7,9,4"
    table = read(text, exclude=["z"])
    assert (table.rows_dropped, table.labels["name"].tolist()) == (2, ["NA", "c", "e"])
    assert "2 of 5 rows" in table.notes[-1]
    with pytest.raises(InputError, match="Did you mean 'name'"):
        read(text, exclude=["nme"])


def test_workbooks():
    rows = [["A title"], [], ["x", "y"], *VALUES]
    table = table_from_bytes(workbook(about=[["Read me"]], data=rows), "t.xlsx")
    assert table.values.tolist() == VALUES
    both = workbook(a=rows, b=[["x", "y"], [1.234, "1,5"], [2.345, "2,5"]])
    with pytest.raises(InputError, match="--sheet"):
        table_from_bytes(both, "t.xlsx")
    assert table_from_bytes(both, "t.xlsx", sheet="b").values.tolist() == [
        [1.234, 1.5],
        [2.345, 2.5],
    ]
    with pytest.raises(InputError, match="cannot be opened"):
        table_from_bytes(both[:200], "t.xlsx")


def test_raw_cells_stay_as_typed(tmp_path):
    (tmp_path / "r.csv").write_text("id;name\n\n007;Smith, Ann\n")
    found = read_cells(tmp_path / "r.csv")
    assert (found.rows, found.row_numbers) == ([["id", "name"], ["007", "Smith, Ann"]], [1, 3])


def test_limits_and_absent_files(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="Cannot read"):
        read_table(tmp_path / "absent.csv")
    monkeypatch.setattr(cells, "MAX_CELLS", 5)
    with pytest.raises(InputError, match="past the limit of 5"):
        read("x,y\n" + BODY)


@given(
    arrays(float, (5, 3), elements=st.floats(-1e200, 1e200)),
    st.sampled_from([(",", "."), (";", ","), ("\t", ","), ("\t", ".")]),
)
def test_numbers_survive_to_the_last_bit(values, dialect):
    separator, mark = dialect
    rows = ["abc", *([f"{x:.17e}".replace(".", mark) for x in row] for row in values)]
    assert np.array_equal(read("\n".join(map(separator.join, rows))).values, values)


def test_the_digits_after_many_zeros_are_kept():
    rows = [f"0.000000000000000000{i},0.00000000000012345678{i}" for i in range(1, 500)]
    expected = [[float(cell) for cell in row.split(",")] for row in rows]
    assert read("\n".join(["x,y", *rows])).values.tolist() == expected


@pytest.mark.parametrize(("separator", "mark"), [(",", "."), (";", ","), (" ", "."), ("\t", ",")])
def test_rows_far_down_a_long_file_are_read_as_the_first(monkeypatch, separator, mark):
    monkeypatch.setattr(sheet, "BATCH_CELLS", 1)
    rows = [f"{i:04}|g{i % 3}|{i / 8}|{i % 7}" for i in range(100)]
    late = ["007|a|NA|2.5", "|||", "id|kind|x|y", "0100|b|−1|2"]
    text = "\n".join(["Title", "", "id|kind|x|y", *rows, *late, ""])
    table = read(text.replace("|", separator).replace(".", mark))
    assert table.values.tolist() == [*([i / 8, i % 7] for i in range(100)), [-1, 2]]
    assert (table.rows_dropped, table.labels["id"][-1]) == (1, "0100")


@pytest.mark.parametrize("separator", [",", "\t"])
@pytest.mark.parametrize(
    "late",
    [
        "g|7|3.5|-1e-3|end",
        "g|007|3.5|2|end",
        "g|12345678901234567890|3.5|2|end",
        "g|7|NA|2|end",
        "g||3.5||end",
        "a remark||||",
        "||||",
        "g|7|3.5|2",
        "g|7|3.5|2|end|9",
        "g|7|true|2|end",
        "g|7|3,5|2|end",
        '"g"|7|3.5|2|end',
        "",
    ],
)
@pytest.mark.parametrize("kept", [slice(None), slice(1, None), slice(1, 4)])
def test_the_shortcut_for_plain_numbers_changes_nothing(monkeypatch, separator, late, kept):
    lines = ["kind|id|x|y|note", *(f"g{i % 3}|{i}|{i / 8}|{i % 7}.5|ok" for i in range(70))]
    lines[65] = late
    text = "\n".join(separator.join(line.split("|")[kept]) for line in lines)

    def outcome():
        try:
            table = read(text)
        except InputError as error:
            return str(error)
        labels = {name: cells.tolist() for name, cells in table.labels.items()}
        return table.values.tolist(), table.names, labels, table.notes

    quickly = outcome()
    monkeypatch.setattr(sheet, "read_in_bulk", lambda *_: None)
    assert quickly == outcome()
