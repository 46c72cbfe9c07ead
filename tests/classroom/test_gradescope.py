"""The autograder's archive, unpacked and run as Gradescope does."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import pytest

from lab import assign
from lab.classroom.gradescope import upload

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Gradescope runs Linux")
ROSTER = "id,email\n007,Ann.Lee@uni.example\n008,bo@uni.example\n"


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gradescope")
    (folder / "quiz.yaml").write_text("tasks: {deflate: 10}\nanswers: {eigenvalues: {points: 5}}")
    (folder / "roster.csv").write_text(ROSTER)
    files = [str(folder / name) for name in ("quiz.yaml", "roster.csv")]
    assert assign.main([*files, "--out", str(folder / "course"), "--gradescope"]) == 0
    return folder / "course"


@pytest.fixture
def root(course, tmp_path):
    """Gradescope's folder, with Ann's right work uploaded."""
    root = tmp_path / "autograder"
    shutil.unpack_archive(course / "autograder.zip", root / "source")
    (work := root / "submission/my work").mkdir(parents=True)
    (root / "results").mkdir()
    shutil.copy(course / "key/solution.py", work)
    shutil.copy(course / "key/worked/007.yaml", work / "answers.yaml")
    send(root, "ann.lee@UNI.example")
    return root


def send(root, email):
    (root / "submission_metadata.json").write_text(json.dumps({"users": [{"email": email}]}))


def results(root):
    return json.loads((root / "results/results.json").read_bytes())


def run(root, script, **environment):
    environment = os.environ | {"AUTOGRADER": str(root), **environment}
    subprocess.run([shutil.which("bash"), root / "source" / script], env=environment, check=True)


def test_the_archive_holds_no_secret_and_its_scripts_can_run(course):
    with zipfile.ZipFile(course / "autograder.zip") as archive:
        assert "key/course.secret" not in archive.namelist()
        for name in ("setup.sh", "run_autograder"):
            assert archive.getinfo(name).external_attr >> 16 & 0o111


@pytest.mark.parametrize(
    ("sender", "score", "output"),
    [
        ("ann.lee@UNI.example", 15, "student 007"),
        ("bo@uni.example", 10, "student 008"),
        ("who@uni.example", 10, "not on this assignment's roster"),
    ],
)
def test_an_upload_is_marked_against_its_senders_data(root, sender, score, output):
    send(root, sender)
    upload.main(root)
    assert results(root)["score"] == score
    assert output in results(root)["output"]


@pytest.mark.skipif(sys.platform != "linux" or os.geteuid(), reason="only root can change user")
def test_without_landlock_the_code_runs_as_a_user_who_cannot_open_the_key(root, monkeypatch):
    monkeypatch.setattr("lab.classroom.marking.fence.kernel_lacks", lambda: "it has none")
    with tempfile.TemporaryDirectory() as folder:  # pytest's own is closed to other users already
        Path(folder).chmod(0o755)
        root = Path(shutil.move(root, folder))
        run(root, "run_autograder")
        seen = f'os.geteuid() == 0, os.access("{root}/source/key/key.json", os.R_OK)'
        spy = f"import os\ndef deflate(S, w):\n    raise ValueError({seen})\n"
        (root / "submission/my work/solution.py").write_text(spy)
        upload.main(root)
        assert "ValueError: (False, False)" in results(root)["tests"][0]["output"]


def test_an_empty_upload_gets_every_test(root):
    shutil.rmtree(root / "submission/my work")
    upload.main(root)
    assert [test["score"] for test in results(root)["tests"]] == [0, 0]


def test_a_broken_autograder_still_writes_results(root):
    run(root, "run_autograder")  # setup.sh has not run, so there is no Python
    assert "this is not your mark" in results(root)["output"]


@pytest.mark.slow
def test_both_scripts(root):
    """uv finds the Python that runs the tests, so it has none to download here."""
    tools = f"{Path(sys.executable).resolve().parent}{os.pathsep}{os.environ['PATH']}"
    run(root, "setup.sh", PATH=tools, UV_PYTHON_DOWNLOADS="never")

    thief = f"\ndef deflate(S, w):\n    raise OSError(open(r'{root}/source/key/key.json').read())\n"
    run(root, "run_autograder")
    assert results(root)["score"] == 15
    (root / "submission/my work/solution.py").write_text(thief)
    run(root, "run_autograder")
    assert results(root)["score"] == 5
    assert "covariance" not in json.dumps(results(root)["tests"][0])
