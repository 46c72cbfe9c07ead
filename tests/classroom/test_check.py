import csv
import json
import shutil
import sys
from pathlib import Path

import pytest

from lab import assign, check
from lab.classroom.setting.key import read_key

FUNCTIONS = ["covariance", "leading_eigenvector", "variance_gradient", "iterate", "deflate"]


def hand_in(course, id_, folder):
    own = next(record.folder for record in read_key(course).records if record.id == id_)
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copy(course / "key/solution.py", folder)
    shutil.copy(course / f"key/worked/{own}.yaml", folder / "answers.yaml")


def as_json(capsys, *arguments):
    status = check.main([*map(str, arguments), "--json", "--trust"])
    return status, json.loads(capsys.readouterr().out)


def rows(path):
    with Path(path).open(encoding="utf-8-sig") as file:
        return {next(iter(row.values())): row for row in csv.DictReader(file)}


def test_json_is_gradescopes_and_writes_nothing(course, capsys):
    status, result = as_json(capsys, course / "handouts/007/solution.py")
    assert (status, result["score"]) == (1, 0)
    assert [test["name"] for test in result["tests"]] == FUNCTIONS
    assert {(test["status"], *test["tags"]) for test in result["tests"]} == {("failed", "missing")}
    assert not Path("results").exists()

    hand_in(course, "007", Path("upload"))
    status, result = as_json(capsys, "upload", "--key", course / "key")
    assert (status, result["score"]) == (0, 120)
    assert [test["visibility"] for test in result["tests"][5:]] == ["after_published"] * 4
    assert as_json(capsys, "upload", "--key", course, "--student", "山田")[1]["score"] < 110


def test_one_keeps_gradescopes_format_whatever_is_uploaded(course, capsys):
    hand_in(course, "007", Path("nested/my work"))
    Path("empty").mkdir()
    nested, empty = (
        as_json(capsys, upload, "--one", "--key", course)[1] for upload in ("nested", "empty")
    )
    assert (nested["score"], empty["score"], len(empty["tests"])) == (120, 0, 9)
    assert "student 007" in nested["output"]


def test_a_helper_module_is_not_a_classmate(course, complete, capsys):
    Path("work").mkdir()
    Path("work/solution.py").write_text(complete("import tools\n"))
    Path("work/tools.py").write_text("STEPS = 100\n")
    assert as_json(capsys, "work")[1]["score"] == 100


def test_a_self_check_plots_the_measured_rate(course, complete, capsys):
    Path("mine.py").write_bytes((complete("# 固有ベクトルを求める\n")).encode("cp932"))
    assert check.main(["mine.py"]) == 0
    assert "factor of 0.85 a step" in capsys.readouterr().out  # power iteration, at λ₂/λ₁ = 0.85
    assert "data:image/png" in Path("results/check-mine/feedback.html").read_text("utf-8")


def test_pages_set_code_as_code_and_escape_a_students_text(course, complete):
    Path("mine.py").write_text(complete("def deflate(S, w):\n    raise OSError('`<b>` <i>')\n"))
    check.main(["mine.py"])
    feedback = Path("results/check-mine/feedback.html").read_text("utf-8")
    sheet = (course / "handouts/007/task.html").read_text("utf-8")
    assert "<code>&lt;b&gt;</code> &lt;i&gt;" in feedback
    assert "<code>w += ...</code>" in sheet
    assert "`" not in sheet


def test_a_helper_module_and_the_students_data_come_along(course, complete, capsys):
    folder = course / "handouts/007"
    (folder / "tools.py").write_text("from numpy import cov\n")
    code = "import tools\nX = np.loadtxt('data.csv', delimiter=',', skiprows=1)\n"
    code += "def covariance(Ξ):\n    return tools.cov(Ξ.T)\n"
    (folder / "solution.py").write_text(complete(code), encoding="utf-8-sig", newline="\r\n")
    status, result = as_json(capsys, folder / "solution.py")
    assert status == 0
    assert "Outside" not in result["output"]


def test_a_class_gets_a_gradebook_and_pages(course, complete, capsys):
    hand_in(course, "007", Path("in/007"))
    hand_in(course, "山田", Path("in/Yamada_123_upload/unzipped"))
    hand_in(course, "007", Path("in/copied from a friend"))
    Path("in/007/assignment.yaml").write_text("tasks: {deflate: 1000}")
    Path("in/stranger.py").write_text(complete("def covariance(X):\n    return X.T @ X\n"))
    assert check.main(["in", "--key", "course", "--out", "marks", "--jobs", "2", "--trust"]) == 1

    book = rows("marks/gradebook.csv")
    assert {student: float(row["score"]) for student, row in book.items()} == {
        "007": 120,
        "山田": 120,
        "../x": 0,
        "'=1+1": 0,
    }
    nobodys = rows("marks/uncredited.csv")
    assert {name: float(row["score"]) for name, row in nobodys.items()} == {
        "copied from a friend": 100,
        "stranger": 86,
    }
    assert book["../x"]["remark"] == "Nothing was handed in."
    out = " ".join(capsys.readouterr().out.split())
    assert "2 submissions bear the id 007" in out
    assert "Marked: 2. With full marks: 2. Median: 120 of 120 points." in out
    assert "Students with no work credited: 2." in out
    assert "no_centring" in nobodys["stranger"]["mistakes"]
    pages = "".join(
        Path("marks", row["feedback"]).read_text("utf-8") for row in (book | nobodys).values()
    )
    assert "a secret for the tests" not in pages
    for record in read_key(course).records:
        assert f"{record.answers['angle_deg']:.3f}" not in pages


@pytest.mark.skipif(sys.platform == "win32", reason="making a link needs special rights")
def test_links_to_the_key_are_not_followed(course, capsys):
    folder = course / "handouts/007"
    for name, target in (("solution.py", "course.secret"), ("answers.yaml", "worked/007.yaml")):
        (folder / name).unlink()
        (folder / name).symlink_to(course / "key" / target)
    _, result = as_json(capsys, folder)
    assert (result["score"], len(result["tests"])) == (0, 9)
    assert "a secret" not in json.dumps(result)
    assert check.main([str(folder / "solution.py")]) == 2


def test_a_class_that_handed_in_nothing_gets_a_report(course, capsys):
    Path("in/007").mkdir(parents=True)
    assert check.main(["in", "--key", "course", "--out", "marks", "--trust"]) == 1
    assert "Marked: 0. Students with no work credited: 4." in capsys.readouterr().out


def test_the_second_assignment_can_be_earned_in_full(course, capsys):
    Path("one.txt").write_text("007\n")
    assert assign.main(["compare_convergence", "one.txt", "--out", "second"]) == 0
    hand_in(Path("second"), "007", Path("second/handouts/007"))
    capsys.readouterr()
    status, result = as_json(capsys, "second")
    assert (status, result["students"][0]["score"]) == (0, 100)
    assert as_json(capsys, "second/handouts/007/solution.py")[1]["score"] == 40


@pytest.mark.parametrize(
    "arguments",
    [
        ["absent.py"],
        ["empty"],
        ["roster.csv"],
        ["class.rar"],
        ["course", "--key", "empty"],
        ["course", "--assignment", "x"],
    ],
)
def test_bad_input_gets_one_message(course, capsys, arguments):
    Path("empty").mkdir()
    Path("class.rar").touch()
    assert check.main(arguments) == 2
    assert capsys.readouterr().err.count("\n") == 1
