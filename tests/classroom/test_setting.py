import csv
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lab
from lab import assign, check
from lab.classroom.assignment import load_assignment
from lab.classroom.setting.key import read_key
from lab.classroom.setting.personal import personal_problem
from lab.classroom.setting.roster import folded, folder_name, read_roster

AGAIN = ["write_a_solver", "roster.csv", "--out", "course"]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_key_holds_what_a_student_gets_from_the_handout(course):
    record = next(each for each in read_key(course).records if each.id == "007")
    X = np.loadtxt(course / "handouts/007/data.csv", delimiter=",", skiprows=1)
    S = np.cov(X.T)
    angle = np.degrees(0.5 * np.arctan2(2 * S[0, 1], S[0, 0] - S[1, 1])) % 180
    assert record.answers["angle_deg"] == pytest.approx(angle)
    assert record.answers["eigenvalues"] == pytest.approx(np.linalg.eigvalsh(S)[::-1])
    assert record.answers["predicted_rate"]["power"] == pytest.approx(0.8)

    shutil.copy(course / "key/solution.py", course / "handouts/007")
    summary = lab.run_experiment(course / "handouts/007/experiment.yaml").summary.set_index(
        "solver"
    )
    assert summary.verdict["yours"] == "agrees"
    assert record.answers["steps"] == dict(summary.steps_to_agree[["power", "gradient_ascent"]])


def test_no_handout_holds_the_secret_an_answer_or_a_solution(course):
    text = b"".join(contents(course / "handouts").values()).decode()
    for private in ("a secret for the tests", "np.outer", "[1.0, 0.8]"):
        assert private not in text
    for record in read_key(course).records:
        assert repr(record.answers["angle_deg"])[:9] not in text


def test_ids_stay_as_typed(course):
    with (course / "key/answers.csv").open(encoding="utf-8-sig") as file:
        rows = {row["student"]: row["folder"] for row in csv.DictReader(file)}
    assert set(rows) == {"007", "../x", "山田", "'=1+1"}
    assert {path.name for path in (course / "handouts").iterdir()} == set(rows.values())
    assert "<script>" not in (course / "handouts" / rows["../x"] / "task.html").read_text("utf-8")


@given(
    st.lists(
        st.text('aA.é\u0301 /\\:*?"<>|\0山ßſ-_1', min_size=1)
        | st.sampled_from(["a", "A", "..", "CON", "é", "e\u0301"]),
        unique=True,
    )
)
def test_folders_are_safe_and_distinct_on_any_system(ids):
    taken = set()
    for id_ in ids:
        name = folder_name(id_, taken)
        assert folded(name) not in {*taken, "", "con"}
        assert not set(name) & set('/\\:*?"<>|. \0')
        assert len(name.encode()) < 240
        taken.add(folded(name))


def test_difficulty_is_equal_and_answers_differ():
    assignment = load_assignment("write_a_solver")
    clouds = [
        personal_problem(assignment, assignment.data.dealer(Path()), "secret", str(id_)).problem.X
        for id_ in range(100)
    ]
    values, vectors = np.linalg.eigh([np.cov(X.T) for X in clouds])
    assert values[:, 0] / values[:, 1] == pytest.approx(0.8, abs=1e-6)
    angles = np.sort(np.degrees(np.arctan(vectors[:, 1, 1] / vectors[:, 0, 1])))
    assert (np.diff(angles) < 0.1).sum() < 12  # chance alone gives 5.4
    assert not np.allclose(
        personal_problem(assignment, assignment.data.dealer(Path()), "other", "0").problem.X,
        clouds[0],
    )


def test_a_late_student_changes_nothing_else_and_work_is_kept(course):
    (course / "handouts/007/solution.py").write_text("my work")
    before, records = contents(course / "handouts"), read_key(course).records
    (course / "handouts/007/data.csv").unlink()
    Path("roster.csv").write_text("id,name\n000,Late\n007,Bond\n")
    assert assign.main(AGAIN) == 0
    assert before.items() < contents(course / "handouts").items()
    assert read_key(course).records[:4] == records


def test_another_export_of_the_same_class_adds_ids_and_no_students(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("roster.csv").write_text("First name,Last name,Email address\nAnn,Lee,a@b.c\n")
    assert assign.main(AGAIN) == 0
    Path("roster.csv").write_text("Identifier,Full name,Email address\nParticipant 4,Ann Lee,A@b.c")
    assert assign.main(AGAIN) == 0
    (record,) = read_key(Path("course")).records
    assert (record.id, record.aliases[0]) == ("a@b.c", "Participant 4")


def test_a_rerun_that_would_break_the_key_is_refused(course, capsys):
    before = contents(course)
    Path("other.secret").write_text("quite another secret")
    assert assign.main([*AGAIN, "--secret", "other.secret"]) == 2
    assert assign.main(["compare_convergence", *AGAIN[1:]]) == 2
    assert assign.main([*AGAIN, "--secret", "course/handouts/007/s.txt"]) == 2
    assert assign.main([*AGAIN[:3], "course/handouts/007"]) == 2
    assert contents(course) == before
    (course / "key/course.secret").unlink()
    assert assign.main(AGAIN) == 2
    assert "Restore it" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("tasks", "answers", "status"),
    [
        ("deflate: 9", "component: {points: 2, within: 0.1}", 0),
        ("deflate: 5, iterate: 5", "component: {points: 1}", 2),
        ("deflate: 5", "component: {points: 1}, steps: {points: 1}", 2),
    ],
)
def test_a_rerun_may_change_points_but_not_ask_for_more(course, capsys, tasks, answers, status):
    command = ["quiz.yaml", "roster.csv", "--out", "quiz"]
    Path("quiz.yaml").write_text("tasks: {deflate: 5}\nanswers: {component: {points: 1}}")
    assert assign.main(command) == 0
    Path("quiz.yaml").write_text(f"tasks: {{{tasks}}}\nanswers: {{{answers}}}")
    assert assign.main(command) == status
    assert ("was set without" in capsys.readouterr().err) == bool(status)
    if status:
        assert check.main(["quiz", "--assignment", "quiz.yaml"]) == 2


@pytest.mark.parametrize(
    "content",
    [
        b"007\n1e3\n",
        b"id,credits\n007,2\n1e3,4\nTotal,6\n",
        b"\xef\xbb\xbfStudent ID;Name\r\n007;A\r\n\r\n1e3;B\r\n",
        b'Student,ID,SIS User ID\n    Points Possible,,\nA,1,007\nB,2,1e3\n"Student, Test",3,\n',
        b"Class list,,\nName,Email,ID\nA,a@example.org,007\nB,b@example.org,1e3\n",
        b"Student,ID,SIS User ID,Quiz (7)\n,,,Manual Posting (scores hidden from instructors)\n"
        b"    Points Possible,,,5\nA,1,007,\nB,2,1e3,\n",
        b"LastName,FirstName,ID,SIS User ID,SIS Login ID\n"
        b"A,a,1,007,x\nB,b,2,1e3,y\nStudent,Test,3,,z\n",
        b'Student,ID,SIS User ID,SIS Login ID\nA,007,,x\nB,1e3,,y\n"Student, Test",3,,z\n',
        b"ID,Student,Quiz (7),Note\n,,Manual Posting,x\n,Points Possible,5,x\n007,A\n1e3,B\n",
        b"First name,Last name,ID number,Email address\nA,a,,007\nB,b,,1e3\n",
        "氏名,学籍番号\n山田 太郎,007\n鈴木 花子,1e3\n".encode("cp932"),
    ],
)
def test_rosters_as_people_save_them(tmp_path, content):
    (tmp_path / "r.csv").write_bytes(content)
    assert [student.id for student in read_roster(tmp_path / "r.csv")] == ["007", "1e3"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("id\na\na\n", "rows 2 and 3"),
        ("id,name\n,Ann\n", "row 2: the id is empty"),
        ("ID number,Email address\n1,a@b.c\n,d@b.c\n", 'or give --id-column "Email address"'),
        ("id\n", "no students"),
        ("Ann,1\nBo,2\n", "--id-column"),
    ],
)
def test_a_doubtful_roster_is_refused(tmp_path, content, cause):
    (tmp_path / "r.csv").write_text(content)
    with pytest.raises(lab.InputError, match=cause):
        read_roster(tmp_path / "r.csv")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("title: x\ntasks: {covarance: 5}", "line 2.*'covariance'"),
        ("tasks: {deflate: 5}\nsolvers: [powr]", "line 2.*'power'"),
        ("tasks: {deflate: 5}\ndata: {eigenvalues: [1, 1]}", "line 2.*must differ"),
        ("data: {eigenvalues: [3, 2, 1]}\nanswers: {angle_deg: {points: 1}}", "line 2.*component"),
        ("title: x", "nothing to mark"),
    ],
)
def test_a_bad_assignment_is_refused_with_its_line(tmp_path, content, cause):
    (tmp_path / "a.yaml").write_text(content)
    with pytest.raises(lab.InputError, match=cause):
        load_assignment(tmp_path / "a.yaml")


def test_email_names_moodles_column(tmp_path):
    (tmp_path / "r.csv").write_text("Identifier,Full name,Email address\nParticipant 4,A B,a@b.c\n")
    (student,) = read_roster(tmp_path / "r.csv", "email")
    assert (student.id, student.name, student.aliases) == ("a@b.c", "A B", ("Participant 4",))


def test_a_rerun_leaves_the_lecturers_changes_to_the_key(course, capsys):
    (course / "key/solution.py").write_text("# my own")
    settings = course / "key/assignment.yaml"
    settings.write_text(
        settings.read_text().replace("angle_deg: {points: 8", "angle_deg: {points: 9")
    )
    Path("roster.csv").write_text("id\nlate\n")
    assert assign.main(AGAIN) == 0
    assert (course / "key/solution.py").read_text() == "# my own"
    assert read_key(course).assignment.asked["angle_deg"].points == 9
    assert "solution.py has your changes in it" in capsys.readouterr().out


def test_a_key_of_the_first_release_takes_a_late_student(tmp_path, monkeypatch):
    shutil.unpack_archive(Path(__file__).with_name("first_release.zip"), tmp_path)
    monkeypatch.chdir(tmp_path)
    course = Path("course")
    (course / "key/solution.py").write_text("# my own")
    before, records = contents(course / "handouts"), read_key(course).records
    Path("roster.csv").write_text("id\n007\n008\n009\n010\n")
    assert assign.main(["quiz.yaml", "roster.csv", "--out", "course"]) == 0
    assert before.items() < contents(course / "handouts").items()
    assert read_key(course).records[:3] == records
    assert [path.read_text() for path in (course / "kept").rglob("solution.py")] == ["# my own"]


@pytest.mark.parametrize("secret", ["course/key/course.secret", "term.secret"])
def test_an_empty_secret_does_not_block_the_rerun(tmp_path, monkeypatch, secret):
    monkeypatch.chdir(tmp_path)
    Path("roster.csv").write_text("id\na\n")
    Path(secret).parent.mkdir(parents=True, exist_ok=True)
    Path(secret).touch()
    assert assign.main([*AGAIN, *["--secret", secret] * (secret == "term.secret")]) == 0
    assert len(Path(secret).read_text()) == 65


def assert_handouts_fit_the_key(course, ids):
    records = read_key(course).records
    assert sorted(record.id for record in records) == ids
    for record in records:
        X = np.loadtxt(course / "handouts" / record.folder / "data.csv", delimiter=",", skiprows=1)
        assert record.mean == pytest.approx(X.mean(axis=0))


@pytest.mark.slow
def test_two_runs_at_once_leave_handouts_that_fit_the_key(tmp_path):
    runs = []
    for name in "ab":
        (tmp_path / name).write_text(f"id\nboth\n{name}\n")
        command = [sys.executable, "-m", "lab.assign", AGAIN[0], name, *AGAIN[2:]]
        runs.append(subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL))
    assert [run.wait() for run in runs] == [0, 0]
    assert_handouts_fit_the_key(tmp_path / "course", ["a", "b", "both"])


DIES_WHILE_RENAMING = """
import itertools, os, sys
from lab import assign
renames = itertools.count(1)
sys.addaudithook(lambda event, _: event == "os.rename" and next(renames) == 6 and os._exit(9))
assign.main(sys.argv[1:])
"""


def test_a_run_that_is_killed_among_its_renames_can_be_repeated(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("roster.csv").write_text("id\na\nb\n")
    assert subprocess.run([sys.executable, "-Bc", DIES_WHILE_RENAMING, *AGAIN]).returncode == 9
    assert assign.main(AGAIN) == 0
    assert_handouts_fit_the_key(Path("course"), ["a", "b"])
    assert not list(Path("course").glob(".draft-*"))


OWN_SOLVER = """
import numpy as np
def shifted(S, w):
    while True:
        w = S @ w + 0.1 * np.trace(S) * w
        w = w / np.linalg.norm(w)
        yield w
"""


@pytest.mark.parametrize(
    ("data", "shape"),
    [
        ("{name: wine, standardise: true}", (143, 13)),
        ("iris", (120, 4)),
        ("{name: spectrum, d: 3, n: 20}", (20, 3)),
        ("{file: own.csv, n: 9, columns: [year, mass]}", (9, 2)),
    ],
)
def test_any_data_and_an_own_solver(tmp_path, monkeypatch, data, shape):
    monkeypatch.chdir(tmp_path)
    Path("week").mkdir()
    rows = "".join(f"s{i},{2000 + i},{i * i % 7}.5\n" for i in range(30))
    Path("week/own.csv").write_text(f"who,year,mass\n{rows}")
    Path("week/mine.py").write_text(OWN_SOLVER)
    asked = "answers: {eigenvalues: {points: 1}, steps: {points: 1}}"
    Path("week/a.yaml").write_text(f"data: {data}\nsolvers: [power, 'mine.py:shifted']\n{asked}")
    Path("roster.csv").write_text("id\na\nb\n")
    assert assign.main(["week/a.yaml", *AGAIN[1:]]) == 0
    shutil.rmtree("week")

    first, second = read_key(Path("course")).records
    X = np.loadtxt("course/handouts/a/data.csv", delimiter=",", skiprows=1)
    assert X.shape == shape
    assert first.answers["eigenvalues"] == pytest.approx(np.linalg.eigvalsh(np.cov(X.T))[::-1])
    assert first.mean != second.mean
    summary = lab.run_experiment("course/handouts/a/experiment.yaml").summary.set_index("solver")
    assert first.answers["steps"] == dict(summary.steps_to_agree[["power", "shifted"]])
    shutil.copy("course/key/worked/a.yaml", "course/handouts/a/answers.yaml")
    assert check.main(["course/handouts/a"]) == 0


def test_a_solver_file_that_would_give_a_task_away_is_refused(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(OWN_SOLVER + "def deflate(S, w): ...")
    Path("a.yaml").write_text("tasks: {deflate: 1}\nsolvers: ['mine.py:shifted']")
    Path("roster.csv").write_text("id\na\n")
    assert assign.main(["a.yaml", *AGAIN[1:]]) == 2
    assert "give away the task `deflate`" in capsys.readouterr().err
    assert not Path("course").exists()
