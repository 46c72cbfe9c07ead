"""A mistake in a file gets one message, with its line and the fix, and status 2."""

from pathlib import Path

import pytest

BOMB = "a: &a [x, x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"{new}: &{new} [{', '.join([f'*{old}'] * 10)}]\n"
    for old, new in zip("abcdefghi", "bcdefghij", strict=True)
)


@pytest.mark.parametrize(
    ("text", "line", "advice"),
    [
        ("data: iris\nk: 1\nk: 2", 3, '"k" is given twice'),
        ("data: iris\nsolver: [svd]", 2, "Did you mean 'solvers'"),
        ("date: iris", 1, "Did you mean 'data'"),
        ("data: iris\nmax_steps: 5", 2, "belongs in a solver's entry"),
        ("k: 1", 1, "'data' is missing"),
        ("", 1, "is empty"),
        ("- svd", 1, "keys and values"),
        ("data: iris\nsolvers: [svd, eigh\nk: 2", 2, "not valid YAML"),
        ("data: iris\nsolvers:\n\t- svd", 3, "Indent with plain spaces"),
        ("data: iris\nsolvers:\n  - svd\n  - gradient_asent", 4, "Did you mean 'gradient_ascent'"),
        ("data: iris\nsolvers:\n  - name: numerical_gd\n    stepsize: 1", 4, "mean 'step_size'"),
        ("data: iris\nsolvers:\n  - name: numerical_gd\n    step_size: -1", 4, "greater than 0"),
        ("data: iris\nsolvers:\n  - name: numerical_gd\n    difference: back", 4, "'forward' or"),
        ("data: iris\nsolvers:\n  - svd\n  - svd", 4, "own label"),
        ("data: iris\nsolvers:\n  - {label: a}", 3, "'name' is missing"),
        ("data: iris\nsolvers: []", 2, "at least 1"),
        ("data: iris\nsolvers:\n  - mine.py:f", 3, "no file"),
        ("data: iris\nsolvers:\n  - mine.py", 3, "mine.py:my_solver"),
        ("data:\n  name: irs", 2, "Did you mean 'iris'"),
        ("data:\n  name: spectrum\n  ration: 0.5", 3, "Did you mean 'ratio'"),
        ("data:\n  name: spectrum\n  ratio: 2", 3, "less than or equal to 1"),
        ("data: {name: spectrum, n: 1000000, d: 100000}", 1, "limit"),
        ("k: 1\ndata: {name: iris, file: a.csv}", 2, "exactly one"),
        ("k: 1\ndata: {file: absent.csv}", 2, "absent.csv"),
        ("k: 1\ndata: {points: [[1, 2], [3]]}", 2, "equal length"),
        ("k: 1\ndata: {points: [[1, 2], [1, 2]]}", 2, "identical"),
        ("data:\n  name: iris\n  columns: [sepal_lenght]", 3, "Did you mean 'sepal_length'"),
        ("data:\n  name: iris\n  multiply: [1, 2]", 3, "each of the 4 columns"),
        ("data: iris\nk: 5", 2, "only 4 components"),
        ("data: iris\nk: two", 2, "integer"),
        ("data: iris\nstart: [1, 2]", 2, "4 variables"),
        ("data: iris\nstart: {angle_deg: 30}", 2, "for two variables"),
        ("data: iris\nstart:\n  component: 5", 3, "only 4 components"),
        ("data: iris\nstart:\n  compnent: 2", 3, "Did you mean 'component'"),
        ("data: iris\nsweep:\n  start.off_rad: [1]", 3, "{component: 2, off_rad: 1e-6}"),
        ("data: iris\nsweep:\n  start.component: [1, 5]", 3, "only 4 components"),
        ("data: iris\nsweep:\n  start.angle: [1]", 3, "Did you mean 'start.angle_deg'"),
        ("data: iris\nsweep:\n  k: [1, 5]", 3, "only 4 components"),
        ("data: iris\nsweep:\n  seed: [1, -5]", 3, "greater than or equal to 0"),
        ("data: spectrum\nk: 3\nsweep:\n  data.d: [4, 2]", 2, "only 2 components"),
        ("data: iris\nrepeats:\n  count: 3\n  vary: cloud", 4, "'start', 'data' or 'both'"),
        ("data: iris\nrepeats: 0", 2, "repeats should be greater than or equal to 1"),
        ("data: iris\nshow: [convergance]", 2, "Did you mean 'convergence'"),
        ("data: iris\nshow:\n  - {name: convergence, against: time}", 3, "'steps', 'products'"),
        ("data: iris\nshow:\n  - cloud\n  - {name: variance, component: 2}", 4, "k is only 1"),
        ("data: iris\nexpect:\n  agree_within: 1", 3, "Did you mean 'agree_within_rad'"),
        ("data: iris\nexpect:\n  checks:\n    - {table: summary, column: steps}", 4, "needs near"),
        (
            "data: iris\nexpect:\n  checks:\n    - {table: summary, column: step, above: 1}",
            4,
            "mean 'steps'",
        ),
        (
            "data: iris\nexpect:\n  checks:\n    - {table: sumary, column: steps, above: 1}",
            4,
            "mean 'summary'",
        ),
        ("data: iris\nsolvers: [oja]\nsweep:\n  stepsize: [1]", 4, "Did you mean 'step_size'"),
        ("data: iris\nsolvers: [oja]\nsweep:\n  step_size: [1, -1]", 4, "greater than 0"),
        ("data: iris\nsolvers: [oja]\nsweep:\n  step_size: 1", 4, "a list of values"),
        ("data: spectrum\nsweep:\n  data.ratio: [0.5, 7]", 3, "less than or equal to 1"),
        ("data: spectrum\nsweep:\n  data.n: {from: 0, to: 9, count: 3, log: true}", 3, "above 0"),
        (
            "data: spectrum\nsweep:\n  data.ratio: {from: 0, to: 1, count: 1000000000000}",
            2,
            "500,000",
        ),
        ("data: iris\ncases:\n  a: {k: 1}\n  b: {k: 9}", 4, "only 4 components"),
        ("data: iris\ncases:\n  a:\n    data.multiplie: 2", 4, "Did you mean 'multiply'"),
        ("data: iris\ncases:\n  a:\n    sclae: true", 4, "Did you mean 'scale'"),
    ],
)
def test_a_mistake_is_pointed_at(run_file, text, line, advice):
    ran = run_file(text)
    assert ran.status == 2
    assert ran.err.startswith(f"error: e.yaml, line {line}: ")
    assert advice in ran.err
    assert ran.err.count("\n") == 1
    assert not list(Path().glob("results/e/*"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (BOMB, "limit of 500,000 values"),
        ("data: &a [*a]", "holds itself"),
        ("data: " + "[" * 900, "nests too deeply"),
        ("data: !!python/object/apply:os.getcwd []", "not valid YAML"),
    ],
)
def test_hostile_yaml_is_refused(run_file, text, cause):
    ran = run_file(text)
    assert ran.status == 2
    assert cause in ran.err


@pytest.mark.parametrize(
    ("change", "advice"),
    [
        ("k=9", "--set k: k is 9"),
        ("sclae=1", "mean 'scale'"),
        ("k", "KEY=VALUE"),
        ("tol=-1", "--set tol"),
    ],
)
def test_a_mistake_in_set_is_not_blamed_on_the_file(run_file, change, advice):
    ran = run_file("data: iris\nk: 1\nsolvers: [power]", "--set", change)
    assert ran.status == 2
    assert advice in ran.err


def test_a_solver_file_that_cannot_load_names_its_own_line(run_file):
    Path("mine.py").write_text("import numpy\ndef f(S, w)\n")
    ran = run_file("data: iris\nsolvers: ['mine.py:f']")
    assert ran.status == 2
    assert "Its line 2 gives SyntaxError" in ran.err
