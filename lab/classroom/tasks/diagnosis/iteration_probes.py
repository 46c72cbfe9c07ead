"""The problems that `iterate` is tried on. Each has a purpose, by which the diagnosis finds it."""

from dataclasses import replace

import numpy as np

from lab.classroom.child.calls import EIGENSOLVERS
from lab.classroom.marking.isolation import Probe
from lab.classroom.tasks.inputs import LARGE, MISLEADING, OPPOSED, SMALL, rotation, with_spectrum
from lab.core.arrays import Array
from lab.core.directions import unit

STEPS = 5_000
FARTHEST_START = 89  # degrees from PC1. Without a bound, no fixed count of steps would be enough
CLOUD, NEAR_START, STRUCTURE, LIBRARY = "cloud", "near start", "structure", "library"
MANY = 20  # variables: a Krylov method's own small matrices stay smaller than this


def probes(rng: np.random.Generator) -> list[Probe]:
    def problem(spectrum: list[float], weights: list[float]) -> tuple[Array, Array]:
        d = len(spectrum)
        axes = rotation(rng, d)
        while abs(np.sign(axes[:, 0]).sum()) == d or np.abs(axes[:, 0]).min() < 0.15:
            axes = rotation(rng, d)  # until PC1 has entries of both signs, none near zero
        start = axes @ (weights * rng.uniform(0.95, 1.05, d) * rng.choice([-1, 1], d))
        return with_spectrum(axes, np.multiply(spectrum, rng.uniform(2, 4))), unit(start)

    easy, easy_start = problem([1, 0.3, 0.1], [1, 1.5, 1.5])
    # A descent with a long step can overshoot to PC1, but not when one variance is almost zero.
    hard, hard_start = problem([1, 0.95, 0.6, 0.5, 1e-10], [1, 0.9, 1.5, 1.5, 1.5])
    # Just inside FARTHEST_START, and leaning to PC2, which is the slowest part to die away.
    far, far_start = problem([1, 0.95, 0.5, 0.2], [1, 45, 12, 12])
    # Near PC1 a right method keeps one pace, so here one that is slowing to a halt stands out.
    near, near_start = problem([1, 0.95], [1, 0.1])
    easy = np.round(easy, 3)
    problems = [
        ("this 3 × 3 matrix", easy, easy_start, CLOUD),
        (f"the matrix of data × {SMALL:g}", easy * SMALL**2, easy_start, CLOUD),
        (f"the matrix of data × {LARGE:g}", easy * LARGE**2, easy_start, CLOUD),
        ("this matrix with λ₂/λ₁ = 0.95", hard, hard_start, CLOUD),
        (f"data × {LARGE:g} with λ₂/λ₁ = 0.95", hard * LARGE**2, hard_start, CLOUD),
        ("this matrix with λ₂/λ₁ = 0.95, from a far start", far, far_start, CLOUD),
        ("this start near PC1", near, near_start, NEAR_START),
        ("this 2 × 2 matrix", OPPOSED, np.array([0.96, -0.28]), STRUCTURE),
        ("this matrix with zeros", MISLEADING, np.array([0.48, 0.8, -0.36]), STRUCTURE),
    ]
    followed = [
        Probe(label, {"S": S, "w": w}, purpose, steps=STEPS, until_at_rest=True)
        for label, S, w, purpose in problems
    ]
    return [*followed, *_library_probes(rng)]


def _library_probes(rng: np.random.Generator) -> list[Probe]:
    """One problem twice. The second time, any eigenvectors of S from a library are NaN."""
    S = with_spectrum(rotation(rng, MANY), [4, *np.linspace(0.4, 0.1, MANY - 1)])
    inputs = {"S": S, "w": unit(rng.standard_normal(MANY))}
    plain = Probe(
        "a larger matrix", inputs, LIBRARY, steps=8, until_at_rest=True, watch=EIGENSOLVERS
    )
    return [plain, replace(plain, spoil=MANY)]
