"""Work as it is really handed in: which files are marked, and for whom."""

from pathlib import Path

import pytest

from lab import assign
from lab.classroom.downloads.checking import plan


@pytest.fixture
def jobs(tmp_path, monkeypatch):
    """Lays out copies of the named files in a folder, and plans its marking."""
    monkeypatch.chdir(tmp_path)
    Path("r.csv").write_text("id,name\n11,Ann Lee\n12,Bo Chen\n13,José García\n", "utf-8")
    assert assign.main(["write_a_solver", "r.csv", "--out", "w"]) == 0
    code = Path("w/key/solution.py").read_bytes()
    texts = {"code": code, "other": code + b"# again\n"}
    texts["starter"] = Path("w/handouts/11/solution.py").read_bytes()
    texts["settings"] = Path("w/handouts/11/experiment.yaml").read_bytes()
    for id_ in ("11", "12", "13"):
        texts[id_] = Path(f"w/key/worked/{id_}.yaml").read_bytes()
        texts[f"blank {id_}"] = Path(f"w/handouts/{id_}/answers.yaml").read_bytes()

    def lay_out(files, key=Path("w"), **options):
        for name, text in files.items():
            Path("in", name).parent.mkdir(parents=True, exist_ok=True)
            Path("in", name).write_bytes(texts[text])
        planned, _ = plan(Path("in"), key_folder=key, **options)
        return {job.record.id if job.record else job.submission.label: job for job in planned}

    return lay_out


def marked(job):
    files = job.submission.code, job.submission.answers
    return [path.relative_to(Path("in").resolve()).as_posix() for path in files if path]


@pytest.mark.parametrize("key", [Path("w"), None])
@pytest.mark.parametrize("top", ["Week 3", "download/Week 3"])
def test_a_wrapper_folder_is_opened(jobs, top, key):
    files = {"11/solution.py": "other", "12/solution.py": "code", "12/answers.yaml": "12"}
    files = {f"{top}/{name}": text for name, text in files.items()}
    found = jobs(files, key)
    assert [marked(found["11"]), marked(found["12"])] == [[*files][:1], [*files][1:]]


def test_sections_and_stray_files_do_not_hide_a_class(jobs):
    files = {"A/11.py": "code", "A/11.yaml": "11", "A/12.py": "code", "A/12.yaml": "12"}
    files |= {"solution.py": "code", "answers.yaml": "13"}
    found = jobs(files)
    assert [name for id_ in ("11", "12", "13") for name in marked(found[id_])] == [*files]


def test_code_never_gets_the_sheet_of_other_code(jobs):
    files = {"a/solution.py": "code", "b/work.py": "other", "b/answers.yaml": "12"}
    (job,) = jobs(files, one=True).values()
    assert marked(job) == ["a/solution.py"]
    assert "Ignored: b/answers.yaml, b/work.py." in job.remarks


@pytest.mark.parametrize(
    ("code", "sheet"),
    [
        ("garciajose_88001_616007_solution.py", "garciajose_LATE_88001_616008_answers.yaml"),
        ("José_501_assignsubmission_file_pca.py", "José_501_assignsubmission_file_answers.yaml"),
        ("13.py", "13.yml"),
        ("13.py.txt", "13_answers.yaml"),
        ("13_solution.py", "answers-13 (1).yaml.txt"),
    ],
)
def test_flat_files_are_paired(jobs, code, sheet):
    found = jobs({code: "code", sheet: "13", "12.yaml": "12", "13_experiment.yaml": "settings"})
    assert (marked(found["13"]), found["13"].remarks) == ([code, sheet], "")
    assert (marked(found["12"]), len(found)) == (["12.yaml"], 3)


@pytest.mark.parametrize(
    "work",
    [
        {"solution (1).py": "code", "answers (1).yaml": "11"},
        {"solution.py": "code", "answers.yaml.txt": "11"},
        {"final/solution.py": "code", "final/answers.yaml": "11"},
    ],
)
def test_untouched_files_give_way_to_the_work(jobs, work):
    files = {"solution.py": "starter", "answers.yaml": "blank 11"} | work
    job = jobs({f"Ann/{name}": text for name, text in files.items()})["11"]
    assert (marked(job), job.remarks) == ([f"Ann/{name}" for name in work], "")


def test_several_real_candidates_are_remarked_on(jobs):
    files = {"11/solution.py": "code", "11/solution (1).py": "other"}
    found = jobs(files | {"12.py": "code", "12 (1).py": "other", "12.yaml": "13"})
    assert found["11"].remarks == "Marked: 11/solution.py. Ignored: 11/solution (1).py."
    assert found["12"].remarks == (
        "Its answer sheet bears the id 13. Marked: 12.py, 12.yaml. Ignored: 12 (1).py."
    )


@pytest.mark.parametrize("folder", ["José_506_assignsubmission_file", "garciajose", "13 final"])
def test_a_copied_id_credits_nobody(jobs, folder):
    found = jobs({f"{folder}/solution.py": "code", f"{folder}/answers.yaml": "12"})
    assert "bears the id 12, but its name suggests 13 José García" in found[folder].remarks
    for id_ in ("12", "13"):
        assert (marked(found[id_]), folder in found[id_].remarks) == ([], True)


def test_an_id_that_is_claimed_twice_is_not_called_absent(jobs):
    found = jobs({"a/answers.yaml": "12", "b/answers.yaml": "12"})
    assert found["12"].remarks == "No work is credited to this id. See a, b."
    assert found["11"].remarks == "Nothing was handed in."
