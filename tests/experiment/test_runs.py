import json
import subprocess
import sys
from pathlib import Path

import matplotlib
import numpy as np
import pandas as pd
import pytest

import lab
from lab.__main__ import main as pca_lab
from lab.experiment import saving

FIGURES = ["convergence", "variance", "surface", "cloud", "rotated", "agreement"]
COLUMNS = {
    "summary": "run solver component status verdict steps products variance angle_error_rad "
    "predicted_rate measured_rate reason angle_deg",
    "trajectories": "run solver component step variance angle_error_rad residual w1 w2",
    "agreement": "solver_a solver_b component angle_rad",
    "surface": "a b variance error",
    "data": "x y",
    "timings": "solver seconds",
}


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir() if path.is_file()}


def test_the_main_job_as_a_whole_process(tmp_path):
    command = [sys.executable, "-m", "lab.run", "grad_vs_svd"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert (done.returncode, done.stderr) == (0, "")
    assert "All 6 solvers agree" in done.stdout

    folder = tmp_path / "results" / "grad_vs_svd"
    record = json.loads((folder / "run.json").read_text(encoding="utf-8"))
    assert record["format"] == 1
    assert sorted(record["files"]) == sorted(path.name for path in folder.iterdir())
    assert {f"{name}.png" for name in FIGURES} <= set(record["files"])
    tables = {name: pd.read_csv(folder / f"{name}.csv") for name in COLUMNS}
    for name, columns in COLUMNS.items():
        assert set(columns.split()) <= set(tables[name])

    S = np.cov(tables["data"].T, ddof=0)
    values, vectors = np.linalg.eigh(S)
    np.testing.assert_allclose(tables["summary"].variance, values[-1], rtol=1e-11)
    heading = np.degrees(np.arctan(vectors[1, -1] / vectors[0, -1]))
    np.testing.assert_allclose(tables["summary"].angle_deg, heading, atol=1e-3)
    w = tables["surface"][["a", "b"]].to_numpy()
    np.testing.assert_allclose(tables["surface"].error, (w * w).sum(1) / (w @ S * w).sum(1))
    assert list(tables["trajectories"].query("solver == 'textbook'").step) == list(range(10_001))
    assert len(tables["agreement"]) == 15

    page = (folder / "report.html").read_text(encoding="utf-8")
    assert page.index("All 6 solvers agree") < page.index("<table") < page.index("<img")
    assert sum("<img" in section for section in page.split("<section>")) >= 5
    assert "http" not in page.replace("base64", "").split("data:image")[0]

    # The record is itself an experiment, and gives the same numbers.
    again = lab.run_experiment(record["experiment"]).summary
    np.testing.assert_allclose(again.angle_error_rad, tables["summary"].angle_error_rad, rtol=1e-9)


def test_the_committed_example_is_what_the_lab_gives_today():
    stored = pd.read_csv(Path(__file__).parents[2] / "results" / "example" / "summary.csv")
    fresh = lab.run_experiment("grad_vs_svd").summary
    assert list(stored) == list(fresh)
    pd.testing.assert_frame_equal(
        stored[["solver", "steps", "angle_deg"]], fresh[["solver", "steps", "angle_deg"]]
    )


def test_checking_a_file_loads_neither_matplotlib_nor_pandas():
    script = (
        "import sys, lab; from lab.experiment import bundled, catalogue, document, plan, reading\n"
        "catalogue.all_names()\n"
        "for path in bundled.bundled_experiments().values():\n"
        "    plan.make_plans(reading.read_cases(document.read_document(path), {}))\n"
        "print(sorted({'matplotlib', 'pandas', 'scipy', 'sklearn'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


def test_a_rerun_gives_the_same_bytes_and_spares_the_users_files(run_file):
    experiment = "data: {name: spectrum, d: 3, ratio: 0.3}\nk: 2\nsolvers: [svd, vr_pca, power]\n"
    run_file(experiment)
    first = contents("results/e")
    Path("results/e/notes.txt").write_text("mine")
    run_file(experiment + "show: [cloud]")
    second = contents("results/e")
    assert second.pop("notes.txt") == b"mine"
    assert "surface.csv" in first.keys() - second.keys()
    assert {name for name in second if second[name] != first[name]} == {
        "timings.csv",
        "run.json",
        "report.html",
    }


def test_a_users_file_with_a_results_name_is_never_replaced(run_file):
    Path("data.csv").write_text("a,b\n1,2\n2,5\n4,4\n")
    ran = run_file("data: data.csv", "--out", ".")
    assert ran.status == 2
    assert "your own file" in ran.err
    assert sorted(contents(".")) == ["data.csv", "e.yaml"]


@pytest.mark.parametrize(("stop", "status"), [(KeyboardInterrupt, 130), (OSError("disk full"), 2)])
def test_a_failed_run_leaves_the_last_results_whole(run_file, monkeypatch, stop, status):
    run_file("data: six_points")
    before = contents("results/e")

    def fail(*arguments, **options):
        raise stop

    monkeypatch.setattr(saving, "report_page", fail)
    assert run_file("data: iris").status == status
    assert contents("results/e") == before
    assert len(list(Path("results/e").iterdir())) == len(before)


def test_a_users_table_and_solvers_run_beside_the_built_in_ones(run_file):
    Path("points.csv").write_text("id;x;y\n1;2;2\n2;-2;-2\n3;1;-1\n4;-1;1\n")
    Path("neighbour_of_mine.py").write_text("from numpy.linalg import norm\n")
    Path("mine.py").write_text(
        "from neighbour_of_mine import norm\n"
        "def good(S, w, *, shift: float = 0.0):\n"
        "    while True:\n"
        "        w = S @ w - shift * w\n"
        "        yield (w := w / norm(w))\n"
        "def bad(S, w):\n"
        "    yield w[7]\n"
    )
    ran = run_file("""
        data: {file: points.csv}
        solvers:
          - mine.py:bad
          - {name: "mine.py:good", shift: 1e-1}
          - closed_form
    """)
    summary = pd.read_csv("results/e/summary.csv").set_index("solver")
    assert ran.status == 0
    assert list(summary.status) == ["error", "converged", "converged"]
    assert "IndexError in mine.py, line 7" in ran.out
    assert summary.angle_deg["mine.py:good"] == pytest.approx(45)
    assert summary.measured_rate["mine.py:good"] == pytest.approx((4 / 3 - 0.1) / (16 / 3 - 0.1))


def test_set_reaches_data_one_solver_and_every_solver(run_file):
    experiment = """
        data: six_points
        solvers: [power, gradient_ascent, {name: gradient_ascent, label: slow, step_size: 1e-4}]
        expect: {agree_within_rad: 1e-5}
    """
    assert run_file(experiment, "--set", "max_steps=50").status == 1
    changes = ["max_steps=50", "slow.step_size=1", "data.multiply=[10, 10]", "ddof=0"]
    assert run_file(experiment, *(f"--set={change}" for change in changes)).status == 0
    np.testing.assert_allclose(
        pd.read_csv("results/e/summary.csv").variance, 555.3408 * 5 / 6, rtol=1e-6
    )


@pytest.mark.parametrize(
    ("entry", "status"),
    [
        ("closed_form", 0),
        ("{name: tangent_ascent, step_size: 9}", 1),
        ("{name: tangent_ascent, step_size: 9, expect: {status: diverged}}", 0),
        ("{name: power, expect: {status: diverged}}", 1),
        ("{name: power, expect: {agree_within_rad: 1e-13}}", 1),
        ("{name: power, max_steps: 1, expect: {verdict: inaccurate}}", 0),
    ],
)
def test_expectations_set_the_exit_status(run_file, entry, status):
    ran = run_file(f"data: iris\nsolvers: [svd, {entry}]\nexpect: {{agree_within_rad: 1e-5}}")
    assert ran.status == status
    assert ("FAILED" in ran.out) == bool(status)


@pytest.mark.parametrize(
    ("check", "holds"),
    [
        ({"where": {"case": "mm"}, "column": "variance", "near": 5.553408e6, "within": 1}, True),
        ({"column": "variance", "near": 5.553408, "within": 1e-6}, False),
        ({"where": {"case": ["m", "mm"]}, "column": "angle_deg", "above": 37, "below": 38}, True),
        ({"column": "status", "equals": "converged"}, True),
        ({"column": "measured_rate", "below": 1}, False),
        ({"where": {"solver": "absent"}, "column": "steps", "below": 1}, False),
    ],
)
def test_checks_on_cases(check, holds):
    outcome = lab.run_experiment(
        {
            "data": "six_points",
            "cases": {"m": None, "mm": {"data": {"multiply": 1000}}},
            "expect": {"checks": [{"table": "summary", **check}]},
        }
    )
    assert (outcome.ok, len(outcome.findings)) == (holds, 1)
    assert list(outcome.summary.run) == [1, 2]


def test_an_expectation_fails_if_no_solver_could_be_held_to_it(run_file):
    assert run_file("data: iris\nsolvers: [closed_form]\nexpect: {agree_within_rad: 1}").status == 1


def test_compare_passes_options_to_the_solvers_that_have_them(six_points):
    assert list(lab.compare(six_points, ["svd", "power"], tol=0, max_steps=9).summary.steps) == [
        0,
        9,
    ]


def test_users_text_stays_text(run_file, recwarn):
    ran = run_file(
        """
        title: <script>alert(1)</script>
        data: {points: [[2, 1], [3, 2], [4, 2.2]], names: [身長, cost_$_per_$]}
        solvers:
          - {name: power, label: "[red]x\\e[2J"}
          - {name: svd, label: =1+1}
          - {name: lanczos, label: _hidden}
        """,
        "--format=svg",
        plots=True,
    )
    assert "[red]x\\x1b[2J" in ran.out
    assert "<script>" not in Path("results/e/report.html").read_text(encoding="utf-8")
    assert "'=1+1" in list(pd.read_csv("results/e/summary.csv").solver)
    assert "cost_$_per_$" in Path("results/e/cloud.svg").read_text(encoding="utf-8")
    assert "IPAexGothic" in Path("results/e/cloud.svg").read_text(encoding="utf-8")
    assert "_hidden" in Path("results/e/convergence.svg").read_text(encoding="utf-8")
    assert not [warning for warning in recwarn if "Glyph" in str(warning.message)]


@pytest.mark.slow
def test_the_python_api_writes_nothing_and_leaves_matplotlib_alone(
    tmp_path, monkeypatch, six_points
):
    monkeypatch.chdir(tmp_path)
    before = dict(matplotlib.rcParams)
    outcome = lab.compare(pd.DataFrame(six_points, columns=["<b>", "y"]), k=2)
    assert list(outcome.summary.solver.unique()) == lab.list_solvers()
    assert outcome.plot("cloud").axes[0].get_xlabel() == "<b>"
    assert outcome.plot("convergence", against="products")._repr_png_().startswith(b"\x89PNG")
    assert "<table" in outcome._repr_html_()
    assert "&lt;b&gt;" in lab.solve(pd.DataFrame(six_points, columns=["<b>", "y"]))._repr_html_()
    assert dict(matplotlib.rcParams) == before
    assert not list(tmp_path.iterdir())


def test_assert_agrees_gives_the_reason(six_points):
    def descends(S, w):
        while True:
            yield (w := np.linalg.solve(S, w / np.linalg.norm(w)))

    lab.testing.assert_agrees(six_points, k=2)
    with pytest.raises(AssertionError, match=r"descends.*another eigenvector, PC2"):
        lab.testing.assert_agrees(six_points, ["svd", descends])


def test_new_writes_an_experiment_that_runs_and_never_overwrites(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert pca_lab(["new", "trial"]) == 0
    assert pca_lab(["run", "trial.yaml", "--no-plots"]) == 0
    assert pca_lab(["new", "trial"]) == 2
    assert pca_lab(["list"]) == 0
    listed = capsys.readouterr().out
    assert all(name in listed for name in ["lobpcg", "usarrests", "animation", "grad_vs_svd"])


def test_a_skipped_solver_fails_its_own_expectation_but_not_the_shared_one():
    wanted = {"expect": {"status": "converged"}}
    assert lab.run_experiment({"data": "iris", "solvers": ["svd", "closed_form"]} | wanted).ok
    entries = ["svd", {"name": "closed_form"} | wanted]
    assert not lab.run_experiment({"data": "iris", "solvers": entries}).ok


def test_a_late_figure_is_of_the_data_at_the_call(six_points):
    X = six_points.copy()
    outcome = lab.compare(X, ["svd"], show=["scree"])
    X[:, 0] = X[::-1, 0] * 100
    eigenvalues = np.linalg.eigvalsh(np.cov(six_points.T))[::-1]
    np.testing.assert_allclose(outcome.table("scree").eigenvalue, eigenvalues)
