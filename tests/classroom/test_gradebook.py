"""From a download to the marks that go back: nothing may be lost on the way."""

import csv
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from lab import assign, check

QUIZ = """
title: Quiz 3
data: {n: 6}
tasks: {deflate: 10}
answers: {eigenvalues: {points: 5}}
questions: [{text: Why centre?, points: 5}, 'What is $\\lambda_1$?']
"""
CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Essay (71),Quiz 3 (72),Current Score
,,,,,Manual Posting,,
    Points Possible,,,,,10.00,20.00,(read only)
"Lee, Ann",501,007,alee,A,8.00,,80.00
"Chen, Bo",502,008,bchen,A,7.00,,70.00
"Diaz, Cy",503,009,cdiaz,A,6.00,EX,60.00
"Student, Test",599,,4f1c,A,,,
"""
MOODLE = """\ufeff\
Identifier,"Full name","Email address",Status,Grade,"Maximum Grade","Last modified (grade)"
"Participant 4711","Ann Lee",a@uni.example,Submitted,,100.00,-
"Participant 4712","B. Chen",b@uni.example,Submitted,,100.00,-
"Participant 4713","Cy Diaz",c@uni.example,"No submission",,100.00,-
"""


@pytest.fixture(scope="module")
def quiz(tmp_path_factory):
    folder = tmp_path_factory.mktemp("quiz")
    (folder / "quiz.yaml").write_text(QUIZ)
    (folder / "roster.csv").write_text("id,name\n009,Cy Diaz\n007,Ann Lee\n008,Bo Chen\n")
    files = [str(folder / name) for name in ("quiz.yaml", "roster.csv")]
    assert assign.main([*files, "--out", str(folder / "course")]) == 0
    return folder


@pytest.fixture(autouse=True)
def _in_a_copy(quiz, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(shutil.copytree(quiz, tmp_path / "work", copy_function=shutil.copy))


def hand_in(id_, prefix, code=False, words=""):
    """Without code the work earns 5 points, and takes no time to mark."""
    Path(prefix + "x").parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(f"course/key/worked/{id_}.yaml", prefix + "answers.yaml")
    if code:
        shutil.copy("course/key/solution.py", prefix + "solution.py")
    if words:
        Path(prefix + "questions.txt").write_text(words, "utf-8")


def mark(download, *more):
    return check.main([download, "--key", "course", "--out", "marks", "--trust", *more])


def table(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def scores(folder="marks"):
    return {row["student"]: float(row["score"]) for row in table(f"{folder}/gradebook.csv")}


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_one_row_a_student_in_the_rosters_order(capsys):
    hand_in("007", "in/Ann Lee/")
    Path("in/stranger.py").write_text("x = 1")
    assert mark("in") == 1
    assert list(scores().items()) == [("009", 0), ("007", 5), ("008", 0)]
    assert [row["submission"] for row in table("marks/uncredited.csv")] == ["stranger"]
    assert '<a href="feedback/007.html">' in Path("marks/report.html").read_text("utf-8")
    assert "stranger is credited to nobody" in capsys.readouterr().out

    Path("in/stranger.py").rename("in/008.py")
    mark("in")
    assert table("marks/uncredited.csv") == []
    assert "stranger has left uncredited.csv: 008" in capsys.readouterr().out


@pytest.mark.parametrize("late", ["late", "late/008", "late/008/solution.py", "late.zip"])
def test_a_late_student_is_added(late):
    hand_in("007", "in/007/")
    hand_in("008", "late/008/", code=True)
    shutil.make_archive("late", "zip", "late")
    mark("in")
    page = Path("marks/feedback/007.html").read_bytes()
    mark(late)
    assert scores() == {"009": 0, "007": 5, "008": 15}
    assert Path("marks/feedback/007.html").read_bytes() == page
    assert not Path("marks/kept").exists()


def test_the_first_download_does_not_undo_a_resubmission(capsys):
    hand_in("007", "in/007/")
    hand_in("007", "late/007/", code=True)
    for download in ("in", "late", "in"):
        mark(download)
    assert scores()["007"] == 15
    assert "later has replaced it: 007" in capsys.readouterr().out
    mark("in/007")
    assert scores()["007"] == 5


def test_work_that_the_lecturer_has_credited_stays_credited():
    stamp = "Zed_4711_assignsubmission_file"
    hand_in("007", f"in/{stamp}/")
    sheet = Path("in", stamp, "answers.yaml")
    sheet.write_text(sheet.read_text("utf-8").replace('student: "007"', ""), "utf-8")
    shutil.copytree(sheet.parent, "alone", copy_function=shutil.copy)
    mark("in")
    mark("alone", "--student", "007")
    mark("in")
    assert (scores()["007"], table("marks/uncredited.csv")) == (5, [])
    with zipfile.ZipFile("marks/feedback.zip") as archive:
        assert archive.namelist() == [f"{stamp}_feedback.html"]


def test_crediting_one_of_two_alike_leaves_the_other_uncredited():
    for name in ("in/one", "in/other"):
        Path(name).mkdir(parents=True)
        Path(name, "answers.yaml").write_text("eigenvalues: [2, 1]")
    mark("in")
    mark("in/one", "--student", "007")
    assert [row["submission"] for row in table("marks/uncredited.csv")] == ["other"]


def test_a_later_file_that_cannot_be_marked_costs_no_mark():
    hand_in("007", "in/007/")
    mark("in")
    Path("late").mkdir()
    Path("late/007.pdf").write_text("%PDF")
    mark("late")
    assert scores()["007"] == 5
    assert table("marks/gradebook.csv")[1]["remark"] == "Not marked: 007.pdf."


def test_marks_of_another_kind_are_never_mixed_in(capsys):
    hand_in("007", "in/007/")
    mark("in")
    before = contents("marks")
    assert check.main(["in/007", "--out", "marks"]) == 2
    assert "Give --key" in capsys.readouterr().err
    assert assign.main(["quiz.yaml", "roster.csv", "--out", "other"]) == 0
    assert check.main(["in", "--key", "other", "--out", "marks", "--trust"]) == 2
    assert "another assignment" in capsys.readouterr().err
    assert assign.main(["quiz.yaml", "roster.csv", "--out", "marks"]) == 2
    assert contents("marks") == before


@pytest.mark.parametrize("option", ["--key", "--assignment"])
def test_next_weeks_quiz_of_the_same_name_and_secret_is_another_assignment(option):
    Path("next").mkdir()
    Path("next/quiz.yaml").write_text(QUIZ.replace("deflate", "covariance"))
    secret = ["--secret", "course/key/course.secret"]
    assert assign.main(["next/quiz.yaml", "roster.csv", "--out", "next", *secret]) == 0
    hand_in("007", "in/007/")
    first, second = ("course", "next") if option == "--key" else ("quiz.yaml", "next/quiz.yaml")
    assert check.main(["in", option, first, "--out", "marks", "--trust"]) == 1
    before = contents("marks")
    assert check.main(["in", option, second, "--out", "marks", "--trust"]) == 2
    assert contents("marks") == before


def test_downloads_of_one_name_get_a_folder_each():
    hand_in("007", "w3/submissions/007/")
    hand_in("008", "w4/submissions/008/")
    for week in ("w3", "w4", "w3"):
        check.main([f"{week}/submissions", "--key", "course", "--trust"])
    first, second = (scores(folder) for folder in sorted(Path("results").iterdir()))
    assert (first["007"], first["008"], second["007"], second["008"]) == (5, 0, 0, 5)


def test_what_is_typed_into_the_gradebook_is_kept(capsys):
    hand_in("007", "in/007/")
    mark("in")
    typed = Path("marks/gradebook.csv").read_text().replace("feedback\n", "feedback,essay\n")
    Path("marks/gradebook.csv").write_text(typed)
    mark("in")
    (kept,) = Path("marks/kept").rglob("gradebook.csv")
    assert kept.read_text() == typed
    out = capsys.readouterr().out
    assert kept.parent.name in out
    assert "points.csv count in every later run" in out


def test_damaged_earlier_marks_are_refused(capsys):
    hand_in("007", "in/007/")
    mark("in")
    record = Path("marks/run.json")
    record.write_bytes(record.read_bytes().replace(b'"score": 5.0', b'"score": "A"'))
    assert mark("in") == 2
    assert "run.json cannot be read" in capsys.readouterr().err


def test_a_failure_of_the_machine_marks_nothing(monkeypatch):
    hand_in("007", "in/007/", code=True)
    mark("in")
    before = contents("marks")

    def fail(file):
        raise OSError(5, "Input/output error")

    monkeypatch.setattr("lab.classroom.downloads.files.File.read", fail)
    assert mark("in") == 2
    assert contents("marks") == before


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no limit on a file's size")
@pytest.mark.parametrize("download", ["in", "in.zip"])
def test_a_full_temporary_disk_marks_nothing(capsys, download):
    import resource

    hand_in("007", "in/007/", code=True, words="Because. " * 20_000)
    shutil.make_archive("in", "zip", "in")
    mark(download)
    before, limits = contents("marks"), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (8192, limits[1]))
    try:
        status = mark(download)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (status, contents("marks")) == (2, before)
    assert "set TMPDIR to another folder. Nothing was marked." in capsys.readouterr().err


LOSES_A_WORKER = """
import os, sys
from lab import check
from lab.classroom.downloads import gradebook
gradebook._check_and_write = lambda job, page: os._exit(9)
sys.exit(check.main(sys.argv[1:]))
"""


@pytest.mark.slow
def test_a_killed_worker_marks_nothing():
    hand_in("007", "in/007/")
    mark("in")
    before = contents("marks")
    for number in range(5):
        hand_in("008", f"in/stranger{number}/")
    command = ["in", "--key", "course", "--out", "marks", "--trust", "--jobs", "2"]
    done = subprocess.run([sys.executable, "-c", LOSES_A_WORKER, *command], capture_output=True)
    assert (done.returncode, contents("marks")) == (2, before)
    assert b"was killed" in done.stderr
    assert b"Traceback" not in done.stderr


def test_earlier_marks_follow_a_change_of_points():
    hand_in("007", "in/007/")
    hand_in("008", "late/008/")
    mark("in")
    Path("quiz.yaml").write_text(QUIZ.replace("{points: 5}}", "{points: 8}}"))
    assert assign.main(["quiz.yaml", "roster.csv", "--out", "course"]) == 0
    mark("late")
    assert scores() == {"009": 0, "007": 8, "008": 8}
    assert "Your mark: 8 of 23" in Path("marks/feedback/007.html").read_text("utf-8")


def test_marks_of_the_first_release_take_a_late_student(tmp_path, monkeypatch):
    shutil.unpack_archive(Path(__file__).with_name("first_release.zip"), tmp_path / "old")
    monkeypatch.chdir(tmp_path / "old")
    # As a spreadsheet saves it, with one score raised by hand.
    book = Path("marks/gradebook.csv")
    typed = book.read_text().replace("\n00", "\n").replace("12.5,15", "14,15").replace(",", ";")
    book.write_text(typed)
    page = Path("marks/feedback/008.html").read_bytes()
    hand_in("009", "late/009/", code=True)
    mark("late")
    assert scores() == {"007": 15, "008": 14, "009": 15}
    assert Path("marks/feedback/008.html").read_bytes() == page
    assert [path.read_text() for path in Path("marks/kept").rglob("gradebook.csv")] == [typed]
    assert table("marks/mistakes.csv")[0]["mistake"] == "wrong_divisor"


def test_written_answers_stand_question_by_question():
    words = "1. Why centre?\nReasons:\n2. <b>the mean</b>\n\n2. What is $\\lambda_1$?\nLargest.\n"
    hand_in("007", "in/007/", words=words)
    hand_in("008", "in/008/", words="1) Else PC1 points at the mean.\n")
    mark("in")
    page = Path("marks/written.html").read_text("utf-8")
    parts = ["Question 1", "&lt;b&gt;the mean", "points at the mean", "Question 2", "Largest."]
    assert sorted(parts, key=page.index) == parts
    assert "<math" in page


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("utf-16", "S*w*w is 2*3*4, and $5 or $6."),
        ("cp1252", "Weil die Streuung größer wäre, für jede Richtung."),
        ("cp932", "平均を引かないと、第一主成分が平均の方向を向くからです。"),
    ],
)
def test_a_written_answer_is_shown_as_typed(encoding, words):
    hand_in("007", "in/007/")
    Path("in/007/questions.txt").write_text(f"1. Why centre?\n{words}", encoding)
    mark("in")
    assert words in Path("marks/written.html").read_text("utf-8")


def test_the_lecturers_points_count_in_every_rerun(capsys):
    hand_in("007", "in/007/", words="1. Because.")
    hand_in("008", "late/008/")
    mark("in")
    assert "no points yet: 1" in capsys.readouterr().out
    typed = "student;name;question_1;deflate;adjustment;score;comment\n"
    typed += "7;Ann Lee;4,5;2;-1;;Well <argued>\n9;Cy Diaz;;;;12;\n"
    Path("marks/points.csv").write_text(typed)
    for download in ("late", "in"):
        mark(download)
        assert scores() == {"009": 12, "007": 10.5, "008": 5}
    assert Path("marks/points.csv").read_text() == typed
    row = table("marks/gradebook.csv")[1]
    assert (row["question_1"], row["deflate"], row["max_score"]) == ("4.5", "2.0", "20.0")
    with zipfile.ZipFile("marks/feedback.zip") as archive:
        page = archive.read("007.html").decode()
    assert page.count("Your mark: 10.5 of 20 points") == 1
    assert "Well &lt;argued&gt;" in page


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("007,50", "row 2: question_1 should be from 0 to 5"),
        ("007,good", "row 2: question_1 should be a number"),
        ("007,4,5", "row 2 has more cells"),
        ("070,4", "row 2: there is no student '070'"),
        ("007,4\n7,3", "row 3: student 007 has two rows"),
    ],
)
def test_a_slip_in_the_lecturers_points_stops_the_run(capsys, row, cause):
    hand_in("007", "in/007/")
    Path("marks").mkdir()
    Path("marks/points.csv").write_text(f"student,question_1\n{row}\n")
    assert mark("in") == 2
    assert cause in capsys.readouterr().err


def test_canvas_gets_its_own_export_back():
    hand_in("007", "in/leeann_501_616007_")
    hand_in("009", "in/diazcy_LATE_503_616009_")
    Path("grades.csv").write_text(CANVAS)
    mark("in", "--fill", "grades.csv")
    filled = CANVAS.replace("8.00,,", "8.00,5.00,").replace("7.00,,", "7.00,0.00,")
    assert Path("marks/filled-grades.csv").read_text() == filled
    assert Path("grades.csv").read_text() == CANVAS
    with zipfile.ZipFile("marks/feedback.zip") as archive:
        assert sorted(archive.namelist()) == [
            "diazcy_LATE_503_616009_feedback.html",
            "leeann_501_616007_feedback.html",
        ]


def test_a_late_file_from_canvas_is_returned_under_its_stamp():
    shutil.copy("course/key/solution.py", "leeann_LATE_501_616007_solution.py")
    mark("leeann_LATE_501_616007_solution.py")
    with zipfile.ZipFile("marks/feedback.zip") as archive:
        assert archive.namelist() == ["leeann_LATE_501_616007_feedback.html"]


def test_canvas_gets_a_new_column_and_no_other_is_touched():
    hand_in("007", "in/007/")
    Path("grades.csv").write_text(CANVAS.replace("Quiz 3", "Midterm"))
    mark("in", "--fill", "grades.csv")
    rows = table("marks/filled-grades.csv")
    assert [row.pop("Quiz 3") for row in rows] == ["", "20.00", "5.00", "0.00", "0.00", ""]
    assert rows == table("grades.csv")
    mark("in", "--fill", "grades.csv", "--fill-column", "midterm")
    assert table("marks/filled-grades.csv")[2]["Midterm (72)"] == "5.00"


def test_a_stranger_whose_canvas_number_is_a_students_id_gets_nothing():
    hand_in("007", "in/007/")
    Path("grades.csv").write_text(CANVAS + '"Zed, Guest",007,,guest,A,,,\n')
    mark("in", "--fill", "grades.csv")
    column = [row["Quiz 3 (72)"] for row in table("marks/filled-grades.csv")]
    assert (column[2], column[-1]) == ("5.00", "")


def test_a_bonus_does_not_make_moodle_skip_the_row():
    Path("marks").mkdir()
    Path("marks/points.csv").write_text("student,adjustment\n007,30\n")
    hand_in("007", "in/007/")
    Path("grades.csv").write_text(MOODLE, "utf-8")
    mark("in", "--fill", "grades.csv")
    assert table("marks/filled-grades.csv")[0]["Grade"] == "100.00"


def test_moodle_gets_totals_on_its_own_scale():
    hand_in("007", "in/Ann Lee_4711_assignsubmission_file/")
    hand_in("008", "in/Participant_4712_assignsubmission_file/")
    Path("in/whose.py").write_text("x = 1")
    Path("grades.csv").write_text(MOODLE, "utf-8")
    mark("in", "--fill", "grades.csv")
    # Cy's cell stays empty, since the stray file may be hers.
    assert [row["Grade"] for row in table("marks/filled-grades.csv")] == ["25.00", "25.00", ""]
    with zipfile.ZipFile("marks/feedback.zip") as archive:
        assert "Ann Lee_4711_assignsubmission_file_feedback.html" in archive.namelist()


def test_a_worksheet_in_another_language_is_scaled_too(capsys):
    hand_in("007", "in/Ann Lee_4711_assignsubmission_file/")
    sheet = "ID,Vollständiger Name,Bewertung,Bestwertung\n"
    sheet += 'Teilnehmer/in4711,Ann Lee,"10,00","80,00"\nTeilnehmer/in4712,Bo Chen,,"80,00"\n'
    Path("grades.csv").write_text(sheet, "utf-8")
    assert mark("in", "--fill", "grades.csv") == 2
    assert "With --fill-column, choose one of 'ID'" in capsys.readouterr().err
    mark("in", "--fill", "grades.csv", "--fill-column", "Bewertung")
    assert [row["Bewertung"] for row in table("marks/filled-grades.csv")] == ["20,00", ""]
    assert "another grade than the export had: 007" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("export", "grade"),
    [
        (MOODLE + ",,,,,,\n", "25.00"),
        (MOODLE.replace("Status,Grade", "Grade,Status").replace("Submitted", ""), "25.00"),
        (CANVAS.replace("Quiz 3 (72)", " Quiz 3（72） ").replace("20.00", "40.00"), "10.00"),
    ],
)
def test_an_export_that_was_saved_again_keeps_its_scale(export, grade):
    hand_in("007", "in/007/")
    Path("grades.csv").write_text(export, "utf-8")
    mark("in", "--fill", "grades.csv")
    assert f",{grade}," in Path("marks/filled-grades.csv").read_text("utf-8")


def test_work_that_cannot_be_marked_gets_no_zero_on_the_course_page(capsys):
    hand_in("007", "in/007/")
    Path("in/008.docx").write_text("My work")
    Path("grades.csv").write_text(MOODLE.replace("B. Chen", "Bo Chen"), "utf-8")
    mark("in", "--fill", "grades.csv")
    assert [row["Grade"] for row in table("marks/filled-grades.csv")] == ["25.00", "", "0.00"]
    assert "may have handed in work: 008" in capsys.readouterr().out


def test_names_that_only_look_stamped_get_a_page_each():
    for id_ in ("007", "008"):
        hand_in(id_, f"in/pca_3_20270115_{id_}_")
    mark("in")
    with zipfile.ZipFile("marks/feedback.zip") as archive:
        assert archive.namelist() == ["007.html", "008.html"]


@pytest.mark.slow
def test_the_report_links_every_row_of_a_large_class():
    Path("many.txt").write_text("\n".join(f"s{number}" for number in range(70)))
    Path("sums.yaml").write_text("solvers: [power]\nanswers: {eigenvalues: {points: 5}}")
    assert assign.main(["sums.yaml", "many.txt", "--out", "many"]) == 0
    check.main(["many", "--out", "marks", "--jobs", "1"])
    report = Path("marks/report.html").read_text("utf-8")
    for number in range(70):
        assert f'<td><a href="feedback/s{number}.html">s{number}</a>' in report
        assert Path(f"marks/feedback/s{number}.html").is_file()
