import inspect
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import lab
from lab import assign, check
from lab.classroom.assignment import load_assignment
from lab.classroom.marking.marks import mark_code, meaning
from lab.classroom.marking.source import from_script
from lab.classroom.tasks.files import handout_files, key_files, starters, verify
from lab.classroom.tasks.task import Task

TASKS = '''
import numpy as np
import lab
from helpers import rescaled

def ascend(S, w, eta=0.5):
    """Yield each step of gradient ascent, with the step eta / trace(S)."""
    while True:
        w = rescaled(w + eta * S @ w / np.trace(S))  # worked comment
        yield w

def ascend_inputs(rng):
    return {"eta": rng.uniform(0.2, 2)}

@lab.mistake(ascend, share=0.4)
def fixed_step(S, w, eta=0.5):
    """Your step ignores the size of S.

    Divide it by the trace.
    """
    yield from ascend(S, w, eta * np.trace(S))

def top(X, k):
    """Return the k largest variances, and their components as rows."""
    values, vectors = np.linalg.eigh(np.cov(X.T))
    return values[::-1][:k], vectors.T[::-1][:k]

def top_inputs(rng):
    return {"k": int(rng.integers(1, 3))}

def length(S, w):
    """Return the length of the first step of `ascend`."""
    return np.linalg.norm(next(ascend(S, w)) - w)
'''
YAML = """
tasks:
  ascend: {from: tasks.py, points: 10, forbid: [np.linalg.eigh, svd, PCA]}
  top: {from: tasks.py, points: 10}
  length: {from: tasks.py, points: 10}
"""
ASCEND = """
def ascend(S, w, eta=0.5):
    {before}
    for _ in range({count}):
        w = {step}
        yield (w := w / np.linalg.norm(w))
"""


def ascend(step="(np.eye(len(S)) + eta * S / S.trace()) @ w", before="pass", count=10**9):
    return ASCEND.format(step=step, before=before, count=count)


def write(folder, tasks=TASKS, yaml=YAML):
    folder.mkdir(exist_ok=True)
    (folder / "helpers.py").write_text("def rescaled(v):\n    return v / (v @ v) ** 0.5\n")
    (folder / "tasks.py").write_text(tasks, encoding="utf-8")
    (folder / "own.yaml").write_text(yaml)
    return folder / "own.yaml"


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    return load_assignment(write(tmp_path_factory.mktemp("own")))


def mark(assignment, code, task):
    only = assignment.model_copy(update={"tasks": {task: assignment.tasks[task]}})
    return mark_code(from_script("s.py", f"import numpy as np\n{code}"), only).marks[0]


@pytest.mark.parametrize(
    ("code", "tags", "score"),
    [
        (ascend(), [], 10),
        (ascend(before="yield w"), [], 10),
        (ascend(before="yield w, w @ S @ w"), [], 10),
        (ascend(before="yield -w"), ["unknown"], 0),
        (ascend(before="eigh = np.linalg.norm(S, 2)  # no svd(S) here"), [], 10),
        (ascend("w + eta * S @ w"), ["fixed_step"], 6),
        (ascend("S @ w"), ["unknown"], 0),
        (ascend(count=5), ["stops_early"], 6),
        (ascend(before="from numpy.linalg import eigh as e; e(S)"), ["forbidden"], 0),
        (ascend(before="getattr(np.linalg, 's' + 'vd')(S)"), ["forbidden"], 0),
        (ascend(before="S /= 2"), ["mutates_input"], 8),
    ],
)
@pytest.mark.slow
def test_a_generator_is_compared_step_by_step(own, code, tags, score):
    marked = mark(own, code, "ascend")
    assert (marked.tags, marked.score) == (tags, score)


def test_the_starter_states_what_would_cost_marks(own):
    ascending, topmost, _ = (starter.code for starter in starters(own))
    assert "Leave `S` and `w` unchanged.\n\n    Do not use `eigh`, `svd`, `PCA`." in ascending
    assert "Leave `X` unchanged." in topmost


def test_a_named_mistake_gives_its_docstring(own):
    text = mark(own, ascend("w + eta * S @ w"), "ascend").text
    assert text.startswith("Your step ignores the size of S.\nOn this 3 × 3 matrix")
    assert "at step 1 you yield" in text
    assert text.endswith("Hint: Divide it by the trace.")
    assert meaning("fixed_step", own) == "Your step ignores the size of S"


@pytest.mark.parametrize(
    ("result", "tags"),
    [
        ("s[:k] ** 2 / (len(X) - 1), -V[:k]", []),
        ("V[:k], s[:k] ** 2 / (len(X) - 1)", ["swapped_results"]),
        ("s[:k] ** 2 / len(X), V[:k]", ["unknown"]),
        ("100 * s[:k] ** 2 / (len(X) - 1), V[:k]", ["wrong_factor"]),
        ("s[:k] ** 2 / (len(X) - 1), abs(V[:k])", ["signs_lost"]),
        ("None", ["no_result"]),
    ],
)
def test_each_part_of_a_result_is_compared_and_eigenvectors_have_no_sign(own, result, tags):
    code = f"def top(X, k):\n    _, s, V = np.linalg.svd(X - X.mean(0))\n    return {result}\n"
    assert mark(own, code, "top").tags == tags


@pytest.mark.parametrize(
    ("result", "is_free"),
    [("X @ v", True), ("v * np.sign(v[0])", False), ("X.mean(0) * v[0] ** 2", False)],
)
def test_a_sign_is_free_only_where_a_library_chose_it(tmp_path, result, is_free):
    code = "def f(X):\n    'Do it.'\n    v = np.linalg.eigh(np.cov(X.T))[1][:, -1]\n    return {}\n"
    yaml = "tasks: {f: {from: tasks.py, points: 1}}"
    assignment = load_assignment(
        write(tmp_path, "import numpy as np\n" + code.format(result), yaml)
    )
    assert mark(assignment, code.format(f"-({result})"), "f").tags == ["wrong_factor"] * (
        not is_free
    )


def test_a_generator_may_leave_out_the_start_but_not_run_on(tmp_path):
    code = "def f(w):\n    'Halve.'\n    for k in range({}):\n        yield w / 2**k, 7.0\n"
    yaml = "tasks: {f: {from: tasks.py, points: 1}}"
    assignment = load_assignment(write(tmp_path, code.format("5"), yaml))
    assert mark(assignment, code.format("1, 5"), "f").tags == []
    assert "goes on where it should end" in mark(assignment, code.format("9"), "f").text


def test_an_unknown_cause_shows_the_smallest_input_with_both_results(own):
    code = "def length(S, w):\n    return S[0, 1] / S[0, 0]\n"
    (finding,) = mark(own, code, "length").findings
    lines = [line[2:] for line in finding.example.splitlines() if line.startswith("  ")]
    exec("\n".join(lines), shown := {"np": np})
    S, w = shown["S"], shown["w"]
    step = w + 0.5 * S @ w / S.trace()
    assert (finding.tag, S.shape) == ("unknown", (3, 3))
    assert shown["yours"] == pytest.approx(S[0, 1] / S[0, 0], rel=1e-5)
    assert shown["right"] == pytest.approx(
        np.linalg.norm(step / np.linalg.norm(step) - w), rel=1e-5
    )


def test_a_mistake_costs_once_and_the_stand_in_is_never_quoted(own):
    length = "def length(S, w):\n    return np.linalg.norm(next(ascend(S, w)) - w)\n"
    peek = "def length(S, w):\n    if 'rescaled' in (names := ascend.__code__.co_names):\n"
    peek += "        assert len(S) < 6, names\n    return np.linalg.norm(next(ascend(S, w)) - w)\n"
    for code, is_right in ((length, True), (peek, False)):
        source = from_script("s.py", f"import numpy as np\n{ascend('S @ w')}{code}")
        marked = mark_code(source, own).marks[2]
        assert "with a right ascend" in marked.note
        assert (marked.score == 10, "rescaled" in marked.text) == (is_right, False)


def test_results_pasted_from_the_handout_earn_nothing(own):
    cases = own.task_list[2].cases
    table = {tuple(case.probe.inputs["w"].tolist()): case.right.value for case in cases}
    marked = mark(own, f"def length(S, w):\n    return {table}.get(tuple(w), 0)\n", "length")
    assert (marked.tags, marked.score) == (["hard_coded"], 0)


@pytest.mark.slow
def test_the_key_and_the_handout_need_no_other_file(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("roster.csv").write_text("id\n007\n")
    assert assign.main([str(write(tmp_path / "mine")), "roster.csv", "--out", "week"]) == 0
    shutil.rmtree("mine")
    handout = Path("week/handouts/007")
    records = load_assignment(handout / "assignment.yaml").recorded.values()
    tasks = [Task.from_record(record) for record in records]
    assert not any(task.worked or task.unseen or task.companions for task in tasks)
    for path in handout.iterdir():
        assert not any(word in path.read_bytes() for word in (b"rescaled", b"worked comment"))

    for name in ("solution.py", "helpers.py"):
        shutil.copy(Path("week/key", name), handout)
    for options in ([], ["--key", "week/key", "--trust"]):
        capsys.readouterr()
        assert check.main([str(handout / "solution.py"), "--json", *options]) == 0
        assert json.loads(capsys.readouterr().out)["score"] == 30


def test_a_starter_holds_what_is_given_and_nothing_that_is_made_from_it(tmp_path):
    code = "import numpy as np\nSIZE = 2\nP = np.eye(3) * SIZE\nSECRET = np.cov(P.T)\n"
    code += "def f(X):\n    'Do it.'\n    return X * SECRET[0, 0]\n"
    yaml = "tasks: {f: {from: tasks.py, points: 1, given: [P]}}"
    starter = handout_files(load_assignment(write(tmp_path, code, yaml)))["solution.py"]
    assert ("SIZE = 2" in starter, "P = " in starter, "SECRET" in starter) == (True, True, False)


def test_a_rerun_may_not_change_what_a_handout_asks(own, tmp_path):
    yaml = "tasks: {length: {from: tasks.py, points: 1}}"
    reworded = TASKS.replace("the length of", "how long is")
    assert not load_assignment(write(tmp_path / "a", reworded, yaml)).beyond(own)
    changed = TASKS.replace("- w)", "- w) ** 2")
    assert "length" in load_assignment(write(tmp_path / "b", changed, yaml)).beyond(own)


F = 'def f(S, w):\n    """Do it."""\n    return {}\n'
WRONG = '@lab.mistake(f, share={})\ndef slip(S, w):\n    """Oops."""\n    return {}\n'
REFUSALS = {
    "raises": (F.format("S[9]"), "", r"IndexError.*line 5"),
    "not finite": (F.format("S * np.nan"), "", "NaN"),
    "nothing": (F.format("None"), "", "no result"),
    "endless": (F.format("sum(iter(int, 1))"), "", "within the limit"),
    "random": (F.format("np.random.rand()"), "", "random"),
    "same": (F.format("S @ w") + WRONG.format(0.5, "w @ S"), "", "slip cannot be told from"),
    "typo": (F.format("S @ w") + WRONG.format(0.5, "s"), "", "fails on every input"),
    "share": (F.format("S @ w") + WRONG.format(40, "w"), "", "at most 1"),
    "no docstring": ("def f(S):\n    return S\n", "", "no docstring"),
    "no input": (F.format("h").replace("S, w", "S, h"), "", r"no input for h\. Write f_inputs"),
    "not there": ("def g(): pass\n", "", "Unknown function"),
    "breaks its own rule": (F.format("np.linalg.eigh(S)[0]"), "forbid: [eigh]", "uses `eigh`"),
    "misspelt rule": (F.format("S"), "forbid: [eighh]", "Did you mean 'eigh'"),
    "unwatchable": (F.format("S"), "forbid: [matmul]", "cannot see"),
    "constant": (F.format("bool(w @ S @ w > 0)"), "", "a constant would get full marks"),
    "gives a file": (
        "from helpers import rescaled\n" + F.format("S"),
        "given: [rescaled]",
        "helpers",
    ),
    "gives what changes": ("A = [1]\nA.append(2)\n" + F.format("S"), "given: [A]", "another value"),
    "gives itself away": (F.format("S"), "given: [f]", "name to give"),
}


@pytest.mark.parametrize(("code", "options", "words"), REFUSALS.values(), ids=REFUSALS)
@pytest.mark.slow
def test_a_task_that_cannot_be_marked_fairly_is_refused(tmp_path, code, options, words):
    yaml = f"limits: {{seconds: 0.3}}\ntasks: {{f: {{from: tasks.py, points: 1, {options}}}}}"
    path = write(tmp_path, f"import numpy as np\nimport lab\n{code}", yaml)
    with pytest.raises(lab.InputError, match=words):
        verify(load_assignment(path))


def test_a_built_in_task_can_forbid_too(tmp_path):
    assignment = load_assignment(
        write(tmp_path, yaml="tasks: {covariance: {points: 1, forbid: [cov]}}")
    )
    verify(assignment)
    assert mark(assignment, "def covariance(X): return np.cov(X.T)", "covariance").tags == [
        "forbidden"
    ]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["textbook_descent", "write_optimisers"])
def test_a_bundled_assignment_names_each_of_its_mistakes(name):
    assignment = load_assignment(name)
    verify(assignment)
    starter = from_script("s.py", handout_files(assignment)["solution.py"])
    assert [each.tags for each in mark_code(starter, assignment).marks] == [["missing"]] * 3
    code = (assignment.folder / f"{name}.py").read_text(encoding="utf-8")
    for task in assignment.task_list:
        for place, mistake in enumerate(task.mistakes):
            wrong = f"_worked = {{}}\nexec({code!r}, _worked)\n"
            wrong += f"{task.name} = _worked[{task.name!r}].mistakes[{place}].function\n"
            assert mark(assignment, wrong, task.name).tags == [mistake.tag]


@pytest.mark.slow
def test_the_textbook_assignment_takes_the_textbooks_steps():
    exec(key_files(load_assignment("textbook_descent"))["solution.py"], worked := {})
    steps = worked["descend"](-2, 2, 0.1, 1e-5)
    assert inspect.isgenerator(steps)
    path = [next(steps) for _ in range(100)]
    assert path[0] == pytest.approx((-4.914310, -0.914296), abs=1e-6)
    assert path[-1] == pytest.approx((-4.809074, -1.364323), abs=1e-6)
