"""Deflation: S without one of its components."""

import numpy as np

from lab.classroom.marking.findings import EVERYTHING, Finding
from lab.classroom.marking.isolation import Probe
from lab.classroom.marking.task import (
    Task,
    Trial,
    against_formula,
    covariance_probes,
    matches,
    multiple,
)
from lab.core.arrays import Array

HINT = "Your result should send w to zero, and treat the other eigenvectors just as S does."


def deflate(S: Array, w: Array) -> Array:
    variance = w @ S @ w
    return np.asarray(S - variance * np.outer(w, w))


def probes(rng: np.random.Generator) -> list[Probe]:
    matrices = covariance_probes(rng)
    pairs = [(label, S, np.linalg.eigh(S)[1][:, -1]) for label, S in matrices]
    S = matrices[1][1]
    pairs.append(("this matrix and its second component", S, np.linalg.eigh(S)[1][:, -2]))
    return [Probe(label, {"S": S, "w": w * rng.choice([-1, 1])}) for label, S, w in pairs]


def explain(wrong: list[Trial]) -> Finding:
    S, got = wrong[0]["S"], wrong[0].got
    attempted = got.shape == S.shape and not matches(got, S)
    what = f"Your deflation {_fault(wrong[0])}."
    return Finding("wrong_deflation", what, HINT, extent=1 if attempted else EVERYTHING)


def _fault(trial: Trial) -> str:
    S, w, got = trial["S"], trial["w"], trial.got
    variance = w @ S @ w
    if got.shape != S.shape:
        return f"has shape {got.shape}, and should have that of S, {S.shape}"
    if matches(got, S):
        return "returns S as it was"
    if matches(got, S - deflate(S, w)):
        return "returns the part along w, which is the part to remove"
    if amount := multiple(S - got, np.outer(w, w)):
        change = f"removes {amount:.4g}" if amount > 0 else f"adds {-amount:.4g}"
        return f"{change} along w, where the variance to remove is {variance:.4g}"
    if multiple(S - got, np.ones_like(S)):
        return "takes one number from every entry: for a plain vector, w @ w.T is not a matrix"
    if multiple(S - got, np.eye(len(S))):
        return "lowers the variance in every direction, and not only along w"
    if not matches(got, got.T):
        return "is not symmetric, as a covariance matrix must be: check how NumPy broadcasts w"
    if abs(w @ got @ w) > 1e-4 * variance:
        return f"leaves a variance of {w @ got @ w:.4g} along w"
    return "also changes the other components"


DEFLATE = Task(
    deflate,
    order=5,
    requirements=[
        "Return a new d × d matrix: S without the variance along w.",
        "w is a unit eigenvector of S, though not always the first.",
        "The other eigenvectors keep their eigenvalues. Leave S and w unchanged.",
    ],
    probes=probes,
    diagnose=against_formula(deflate, 1e-4, HINT, explain),
)
