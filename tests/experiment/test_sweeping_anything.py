"""Starts, k, scale and seed in a sweep, repeats that keep the cloud, and seconds."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import lab

AXES = {"points": [[2, 0], [-2, 0], [0, 1], [0, -1]]}  # PC1 is x, and PC2 is y


def starts(outcome):
    return outcome.trajectories.query("step == 0 and component == 1")


def test_a_swept_angle_is_where_each_run_begins():
    sweep = {"start.angle_deg": {"from": 0, "to": 180, "count": 13}}
    outcome = lab.run_experiment({"data": AXES, "solvers": ["power"], "sweep": sweep})
    first = starts(outcome)
    np.testing.assert_allclose(np.degrees(np.arctan2(first.w2, first.w1)), np.arange(0, 181, 15))
    lost = outcome.summary.query("verdict == 'wrong_component'")
    assert list(lost["start.angle_deg"]) == [90]


def test_a_start_near_a_saddle_follows_each_cloud_and_escapes_as_theory_says():
    outcome = lab.run_experiment(
        {
            "data": {"name": "spectrum", "eigenvalues": [4, 2, 1]},
            "solvers": ["power"],
            "start": {"component": 2},
            "sweep": {"start.off_rad": [2.0**-10, 2.0**-20]},
            "repeats": 3,
        }
    )
    off = outcome.summary["start.off_rad"]
    np.testing.assert_allclose(np.pi / 2 - starts(outcome).angle_error_rad, off, rtol=1e-6)
    steps = outcome.summary.groupby(off).steps.mean()
    assert steps[2.0**-20] - steps[2.0**-10] == pytest.approx(10, abs=1)  # the tilt doubles


@pytest.mark.parametrize(
    ("start", "vector"),
    [
        ({"angle_deg": 60}, [0.5, 0.75**0.5]),
        ({"component": 2}, [0, 1]),
        ({"component": 2, "off_rad": 0.5}, [np.sin(0.5), np.cos(0.5)]),
        ({"component": 1, "off_rad": 0.5}, [np.cos(0.5), np.sin(0.5)]),
    ],
)
def test_solve_takes_every_form_of_start(start, vector):
    first = lab.solve(AXES["points"], "power", start=start).trajectory.iloc[0]
    assert [first.w1, first.w2] == pytest.approx(vector)


def test_set_changes_a_part_of_the_start_and_holds_a_swept_one():
    content = {"data": AXES, "solvers": ["power"], "start": [1, 1]}
    assert list(starts(lab.run_experiment(content, changes={"start.angle_deg": 0})).w2) == [0]
    content["sweep"] = {"start.angle_deg": [10, 20]}
    for change in ({"start.angle_deg": 0}, {"start": [1, 0]}):
        assert list(starts(lab.run_experiment(content, changes=change)).w2) == [0]


def test_k_and_scale_can_be_swept():
    sweep = {"scale": [False, True], "k": {"from": 1, "to": 3, "count": 7}}
    outcome = lab.run_experiment({"data": "iris", "solvers": ["svd", "power"], "sweep": sweep})
    X = lab.load("iris").to_numpy()
    groups = outcome.summary.groupby(["solver", "scale", "k"])
    assert len(groups) == 12
    for (_, scale, k), rows in groups:
        eigenvalues = np.linalg.eigvalsh((np.corrcoef if scale else np.cov)(X.T))[::-1]
        np.testing.assert_allclose(rows.variance, eigenvalues[:k], rtol=1e-8)
    assert "covariance" in outcome.basis
    assert "correlation" in outcome.basis


def test_a_swept_seed_gives_what_that_seed_gives_alone():
    content = {"data": "noisy_line", "solvers": ["power"]}
    swept = lab.run_experiment(content | {"sweep": {"seed": [3, 8]}})
    alone = lab.run_experiment(content | {"seed": 8})
    assert swept.summary.variance[1] == pytest.approx(alone.summary.variance[0], rel=1e-12)
    assert swept.summary.variance[0] != pytest.approx(alone.summary.variance[0])
    assert list(starts(swept).w1)[1] == starts(alone).w1[0]
    assert "data" not in swept.own_tables


@pytest.mark.parametrize(
    ("repeats", "clouds", "beginnings"),
    [(5, 5, 5), ({"count": 5, "vary": "start"}, 1, 5), ({"count": 5, "vary": "data"}, 5, 1)],
)
def test_repeats_vary_what_they_are_told_to(repeats, clouds, beginnings):
    outcome = lab.run_experiment({"data": "noisy_line", "solvers": ["power"], "repeats": repeats})
    assert outcome.summary.variance.round(8).nunique() == clouds
    assert starts(outcome).w1.nunique() == beginnings


def annotated(S, w, *, inner: int = 1):
    while True:
        for _ in range(inner):
            w = S @ w
        yield (w := w / np.linalg.norm(w))


def bare(S, w, *, inner=1):
    yield from annotated(S, w, inner=inner)


@pytest.mark.parametrize(("solver", "count"), [(annotated, 10), (bare, 4)])
def test_a_users_whole_number_is_swept_over_a_range(solver, count):
    sweep = {"inner": {"from": 1, "to": 4, "count": count}}
    summary = lab.compare(AXES["points"], [solver], sweep=sweep).summary
    assert list(summary.inner) == [1, 2, 3, 4]
    assert set(summary.verdict) == {"agrees"}


def test_a_data_sets_whole_number_is_swept_over_a_range():
    sweep = {"data.predictors": {"from": 2, "to": 4, "count": 8}}
    summary = lab.run_experiment({"data": "collinear", "sweep": sweep}).summary
    assert list(summary["data.predictors"]) == [2, 3, 4]


def test_seconds_are_in_timings_and_in_no_other_table(run_file):
    experiment = """
        data: spectrum
        solvers: [svd, power]
        sweep: {data.d: [2, 4]}
        repeats: 2
        k: 2
        show: [{name: sweep, measure: seconds}]
    """
    tables = []
    for _ in range(2):
        assert run_file(experiment).status == 0
        tables.append({path.name: path.read_bytes() for path in Path("results/e").glob("*.csv")})
    assert [name for name in tables[0] if tables[0][name] != tables[1][name]] == ["timings.csv"]
    timings = pd.read_csv("results/e/timings.csv")
    assert list(timings) == ["run", "solver", "data.d", "repeat", "seconds"]
    assert list(timings.run) == list(range(1, 9))
    assert timings.seconds.gt(0).all()


def test_load_gives_the_rows_that_an_experiment_gets():
    frame = lab.load("spectrum", d=5, seed=1, ratio=0.5)
    used = lab.run_experiment({"data": {"name": "spectrum", "d": 5, "ratio": 0.5}, "seed": 1})
    pd.testing.assert_frame_equal(frame, used.table("data"))
    assert np.linalg.eigvalsh(frame.cov())[-2:] == pytest.approx([0.5, 1])


def test_a_loaded_table_is_all_numbers_and_the_users_own():
    iris = lab.load("iris")
    assert iris.shape == (150, 4)
    assert list(iris.groupby("species").size()) == [50, 50, 50]
    iris.iloc[0, 0] = 99
    assert lab.load("iris").iloc[0, 0] == 5.1
    for mistake, advice in [
        ({"name": "irs"}, "'iris'"),
        ({"name": "spectrum", "ration": 1}, "'ratio'"),
    ]:
        with pytest.raises(lab.InputError, match=f"Did you mean {advice}"):
            lab.load(**mistake)
