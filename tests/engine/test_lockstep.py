"""A batch gives what the loop gives one run at a time, whatever the solver does."""

from contextlib import suppress

import autograd.numpy as anp
import numpy as np
import pytest
from autograd import grad
from hypothesis import given, settings
from hypothesis import strategies as st

import lab
from lab.core.problem import Problem
from lab.engine import batch, driver, record
from lab.engine.batch import run_all, run_together
from lab.engine.lockstep import runner
from lab.engine.lockstep.arrays import Convoy, Refusal, Runs
from lab.engine.record import MARKS
from lab.engine.run import Run
from lab.engine.settings import configure
from lab.solvers.registry import find_solver


def sweep(solver, count=40, d=3, k=1, steps=(None,), **options):
    solver, ratios = find_solver(solver), np.linspace(0.2, 0.8, 5)
    problems = [Problem(lab.load("spectrum", d=d, ratio=ratio, n=32)) for ratio in ratios]
    stepped = [{} if step is None else {"step_size": step} for step in steps]
    settings = [configure(solver, options | step) for step in stepped]
    return [
        Run(settings[i % len(settings)], problems[i % 5], k, repeat=i % 7) for i in range(count)
    ]


def assert_like_lone_runs(runs, every=3, atol=1e-9):
    together = run_all(runs, MARKS)
    k = runs[0].k
    for place in range(0, len(runs), every):
        alone, rows = run_all([runs[place]], MARKS), slice(place * k, (place + 1) * k)
        for name in ("status", "verdict", "steps", "steps_to_agree", "products"):
            np.testing.assert_array_equal(together.summary[name][rows], alone.summary[name], name)
        np.testing.assert_allclose(together.components[rows], alone.components, atol=atol)
        own = together.trajectories["run"] == place
        for name in ("step", "w1", "variance", "residual"):
            found = together.trajectories[name][own]
            np.testing.assert_allclose(found, alone.trajectories[name], 1e-7, atol, err_msg=name)


def ascent(S, w, step_size=1.0):
    while True:
        w = w + step_size * 2 * S @ w
        yield (w := w / np.linalg.norm(w))


def in_place(S, w, step_size=1.0):
    S *= 2
    head = w[:2]  # a view, which must follow w however many runs have left the batch
    while True:
        w += step_size * S.dot(w)
        w /= np.sqrt(np.sum(head**2) + np.sum(w[2:] ** 2))
        yield w


def adam(S, w, step_size=1.0):
    m, v, rate = np.zeros(len(w)), np.zeros_like(w), step_size / 10
    for t in range(1, 10**6):
        g = (w @ S @ w) * w - np.dot(S, w)
        m, v = 0.5 * m + 0.5 * g, np.maximum(v, g * g)
        earlier = rate
        rate *= 0.999  # a number, so `earlier` stays as it was
        w = w - earlier * m / (1 - 0.5**t) / (np.sqrt(v) + 0.1)
        yield (w := w / np.linalg.norm(w))


def by_coordinates(S, w, step_size=1.0):
    def variance(w):
        return w @ S @ w / (w @ w)

    while True:
        gradient = np.zeros_like(w)
        for i in range(len(w)):
            e = np.zeros(len(w))
            e[i] = 1e-3
            gradient[i] = (variance(w + e) - variance(w - e)) / 2e-3
        yield (w := w + step_size / 3 * gradient)


def by_autograd(S, w, step_size=1.0):
    gradient = grad(lambda w: anp.log(w @ S @ w / anp.sum(w**2)))
    while True:
        yield (w := w + step_size / 4 * gradient(w))


def best_of_a_plane(S, w, step_size=1.0):
    while True:
        Q = np.linalg.qr(np.column_stack([w, S @ w])).Q
        values, vectors = np.linalg.eigh(Q.T @ S @ Q)
        best = Q @ vectors[:, np.argmax(values)]
        yield (w := best * np.sign(best @ w))


def samples(X, w, rng, step_size=1.0):
    for _ in range(40):
        rows = X[rng.integers(len(X), size=8)]
        w = w + step_size / 80 * rows.T @ (rows @ w)
        yield (w := w / max(np.linalg.norm(w), 1e-12))


@pytest.mark.parametrize(
    "solver", [ascent, in_place, adam, by_coordinates, by_autograd, best_of_a_plane, samples]
)
def test_ordinary_numpy_goes_together_and_matches_the_loop(solver):
    runs = sweep(solver, steps=(0.5, 0.7, 1.0), k=2, max_steps=300, tol=1e-6)
    assert run_together(runs) is not None
    assert_like_lone_runs(runs, every=9)


ITERATIVE = [name for name in lab.list_solvers() if find_solver(name).kind != "direct"]
TOGETHER = {"power", "gradient_ascent", "tangent_ascent", "momentum", "numerical_gd", "oja"}
TOGETHER |= {"autograd_gd", "vr_pca", "autoencoder", "randomized_svd", "lanczos", "lobpcg"}


@pytest.mark.parametrize("name", ITERATIVE)
def test_a_built_in_gives_the_same_in_a_batch(name):
    assert_like_lone_runs(sweep(name, count=8, d=4, k=2, max_steps=40, tol=1e-5), 4, atol=1e-7)
    if name in TOGETHER:
        assert run_together(sweep(name, max_steps=10)) is not None


def test_failing_runs_end_as_they_do_alone():
    steps = (1e-20, 1e-4, 1.0, 3.0, 1e100, 1.2, 0.7)
    runs = sweep("tangent_ascent", count=21, d=2, steps=steps, max_steps=300)
    assert set(run_all(runs).summary["status"]) == {"converged", "stalled", "diverged", "max_steps"}
    assert_like_lone_runs(runs, every=1, atol=1e-7)


def branches(S, w):
    while True:
        w = S @ w if w[0] > 0 else S @ (S @ w)
        yield (w := w / np.linalg.norm(w))


def stops_itself(S, w):
    while np.linalg.norm(S @ w / (w @ S @ w) - w) > 1e-4:
        yield (w := S @ w / np.linalg.norm(S @ w))


def swallows_everything(S, w):
    while True:
        shift = 0.0
        with suppress(BaseException):
            shift = float(w @ S @ w) / 10
        w = S @ w - shift * w
        yield (w := w / np.linalg.norm(w))


def asks_for_the_type(S, w):
    while True:
        w = S @ w if isinstance(w, np.ndarray) else S @ (S @ w)
        yield (w := w / np.linalg.norm(w))


def fills_an_ordinary_array(S, w):
    total = alias = np.zeros(len(w))
    while True:
        total *= 0
        total += S @ w
        yield (w := alias / np.linalg.norm(alias))


def raises_for_some(S, w):
    for step in range(10**6):
        if step == 3 and w[0] > 0:
            raise ValueError("bad luck")
        yield (w := S @ w / np.linalg.norm(w))


@pytest.mark.parametrize(
    "solver",
    [
        branches,
        stops_itself,
        swallows_everything,
        asks_for_the_type,
        fills_an_ordinary_array,
        raises_for_some,
    ],
)
def test_what_cannot_go_together_is_still_right(solver):
    assert_like_lone_runs(sweep(solver, count=14, k=2), every=1)


@pytest.mark.parametrize("from_step", [0, 12])
def test_hidden_state_is_not_shared_between_runs(from_step):
    def kicked(S, w):
        for step in range(10**6):
            kick = np.random.normal(size=len(w)) if step == from_step else 0
            w = S @ w + kick
            yield (w := w / np.linalg.norm(w))

    run = sweep(kicked)[4]
    assert run_together([run] * 40) is None
    paths = run_all([run] * 8).trajectories
    assert len(set(paths["w1"][paths["step"] == from_step + 1])) == 8


def test_a_batch_that_outgrows_its_memory_is_cut_up(monkeypatch):
    runs = sweep("gradient_ascent", steps=(0.05,), count=60, tol=0, max_steps=900)
    whole = run_all(runs, MARKS)
    for module in (runner, batch):
        monkeypatch.setattr(module, "MOST_NUMBERS", 200_000)
    sizes, find = [], batch.find_components
    monkeypatch.setattr(batch, "find_components", lambda r, s: sizes.append(len(r)) or find(r, s))
    cut = run_all(runs, None)
    assert sizes[0] == 60 > max(sizes[1:])
    np.testing.assert_array_equal(cut.summary["steps_to_agree"], whole.summary["steps_to_agree"])


@pytest.mark.parametrize("count", [1, 8])
def test_a_long_run_keeps_only_its_marks_and_its_end(monkeypatch, count):
    runs = sweep("gradient_ascent", steps=(0.05,), count=count)
    exact = run_all(runs).summary
    monkeypatch.setattr(record, "MOST_STEPS", 70)
    assert driver.steps_kept_in_full(3, 1) == 70
    thinned = run_all(runs)
    late = thinned.trajectories["step"][thinned.trajectories["step"] > 70]
    assert set(late) <= {*MARKS, *exact["steps"]}
    np.testing.assert_array_equal(thinned.summary["steps"], exact["steps"])
    lateness = thinned.summary["steps_to_agree"] / exact["steps_to_agree"]
    assert ((lateness >= 1) & (lateness < 1.13)).all()


EXPRESSIONS = """
A @ B; v @ A; A.T @ v; v @ v; np.eye(3) @ v; np.dot(x, v); np.outer(v, u); np.inner(u, v)
np.einsum('ij,j', A, v); np.einsum('i,ij,j->', u, A, v); np.einsum('ji', A)
A.sum(); A.sum(axis=-1); A.mean(0); np.max(A, axis=1, keepdims=True); v.std(ddof=1); np.prod(v)
np.argmax(A); A.argmin(axis=0); np.sort(A); np.argsort(v)[::-1]; np.cumsum(A)
np.linalg.norm(A); np.linalg.norm(A, 2); np.linalg.norm(v, 1); np.linalg.norm(A, axis=0)
np.trace(A); np.diag(A); np.diag(v); A.reshape(-1); v.reshape(3, 1); A.ravel(); A.swapaxes(0, 1)
A[1]; A[1, 2]; A[:, -1]; A[..., 0]; A[[0, 2]]; A[[0, 1], [2, 0]]; v[:, None]; A[::-1, 1:]
A[:, np.argsort(v)]; A[np.argmax(v)]; v[np.argmax(np.abs(v))]; A[np.argsort(u), :]
np.linalg.solve(A, v); np.linalg.solve(A, B); np.linalg.inv(A); np.linalg.det(A)
np.linalg.eigh(A + A.T)[0]; np.linalg.qr(A).R; np.linalg.svd(A, compute_uv=False)
np.stack([u, v], axis=-1); np.concatenate([u, [1.0]]); np.hstack([A, B]); np.hstack([u, x])
np.vstack([A, v]); np.column_stack([A, v]); np.block([[A, v[:, None]], [u, x]])
np.where(v > 0, v, x); np.clip(v, -0.1, x * x); A * v; A - x; 1 / v; v ** 2; -A; abs(v) > 1
np.array_split(v, 2)[1]; np.zeros_like(A) + x; np.allclose(u, v); np.squeeze(v[:, None])
"""


@pytest.mark.parametrize(
    "text", [e.strip() for e in EXPRESSIONS.strip().replace("\n", ";").split(";")]
)
@settings(max_examples=4)
@given(seed=st.integers(0, 2**32), runs=st.sampled_from([1, 3, 4]))
def test_an_expression_is_numpys_in_every_run(text, seed, runs):
    rng, convoy = np.random.default_rng(seed), Convoy(runs)
    shapes = {"A": (3, 3), "B": (3, 3), "u": (3,), "v": (3,), "x": ()}
    data = {name: rng.normal(size=(*shape, runs)) for name, shape in shapes.items()}
    together = eval(text, {"np": np} | {n: Runs(a, convoy) for n, a in data.items()})
    for run in range(runs):
        alone = eval(text, {"np": np} | {n: a[..., run][()] for n, a in data.items()})
        assert together.shape == np.shape(alone)
        np.testing.assert_allclose(together.data[..., run], alone, rtol=1e-8, atol=1e-12)


@pytest.mark.parametrize(
    "text", ["float(v[0])", "np.array(v)", "v[v > 0]", "np.median(v)", "v.tolist()", "f'{v}'"]
)
def test_what_the_array_does_not_know_it_refuses(text):
    convoy = Convoy(3)
    with pytest.raises(Refusal):
        eval(text, {"np": np, "v": Runs(np.ones((3, 3)), convoy)})
    assert convoy.has_refused


def test_an_option_of_zero_divides_as_a_number_does():
    def ascent(S, w, tau=1.0):
        try:
            lr = 1 / tau
        except ZeroDivisionError:
            lr = 1.0
        while True:
            w = w + lr * (S @ w)
            yield (w := w / np.linalg.norm(w))

    sweep = {"tau": {"from": 0, "to": 2, "count": 80}}
    summary = lab.compare(lab.load("spectrum", ratio=0.5), [ascent], sweep=sweep).summary
    assert set(summary.status) == {"converged"}
