import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import lab

SWEEP = {
    "data": {"name": "spectrum"},
    "solvers": ["svd", "gradient_ascent", "tangent_ascent"],
    "sweep": {"data.ratio": [0.1, 0.5], "step_size": [0.1, 1.5]},
    "repeats": 7,
}


def without_numbering(table):
    return table.drop(columns=["run", "trial"]).reset_index(drop=True)


def test_a_swept_run_equals_a_hand_written_loop():
    outcome = lab.run_experiment(
        {
            "data": "six_points",
            "start": [0, 1],
            "solvers": ["gradient_ascent"],
            "sweep": {"step_size": {"from": 0.01, "to": 1, "count": 99, "log": True}},
        }
    )
    S = np.array([[3.5, 2.67], [2.67, 2.0816666666666666]])
    for row in outcome.summary[::14].itertuples():
        w, steps = np.array([0.0, 1]), 0
        while np.linalg.norm(S @ w - (w @ S @ w) * w) > 1e-9 * (w @ S @ w):
            w = w + 2 * row.step_size * S @ w
            w, steps = w / np.linalg.norm(w), steps + 1
        assert (row.steps, row.products) == (steps, steps)
        assert [row.w1, row.w2] == pytest.approx(w, abs=1e-14)
    ends = outcome.trajectories.groupby("run").step.agg(["first", "last"])
    assert list(ends["last"]) == list(outcome.summary.steps)
    assert set(ends["first"]) == {0}


def test_the_sweep_table_matches_pandas_and_keeps_failures():
    outcome = lab.run_experiment(SWEEP)
    keys = ["solver", "data.ratio", "step_size"]
    groups, table = outcome.summary.groupby(keys), outcome.sweep.set_index(keys).sort_index()
    assert len(outcome.summary) == 3 * 4 * 7 == outcome.summary.run.nunique()
    np.testing.assert_allclose(table.angle_error_rad_q3, groups.angle_error_rad.quantile(0.75))
    failed = table.share_agree == 0
    assert list(table.index[failed]) == [("tangent_ascent", 0.1, 1.5)]
    assert table.steps_median[failed].isna().all()
    np.testing.assert_allclose(table.steps_median[~failed], groups.steps.median()[~failed])
    assert groups.angle_deg.nunique().min() == 7  # each repeat has its own data
    assert len(outcome.agreement) == 3 * 4 * 7


def test_options_that_cannot_share_a_batch_can_still_be_swept():
    sweep = {
        "data.d": [2, 3],
        "difference": ["forward", "central"],
        "max_steps": [3, 5],
        "h": [None, 1e-3],
    }
    summary = lab.run_experiment(
        {"data": "spectrum", "solvers": ["numerical_gd"], "sweep": sweep}
    ).summary
    d = summary["data.d"]
    per_step = 1 + np.where(summary.difference == "forward", d + 1, 2 * d)
    assert list(summary.products) == list(per_step * summary.max_steps)
    assert len(summary) == 16


@pytest.fixture
def with_own_solver(tmp_path):
    (tmp_path / "mine.py").write_text(
        "def mine(S, w):\n    while True:\n"
        "        w = S @ w\n        yield (w := w / abs(w).max())\n"
    )
    experiment = SWEEP | {"solvers": [*SWEEP["solvers"], "mine.py:mine", "vr_pca"], "repeats": 3}
    (tmp_path / "e.yaml").write_text(json.dumps(experiment))
    return tmp_path / "e.yaml"


def assert_same_tables(ours, theirs):
    for name in ("summary", "trajectories", "agreement", "sweep"):
        pd.testing.assert_frame_equal(ours.table(name), theirs.table(name), check_exact=True)


def test_processes_change_nothing(with_own_solver):
    assert_same_tables(*(lab.run_experiment(with_own_solver, jobs=jobs) for jobs in (1, 2)))


@pytest.mark.slow
def test_a_cluster_changes_nothing_and_needs_no_copy_of_the_users_file(
    with_own_solver, monkeypatch
):
    from distributed import LocalCluster

    from lab.experiment import running

    here, run_plans = lab.run_experiment(with_own_solver), running.run_plans

    def without_the_file(*arguments):
        with_own_solver.with_name("mine.py").unlink()
        return run_plans(*arguments)

    monkeypatch.setattr(running, "run_plans", without_the_file)
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        assert_same_tables(
            here, lab.run_experiment(with_own_solver, scheduler=cluster.scheduler_address)
        )


def test_ctrl_c_keeps_the_finished_runs_and_the_last_results(tmp_path):
    def interrupt(done, total):
        if done > total / 2:
            raise KeyboardInterrupt

    whole = lab.run_experiment(SWEEP, tmp_path, figures=None)
    before = (tmp_path / "summary.csv").read_bytes()
    cut = lab.run_experiment(SWEEP, tmp_path, progress=interrupt)
    assert (tmp_path / "summary.csv").read_bytes() == before
    assert json.loads((tmp_path / "partial" / "run.json").read_bytes())["partial"]
    assert "Partial" in (tmp_path / "partial" / "report.html").read_text(encoding="utf-8")
    finished = whole.summary[whole.summary.solver != "tangent_ascent"].reset_index(drop=True)
    pd.testing.assert_frame_equal(cut.summary, finished)


def test_the_line_figure_marks_theory_failures_and_the_boundary():
    experiment = {"data": {"name": "spectrum", "ratio": 0.5}, "solvers": ["tangent_ascent"]}
    outcome = lab.run_experiment(experiment | {"sweep": {"step_size": [0.1, 0.5, 1.5, 3, 5]}})
    (axes,) = outcome.plot("sweep").axes
    legend = {text.get_text() for text in axes.get_legend().get_texts()}
    assert legend == {
        "tangent_ascent",
        "theory",
        "failed",
        "best step, in theory",
        "stability boundary",
    }
    assert any(np.allclose(x, 2) for line in axes.lines if len(x := line.get_xdata()) == 2)


def test_the_heat_map_shows_a_failed_setting():
    figure = lab.run_experiment(SWEEP).plot("sweep")
    cells = {axes.get_title(): [text.get_text() for text in axes.texts] for axes in figure.axes}
    assert cells["tangent_ascent"].count("failed") == 1
    assert "failed" not in cells["gradient_ascent"]


def test_the_animation_moves(run_file):
    assert (
        run_file(
            "data: six_points\nsolvers: [gradient_ascent]\nshow: [animation]", plots=True
        ).status
        == 0
    )
    with Image.open("results/e/animation.gif") as film:
        assert film.n_frames > 10
    assert "image/gif" in Path("results/e/report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "changes", [{"step_size": 0.3, "data.ratio": 0.2}, {"data": {"ratio": 0.2}}]
)
def test_setting_a_swept_key_holds_it(changes):
    summary = lab.run_experiment(SWEEP, changes=changes).summary
    assert set(summary["data.ratio"]) == {0.2}
    assert set(summary.step_size) == ({0.3} if "step_size" in changes else {0.1, 1.5})


@pytest.mark.parametrize("measure", [None, "steps"])
def test_a_right_answer_short_of_tol_is_not_drawn_as_a_failure(measure):
    sweep = {"difference": ["forward", "central"], "numerical_gd.h": [1e-6]}
    outcome = lab.run_experiment(
        {"data": "noisy_line", "solvers": ["numerical_gd"], "sweep": sweep}
    )
    legend = outcome.plot("sweep", measure=measure, against="difference").axes[0].get_legend()
    labels = " ".join(text.get_text() for text in legend.get_texts())
    assert "failed" not in labels
    assert ("short of tol" in labels) == (measure == "steps")


def test_figures_survive_plain_and_crashing_solvers(with_own_solver, tmp_path):
    (tmp_path / "broken.py").write_text("def f(S, w):\n    yield 1 / 0\n")
    show = ["sweep", "agreement", "surface", {"name": "sweep", "measure": "products"}]
    show.append({"name": "convergence", "against": "products"})
    changes = {"solvers": ["mine.py:mine", "broken.py:f", "gradient_ascent"], "show": show}
    lab.run_experiment(with_own_solver, tmp_path / "out", changes=changes)
    page = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert "The work of mine.py:mine" not in page  # it is counted, as a built-in's is


def test_theory_and_measurement_are_medians_of_the_same_runs():
    sweep = {
        "data.d": [2],
        "data.ratio": [0.5, 0.8, 0.9],
        "step_size": [3],
    }  # the first is unstable
    content = {"data": "spectrum", "solvers": ["tangent_ascent"], "sweep": sweep}
    outcome = lab.run_experiment(content | {"show": [{"name": "sweep", "against": "step_size"}]})
    pooled, runs = outcome.table("sweep_pooled"), outcome.summary
    assert pooled["steps_median"][0] == runs["steps"][1:].max()
    assert pooled["predicted_steps"][0] == runs["predicted_steps"][1:].max()
