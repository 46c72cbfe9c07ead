"""Work as it is really handed in: which files are marked, and for whom."""

import io
import zipfile
from pathlib import Path

import pytest

import lab
from lab import assign
from lab.classroom.downloads import files as listing
from lab.classroom.downloads.checking import Request, plan_marking

ROSTER = """id,name,email
11,Ann Lee,alee@uni.example
12,Bo Chen,bo@uni.example
13,José García,jg@uni.example
501,"Okafor, Mary Jo",mo@uni.example
601,Sam Roy,sam1@uni.example
602,Sam Roy,sam2@uni.example
s007,山田 太郎,yt@uni.example
"""


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


@pytest.fixture(scope="module")
def week(tmp_path_factory):
    folder = tmp_path_factory.mktemp("week")
    (folder / "r.csv").write_text(ROSTER, "utf-8")
    assert assign.main(["write_a_solver", str(folder / "r.csv"), "--out", str(folder / "w")]) == 0
    return folder / "w"


@pytest.fixture(scope="module")
def texts(week):
    code = (week / "key/solution.py").read_bytes()
    texts = {"code": code, "other": code + b"# again\n", "": b"%PDF"}
    texts["starter"] = (week / "handouts/11/solution.py").read_bytes()
    texts["settings"] = (week / "handouts/11/experiment.yaml").read_bytes()
    for id_ in ("11", "12", "13", "602"):
        texts[id_] = (week / f"key/worked/{id_}.yaml").read_bytes()
        texts[f"blank {id_}"] = (week / f"handouts/{id_}/answers.yaml").read_bytes()
    texts["zip"] = zipped({"work/solution.py": code, "work/answers.yaml": texts["11"]})
    return texts


@pytest.fixture
def jobs(tmp_path, week, texts):
    """Lays out copies of the named files as a download, and plans its marking."""

    def lay_out(files, key=week, unzipped=False, **options):
        download = tmp_path / "in.zip"
        download.write_bytes(zipped({name: texts[text] for name, text in files.items()}))
        if unzipped:
            with zipfile.ZipFile(download) as archive:
                archive.extractall(download := tmp_path / "in")
        plan = plan_marking(Request(download, key=key, **options), tmp_path)
        assert len({job.student for job in plan.jobs}) == len(plan.jobs)
        return {job.student: job for job in plan.jobs}

    return lay_out


def marked(job):
    return [str(file.path) for file in (job.submission.code, job.submission.answers) if file]


@pytest.mark.parametrize(
    ("path", "student"),
    [
        ("leeann_88001_616007_solution.py", "11"),
        ("okaformaryjo_LATE_501_616007_solution-1.py", "501"),
        ("501@mokafor/solution.py", "501"),
        ("Ann Lee_4711_assignsubmission_file/solution.py", "11"),
        ("Ann Lee_12_assignsubmission_file_/solution.py", "11"),
        ("Ann Lee_4711_assignsubmission_file/12_solution.py", "11"),
        ("Mary Jo Okafor_4712_assignsubmission_file_pca.py", "501"),
        ("Jose Garcia (final)/week 3/pca.py", "13"),
        ("roysam_602_616007_solution.py", "602"),
        ("Sam Roy_4713_assignsubmission_file/602.py", "602"),
        ("hw3-S007.py", "s007"),
        ("Okafor501.py", "501"),
        ("山田太郎/solution.py", "s007"),
        ("ALee@Uni.example/solution.py", "11"),
        ("Week 3/11/solution.py", "11"),
        ("Ann Lee final/12.py", None),
        ("late/501/v2/solution.py", "501"),
        ("pca_3_20270115_501.py", "501"),
        ("pca_12_20270115_501.py", "501"),
        ("Sam Roy_4713_assignsubmission_file/solution.py", None),
        ("leeann_501_616007_solution.py", None),
        ("Ann/solution.py", None),
        ("11 and 12/solution.py", None),
        ("5011/solution.py", None),
        ("hw12.py", None),
    ],
)
def test_credit_goes_by_an_id_or_a_unique_name(jobs, path, student):
    (job,) = jobs({path: "code"}).values()
    assert (job.record and job.record.id, marked(job)) == (student, [path])
    assert ("Put the student's id in its name" in job.remark) == (student is None)


@pytest.mark.parametrize("unzipped", [True, False])
@pytest.mark.parametrize("with_key", [True, False])
@pytest.mark.parametrize("top", ["Week 3", "download/Week 13"])
def test_a_wrapper_folder_is_opened(jobs, week, top, with_key, unzipped):
    files = {"11/solution.py": "other", "12/solution.py": "code", "12/answers.yaml": "12"}
    files = {f"{top}/{name}": text for name, text in files.items()}
    found = jobs(files, week if with_key else None, unzipped)
    assert [marked(found["11"]), marked(found["12"])] == [[*files][:1], [*files][1:]]


def test_a_wrappers_name_credits_no_stranger(jobs):
    found = jobs({f"Week 13/{name}/solution.py": "code" for name in ("11", "Zed")})
    assert [job.record and job.record.id for job in found.values()] == ["11", None]


def test_a_stray_solution_does_not_hide_a_class_without_a_key(jobs):
    assert len(jobs({"solution.py": "code", "ann.py": "code", "bo.py": "other"}, key=None)) == 3


def test_sections_and_stray_files_do_not_hide_a_class(jobs):
    files = {"A/11.py": "code", "A/11.yaml": "11", "A/12.py": "code", "A/12.yaml": "12"}
    files |= {"solution.py": "code", "answers.yaml": "13"}
    found = jobs(files)
    assert [name for id_ in ("11", "12", "13") for name in marked(found[id_])] == [*files]


def test_code_never_gets_the_sheet_of_other_code(jobs):
    files = {"a/solution.py": "code", "b/work.py": "other", "b/answers.yaml": "12"}
    (job,) = jobs(files, one=True).values()
    assert marked(job) == ["a/solution.py"]
    assert "Not marked: b/answers.yaml, b/work.py." in job.remarks


@pytest.mark.parametrize(
    ("code", "sheet"),
    [
        ("garciajose_88001_616007_solution.py", "garciajose_LATE_88001_616008_answers.yaml"),
        ("anon_Ab3dE_616007_solution.py", "anon_Ab3dE_616008_answers.yaml"),
        ("LATE_anon_Ab501_616007_solution.py", "LATE_anon_Ab501_616008_answers.yaml"),
        ("José_501_assignsubmission_file_pca.py", "José_501_assignsubmission_file_answers.yaml"),
        ("13.py", "13.yml"),
        ("13.ipynb.json", "13.yaml"),
        ("13.py.txt", "13_answers.yaml"),
        ("13_solution.py", "answers-13 (1).yaml.txt"),
        ("13/solution.py", "José García.yaml"),
    ],
)
def test_a_students_files_make_one_submission(jobs, code, sheet):
    found = jobs({code: "code", sheet: "13", "12.yaml": "12", "13_experiment.yaml": "settings"})
    assert (marked(found["13"]), found["13"].remarks) == ([code, sheet], "")
    assert (marked(found["12"]), len(found)) == (["12.yaml"], 2)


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


@pytest.mark.parametrize("unzipped", [True, False])
def test_every_file_that_is_not_marked_is_remarked_on(jobs, unzipped):
    files = {"11/solution.py": "code", "11/solution (1).py": "other", "11/essay.pdf": ""}
    files |= {"12.py": "code", "12.yaml": "13", "13/work.zip": "", "__MACOSX/11/._solution.py": ""}
    found = jobs(files, unzipped=unzipped)
    assert found["11"].remarks == (
        "Marked: 11/solution.py. Not marked: 11/essay.pdf, 11/solution (1).py."
    )
    assert found["12"].remarks == "Its answer sheet bears the id 13."
    assert found["13"].remarks.startswith("Not marked: 13/work.zip (it cannot be unpacked")


@pytest.mark.parametrize("name", ["key.json", "run.json"])
def test_a_file_named_like_one_of_ours_hides_no_work(jobs, name):
    job = jobs({"11/answers.yaml": "11", f"11/{name}": ""})["11"]
    assert marked(job) == ["11/answers.yaml"]


def test_a_lone_folder_that_names_a_student_is_not_divided(jobs):
    assert [*jobs({"Ann Lee final/pca.py": "code", "Ann Lee final/tools.py": ""})] == ["11"]


def test_a_students_own_zip_is_opened(jobs):
    job = jobs({"leeann_88001_616007_week3.zip": "zip"})["11"]
    assert [Path(path).name for path in marked(job)] == ["solution.py", "answers.yaml"]


def test_a_sheet_tells_namesakes_apart(jobs):
    folder = "Sam Roy_4713_assignsubmission_file"
    assert [*jobs({f"{folder}/solution.py": "code", f"{folder}/answers.yaml": "602"})] == ["602"]


@pytest.mark.parametrize("folder", ["José_506_assignsubmission_file", "13 final"])
def test_a_copied_id_credits_nobody(jobs, folder):
    (job,) = jobs({f"{folder}/solution.py": "code", f"{folder}/answers.yaml": "12"}).values()
    assert "bears the id 12, but its name suggests 13 José García" in job.remarks
    assert (job.record, job.might_be) == (None, ("12", "13"))


def test_an_id_that_two_sheets_bear_credits_neither(jobs):
    found = jobs({"a/answers.yaml": "12", "b/answers.yaml": "12"})
    assert [(job.record, job.might_be) for job in found.values()] == [(None, ("12",))] * 2


@pytest.mark.parametrize("name", ["../11.py", "/tmp/11.py", "12/../../11.py", "C:\\11.py"])
def test_no_path_leaves_a_zip(tmp_path, name):
    (tmp_path / "in.zip").write_bytes(zipped({name: b"x", "12/solution.py": b"y"}))
    (scratch := tmp_path / "a/b").mkdir(parents=True)
    files = listing.list_files(tmp_path / "in.zip", scratch)
    assert sorted(file.obstacle for file in files) == ["", "its path leaves the archive"]
    assert [path.read_bytes() for path in (tmp_path / "a").rglob("*") if path.is_file()] == [b"y"]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a", "in.zip"]


@pytest.mark.parametrize("limit", ["MAX_FILES", "MAX_UNPACKED_BYTES"])
def test_a_zip_past_a_limit_is_refused_before_it_is_unpacked(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(listing, limit, 2)
    (tmp_path / "in.zip").write_bytes(zipped({f"{id_}.py": b"x" for id_ in range(3)}))
    with pytest.raises(lab.InputError, match="past the limit"):
        listing.list_files(tmp_path / "in.zip", tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["in.zip"]


def test_one_students_huge_zip_does_not_stop_the_class(jobs, monkeypatch):
    monkeypatch.setattr(listing, "MAX_STUDENTS_FILES", 1)
    found = jobs({"11.zip": "zip", "12.py": "code"})
    assert "11.zip (past the limit" in found["11"].remarks
    assert marked(found["12"]) == ["12.py"]
