"""The gradient of the variance wᵀSw."""

import numpy as np

from lab.classroom.marking.isolation import Probe
from lab.classroom.tasks.inputs import PLANAR, matrices
from lab.core.mistakes import mistake


def variance_gradient(S, w):
    """Return the gradient of f(w) = wᵀSw with respect to w: a vector of d slopes.

    w may have any length. Do not normalise it, or the result.
    Leave S and w unchanged.
    """
    return 2 * (S @ w)


def variance_gradient_probes(rng):
    def point(d):
        return rng.permutation(np.arange(1.0, d + 1)) * rng.choice([-1, 1], d)

    labelled = matrices(rng) | PLANAR
    probes = [Probe(label, {"S": S, "w": point(len(S))}) for label, S in labelled.items()]
    S = probes[0].inputs["S"]
    return [*probes, Probe("this short w", {"S": S, "w": np.array([0.35, -0.12, 0.26])})]


wrong_gradient = mistake(variance_gradient, share=0.7, tag="wrong_gradient", any_size=True)
exactly = mistake(variance_gradient, share=0.7, tag="wrong_gradient")


@exactly
def half_as_long(S, w):
    """Your gradient is half as long as it should be: w stands in wᵀSw twice."""
    return S @ w


@exactly
def twice_as_long(S, w):
    """Your gradient is twice as long as it should be. A central difference divides by 2h."""
    return 4 * S @ w


@exactly
def normalises_w(S, w):
    """You take the gradient at w / ‖w‖, and not at w as it is given."""
    return 2 * S @ w / np.linalg.norm(w)


@exactly
def normalises_the_result(S, w):
    """You rescale the gradient to length 1, which loses how steep the slope is."""
    return S @ w / np.linalg.norm(S @ w)


@exactly
def cross_terms_once(S, w):
    """You count each product of two different entries of w once, and wᵀSw holds it twice."""
    return S @ w + np.diag(S) * w


@exactly
def wrong_index(S, w):
    """Your slope i multiplies the whole of row i of S by w[i], where entry j needs w[j]."""
    return 2 * S.sum(axis=1) * w


@wrong_gradient
def wrong_length(S, w):
    """Your gradient points the right way, but its length is wrong."""
    return S @ w


@wrong_gradient
def downhill(S, w):
    """Your gradient points downhill, where a gradient points the way the function rises."""
    return -S @ w


@wrong_gradient
def of_the_ratio(S, w):
    """Your gradient keeps only the part at right angles to w, as for the ratio wᵀSw / wᵀw."""
    return S @ w - (w @ S @ w) / (w @ w) * w


@wrong_gradient
def on_the_sphere(S, w):
    """Your gradient has a term along w, as if w were held to unit length."""
    return S @ w - (w @ S @ w) * w


@wrong_gradient
def elementwise(S, w):
    """Your gradient is a matrix: * multiplies entry by entry, and is not the matrix product."""
    return S * w


@wrong_gradient
def the_variance(S, w):
    """Your gradient is one number, where there should be a slope for each entry of w."""
    return w @ S @ w


@wrong_gradient
def diagonal_only(S, w):
    """Your gradient uses only the diagonal of S."""
    return np.diag(S) * w


@wrong_gradient
def applied_twice(S, w):
    """Your gradient applies S twice."""
    return S @ S @ w


@wrong_gradient
def without_the_matrix(S, w):
    """Your gradient lies along w, whatever S is."""
    return w


JUDGING = {
    "within": 2e-3,  # finite differences are a right answer too
    "catch_all": "wrong_gradient",
    "hint": "Nudge one entry of w by 1e-6, see how far w @ S @ w moves, and compare with yours.",
}
