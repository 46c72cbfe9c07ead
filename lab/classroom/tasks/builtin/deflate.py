"""Deflation: S without one of its components."""

import numpy as np

from lab.classroom.marking.isolation import Probe
from lab.classroom.tasks.diagnosis.deflate import HINT, diagnose
from lab.classroom.tasks.inputs import PLANAR, matrices
from lab.core.mistakes import mistake


def deflate(S, w):
    """Return a new d × d matrix: S without the variance along w.

    w is a unit eigenvector of S, though not always the first.
    The other eigenvectors keep their eigenvalues. Leave S and w unchanged.
    """
    variance = w @ S @ w
    return S - variance * np.outer(w, w)


def deflate_probes(rng):
    labelled = matrices(rng) | PLANAR
    problems = [(label, S, np.linalg.eigh(S)[1][:, -1]) for label, S in labelled.items()]
    S = problems[1][1]
    problems.append(("this matrix and its second component", S, np.linalg.eigh(S)[1][:, -2]))
    return [Probe(label, {"S": S, "w": w * rng.choice([-1, 1])}) for label, S, w in problems]


@mistake(deflate, share=1, tag="wrong_deflation")
def does_nothing(S, w):
    """Your deflation returns S as it was."""
    return S


wrong_deflation = mistake(deflate, share=0.7, tag="wrong_deflation")


@wrong_deflation
def the_other_part(S, w):
    """Your deflation returns the part along w, which is the part to remove."""
    return (w @ S @ w) * np.outer(w, w)


@wrong_deflation
def no_eigenvalue(S, w):
    """Your deflation removes a variance of 1 along w, whatever the variance there is."""
    return S - np.outer(w, w)


@wrong_deflation
def always_the_largest(S, w):
    """Your deflation removes the largest eigenvalue, even where w is another component."""
    return S - np.linalg.eigvalsh(S)[-1] * np.outer(w, w)


@wrong_deflation
def inner_product(S, w):
    """Your deflation takes one number from every entry: for a vector, w @ w.T is not a matrix."""
    return S - (w @ S @ w) * (w @ w.T)


@wrong_deflation
def elementwise(S, w):
    """Your deflation multiplies matrices entry by entry: * is not the matrix product."""
    projector = np.eye(len(w)) - np.outer(w, w)
    return projector * S * projector


JUDGING = {"within": 1e-4, "diagnose": diagnose, "catch_all": "wrong_deflation", "hint": HINT}
