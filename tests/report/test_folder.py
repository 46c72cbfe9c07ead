"""The one rule: a file is replaced only if the same kind of job wrote it, and it is unchanged."""

import errno
import json
import shutil
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from lab import analyze, run
from lab.core.errors import InputError
from lab.report.folder import Destination, writing


def write(folder, files, command="run", adding=False, **job):
    with writing(Destination(folder, command, **job), adding=adding) as draft:
        for name, text in files.items():
            (draft.path / name).parent.mkdir(exist_ok=True)
            (draft.path / name).write_text(text)
    return draft


def contents(folder):
    paths = (path for path in folder.rglob("*") if path.is_file() and path.name != "run.json")
    return {path.relative_to(folder).as_posix(): path.read_text() for path in paths}


def kept(folder):
    return {name.split("/", 1)[1]: text for name, text in contents(folder / "kept").items()}


def on_move(monkeypatch, number, action):
    moves, replace = iter(range(99)), Path.replace

    def watched(source, target):
        if next(moves) == number:
            action(source, target)
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", watched)


def test_untouched_files_are_replaced_without_a_trace(tmp_path):
    write(tmp_path, {"a": "old", "pages/b": "old"})
    (tmp_path / "mine").write_text("mine")
    assert write(tmp_path, {"a": "new"}).notes == []
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a", "mine", "run.json"]
    assert contents(tmp_path) == {"a": "new", "mine": "mine"}


@pytest.mark.parametrize("name", ["a", "pages/b"])
def test_each_edit_is_kept_and_the_user_told_where(tmp_path, name):
    write(tmp_path, {"a": "old", "pages/b": "old"})
    for edit in ("one", "two"):
        (tmp_path / name).write_text(edit)
        (note,) = write(tmp_path, {"a": "new"}).notes
        assert Path(note.partition(" kept as ")[2][:-1]).read_text() == edit
        write(tmp_path, {"a": "old", "pages/b": "old"})
    assert sorted(contents(tmp_path / "kept").values()) == ["one", "two"]


def test_an_edit_to_run_json_is_kept_too(tmp_path):
    write(tmp_path, {"a": "old"})
    manifest = tmp_path / "run.json"
    manifest.write_text(manifest.read_text().replace("{", '{"remark": "mine",', 1))
    write(tmp_path, {"a": "new"})
    assert ["mine" in path.read_text() for path in tmp_path.glob("kept/*/*")] == [True]


def test_adding_leaves_other_files_and_remembers_their_edits(tmp_path):
    write(tmp_path, {"a": "old", "b": "old"})
    (tmp_path / "a").write_text("edited")
    write(tmp_path, {"c": "new"}, adding=True)
    assert contents(tmp_path) == {"a": "edited", "b": "old", "c": "new"}
    write(tmp_path, {"a": "new", "b": "new"}, adding=True)
    assert kept(tmp_path) == {"a": "edited"}


def test_a_folder_without_checksums_loses_nothing(tmp_path):
    for name in "abc":
        (tmp_path / name).write_text("old")
    manifest = {"format": 1, "assignment": "quiz", "files": ["a", "b", "c", "run.json"]}
    (tmp_path / "run.json").write_text(json.dumps(manifest))
    with pytest.raises(InputError, match="pca-lab check"):
        write(tmp_path, {"a": "new"})
    (note,) = write(tmp_path, {"a": "new", "b": "old"}, "check", subject="quiz").notes
    assert "may have changed" in note
    assert kept(tmp_path) == {"a": "old", "c": "old"}


def test_a_chosen_folder_is_refused_if_another_job_holds_it(tmp_path):
    write(tmp_path, {"a": "marks"}, "check", subject="week3")
    with pytest.raises(InputError, match="results of `pca-lab check`"):
        write(tmp_path, {"b": "new"}, "analyze")
    with pytest.raises(InputError, match="another assignment"):
        write(tmp_path, {"b": "new"}, "check", subject="week4")
    assert contents(tmp_path) == {"a": "marks"}


def test_jobs_with_one_default_folder_each_get_their_own(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("other").mkdir()
    for path in ("t.yaml", "other/t.yaml"):
        Path(path).write_text("data: {name: noisy_line}\nsolvers: [svd]\nshow: []")
    Path("t.csv").write_text("x,y\n1.5,2.2\n3.1,1.4\n4.7,7.3\n2.2,0.1\n")
    jobs = [(run, "t.yaml", "t"), (analyze, "t.csv", "t-2"), (run, "other/t.yaml", "t-3")]
    for command, source, folder in [*jobs, *reversed(jobs)]:
        assert command.main([source, "--no-plots"]) == 0
        assert str(Path("results", folder)) in capsys.readouterr().out
    assert sorted(path.name for path in Path("results").iterdir()) == ["t", "t-2", "t-3"]


def test_writers_take_turns(tmp_path):
    def add_one(_):
        with writing(Destination(tmp_path / "out", "run")) as draft:
            time.sleep(0.01)
            draft.record["count"] = draft.earlier.get("count", 0) + 1
        return draft.record["count"]

    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(add_one, range(6))) == [1, 2, 3, 4, 5, 6]


@pytest.mark.parametrize("move", range(5))
def test_ctrl_c_in_the_middle_of_the_swap_undoes_it(tmp_path, monkeypatch, move):
    def interrupt(source, target):
        raise KeyboardInterrupt

    write(tmp_path, {"a": "old", "b": "old"})
    (tmp_path / "b").write_text("edited")
    on_move(monkeypatch, move, interrupt)
    with pytest.raises(KeyboardInterrupt):
        write(tmp_path, {"a": "new", "pages/c": "new"})
    assert contents(tmp_path) == {"a": "old", "b": "edited"}
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a", "b", "run.json"]


@pytest.mark.parametrize("move", range(5))
def test_the_next_job_finishes_the_swap_of_a_killed_one(tmp_path, monkeypatch, move):
    live, killed = tmp_path / "live", tmp_path / "killed"
    write(live, {"a": "old", "b": "old"})
    (live / "b").write_text("edited")
    how = {"ignore": shutil.ignore_patterns("*.lock"), "copy_function": shutil.copy}
    on_move(monkeypatch, move, lambda *_: shutil.copytree(live, killed, **how))
    write(live, {"a": "new", "pages/c": "new"})

    assert str(killed / "kept") in " ".join(write(killed, {"d": "newer"}, adding=True).notes)
    assert kept(killed) == {"b": "edited"}
    shutil.rmtree(killed / "kept")
    assert contents(killed) == {"a": "new", "pages/c": "new", "d": "newer"}
    assert write(killed, {"a": "last", "pages/c": "last"}).notes == []


def test_an_unfinished_draft_is_removed_but_not_a_folder_with_a_like_name(tmp_path):
    for name in (".draft-1/new/a", ".draft-thesis/chapter"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text("text")
    write(tmp_path, {"b": "new"})
    assert set(contents(tmp_path)) == {"b", ".draft-thesis/chapter"}


def test_a_file_open_in_excel_gets_advice(tmp_path, monkeypatch):
    def refuse(source, target):
        raise PermissionError(errno.EACCES, "in use by another process", source, None, target)

    write(tmp_path, {"a.csv": "old", "b.csv": "old"})
    on_move(monkeypatch, 1, refuse)
    with pytest.raises(InputError, match=r"b\.csv\. If it is open in Excel .* close it"):
        write(tmp_path, {"a.csv": "new", "b.csv": "new"})
    assert contents(tmp_path) == {"a.csv": "old", "b.csv": "old"}


def test_a_full_disk_is_named_and_leaves_no_folder(tmp_path):
    destination = Destination(tmp_path / "results" / "t", "run")
    with pytest.raises(InputError, match="no room"), writing(destination):
        raise OSError(errno.ENOSPC, "No space left on device")
    assert not list(tmp_path.iterdir())


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no mode bits")
def test_only_what_a_job_makes_private_is_private(tmp_path):
    (tmp_path / "usual").mkdir()
    with writing(Destination(tmp_path, "assign")) as draft:
        assert draft.path.parent.stat().st_mode == (tmp_path / "usual").stat().st_mode
        (draft.path / "key").mkdir(mode=0o700)
        (draft.path / "key" / "answers").write_text("old")
    (tmp_path / "key" / "answers").write_text("edited")
    write(tmp_path, {"key/answers": "new"}, "assign")
    assert [path.stat().st_mode & 0o777 for path in tmp_path.rglob("key")] == [0o700, 0o700]


def test_an_edited_manifest_cannot_move_files_outside(tmp_path):
    folder, outside = tmp_path / "results", tmp_path / "thesis.txt"
    folder.mkdir()
    outside.write_text("mine")
    listed = ["../thesis.txt", str(outside), "run.json"]
    (folder / "run.json").write_text(json.dumps({"format": 1, "files": listed}))
    write(folder, {"a": "new"})
    assert outside.read_text() == "mine"


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows refuses to move an open file")
def test_a_file_that_is_really_open_gets_that_advice_too(tmp_path):
    write(tmp_path, {"a.csv": "old", "b.csv": "old"})
    with (tmp_path / "b.csv").open(), pytest.raises(InputError, match=r"b\.csv\. If it is open"):
        write(tmp_path, {"a.csv": "new", "b.csv": "new"})
    assert contents(tmp_path) == {"a.csv": "old", "b.csv": "old"}
