import numpy as np
import pytest
from pytest import approx

import lab
from lab.web.bodies import MAX_POINTS, MAX_STEPS, Cloud, Race
from lab.web.entrants import entrants, written_solvers
from lab.web.geometry import plane_of
from lab.web.race import describe_race
from lab.web.surface import describe_surface

RULES = {"solvers": ["power"], "start": [-2, 2]}
FORMULAS = {
    "inverse_variance": lambda S, w: (w @ w) / (w @ S @ w),
    "negative_variance": lambda S, w: -(w @ S @ w) / (w @ w),
    "log_variance": lambda S, w: -np.log(w @ S @ w / (w @ w)),
    "reconstruction": lambda S, w: np.trace(S) - 2 * w @ S @ w + (w @ w) * (w @ S @ w),
    "low_rank": lambda S, w: np.sum((S - np.outer(w, w)) ** 2) / 4,
    "penalty": lambda S, w: -w @ S @ w + np.sum(S * S) / np.trace(S) * (w @ w - 1) ** 2,
}


@pytest.fixture
def ask(client):
    return lambda view, body: client.post(f"explorer/{view}", json=body).json()


def cloud(points, **options):
    names = ["a: b", "1e3", "=z"][: np.shape(points)[1]]
    return {"points": np.asarray(points).tolist(), "names": names, **options}


def test_units_turn_pc1_and_standardising_undoes_it(ask, cloud_a):
    assert ask("points", cloud(cloud_a, y_factor=1000))["axes"][0]["direction"][1] > 0.9999
    answer = ask("points", cloud(cloud_a + 7, y_factor=1000, scale=True))
    assert answer["shares"] == approx([0.8, 0.2])
    assert answer["origin"] + np.multiply(answer["points"], answer["per_unit"]) == approx(
        cloud_a + 7
    )


def test_the_five_shapes_are_presets(client, ask):
    presets = client.get("explorer/opening.json").json()["presets"]
    fair = {
        table["title"]: "is fair" in ask("points", cloud(table["rows"]))["verdict"]
        for table in presets[1:6]
    }
    assert fair == {
        "Correlated": True,
        "Two clusters": True,
        "Evenly spread": False,
        "One outlier": True,
        "Negative slope": True,
    }


@pytest.mark.parametrize(
    ("points", "scale", "key", "words"),
    [
        ([[1, 2]], False, "detail", "at least two points"),
        ([[1, 2]] * 3, False, "detail", "identical"),
        ([[1, 2], [3, 1e200]], False, "detail", "up to 1e100"),
        ([[1, 2]] * (MAX_POINTS + 1), False, "detail", "limit of 10,000"),
        ([[1, 2], [3, 5]], False, "caution", "Add a third"),
        ([[1, 0], [0, 1], [-1, 0], [0, -1]], False, "caution", "not unique"),
        ([[1, 2], [1, 3], [1, 5]], True, "caution", "constant"),
    ],
)
def test_every_view_explains_an_awkward_cloud(ask, points, scale, key, words):
    flat = cloud(points, scale=scale)
    assert words in ask("points", flat)[key]
    assert words in ask("direction", {"cloud": flat, "angle_deg": 10})[key]
    assert words in ask("race", {"cloud": flat, "rules": RULES})[key]
    assert words in ask("space", cloud(np.pad(points, ((0, 0), (0, 1))), scale=scale))[key]


@pytest.mark.parametrize(
    ("degrees", "variance", "words"), [(45, 16, "found PC1"), (135, 4, "PC2"), (0, 10, "50.00%")]
)
def test_a_direction_splits_the_trace(ask, cloud_a, degrees, variance, words):
    answer = ask("direction", {"cloud": cloud(cloud_a), "angle_deg": degrees})
    assert answer["chosen"]["variance"] == approx(variance / 3)
    assert answer["chosen"]["error"] == approx((20 - variance) / 3)
    assert words in answer["sentence"]


def test_in_a_thin_cloud_half_a_degree_off_is_not_pc1(ask, six_points):
    thin = cloud(six_points, y_factor=1000)
    near = ask("direction", {"cloud": thin, "angle_deg": 89.5})
    ratio = near["chosen"]["error"] / np.linalg.eigvalsh(np.cov((six_points * [1, 1000]).T))[0]
    assert f"still {ratio:,.1f} times the least" in near["sentence"]
    for points in (thin, cloud([[1, 3], [2, 6], [4, 12]])):
        best = ask("direction", {"cloud": points, "angle_deg": 0})["best_deg"]
        assert "found PC1" in ask("direction", {"cloud": points, "angle_deg": best})["sentence"]


def test_the_feet_in_3d_lie_on_the_best_plane(ask):
    X = np.random.default_rng(1).normal(size=(30, 3)) @ [[3, 1, 0], [0, 2, 1], [0, 0, 0.3]] + 5
    variances, vectors = np.linalg.eigh(np.cov(X.T))
    normal, answer = vectors[:, 0], ask("space", cloud(X))
    assert answer["plane"]["feet"] == approx(X - np.outer((X - X.mean(axis=0)) @ normal, normal))
    assert (answer["plane"]["corners"] - X.mean(axis=0)) @ normal == approx(0, abs=1e-12)
    assert answer["shares"] == approx(variances[::-1] / variances.sum())


def test_a_far_cloud_is_centred_for_webgl(ask):
    answer = ask("space", cloud(np.diag([1.0, 2, 4]) + 1e8))
    assert np.ptp(np.float32(answer["points"]), axis=0) == approx([1, 2, 4])
    assert answer["treatment"] == "centred"


def test_a_race_follows_the_power_iteration_by_hand(ask, six_points):
    answer = ask("race", {"cloud": cloud(six_points), "rules": RULES})
    (run,), step = answer["runs"], np.cov(six_points.T) @ [-2, 2]
    assert run["path"][:2] == [[-2, 2], approx(step / np.linalg.norm(step))]
    assert run["predicted_rate"] == approx(0.028259 / 5.553408, rel=1e-4)


@pytest.mark.parametrize("objective", FORMULAS)
@pytest.mark.slow
def test_the_surface_is_the_chosen_objective(ask, cloud_a, objective):
    rules = RULES | {"objective": objective}
    surface = ask("race", {"cloud": cloud(cloud_a), "rules": rules})["surface"]
    heights = np.array(surface["heights"])
    rings, spokes = np.indices(heights.shape)
    radii = 1 if len(heights) == 1 else surface["length"] * rings / (len(heights) - rings)
    turns = np.radians(surface["heading_deg"] + 180 * spokes / heights.shape[1])
    points = np.stack([radii * np.cos(turns), radii * np.sin(turns)], axis=-1).reshape(-1, 2)
    values = [FORMULAS[objective](np.cov(cloud_a.T), w) for w in points]
    in_order = heights.ravel()[np.argsort(values)]
    assert (in_order[0], in_order[-1]) == (0, 255)
    assert np.diff(in_order).min() >= -1  # equal values may round to either side


@pytest.mark.parametrize("objective", FORMULAS)
@pytest.mark.parametrize("size", [1e-60, 1, 1e60])
@pytest.mark.parametrize("points", [[[1, 1], [2, 2], [4, 4]], [[1, 0], [0, 1], [-1, 0], [0, -1]]])
def test_a_line_and_a_tie_have_a_surface_at_any_size(objective, size, points):
    plane = plane_of(Cloud(points=np.multiply(points, size).tolist(), names=["x", "y"]))
    heights = np.array(describe_surface(plane, objective)["heights"])
    assert heights.min() == 0 and heights.max() <= 255


@pytest.mark.parametrize("step_size", [None, 1e-4, 1e300])
def test_every_solver_ends_with_a_reason(ask, cloud_a, step_size):
    names = list(entrants())
    rules = {"solvers": names, "start": [-2, 1], "step_size": step_size, "max_steps": 30}
    runs = ask("race", {"cloud": cloud(cloud_a), "rules": rules})["runs"]
    assert [run["solver"] for run in runs if run["reason"] and run["steps"] <= 30] == names


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"max_steps": MAX_STEPS + 1}, "rules.max_steps"),
        ({"solvers": ["mine.py:my_solver"]}, "rules.solvers"),
        ({"objective": "mine.py:my_loss"}, "rules.objective"),
        ({"start": [0, 0]}, "rules.start"),
    ],
)
def test_bad_rules_are_refused(client, cloud_a, change, field):
    response = client.post("explorer/race", json={"cloud": cloud(cloud_a), "rules": RULES | change})
    assert (response.status_code, response.json()["field"]) == (422, field)


def test_an_own_solver_that_cannot_start_leaves_the_others_racing(six_points):
    own = written_solvers("def f(S, w, eta): yield w\ndef g(S, w): yield S @ w")
    rules = RULES | {"solvers": ["yours.py:f", "yours.py:g"]}
    refused, raced = describe_race(Race(cloud=cloud(six_points), rules=rules), own)["runs"]
    assert refused["status"] == "error" and "'eta'" in refused["reason"]
    assert raced["path"][1] == approx(np.cov(six_points.T) @ RULES["start"])


def test_an_upload_takes_the_readers_options(client):
    text = "a\tb\tc\n1\t2\t3\n2\t?!\t500\n4\t1\t9\n"
    assert "'?!'" in client.post("explorer/table", content=text).json()["detail"]
    table = client.post("explorer/table?exclude=b", content=text).json()
    assert table["rows"] == [[1, 3], [2, 500], [4, 9]]
    assert "standardise" in table["notes"][-1]
    assert client.post("explorer/table?skip_rows=3", content=text).json()["rows"] == [
        [1, 2, 3],
        [4, 1, 9],
    ]
    assert "two columns" in client.post("explorer/table?columns=a", content=text).json()["detail"]


def run_download(ask, tmp_path, setup):
    path = tmp_path / "explorer.yaml"
    path.write_text(ask("experiment", setup)["yaml"], encoding="utf-8")
    return lab.run_experiment(path)


def test_the_download_repeats_a_race(ask, six_points, tmp_path):
    solvers = ["numerical_gd", "power", "oja", "heavy_ball"]
    rules = {"solvers": solvers, "start": [-1, 2.5], "step_size": 0.002, "max_steps": 40}
    rules["objective"] = "penalty"
    race = {"cloud": cloud(six_points, y_factor=2.5), "rules": rules}
    outcome = run_download(ask, tmp_path, race | {"view": "race"})
    assert outcome.summary["objective"].iloc[-1] == "penalty"
    paths = dict(list(outcome.trajectories.groupby("solver")))
    for run, reason in zip(ask("race", race)["runs"], outcome.summary["reason"], strict=True):
        assert paths[run["solver"]][["w1", "w2"]].to_numpy() == approx(np.array(run["path"]))
        assert reason == run["reason"]


@pytest.mark.parametrize("view", ["points", "regression", "hand", "space"])
def test_the_download_repeats_a_view(ask, tmp_path, view):
    X = np.random.default_rng(2).normal(size=(9, 3 if view == "space" else 2))
    outcome = run_download(ask, tmp_path, {"cloud": cloud(X, scale=True), "view": view})
    assert list(outcome.summary["variance"]) == approx(np.linalg.eigvalsh(np.corrcoef(X.T))[::-1])
